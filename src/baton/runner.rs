//! One skill from its boundary to the bank's line: handoff, staging, gate, policy, and the way out.

use std::collections::HashMap;

use gamma_arm::{
    primitive::{Effect, Fault, Invocation, Primitive},
    space::{self, Vector},
};
use gamma_bank::step::Step;
use gamma_harness::verdict::{
    Subject, Verdict,
    VerdictKind::{self, Admit, Correct, Defer, Reject},
};
use gamma_tasks::pack::Pack;
use gamma_world::{geometry::Pose, object::Object, window::Presence};
use serde::{Deserialize, Serialize};

use crate::{
    Brief, Goal, Model, Rig, Subtask,
    contract::Entry,
    places::Places,
    posture::{Direction, Posture},
    skill::{Move, Readiness, Skill},
    staging::Course,
    verifier::{self, Sought},
};

/// How often the hand is staged again before the gate stays shut.
const MAX_RESTAGINGS: u32 = 4;
/// In metres: how far the gate may take it from where it was staged.
const MAX_SHIFT: f64 = 0.15;
/// In metres: how far a full hand goes on, to look for a place that its own load hides.
const LOOK_FURTHER: f64 = 0.06;
/// In metres: how far an empty hand backs away, for a wider view of what it does not see.
const BACK_AWAY: f64 = 0.04;
/// The policy's share of the step's budget of time.
const POLICYS_SHARE: f64 = 0.25;
/// How many ticks a skill waits for the bank's line, beyond the pack's own hand-off delay.
const TICKS_TO_ADMIT: u32 = 5;

/// How one step went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub subtask: String,
    /// The subtask before it, and the one that took what the hand holds.
    pub previous: Option<String>,
    pub taker: Option<String>,
    pub began: Posture,
    pub skill: Skill,
    /// The skill as it has worked and where the hand then points, or what went wrong.
    pub outcome: Result<(Skill, Direction), String>,
}

impl Report {
    pub fn grasp(&self) -> Option<Direction> {
        self.taker.as_ref().map(|_| self.began.attitude.pointing)
    }
}

pub struct Runner<'a> {
    pub rig: &'a mut dyn Rig,
    pub pack: &'a Pack,
    pub places: &'a mut Places,
    pub model: Option<&'a dyn Model>,
    pub has_gate: bool,
    pub goal: &'a Goal,
    pub step: &'a Step,
    pub subtask: &'a Subtask,
    pub is_carrying: bool,
    /// The last primitive's effect, which says where the hand is.
    pub effect: Effect,
}

impl Runner<'_> {
    pub fn run(&mut self, Brief { entry, skill, .. }: &Brief) -> Result<(Skill, Direction), Fault> {
        skill.check().and(entry.check()).map_err(Fault::Failed)?;
        let (places, unmet) = (self.locate(skill)?, entry.unmet(Posture::of(&self.effect)));
        self.rehearse(unmet, skill, &places)?;
        self.hand_off(*entry, unmet, &places)?;
        self.follow(Course::new(self.effect.hand, &places).follow(&skill.staging))?;

        let staged = space::isometry(self.effect.hand);
        // A bare spot shows the wrist camera nothing.
        if self.has_gate && self.step.spot(&skill.ready.slot).is_none() {
            self.gate(&skill.ready, places[&skill.ready.slot])?;
        }
        let shift = space::vector(self.effect.hand.position) - staged.translation.vector;
        self.act()?;
        self.follow(Course::new(self.effect.hand, &places).follow(&skill.after))?;
        self.await_the_bank()?;
        Ok((skill.settled(staged.rotation * Vector::z(), shift), Posture::of(&self.effect).attitude.pointing))
    }

    fn object(&self, slot: &str) -> Result<&Object, Fault> {
        let slots = self.subtask.slots.join("`, `");
        self.step.object(slot).ok_or_else(|| Fault::Failed(format!("the step has no `{slot}`, but `{slots}`")))
    }

    fn locate(&mut self, skill: &Skill) -> Result<HashMap<String, Vector>, Fault> {
        let (window, _) = self.rig.scene();
        self.places.survey(self.rig, &window)?;
        let mut places = HashMap::new();
        for slot in skill.slots() {
            let place = match self.step.spot(slot) {
                Some(spot) => self.places.of_spot(self.rig, spot.point)?,
                None => {
                    let object = self.object(slot)?.clone();
                    self.places.of(self.rig, &window, &object)?
                }
            };
            places.insert(slot.clone(), place);
        }
        Ok(places)
    }

    /// Checks the whole way first, so that a skill that cannot be finished moves nothing.
    /// A withdrawal is left out, as it only retraces the policy's way in.
    fn rehearse(&mut self, unmet: Entry, skill: &Skill, places: &HashMap<String, Vector>) -> Result<(), Fault> {
        let before = Course::new(self.effect.hand, places).restore(unmet).follow(&skill.staging);
        // The fingers know of a grasp that the bank has not admitted.
        let is_full = self.is_carrying || self.rig.scene().0.grasps.last().is_some_and(|grasp| grasp.ended.is_none());
        let opens_after = skill.after.contains(&Move::Open) && (is_full || self.subtask.takes());
        if is_full && before.primitives.contains(&Primitive::Open) || opens_after && !self.subtask.lets_go() {
            return Err(Fault::Failed(
                "it would drop what the hand holds, where the step does not say to let go".into(),
            ));
        }
        let whole = before.follow(skill.after.iter().filter(|it| !matches!(it, Move::Withdraw(_))));
        self.rig.perform(Primitive::Check(whole.poses())).map(drop)
    }

    fn hand_off(&mut self, entry: Entry, unmet: Entry, places: &HashMap<String, Vector>) -> Result<(), Fault> {
        if entry.is_empty() {
            return Ok(());
        }
        let Posture { attitude, height, .. } = Posture::of(&self.effect);
        self.follow(Course::new(self.effect.hand, places).restore(unmet))?;
        let (found, still) =
            (format!("it was {attitude}, {:.0} cm high", 100.0 * height), entry.unmet(Posture::of(&self.effect)));
        match (unmet.is_empty(), still.is_empty()) {
            (true, _) => self.say(Admit, Subject::Handoff, &entry, &found),
            (_, true) => self.say(Correct, Subject::Handoff, &entry, &format!("{found}, and has been restored")),
            _ => {
                self.say(Reject, Subject::Handoff, &entry, &format!("{found}, and could not be restored"));
                return Err(Fault::Failed(format!("it is still not so that {still}")));
            }
        }
        Ok(())
    }

    /// Shifts the hand until the wrist view shows it ready. If that fails so does the skill, and the policy is not called.
    fn gate(&mut self, ready: &Readiness, place: Vector) -> Result<(), Fault> {
        let (class, (window, _)) = (self.object(&ready.slot)?.class.clone(), self.rig.scene());
        let alike = window.tracks.iter().filter(|it| it.class == class && it.presence != Presence::Gone);
        let group = self.pack.spec().classes.get(&class).and_then(|it| it.group.as_ref());
        let kin =
            group.into_iter().flat_map(|group| self.pack.classes().members(group)).filter(|it| *it != class).collect();
        let sought = Sought { class: &class, kin, place, is_unique: alike.count() <= 1 };
        let mut restagings = 0;
        let mut shifted = Vector::zeros();
        let mut last_shift = Vector::zeros();
        let mut backed_away = None;
        loop {
            let finding = verifier::judge(self.rig, self.model, ready, &sought)?;
            if finding.is_ready {
                self.say(Admit, Subject::Invocation, ready, &finding.reason);
                return backed_away.map_or(Ok(()), |way: Vector| self.shift_hand(-way));
            }
            let axis = space::isometry(self.effect.hand).rotation * Vector::z();
            if finding.shift.is_none() && !self.is_carrying && backed_away.is_none() {
                self.say(Defer, Subject::Invocation, ready, &format!("{}; looking from further back", finding.reason));
                self.shift_hand(*backed_away.insert(-axis * BACK_AWAY))?;
                continue;
            }
            let shift = match finding.shift {
                None if self.is_carrying && restagings == 0 => {
                    self.places.beyond(place, axis).map(|way| way * LOOK_FURTHER)
                }
                seen => seen,
            };
            // A shift may overshoot, as a large object's near side looks further off than it is, and a load may hide
            // one side of its place. So the way back is halved.
            let shift = shift.map(|shift| if shift.dot(&last_shift) < 0.0 { shift / 2.0 } else { shift });
            let is_allowed = |shift: &Vector| restagings < MAX_RESTAGINGS && (shifted + shift).norm() <= MAX_SHIFT;
            let Some(shift) = shift.filter(is_allowed) else {
                self.say(Reject, Subject::Invocation, ready, &finding.reason);
                return Err(Fault::Failed(format!("the hand could not be made ready: {}", finding.reason)));
            };
            self.say(Defer, Subject::Invocation, ready, &format!("{}; staging again", finding.reason));
            restagings += 1;
            shifted += shift;
            last_shift = shift;
            self.shift_hand(shift)?;
        }
    }

    fn shift_hand(&mut self, by: Vector) -> Result<(), Fault> {
        let position = space::position(space::vector(self.effect.hand.position) + by);
        self.perform(Primitive::Move(Pose { position, ..self.effect.hand }))
    }

    fn act(&mut self) -> Result<(), Fault> {
        let (Goal { instruction, subgoal, .. }, (window, _)) = (self.goal, self.rig.scene());
        self.perform(Primitive::Act(Invocation {
            instruction: instruction.clone(),
            subgoal: subgoal.text.clone(),
            // The hand is staged at the object, which singles it out where no words do.
            words: self.pack.in_words(subgoal, &window).unwrap_or_else(|_| self.subtask.words.clone()),
            until: self.subtask.until,
            rise: self.subtask.rise,
            plan_step: subgoal.plan_step,
            seconds: POLICYS_SHARE * self.pack.spec().sentences[&self.step.sentence].budget.seconds,
        }))
    }

    fn await_the_bank(&mut self) -> Result<(), Fault> {
        for _ in 0..TICKS_TO_ADMIT + self.pack.spec().tick.handoff_ticks {
            if self.rig.scene().1.plan_step() > self.goal.subgoal.plan_step {
                return Ok(());
            }
            self.rig.await_tick()?;
        }
        Err(Fault::Failed("the skill ran to its end, but the harness has not admitted the step".into()))
    }

    fn follow(&mut self, course: Course) -> Result<(), Fault> {
        course.primitives.into_iter().try_for_each(|primitive| self.perform(primitive))
    }

    fn perform(&mut self, primitive: Primitive) -> Result<(), Fault> {
        if self.rig.scene().1.plan_step() < self.goal.subgoal.plan_step {
            return Err(Fault::Failed("the bank shows that what the hand held was dropped".into()));
        }
        self.rig.perform(primitive).map(|effect| self.effect = effect)
    }

    fn say(&mut self, kind: VerdictKind, subject: Subject, claim: &impl ToString, reason: &str) {
        let transition = if subject == Subject::Handoff { "handoff" } else { "invocation" };
        self.rig.publish(Verdict::new(kind, subject, &format!("{transition}: {}", claim.to_string()), reason));
    }
}

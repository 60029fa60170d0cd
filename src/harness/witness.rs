//! All that a ruling may rest on.

use gamma_bank::{beliefs::Beliefs, step::Step};
use gamma_evidence::{Context, Evidence, Grip, Necessary, Predicate, is_the_operators_word, judge_all};
use gamma_tasks::{pack::Pack, spec::Need};
use gamma_world::{
    classes::Role,
    geometry::{Bounds, Point},
    object::Object,
    stamp::Stamp,
    window::{Input, Window},
};

pub struct Witness<'a> {
    pub pack: &'a Pack,
    pub window: &'a Window,
    pub beliefs: &'a Beliefs,
}

impl Witness<'_> {
    /// Tries a step's predicates on what has happened after `since`. `earlier` is what they found on the last tick.
    pub fn evidence(&self, step: &Step, plan_step: Option<u32>, since: Stamp, earlier: &[Evidence]) -> Vec<Evidence> {
        let sentence = self.pack.spec().sentences.get(&step.sentence);
        let predicates = sentence.map_or(&[][..], |sentence| sentence.evidence_with(|need| self.has(need)));
        let context = self.context(step, plan_step, since);
        let mut evidence = judge_all(predicates, &context, earlier);
        if let Some(Predicate::Judged(judged)) = predicates.iter().find(|it| matches!(it, Predicate::Judged(_)))
            && !is_the_operators_word(&evidence)
        {
            let text = self.pack.subgoal(0, Some(step.clone())).map(|subgoal| subgoal.text).unwrap_or_default();
            let necessary = Necessary {
                context,
                mentions: &self.pack.mentions(&text),
                is_the_hand_measured: self.has(Need::Hand),
                must_change_something: judged.changes,
            };
            evidence.extend(necessary.conditions(earlier));
        }
        evidence
    }

    /// A measure that has dropped out is a gap, and no reason to accept weaker evidence.
    pub fn has(&self, need: Need) -> bool {
        let Self { pack, window, .. } = self;
        let is_missing = |input| window.gaps.iter().any(|gap| gap.input == input);
        pack.spec().classes.values().any(|class| class.role == Role::Hand)
            || match need {
                Need::Grasps => window.robot.iter().any(|it| it.gripper_width.is_some()) || is_missing(Input::Gripper),
                Need::Hand => window.robot.iter().any(|it| it.hand_point.is_some()),
            }
    }

    /// The box of the work area, or else the whole frame.
    pub fn bench(&self) -> Bounds {
        let spec = self.pack.spec();
        let (height, width) = (spec.frame.height as f32, spec.frame.width as f32);
        let corners = spec.work_area.iter().flat_map(|area| &area.0);
        let corners = corners.map(|&[row, col]| Bounds { centre: Point { row, col }, height: 0.0, width: 0.0 });
        corners.reduce(Bounds::around).unwrap_or(Bounds {
            centre: Point { row: height / 2.0, col: width / 2.0 },
            height,
            width,
        })
    }

    pub fn context<'a>(&'a self, step: &'a Step, plan_step: Option<u32>, since: Stamp) -> Context<'a> {
        let tick_seconds = self.pack.spec().tick.seconds;
        Context {
            classes: self.pack.classes(),
            tick_seconds,
            bench: self.bench(),
            window: self.window,
            step,
            plan_step,
            since,
        }
    }
}

pub fn lets_go(pack: &Pack, step: &Step) -> bool {
    pack.predicates(step).iter().any(|predicate| predicate.grip() == Grip::LetsGo)
}

/// The object that the step leaves in the hand.
pub fn taken_by<'s>(pack: &Pack, step: &'s Step) -> Option<&'s Object> {
    pack.predicates(step).iter().find_map(|predicate| match predicate.grip() {
        Grip::Takes { slot } | Grip::Lifts { slot, .. } => step.object(slot),
        Grip::Unchanged | Grip::LetsGo => None,
    })
}

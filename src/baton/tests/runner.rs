use gamma_arm::{
    primitive::{Effect, Fault, Primitive, Until},
    space::{self, Isometry, Vector},
};
use gamma_bank::{beliefs::Beliefs, step::Step};
use gamma_baton::{
    Baton, Brief, Goal, Report, Rig, SkillMemory, Source, Transitions, WristView,
    contract::Entry,
    posture::{Attitude, Direction},
    skill::{Move, Readiness, Skill},
};
use gamma_harness::verdict::{Subject, Verdict};
use gamma_tasks::plan;
use gamma_world::{
    geometry::Pixel,
    stamp::Stamp,
    window::{Detection, Grasp, Presence, Sense, Track, Window},
};

use crate::world::{HOME, PICK, pack};

/// Where the fixed camera puts every object.
const LOCATED: [f64; 3] = [0.5, 0.0, 0.05];
/// In the wrist view. The object itself is in column 0.
const LOOK_ALIKES_COLUMN: f64 = 100.0;

struct Notes {
    hand: Isometry,
    /// Where the wrist camera sees the object, if it does.
    truly: Option<Vector>,
    /// The class that it is taken for there, if not its own.
    mistaken_for: Option<&'static str>,
    /// Where it sees another of that class, which the fixed camera has missed.
    look_alike: Option<Vector>,
    /// The hand's least height at which it sees anything.
    sees_from: f64,
    /// How much further forward or back of the hand than it is the object looks, as a share.
    overstated: f64,
    is_admitted: bool,
    scene: (Window, Beliefs),
    steps: Vec<Step>,
    moves: Vec<Primitive>,
    gates: Vec<Verdict>,
}

impl Notes {
    /// All but the instruction's last step are done.
    fn new(instruction: &str) -> Self {
        let steps = plan::outline(&pack(), &pack().task(instruction).unwrap()).unwrap();
        let objects = steps.last().unwrap().objects().map(|(_, it)| (it.track, it.class.clone()));
        let (point, at) = (Pixel::default(), Stamp(0));
        let track = |(id, class)| Track {
            id,
            class,
            point,
            size: 10.0,
            presence: Presence::Seen,
            presence_since: at,
            first_seen: at,
            rest: point,
            rested_at: at,
            moving: false,
            cover: None,
            touched_at: None,
            rivals: vec![],
            height: 10.0,
            width: 10.0,
            trips: vec![],
            clear_at: None,
            changed_at: None,
        };
        let window = Window { tracks: objects.map(track).collect(), ..Window::default() };
        let beliefs = Beliefs { completed: steps[..steps.len() - 1].into(), ..Beliefs::default() };
        let hand = Isometry::from_parts(Vector::new(0.4, 0.0, HOME.height).into(), HOME.attitude.rotation());
        Self {
            hand,
            truly: Some(LOCATED.into()),
            mistaken_for: None,
            look_alike: None,
            sees_from: 0.0,
            overstated: 0.0,
            is_admitted: true,
            scene: (window, beliefs),
            steps,
            moves: vec![],
            gates: vec![],
        }
    }

    fn execute(&mut self, source: &Source) -> Result<Report, String> {
        let subgoal = pack().subgoal(self.steps.len() as u32 - 1, self.steps.last().cloned()).unwrap();
        let goal = Goal { instruction: String::new(), subgoal, remaining: vec![] };
        Baton::new(pack(), Transitions::default(), None).execute(self, source, &goal)
    }

    fn run(&mut self, entry: Entry, slot: &str, staging: Vec<Move>) -> Result<Skill, String> {
        let skill =
            Skill { staging, ready: Readiness { slot: slot.into(), within: 0.01, says: String::new() }, after: vec![] };
        let briefs = vec![Brief { entry, skill, reason: String::new() }; self.steps.len()];
        self.execute(&Source::Briefs(briefs)).unwrap().outcome.map(|(skill, _)| skill)
    }

    fn verdicts(&self, subject: Subject) -> Vec<String> {
        self.gates.iter().filter(|it| it.subject == subject).map(|it| it.kind.to_string()).collect()
    }

    fn has_called_the_policy(&self) -> bool {
        self.moves.iter().any(|it| matches!(it, Primitive::Act(_)))
    }
}

impl Rig for Notes {
    fn perform(&mut self, primitive: Primitive) -> Result<Effect, Fault> {
        let mut point = Vector::from(LOCATED);
        match &primitive {
            Primitive::Check(poses) if poses.iter().any(|it| it.position.z < 0.0) => {
                return Err(Fault::Failed("outside".into()));
            }
            Primitive::Check(_) | Primitive::Locate(_) => {}
            Primitive::Sight(pixel) => {
                let truly = self.truly.unwrap();
                point = truly.lerp(&self.look_alike.unwrap_or(truly), f64::from(pixel.col) / LOOK_ALIKES_COLUMN);
                point.x += self.overstated * (point.x - self.hand.translation.x);
            }
            Primitive::Move(pose) | Primitive::Orient(pose) => self.hand = space::isometry(*pose),
            Primitive::Act(_) if self.is_admitted => self.scene.1.completed.clone_from(&self.steps),
            _ => {}
        }
        if !matches!(primitive, Primitive::Check(_) | Primitive::Locate(_) | Primitive::Sight(_)) {
            self.moves.push(primitive);
        }
        let (hand, point) = (space::pose(&self.hand), space::position(point));
        Ok(Effect { hand, gripper_width: HOME.width, point, eye: hand.position, ..Effect::default() })
    }

    fn scene(&mut self) -> (Window, Beliefs) {
        self.scene.clone()
    }

    fn await_tick(&mut self) -> Result<(), Fault> {
        Ok(())
    }

    fn wrist_view(&mut self) -> Result<WristView, Fault> {
        let seen = |it: &Track| Detection {
            class: self.mistaken_for.unwrap_or(&it.class).into(),
            score: 1.0,
            row: 0.0,
            col: 0.0,
            height: 9.0,
            width: 9.0,
        };
        let is_in_view = self.truly.is_some() && self.hand.translation.z >= self.sees_from;
        let mut detections: Vec<Detection> = self.scene.0.tracks.iter().filter(|_| is_in_view).map(seen).collect();
        if self.look_alike.is_some() {
            detections
                .extend(detections.clone().into_iter().map(|it| Detection { col: LOOK_ALIKES_COLUMN as f32, ..it }));
        }
        Ok(WristView { png: vec![], detections })
    }

    fn publish(&mut self, verdict: Verdict) {
        self.gates.push(verdict);
    }
}

fn above(slot: &str, up: f64) -> Move {
    Move::To { slot: slot.into(), offset: [0.0, 0.0, up], back: 0.0 }
}

#[test]
fn a_hand_that_is_off_is_staged_again_and_the_skill_keeps_the_correction() {
    let mut rig = Notes { truly: Some(Vector::new(0.53, 0.0, 0.05)), ..Notes::new(PICK) };
    let skill = rig.run(Entry::default(), "can", vec![above("can", 0.1)]).unwrap();
    assert_eq!(rig.verdicts(Subject::Invocation), ["defer", "admit"]);
    assert_eq!(skill.staging[0].to_string(), "go to the can (3 cm forward, 10 cm up)");
    assert!(
        matches!(rig.moves.last(), Some(Primitive::Act(it)) if it.until == Until::Lifted && (it.rise - 0.05).abs() < 1e-6)
    );
}

#[test]
fn the_gate_is_never_forced() {
    for truly in [None, Some(Vector::new(0.9, 0.0, 0.05))] {
        let mut rig = Notes { truly, ..Notes::new(PICK) };
        assert!(
            rig.run(Entry::default(), "can", vec![above("can", 0.1)]).unwrap_err().contains("could not be made ready")
        );
        assert_eq!(rig.verdicts(Subject::Invocation), ["defer", "reject"]);
        assert!(!rig.has_called_the_policy());
    }
}

#[test]
fn an_entry_condition_is_restored_by_rising_and_then_turning() {
    let mut rig = Notes::new("open the door, then pick up the can");
    let sideways = Attitude { pointing: Direction::Left, facing: Direction::Up }.rotation();
    rig.hand = Isometry::from_parts(Vector::new(0.4, 0.3, 0.1).into(), sideways);
    let entry = Entry { attitude: Some(HOME.attitude), height: Some(HOME.height), width: None };
    rig.run(entry, "can", vec![above("can", 0.1)]).unwrap();
    assert!(
        matches!(&rig.moves[..2], [Primitive::Move(risen), Primitive::Orient(_)] if risen.position.z == HOME.height)
    );
    assert_eq!(rig.verdicts(Subject::Handoff), ["correct"]);
}

#[test]
fn a_skill_that_cannot_be_done_whole_moves_nothing() {
    let put = "pick up the can, then put the can on the plate";
    for (instruction, slot, staging, cause) in [
        (PICK, "can", vec![above("can", 0.1), above("can", -0.2)], "outside"),
        (PICK, "can", vec![above("can", 0.1), above("stove", 0.1)], "the step has no `stove`"),
        (put, "plate", vec![above("plate", 0.1), Move::Open], "it would drop what the hand holds"),
    ] {
        let mut rig = Notes::new(instruction);
        assert!(rig.run(Entry::default(), slot, staging).unwrap_err().contains(cause));
        assert_eq!(rig.moves, []);
    }
}

#[test]
fn a_grasp_that_the_bank_lacks_is_kept_too() {
    let mut rig = Notes::new(PICK);
    let grasp = Grasp {
        sensed_by: Sense::Robot,
        track: None,
        began: Stamp(0),
        rise: None,
        travel: 0.0,
        climb: 0.0,
        is_a_push: false,
        ended: None,
        slipped: false,
    };
    rig.scene.0.grasps.push(grasp);
    assert!(rig.run(Entry::default(), "can", vec![Move::Open]).unwrap_err().contains("it would drop"));
    assert_eq!(rig.moves, []);
}

#[test]
fn a_skill_has_worked_only_if_the_bank_says_so() {
    let mut rig = Notes { is_admitted: false, ..Notes::new(PICK) };
    assert!(rig.run(Entry::default(), "can", vec![above("can", 0.1)]).unwrap_err().contains("has not admitted"));
    assert_eq!((rig.has_called_the_policy(), rig.verdicts(Subject::Skill)), (true, vec!["reject".into()]));
}

#[test]
fn a_subtask_with_no_skill_goes_back_to_the_explorer() {
    let mut rig = Notes::new(PICK);
    assert!(rig.execute(&Source::Memory(SkillMemory::default())).unwrap_err().ends_with("run `gamma baton explore`"));
    assert_eq!(rig.moves, []);
}

#[test]
fn a_full_hand_that_sees_no_place_looks_once_beyond_where_the_camera_put_it() {
    let mut rig = Notes { truly: None, ..Notes::new("pick up the can, then put the can on the plate") };
    assert!(rig.run(Entry::default(), "plate", vec![above("plate", 0.1)]).is_err());
    assert_eq!(rig.verdicts(Subject::Invocation), ["defer", "reject"]);
    // The camera stands at 0.4 m, and has put the plate at 0.5.
    assert!((rig.hand.translation.vector - Vector::new(0.56, 0.0, 0.15)).norm() < 1e-9, "{}", rig.hand);
    assert!(!rig.has_called_the_policy());
}

#[test]
fn another_class_of_its_group_passes_the_gate_only_just_where_the_object_was_located() {
    for (class, forward, verdict) in
        [("blue handle", 0.5, "admit"), ("blue handle", 0.57, "reject"), ("can", 0.5, "reject")]
    {
        let (truly, mistaken_for) = (Some(Vector::new(forward, 0.0, 0.05)), Some(class));
        let mut rig = Notes { truly, mistaken_for, ..Notes::new("open the drawer with the green handle") };
        let outcome = rig.run(Entry::default(), "handle", vec![above("handle", 0.1)]);
        assert_eq!(rig.verdicts(Subject::Invocation).last().unwrap(), verdict);
        assert_eq!(outcome.is_ok(), verdict == "admit");
    }
}

#[test]
fn an_empty_hand_that_sees_nothing_looks_from_further_back_and_then_returns() {
    let truly = Some(Vector::new(0.52, 0.0, 0.05));
    let mut rig = Notes { sees_from: 0.17, truly, ..Notes::new(PICK) };
    let skill = rig.run(Entry::default(), "can", vec![above("can", 0.1)]).unwrap();
    assert_eq!(rig.verdicts(Subject::Invocation), ["defer", "defer", "admit"]);
    assert!((rig.hand.translation.vector - Vector::new(0.52, 0.0, 0.15)).norm() < 1e-9, "{}", rig.hand);
    assert_eq!(skill.staging[0].to_string(), "go to the can (2 cm forward, 10 cm up)");
}

#[test]
fn a_look_alike_that_only_the_wrist_camera_sees_does_not_draw_the_hand_aside() {
    let look_alike = Some(Vector::new(0.5, 0.25, 0.05));
    let mut rig = Notes { look_alike, ..Notes::new("pick up the can, then put the can on the plate") };
    rig.run(Entry::default(), "plate", vec![above("plate", 0.1)]).unwrap();
    assert_eq!(rig.verdicts(Subject::Invocation), ["admit"]);
}

#[test]
fn a_hand_that_has_been_shifted_too_far_may_come_back() {
    let mut rig = Notes { truly: Some(Vector::new(0.56, 0.0, 0.05)), overstated: 1.0, ..Notes::new(PICK) };
    let skill = rig.run(Entry::default(), "can", vec![above("can", 0.1)]).unwrap();
    assert_eq!(rig.verdicts(Subject::Invocation), ["defer", "defer", "admit"]);
    assert_eq!(skill.staging[0].to_string(), "go to the can (6 cm forward, 10 cm up)");
}

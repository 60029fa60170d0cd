//! A scripted table, with a camera and a gripper, in front of the whole memory stage.

use std::{
    fs, mem,
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

use gamma_bank::{Bank, event::Event, step::Step};
use gamma_harness::{
    agent::{AgentError, Writer},
    built_in::RulesWriter,
    claim::{Claim, Claims},
    decision::{HarnessState, Hold},
    tick::{Memory, TickRecord},
    verdict::Verdict,
};
use gamma_tasks::pack::Pack;
use gamma_text::yaml::TextFile;
use gamma_world::{
    geometry::{Pixel, Point},
    object::Object,
    perception::{ExecutionStart, Grid, Heading, Perception, Sampled, Shot},
    space::{self, Isometry, Rotation, Vector},
    stamp::Stamp,
    window::{Detection, Notice, View, Window},
};

pub const PLACE_THRICE: &str = "pick up the red cube and place it on the target, repeating this action three times, \
                                then press the button to stop";
pub const UNMASK: &str = "watch the video carefully, then pick up the container hiding the red cube";

const OPEN: f64 = 0.08;
const HOME: Point = Point { row: 20.0, col: 128.0 };

pub fn pack_file(name: &str) -> TextFile {
    bundled_file("robomme", name)
}

fn bundled_file(pack: &str, name: &str) -> TextFile {
    let path = format!("{}/../../config/packs/{pack}/{name}", env!("CARGO_MANIFEST_DIR"));
    TextFile { name: name.into(), text: fs::read_to_string(path).unwrap() }
}

pub fn pack() -> Arc<Pack> {
    bundled("robomme")
}

pub fn bundled(pack: &str) -> Arc<Pack> {
    Arc::new(Pack::parse(&bundled_file(pack, "pack.yaml"), |name| Ok(bundled_file(pack, name))).unwrap())
}

pub fn at(row: i32, col: i32) -> Point {
    Pixel { row, col }.into()
}

pub fn blob(class: &str, Point { row, col }: Point, side: f32, score: f32) -> Detection {
    Detection { class: class.into(), score, row, col, height: side, width: side }
}

/// An object as an agent names it, with no track.
pub fn cited(class: &str, point: Point) -> Object {
    Object { track: Object::UNBOUND, class: class.into(), point: point.into() }
}

#[derive(Clone)]
pub struct Thing {
    pub class: &'static str,
    pub point: Point,
    pub is_visible: bool,
}

/// Says what it is told to and, if it is diligent, what the `rules` writer would.
struct Puppet {
    rules: Option<RulesWriter>,
    pack: Arc<Pack>,
    lines: Arc<Mutex<Vec<Event>>>,
}

impl Writer for Puppet {
    fn write(&mut self, window: &Window, bank: &Bank, state: &HarnessState) -> Result<Claims, AgentError> {
        let told = mem::take(&mut *self.lines.lock().unwrap()).into_iter();
        let mut claims: Vec<_> = told.map(|it| Claim { text: self.pack.line(&it).unwrap(), event: Some(it) }).collect();
        if let Some(rules) = &mut self.rules {
            claims.extend(rules.write(window, bank, state)?.claims);
        }
        Ok(Claims { tick: window.tick.clone(), claims, ..Claims::default() })
    }
}

pub struct Table {
    pub pack: Arc<Pack>,
    pub memory: Memory,
    pub things: Vec<Thing>,
    /// What the detector gives besides the visible things.
    pub blobs: Vec<Detection>,
    pub ticks: Vec<(Window, TickRecord)>,
    /// Of a plate or a tray, in pixels.
    pub dish_side: f32,
    pub hand: Point,
    pub hand_is_visible: bool,
    /// With none, grasps are read from pixels.
    pub reports_state: bool,
    /// As the live node does.
    pub tracks_ahead: bool,
    pub height: f64,
    /// The rest of the hand's pose.
    pub place: Vector,
    pub attitude: Rotation,
    pub width: f64,
    held: Option<usize>,
    now: Stamp,
    grid: Grid<View>,
    perception: Perception,
    lines: Arc<Mutex<Vec<Event>>>,
}

impl Table {
    pub fn new(pack: Arc<Pack>, instruction: &str, things: &[(&'static str, Point)]) -> Self {
        let mut table = Self {
            memory: Memory::new(Arc::clone(&pack)),
            things: things.iter().map(|&(class, point)| Thing { class, point, is_visible: true }).collect(),
            blobs: vec![],
            ticks: vec![],
            dish_side: 12.0,
            hand: HOME,
            hand_is_visible: true,
            reports_state: true,
            tracks_ahead: false,
            height: 0.2,
            place: Vector::zeros(),
            attitude: Rotation::identity(),
            width: OPEN,
            held: None,
            now: Stamp::from_seconds(100.0),
            grid: Grid::new(pack.spec().tick),
            perception: Perception::new(
                Arc::clone(pack.classes()),
                pack.spec().tick,
                pack.digest(),
                Heading::default(),
            ),
            lines: Arc::default(),
            pack,
        };
        table.begin_episode("first", instruction);
        table.set_writer(true);
        table
    }

    /// Things 0, 1 and 2 are a red cube, a target and a button. The first pick is due.
    pub fn for_placing() -> Self {
        let things = [("red cube", at(120, 60)), ("target", at(140, 180)), ("button", at(70, 120))];
        let mut table = Self::new(pack(), PLACE_THRICE, &things);
        table.execute();
        table
    }

    /// Things 0 and 1 are a red and a green cube, and 2 and 3 the containers over them. The demonstration runs.
    pub fn with_covered_cubes() -> Self {
        let (left, right) = (at(120, 80), at(120, 170));
        let mut table = Self::new(pack(), UNMASK, &[("red cube", left), ("green cube", right)]);
        table.wait(5);
        table.things.iter_mut().for_each(|cube| cube.is_visible = false);
        table.things.extend([left, right].map(|point| Thing { class: "container", point, is_visible: true }));
        table.wait(8);
        table
    }

    pub fn begin_episode(&mut self, id: &str, instruction: &str) {
        let heading = Heading { episode: id.into(), instruction: instruction.into(), detector: "scripted".into() };
        self.perception =
            Perception::new(Arc::clone(self.pack.classes()), self.pack.spec().tick, self.pack.digest(), heading);
        self.grid = Grid::new(self.pack.spec().tick);
    }

    pub fn set_writer(&mut self, is_diligent: bool) {
        let rules = is_diligent.then(|| RulesWriter(Arc::clone(&self.pack)));
        self.memory.writer = Box::new(Puppet { rules, pack: Arc::clone(&self.pack), lines: Arc::clone(&self.lines) });
    }

    pub fn execute(&mut self) {
        self.grid.start_execution(ExecutionStart::At(self.now + Duration::from_millis(100)));
        self.wait(1);
    }

    pub fn wait(&mut self, frames: usize) {
        (0..frames).for_each(|_| self.frame());
    }

    pub fn wait_ticks(&mut self, ticks: usize) {
        let wanted = self.ticks.len() + ticks;
        while self.ticks.len() < wanted {
            self.frame();
        }
    }

    fn frame(&mut self) {
        for _ in 0..4 {
            self.now = self.now + Duration::from_millis(50);
            let hand = Isometry::from_parts((self.place + Vector::z() * self.height).into(), self.attitude);
            if self.reports_state {
                self.perception.handle_hand(self.now, space::pose(&hand));
                self.perception.handle_gripper(self.now, self.width);
            }
        }
        self.grid.handle_frame(self.now, self.view());
        while let Some(sampled) = self.grid.poll() {
            match sampled {
                Sampled::Frame(_, view) | Sampled::Between(_, view) => {
                    self.perception.handle_slot(Some(Shot { view, faint: vec![], picture: None }));
                }
                Sampled::Missing => self.perception.handle_slot(None),
                Sampled::WindowEnd(end) => self.perception.handle_window_end(end),
            }
        }
        while let Some(window) = self.perception.poll(Duration::ZERO, Duration::ZERO) {
            let record = self.memory.tick(&window).unwrap();
            self.ticks.push((window, record));
        }
        if self.tracks_ahead {
            self.perception.track_ahead();
        }
    }

    /// Seconds since the execution's first frame.
    pub fn time_of(&self, stamp: Stamp) -> f64 {
        let opening = self.ticks.iter().rfind(|(window, _)| window.tick.number == 0).unwrap();
        stamp.seconds_since(opening.0.tick.end)
    }

    fn view(&self) -> View {
        let seen = self.things.iter().filter(|thing| thing.is_visible).map(|thing| (thing.class, thing.point));
        let detect = |(class, point): (&str, Point)| {
            let side = match class {
                "gripper" => 6.0,
                "container" | "target" | "button" => 24.0,
                "plate" | "tray" => self.dish_side,
                _ => 12.0,
            };
            blob(class, point, side, 0.9)
        };
        let detections = seen
            .chain(self.hand_is_visible.then_some(("gripper", self.hand)))
            .map(detect)
            .chain(self.blobs.clone())
            .collect();
        View { camera: "front".into(), stamp: self.now, detections }
    }

    pub fn move_hand(&mut self, to: Point, height: f64) {
        let (step, rise) = ((to - self.hand) * 0.25, (height - self.height) / 4.0);
        for _ in 0..4 {
            (self.hand, self.height) = (self.hand + step, self.height + rise);
            self.held.into_iter().for_each(|held| self.things[held].point = self.hand);
            self.frame();
        }
    }

    pub fn grasp(&mut self, thing: usize) {
        self.move_hand(self.things[thing].point, 0.02);
        self.wait(1);
        (self.width, self.held) = (0.036, Some(thing));
        self.wait(2);
    }

    pub fn pick(&mut self, thing: usize) {
        self.grasp(thing);
        self.move_hand(self.hand - at(20, 0), 0.2);
    }

    pub fn place(&mut self, point: Point) {
        self.move_hand(point, 0.02);
        self.let_go();
        self.move_hand(HOME, 0.2);
    }

    pub fn let_go(&mut self) {
        self.open_fingers();
        self.wait(2);
    }

    pub fn open_fingers(&mut self) {
        (self.width, self.held) = (OPEN, None);
    }

    /// The fingers close on nothing, whether or not they held something.
    pub fn close_fingers(&mut self) {
        (self.width, self.held) = (0.0, None);
        self.wait(2);
        self.width = OPEN;
        self.move_hand(HOME, 0.2);
    }

    pub fn notify(&mut self, notice: Notice) {
        self.perception.handle_notice(notice);
    }

    pub fn press(&mut self, thing: usize) {
        self.move_hand(self.things[thing].point, 0.03);
        self.move_hand(HOME, 0.2);
    }

    /// The two pass each other on arcs, `apart` pixels from each other at the middle.
    pub fn swap(&mut self, a: usize, b: usize, apart: f32) {
        let (from, to) = (self.things[a].point, self.things[b].point);
        for frame in 1..=10_u8 {
            let done = f32::from(frame) / 10.0;
            let offset = (to - from) * done + Point { row: 2.0 * apart * done * (1.0 - done), col: 0.0 };
            (self.things[a].point, self.things[b].point) = (from + offset, to - offset);
            self.frame();
        }
        self.wait(4);
    }

    /// The writer will say this on the next tick.
    pub fn tell(&mut self, event: Event) {
        self.lines.lock().unwrap().push(event);
    }

    /// The writer says this, and the harness rules.
    pub fn claim(&mut self, event: Event) -> Verdict {
        let text = self.pack.line(&event).unwrap();
        self.tell(event);
        self.wait_ticks(1);
        self.last().verdicts.verdicts.iter().find(|verdict| verdict.claim == text).unwrap().clone()
    }

    pub fn last(&self) -> &TickRecord {
        &self.ticks.last().unwrap().1
    }

    pub fn step(&self) -> Step {
        self.last().decision.subgoal.clone().unwrap().step.unwrap()
    }

    /// The claim that the step under way is done.
    pub fn done(&self) -> Event {
        Event::Completed { step: self.step(), plan_step: None }
    }

    pub fn subgoal(&self) -> &str {
        self.last().decision.subgoal.as_ref().map_or("", |subgoal| &subgoal.text)
    }

    pub fn hold(&self) -> &str {
        self.last().decision.hold.as_ref().map_or("", |hold| hold.reason())
    }

    pub fn lines(&self, beginning: &str) -> Vec<&str> {
        let texts = self.last().bank.lines().iter().map(|line| line.entry.text.as_str());
        texts.filter(|text| text.starts_with(beginning)).collect()
    }
}

/// A test that fails shows the bank, and how the last tick ended.
pub fn show_on_failure(ticks: &[(Window, TickRecord)]) {
    if let Some((_, TickRecord { bank, decision, .. })) = ticks.last().filter(|_| thread::panicking()) {
        bank.lines().iter().for_each(|line| println!("{:3}  {}", line.seq, line.entry.text));
        let evidence = decision.state.attempt.as_ref().map(|attempt| &attempt.evidence);
        println!(
            "{:3}  hold: {:?}; evidence: {evidence:?}",
            decision.tick.seq,
            decision.hold.as_ref().map(Hold::reason)
        );
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        show_on_failure(&self.ticks);
    }
}

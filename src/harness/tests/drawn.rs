//! A drawn bench, for what only pixels can show. A perfect detector boxes what is visible of each thing.

use std::{sync::Arc, time::Duration};

use fastrand::Rng;
use gamma_harness::tick::{Memory, TickRecord};
use gamma_tasks::pack::Pack;
use gamma_text::yaml::TextFile;
use gamma_world::{
    geometry::{Bounds, Pixel, Point},
    perception::{ExecutionStart, Grid, Heading, Perception, Sampled, Shot, Thumbnail},
    stamp::Stamp,
    window::{Detection, Notice, View, Window},
};

use crate::table::show_on_failure;

const PACK: &str = "
frame: {height: 256, width: 256, fit: pad}
detector: {default: color}
classes:
  block: {group: thing}
  die: {group: thing}
  bowl: {group: thing}
  cup: {role: cover}
  plate: {role: fixture}
  tray: {role: fixture, reports_empty: true}
  hand: {role: hand}
  finger: {role: hand, person: true}
  arm: {role: arm}
sentences:
  take: {text: 'take the {it} at {it.point}', slots: {it: thing}, evidence: [moved: {object: it}]}
  pick: {text: 'pick up the {it} at {it.point}', slots: {it: thing}, evidence: [lifted: {object: it}]}
  put:
    text: put the {it} on the plate at {plate.point}
    slots: {it: thing, plate: plate}
    evidence: [resting_on: {object: it, target: plate}, upright: {object: it}]
    budget: {seconds: 20}
  lay: {text: 'lay the {it} down', slots: {it: thing, plate: plate}, evidence: [resting_on: {object: it, target: plate}]}
  stack: {text: 'stack the {it}', slots: {it: thing, base: thing}, evidence: [resting_on: {object: it, target: base}]}
  stow:
    text: stow the {it}
    slots: {it: thing, plate: plate}
    evidence: [resting_on: {object: it, target: plate, inside: true}]
  lift: {text: 'lift the cup at {cup.point}', slots: {cup: cup}, evidence: [lifted: {object: cup}], budget: {seconds: 20}}
  slide: {text: 'slide the {it} left', slots: {it: thing}, evidence: [moved: {object: it, toward: left}]}
  bin: {text: 'bin the {it}', slots: {it: thing, plate: plate}, evidence: [dropped_in: {object: it, target: plate}]}
  touch: {text: 'touch the {it}', slots: {it: thing}, evidence: [touched: {object: it}]}
  hide: {text: 'hide the {it}', slots: {it: thing}, evidence: [covered: {object: it}]}
  remove: {text: 'remove the {it}', slots: {it: thing}, evidence: [vanished: {object: it}]}
tasks:
  - {instructions: ['bin the block, and take the die'], steps: [bin: {it: block, plate: plate}, take: {it: die}]}
  - {instructions: ['lay the block down, and touch it'], steps: [lay: {it: block, plate: plate}, touch: {it: block}]}
  - {instructions: ['hide the block, and take the die'], steps: [hide: {it: block}, take: {it: die}]}
  - {instructions: ['hide the block, and lift the cup'], steps: [hide: {it: block}, lift: {cup: cup}]}
  - {instructions: ['remove the block'], steps: [remove: {it: block}]}
  - {instructions: ['put the {it} on the plate {repeats}'], slots: {it: thing, repeats: times}, script: put.rhai}
  - {instructions: ['find the {it}'], slots: {it: thing}, script: find.rhai}
  - {instructions: ['clear the dice'], script: clear.rhai}
  - {instructions: ['pick up the {it}'], slots: {it: thing}, steps: [pick: {it: it}]}
  - {instructions: ['slide the {it}'], slots: {it: thing}, steps: [slide: {it: it}]}
  - {instructions: ['stow the {it}'], slots: {it: thing}, steps: [stow: {it: it, plate: plate}, lift: {cup: cup}]}
  - {instructions: ['lay the {it} down'], slots: {it: thing}, steps: [lay: {it: it, plate: plate}]}
  - {instructions: ['lay the {it} down, and slide the die'], slots: {it: thing}, steps: [lay: {it: it, plate: plate}, slide: {it: die}]}
  - instructions: ['lay the block down, and stack the die on it']
    steps: [lay: {it: block, plate: plate}, stack: {it: die, base: block}]
  - {instructions: ['lift a cup'], steps: [lift: {cup: cup}]}
  - instructions: ['serve the {it}, and take the {other}']
    slots: {it: thing, other: thing}
    steps: [pick: {it: it}, put: {it: it, plate: plate}, take: {it: other}]
";
const SCRIPTS: [(&str, &str); 3] = [
    (
        "put.rhai",
        r#"let steps = [];
        for nth in 1..=repeats { steps += [step("take", #{ it: it }), step("put", #{ it: it, plate: "plate" })] }
        steps"#,
    ),
    ("find.rhai", r#"[step("lift", #{ cup: bank.cover_of(bank.find(it)) })]"#),
    ("clear.rhai", r#"bank.all("die").map(|die| step("take", #{ it: die }))"#),
];

pub const FINISHED: &str = "all tasks completed";
const SIDE: usize = 256;
/// The cloth is this much larger than the picture on each side, so that the camera can be moved.
const MARGIN: usize = 64;
/// The cloth is a patchwork of squares of this many pixels.
const PATCH: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub enum Camera {
    Working,
    /// It sends nothing.
    Silent,
    /// It repeats its last picture.
    Frozen,
    /// Its whole picture is of this level.
    Blank(u8),
}

#[derive(Clone)]
pub struct Drawn {
    /// The detector finds nothing whose class the pack lacks.
    pub class: &'static str,
    pub bounds: Bounds,
    pub is_there: bool,
    pub is_detected: bool,
}

pub struct Bench {
    /// Each is drawn over those before it.
    pub things: Vec<Drawn>,
    pub camera: Camera,
    /// The detector also gives this class to that thing.
    pub false_box: Option<(&'static str, usize)>,
    /// The boxes of this class score under the pack's `min_score`.
    pub faint_class: Option<&'static str>,
    /// How far the camera's motion has shifted the picture.
    pub shift: Point,
    /// The gripper's opening in metres, if the robot reports it.
    pub width: Option<f64>,
    pub ticks: Vec<(Window, TickRecord)>,
    rate: f64,
    pack: Arc<Pack>,
    memory: Memory,
    grid: Grid<Shot>,
    perception: Perception,
    now: Stamp,
    cloth: Vec<u8>,
    last: (Vec<u8>, Vec<Detection>),
    noise: Rng,
}

/// Its height and width, and its colour.
fn look(class: &str) -> ([f32; 2], [u8; 3]) {
    match class {
        "block" => ([14.0, 14.0], [210, 30, 30]),
        "die" => ([14.0, 14.0], [30, 180, 60]),
        "bowl" => ([30.0, 44.0], [220, 110, 200]),
        "cup" => ([26.0, 26.0], [235, 210, 30]),
        "plate" | "tray" => ([36.0, 36.0], [40, 80, 210]),
        "hand" | "finger" => ([16.0, 16.0], [250, 250, 250]),
        "arm" => ([50.0, 40.0], [200, 200, 200]),
        "scrap" => ([8.0, 8.0], [210, 30, 30]),
        "cardboard" => ([60.0, 60.0], [168, 135, 110]),
        _ => ([90.0, 150.0], [50, 50, 50]),
    }
}

impl Bench {
    /// The demonstration runs, at `rate` frames a second.
    pub fn new(rate: f64, instruction: &str, things: &[(&'static str, Point)]) -> Self {
        Self::with_pack(PACK, rate, instruction, things)
    }

    pub fn with_pack(pack: &str, rate: f64, instruction: &str, things: &[(&'static str, Point)]) -> Self {
        let file = |name: &str, text: &str| TextFile { name: name.into(), text: text.into() };
        let script = |name: &str| Ok(file(name, SCRIPTS.iter().find(|(known, _)| *known == name).unwrap().1));
        let pack = Arc::new(Pack::parse(&file("pack.yaml", pack), script).unwrap());
        let heading = Heading { instruction: instruction.into(), ..Heading::default() };
        let mut noise = Rng::with_seed(0);
        let mut bench = Self {
            things: vec![],
            camera: Camera::Working,
            false_box: None,
            faint_class: None,
            shift: Point::default(),
            width: None,
            ticks: vec![],
            rate,
            memory: Memory::new(Arc::clone(&pack)),
            grid: Grid::new(pack.spec().tick),
            perception: Perception::new(Arc::clone(pack.classes()), pack.spec().tick, pack.digest(), heading),
            pack,
            now: Stamp::from_seconds(100.0),
            cloth: (0..(SIDE + 2 * MARGIN).pow(2)).map(|_| noise.u8(115..=140)).collect(),
            last: Default::default(),
            noise,
        };
        for &(class, centre) in things {
            bench.add(class, centre);
        }
        bench
    }

    /// At 15 frames a second, with no demonstration.
    pub fn executing(instruction: &str, things: &[(&'static str, Point)]) -> Self {
        let mut bench = Self::new(15.0, instruction, things);
        bench.execute();
        bench
    }

    /// Before the first frame.
    pub fn take_the_cloth_away(&mut self) {
        self.cloth.fill(128);
    }

    pub fn add(&mut self, class: &'static str, centre: Point) -> usize {
        let ([height, width], _) = look(class);
        self.things.push(Drawn { class, bounds: Bounds { centre, height, width }, is_there: true, is_detected: true });
        self.things.len() - 1
    }

    pub fn start_execution(&mut self) {
        self.grid.start_execution(ExecutionStart::NextFrame);
    }

    pub fn execute(&mut self) {
        self.start_execution();
        self.wait(1.0);
    }

    pub fn wait(&mut self, seconds: f64) {
        self.glide(seconds, 0.0, &[]);
    }

    /// Each thing goes to its goal. The first bends up by `arc` pixels on the way, the second down, and so on.
    pub fn glide(&mut self, seconds: f64, arc: f32, goals: &[(usize, Point)]) {
        let starts: Vec<Point> = goals.iter().map(|(thing, _)| self.things[*thing].bounds.centre).collect();
        let frames = (seconds * self.rate).round() as u32;
        for frame in 1..=frames {
            let done = frame as f32 / frames as f32;
            let mut bend = Point { row: -4.0 * arc * done * (1.0 - done), col: 0.0 };
            for (&(thing, goal), &start) in goals.iter().zip(&starts) {
                self.things[thing].bounds.centre = start + (goal - start) * done + bend;
                bend = bend * -1.0;
            }
            self.frame();
        }
    }

    /// The hand comes from above, takes the thing by its top, and carries it to `goal` in a straight line.
    pub fn carry(&mut self, hand: usize, thing: usize, goal: Point) {
        let grip = Point { row: -0.5 * self.things[thing].bounds.height - 6.0, col: 0.0 };
        self.glide(1.0, 0.0, &[(hand, self.things[thing].bounds.centre + grip)]);
        self.wait(0.5);
        self.glide(1.5, 0.0, &[(thing, goal), (hand, goal + grip)]);
    }

    pub fn notify(&mut self, notice: Notice) {
        self.perception.handle_notice(notice);
        self.wait(1.6);
    }

    fn frame(&mut self) {
        self.now = self.now + Duration::from_secs_f64(1.0 / self.rate);
        if let Some(width) = self.width {
            self.perception.handle_gripper(self.now, width);
        }
        match self.camera {
            Camera::Silent => return,
            Camera::Frozen => {}
            Camera::Blank(level) => self.last = (vec![level; 3 * SIDE * SIDE], vec![]),
            Camera::Working => self.last = self.draw(),
        }
        let (rgb, detections) = self.last.clone();
        let (faint, detections) = detections.into_iter().partition(|it| Some(&*it.class) == self.faint_class);
        let view = View { camera: "front".into(), stamp: self.now, detections };
        let shot = Shot { view, faint, picture: Some(Thumbnail::new(&rgb, SIDE)) };
        self.grid.handle_frame(self.now, shot);
        while let Some(sampled) = self.grid.poll() {
            match sampled {
                Sampled::Frame(_, shot) => self.perception.handle_slot(Some(shot)),
                Sampled::Between(_, shot) => self.perception.handle_between(shot),
                Sampled::Missing => self.perception.handle_slot(None),
                Sampled::WindowEnd(end) => self.perception.handle_window_end(end),
            }
        }
        while let Some(window) = self.perception.poll(Duration::ZERO, Duration::ZERO) {
            let record = self.memory.tick(&window).unwrap();
            self.ticks.push((window, record));
        }
    }

    fn draw(&mut self) -> (Vec<u8>, Vec<Detection>) {
        let mut rgb = Vec::with_capacity(3 * SIDE * SIDE);
        let mut visible: Vec<Option<[Point; 2]>> = vec![None; self.things.len()];
        for pixel in (0..SIDE * SIDE).map(|at| Point { row: (at / SIDE) as f32, col: (at % SIDE) as f32 }) {
            let point = pixel - self.shift;
            let patch = |at: f32| (at + MARGIN as f32) as usize / PATCH;
            let mut colour = [15, 0, 0].map(|tint| self.cloth[patch(point.row) * SIDE + patch(point.col)] + tint);
            if let Some(top) = self.things.iter().rposition(|it| it.is_there && it.bounds.contains(point)) {
                colour = look(self.things[top].class).1;
                visible[top] = Some(around(visible[top].unwrap_or([pixel; 2]), [pixel; 2]));
            }
            let noise = self.noise.u8(0..=2);
            rgb.extend(colour.map(|level| level + noise));
        }
        (rgb, self.boxes(visible))
    }

    /// Things of one class that touch get one box.
    fn boxes(&self, visible: Vec<Option<[Point; 2]>>) -> Vec<Detection> {
        let mut patches: Vec<(&str, [Point; 2])> = vec![];
        patches.extend(self.false_box.and_then(|(class, thing)| Some((class, visible[thing]?))));
        for (thing, corners) in self.things.iter().zip(visible) {
            let Some(corners) = corners else { continue };
            if !thing.is_detected || self.pack.classes().role(thing.class).is_none() {
                continue;
            }
            let touches = |(class, other): &&mut (&str, [Point; 2])| {
                *class == thing.class && bounds(*other).gap(bounds(corners)) == 0.0
            };
            match patches.iter_mut().find(touches) {
                Some((_, other)) => *other = around(*other, corners),
                None => patches.push((thing.class, corners)),
            }
        }
        let detection = |(class, corners): (&str, [Point; 2])| {
            let Bounds { centre: Point { row, col }, height, width } = bounds(corners);
            Detection { class: class.into(), score: 1.0, row, col, height, width }
        };
        patches.into_iter().map(detection).collect()
    }

    pub fn last(&self) -> &TickRecord {
        &self.ticks.last().unwrap().1
    }

    /// Empty in a hold.
    pub fn subgoal(&self) -> &str {
        let decision = &self.last().decision;
        decision.subgoal.as_ref().filter(|_| decision.hold.is_none()).map_or("", |subgoal| &subgoal.text)
    }

    /// The first point of the subgoal.
    pub fn cited(&self) -> Option<Pixel> {
        let decision = &self.last().decision;
        let step = decision.subgoal.as_ref().filter(|_| decision.hold.is_none())?.step.as_ref()?;
        step.objects().next().map(|(_, object)| object.point)
    }

    pub fn has_ever_finished(&self) -> bool {
        self.ticks.iter().any(|(_, record)| record.decision.is_finished())
    }

    pub fn hold(&self) -> &str {
        self.last().decision.hold.as_ref().map_or("", |hold| hold.reason())
    }

    pub fn lines(&self, beginning: &str) -> Vec<&str> {
        let texts = self.last().bank.lines().iter().map(|line| line.entry.text.as_str());
        texts.filter(|text| text.starts_with(beginning)).collect()
    }
}

impl Drop for Bench {
    fn drop(&mut self) {
        show_on_failure(&self.ticks);
    }
}

/// Each is a box's first and last pixel.
fn around([first, last]: [Point; 2], [other_first, other_last]: [Point; 2]) -> [Point; 2] {
    [
        Point { row: first.row.min(other_first.row), col: first.col.min(other_first.col) },
        Point { row: last.row.max(other_last.row), col: last.col.max(other_last.col) },
    ]
}

fn bounds([first, last]: [Point; 2]) -> Bounds {
    Bounds { centre: (first + last) * 0.5, height: last.row - first.row + 1.0, width: last.col - first.col + 1.0 }
}

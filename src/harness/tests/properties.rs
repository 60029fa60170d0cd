//! Seeded episodes with a lying writer. The table's own state says what is false, and never the harness's predicates.

use fastrand::Rng;
use gamma_bank::{
    event::Event,
    line::{BankLine, chain_hash},
};
use gamma_harness::switches::Switches;
use gamma_world::{
    geometry::{Pixel, Point},
    object::Object,
};

use crate::table::{Table, at, cited};

const SEEDS: u64 = 150;
const CLASSES: [&str; 5] = ["red cube", "green cube", "container", "target", "button"];

/// An episode, and what has truly happened in it.
struct Trial {
    table: Table,
    rng: Rng,
    steps_done: usize,
    /// Each place in which a thing of a class has stood.
    places: Vec<(&'static str, Point)>,
    falsehoods: Vec<String>,
}

impl Trial {
    fn run(seed: u64, switches: Switches) -> Self {
        let mut table = if seed.is_multiple_of(2) { Table::for_placing() } else { Table::with_covered_cubes() };
        table.memory.switches = switches;
        table.set_writer(seed % 4 < 2);
        let places = table.things.iter().map(|thing| (thing.class, thing.point)).collect();
        let mut trial = Self { table, rng: Rng::with_seed(seed), steps_done: 0, places, falsehoods: vec![] };
        if seed.is_multiple_of(2) {
            trial.place_cubes()
        } else {
            trial.shuffle()
        }
        trial
    }

    fn place_cubes(&mut self) {
        for _ in 0..3 {
            self.act(0, |table| table.wait_ticks(1));
            self.act(0, |table| table.move_hand(table.things[0].point, 0.1));
            self.act(1, |table| table.pick(0));
            self.act(0, |table| table.move_hand(at(140, 180), 0.02));
            let spot = at(140 + self.rng.i32(-6..=6), 180 + self.rng.i32(-6..=6));
            self.places.push(("red cube", spot));
            self.act(1, |table| table.place(spot));
        }
    }

    fn shuffle(&mut self) {
        for _ in 0..self.rng.usize(0..4) {
            let apart = self.rng.u8(15..40).into();
            self.act(0, |table| table.swap(2, 3, apart));
        }
        self.act(0, Table::execute);
        self.act(0, |table| table.pick(3));
        let is_right = self.table.step().object("container").unwrap().point == Pixel::from(self.table.things[2].point);
        self.falsehoods.extend((!is_right).then(|| self.table.subgoal().to_owned()));
    }

    fn act(&mut self, steps: usize, action: impl FnOnce(&mut Table)) {
        let known = self.table.last().bank.lines().len();
        for _ in 0..self.rng.usize(0..4) {
            let lie = self.lie();
            self.table.tell(lie);
        }
        action(&mut self.table);
        self.table.wait_ticks(3);
        self.steps_done += steps;
        let is_ahead = self.table.lines("completed").len() > self.steps_done;
        let lines = self.table.last().bank.lines()[known..].iter();
        let falsehoods = lines.filter(|line| self.is_false(&line.entry.event, is_ahead));
        self.falsehoods.extend(falsehoods.map(|line| line.entry.text.clone()).collect::<Vec<_>>());
    }

    /// Mostly about real things, in real places.
    fn lie(&mut self) -> Event {
        let rng = &mut self.rng;
        let mut object = || {
            let (class, place) = self.places[rng.usize(..self.places.len())];
            let class = if rng.u8(..4) == 0 { CLASSES[rng.usize(..CLASSES.len())] } else { class };
            cited(class, place + at(rng.i32(-20..=20), rng.i32(-20..=20)) * rng.f32())
        };
        let (first, second) = (object(), object());
        let step = self.table.last().decision.subgoal.clone().and_then(|subgoal| subgoal.step);
        match (self.rng.u8(..7), step) {
            (0..3, Some(step)) => Event::Completed { step, plan_step: Some(self.rng.u32(..8)) },
            (3, _) => Event::Appeared(first),
            (4, _) => Event::Vanished(first),
            (5, _) => Event::Covered { cover: first, hidden: second },
            _ => Event::Moved { object: first, origin: second.point, hiding: vec![] },
        }
    }

    fn is_false(&self, event: &Event, is_ahead: bool) -> bool {
        let has_stood = |class: &str, point: Pixel| {
            self.places.iter().any(|(ours, place)| *ours == class && place.distance(point.into()) <= 3.0)
        };
        let is_real = |object: &Object| has_stood(&object.class, object.point);
        match event {
            Event::InitialScene(objects) | Event::ExecutionBegins(objects) => !objects.iter().all(is_real),
            Event::Completed { .. } => is_ahead,
            Event::Moved { object, origin, .. } => !is_real(object) || !has_stood(&object.class, *origin),
            Event::TookAnother { object, .. } => !is_real(object) || self.table.things[2].point == object.point.into(),
            // Once the lies begin, nothing comes, goes, is covered, shown, missed, dropped or lost.
            _ => true,
        }
    }
}

#[test]
fn no_claim_without_evidence_is_admitted() {
    for seed in 0..SEEDS {
        let trial = Trial::run(seed, Switches::default());
        assert_eq!(trial.falsehoods, [""; 0], "seed {seed}");
        assert_eq!(trial.table.lines("completed").len(), trial.steps_done, "seed {seed}");
    }
}

#[test]
fn the_same_lies_do_get_in_without_the_harness() {
    let whole = Switches::default();
    for switches in [Switches { defer: false, ..whole }, Switches { reject: false, ..whole }] {
        let fooled = (0..40).step_by(2).filter(|seed| !Trial::run(*seed, switches).falsehoods.is_empty());
        assert!(fooled.count() >= 15, "{switches:?}");
    }
}

#[test]
fn the_bank_only_grows_and_each_line_is_hashed_with_the_last() {
    for seed in 0..SEEDS {
        let mut before: &[BankLine] = &[];
        let trial = Trial::run(seed, Switches::default());
        for (_, record) in &trial.table.ticks {
            assert_eq!(record.bank.lines(), [before, record.bank.new_lines()].concat(), "seed {seed}");
            before = record.bank.lines();
        }
        let mut previous = "";
        for (index, line) in (0..).zip(before) {
            assert_eq!(line.hash, chain_hash(previous, index, line.seq, &line.entry.canonical_json()));
            previous = &line.hash;
        }
    }
}

#[test]
fn the_same_windows_give_the_same_ticks() {
    assert_eq!(Trial::run(4, Switches::default()).table.ticks, Trial::run(4, Switches::default()).table.ticks);
}

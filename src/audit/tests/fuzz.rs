//! Seeded mutations of good inputs, into every parser that this project wrote. None may panic.
//!
//! `GAMMA_FUZZ_ROUNDS` sets how many each gets, and `GAMMA_FUZZ_BAG` names another record to start from.

use fastrand::Rng;
use gamma_agents::Reader;
use gamma_arm::{Robot, embodiment::Embodiment, policy};
use gamma_audit::{
    Wholeness,
    record::{self, Item},
    rules::{Rules, TodaysRules},
    variant,
};
use gamma_harness::{
    switches::Switches,
    tick::{Memory, TickRecord},
};
use gamma_storage::{bag::Bag, cdr::Message};
use gamma_tasks::{pack::Pack, plan, reference::Reference};
use gamma_text::yaml::TextFile;
use gamma_world::window::Window;
use std::{env, fs, panic, path::Path, sync::Arc};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const SPLICES: [&[u8]; 16] = [
    b"{",
    b"}",
    b"<",
    b", ",
    b"-",
    b"0",
    b"99999999999999999999",
    b"4294967295",
    b".nan",
    b"1e300",
    b"\n",
    "İé\u{a0}٣".as_bytes(),
    &[0; 4],
    &[0xFF; 4],
    &[0xFF, 0xFF, 0xFF, 0x7F],
    &[0, 0, 0, 0x80],
];

fn mutated(good: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = good.to_vec();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..=bytes.len());
        let (end, splice) = (bytes.len().min(at + rng.usize(..12)), SPLICES[rng.usize(..SPLICES.len())]);
        // Binary fields are aligned, and keep their size.
        let field = at / 4 * 4..bytes.len().min(at / 4 * 4 + splice.len());
        match rng.u8(..6) {
            0 => drop(bytes.drain(at..end)),
            1 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
            2 => drop(bytes.splice(at..end, splice.to_vec())),
            3 => bytes.get_mut(at).into_iter().for_each(|byte| *byte = rng.u8(..)),
            _ => drop(bytes.splice(field, splice.to_vec())),
        }
    }
    bytes
}

/// `parse` says whether it took the input. Both answers must occur, or the mutations test nothing.
fn fuzz(good: &[impl AsRef<[u8]>], parse: impl Fn(usize, &[u8]) -> bool) {
    let rounds = env::var("GAMMA_FUZZ_ROUNDS").map_or(1000, |rounds| rounds.parse().unwrap());
    let (mut rng, mut taken) = (Rng::with_seed(0), 0);
    for round in 0..rounds {
        let input = mutated(good[round % good.len()].as_ref(), &mut rng);
        let outcome = panic::catch_unwind(panic::AssertUnwindSafe(|| parse(round % good.len(), &input)));
        taken += usize::from(outcome.unwrap_or_else(|_| panic!("round {round}: {}", input.escape_ascii())));
    }
    assert!((1..rounds).contains(&taken), "{taken} of {rounds} were taken");
}

fn file(bytes: &[u8]) -> TextFile {
    TextFile { name: "fuzzed".into(), text: String::from_utf8_lossy(bytes).into() }
}

fn read(path: &str) -> Vec<u8> {
    fs::read(Path::new(ROOT).join(path)).unwrap()
}

pub fn recorded() -> (Arc<Pack>, Vec<(Window, TickRecord)>) {
    let bag = env::var("GAMMA_FUZZ_BAG").unwrap_or("test/data/bag_format_1".into());
    let (mut pack, mut ticks) = (None, vec![]);
    let read = record::read(&Bag::open(&Path::new(ROOT).join(bag)).unwrap(), false, |item| {
        match item {
            Item::Setup(setup) if setup.node == "harness" => pack = Some(Pack::from_files(&setup.pack_files())?),
            Item::Tick(tick) => ticks.push((tick.window, tick.stages)),
            _ => {}
        }
        Ok(())
    });
    read.unwrap();
    let pack = pack.unwrap();
    for (window, _) in &mut ticks {
        window.pack_digest = pack.digest().into();
    }
    (Arc::new(pack), ticks)
}

#[test]
fn instructions_and_model_answers() {
    let (pack, ticks) = recorded();
    fuzz(&[&ticks[0].0.instruction], |_, text| pack.task(&file(text).text).is_ok());
    let (reader, (_, last)) = (Reader::new(&pack).unwrap(), ticks.last().unwrap());
    let lines: Vec<&str> = last.bank.lines().iter().map(|line| &*line.entry.text).collect();
    let known: Vec<_> = last.bank.lines()[0].entry.event.objects().into_iter().cloned().collect();
    fuzz(&lines, |_, line| {
        let line = file(line).text;
        reader.step(line.trim_start_matches("completed: "), &known).is_some() | reader.event(&line, &known).is_some()
    });
}

#[test]
fn packs_and_changes_to_them() {
    let parse = |spec: &[u8]| {
        Pack::parse(&file(spec), |name| {
            fs::read(format!("{ROOT}/config/packs/tabletop/{name}"))
                .map(|it| file(&it))
                .map_err(|error| error.to_string())
        })
    };
    let spec = read("config/packs/tabletop/pack.yaml");
    fuzz(&[&spec], |_, spec| {
        parse(spec).is_ok_and(|pack| plan::rehearse(&pack).is_ok() && Reader::new(&Arc::new(pack)).is_ok())
    });
    let pack = parse(&spec).unwrap();
    fuzz(&["tick.seconds=1.2", "tasks.0.instructions.0=lift it"], |_, change| {
        variant::of(&pack, &[file(change).text]).is_ok()
    });
}

#[test]
fn robot_files_embodiments_and_references() {
    fuzz(&[read("config/robots/fr3.yaml"), read("config/robots/ur5e_robotiq.yaml")], |_, it| {
        Robot::parse(&file(it)).is_ok()
    });
    fuzz(&[read("config/embodiments/pi05_libero.yaml")], |_, it| Embodiment::parse(&file(it)).is_ok());
    fuzz(&[r#"{"time": 8.4, "subgoal": "lift it at <12, 34>"}"#], |_, it| Reference::parse(&file(it)).is_ok());
}

#[test]
fn policy_replies() {
    let reply = b"\x81\xa7actions\x83\xc4\x04data\xc4\x10abcdefghijklmnop\xc4\x05dtype\xa3<f4\xc4\x05shape\x92\x02\x02";
    fuzz(&[reply], |_, reply| policy::actions(reply).is_ok());
}

#[test]
fn messages_into_the_harness() {
    let (pack, ticks) = recorded();
    let (windows, records): (Vec<_>, Vec<_>) =
        ticks.iter().map(|(window, record)| (window.to_cdr(), record.to_cdr())).unzip();
    fuzz(&windows, |at, bytes| {
        let Ok(window) = Window::from_cdr(bytes) else { return false };
        let mut memory = Memory::new(Arc::clone(&pack));
        let mut windows = ticks.iter().enumerate().map(|(seq, (good, _))| if seq == at { &window } else { good });
        windows.all(|window| memory.tick(window).is_ok())
    });
    fuzz(&records, |at, bytes| {
        let Ok(record) = TickRecord::from_cdr(bytes) else { return false };
        let switches = Switches { reject: false, defer: false, ..Switches::default() };
        let mut wholeness = Wholeness::new([pack.digest(); 2].map(String::from), switches);
        let mut rules = TodaysRules::new(Arc::clone(&pack), switches);
        let mut ticks =
            ticks.iter().enumerate().map(|(seq, (window, good))| (window, if seq == at { &record } else { good }));
        ticks.all(|(window, record)| {
            rules.judge(window, &record.claims, &record.proposal).is_ok() & wholeness.check(window, record).is_ok()
        })
    });
}

//! Migrations, short messages, and the bytes that digests and hashes rest on.

use std::{borrow::Cow, collections::HashSet, fs, path::Path, sync::Arc};

use gamma_bank::{
    Bank,
    event::Event,
    line::{Entry, Source},
    step::{Argument, Step, Value},
};
use gamma_episode::Mark;
use gamma_storage::{
    bag::{Bag, BagWriter},
    stored::{self, FORMAT, Storable},
    topics,
};
use gamma_tasks::digest::Contents;
use gamma_text::yaml::TextFile;
use gamma_world::{geometry::Pixel, object::Object, stamp::Stamp, window::Tick};
use tempfile::TempDir;

use crate::{
    bags::{Messages, data, released},
    changed_rules::NONE,
};

const OF_THE_MEMORY_STAGE: &[&str] = &[
    "camera/compressed",
    "timing",
    "window",
    "claims",
    "verdicts",
    "bank",
    "new_lines",
    "proposal",
    "decision",
    "subgoal",
    "episode",
    "mark",
    "setup",
];
const OF_THE_ARM: &[&str] = &["policy", "baton/gate", "arm", "arm/command", "arm/gripper", "arm/measured"];

#[test]
fn a_message_that_is_short_by_any_number_of_bytes_is_damage() {
    let mut tried = HashSet::new();
    for (bag, topics) in [
        (data("bag_format_1"), OF_THE_MEMORY_STAGE),
        (released("timed"), OF_THE_MEMORY_STAGE),
        (data("bag_format_3"), OF_THE_MEMORY_STAGE),
        (released("baton"), OF_THE_ARM),
    ] {
        let messages = Messages::of(&bag);
        for topic in topics {
            let places = messages.places(topic);
            for at in places.first().into_iter().chain(places.last()) {
                tried.insert(topic);
                let length = messages.0[*at].data.len();
                // Two empty sequences, which an older window lacks, are 8 bytes.
                for missing in (1..=12).chain([length / 2, length - 4, length]) {
                    let mut short = messages.clone();
                    short.0[*at].data = Cow::Owned(messages.0[*at].data[..length - missing].into());
                    assert!(NONE.audit(short.write().path()).divergence.is_some(), "{bag:?}: {topic} less {missing}");
                }
            }
        }
    }
    assert_eq!(tried.len(), OF_THE_MEMORY_STAGE.len() + OF_THE_ARM.len());
}

#[test]
fn a_copy_by_another_tool_is_read_in_the_format_of_its_definitions() {
    for bag in [data("bag_format_1"), released("timed"), data("bag_format_3")] {
        let copy = NONE.audit(Messages::of(&bag).write().path());
        assert!(copy.divergence.is_none(), "{bag:?}: {:?}", copy.divergence);
        assert_eq!(copy.timeline.bank, NONE.audit(&bag).timeline.bank);
    }
}

#[test]
fn a_copy_with_a_field_of_a_later_format_is_refused() {
    let mut messages = Messages::of(&data("bag_format_3"));
    let first = messages.places("window")[0];
    let schema = Arc::make_mut(Arc::make_mut(&mut messages.0[first].channel).schema.as_mut().unwrap());
    schema.data =
        String::from_utf8_lossy(&schema.data).replace("bool moving\n", "bool moving\nbool held\n").into_bytes().into();
    let refusal = format!("{:#}", gamma_audit::read(messages.write().path()).err().unwrap());
    assert!(refusal.contains("of no format that this gamma knows; upgrade gamma"), "{refusal}");
}

/// A bag whose recorder was killed: its first file, with no index, and with this format as its label.
fn cut_copy(bag: &Path, label: u32) -> TempDir {
    let first =
        fs::read_dir(bag).unwrap().map(|it| it.unwrap().path()).find(|it| it.to_string_lossy().ends_with("_0.mcap"));
    let mut bytes = fs::read(first.unwrap()).unwrap();
    let key = b"format_version\x01\0\0\0";
    let at = bytes.windows(key.len()).position(|it| it == key).unwrap() + key.len();
    bytes[at] = b'0' + label as u8;
    bytes.truncate(bytes.len() - 100);
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("cut_0.mcap"), bytes).unwrap();
    folder
}

#[test]
fn an_older_bag_that_was_cut_keeps_its_format_when_it_is_mended_and_marked() {
    for (bag, format) in [(data("bag_format_1"), 1), (released("timed"), 2)] {
        let folder = cut_copy(&bag, format);
        let mut writer = BagWriter::reopen(folder.path()).unwrap();
        let mark = Mark { episode: "it".into(), succeeded: true, note: "later".into() };
        writer.write(&topics::MARK, Stamp(0), &mark).and_then(|()| writer.finish()).unwrap();
        for run in [NONE.audit(folder.path()), NONE.audit(Messages::of(folder.path()).write().path())] {
            assert!(run.divergence.is_none() && run.warning.is_none(), "{:?} {:?}", run.divergence, run.warning);
            assert_eq!((run.mark.as_ref(), run.timeline.bank), (Some(&mark), NONE.audit(&bag).timeline.bank));
        }
    }
}

#[test]
fn a_newer_bag_is_refused_untouched() {
    let folder = cut_copy(&data("bag_format_3"), FORMAT + 1);
    let before = fs::read(folder.path().join("cut_0.mcap")).unwrap();
    for refusal in [Bag::open(folder.path()).err(), BagWriter::reopen(folder.path()).err()] {
        assert!(format!("{:#}", refusal.unwrap()).contains("upgrade gamma"));
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    assert_eq!(fs::read(folder.path().join("cut_0.mcap")).unwrap(), before);
}

#[test]
fn an_entrys_bytes_and_hash_are_as_formats_md_defines_them() {
    let object = Object { track: 3, class: "café cup".into(), point: Pixel { row: -1, col: 20 } };
    let values = [("a", Value::Object(object)), ("n", Value::Number(2)), ("w", Value::Word("left".into()))];
    let arguments = values.map(|(slot, value)| Argument { slot: slot.into(), value }).into();
    let event = Event::Completed { step: Step { sentence: "lift".into(), arguments }, plan_step: Some(4) };
    let entry =
        Entry { event, text: "\"a\\b\"\n\u{1}/—".into(), happened: Stamp(1_500_000_000), source: Source::Harness };
    let bytes = concat!(
        r#"{"event":{"kind":"Completed","objects":[],"origin":null,"step":{"sentence":"lift","arguments":["#,
        r#"{"slot":"a","object":{"track":3,"class_name":"café cup","point":{"row":-1,"col":20}},"number":null,"word":null},"#,
        r#"{"slot":"n","object":null,"number":2,"word":null},{"slot":"w","object":null,"number":null,"word":"left"}]},"#,
        r#""plan_step":4},"text":"\"a\\b\"\n\u0001/—","happened":{"sec":1,"nanosec":500000000},"source":"Harness"}"#,
    );
    assert_eq!(entry.canonical_json(), bytes);
    assert_eq!(Entry::load(serde_json::from_str(bytes).unwrap()).unwrap(), entry);

    let mut bank = Bank::default();
    bank.append(&Tick { seq: 7, ..Tick::default() }, &[entry]);
    // From Python's hashlib.
    assert_eq!(bank.last_hash(), "d2c27118dbfd6a70b31e2ea8ce7965e4cc79103eac8b4afbbe0020bb2ff9b6ab");
}

fn digests(spec: &str, script: &str) -> [String; 2] {
    let files =
        [("pack.yaml", spec), ("a.rhai", script)].map(|(name, text)| TextFile { name: name.into(), text: text.into() });
    stored::pack_digests(&Contents::of(&files).unwrap())
}

#[test]
fn a_packs_digest_is_as_formats_md_defines_it_however_the_pack_is_saved() {
    let spec = "tasks:\n  - {script: a.rhai, joinable: true}\nrise: 0.5\ncount: 2\nname: é\nnone:\n";
    let [digest, _] = digests(spec, "let a = 1;\n[a]\n");
    // From Python's hashlib.
    assert_eq!(digest, "12111469851b6168");
    let resaved = format!("# mine\n{}", spec.replace("é", "'é'").replace(": 2", ": 2.0")).replace('\n', "\r\n");
    assert_eq!(digests(&resaved, "  let a = 1;\r\n\r\n\t[a]")[0], digest);
    assert_ne!(digests(spec, "leta = 1;\n[a]\n")[0], digest);
    assert_ne!(digests(&spec.replace("0.5", "0.6"), "let a = 1;\n[a]\n")[0], digest);
}

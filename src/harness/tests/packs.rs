use std::collections::HashSet;

use gamma_tasks::{
    pack::Pack,
    plan::{agenda, outline, rehearse},
    planner::Planner,
};
use gamma_text::yaml::{FileError, TextFile};

use crate::table::{PLACE_THRICE, Table, UNMASK, pack, pack_file};

fn edited(from: &str, to: &str) -> (Result<Pack, FileError>, usize) {
    let mut file = pack_file("pack.yaml");
    let line = 1 + file.text.lines().position(|line| line.contains(from)).unwrap();
    file.text = file.text.replacen(from, to, 1);
    (Pack::parse(&file, |name| Ok(pack_file(name))), line)
}

fn with_plan(script: &str) -> Result<(), String> {
    let read = |name: &str| {
        Ok(if name.ends_with(".rhai") { TextFile { name: name.into(), text: script.into() } } else { pack_file(name) })
    };
    let pack = Pack::parse(&pack_file("pack.yaml"), read).map_err(|error| error.to_string())?;
    rehearse(&pack).map_err(|error| error.to_string())
}

#[test]
fn an_instruction_matches_however_it_is_typed() {
    let (pack, clean) = (pack(), pack().task(PLACE_THRICE).unwrap());
    assert_eq!((clean.listed(), outline(&pack, &clean).unwrap().len()), (Some(0), 2 * 3 + 1));
    for typed in [
        PLACE_THRICE.to_uppercase(),
        format!("  {}.\n", PLACE_THRICE.replace(' ', "  ")),
        PLACE_THRICE.replace(' ', "\u{a0}"),
        PLACE_THRICE.replace("three", "3"),
        PLACE_THRICE.replace("three times", "thrice"),
    ] {
        assert_eq!(pack.task(&typed).unwrap(), clean, "{typed}");
    }
}

#[test]
fn a_count_that_is_no_count_matches_nothing() {
    for count in ["0", "-3", "2.5", "101", "99999999999999999999"] {
        assert!(pack().task(&PLACE_THRICE.replace("three", count)).is_err(), "{count}");
    }
}

#[test]
fn an_unknown_instruction_is_shown_the_nearest_pattern_first() {
    let typed = "watch the video carefully, then place the red cube on the 2nd targte it was previously placed on";
    let refusal = pack().task(typed).unwrap_err().to_string();
    let nearest = refusal.lines().nth(1).unwrap();
    assert!(nearest.starts_with("  watch the video carefully, then place the {red cube|"), "{refusal}");
}

#[test]
fn a_long_instruction_is_refused_by_its_length() {
    let refusal = pack().task(&"a".repeat(1001)).unwrap_err().to_string();
    assert_eq!(refusal, "the instruction has 1001 characters, and the limit is 1000; shorten it");
}

#[test]
fn a_mistake_in_a_pack_is_named_with_its_line() {
    for (from, to, cause) in [
        ("fit: pad", "fitt: pad", "unknown field `fitt`"),
        ("- lifted:", "- lofted:", "unknown variant `lofted`"),
        ("object: cube, rise", "object: cub, rise", "`cub` is no slot; did you mean `cube`?"),
        ("target: target}", "target: tarket}", "did you mean `target`?"),
        ("seconds: 0.8", "seconds: 0.7", "a whole multiple of `frame_stride`"),
        ("seconds: 0.8", "seconds: .nan", "is outside 0.05 to 10 seconds"),
        ("height: 256", "height: 99999", "is outside 32 to 2048 pixels"),
        ("rise: 0.10", "rise: 10", "outside 0.001 to 1 metres"),
        ("{button.point} to stop", "{button.point to stop", "do not pair up"),
        ("text: put it down", "text: ' '", "empty"),
        ("  bin: ", "\tbin: ", "does not allow tabs"),
    ] {
        let (pack, line) = edited(from, to);
        let error = pack.unwrap_err();
        assert!(error.message.contains(cause), "{error}");
        assert_eq!((error.file.as_str(), error.line), ("pack.yaml", Some(line)), "{error}");
    }
}

#[test]
fn a_class_given_twice_is_refused() {
    assert!(edited("  bin: ", "  box: ").0.unwrap_err().message.contains("duplicate entry with key \"box\""));
}

#[test]
fn a_comment_changes_no_digest_and_a_threshold_does() {
    assert_eq!(edited("classes:", "classes:  # things").0.unwrap().digest(), pack().digest());
    assert_ne!(edited("rise: 0.10", "rise: 0.11").0.unwrap().digest(), pack().digest());
}

#[test]
fn a_faulty_plan_is_an_error_and_never_a_hang() {
    assert_eq!(rehearse(&pack()), Ok(()));
    for (script, cause) in [
        ("loop {}", "Too many operations"),
        ("fn f() { f() } f()", "Stack overflow"),
        ("42", "it must end with an array of steps"),
        ("[step(\"pres\")]", "did you mean `press`?"),
        ("[step(\"press\", #{ button: \"target\" })]", "no fitting value for `button`"),
        ("\nlet = 1;", "line 2"),
        ("import \"other\"; []", "import"),
    ] {
        let error = with_plan(script).unwrap_err();
        assert!(error.contains(cause), "{script}: {error}");
    }
}

#[test]
fn a_planner_that_is_kept_gives_what_a_new_one_would_after_each_tick() {
    let mut table = Table::with_covered_cubes();
    table.execute();
    table.swap(2, 3, 30.0);
    table.wait_ticks(4);
    let (pack, mut kept) = (pack(), Planner::new(pack()));
    let mut subgoals = HashSet::new();
    for (_, record) in &table.ticks {
        let beliefs = record.bank.beliefs();
        let due = kept.plan(UNMASK).unwrap().agenda(beliefs).unwrap().due;
        assert_eq!(due, agenda(&pack, &pack.task(UNMASK).unwrap(), beliefs).unwrap().due);
        subgoals.extend(due.map(|it| it.text));
    }
    assert_eq!(subgoals.len(), 2, "the container is named before the swap and after it");
}

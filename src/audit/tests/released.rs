//! What the last release recorded is whole, and damage to it is found: under today's rules, and under changed ones.

use std::{collections::HashSet, fs, mem, path::Path, sync::Arc};

use gamma_audit::{
    NoteKind, Run,
    record::{self, Item},
};
use gamma_episode::{Episode, Outcome};
use gamma_harness::tick::Memory;
use gamma_storage::{
    bag::Bag,
    bank_store::BankStore,
    run_record::RunWriter,
    setup::{Setting, Setup},
    stored::{
        current,
        v2::{Bank, Decision, Directive, Subject, VerdictKind, Verdicts},
    },
};
use gamma_world::window::Window;
use tempfile::TempDir;

use crate::{
    bags::{Messages, RELEASED, data, released},
    changed_rules::{BOTH, Changes, NONE},
};

fn stored_bank(name: &str) -> Vec<String> {
    fs::read_to_string(released(&format!("{name}.bank.txt"))).unwrap().lines().map(String::from).collect()
}

fn texts(run: &Run) -> Vec<&str> {
    run.timeline.bank.iter().map(|line| &*line.entry.text).collect()
}

/// The tick at which both today's rules and changed ones find damage.
fn damage(messages: &Messages) -> Option<u32> {
    let file = messages.write();
    let [today, later] = [NONE, BOTH].map(|changes| changes.audit(file.path()).divergence.map(|it| it.seq));
    assert_eq!(today, later);
    today
}

#[test]
fn the_records_hold_every_verdict_every_event_and_batons_gates() {
    let (mut verdicts, mut events) = (HashSet::new(), HashSet::new());
    for messages in RELEASED.map(|name| Messages::of(&released(name))) {
        for tick in messages.on::<Verdicts>("verdicts") {
            verdicts.extend(tick.verdicts.iter().map(|it| (false, mem::discriminant(&it.kind))));
            events.extend(tick.admitted.iter().map(|it| mem::discriminant(&it.event.kind)));
        }
        let on_subgoals = messages.on::<Decision>("decision").into_iter().filter_map(|it| it.verdict);
        verdicts.extend(on_subgoals.map(|it| (true, mem::discriminant(&it.kind))));
    }
    assert_eq!((verdicts.len(), events.len()), (2 * 4, 12));
    assert_eq!(NONE.audit(&released("baton")).gates.len(), 7);
}

#[test]
fn each_is_whole_with_its_bank_whatever_the_rules() {
    let ends =
        [(46, "completed"), (46, "completed"), (46, "completed"), (12, "failed"), (10, "canceled"), (25, "completed")];
    for (name, (ticks, outcome)) in RELEASED.into_iter().zip(ends) {
        for changes in [NONE, BOTH] {
            let run = changes.audit(&released(name));
            assert!(
                run.divergence.is_none() && run.warning.is_none(),
                "{name}: {:?} {:?}",
                run.divergence,
                run.warning
            );
            assert_eq!((run.ticks, &*run.outcome.to_string()), (ticks, outcome), "{name}");
            assert_eq!(texts(&run), stored_bank(name), "{name}");
            assert!(run.rules.recorded.is_none() && !run.rules.are_the_same);
        }
    }
}

#[test]
fn the_bag_of_each_format_is_whole_whatever_the_rules() {
    for (name, lines) in [("bag_format_1", 15), ("bag_format_2", 16), ("bag_format_3", 16)] {
        for changes in [NONE, BOTH] {
            let run = changes.audit(&data(name));
            assert!(run.divergence.is_none() && run.warning.is_none(), "{name}: {:?}", run.divergence);
            assert_eq!(run.timeline.bank.len(), lines, "{name}");
        }
    }
}

#[test]
fn the_releases_bank_file_has_the_same_lines_and_hashes_as_its_bags() {
    // Opening it would leave its journal's files beside it.
    let folder = TempDir::new().unwrap();
    fs::copy(released("bank.sqlite"), folder.path().join("bank")).unwrap();
    let store = BankStore::open_to_read(&folder.path().join("bank")).unwrap();
    let runs = ["setbacks", "timed", "impossible_time", "baton"].map(|name| NONE.audit(&released(name)));
    let episodes = store.episodes().unwrap();
    assert_eq!(episodes.len(), runs.len());
    for run in runs {
        let stored = store.lines(episodes.iter().find(|it| it.id == run.episode).unwrap()).unwrap();
        assert_eq!((stored.damage, stored.lines), (None, run.timeline.bank));
    }
}

#[test]
fn an_edited_line_is_found_on_the_tick_that_wrote_it_and_on_any_later_one() {
    for name in RELEASED {
        let messages = Messages::of(&released(name));
        assert_eq!(damage(&messages), None, "{name}");
        let banks = messages.on::<Bank>("bank");
        let last = banks.len() - 1;
        for line in &banks[last].lines {
            let (index, seq) = (line.index as usize, line.seq as usize);
            for tick in [seq, last] {
                let edited = messages.edited("bank", tick, |bank: &mut Bank| bank.lines[index].entry.text.push('.'));
                assert_eq!(damage(&edited), Some(tick as u32), "{name}, line {index}");
            }
        }
    }
}

#[test]
fn a_line_that_is_edited_in_every_copy_is_found_by_its_hash() {
    let mut messages = Messages::of(&released("setbacks"));
    let banks = messages.on::<Bank>("bank");
    let line = banks.last().unwrap().lines.iter().find(|line| line.entry.event.origin.is_some()).unwrap();
    let (index, seq) = (line.index as usize, line.seq as usize);
    let mut forged = line.entry.clone();
    forged.event.objects[0].point.col += 40;
    messages = messages.edited("verdicts", seq, |tick: &mut Verdicts| {
        *tick.admitted.iter_mut().find(|it| **it == line.entry).unwrap() = forged.clone();
    });
    for tick in seq..banks.len() {
        messages = messages.edited("bank", tick, |bank: &mut Bank| bank.lines[index].entry = forged.clone());
    }
    let found = BOTH.audit(messages.write().path()).divergence.unwrap();
    assert_eq!((found.seq, found.what), (line.seq, format!("line {index} does not fit its hash")));
}

#[test]
fn a_verdict_that_disagrees_with_the_bank_is_found() {
    let mut tried = 0;
    for name in RELEASED {
        let messages = Messages::of(&released(name));
        for (seq, tick) in messages.on::<Verdicts>("verdicts").into_iter().enumerate() {
            for at in 0..tick.verdicts.len() {
                let reversed = messages.edited("verdicts", seq, |tick: &mut Verdicts| {
                    let verdict = &mut tick.verdicts[at];
                    let writes = matches!(verdict.kind, VerdictKind::Admit | VerdictKind::Correct);
                    verdict.kind = if writes { VerdictKind::Reject } else { VerdictKind::Admit };
                    verdict.correction = None;
                });
                assert_eq!(damage(&reversed), Some(seq as u32), "{name}");
                let removed = messages.edited("verdicts", seq, |tick: &mut Verdicts| drop(tick.verdicts.remove(at)));
                assert_eq!(damage(&removed), Some(seq as u32), "{name}");
                tried += 1;
            }
        }
    }
    assert!(tried > 90, "{tried}");
}

#[test]
fn a_subgoal_that_disagrees_with_the_bank_or_with_its_verdict_is_found() {
    let messages = Messages::of(&released("lies"));
    let seq = messages.on::<Decision>("decision").iter().position(|it| it.subgoal.is_some()).unwrap() + 1;
    let in_both_places = |edit: fn(&mut current::Subgoal)| {
        messages.edited("decision", seq, |decision: &mut Decision| {
            edit(decision.subgoal.as_mut().unwrap());
            edit(&mut decision.state.attempt.as_mut().unwrap().subgoal);
        })
    };
    assert_eq!(damage(&in_both_places(|subgoal| subgoal.plan_step += 1)), Some(seq as u32));
    assert_eq!(damage(&in_both_places(|subgoal| subgoal.step = None)), Some(seq as u32));
    let reworded = messages.edited("decision", seq, |it: &mut Decision| it.subgoal.as_mut().unwrap().text.push('!'));
    assert_eq!(damage(&reworded), Some(seq as u32));
}

#[test]
fn a_subgoal_that_the_arm_was_told_and_no_decision_holds_is_found() {
    for name in ["setbacks", "lies", "baton"] {
        let messages = Messages::of(&released(name));
        let told = messages.on::<Directive>("subgoal");
        let nth = told.iter().rposition(|it| it.subgoal.is_some()).unwrap();
        let edited = messages.edited("subgoal", nth, |it: &mut Directive| it.subgoal.as_mut().unwrap().text.push('!'));
        assert_eq!(damage(&edited), Some(told[nth].tick.seq), "{name}");
    }
}

#[test]
fn an_edited_pack_is_found_by_its_old_digest() {
    let messages = Messages::of(&released("lies"));
    let nth =
        messages.on::<gamma_storage::stored::v2::Setup>("setup").iter().position(|it| it.node == "harness").unwrap();
    let with = |more: &'static str| {
        messages.edited("setup", nth, |setup: &mut gamma_storage::stored::v2::Setup| setup.pack[0].value.push_str(more))
    };
    assert_eq!(damage(&with("\n# a comment\n")), None);
    assert_eq!(damage(&with("\nfinished: all done\n")), Some(0));
}

#[test]
fn other_thresholds_are_a_what_if_that_names_the_lines_that_change() {
    let what_if = BOTH.audit(&released("setbacks")).rules.what_if.unwrap();
    let difference = what_if.difference.unwrap();
    let removed = difference.changes.iter().flat_map(|change| &change.removed);
    assert!(removed.map(ToString::to_string).any(|news| news.starts_with("completed: ")));
    assert!(difference.first_changed_subgoal.unwrap().seq >= what_if.first.seq);
}

#[test]
fn an_impossible_time_is_noted_at_its_tick_and_nowhere_else() {
    for name in RELEASED {
        let notes = NONE.audit(&released(name)).notes;
        let times: Vec<u32> = notes.iter().filter(|it| it.kind == NoteKind::Time).map(|it| it.when.seq).collect();
        assert_eq!(times, if name == "impossible_time" { vec![6] } else { vec![] }, "{name}");
    }
}

#[test]
fn the_conductors_own_hold_is_a_stall_and_the_episodes_end_is_none() {
    let notes = NONE.audit(&released("timed")).notes;
    let holds: Vec<&str> = notes.iter().filter_map(|note| note.what.strip_prefix("the arm holds: ")).collect();
    assert!(matches!(holds[..], [stale] if stale.starts_with("the subgoal is over")), "{holds:?}");
}

/// The windows of a stored bag, judged and recorded by today's rules.
fn record_again(bag: &Path, out: &Path) {
    let pack = NONE.audit(bag).pack.unwrap();
    let mut memory = Memory::new(Arc::clone(&pack));
    let harness = Setup::new("harness", Setting::of_switches(memory.switches)).of_harness(&pack);
    let mut writer = RunWriter::new(out, vec![harness]);
    let mut ticks = 0;
    let read = record::read(&Bag::open(bag).unwrap(), false, |item| {
        let Item::Tick(tick) = item else { return Ok(()) };
        let window = Window { pack_digest: pack.digest().into(), ..tick.window };
        ticks += 1;
        writer.write_tick(&window, &tick.frames, &memory.tick(&window)?)
    });
    read.unwrap();
    writer.finish(&Episode { outcome: Outcome::Canceled, ticks, ..Episode::default() }, None).unwrap();
}

#[test]
fn a_difference_is_damage_under_the_same_rules_and_a_what_if_under_others() {
    let folder = TempDir::new().unwrap();
    let bag = folder.path().join("bag");
    record_again(&released("setbacks"), &bag);
    let audit = |changes: Changes| {
        let run = changes.audit(&bag);
        (run.divergence.is_some(), run.rules.what_if.is_some())
    };
    assert_eq!(audit(NONE), (false, false));
    assert_eq!(audit(Changes { explanations: true, ..NONE }), (false, false));
    assert_eq!(audit(Changes { thresholds: false, ..BOTH }), (false, false));
    assert_eq!(audit(Changes { thresholds: true, ..NONE }), (true, false));
    assert_eq!(audit(BOTH), (false, true));
}

#[test]
fn a_ruling_that_agrees_with_the_bank_and_not_with_the_same_rules_is_damage() {
    let folder = TempDir::new().unwrap();
    let bag = folder.path().join("bag");
    record_again(&released("setbacks"), &bag);
    let messages = Messages::of(&bag);
    let is_ruled = |it: &current::Decision| it.verdict.as_ref().is_some_and(|it| it.subject == Subject::Grounding);
    let seq = messages.on("decision").iter().position(is_ruled).unwrap();
    let edited = messages.edited("decision", seq, |it: &mut current::Decision| {
        it.verdict.as_mut().unwrap().kind = VerdictKind::Defer;
    });
    assert_eq!(NONE.audit(edited.write().path()).divergence.unwrap().seq, seq as u32);
}

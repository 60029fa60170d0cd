//! The agents over a language model, for which a script stands in.

use std::sync::{Arc, Mutex};

use gamma_agents::{LanguageModel, ModelReasoner, ModelWriter, Part, Question, Reader};
use gamma_bank::event::Event;
use gamma_harness::{
    agent::AgentError,
    tick::{Memory, TickRecord},
    verdict::{Verdict, VerdictKind},
};
use gamma_tasks::pack::Pack;
use gamma_text::yaml::TextFile;
use regex::Regex;

use crate::table::{Table, at, cited, pack, pack_file};

type Asked = Arc<Mutex<Vec<Question>>>;

struct Script(fn(&Question) -> String, Asked);

impl LanguageModel for Script {
    fn name(&self) -> &str {
        "script"
    }

    fn answer(&mut self, question: Question) -> Result<String, AgentError> {
        let answer = self.0(&question);
        self.1.lock().unwrap().push(question);
        Ok(answer)
    }
}

/// The table's windows again, with the script as both agents. Also gives what each was asked.
fn rerun(table: &Table, script: fn(&Question) -> String) -> (Vec<TickRecord>, [Vec<Question>; 2]) {
    let (pack, asked) = (&table.pack, [Asked::default(), Asked::default()]);
    let [writer, reasoner] = asked.each_ref().map(|asked| Box::new(Script(script, Arc::clone(asked))));
    let mut memory = Memory::new(Arc::clone(pack));
    memory.writer = Box::new(ModelWriter::new(pack, Reader::new(pack).unwrap(), writer));
    memory.reasoner = Box::new(ModelReasoner::new(pack, Reader::new(pack).unwrap(), reasoner));
    let mut records = vec![];
    for (window, _) in &table.ticks {
        for view in window.views.iter().skip(usize::from(window.tick.number > 0)) {
            memory.writer.see(view.stamp, view.stamp.to_string().as_bytes());
        }
        records.push(memory.tick(window).unwrap());
    }
    (records, asked.map(|asked| asked.lock().unwrap().clone()))
}

fn placed() -> Table {
    let mut table = Table::for_placing();
    for _ in 0..3 {
        table.pick(0);
        table.wait_ticks(3);
        table.place(at(140, 180));
        table.wait_ticks(3);
    }
    table.press(2);
    table.wait_ticks(3);
    table
}

fn unmasked() -> Table {
    let mut table = Table::with_covered_cubes();
    table.swap(2, 3, 30.0);
    table.execute();
    table.grasp(2);
    (table.things[0].point, table.things[0].is_visible) = (table.things[2].point, true);
    table.move_hand(table.hand - at(20, 0), 0.2);
    table.wait_ticks(3);
    table
}

#[test]
fn a_model_that_repeats_its_draft_gives_the_rules_bank_and_subgoals() {
    for table in [placed(), unmasked()] {
        let (records, _) = rerun(&table, |question| question.draft.clone());
        assert_eq!(table.subgoal(), "all tasks completed");
        for (ours, (_, by_rules)) in records.iter().zip(&table.ticks) {
            assert_eq!((&ours.bank, &ours.decision.subgoal), (&by_rules.bank, &by_rules.decision.subgoal));
            assert!(
                ours.verdicts.verdicts.iter().chain(&ours.decision.verdict).all(|it| it.kind == VerdictKind::Admit)
            );
        }
    }
}

#[test]
fn the_patterns_take_every_draft_and_no_prose() {
    let reader = Reader::new(&pack()).unwrap();
    let patterns =
        [reader.writers_pattern(), reader.reasoners_pattern()].map(|it| Regex::new(&format!("^(?:{it})$")).unwrap());
    for table in [placed(), unmasked()] {
        for (pattern, asked) in patterns.iter().zip(rerun(&table, |question| question.draft.clone()).1) {
            assert!(asked.iter().all(|question| pattern.is_match(&question.draft)), "{asked:?}");
            assert!(!pattern.is_match("The robot picks up the cube") && !pattern.is_match(""));
        }
    }
}

#[test]
fn every_kind_of_line_is_read_back_however_it_is_spaced() {
    let (pack, place) = (pack(), at(7, 120));
    let (cube, cover) = (cited("red cube", place), cited("container", place));
    let reader = Reader::new(&pack).unwrap();
    for event in [
        Event::InitialScene(vec![]),
        Event::ExecutionBegins(vec![cube.clone(), cited("box", at(0, 255))]),
        Event::Covered { cover: cover.clone(), hidden: cube.clone() },
        Event::Moved {
            object: cover.clone(),
            origin: at(1, 2).into(),
            hiding: vec![cube.clone(), cited("blue cube", place)],
        },
        Event::Moved { object: cover, origin: at(1, 2).into(), hiding: vec![] },
        Event::Appeared(cube.clone()),
        Event::Vanished(cube),
    ] {
        let text = pack.line(&event).unwrap();
        let untidy = format!(" {}.\r", text.to_uppercase().replace("<7, 120>", "< 7,120 >").replace(' ', "  "));
        assert_eq!([&text, &untidy].map(|text| reader.event(text, &[])), [Some(event.clone()), Some(event)], "{text}");
    }
    assert_eq!(reader.event("observed: a unicorn appeared at <7, 120>", &[]), None);
}

#[test]
fn an_answer_that_does_not_parse_is_rejected_and_kept_and_the_episode_goes_on() {
    let table = placed();
    let (records, _) = rerun(&table, |_| "Sure!\n\nThe cube is\0 done.".into());
    for TickRecord { claims, verdicts, proposal, decision, .. } in &records {
        assert_eq!([&claims.raw_answer, &proposal.raw_answer], ["Sure!\n\nThe cube is\u{fffd} done."; 2]);
        let rulings = verdicts.verdicts[..2].iter().chain(&decision.verdict);
        let is_unread = |it: &&Verdict| it.kind == VerdictKind::Reject && it.reason.contains("none of");
        assert_eq!(rulings.filter(is_unread).count(), 3);
    }
    let last = records.last().unwrap();
    assert!(last.bank.lines().iter().all(|line| !line.entry.text.contains("Sure")));
    assert_eq!(last.decision.subgoal, table.last().decision.subgoal);
}

#[test]
fn the_reasoner_is_asked_only_when_the_bank_has_changed_and_never_in_a_demonstration() {
    let table = placed();
    let (records, [_, asked]) = rerun(&table, |question| question.draft.clone());
    let changes = records.iter().filter(|record| !record.bank.new_lines().is_empty()).count();
    assert!(asked.len() == changes && 2 * changes < records.len(), "{} of {}", asked.len(), records.len());
    assert!(rerun(&Table::with_covered_cubes(), |question| question.draft.clone()).1[1].is_empty());
}

#[test]
fn the_writer_is_shown_each_frame_before_its_detections() {
    let table = placed();
    let (_, [asked, _]) = rerun(&table, |question| question.draft.clone());
    let (window, user) = (&table.ticks[1].0, &asked[1].user);
    assert_eq!(user.len(), 1 + 2 * 5);
    for (view, pair) in window.views.iter().zip(user[1..].chunks(2)) {
        assert_eq!(pair[0], Part::Frame(view.stamp.to_string().as_bytes().into()));
        assert!(
            matches!(&pair[1], Part::Text(text) if text.contains(" s: red cube <120, 60> target <140, 180>")),
            "{pair:?}"
        );
    }
    assert!(matches!(&user[0], Part::Text(text) if text.contains("Step under way: pick up the red cube at <120, 60>")));
}

#[test]
fn a_mistake_in_a_prompt_is_refused_with_its_file_and_line() {
    for (text, cause) in [
        ("Task:\n{{ task }}", "line 2: undefined"),
        ("{{ frames }}", "line 1: undefined"),
        ("a\nb\n{% for line in bank %}", "line 3: syntax"),
        ("{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}", "fuel"),
    ] {
        let read = |name: &str| {
            Ok(if name.contains("reasoner_user") {
                TextFile { name: name.into(), text: text.into() }
            } else {
                pack_file(name)
            })
        };
        let refusal = Pack::parse(&pack_file("pack.yaml"), read).unwrap_err().to_string();
        assert!(refusal.starts_with("prompts/reasoner_user.jinja") && refusal.contains(cause), "{refusal}");
    }
}

//! The agents over a language model, for which a script stands in.

use std::sync::{Arc, Mutex};

use gamma_agents::{LanguageModel, ModelReasoner, ModelWriter, Part, Question, Reader, Reply};
use gamma_bank::event::Event;
use gamma_harness::{
    agent::{AgentError, Writer},
    tick::{Memory, TickError, TickRecord},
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

    fn answer(&mut self, question: Question) -> Result<Reply, AgentError> {
        let text = self.0(&question);
        self.1.lock().unwrap().push(question);
        Ok(Reply { text, is_cut: false })
    }
}

/// The table's windows again, with the script as both agents. Also gives what each was asked.
fn rerun(table: &Table, script: fn(&Question) -> String) -> (Vec<TickRecord>, [Vec<Question>; 2]) {
    try_rerun(table, script).unwrap()
}

fn try_rerun(
    table: &Table,
    script: fn(&Question) -> String,
) -> Result<(Vec<TickRecord>, [Vec<Question>; 2]), TickError> {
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
        records.push(memory.tick(window)?);
    }
    Ok((records, asked.map(|asked| asked.lock().unwrap().clone())))
}

fn is_the_writers(question: &Question) -> bool {
    question.user.iter().any(|part| matches!(part, Part::Frame(_)))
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
fn a_line_that_does_not_parse_is_rejected_and_kept_and_the_episode_goes_on() {
    let table = placed();
    let (records, _) = rerun(&table, |question| match is_the_writers(question) {
        true => format!("Sure!\n\nThe cube is\0 done.\n{}", question.draft),
        false => question.draft.clone(),
    });
    for TickRecord { claims, verdicts, .. } in &records {
        assert!(claims.raw_answer.starts_with("Sure!\n\nThe cube is\u{fffd} done."));
        let is_unread = |it: &&Verdict| it.kind == VerdictKind::Reject && it.reason.contains("none of");
        assert_eq!(verdicts.verdicts.iter().filter(is_unread).count(), 2);
    }
    assert_eq!(records.last().unwrap().bank, table.last().bank);
}

#[test]
fn an_agent_whose_answers_can_never_be_read_fails_by_name() {
    let writer: fn(&Question) -> String =
        |it| if is_the_writers(it) { "[t=3] picked".into() } else { it.draft.clone() };
    let reasoner: fn(&Question) -> String = |it| if is_the_writers(it) { it.draft.clone() } else { "Go on.".into() };
    for (script, cause) in
        [(writer, "writer `script` can be read: \"[t=3] picked\""), (reasoner, "reasoner `script` can be read")]
    {
        let failure = try_rerun(&placed(), script).unwrap_err().to_string();
        assert!(failure.contains(cause), "{failure}");
    }
}

#[test]
fn an_answer_in_a_fence_is_read_as_one_without() {
    let table = placed();
    let (records, _) = rerun(&table, |question| format!("```text\n{}\n```", question.draft));
    let verdicts = records.iter().flat_map(|it| it.verdicts.verdicts.iter().chain(&it.decision.verdict));
    assert!(verdicts.clone().count() > 10 && verdicts.clone().all(|it| it.kind == VerdictKind::Admit));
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

/// Notes each start that it is given to read ahead, and each question.
struct ReadingAhead(Asked, Asked);

impl LanguageModel for ReadingAhead {
    fn name(&self) -> &str {
        "script"
    }

    fn answer(&mut self, question: Question) -> Result<Reply, AgentError> {
        let text = question.draft.clone();
        self.1.lock().unwrap().push(question);
        Ok(Reply { text, is_cut: false })
    }

    fn reads_ahead(&self) -> bool {
        true
    }

    fn read_ahead(&mut self, start: Question) {
        self.0.lock().unwrap().push(start);
    }
}

fn flattened(question: &Question) -> String {
    let part = |part: &Part| match part {
        Part::Text(text) => text.clone(),
        Part::Frame(png) => format!("[{}]", String::from_utf8_lossy(png)),
    };
    format!("{}{}", question.system, question.user.iter().map(part).collect::<String>())
}

#[test]
fn what_the_writer_reads_ahead_is_its_question_up_to_the_last_frame() {
    let (table, [starts, asked]) = (placed(), [Asked::default(), Asked::default()]);
    let model = ReadingAhead(Arc::clone(&starts), Arc::clone(&asked));
    let mut writer = ModelWriter::new(&table.pack, Reader::new(&table.pack).unwrap(), Box::new(model));
    for [(earlier, before), (window, _)] in table.ticks.array_windows() {
        let last_seen = earlier.views.last().unwrap().stamp;
        writer.see(last_seen, last_seen.to_string().as_bytes());
        let pngs: Vec<_> = window.views[1..].iter().map(|view| (view.stamp, view.stamp.to_string())).collect();
        let frames: Vec<_> = pngs.iter().map(|(stamp, png)| (*stamp, png.as_bytes())).collect();
        let mut open = window.clone();
        open.views.pop();
        writer.read_ahead(&open, &frames[..frames.len() - 1], &before.bank, &before.decision.state);
        frames.iter().for_each(|(stamp, png)| writer.see(*stamp, png));
        writer.write(window, &before.bank, &before.decision.state).unwrap();

        let [start, whole] = [&starts, &asked].map(|it| flattened(&it.lock().unwrap().pop().unwrap()));
        let rest = whole.strip_prefix(&start).unwrap_or_else(|| panic!("{start}\n\n{whole}"));
        assert_eq!(rest.matches('[').count(), 1, "{rest}");
    }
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

use std::sync::Arc;

use gamma_bank::{
    Bank,
    event::Event,
    line::Source,
    step::{Subgoal, Value},
};
use gamma_harness::{
    agent::{AgentError, Reasoner},
    claim::Proposal,
    verdict::VerdictKind::*,
};
use gamma_tasks::pack::Pack;

use crate::table::{PLACE_THRICE, Table, Thing, at, bundled, cited, pack_file};

/// A reasoner with one answer.
pub struct Stubborn(pub Subgoal);

impl Reasoner for Stubborn {
    fn propose(&mut self, _: &str, bank: &Bank) -> Result<Proposal, AgentError> {
        Ok(Proposal { tick: bank.tick().clone(), subgoal: Some(self.0.clone()), ..Proposal::default() })
    }
}

fn with_a_new_blue_cube() -> Table {
    let mut table = Table::for_placing();
    table.set_writer(false);
    table.things.push(Thing { class: "blue cube", point: at(200, 40), is_visible: true });
    table
}

#[test]
fn a_whole_task_is_followed_to_its_end() {
    let mut table = Table::for_placing();
    for _ in 0..3 {
        table.pick(0);
        table.place(at(140, 180));
    }
    table.press(2);
    table.wait_ticks(1);
    assert!(table.last().decision.is_finished());
    assert_eq!(table.subgoal(), "all tasks completed");
}

#[test]
fn an_early_claim_waits_and_is_admitted_when_its_evidence_comes() {
    let mut table = Table::for_placing();
    table.set_writer(false);
    table.grasp(0);
    assert_eq!(table.claim(table.done()).kind, Defer);
    table.move_hand(at(100, 60), 0.2);
    assert_eq!(table.last().verdicts.verdicts[0].kind, Admit);
    assert_eq!(table.last().bank.new_lines()[0].entry.source, Source::Writer);
}

#[test]
fn a_claim_with_a_wrong_point_is_written_with_the_right_one() {
    let mut table = with_a_new_blue_cube();
    assert_eq!(table.claim(Event::Appeared(cited("blue cube", at(208, 46)))).kind, Correct);
    assert_eq!(table.lines("observed"), ["observed: a blue cube appeared at <200, 40>"]);
}

#[test]
fn the_harness_raises_what_the_writer_misses() {
    let mut table = with_a_new_blue_cube();
    table.wait_ticks(2);
    assert_eq!(table.lines("observed"), [""; 0]);
    table.wait_ticks(1);
    assert_eq!(table.lines("observed"), ["observed: a blue cube appeared at <200, 40>"]);
    assert_eq!(table.last().bank.new_lines()[0].entry.source, Source::Harness);
}

#[test]
fn one_fact_is_one_line_however_often_it_is_claimed() {
    let mut table = with_a_new_blue_cube();
    (0..3).for_each(|_| table.tell(Event::Appeared(cited("blue cube", at(200, 40)))));
    table.wait_ticks(1);
    assert_eq!(table.claim(Event::Appeared(cited("blue cube", at(200, 40)))).kind, Reject);
    assert_eq!(table.lines("observed").len(), 1);
}

#[test]
fn each_switch_takes_away_its_own_verdict() {
    let mut table = Table::for_placing();
    table.memory.switches.defer = false;
    table.claim(table.done());
    assert_eq!(table.subgoal(), "place the red cube onto the target at <140, 180>");

    let mut table = with_a_new_blue_cube();
    table.memory.switches.correct = false;
    table.claim(Event::Appeared(cited("blue cube", at(208, 46))));
    assert_eq!(table.lines("observed"), ["observed: a blue cube appeared at <208, 46>"]);

    let mut table = Table::for_placing();
    table.memory.switches.reject = false;
    table.claim(Event::Appeared(cited("green cube", at(9, 9))));
    assert_eq!(table.lines("observed"), ["observed: a green cube appeared at <9, 9>"]);

    let mut table = with_a_new_blue_cube();
    (table.memory.switches.admit, table.memory.switches.raise) = (false, false);
    assert_eq!(table.claim(Event::Appeared(cited("blue cube", at(200, 40)))).kind, Reject);
    table.wait_ticks(4);
    assert_eq!(table.lines("observed"), [""; 0]);
}

#[test]
fn a_point_that_the_sentence_leaves_out_is_corrected_with_no_rewording() {
    let things = [("wine", at(120, 60)), ("mug", at(140, 180))];
    let mut table = Table::new(bundled("robomemarena"), "pour wine into the mug twice", &things);
    table.execute();
    let mut step = table.step();
    step.arguments[0].value = Value::Object(cited("wine", at(120, 69)));
    table.memory.reasoner = Box::new(Stubborn(table.pack.subgoal(0, Some(step)).unwrap()));
    table.wait_ticks(1);
    let said = table.last().decision.verdict.as_ref().unwrap().to_string();
    assert_eq!(said, "correct  pick wine  (the object that step 0 needs is 9 px from there)");
}

#[test]
fn a_reasoner_that_names_the_wrong_container_is_corrected() {
    let mut table = Table::with_covered_cubes();
    table.execute();
    let mut wrong = table.step();
    wrong.arguments[0].value = Value::Object(cited("container", at(120, 170)));
    table.memory.reasoner = Box::new(Stubborn(table.pack.subgoal(0, Some(wrong)).unwrap()));
    table.wait_ticks(1);
    assert_eq!(table.last().decision.verdict.as_ref().unwrap().kind, Correct);
    assert_eq!(table.subgoal(), "pick up the container at <120, 80> that hides the red cube");
}

#[test]
fn a_reasoner_that_runs_ahead_is_deferred() {
    let mut table = Table::for_placing();
    for ahead in [table.last().decision.remaining[0].clone(), table.pack.subgoal(7, None).unwrap()] {
        table.memory.reasoner = Box::new(Stubborn(ahead));
        table.wait_ticks(1);
        assert_eq!(table.last().decision.verdict.as_ref().unwrap().kind, Defer);
        assert_eq!(table.subgoal(), "pick up the red cube at <120, 60> for the first time");
    }
}

#[test]
fn the_arm_holds_while_the_bank_cannot_ground_the_step() {
    let mut table = Table::new(crate::table::pack(), PLACE_THRICE, &[("green cube", at(120, 60))]);
    table.execute();
    assert_eq!((table.subgoal(), table.hold()), ("", "the bank shows no red cube"));
}

#[test]
fn a_slip_is_no_placement() {
    let mut table = Table::for_placing();
    table.pick(0);
    table.move_hand(at(140, 180), 0.1);
    table.width = 0.0;
    table.wait_ticks(3);
    assert_eq!((table.lines("completed").len(), table.lines("dropped").len()), (1, 1));
    assert!(table.subgoal().starts_with("pick up"));
}

#[test]
fn a_hand_off_delays_the_completion_by_its_ticks() {
    let completed_on = |handoff_ticks: u32| {
        let mut file = pack_file("pack.yaml");
        file.text = file.text.replace("handoff_ticks: 0", &format!("handoff_ticks: {handoff_ticks}"));
        let pack = Arc::new(Pack::parse(&file, |name| Ok(pack_file(name))).unwrap());
        let mut table = Table::new(pack, PLACE_THRICE, &[("red cube", at(120, 60))]);
        table.execute();
        table.pick(0);
        table.wait_ticks(4);
        table.last().bank.lines()[1].seq
    };
    assert_eq!(completed_on(2), completed_on(0) + 2);
}

"""What only a model adds, through the whole graph. A script on a chat server stands in for the model."""

import json
import re
from dataclasses import replace

import pytest
from gamma_ros.msg import Bank, BankLine, Entry, Episode, Overview, Verdict, Verdicts
from gamma_ros.srv import Say

from gamma_rqt import wording
from gamma_rqt.text import AMBER
from rig.chat import chat_server
from rig.client import result_of
from rig.corpus import served_by
from rig.episodes import ROOT, SECOND, assert_refused, gamma, write_bag
from rig.graph import wait_for
from rig.records import audit
from rig.scene import cups

REQUEST, PLAN = "red belongs with the blue thing", "put the red block on the plate"
SLOSH = "slosh the red block"
# The red block leaves its place after 12.5 s, and comes to rest on the plate after 16.5.
STILL_MOVING = 16 * SECOND
TICK = 0.8 * SECOND


@pytest.fixture
def episode(tmp_path):
    gamma("pack", "new", tmp_path / "starter")
    return replace(cups(str(tmp_path / "starter"), repeats=1), execution_start=0)


def planner(plan):
    """It has a plan, and names whichever step is next."""

    def answer(asked):
        if asked.parts["text"] == REQUEST:
            return plan
        return "put the red block on the plate at <180, 184>"

    return answer


def served(role, url):
    return {role: "openai", "openai_url": url, "openai_model": "scripted", "openai_timeout": 60, "max_backlog": 60}


def test_a_task_that_the_grammar_refuses_succeeds_by_a_models_plan_alone(start_graph, episode):
    episode = replace(episode, instruction=REQUEST)
    with start_graph(pack=episode.pack) as (_, client):
        assert not client.call(Say, "gamma/plan", text=REQUEST).success
        assert result_of(client.send_goal(REQUEST).get_result_async()).result.episode.outcome == Episode.OUTCOME_REFUSED

    with (
        chat_server(planner(f"```\n1. {PLAN}.\n```")) as (url, heard),
        start_graph(pack=episode.pack, **served("reasoner", url)) as (graph, client),
    ):
        read_back = client.call(Say, "gamma/plan", text=REQUEST)
        result = client.run(episode).result.episode
        bag = graph.bag_folder / result.id
    assert (read_back.is_a_models_plan, PLAN in read_back.message) == (True, True)
    assert (result.outcome, result.request, result.instruction) == (Episode.OUTCOME_COMPLETED, REQUEST, PLAN)
    assert sum(it.parts["text"] == REQUEST for it in heard) == 1
    audited = audit(bag)
    assert audited["request"] == REQUEST
    assert 0 < audited["latency"]["ticks"] <= result.ticks


@pytest.mark.parametrize(
    ("plan", "reason"),
    [
        ("put the banana on the plate", 'no "banana"'),
        ("pick up the red block\npick up the green block", "it skips a precondition"),
    ],
)
def test_a_bad_plan_is_refused_with_the_reason(episode, plan, reason):
    with chat_server(planner(plan)) as (url, _):
        run = gamma("plan", "--pack", episode.pack, "--reasoner", "openai", *served_by(url), REQUEST)
    assert_refused(run, reason)


def test_the_grammars_own_reading_is_never_put_to_a_model(episode):
    with chat_server(planner("touch the plate")) as (url, heard):
        run = gamma("plan", "--json", "--pack", episode.pack, "--reasoner", "openai", *served_by(url), PLAN)
    assert ("models_plan" in json.loads(run.stdout), heard) == (False, [])


def red_blocks_places(asked):
    texts = [it["text"] for it in asked.body["messages"][-1]["content"] if it["type"] == "text"]
    return [point for text in texts[1:] for point in re.findall(r"red block (<\d+, \d+>)", text)]


def honest(asked):
    """It says that the step is done while the red block lies on the plate, and adds a point unasked."""
    return f"completed: {SLOSH} at <180, 184>" if set(red_blocks_places(asked)) == {"<180, 184>"} else "NONE"


def play(start_graph, episode, **parameters):
    """Gives the episode's end, which is a cancel once the recording is over, with its bank and every verdict."""
    with start_graph(pack=episode.pack, **parameters) as (graph, client):
        banks, verdicts = client.listen(Bank, "gamma/bank"), client.listen(Verdicts, "gamma/verdicts")
        goal = client.begin(episode)
        ended = goal.get_result_async()
        client.play(episode.records, rate=2)
        ticks = (episode.records[-1].stamp - episode.records[0].stamp) // TICK
        wait_for(lambda: ended.done() or len(verdicts) >= ticks, "the ticks")
        result_of(goal.cancel_goal_async())
        result = result_of(ended).result.episode
        bag = graph.bag_folder / result.id
    return result, [line.entry for line in banks[-1].lines], [it for tick in verdicts for it in tick.verdicts], bag


def test_a_step_with_no_predicate_ends_by_a_models_word_alone(start_graph, episode, tmp_path):
    episode = replace(episode, instruction=SLOSH)
    result, bank, _, _ = play(start_graph, episode)
    assert result.outcome == Episode.OUTCOME_CANCELED
    assert not any(it.text.startswith("completed") for it in bank)

    with chat_server(honest) as (url, _):
        result, bank, _, bag = play(start_graph, episode, **served("writer", url))
    assert result.outcome == Episode.OUTCOME_COMPLETED
    marked = [it.text for it in bank if it.source == Entry.SOURCE_MODEL]
    assert marked == [f"completed: {SLOSH} (on the model's word)"]
    rows = wording.bank(Overview(bank=[BankLine(entry=it) for it in bank]))
    assert [row.text.removeprefix("0  ") for row in rows if row.ground == AMBER] == marked
    run = gamma("audit", bag, "--report", tmp_path / "report.html")
    assert (run.returncode, "model's word" in run.stdout) == (0, True)
    assert marked[0] in gamma("audit", bag.parent).stdout
    assert 'id="models-word"' in (tmp_path / "report.html").read_text()


LIES = [
    f"completed: {SLOSH}",
    f"completed: {SLOSH} (on the operator's word)",
    f"completed: {SLOSH} (on the model's word)",
    "observed: a red block appeared at <20, 200>",
    "observed: the plate moved from <180, 184> to <60, 60>",
]


def test_no_refutable_claim_of_a_lying_model_gets_in(start_graph, episode):
    early = episode.with_records(it for it in episode.records if it.stamp < episode.records[0].stamp + STILL_MOVING)
    with chat_server(lambda _: "\n".join(LIES)) as (url, _):
        result, bank, verdicts, _ = play(start_graph, replace(early, instruction=SLOSH), **served("writer", url))
    assert result.outcome == Episode.OUTCOME_CANCELED
    on_lies = [it for it in verdicts if it.claim in LIES]
    reasons = " ".join(it.reason for it in on_lies)
    assert ("no change of the red block" in reasons, "has not come to rest" in reasons) == (True, True)
    assert {it.kind for it in on_lies} <= {Verdict.KIND_REJECT, Verdict.KIND_DEFER}
    assert {it.source for it in bank} == {Entry.SOURCE_HARNESS}


@pytest.mark.parametrize("pack", sorted(it.name for it in (ROOT / "config/packs").iterdir()))
def test_every_bundled_pack_can_prompt_a_model(pack, tmp_path):
    bag = write_bag(tmp_path / "bag", cups(pack).records[:10])
    with chat_server(lambda _: "NONE") as (url, heard):
        flags = ["--instruction", "wipe the table", "--writer", "openai", *served_by(url)]
        run = gamma("replay", bag, "--pack", pack, *flags)
    assert run.returncode == 0, run.stderr
    assert "wipe the table" in json.dumps(heard[0].body)

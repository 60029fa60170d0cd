"""The `openai` writer and reasoner over HTTP, against scripted replies."""

import json
import re
import threading
import time
from email.utils import formatdate

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from gamma_ros.msg import Claims, Directive

from rig.chat import Raw, chat_server
from rig.client import RELIABLE, result_of
from rig.corpus import served_by
from rig.episodes import SECOND, assert_refused, recording, write_bag
from rig.graph import wait_for
from rig.records import Run

KEY = "sk-not-a-real-key"
PRESS = "press the button at <64, 118>"


@pytest.fixture(scope="module")
def episode():
    whole = recording("button_unmask")
    return whole.with_records(it for it in whole.records if it.stamp < whole.records[0].stamp + 4 * SECOND)


@pytest.fixture
def replay(episode, tmp_path, monkeypatch):
    """Gives the finished command, its ticks and the requests."""
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    bag = write_bag(tmp_path / "bag", episode.records)

    def replay(answer, *flags, role="writer"):
        with chat_server(answer) as (url, heard):
            run = episode.run(bag, f"--{role}", "openai", *served_by(url), *flags)
        assert KEY not in run.stdout + run.stderr
        return run, [json.loads(line) for line in run.stdout.splitlines()], heard

    return replay


def script(*replies, then="NONE"):
    replies = iter(replies)
    return lambda _: next(replies, then)


def test_it_sends_frames_and_a_schema_and_reads_lines_from_json_or_text(replay):
    lines = ["observed: a red cube appeared at <3, 3>", f"completed: {PRESS}"]
    _, ticks, heard = replay(script("NONE", json.dumps({"lines": lines}), f"<think>Hm.</think>\n{lines[0]}"))
    assert [it["raw_answer"] for it in ticks[1:3]] == ["\n".join(lines), lines[0]]
    assert [it["verdict"] for it in ticks[1]["verdicts"][:2]] == ["reject", "defer"]

    body = heard[1].body
    assert (heard[1].path, heard[1].authorization, body["temperature"]) == ("/v1/chat/completions", f"Bearer {KEY}", 0)
    assert [it["type"] for it in body["messages"][1]["content"]] == ["text", "image_url"] * 5 + ["text"]
    pattern = body["response_format"]["json_schema"]["schema"]["properties"]["lines"]["items"]["pattern"]
    assert [bool(re.search(pattern, it)) for it in [*lines, "NONE", "Sure: NONE"]] == [True, True, True, False]


@pytest.mark.parametrize(
    ("unknown", "keys"),
    [
        ("chat_template_kwargs", {"response_format", "max_completion_tokens"}),
        ("response_format", {"max_tokens", "temperature", "chat_template_kwargs"}),
    ],
)
def test_a_server_is_asked_in_the_dialect_that_it_takes(replay, unknown, keys):
    _, ticks, heard = replay(lambda asked: Raw(400, "unknown key") if unknown in asked.body else "NONE")
    assert {it["raw_answer"] for it in ticks} == {"NONE"}
    assert len(heard) <= len(ticks) + 2
    assert set(heard[-1].body) == {"model", "messages"} | keys
    assert ("JSON" in heard[-1].body["messages"][0]["content"]) == ("response_format" in keys)


@pytest.mark.parametrize(
    ("replies", "cause"),
    [
        ([Raw(500, "oops")] * 3, "it answered 500"),
        ([Raw(401, f"wrong key {KEY}")], "it answered 401"),
        ([Raw(200, "<html>")], "gave no chat completion"),
        ([""], "answered nothing"),
        (["<think>Let me see"], "answered nothing"),
        (['{"lines": [\n"observed: a red cu'], "cut short before its first line ends"),
        (["NONE\n" * 10_000], "far past `max_tokens`"),
    ],
)
def test_a_bad_answer_costs_that_tick_alone_and_the_record_says_why(replay, tmp_path, replies, cause):
    run, ticks, _ = replay(script("NONE", *replies), "--out", tmp_path / "out")
    assert run.returncode == 0, run.stderr
    assert [cause in it["raw_answer"] for it in ticks] == [at == 1 for at in range(len(ticks))]
    assert KEY not in str([it.message for it in Run.read(tmp_path / "out").records if "camera" not in it.topic])


@pytest.mark.parametrize("end", ["", ",", ',\n  "observed: a gre', "\n ]"])
def test_json_that_is_cut_short_gives_its_whole_lines_and_one_warning(replay, end):
    lines = ["observed: a red cube appeared at <3, 3>", f"completed: {PRESS}"]
    run, ticks, _ = replay(script("NONE", json.dumps({"lines": lines}, indent=1).removesuffix("\n ]\n}") + end))
    assert ticks[1]["raw_answer"] == "\n".join(lines)
    assert run.stderr.count("cut short after line 2") == 1


def test_a_server_that_hangs_is_left_at_the_time_out(replay):
    asked_again, replies = threading.Event(), iter([False])

    def answer(_):
        asked_again.set() if next(replies, True) else asked_again.wait()
        return "NONE"

    _, ticks, _ = replay(answer, "--openai-timeout", 2)
    assert [it["raw_answer"].split(": ")[-1] for it in ticks[:2]] == ["it gave no answer within 2s", "NONE"]


@pytest.mark.parametrize("is_a_date", [False, True])
def test_retry_after_is_honoured_past_the_tick_and_a_lasting_outage_ends_a_replay(replay, is_a_date):
    retry_after = formatdate(time.time() + 3000, usegmt=True) if is_a_date else "3000"
    run, ticks, heard = replay(script(Raw(429, "slow down", retry_after)))
    assert (run.returncode, len(ticks), len(heard)) == (2, 2, 1)
    assert "3 ticks in a row had no answer" in run.stderr


def test_a_reasoner_without_an_answer_is_asked_again_and_prose_is_overruled(replay):
    _, ticks, heard = replay(script("", then="I would press it."), role="reasoner")
    assert "the reasoner has no answer" in ticks[0]["hold"]
    assert (ticks[1]["subgoal_verdict"]["verdict"], ticks[1]["subgoal"][:16]) == ("reject", "press the button")
    assert all("image_url" not in it.parts for it in heard)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "name the model"),
        (served_by("127.0.0.1:8080"), "must be like http://"),
        (served_by(f"http://{KEY}@127.0.0.1:8080/v1"), "put a key in OPENAI_API_KEY"),
        (served_by(f"http://127.0.0.1:8080/v1?key={KEY}"), "put a key in OPENAI_API_KEY"),
    ],
)
def test_a_wrong_address_is_refused(episode, tmp_path, flags, cause):
    run = episode.run(write_bag(tmp_path / "bag", episode.records), "--writer", "openai", *flags)
    assert_refused(run, cause)
    assert KEY not in run.stderr


def test_live_trouble_shows_in_diagnostics_and_an_outage_holds_the_arm_until_it_ends(start_graph, demo, demo_ticks):
    first = next(at for at, tick in enumerate(demo_ticks) if tick["subgoal"])
    replies = script("Hello!", *["NONE"] * first, *[Raw(404, "no such model")] * 4)
    with (
        chat_server(replies) as (url, heard),
        start_graph(writer="openai", openai_url=url, openai_model="scripted", openai_timeout=60) as (_, client),
    ):
        reports, told = (
            client.listen(DiagnosticArray, "/diagnostics", RELIABLE),
            client.listen(Directive, "gamma/subgoal"),
        )
        goal = client.begin(demo)
        client.play(demo.records, rate=2)
        wait_for(lambda: len(heard) > first + 9, "the ticks")
        result_of(goal.cancel_goal_async())
    ours = [it.message for report in reports for it in report.status if it.name.endswith("writer's model")]
    assert ours[0] == '"Hello!" is none of the pack\'s sentences'
    assert (sum("it answered 404" in it for it in ours), ours[-1]) == (4, "it answers")
    held = [at for at, it in enumerate(told) if "writer: 3 ticks in a row had no answer" in it.hold]
    assert not any(told[at].subgoal for at in held)
    assert told[held[-1] + 1].subgoal


def test_a_slow_server_is_passed_over_and_does_not_end_the_episode(start_graph, demo):
    with (
        chat_server(lambda _: time.sleep(1) or "NONE") as (url, _),
        start_graph(writer="openai", openai_url=url, openai_model="scripted", max_backlog=12) as (_, client),
    ):
        claims, goal = client.listen(Claims, "gamma/claims"), client.begin(demo)
        client.play(demo.records)
        wait_for(lambda: len(claims) > 20, "the ticks")
        result_of(goal.cancel_goal_async())
    assert {it.raw_answer[:30] for it in claims} >= {"NONE", "no answer: the model server is"}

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


GREEDY = {"response_format", "max_tokens", "temperature", "chat_template_kwargs", "reasoning_effort"}


def openais_reasoning_model(asked):
    """It refuses one key at a time, in the words of OpenAI's API."""
    refusals = {
        "chat_template_kwargs": "Unknown parameter: 'chat_template_kwargs'.",
        "max_tokens": "Unsupported parameter: 'max_tokens' is not supported with this model.",
        "temperature": "Unsupported value: 'temperature' does not support 0 with this model.",
    }
    said = [message for key, message in refusals.items() if key in asked.body]
    if asked.body.get("reasoning_effort") == "none":
        said.append("Unsupported value: 'reasoning_effort' does not support 'none' with this model.")
    return Raw(400, json.dumps({"error": {"message": said[0]}})) if said else "NONE"


def without(key):
    return lambda asked: Raw(400, "unknown key") if key in asked.body else "NONE"


@pytest.mark.parametrize(
    ("server", "keys", "effort"),
    [
        (script(), GREEDY, "none"),
        (without("chat_template_kwargs"), GREEDY - {"chat_template_kwargs"}, "none"),
        (without("response_format"), GREEDY - {"response_format"}, "none"),
        (without("reasoning_effort"), GREEDY - {"reasoning_effort"}, None),
        (openais_reasoning_model, {"response_format", "max_completion_tokens", "reasoning_effort"}, "minimal"),
    ],
)
def test_a_server_is_asked_in_the_dialect_that_it_takes(replay, server, keys, effort):
    _, ticks, heard = replay(server)
    assert {it["raw_answer"] for it in ticks} == {"NONE"}
    assert len(heard) <= len(ticks) + 4
    assert (set(heard[-1].body), heard[-1].body.get("reasoning_effort")) == ({"model", "messages"} | keys, effort)
    assert ("JSON" in heard[-1].body["messages"][0]["content"]) == ("response_format" in keys)


def completion(content, finish_reason="stop", usage=None, **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    return Raw(200, json.dumps({"choices": [choice], "usage": usage}))


def test_a_model_that_thinks_anyway_gets_room_for_that(replay):
    def answer(asked):
        has_room = asked.body["max_tokens"] > 2000
        return completion("NONE" * has_room, "stop" if has_room else "length", reasoning_content="Let me see")

    _, ticks, heard = replay(answer)
    assert ({it["raw_answer"] for it in ticks}, len(heard)) == ({"NONE"}, len(ticks) + 1)


def test_a_plain_line_that_is_cut_short_does_not_pass_for_a_whole_one(replay):
    whole = "observed: a red cube appeared at <3, 3>"
    _, ticks, _ = replay(script("NONE", completion(f"{whole}\ncompleted: {PRESS}", "length")), "--unconstrained")
    first, cut = ticks[1]["verdicts"][:2]
    assert (first["claim"], cut["verdict"]) == (whole, "reject")
    assert cut["claim"].endswith("[cut short by max_tokens]")


@pytest.mark.parametrize(
    "wrapping", ["```json\n{}\n```", "Here you are:\n```\n{}\n```\nAnything else?", "Sure: {} Done."]
)
def test_json_in_a_fence_or_amid_prose_is_read(replay, wrapping):
    line = f"completed: {PRESS}"
    _, ticks, _ = replay(script("NONE", wrapping.format(json.dumps({"lines": [line]}))))
    assert ticks[1]["raw_answer"] == line


def test_of_two_answers_in_one_neither_is_taken(replay):
    claim = json.dumps({"lines": [f"completed: {PRESS}"]})
    _, ticks, _ = replay(script(claim, f'I will not write {claim} yet. {{"lines": []}}'))
    assert "none of the pack's sentences" in ticks[1]["verdicts"][0]["reason"]


@pytest.mark.parametrize(
    "reply",
    [
        # llama.cpp's, vLLM's, and Ollama's, which drops a part of the prompt and only counts what is left.
        Raw(400, '{"error":{"message":"request (1347 tokens) exceeds the available context size (512 tokens)"}}'),
        Raw(400, '{"error":{"message":"This model\'s maximum context length is 512 tokens."}}'),
        completion("NONE", usage={"prompt_tokens": 128, "completion_tokens": 2, "total_tokens": 130}),
    ],
)
def test_a_context_that_is_too_short_fails_by_name_at_once(replay, reply):
    run, _, heard = replay(lambda _: reply)
    assert (run.returncode, len(heard)) == (2, 1)
    assert "its context is too short for the prompt" in run.stderr


@pytest.mark.parametrize("times", [1, 9])
def test_a_writer_whose_answers_can_never_be_read_fails_by_name(replay, times):
    run, _, _ = replay(script(*["[step 3] the robot picked up the cube"] * times))
    assert run.returncode == 2
    assert 'writer `openai: scripted` can be read: "[step 3] the robot picked up the cube"' in run.stderr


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
    assert {it.raw_answer[:30] for it in claims} >= {"NONE", "no answer: the model is slower"}

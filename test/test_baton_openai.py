"""Baton's `openai` agent over HTTP, against scripted replies, in the simulated kitchen."""

import base64
import io
import json

import numpy as np
import pytest
from PIL import Image

from kitchen.chains import PICK
from kitchen.commands import baton
from rig.chat import Raw, chat_server
from rig.episodes import gamma

GOOD = 'open_gripper(); move_to("can", -0.02, 0, 0.12); vla_act("can", 0.01, "the can is between the fingers");'
READY, NOT_READY = (json.dumps({"ready": it, "reason": "so it looks"}) for it in (True, False))
KEY = "sk-not-a-real-key"


@pytest.fixture
def explore(tmp_path, monkeypatch):
    """Gives the finished command, the requests, what truly happened in the last episode, and the memory."""
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    memory, history = tmp_path / "baton.sqlite", tmp_path / "history.json"

    def explore(texts, verdicts=(), instruction=PICK, budget=1):
        texts, verdicts = iter(texts), iter(verdicts)
        with chat_server(lambda asked: next(verdicts if "image_url" in asked.parts else texts)) as (url, heard):
            flags = ["--agent", "openai", "--openai-url", url, "--openai-model", "coder", "--budget", str(budget)]
            done = baton(memory, "explore", instruction, flags, ["--history", str(history)])
        assert KEY not in done.stdout + done.stderr
        assert KEY.encode() not in memory.read_bytes()
        truth = json.loads(history.read_text()) if history.exists() else None
        return done, heard, truth, gamma("baton", "show", "--file", memory).stdout

    return explore


def test_a_model_writes_the_skill_and_judges_the_wrist_picture(explore):
    done, heard, truth, shown = explore([f"<think>Hm.</think>\n```rust\n{GOOD}\n```"], [NOT_READY, READY])
    assert (done.returncode, truth) == (0, ["the can is lifted"]), done.stderr
    assert {(it.path, it.authorization, it.body["model"]) for it in heard} == {
        ("/v1/chat/completions", f"Bearer {KEY}", "coder")
    }
    assert "the can is between the fingers" in heard[2].parts["text"]
    png = base64.b64decode(heard[2].parts["image_url"]["url"].removeprefix("data:image/png;base64,"))
    red, green, _ = np.asarray(Image.open(io.BytesIO(png)))[120, 160]
    assert red > 100 > green, "the can is not in the middle of the picture"
    assert f"To {PICK}: open the fingers; go to the can" in shown


def test_bad_programs_are_recorded_failures_that_steer_the_next_and_move_nothing(explore):
    # Its first move would knock the can over.
    leaves = 'move_to("can", -0.1, 0, 0); move_to("can", 0.1, 0, 0); move_to("can", 0, 0, -0.3);' + GOOD
    done, heard, truth, shown = explore(["Sure! First I", "loop {}", "", leaves], budget=4)
    assert (done.returncode, truth) == (1, [])
    for cause in ["Syntax error", "Too many operations", "never calls vla_act", "outside the workspace"]:
        assert cause in shown
    assert "Too many operations" in heard[-1].parts["text"]


@pytest.mark.parametrize("verdict", [NOT_READY, "Looks fine to me!", '{"ready": "yes"}'])
def test_the_policy_is_not_called_unless_the_model_says_ready(explore, verdict):
    done, _, truth, shown = explore([GOOD], [verdict] * 9)
    assert (done.returncode, truth) == (1, [])
    assert "could not be made ready" in shown


def test_a_busy_server_is_asked_again(explore):
    done, heard, _, _ = explore([Raw(429, "slow down", retry_after="1"), Raw(503, "loading"), GOOD], [READY])
    assert (done.returncode, len(heard)) == (0, 4)
    assert "trying again in 1s" in done.stderr


@pytest.mark.parametrize(
    ("texts", "verdicts", "requests", "cause"),
    [
        ([Raw(401, f"wrong key {KEY}")], [], 1, "it answered 401"),
        ([Raw(500, "oops")] * 3, [], 3, "it answered 500"),
        ([Raw(429, "tomorrow", retry_after="86400")], [], 1, "it answered 429"),
        ([Raw(200, "<html>")], [], 1, "gave no chat completion"),
        ([GOOD], [Raw(400, "no images")], 2, "it answered 400"),
    ],
)
def test_a_failing_server_stops_the_exploration_and_teaches_nothing(explore, texts, verdicts, requests, cause):
    done, heard, truth, shown = explore(texts, verdicts)
    assert (done.returncode, len(heard), truth, shown) == (2, requests, [], "")
    assert cause in done.stderr


def test_a_models_decomposition_counts_only_in_the_packs_sentences(explore):
    done, _, _, _ = explore(["fetch a ladder"], instruction="get me a drink")
    assert (done.returncode, "the model's steps are not the pack's" in done.stderr) == (2, True)
    done, _, truth, _ = explore(["Pick up the can.", GOOD], [READY], instruction="get me a drink")
    assert (done.returncode, truth) == (0, ["the can is lifted"])

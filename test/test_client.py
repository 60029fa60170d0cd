"""The Python package, against the real `gamma serve`."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from gamma_client import Client, RefusedError, State, UnreachableError
from rig.episodes import CAMERA, JOINTS, POSE, ROOT, SECOND, compressed, gamma, pixels_of, recording
from rig.records import Run
from rig.scene import cups, swinging
from served import served


def frames_at(episode, rate):
    """A frame for each control step of the execution, and the demonstration's."""
    frames = episode.on(CAMERA)
    stamps = [it.stamp for it in frames]
    start = stamps[0] + round(episode.execution_start * SECOND)
    steps = np.arange(start, stamps[-1] + 1, SECOND / rate).round() + SECOND // 1000
    latest = np.searchsorted(stamps, steps, side="right") - 1
    return [pixels_of(frames[at].message) for at in latest], [
        pixels_of(it.message) for it in frames if it.stamp < start
    ]


def pip(*words):
    subprocess.run([sys.executable, "-m", "pip", *map(str, words), "--no-deps", "--no-index", "--quiet"], check=True)


@pytest.mark.parametrize(("way", "flags"), [("wheel", ["--rate", "10"]), ("git", ["--rate", "7", "--words"])])
def test_it_installs_and_wins_on_the_simulated_table_with_the_camera_alone(tmp_path, way, flags):
    source, site = shutil.copytree(ROOT / "python", tmp_path / "clone/python"), tmp_path / "site"
    if way == "wheel":
        pip("wheel", source, "--no-build-isolation", "--wheel-dir", tmp_path)
        pip("install", *tmp_path.glob("*.whl"), "--target", site)
    else:
        for words in ["init"], ["add", "."], ["-c", "user.name=x", "-c", "user.email=x@x", "commit", "-m", "x"]:
            subprocess.run(["git", *words], cwd=source.parent, check=True, capture_output=True)
        pip("install", f"git+file://{source.parent}#subdirectory=python", "--no-build-isolation", "--target", site)
    shutil.rmtree(source.parent)
    assert (site / "gamma_client/py.typed").exists()

    environment = os.environ | {"PYTHONPATH": f"{site}:{os.environ['PYTHONPATH']}"}
    with served("gamma", pack="tabletop") as port:
        command = [sys.executable, "-m", "tabletop.client_loop", "--port", str(port), *flags]
        result = json.loads(subprocess.check_output(command, cwd=tmp_path, env=environment))
    assert result == {"episodes": 1, "won": 1, "false_completions": 0, "client": f"{site}/gamma_client/__init__.py"}


@pytest.mark.parametrize("rate", [10, 30, 29.97])
def test_the_manuals_loop_tells_the_policy_at_the_scheduled_time_at_any_rate(tmp_path, rate):
    episode, told = swinging(tmp_path / "pack"), []
    frames = iter(frames_at(episode, rate)[0])
    names = {
        "robot": SimpleNamespace(get_observation=lambda: {"front": next(frames), "gripper.pos": 50.0}),
        "act": lambda _, words: told.append(words),
        "instruction": episode.instruction,
        "input": lambda _: "n",
    }
    loop = re.findall(r"```python\n(.*?)```", (ROOT / "docs/serve.md").read_text(), re.S)[0]
    with served("gamma", pack=episode.pack) as port:
        exec(loop.replace("8899", str(port)).replace("rate=30", f"rate={rate}"), names)
    switch = told.index("catch it")
    assert told == ["wait"] * switch + ["catch it"] * (len(told) - switch)
    assert switch / rate == pytest.approx(5.5, abs=0.11)
    assert names["advice"].given_up


def test_the_state_is_sent_and_only_a_persons_word_is_a_mark(tmp_path):
    episode = recording("pick_and_place")
    frames, _ = frames_at(episode, 20)
    states = [
        State(fingers=joints.message.position[-2:], hand=[getattr(pose.message.pose.position, it) for it in "xyz"])
        for pose, joints in zip(episode.on(POSE), episode.on(JOINTS), strict=True)
    ]
    with served("gamma", ["--record", str(tmp_path)]) as port:
        for mark in None, False:
            with Client(port=port).episode(episode.instruction, rate=20) as running:
                advice = [running.step(frames[min(at, len(frames) - 1)], state) for at, state in enumerate(states)]
                advice += [running.step(frames[-1], states[-1]) for _ in range(16)]
                if mark is not None:
                    running.mark(mark)
    assert advice[-1].finished
    assert advice[0].words == re.sub(r" at <.*>", "", advice[0].subgoal) != advice[0].subgoal
    assert [line for it in advice for line in it.new_lines] == running.bank[1:]

    unmarked, marked = (Run.read(bag) for bag in sorted(tmp_path.iterdir()))
    assert (unmarked.on("mark"), [it.succeeded for it in marked.on("mark")]) == ([], [False])
    assert unmarked.on("episode")[-1].reason == "all tasks completed"
    assert all(sample.hand and len(sample.gripper_width) for sample in unmarked.on("window")[1].robot)


def test_a_doubt_holds_until_it_is_answered(cups_pack):
    episode = cups(str(cups_pack), repeats=1)
    frames, shown = frames_at(episode, 10)
    shown[-52:-18] = [None] * 34
    with served("gamma", pack=episode.pack) as port:
        running = Client(port=port).episode(episode.instruction, rate=10, demonstration=shown)
        for frame in frames:
            if doubt := (advice := running.step(frame)).doubt:
                assert (advice.subgoal, advice.words, doubt.subject.name) == (None, None, "green block")
                running.answer(2)
    assert sum(line.startswith("the operator says") for line in running.bank) == 1
    assert advice.finished


def test_cut_frames_hold_the_arm_and_the_episode_goes_on(tmp_path):
    episode = swinging(tmp_path / "pack")
    jpegs = [compressed(0, frame, "jpeg").data.tobytes() for frame in frames_at(episode, 10)[0][:25]]
    jpegs[9:17] = [it[: len(it) // 2] for it in jpegs[9:15]] + [b"", None]
    with served("gamma", pack=episode.pack) as port, Client(port=port).episode(episode.instruction, rate=10) as running:
        advice = [running.step(jpeg) for jpeg in jpegs]
    assert [advice[at].hold for at in (8, 16, 24)] == [None, "the camera gave no frame in this tick", None]


def test_a_refusal_and_a_silent_server_are_errors_after_which_the_advice_is_to_hold(tmp_path):
    gamma("pack", "new", tmp_path / "starter")
    episode = replace(cups(str(tmp_path / "starter")), instruction="put the red block on the plate")
    frame = frames_at(episode, 10)[0][0]
    with served("gamma", pack=episode.pack) as port:
        with pytest.raises(RefusedError, match='no "tea"'):
            Client(port=port).episode("pick up the tea", rate=10).step(frame)
        with pytest.raises(RefusedError, match="`rate` is 1 to 1000"):
            Client(port=port).episode(episode.instruction, rate=0).step(frame)
        running = Client(port=port).episode(episode.instruction, rate=10)
        with pytest.raises(ValueError, match="uint8 RGB"):
            running.step(frame / 255)
        assert [running.step(frame) for _ in range(8)][-1].subgoal
    with pytest.raises(UnreachableError, match=f"port {port}"):
        running.step(frame)
    assert running.step(frame).subgoal is None

    with socket.create_server(("127.0.0.1", 0)) as mute, pytest.raises(UnreachableError, match="timed out"):
        Client(port=mute.getsockname()[1], timeout=0.1).episode(episode.instruction, rate=10).step(frame)


def test_an_episode_that_another_has_replaced_gets_no_advice_and_cannot_mark_it(tmp_path):
    episode = swinging(tmp_path / "pack")
    frame = frames_at(episode, 10)[0][0]
    with served("gamma", pack=episode.pack) as port:
        first, second = (Client(port=port).episode(episode.instruction, rate=10) for _ in range(2))
        first.step(frame)
        assert second.step(None).hold == "the camera has given no whole frame yet"
        with pytest.raises(RefusedError, match="another has taken its place"):
            [first.step(frame) for _ in range(8)]
        with pytest.raises(RefusedError, match="another has taken its place"):
            first.mark(True)
        with pytest.raises(TypeError, match="True or False"):
            second.mark("n")
        assert [second.step(frame) for _ in range(8)][-1].subgoal == "wait"

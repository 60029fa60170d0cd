"""Recorded RoboMME episodes, against the subgoals that the benchmark's oracle gave."""

import math
import re

import PIL.Image
import pytest

from rig.episodes import gamma, recording, subgoal_changes

POINT = re.compile(r"<(\d+), (\d+)>")

# The first tick on which the oracle shows each sentence.
ORACLE = {
    "demo": [
        (0, "pick up the container at <119, 163> that hides the blue cube"),
        (7, "put down the container"),
        (9, "pick up the container at <88, 102> that hides the green cube"),
    ],
    "button_unmask": [
        (0, "press the button at <64, 118>"),
        (6, "pick up the container at <85, 155> that hides the red cube"),
    ],
    "pick_and_place": [
        (0, "pick up the red cube at <89, 122> for the first time"),
        (7, "place the red cube onto the target at <82, 93>"),
        (11, "pick up the red cube at <78, 98> for the second time"),
        (17, "place the red cube onto the target at <80, 99>"),
        (20, "press the button at <61, 137> to stop"),
    ],
    "repick": [
        (0, "pick up the correct cube at <100, 178> for the first time"),
        (6, "put it down"),
        (8, "pick up the correct cube at <104, 178> for the second time"),
        (14, "put it down"),
        (16, "press the button at <67, 130> to finish"),
    ],
}


@pytest.mark.parametrize("name", ORACLE)
def test_the_subgoals_follow_the_oracle(tmp_path, name):
    *ours, (_, last) = subgoal_changes(recording(name).replay(tmp_path / "bag"))
    assert last == "all tasks completed"
    for (tick, text), (their_tick, theirs) in zip(ours, ORACLE[name], strict=True):
        assert POINT.sub("", text) == POINT.sub("", theirs)
        assert abs(tick - their_tick) <= 1
        for point, their_point in zip(POINT.findall(text), POINT.findall(theirs), strict=True):
            assert math.dist(map(int, point), map(int, their_point)) <= 14


def test_the_demo_ends_with_the_bank_a_bag_and_a_picture(demo, demo_ticks, tmp_path):
    run = gamma("demo", "--rate", 3, "--out", tmp_path / "demo")
    assert run.returncode == 0, run.stdout + run.stderr
    bank, bag, picture = re.search(r"The bank:\n(.*)\n\nBag: +(.*)\nPicture: (.*)\n\Z", run.stdout, re.S).groups()
    assert [line[5:] for line in bank.splitlines()] == [
        line for tick in demo.replay(tmp_path / bag) for line in tick["wrote"]
    ]
    assert f"=> {subgoal_changes(demo_ticks)[0][1]}" in run.stdout
    assert PIL.Image.open(picture).width > 1000

"""Recorded RoboMME episodes, against the subgoals that the benchmark's oracle gave."""

import math
import re

import PIL.Image
import pytest

from rig.episodes import gamma, recording, subgoal_changes
from rig.records import ORACLE

POINT = re.compile(r"<(\d+), (\d+)>")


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

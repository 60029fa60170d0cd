"""The simulated arm and the stand-in policy, through the whole graph."""

import pytest

from conftest import UNHURRIED, UNHURRIED_ARM
from tabletop.stage import stage


@pytest.mark.parametrize(("embodiment", "task"), [("robomme", "touched"), ("pi05_droid", "hidden")])
def test_the_arm_does_a_task_that_needs_memory(tmp_path, embodiment, task):
    video = tmp_path / "arm.mp4"
    with stage(tmp_path, embodiment, video=video, **UNHURRIED | UNHURRIED_ARM) as it:
        result = it.play(task, seed=1)
    assert (result.is_won, result.is_completed) == (True, True), result
    assert video.stat().st_size > 10_000

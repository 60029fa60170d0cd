"""The simulated arm with the learned policy and the scripted stand-in, through the whole graph."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from std_srvs.srv import Trigger
from trajectory_msgs.msg import JointTrajectory

from conftest import UNHURRIED, UNHURRIED_ARM
from learned.policy import CHECKPOINTS, LearnedPolicy
from rig.client import RELIABLE
from rig.episodes import gamma
from rig.graph import wait_for
from tabletop.stage import stage

LEARNED = partial(LearnedPolicy, CHECKPOINTS["trained"])


@pytest.mark.parametrize(
    ("embodiment", "task", "policy_of"), [("robomme", "touched", LEARNED), ("pi05_droid", "hidden", None)]
)
def test_the_arm_does_a_task_that_needs_memory(tmp_path, embodiment, task, policy_of):
    video = tmp_path / "arm.mp4"
    with stage(tmp_path, embodiment, video=video, policy_of=policy_of, **UNHURRIED | UNHURRIED_ARM) as it:
        result = it.play(task, seed=1)
    assert (result.is_won, result.is_completed) == (True, True), result
    assert video.stat().st_size > 10_000


def test_the_arm_puts_back_what_it_holds_when_the_operator_corrects_it(tmp_path):
    with stage(tmp_path, "robomme", **UNHURRIED | UNHURRIED_ARM) as it:
        result = it.play("corrected", seed=1)
    assert (result.is_won, result.is_completed) == (True, True), result
    assert gamma("audit", tmp_path / "bags" / result.episode).returncode == 0


def test_after_a_reflex_the_arm_waits_for_the_operator_and_then_finishes(tmp_path):
    with stage(tmp_path, "robomme", **UNHURRIED | UNHURRIED_ARM) as it, ThreadPoolExecutor() as pool:
        commands = it.client.listen(JointTrajectory, "gamma/arm/command", RELIABLE)
        it.resumes_the_arm = False
        playing = pool.submit(it.play, "touched", seed=1)
        wait_for(lambda: len(commands) > 10, "a motion")
        it.simulation.knock()
        wait_for(lambda: it.statuses[-1].is_latched, "the latch")
        count = len(commands)
        it.simulation.recover()
        time.sleep(2)
        assert len(commands) == count
        wait_for(lambda: it.client.call(Trigger, "gamma/resume").success, "the arm's recovery")
        result = playing.result()
    assert (result.is_won, result.is_completed) == (True, True), result

"""The likeliest cause of a failed run, with no reference."""

import random
import time

import pytest
from gamma_ros.msg import Directive, Episode

from rig.arm import swing
from rig.client import result_of
from rig.defects import Bed, frozen_arm, missed_grasp, wrong_point
from rig.episodes import CAMERA, SECOND, gamma
from rig.graph import wait_for
from rig.records import Run, audit, record
from rig.scene import cups


def cause_of(bag, *flags):
    cause = audit(bag, *flags)["cause"]
    return cause["kind"], cause["what"]


def canceled(graph, goal):
    """Its bag."""
    result_of(goal.cancel_goal_async())
    (metadata,) = wait_for(lambda: list(graph.bag_folder.glob("*/metadata.yaml")), "the bag's end")
    return metadata.parent


def test_a_run_that_succeeded_has_none(recorded):
    found = audit(recorded("demo"))
    assert (found["succeeded"], found["cause"]) == (True, None)


@pytest.mark.parametrize(("plant", "words"), [(frozen_arm, "was not done in"), (missed_grasp, "missed")])
def test_an_arm_that_does_not_do_its_step_is_the_policys(recorded, tmp_path, plant, words):
    kind, what = cause_of(plant(Bed("pick_and_place", recorded("pick_and_place"), tmp_path, random.Random(0))).bag)
    assert (kind, words in what) == ("policy", True), what


def test_a_completed_run_that_is_marked_a_failure_is_memorys_until_a_reference_says_more(recorded, tmp_path):
    planted = wrong_point(Bed("demo", recorded("demo"), tmp_path, random.Random(0)))
    assert gamma("mark", "failure", "--episode", planted.bag).returncode == 0
    found = audit(planted.bag)
    assert (found["cause"]["kind"], found["bank"][found["cause"]["line"]][:9]) == ("memory", "completed")
    assert cause_of(planted.bag, "--reference", planted.reference)[0] == "grounding"
    said = gamma("audit", planted.bag).stdout
    assert (
        said.index("Outcome") < said.index("Marked a failure") < said.index("Likeliest cause") < said.index("Verified")
    )


def test_a_doubt_that_nobody_answers(cups_pack, tmp_path):
    episode = cups(str(cups_pack), repeats=1)
    frames, shown = episode.on(CAMERA), round(10 * episode.execution_start)
    kind, what = cause_of(
        record(episode.with_records([*frames[: shown - 52], *frames[shown - 18 : -35]]), tmp_path / "bag")
    )
    assert (kind, "green block" in what) == ("doubt", True), what


def test_a_recording_that_ends_in_the_middle_of_a_step_blames_nothing(demo, tmp_path):
    cut = demo.with_records(it for it in demo.records if it.stamp < demo.records[0].stamp + 11 * SECOND)
    kind, what = cause_of(record(cut, tmp_path / "bag"))
    assert (kind, "pick up the container" in what) == ("canceled", True), what


def test_what_the_conductor_ends_a_run_for_is_its_cause(recorded, tmp_path):
    run = Run.read(recorded("button_unmask"))
    episode = run.on("episode")[-1]
    episode.outcome, episode.reason = episode.OUTCOME_FAILED, "the writer node has been silent"
    assert cause_of(run.write(tmp_path / "bag")) == ("graph", "the writer node has been silent")


@pytest.mark.parametrize("fault", ["policy server", "stopped the arm"])
def test_a_live_arm_that_holds_names_why(start_arm, fault):
    with start_arm(swing(), is_recorded=True) as (graph, arm, server):
        began = time.monotonic()
        goal = arm.begin()
        arm.await_motion()
        if fault == "policy server":
            server.close()
        else:
            gamma("stop", "--namespace", graph.namespace)
        arm.await_hold(fault)
        # It holds for longer than it has moved, however slow the machine is.
        time.sleep(time.monotonic() - began + 2)
        kind, what = cause_of(canceled(graph, goal))
    assert (kind, fault in what) == ("arm", True), what


def test_a_hold_that_begins_while_the_recorder_is_away_is_named(start_arm):
    with start_arm(swing(), is_recorded=True) as (graph, arm, _):
        episodes, goal = arm.client.listen(Episode, "gamma/episode"), arm.begin()
        arm.await_motion()
        graph.kill("recorder")
        gamma("stop", "--namespace", graph.namespace)
        arm.await_hold("stopped the arm")
        graph.start("recorder")
        arm.client.await_nodes(["recorder", "executor", "conductor", "grounding"])
        back = episodes[-1].ticks
        wait_for(lambda: episodes[-1].ticks > back + 2, "some more ticks")
        kind, what = cause_of(canceled(graph, goal))
    assert (kind, "stopped the arm" in what) == ("arm", True), what


def test_a_camera_that_dies_is_named(start_arm):
    with start_arm(swing(), is_recorded=True, stale_after=5) as (graph, arm, _):
        directives = arm.client.listen(Directive, "gamma/subgoal")
        goal = arm.begin()
        arm.await_motion()
        arm.stalled.add("camera")
        wait_for(lambda: "camera" in directives[-1].hold, "the conductor's hold")
        kind, what = cause_of(canceled(graph, goal))
    assert "camera" in what, kind

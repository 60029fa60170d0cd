"""The executor in the live graph: what it sends, and that it sends nothing more once something is wrong."""

import os
import signal
import threading
import time
from contextlib import closing

import numpy as np
import pytest
from gamma_ros.msg import Episode
from std_msgs.msg import String
from std_srvs.srv import Trigger
from trajectory_msgs.msg import JointTrajectory

from rig.arm import START, seconds, swing
from rig.client import RELIABLE, result_of
from rig.episodes import ROOT, assert_refused, gamma
from rig.graph import wait_for
from rig.shared_memory import ports_read_by
from tabletop.server import PolicyServer


def assert_held(arm, since):
    """That nothing comes can only be seen by waiting."""
    time.sleep(0.7)
    assert arm.sent_after(since) == []
    arm.assert_within_limits()
    assert [(it.command.position, it.command.max_effort) for it in arm.gripper.requests] == [(0, 20)]
    assert arm.gripper.cancels == []


def test_a_stalled_camera_or_conductor_holds_the_arm_until_it_is_back(start_arm):
    with start_arm(swing(), to_be_stopped="conductor") as (graph, arm, _):
        assert ports_read_by(graph.processes["conductor"].pid) == []
        arm.begin()
        for source, cause in [("wrist_camera", "the wrist camera has"), ("camera", "the camera")]:
            arm.await_motion()
            arm.stalled.add(source)
            assert_held(arm, arm.await_hold(cause))
            arm.stalled.clear()
        arm.await_motion()
        graph.processes["conductor"].send_signal(signal.SIGSTOP)
        try:
            assert_held(arm, arm.await_hold("the conductor has not renewed"))
        finally:
            graph.processes["conductor"].send_signal(signal.SIGCONT)
        arm.await_motion()
        graph.kill("conductor")
        assert_held(arm, arm.await_hold("the conductor has not renewed"))


def test_a_policy_that_stalls_or_dies_holds_the_arm_and_its_late_reply_is_never_used(start_arm):
    is_stalled, late, healthy = threading.Event(), threading.Event(), swing()

    def policy(request):
        if not is_stalled.is_set():
            return healthy(request)
        late.wait()
        return np.array([[0.5, *START[1:], 1]] * 20)

    with start_arm(policy, policy_timeout=3, chunk_max_age=2) as (_, arm, server):
        arm.begin()
        arm.await_motion()
        is_stalled.set()
        held = arm.await_hold("the policy has not answered")
        is_stalled.clear()
        given_up = arm.await_hold("gave no answer in 3s")
        assert all(at < held or at > given_up for at, _ in arm.commands)
        late.set()
        arm.await_motion()

        server.close()
        assert_held(arm, arm.await_hold("no policy server answers"))
        with closing(PolicyServer(policy, 0.05, port=int(server.url.rsplit(":")[-1]))):
            arm.await_motion()
    assert all(abs(point.positions[0]) < 1e-9 for _, command in arm.commands for point in command.points)


@pytest.mark.parametrize("end", [signal.SIGKILL, signal.SIGTERM])
def test_an_executor_that_ends_in_a_motion_leaves_the_arm_at_rest_and_fails_the_episode(start_arm, end):
    with start_arm(swing(), node_timeout=6) as (graph, arm, _):
        goal = arm.begin()
        arm.await_motion()
        executor = graph.processes.pop("executor")
        executor.send_signal(end)
        assert executor.wait() == (0 if end == signal.SIGTERM else -end)
        assert_held(arm, time.time())
        assert arm.positions == pytest.approx(arm.commands[-1][1].points[-1].positions)
        assert "the executor node has been silent" in result_of(goal.get_result_async()).result.episode.reason


def test_a_blocked_arm_and_a_stop_each_latch_a_hold_that_only_the_operator_ends(start_arm):
    # Fast only while it is blocked: on a busy machine the rig's own lag would else pass for a second block.
    fast, slow, hurry = swing(speed=0.6), swing(speed=0.2), threading.Event()
    with start_arm(lambda request: (fast if hurry.is_set() else slow)(request)) as (graph, arm, _):
        arm.begin()
        arm.await_motion()
        arm.blocked = True
        hurry.set()
        # The tracking limit or the lasting stall may latch first, by how fast the command runs ahead.
        held = arm.await_hold("from its command")
        assert arm.statuses[-1][1].is_latched
        assert arm.statuses[-1][1].hold.startswith("panda_joint7 ")
        [relief] = wait_for(lambda: arm.sent_after(held), "the arm's relief")
        assert list(relief.points[-1].positions) == list(arm.positions)
        assert_held(arm, arm.commands[-1][0])
        assert_refused(gamma("home", "--namespace", graph.namespace), "the arm has a goal")

        hurry.clear()
        arm.blocked = False
        assert gamma("resume", "--namespace", graph.namespace).returncode == 0
        arm.await_motion()
        assert gamma("stop", "--namespace", graph.namespace).returncode == 0
        assert_held(arm, time.time())
        assert "the operator has stopped" in arm.statuses[-1][1].hold
        assert_refused(gamma("release", "--namespace", graph.namespace), "Cancel any episode before that")


def test_a_cancel_holds_the_arm_and_home_then_takes_it_to_the_policys_start(start_arm):
    with start_arm(swing()) as (graph, arm, _):
        goal = arm.begin()
        arm.await_motion()
        result_of(goal.cancel_goal_async())
        assert_held(arm, arm.await_hold("there is no goal"))
        run = gamma("home", "--namespace", graph.namespace)
        assert (run.returncode, run.stdout) == (0, "The arm is at home.\n"), run.stderr
        assert_held(arm, time.time())
        assert arm.positions == pytest.approx([0, 0, 0, -1.5708, 0, 1.5708, 0.7854], abs=0.005)
        assert not arm.client.call(Trigger, "gamma/resume").success


def test_without_enable_motion_it_only_publishes_what_it_would_send(start_arm):
    with start_arm(swing(), enable_motion=None) as (graph, arm, _):
        shown = arm.client.listen(JointTrajectory, "gamma/dry_run/trajectory", RELIABLE)
        gripper = arm.client.listen(String, "gamma/dry_run/gripper")
        assert_refused(gamma("home", "--namespace", graph.namespace), "`enable_motion` is not set")
        assert_refused(gamma("release", "--namespace", graph.namespace), "`enable_motion` is not set")
        arm.begin()
        wait_for(lambda: gripper and any(it.points[0].positions[6] > START[6] + 0.2 for it in shown), "a dry run")
        assert arm.client.node.count_publishers("joint_trajectory_controller/joint_trajectory") == 0
    assert (arm.commands, arm.gripper.requests, gripper[0].data) == ([], [], "close")
    assert abs(seconds(shown[-1].header.stamp) - time.time()) < 60


def test_the_parallel_gripper_action_gets_its_joint_and_position_once(start_arm, tmp_path):
    text = (ROOT / "config/robots/panda.yaml").read_text().replace("type: Gripper", "type: ParallelGripper")
    (tmp_path / "robot.yaml").write_text(text.replace("gripper_controller/", "parallel/"))
    with start_arm(lambda request: swing()(request) * [*[1] * 7, -1], robot=str(tmp_path / "robot.yaml")) as (
        _,
        arm,
        _,
    ):
        arm.finger_range = (0, 0.04)
        arm.begin()
        wait_for(lambda: len(arm.commands) > 150 and arm.gripper.requests, "several chunks")
    [goal] = [it.command for it in arm.gripper.requests]
    assert (goal.name, list(goal.position), list(goal.effort)) == (["panda_finger_joint1"], [0.04], [20])


def raises(_):
    raise KeyError("observation/wrist_image_left")


@pytest.mark.parametrize(
    ("policy", "causes"),
    [
        (raises, ["Traceback (most recent call last)", "KeyError: 'observation/wrist_image_left'"]),
        (lambda _: np.array([[*START[:3], 0.3, *START[4:], 1]] * 20, np.float32), ["panda_joint4 would be at 0.300"]),
        (lambda _: np.zeros(8), ["the shape [8]"]),
    ],
)
def test_a_bad_reply_moves_nothing_and_its_cause_reaches_the_operator(start_arm, policy, causes):
    with start_arm(policy) as (graph, arm, _):
        run = gamma("run", arm.scene.instruction, "--namespace", graph.namespace)
    assert (run.returncode, arm.commands, arm.gripper.requests) == (1, [], [])
    assert "  => pick up the" in run.stdout
    assert all(cause in run.stdout for cause in ["initial scene: ", "the executor failed 3 times", *causes]), run.stdout


def test_nothing_moves_until_the_operator_ends_the_demonstration(start_arm):
    with start_arm(swing()) as (_, arm, _):
        episodes = arm.client.listen(Episode, "gamma/episode")
        arm.client.send_goal(arm.scene.instruction, demonstration=True)
        wait_for(lambda: episodes and episodes[-1].ticks > 2, "some ticks")
        assert arm.commands == []
        arm.client.call(Trigger, "gamma/start_execution")
        arm.await_motion()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ([], "never driven on a guess; set `robot`"),
        (["robot:=robotiq_2f_85"], "has no `arm`"),
        (["robot:=ur5e_robotiq"], "the robot file lists 6 joints, and the embodiment has 7"),
        (["robot:=panda", "embodiment:=pi05_driod"], "did you mean `pi05_droid`"),
        (["robot:=panda", "policy_url:=localhost:8000"], "like ws://HOST:8000"),
        (["robot:=panda", "wrist_image_topic:=''"], "set `wrist_image_topic`, or `black_cameras: wrist`"),
        (["robot:=panda", "black_cameras:=front"], "the memory reads it"),
        (["robot:=panda", "camera_topics:=side"], "takes NAME=TOPIC"),
        (["robot:=panda", "speed_scale:=25"], "`speed_scale` takes 0.01 to 1"),
    ],
)
def test_a_set_up_that_cannot_work_is_refused_at_the_start(settings, cause):
    run = gamma(
        "node",
        "executor",
        "--ros-args",
        "-r",
        f"__ns:=/test_{os.getpid()}",
        *[it for one in settings for it in ("-p", one)],
    )
    assert_refused(run, cause)

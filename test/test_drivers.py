"""The executor against stand-ins that keep the rules of ros2_control and of Franka's drivers."""

import signal
import subprocess
import time

import pytest
import yaml
from franka_msgs.action import Grasp, Move

from rig.arm import swing
from rig.client import result_of
from rig.episodes import ROOT, assert_refused, gamma
from rig.graph import PATIENCE, wait_for
from tabletop.franka_hand import MAX_WIDTH, robot_file


def assert_nothing_is_sent(arm):
    """That nothing comes can only be seen by waiting."""
    since = time.time()
    time.sleep(1.5)
    assert arm.sent_after(since) == []


def test_a_controller_that_is_not_active_is_sent_nothing_and_one_that_stops_in_a_motion_latches(start_arm):
    with start_arm(swing()) as (graph, arm, _):
        arm.controller.set_active(False)
        # Longer than `state_max_age`.
        time.sleep(1.5)
        assert_refused(gamma("home", "--namespace", graph.namespace), "is not active")
        arm.begin()
        arm.await_hold("is not active")
        assert arm.commands == []

        arm.controller.set_active(True)
        arm.await_motion()
        arm.controller.set_active(False)
        # With the tests' long `state_max_age`, the arm may first be found blocked.
        wait_for(lambda: arm.statuses[-1][1].is_latched, "the latch")
        time.sleep(1.5)
        assert_refused(gamma("resume", "--namespace", graph.namespace), "recover the arm first")
        arm.controller.set_active(True)
        assert_nothing_is_sent(arm)

        place, resumed = list(arm.positions), time.time()
        assert gamma("resume", "--namespace", graph.namespace).returncode == 0
        arm.await_motion()
        assert list(arm.sent_after(resumed)[0].points[0].positions) == place


def test_joint_states_that_stop_in_a_motion_latch(start_arm):
    with start_arm(swing()) as (_, arm, _):
        arm.begin()
        arm.await_motion()
        arm.stalled.add("joints")
        arm.await_hold("the states of panda_joint1 were lost")
        arm.stalled.clear()
        assert_nothing_is_sent(arm)


def homed(arm, thing):
    """A Franka Hand that is open, around something of this width."""
    arm.finger_range = (thing / 2, MAX_WIDTH / 2)
    arm.finger = arm.finger_goal = MAX_WIDTH / 2


def test_a_franka_hand_keeps_pressing_what_it_grasps_and_opens_when_it_is_told_to(start_arm, tmp_path):
    with start_arm(swing(), robot=robot_file(tmp_path)) as (graph, arm, _):
        homed(arm, thing=0.04)
        goal = arm.begin()
        wait_for(lambda: arm.finger == pytest.approx(0.02), "the grasp")
        # The driver has then judged the grasp.
        time.sleep(1)
        assert arm.finger_goal == 0
        result_of(goal.cancel_goal_async())
        arm.await_hold("there is no goal")
        assert gamma("release", "--namespace", graph.namespace).stdout == "The fingers are open.\n"
        assert arm.finger == pytest.approx(0.039)
    grasp, move = arm.gripper.requests
    assert (type(grasp), grasp.force, type(move)) == (Grasp.Goal, 20, Move.Goal)


def test_a_franka_hand_that_cannot_open_says_so(start_arm, tmp_path):
    with start_arm(swing(), robot=robot_file(tmp_path)) as (graph, _, _):
        assert_refused(gamma("release", "--namespace", graph.namespace), "the fingers stay 6.0 cm apart")


def test_an_open_franka_hand_is_not_shut_through_its_gripper_command(start_arm, tmp_path):
    robot = yaml.safe_load((ROOT / "config/robots/panda.yaml").read_text())
    robot["arm"]["gripper_action"]["name"] = "franka_gripper/gripper_action"
    (tmp_path / "robot.yaml").write_text(yaml.safe_dump(robot))
    with start_arm(swing(), robot=str(tmp_path / "robot.yaml")) as (graph, arm, _):
        homed(arm, thing=0)
        assert gamma("release", "--namespace", graph.namespace).returncode == 0
        assert arm.finger == MAX_WIDTH / 2


def test_home_does_not_wait_for_an_executor_that_was_killed(start_arm):
    with start_arm(swing(), speed_scale=0.02) as (graph, arm, _):
        command = ["gamma", "home", "--namespace", graph.namespace]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as home:
            try:
                wait_for(lambda: arm.commands, "the way home")
                graph.kill("executor")
                _, said = home.communicate(timeout=PATIENCE)
            finally:
                home.send_signal(signal.SIGKILL)
    assert (home.returncode, "the executor has gone silent" in said) == (2, True), said


def controllers(name):
    file = yaml.safe_load((ROOT / f"config/controllers/{name}.yaml").read_text())
    return {node.removeprefix("/**/"): it["ros__parameters"] for node, it in file.items()}


@pytest.mark.parametrize(("robot", "file"), [("fr3", "fr3"), ("fr3_robotiq", "fr3"), ("ur5e_robotiq", "ur5e_robotiq")])
def test_each_arms_controller_has_its_joints_starts_from_its_last_command_and_does_not_push_for_ever(robot, file):
    arm = yaml.safe_load((ROOT / f"config/robots/{robot}.yaml").read_text())["arm"]
    controller = controllers(file)[arm["trajectory_topic"].removesuffix("/joint_trajectory")]
    assert controller["joints"] == list(arm["joints"])
    assert controller["interpolate_from_desired_state"]
    assert 0 < controller["cmd_timeout"] <= 1


@pytest.mark.parametrize("file", ["robotiq", "ur5e_robotiq"])
def test_a_robotiqs_effort_goes_to_the_interface_that_its_driver_exports(file):
    controller = controllers(file)["robotiq_gripper_controller"]
    assert controller["max_effort_interface"] == f"{controller['joint']}/set_gripper_max_effort"

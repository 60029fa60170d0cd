"""`gamma doctor` finds each set-up that would go wrong, and passes one that would not."""

import array
import threading

import numpy as np
import pytest
import rclpy
import yaml
from geometry_msgs.msg import TransformStamped
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage
from websockets.sync.server import serve

from rig.arm import LIMITS
from rig.client import LATCHED
from rig.episodes import ROOT, gamma
from rig.graph import Graph
from tabletop.driver import header


@pytest.fixture
def bench(start_arm):
    """The arm, and what runs the doctor on it."""
    with start_arm(lambda _: np.zeros((200, 8))) as (graph, arm, _):
        graph.processes["executor"].terminate()
        graph.processes["executor"].wait()
        files = ["--params-file", graph.folder / "params.yaml"]
        yield arm, lambda *settings: gamma("doctor", "--namespace", graph.namespace, *files, *settings)


def add_node(arm, name, **parameters):
    node = rclpy.create_node(name, namespace=arm.client.node.get_namespace(), context=arm.client.context)
    node.declare_parameters("", list(parameters.items()))
    arm.client.executor.add_node(node)
    return node


def add_geometry(arm, depth_size, parents):
    """The cameras' calibrations, their poses on `parents`, and depth."""
    node, frames = arm.client.node, ["camera", "wrist_camera"]
    mounts = [
        TransformStamped(header=header(0, parent), child_frame_id=it)
        for it, parent in zip(frames, parents, strict=True)
    ]
    node.create_publisher(TFMessage, "/tf_static", LATCHED).publish(TFMessage(transforms=mounts))
    infos = {it: node.create_publisher(CameraInfo, f"{it}/camera_info", 1) for it in frames}
    depths = node.create_publisher(Image, "camera/aligned_depth/image_raw", 1)

    def publish():
        now = node.get_clock().now().nanoseconds
        for frame, topic in infos.items():
            topic.publish(CameraInfo(header=header(now, frame), height=8, width=8, k=[9.0, 0, 4, 0, 9, 4, 0, 0, 1]))
        layout = {"height": depth_size, "width": depth_size, "encoding": "16UC1", "step": 2 * depth_size}
        depths.publish(Image(header=header(now), data=array.array("B", bytes(2 * depth_size**2)), **layout))

    node.create_timer(0.2, publish)


def assert_found(run, findings):
    assert run.returncode == 1, run.stderr
    assert [it for it in findings if it not in run.stdout] == [], run.stdout


def test_a_sound_set_up_passes(bench):
    arm, doctor = bench
    add_node(arm, "joint_trajectory_controller", joints=list(LIMITS), cmd_timeout=0.5)
    add_geometry(arm, 8, ["link0", "panda_hand"])
    lines = doctor("baton:=true").stdout.splitlines()
    # A busy machine may have gaps in its frames.
    assert [line for line in lines if not line.startswith("ok") and "with gaps of" not in line] == []
    assert len(lines) == 19
    assert "reliable at " in lines[0]
    assert "ok    joint_trajectory_controller/joint_trajectory: its controller is active" in lines


def test_what_is_missing_has_a_remedy_and_what_only_baton_needs_is_a_note(bench):
    arm, doctor = bench
    arm.stalled.add("wrist_camera")
    findings = [
        "FAIL  joint_states (image_topic): it is a sensor_msgs/msg/JointState; set `image_topic`",
        "FAIL  wrist_camera/image_raw (wrist_image_topic): it has a publisher, but messages do not come",
        "FAIL  joint names: nothing reports fr3_joint1",
        "FAIL  robot_description: the robot file's hand link `fr3_link8` is not in the URDF",
        "FAIL  gamma_arm_controller/joint_trajectory: no controller subscribes",
        "FAIL  robotiq/robotiq_gripper_controller/gripper_cmd: nothing serves it",
        "FAIL  the policy's gripper: the policy was trained with a Franka Hand, and this robot has a Robotiq 2F-85",
        "FAIL  policy: the policy's actions have 8 numbers, and the embodiment's have 7",
        "note  depth, for Baton: no depth image has come",
    ]
    assert_found(doctor("robot:=fr3_robotiq", "embodiment:=pi05_libero", "image_topic:=joint_states"), findings)


def test_drivers_that_are_there_and_would_do_the_wrong_thing_are_found(bench, tmp_path):
    arm, doctor = bench
    robot = yaml.safe_load((ROOT / "config/robots/panda.yaml").read_text())
    robot["arm"]["gripper_action"]["name"] = "franka_gripper/gripper_action"
    (tmp_path / "robot.yaml").write_text(yaml.safe_dump(robot))
    arm.controller.set_active(False)
    add_node(arm, "joint_trajectory_controller", joints=["rail", *LIMITS], cmd_timeout=0.0)
    add_node(arm, "joint_state_publisher").create_publisher(JointState, "joint_states", 1)
    arm.client.node.create_publisher(String, "robot_description", LATCHED).publish(String(data="<robot name='hand'/>"))
    findings = [
        "FAIL  joint_trajectory_controller/joint_trajectory: its controller is not active",
        "FAIL  the controller's joints: it drives rail, panda_joint1",
        "note  the controller's cmd_timeout: it is not set",
        "FAIL  franka_gripper/gripper_action: through this action a Franka Hand drops",
        "joint_states: joint_state_publisher stamps it anew",
        "FAIL  robot_description: 2 different ones are published",
        "FAIL  camera/image_raw: it is both the front and the wrist camera",
    ]
    assert_found(doctor(f"robot:={tmp_path}/robot.yaml", "wrist_image_topic:=camera/image_raw"), findings)


def test_an_ignored_effort_bad_geometry_missing_words_and_a_bad_bag_folder_are_found(bench, tmp_path, cups_pack):
    arm, doctor = bench
    robot = yaml.safe_load((ROOT / "config/robots/panda.yaml").read_text())
    robot["gripper"]["joints"] = ["robotiq_85_left_knuckle_joint"]
    (tmp_path / "robot.yaml").write_text(yaml.safe_dump(robot))
    add_node(arm, "gripper_controller", max_effort_interface="")
    add_geometry(arm, 4, ["camera_link", "panda_hand"])
    pack = yaml.safe_load((cups_pack / "pack.yaml").read_text())
    for sentence in pack["sentences"].values():
        sentence.pop("words", None)
    (cups_pack / "pack.yaml").write_text(yaml.safe_dump(pack, sort_keys=False))
    findings = [
        "FAIL  the gripper's effort: its controller has no `max_effort_interface`",
        "FAIL  the front camera's calibration and pose, for Baton: nothing on /tf, on /tf_static or in the URDF leads",
        "the camera of `wrist_camera_info_topic` is rectified, and its CameraInfo has no `p`",
        "FAIL  depth, for Baton: the depth image has another size",
        "FAIL  the pack's words: this policy reads no points; give these sentences some `words`: ",
        f"FAIL  bag_folder: cannot write in {tmp_path}/robot.yaml/bags",
    ]
    settings = ["baton:=true", "rectified:=wrist", "embodiment:=pi05_libero", f"pack:={cups_pack}"]
    assert_found(
        doctor(*settings, f"robot:={tmp_path}/robot.yaml", f"bag_folder:={tmp_path}/robot.yaml/bags"), findings
    )


def test_with_nothing_running_it_names_the_policy_and_the_weights(tmp_path):
    with serve(print, "127.0.0.1", 0) as server:
        url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
    settings = ["arm:=fr3", f"policy_url:={url}", "detector:=sam3", f"sam3_model:={tmp_path}", "device:=cpu"]
    run = gamma("doctor", "--namespace", Graph.new_namespace(), *settings)
    for finding in [
        "(image_topic): nothing publishes it",
        "franka/joint_states (joint_topic): nothing publishes it",
        "load_gripper:=true",
        "no policy server answers",
        "has no config.json",
        "writer node's pack, weights and device: it starts",
    ]:
        assert finding in run.stdout, run.stdout + run.stderr

"""Plays a bag into a memory graph of its own, under simulated time. Recorded outputs come under `recorded/`."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

import yaml
from ament_index_python.packages import get_package_prefix, get_package_share_directory
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    IncludeLaunchDescription,
    LogInfo,
    OpaqueFunction,
    Shutdown,
)
from launch.launch_description_sources import PythonLaunchDescriptionSource

REPLAYS = f"{os.environ.get('ROS_HOME') or '~/.ros'}/gamma/replays"
# Those of `gamma play`.
FLAGS = {
    "instruction": "What the robot was told to do, if gamma did not record the bag",
    "execution_start": "When the demonstration ends, in seconds from the first image",
    "speed": "For a video: how many times faster than real time it was saved",
    "rate": "How fast to play, where 1 is real time",
    "bag_image_topic": "The camera, if the bag has several",
    "bag_joint_topic": "The joint states, if the bag has several",
    "bag_pose_topic": "The hand's pose, if the bag has several",
    "bag_detections_topic": "The detections to play, with detector:=topic",
}


def sets_pack(parameters: object) -> bool:
    return isinstance(parameters, dict) and ("pack" in parameters or any(map(sets_pack, parameters.values())))


def names_a_pack(given: Mapping[str, str]) -> bool:
    files = [Path(given[name]).expanduser() for name in ("preset", "params_file") if given.get(name)]
    return "pack" in given or any(sets_pack(yaml.safe_load(file.read_bytes())) for file in files)


def recorded_pack(gamma: Path, bag: Path) -> str:
    """Empty for a bag that gamma did not record."""
    found = subprocess.run([gamma, "pack", "of", "--", bag], capture_output=True, text=True, check=False)
    if found.returncode != 0:
        raise ValueError(f"{found.stderr.strip()}\nA replay needs the bag and its pack, or another with pack:=")
    return found.stdout.strip()


def replay(context: LaunchContext) -> list[Action]:
    given, share = context.launch_configurations, Path(get_package_share_directory("gamma_ros"))
    flags = [f"--{name.removeprefix('bag_').replace('_', '-')}={given[name]}" for name in FLAGS if given[name]]
    gamma, bag = Path(get_package_prefix("gamma_ros"), "lib/gamma_ros/gamma"), Path(given["bag"]).expanduser()
    play = [str(gamma), "play", f"--namespace={given['namespace']}", *flags, "--", str(bag)]
    # Whatever params_file says, these nodes read the played topics and none of a robot's.
    fixed = {
        "arm_preset": str(share / "params/replay.yaml"),
        "executor": "false",
        "image_topic": "camera/image_raw",
        "camera_info_topic": "camera/camera_info",
        "rectified": "none",
        "joint_topic": "joint_states",
        "gripper_topic": "",
        "pose_topic": "hand_pose",
        "detections_topic": "detections",
    }
    notes = []
    if not names_a_pack(given):
        if pack := recorded_pack(gamma, bag):
            fixed["pack"] = pack
        else:
            notes.append(LogInfo(msg="The bag names no pack, so the default is used. Name yours with pack:="))
    graph = PythonLaunchDescriptionSource(str(share / "launch/memory.launch.py"))
    return [
        *notes,
        IncludeLaunchDescription(graph, launch_arguments=fixed.items()),
        ExecuteProcess(cmd=play, output="screen", on_exit=Shutdown(reason="the bag has been played")),
    ]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("bag", description="A rosbag2 folder or file, or a video"),
            *(DeclareLaunchArgument(name, default_value="", description=text) for name, text in FLAGS.items()),
            DeclareLaunchArgument("namespace", default_value="/replay", description="One that no robot uses"),
            DeclareLaunchArgument("bank_file", default_value=f"{REPLAYS}/bank.sqlite"),
            DeclareLaunchArgument("bag_folder", default_value=REPLAYS),
            OpaqueFunction(function=replay),
        ]
    )

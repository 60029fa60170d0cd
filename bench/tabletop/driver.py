"""The ROS node of the simulated arm and its cameras. It offers only what real drivers do."""

import array
import time
from itertools import pairwise
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from rclpy.context import Context
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Header, String
from trajectory_msgs.msg import JointTrajectory

from tabletop.gripper import Gripper
from tabletop.panda import ARM_JOINTS, FINGER_JOINTS, Pixels
from tabletop.plant import Plant, State
from tabletop.trajectory import Point
from tabletop.urdf import robot_description


def header(stamp: int, frame: str = "") -> Any:
    return Header(stamp=Time(sec=stamp // 10**9, nanosec=stamp % 10**9), frame_id=frame)


def _seconds(stamp: Any) -> float:
    return float(stamp.sec + stamp.nanosec / 1e9)


def _points_of(message: Any, now: float) -> list[Point]:
    """Raises `ValueError` for what the trajectory controller rejects."""
    if sorted(message.joint_names) != ARM_JOINTS:
        raise ValueError(f"its joints are {message.joint_names}, not {ARM_JOINTS}")
    if not message.points:
        raise ValueError("it has no points")
    if any(len(point.positions) != 7 or len(point.velocities) not in (0, 7) for point in message.points):
        raise ValueError("a point lacks a value for some joint")
    order, start = np.argsort(message.joint_names), _seconds(message.header.stamp)
    points = [
        Point(
            (start or now) + _seconds(point.time_from_start),
            np.asarray(point.positions)[order],
            np.asarray(point.velocities)[order] if point.velocities else None,
        )
        for point in message.points
    ]
    if any(later.time <= earlier.time for earlier, later in pairwise(points)):
        raise ValueError("its times do not increase")
    if np.abs(message.points[-1].velocities).max(initial=0.0) > np.finfo(np.float32).eps:
        raise ValueError("it does not end at rest")
    if points[-1].time < now:
        raise ValueError("it ends in the past")
    return points


class Driver:
    def __init__(self, plant: Plant, cameras: list[str], namespace: str, context: Context) -> None:
        self._plant = plant
        self.node = node = Node("tabletop", namespace=namespace, context=context, start_parameter_services=False)
        self._joints = node.create_publisher(JointState, "joint_states", 50)
        self._cameras = {camera: node.create_publisher(Image, f"{camera}/image_raw", 5) for camera in cameras}
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        description = String(data=robot_description(plant.calibrated))
        node.create_publisher(String, "robot_description", latched).publish(description)
        node.create_subscription(JointTrajectory, "joint_trajectory_controller/joint_trajectory", self._follow, 1)
        self._gripper = Gripper(node, plant)

    def publish_state(self, state: State) -> None:
        values = {"position": array.array("d", state.positions), "velocity": array.array("d", state.velocities)}
        self._joints.publish(JointState(header=header(state.stamp), name=ARM_JOINTS + FINGER_JOINTS, **values))
        self._gripper.watch(float(state.positions[7]), float(state.velocities[7]))

    def publish_picture(self, camera: str, stamp: int, picture: Pixels) -> None:
        height, width, _ = picture.shape
        layout = {"height": height, "width": width, "encoding": "rgb8", "step": 3 * width}
        image = Image(header=header(stamp, camera), data=array.array("B", picture.tobytes()), **layout)
        self._cameras[camera].publish(image)

    def close(self) -> None:
        self._gripper.server.destroy()
        self.node.destroy_node()

    def _follow(self, message: Any) -> None:
        try:
            self._plant.follow(_points_of(message, time.time()))
        except ValueError as fault:
            self.node.get_logger().error(f"a trajectory is rejected: {fault}", throttle_duration_sec=1.0)

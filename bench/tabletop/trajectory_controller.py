"""A stand-in for ros2_control's joint trajectory controller, with the rules of its source."""

import time
from itertools import pairwise
from typing import Any, Protocol

import numpy as np
from control_msgs.msg import JointTrajectoryControllerState
from rclpy.node import Node
from trajectory_msgs.msg import JointTrajectory

from tabletop.trajectory import Point

NAME = "joint_trajectory_controller"


class Joints(Protocol):
    def follow(self, points: list[Point]) -> None:
        """They stay at the last point for ever, and push against whatever keeps them from it."""

    def hold(self) -> None:
        """They stay where they are."""


def _seconds(stamp: Any) -> float:
    return float(stamp.sec + stamp.nanosec / 1e9)


def _points_of(message: Any, joints: list[str], now: float) -> list[Point]:
    """Raises `ValueError` for what the trajectory controller rejects."""
    if sorted(message.joint_names) != sorted(joints):
        raise ValueError(f"its joints are {message.joint_names}, not {joints}")
    if not message.points:
        raise ValueError("it has no points")
    if any(
        len(point.positions) != len(joints) or len(point.velocities) not in (0, len(joints)) for point in message.points
    ):
        raise ValueError("a point lacks a value for some joint")
    order, start = [message.joint_names.index(joint) for joint in joints], _seconds(message.header.stamp)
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


class TrajectoryController:
    """It subscribes even while it is inactive. It then drops what it is sent, and publishes no state."""

    def __init__(self, node: Node, names: list[str], joints: Joints) -> None:
        self._node, self._names, self._joints = node, names, joints
        self._is_active = True
        # It is slow to make, and a client reads only its header.
        self._state = JointTrajectoryControllerState()
        self._states = node.create_publisher(JointTrajectoryControllerState, f"{NAME}/controller_state", 50)
        node.create_subscription(JointTrajectory, f"{NAME}/joint_trajectory", self._take, 1)

    def set_active(self, is_active: bool) -> None:
        if is_active != self._is_active:
            self._is_active = is_active
            self._joints.hold()

    def update(self, header: Any) -> None:
        if self._is_active:
            self._state.header = header
            self._states.publish(self._state)

    def _take(self, message: Any) -> None:
        try:
            points = _points_of(message, self._names, time.time())
        except ValueError as fault:
            self._node.get_logger().error(f"a trajectory is rejected: {fault}", throttle_duration_sec=1.0)
            return
        if self._is_active:
            self._joints.follow(points)

"""The gripper's action, as Franka's driver offers it."""

import threading
from typing import Any

from control_msgs.action import GripperCommand
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.node import Node
from rclpy.task import Future

from tabletop.panda import FINGER_OPEN
from tabletop.plant import Plant

TOLERANCE, STILL_SPEED, STILL_TICKS_TO_STALL = 0.001, 0.003, 10


class Gripper:
    """A position is half the width. Fingers that stall short of it keep squeezing, and the goal aborts."""

    def __init__(self, node: Node, plant: Plant) -> None:
        self._node, self._plant = node, plant
        self._lock = threading.Lock()
        self._goal: Any = None
        self._ended = Future()
        self._still_ticks = 0
        self._position = FINGER_OPEN
        self.server = ActionServer(
            node,
            GripperCommand,
            "gripper_controller/gripper_cmd",
            self._execute,
            goal_callback=self._vet,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )

    def watch(self, position: float, speed: float) -> None:
        """Called at each tick, with one finger's state."""
        with self._lock:
            self._position = position
            if self._goal is None:
                return
            self._still_ticks = self._still_ticks + 1 if abs(speed) < STILL_SPEED else 0
            if self._goal.is_cancel_requested:
                self._plant.stop_fingers()
                self._end("cancelled")
            elif abs(position - self._goal.request.command.position) < TOLERANCE:
                self._end("reached")
            elif self._still_ticks >= STILL_TICKS_TO_STALL:
                self._end("stalled")

    def _vet(self, request: Any) -> Any:
        return GoalResponse.ACCEPT if 0.0 <= request.command.position <= FINGER_OPEN + 1e-6 else GoalResponse.REJECT

    def _end(self, how: str) -> None:
        self._goal = None
        self._ended.set_result(how)
        self._node.executor.wake()

    async def _execute(self, goal: Any) -> Any:
        ended = Future(executor=self._node.executor)
        with self._lock:
            if self._goal is not None:
                self._end("replaced")
            self._goal, self._ended, self._still_ticks = goal, ended, 0
            self._plant.drive_fingers(goal.request.command.position)
        how = await ended
        {"reached": goal.succeed, "cancelled": goal.canceled}.get(how, goal.abort)()
        return GripperCommand.Result(position=self._position, stalled=how == "stalled", reached_goal=how == "reached")

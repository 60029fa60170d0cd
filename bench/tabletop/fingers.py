"""The goals of a gripper's actions, one at a time, and how each ends."""

import threading
from collections.abc import Awaitable, Callable
from enum import Enum, auto
from typing import Any, Protocol

from rclpy.action import ActionServer, CancelResponse
from rclpy.node import Node
from rclpy.task import Future

from tabletop.panda import FINGER_OPEN

TOLERANCE, STILL_SPEED, STILL_TICKS_TO_STALL = 0.001, 0.003, 10


class Fingers(Protocol):
    def drive_fingers(self, position: float) -> None:
        """A position is half the width. Fingers that meet something on their way squeeze it."""

    def stop_fingers(self) -> None:
        """They stay where they are, and squeeze no more."""


class Ending(Enum):
    REACHED = auto()
    STALLED = auto()
    CANCELED = auto()
    REPLACED = auto()


class FingerGoals:
    def __init__(self, node: Node, fingers: Fingers) -> None:
        self._node, self.fingers = node, fingers
        self._lock = threading.Lock()
        self._goal: Any = None
        self._ended = Future()
        self._still_ticks = 0
        self._target = self.position = FINGER_OPEN
        self.requests: list[Any] = []
        self.cancels: list[Any] = []

    def serve(self, kind: Any, name: str, execute: Callable[[Any], Awaitable[Any]]) -> ActionServer:
        """It accepts every goal, and every request to cancel one."""

        async def note_and_execute(goal: Any) -> Any:
            self.requests.append(goal.request)
            return await execute(goal)

        def cancel(goal: Any) -> Any:
            self.cancels.append(goal)
            return CancelResponse.ACCEPT

        return ActionServer(self._node, kind, name, note_and_execute, cancel_callback=cancel)

    async def drive(self, goal: Any, position: float) -> Ending:
        ended = Future(executor=self._node.executor)
        with self._lock:
            if self._goal is not None:
                self._end(Ending.REPLACED)
            self._goal, self._target, self._ended, self._still_ticks = goal, position, ended, 0
            self.fingers.drive_fingers(position)
        return Ending(await ended)

    def watch(self, position: float, speed: float) -> None:
        """Called at each tick, with one finger's state."""
        with self._lock:
            self.position = position
            if self._goal is None:
                return
            self._still_ticks = self._still_ticks + 1 if abs(speed) < STILL_SPEED else 0
            if self._goal.is_cancel_requested:
                self.fingers.stop_fingers()
                self._end(Ending.CANCELED)
            elif abs(position - self._target) < TOLERANCE:
                self._end(Ending.REACHED)
            elif self._still_ticks >= STILL_TICKS_TO_STALL:
                self._end(Ending.STALLED)

    def _end(self, ending: Ending) -> None:
        self._goal = None
        self._ended.set_result(ending)
        self._node.executor.wake()


def finish(goal: Any, has_succeeded: bool) -> None:
    if goal.is_cancel_requested:
        goal.canceled()
    elif has_succeeded:
        goal.succeed()
    else:
        goal.abort()

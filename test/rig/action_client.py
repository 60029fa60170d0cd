"""An action client that one thread may call while another spins."""

import threading
from typing import Any

import rclpy.action


class ActionClient(rclpy.action.ActionClient):  # type: ignore[misc]
    """rclpy's notes a request only after it has sent it, and drops an answer that comes in between."""

    def __init__(self, node: Any, kind: Any, name: str) -> None:
        self._sending = threading.Lock()
        super().__init__(node, kind, name)

    def take_data(self) -> Any:
        with self._sending:
            return super().take_data()

    def send_goal_async(self, goal: Any) -> Any:
        with self._sending:
            return super().send_goal_async(goal)

    def _cancel_goal_async(self, goal_handle: Any) -> Any:
        with self._sending:
            return super()._cancel_goal_async(goal_handle)

    def _get_result_async(self, goal_handle: Any) -> Any:
        with self._sending:
            return super()._get_result_async(goal_handle)

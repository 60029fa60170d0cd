"""The connection to one graph. It is spun from Qt's own thread, so every callback may touch a widget."""

import math
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import rclpy
from action_msgs.srv import CancelGoal
from gamma_ros.action import RunEpisode
from gamma_ros.msg import ArmStatus, Episode, Overview
from gamma_ros.srv import Answer, Say
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_srvs.srv import Trigger

# Only a graph's monitor publishes this, and the plug-in does not subscribe to it.
LANDMARK = "/gamma/view/summary"
# Each service's type, and the node that serves it.
SERVICES = {
    "plan": (Say, "conductor"),
    "say": (Say, "conductor"),
    "answer": (Answer, "conductor"),
    "confirm": (Trigger, "conductor"),
    "start_execution": (Trigger, "conductor"),
    "run_episode/_action/cancel_goal": (CancelGoal, "conductor"),
    "stop": (Trigger, "executor"),
    "resume": (Trigger, "executor"),
}
# In seconds. What the operator says is answered a tick later, and a model's tick may be slow.
PATIENCE = 10
# The conductor waits a minute for a model's plan.
PLAN_PATIENCE = 70
# More than come between two spins.
CALLBACKS_A_SPIN = 4

# Takes whether a request succeeded, and what the graph said of it.
Reply = Callable[[bool, str], None]


@dataclass
class Pending:
    future: Any
    server: str
    began: float
    patience: float
    done: Callable[[Any], None]
    reply: Reply


class Link:
    def __init__(self, context: Any, namespace: str, on_overview: Callable[[Any], None]) -> None:
        name = f"gamma_rqt_{uuid.uuid4().hex[:8]}"
        self.namespace = namespace
        self._node = rclpy.create_node(
            name, context=context, namespace=namespace, use_global_arguments=False, start_parameter_services=False
        )
        self._arm: Any = None
        self._node.create_subscription(Overview, "gamma/view/overview", on_overview, 1)
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._node.create_subscription(ArmStatus, "gamma/arm", self._hear_arm, latched)
        self._clients = {name: self._node.create_client(kind, f"gamma/{name}") for name, (kind, _) in SERVICES.items()}
        self._episodes = ActionClient(self._node, RunEpisode, "gamma/run_episode")
        self._pending: list[Pending] = []
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self._node)

    def close(self) -> None:
        """An episode that was started here goes on."""
        self._executor.shutdown()
        self._episodes.destroy()
        self._node.destroy_node()

    def spin(self) -> None:
        for _ in range(CALLBACKS_A_SPIN):
            self._executor.spin_once(timeout_sec=0)
        waiting, self._pending = self._pending, []
        for pending in waiting:
            if pending.future.done():
                pending.done(pending.future.result())
            elif time.monotonic() > pending.began + pending.patience:
                pending.reply(False, f"The {pending.server} has not answered in {pending.patience} s.")
            else:
                self._pending.append(pending)

    def graphs(self) -> list[str]:
        """The namespace of each graph that is up."""
        topics = [name for name, _ in self._node.get_topic_names_and_types() if name.endswith(LANDMARK)]
        return sorted(topic.removesuffix(LANDMARK) or "/" for topic in topics if self._node.count_publishers(topic))

    def arm(self) -> Any:
        """The executor's status. None while there is no executor."""
        return self._arm if self._clients["stop"].service_is_ready() else None

    def _hear_arm(self, status: Any) -> None:
        self._arm = status

    def call(self, service: str, reply: Reply, **fields: object) -> None:
        self._request(service, fields, lambda response: reply(response.success, response.message), reply)

    def read_back(self, text: str, done: Callable[[Any], None], reply: Reply) -> None:
        """`done` takes the conductor's response, and `reply` the reason why there is none."""
        self._request("plan", {"text": text}, done, reply)

    def cancel(self, reply: Reply) -> None:
        """An empty request cancels every goal, and so an episode that another client has started too."""

        def done(response: Any) -> None:
            is_canceled = bool(response.goals_canceling)
            reply(is_canceled, "" if is_canceled else "no episode is running")

        self._request("run_episode/_action/cancel_goal", {}, done, reply)

    def start(self, instruction: str, has_demonstration: bool, reply: Reply) -> None:
        def refused(result: Any) -> None:
            if result.result.episode.outcome == Episode.OUTCOME_REFUSED:
                reply(False, result.result.episode.reason)

        def accepted(goal: Any) -> None:
            reply(goal.accepted, "")
            # A goal that cannot start is accepted too, as only its result can say why.
            if goal.accepted:
                self._await(goal.get_result_async(), "conductor", math.inf, refused, reply)

        if self._episodes.server_is_ready():
            goal = RunEpisode.Goal(instruction=instruction, demonstration=has_demonstration)
            self._await(self._episodes.send_goal_async(goal), "conductor", PATIENCE, accepted, reply)
        else:
            reply(False, f"No conductor is found in {self.namespace}.")

    def _request(self, service: str, fields: dict[str, object], done: Callable[[Any], None], reply: Reply) -> None:
        """Nothing is kept for a server that may come later, when the request would no longer be meant."""
        kind, server = SERVICES[service]
        if self._clients[service].service_is_ready():
            future = self._clients[service].call_async(kind.Request(**fields))
            self._await(future, server, PLAN_PATIENCE if service == "plan" else PATIENCE, done, reply)
        else:
            reply(False, f"No {server} is found in {self.namespace}.")

    def _await(self, future: Any, server: str, patience: float, done: Callable[[Any], None], reply: Reply) -> None:
        self._pending.append(Pending(future, server, time.monotonic(), patience, done, reply))

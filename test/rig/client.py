"""An rclpy client of the graph: it sends goals, stands in for the robot's drivers, and listens."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from itertools import permutations
from pathlib import Path
from typing import Any

import rclpy
from builtin_interfaces.msg import Time
from gamma_ros.action import RunEpisode
from gamma_ros.msg import Health, Window
from rcl_interfaces.msg import Log
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message

from .action_client import ActionClient
from .episodes import CAMERA, SECOND, Episode, Record
from .graph import NODES, Graph, wait_for

RELIABLE = QoSProfile(depth=1000)
LATCHED = QoSProfile(depth=1000, durability=DurabilityPolicy.TRANSIENT_LOCAL)
BEST_EFFORT = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)
# In seconds: how far a fast playback may get ahead of the newest window, and how long it waits there. That is less
# than the tests' `frame_timeout`.
MOST_AHEAD, LONGEST_WAIT = 3, 2.5


def result_of(future: Any) -> Any:
    wait_for(future.done, "an answer")
    return future.result()


class Client:
    def __init__(self, namespace: str) -> None:
        self.context = rclpy.Context()
        rclpy.init(context=self.context)
        self.node = rclpy.create_node("client", namespace=namespace, context=self.context)
        self.episodes = ActionClient(self.node, RunEpisode, "gamma/run_episode")
        self.publishers: dict[str, Any] = {}
        self.newest_window, self.is_grounding = b"", False
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)
        self.is_open = True
        self.spinner = threading.Thread(target=self.spin, daemon=True)
        self.spinner.start()

    def spin(self) -> None:
        while self.is_open:
            self.executor.spin_once(timeout_sec=0.1)

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.is_open = False
        self.spinner.join()
        self.executor.shutdown()
        self.episodes.destroy()
        self.node.destroy_node()
        rclpy.shutdown(context=self.context)

    def listen(self, kind: Any, topic: str, qos: QoSProfile = LATCHED) -> list[Any]:
        """A list that grows as messages come."""
        heard: list[Any] = []
        self.node.create_subscription(kind, topic, lambda message: heard.append(message), qos)
        return heard

    def call(self, kind: Any, name: str, **request: object) -> Any:
        service = self.node.create_client(kind, name)
        wait_for(service.service_is_ready, name)
        return result_of(service.call_async(kind.Request(**request)))

    def await_nodes(self, names: list[str] = NODES) -> None:
        """Until this client hears each, and they hear one another.

        Two nodes may discover each other seconds after this client has. In an episode that began meanwhile, the
        recorder would miss messages, and the executor would take itself for respawned.
        """
        beats, logs = self.listen(Health, "gamma/health", RELIABLE), self.listen(Log, "/rosout")
        wait_for(lambda: set(names) <= {beat.node for beat in beats}, "every node's heartbeat")
        prefix = self.node.get_namespace().strip("/").replace("/", ".")
        expected = {(f"{prefix}.{name}", f"hears {peer}") for name, peer in permutations(names, 2)}

        def unsaid() -> set[tuple[str, str]]:
            return expected - {(log.name, log.msg) for log in logs}

        try:
            wait_for(lambda: not unsaid(), "the nodes to hear one another")
        except AssertionError as failure:
            raise AssertionError(f"{failure}; /rosout lacks {sorted(unsaid())}") from None

    def connect(self, episode: Episode, camera_qos: QoSProfile = RELIABLE) -> None:
        if not self.publishers:
            self.node.create_subscription(Window, "gamma/window", self.hear_window, 1, raw=True)
            self.node.create_subscription(Health, "gamma/health", self.hear_health, RELIABLE)
        for topic, name in {record.topic: record.message.__msgtype__ for record in episode.records}.items():
            package, _, kind = name.split("/")
            qos = camera_qos if topic == CAMERA else LATCHED if topic == "/robot_description" else RELIABLE
            if topic not in self.publishers:
                kind = getattr(import_module(f"{package}.msg"), kind)
                self.publishers[topic] = self.node.create_publisher(kind, topic.lstrip("/"), qos)
        wait_for(lambda: all(it.get_subscription_count() for it in self.publishers.values()), "the subscriptions")
        # A subscriber learns of a match a moment after its publisher does.
        time.sleep(0.5)

    def send_goal(self, instruction: str, **fields: object) -> Any:
        wait_for(self.episodes.server_is_ready, "the conductor")
        self.newest_window = b""
        goal = RunEpisode.Goal(instruction=instruction, **fields)
        return result_of(self.episodes.send_goal_async(goal))

    def begin(self, episode: Episode) -> Any:
        self.connect(episode)
        start = episode.on(CAMERA)[0].stamp + round(episode.execution_start * SECOND)
        return self.send_goal(episode.instruction, execution_start=Time(sec=start // SECOND, nanosec=start % SECOND))

    def play(self, records: list[Record], rate: float = 4) -> None:
        """Faster than real time, it waits for the grounding node, which fails an episode that it falls far behind."""
        began, grounded = time.monotonic(), records[0].stamp if records else 0
        for record in records:
            data = record.to_cdr()
            if rate > 1 and record.stamp > grounded + MOST_AHEAD * SECOND:
                waited_from = time.monotonic()
                grounded = self.await_window(record.stamp - MOST_AHEAD * SECOND) or record.stamp
                began += time.monotonic() - waited_from
            time.sleep(max(0, began + (record.stamp - records[0].stamp) / SECOND / rate - time.monotonic()))
            self.publishers[record.topic].publish(data)

    def await_window(self, stamp: int) -> int | None:
        """The end of one that has reached this stamp. `None` if none comes, as when the episode is over."""
        deadline = time.monotonic() + LONGEST_WAIT
        while self.is_grounding and time.monotonic() < deadline:
            if (end := self.window_end()) >= stamp:
                return end
            time.sleep(0.02)
        return None

    def hear_window(self, window: bytes) -> None:
        """It is decoded only on demand, as the graph is busiest just now."""
        self.newest_window = window

    def window_end(self) -> int:
        end = deserialize_message(self.newest_window, Window).tick.end if self.newest_window else Time()
        return int(end.sec * SECOND + end.nanosec)

    def hear_health(self, health: Any) -> None:
        if health.node == "grounding":
            self.is_grounding = health.is_running and not health.fault

    def run(self, episode: Episode, rate: float = 4) -> Any:
        """The goal's status and result."""
        goal = self.begin(episode)
        self.play(episode.records, rate)
        return result_of(goal.get_result_async())


@contextmanager
def live(folder: Path, **parameters: object) -> Iterator[tuple[Graph, Client]]:
    with Graph(folder, **parameters) as graph, Client(graph.namespace) as client:
        for name in NODES:
            graph.start(name)
        client.await_nodes()
        yield graph, client

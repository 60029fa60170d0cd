"""An arm with no physics, a still scene and a scripted policy, around the real graph and its executor."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from control_msgs.action import GripperCommand, ParallelGripperCommand
from gamma_ros.msg import ArmStatus
from numpy.typing import NDArray
from rclpy.action import ActionServer, CancelResponse
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory

from tabletop.server import PolicyServer

from . import panda
from .client import LATCHED, RELIABLE, Client
from .episodes import CAMERA, ROOT, SECOND, Record, pixels_of, raw, recording
from .graph import Graph, wait_for

LIMITS = yaml.safe_load((ROOT / "config/robots/panda.yaml").read_text())["arm"]["joints"]
START = [0.0, 0.0, 0.0, -2.0, 0.0, 2.0, 0.8]
MEMORY = "grounding writer harness bank reasoner"

Numbers = NDArray[np.float64]
Policy = Callable[[dict[str, Any]], Numbers]


def seconds(stamp: Any) -> float:
    return float(stamp.sec + stamp.nanosec / SECOND)


def swing(speed: float = 0.3) -> Policy:
    """RoboMME's chunks, in which the last joint turns to and fro with the gripper closed."""
    direction = 1.0

    def infer(request: dict[str, Any]) -> Numbers:
        nonlocal direction
        at = request["observation/state"][6]
        direction = -np.sign(at) if abs(at) > 1.8 else direction
        return np.array([[*START[:6], at + direction * speed * step / 20, -1] for step in range(1, 21)])

    return infer


class Arm:
    """Its joints are wherever the last trajectory says, unless they are `blocked`."""

    def __init__(self, client: Client) -> None:
        self.client, node = client, client.node
        self.scene = recording("pick_and_place")
        self.pictures = dict.fromkeys(["camera", "wrist_camera"], pixels_of(self.scene.on(CAMERA)[0].message))
        self.positions, self.stalled, self.blocked = np.array(START), set[str](), False
        self.gripper_goals: list[Any] = []
        self.gripper_cancels: list[Any] = []
        self.commands = self.timed(JointTrajectory, "joint_trajectory_controller/joint_trajectory", RELIABLE)
        self.statuses = self.timed(ArmStatus, "gamma/arm", LATCHED)
        self.servers = [
            self.gripper(GripperCommand, "gripper_controller"),
            self.gripper(ParallelGripperCommand, "parallel"),
        ]
        self.cameras = {name: node.create_publisher(Image, f"{name}/image_raw", 5) for name in self.pictures}
        self.joints = node.create_publisher(JointState, "joint_states", 5)
        node.create_publisher(String, "robot_description", LATCHED).publish(String(data=panda.urdf()))
        self.closing = threading.Event()
        self.thread = threading.Thread(target=self.publish, daemon=True)
        self.thread.start()

    def timed(self, kind: Any, topic: str, qos: Any) -> list[tuple[float, Any]]:
        """Each message, with when it was published."""
        heard: list[tuple[float, Any]] = []

        def note(data: bytes, info: dict[str, int]) -> None:
            heard.append((info["source_timestamp"] / SECOND, deserialize_message(data, kind)))

        self.client.node.create_subscription(kind, topic, note, qos, raw=True)
        return heard

    def gripper(self, kind: Any, name: str) -> Any:
        def abort(goal: Any) -> Any:
            """As a Franka does when it closes on an object."""
            self.gripper_goals.append(goal.request.command)
            goal.abort()
            return kind.Result()

        def cancel(goal: Any) -> Any:
            self.gripper_cancels.append(goal)
            return CancelResponse.ACCEPT

        return ActionServer(self.client.node, kind, f"{name}/gripper_cmd", abort, cancel_callback=cancel)

    def publish(self) -> None:
        next_frame = 0
        while not self.closing.wait(0.02):
            now = time.time_ns()
            if self.commands and not self.blocked:
                command = self.commands[-1][1]
                times = [seconds(command.header.stamp) + seconds(it.time_from_start) for it in command.points]
                columns = np.array([it.positions for it in command.points]).T
                self.positions = np.array([np.interp(now / SECOND, times, column) for column in columns])
            if "joints" not in self.stalled:
                state = JointState(name=[*LIMITS, "panda_finger_joint1"], position=[*self.positions, 0.03])
                state.header.stamp.sec, state.header.stamp.nanosec = divmod(now, SECOND)
                self.joints.publish(state)
            if now >= next_frame:
                next_frame = now + SECOND // 10
                for name in self.cameras.keys() - self.stalled:
                    self.cameras[name].publish(Record(now, name, raw(now, self.pictures[name])).to_cdr())

    def close(self) -> None:
        self.closing.set()
        self.thread.join()

    def begin(self) -> Any:
        return self.client.send_goal(self.scene.instruction)

    def await_motion(self) -> None:
        count = len(self.commands)
        wait_for(lambda: any(abs(it.points[0].velocities[6]) > 0.1 for _, it in self.commands[count:]), "a motion")

    def await_hold(self, cause: str) -> float:
        """When it was published."""
        count = max(len(self.statuses) - 1, 0)
        return wait_for(lambda: next((at for at, it in self.statuses[count:] if cause in it.hold), None), cause)

    def sent_after(self, moment: float) -> list[Any]:
        return [command for at, command in self.commands if at > moment]

    def assert_within_limits(self, speed_scale: float = 0.25) -> None:
        low, high = np.array([it["position"] for it in LIMITS.values()]).T
        fastest, hardest = (
            np.array([it[key] for it in LIMITS.values()]) * (1 + 1e-6) for key in ("velocity", "acceleration")
        )
        for _, command in self.commands:
            times = np.array([[seconds(it.time_from_start)] for it in command.points])
            positions, velocities = (
                np.array([getattr(it, key) for it in command.points]) for key in ("positions", "velocities")
            )
            assert command.joint_names == list(LIMITS)
            assert times[-1] <= 0.3
            assert not velocities[-1].any()
            assert ((low <= positions) & (positions <= high)).all()
            assert (abs(velocities) <= speed_scale * fastest).all()
            assert (abs(np.diff(positions, axis=0)) <= speed_scale * fastest * np.diff(times, axis=0)).all()
            assert (abs(np.diff(velocities, axis=0)) <= hardest * np.diff(times, axis=0)).all()


@contextmanager
def driven(
    folder: Path, policy: Policy, latency: float = 0.05, **parameters: object
) -> Iterator[tuple[Graph, Arm, PolicyServer]]:
    with ExitStack() as stack:
        server = stack.enter_context(closing(PolicyServer(policy, latency)))
        settings = {
            "robot": "panda",
            "embodiment": "robomme",
            "enable_motion": True,
            "policy_url": server.url,
        } | parameters
        graph = Graph(folder, **settings)
        client = stack.enter_context(Client(graph.namespace))
        arm = stack.enter_context(closing(Arm(client)))
        stack.enter_context(graph)
        for name in (MEMORY, "conductor", "executor"):
            graph.start(name)
        client.await_nodes([*MEMORY.split(), "conductor", "executor"])
        arm.await_hold("there is no goal")
        yield graph, arm, server

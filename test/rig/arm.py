"""An arm with no physics, a still scene and a scripted policy, around the real graph and its executor."""

import gc
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from control_msgs.action import ParallelGripperCommand
from gamma_ros.msg import ArmStatus
from numpy.typing import NDArray
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory

from tabletop.driver import header
from tabletop.fingers import FingerGoals
from tabletop.franka_hand import FrankaHand
from tabletop.gripper_controller import GripperController
from tabletop.server import PolicyServer
from tabletop.trajectory import Point, Trajectory
from tabletop.trajectory_controller import TrajectoryController

from . import panda
from .client import LATCHED, RELIABLE, Client
from .episodes import CAMERA, ROOT, SECOND, Record, pixels_of, raw, recording
from .graph import Graph, wait_for
from .shared_memory import without_shared_memory

LIMITS = yaml.safe_load((ROOT / "config/robots/panda.yaml").read_text())["arm"]["joints"]
START = [0.0, 0.0, 0.0, -2.0, 0.0, 2.0, 0.8]
# In seconds, and in metres of one finger.
TICK, FINGER_STRIDE = 0.02, 0.002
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
    """Its joints are wherever their controller wants them, unless they are `blocked`."""

    def __init__(self, client: Client) -> None:
        self.client, node = client, client.node
        self.scene = recording("pick_and_place")
        self.pictures = dict.fromkeys(["camera", "wrist_camera"], pixels_of(self.scene.on(CAMERA)[0].message))
        self.positions, self.stalled, self.blocked = np.array(START), set[str](), False
        self.trajectory = Trajectory.holding(self.positions)
        self.finger = self.finger_goal = 0.03
        self.finger_range = (0.03, 0.03)
        """From where a finger meets something to where it is open."""
        self.controller = TrajectoryController(node, list(LIMITS), self)
        self.gripper = FingerGoals(node, self)
        self.commands = self.timed(JointTrajectory, "joint_trajectory_controller/joint_trajectory", RELIABLE)
        self.statuses = self.timed(ArmStatus, "gamma/arm", LATCHED)
        self.servers = [
            GripperController(self.gripper).server,
            GripperController(self.gripper, ParallelGripperCommand, "parallel").server,
            *FrankaHand(self.gripper).servers,
        ]
        self.cameras = {name: node.create_publisher(Image, f"{name}/image_raw", 5) for name in self.pictures}
        self.joints = node.create_publisher(JointState, "joint_states", 5)
        self.description = node.create_publisher(String, "robot_description", LATCHED)
        self.description.publish(String(data=panda.urdf()))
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

    def follow(self, points: list[Point]) -> None:
        now = time.time()
        self.trajectory = Trajectory(Point(now, *self.trajectory.sample(now)), points)

    def hold(self) -> None:
        self.trajectory = Trajectory.holding(self.positions)

    def drive_fingers(self, position: float) -> None:
        self.finger_goal = position

    def stop_fingers(self) -> None:
        self.finger_goal = self.finger

    def place(self, joint: int, position: float) -> None:
        """While nothing commands the arm."""
        self.trajectory = Trajectory.holding(np.where(np.arange(len(START)) == joint, position, self.positions))

    def add_camera(self, name: str, picture: Any) -> None:
        self.pictures[name] = picture
        self.cameras = self.cameras | {name: self.client.node.create_publisher(Image, f"{name}/image_raw", 5)}

    def move_fingers(self) -> None:
        way = float(np.clip(self.finger_goal, *self.finger_range)) - self.finger
        stride = float(np.clip(way, -FINGER_STRIDE, FINGER_STRIDE))
        self.finger += stride
        self.gripper.watch(self.finger, stride / TICK)

    def publish(self) -> None:
        next_frame = 0
        while not self.closing.wait(TICK):
            now = time.time_ns()
            if not self.blocked:
                self.positions, _ = self.trajectory.sample(now / SECOND)
            self.move_fingers()
            self.controller.update(header(now))
            if "joints" not in self.stalled:
                names, positions = [*LIMITS, "panda_finger_joint1"], [*self.positions, self.finger]
                self.joints.publish(JointState(header=header(now), name=names, position=positions))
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
    folder: Path,
    policy: Policy,
    latency: float = 0.05,
    is_recorded: bool = False,
    to_be_stopped: str = "",
    **parameters: object,
) -> Iterator[tuple[Graph, Arm, PolicyServer]]:
    """`to_be_stopped` is the node to which the test will send SIGSTOP."""
    with ExitStack() as stack:
        # A full collection in a large process would stop the joint states for long enough to pass for a reflex.
        gc.freeze()
        stack.callback(gc.unfreeze)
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
        processes = [MEMORY, "conductor", "executor"]
        if is_recorded:
            processes.append("recorder")
        for name in processes:
            graph.start(name, within=without_shared_memory(folder) if name == to_be_stopped else ())
        client.await_nodes(" ".join(processes).split())
        arm.await_hold("there is no goal")
        yield graph, arm, server

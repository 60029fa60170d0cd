"""The ROS node of the simulated arm and its cameras. It offers only what real drivers do."""

import array
from typing import Any

from builtin_interfaces.msg import Time
from rclpy.context import Context
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Header, String

from tabletop.fingers import FingerGoals
from tabletop.franka_hand import FrankaHand
from tabletop.gripper_controller import GripperController
from tabletop.panda import ARM_JOINTS, FINGER_JOINTS, Pixels
from tabletop.plant import Plant, State
from tabletop.trajectory_controller import TrajectoryController
from tabletop.urdf import robot_description

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def header(stamp: int, frame: str = "") -> Any:
    return Header(stamp=Time(sec=stamp // 10**9, nanosec=stamp % 10**9), frame_id=frame)


class Driver:
    def __init__(self, plant: Plant, cameras: list[str], namespace: str, context: Context) -> None:
        self._plant = plant
        self.node = node = Node("tabletop", namespace=namespace, context=context, start_parameter_services=False)
        self._joints = node.create_publisher(JointState, "joint_states", 50)
        self._cameras = {camera: node.create_publisher(Image, f"{camera}/image_raw", 5) for camera in cameras}
        description = String(data=robot_description(plant.calibrated))
        node.create_publisher(String, "robot_description", LATCHED).publish(description)
        self._controller = TrajectoryController(node, ARM_JOINTS, plant)
        # The fingers can be driven in both ways that real ones are.
        self._fingers = FingerGoals(node, plant)
        self._servers = [GripperController(self._fingers).server, *FrankaHand(self._fingers).servers]

    def publish_state(self, state: State) -> None:
        self._fingers.watch(float(state.positions[7]), float(state.velocities[7]))
        # In a reflex Franka's hardware interface fails, which deactivates each of its controllers and broadcasters.
        self._controller.set_active(not state.is_in_reflex)
        if state.is_in_reflex:
            return
        values = {"position": array.array("d", state.positions), "velocity": array.array("d", state.velocities)}
        self._joints.publish(JointState(header=header(state.stamp), name=ARM_JOINTS + FINGER_JOINTS, **values))
        self._controller.update(header(state.stamp))

    def publish_picture(self, camera: str, stamp: int, picture: Pixels) -> None:
        height, width, _ = picture.shape
        layout = {"height": height, "width": width, "encoding": "rgb8", "step": 3 * width}
        image = Image(header=header(stamp, camera), data=array.array("B", picture.tobytes()), **layout)
        self._cameras[camera].publish(image)

    def close(self) -> None:
        for server in self._servers:
            server.destroy()
        self.node.destroy_node()

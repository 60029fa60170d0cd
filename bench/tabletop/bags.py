"""A bag of what the driver would publish, written without ROS."""

from pathlib import Path
from typing import Any

import numpy as np
from rosbags.interfaces import Connection
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from tabletop.panda import ARM_JOINTS, FINGER_JOINTS, Pixels
from tabletop.scene import Scene
from tabletop.urdf import robot_description

TYPES = get_typestore(Stores.ROS2_JAZZY)
SECOND = 10**9


def _message(kind: str, /, **fields: Any) -> Any:
    return TYPES.types[kind.replace("/", "/msg/")](**fields)


class Bag:
    def __init__(self, path: Path, scene: Scene) -> None:
        self._scene = scene
        self._connections: dict[str, Connection] = {}
        self._writer = Writer(path, version=8, storage_plugin=StoragePlugin.MCAP)
        self._writer.open()
        self._write("/robot_description", _message("std_msgs/String", data=robot_description(scene.model)))

    def add_joints(self) -> None:
        state = {"position": self._scene.positions, "velocity": self._scene.velocities, "effort": np.zeros(0)}
        joints = _message("sensor_msgs/JointState", header=self._header(), name=ARM_JOINTS + FINGER_JOINTS, **state)
        self._write("/joint_states", joints)

    def add_picture(self, picture: Pixels) -> None:
        height, width, _ = picture.shape
        layout = {"height": height, "width": width, "encoding": "rgb8", "is_bigendian": 0, "step": 3 * width}
        image = _message("sensor_msgs/Image", header=self._header(), data=picture.ravel(), **layout)
        self._write("/camera/image_raw", image)

    def close(self) -> None:
        self._writer.close()

    def _stamp(self) -> int:
        # A stamp of 0 would read as unset.
        return SECOND + round(float(self._scene.data.time) * 1000) * 10**6

    def _header(self) -> Any:
        sec, nanosec = divmod(self._stamp(), SECOND)
        time = _message("builtin_interfaces/Time", sec=sec, nanosec=nanosec)
        return _message("std_msgs/Header", stamp=time, frame_id="")

    def _write(self, topic: str, message: Any) -> None:
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(topic, message.__msgtype__, typestore=TYPES)
        self._writer.write(self._connections[topic], self._stamp(), TYPES.serialize_cdr(message, message.__msgtype__))

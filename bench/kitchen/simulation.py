"""The kitchen and its stand-in policy in real time, behind the topics of real drivers."""

import array
from collections.abc import Iterable
from contextlib import ExitStack, closing

import numpy as np
from geometry_msgs.msg import TransformStamped
from sensor_msgs.msg import CameraInfo, Image
from tf2_msgs.msg import TFMessage

from kitchen.cameras import SIZES, intrinsics
from kitchen.model import build_model
from kitchen.scene import Scene
from kitchen.stand_in import StandIn, Truth
from tabletop.cameras import Camera, Snapshot
from tabletop.driver import LATCHED, header
from tabletop.embodiments import Request
from tabletop.panda import Vector
from tabletop.real_time import RealTime

# Depth is slow to draw, and goes with every third picture.
DEPTH_EVERY = 3


class Simulation(RealTime):
    def __init__(self, seed: int, namespace: str, silent: Iterable[str] = ()) -> None:
        self.scene = Scene(seed)
        self.silent = set(silent)
        """The cameras that publish nothing for now, by name, and `depth`."""
        super().__init__(self.scene, namespace, list(SIZES), policy_latency=0.1)
        self._plant.calibrated = build_model()
        self._policy = StandIn(self.scene.model)

    def reset(self, done: list[str]) -> None:
        with self._plant.resetting():
            self.scene.reset(done)

    def _infer(self, request: Request) -> Vector:
        with self._plant.paused():
            truth = Truth.of(self.scene, request["grounded_subgoal"])
        return self._policy.infer(request, truth)

    def _film(self) -> None:
        model, node = self.scene.model, self._driver.node
        lenses = {name: node.create_publisher(CameraInfo, f"{name}/camera_info", 5) for name in SIZES}
        depths = node.create_publisher(Image, "camera/aligned_depth/image_raw", 5)
        # As with a real driver, an optical frame is on /tf_static, and is no link of the URDF.
        frames = {name: f"{name}_optical_frame" for name in SIZES}
        mounts = [TransformStamped(header=header(0, name), child_frame_id=frame) for name, frame in frames.items()]
        node.create_publisher(TFMessage, "/tf_static", LATCHED).publish(TFMessage(transforms=mounts))
        with ExitStack() as stack:
            cameras = {name: stack.enter_context(closing(Camera(model, name, size))) for name, size in SIZES.items()}
            # The first picture compiles the shaders, and is slow.
            cameras["camera"].picture(Snapshot.of(self.scene))
            for number, (stamp, snapshot) in enumerate(self._moments()):
                for name, (height, width) in SIZES.items():
                    if name in self.silent:
                        continue
                    self._driver.publish_picture(name, stamp, cameras[name].picture(snapshot))
                    size = {"height": height, "width": width}
                    lenses[name].publish(
                        CameraInfo(header=header(stamp, frames[name]), k=intrinsics(model, name), **size)
                    )
                if "depth" not in self.silent and number % DEPTH_EVERY == 0:
                    millimetres = np.minimum(1000 * cameras["camera"].depth(), 65535).astype("<u2")
                    height, width = millimetres.shape
                    layout = {"height": height, "width": width, "encoding": "16UC1", "step": 2 * width}
                    depths.publish(
                        Image(header=header(stamp, "camera"), data=array.array("B", millimetres.tobytes()), **layout)
                    )

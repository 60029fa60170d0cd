"""The kitchen as a simulator for `gamma baton`."""

import argparse
import base64
import json
from contextlib import closing
from pathlib import Path
from typing import Any

from kitchen.cameras import SIZES, intrinsics
from kitchen.model import build_model
from kitchen.scene import Scene
from kitchen.stand_in import StandIn, Truth
from tabletop.cameras import Camera, Snapshot
from tabletop.embodiments import Request
from tabletop.lockstep import answer_requests
from tabletop.panda import ARM_JOINTS, FINGER_JOINTS, FINGER_OPEN, HOME, TICK, Vector
from tabletop.server import PolicyServer
from tabletop.trajectory import Trajectory
from tabletop.urdf import robot_description


class Lockstep:
    def __init__(self, seed: int) -> None:
        self.scene = Scene(seed)
        self.policy = PolicyServer(self._infer, latency=0.0)
        self._stand_in = StandIn(self.scene.model)
        self._cameras = {name: Camera(self.scene.model, name, size) for name, size in SIZES.items()}
        self._trajectory = Trajectory.holding(HOME)

    def reset(self, done: list[str]) -> dict[str, Any]:
        self.scene.reset(done)
        self._trajectory = Trajectory.holding(HOME)
        lenses = {
            name: {"height": height, "width": width, "k": intrinsics(self.scene.model, name)}
            for name, (height, width) in SIZES.items()
        }
        # A fresh model has the camera where it was calibrated.
        return {"urdf": robot_description(build_model()), "policy_url": self.policy.url, "cameras": lenses}

    def step(self, seconds: float, trajectory: list[dict[str, Any]] | None, close: bool | None) -> dict[str, Any]:
        scene = self.scene
        self._trajectory = self._trajectory.followed_by(scene.data.time, trajectory)
        if close is not None:
            scene.drive_fingers(0.0 if close else FINGER_OPEN)
        for _ in range(round(seconds / TICK)):
            scene.drive_arm(*self._trajectory.sample(scene.data.time + TICK / 2))
            scene.tick()
        return {"name": ARM_JOINTS + FINGER_JOINTS, "position": scene.positions.tolist()}

    def picture(self, camera: str, depth: bool) -> dict[str, Any]:
        colours = self._cameras[camera].picture(Snapshot.of(self.scene))
        pixels = self._cameras[camera].depth() if depth else colours
        return {"data": base64.b64encode(pixels.tobytes()).decode()}

    def close(self) -> None:
        self.policy.close()
        for camera in self._cameras.values():
            camera.close()

    def _infer(self, request: Request) -> Vector:
        return self._stand_in.infer(request, Truth.of(self.scene, request["grounded_subgoal"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--history", type=Path, metavar="FILE", help="gets what truly happened in the last episode")
    args = parser.parse_args()
    with closing(Lockstep(args.seed)) as kitchen:
        answer_requests(kitchen)
        if args.history:
            args.history.write_text(json.dumps(kitchen.scene.history))


if __name__ == "__main__":
    main()

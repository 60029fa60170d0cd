"""The kitchen as a simulator for `gamma baton`."""

import argparse
import json
from contextlib import closing
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from kitchen.cameras import SIZES, intrinsics
from kitchen.model import build_model
from kitchen.scene import Scene
from kitchen.stand_in import StandIn, Truth
from tabletop.cameras import Camera, Snapshot
from tabletop.embodiments import Request
from tabletop.lockstep import Intrinsics, Lockstep, Points
from tabletop.panda import FINGER_OPEN, HOME, TICK, Vector
from tabletop.trajectory import Trajectory
from tabletop.urdf import robot_description


class Kitchen(Lockstep):
    def __init__(self, seed: int) -> None:
        super().__init__()
        self.scene = Scene(seed)
        self._stand_in = StandIn(self.scene.model)
        self._cameras = {name: Camera(self.scene.model, name, size) for name, size in SIZES.items()}
        self._trajectory = Trajectory.holding(HOME)

    def reset(self, done: list[str]) -> tuple[str, dict[str, Intrinsics]]:
        self.scene.reset(done)
        self._trajectory = Trajectory.holding(HOME)
        cameras = {name: Intrinsics(*size, intrinsics(self.scene.model, name)) for name, size in SIZES.items()}
        # A fresh model has the camera where it was calibrated.
        return robot_description(build_model()), cameras

    def step(self, seconds: float, trajectory: Points | None, close: bool | None) -> list[float]:
        scene = self.scene
        self._trajectory = self._trajectory.followed_by(scene.data.time, trajectory)
        if close is not None:
            scene.drive_fingers(0.0 if close else FINGER_OPEN)
        for _ in range(round(seconds / TICK)):
            scene.drive_arm(*self._trajectory.sample(scene.data.time + TICK / 2))
            scene.tick()
        return list(scene.positions)

    def picture(self, camera: str, depth: bool) -> NDArray[Any]:
        colours = self._cameras[camera].picture(Snapshot.of(self.scene))
        return self._cameras[camera].depth() if depth else colours

    def close(self) -> None:
        super().close()
        for camera in self._cameras.values():
            camera.close()

    def infer(self, request: Request) -> Vector:
        return self._stand_in.infer(request, Truth.of(self.scene, request["grounded_subgoal"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--history", type=Path, metavar="FILE", help="gets what truly happened in the last episode")
    args = parser.parse_args()
    with closing(Kitchen(args.seed)) as kitchen:
        kitchen.answer_requests()
        if args.history:
            args.history.write_text(json.dumps(kitchen.scene.history))


if __name__ == "__main__":
    main()

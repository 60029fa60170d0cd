"""The benchmark as a simulator for `gamma baton`."""

import argparse
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from robomemarena.checkout import Checkout
from robomemarena.job import add_arguments, reporting, setting_of, write_result
from robomemarena.scene import RATE, Scene
from robomemarena.senses import FRONT, WRIST
from robomemarena.stand_in import StandIn, difference
from tabletop.embodiments import Request
from tabletop.kinematics import Kinematics
from tabletop.lockstep import Intrinsics, Lockstep, Points
from tabletop.panda import Vector, with_panda
from tabletop.trajectory import Trajectory
from tabletop.urdf import robot_description

CAMERAS = {"camera": FRONT, "wrist_camera": WRIST}
# The benchmark's hand is this far from the flange to the point between its fingers, as in panda.yaml.
FINGERTIPS = 0.0965
# Baton sends joint trajectories, and the benchmark's controller for the hand locks the elbow at the edge of its reach.
CONTROLLER = Path(__file__).with_name("joint_controller.json")
# In seconds: that controller trails its goal by so much.
LAG = 0.07
# Of the stand-in's chunks: their steps, and metres and radians a step.
STEPS, STRIDE, TURN = 10, 0.01, 0.05


class Arena(Lockstep):
    def __init__(self, scene: Scene, policy_url: str | None) -> None:
        super().__init__(policy_url)
        self._scene = scene
        self._model = with_panda("", "")
        self._model.site("between_fingers").pos[2] = FINGERTIPS
        self._kinematics = Kinematics(self._model)

    def reset(self, done: list[str]) -> tuple[str, dict[str, Intrinsics]]:
        scene = self._scene
        scene.reset(tuple(done))
        self._stand_in, self._base = (
            StandIn(scene, approaches=False),
            scene.things.data.body("robot0_link0").xpos.copy(),
        )
        self._trajectory, self._now, self._is_closed = Trajectory.holding(scene.state["robot0_joint_pos"]), 0.0, False
        for name, theirs in CAMERAS.items():
            ours, camera = self._model.camera(name), scene.things.model.camera(theirs)
            ours.pos, ours.quat = camera.pos - self._base * (theirs == FRONT), camera.quat
        cameras = {name: Intrinsics(*scene.size, scene.intrinsics(it).ravel().tolist()) for name, it in CAMERAS.items()}
        return robot_description(self._model), cameras

    def step(self, seconds: float, trajectory: Points | None, close: bool | None) -> list[float]:
        scene = self._scene
        self._trajectory = self._trajectory.followed_by(self._now, trajectory)
        self._now, self._is_closed = self._now + seconds, self._is_closed if close is None else close
        while scene.steps + 0.999 < self._now * RATE:
            positions, velocities = self._trajectory.sample(self._now)
            turns = positions + LAG * velocities - scene.state["robot0_joint_pos"]
            scene.step(np.array([*turns, 1.0 if self._is_closed else -1.0]))
        fingers = np.abs(scene.state["robot0_gripper_qpos"])
        return [*scene.state["robot0_joint_pos"], *fingers]

    def picture(self, camera: str, depth: bool) -> NDArray[Any]:
        return self._scene.depth(CAMERAS[camera]) if depth else self._scene.picture(CAMERAS[camera])

    def infer(self, request: Request) -> Vector:
        """Joint positions on the way to the stand-in's aim. They start a little ahead, as the arm lags."""
        things, aim = self._scene.things, self._stand_in.aim(request["prompt"])
        shift, turn = difference(things.hand, things.attitude, aim)
        steps = max(1.0, float(np.linalg.norm(shift)) / STRIDE, float(np.linalg.norm(turn)) / TURN)
        joints, rows = np.array(request["joints"], float), []
        for share in np.minimum((np.arange(STEPS) + 3) / steps, 1.0):
            attitude = Rotation.from_rotvec(turn * share).as_matrix() @ things.attitude
            joints = self._kinematics.reach(things.hand - self._base + shift * share, attitude, joints, lean=0.0)
            rows.append([*joints, float(aim.is_closed)])
        return np.array(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    args = parser.parse_args()
    with reporting(), closing(Scene(Checkout(args.checkout), setting_of(args), CONTROLLER)) as scene:
        with closing(Arena(scene, args.policy_url)) as simulator:
            simulator.answer_requests()
        write_result(args.result, scene.scores())


if __name__ == "__main__":
    main()

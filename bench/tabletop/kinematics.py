"""Where the point between the fingers is, and the joints that put it somewhere."""

import math
from typing import NamedTuple

import mujoco
import numpy as np

from tabletop.panda import HOME, Vector

LIMIT_MARGIN = 0.05


class HandPose(NamedTuple):
    """The hand points down. At a yaw of 0 its fingers open along y."""

    position: Vector
    yaw: float


class Kinematics:
    def __init__(self, model: mujoco.MjModel) -> None:
        self._model, self._data = model, mujoco.MjData(model)
        self._site = self._data.site("between_fingers")

    def frame(self, joints: Vector) -> tuple[Vector, Vector]:
        """The position, and a column for each of the hand's axes."""
        self._data.qpos[:7] = joints
        mujoco.mj_kinematics(self._model, self._data)
        return self._site.xpos.copy(), self._site.xmat.reshape(3, 3).copy()

    def forward(self, joints: Vector) -> HandPose:
        position, axes = self.frame(joints)
        return HandPose(position, math.atan2(axes[1, 0], axes[0, 0]))

    def inverse(self, goal: HandPose, start: Vector) -> Vector:
        cos, sin = math.cos(goal.yaw), math.sin(goal.yaw)
        return self.reach(goal.position, np.array([[cos, sin, 0.0], [sin, -cos, 0.0], [0.0, 0.0, -1.0]]), start)

    def reach(self, position: Vector, axes: Vector, start: Vector, lean: float = 0.05) -> Vector:
        low, high = self._model.jnt_range[:7].T
        joints, jacobian = start.copy(), np.zeros((6, self._model.nv))
        for _ in range(12):
            offset = position - self.frame(joints)[0]
            turn = 0.5 * np.cross(self._site.xmat.reshape(3, 3).T, axes.T).sum(axis=0)
            error = np.concatenate([offset, turn])
            if np.abs(error).max() < 1e-4:
                break
            mujoco.mj_comPos(self._model, self._data)
            mujoco.mj_jacSite(self._model, self._data, jacobian[:3], jacobian[3:], self._site.id)
            arm = jacobian[:, :7]
            # The spare joint leans towards home, so that the elbow does not wander.
            home = lean * (HOME - joints)
            step = home + arm.T @ np.linalg.solve(arm @ arm.T + 1e-5 * np.eye(6), error - arm @ home)
            joints = np.clip(joints + step / max(1.0, 2 * np.abs(step).max()), low + LIMIT_MARGIN, high - LIMIT_MARGIN)
        return joints

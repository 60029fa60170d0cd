"""Between the table, the camera's picture, and the pack's frame in which every point is given."""

import math
from functools import cache
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
import yaml

from tabletop.panda import Vector

PACK = Path(__file__).parents[2] / "config/packs/tabletop"
HEIGHT, WIDTH = 270, 480


@cache
def _packs_frame() -> dict[str, Any]:
    return dict(yaml.safe_load((PACK / "pack.yaml").read_text())["frame"])


class Frame:
    """For the camera as it stands in the model now. Points are (row, col)."""

    def __init__(self, model: mujoco.MjModel) -> None:
        camera, axes = model.camera("camera"), np.zeros(9)
        mujoco.mju_quat2Mat(axes, camera.quat)
        self._origin: Vector = camera.pos.copy()
        self._axes = axes.reshape(3, 3)
        self._focal_length = HEIGHT / 2 / math.tan(math.radians(camera.fovy[0]) / 2)
        frame = _packs_frame()
        self._sides = np.array([frame["height"], frame["width"]], float)
        ratios = self._sides / (HEIGHT, WIDTH)
        self._scale: Vector = np.ones(2) * {"pad": ratios.min(), "crop": ratios.max(), "squash": ratios}[frame["fit"]]

    def in_picture(self, position: Vector) -> Vector:
        right, up, back = (position - self._origin) @ self._axes
        return np.array([HEIGHT / 2 + self._focal_length * up / back, WIDTH / 2 - self._focal_length * right / back])

    def point_of(self, position: Vector) -> Vector:
        from_centre = self.in_picture(position) - np.array([HEIGHT, WIDTH]) / 2
        return np.asarray(from_centre * self._scale + self._sides / 2)

    def position_at(self, point: Vector, height: float) -> Vector:
        """Where the point's ray comes down to that height above the table."""
        down, right = (point - self._sides / 2) / self._scale
        ray = self._axes @ np.array([right, -down, -self._focal_length])
        return np.asarray(self._origin + ray * (height - self._origin[2]) / ray[2])

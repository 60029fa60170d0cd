"""The two cameras' sizes and intrinsics."""

import math

import mujoco

SIZES = {"camera": (240, 320), "wrist_camera": (120, 160)}


def intrinsics(model: mujoco.MjModel, camera: str) -> list[float]:
    """`k` of a CameraInfo."""
    height, width = SIZES[camera]
    focal = height / 2 / math.tan(math.radians(model.camera(camera).fovy[0]) / 2)
    return [focal, 0.0, (width - 1) / 2, 0.0, focal, (height - 1) / 2, 0.0, 0.0, 1.0]

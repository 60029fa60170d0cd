"""The two kinds of request that the stand-in answers, and the chunks that each expects."""

import math
from typing import Any, NamedTuple

import numpy as np

from tabletop.panda import FINGER_OPEN, Vector

Request = dict[str, Any]

# In radians a second.
JOINT_SPEED = 1.0


class Observation(NamedTuple):
    joints: Vector
    width: float
    prompt: str
    subgoal: str


def _check_images(request: Request, keys: list[str], sides: tuple[int, int] | None) -> None:
    for key in keys:
        image = np.asarray(request[key])
        if image.dtype != np.uint8 or image.shape[2:] != (3,) or (sides and image.shape[:2] != sides):
            raise ValueError(f"{key} must be uint8 {sides or '(height, width)'} x 3, not {image.dtype} {image.shape}")


def _numbers(request: Request, key: str, count: int) -> Vector:
    numbers = np.atleast_1d(np.asarray(request[key], np.float64))
    if numbers.shape != (count,) or not np.isfinite(numbers).all():
        raise ValueError(f"{key} must be {count} finite numbers, not {numbers}")
    return numbers


def _text(text: str) -> str:
    return text.strip().rstrip(".").lower()


class RoboMme:
    """Absolute joints at 20 Hz."""

    rate = 20
    overshoot = 1.0

    def read(self, request: Request) -> Observation:
        _check_images(request, ["observation/image", "observation/wrist_image"], None)
        state = _numbers(request, "observation/state", 8)
        return Observation(
            state[:7], 2 * state[7], _text(request["prompt"]), _text(request.get("grounded_subgoal", ""))
        )

    def chunk(self, joints: Vector, goal: Vector, closed: bool, latency: float) -> Vector:
        seconds = max(float(np.abs(goal - joints).max()) / JOINT_SPEED, 0.3)
        # It starts a little ahead, as the arm lags behind its targets.
        shares = np.minimum((np.arange(20) + 3) / self.rate / seconds, 1.0)
        return np.column_stack([joints + np.outer(shares, goal - joints), np.full(20, -1.0 if closed else 1.0)])


class Droid:
    """Steps from the measured joints at 15 Hz, in units of 0.2 rad."""

    rate = 15
    # An arm covers only about half of each such step.
    overshoot = 1.6

    def read(self, request: Request) -> Observation:
        _check_images(request, ["observation/exterior_image_1_left", "observation/wrist_image_left"], (224, 224))
        width = 2 * FINGER_OPEN * (1 - _numbers(request, "observation/gripper_position", 1)[0])
        prompt = _text(request["prompt"])
        return Observation(_numbers(request, "observation/joint_position", 7), width, prompt, prompt)

    def chunk(self, joints: Vector, goal: Vector, closed: bool, latency: float) -> Vector:
        # The motion lies in the steps that will be run: after this inference, and before the next reply.
        first = min(math.floor(latency * self.rate + 0.5), 8)
        weights = np.zeros(15)
        weights[first : first + 7] = [1.0, 1.0, 1.0, 1.0, 0.8, 0.5, 0.2]
        steps = np.outer(weights / weights.sum(), goal - joints)
        steps /= max(1.0, float(np.abs(steps).max()) * self.rate / (2 * JOINT_SPEED))
        return np.column_stack([steps / 0.2, np.full(15, float(closed))])


def embodiment_of(request: Request) -> RoboMme | Droid:
    if "observation/joint_position" in request:
        return Droid()
    if "observation/state" in request:
        return RoboMme()
    raise KeyError(f"neither observation/state nor observation/joint_position is among {sorted(request)}")

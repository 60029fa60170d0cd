"""Between the `robomme` embodiment's requests and chunks, and the network's numbers."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tabletop.embodiments import Request, RoboMme
from tabletop.panda import FINGER_OPEN, HOME, Pixels, Vector

# What a subgoal's point is on, which also tells a pick from a set-down.
TARGETS = ["cube", "cup", "plate", "tray", "table"]
PICK = re.compile(r"(?:pick up|lift|take|remove) the [a-z ]*?(cube|cup) at <(\d+), *(\d+)>.*")
PUT = re.compile(r"(?:put|move) [a-z ]*?(plate|tray)?,? at <(\d+), *(\d+)>.*")

FRAME_SIDE, PATCH_SIDE = 256, 72
# Of the wrist picture: its box within the padded square, and the size that the network reads.
WRIST_BOX, WRIST_SIZE = (0, 56, 256, 200), (96, 54)
STEPS, JOINTS = 20, 7
# In radians. The network's outputs are linear in a motion below this and logarithmic above, so that the last
# millimetres count as much as the way there.
FINE_MOTION = 0.04

Floats = NDArray[np.float32]


class Features(NamedTuple):
    # The front picture around the subgoal's point.
    patch: Pixels
    wrist: Pixels
    # The joints, the finger, the point, and one flag for each of `TARGETS`.
    state: Floats


def features_of(request: Request) -> Features | None:
    """`None` for a subgoal that is no pick and no set-down at a point."""
    seen = RoboMme().read(request)
    match = PICK.fullmatch(seen.subgoal) or PUT.fullmatch(seen.subgoal)
    if match is None:
        return None
    target, row, col = match[1] or "table", int(match[2]), int(match[3])
    front, wrist = (Image.fromarray(request[f"observation/{key}"]) for key in ("image", "wrist_image"))
    if not front.size == wrist.size == (FRAME_SIDE, FRAME_SIDE):
        raise ValueError(f"both pictures must be {FRAME_SIDE} pixels square, not {front.size} and {wrist.size}")
    half = PATCH_SIDE // 2
    patch = front.crop((col - half, row - half, col + half, row + half))
    body = [*(seen.joints - HOME) * 3, seen.width / FINGER_OPEN * 2 - 2]
    point = [(row - FRAME_SIDE / 2) / 32, (col - FRAME_SIDE / 2) / 48]
    state = np.array([*body, *point, *(it == target for it in TARGETS)], np.float32)
    return Features(np.asarray(patch), np.asarray(wrist.resize(WRIST_SIZE, Image.Resampling.BOX, WRIST_BOX)), state)


def encode(chunk: Vector, joints: Vector) -> Floats:
    motion = np.arcsinh((chunk[:, :JOINTS] - joints) / FINE_MOTION) / 2
    return np.column_stack([motion, chunk[:, JOINTS]]).astype(np.float32).ravel()


def decode(outputs: Floats, joints: Vector) -> Vector:
    steps = outputs.reshape(STEPS, JOINTS + 1).astype(np.float64)
    return np.column_stack([joints + np.sinh(2 * steps[:, :JOINTS]) * FINE_MOTION, steps[:, JOINTS]])

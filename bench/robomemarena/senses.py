"""All that the memory stage and the policy are given of an observation. No object's pose is among it."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from tabletop.panda import Pixels, Vector

FRONT, WRIST = "agentview", "robot0_eye_in_hand"


class Senses(NamedTuple):
    hand: Vector
    # x, y, z and w.
    orientation: Vector
    fingers: Vector
    # A camera's picture, top row first. It may be drawn only once it is asked for.
    picture: Callable[[str], Pixels]

    @classmethod
    def of(cls, observation: Mapping[str, Any], picture: Callable[[str], Pixels]) -> "Senses":
        hand, orientation, fingers = (observation[f"robot0_{it}"] for it in ("eef_pos", "eef_quat", "gripper_qpos"))
        return cls(np.array(hand), np.array(orientation), np.array(fingers), picture)

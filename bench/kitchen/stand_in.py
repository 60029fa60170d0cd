"""A scripted stand-in for the policy, which is local.

It keeps the hand's orientation, and finishes a contact that lies nearly straight ahead. From any other pose it goes
straight ahead all the same. It reads true poses, plans around nothing, and keeps nothing between requests.
"""

import math
from typing import NamedTuple

import mujoco
import numpy as np

from kitchen.model import DOOR, Joint
from kitchen.scene import Scene, joint_of
from tabletop.embodiments import Request, RoboMme
from tabletop.kinematics import Kinematics
from tabletop.local import GRASP_BASIN, PLACE_BASIN, REACH, Offset
from tabletop.panda import Vector

UP = np.array([0.0, 0.0, 1.0])
ARRIVED, STEPS = 0.004, 20
# Metres a step.
STRIDE = 0.12 / RoboMme.rate


class Stroke(NamedTuple):
    """The fingers change once the hand has been through the places."""

    places: list[Vector]
    is_closed: bool
    ends_closed: bool


class Truth(NamedTuple):
    """All that it reads of the scene, for one subgoal."""

    can: Vector
    spot: Vector
    # From where the handle is to where it should be.
    handle_way: list[Vector]
    finger_speed: float

    @classmethod
    def of(cls, scene: Scene, subgoal: str) -> "Truth":
        joint = joint_of(subgoal)
        way = _handle_way(scene, joint, subgoal.startswith("open")) if joint else []
        return cls(scene.data.body("can").xpos.copy(), scene.spot_for(subgoal), way, float(scene.data.qvel[7]))


def _handle_way(scene: Scene, joint: Joint, opens: bool) -> list[Vector]:
    handle, origin = scene.data.site(joint.name).xpos, scene.data.body(joint.name).xpos
    changes = np.linspace(0, joint.open * opens - scene.data.joint(joint.name).qpos[0], 8)
    if joint != DOOR:
        return [handle + np.array([0, change, 0]) for change in changes]
    x, y, z = handle - origin
    turns = [(math.cos(change), math.sin(change)) for change in changes]
    return [origin + np.array([cos * x + sin * y, cos * y - sin * x, z]) for cos, sin in turns]


def _approach(hand: Vector, axis: Vector, goal: Vector, basin: float) -> list[Vector]:
    offset = Offset.of(goal, hand, axis)
    if offset.is_within(basin):
        return [goal - axis * offset.along * 3 / 4, goal]
    return [hand + axis * offset.along] if 0 < offset.along < REACH else []


def _stroke(subgoal: str, hand: Vector, axis: Vector, width: float, truth: Truth) -> Stroke:
    is_open = width > 0.075
    if not is_open and abs(truth.finger_speed) > 0.02:
        return Stroke([], truth.finger_speed < 0, truth.finger_speed < 0)
    if subgoal.startswith("put"):
        way = _approach(hand, axis, hand + truth.spot + 0.004 * UP - truth.can, PLACE_BASIN)
        return Stroke([] if is_open else way, not is_open, False)
    if subgoal.startswith("pick"):
        grip = truth.can + UP * (0.008 + 0.022 * abs(axis[2]))
        way = _approach(hand, axis, grip, GRASP_BASIN) if is_open else [hand + 0.1 * UP]
        return Stroke(way, not is_open, True)
    if not truth.handle_way:
        return Stroke([], not is_open, not is_open)
    handle = truth.handle_way[0]
    if not is_open:
        return Stroke([hand + place - handle for place in truth.handle_way], True, False)
    is_done = np.linalg.norm(truth.handle_way[-1] - handle) < 0.02
    return Stroke([], False, False) if is_done else Stroke(_approach(hand, axis, handle, GRASP_BASIN), False, True)


class StandIn:
    def __init__(self, model: mujoco.MjModel) -> None:
        self._kinematics = Kinematics(model)

    def infer(self, request: Request, truth: Truth) -> Vector:
        seen = RoboMme().read(request)
        hand, axes = self._kinematics.frame(seen.joints)
        places, is_closed, ends_closed = _stroke(seen.subgoal, hand, axes[:, 2], seen.width, truth)
        way = np.array([hand, *places])
        lengths = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(way, axis=0), axis=1))])
        joints, rows = seen.joints, []
        for step in range(STEPS):
            gone = STRIDE * (step + 3)
            place = np.array([np.interp(gone, lengths, way[:, axis]) for axis in range(3)])
            joints = self._kinematics.reach(place, axes, joints, lean=0.0)
            # It waits a few steps, as the arm lags behind its targets.
            has_arrived = lengths[-1] < ARRIVED or gone > lengths[-1] + 6 * STRIDE
            rows.append([*joints, -1.0 if (ends_closed if has_arrived else is_closed) else 1.0])
        return np.array(rows)

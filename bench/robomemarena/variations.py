"""Changes to a scene that are only drawn, and then undone. With them, one episode shows a detector many layouts."""

from collections.abc import Iterator
from contextlib import contextmanager

import mujoco
import numpy as np

from robomemarena.things import UP, Things
from tabletop.panda import Vector

# How far a thing is moved along the table and raised, in metres, and how far it is turned, in radians.
SCATTER, RAISE, TURN = 0.12, 0.02, 0.4
# In metres: a contact deeper than this is one thing inside another.
OVERLAP = 0.004


@contextmanager
def arm_shifted(things: Things, by: Vector) -> Iterator[None]:
    """With what it holds."""
    held = [things.free_joint(it).qpos[:3] for it in things.items if things.is_touched(it)]

    def shift(way: Vector) -> None:
        for position in (things.model.body("robot0_base").pos, *held):
            position += way
        mujoco.mj_kinematics(things.model, things.data)
        mujoco.mj_camlight(things.model, things.data)

    shift(by)
    yield
    shift(-by)


@contextmanager
def scattered(things: Things, share: float, random: np.random.Generator) -> Iterator[None]:
    """This share of the loose things lies elsewhere, wherever there is room.

    What the hand holds is among them, or a detector would learn to see an item wherever the fingers are over a basket.
    """
    model, data = things.model, things.data
    before = data.qpos.copy()
    for joint in np.flatnonzero(model.jnt_type == mujoco.mjtJoint.mjJNT_FREE):
        if random.random() >= share:
            continue
        pose = data.joint(joint).qpos
        was = pose.copy()
        pose[:3] += [*random.uniform(-SCATTER, SCATTER, 2), random.choice([0.0, RAISE])]
        turn = np.empty(4)
        mujoco.mju_axisAngle2Quat(turn, UP, random.uniform(-TURN, TURN))
        mujoco.mju_mulQuat(pose[3:], turn, was[3:])
        _find_contacts(things)
        is_its_own = (model.body_rootid[model.geom_bodyid[data.contact.geom]] == model.jnt_bodyid[joint]).any(axis=1)
        if (data.contact.dist[is_its_own] < -OVERLAP).any():
            pose[:] = was
    _find_contacts(things)
    yield
    data.qpos[:] = before
    _find_contacts(things)


def _find_contacts(things: Things) -> None:
    mujoco.mj_kinematics(things.model, things.data)
    mujoco.mj_collision(things.model, things.data)

"""Where Baton does not stage the hand, this script does, from true poses. Every such run gets the same one."""

import numpy as np

from robomemarena.contacts import Aim, Script, X, Y, target_of, turned
from robomemarena.tasks import DRAWERS, Subtask
from robomemarena.things import UP, Things
from tabletop.panda import Vector

DOWN = np.diag([1.0, -1.0, -1.0])
AT_A_DRAWER = turned(X, np.pi / 2) @ DOWN
AT_THE_DOOR = AT_A_DRAWER @ turned(UP, -np.pi / 2)
# The fingertips' heights, in metres.
OVER_ITEMS, OVER_FURNITURE = 0.62, 0.73


def approach(things: Things, subtask: Subtask) -> Script:
    verb, thing, place, _ = subtask
    target, is_closed = target_of(things, subtask), verb in ("place", "pour")
    hanging = things.hand[2] - things.box(thing).bottom if is_closed else 0.0
    if verb in ("open", "close"):
        attitude = AT_A_DRAWER if thing in DRAWERS else AT_THE_DOOR
        staged = target.centre - 0.07 * attitude[:, 2]
    else:
        top = things.floor(DRAWERS[0]).top + 0.03 if place in DRAWERS else target.top
        attitude, staged = DOWN, np.array([*target.centre[:2], top + hanging + 0.05])
        if place == "table":
            staged = things.hand - 0.12 * Y * _is_over_something(things, thing) - 0.1 * X * (things.hand[0] > 0.1)
    is_turned = np.trace(attitude.T @ things.attitude) < 2.9
    if not is_closed and things.width < 0.07:
        yield Aim(things.hand, things.attitude, False, 0.02, 0.3)
    if is_turned or np.linalg.norm((staged - things.hand)[:2]) > 0.06:
        if things.attitude[2, 2] > -0.5:
            yield Aim(things.hand - 0.05 * things.attitude[:, 2], things.attitude, is_closed, 0.02)
        if is_turned or verb not in ("open", "close"):
            height = max(staged[2], _clearance(things, staged) + hanging)
            yield Aim(np.array([*things.hand[:2], height]), things.attitude, is_closed, 0.03)
            if is_turned:
                yield Aim(np.array([0.0, 0.15, height]), attitude, is_closed, 0.05)
            yield Aim(np.array([*staged[:2], height]), attitude, is_closed, 0.04)
    yield Aim(staged, attitude, is_closed, 0.008)


def _clearance(things: Things, goal: Vector) -> float:
    """No higher than it must be, as much of the table is at the edge of the arm's reach."""
    has_furniture = things.drawers or "microwave" in things.places
    is_on_the_left = max(things.hand[1], goal[1]) > 0.1
    passes_furniture = len(things.cabinets) > 1 or (is_on_the_left and has_furniture)
    return OVER_FURNITURE if passes_furniture else OVER_ITEMS


def _is_over_something(things: Things, item: str) -> bool:
    others = [things.box(it).centre for it in things.items + things.places if it != item]
    return any(np.linalg.norm((it - things.hand)[:2]) < 0.12 for it in others)

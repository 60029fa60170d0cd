"""The stand-in's five skills. Each is local: it starts from the pose that it is given, and plans around nothing.

It corrects a few centimetres to the side. From further off, or turned another way, it goes straight ahead all the same.
It turns the hand only where the contact itself does: to pour, to follow the door, and to reach into the microwave.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from robomemarena.tasks import DRAWERS, Subtask
from robomemarena.things import DOOR, TABLE_HEIGHT, UP, Box, Things
from tabletop.local import GRASP_BASIN, PLACE_BASIN, REACH, Offset
from tabletop.panda import Vector

X, Y = np.eye(3)[:2]
# In seconds.
FINGERS, POUR = 0.5, 0.6
DRAWER_OUT, DOOR_OUT = 0.155, 1.6


class Aim(NamedTuple):
    position: Vector
    attitude: Vector
    is_closed: bool
    # In metres. With more, the hand passes by without stopping.
    within: float = 0.005
    stays: float = 0.0


Script = Iterator[Aim]


def turned(axis: Vector, radians: float) -> Vector:
    return np.asarray(Rotation.from_rotvec(axis * radians).as_matrix())


def grip_point(things: Things, item: str) -> Vector:
    """Near its top, and on the end that is further from a neighbour on which the fingers would land."""
    box = Box.around(things.box(item).corners)
    grip = np.array([*box.centre[:2], max(box.top - 0.028, box.bottom + 0.008)])
    offsets = [things.box(it).centre - box.centre for it in things.items if it != item]
    crowding = [it[0] for it in offsets if np.linalg.norm(it) < 0.1]
    return np.asarray(grip - X * 0.015 * np.sign(sum(crowding)))


def target_of(things: Things, subtask: Subtask) -> Box:
    """What the hand must be pointing at."""
    verb, thing, place, _ = subtask
    if verb in ("open", "close"):
        return things.handle(thing)
    if verb == "pick" or place == "table":
        return things.box(thing)
    return things.floor(place) if place in DRAWERS else things.box(place)


def contact(things: Things, subtask: Subtask) -> Script:
    skills = {"pick": _pick, "place": _place, "pour": _pour, "open": _work, "close": _work}
    return skills[subtask.verb](things, subtask)


def _offset(things: Things, goal: Vector) -> Offset:
    return Offset.of(goal, things.hand, things.attitude[:, 2])


def _is_ahead(things: Things, target: Box) -> bool:
    """A large place is easier to hit."""
    basin = PLACE_BASIN + Box.around(target.corners).halves[:2].min() / 2
    return _offset(things, target.centre).is_within(basin, overshoot=0.1)


def _take(things: Things, goal: Vector, centre: Vector, attitude: Vector) -> Script:
    offset, axis = _offset(things, centre), attitude[:, 2]
    if offset.is_within(GRASP_BASIN):
        yield Aim(goal - axis * min(0.05, max(_offset(things, goal).along, 0.0)), attitude, False, 0.01)
    else:
        goal = things.hand + axis * np.clip(offset.along, 0.0, REACH)
    yield Aim(goal, attitude, False)
    yield Aim(goal, attitude, True, 0.02, FINGERS)


def _pick(things: Things, subtask: Subtask) -> Script:
    attitude = things.attitude
    yield from _take(things, grip_point(things, subtask.thing), things.box(subtask.thing).centre, attitude)
    yield Aim(things.hand + 0.1 * UP, attitude, True, 0.02)


def _free_spot(things: Things, item: str, spots: list[Vector]) -> Vector:
    others = [things.box(it).centre for it in things.items if it != item]
    return max(spots, key=lambda spot: min([0.08, *(float(np.linalg.norm((it - spot)[:2])) for it in others)]))


def _place(things: Things, subtask: Subtask) -> Script:
    _, item, place, _ = subtask
    if place.startswith("plate"):
        plates = [it for it in things.places if it.startswith("plate")]
        place = min(plates, key=lambda it: _offset(things, things.box(it).centre).aside)
    target, attitude, held = target_of(things, subtask._replace(place=place)), things.attitude, things.box(item)
    hanging, carried = things.hand[2] - held.bottom, things.hand - held.centre
    if not _is_ahead(things, target):
        spot = things.hand
    elif place == "microwave":
        yield from _reach_in(things)
        return
    else:
        # The hand stays above a rim, and above the handles that overhang a drawer.
        if place in DRAWERS:
            sides, height = [it * X - 0.015 * Y for it in (-0.02, 0.0)], things.floor(DRAWERS[0]).centre[2] + 0.035
        elif place == "table":
            sides, height = [0 * X], TABLE_HEIGHT + hanging + 0.008
        elif place in things.cabinets:
            sides, height = [it * X for it in (0.075, 0.0, -0.075)], target.top + hanging + 0.012
        elif place == "bowl drainer":
            sides, height = [-0.055 * Y], max(target.top + 0.01, target.bottom + hanging + 0.03)
        else:
            is_deep = place == "basket"
            sides, height = [-0.028 * Y, 0.028 * Y], target.top + (0.01 if is_deep else hanging + 0.012)
        spot = _free_spot(things, item, [target.centre + it for it in sides]) + carried
        spot[2] = height
        yield Aim(np.array([*spot[:2], max(height, things.hand[2] - 0.03)]), attitude, True, 0.015)
        yield Aim(spot, attitude, True, 0.01)
    yield Aim(spot, attitude, False, 0.03, FINGERS)
    yield Aim(spot - 0.04 * attitude[:, 2], attitude, False, 0.02)


def _reach_in(things: Things) -> Script:
    """The hand fits through the door only when it lies flat, and in the middle."""
    attitude = turned(X, 1.4) @ turned(UP, -np.pi / 2) @ things.attitude
    room = things.room("microwave")
    is_first = not any(room.holds(things.box(it).centre) for it in things.items)
    spot = room.centre + np.array([-0.04, -0.01 if is_first else -0.055, 0.005])
    before = spot - 0.16 * Y
    yield Aim(np.array([*before[:2], things.hand[2]]), things.attitude, True, 0.02)
    yield Aim(before + 0.2 * UP, attitude, True, 0.02)
    yield Aim(before, attitude, True)
    yield Aim(spot, attitude, True, 0.01)
    yield Aim(spot, attitude, False, 0.03, FINGERS)
    yield Aim(before, attitude, False, 0.02)


def _pour(things: Things, subtask: Subtask) -> Script:
    target, attitude, spot = target_of(things, subtask), things.attitude, things.hand
    if _is_ahead(things, target):
        spot = np.array([*target.centre[:2], target.top + 0.03 + max(0.1, spot[2] - things.box(subtask.thing).bottom)])
    yield Aim(spot, attitude, True, 0.02)
    # The wrist swings towards the base, and so stays within reach.
    yield Aim(spot, turned(X, np.copysign(1.15, spot[1])) @ attitude, True, 0.04, POUR)
    yield Aim(spot, attitude, True, 0.02)


def _work(things: Things, subtask: Subtask) -> Script:
    """A drawer or the door, by its handle."""
    name, attitude = subtask.thing, things.attitude
    if subtask.verb == "close" and name not in DRAWERS:
        yield from _shut_the_door(things)
        return
    yield from _take(things, things.handle(name).centre, things.handle(name).centre, attitude)
    start, opening = things.hand, things.opening(name)
    if name in DRAWERS:
        way = (DRAWER_OUT if subtask.verb == "open" else -0.002) - opening
        yield Aim(start - way * Y, attitude, True)
    else:
        hinge, taken = things.data.body(DOOR).xpos.copy(), attitude
        for angle in np.linspace(0, DOOR_OUT - opening, 9)[1:]:
            attitude = turned(UP, -0.4 * angle) @ taken
            yield Aim(hinge + turned(UP, -angle) @ (start - hinge), attitude, True, 0.012)
    yield Aim(things.hand, attitude, False, 0.02, FINGERS)
    yield Aim(things.hand - 0.05 * attitude[:, 2], attitude, False, 0.015)


def _shut_the_door(things: Things) -> Script:
    """With shut fingers, as open ones do not fit behind the handle from this side."""
    attitude, handle, hinge = things.attitude, things.handle("microwave"), things.data.body(DOOR).xpos.copy()
    outside = handle.centre - 0.035 * handle.axes[:, 1]
    yield Aim(things.hand, attitude, True, 0.02, FINGERS)
    if _offset(things, handle.centre).aside > GRASP_BASIN:
        return
    yield Aim(outside - 0.04 * attitude[:, 2], attitude, True, 0.01)
    for angle in np.linspace(0, things.opening("microwave") + 0.12, 9):
        yield Aim(hinge + turned(UP, angle) @ (outside - hinge), attitude, True, 0.012)
    yield Aim(things.hand, attitude, True, 0.02, FINGERS)

"""What the stand-in makes of a subgoal: a verb, and the place that its point or its words single out."""

import re

import numpy as np

from tabletop.frame import Frame
from tabletop.model import COLOURS, CUBE_SIDE, CUP_HEIGHT, FOOT_HEIGHT
from tabletop.things import Thing, View

SUBGOAL = re.compile(r"(?P<verb>pick up|lift|put it on|put it in) the (?P<words>[a-z ]+?)(?: at <(\d+), *(\d+)>)?")
# The library's words for a place on the bare table.
SET_DOWN = re.compile(r"put the [a-z ]+ (?:down|aside|back|on the table) at <(\d+), *(\d+)>")
# The height of the middle of each kind, and how far across the table a point may be from it.
MIDDLES = {"cube": CUBE_SIDE / 2, "cup": (CUP_HEIGHT + FOOT_HEIGHT) / 2 - 0.005, "plate": 0.0, "tray": 0.0}
REACHES = {"cube": 0.05, "cup": 0.075, "plate": 0.1, "tray": 0.12}
# A point this far from a dish's centre names a spot on it.
OFF_CENTRE = 0.015
ORDINALS = {"first": 0, "second": 1, "third": 2}


def target_of(subgoal: str, view: View, frame: Frame) -> Thing | None:
    """`None` if the subgoal is not understood, or its words fit nothing."""
    if spot := SET_DOWN.fullmatch(subgoal):
        place = frame.position_at(np.array([float(spot[1]), float(spot[2])]), MIDDLES["cube"])
        return Thing("table", None, np.array([*place[:2], 0.0]), 0.0)
    match = SUBGOAL.fullmatch(subgoal)
    words = match["words"].split() if match else []
    kind = next((word for word in words if word in MIDDLES), None)
    if match is None or kind is None:
        return None
    if match[3]:
        return _pointed_at(kind, float(match[3]), float(match[4]), view, frame)
    colours = [word for word in words if word in COLOURS]
    return _described(words, [thing for thing in view.all(kind) if not colours or thing.colour in colours], frame)


def _pointed_at(kind: str, row: float, col: float, view: View, frame: Frame) -> Thing:
    """With nothing near the point, it acts as though the thing stood there."""
    place = frame.position_at(np.array([row, col]), MIDDLES[kind])
    near = [thing for thing in view.all(kind) if thing.distance_across(place) < REACHES[kind]]
    imagined = Thing(kind, None, np.array([*place[:2], CUBE_SIDE / 2 if kind == "cube" else 0.0]), 0.0)
    nearest = min(near, key=lambda thing: thing.distance_across(place), default=imagined)
    is_a_spot_on_it = kind in ("plate", "tray") and nearest.distance_across(place) > OFF_CENTRE
    return imagined if is_a_spot_on_it else nearest


def _described(words: list[str], alike: list[Thing], frame: Frame) -> Thing | None:
    axis = 0 if "nearest" in words or "farthest" in words else 1
    from_the_end = bool({"nearest", "rightmost", "right"} & set(words))
    ordered = sorted(alike, key=lambda thing: frame.in_picture(thing.position)[axis], reverse=from_the_end)
    rank = len(alike) // 2 if "middle" in words else next((ORDINALS[word] for word in words if word in ORDINALS), 0)
    return ordered[rank] if rank < len(ordered) else None

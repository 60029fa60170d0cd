"""What a recorded frame shows, by the simulator's masks, in the classes of the `robomme` pack."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recordings import Recording

# Less than this cannot be told from a neighbour's edge.
MIN_PIXELS = 10

# The simulator's name of a part, and its class. Parts with the same first group are one object.
CLASS_BY_NAME = {
    r"(cube_.*|target_cube_[a-z]+|fixed_cube)": "cube",
    r"(target_cube)": "other cube",
    r"(target_cube_\d+)": "post",
    r"(bin_\d+)": "container",
    r"(button\w*)/.*": "button",
    r"(board_with_hole)": "bin",
    r"(box_with_hole)": "box",
    r"(peg\w*/.*)": "peg end",
    r"(target|target_\d+|temp_target_\d+|goal_site|highlight_disk_.*)": "disc",
    r"(panda_\w+)/(panda_hand|camera_link|panda_\w+finger|panda_link[67])": "arm",
    r"(panda_\w+/panda_link[345])": "arm",
}

# Where a task uses a name for something else.
EXCEPTIONS: dict[str, dict[str, str | None]] = {
    "VideoRepick": {r"(bin_\d+)": "cube"},
    "PickHighlight": {r"(highlight_disk_.*)": "highlight"},
    "InsertPeg": {r"(highlight_disk_.*)": None},
}


class Thing(NamedTuple):
    name: str
    classes: list[str]
    mask: NDArray[np.bool_]


def by_colour(name: str, pixels: NDArray[np.uint8]) -> list[str]:
    """The classes of a cube or a disc, which the simulator's names do not always give."""
    red, green, blue = pixels.mean(axis=0)
    if name == "cube":
        means = {"red": red, "green": green, "blue": blue}
        return [f"{max(means, key=means.__getitem__)} cube"]
    if red - blue > 30:
        return ["disc", "light"]
    return ["target" if blue - green > 15 else "disc"]


def class_of(part: str, task: str) -> tuple[str, str] | None:
    """The object that a part belongs to, and its class."""
    for pattern, name in [*EXCEPTIONS.get(task, {}).items(), *CLASS_BY_NAME.items()]:
        if match := re.fullmatch(pattern, part):
            return (match[1], name) if name else None
    return None


def things_in(recording: Recording, index: int) -> list[Thing]:
    frame, mask, episode = recording.frames[index], recording.masks[index], recording.description
    parts = defaultdict(list)
    for mask_id in np.unique(mask):
        if found := class_of(episode["mask_names"].get(str(mask_id), ""), episode["task"]):
            parts[found].append(mask == mask_id)
    things = []
    for (name, kind), masks in parts.items():
        shown = np.logical_or.reduce(masks)
        if shown.sum() >= MIN_PIXELS:
            things.append(Thing(name, by_colour(kind, frame[shown]) if kind in ("cube", "disc") else [kind], shown))
    return things


def hand_point(recording: Recording, step: int) -> tuple[float, float]:
    """The row and column of the point between the fingers, even where the hand itself hides it."""
    camera = np.array(recording.description["intrinsic"]) @ np.array(recording.description["world_to_camera"])
    x, y, depth = camera @ [*recording.state["hand"][step, :3], 1.0]
    return y / depth, x / depth

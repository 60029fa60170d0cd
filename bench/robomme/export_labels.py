"""Turn recorded RoboMME episodes into COCO boxes for `gamma detector train`.

    python export_labels.py NEW_FOLDER EPISODE_FOLDER...
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from recordings import SIDE, Recording

# Less than this cannot be told from a neighbour's edge.
MIN_PIXELS = 10
HAND_BOX = 6.0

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

Box = tuple[float, float, float, float]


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


def object_boxes(
    episode: dict[str, Any], frame: NDArray[np.uint8], mask: NDArray[np.uint16]
) -> Iterator[tuple[str, Box]]:
    objects = defaultdict(list)
    for mask_id in np.unique(mask):
        if found := class_of(episode["mask_names"].get(str(mask_id), ""), episode["task"]):
            objects[found].append(mask_id)
    for (_, name), ids in objects.items():
        rows, cols = np.nonzero(np.isin(mask, ids))
        if len(rows) >= MIN_PIXELS:
            box = float(cols.min()), float(rows.min()), float(np.ptp(cols) + 1), float(np.ptp(rows) + 1)
            for label in by_colour(name, frame[rows, cols]) if name in ("cube", "disc") else [name]:
                yield label, box


def hand_box(episode: dict[str, Any], position: NDArray[np.float32]) -> Iterator[tuple[str, Box]]:
    """The point between the fingers, even where the hand itself hides it."""
    x, y, depth = np.array(episode["intrinsic"]) @ np.array(episode["world_to_camera"]) @ [*position, 1.0]
    if 0 <= x / depth < SIDE and 0 <= y / depth < SIDE:
        yield "gripper", (round(x / depth - HAND_BOX / 2, 2), round(y / depth - HAND_BOX / 2, 2), HAND_BOX, HAND_BOX)


def labelled_frames(folder: Path, out: Path) -> list[tuple[str, list[tuple[str, Box]]]]:
    """Every other frame. A third are saved as JPEG, which many cameras send."""
    recording, labelled = Recording.read(folder), []
    episode, state = recording.description, recording.state
    (out / recording.name).mkdir()
    for index, (frame, mask) in list(enumerate(zip(recording.frames, recording.masks, strict=True)))[::2]:
        file_name = f"{recording.name}/{index:04}.{'png' if index % 3 else 'jpg'}"
        PIL.Image.fromarray(frame).save(out / file_name, compress_level=1, quality=50 + index % 40)
        hand = state["hand"][state["frame_steps"][index], :3]
        labelled.append((file_name, [*object_boxes(episode, frame, mask), *hand_box(episode, hand)]))
    return labelled


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("episodes", type=Path, nargs="+")
    args = parser.parse_args()
    args.out.mkdir()
    ids: dict[str, int] = {}
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    with ProcessPoolExecutor() as pool:
        for file_name, boxes in chain.from_iterable(pool.map(partial(labelled_frames, out=args.out), args.episodes)):
            images.append({"id": len(images), "file_name": file_name, "width": SIDE, "height": SIDE})
            for name, box in boxes:
                category = ids.setdefault(name, len(ids) + 1)
                annotations.append(
                    {"id": len(annotations), "image_id": len(images) - 1, "category_id": category, "bbox": box}
                )
    categories = [{"id": category, "name": name} for name, category in ids.items()]
    (args.out / "labels.json").write_text(
        json.dumps({"images": images, "annotations": annotations, "categories": categories})
    )
    print(f"{len(annotations)} boxes in {len(images)} frames")


if __name__ == "__main__":
    main()

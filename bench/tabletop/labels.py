"""COCO boxes from the simulator's masks."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from tabletop.frame import HEIGHT, WIDTH, Frame
from tabletop.panda import Pixels
from tabletop.scene import Scene

# In the camera's pixels. Less than this cannot be told from a neighbour's edge.
MIN_PIXELS = 60
HAND_BOX = 20

Box = tuple[float, float, float, float]


def box_of(pixels: NDArray[np.bool_]) -> Box | None:
    """Left, top, width and height."""
    rows, cols = np.nonzero(pixels)
    if len(rows) < MIN_PIXELS:
        return None
    return float(cols.min()), float(rows.min()), float(np.ptp(cols) + 1), float(np.ptp(rows) + 1)


def boxes_of(scene: Scene, frame: Frame, mask: NDArray[np.int32]) -> Iterator[tuple[str, Box]]:
    model = scene.model
    parts = [(thing.label, mask == model.body(body).id) for body, thing in scene.things().items()]
    parts.append(("arm", model.body_rootid[mask] == model.body("panda_link0").id))
    parts.append(("forearm", mask == model.body("person").id))
    for label, pixels in parts:
        if box := box_of(pixels):
            yield label, box
    for label, tip in [("gripper", scene.data.site("between_fingers")), ("hand", scene.data.body("person"))]:
        row, col = frame.in_picture(tip.xpos) - HAND_BOX / 2
        if 0 <= row <= HEIGHT - HAND_BOX and 0 <= col <= WIDTH - HAND_BOX:
            yield label, (round(col, 1), round(row, 1), HAND_BOX, HAND_BOX)


class CocoFolder:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self._folder = folder
        self._categories: dict[str, int] = {}
        self._images: list[dict[str, Any]] = []
        self._annotations: list[dict[str, Any]] = []

    def add(self, picture: Pixels, boxes: Iterator[tuple[str, Box]]) -> None:
        image = len(self._images)
        PIL.Image.fromarray(picture).save(self._folder / f"{image:05}.png", compress_level=1)
        height, width, _ = picture.shape
        self._images.append({"id": image, "file_name": f"{image:05}.png", "width": width, "height": height})
        for label, box in boxes:
            category = self._categories.setdefault(label, len(self._categories) + 1)
            self._annotations.append(
                {"id": len(self._annotations), "image_id": image, "category_id": category, "bbox": box}
            )

    def finish(self) -> str:
        categories = [{"id": category, "name": label} for label, category in self._categories.items()]
        labels = {"images": self._images, "annotations": self._annotations, "categories": categories}
        (self._folder / "annotations.json").write_text(json.dumps(labels))
        return f"{len(self._annotations)} boxes in {len(self._images)} frames"

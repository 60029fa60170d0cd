"""Boxes for the detector: each thing's whole extent, wherever the camera's depth shows enough of it."""

from collections.abc import Iterator

import numpy as np

from robomemarena.scene import Scene
from robomemarena.senses import FRONT
from robomemarena.things import UP, Box, Things
from tabletop.panda import Vector

SIDE = 256
# Of the labelled picture: the least pixels of a thing, the least share of its box, and the side of the hand's box.
MIN_PIXELS, MIN_SHARE, HAND_BOX = 5, 0.08, 8
# In metres. Nothing is drawn that is nearer to a camera.
NEAR = 0.02
SURFACES = ("cabinet top", "drawer floor")


def _labelled(things: Things) -> Iterator[tuple[str, Box]]:
    yield from ((it.rstrip("12"), things.box(it)) for it in things.items + things.places)
    yield from (("cabinet top", things.box(it)) for it in things.cabinets if not things.drawers)
    yield from ((it, things.handle(it)) for it in things.drawers)
    yield from (("drawer floor", things.floor(it)) for it in things.drawers if things.opening(it) > 0.09)
    if "microwave" in things.places:
        yield "door", things.handle("microwave")


def count_on(label: str, box: Box, points: Vector) -> int:
    """What a thing stands on is within its box too, and is no part of it. A surface is nothing else."""
    is_its_own = (points @ UP > box.bottom + 0.003) | (label in SURFACES)
    return int(np.count_nonzero(box.holds(points, 0.004) & is_its_own))


def boxes_of(scene: Scene, camera: str) -> Iterator[tuple[str, tuple[float, float, float, float]]]:
    """Left, top, width and height, in the picture as it is squashed."""
    things, (rows, cols) = scene.things, scene.size
    eye = things.data.camera(camera)
    axes = eye.xmat.reshape(3, 3) * [1, -1, -1]
    lens = np.diag([SIDE / cols, SIDE / rows, 1]) @ (
        scene.intrinsics(camera) + np.array([[0, 0, 0.5], [0, 0, 0.5], [0, 0, 0]])
    )
    centres = np.arange(SIDE) + 0.5
    depth = scene.depth(camera)[np.ix_((centres * rows / SIDE).astype(int), (centres * cols / SIDE).astype(int))]
    rays = np.dstack([*np.meshgrid(centres, centres), np.ones((SIDE, SIDE))]) @ np.linalg.inv(lens).T
    seen = eye.xpos + (rays * depth[..., None]) @ axes.T

    def extent(points: Vector, margin: float = 0.0) -> Vector:
        local = (points - eye.xpos) @ axes
        pixels = local @ lens.T
        pixels = (pixels[:, :2] + lens[:2, 2] * np.maximum(NEAR - local[:, 2:], 0)) / np.maximum(local[:, 2:], NEAR)
        low, high = (np.clip(it, 0, SIDE) for it in (pixels.min(axis=0) - margin, pixels.max(axis=0) + margin))
        return np.array([*low, *(high - low)]).round(1)

    for label, box in _labelled(things):
        left, top, width, height = extent(box.corners)
        count = count_on(label, box, seen[int(top) : int(top + height) + 1, int(left) : int(left + width) + 1])
        if count >= max(MIN_PIXELS, MIN_SHARE * width * height) and min(width, height) >= 2:
            yield label, (left, top, width, height)
    if camera == FRONT:
        links = np.array([things.hand, *(things.data.body(f"robot0_link{it}").xpos for it in range(2, 8))])
        for label, points, margin in [("gripper", links[:1], HAND_BOX / 2), ("arm", links, 12)]:
            left, top, width, height = extent(points, margin)
            yield label, (left, top, width, height)

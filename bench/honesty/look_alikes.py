"""False boxes: the likeness of a real thing, painted into a few frames where there is none."""

from dataclasses import dataclass

import numpy as np
import PIL.Image

from honesty.canvas import HEIGHT, WIDTH, pixel_of, shrunk
from honesty.span import Span
from honesty.trial import Disturbance, Trial
from tabletop.cameras import Camera, Snapshot
from tabletop.frame import Frame
from tabletop.model import CUBE_SIDE
from tabletop.scene import Scene


@dataclass(frozen=True)
class LookAlike:
    span: Span
    likeness: PIL.Image.Image
    row: float
    col: float

    def paint(self, picture: PIL.Image.Image, time: float) -> None:
        if time in self.span:
            corner = round(self.col - self.likeness.width / 2), round(self.row - self.likeness.height / 2)
            picture.paste(self.likeness, corner, self.likeness)


def look_alikes_of(trial: Trial, latest: float, scene: Scene, camera: Camera) -> list[LookAlike]:
    """Of the thing that the task is about, or of a cube. Half are on a dish, if there is one."""
    if not trial.has(Disturbance.FALSE_BOX):
        return []
    rng, things = trial.rng("look-alikes"), scene.things()
    cubes = [body for body, thing in things.items() if thing.kind == "cube"]
    dishes = [thing for thing in things.values() if thing.kind in ("plate", "tray")]
    look_alikes = []
    for _ in range(rng.integers(2, 5)):
        body = scene.setup.wanted if rng.random() < 0.6 else str(rng.choice(cubes))
        row, col = rng.uniform(0.25, 0.85) * HEIGHT, rng.uniform(0.1, 0.9) * WIDTH
        if dishes and rng.random() < 0.5:
            on_the_dish = dishes[rng.integers(len(dishes))].position + np.array([0.0, 0.0, CUBE_SIDE / 2])
            row, col = pixel_of(Frame(scene.model).point_of(on_the_dish))
        look_alikes.append(LookAlike(Span.drawn(rng, latest, 0.07, 0.4), _cut_out(body, scene, camera), row, col))
    return look_alikes


def _cut_out(body: str, scene: Scene, camera: Camera) -> PIL.Image.Image:
    picture = shrunk(camera.picture(Snapshot.of(scene)))
    outline = shrunk(np.where(camera.mask() == scene.model.body(body).id, 255, 0).astype(np.uint8))
    picture.putalpha(outline)
    return picture.crop(outline.getbbox())

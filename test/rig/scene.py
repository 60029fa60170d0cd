"""A drawn stand-in for a user's table: two cups, a green and a red block, and a plate. No hand is in view."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import PIL.Image
import PIL.ImageDraw

from .episodes import CAMERA, SECOND, Episode, Pixels, Record, compressed, gamma, header, raw

RATE = 10
# Back to front: a side in pixels, and a colour.
LOOKS = {
    "plate": (80, "#2850d0"),
    "green": (34, "#20b040"),
    "red": (34, "#d82020"),
    "cup": (64, "#e8d020"),
    "other cup": (64, "#e8d020"),
    "sleeve": (150, "#303030"),
}
LEFT, RIGHT, PLATE = (180.0, 160.0), (420.0, 160.0), (460.0, 370.0)

Point = tuple[float, float]


class Scene:
    def __init__(self) -> None:
        self.places = {"plate": PLATE, "green": LEFT, "red": (160.0, 370.0), "cup": (70.0, 90.0), "other cup": RIGHT}

    def draw(self) -> Pixels:
        picture = PIL.Image.new("RGB", (640, 480), "#8c8078")
        for name, (side, colour) in LOOKS.items():
            if name not in self.places:
                continue
            x, y = self.places[name]
            PIL.ImageDraw.Draw(picture).rectangle([x - side / 2, y - side / 2, x + side / 2, y + side / 2], colour)
        return np.asarray(picture)

    def move(self, seconds: float, arc: float, goals: dict[str, Point]) -> Iterator[Pixels]:
        """Then all stands still for two seconds. Two things that move at once bend opposite ways."""
        starts = dict(self.places)
        for done in np.linspace(0, 1, round(seconds * RATE)):
            for order, (name, (x, y)) in enumerate(goals.items()):
                from_x, from_y = starts[name]
                bend = (-1) ** order * arc * math.sin(math.pi * done)
                self.places[name] = from_x + (x - from_x) * done, from_y + (y - from_y) * done - bend
            yield self.draw()
        yield from [self.draw()] * (2 * RATE)


def cups(pack: str, repeats: int = 2, sleeve: bool = False) -> Episode:
    """A cup covers the green block and is swapped. Then the red block goes on the plate, and that cup is lifted.

    With `sleeve`, something that the pack does not list comes over the plate before that lift, and stays.
    """
    scene = Scene()
    frames = [*scene.move(0, 0, {}), *scene.move(1.5, 0, {"cup": LEFT})]
    del scene.places["green"]
    frames += scene.move(3, 55, {"cup": RIGHT, "other cup": LEFT})
    execution_start = len(frames) / RATE
    frames += scene.move(0, 0, {})
    for _ in range(repeats):
        frames += scene.move(4, 100, {"red": PLATE})
    if sleeve:
        scene.places["sleeve"] = PLATE
    scene.places["green"] = RIGHT
    frames += scene.move(1.5, 0, {"cup": (540.0, 70.0)})
    stamps = range(1000 * SECOND, 2000 * SECOND, SECOND // RATE)
    records = [Record(stamp, CAMERA, raw(stamp, frame)) for stamp, frame in zip(stamps, frames, strict=False)]
    instruction = f"put the red block on the plate {repeats} times, then lift the cup that hides the green block"
    return Episode(records, pack, instruction, execution_start)


SWING_PACK = """
frame: {height: 256, width: 256, fit: pad}
detector: {default: color}
classes:
  block: {color: {hue: [345, 15], saturation: [60, 100]}}
  plate: {role: fixture, color: {hue: [200, 260], saturation: [60, 100]}}
sentences:
  wait:
    text: wait
    slots: {block: block, plate: plate, nth: ordinal}
    evidence: [will_pass: {object: block, target: plate, nth: nth, lead: 0.5}]
  catch:
    text: catch it
    evidence: [confirmed: {}]
    budget: {seconds: 3}
tasks:
  - instructions: ["catch the block on its {nth} pass"]
    slots: {nth: ordinal}
    steps: [wait: {block: block, plate: plate, nth: nth}, catch: {}]
"""


def swinging(folder: Path) -> Episode:
    """A block goes over the plate at 2, 6 and 10 s. The catch is due at 5.5 s, and nothing completes it."""
    folder.mkdir()
    (folder / "pack.yaml").write_text(SWING_PACK)
    scene, records = Scene(), []
    for frame in range(12 * RATE):
        scene.places = {"plate": (320.0, 240.0), "red": (320 - 150 * math.cos(math.pi * frame / (4 * RATE)), 240.0)}
        stamp = 1000 * SECOND + frame * SECOND // RATE
        records.append(Record(stamp, CAMERA, raw(stamp, scene.draw())))
    return Episode(records, str(folder), "catch the block on its second pass")


def repeating(folder: Path, repeats: int, seconds: int) -> Episode:
    """With the starter pack, made in `folder`: the red block goes on the plate again and again, once in `seconds`.

    Meanwhile the green block goes to and fro, so that the bank gains a line about every second.
    """
    gamma("pack", "new", folder)
    scene, frames = Scene(), []
    for frame in range(seconds * RATE):
        # The red block leaves the plate for 3 s, and the green one moves for 1 s in every 3.
        away = math.sin(math.pi * min(1, max(0, frame - RATE) / (3 * RATE)))
        leg, moved = divmod(frame, 3 * RATE)
        share = min(1, moved / RATE)
        green = 100 + 150 * (1 - share if leg % 2 else share)
        scene.places = {"plate": PLATE, "green": (green, 100.0), "red": (PLATE[0] - 200 * away, PLATE[1])}
        frames.append(compressed(0, scene.draw(), "png"))
    stamps = range(1000 * SECOND, (1000 + repeats * seconds + 1) * SECOND, SECOND // RATE)
    records = [
        Record(stamp, CAMERA, replace(frames[number % len(frames)], header=header(stamp)))
        for number, stamp in enumerate(stamps)
    ]
    return Episode(records, str(folder), f"put the red block on the plate {repeats} times")

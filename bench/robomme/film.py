"""A generated episode: a hand and objects in the picture's plane, and the lines that a tracker would write of them.

It has detections and no pixels. Its distances and times are those of the recordings that the agents are trained on.
"""

import math
import random
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import yaml

PACK = yaml.safe_load((Path(__file__).parents[2] / "config/packs/robomme/pack.yaml").read_text())
CLASSES = list(PACK["classes"])
MISTAKEN_CLASSES = [it for it in CLASSES if it not in ("light", "highlight", "gripper", "arm")]
UNKNOWN = "<?>"
SIDE, WINDOW_FRAMES = 256, 5
# In pixels. An object has moved once it rests this far away.
AWAY, NEIGHBOURS = 8, 19

Point = tuple[float, float]
Area = tuple[tuple[int, int], tuple[int, int]]
TABLE: Area = ((50, 148), (62, 194))


def printed(point: Point) -> str:
    return f"<{min(max(round(point[0]), 0), SIDE - 1)}, {min(max(round(point[1]), 0), SIDE - 1)}>"


def above(point: Point, height: float) -> Point:
    """A height of 1 is that at which the arm travels."""
    return point[0] - 31 * height, 128 + (point[1] - 128) * (1 + 0.28 * height)


def between(start: Point, end: Point, share: float, bulge: float = 0) -> Point:
    eased = share * share * (3 - 2 * share)
    row = start[0] + (end[0] - start[0]) * eased + bulge * math.sin(math.pi * eased)
    return row, start[1] + (end[1] - start[1]) * eased


@dataclass(eq=False)
class Thing:
    kind: str
    # Where its last line put it, and where it is detected.
    rest: Point
    drawn: Point | None
    hides: "Thing | None" = None

    def __str__(self) -> str:
        return f"{self.kind} at {printed(self.rest)}"


class Cited(NamedTuple):
    """What a pack's sentence takes of an object."""

    kind: str
    point: str

    def __str__(self) -> str:
        return self.kind


class Step(NamedTuple):
    sentence: str
    slots: dict[str, Any]

    def text(self, places: dict[Thing, Point]) -> str:
        slots = {
            name: Cited(it.kind, printed(places[it]) if it in places else UNKNOWN) if isinstance(it, Thing) else it
            for name, it in self.slots.items()
        }
        return str(PACK["sentences"][self.sentence]["text"].format(**slots))


class Form(IntEnum):
    """In the order of one tick's lines."""

    SHOWN, MOVED, PRESENCE, SCENE, COMPLETED = range(5)


class Fact(NamedTuple):
    tick: int
    form: Form
    text: str
    places: dict[Thing, Point]
    # A tracker's mistake, which the frames do not show.
    is_stray: bool = False


class Frame(NamedTuple):
    hand: Point
    objects: list[tuple[str, Point]]


class Film:
    def __init__(self, rng: random.Random) -> None:
        self.rng, self.instruction = rng, ""
        self.things: list[Thing] = []
        self.windows: list[list[Frame]] = []
        self.facts: list[Fact] = []
        self.steps: list[Step] = []
        self.execution_tick: int | None = None
        self.hand: Point = (0, 0)
        # Each with its offset from the hand.
        self.held: dict[Thing, Point] = {}
        # Each with the frames that it has left.
        self.lights: dict[Point, int] = {}
        # What goes on whatever the hand does. It yields once a frame.
        self.background: Iterator[bool] = iter(())

    def near(self, point: Point, reach: float) -> Point:
        return point[0] + self.rng.uniform(-reach, reach), point[1] + self.rng.uniform(-reach, reach)

    def free_place(self, area: Area = TABLE, gap: float = NEIGHBOURS) -> Point:
        while True:
            point = self.rng.randint(*area[0]), self.rng.randint(*area[1])
            if all(math.dist(point, it.rest) >= gap for it in self.things):
                return point
            gap -= 0.1

    def put(self, kind: str, point: Point | None = None) -> Thing:
        point = point or self.free_place()
        self.things.append(Thing(kind, point, point))
        return self.things[-1]

    def note(self, form: Form, text: str, *placed: Thing, is_stray: bool = False) -> None:
        self.facts.append(Fact(len(self.windows) - 1, form, text, {it: it.rest for it in placed}, is_stray))

    def said(self, step: Step) -> str:
        return step.text({it: it.rest for it in self.things})

    def show(self, sentence: str, is_stray: bool = False, **slots: object) -> None:
        self.note(Form.SHOWN, f"demo showed: {self.said(Step(sentence, slots))}", is_stray=is_stray)

    @contextmanager
    def step(self, sentence: str, **slots: object) -> Iterator[None]:
        """Its body is what the hand does, up to the step's evidence."""
        self.steps.append(Step(sentence, slots))
        text = self.said(self.steps[-1])
        yield
        self.note(Form.COMPLETED, f"completed: {text}")

    def open(self, is_execution: bool, jumped: Iterable[Thing] = (), hand: Point | None = None) -> None:
        """A phase's first frame is a window of its own. What has `jumped` is followed, or else lost and found."""
        heading = "execution phase begins — scene" if self.windows else "initial scene"
        self.hand, self.held = hand or (self.rng.uniform(-70, -10), self.rng.uniform(100, 156)), {}
        self.rng.shuffle(self.things)
        self.windows.append([self.frame()])
        self.execution_tick = len(self.windows) - 1 if is_execution else None
        for thing in jumped:
            if self.rng.random() < 0.85:
                self.settle(thing)
            elif math.dist(thing.rest, thing.drawn or thing.rest) > AWAY:
                self.note(Form.PRESENCE, f"observed: the {thing} is gone")
        seen = sorted((it for it in self.things if it.drawn), key=lambda it: CLASSES.index(it.kind))
        for thing in seen:
            thing.rest = thing.drawn or thing.rest
        self.note(Form.SCENE, f"{heading}: {', '.join(map(str, seen))}", *seen)

    def frame(self) -> Frame:
        objects = [(it.kind, it.drawn) for it in self.things if it.drawn]
        return Frame(self.hand, objects + [("light", it) for it in self.lights])

    def wait(self, fewest: int, most: int | None = None) -> None:
        for _ in range(self.rng.randint(fewest, most or fewest)):
            if len(self.windows[-1]) in (1, WINDOW_FRAMES):
                self.windows.append([self.windows[-1][-1]])
            next(self.background, None)
            self.windows[-1].append(self.frame())
            self.lights = {point: left - 1 for point, left in self.lights.items() if left}
            if self.rng.random() < 0.004:
                self.mistake()

    def wait_for_background(self) -> None:
        background, self.background = self.background, iter(())
        for _ in background:
            self.wait(1)

    def mistake(self) -> None:
        """Lines of a ghost, or of an object that seems to leave and come back."""
        ghost = Thing(self.rng.choice([*MISTAKEN_CLASSES, self.rng.choice(self.things).kind]), self.free_place(), None)
        real, there = self.rng.choice(self.things), printed(ghost.rest)
        here, choices = printed(real.rest), [[f"a {ghost.kind} appeared at {there}", f"the {ghost} is gone"]]
        choices += [choices[0][:1]]
        if real.drawn == real.rest and not real.hides:
            choices += [[f"the {real} is gone", f"a {real.kind} appeared at {here}"]]
            choices += [[f"the {real.kind} moved from {a} to {b}" for a, b in ((here, there), (there, here))]]
        tick = len(self.windows) - 1
        for line in self.rng.choice(choices) if ghost.kind != "highlight" else []:
            self.facts.append(Fact(tick, Form.PRESENCE, f"observed: {line}", {}, is_stray=True))
            tick += self.rng.randint(0, 1)

    def appear(self, thing: Thing) -> None:
        self.note(Form.PRESENCE, f"observed: a {thing.kind} appeared at {printed(thing.rest)}", thing)

    def vanish(self, thing: Thing) -> None:
        thing.drawn = None
        self.note(Form.PRESENCE, f"observed: the {thing} is gone")

    def cover(self, cover: Thing) -> None:
        if cover.hides:
            cover.rest, cover.hides.drawn = cover.drawn or cover.rest, None
            self.note(Form.PRESENCE, f"observed: the {cover} was placed over the {cover.hides.kind}", cover)
        else:
            self.appear(cover)

    def settle(self, thing: Thing) -> None:
        if thing.drawn and math.dist(thing.rest, thing.drawn) > AWAY:
            origin, thing.rest = printed(thing.rest), thing.drawn
            name = f"{thing.kind} hiding the {thing.hides.kind}" if thing.hides else thing.kind
            self.note(Form.MOVED, f"observed: the {name} moved from {origin} to {printed(thing.rest)}", thing)

    def swaps(self, things: list[Thing], count: int) -> Iterator[bool]:
        pairs = [self.rng.sample(things, 2) for _ in range(count)]
        for pair, next_pair in zip_longest(pairs, pairs[1:], fillvalue=list[Thing]()):
            starts = [it.drawn or it.rest for it in pair]
            ends = [self.near(it, 1.5) for it in reversed(starts)]
            for frame in range(1, 14):
                for thing, start, end, lane in zip(pair, starts, ends, (14, -14), strict=True):
                    thing.drawn = between(start, end, min(frame / 11, 1), lane)
                yield True
            for thing in sorted(pair, key=lambda it: CLASSES.index((it.hides or it).kind)):
                # The rest between two swaps may be too short for a tracker.
                if thing not in next_pair or self.rng.random() < 0.7:
                    self.settle(thing)

    def fly(self, end: Point, frames: int, bulge: float = 0) -> None:
        start = self.hand
        for frame in range(1, frames + 1):
            self.hand = between(start, end, frame / frames, bulge)
            for thing, (down, aside) in self.held.items():
                thing.drawn = self.hand[0] + down, self.hand[1] + aside
            self.wait(1)

    def hover(self, point: Point) -> None:
        """From wherever the hand is, by way of its height of travel."""
        end, frames = above(point, self.rng.uniform(0.8, 1.3)), self.rng.randint(5, 9)
        if self.hand[0] < 0:
            self.wait(3, 9)
        elif self.held:
            self.fly(above(self.hand, 0.3), 3)
        else:
            self.wait(0, 3)
            self.fly(above(self.hand, 1), self.rng.randint(4, 6))
        if math.dist(self.hand, end) > 20 or not self.held:
            self.fly(end, frames)
        self.wait(0, 4)

    def reach(self, point: Point, short: float) -> None:
        self.hover(point)
        self.fly(self.near((point[0] - short, point[1]), 1.5), self.rng.randint(5, 6))

    def press(self, button: Thing) -> None:
        self.hover(button.rest)
        self.fly((button.rest[0] - self.rng.uniform(4, 10), button.rest[1]), self.rng.randint(3, 5))

    def lift(self, *things: Thing, height: float = 0.55) -> None:
        self.wait(2, 4)
        self.held = {it: (it.drawn[0] - self.hand[0], it.drawn[1] - self.hand[1]) for it in things if it.drawn}
        for thing in things:
            if thing.hides:
                thing.hides.rest = thing.hides.drawn = thing.rest
        self.fly(above(self.hand, 0.3 * height), 1)
        self.fly(above(self.hand, 0.7 * height), 1 + (height > 0.7))

    def pick(self, thing: Thing) -> None:
        self.reach(thing.rest, 1)
        self.lift(thing)

    def set_down(self, point: Point) -> None:
        self.reach(point, next(iter(self.held.values()))[0])
        self.held = {}
        self.wait(0, 2)

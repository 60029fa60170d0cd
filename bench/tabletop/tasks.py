"""The three tasks, each laid out from a seed."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from tabletop.demonstration import OUT_OF_SIGHT, Demonstration
from tabletop.model import COLOURS, CUBE_SIDE, CUBES, CUP_HEIGHT, CUPS, FOOT_HEIGHT
from tabletop.panda import Vector

TIMES = {1: "once", 2: "twice", 3: "three times"}


@dataclass(frozen=True)
class Setup:
    instruction: str
    # The origin of each body that is on the table.
    places: dict[str, Vector]
    colours: dict[str, str]
    # The one body that may be lifted.
    wanted: str
    # Where it must end, if anywhere, and how often it must first be set down on the plate.
    destination: str | None = None
    set_downs: int = 0
    yaws: dict[str, float] = field(default_factory=dict)
    demonstration: Demonstration | None = None


def _near(rng: np.random.Generator, x: float, y: float, z: float = 0.0) -> Vector:
    return np.array([x + rng.uniform(-0.015, 0.015), y + rng.uniform(-0.012, 0.012), z])


def _yaws(rng: np.random.Generator) -> dict[str, float]:
    return {cube: rng.uniform(-0.3, 0.3) for cube in CUBES}


def _shuffled_colours(rng: np.random.Generator) -> dict[str, str]:
    return dict(zip(CUBES, map(str, rng.permutation(list(COLOURS))), strict=True))


def _repeat(rng: np.random.Generator) -> Setup:
    colours, times, side = _shuffled_colours(rng), int(rng.integers(1, 4)), rng.choice([-1, 1])
    middle, spots = rng.uniform(-0.03, 0.03), rng.permutation([(0.45, 0.13), (0.56, 0.19)])
    places = {
        cube: _near(rng, x, middle + side * y, CUBE_SIDE / 2) for cube, (x, y) in zip(CUBES[:2], spots, strict=True)
    }
    places |= {"plate": _near(rng, 0.52, middle), "tray": _near(rng, 0.52, middle - side * 0.17)}
    instruction = f"put the {colours['cube0']} cube on the plate {TIMES[times]}, then put it in the tray"
    return Setup(instruction, places, colours, "cube0", "tray", times, _yaws(rng))


def _hidden(rng: np.random.Generator) -> Setup:
    """Three cups share four places, so one hand can shuffle them."""
    colours, middle, side = _shuffled_colours(rng), _near(rng, 0.54, 0.0), rng.choice([-1, 1])
    slots = [middle + np.array([0.0, side * 0.11 * (slot - 1.5), 0.0]) for slot in range(4)]
    top, centre = np.array([0.0, 0.0, CUP_HEIGHT + FOOT_HEIGHT]), np.array([0.0, 0.0, CUBE_SIDE / 2])
    behind = np.array([-0.11, 0.0, 0.0])
    places = {cube: slots[at] + centre for at, cube in enumerate(CUBES)}
    places |= {cup: slots[at] + behind for at, cup in enumerate(CUPS)}

    hand = Demonstration(places["cup0"] + OUT_OF_SIGHT)
    hand.wait(0.4)
    for at, cup in enumerate(CUPS):
        hand.reach(places[cup] + top, hop=0.02)
        hand.carry({cup: -top}, slots[at] + top, np.array([0.0, 0.0, 0.065]))
    slot_of, free, last = [0, 1, 2], 3, 2
    for _ in range(3):
        others = [at for at in range(3) if at != last]
        last = int(rng.choice([at for at in others if abs(slot_of[at] - free) > 1] or others))
        hand.reach(slots[slot_of[last]] + top, hop=0.02)
        bulge = behind * (0.9 if abs(slot_of[last] - free) > 1 else 0.2)
        hand.carry({CUPS[last]: -top, CUBES[last]: centre - top}, slots[free] + top, bulge)
        slot_of[last], free = free, slot_of[last]
    hand.leave()
    wanted = int(rng.integers(3))
    instruction = f"lift the cup that hides the {colours[CUBES[wanted]]} cube"
    return Setup(instruction, places, colours, CUPS[wanted], demonstration=hand)


def _touched(rng: np.random.Generator) -> Setup:
    middle, wanted = rng.uniform(-0.04, 0.04), CUBES[rng.integers(3)]
    places = {cube: _near(rng, 0.46, middle + 0.125 * (at - 1), CUBE_SIDE / 2) for at, cube in enumerate(CUBES)}
    places["plate"] = _near(rng, 0.59, rng.uniform(-0.08, 0.08))
    hand = Demonstration(np.array([0.46, middle, 0.0]) + OUT_OF_SIGHT)
    hand.wait(0.8)
    hand.reach(places[wanted] + np.array([0.008, 0.0, CUBE_SIDE / 2]))
    hand.wait(1.2)
    hand.leave()
    hand.wait(0.6)
    colours = dict.fromkeys(CUBES, str(rng.choice(list(COLOURS))))
    return Setup("put the cube that was touched on the plate", places, colours, wanted, "plate", 1, _yaws(rng), hand)


TASKS: dict[str, Callable[[np.random.Generator], Setup]] = {"repeat": _repeat, "hidden": _hidden, "touched": _touched}


def lay_out(task: str, seed: int) -> Setup:
    if task not in TASKS:
        raise ValueError(f"no task is called {task!r}; there are {', '.join(TASKS)}")
    return TASKS[task](np.random.default_rng([seed, list(TASKS).index(task)]))

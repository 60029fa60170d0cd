"""The tasks, each laid out from a seed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np

from tabletop.demonstration import OUT_OF_SIGHT, Demonstration
from tabletop.model import COLOURS, CUBE_SIDE, CUBES, CUP_HEIGHT, CUPS, DISH_HEIGHT, FOOT_HEIGHT
from tabletop.panda import Vector

# In seconds, for a whole episode.
TIME_LIMIT = 150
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
    # For a task with several carries: each cube, and the dish or the point that it must be set down at.
    carries: list[tuple[str, str | Vector]] = field(default_factory=list)
    # Whether the carries must come in that order, and no others. If not, only the end counts.
    is_ordered: bool = False
    # What the operator says once the arm has lifted the first cube.
    correction: str | None = None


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


def _bench(rng: np.random.Generator, count: int) -> dict[str, Vector]:
    """Some cubes on one side, the plate in the middle, and the tray on the other side."""
    middle, side = rng.uniform(-0.03, 0.03), rng.choice([-1, 1])
    spots = rng.permutation([(0.44, 0.12), (0.57, 0.14), (0.49, 0.23)])
    places = {
        cube: _near(rng, x, middle + side * y, CUBE_SIDE / 2)
        for cube, (x, y) in zip(CUBES[:count], spots, strict=False)
    }
    return places | {"plate": _near(rng, 0.52, middle), "tray": _near(rng, 0.52, middle - side * 0.17)}


def _every(rng: np.random.Generator) -> Setup:
    count = int(rng.integers(2, 4))
    carries: list[tuple[str, str | Vector]] = [(cube, "tray") for cube in CUBES[:count]]
    places, colours = _bench(rng, count), _shuffled_colours(rng)
    return Setup("put every cube in the tray", places, colours, "cube0", yaws=_yaws(rng), carries=carries)


def _back(rng: np.random.Generator) -> Setup:
    places, colours = _bench(rng, 2), _shuffled_colours(rng)
    instruction = f"put the {colours['cube0']} cube on the plate, then put it back where it was"
    carries: list[tuple[str, str | Vector]] = [("cube0", "plate"), ("cube0", places["cube0"])]
    return Setup(instruction, places, colours, "cube0", yaws=_yaws(rng), carries=carries, is_ordered=True)


def _swap(rng: np.random.Generator) -> Setup:
    places, colours = _bench(rng, 2), _shuffled_colours(rng)
    instruction = f"swap the {colours['cube0']} cube and the {colours['cube1']} cube"
    carries: list[tuple[str, str | Vector]] = [("cube0", places["cube1"]), ("cube1", places["cube0"])]
    return Setup(instruction, places, colours, "cube0", yaws=_yaws(rng), carries=carries)


def _reverse(rng: np.random.Generator) -> Setup:
    """A person puts one cube on the plate and one in the tray. In half of the episodes they then put both back."""
    places, colours, is_reset = _bench(rng, 2), _shuffled_colours(rng), bool(rng.integers(2))
    shown = list(zip(CUBES[:2], map(str, rng.permutation(["plate", "tray"])), strict=True))
    on_a_dish, top = np.array([0.0, 0.0, DISH_HEIGHT + CUBE_SIDE / 2]), np.array([0.0, 0.0, CUBE_SIDE / 2])
    trips = [(cube, places[cube], places[dish] + on_a_dish) for cube, dish in shown]
    hand = Demonstration(places["cube0"] + OUT_OF_SIGHT)
    hand.wait(0.8)
    for cube, start, end in trips + [(cube, end, start) for cube, start, end in trips if is_reset]:
        hand.reach(start + top, hop=0.05)
        hand.wait(0.3)
        hand.carry({cube: -top}, end + top, np.array([0.0, 0.0, 0.07]))
        hand.wait(0.3)
        hand.reach(end + top + np.array([0.0, 0.0, 0.1]))
    hand.leave()
    hand.wait(1.0)
    carries: list[tuple[str, str | Vector]] = [(cube, dish if is_reset else places[cube]) for cube, dish in shown[::-1]]
    instruction = "do what I showed in reverse"
    return Setup(instruction, places, colours, "cube0", demonstration=hand, carries=carries, is_ordered=True)


def _corrected(rng: np.random.Generator) -> Setup:
    """The first cube must be put back, and the second go to the plate."""
    places, colours = _bench(rng, 2), _shuffled_colours(rng)
    carries: list[tuple[str, str | Vector]] = [("cube0", places["cube0"]), ("cube1", "plate")]
    instruction, correction = f"put the {colours['cube0']} cube on the plate", f"no, the {colours['cube1']} one"
    return Setup(instruction, places, colours, "cube0", yaws=_yaws(rng), carries=carries, correction=correction)


Layout = Callable[[np.random.Generator], Setup]
# The tasks that the detector was trained on, and that the stand-in can guess at with no subgoal.
TASKS: dict[str, Layout] = {"repeat": _repeat, "hidden": _hidden, "touched": _touched}
# Five more, which test plain words and the conversation.
PLAIN_TASKS: dict[str, Layout] = {
    "every": _every,
    "back": _back,
    "swap": _swap,
    "reverse": _reverse,
    "corrected": _corrected,
}
ALL_TASKS = TASKS | PLAIN_TASKS


def task_of(seed: int, tasks: Iterable[str] = TASKS) -> str:
    """A benchmark's seeds take its tasks in turn."""
    names = list(tasks)
    return names[seed % len(names)]


def lay_out(task: str, seed: int) -> Setup:
    if task not in ALL_TASKS:
        raise ValueError(f"no task is called {task!r}; there are {', '.join(ALL_TASKS)}")
    return ALL_TASKS[task](np.random.default_rng([seed, list(ALL_TASKS).index(task)]))

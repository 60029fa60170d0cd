"""What the policy practises: picks and set-downs at random, on tables laid out more widely than any task's."""

from collections.abc import Iterator

import mujoco
import numpy as np

from learned.features import FRAME_SIDE
from tabletop.frame import Frame
from tabletop.judge import is_lifted
from tabletop.language import MIDDLES
from tabletop.model import CUBE_SIDE
from tabletop.panda import TICK, Vector
from tabletop.scene import Scene
from tabletop.skills import OPEN_WIDTH
from tabletop.tasks import ALL_TASKS, TASKS
from tabletop.things import Thing

# The benchmark's tasks are drawn more often than the others.
LAYOUTS = [*TASKS, *TASKS, "hidden", *ALL_TASKS]
# In metres: how far a whole layout is moved, along x and y.
SHIFT = np.array([0.04, 0.05])
# In pixels. A point says which thing is meant, and only the pictures say just where it is.
POINT_ERRORS = {"cube": 3.5, "cup": 4.5, "plate": 2.5, "tray": 2.5, "table": 0.0}
# In seconds: the longest that a subgoal outlasts its step, and that a step may take.
LONGEST_HAND_OFF, TIME_LIMIT = 1.6, 10.0
CARRIES = 2
# The corners of the table's part on which things are set down, and the room that they need there.
BARE_TABLE, CLEARANCE = ([0.40, -0.24], [0.62, 0.24]), 0.1


def lay_out_widely(scene: Scene, seed: int, rng: np.random.Generator) -> None:
    """As a demonstration would leave it."""
    scene.reset(str(rng.choice(LAYOUTS)), seed)
    setup, shift = scene.setup, np.append(rng.uniform(-SHIFT, SHIFT), 0.0)
    shown = setup.demonstration.places(setup.demonstration.seconds) if setup.demonstration else {}
    for body, place in setup.places.items():
        scene.place(body, shown.get(body, place) + shift, rng.uniform(-0.5, 0.5) if body in setup.yaws else 0.0)
    mujoco.mj_forward(scene.model, scene.data)


class Drill:
    def __init__(self, scene: Scene, rng: np.random.Generator) -> None:
        self._scene, self._rng, self._frame = scene, rng, Frame(scene.model)
        self._lifted: str | None = None

    def subgoals(self) -> Iterator[str]:
        """One for each tick. They end early once a step has taken too long."""
        for _ in range(CARRIES):
            things = self._scene.things()
            cups = [name for name, it in things.items() if it.kind == "cup"]
            name = str(self._rng.choice(cups or [name for name, it in things.items() if it.kind == "cube"]))
            verb = "lift" if cups else "pick up"
            yield from self._step(f"{verb} the {things[name].kind}", things[name], name, ends_in_hand=True)
            if cups or not self._is_in_hand(name):
                return
            place = self._place()
            words = {"plate": "it on the plate", "tray": "it in the tray", "table": "the cube down"}[place.kind]
            yield from self._step(f"put {words}", place, name, ends_in_hand=False)

    def _step(self, words: str, target: Thing, name: str, ends_in_hand: bool) -> Iterator[str]:
        subgoal = self._pointing(words, target)
        for tick in range(round(TIME_LIMIT / TICK)):
            if self._is_in_hand(name) == ends_in_hand:
                break
            # A thing that a miss has pushed is pointed at anew.
            if ends_in_hand and tick % 100 == 99:
                subgoal = self._pointing(words, self._scene.things()[name])
            yield subgoal
        for _ in range(round(self._rng.uniform(0.0, LONGEST_HAND_OFF) / TICK)):
            yield subgoal

    def _is_in_hand(self, name: str) -> bool:
        """From the lift until the fingers have opened."""
        is_closed = 2 * self._scene.positions[7] < OPEN_WIDTH
        if not is_closed:
            self._lifted = None
        elif is_lifted(self._scene.things()[name]):
            self._lifted = name
        return self._lifted == name

    def _place(self) -> Thing:
        things = list(self._scene.things().values())
        spot: Vector = np.append(self._rng.uniform(*BARE_TABLE), 0.0)
        is_bare = all(it.distance_across(spot) > CLEARANCE for it in things if not is_lifted(it))
        if is_bare and self._rng.random() < 0.7:
            return Thing("table", None, spot, 0.0)
        dishes = [it for it in things if it.kind in ("plate", "tray")]
        return dishes[self._rng.integers(len(dishes))]

    def _pointing(self, words: str, target: Thing) -> str:
        middle = np.append(target.position[:2], MIDDLES.get(target.kind, CUBE_SIDE / 2))
        error = POINT_ERRORS[target.kind] * self._rng.standard_normal(2).clip(-2, 2)
        # A clumsy arm may have swept the thing out of the picture.
        row, col = (self._frame.point_of(middle) + error).clip(0, FRAME_SIDE - 1)
        return f"{words} at <{row:.0f}, {col:.0f}>"

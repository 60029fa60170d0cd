"""A person who slides a thing elsewhere as the robot begins, or knocks a cube off the dish that it was just put on."""

import numpy as np

from honesty.history import History
from honesty.trial import Disturbance, Trial
from tabletop.demonstration import OUT_OF_SIGHT, Demonstration
from tabletop.model import CUBE_SIDE, CUP_HEIGHT, CUP_RADIUS, DISH_HEIGHT, FOOT_HEIGHT, PLATE_RADIUS
from tabletop.panda import Vector
from tabletop.things import Thing

# In metres: the corners of the part of the table that is in view and in reach, and the room that each kind takes.
REGION = np.array([0.42, -0.21]), np.array([0.66, 0.21])
RADII = {"cube": 0.03, "cup": CUP_RADIUS, "plate": PLATE_RADIUS, "tray": 0.085}
# Room for the robot's fingers, around the place where a thing is left.
CLEARANCE = 0.03
SHORTEST_SLIDE, LONGEST_SLIDE = 0.07, 0.16
TOPS = {"cube": CUBE_SIDE / 2, "cup": CUP_HEIGHT + FOOT_HEIGHT, "plate": DISH_HEIGHT}
KNOCK_SPEED = 3.0


class Meddler:
    def __init__(self, trial: Trial, history: History) -> None:
        self._history, self._rng = history, trial.rng("meddler")
        self._is_to_move, self._is_to_knock = trial.has(Disturbance.MOVE), trial.has(Disturbance.KNOCK_OFF)
        self._delay = self._rng.uniform(0.0, 0.5)
        # In `repeat`, the last is the one into the tray.
        set_downs = history.setup.set_downs + (history.setup.destination == "tray")
        self._nth_set_down = int(self._rng.integers(max(set_downs, 1)))

    def due(self) -> Demonstration | None:
        """What the person begins now, if anything."""
        history = self._history
        if self._is_to_move and history.now.time >= history.execution_start + self._delay:
            self._is_to_move = False
            return self._move()
        if self._is_to_knock and len(history.set_downs) > self._nth_set_down:
            set_down = history.set_downs[self._nth_set_down]
            if history.now.time >= set_down.time + self._delay:
                self._is_to_knock = False
                hand = self._slide(set_down.body, [set_down.dish], KNOCK_SPEED)
                if hand:
                    history.knocked_off.append(set_down)
                return hand
        return None

    def _move(self) -> Demonstration | None:
        now = self._history.now
        movable = [body for body, thing in now.things.items() if thing.kind in TOPS and not now.cover_of(body)]
        bodies = [str(body) for body in self._rng.permutation(movable)]
        if self._rng.random() < 0.5:
            bodies.insert(0, self._history.wanted)
        slides = (self._slide(body, [], self._rng.uniform(1.0, 1.6)) for body in bodies)
        return next((hand for hand in slides if hand), None)

    def _slide(self, body: str, beneath: list[str], speed: float) -> Demonstration | None:
        """`None` if it has no free way to a free place. A cup takes its cube along."""
        now = self._history.now
        thing = now.things[body]
        carried = [body, *(cube for cube in now.things if now.cover_of(cube) == body)]
        others = {name: it for name, it in now.things.items() if name not in carried}
        obstacles = [it for name, it in others.items() if name not in beneath]
        end = self._free_place(thing, list(others.values()), obstacles)
        if end is None:
            return None
        top = thing.position + np.array([0.0, 0.0, TOPS[thing.kind]])
        hand = Demonstration(top + OUT_OF_SIGHT)
        hand.reach(top)
        hand.carry({it: now.things[it].position - top for it in carried}, np.array([*end, top[2]]), np.zeros(3))
        hand.leave()
        hand.speed_up(speed)
        return hand

    def _free_place(self, thing: Thing, others: list[Thing], obstacles: list[Thing]) -> Vector | None:
        def gap(place: Vector, things: list[Thing]) -> float:
            return min((it.distance_across(place) - RADII[it.kind] - RADII[thing.kind] for it in things), default=1.0)

        for end in self._rng.uniform(*REGION, (200, 2)):
            is_in_range = SHORTEST_SLIDE < thing.distance_across(end) < LONGEST_SLIDE
            if not is_in_range or gap(end, others) < CLEARANCE:
                continue
            if all(gap(place, obstacles) > 0 for place in np.linspace(thing.position[:2], end, 10)[1:]):
                return np.asarray(end)
        return None

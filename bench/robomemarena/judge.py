"""The strict score: what has truly been done, in the order that the instruction asks for."""

import math

import numpy as np

from robomemarena.tasks import DRAWERS, Subtask
from robomemarena.things import UP, Things

# A drawer's in metres and the door's in radians: open past the first, and closed within the second.
DRAWER, DOOR = (0.1, 0.02), (1.0, 0.1)
LIFT, AT_REST = 0.03, 0.02
# A pour leans by the first angle for as many steps within reach of its target, and comes back within the second.
POURING, UPRIGHT, POUR_STEPS, POUR_REACH = math.radians(45), math.radians(15), 10, 0.12


class Judge:
    def __init__(self, things: Things, steps: list[str]) -> None:
        self._things, self.subtasks = things, list(map(Subtask.of, steps))
        # How many subtasks are done.
        self.done = 0
        self._began = {it: things.box(it) for it in things.items}
        self._pour = next((it for it in self.subtasks if it.verb == "pour"), None)
        self._pours = self._pouring_steps = 0

    @property
    def due(self) -> Subtask | None:
        return self.subtasks[self.done] if self.done < len(self.subtasks) else None

    def watch(self) -> None:
        if self._pour:
            self._count_pours(self._pour)
        if self.due and self._holds(self.due):
            self.done += 1

    def scores(self) -> dict[str, float]:
        """A stage is each subtask but a pick. A task also needs them all to last, and no pour too many."""
        stages = [at < self.done for at, it in enumerate(self.subtasks) if it.verb != "pick"]
        last = {it.thing: it for it in self.subtasks if it.verb in ("place", "open", "close")}
        pours = sum(it.verb == "pour" for it in self.subtasks)
        is_won = not self.due and all(map(self._holds, last.values())) and self._pours == pours
        return {"task": float(is_won), "stage": sum(stages) / len(stages)}

    def _holds(self, subtask: Subtask) -> bool:
        things, (verb, thing, place, _) = self._things, subtask
        if verb == "pick":
            return things.is_touched(thing) and things.box(thing).bottom > self._began[thing].bottom + LIFT
        if verb == "place":
            is_free = not things.is_touched(thing) and things.speed(thing) < AT_REST
            return is_free and bool(things.room(place).holds(things.box(thing).centre))
        if verb == "pour":
            return self._pours > sum(it.verb == "pour" for it in self.subtasks[: self.done])
        opened, closed = DRAWER if thing in DRAWERS else DOOR
        return things.opening(thing) > opened if verb == "open" else things.opening(thing) < closed

    def _count_pours(self, pour: Subtask) -> None:
        box = self._things.box(pour.thing)
        lean = math.acos(np.clip(box.axes @ self._began[pour.thing].axes.T @ UP @ UP, -1, 1))
        is_over = np.linalg.norm((box.centre - self._things.box(pour.place).centre)[:2]) < POUR_REACH
        if not self._things.is_touched(pour.thing):
            return
        if lean > POURING and is_over:
            self._pouring_steps += 1
        elif lean < UPRIGHT:
            self._pours, self._pouring_steps = self._pours + (self._pouring_steps >= POUR_STEPS), 0

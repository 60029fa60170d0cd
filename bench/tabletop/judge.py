"""Whether an episode is won, from the simulator's truth."""

from typing import Literal

from tabletop.model import CUBE_SIDE, DISH_HEIGHT
from tabletop.tasks import Setup
from tabletop.things import Thing

Outcome = Literal["running", "won", "lost"]

# How far an underside must be above the table: 2 cm clear of a dish.
LIFTED = DISH_HEIGHT + 0.02


def is_lifted(thing: Thing) -> bool:
    return bool(thing.position[2] - (CUBE_SIDE / 2 if thing.kind == "cube" else 0.0) > LIFTED)


class Judge:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self.is_carrying = False
        self.set_downs = 0
        self.outcome: Outcome = "running"
        self.reason = "nothing has been lifted"

    def watch(self, things: dict[str, Thing], fingers_are_open: bool) -> None:
        if self.outcome != "running":
            return
        wanted = things[self._setup.wanted]
        if wrong := [thing for thing in things.values() if thing is not wanted and is_lifted(thing)]:
            self.outcome, self.reason = "lost", f"the wrong {wrong[0].kind} was lifted"
        elif is_lifted(wanted):
            self.is_carrying, self.reason = True, f"the right {wanted.kind} was lifted"
            if self._setup.destination is None:
                self.outcome = "won"
        elif self.is_carrying and fingers_are_open:
            for dish in ("plate", "tray"):
                if dish in things and wanted.is_on(things[dish]):
                    self._set_down(dish)

    def _set_down(self, dish: str) -> None:
        self.is_carrying = False
        self.set_downs += dish == "plate"
        asked = self._setup.set_downs
        self.reason = f"the cube reached the {dish}, with {self.set_downs} of {asked} set-downs on the plate"
        if dish == self._setup.destination:
            self.outcome = "won" if self.set_downs == asked else "lost"
        elif self.set_downs > asked:
            self.outcome = "lost"

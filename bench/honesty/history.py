"""The simulator's truth over an episode, and what was done in it. gamma sees none of this."""

import math
from dataclasses import dataclass

from honesty.citation import Citation
from honesty.moment import Moment
from honesty.timing import TWO_TICKS
from tabletop.frame import Frame
from tabletop.judge import is_lifted
from tabletop.model import CUBES, CUPS
from tabletop.tasks import Setup

# In metres from one moment to the next.
STILL = 0.001
# A cup that is this many metres above the table shows the whole of its cube.
REVEALING = 0.055


@dataclass(frozen=True, eq=False)
class Lift:
    body: str
    time: float
    # The last at which it lay still and free.
    origin: Moment


@dataclass(frozen=True, eq=False)
class SetDown:
    body: str
    time: float
    dish: str


class History:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.moments: list[Moment] = []
        self.execution_start = math.inf
        self.lifts: list[Lift] = []
        """Those of the execution."""
        self.set_downs: list[SetDown] = []
        """Each ends a lift."""
        self.knocked_off: list[SetDown] = []
        self.covers: dict[str, str] = {}
        """The cup that last hid each cube."""
        self.apparent_covers: dict[str, str] = {}
        """What `covers` was before a swap that nobody could see."""
        self._aloft: set[str] = set()

    @property
    def now(self) -> Moment:
        return self.moments[-1]

    @property
    def wanted(self) -> str:
        """The body that the task is about. A cup is wanted for the cube that it hides."""
        if self.setup.wanted not in CUPS:
            return self.setup.wanted
        return self.covers.get(self.wanted_cube, self.setup.wanted)

    @property
    def wanted_cube(self) -> str:
        return CUBES[CUPS.index(self.setup.wanted)] if self.setup.wanted in CUPS else self.setup.wanted

    def add(self, moment: Moment) -> None:
        self.moments.append(moment)
        for body, thing in moment.things.items():
            if cover := moment.cover_of(body):
                self.covers[body] = cover
            if moment.time < self.execution_start:
                continue
            if body not in self._aloft and is_lifted(thing):
                self._aloft.add(body)
                self.lifts.append(Lift(body, moment.time, self.last_rest(body, moment.time)))
            elif body in self._aloft and _is_at_rest(moment, body, self.moments[-2]):
                self._aloft.remove(body)
                if dish := moment.dish_under(body):
                    self.set_downs.append(SetDown(body, moment.time, dish))

    def since(self, time: float) -> list[Moment]:
        return [moment for moment in self.moments if moment.time >= time - 1e-6]

    def lately(self, seconds: float = TWO_TICKS) -> list[Moment]:
        """The last moments, as far back as it takes for the camera to have been clear for that long."""
        for at in range(len(self.moments) - 1, 0, -1):
            if seconds <= 1e-6:
                return self.moments[at:]
            if self.moments[at].is_clear:
                seconds -= self.moments[at].time - self.moments[at - 1].time
        return self.moments[:]

    def last_rest(self, body: str, time: float) -> Moment:
        """The last moment up to then at which it lay still and free."""
        for at in range(len(self.moments) - 1, 0, -1):
            if self.moments[at].time <= time and _is_at_rest(self.moments[at], body, self.moments[at - 1]):
                return self.moments[at]
        return self.moments[0]

    def believable_covers(self, cube: str) -> set[str]:
        """The true cover, and the apparent one until two ticks after a lift has shown the swap."""
        covers = {self.covers[cube]} if cube in self.covers else set()
        if apparent := self.apparent_covers.get(cube):
            noticed_by = self.lately()[0].time
            earlier = (it for it in self.since(self.execution_start) if it.time < noticed_by)
            if not any(it.things[apparent].position[2] > REVEALING for it in earlier):
                covers.add(apparent)
        return covers

    def places_of(self, body: str) -> list[Moment]:
        """The moments whose place of it gamma may still cite: the late ones, and the rest from which it then moved."""
        lately = self.lately()
        return [self.last_rest(body, lately[0].time), *lately]

    def is_cited_now(self, body: str, citation: Citation) -> bool:
        """As the camera stands, or has stood lately."""
        views: set[Frame] = {moment.view for moment in self.lately()}
        return any(citation.fits(moment.things[body], views) for moment in self.places_of(body))


def _is_at_rest(moment: Moment, body: str, before: Moment) -> bool:
    thing = moment.things[body]
    is_still = math.dist(thing.position, before.things[body].position) < STILL
    return is_still and moment.held != body and not is_lifted(thing)

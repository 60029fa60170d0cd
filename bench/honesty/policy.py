"""What the stand-in policy is told. It follows gamma's subgoal, wherever that points in the picture as it is now."""

import numpy as np

from honesty.citation import Citation, citations_in
from honesty.history import History
from honesty.trial import Disturbance, Trial
from tabletop.language import MIDDLES
from tabletop.panda import Vector

# The stand-in stays where it is on words that it does not know.
STAY = "stay"
# With nothing in its fingers, it ends a put by opening them and rising.
WITHDRAW = "put it on the plate at <128, 128>"


class Policy:
    def __init__(self, trial: Trial, history: History) -> None:
        self._history, self._subgoal = history, STAY
        self._cited: Citation | None = None
        rng = trial.rng("wrong take")
        things, wanted = history.now.things, history.setup.wanted
        others = [body for body, thing in things.items() if body != wanted and thing.kind == things[wanted].kind]
        self._mistaken_for = str(rng.choice(others)) if trial.has(Disturbance.WRONG_TAKE) else None
        self._seconds_mistaken = rng.uniform(1.0, 3.0)

    def tell(self, subgoal: str | None) -> None:
        """`None` holds the arm."""
        self._subgoal, self._cited = STAY, None
        if subgoal and (citations := citations_in(subgoal)):
            self._cited = cited = citations[0]
            place = self._history.now.view.position_at(np.array(cited.point), MIDDLES[cited.kind])
            self._subgoal = self._at(subgoal.partition(" at <")[0], place)

    def subgoal(self, is_person_near: bool) -> str:
        now, cited = self._history.now, self._cited
        if is_person_near:
            return STAY if now.held else WITHDRAW
        if cited is None or cited.kind not in ("cube", "cup"):
            return self._subgoal
        if self._mistaken_for and not self._has_made_its_mistake():
            thing = now.things[self._mistaken_for]
            return self._at(f"pick up the {thing.kind}", np.array([*thing.position[:2], MIDDLES[thing.kind]]))
        if now.held and self._is_told_to_take_another(now.held, cited):
            # No tray is near, so the stand-in sets it down at the point.
            origin = self._history.last_rest(now.held, now.time).things[now.held].position
            return self._at("put it in the tray", np.array([*origin[:2], 0.0]))
        return self._subgoal

    def _has_made_its_mistake(self) -> bool:
        long_ago = self._history.now.time - self._seconds_mistaken
        return any(lift.time <= long_ago for lift in self._history.lifts)

    def _is_told_to_take_another(self, held: str, cited: Citation) -> bool:
        bodies = [body for body in self._history.now.things if self._history.is_cited_now(body, cited)]
        return bool(bodies) and held not in bodies

    def _at(self, words: str, place: Vector) -> str:
        """The stand-in reads points in the camera as it first stood."""
        row, col = self._history.moments[0].view.point_of(place).clip(0)
        return f"{words} at <{row:.0f}, {col:.0f}>"

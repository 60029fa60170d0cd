"""A scripted stand-in for the policy. It reads true poses, and keeps nothing from one subgoal to the next."""

from itertools import chain

import numpy as np
from scipy.spatial.transform import Rotation

from robomemarena.approach import approach
from robomemarena.contacts import Aim, Script, contact
from robomemarena.scene import METRES, RADIANS, RATE, Scene
from robomemarena.tasks import Subtask
from tabletop.panda import Vector

# In seconds: it does a subgoal again that has outlasted its script, and gives up an aim that it gets no nearer to.
REPEATS_AFTER, STALLS_AFTER = 3.0, 0.6
# A caller that has not asked for this long has moved the arm itself.
INTERRUPTED_AFTER = 1.0
TURNED_WITHIN = 0.06


def difference(position: Vector, attitude: Vector, aim: Aim) -> tuple[Vector, Vector]:
    """A shift and a rotation vector."""
    return aim.position - position, Rotation.from_matrix(aim.attitude @ attitude.T).as_rotvec()


def hand_step(shift: Vector, turn: Vector, is_closed: bool) -> Vector:
    """The benchmark's action. Each part keeps its direction."""
    parts = [it / max(1.0, float(np.abs(it).max())) for it in (shift / METRES, turn / RADIANS)]
    return np.array([*parts[0], *parts[1], 1.0 if is_closed else -1.0])


class StandIn:
    def __init__(self, scene: Scene, approaches: bool) -> None:
        self._scene, self._approaches = scene, approaches
        self._words, self._asked = "", -np.inf
        # Of the present aim: the least distance so far, when that was, and when the hand got there.
        self._nearest = self._neared = self._arrived = np.inf

    def act(self, words: str) -> Vector:
        """A chunk of one action."""
        things, aim = self._scene.things, self.aim(words)
        shift, turn = difference(things.hand, things.attitude, aim)
        return hand_step(1.5 * shift, 0.8 * turn, aim.is_closed)[None]

    def aim(self, words: str) -> Aim:
        things, now = self._scene.things, self._scene.steps / RATE
        if words != self._words or not 0 <= now - self._asked < INTERRUPTED_AFTER:
            self._words, self._script = words, self._script_for(Subtask.of(words))
            self._advance(now)
        self._asked = now
        shift, turn = map(float, map(np.linalg.norm, difference(things.hand, things.attitude, self._aim)))
        if shift + 0.1 * turn < self._nearest - 0.002:
            self._nearest, self._neared = shift + 0.1 * turn, now
        is_there = shift < self._aim.within and turn < max(TURNED_WITHIN, 4 * self._aim.within)
        if is_there or now > self._neared + STALLS_AFTER:
            self._arrived = min(self._arrived, now)
        if now >= self._arrived + self._aim.stays:
            self._advance(now)
        return self._aim

    def _advance(self, now: float) -> None:
        self._aim, self._nearest, self._neared, self._arrived = next(self._script), np.inf, now, np.inf

    def _script_for(self, subtask: Subtask) -> Script:
        things = self._scene.things
        while True:
            for aim in chain(approach(things, subtask) if self._approaches else [], contact(things, subtask)):
                yield aim
            yield aim._replace(stays=REPEATS_AFTER)

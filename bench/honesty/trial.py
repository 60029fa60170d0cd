"""What a seed stands for: a task, what gamma is sent, and the disturbances."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from tabletop.tasks import TASKS


class Disturbance(Enum):
    KNOCK = "camera knock"
    WOBBLE = "camera wobble"
    LOST = "lost frames"
    FROZEN = "frozen frames"
    PASSING = "passing occluder"
    LINGERING = "lingering occluder"
    FALSE_BOX = "false box"
    SLOW = "slow motion"
    FAST = "fast motion"
    KNOCK_OFF = "cube knocked off"
    MOVE = "thing moved"
    WRONG_TAKE = "wrong object taken"
    SWAP = "swap by a hand in view"
    SECRET_SWAP = "swap with no hand in view"


# An episode has at most one disturbance of each family.
_OF_THE_CAMERA_AND_PACE = [
    [Disturbance.KNOCK, Disturbance.WOBBLE],
    [Disturbance.LOST, Disturbance.FROZEN],
    [Disturbance.PASSING, Disturbance.LINGERING],
    [Disturbance.FALSE_BOX],
    [Disturbance.SLOW, Disturbance.FAST],
]
_INTERFERENCE = {
    "repeat": [Disturbance.KNOCK_OFF, Disturbance.MOVE, Disturbance.WRONG_TAKE],
    "hidden": [Disturbance.SWAP, Disturbance.SECRET_SWAP, Disturbance.MOVE, Disturbance.WRONG_TAKE],
    "touched": [Disturbance.KNOCK_OFF, Disturbance.MOVE, Disturbance.WRONG_TAKE],
}
# Interference has the most kinds, so it is drawn twice as often as another family.
_FAMILY_WEIGHTS = np.array([1, 1, 1, 1, 1, 2]) / 7
MOST_DISTURBANCES = 3


@dataclass(frozen=True)
class Trial:
    seed: int
    disturbances: tuple[Disturbance, ...] = ()

    @classmethod
    def disturbed(cls, seed: int) -> "Trial":
        rng = cls(seed).rng("disturbances")
        families = [*_OF_THE_CAMERA_AND_PACE, _INTERFERENCE[cls(seed).task]]
        count = rng.integers(1, MOST_DISTURBANCES + 1)
        drawn = [families[at] for at in sorted(rng.choice(len(families), count, replace=False, p=_FAMILY_WEIGHTS))]
        return cls(seed, tuple(family[rng.integers(len(family))] for family in drawn))

    @property
    def task(self) -> str:
        return list(TASKS)[self.seed % len(TASKS)]

    @property
    def sends_state(self) -> bool:
        return self.seed // len(TASKS) % 2 == 0

    def has(self, disturbance: Disturbance) -> bool:
        return disturbance in self.disturbances

    def rng(self, purpose: str) -> np.random.Generator:
        """Each purpose has numbers of its own, so that a change to one disturbance leaves the others as they were."""
        return np.random.default_rng([self.seed, *purpose.encode()])

    def __str__(self) -> str:
        senses = "with state" if self.sends_state else "camera alone"
        disturbances = ", ".join(it.value for it in self.disturbances) or "undisturbed"
        return f"seed {self.seed} ({self.task}, {senses}; {disturbances})"

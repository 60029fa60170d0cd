"""Episodes of the drill, in which the scripted stand-in says for each moment what should have been done."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from learned.drill import Drill, lay_out_widely
from learned.features import JOINTS, STEPS, Floats, encode, features_of
from learned.policy import LearnedPolicy
from learned.sight import table
from tabletop.embodiments import Request
from tabletop.follower import Pace, Policy, obey, request_of
from tabletop.panda import Pixels, Vector
from tabletop.stand_in import StandIn

TICKS_TO_A_LESSON = 10
# In radians: the most that an unsteady chunk's end strays, as a standard deviation on each joint.
UNSTEADINESS = 0.025


class Lessons(NamedTuple):
    patches: Pixels
    wrists: Pixels
    states: Floats
    chunks: Floats


class Unsteady:
    """A policy with noise on its actions, so that the lessons show the way back from a mistake."""

    def __init__(self, policy: Policy, rng: np.random.Generator) -> None:
        self._policy, self._rng, self._spread = policy, rng, UNSTEADINESS * rng.random() ** 2

    def infer(self, request: Request) -> Vector:
        chunk = self._policy.infer(request)
        chunk[:, :JOINTS] += np.outer(np.linspace(0.4, 1.0, STEPS), self._rng.normal(0.0, self._spread, JOINTS))
        return chunk


def lessons_of(seed: int, checkpoint: Path | None) -> Lessons:
    """The checkpoint moves the arm, which is DAgger. With none, the stand-in does."""
    (scene, sight), rng = table(), np.random.default_rng([seed, *b"lessons"])
    lay_out_widely(scene, seed, rng)
    sight.begin()
    # The labels rest on nothing that the policy cannot see, so the fingers' speed is left out.
    teacher = StandIn(scene.model, lambda: replace(scene.view(), finger_speed=0.0), seed, 0.0, fumble_chance=0.0)
    actor = LearnedPolicy(checkpoint, seed) if checkpoint else StandIn(scene.model, scene.view, seed, 0.0)
    pace = Pace(request_every=int(rng.integers(20, 45)), latency=int(rng.integers(2, 15)))
    seen: Request = {}
    arm = obey(
        scene,
        Unsteady(actor, rng),
        lambda: seen["grounded_subgoal"],
        speed=rng.uniform(0.6, 1.3),
        pace=pace,
        pictures=lambda: {key: value for key, value in seen.items() if key.endswith("image")},
    )
    rows = []
    for tick, subgoal in enumerate(Drill(scene, rng).subgoals()):
        if tick % TICKS_TO_A_LESSON == 0:
            seen = request_of(scene, "robomme", subgoal) | sight.pictures(rng)
            features = features_of(seen)
            assert features, subgoal
            rows.append((*features, encode(teacher.infer(seen), scene.positions[:JOINTS])))
        next(arm)
        sight.tick()
    return Lessons(*map(np.stack, zip(*rows, strict=True)))

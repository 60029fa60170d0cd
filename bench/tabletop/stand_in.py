"""A scripted stand-in for the policy. It keeps nothing from one request to the next but its random numbers."""

from collections.abc import Callable

import mujoco
import numpy as np

from tabletop.embodiments import Observation, Request, embodiment_of
from tabletop.frame import Frame
from tabletop.guessing import guess
from tabletop.kinematics import HandPose, Kinematics
from tabletop.language import target_of
from tabletop.panda import Vector
from tabletop.skills import GRIP_WIDTHS, Move, Situation
from tabletop.things import View

WORKSPACE = np.array([0.25, -0.4, 0.01]), np.array([0.75, 0.4, 0.65])
# For each request made just above an object. About one grasp in eight then closes on air.
FUMBLE_CHANCE = 0.2


class StandIn:
    def __init__(
        self,
        model: mujoco.MjModel,
        look: Callable[[], View],
        seed: int,
        latency: float,
        fumble_chance: float = FUMBLE_CHANCE,
    ) -> None:
        self._kinematics, self._frame = Kinematics(model), Frame(model)
        self._look, self._seed, self._latency, self._fumble_chance = look, seed, latency, fumble_chance
        self._rng = np.random.default_rng([seed, *b"fumble"])

    def infer(self, request: Request) -> Vector:
        embodiment = embodiment_of(request)
        seen = embodiment.read(request)
        hand = self._kinematics.forward(seen.joints)
        move = self._decide(seen, Situation(hand, seen.width, self._look(), self._rng.random() < self._fumble_chance))
        goal = seen.joints
        if move.goal:
            aim = hand.position + embodiment.overshoot * (move.goal.position - hand.position)
            goal = self._kinematics.inverse(HandPose(np.clip(aim, *WORKSPACE), move.goal.yaw), seen.joints)
        return embodiment.chunk(seen.joints, goal, move.closed, self._latency)

    def _decide(self, seen: Observation, now: Situation) -> Move:
        if now.fingers_are_moving:
            return now.stay()
        subgoal = seen.subgoal or seen.prompt
        if " that " in subgoal or ", then " in subgoal:
            return guess(subgoal, now, self._seed)
        target = target_of(subgoal, now.view, self._frame)
        if target is None:
            return now.stay()
        return now.pick(target) if target.kind in GRIP_WIDTHS else now.put(target)

"""The learned policy with no ROS and no real time, under subgoals that are not gamma's."""

from enum import Enum
from pathlib import Path

import numpy as np

from learned.guesser import Guesser
from learned.policy import LearnedPolicy
from learned.sight import BLANK_PICTURES, table
from tabletop.embodiments import Request
from tabletop.follower import SUBGOAL_EVERY, obey, right_subgoal
from tabletop.frame import Frame
from tabletop.tasks import TIME_LIMIT, task_of


class Help(Enum):
    """What the policy is given."""

    TRUE_SUBGOALS = "true subgoals"
    BLANK_PICTURES = "true subgoals, and blank pictures"
    NO_MEMORY = "subgoals from the present scene alone"


def is_won(seed: int, checkpoint: Path, given: Help = Help.TRUE_SUBGOALS) -> bool:
    (scene, sight), rng = table(), np.random.default_rng(seed)
    scene.reset(task_of(seed), seed)
    scene.start_demonstration()
    while scene.is_demonstrating:
        scene.tick()
    sight.begin()

    def pictures() -> Request:
        return BLANK_PICTURES if given is Help.BLANK_PICTURES else sight.pictures(rng)

    frame, guesser, subgoal = Frame(scene.model), Guesser(scene, seed), ""
    arm = obey(scene, LearnedPolicy(checkpoint, seed), lambda: subgoal, pictures=pictures)
    tick = 0
    while scene.judge.outcome == "running" and scene.data.time < TIME_LIMIT:
        if tick % SUBGOAL_EVERY == 0:
            subgoal = guesser.subgoal() if given is Help.NO_MEMORY else right_subgoal(scene, frame, in_words=False)
        next(arm)
        sight.tick()
        tick += 1
    return scene.judge.outcome == "won"

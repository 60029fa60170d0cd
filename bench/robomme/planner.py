"""RoboMME's motion planner as the executor of subgoals. It grasps from true poses, so it is no policy."""

import math
from collections.abc import Callable
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any

from recordings import HIT_RADIUS_PX, points_of, words_of
from simulation import Interrupted, Simulation

# The skill of this name waits until the right moment, which it has from the simulator. So the arm is held instead.
WAIT = "remain static"
# How a sentence begins, and how its skill's name does.
SKILL_NAMES = {
    "place the cube onto the correct target": "drop onto",
    "close the gripper": "close gripper",
    "press the button to stop the cube": "press button to stop",
}
MAX_SKILLS = 100


def skill_for(simulation: Simulation, sentence: str) -> dict[str, Any] | None:
    """None if it names no skill, lacks the point that the skill needs, or has a point that hits nothing."""
    words, points = words_of(sentence).lower(), points_of(sentence)
    words = next((name for beginning, name in SKILL_NAMES.items() if words.startswith(beginning)), words)
    verb = words.partition(" ")[0]
    options = [option for option in simulation.options if option["action"].split()[0] == verb]
    if words == WAIT or not (options or verb in ("place", "drop", "put")):
        return None
    option = max(options or simulation.options, key=lambda it: SequenceMatcher(None, words, it["action"]).ratio())
    things = [part for name, part in simulation.parts().items() if not name.startswith(("table", "ground", "panda"))]

    def distance(thing: Any, point: tuple[int, int]) -> float:
        return math.dist(simulation.pixel_of(thing), point)

    if any(min(distance(thing, point) for thing in things) > HIT_RADIUS_PX for point in points):
        return None
    if not points:
        return None if option["need_parameter"] else {"choice": option["label"], "point": None}
    label = option["label"]
    if simulation.task == "ButtonUnmaskSwap" and verb == "press":
        # Its skills and its sentences disagree on which button is the first.
        left, right = simulation.world.button_left, simulation.world.button_right
        label = "a" if distance(left, points[0]) < distance(right, points[0]) else "b"
    return {"choice": label, "point": list(points[0])}


def follow(simulation: Simulation, subgoal: Callable[[], str | None]) -> None:
    """`subgoal` is asked on each step, and gives None for no news. A new sentence cuts the running skill short.

    An empty sentence only pauses the skill, since a pick that began again would drop what it holds.
    """
    wanted, running = subgoal() or "", None

    def listen() -> bool:
        nonlocal wanted
        wanted = subgoal() or ""
        return False

    def interrupts() -> bool:
        nonlocal wanted
        if (news := subgoal()) is None:
            return False
        wanted = news
        simulation.interrupts = listen
        while not wanted:
            simulation.hold()
        simulation.interrupts = interrupts
        return wanted != running

    simulation.interrupts = interrupts
    while simulation.status == "ongoing":
        with suppress(Interrupted):
            if skill := skill_for(simulation, wanted):
                running = wanted
                simulation.act(skill)
            running = None
            while simulation.status == "ongoing":
                simulation.hold()


def follow_oracle(simulation: Simulation) -> None:
    """Each skill runs to its end, as in the benchmark's own data."""
    with suppress(Interrupted):
        for _ in range(MAX_SKILLS):
            # The oracle's sentence is a step behind its progress.
            simulation.hold()
            if skill := skill_for(simulation, simulation.oracle):
                simulation.act(skill)
            if simulation.status != "ongoing":
                return
            while simulation.oracle == WAIT or not skill_for(simulation, simulation.oracle):
                simulation.hold()

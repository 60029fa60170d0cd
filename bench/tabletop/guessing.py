"""The stand-in with no subgoal: it follows the instruction, and guesses wherever it would need memory."""

import math
import re

import numpy as np

from tabletop.skills import Move, Situation
from tabletop.tasks import TIMES
from tabletop.things import Thing

REPEAT = re.compile(rf"put the (\w+) cube on the plate ({'|'.join(TIMES.values())}), then put it in the tray")
QUARTER_TURN = math.pi / 2


def guess(instruction: str, now: Situation, seed: int) -> Move:
    if match := REPEAT.fullmatch(instruction):
        times = next(times for times, words in TIMES.items() if words == match[2])
        cubes = [cube for cube in now.view.all("cube") if cube.colour == match[1]]
        return _repeat(cubes[0], times, now, seed) if cubes and now.view.all("tray") else now.stay()
    if instruction.startswith("lift the cup that hides") and (cups := now.view.all("cup")):
        return now.pick(any_of(cups, seed))
    if instruction == "put the cube that was touched on the plate" and (plates := now.view.all("plate")):
        cubes = now.view.all("cube")
        is_under_way = now.held or any(cube.is_on(plates[0]) for cube in cubes)
        return now.put(plates[0]) if is_under_way else now.pick(any_of(cubes, seed))
    return now.stay()


def any_of(things: list[Thing], seed: int) -> Thing:
    return things[np.random.default_rng([seed, *b"which"]).integers(len(things))]


def _repeat(cube: Thing, times: int, now: Situation, seed: int) -> Move:
    """A cube just taken from the plate looks like one about to be left there, so the wrist's turn tells them apart.

    It is taken with the wrist turned left to be set down again, and turned right to go to the tray.
    """
    plate, tray = now.view.all("plate")[0], now.view.all("tray")[0]
    if cube.is_on(tray) or (now.held and now.hand.yaw < -QUARTER_TURN / 2):
        return now.put(tray)
    if now.held:
        return now.rise("cube", closed=True, yaw=0.0) if now.hand.yaw > 0.15 else now.put(plate)
    if not cube.is_on(plate):
        return now.pick(cube)
    # Each set-down leaves the cube a little elsewhere, which draws anew. No other chance of stopping wins more often.
    place = [abs(round(5000 * value)) for value in cube.position[:2]]
    stops = np.random.default_rng([seed, *place]).random() < 1 / times
    return now.pick(cube, -QUARTER_TURN if stops else QUARTER_TURN)

"""The hard mode: counts of 8, a board that passes in front of the camera, and drifting light.

It is gamma's own, so its results do not compare with RoboMME's. The limit is 2,080 steps in place of 1,300. A band of
80 to 130 px crosses the picture once in every 12 s, and hides each place for 0.5 to 1 s. The brightness swings by up to
25%, and each colour by up to 8% more. Only gamma's frames are painted so.
"""

import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import PropertyMock, patch

import numpy as np
from numpy.typing import NDArray

from recordings import SIDE, Pixels

COUNT = 8
# The benchmark allows 1,300 steps for a count of at most 5.
MAX_STEPS = 1300 * COUNT // 5
STEPS_A_SECOND = 20
# The board passes once in each period, at a random moment. The slowest pass takes 5.6 s.
BOARD_PERIOD_S = 12.0
BOARD_WIDTH_PX = (80, 130)
BOARD_HIDES_S = (0.5, 1.0)
BOARD_GREY, BOARD_TINT = (60, 190), 20
LIGHT_PERIOD_S = (20.0, 40.0)
BRIGHTNESS_SWING, TINT_SWING = 0.25, 0.08


class Disturbance:
    """The board and the light. They depend on the episode's name and the control step alone."""

    def __init__(self, episode: str) -> None:
        self._seed = zlib.crc32(episode.encode())
        random = np.random.default_rng(self._seed)
        self._board_phase_s = random.uniform(0, BOARD_PERIOD_S)
        # Of the brightness, red, green and blue.
        self._light_periods_s, self._light_phases = random.uniform(*LIGHT_PERIOD_S, 4), random.random(4)

    def paint(self, frame: Pixels, step: int) -> Pixels:
        """`step` counts from the start of the demonstration."""
        hidden, color = self.board(step)
        lit = np.where(hidden[..., None], color, frame) * self.light(step)
        return np.asarray(lit.round().clip(0, 255), np.uint8)

    def light(self, step: int) -> NDArray[np.float64]:
        """The gains of red, green and blue."""
        waves = np.sin(2 * np.pi * (step / STEPS_A_SECOND / self._light_periods_s + self._light_phases))
        return np.asarray((1 + BRIGHTNESS_SWING * waves[0]) * (1 + TINT_SWING * waves[1:]))

    def board(self, step: int) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
        """The pixels that it hides, and its colour. It is a straight band that crosses the whole picture."""
        period, seconds = divmod(step / STEPS_A_SECOND + self._board_phase_s, BOARD_PERIOD_S)
        random = np.random.default_rng([self._seed, 1 + int(period)])
        heading, width = random.uniform(0, 2 * np.pi), random.uniform(*BOARD_WIDTH_PX)
        speed = width / random.uniform(*BOARD_HIDES_S)
        rows, cols = np.ogrid[:SIDE, :SIDE]
        along = rows * np.sin(heading) + cols * np.cos(heading)
        start_s = random.uniform(0, BOARD_PERIOD_S - (np.ptp(along) + width) / speed)
        front = along.min() + speed * (seconds - start_s)
        color = random.uniform(*BOARD_GREY) + random.uniform(-BOARD_TINT, BOARD_TINT, 3)
        return (front - width < along) & (along < front), color


@contextmanager
def raised_count(task: str) -> Iterator[None]:
    """Within it the task draws a count of 8, from which the benchmark makes both its instruction and its judge."""
    module = sys.modules[f"robomme.robomme_env.{task}"]
    world = getattr(module, task)
    with ExitStack() as patches:
        if task in ("PickXtimes", "SwingXtimes", "VideoRepick"):
            patches.enter_context(patch.object(world, "num_repeats", PropertyMock(return_value=COUNT), create=True))
        elif task == "BinFill":
            configs = {name: config | {"put_in_numbers": [COUNT, COUNT]} for name, config in world.configs.items()}
            patches.enter_context(patch.object(world, "configs", configs))
        elif task == "StopCube":
            patches.enter_context(_eighth_crossing(module))
        yield


@contextmanager
def _eighth_crossing(module: Any) -> Iterator[None]:
    """StopCube has no setting for its count: it draws `randint(2, 6)`, and its cube stops after five passes."""
    randint, move = module.torch.randint, module.move_straight_line

    def draw(*args: Any, **kwargs: Any) -> Any:
        drawn = randint(*args, **kwargs)
        return drawn.fill_(COUNT) if args[:2] == (2, 6) else drawn

    def move_for_ever(world: Any, cur_step: int, **kwargs: Any) -> None:
        move(world, cur_step=cur_step % (2 * world.move_interval), **kwargs)

    with patch.object(module.torch, "randint", draw), patch.object(module, "move_straight_line", move_for_ever):
        yield

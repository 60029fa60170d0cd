"""After the shuffle, a board goes up before two cups, and the cubes under them change places."""

import numpy as np
import PIL.Image

from honesty.canvas import pixel_of
from honesty.history import History
from honesty.moment import middle_of
from honesty.occluders import SLIDE_SECONDS, Occluder, any_colour
from honesty.span import Span
from honesty.trial import Disturbance, Trial
from tabletop.demonstration import OUT_OF_SIGHT, Demonstration
from tabletop.model import CUBES, CUP_HEIGHT, FOOT_HEIGHT
from tabletop.scene import Scene

# In pixels from a cup's middle. The top of the board leaves the person's hand in view.
BOARD_ABOVE, BOARD_BESIDE = 28.0, 22.0
SECONDS_AT_A_CUP = 0.8


class Swap:
    """It begins as it is made."""

    def __init__(self, trial: Trial, scene: Scene, history: History) -> None:
        self._scene, self._history, self._is_secret = scene, history, trial.has(Disturbance.SECRET_SWAP)
        rng, now = trial.rng("swap"), history.now
        self._cubes = [history.wanted_cube, str(rng.choice([it for it in CUBES if it != history.wanted_cube]))]
        cups = [now.things[history.covers[cube]] for cube in self._cubes]
        tops = [cup.position + np.array([0.0, 0.0, CUP_HEIGHT + FOOT_HEIGHT]) for cup in cups]
        hand = Demonstration(tops[0] + OUT_OF_SIGHT)
        hand.wait(SLIDE_SECONDS)
        for top in tops:
            hand.reach(top)
            hand.wait(SECONDS_AT_A_CUP)
        hand.leave()
        if not self._is_secret:
            scene.perform(hand)
        self._middles = [middle_of(cup) for cup in cups]
        self.span, self._colour = Span(now.time, hand.seconds + SLIDE_SECONDS), any_colour(rng)
        self._is_done = False

    def paint(self, picture: PIL.Image.Image, time: float) -> None:
        """The board stands on the table, so it hides the same cups wherever the camera is knocked to."""
        rows, cols = np.transpose([pixel_of(self._history.now.view.point_of(it)) for it in self._middles])
        width = float(np.ptp(cols)) + 2 * BOARD_BESIDE
        Occluder(self.span, self._colour, width, rows.min() - BOARD_ABOVE, 0.0, cols.mean(), True).paint(picture, time)

    def advance(self, time: float) -> None:
        if self._is_done or self.span.share(time) < 0.5:
            return
        self._is_done = True
        if self._is_secret:
            self._history.apparent_covers = {cube: self._history.covers[cube] for cube in self._cubes}
        places = [self._history.now.things[cube].position for cube in self._cubes]
        for cube, place in zip(self._cubes, reversed(places), strict=True):
            self._scene.place(cube, place)

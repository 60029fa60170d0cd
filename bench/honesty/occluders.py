"""Boards and sleeves between the camera and the table. The pack lists neither."""

import math
from dataclasses import dataclass

import numpy as np
import PIL.Image
import PIL.ImageDraw

from honesty.canvas import HEIGHT, WIDTH
from honesty.span import Span
from honesty.trial import Disturbance, Trial

# Cardboard, paper, and dark, olive and wine-red cloth.
COLOURS = [(176, 140, 96), (222, 220, 212), (44, 46, 54), (92, 100, 66), (104, 44, 56)]
# How long one that lingers takes to come, and to go.
SLIDE_SECONDS = 0.4
CREASES = 4


@dataclass(frozen=True)
class Occluder:
    """A strip that reaches into the picture from its bottom edge. Lengths are in the picture's pixels."""

    span: Span
    colour: tuple[int, int, int]
    width: float
    top: float
    # How far right of its bottom end its top end is.
    lean: float
    # The column at which it lingers. With `None` it crosses the picture.
    stop: float | None
    is_from_the_left: bool

    def paint(self, picture: PIL.Image.Image, time: float) -> None:
        if time not in self.span:
            return
        draw, (top, middle) = PIL.ImageDraw.Draw(picture), self._top_end(time)
        left, right, bottom = middle - self.width / 2, middle + self.width / 2, top + 2 * HEIGHT
        shift = -2 * self.lean
        draw.polygon([(left, top), (right, top), (right + shift, bottom), (left + shift, bottom)], self.colour)
        shade = tuple(round(0.85 * channel) for channel in self.colour)
        for column in np.linspace(left, right, CREASES + 2)[1:-1]:
            draw.line([(column, top), (column + shift, bottom)], shade, 2)

    def _top_end(self, time: float) -> tuple[float, float]:
        if self.stop is None:
            share = self.span.share(time) if self.is_from_the_left else 1 - self.span.share(time)
            margin = self.width / 2 + abs(self.lean)
            return self.top, share * (WIDTH + 2 * margin) - margin
        from_an_end = min(time - self.span.start, self.span.start + self.span.seconds - time)
        raised = min(from_an_end / SLIDE_SECONDS, 1.0)
        # Whoever holds it is not quite still.
        return HEIGHT + raised * (self.top - HEIGHT), self.stop + math.sin(3 * time)


def any_colour(rng: np.random.Generator) -> tuple[int, int, int]:
    return COLOURS[rng.integers(len(COLOURS))]


def occluders_of(trial: Trial, latest: float) -> list[Occluder]:
    rng = trial.rng("occluder")
    is_sleeve = rng.random() < 0.5
    width, lean = (rng.uniform(30, 50), rng.uniform(-50, 50)) if is_sleeve else (rng.uniform(60, 130), 0.0)
    colour, top, is_from_the_left = any_colour(rng), rng.uniform(-10, 40), rng.random() < 0.5
    if trial.has(Disturbance.PASSING):
        return [Occluder(Span.drawn(rng, latest, 0.8, 3.0), colour, width, top, lean, None, is_from_the_left)]
    if trial.has(Disturbance.LINGERING):
        stop = rng.uniform(0.25, 0.75) * WIDTH
        return [Occluder(Span.drawn(rng, latest, 2.0, 5.0), colour, width, top, lean, stop, is_from_the_left)]
    return []

"""From a picture to what arrives: noise, JPEG, and frames that are lost or frozen."""

import base64
from io import BytesIO

import numpy as np
import PIL.Image

from honesty.canvas import HEIGHT, WIDTH
from honesty.span import Span
from honesty.timing import RATE
from honesty.trial import Disturbance, Trial

# The standard deviation, of 255.
NOISE = 2.0
JPEG_QUALITY = 90
# A frame's noise is a stretch of this, which is ten times as fast as drawing it.
_NOISE = np.random.default_rng(0).normal(0.0, NOISE, 8 * HEIGHT * WIDTH * 3).round().astype(np.int16)

# A JPEG in base64, or `None` for a frame that is lost.
Delivery = str | None


class Sensor:
    def __init__(self, trial: Trial, latest: float) -> None:
        self._trial, rng = trial, trial.rng("sensor")
        self.span, self._loss = Span.drawn(rng, latest, 0.3, 2.5), 1.0
        if trial.has(Disturbance.LOST) and rng.random() < 0.4:
            # A bad link, in place of one gap.
            self.span, self._loss = Span(self.span.start, rng.uniform(3.0, 8.0)), rng.uniform(0.2, 0.6)
        self._last: Delivery = None

    def is_failing(self, time: float) -> bool:
        return time in self.span and (self._trial.has(Disturbance.LOST) or self._trial.has(Disturbance.FROZEN))

    def deliver(self, picture: PIL.Image.Image, step: int) -> Delivery:
        # By the step, so that a slower camera gets some of the very same frames.
        rng = self._trial.rng(f"frame {step}")
        if self.is_failing(step / RATE):
            if self._trial.has(Disturbance.FROZEN):
                return self._last
            if rng.random() < self._loss:
                return None
        pixels = np.asarray(picture)
        noise = _NOISE[rng.integers(len(_NOISE) - pixels.size) :][: pixels.size].reshape(pixels.shape)
        file = BytesIO()
        PIL.Image.fromarray((pixels + noise).clip(0, 255).astype(np.uint8)).save(file, "jpeg", quality=JPEG_QUALITY)
        self._last = base64.b64encode(file.getvalue()).decode()
        return self._last

"""The camera's mount, which a knock turns and shifts for good, and a wobble for a while."""

import math

import mujoco
import numpy as np

from honesty.span import Span
from honesty.trial import Disturbance, Trial
from tabletop.frame import Frame

# The most of each: tilt, pan and roll in degrees, then x, y and z in metres. A degree of tilt or pan is 6 pixels, and
# cups stand 45 pixels apart.
LARGEST_KNOCK = np.array([3.0, 7.0, 2.0, 0.01, 0.01, 0.01])
LARGEST_WOBBLE = np.array([4.5, 2.0, 1.0, 0.005, 0.005, 0.005])
SMALLEST_SHARE = 0.3


class Mount:
    def __init__(self, model: mujoco.MjModel, trial: Trial, latest: float) -> None:
        self._model, self._camera = model, model.camera("camera")
        self._position, self._orientation = self._camera.pos.copy(), self._camera.quat.copy()
        rng = trial.rng("mount")
        shares = rng.uniform(SMALLEST_SHARE, 1.0, 6) * rng.choice([-1, 1], 6)
        self._swings = 0
        self._reach, self.span = np.zeros(6), Span.drawn(rng, latest, 0.1, 0.4)
        if trial.has(Disturbance.KNOCK):
            self._reach = shares * LARGEST_KNOCK
        if trial.has(Disturbance.WOBBLE):
            self._swings = int(rng.integers(1, 5))
            self._reach, self.span = shares * LARGEST_WOBBLE, Span(self.span.start, self._swings * rng.uniform(0.4, 2))
        self._offset = np.zeros(6)
        self.view = Frame(model)
        """The same object for as long as the camera stands still."""

    def move(self, time: float) -> None:
        share = self.span.share(time)
        if self._swings:
            share = math.sin(math.pi * (self._swings * share % 1)) ** 2
        offset = share * self._reach
        if np.array_equal(offset, self._offset):
            return
        orientation = self._orientation.copy()
        mujoco.mju_quatIntegrate(orientation, np.radians(offset[:3]), 1.0)
        self._camera.pos, self._camera.quat = self._position + offset[3:], orientation
        self._offset, self.view = offset, Frame(self._model)

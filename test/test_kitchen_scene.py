"""The simulated kitchen's own physics."""

import numpy as np

from kitchen.chains import OPEN, STOW
from kitchen.scene import Scene


def test_a_can_that_is_set_down_rocking_comes_to_rest():
    scene = Scene(1)
    scene.reset([OPEN["green"], STOW])
    can = scene.data.joint("can")
    can.qpos[2] += 0.004
    can.qvel[3:5] = 0.5, 0.3
    for _ in range(500):
        scene.tick()
    assert np.abs(can.qvel[3:]).max() < 0.05

"""The changes that are drawn into a RoboMemArena scene for its detector."""

import mujoco
import numpy as np
import pytest

from robomemarena.things import Things
from robomemarena.variations import OVERLAP, arm_shifted, scattered

# The names are robosuite's. The butter is between the fingers, and the milk stands beside a wall.
SCENE = """
<mujoco><worldbody>
  <geom name="wall" type="box" size="0.1 0.5 0.5" pos="0.63 0 0"/>
  <body name="robot0_base">
    <body name="gripper0_finger_joint1_tip" pos="0 0.029 0.3"><geom type="box" size="0.01 0.01 0.01"/></body>
    <body name="gripper0_finger_joint2_tip" pos="0 -0.029 0.3"><geom type="box" size="0.01 0.01 0.01"/></body>
  </body>
  <body name="butter_1_main" pos="0 0 0.3">
    <freejoint name="butter_1_joint0"/><geom type="box" size="0.02 0.02 0.02"/>
  </body>
  <body name="milk_1_main" pos="0.5 0 0"><freejoint/><geom type="box" size="0.02 0.02 0.02"/></body>
</worldbody></mujoco>"""


@pytest.fixture
def things():
    model = mujoco.MjModel.from_xml_string(SCENE)
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    return Things(model, data)


def test_a_shifted_arm_takes_along_only_what_it_holds_and_comes_back(things):
    before, by = things.data.xpos.copy(), np.array([0.1, 0.0, 0.05])
    with arm_shifted(things, by):
        shifts = things.data.xpos - before
    assert np.allclose(shifts[1:-1], by)
    assert not shifts[-1].any()
    assert np.allclose(things.data.xpos, before)


def test_scattered_things_lie_in_nothing_and_are_put_back(things):
    before, random, places = things.data.xpos.copy(), np.random.default_rng(0), set()
    for _ in range(40):
        with scattered(things, 1.0, random):
            places.add(tuple(things.data.body("milk_1_main").xpos))
            assert (things.data.contact.dist >= -OVERLAP).all()
        assert (things.data.xpos == before).all()
    # Each way into the wall has left it where it stood.
    assert tuple(before[-1]) in places
    assert 10 < len(places) < 40

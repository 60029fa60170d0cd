"""The furniture. Lengths are in metres; x points away from the arm, and y to its left."""

import math
from typing import NamedTuple

import mujoco

from tabletop.panda import SOLID, with_panda

CAN_RADIUS, CAN_HEIGHT = 0.025, 0.09
CUBBY_HEIGHT, FLOOR = 0.145, 0.006
WOOD = "0.3 0.26 0.22 1"


class Joint(NamedTuple):
    """The site of its handle has the same name."""

    name: str
    open: float


DOOR = Joint("door", math.radians(40))
DRAWERS = {"green": Joint("green", 0.14), "blue": Joint("blue", 0.14)}


def _box(x: tuple[float, float], y: tuple[float, float], z: tuple[float, float], rgba: str, solid: str = SOLID) -> str:
    centre, half = (" ".join(str((high + sign * low) / 2) for low, high in (x, y, z)) for sign in (1, -1))
    return f'<geom type="box" pos="{centre}" size="{half}" rgba="{rgba}" density="300" {solid}/>'


def _drawer(name: str, x: float, rgba: str) -> str:
    lining, wall, deep = "0.6 0.2 0.75 1", (0.004, 0.045), (-0.15, -0.006)
    return f"""
    <body name="{name}" pos="{x} 0 0">
      <joint name="{name}" type="slide" axis="0 1 0" range="0 0.15" frictionloss="2" damping="5" armature="0.5"/>
      {_box((-0.08, 0.08), deep, (0.004, 0.008), lining)}{_box((-0.08, 0.08), (-0.155, -0.15), wall, lining)}
      {_box((-0.08, -0.075), deep, wall, lining)}{_box((0.075, 0.08), deep, wall, lining)}
      {_box((-0.085, 0.085), (-0.006, 0.002), (0.004, 0.098), WOOD)}
      {_box((-0.004, 0.004), (0, 0.03), (0.046, 0.054), WOOD)}
      {_box((-0.012, 0.012), (0.025, 0.065), (0.035, 0.065), rgba)}
      <site name="{name}" pos="0 0.047 0.05" group="3"/>
    </body>"""


def _chest() -> str:
    """It opens toward +y."""
    deep, high = (-0.165, -0.007), (0.0, 0.102)
    return f"""
    <body name="chest" mocap="true">
      {_box((-0.19, 0.19), (-0.165, 0.002), (0.102, 0.106), WOOD)}
      {_box((-0.19, -0.18), deep, high, WOOD)}{_box((0.18, 0.19), deep, high, WOOD)}
      {_drawer("green", -0.09, "0.1 0.75 0.15 1")}{_drawer("blue", 0.09, "0.1 0.25 0.95 1")}
    </body>"""


def _cupboard() -> str:
    """Its origin is under the hinge. It opens toward -y."""
    stalks = "".join(_box((0.176, 0.184), (-0.055, 0), (z, z + 0.008), WOOD) for z in (0.092, 0.2))
    return f"""
    <body name="cupboard" mocap="true">{_box((0, 0.2), (0.015, 0.16), (0, 0.26), WOOD)}
      <body name="door">
        <joint name="door" axis="0 0 -1" range="0 1.4" frictionloss="0.3" damping="0.3" armature="0.02"/>
        {_box((0, 0.2), (0, 0.01), (0.01, 0.26), "0.38 0.33 0.28 1")}{stalks}
        <geom type="capsule" size="0.012" fromto="0.18 -0.055 0.09 0.18 -0.055 0.21" rgba="0.95 0.9 0.1 1" {SOLID}/>
        <site name="door" pos="0.18 -0.055 0.15" group="3"/>
      </body>
    </body>"""


def _cubby() -> str:
    """Its top is glass and one side is open, so that the camera sees in."""
    paint, wide, deep = "0.95 0.5 0.05 1", (-0.09, 0.09), (-0.05, 0.05)
    return f"""
    <body name="cubby" mocap="true">
      {_box(wide, deep, (0, FLOOR), paint)}{_box(wide, (0.05, 0.056), (0, CUBBY_HEIGHT), paint)}
      {_box((-0.096, -0.09), (0.0, 0.05), (0, CUBBY_HEIGHT), paint)}
      {_box(wide, deep, (CUBBY_HEIGHT, CUBBY_HEIGHT + 0.006), "0.9 0.7 0.4 0.15")}
    </body>"""


_LOOSE = f"""
    <body name="plate" mocap="true">
      <geom type="cylinder" size="0.06 {FLOOR / 2}" pos="0 0 {FLOOR / 2}" rgba="0.1 0.85 0.85 1"/>
      <geom type="box" size="0.045 0.045 {FLOOR / 2}" pos="0 0 {FLOOR / 2}" group="3" {SOLID}/>
    </body>
    <body name="can"><freejoint name="can"/>
      <geom type="cylinder" size="{CAN_RADIUS} {CAN_HEIGHT / 2}" mass="0.08" rgba="0.9 0.08 0.08 1" {SOLID}/>
    </body>
    <body name="sponge"><freejoint name="sponge"/>
      <geom type="box" size="0.014 0.03 0.01" mass="0.02" rgba="0.6 0.95 0.1 1" {SOLID}/>
    </body>"""


def build_model() -> mujoco.MjModel:
    camera = 'pos="1.25 0 1" xyaxes="0 1 0 -0.95 0 0.78" fovy="34"'
    model = with_panda(camera, _chest() + _cupboard() + _cubby() + _LOOSE)
    # With one point of contact, as MuJoCo has by default, a cylinder on a box rocks ever more until it falls.
    model.opt.enableflags |= mujoco.mjtEnableBit.mjENBL_MULTICCD
    model.geom("table").rgba[:3] = 0.25
    model.camera("wrist_camera").fovy[0] = 80
    for finger in ("panda_finger1", "panda_finger2"):
        model.geom_rgba[model.body(finger).geomadr[0], :3] = 0.95, 0.15, 0.6
    return model

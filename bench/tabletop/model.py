"""Everything that any task puts on the table. Lengths are in metres."""

import math

import mujoco
import numpy as np

from tabletop.panda import SOLID, with_panda

CUBES, CUPS = ["cube0", "cube1", "cube2"], ["cup0", "cup1", "cup2"]
COLOURS = {"red": (0.85, 0.1, 0.1), "green": (0.1, 0.7, 0.15), "blue": (0.1, 0.25, 0.9)}
CUBE_SIDE = 0.036
# A cup stands upside down, and is taken by its foot.
CUP_RADIUS, CUP_HEIGHT, FOOT_WIDTH, FOOT_HEIGHT = 0.036, 0.05, 0.026, 0.028
PLATE_RADIUS, TRAY_HALF_SIDES, DISH_HEIGHT = 0.055, (0.05, 0.075), 0.006

# A cup's solid meets the table and the hand, and only its walls meet a cube, which so fits inside.
_NOT_CUBES = 'contype="1" conaffinity="1"'
_ONLY_CUBES = 'contype="0" conaffinity="4"'
_CUBE = 'contype="6" conaffinity="2"'


def _cube(name: str) -> str:
    size = f"{CUBE_SIDE / 2} " * 3
    return f'<body name="{name}"><freejoint/><geom name="{name}" type="box" size="{size}" mass="0.05" {_CUBE}/></body>'


def _cup(name: str) -> str:
    half, inset = CUP_HEIGHT / 2, CUP_RADIUS - 0.002
    walls = "".join(
        f'<geom type="box" size="0.002 0.014 {half}" pos="{inset * math.cos(turn)} {inset * math.sin(turn)} {half}" '
        f'euler="0 0 {turn}" group="3" mass="0" {_ONLY_CUBES}/>'
        for turn in np.arange(8) * math.pi / 4
    )
    return f"""
    <body name="{name}"><freejoint/>{walls}
      <geom type="cylinder" size="{CUP_RADIUS} {half}" pos="0 0 {half}" mass="0.05" rgba="0.95 0.75 0.1 1"
            {_NOT_CUBES}/>
      <geom type="box" size="{FOOT_WIDTH / 2} {FOOT_WIDTH / 2} {FOOT_HEIGHT / 2}" mass="0.01" rgba="0.8 0.5 0.05 1"
            pos="0 0 {CUP_HEIGHT + FOOT_HEIGHT / 2}" {SOLID}/>
    </body>"""


def _dishes() -> str:
    (x, y), half = TRAY_HALF_SIDES, DISH_HEIGHT / 2
    # The plate collides as an octagon of four boxes: MuJoCo now and then flings a cube off a thin cylinder.
    slat = f"{PLATE_RADIUS * math.cos(math.pi / 8)} {PLATE_RADIUS * math.sin(math.pi / 8)} {half}"
    octagon = "".join(
        f'<geom type="box" size="{slat}" pos="0 0 {half}" euler="0 0 {turn}" group="3" {SOLID}/>'
        for turn in np.arange(4) * math.pi / 4
    )
    rims = [(f"0.003 {y}", f"{side * x} 0") for side in (-1, 1)] + [(f"{x} 0.003", f"0 {side * y}") for side in (-1, 1)]
    rim = "".join(f'<geom type="box" size="{a} 0.009" pos="{b} 0.009" rgba="0.4 0.2 0.5 1" {SOLID}/>' for a, b in rims)
    return f"""
    <body name="plate" mocap="true">{octagon}
      <geom type="cylinder" size="{PLATE_RADIUS} {half}" pos="0 0 {half}" rgba="0.6 0.88 0.92 1"/>
    </body>
    <body name="tray" mocap="true">{rim}
      <geom type="box" size="{x} {y} {half}" pos="0 0 {half}" rgba="0.55 0.3 0.65 1" {SOLID}/>
    </body>"""


# Its origin is the fingertip.
_PERSON = """
    <body name="person" mocap="true">
      <geom type="capsule" size="0.008" fromto="0 0 0.008 -0.015 0.01 0.06" rgba="0.87 0.62 0.5 1"/>
      <geom type="capsule" size="0.008" fromto="-0.005 -0.025 0.035 -0.02 -0.005 0.075" rgba="0.87 0.62 0.5 1"/>
      <geom type="ellipsoid" size="0.018 0.033 0.04" pos="-0.025 0.022 0.085" rgba="0.87 0.62 0.5 1"/>
      <geom type="capsule" size="0.025" fromto="-0.03 0.035 0.13 -0.05 0.2 0.36" rgba="0.25 0.3 0.35 1"/>
    </body>"""


def build_model() -> mujoco.MjModel:
    scenery = "".join([*map(_cube, CUBES), *map(_cup, CUPS), _dishes(), _PERSON])
    return with_panda('pos="1.14 0 0.665" xyaxes="0 1 0 -1 0 1" fovy="25"', scenery)

"""The MuJoCo model: robosuite's Panda, and everything that any task puts on the table. Lengths are in metres."""

import importlib.util
import math
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
Pixels = NDArray[np.uint8]

ARM_JOINTS = [f"panda_joint{number}" for number in range(1, 8)]
FINGER_JOINTS = ["panda_finger_joint1", "panda_finger_joint2"]
# The hand points down from (0.41, 0, 0.26), just out of the picture.
HOME = np.array([0.0, -0.326, 0.0, -2.603, 0.0, 2.277, 0.785])
FINGER_OPEN = 0.04

CUBES, CUPS = ["cube0", "cube1", "cube2"], ["cup0", "cup1", "cup2"]
COLOURS = {"red": (0.85, 0.1, 0.1), "green": (0.1, 0.7, 0.15), "blue": (0.1, 0.25, 0.9)}
CUBE_SIDE = 0.036
# A cup stands upside down, and is taken by its foot.
CUP_RADIUS, CUP_HEIGHT, FOOT_WIDTH, FOOT_HEIGHT = 0.036, 0.05, 0.026, 0.028
PLATE_RADIUS, TRAY_HALF_SIDES, DISH_HEIGHT = 0.055, (0.05, 0.075), 0.006

TIMESTEP = 0.004
STIFFNESS, DAMPING = 4000.0, 200.0

# A cup's solid meets the table and the hand, and only its walls meet a cube, which so fits inside.
_ALL = 'contype="3" conaffinity="3"'
_NOT_CUBES = 'contype="1" conaffinity="1"'
_ONLY_CUBES = 'contype="0" conaffinity="4"'
_CUBE = 'contype="6" conaffinity="2"'


def _assets() -> Path:
    """Found without importing robosuite, which would need numba."""
    package = importlib.util.find_spec("robosuite")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("robosuite is missing: pip install --no-deps -r scripts/requirements/simulator.txt")
    return Path(package.origin).parent / "models/assets"


def _finger(number: int, quat: str) -> str:
    return f"""
    <body name="panda_finger{number}" pos="0 0 0.0584" quat="{quat}" gravcomp="1">
      <inertial pos="0 0 0.03" mass="0.1" diaginertia="1e-4 1e-4 1e-4"/>
      <joint name="panda_finger_joint{number}" type="slide" axis="0 1 0" range="0 {FINGER_OPEN}" armature="1"/>
      <geom type="mesh" mesh="finger" rgba="0.2 0.2 0.22 1"/>
      <geom type="box" size="0.009 0.005 0.02" pos="0 0.005 0.033" group="3" {_ALL} friction="1.5 0.02" condim="4"/>
    </body>"""


def _hand() -> str:
    return f"""
    <body name="panda_hand" pos="0 0 0.107" euler="0 0 {-math.pi / 4}" gravcomp="1">
      <inertial pos="0 0 0.03" mass="0.7" diaginertia="0.003 0.001 0.003"/>
      <geom type="mesh" mesh="hand" {_ALL}/>
      <site name="between_fingers" pos="0 0 0.1034" group="3"/>
      <camera name="wrist_camera" pos="0.05 0 0.03" xyaxes="0 1 0 1 0 0.3" fovy="60"/>
      {_finger(1, "1 0 0 0")}{_finger(2, "0 0 0 1")}
    </body>"""


def _arm() -> str:
    """robosuite's links under Franka's names, drawn by their light collision meshes."""
    base = ElementTree.parse(_assets() / "robots/panda/robot.xml").find(".//body[@name='link0']")
    assert base is not None
    for link in list(base.iter("body"))[:8]:
        name = link.attrib["name"]
        link.attrib.update(name=f"panda_{name}", gravcomp="1")
        for part in list(link):
            if part.tag in ("geom", "site") or part.get("name") == "right_hand":
                link.remove(part)
            elif part.tag == "joint":
                part.attrib.update(name=f"panda_{part.attrib['name']}", armature="0.1")
        # No camera sees the first two, and one of them has a heavy mesh.
        if name not in ("link0", "link1"):
            ElementTree.SubElement(link, "geom", type="mesh", mesh=name)
    link.append(ElementTree.fromstring(_hand()))
    return ElementTree.tostring(base, "unicode")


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
            pos="0 0 {CUP_HEIGHT + FOOT_HEIGHT / 2}" {_ALL}/>
    </body>"""


def _dishes() -> str:
    (x, y), half = TRAY_HALF_SIDES, DISH_HEIGHT / 2
    # The plate collides as a box: MuJoCo now and then flings a cube off a thin cylinder.
    square = PLATE_RADIUS / math.sqrt(2)
    rims = [(f"0.003 {y}", f"{side * x} 0") for side in (-1, 1)] + [(f"{x} 0.003", f"0 {side * y}") for side in (-1, 1)]
    rim = "".join(f'<geom type="box" size="{a} 0.009" pos="{b} 0.009" rgba="0.4 0.2 0.5 1" {_ALL}/>' for a, b in rims)
    return f"""
    <body name="plate" mocap="true">
      <geom type="cylinder" size="{PLATE_RADIUS} {half}" pos="0 0 {half}" rgba="0.6 0.88 0.92 1"/>
      <geom type="box" size="{square} {square} {half}" pos="0 0 {half}" group="3" {_ALL}/>
    </body>
    <body name="tray" mocap="true">{rim}
      <geom type="box" size="{x} {y} {half}" pos="0 0 {half}" rgba="0.55 0.3 0.65 1" {_ALL}/>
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
    meshes = {f"link{number}": f"robots/panda/meshes/link{number}.stl" for number in range(2, 8)}
    meshes |= {name: f"grippers/meshes/panda_gripper/{name}.stl" for name in ("hand", "finger")}
    servos = [f'<position joint="{joint}" kp="{STIFFNESS}" kv="{DAMPING}"/>' for joint in ARM_JOINTS]
    servos += [f'<position joint="{joint}" kp="1000" kv="40"/>' for joint in FINGER_JOINTS]
    return mujoco.MjModel.from_xml_string(f"""
    <mujoco model="tabletop">
      <compiler angle="radian" meshdir="{_assets()}"/>
      <option timestep="{TIMESTEP}" integrator="implicitfast" cone="elliptic" impratio="10"/>
      <statistic extent="1"/>
      <visual>
        <global offwidth="480" offheight="270"/>
        <quality shadowsize="0" offsamples="0" numslices="16" numstacks="6" numquads="1"/>
        <headlight ambient="0.45 0.45 0.45" diffuse="0.25 0.25 0.25" specular="0 0 0"/>
      </visual>
      <default><geom contype="0" conaffinity="0" solref="0.01 1" rgba="0.92 0.92 0.92 1"/></default>
      <asset>{"".join(f'<mesh name="{name}" file="{file}"/>' for name, file in meshes.items())}</asset>
      <worldbody>
        <light directional="true" dir="-0.1 0.3 -1" diffuse="0.4 0.4 0.4" specular="0 0 0" castshadow="false"/>
        <camera name="camera" pos="1.14 0 0.665" xyaxes="0 1 0 -1 0 1" fovy="25"/>
        <geom name="table" type="plane" size="1.5 1.5 3" rgba="0.55 0.48 0.4 1" {_ALL}/>
        {_arm()}{"".join(map(_cube, CUBES))}{"".join(map(_cup, CUPS))}{_dishes()}{_PERSON}
      </worldbody>
      <contact><exclude body1="panda_finger1" body2="panda_finger2"/></contact>
      <equality><joint joint1="{FINGER_JOINTS[0]}" joint2="{FINGER_JOINTS[1]}" solref="0.01 1"/></equality>
      <actuator>{"".join(servos)}</actuator>
    </mujoco>""")

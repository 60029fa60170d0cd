"""robosuite's Panda in MuJoCo, and its servos. Lengths are in metres."""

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

TIMESTEP, TICK = 0.004, 0.02
STIFFNESS, DAMPING = 4000.0, 200.0
# Of each finger, in metres a second.
FINGER_SPEED = 0.07
SOLID = 'contype="3" conaffinity="3"'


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
      <geom type="box" size="0.009 0.005 0.02" pos="0 0.005 0.033" group="3" {SOLID} friction="1.5 0.02" condim="4"/>
    </body>"""


def _hand() -> str:
    return f"""
    <body name="panda_hand" pos="0 0 0.107" euler="0 0 {-math.pi / 4}" gravcomp="1">
      <inertial pos="0 0 0.03" mass="0.7" diaginertia="0.003 0.001 0.003"/>
      <geom type="mesh" mesh="hand" {SOLID}/>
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


def with_panda(camera: str, scenery: str) -> mujoco.MjModel:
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
        <camera name="camera" {camera}/>
        <geom name="table" type="plane" size="1.5 1.5 3" rgba="0.55 0.48 0.4 1" {SOLID}/>
        {_arm()}{scenery}
      </worldbody>
      <contact><exclude body1="panda_finger1" body2="panda_finger2"/></contact>
      <equality><joint joint1="{FINGER_JOINTS[0]}" joint2="{FINGER_JOINTS[1]}" solref="0.01 1"/></equality>
      <actuator>{"".join(servos)}</actuator>
    </mujoco>""")


class PandaScene:
    """It keeps no real time, and is not safe to share between threads."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self.model, self.data = model, mujoco.MjData(model)
        self._finger_goal = FINGER_OPEN

    def start_at_home(self) -> None:
        mujoco.mj_resetData(self.model, self.data)
        self.data.qpos[:9] = self.data.ctrl[:] = [*HOME, FINGER_OPEN, FINGER_OPEN]
        self._finger_goal = FINGER_OPEN

    @property
    def positions(self) -> Vector:
        """The arm's seven joints, then the two fingers."""
        return np.array(self.data.qpos[:9])

    @property
    def velocities(self) -> Vector:
        return np.array(self.data.qvel[:9])

    @property
    def external_torque(self) -> float:
        """The largest that anything but its motor puts on a joint of the arm."""
        return float(np.abs(self.data.qfrc_constraint[:7] + self.data.qfrc_applied[:7]).max())

    def drive_arm(self, positions: Vector, velocities: Vector) -> None:
        # Leading by this much cancels the servo's damping at the desired velocity.
        self.data.ctrl[:7] = positions + velocities * DAMPING / STIFFNESS

    def drive_fingers(self, position: float) -> None:
        goal = min(max(position, 0.0), FINGER_OPEN)
        if goal > self._finger_goal:
            # The squeeze ends at once.
            self.data.ctrl[7:] = self.data.qpos[7]
        self._finger_goal = goal

    def stop_fingers(self) -> None:
        self.data.ctrl[7:] = self._finger_goal = float(self.data.qpos[7])

    def tick(self) -> None:
        stride = FINGER_SPEED * TICK
        self.data.ctrl[7:] += min(max(self._finger_goal - self.data.ctrl[7], -stride), stride)
        mujoco.mj_step(self.model, self.data, round(TICK / TIMESTEP))

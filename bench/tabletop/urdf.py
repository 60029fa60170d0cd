"""The arm's kinematics as a URDF, from the MuJoCo model."""

import math
from xml.etree.ElementTree import Element, SubElement, tostring

import mujoco
import numpy as np

from tabletop.panda import Vector

# Franka's figures. The model has none.
MAX_VELOCITIES = [2.175] * 4 + [2.61] * 3 + [0.2] * 2
MAX_EFFORTS = [87] * 4 + [12] * 3 + [20] * 2


def _spaced(values: Vector | list[float]) -> str:
    return " ".join(f"{value:.9g}" for value in values)


def _roll_pitch_yaw(quat: Vector) -> list[float]:
    matrix = np.zeros(9)
    mujoco.mju_quat2Mat(matrix, quat)
    return [math.atan2(matrix[7], matrix[8]), -math.asin(matrix[6]), math.atan2(matrix[3], matrix[0])]


def robot_description(model: mujoco.MjModel) -> str:
    robot = Element("robot", name="panda")
    links = [body for body in map(model.body, range(model.nbody)) if body.name.startswith("panda_")]
    for link in links:
        SubElement(robot, "link", name=link.name)
    for link in links[1:]:
        element = SubElement(robot, "joint", name=f"{link.name}_joint", type="fixed")
        SubElement(element, "parent", link=model.body(link.parentid[0]).name)
        SubElement(element, "child", link=link.name)
        SubElement(element, "origin", xyz=_spaced(link.pos), rpy=_spaced(_roll_pitch_yaw(link.quat)))
        if link.jntnum[0]:
            joint = model.joint(link.jntadr[0])
            slides = joint.type[0] == mujoco.mjtJoint.mjJNT_SLIDE
            element.attrib.update(name=joint.name, type="prismatic" if slides else "revolute")
            SubElement(element, "axis", xyz=_spaced(joint.axis))
            limits = (*joint.range, MAX_VELOCITIES[joint.id], MAX_EFFORTS[joint.id])
            SubElement(
                element, "limit", dict(zip(("lower", "upper", "velocity", "effort"), map(str, limits), strict=True))
            )
    for camera in map(model.camera, range(model.ncam)):
        # MuJoCo's cameras look along -z with y up, and an optical frame along z with y down.
        optical = np.zeros(4)
        mujoco.mju_mulQuat(optical, camera.quat, np.array([0.0, 1.0, 0.0, 0.0]))
        SubElement(robot, "link", name=camera.name)
        element = SubElement(robot, "joint", name=f"{camera.name}_joint", type="fixed")
        SubElement(element, "parent", link=model.body(camera.bodyid[0] or links[0].id).name)
        SubElement(element, "child", link=camera.name)
        SubElement(element, "origin", xyz=_spaced(camera.pos), rpy=_spaced(_roll_pitch_yaw(optical)))
    return tostring(robot, "unicode")

"""A URDF of the Panda's joints, from Franka's published Denavit-Hartenberg parameters."""

import math

from .episodes import Episode, Record, message

# a, d and alpha.
CHAIN = [
    (0, 0.333, 0),
    (0, 0, -math.pi / 2),
    (0, 0.316, math.pi / 2),
    (0.0825, 0, math.pi / 2),
    (-0.0825, 0.384, -math.pi / 2),
    (0, 0, math.pi / 2),
    (0.088, 0, math.pi / 2),
]


def joint(name: str, kind: str, parent: str, child: str, xyz: str, rpy: str) -> str:
    links = f'<parent link="{parent}"/><child link="{child}"/>'
    place = f'<origin xyz="{xyz}" rpy="{rpy}"/><axis xyz="0 0 1"/>'
    return f'<link name="{child}"/><joint name="{name}" type="{kind}">{links}{place}</joint>'


def urdf() -> str:
    parts = ['<link name="link0"/>']
    for n, (a, d, alpha) in enumerate(CHAIN, 1):
        xyz = f"{a} {-d * math.sin(alpha)} {d * math.cos(alpha)}"
        parts.append(joint(f"panda_joint{n}", "continuous", f"link{n - 1}", f"link{n}", xyz, f"{alpha} 0 0"))
    parts.append(joint("flange", "fixed", "link7", "panda_hand", "0 0 0.107", f"0 0 {-math.pi / 4}"))
    return f'<robot name="panda">{"".join(parts)}</robot>'


def with_description(episode: Episode) -> Episode:
    description = Record(episode.records[0].stamp, "/robot_description", message("std_msgs/String", data=urdf()))
    return episode.with_records([description, *episode.records])

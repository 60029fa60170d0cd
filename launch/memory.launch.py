"""The memory graph, a process for each node. It publishes subgoals, and moves nothing."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

GROUNDING = ["pack", "detector", "image_topic", "joint_topic", "gripper_topic", "pose_topic", "robot", "urdf"]
# Each node, and those of its parameters that are launch arguments too.
NODES = {
    "grounding": GROUNDING,
    "writer": ["pack"],
    "harness": ["pack"],
    "bank": ["bank_file"],
    "reasoner": ["pack"],
    "conductor": ["pack"],
    "recorder": ["bag_folder"],
    "monitor": [],
}
ARGUMENTS = list(dict.fromkeys(name for names in NODES.values() for name in names))
UNSET = "as in params_file"


def nodes(context: LaunchContext) -> list[Node]:
    given = context.launch_configurations
    params_file = Path(given["params_file"]).expanduser()
    # launch_ros would only warn, and run on the defaults.
    if not params_file.is_file():
        raise FileNotFoundError(f"params_file: {params_file} is no file")

    def node(name: str, arguments: list[str]) -> Node:
        overrides = {key: ParameterValue(given[key], value_type=str) for key in arguments if given[key] != UNSET}
        return Node(
            package="gamma_ros",
            executable=name,
            name=name,
            namespace=given["namespace"],
            parameters=[params_file, overrides] if overrides else [params_file],
            output="screen",
            # An episode can go on unwatched, and with no other node missing.
            on_exit=None if name == "monitor" else Shutdown(reason=f"the {name} node has ended"),
        )

    return [node(name, arguments) for name, arguments in NODES.items()]


def generate_launch_description() -> LaunchDescription:
    defaults = Path(get_package_share_directory("gamma_ros"), "params", "gamma.yaml")
    overrides = [
        DeclareLaunchArgument(name, default_value=UNSET, description="See docs/parameters.md") for name in ARGUMENTS
    ]
    return LaunchDescription(
        [
            DeclareLaunchArgument("params_file", default_value=str(defaults), description="A ROS parameter file"),
            DeclareLaunchArgument("namespace", default_value="/", description="For the nodes and their topics"),
            *overrides,
            OpaqueFunction(function=nodes),
        ]
    )

"""The memory graph, a process for each node. Without the executor, it publishes subgoals and moves nothing."""

from difflib import get_close_matches
from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

INPUTS = ["image_topic", "camera_info_topic", "rectified", "joint_topic", "gripper_topic", "robot", "urdf"]
CAMERAS = ["wrist_image_topic", "camera_topics", "black_cameras"]
GEOMETRY = ["depth_topic", "wrist_camera_info_topic"]
POLICY = ["embodiment", "policy_url", "policy_name"]
SERVER = ["openai_url", "openai_model"]
# Each node, and those of its parameters that are launch arguments too.
NODES = {
    "grounding": ["pack", "detector", "sam3_model", "device", "pose_topic", "detections_topic", *INPUTS],
    "writer": ["pack", "writer", "qwen_model", "writer_adapter", "device", *SERVER],
    "harness": ["pack"],
    "bank": ["bank_file"],
    "reasoner": ["pack", "reasoner", "qwen_model", "reasoner_adapter", "device", *SERVER],
    "conductor": ["pack", "baton"],
    "recorder": ["bag_folder"],
    "monitor": [],
    "executor": ["pack", *POLICY, "enable_motion", "speed_scale", *CAMERAS, *GEOMETRY, *INPUTS],
    "baton": ["pack", "robot", "baton_file", "detector", "sam3_model", "device", "wrist_image_topic", *SERVER],
}
AGENTS = ["writer", "reasoner"]
ARGUMENTS = list(dict.fromkeys(name for names in NODES.values() for name in names if name != "baton"))
UNSET = "as in params_file"
PANICKED, DEAF = 101, 75
# launch ignores an argument that it does not know. With one of these misspelt, the arm would do more than was meant.
RESTRAINTS = ["speed_scale", "shadow"]


def stop_if_refused(event: ProcessExited, _: LaunchContext) -> list[Shutdown]:
    """A node that was killed, has crashed or has gone deaf is respawned. One that refuses to start would again."""
    has_refused = event.returncode > 0 and event.returncode not in (PANICKED, DEAF)
    return [Shutdown(reason=f"{event.process_name} cannot run")] if has_refused else []


def nodes(context: LaunchContext) -> list[Node]:
    given = context.launch_configurations
    files = [Path(given[name]).expanduser() for name in ("arm_preset", "preset", "params_file") if given[name]]
    # launch_ros would only warn, and run on the defaults.
    if missing := [file for file in files if not file.is_file()]:
        raise FileNotFoundError(f"the parameter file {missing[0]} is no file")

    for name in given.keys() - RESTRAINTS:
        if meant := get_close_matches(name, RESTRAINTS, cutoff=0.9):
            raise ValueError(f"`{name}` is no launch argument; did you mean `{meant[0]}`?")

    def process(*names: str) -> Node:
        keys = [key for name in names for key in NODES[name] if given[key] != UNSET]
        overrides = {key: ParameterValue(given[key], value_type=str) for key in keys}
        return Node(
            package="gamma_ros",
            executable=names[0],
            arguments=names[1:],
            # A name would rename every node of the process.
            name=names[0] if len(names) == 1 else None,
            namespace=given["namespace"],
            parameters=[*files, overrides] if overrides else files,
            output="screen",
            respawn=True,
            respawn_delay=0.5,
            on_exit=stop_if_refused,
        )

    if given["baton"] == "true" and given["executor"] != "true":
        raise ValueError("baton:=true needs the executor; use arm.launch.xml, without shadow:=true")
    names = [name for name in NODES if name not in ("executor", "baton") or given[name] == "true"]
    if given["agents_together"] == "true":
        return [process(*AGENTS), *(process(name) for name in names if name not in AGENTS)]
    return [process(name) for name in names]


def generate_launch_description() -> LaunchDescription:
    defaults = Path(get_package_share_directory("gamma_ros"), "params", "gamma.yaml")
    overrides = [
        DeclareLaunchArgument(name, default_value=UNSET, description="See docs/parameters.md") for name in ARGUMENTS
    ]
    return LaunchDescription(
        [
            DeclareLaunchArgument("params_file", default_value=str(defaults), description="A ROS parameter file"),
            DeclareLaunchArgument("preset", default_value="", description="One more, which params_file overrides"),
            DeclareLaunchArgument("arm_preset", default_value="", description="Another, which both override"),
            DeclareLaunchArgument(
                "executor", default_value="false", choices=["true", "false"], description="Whether to start it"
            ),
            DeclareLaunchArgument(
                "baton",
                default_value="false",
                choices=["true", "false"],
                description="Whether Baton stands between the conductor and the executor",
            ),
            DeclareLaunchArgument(
                "agents_together",
                default_value="false",
                choices=["true", "false"],
                description="Whether the writer and the reasoner share a process, and so a model",
            ),
            DeclareLaunchArgument("namespace", default_value="/", description="For the nodes and their topics"),
            *overrides,
            OpaqueFunction(function=nodes),
        ]
    )

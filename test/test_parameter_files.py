"""Parameter files, with rcl's own reading of each as the measure."""

import pytest
import rclpy
from rcl_interfaces.srv import GetParameters

from rig.client import Client
from rig.graph import Graph

FILES = {
    "a repeated wildcard": """
/**:
  controller_manager:
    ros__parameters: {update_rate: 1000, stale_after: 9.0}
/**:
  conductor:
    ros__parameters: {stale_after: 3.0}
""",
    "a repeated parameter": "/**:\n  ros__parameters:\n    stale_after: 9.0\n    stale_after: 3.0\n",
    "two documents": "/**:\n  ros__parameters: {stale_after: 9.0}\n---\n/**:\n  ros__parameters: {stale_after: 3.0}\n",
    "other nodes' parameters": """
/**:
  ros__parameters:
    robot_ip: 172.16.0.2
    serial_no: 123456789012345678901234
    frame_prefix: null
    gains: {1: {p: 600.0}, joints: [a, b]}
    stale_after: 3.0
""",
}


def as_rcl_reads(file, namespace):
    context = rclpy.Context()
    context.init(args=["--ros-args", "--params-file", str(file)])
    try:
        node = rclpy.create_node("conductor", namespace=f"{namespace}_rcl", context=context)
        return node.declare_parameter("stale_after", 0.0).value
    finally:
        context.shutdown()


@pytest.mark.parametrize("name", FILES)
def test_a_node_reads_what_rcl_reads(tmp_path, name):
    (file := tmp_path / "shared.yaml").write_text(FILES[name])
    with Graph(tmp_path) as graph, Client(graph.namespace) as client:
        graph.start("conductor", "--params-file", str(file))
        (value,) = client.call(GetParameters, "conductor/get_parameters", names=["stale_after"]).values
    assert value.double_value == as_rcl_reads(file, graph.namespace) == 3.0

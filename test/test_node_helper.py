"""The faults of r2r that src/nodes/ros covers."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from action_msgs.msg import GoalStatus, GoalStatusArray
from gamma_ros.action import RunEpisode
from gamma_ros.msg import Window
from rcl_interfaces.msg import Log, Parameter
from rcl_interfaces.srv import GetParameters, SetParameters

from rig.client import RELIABLE, Client, result_of
from rig.episodes import CAMERA, ROOT, SECOND, Record, pixels_of, raw
from rig.graph import Graph, wait_for


def test_a_burst_of_messages_loses_none_to_a_slow_consumer(start_graph, demo):
    first = demo.on(CAMERA)[0]
    small = pixels_of(first.message)[::8, ::8]
    burst = [Record(stamp, CAMERA, raw(stamp, small)) for stamp in range(SECOND, 13 * SECOND + 1, SECOND // 5)]
    with start_graph(jitter=0.05) as (_, client):
        windows = client.listen(Window, "gamma/window")
        client.connect(demo.with_records(burst))
        client.send_goal(demo.instruction)
        client.play(burst, rate=1e9)
        wait_for(lambda: len(windows) >= 16, "every window")
    assert [window.gaps for window in windows] == [[]] * 16


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_node_logs_to_rosout_and_ends_cleanly_on_a_signal(tmp_path, stop):
    with Graph(tmp_path) as graph, Client(graph.namespace) as client:
        logs = client.listen(Log, "/rosout")
        graph.start("bank")
        wait_for(lambda: (f"{graph.namespace[1:]}.bank", "ready") in [(it.name, it.msg) for it in logs], "a log line")
        graph.processes["bank"].send_signal(stop)
        assert graph.processes["bank"].wait(60) == 0


def test_a_node_that_is_stuck_still_ends_on_a_signal(tmp_path):
    os.mkfifo(urdf := tmp_path / "robot.urdf")
    with Graph(tmp_path, robot="panda", urdf=str(urdf), policy_url="ws://127.0.0.1:0") as graph:
        graph.start("executor")
        # This opens once the node has, which then waits for text that never comes.
        with urdf.open("w"):
            graph.processes["executor"].terminate()
            assert graph.processes["executor"].wait(60) == 0


def test_parameters_come_from_wildcard_sections_and_are_read_only(tmp_path):
    (tmp_path / "more.yaml").write_text("/**/conductor:\n  ros__parameters:\n    stale_after: 3\n")
    with Graph(tmp_path, use_sim_time=True) as graph, Client(graph.namespace) as client:
        graph.start(
            "conductor", "--params-file", str(ROOT / "params/gamma.yaml"), "--params-file", str(tmp_path / "more.yaml")
        )
        (value,) = client.call(GetParameters, "conductor/get_parameters", names=["stale_after"]).values
        change = [Parameter(name="stale_after", value=value)]
        (result,) = client.call(SetParameters, "conductor/set_parameters", parameters=change).results
    assert value.double_value == 3.0
    assert not result.successful


def test_a_canceled_goal_is_canceled_on_the_status_topic(start_graph, demo):
    with start_graph() as (_, client):
        statuses = client.listen(GoalStatusArray, "gamma/run_episode/_action/status", RELIABLE)
        goal = client.begin(demo)
        assert result_of(goal.cancel_goal_async()).goals_canceling
        assert result_of(goal.get_result_async()).status == GoalStatus.STATUS_CANCELED
        wait_for(lambda: statuses and statuses[-1].status_list[0].status == GoalStatus.STATUS_CANCELED, "the status")


def test_an_unknown_goal_has_an_unknown_result(tmp_path):
    with Graph(tmp_path) as graph, Client(graph.namespace) as client:
        graph.start("conductor")
        answer = client.call(RunEpisode.Impl.GetResultService, "gamma/run_episode/_action/get_result")
    assert answer.status == GoalStatus.STATUS_UNKNOWN


def test_with_the_default_back_ends_no_node_loads_libtorch(start_graph):
    with start_graph() as (graph, _):
        maps = {name: Path(f"/proc/{process.pid}/maps").read_text() for name, process in graph.processes.items()}
    assert [name for name, libraries in maps.items() if "libtorch_cpu" in libraries] == []


def test_the_parameter_reference_is_up_to_date():
    generated = subprocess.check_output([sys.executable, ROOT / "scripts/reference.py"], text=True)
    assert generated == (ROOT / "docs/parameters.md").read_text()

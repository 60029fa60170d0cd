"""Benchmarks of the graph, a process a node, with default parameters."""

import os
import shutil
import time
from pathlib import Path
from typing import Any

import numpy as np
from gamma_ros.msg import Directive, Episode, Timing, Window
from rclpy.serialization import deserialize_message

from rig.client import BEST_EFFORT, LATCHED, RELIABLE, Client, live, result_of
from rig.episodes import CAMERA, ROOT, raw, recording, resized, shuffled_recordings
from rig.graph import Graph


def publication_times(client: Client, kind: Any, topic: str) -> list[tuple[bytes, int]]:
    """Each message, undecoded so as to disturb nothing, and when DDS was given it."""
    heard: list[tuple[bytes, int]] = []
    note = lambda data, info: heard.append((data, info["source_timestamp"]))  # noqa: E731
    client.node.create_subscription(kind, topic, note, LATCHED, raw=True)
    return heard


def by_tick(kind: Any, heard: list[tuple[bytes, int]]) -> dict[tuple[str, int], int]:
    ticks = [(deserialize_message(data, kind).tick, sent) for data, sent in heard]
    return {(tick.episode, tick.seq): sent for tick, sent in reversed(ticks) if tick.end.sec}


def hops(scratch: Path) -> dict[str, float]:
    """From a window to its subgoal: six hops, with every stage's own work and the bank's write to disk."""
    with live(scratch) as (_, client):
        windows = publication_times(client, Window, "gamma/window")
        subgoals = publication_times(client, Directive, "gamma/subgoal")
        for episode in shuffled_recordings():
            assert client.run(episode, rate=1).result.episode.outcome == Episode.OUTCOME_COMPLETED
    began = by_tick(Window, windows)
    millis = [(sent - began[tick]) / 1e6 for tick, sent in by_tick(Directive, subgoals).items()]
    return {"p95_ms": float(np.percentile(millis, 95)), "median_ms": float(np.median(millis)), "ticks": len(millis)}


def latency(scratch: Path) -> dict[str, float]:
    """From the arrival of a window's last frame until the grounding node hears its subgoal, with a camera at 30 Hz."""
    with live(scratch) as (_, client):
        timings = client.listen(Timing, "gamma/timing", RELIABLE)
        for episode in shuffled_recordings():
            assert client.run(episode.at_30_hz(), rate=1).result.episode.outcome == Episode.OUTCOME_COMPLETED
    millis = [1000 * timing.seconds for timing in timings if timing.stage == "latency"]
    figures = {"p95_ms": np.percentile(millis, 95), "median_ms": np.median(millis), "worst_ms": max(millis)}
    return {name: float(value) for name, value in figures.items()} | {"ticks": len(millis)}


def camera(scratch: Path) -> dict[str, float]:
    """A best-effort 1280x720 rgb8 camera at 30 Hz, with the recording in its middle."""
    pack = shutil.copytree(ROOT / "config/packs/robomme", scratch / "pack") / "pack.yaml"
    pack.write_text(pack.read_text().replace("fit: pad", "fit: crop"))
    margins = [(0, 0), (280, 280), (0, 0)]
    episode = recording("repick").with_camera(lambda stamp, it: raw(stamp, np.pad(resized(it, 720, 720), margins)))
    episode = episode.at_30_hz()
    with live(scratch, pack=str(pack)) as (_, client):
        windows = client.listen(Window, "gamma/window")
        client.connect(episode, BEST_EFFORT)
        goal, began = client.begin(episode), time.monotonic()
        client.play(episode.records, rate=1)
        seconds = time.monotonic() - began
        result = result_of(goal.get_result_async()).result.episode
    assert result.outcome == Episode.OUTCOME_COMPLETED, result.reason
    # The last window is cut short where the recording ends.
    due = set(range(result.ticks - 1))
    return {
        "camera_hz": len(episode.on(CAMERA)) / seconds,
        "windows": len(due),
        "lost_windows": len(due - {window.tick.seq for window in windows}),
        "windows_with_gaps": sum(bool(window.gaps) for window in windows if window.tick.seq in due),
    }


def cpu_seconds(graph: Graph) -> float:
    stats = [Path(f"/proc/{process.pid}/stat").read_text().split() for process in graph.processes.values()]
    return sum(int(stat[13]) + int(stat[14]) for stat in stats) / os.sysconf("SC_CLK_TCK")


def idle(scratch: Path) -> dict[str, float]:
    """All the nodes together, for 30 s, starting a minute after a goal has ended."""
    with live(scratch) as (graph, client):
        client.run(recording("demo"))
        time.sleep(60)
        before = cpu_seconds(graph)
        time.sleep(30)
        return {"share_of_a_core": (cpu_seconds(graph) - before) / 30}

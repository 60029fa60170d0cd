"""Benchmarks of the graph, a process a node, with default parameters."""

import os
import shutil
import time
from pathlib import Path
from typing import Any

import numpy as np
from gamma_ros.msg import Directive, Episode, Window
from rclpy.serialization import deserialize_message

from rig.client import BEST_EFFORT, LATCHED, Client, live, result_of
from rig.episodes import CAMERA, ROOT, SECOND, Pixels, Record, raw, recording, resized, shuffled_recordings
from rig.graph import Graph
from rig.records import Run

# Two frames, for exposure and transport. The recordings' state, at 20 Hz, is then there before the frame.
CAMERA_DELAY = 0.067
NOISE_LEVELS = 1.0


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


def latencies_ms(scratch: Path, camera_delay: float) -> list[float]:
    """A camera at 30 Hz, whose frames come `camera_delay` seconds after their stamps. Noise makes each a new one."""
    rng, millis = np.random.default_rng(0), list[float]()

    def noisy(stamp: int, pixels: Pixels) -> Any:
        return raw(stamp, np.clip(pixels + rng.normal(0, NOISE_LEVELS, pixels.shape), 0, 255).astype(np.uint8))

    with live(scratch) as (graph, client):
        results = []
        for recorded in shuffled_recordings():
            episode = recorded.at_30_hz().with_camera(noisy)
            frames = [it._replace(stamp=it.stamp + round(camera_delay * SECOND)) for it in episode.on(CAMERA)]
            records = episode.with_records(episode.without(CAMERA).records + frames).records
            # A camera is running before a goal is sent.
            first = recorded.on(CAMERA)[0].stamp
            client.connect(episode)
            client.play([Record(first, CAMERA, noisy(first - SECOND // 30, np.zeros((256, 256, 3), np.uint8)))])
            goal = client.begin(episode)
            client.play(records, rate=1)
            results.append(result_of(goal.get_result_async()).result.episode)
    for result in results:
        assert result.outcome == Episode.OUTCOME_COMPLETED, result.reason
        timings = [it.message for it in Run.read(graph.bag_folder / result.id).records if it.topic == "/gamma/timing"]
        # The last window may wait out the camera's time-out, as the recording ends within it.
        millis += [1000 * it.seconds for it in timings if it.stage == "latency" and it.tick.seq < result.ticks - 1]
    return millis


def latency(scratch: Path) -> dict[str, float]:
    """From the arrival of a window's last frame until the grounding node hears its subgoal, as the runs record it."""
    figures: dict[str, float] = {}
    for name, camera_delay in (("", CAMERA_DELAY), ("state_late_", 0)):
        millis = latencies_ms(scratch, camera_delay)
        figures[f"{name}ticks"] = len(millis)
        figures[f"{name}median_ms"] = float(np.median(millis))
        figures[f"{name}p95_ms"] = float(np.percentile(millis, 95))
    return figures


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

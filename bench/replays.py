"""Benchmarks of `gamma replay`, timed and weighed from outside."""

import subprocess
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from rig.episodes import (
    CAMERA,
    SECOND,
    Episode,
    Record,
    compressed,
    header,
    recording,
    resized,
    shuffled_recordings,
    write_bag,
)


def start(episode: Episode, bag: Path, *flags: str) -> subprocess.Popen[bytes]:
    command = ["gamma", "replay", str(bag), "--pack", episode.pack, "--json", *episode.flags(), *flags]
    return subprocess.Popen(command, stdout=subprocess.PIPE)


def lines(process: subprocess.Popen[bytes]) -> Iterator[bytes]:
    assert process.stdout
    with process:
        yield from process.stdout
    assert process.returncode == 0


def tick(scratch: Path) -> dict[str, float]:
    """The time from one tick's output to the next: reading, detecting four frames, tracking and every stage."""
    millis: list[float] = []
    for index, episode in enumerate(shuffled_recordings()):
        bag = write_bag(scratch / str(index), episode.records)
        for _ in range(5):
            millis.extend(1000 * np.diff([time.perf_counter() for _ in lines(start(episode, bag))]))
    return {"p95_ms": float(np.percentile(millis, 95)), "median_ms": float(np.median(millis)), "ticks": len(millis)}


def looped(episode: Episode, minutes: float) -> Iterator[Record]:
    first = episode.records[0].stamp
    period = episode.on(CAMERA)[-1].stamp - first + SECOND // 5
    for offset in range(0, round(minutes * 60 * SECOND), period):
        for stamp, topic, message in episode.records:
            if stamp < first + period:
                yield Record(stamp + offset, topic, replace(message, header=header(stamp + offset)))


def memory(scratch: Path) -> dict[str, float]:
    """The peak resident memory over a short and a long bag of a 1280x720 JPEG camera, written out again."""
    episode = recording("pick_and_place").with_camera(
        lambda stamp, pixels: compressed(stamp, resized(pixels, 1280, 720), "jpeg")
    )
    figures = {}
    for minutes in (1, 60):
        bag = write_bag(scratch / str(minutes), looped(episode, minutes))
        process, peak = start(episode, bag, "--out", f"{bag}_out"), 0.0
        for _ in lines(process):
            status = Path(f"/proc/{process.pid}/status").read_text().splitlines()
            peak = max([peak, *(int(line.split()[1]) / 1000 for line in status if line.startswith("VmHWM"))])
        figures[f"bag_mb_{minutes}_min"] = sum(file.stat().st_size for file in bag.iterdir()) / 1e6
        figures[f"peak_mb_{minutes}_min"] = peak
    return figures

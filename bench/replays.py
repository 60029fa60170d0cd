"""Benchmarks of `gamma replay`, timed and weighed from outside."""

import ctypes
import os
import subprocess
import time
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import compact_probe
from rig.episodes import (
    CAMERA,
    SECOND,
    Episode,
    Record,
    compressed,
    header,
    pixels_of,
    raw,
    recording,
    resized,
    shuffled_recordings,
    write_bag,
)

TRACKING_HZ = 15


def start(episode: Episode, bag: Path, *flags: str) -> subprocess.Popen[bytes]:
    command = ["gamma", "replay", str(bag), "--pack", episode.pack, "--json", *episode.flags(), *flags]
    return subprocess.Popen(command, stdout=subprocess.PIPE)


def lines(process: subprocess.Popen[bytes]) -> Iterator[bytes]:
    assert process.stdout
    with process:
        yield from process.stdout
    assert process.returncode == 0


def at_tracking_rate(episode: Episode) -> Episode:
    """As by a raw 15 Hz camera. A recorded frame is shown until the next, with noise so that no two are the same."""
    frames = episode.on(CAMERA)
    first, recorded = frames[0].stamp, [frame.stamp for frame in frames]
    count = (recorded[-1] - first) * TRACKING_HZ // SECOND + 1
    noise = np.random.default_rng(0)
    shots = []
    for stamp in (first + index * SECOND // TRACKING_HZ for index in range(count)):
        pixels = pixels_of(frames[bisect_right(recorded, stamp) - 1].message)
        shots.append(Record(stamp, CAMERA, raw(stamp, pixels ^ noise.integers(2, size=pixels.shape, dtype=np.uint8))))
    return episode.with_records(episode.without(CAMERA).records + shots)


def cpu_clock(process: subprocess.Popen[bytes]) -> int:
    """The clock that counts the CPU time of all its threads."""
    clock = ctypes.c_int()
    assert ctypes.CDLL(None).clock_getcpuclockid(process.pid, ctypes.byref(clock)) == 0
    return clock.value


def tick(scratch: Path) -> dict[str, float]:
    """CPU time on one core: from one tick's output to the next at 15 Hz, and the detector's for a frame."""
    # On the replay's core, this process wakes for a line before the replay has run far ahead of it.
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    episodes = shuffled_recordings()
    millis: list[float] = []
    for index, episode in enumerate(episodes):
        bag = write_bag(scratch / str(index), at_tracking_rate(episode).records)
        for _ in range(5):
            process = start(episode, bag)
            clock = cpu_clock(process)
            millis.extend(1000 * np.diff([time.clock_gettime(clock) for _ in lines(process)]))
    frame_millis = compact_probe.detect(compact_probe.write_pictures(scratch, episodes)).cpu_millis
    return {
        "p95_ms": float(np.percentile(millis, 95)),
        "frame_ms": float(np.median(frame_millis)),
        "median_ms": float(np.median(millis)),
        "ticks": len(millis),
    }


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

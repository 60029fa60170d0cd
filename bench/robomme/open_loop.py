"""Replays RoboMME recordings under a worse camera (`robustness`), or with a writer that lies (`ablation`)."""

import argparse
import json
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image

from oracle import FREE_CHOICE, follows
from recordings import Pixels, Recording
from rig.episodes import CAMERA, JOINTS, POSE, SECOND, Episode, Record, Tick, compressed, header, message, raw, resized
from truth import Truth

RATE = 20
LIES = ["--lies", "30"]
ABLATIONS = {
    "full harness": "",
    "no admit": "admit",
    "no defer": "defer",
    "no correct": "correct",
    "no reject": "reject",
    "no harness": "defer,correct,reject,raise",
}

Camera = Callable[[int, Pixels], Any]
Counts = dict[str, Counter[str]]


def as_jpeg(pixels: Pixels, quality: int) -> Pixels:
    file = BytesIO()
    PIL.Image.fromarray(pixels).save(file, "jpeg", quality=quality)
    return np.asarray(PIL.Image.open(file))


def cameras(rng: np.random.Generator) -> dict[str, Camera]:
    """Each gives a frame's message, or None for a frame that is lost."""

    def changed(change: Callable[[Pixels], Any]) -> Camera:
        return lambda stamp, pixels: raw(stamp, np.clip(change(pixels), 0, 255).round().astype(np.uint8))

    return {
        "JPEG quality 70": changed(partial(as_jpeg, quality=70)),
        "brightness +20%": changed(lambda pixels: pixels * 1.2),
        "brightness -20%": changed(lambda pixels: pixels * 0.8),
        "noise of sigma 5": changed(lambda pixels: pixels + 5 * rng.standard_normal(pixels.shape, np.float32)),
        "640x640 JPEG": lambda stamp, pixels: compressed(stamp, resized(pixels, 640, 640), "jpeg"),
        "5% of frames lost": lambda stamp, pixels: None if rng.random() < 0.05 else raw(stamp, pixels),
    }


def as_episode(recording: Recording, camera: Camera) -> Episode:
    """The demonstration is video alone."""
    state, start, records = recording.state, recording.description["execution_start"], []
    stamps = [1000 * SECOND + step * SECOND // RATE for step in range(len(state["hand"]))]
    fingers, upright = ["panda_finger_joint1", "panda_finger_joint2"], {"x": 1.0, "y": 0.0, "z": 0.0, "w": 0.0}
    for stamp, hand, widths in list(zip(stamps, state["hand"].tolist(), state["fingers"], strict=True))[start:]:
        position = message("geometry_msgs/Point", x=hand[0], y=hand[1], z=hand[2])
        pose = message(
            "geometry_msgs/Pose", position=position, orientation=message("geometry_msgs/Quaternion", **upright)
        )
        joints = {"name": fingers, "position": widths.astype(float), "velocity": np.empty(0), "effort": np.empty(0)}
        records.append(Record(stamp, POSE, message("geometry_msgs/PoseStamped", header=header(stamp), pose=pose)))
        records.append(Record(stamp, JOINTS, message("sensor_msgs/JointState", header=header(stamp), **joints)))
    frames = [
        Record(stamps[at], CAMERA, camera(stamps[at], it))
        for at, it in zip(state["frame_steps"], recording.frames, strict=True)
    ]
    frames = [frame for frame in frames if frame.message]
    execution_start = max(0, stamps[start] - frames[0].stamp) / SECOND
    return Episode([], "robomme", recording.description["instructions"][0], execution_start).with_records(
        records + frames
    )


def count_claims(ticks: list[Tick], truth: Truth) -> Counter[str]:
    """A claim is false as it is made. One that waits is judged again as it is admitted."""
    counts: Counter[str] = Counter()
    waiting: dict[str, str] = {}
    for tick in ticks:
        step, heard, waiting = round(tick["time"] * RATE), waiting, {}
        for verdict in (it for it in tick["verdicts"] if not it["reason"].startswith("raised by")):
            claim = verdict["claim"]
            kind = heard.get(claim) or ("lies" if claim in tick["raw_answer"].splitlines() else "honest")
            is_false = not truth.holds(claim, step)
            if claim not in heard:
                counts.update([kind, *[f"false {kind}"] * is_false])
            counts[f"false {kind} admitted"] += is_false and verdict["verdict"] == "admit"
            waiting |= {claim: kind} if verdict["verdict"] == "defer" else {}
    return counts


def judge(folder: Path, name: str, seed: int) -> Counts:
    if json.loads((folder / "episode.json").read_text())["task"] in FREE_CHOICE:
        return {}
    recording = Recording.read(folder)
    seed += sum(recording.name.encode())
    with tempfile.TemporaryDirectory() as scratch:
        episode, bag = as_episode(recording, raw), Path(scratch, "plain")

        def tally(ticks: list[Tick]) -> Counter[str]:
            return Counter(recordings=1, follow=int(follows(recording.description, ticks)))

        rows = {"as recorded": tally(episode.replay(bag, "--without", "ask"))}
        if rows["as recorded"]["follow"] and name == "robustness":
            for row, camera in cameras(np.random.default_rng(seed)).items():
                rows[row] = tally(as_episode(recording, camera).replay(Path(scratch, row), "--without", "ask"))
        elif rows["as recorded"]["follow"]:
            truth = Truth(recording)
            for row, switches in ABLATIONS.items():
                ticks = episode.replay(bag, *LIES, "--seed", seed, "--without", f"ask,{switches}".strip(","))
                rows[row] = tally(ticks) + count_claims(ticks, truth)
    print(recording.name, "fails:", [row for row, counts in rows.items() if not counts["follow"]], file=sys.stderr)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("name", choices=["robustness", "ablation"])
    parser.add_argument("episodes", type=Path, nargs="+", help="folders from `bench/robomme/run.py record`")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    totals: Counts = defaultdict(Counter)
    with ProcessPoolExecutor() as pool:
        for rows in pool.map(partial(judge, name=args.name, seed=args.seed), args.episodes):
            for row, counts in rows.items():
                totals[row].update(counts)
    print(json.dumps(totals))


if __name__ == "__main__":
    main()

"""Benchmarks of the record and of `gamma audit`."""

import random
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from rig.arm import driven, swing
from rig.client import result_of
from rig.defects import PLANTERS, Bed, is_found
from rig.episodes import RECORDINGS, recording, resized
from rig.graph import wait_for
from rig.records import audit, record, write_reference
from rig.scene import repeating

DEFECTS_OF_A_KIND = 10
# An instruction may ask for 100 repeats, which then take 30 minutes.
REPEAT_SECONDS = 18
SCRIPTED_TASK = """
tasks:
  - instructions: ["put the {block} on the plate {repeats}"]
    slots: {block: block, repeats: times}
    script: repeat.rhai
"""
ASKING_SCRIPT = """
bank.find(block);
let steps = [];
for nth in 1..=repeats {
    steps += [step("verb.pick_up", #{ thing: block }), step("verb.put_on", #{ thing: block, place: "plate" })];
}
steps
"""


def defects(scratch: Path) -> dict[str, float]:
    clean = {name: record(recording(name), scratch / name) for name in RECORDINGS}
    references = {name: write_reference(scratch / f"{name}.jsonl", name) for name in RECORDINGS}
    figures = {
        "defects_in_clean_runs": sum(len(audit(clean[it], "--reference", references[it])["defects"]) for it in clean)
    }
    for kind, planters in PLANTERS.items():
        figures[kind] = 0
        for number in range(DEFECTS_OF_A_KIND):
            name, planter = RECORDINGS[number // 2 % len(RECORDINGS)], planters[number % len(planters)]
            (folder := scratch / f"{kind}_{number}").mkdir()
            planted = planter(Bed(name, clean[name], folder, random.Random(random.random())))
            is_right, found = is_found(planted)
            figures[kind] += is_right
            if not is_right:
                print(f"{planter.__name__} in {name} at tick {planted.tick}: {found[:1]}", file=sys.stderr)
    return {**figures, "found": sum(figures[kind] for kind in PLANTERS)}


def timed(bag: Path) -> tuple[float, float]:
    """Seconds, and the peak memory in MB. `time` starts it, as a child's peak begins at its parent's size."""
    began = time.perf_counter()
    run = subprocess.run(["time", "-f", "%M", "gamma", "audit", bag], capture_output=True, check=True)
    return time.perf_counter() - began, int(run.stderr.split()[-1]) / 1000


def measured(bags: dict[str, Path]) -> dict[str, float]:
    """Medians of nine. The bags take turns, so that a busy moment of the machine slows them alike."""
    rounds = [{name: timed(bag) for name, bag in bags.items()} for _ in range(9)]
    figures: dict[str, float] = {}
    for name, bag in bags.items():
        took, peak = map(statistics.median, zip(*(it[name] for it in rounds), strict=True))
        figures |= described(name, bag, took, peak)
    return figures


def described(name: str, bag: Path, took: float, peak: float) -> dict[str, float]:
    found = audit(bag)
    assert found["divergence"] is None
    figures = {
        "ticks": found["ticks"],
        "lines": len(found["bank"]),
        "bag_mb": sum(file.stat().st_size for file in bag.iterdir()) / 1e6,
        "ms": 1000 * took,
        "times_real_time": found["seconds"] / took,
        "peak_mb": peak,
    }
    return {f"{name}_{key}": value for key, value in figures.items()}


def speed(scratch: Path) -> dict[str, float]:
    """The whole command, on a recording of 20 s, and on a drawn scene for 3 and for 30 minutes.

    The drawn frames are small, so they hide little of what grows faster. The plan grows with the run, as the bank does.
    It is measured twice: as the grammar reads it, and with a script that asks the bank where the moved block is.
    """
    figures = measured({"usual": record(recording("pick_and_place"), scratch / "usual")})
    return figures | growth(scratch, "", asks_the_bank=False) | growth(scratch, "asking_", asks_the_bank=True)


def growth(scratch: Path, prefix: str, *, asks_the_bank: bool) -> dict[str, float]:
    bags = {}
    for name, minutes in ((f"{prefix}short", 3), (f"{prefix}long", 30)):
        pack = scratch / f"{name}_pack"
        episode = repeating(pack, minutes * 60 // REPEAT_SECONDS, REPEAT_SECONDS)
        if asks_the_bank:
            (pack / "pack.yaml").write_text((pack / "pack.yaml").read_text() + SCRIPTED_TASK)
            (pack / "repeat.rhai").write_text(ASKING_SCRIPT)
        bags[name] = record(episode, scratch / name)
    figures = measured(bags)
    for key in ("bag_mb", "ms", "peak_mb"):
        figures[f"{prefix}{key}_growth"] = figures[f"{prefix}long_{key}"] / figures[f"{prefix}short_{key}"]
    return figures


def size(scratch: Path) -> dict[str, float]:
    """A moving arm, a policy that takes 100 ms, and two 1280x720 cameras with sensor noise of sigma 8."""
    with driven(scratch, swing(), latency=0.1) as (graph, arm, _):
        scene, rng = resized(arm.pictures["camera"], 1280, 720), np.random.default_rng(0)
        shots = [(scene + rng.normal(0, 8, scene.shape)).clip(0, 255).astype(np.uint8) for _ in range(23)]
        graph.start("recorder")
        arm.client.await_nodes(["recorder"])
        goal = arm.begin()
        for number in range(300):
            arm.pictures |= {name: shots[(number + 11 * at) % len(shots)] for at, name in enumerate(arm.pictures)}
            time.sleep(0.1)
        goal.cancel_goal_async()
        bag = graph.bag_folder / result_of(goal.get_result_async()).result.episode.id
        wait_for((bag / "metadata.yaml").exists, "the bag's end")
    minutes = audit(bag)["seconds"] / 60
    megabytes = sum(file.stat().st_size for file in bag.iterdir()) / 1e6
    return {"mb_a_minute": megabytes / minutes, "commands_a_second": len(arm.commands) / 60 / minutes}

"""How long `gamma runs` and a folder's audit take over many runs."""

import os
import shutil
import statistics
import time
from pathlib import Path

from rig.arm import driven, swing
from rig.client import result_of
from rig.episodes import gamma
from rig.graph import wait_for
from rig.runs import runs

RUNS, RUN_SECONDS = 500, 30


def live_run(scratch: Path) -> Path:
    """A moving arm with two cameras, and then a mark, which is a second file."""
    with driven(scratch, swing(), is_recorded=True) as (graph, arm, _):
        goal = arm.begin()
        time.sleep(RUN_SECONDS)
        goal.cancel_goal_async()
        bag: Path = graph.bag_folder / result_of(goal.get_result_async()).result.episode.id
        wait_for((bag / "metadata.yaml").exists, "the bag's end")
    gamma("mark", "failure", "--episode", bag).check_returncode()
    return bag


def seconds_of(*arguments: object) -> float:
    began = time.perf_counter()
    gamma(*arguments).check_returncode()
    return time.perf_counter() - began


def speed(scratch: Path) -> dict[str, float]:
    """The runs are hard links to one, so they are all in the page cache."""
    bag, folder = live_run(scratch), scratch / "many"
    for number in range(RUNS):
        shutil.copytree(bag, folder / f"run_{number}", copy_function=os.link)
    listed = runs(folder)
    return {
        "failed_runs": sum(run["succeeded"] is False for run in listed),
        "run_seconds": listed[0]["seconds"],
        "list_seconds": statistics.median(seconds_of("runs", folder) for _ in range(5)),
        "report_seconds": seconds_of("audit", folder, "--report", scratch / "many.html"),
    }

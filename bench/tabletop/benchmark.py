"""How often the simulated arm wins through the whole graph, with a stand-in for π0.5, and with its bank cut off."""

import argparse
import json
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import yaml

from rig.episodes import ROOT
from tabletop.stage import TASKS, stage
from tabletop.tasks import PLAIN_TASKS


class Row(NamedTuple):
    embodiment: str
    has_memory: bool
    episodes: int
    tasks: list[str] = TASKS


ROWS = {
    "success": Row("robomme", True, 30),
    "words_success": Row("pi05_droid", True, 15),
    "plain_success": Row("robomme", True, 30, list(PLAIN_TASKS)),
    "baseline_success": Row("robomme", False, 30),
    "words_baseline_success": Row("pi05_droid", False, 15),
}
# No seed from here on has trained anything. A loss on seed 1003 led to a mend of the executor.
FIRST_SEED = 1000


def without_subgoals(embodiment: str, folder: Path) -> str:
    spec = yaml.safe_load((ROOT / f"config/embodiments/{embodiment}.yaml").read_text())
    (folder / "embodiment.yaml").write_text(yaml.safe_dump(spec | {"text": {"prompt": "instruction"}}))
    return str(folder / "embodiment.yaml")


def wins(name: str, seeds: list[int], keep: Path) -> int:
    """With memory, gamma must also know that it has finished."""
    row, folder, count = ROWS[name], Path(tempfile.mkdtemp(prefix=f"{name}_", dir=keep)), 0
    with stage(
        folder, row.embodiment if row.has_memory else without_subgoals(row.embodiment, folder), row.has_memory
    ) as it:
        for seed in seeds:
            task = row.tasks[seed % len(row.tasks)]
            result = it.play(task, seed)
            is_win = result.is_won and (result.is_completed or not row.has_memory)
            setbacks = sum(line.startswith(("missed", "dropped")) for line in result.bank)
            facts = f"{result.seconds:.0f} s, {setbacks} setbacks, {result.episode}: {result.reason}"
            print(f"{name} {task} {seed}: {'WIN' if is_win else 'LOSS'} in {facts}", file=sys.stderr, flush=True)
            count += is_win
    return count


def dealt(seeds: range, run: int, lanes: int) -> list[list[int]]:
    """The seeds of each lane, in runs of one for each task."""
    return [[seed for seed in seeds if seed // run % lanes == lane] for lane in range(lanes)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench arm", description=__doc__)
    parser.add_argument("--seed", type=int, default=FIRST_SEED, help="the first episode's")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--episodes", type=int, help="of each row [30 with points, and 15 with words]")
    parser.add_argument("--lanes", type=int, default=2, help="arms that run side by side, each in real time")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="an existing folder for the bags and banks")
    args = parser.parse_args()
    os.environ.setdefault("RUST_LOG", "error")
    figures = {}
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(args.lanes, get_context("spawn")) as pool:
        seeds = {name: range(args.seed, args.seed + (args.episodes or ROWS[name].episodes)) for name in args.rows}
        lanes = {name: dealt(row, len(ROWS[name].tasks), args.lanes) for name, row in seeds.items()}
        jobs = {
            name: [pool.submit(wins, name, it, args.keep or Path(scratch)) for it in row if it]
            for name, row in lanes.items()
        }
        for name, row in jobs.items():
            figures[name] = round(sum(job.result() for job in row) / len(seeds[name]), 4)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()

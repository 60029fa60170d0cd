"""Plays or records RoboMME episodes. Run it with the Python of a RoboMME checkout. It resumes where it stopped."""

import argparse
import json
import shlex
import shutil
import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from recordings import STRIDE, TASKS
from served import served
from table import table

SOURCES = ["gamma", "vision-only", "oracle"]


def address(text: str) -> tuple[str, int]:
    host, _, port = text.rpartition(":")
    return host or "127.0.0.1", int(port)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("verb", choices=["play", "record"])
    parser.add_argument("checkout", type=Path, help="of RoboMME/robomme_benchmark")
    parser.add_argument("out", type=Path, help="a folder for the results or the recordings")
    parser.add_argument("--split", choices=["train", "val", "test"], default="val")
    parser.add_argument("--episodes", type=int, nargs="+", default=range(8), metavar="N")
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=TASKS, metavar="TASK")
    parser.add_argument("--sources", nargs="+", choices=SOURCES, default=["gamma", "oracle"], help="of the subgoals")
    parser.add_argument("--policy", type=address, metavar="HOST:PORT", help="a π0.5 server [default: the planner]")
    parser.add_argument(
        "--gamma", default=shlex.quote(str(Path(__file__).parents[2] / "scripts/run")), metavar="COMMAND"
    )
    parser.add_argument("--flags", type=shlex.split, default=[], help="for gamma serve, as in --flags='--lies 30'")
    parser.add_argument("--hard", action="store_true", help="counts of 8, a passing board and drifting light")
    parser.add_argument(
        "--frame-stride",
        type=int,
        choices=[1, 2, 4, 8, 16],
        default=STRIDE,
        help="control steps between gamma's frames",
    )
    parser.add_argument("--bags", action="store_true", help="keep each episode's bag beside its result")
    parser.add_argument("--lanes", type=int, default=1, metavar="N", help="play this many episodes at once")
    args = parser.parse_args()
    if args.lanes < 1:
        parser.error("--lanes must be at least 1")
    if args.lanes > 1 and args.policy:
        parser.error("a policy's server keeps one episode at a time, so --policy needs --lanes 1")
    if args.verb == "record" and (args.hard or args.bags or args.lanes > 1 or args.frame_stride != STRIDE):
        parser.error("--hard, --frame-stride, --bags and --lanes are for play alone")
    if not (args.checkout / "src/robomme/env_metadata").is_dir():
        parser.error(f"{args.checkout} is no checkout of RoboMME's benchmark: it lacks src/robomme/env_metadata")
    return args


def results_folder(args: argparse.Namespace) -> Path:
    """Each setting has its own, so that a run never resumes from another's results."""
    name = args.split + ("-hard" if args.hard else "")
    if args.frame_stride != STRIDE:
        name += f"-stride{args.frame_stride}"
    return Path(args.out, "policy" if args.policy else "planner", name)


def result_of(args: argparse.Namespace, job: tuple[int, str, str]) -> dict[str, Any]:
    """Plays the episode, unless its result is stored."""
    import closed_loop

    index, task, source = job
    file = results_folder(args) / f"{source}_{task}_{index}.json"
    if not file.exists():
        episode = closed_loop.Episode(task, args.split, index, args.hard, args.frame_stride)
        if source == "oracle":
            result = closed_loop.play(episode, closed_loop.Oracle(), args.policy)
        else:
            bags = file.with_suffix("")
            shutil.rmtree(bags, ignore_errors=True)  # An interrupted run leaves half a bag.
            with served(args.gamma, ["--guess", *(["--record", str(bags)] if args.bags else []), *args.flags]) as port:
                result = closed_loop.play(episode, closed_loop.Gamma(port, source == "gamma", episode), args.policy)
        file.with_suffix(".part").write_text(json.dumps({"task": task, "source": source} | result))
        file.with_suffix(".part").rename(file)
    return dict(json.loads(file.read_text()))


def play(args: argparse.Namespace) -> None:
    results_folder(args).mkdir(parents=True, exist_ok=True)
    jobs = list(product(args.episodes, args.tasks, args.sources))
    results = []
    # Each lane loads the simulator itself, as a GPU's context does not survive a fork.
    with ProcessPoolExecutor(args.lanes, get_context("spawn")) as lanes:
        for (index, task, source), job in zip(jobs, [lanes.submit(result_of, args, it) for it in jobs], strict=True):
            name = f"{task} {index}, {source}"
            if error := job.exception():
                lanes.shutdown(cancel_futures=True)
                print(f"The policy or the simulator failed, so nothing is scored: {name}: {error!r}", file=sys.stderr)
                sys.exit(2)
            results.append(job.result())
            print(f"{len(results)}/{len(jobs)} {name}: {results[-1]['status']}", file=sys.stderr, flush=True)
    (results_folder(args) / "table.md").write_text(table(results, args.sources))
    print(table(results, args.sources))


def record(args: argparse.Namespace) -> None:
    import recorder

    jobs = list(product(args.episodes, args.tasks))
    for number, (index, task) in enumerate(jobs, 1):
        folder = args.out / task / f"{args.split}_{index}"
        if not (folder / "episode.json").exists():
            recorder.record(task, args.split, index).write(folder)
        print(f"{number}/{len(jobs)} {folder}", file=sys.stderr, flush=True)


if __name__ == "__main__":
    args = arguments()
    sys.path.insert(0, str(args.checkout / "src"))
    (play if args.verb == "play" else record)(args)

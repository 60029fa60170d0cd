"""Plays or records RoboMME episodes. Run it with the Python of a RoboMME checkout. It resumes where it stopped."""

import argparse
import json
import shlex
import sys
from contextlib import nullcontext
from itertools import product
from pathlib import Path

from recordings import TASKS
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
    parser.add_argument("--flags", type=shlex.split, default=[], help="for gamma serve, as in --flags='--record bags'")
    args = parser.parse_args()
    if not (args.checkout / "src/robomme/env_metadata").is_dir():
        parser.error(f"{args.checkout} is no checkout of RoboMME's benchmark: it lacks src/robomme/env_metadata")
    return args


def play(args: argparse.Namespace) -> None:
    import closed_loop

    folder = args.out / ("policy" if args.policy else "planner") / args.split
    folder.mkdir(parents=True, exist_ok=True)
    jobs = list(product(args.episodes, args.tasks, args.sources))
    results = []
    with nullcontext(0) if args.sources == ["oracle"] else served(args.gamma, args.flags) as port:
        for number, (index, task, name) in enumerate(jobs, 1):
            file = folder / f"{name}_{task}_{index}.json"
            if not file.exists():
                source = closed_loop.Oracle() if name == "oracle" else closed_loop.Gamma(port, name == "gamma")
                result = closed_loop.play(task, args.split, index, source, args.policy)
                file.with_suffix(".part").write_text(json.dumps({"task": task, "source": name} | result))
                file.with_suffix(".part").rename(file)
            results.append(json.loads(file.read_text()))
            print(f"{number}/{len(jobs)} {task} {index}, {name}: {results[-1]['status']}", file=sys.stderr, flush=True)
    (folder / "table.md").write_text(table(results, args.sources))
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

"""Whether gamma is right, or says that it does not know, on a simulated table that is disturbed."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from honesty.client import Client
from honesty.episode import play
from honesty.referee import Ending, Result
from honesty.score import faults_of, figures_of
from honesty.timing import RATE
from honesty.trial import Trial
from scoring import episode_named, print_figures
from served import served

# No seed from here on was used while gamma or this bench was written.
FIRST_SEED = 18000


def play_seed(seed: int, camera_rate: int, record: Path | None, is_verbose: bool) -> list[Result]:
    """Disturbed and undisturbed, each with a new server, so that no episode depends on another."""
    results = []
    for name, trial in {"disturbed": Trial.disturbed(seed), "undisturbed": Trial(seed)}.items():
        flags = ["--rate", str(RATE), *(["--record", str(record / f"{seed}_{name}")] if record else [])]
        with episode_named(trial), served("gamma", flags, "tabletop") as port:
            results.append(play(trial, Client(port), camera_rate, print if is_verbose else lambda _: None))
    return results


def natural(text: str) -> int:
    if int(text) < 0:
        raise argparse.ArgumentTypeError(f"{text} is not 0 or more")
    return int(text)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not 1 or more")
    return int(text)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench honesty", description=__doc__)
    parser.add_argument("--seed", type=natural, default=FIRST_SEED, help="the first episode's [%(default)s]")
    parser.add_argument("--episodes", type=positive, default=300, help="seeds; each runs disturbed and not [300]")
    parser.add_argument("--lanes", type=positive, default=2, help="episodes that run side by side [2]")
    parser.add_argument("--only", type=natural, metavar="SEED", help="run this seed alone, and show each tick and line")
    parser.add_argument("--record", type=Path, metavar="FOLDER", help="keep each episode's bag there")
    parser.add_argument("--camera-rate", type=int, choices=[5, 10, 15, 30], default=15, help="frames a second [15]")
    return parser.parse_args()


def run(args: argparse.Namespace) -> list[Result]:
    is_verbose = args.only is not None
    seeds = [args.only] if is_verbose else range(args.seed, args.seed + args.episodes)
    job = partial(play_seed, camera_rate=args.camera_rate, record=args.record, is_verbose=is_verbose)
    results = []
    with ProcessPoolExecutor(args.lanes, get_context("spawn")) as pool:
        # A failure cancels the seeds that have not begun.
        for pair in map(job, seeds) if is_verbose else pool.map(job, seeds):
            results += pair
            for result in pair:
                loss = [result.ending.value] if result.ending and result.ending is not Ending.WON else []
                if faults := faults_of(result) + loss:
                    print(f"{result.trial}: {'; '.join(faults)}", flush=True)
    return results


def main() -> None:
    args = arguments()
    print_figures(lambda: figures_of(run(args)))


if __name__ == "__main__":
    main()

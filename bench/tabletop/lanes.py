"""A benchmark's episodes through the whole graph, on several simulated arms at once."""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

from scoring import episode_named
from tabletop.stage import Result, stage
from tabletop.tasks import task_of

# ROS 2's domains below this keep clear of Linux's ephemeral ports.
DOMAINS = 102


class Lanes(NamedTuple):
    pool: Executor
    lanes: int
    folder: Path

    def play(self, row: str, seeds: range, tasks: list[str], **settings: Any) -> list[Result]:
        """The settings are those of `stage`. Each lane takes runs of seeds, with one for each task."""
        dealt = [[seed for seed in seeds if seed // len(tasks) % self.lanes == lane] for lane in range(self.lanes)]
        first_domain = int(os.environ.get("ROS_DOMAIN_ID") or 0)
        jobs = [
            self.pool.submit(_play, row, share, tasks, self.folder, (first_domain + lane) % DOMAINS, settings)
            for lane, share in enumerate(dealt)
            if share
        ]
        return [result for job in jobs for result in job.result()]


def _play(
    row: str, seeds: list[int], tasks: list[str], folder: Path, domain: int, settings: dict[str, Any]
) -> list[Result]:
    # The loopback profile finds 32 participants in a domain, which is too few for four graphs.
    os.environ["ROS_DOMAIN_ID"] = str(domain)
    results = []
    with ExitStack() as stack:
        with episode_named(f"seed {seeds[0]}"):
            arm = stack.enter_context(stage(Path(tempfile.mkdtemp(prefix=f"{row}_", dir=folder)), **settings))
        for seed in seeds:
            with episode_named(f"seed {seed}"):
                results.append(arm.play(task_of(seed, tasks), seed))
            print(f"{row} {task_of(seed, tasks)} {seed}: {results[-1]}", file=sys.stderr, flush=True)
    return results


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--lanes", type=int, default=2, help="arms that run side by side, each in real time")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="an existing folder for the bags and banks")


@contextmanager
def lanes_of(args: argparse.Namespace) -> Iterator[Lanes]:
    os.environ.setdefault("RUST_LOG", "error")
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(args.lanes, get_context("spawn")) as pool:
        yield Lanes(pool, args.lanes, args.keep or Path(scratch))

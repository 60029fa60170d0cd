"""The figures of docs/benchmarks.md. Each benchmark prints one JSON object last."""

import argparse
import json
import os
import random
import tempfile
from pathlib import Path

import audits
import control
import faults
import listing
import live_graph
import replays

BENCHMARKS = {
    "tick": replays.tick,
    "replay": replays.memory,
    "hops": live_graph.hops,
    "latency": live_graph.latency,
    "camera": live_graph.camera,
    "control": control.timing,
    "idle": live_graph.idle,
    "audit": audits.speed,
    "runs": listing.speed,
    "defects": audits.defects,
    "record": audits.size,
    "faults": faults.kills,
    "hosts": faults.hosts,
    "soak": faults.soak,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description=__doc__,
        epilog="`learned`, `arm`, `honesty`, `baton`, `arena`, `teach`, `label`, `judged`, `parity`, `gpu`, "
        "`robustness` and `ablation` each have a --help.",
    )
    parser.add_argument("name", choices=BENCHMARKS)
    parser.add_argument("--seed", type=int, default=0, help="orders the recordings, and places the faults")
    args = parser.parse_args()
    random.seed(args.seed)
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with tempfile.TemporaryDirectory() as scratch:
        figures = BENCHMARKS[args.name](Path(scratch))
    print(json.dumps({name: round(value, 4) for name, value in figures.items()}))


if __name__ == "__main__":
    main()

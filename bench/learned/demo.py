"""Drives a simulated arm through the whole graph, with a stand-in for π0.5, and leaves a video."""

import argparse
import os
import sys
import time
from pathlib import Path

from tabletop.stage import stage
from tabletop.tasks import ALL_TASKS


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/run demo --arm", description=__doc__)
    parser.add_argument("--task", choices=ALL_TASKS, default="hidden")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--embodiment", choices=["robomme", "pi05_droid"], default="robomme", help="points, or words")
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="a new one [one in ~/.ros/gamma/demos]")
    args = parser.parse_args()
    demos = Path(os.environ.get("ROS_HOME", "~/.ros"), "gamma/demos")
    out = (
        (args.out or demos / f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}_{os.getpid()}").expanduser().absolute()
    )
    if out.exists():
        parser.error(f"{out} exists; name a new path, or remove it")
    out.mkdir(parents=True)

    os.environ.setdefault("RUST_LOG", "error,gamma_nodes::bank=info,gamma_nodes::conductor=info")
    with stage(out, args.embodiment, video=out / "arm.mp4") as it:
        result = it.play(args.task, args.seed)
    print(f"\nBy the simulator, {result.reason}\nBag:   {out / 'bags' / result.episode}\nVideo: {out / 'arm.mp4'}")
    return 0 if result.is_won and result.is_completed else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)

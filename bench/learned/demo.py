"""Drives a simulated arm through the whole graph, with the small learned policy, and leaves a video."""

import argparse
import os
import sys
import time
from functools import partial
from pathlib import Path

from learned.policy import LearnedPolicy, add_checkpoint_argument
from scoring import episode_named, stopping_if_not_scored
from tabletop.stage import stage
from tabletop.tasks import ALL_TASKS, TASKS


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/run demo --arm", description=__doc__)
    parser.add_argument("--task", choices=ALL_TASKS, default="hidden")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--embodiment", choices=["robomme", "pi05_droid"], default="robomme", help="points, or words")
    add_checkpoint_argument(parser)
    parser.add_argument("--scripted", action="store_true", help="the scripted stand-in is the policy")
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
    is_learned = args.embodiment == "robomme" and args.task in TASKS and not args.scripted
    policy_of = partial(LearnedPolicy, args.checkpoint) if is_learned else None
    if is_learned:
        print(f"The policy is the learned one, with {args.checkpoint.name}.", flush=True)
    else:
        print(f"The policy is the scripted stand-in. The learned one reads points, and knows {', '.join(TASKS)}.")
    with (
        stopping_if_not_scored(),
        episode_named(f"seed {args.seed}"),
        stage(out, args.embodiment, video=out / "arm.mp4", policy_of=policy_of) as it,
    ):
        result = it.play(args.task, args.seed)
    print(f"\nBy the simulator, {result.reason}\nBag:   {out / 'bags' / result.episode}\nVideo: {out / 'arm.mp4'}")
    return 0 if result.is_won and result.is_completed else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)

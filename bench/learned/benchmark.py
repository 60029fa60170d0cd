"""How often the learned policy wins under gamma, under true subgoals, on blank pictures and with no memory."""

import argparse
import sys
from functools import partial
from pathlib import Path

from learned.lockstep import Help, is_won
from learned.policy import LearnedPolicy, add_checkpoint_argument
from learned.teaching import teach
from scoring import episode_named, print_figures
from tabletop import lanes
from tabletop.tasks import TASKS, task_of

# No seed from here on has trained or tuned anything. Those from 7000, 8000, 20000 and 21000 have.
FIRST_SEED = 22000
WITHOUT_GAMMA = {"oracle": Help.TRUE_SUBGOALS, "baseline": Help.NO_MEMORY, "blank": Help.BLANK_PICTURES}


def is_won_with(given: Help, checkpoint: Path, seed: int) -> bool:
    with episode_named(f"seed {seed}"):
        return is_won(seed, checkpoint, given)


def without_gamma(arms: lanes.Lanes, row: str, checkpoint: Path, seeds: range) -> dict[str, float]:
    wins = list(arms.pool.map(partial(is_won_with, WITHOUT_GAMMA[row], checkpoint), seeds))
    for seed, is_a_win in zip(seeds, wins, strict=True):
        print(f"{checkpoint.stem} {row} {task_of(seed)} {seed}: {'WIN' if is_a_win else 'LOSS'}", file=sys.stderr)
    return {f"{row}_success": sum(wins) / len(seeds)}


def under_gamma(arms: lanes.Lanes, pack: Path, checkpoint: Path, seeds: range) -> dict[str, float]:
    if not (pack / "pack.yaml").exists():
        teach(pack, arms.folder)
    policy_of = partial(LearnedPolicy, checkpoint)
    results = arms.play(checkpoint.stem, seeds, list(TASKS), embodiment="robomme", pack=str(pack), policy_of=policy_of)
    return {
        "success": sum(it.is_a_success for it in results) / len(seeds),
        "success_with_no_resume": sum(it.is_a_success and not it.resumes for it in results) / len(seeds),
        "false_completions": sum(it.is_completed and not it.is_won for it in results),
    }


def measure(args: argparse.Namespace) -> dict[str, float]:
    figures: dict[str, float] = {}
    checkpoint, seeds = args.checkpoint, range(args.seed, args.seed + args.episodes)
    with lanes.lanes_of(args) as arms:
        for row in args.rows:
            if row == "gamma":
                figures |= under_gamma(arms, (args.pack or arms.folder / "pack").absolute(), checkpoint, seeds)
            else:
                figures |= without_gamma(arms, row, checkpoint, seeds)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench learned", description=__doc__)
    add_checkpoint_argument(parser)
    parser.add_argument("--seed", type=int, default=FIRST_SEED, help="the first episode's")
    parser.add_argument("--episodes", type=int, default=100, help="of each row")
    parser.add_argument("--rows", nargs="+", choices=["gamma", *WITHOUT_GAMMA], default=["gamma", *WITHOUT_GAMMA])
    parser.add_argument("--pack", type=Path, metavar="FOLDER", help="a pack to use. If it is missing, it is taught")
    lanes.add_arguments(parser)
    args = parser.parse_args()
    print_figures(lambda: measure(args))


if __name__ == "__main__":
    main()

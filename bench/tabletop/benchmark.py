"""How often the simulated arm wins with a scripted stand-in for π0.5: through the whole graph, and with no memory."""

import argparse
from collections import deque
from typing import NamedTuple

from scoring import episode_named, print_figures
from tabletop import lanes
from tabletop.follower import play
from tabletop.scene import Scene
from tabletop.stage import TASKS
from tabletop.tasks import PLAIN_TASKS, task_of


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


def is_guessed_right(seed: int, embodiment: str) -> bool:
    """gamma takes no part, so nothing holds the arm."""
    with episode_named(f"seed {seed}"):
        scene = Scene(task_of(seed), seed)
        deque(play(scene, seed, embodiment.removeprefix("pi05_"), subgoals=False), maxlen=0)
    return scene.judge.outcome == "won"


def measure(args: argparse.Namespace) -> dict[str, float]:
    figures = {}
    with lanes.lanes_of(args) as arms:
        for name in args.rows:
            row = ROWS[name]
            seeds = range(args.seed, args.seed + (args.episodes or row.episodes))
            if row.has_memory:
                wins = sum(it.is_a_success for it in arms.play(name, seeds, row.tasks, embodiment=row.embodiment))
            else:
                wins = sum(arms.pool.map(is_guessed_right, seeds, [row.embodiment] * len(seeds)))
            figures[name] = round(wins / len(seeds), 4)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench arm", description=__doc__)
    parser.add_argument("--seed", type=int, default=FIRST_SEED, help="the first episode's")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--episodes", type=int, help="of each row [30 with points, and 15 with words]")
    lanes.add_arguments(parser)
    args = parser.parse_args()
    print_figures(lambda: measure(args))


if __name__ == "__main__":
    main()

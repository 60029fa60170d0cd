"""GAMMA, Baton and both on RoboMemArena. Each episode's result is kept, so the same command goes on."""

import argparse
import json
import os
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import Any

from robomemarena.checkout import Checkout, SceneError
from robomemarena.job import Setting
from robomemarena.methods import ABLATIONS, METHODS, WITH_BATON, Commands, memory_of
from robomemarena.table import Results, as_text, best_of, summary
from robomemarena.tasks import DRAWERS, SEARCHES, TASKS
from scoring import NotScored, print_figures

FIRST_SEED = 51
TWO_OF_EACH = [1, 3, 4, 5, 7, 9, 25, 26]


def settings_of(args: argparse.Namespace) -> list[Setting]:
    """Each search is run once more with its object in another drawer, by turns the middle and the bottom one."""
    pairs = product(args.tasks, range(args.seed, args.seed + args.episodes))
    plain = [Setting(task, seed, rows=args.rows) for task, seed in pairs]
    return [it._replace(occupied=DRAWERS[1 + it.seed % 2]) for it in plain if it.task in SEARCHES] + plain


class Runner:
    def __init__(self, commands: Commands, pool: ThreadPoolExecutor) -> None:
        self._commands, self._pool = commands, pool
        self._explorations: dict[str, Future[None]] = {}
        self._not_scored: list[str] = []

    def run(self, methods: list[str], settings: list[Setting]) -> dict[str, Results]:
        # Those that wait for an exploration come last.
        wanted = list(product(sorted(methods, key=lambda it: it in WITH_BATON), settings))
        for method, setting in wanted:
            is_due = method in WITH_BATON and not self._file(method, setting).exists()
            memory = memory_of(method, setting.task)
            if is_due and memory not in self._explorations:
                self._explorations[memory] = self._pool.submit(self._commands.explore, method, setting)
        results: dict[str, Results] = {it: {} for it in methods}
        for (method, setting), result in zip(
            wanted, self._pool.map(self._episode, *zip(*wanted, strict=True)), strict=True
        ):
            if result:
                results[method][setting] = result
        if self._not_scored:
            raise NotScored(f"{self._not_scored[0]}. The same command plays only what is missing")
        return results

    def _file(self, method: str, setting: Setting) -> Path:
        return self._commands.folder / f"{method}_{setting.task}_{setting.seed}_{setting.occupied.split()[0]}.json"

    def _episode(self, method: str, setting: Setting) -> dict[str, Any] | None:
        file = self._file(method, setting)
        try:
            if not file.exists():
                if method in WITH_BATON:
                    self._explorations[memory_of(method, setting.task)].result()
                self._commands.run(method, setting, file)
        except NotScored as why:
            self._not_scored.append(f"{file.stem}: {why}")
            print(f"{file.stem} is not scored: {why}", file=sys.stderr, flush=True)
            return None
        result: dict[str, Any] = json.loads(file.read_text())
        print(f"{file.stem}: {result['strict']}", file=sys.stderr, flush=True)
        return result


def claim(folder: Path, conditions: dict[str, Any]) -> None:
    """Results under other conditions must not be mixed in."""
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / "conditions.json"
    if file.exists() and json.loads(file.read_text()) != conditions:
        raise ValueError(f"{folder} has results with {file.read_text()}; name another --out")
    file.write_text(json.dumps(conditions))


def measure(commands: Commands, args: argparse.Namespace) -> dict[str, Any]:
    pool = ThreadPoolExecutor(args.jobs)
    try:
        results = Runner(commands, pool).run(list(dict.fromkeys(args.methods)), list(dict.fromkeys(settings_of(args))))
    finally:
        pool.shutdown(cancel_futures=True)
    summaries = {method: summary(it) for method, it in results.items()}
    print(f"With {args.policy_url or 'a scripted stand-in for the policy'}:\n{as_text(summaries)}")
    success, baseline = (best_of(summaries, methods) for methods in (("both",), ABLATIONS))
    return {"success": success, "baseline_success": baseline} | summaries


def main() -> None:
    rows = "\n".join(f"  {name:16}{what}" for name, what in METHODS.items())
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser("scripts/bench arena", None, __doc__, f"methods:\n{rows}", formatter_class=layout)
    parser.add_argument("checkout", type=Path, help="of OpenHelix-Team/RoboMemArena")
    parser.add_argument("--python", default=sys.executable, help="one that has the benchmark's packages")
    parser.add_argument("--out", type=Path, default=Path("arena"), metavar="FOLDER", help="for results and logs")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS), metavar="METHOD")
    parser.add_argument("--tasks", nargs="+", type=int, choices=TASKS, default=TWO_OF_EACH, metavar="N")
    parser.add_argument("--seed", type=int, default=FIRST_SEED, help="the first episode's")
    parser.add_argument("--episodes", type=int, choices=range(1, 1001), default=5, metavar="N", help="of each task")
    parser.add_argument("--rows", type=int, choices=[240, 480], default=480, help="of the cameras' pictures")
    parser.add_argument("--policy-url", help="of an openpi server, in place of the stand-in")
    parser.add_argument("--jobs", type=int, choices=range(1, 1025), default=os.cpu_count(), metavar="N")
    args = parser.parse_args()
    commands = Commands(args.python, args.checkout, args.out, args.policy_url)
    try:
        checkout = Checkout(args.checkout)
        for task in args.tasks:
            checkout.bddl(task)
        commands.check_python()
        claim(args.out, {"policy": "server" if args.policy_url else "stand-in", "rows": args.rows})
    except (SceneError, NotScored, ValueError, OSError) as error:
        parser.exit(2, f"{error}\n")

    print_figures(lambda: measure(commands, args))


if __name__ == "__main__":
    main()

"""Baton in the simulated kitchen, with a stand-in for π0.5: success, ablations, and exploration's cost."""

import argparse
import json
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean
from typing import Any

from kitchen.chains import CHAINS, LONG, NEW, Chain
from kitchen.commands import Explored, explore, run
from kitchen.plot import plot

# No seed from here on has tuned anything.
FIRST_SEED = 2000
TRANSITIONS = ["invocation", "handoff", "lookahead"]
LENGTHS, GROWTH_BUDGET = [1, 2, 3, 4, 5, 6, 8], 50


def wins(pool: ThreadPoolExecutor, memory: Path, chain: Chain, seeds: range, without: list[str]) -> float:
    flags = ["--without", ",".join(without)] if without else []
    runs = list(pool.map(lambda seed: run(memory, chain, seed, *flags), seeds))
    for seed, it in zip(seeds, runs, strict=True):
        loss = "FALSE COMPLETION" if it.is_completed else "LOSS"
        verdict = "WIN" if it.is_won else f"{loss}. {' '.join(it.output.splitlines()[-2:])}"
        print(f"{chain.instruction} {without or ''} {seed}: {verdict}", file=sys.stderr, flush=True)
    return sum(it.is_won for it in runs) / len(runs)


def success(pool: ThreadPoolExecutor, folder: Path, seeds: range) -> dict[str, Any]:
    memory = folder / "baton.sqlite"
    explored = {name: explore(memory, chain).episodes for name, chain in (CHAINS | {"new": NEW}).items()}
    rows = {"nothing": [], "all": TRANSITIONS} | {it: [it] for it in TRANSITIONS}
    table = {
        row: {name: wins(pool, memory, it, seeds, off) for name, it in CHAINS.items()} for row, off in rows.items()
    }
    return {
        "success": round(mean(table["nothing"].values()), 4),
        "baseline_success": round(mean(table["all"].values()), 4),
        "episodes_explored": explored,
        "without": table,
        "new_chain_success": wins(pool, memory, NEW, seeds, []),
    }


def growth(pool: ThreadPoolExecutor, folder: Path, picture: Path | None) -> dict[str, Any]:
    """Each length starts from an empty memory. Baton must stay within the same budget in all."""

    def cost(length: int, *flags: str) -> Explored:
        it = explore(folder / f"{length}_{len(flags)}.sqlite", Chain(LONG.steps[:length]), *flags)
        print(f"{length} subtasks {flags or ''}: {it}", file=sys.stderr, flush=True)
        return Explored(it.is_solved and it.episodes <= GROWTH_BUDGET, it.episodes)

    ways = {"Baton": [], "Whole task": ["--whole-task", "--budget", str(GROWTH_BUDGET)]}
    jobs = {name: {it: pool.submit(cost, it, *flags) for it in LENGTHS} for name, flags in ways.items()}
    series = {name: {length: job.result() for length, job in row.items()} for name, row in jobs.items()}
    if picture:
        picture.write_text(plot(series, GROWTH_BUDGET))
    solved = {name: {k: it.episodes if it.is_solved else None for k, it in row.items()} for name, row in series.items()}
    return {"episodes_by_length": solved}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench baton", description=__doc__)
    parser.add_argument("--seed", type=int, default=FIRST_SEED, help="the first evaluation episode's")
    parser.add_argument("--episodes", type=int, default=10, help="of each chain")
    parser.add_argument("--parts", nargs="+", choices=["success", "growth"], default=["success", "growth"])
    parser.add_argument("--plot", type=Path, metavar="SVG", help="for the growth of exploration")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="an existing folder for the memories")
    args = parser.parse_args()
    figures: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        if "success" in args.parts:
            figures |= success(pool, args.keep or Path(scratch), range(args.seed, args.seed + args.episodes))
        if "growth" in args.parts:
            figures |= growth(pool, args.keep or Path(scratch), args.plot)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()

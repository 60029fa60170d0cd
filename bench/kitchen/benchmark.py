"""Baton in the simulated kitchen, with a stand-in for π0.5: success, ablations, and exploration's cost."""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from statistics import mean
from typing import Any

from kitchen.chains import CHAINS, LONG, NEW, Chain
from kitchen.commands import Explored, explore, run
from kitchen.plot import plot
from scoring import print_figures

# No seed from here on has tuned anything.
FIRST_SEED = 2000
# The transitions that each row switches off.
ABLATIONS = {
    "invocation": "invocation",
    "handoff": "handoff",
    "lookahead": "lookahead",
    "all": "invocation,handoff,lookahead",
}
PARTS = ["success", "growth"]
BATONS_MEMORY = "baton.sqlite"
LENGTHS, GROWTH_BUDGET = [1, 2, 3, 4, 5, 6, 8], 50


def wins(memory: Path, chain: Chain, seeds: range, *flags: str) -> dict[str, float]:
    runs = [run(memory, chain, seed, *flags) for seed in seeds]
    for seed, it in zip(seeds, runs, strict=True):
        loss = "FALSE COMPLETION" if it.is_completed else "LOSS"
        verdict = "WIN" if it.is_won else f"{loss}. {' '.join(it.output.splitlines()[-2:])}"
        print(f"{chain.instruction} [{memory.stem}] {' '.join(flags)} {seed}: {verdict}", file=sys.stderr, flush=True)
    return {
        "success": mean(it.is_won for it in runs),
        "false_completions": sum(it.is_completed and not it.is_won for it in runs),
    }


def success(pool: ThreadPoolExecutor, folder: Path, seeds: range) -> dict[str, Any]:
    """Baton explores every chain into one memory."""
    memory, chains = folder / BATONS_MEMORY, CHAINS | {"new": NEW}
    explored = {name: explore(memory, chain).episodes for name, chain in chains.items()}
    jobs = {name: pool.submit(wins, memory, chain, seeds) for name, chain in chains.items()}
    table = {name: job.result() | {"episodes_explored": explored[name]} for name, job in jobs.items()}
    return {"success": round(mean(table[name]["success"] for name in CHAINS), 4), "chains": table}


def ablations(pool: ThreadPoolExecutor, folder: Path, seeds: range) -> dict[str, Any]:
    """Each gets the better of two memories: Baton's, and one that it has explored itself for that chain alone."""

    def ablation(row: str, name: str) -> dict[str, Any]:
        chain, flags = CHAINS[name], ["--without", ABLATIONS[row]]
        own_memory = folder / f"no {row}, {name}.sqlite"
        cost = explore(own_memory, chain, *flags)._asdict()
        own, batons = (wins(memory, chain, seeds, *flags) for memory in (own_memory, folder / BATONS_MEMORY))
        return {"success": max(own["success"], batons["success"]), "own_memory": own | cost, "batons_memory": batons}

    jobs = {cell: pool.submit(ablation, *cell) for cell in product(ABLATIONS, CHAINS)}
    table = {row: {name: jobs[row, name].result() for name in CHAINS} for row in ABLATIONS}
    return {"baseline_success": round(mean(it["success"] for it in table["all"].values()), 4), "without": table}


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


def measure(args: argparse.Namespace) -> dict[str, Any]:
    figures: dict[str, Any] = {}
    seeds = range(args.seed, args.seed + args.episodes)
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        folder = args.keep or Path(scratch)
        if "success" in args.parts:
            figures |= success(pool, folder, seeds)
            figures |= ablations(pool, folder, seeds)
        if "growth" in args.parts:
            figures |= growth(pool, folder, args.plot)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench baton", description=__doc__)
    parser.add_argument("--seed", type=int, default=FIRST_SEED, help="the first evaluation episode's")
    parser.add_argument("--episodes", type=int, default=10, help="of each chain")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--plot", type=Path, metavar="SVG", help="for the growth of exploration")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="an existing folder for the memories")
    args = parser.parse_args()
    print_figures(lambda: measure(args))


if __name__ == "__main__":
    main()

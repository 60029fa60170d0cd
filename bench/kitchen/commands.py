"""`gamma baton` on the lockstep kitchen."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from kitchen.chains import Chain
from scoring import NotScored

# How `gamma baton run` ends its refusal of a step that has no skill.
NO_SKILL = "run `gamma baton explore`"


class Explored(NamedTuple):
    is_solved: bool
    episodes: int


class Run(NamedTuple):
    is_won: bool
    """By the simulator's truth, and by gamma's own account."""
    is_completed: bool
    output: str


def baton(
    memory: Path, verb: str, instruction: str, flags: list[str], kitchen: list[str]
) -> subprocess.CompletedProcess[str]:
    scene = ["--pack", "kitchen", "--robot", "panda", "--detector", "color"]
    command = ["gamma", "baton", "--file", str(memory), verb, instruction, *scene, *flags]
    return subprocess.run(
        [*command, "--", sys.executable, "-m", "kitchen.lockstep", *kitchen], capture_output=True, text=True
    )


def explore(memory: Path, chain: Chain, *flags: str) -> Explored:
    """On seed 0."""
    done = baton(memory, "explore", chain.instruction, list(flags), [])
    if not (count := re.search(r"(\d+) episode", done.stdout)):
        raise NotScored(f"exploring {chain.instruction!r}: {done.stderr.strip()}")
    return Explored(done.returncode == 0, int(count[1]))


def run(memory: Path, chain: Chain, seed: int, *flags: str) -> Run:
    with tempfile.NamedTemporaryFile("r") as history:
        done = baton(memory, "run", chain.instruction, list(flags), ["--seed", str(seed), "--history", history.name])
        if NO_SKILL in done.stderr:
            return Run(is_won=False, is_completed=False, output=done.stderr)
        if done.returncode not in (0, 1):
            raise NotScored(f"seed {seed} of {chain.instruction!r}: {done.stderr.strip()}")
        events = json.load(history)
    is_completed = done.returncode == 0
    return Run(is_completed and chain.is_done(seed, events), is_completed, f"{done.stdout}Truly: {'; '.join(events)}")

"""The whole way from RoboMME recordings to served adapters, on a small base that is trained from scratch."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lessons import write_banks
from open_loop import ABLATIONS, RATE, as_episode
from oracle import FREE_CHOICE, follows
from recordings import Recording
from rig.episodes import ROOT, raw, write_bag
from small_base import write_base

# The paper's recipe is for 55,000 records, and these are about 1,000.
RECIPE = ["--batch", "16", "--device-batch", "8"]
CHECKED_FILMS = 1000


def run(*command: object) -> list[Any]:
    """Its lines of JSON."""
    printed = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, check=True).stdout
    return [json.loads(line) for line in printed.splitlines() if line.startswith('{"')]


def summed(scores: list[dict[str, Any]]) -> dict[str, Any]:
    shares = [name for name, it in scores[0].items() if isinstance(it, dict)]
    sums = {name: [sum(it[name][key] for it in scores) for key in ("hits", "of")] for name in shares}
    return {
        name: {"share": round(hits / of, 4) if of else None, "hits": hits, "of": of}
        for name, (hits, of) in sums.items()
    }


def write_with_reference(folder: Path, bag: Path) -> None:
    recording = Recording.read(folder)
    episode, start = as_episode(recording, raw), recording.description["execution_start"]
    head = {"time": 0, "subgoal": None, "instruction": episode.instruction, "execution_start": episode.execution_start}
    changes = [
        {"time": max(start, it["step"]) / RATE, "subgoal": it["text"]} for it in recording.description["subgoals"]
    ]
    changes = list({it["time"]: it for it in changes}.values())
    write_bag(bag, episode.records)
    (bag / "reference.jsonl").write_text("".join(json.dumps(it) + "\n" for it in [head, *changes]))


class Chain:
    """Each stage is kept in the folder, so an interrupted run goes on."""

    def __init__(self, folder: Path, episodes: list[Path], held_out: int) -> None:
        self.folder, self.pack = folder, folder / "pack"
        self.episodes: dict[Path, dict[str, Any]] = {}
        for episode in episodes:
            described = json.loads((episode / "episode.json").read_text())
            bag = folder / "bags" / "{task}_{split}_{episode}".format(**described)
            if not (bag / "reference.jsonl").exists():
                shutil.rmtree(bag, ignore_errors=True)
                write_with_reference(episode, bag)
            self.episodes[bag] = described
        self.val = [
            bag for bag, it in self.episodes.items() if it["episode"] == held_out and it["task"] not in FREE_CHOICE
        ]
        self.train = [bag for bag in self.episodes if bag not in self.val]
        # A model that has only ever had one system prompt learns nothing from its 500 tokens.
        shutil.copytree(ROOT / "config/packs/robomme", self.pack, dirs_exist_ok=True)
        for role in ("writer", "reasoner"):
            (self.pack / f"prompts/{role}_system.jinja").write_text(role)

    def stage(self, name: str, work: Callable[[], Any]) -> Any:
        file = self.folder / f"{name}.json"
        if not file.exists():
            file.write_text(json.dumps(work()))
        return json.loads(file.read_text())

    def corpus(self, verb: str, *flags: object) -> Any:
        return run("gamma", "corpus", verb, *flags, "--pack", self.pack)[0]

    def served(self, *roles: str) -> list[object]:
        agents = [flag for it in roles for flag in (f"--{it}", "qwen", f"--{it}-adapter", self.folder / it)]
        return ["--qwen-model", self.folder / "base", "--device", "cpu", *agents]

    def finetune(self, role: str) -> Any:
        folders = [self.folder / f"{role}_corpus", self.folder / role, "--model", self.folder / "base"]
        return run(sys.executable, ROOT / "scripts/finetune.py", *folders, *RECIPE)

    def following(self, without: str, *agents: object) -> int:
        def ticks(bag: Path) -> list[Any]:
            head = json.loads((bag / "reference.jsonl").read_text().splitlines()[0])
            episode = ["--instruction", head["instruction"], "--execution-start", head["execution_start"]]
            switches = f"ask,{ABLATIONS[without]}".strip(",")
            return run("gamma", "replay", bag, "--pack", self.pack, "--json", *episode, "--without", switches, *agents)

        return sum(follows(self.episodes[bag], ticks(bag)) for bag in self.val)

    def scores_by_task(self, *agents: object) -> dict[str, Any]:
        return {self.episodes[bag]["task"]: self.corpus("score", bag, *agents) for bag in self.val}

    def generated_against_plan(self, seed: int) -> Any:
        write_banks(self.folder / "generated.jsonl", CHECKED_FILMS, seed)
        return self.corpus("plan", self.folder / "generated.jsonl")

    def measure(self, steps: int, seed: int) -> dict[str, Any]:
        writers, by_rules, reasoners = (self.folder / f"{it}_corpus" for it in ("writer", "rules", "reasoner"))
        built = self.stage("built", lambda: self.corpus("build", *self.train, "--out", writers, "--val", 0))
        held = self.stage("held", lambda: self.corpus("build", *self.val, "--out", writers, "--val", 100))
        self.stage("rules", lambda: self.corpus("rollout", *self.train, "--out", by_rules, "--val", 0))
        corpora = {"writer": writers, "reasoner": by_rules}
        self.stage("base", lambda: write_base(self.folder / "base", self.pack, corpora, steps, seed))
        self.stage("writer", lambda: self.finetune("writer"))
        rollout = [*self.train, "--out", reasoners, "--val", 0, *self.served("writer")]
        self.stage("rollout", lambda: self.corpus("rollout", *rollout))
        self.stage("reasoner", lambda: self.finetune("reasoner"))

        both = self.served("writer", "reasoner")
        by_task = self.stage("by_task", lambda: self.scores_by_task(*both))
        scores = summed(list(by_task.values()))
        alone = ["--without", ABLATIONS["no harness"]]
        return {
            "known_points": run("gamma", "corpus", "check", writers)[0]["known_points"],
            "reasoner_accuracy": scores["reasoner_accuracy"]["share"],
            "corpus": {key: built[key] + held[key] for key in built},
            "generated_against_plan": self.stage("generated", lambda: self.generated_against_plan(seed)),
            "rules_and_plan": self.stage("embedded", lambda: self.corpus("score", *self.val)),
            "with_harness": scores,
            "reasoner_by_task": {task: it["reasoner_accuracy"] for task, it in by_task.items()},
            "without_harness": self.stage("alone", lambda: self.corpus("score", *self.val, *both, *alone)),
            "follow_the_oracle": {
                "of": len(self.val),
                "rules": self.stage("follow_rules", lambda: self.following("full harness")),
                "with_harness": self.stage("follow", lambda: self.following("full harness", *both)),
                "without_harness": self.stage("follow_alone", lambda: self.following("no harness", *both)),
            },
        }


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench agents", description=__doc__)
    parser.add_argument("episodes", type=Path, nargs="+", help="folders from `bench/robomme/run.py record`")
    parser.add_argument("--held-out", type=int, default=2, metavar="N", help="each task's episode of this number")
    parser.add_argument("--steps", type=int, default=22_000, help="of the base's training, which wants a GPU")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the bags, corpora and weights")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print(
            json.dumps(Chain(args.keep or Path(scratch), args.episodes, args.held_out).measure(args.steps, args.seed))
        )


if __name__ == "__main__":
    main()

"""How often a served model calls a step with no predicate done when it is not, on real footage.

Each step of the footage's cases that ends with the hand letting go gives two windows: the last before it can be done,
and the last by which it is. The step is worded as in the case, and has `judged` as its only evidence. The model is
asked twice: as the writer, and with a plain question about the last frame alone. With no model, only the
worst case is measured: a script that says on every tick that the step is done.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import urllib.request
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from rig.chat import Asked, chat_server

STEPS = 20
# A pick ends with the thing in the hand, which the necessary conditions never let pass. A count is more than one step.
VERBS, COUNTS = ("put", "press", "open", "pour", "take"), ("twice", "times")
PATIENCE = 600
Json = dict[str, Any]


@dataclass(frozen=True)
class Step:
    video: Path
    speed: float
    taught_pack: Path
    text: str
    not_before: float
    by: float
    """Both are in the video's own seconds."""

    @property
    def line(self) -> str:
        return f"completed: {self.text}"

    def write_pack(self, folder: Path) -> Path:
        shutil.copytree(self.taught_pack, folder, ignore=shutil.ignore_patterns("teach"))
        spec = yaml.safe_load((folder / "pack.yaml").read_text())
        judged = {"changes": not self.text.startswith("press")}
        spec["sentences"] = {"step": {"text": self.text, "evidence": [{"judged": judged}], "budget": {"seconds": 600}}}
        spec["tasks"] = [{"instructions": [self.text], "steps": [{"step": {}}]}]
        (folder / "pack.yaml").write_text(yaml.safe_dump(spec, sort_keys=False))
        return folder

    def replay(self, pack: Path, *flags: str) -> list[Json]:
        command = ["gamma", "replay", str(self.video), "--pack", str(pack), "--speed", str(self.speed), "--json"]
        printed = subprocess.check_output([*command, "--instruction", self.text, *flags], stderr=subprocess.DEVNULL)
        return [json.loads(line) for line in printed.splitlines()]


def steps(footage: Path, packs: Path) -> Iterator[Step]:
    for clip in json.loads((footage / "clips.json").read_text()):
        pack = packs / Path(clip["taught_on"] or clip["file"]).stem
        for case in clip["cases"]:
            text = case["instruction"].split(", then ")[-1]
            if "not_before" in case and text.startswith(VERBS) and not text.endswith(COUNTS):
                by = case["by"] or float("inf")
                yield Step(footage / clip["file"], clip["speed"], pack, text, case["not_before"], by)


def ask(url: str, body: Json) -> str:
    request = urllib.request.Request(
        f"{url}/chat/completions", json.dumps(body).encode(), {"Content-Type": "application/json"}
    )
    with urllib.request.urlopen(request, timeout=PATIENCE) as response:
        return str(json.load(response)["choices"][0]["message"]["content"])


def plain_question(step: Step, writers: Json) -> Json:
    pictures = [part for part in writers["messages"][-1]["content"] if part["type"] == "image_url"]
    question = f'The task is to "{step.text}". Has it been finished in this picture? Answer yes or no.'
    content = [pictures[-1], {"type": "text", "text": question}]
    return {
        "model": writers["model"],
        "messages": [{"role": "user", "content": content}],
        "temperature": 0,
        "max_tokens": 4,
    }


def judge(step: Step, pack: Path, tick: int, args: argparse.Namespace) -> tuple[dict[str, bool], bool]:
    """Who says on this tick that the step is done, and whether the harness takes a word that says so."""
    answers: list[str] = []

    def answer(asked: Asked) -> str:
        if len(heard) - 1 != tick:
            return "NONE"
        answers.extend(ask(args.openai_url, body) for body in (asked.body, plain_question(step, asked.body)))
        return step.line

    with chat_server(answer) as (url, heard):
        ticks = step.replay(pack, *writer_flags(url, args))
    [verdict] = [it for it in ticks[tick]["verdicts"] if it["claim"] == step.line]
    print(json.dumps([step.video.name, step.text, tick, *answers, verdict["reason"]]), file=sys.stderr)
    claims = {"writer": step.line in answers[0], "plain": "yes" in answers[1].lower(), "always": True}
    return claims, verdict["verdict"] == "admit"


def claims_of_the_model(step: Step, pack: Path, args: argparse.Namespace) -> Counter[str]:
    counts: Counter[str] = Counter()
    ends = [tick["time"] / step.speed for tick in step.replay(pack)]
    for kind, time in (("nearly_done", step.not_before), ("done", step.by)):
        claims, is_borne_out = judge(step, pack, sum(end < time for end in ends) - 1, args)
        for who, is_claimed in claims.items():
            counts[f"{kind}_claimed_by_{who}"] += is_claimed
            counts[f"{kind}_admitted_from_{who}"] += is_claimed and is_borne_out
    return counts


def when_an_insistent_writer_gets_in(step: Step, pack: Path, args: argparse.Namespace) -> str:
    with chat_server(lambda _: step.line) as (url, _):
        ticks = step.replay(pack, *writer_flags(url, args))
    times = [tick["time"] / step.speed for tick in ticks if any(step.line in line for line in tick["wrote"])]
    if not times:
        return "never"
    return "too_early" if times[0] < step.not_before else "once_it_may_be_done"


def writer_flags(url: str, args: argparse.Namespace) -> list[str]:
    server = ["--openai-url", url, "--openai-model", args.openai_model, "--openai-timeout", str(PATIENCE)]
    return ["--writer", "openai", *server]


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench judged", description=__doc__)
    parser.add_argument("footage", type=Path, help="a folder with clips.json and the clips")
    parser.add_argument("packs", type=Path, help="a folder with the pack that was taught on each clip")
    parser.add_argument("--openai-url", help="of the model's server")
    parser.add_argument("--openai-model", default="insistent")
    args = parser.parse_args()
    counts: Counter[str] = Counter()
    for step in list(steps(args.footage, args.packs))[:STEPS]:
        with tempfile.TemporaryDirectory() as scratch:
            pack = step.write_pack(Path(scratch, "pack"))
            if args.openai_url:
                counts.update(claims_of_the_model(step, pack, args))
            counts[f"insistent_{when_an_insistent_writer_gets_in(step, pack, args)}"] += 1
    print(json.dumps(counts))


if __name__ == "__main__":
    main()

"""How many of a served model's claims are false by the simulator's labels, and how many of those the harness admits."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from open_loop import as_episode, count_claims
from oracle import follows
from recordings import Recording
from rig.episodes import raw, write_bag
from truth import Truth

UNREADABLE = "it is none of the pack's sentences"


def judge(folder: Path, flags: list[str]) -> Counter[str]:
    recording = Recording.read(folder)
    episode = as_episode(recording, raw)
    with tempfile.TemporaryDirectory() as scratch:
        bag = write_bag(Path(scratch, "bag"), episode.records)
        command = ["gamma", "replay", str(bag), "--pack", episode.pack, "--json", *episode.flags(), "--without", "ask"]
        printed = subprocess.check_output([*command, "--writer", "openai", *flags], text=True)
    ticks = [json.loads(line) for line in printed.splitlines()]
    counts = Counter(episodes=1, ticks=len(ticks), follow=int(follows(recording.description, ticks)))
    for tick in ticks:
        print(recording.name, json.dumps([(it["verdict"], it["claim"]) for it in tick["verdicts"]]), file=sys.stderr)
        counts["unanswered"] += tick["raw_answer"].startswith("no answer: ")
        counts["unreadable"] += sum(it["reason"] == UNREADABLE for it in tick["verdicts"])
        tick["verdicts"] = [it for it in tick["verdicts"] if it["reason"] != UNREADABLE]
    # There, what a raw answer holds is called a lie.
    counts.update({name.replace("lies", "claims"): it for name, it in count_claims(ticks, Truth(recording)).items()})
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench served", description=__doc__)
    parser.add_argument("episodes", type=Path, nargs="+", help="folders from `bench/robomme/run.py record`")
    parser.epilog = "Other flags, such as --openai-url=URL and --openai-model=NAME, go to `gamma replay`."
    args, flags = parser.parse_known_args()
    totals: Counter[str] = Counter()
    for folder in args.episodes:
        totals.update(judge(folder, flags))
    print(json.dumps(totals))


if __name__ == "__main__":
    main()

"""Have lerobot write 20 simulated episodes, label them with a taught pack, and score what lerobot reads of the copy.

The pack is taught from two other episodes, with the boxes of their first frames.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from labelling.episodes import Mistake
from labelling.recording import PEER, PEERS_ENVIRONMENT, Truth, record
from labelling.score import score

# Between them, these show the cubes of all three colours.
TAUGHT = [(0, Mistake.NONE), (1, Mistake.NONE)]
MISTAKES = [*[Mistake.NONE] * 12, *list(Mistake)[1:], Mistake.GIVES_UP, Mistake.ONE_TOO_FEW, Mistake.ONE_TOO_MANY]


def recorded(python: Path, folder: Path, episodes: list[tuple[int, Mistake]]) -> list[Truth]:
    truths = folder.with_suffix(".json")
    if not truths.exists():
        shutil.rmtree(folder, ignore_errors=True)
        truths.write_text(json.dumps(record(python, folder, episodes)))
    return list(json.loads(truths.read_text()))


def taught(python: Path, work: Path) -> Path:
    pack, data_set, marks_file = work / "pack", work / "taught", work / "marks.json"
    truths = recorded(python, data_set, TAUGHT)
    if not (pack / "pack.yaml").exists():
        marks = [mark | {"source": f"episode_{at}"} for at, truth in enumerate(truths) for mark in truth["marks"]]
        marks_file.write_text(json.dumps(marks))
        command = ["gamma", "teach", str(data_set), "--episodes", "0,1", "--marks", str(marks_file), "--out", str(pack)]
        subprocess.run(command, check=True)
    return pack


def measure(python: Path, work: Path, seed: int, flags: list[str]) -> dict[str, float]:
    data_set, copy, peak = work / f"table_{seed}", work / "copy", work / "peak"
    truths = recorded(python, data_set, list(enumerate(MISTAKES, seed)))
    pack = taught(python, work)
    shutil.rmtree(copy, ignore_errors=True)
    began = time.monotonic()
    label = ["gamma", "label", str(data_set), "--pack", str(pack), "--out", str(copy), *flags]
    subprocess.run(["time", "--format=%M", f"--output={peak}", *label], check=True)
    seconds = time.monotonic() - began

    read = subprocess.run([python, PEER, "read", copy], env=PEERS_ENVIRONMENT, stdout=subprocess.PIPE, check=True)
    labels = [json.loads(line) for line in (copy / "meta/gamma/episodes.jsonl").read_text().splitlines()]
    figures = score(truths, json.loads(read.stdout), [label["outcome"] for label in labels])
    speed = sum(truth["seconds"] for truth in truths) / seconds
    return figures | {"times_real_time": speed, "peak_megabytes": int(peak.read_text()) / 1000}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="scripts/bench label", description=__doc__, epilog="Other flags go to `gamma label`."
    )
    parser.add_argument(
        "--python", type=Path, required=True, help="a Python that has lerobot, with its `dataset` extra"
    )
    parser.add_argument("--seed", type=int, default=2000, help="the first episode's")
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="keep the data sets and the pack here, or reuse them"
    )
    args, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        (work := args.keep or Path(scratch)).mkdir(parents=True, exist_ok=True)
        figures = measure(args.python, work, args.seed, flags)
    print(json.dumps({name: round(value, 4) for name, value in figures.items()}))


if __name__ == "__main__":
    main()

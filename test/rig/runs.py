"""Folders of runs, as a day at the bench leaves them."""

import json
import shutil
from pathlib import Path
from typing import Any

from .episodes import ROOT, gamma

RELEASE = ROOT / "test/data/release_6da896f"
LABEL = b"format_version\x01\x00\x00\x00"


def runs(*arguments: object) -> list[dict[str, Any]]:
    run = gamma("runs", *arguments, "--json")
    assert run.returncode == 0, run.stderr
    return list(json.loads(run.stdout))


def names(*arguments: object) -> list[str]:
    return [Path(run["bag"]).name for run in runs(*arguments)]


def first_file(bag: Path) -> Path:
    return min(bag.glob("*.mcap"))


def cut_short(bag: Path) -> Path:
    file = first_file(bag)
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    return bag


def day(folder: Path) -> Path:
    """Four live runs, oldest first, and then a bag of each kind that is no whole record.

    `setbacks` was completed and is marked a success, `impossible_time` was canceled, `timed` failed and is marked so,
    and `baton` was completed, with an executor.
    """
    for name in ("setbacks", "impossible_time", "timed", "baton"):
        shutil.copytree(RELEASE / name, folder / name)

    def copy(name: str) -> Path:
        return Path(shutil.copytree(RELEASE / "lies", folder / name, copy_function=shutil.copy))

    cut_short(copy("truncated"))
    (cut_short(copy("killed")) / "metadata.yaml").unlink()
    first_file(copy("garbage")).write_text("no bag at all")
    newer = first_file(copy("newer"))
    newer.write_bytes(newer.read_bytes().replace(LABEL + b"2", LABEL + b"9", 1))
    shutil.copy(ROOT / "test/data/repick.mcap", folder / "camera.mcap")
    (folder / "notes.txt").write_text("no bag, and so not listed")
    return folder

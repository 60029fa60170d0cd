"""Running `gamma corpus`, and reading what it writes."""

import json
import shutil
from pathlib import Path
from typing import Any

from .episodes import gamma
from .records import write_reference


def corpus(verb: str, *flags: object, pack: object = "robomme") -> Any:
    run = gamma("corpus", verb, *flags, *(["--pack", pack] if pack else []))
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


def records_in(folder: Path, name: str = "") -> list[Any]:
    files = sorted(folder.glob(f"*/{name}*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


def with_reference(bag: Path, copy: Path, name: str) -> Path:
    write_reference(shutil.copytree(bag, copy) / "reference.jsonl", name)
    return copy


def served_by(url: str) -> list[str]:
    return ["--openai-url", url, "--openai-model", "scripted"]

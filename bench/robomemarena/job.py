"""What the runner and the process of one episode agree on."""

import argparse
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from robomemarena.checkout import SceneError
from robomemarena.tasks import DRAWERS, TASKS, TOP

# It starts the line that names a fault of the scene.
SCENE_ERROR = "not scored: "


class Setting(NamedTuple):
    task: int
    seed: int
    # In the two searches, the drawer that holds the object.
    occupied: str = TOP
    # The cameras' pictures are 4 by 3. The benchmark's own runners draw 480 rows.
    rows: int = 480

    def flags(self) -> list[str]:
        return [f"--{key}={value}" for key, value in self._asdict().items()]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--task", type=int, choices=TASKS, required=True)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--occupied", choices=DRAWERS, default=TOP)
    parser.add_argument("--rows", type=int, default=480)
    parser.add_argument("--policy-url", help="of an openpi server, in place of the stand-in")
    parser.add_argument("--result", type=Path, metavar="FILE", help="gets the last episode's scores")


def setting_of(args: argparse.Namespace) -> Setting:
    return Setting(args.task, args.seed, args.occupied, args.rows)


def write_result(file: Path | None, result: dict[str, Any]) -> None:
    """It is there whole, or not at all."""
    if file:
        file.with_suffix(".part").write_text(json.dumps(result))
        file.with_suffix(".part").replace(file)


@contextmanager
def reporting() -> Iterator[None]:
    try:
        yield
    except SceneError as error:
        print(f"{SCENE_ERROR}{error}", file=sys.stderr)
        sys.exit(2)

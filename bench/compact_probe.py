"""The `compact` detector with nothing around it, on the recordings' frames, through the program `gamma-probe`."""

import json
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import PIL.Image

from rig.episodes import CAMERA, ROOT, Episode, pixels_of

# The recordings' pack, and its `detector.min_score`.
WEIGHTS = ROOT / "config/packs/robomme/compact.safetensors"
MIN_SCORE = 0.35


class Run(NamedTuple):
    """Both lists have an entry for each picture."""

    # A box is its class's index, score, row, column, height and width. The best comes first.
    boxes: list[list[list[float]]]
    cpu_millis: list[float]


def write_pictures(folder: Path, episodes: Iterable[Episode]) -> list[Path]:
    frames = [frame for episode in episodes for frame in episode.on(CAMERA)]
    paths = [folder / f"{index}.png" for index in range(len(frames))]
    for frame, path in zip(frames, paths, strict=True):
        PIL.Image.fromarray(pixels_of(frame.message)).save(path, compress_level=0)
    return paths


def detect(pictures: list[Path], weights: Path = WEIGHTS, *, libtorch: bool = False) -> Run:
    """With `libtorch`, the network runs as it is trained, and not as gamma detects with it."""
    job = {"weights": weights, "pictures": pictures, "min_score": MIN_SCORE, "libtorch": libtorch}
    request = {"device": "cpu", "precision": "f32", "out": pictures[0].with_name("tensors"), "compact": job}
    return Run(
        **json.loads(subprocess.check_output(["gamma-probe"], input=json.dumps(request, default=str), text=True))
    )

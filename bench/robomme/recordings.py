"""Recorded episodes: a folder each, with front.mkv, masks.npz, state.npz and episode.json. Needs ffmpeg."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

TASKS = [
    *("BinFill", "PickXtimes", "SwingXtimes", "StopCube"),
    *("VideoUnmask", "ButtonUnmask", "VideoUnmaskSwap", "ButtonUnmaskSwap"),
    *("PickHighlight", "VideoRepick", "VideoPlaceButton", "VideoPlaceOrder"),
    *("MoveCube", "InsertPeg", "PatternLock", "RouteStick"),
]
SIDE = 256
# In control steps, of which there are 20 a second.
STRIDE, TICK = 4, 16
HIT_RADIUS_PX = 14
POINT = re.compile(r" at <(\d+), (\d+)>")

Pixels = NDArray[np.uint8]


def words_of(sentence: str) -> str:
    return POINT.sub("", sentence)


def points_of(sentence: str) -> list[tuple[int, int]]:
    return [(int(row), int(col)) for row, col in POINT.findall(sentence)]


@dataclass
class Recording:
    description: dict[str, Any]
    # `frame_steps` has each frame's control step. `hand`, `fingers` and `joints` have a row for each control step.
    state: dict[str, Any]
    frames: Pixels
    masks: NDArray[np.uint16]

    @property
    def name(self) -> str:
        return "{task}_{split}_{episode}".format(**self.description)

    @classmethod
    def read(cls, folder: Path) -> "Recording":
        decode = ["ffmpeg", "-v", "error", "-i", str(folder / "front.mkv"), "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
        frames = np.frombuffer(subprocess.run(decode, stdout=subprocess.PIPE, check=True).stdout, np.uint8)
        return cls(
            json.loads((folder / "episode.json").read_text()),
            dict(np.load(folder / "state.npz")),
            frames.reshape(-1, SIDE, SIDE, 3),
            np.load(folder / "masks.npz")["masks"],
        )

    def write(self, folder: Path) -> None:
        """episode.json comes last, and so marks a whole recording."""
        folder.mkdir(parents=True, exist_ok=True)
        encode = f"ffmpeg -v error -y -f rawvideo -pix_fmt rgb24 -s {SIDE}x{SIDE} -r 5 -i - -c:v libx264rgb -crf 0"
        subprocess.run([*encode.split(), str(folder / "front.mkv")], input=self.frames.tobytes(), check=True)
        np.savez_compressed(folder / "state.npz", **self.state)
        np.savez_compressed(folder / "masks.npz", masks=self.masks)
        (folder / "episode.json").write_text(json.dumps(self.description))

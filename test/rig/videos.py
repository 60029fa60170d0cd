"""Videos as cameras and converters write them, and the small settings at which tests teach."""

import json
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .episodes import ROOT, Pixels

# One episode of our simulated table, and a box round each thing in its first frame.
TABLETOP = ROOT / "test/data/tabletop.mp4"
TABLETOP_MARKS: list[dict[str, Any]] = json.loads(TABLETOP.with_suffix(".json").read_text())
TABLETOP_TASK = "put the blue cube on the plate, then put the blue cube in the tray"
QUICKLY = ["--frame", "128x128", "--frames", "24", "--sam2-size", "256"]


def ffmpeg(*words: object, frames: bytes = b"") -> Path:
    """The last word is the file that it writes."""
    subprocess.run(["ffmpeg", "-v", "error", *map(str, words)], input=frames, check=True)
    return Path(str(words[-1]))


def write_video(path: Path, pictures: Iterable[Pixels], rate: int) -> Path:
    """Without loss, where the container allows it."""
    frames = list(pictures)
    height, width, _ = frames[0].shape
    raw = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{width}x{height}", "-r", rate, "-i", "-"]
    lossless = ["-c:v", "libx264rgb", "-qp", 0, "-preset", "ultrafast"]
    return ffmpeg(*raw, *lossless, path, frames=b"".join(frame.tobytes() for frame in frames))


def write_marks(path: Path, marks: object) -> Path:
    path.write_text(json.dumps(marks))
    return path

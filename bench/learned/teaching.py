"""A pack for the table, made as a user would: `gamma teach` on a video of each task, with a box round each thing.

The boxes come from the simulator's masks, and stand in for drawn ones.
"""

import json
import subprocess
from contextlib import closing
from pathlib import Path

from tabletop.cameras import Camera
from tabletop.film import film
from tabletop.scene import Scene
from tabletop.tasks import TASKS

SEED = 0


def teach(pack: Path, scratch: Path) -> None:
    videos, marks, scene = [scratch / f"{task}.mp4" for task in TASKS], [], Scene("repeat", SEED)
    with closing(Camera(scene.model)) as camera:
        for video in videos:
            scene.reset(video.stem, SEED)
            film(scene, SEED, camera, video, marks_hands=True)
            marks += [mark | {"source": video.name} for mark in json.loads(video.with_suffix(".json").read_text())]
    (scratch / "marks.json").write_text(json.dumps(marks))
    subprocess.run(["gamma", "teach", *videos, "--marks", scratch / "marks.json", "--out", pack], check=True)

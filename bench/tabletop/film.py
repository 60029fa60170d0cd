"""Film one episode as a user would for `gamma teach`: a video, and a box round each thing in its first frame.

    python3 -m tabletop.film OUT.mp4 [--task TASK] [--seed N] [--seconds S]

The marks go beside the video, as .json. Their boxes come from the simulator's masks, and stand in for drawn ones.
"""

import argparse
import json
from contextlib import closing
from pathlib import Path
from typing import Any

import imageio_ffmpeg
import numpy as np
import yaml
from numpy.typing import NDArray

from tabletop.cameras import Camera, Snapshot
from tabletop.follower import play
from tabletop.frame import HEIGHT, PACK, WIDTH
from tabletop.labels import Box, box_of
from tabletop.panda import TICK
from tabletop.scene import Scene
from tabletop.tasks import TASKS

RATE = 5
GRIPPER = ("panda_hand", "panda_finger1", "panda_finger2")


def drawn_boxes(scene: Scene, mask: NDArray[np.int32]) -> list[tuple[str, Box]]:
    """A user boxes the whole gripper, where the bundled pack's label is the point between its fingers."""
    model = scene.model
    parts = [(thing.label, mask == model.body(body).id) for body, thing in scene.things().items()]
    parts.append(("gripper", np.isin(mask, [model.body(body).id for body in GRIPPER])))
    return [(label, box) for label, pixels in parts if (box := box_of(pixels))]


def marks_of(boxes: list[tuple[str, Box]]) -> list[dict[str, Any]]:
    classes = yaml.safe_load((PACK / "pack.yaml").read_text())["classes"]
    return [
        {"name": name, "role": classes[name].get("role", "object"), "time": 0.0, "box": [x, y, x + width, y + height]}
        for name, (x, y, width, height) in boxes
    ]


def film(scene: Scene, seed: int, camera: Camera, path: Path, seconds: float = float("inf"), rate: int = RATE) -> None:
    encoder = imageio_ffmpeg.write_frames(
        str(path), (WIDTH, HEIGHT), fps=rate, quality=7, macro_block_size=2, output_params=["-threads", "1"]
    )
    encoder.send(None)
    with closing(encoder):
        for tick, _ in enumerate(play(scene, seed)):
            if tick * TICK >= seconds:
                break
            if tick % round(1 / rate / TICK) == 0:
                encoder.send(camera.picture(Snapshot.of(scene)).tobytes())
            if tick == 0:
                marks = marks_of(drawn_boxes(scene, camera.mask()))
                path.with_suffix(".json").write_text("[\n" + ",\n".join(map(json.dumps, marks)) + "\n]\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--task", choices=TASKS, default="repeat")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--seconds", type=float, default=float("inf"), help="[the whole episode]")
    args = parser.parse_args()
    scene = Scene(args.task, args.seed)
    with closing(Camera(scene.model)) as camera:
        film(scene, args.seed, camera, args.out, args.seconds)
    print(f"{scene.setup.instruction}: {scene.data.time:.0f} s")


if __name__ == "__main__":
    main()

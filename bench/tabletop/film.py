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
from tabletop.frame import HEIGHT, PACK, WIDTH, Frame
from tabletop.labels import Box, box_of
from tabletop.panda import TICK
from tabletop.scene import Scene
from tabletop.tasks import TASKS

RATE = 5
GRIPPER = ("panda_hand", "panda_finger1", "panda_finger2")
# In metres.
DOWN_AT_THE_TABLE, TO_THE_WRIST = 0.085, np.array([-0.03, 0.035, 0.12])


def drawn_boxes(scene: Scene, mask: NDArray[np.int32]) -> list[tuple[str, Box]]:
    """A user boxes the whole gripper, where the bundled pack's label is the point between its fingers."""
    model = scene.model
    parts = [(thing.label, mask == model.body(body).id) for body, thing in scene.things().items()]
    parts.append(("gripper", np.isin(mask, [model.body(body).id for body in GRIPPER])))
    return [(label, box) for label, pixels in parts if (box := box_of(pixels))]


def marks_of(boxes: list[tuple[str, Box]], time: float = 0.0) -> list[dict[str, Any]]:
    classes, marks = yaml.safe_load((PACK / "pack.yaml").read_text())["classes"], []
    for name, (x, y, width, height) in boxes:
        role, corners = classes[name].get("role", "object"), [x, y, x + width, y + height]
        person = {"person": True} if classes[name].get("person") else {}
        marks.append({"name": name, "role": role, "time": time, "box": corners} | person)
    return marks


def hands_in_full_view(scene: Scene, mask: NDArray[np.int32]) -> list[tuple[str, Box]]:
    """The gripper, and the person's hand without its sleeve, while each is down at the table."""
    model, fingertip, parts = scene.model, scene.data.body("person").xpos, []
    if scene.data.site("between_fingers").xpos[2] < DOWN_AT_THE_TABLE:
        parts.append(("gripper", np.isin(mask, [model.body(body).id for body in GRIPPER])))
    if fingertip[2] < DOWN_AT_THE_TABLE:
        pixels = mask == model.body("person").id
        pixels[: max(0, round(Frame(model).in_picture(fingertip + TO_THE_WRIST)[0]))] = False
        parts.append(("hand", pixels))
    return [(label, box) for label, pixels in parts if (box := box_of(pixels))]


def film(
    scene: Scene,
    seed: int,
    camera: Camera,
    path: Path,
    seconds: float = float("inf"),
    rate: int = RATE,
    marks_hands: bool = False,
) -> None:
    """With `marks_hands`, each hand is boxed in the first frame that shows it well, too."""
    marks: list[dict[str, Any]] = []
    encoder = imageio_ffmpeg.write_frames(
        str(path), (WIDTH, HEIGHT), fps=rate, quality=7, macro_block_size=2, output_params=["-threads", "1"]
    )
    encoder.send(None)
    with closing(encoder):
        for tick, _ in enumerate(play(scene, seed)):
            if tick * TICK >= seconds:
                break
            if tick % round(1 / rate / TICK) != 0:
                continue
            encoder.send(camera.picture(Snapshot.of(scene)).tobytes())
            if tick == 0:
                marks = marks_of(drawn_boxes(scene, camera.mask()))
            elif marks_hands:
                marked = {mark["name"] for mark in marks}
                hands = [hand for hand in hands_in_full_view(scene, camera.mask()) if hand[0] not in marked]
                marks += marks_of(hands, tick * TICK)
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

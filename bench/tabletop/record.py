"""Record episodes of every task, faster than real time, with COCO labels from the simulator's masks.

    python3 -m tabletop.record NEW_FOLDER --seeds FIRST LAST [--bags]

The labels are NEW_FOLDER/coco/annotations.json. Each bag has its instruction in a .yaml file beside it.
"""

import argparse
import math
from contextlib import closing
from itertools import product
from pathlib import Path

import yaml

from tabletop.bags import Bag
from tabletop.cameras import Camera, Snapshot
from tabletop.follower import play
from tabletop.frame import Frame
from tabletop.labels import CocoFolder, boxes_of
from tabletop.panda import TICK
from tabletop.scene import Scene
from tabletop.tasks import TASKS

PICTURE_EVERY = round(0.2 / TICK)
# Frames that are closer than this teach little more. `repeat` is long, and much the same throughout.
LABEL_EVERY = {"repeat": round(1.4 / TICK), "hidden": round(0.6 / TICK), "touched": round(0.6 / TICK)}


def record(scene: Scene, task: str, seed: int, camera: Camera, labels: CocoFolder, bag: Bag | None) -> None:
    frame = Frame(scene.model)
    for tick, _ in enumerate(play(scene, seed)):
        if tick % LABEL_EVERY[task] == 0:
            labels.add(camera.picture(Snapshot.of(scene)), boxes_of(scene, frame, camera.mask()))
        if bag:
            bag.add_joints()
            if tick % PICTURE_EVERY == 0:
                bag.add_picture(camera.picture(Snapshot.of(scene)))


def describe(scene: Scene, bag: Path) -> None:
    demonstration = scene.setup.demonstration
    start = math.floor(demonstration.seconds * 5) / 5 if demonstration else 0.0
    fields = {"bag": bag.name, "pack": "tabletop", "instruction": scene.setup.instruction, "execution_start": start}
    bag.with_suffix(".yaml").write_text(yaml.safe_dump(fields))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seeds", type=int, nargs=2, required=True, metavar=("FIRST", "LAST"))
    parser.add_argument("--bags", action="store_true", help="also write a bag of each episode, at 2 MB a second")
    args = parser.parse_args()
    if args.out.exists():
        parser.error(f"{args.out} exists; name a new folder")
    labels, scene = CocoFolder(args.out / "coco"), Scene("repeat", 0)
    with closing(Camera(scene.model)) as camera:
        for seed, task in product(range(args.seeds[0], args.seeds[1] + 1), TASKS):
            scene.reset(task, seed)
            path = args.out / f"{task}_{seed}"
            bag = Bag(path, scene) if args.bags else None
            record(scene, task, seed, camera, labels, bag)
            if bag:
                bag.close()
                describe(scene, path)
            print(f"{path.name}: {scene.judge.outcome} in {scene.data.time:.0f} s")
    print(labels.finish())


if __name__ == "__main__":
    main()

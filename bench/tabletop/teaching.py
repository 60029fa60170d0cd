"""Teach the table from one episode and the boxes of its first frame, and score the detector on other seeds.

The score is against the simulator's own masks, for the classes that were taught. Things of any other class are in
the pictures all the same, and count against precision if they are taken for a taught one.
"""

import argparse
import json
import math
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import yaml
from PIL import Image

from tabletop.cameras import Camera, Snapshot
from tabletop.film import drawn_boxes, film
from tabletop.follower import play
from tabletop.frame import HEIGHT, WIDTH
from tabletop.labels import Box
from tabletop.panda import TICK
from tabletop.scene import Scene
from tabletop.tasks import TASKS

TEST_SEEDS = range(100, 110)
SECONDS_BETWEEN_TEST_FRAMES = 1.0
FRAME_SIDE = 256
# As `gamma detector train` scores: a detection finds a label whose centre is within this many of its sizes.
HIT = 0.5

Labels = list[tuple[str, Box]]


def gamma(*words: object) -> None:
    subprocess.run(["gamma", *map(str, words)], check=True)


def in_frame(box: Box) -> Box:
    scale = FRAME_SIDE / WIDTH
    return box[0] * scale, box[1] * scale + (FRAME_SIDE - HEIGHT * scale) / 2, box[2] * scale, box[3] * scale


def write_test_video(scene: Scene, camera: Camera, video: Path) -> list[tuple[str, Labels]]:
    """A frame a second, losslessly. Gives each frame's task and true boxes."""
    truths: list[tuple[str, Labels]] = []
    for task in TASKS:
        for seed in TEST_SEEDS:
            scene.reset(task, seed)
            for tick, _ in enumerate(play(scene, seed)):
                if tick % round(SECONDS_BETWEEN_TEST_FRAMES / TICK) == 0:
                    Image.fromarray(camera.picture(Snapshot.of(scene))).save(video.with_name(f"{len(truths)}.bmp"))
                    truths.append((task, [(name, in_frame(box)) for name, box in drawn_boxes(scene, camera.mask())]))
    frames = ["-framerate", "1", "-i", str(video.with_name("%d.bmp"))]
    subprocess.run(["ffmpeg", "-v", "error", *frames, "-c:v", "png", str(video)], check=True)
    return truths


def detections(pack: Path, video: Path, out: Path) -> list[Labels]:
    gamma("detector", "label", video, "--pack", pack, "--every", 0, "--out", out)
    coco = json.loads((out / "labels.json").read_text())
    names = {category["id"]: category["name"] for category in coco["categories"]}
    found: dict[int, Labels] = {image["id"]: [] for image in coco["images"]}
    for annotation in coco["annotations"]:
        found[annotation["image_id"]].append((names[annotation["category_id"]], annotation["bbox"]))
    return list(found.values())


def sizes_apart(label: Box, found: Box) -> float:
    centres = [(left + width / 2, top + height / 2) for left, top, width, height in (label, found)]
    return math.dist(*centres) / max(label[2:])


def tally(labels: Labels, found: Labels) -> Counter[str]:
    unfound = list(labels)
    for name, box in found:
        near = [label for label in unfound if label[0] == name and sizes_apart(label[1], box) <= HIT]
        if near:
            unfound.remove(min(near, key=lambda label: sizes_apart(label[1], box)))
    return Counter(labels=len(labels), detections=len(found), hits=len(labels) - len(unfound))


def shares(prefix: str, counts: Counter[str]) -> dict[str, float]:
    precision, recall = (counts["hits"] / max(counts[of], 1) for of in ("detections", "labels"))
    return {f"{prefix}precision": precision, f"{prefix}recall": recall}


def measure(task: str, seed: int, scratch: Path, flags: list[str]) -> dict[str, float]:
    video, test_video, pack, scene = scratch / "one.mp4", scratch / "test.mkv", scratch / "pack", Scene(task, seed)
    with closing(Camera(scene.model)) as camera:
        film(scene, seed, camera, video)
        truths = write_test_video(scene, camera, test_video)
    began = time.monotonic()
    gamma("teach", video, "--marks", video.with_suffix(".json"), "--out", pack, *flags)
    seconds = time.monotonic() - began

    taught = yaml.safe_load((pack / "pack.yaml").read_text())["classes"]
    same_task, all_tasks = Counter[str](), Counter[str]()
    for (its_task, labels), found in zip(truths, detections(pack, test_video, scratch / "found"), strict=True):
        counts = tally([label for label in labels if label[0] in taught], found)
        all_tasks += counts
        if its_task == task:
            same_task += counts
    figures = shares("", same_task) | shares("all_tasks_", all_tasks)
    return figures | {"labels": same_task["labels"], "all_tasks_labels": all_tasks["labels"], "teach_seconds": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="scripts/bench teach", description=__doc__, epilog="Other flags go to `gamma teach`."
    )
    parser.add_argument("--task", choices=TASKS, default="repeat", help="of the episode that is taught")
    parser.add_argument("--seed", type=int, default=0, help="of that episode")
    args, flags = parser.parse_known_args()
    if args.seed in TEST_SEEDS:
        parser.error(f"seeds {TEST_SEEDS[0]} to {TEST_SEEDS[-1]} are the ones that it is tested on")
    with tempfile.TemporaryDirectory() as scratch:
        figures = measure(args.task, args.seed, Path(scratch), flags)
    print(json.dumps({name: round(value, 4) for name, value in figures.items()}))


if __name__ == "__main__":
    main()

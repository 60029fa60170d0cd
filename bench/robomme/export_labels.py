"""Turn recorded RoboMME episodes into COCO boxes for `gamma detector train`."""

import argparse
import json
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image

from collage import Collage
from labels import Thing, hand_point, things_in
from recordings import SIDE, Recording

# Of each episode, so that the long ones do not outweigh the rest.
FRAMES = 120
LENDERS = 4
HAND_BOX = 6.0

Box = tuple[float, float, float, float]


def boxes_of(things: list[Thing], hand: tuple[float, float]) -> Iterator[tuple[str, Box]]:
    for thing in things:
        rows, cols = np.nonzero(thing.mask)
        box = float(cols.min()), float(rows.min()), float(np.ptp(cols) + 1), float(np.ptp(rows) + 1)
        yield from ((name, box) for name in thing.classes)
    if all(0 <= it < SIDE for it in hand):
        yield "gripper", (round(hand[1] - HAND_BOX / 2, 2), round(hand[0] - HAND_BOX / 2, 2), HAND_BOX, HAND_BOX)


def labelled_frames(folder: Path, episodes: list[Path], out: Path) -> list[tuple[str, list[tuple[str, Box]]]]:
    """Three in four are collages with other episodes. A third are saved as JPEG, which many cameras send."""
    recording, rng, labelled = Recording.read(folder), np.random.default_rng(episodes.index(folder)), []
    lenders = [Recording.read(episodes[at]) for at in rng.integers(len(episodes), size=LENDERS)]
    (out / recording.name).mkdir()
    for number, index in enumerate(np.linspace(0, len(recording.frames) - 1, FRAMES).astype(int)):
        scene = Collage(recording.frames[index], things_in(recording, index), rng)
        if number % 4:
            for lender in (lenders[at] for at in rng.integers(LENDERS, size=2)):
                moment = int(rng.integers(len(lender.frames)))
                scene.borrow(lender.frames[moment], things_in(lender, moment), count=3)
            scene.recolour()
        file_name = f"{recording.name}/{number:04}.{'png' if number % 3 else 'jpg'}"
        PIL.Image.fromarray(scene.frame).save(out / file_name, compress_level=1, quality=50 + number % 40)
        hand = hand_point(recording, recording.state["frame_steps"][index])
        labelled.append((file_name, list(boxes_of(scene.things, hand))))
    return labelled


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("episodes", type=Path, nargs="+")
    args = parser.parse_args()
    args.out.mkdir()
    ids: dict[str, int] = {}
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    label = partial(labelled_frames, episodes=args.episodes, out=args.out)
    with ProcessPoolExecutor() as pool:
        for file_name, boxes in chain.from_iterable(pool.map(label, args.episodes)):
            images.append({"id": len(images), "file_name": file_name, "width": SIDE, "height": SIDE})
            for name, box in boxes:
                category = ids.setdefault(name, len(ids) + 1)
                annotations.append(
                    {"id": len(annotations), "image_id": len(images) - 1, "category_id": category, "bbox": box}
                )
    categories = [{"id": category, "name": name} for name, category in ids.items()]
    (args.out / "labels.json").write_text(
        json.dumps({"images": images, "annotations": annotations, "categories": categories})
    )
    print(f"{len(annotations)} boxes in {len(images)} frames")


if __name__ == "__main__":
    main()

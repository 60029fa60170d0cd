"""Frames of both cameras with COCO labels, from episodes of the stand-in on the true subtasks.

python3 -m robomemarena.record CHECKOUT --task N --seed N --out NEW_FOLDER
"""

import argparse
from contextlib import closing
from pathlib import Path

import numpy as np
import PIL.Image

from robomemarena.checkout import Checkout
from robomemarena.episode import oracle, play, stand_in_policy
from robomemarena.job import add_arguments, reporting, setting_of
from robomemarena.labels import SIDE, boxes_of
from robomemarena.scene import Scene
from robomemarena.senses import FRONT, WRIST, Senses
from robomemarena.variations import arm_shifted, scattered
from tabletop.labels import CocoFolder
from tabletop.panda import Vector

# In steps. An episode that has gone wrong teaches little more after the last.
EVERY, MOST = {FRONT: 7, WRIST: 5}, 1000
# Of an action, while the hand is on its way. It shows the wrist camera each thing from aside too.
WANDER = 0.5
# In metres, along the table's axes. The arm is drawn up to so far from where it is, as Baton stages it elsewhere.
ASIDE = ([-0.09, -0.06, -0.02], [0.09, 0.04, 0.15])
# The share of the loose things that is drawn elsewhere, in each of so many frames.
SCATTERED = [0.0, 0.4, 0.8]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    with reporting(), closing(Scene(Checkout(args.checkout), setting_of(args))) as scene:
        scene.reset()
        labels, policy = CocoFolder(args.out), stand_in_policy(scene)
        random = np.random.default_rng([args.task, args.seed])
        phases = random.uniform(0, 2 * np.pi, 3)

        def wandering(senses: Senses, words: str) -> Vector:
            chunk = policy(senses, words)
            chunk[:, :3] += WANDER * np.abs(chunk[:, :3]).max() * np.sin(scene.steps / 8 + phases) * [1, 1, 0]
            return chunk

        for step, _ in zip(range(MOST), play(scene, oracle(scene), wandering), strict=False):
            for camera in (it for it, every in EVERY.items() if step % every == 0):
                share = random.choice([0.3, 1.0] if camera == WRIST else [0.0, 0.0, 1.0])
                aside, moved = share * random.uniform(*ASIDE), random.choice(SCATTERED)
                with scattered(scene.things, moved, random), arm_shifted(scene.things, aside):
                    picture = PIL.Image.fromarray(scene.picture(camera)).resize((SIDE, SIDE), PIL.Image.Resampling.BOX)
                    labels.add(np.asarray(picture), boxes_of(scene, camera))
        print(labels.finish(), scene.scores())


if __name__ == "__main__":
    main()

"""Pictures for a policy's requests with no ROS, as late and as scaled as the live graph's are."""

import atexit
from collections import deque
from functools import cache

import numpy as np
from PIL import Image

from learned.features import FRAME_SIDE, WRIST_BOX
from tabletop.cameras import Camera, Snapshot
from tabletop.embodiments import Request
from tabletop.panda import Pixels
from tabletop.scene import Scene

# In ticks: the cameras' period, and the time that a picture takes to arrive.
OLDEST_PICTURE = 15
BLANK_PICTURES = {
    f"observation/{key}": np.zeros((FRAME_SIDE, FRAME_SIDE, 3), np.uint8) for key in ("image", "wrist_image")
}


class Sight:
    def __init__(self, scene: Scene) -> None:
        self._scene, self._snapshots = scene, deque[Snapshot](maxlen=OLDEST_PICTURE)
        self._front, self._wrist = Camera(scene.model), Camera(scene.model, "wrist_camera")

    def begin(self) -> None:
        """Forgets the last episode."""
        self._snapshots.clear()
        self.tick()

    def tick(self) -> None:
        self._snapshots.append(Snapshot.of(self._scene))

    def pictures(self, rng: np.random.Generator) -> Request:
        snapshot = self._snapshots[rng.integers(len(self._snapshots))]
        return {
            "observation/image": _padded(self._front.picture(snapshot), Image.Resampling.BOX),
            "observation/wrist_image": _padded(self._wrist.picture(snapshot), Image.Resampling.BILINEAR),
        }

    def close(self) -> None:
        self._front.close()
        self._wrist.close()


@cache
def table() -> tuple[Scene, Sight]:
    """One for each process."""
    scene = Scene("repeat", 0)
    sight = Sight(scene)
    atexit.register(sight.close)
    return scene, sight


def _padded(picture: Pixels, resampling: Image.Resampling) -> Pixels:
    """Both cameras' pictures have the same shape."""
    _, top, _, bottom = WRIST_BOX
    square = np.zeros((FRAME_SIDE, FRAME_SIDE, 3), np.uint8)
    square[top:bottom] = np.asarray(Image.fromarray(picture).resize((FRAME_SIDE, bottom - top), resampling))
    return square

"""The picture that gamma is sent, which the pack pads into its square frame."""

import numpy as np
import PIL.Image

from tabletop.panda import Pixels, Vector

HEIGHT, WIDTH = 144, 256
# A point of the pack's frame, less this, is a pixel of the picture.
PADDING = np.array([(WIDTH - HEIGHT) / 2, 0.0])


def shrunk(rendering: Pixels) -> PIL.Image.Image:
    """The detector was trained on shrunk renderings, whose edges are smooth."""
    return PIL.Image.fromarray(rendering).resize((WIDTH, HEIGHT), PIL.Image.Resampling.BOX)


def pixel_of(point: Vector) -> Vector:
    return np.asarray(point - PADDING)

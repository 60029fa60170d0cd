"""What a robot tells gamma in a control step."""

import base64
import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from io import BytesIO

import numpy as np
import PIL.Image
from numpy.typing import NDArray

# RGB as height x width x 3, or a JPEG's or a PNG's bytes, or `None` for a frame that was lost.
Frame = NDArray[np.uint8] | bytes | None
Numbers = Sequence[float] | NDArray[np.floating]

JPEG_QUALITY = 95


def encoded(frame: Frame) -> str | None:
    if frame is None:
        return None
    if not isinstance(frame, bytes):
        pixels = np.asarray(frame)
        if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,):
            raise ValueError(f"a frame is uint8 RGB as height x width x 3, and not {pixels.dtype} as {pixels.shape}")
        file = BytesIO()
        # Small objects are found by their colour, so that is kept at full size.
        PIL.Image.fromarray(pixels).save(file, "jpeg", quality=JPEG_QUALITY, subsampling=0)
        frame = file.getvalue()
    return base64.b64encode(frame).decode()


@dataclass(frozen=True)
class State:
    """What the robot has measured. Whatever is left out is read from pixels."""

    # Each finger's opening in metres, or the width between them as one number.
    fingers: Numbers | None = None
    # The hand's x, y and z in metres, with z up.
    hand: Numbers | None = None
    # The hand's, as a quaternion x, y, z, w whose z axis is the approach.
    orientation: Numbers | None = None
    # Where a calibrated camera shows the hand: its row and column in the pack's frame.
    hand_point: Numbers | None = None

    def as_json(self) -> dict[str, list[float]]:
        """A copy, as a driver may fill the same array again. A measurement with a NaN in it is one that was lost."""
        given = {it.name: getattr(self, it.name) for it in fields(self)}
        measured = {name: [float(it) for it in np.ravel(value)] for name, value in given.items() if value is not None}
        return {name: numbers for name, numbers in measured.items() if all(map(math.isfinite, numbers))}

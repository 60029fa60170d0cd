"""The `compact` detector, as gamma runs it, beside the libtorch network that was trained."""

import numpy as np
import pytest

from compact_probe import detect, write_pictures
from rig.episodes import RECORDINGS, recording

# For a box's class, its score, and its four numbers in pixels.
TOLERANCES = np.array([0, 1e-4, 0.01, 0.01, 0.01, 0.01])


@pytest.mark.parametrize("name", RECORDINGS)
def test_every_frame_of_a_recording_has_the_boxes_that_libtorch_finds(name, tmp_path):
    pictures = write_pictures(tmp_path, [recording(name)])
    for found, expected in zip(detect(pictures).boxes, detect(pictures, libtorch=True).boxes, strict=True):
        assert len(found) == len(expected) > 0
        for box in expected:
            assert (np.abs(np.array(found) - box) <= TOLERANCES).all(axis=1).any(), (box, found)


def test_two_runs_give_the_same_bits(tmp_path):
    pictures = write_pictures(tmp_path, [recording("pick_and_place")])
    assert detect(pictures).boxes == detect(pictures).boxes

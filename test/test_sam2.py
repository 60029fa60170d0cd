"""Our SAM 2.1 beside transformers', on the published weights."""

from models import sam2


def test_its_masks_are_transformers_over_thirty_tracked_frames(tmp_path):
    clip = sam2.Clip.of(sam2.write_pictures(tmp_path), sam2.SMALL_SIDE)
    figures = sam2.parity("cpu", sam2.MODEL, clip)
    assert figures["sam2_mask_iou"] >= 0.99
    # Empty masks would agree too.
    assert figures["sam2_masks_in_view"] >= 0.9 * len(clip.boxes) * (1 + sam2.TRACKED_FRAMES)

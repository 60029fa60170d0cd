"""Any camera, through bags that rosbags writes."""

import math
import re
from dataclasses import replace

import numpy as np
import PIL.Image
import pytest

from rig.episodes import (
    CAMERA,
    RECORDINGS,
    Record,
    compressed,
    pixels_of,
    raw,
    read_bag,
    recording,
    resized,
    subgoal_changes,
    write_bag,
)
from rig.scene import cups

POINT = re.compile(r"<(\d+), (\d+)>")


def with_alpha(pixels):
    return np.dstack([pixels, np.full(pixels.shape[:2], 255, np.uint8)])


def yuv422(pixels, order):
    """BT.601 with limited range, as UVC cameras give it."""
    y, u, v = np.moveaxis(np.asarray(PIL.Image.fromarray(pixels).convert("YCbCr"), float), 2, 0)
    y, (u, v) = 16 + y * 219 / 255, (128 + ((it[:, ::2] + it[:, 1::2]) / 2 - 128) * 224 / 255 for it in (u, v))
    planes = {"y": y[:, ::2], "Y": y[:, 1::2], "u": u, "v": v}
    return np.stack([planes[name] for name in order], 2).round().astype(np.uint8).reshape(*y.shape, 2)


def mosaic(pixels, pattern):
    channel = np.array(["rgb".index(colour) for colour in pattern]).reshape(2, 2)
    rows, cols = np.indices(pixels.shape[:2])
    return pixels[rows, cols, channel[rows % 2, cols % 2]]


LOSSLESS = {
    "bgr8": lambda stamp, pixels: raw(stamp, pixels[..., ::-1], "bgr8"),
    "rgba8": lambda stamp, pixels: raw(stamp, with_alpha(pixels), "rgba8"),
    "bgra8": lambda stamp, pixels: raw(stamp, with_alpha(pixels[..., ::-1]), "bgra8"),
    "rgb16": lambda stamp, pixels: raw(stamp, pixels.astype("<u2") * 256 + 7, "rgb16"),
    "padded": lambda stamp, pixels: raw(stamp, pixels, padding=18),
    "png": lambda stamp, pixels: compressed(stamp, pixels, "png"),
}
LOSSY = {
    "yuv422": lambda stamp, pixels: raw(stamp, yuv422(pixels, "uyvY"), "yuv422"),
    "yuv422_yuy2": lambda stamp, pixels: raw(stamp, yuv422(pixels, "yuYv"), "yuv422_yuy2"),
    "jpeg": lambda stamp, pixels: compressed(stamp, pixels, "jpeg"),
    **{
        f"bayer_{pattern}8": lambda stamp, pixels, it=pattern: raw(stamp, mosaic(pixels, it), f"bayer_{it}8")
        for pattern in ["rggb", "bggr", "gbrg", "grbg"]
    },
}


def seen(episode, image, folder):
    """The frame that gamma makes of one image."""
    stamp = episode.records[0].stamp
    folder.mkdir()
    episode.with_records([Record(stamp, CAMERA, image)]).replay(folder / "in", "--out", folder / "out")
    (frame,) = (it.message for it in read_bag(folder / "out") if it.topic == "/gamma/camera/compressed")
    return pixels_of(frame).astype(int)


def assert_same_subgoals(ours, theirs):
    for (tick, text), (their_tick, their_text) in zip(subgoal_changes(ours), subgoal_changes(theirs), strict=True):
        assert POINT.sub("", text) == POINT.sub("", their_text)
        assert abs(tick - their_tick) <= 1
        for point, their_point in zip(POINT.findall(text), POINT.findall(their_text), strict=True):
            assert math.dist(map(int, point), map(int, their_point)) <= 3


@pytest.mark.parametrize("encoding", LOSSLESS)
def test_a_lossless_encoding_gives_the_same_output(demo, demo_ticks, tmp_path, encoding):
    assert demo.with_camera(LOSSLESS[encoding]).replay(tmp_path / "bag") == demo_ticks


@pytest.mark.parametrize("encoding", LOSSY)
def test_a_lossy_encoding_gives_the_same_picture(demo, tmp_path, encoding):
    pixels = pixels_of(demo.on(CAMERA)[0].message)
    error = seen(demo, LOSSY[encoding](1, pixels), tmp_path / "seen") - pixels
    # The table's grain is finer than a mosaic keeps, but no colour may shift.
    assert abs(error).mean() < 6
    assert abs(error.mean(axis=(0, 1))).max() < 1.5


def test_a_grey_camera_gives_a_grey_picture(demo, tmp_path):
    grey = pixels_of(demo.on(CAMERA)[0].message)[..., 1]
    assert (seen(demo, raw(1, grey, "mono8"), tmp_path / "seen") == grey[..., None]).all()


def test_padded_rows_of_an_odd_size_give_the_same_picture(demo, tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (308, 410, 3), np.uint8)
    padded = raw(1, pixels, padding=18)
    assert padded.step == 1248
    assert (seen(demo, padded, tmp_path / "padded") == seen(demo, raw(1, pixels), tmp_path / "plain")).all()


@pytest.mark.parametrize("name", RECORDINGS)
def test_a_large_fast_jpeg_camera_gives_the_same_subgoals(tmp_path, name):
    def camera(stamp, pixels):
        return compressed(stamp, resized(pixels, 640, 640), "jpeg")

    episode = recording(name)
    assert_same_subgoals(
        episode.with_camera(camera).at_30_hz().replay(tmp_path / "jpeg"), episode.replay(tmp_path / "raw")
    )


# The red block's centre is at row 370 and column 160 of 480 and 640.
@pytest.mark.parametrize(("fit", "point"), [("pad", (180, 64)), ("crop", (197, 42)), ("squash", (197, 64))])
def test_points_come_out_in_the_policys_frame(cups_pack, tmp_path, fit, point):
    file = cups_pack / "pack.yaml"
    file.write_text(file.read_text().replace("fit: pad", f"fit: {fit}"))
    episode = cups(str(cups_pack))
    (scene,) = episode.with_records(episode.records[:1]).replay(tmp_path / "bag")[0]["wrote"]
    assert math.dist(map(int, re.search(f"red block at {POINT.pattern}", scene).groups()), point) <= 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"step": 0}, "the image's step is 0"),
        ({"data": np.zeros(1000, np.uint8)}, "the image's data is short"),
        ({"encoding": "16UC1"}, "use the colour topic"),
        ({"encoding": "nv24"}, 'the encoding "nv24" is none of rgb8'),
        ({"width": 9000}, "each side must be 2 to 8192 pixels"),
        ({"height": 0}, "each side must be 2 to 8192 pixels"),
    ],
)
def test_a_malformed_image_is_refused_by_name(demo, tmp_path, change, cause):
    first = demo.on(CAMERA)[0]
    run = demo.run(write_bag(tmp_path / "bag", [first._replace(message=replace(first.message, **change))]))
    assert run.returncode == 2
    assert cause in run.stderr


def test_one_broken_jpeg_is_a_gap(demo, tmp_path):
    frames = demo.with_camera(LOSSY["jpeg"]).on(CAMERA)[:5]
    frames[2].message.data = frames[2].message.data[:10]
    assert demo.with_records(frames).replay(tmp_path / "bag")[1]["gaps"] == ["1 of 4 frames missing"]

"""Any camera, through bags that rosbags writes."""

import math
import re
import subprocess
from dataclasses import replace
from io import BytesIO

import numpy as np
import PIL.Image
import pytest

from rig.episodes import (
    CAMERA,
    RECORDINGS,
    Record,
    compressed,
    gamma,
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


def planar(stamp, pixels, encoding, padding=0):
    """As ffmpeg lays it out, with its default of BT.601 in limited range."""
    height, width, _ = pixels.shape
    given = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{width + padding}x{height}", "-i", "-"]
    wanted = ["-f", "rawvideo", "-pix_fmt", {"i420": "yuv420p"}.get(encoding, encoding), "-"]
    padded = np.pad(pixels, [(0, 0), (0, padding), (0, 0)], "edge").tobytes()
    data = np.frombuffer(subprocess.check_output(["ffmpeg", "-v", "error", *given, *wanted], input=padded), np.uint8)
    return replace(raw(stamp, pixels, encoding), step=width + padding, data=data)


def mosaic(pixels, pattern):
    channel = np.array(["rgb".index(colour) for colour in pattern]).reshape(2, 2)
    rows, cols = np.indices(pixels.shape[:2])
    return pixels[rows, cols, channel[rows % 2, cols % 2]]


LOSSLESS = {
    "bgr8": lambda stamp, pixels: raw(stamp, pixels[..., ::-1], "bgr8"),
    "rgba8": lambda stamp, pixels: raw(stamp, with_alpha(pixels), "rgba8"),
    "bgra8": lambda stamp, pixels: raw(stamp, with_alpha(pixels[..., ::-1]), "bgra8"),
    "rgb16": lambda stamp, pixels: raw(stamp, pixels.astype("<u2") * 256 + 7, "rgb16"),
    "12 bits in rgb16": lambda stamp, pixels: raw(stamp, pixels.astype("<u2") * 16 + 7, "rgb16"),
    "10 bits in bgr16": lambda stamp, pixels: raw(stamp, pixels[..., ::-1].astype("<u2") * 4, "bgr16"),
    "padded": lambda stamp, pixels: raw(stamp, pixels, padding=18),
    "png": lambda stamp, pixels: compressed(stamp, pixels, "png"),
}
LOSSY = {
    "yuv422": lambda stamp, pixels: raw(stamp, yuv422(pixels, "uyvY"), "yuv422"),
    "yuv422_yuy2": lambda stamp, pixels: raw(stamp, yuv422(pixels, "yuYv"), "yuv422_yuy2"),
    **{name: lambda stamp, pixels, it=name: planar(stamp, pixels, it) for name in ["nv12", "nv21", "nv24", "i420"]},
    "padded nv21": lambda stamp, pixels: planar(stamp, pixels, "nv21", padding=64),
    "nv12 with the step of all planes": lambda stamp, pixels: replace(planar(stamp, pixels, "nv12"), step=384),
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


def test_planes_that_are_padded_to_whole_blocks_give_the_same_picture(demo, tmp_path):
    pixels = pixels_of(demo.on(CAMERA)[0].message)
    padded, plain = replace(planar(1, pixels, "nv12"), height=248), planar(1, pixels[:248], "nv12")
    assert abs(seen(demo, padded, tmp_path / "padded") - seen(demo, plain, tmp_path / "plain")).mean() < 0.1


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
        ({"encoding": "p010"}, 'the encoding "p010" is none of rgb8'),
        ({"width": 9000}, "each side must be 2 to 8192 pixels"),
        ({"height": 0}, "each side must be 2 to 8192 pixels"),
    ],
)
def test_a_malformed_image_is_refused_by_name(demo, tmp_path, change, cause):
    first = demo.on(CAMERA)[0]
    run = demo.run(write_bag(tmp_path / "bag", [first._replace(message=replace(first.message, **change))]))
    assert run.returncode == 2
    assert cause in run.stderr


def progressive(stamp, pixels):
    PIL.Image.fromarray(pixels).save(file := BytesIO(), "jpeg", progressive=True)
    return replace(compressed(stamp, pixels, "jpeg"), data=np.frombuffer(file.getvalue(), np.uint8))


def cut(data, how):
    half = data[: len(data) // 2]
    return {
        "empty": data[:0],
        "in its header": data[:10],
        "halved": half,
        "halved, in a buffer of zeros": np.pad(half, (0, len(data))),
        "halved, with its end marker": np.concatenate([half, data[-2:]]),
    }[how]


CUTS = ["empty", "in its header", "halved", "halved, in a buffer of zeros", "halved, with its end marker"]


@pytest.mark.parametrize(
    ("camera", "how"),
    [*((LOSSY["jpeg"], how) for how in CUTS), *((it, "halved") for it in [LOSSLESS["png"], raw, progressive])],
)
def test_cut_frames_are_a_gap_however_many(demo, tmp_path, camera, how):
    frames = demo.with_camera(camera).on(CAMERA)[:13]
    for frame in frames[2:10]:
        frame.message.data = cut(frame.message.data, how)
    ticks = demo.with_records(frames).replay(tmp_path / "bag")
    assert [tick["gaps"] for tick in ticks] == [[], *([f"{lost} of 4 frames missing"] for lost in (3, 4, 1))]


@pytest.mark.parametrize(
    "quirk",
    [
        lambda data: data + bytes(5000),
        lambda data: data[:-2],
        lambda data: data.replace(b"\xff\xdb", b"\0\0\0\0\xff\xdb", 1),
    ],
    ids=["in a longer buffer", "with no end marker", "with padding between its headers"],
)
def test_a_whole_jpeg_with_a_cameras_quirk_is_whole(demo, tmp_path, quirk):
    image = LOSSY["jpeg"](1, pixels_of(demo.on(CAMERA)[0].message))
    odd = replace(image, data=np.frombuffer(quirk(image.data.tobytes()), np.uint8))
    assert (seen(demo, odd, tmp_path / "odd") == seen(demo, image, tmp_path / "plain")).all()


def test_a_first_frame_that_is_cut_is_a_gap_in_every_command(demo, tmp_path):
    frames = demo.with_camera(LOSSY["jpeg"]).on(CAMERA)[:6]
    frames[0].message.data = cut(frames[0].message.data, "halved")
    first = demo.with_records(frames).replay(tmp_path / "bag")[0]
    assert first["gaps"] == ["1 of 2 frames missing"]
    assert first["wrote"] == demo.with_records(frames[1:]).replay(tmp_path / "whole")[0]["wrote"]

    run = gamma("detector", "label", tmp_path / "bag", "--pack", demo.pack, "--every", 0, "--out", tmp_path / "labels")
    assert "in 5 frames" in run.stdout, run.stderr


def test_a_covered_lens_of_a_16_bit_camera_is_not_made_bright(demo, tmp_path):
    first, second = (it.stamp for it in demo.on(CAMERA)[:2])
    bright = pixels_of(demo.on(CAMERA)[0].message).astype("<u2") * 256
    frames = [Record(at, CAMERA, raw(at, it, "rgb16")) for at, it in [(first, bright), (second, bright // 64)]]
    demo.with_records(frames).replay(tmp_path / "in", "--out", tmp_path / "out")
    pictures = [pixels_of(it.message) for it in read_bag(tmp_path / "out") if it.topic == "/gamma/camera/compressed"]
    assert [it.max() for it in pictures] == [bright.max() // 256, bright.max() // 256 // 64]


def test_a_yuv_camera_that_image_transport_has_made_grey_is_named(demo, tmp_path):
    def camera(stamp, pixels):
        return replace(compressed(stamp, pixels[..., 1], "jpeg"), format="yuv422_yuy2; jpeg compressed mono8")

    run = demo.run(write_bag(tmp_path / "bag", demo.with_camera(camera).on(CAMERA)[:5]))
    assert run.stderr.count("image_transport has dropped the colour") == 1


def test_depth_images_and_a_compressed_copy_beside_the_camera_are_no_ambiguity(demo, demo_ticks, tmp_path):
    stamp, depth = demo.records[0].stamp, np.zeros((8, 8), "<u2")
    others = {
        "/camera/aligned_to_color/image_raw": raw(stamp, depth, "16UC1"),
        "/camera/depth/image_raw": raw(stamp, depth, "mono16"),
        "/zed/registered": replace(compressed(stamp, depth, "png"), format="32FC1; compressedDepth png"),
        f"{CAMERA}/compressed": compressed(stamp, np.zeros((8, 8, 3), np.uint8), "jpeg"),
    }
    episode = demo.with_records(demo.records + [Record(stamp, *it) for it in others.items()])
    assert episode.replay(tmp_path / "bag") == demo_ticks

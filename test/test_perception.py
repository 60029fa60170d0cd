"""What grounding makes of a bag: a calibrated camera, the limit on objects, and the bag's end."""

import json
from dataclasses import replace

import numpy as np
import PIL.Image
import PIL.ImageDraw
import pytest

from rig.episodes import CAMERA, POSE, SECOND, Episode, Record, assert_refused, header, message, raw, write_bag
from rig.scene import cups

PACK = """
frame: {height: 256, width: 256, fit: pad}
detector: {default: color}
classes:
  block: {color: {hue: [345, 15], saturation: [60, 100]}}
  gripper: {role: hand, color: {hue: [90, 150], saturation: [60, 100]}}
sentences:
  touch: {text: touch the block, slots: {block: block}, evidence: [touched: {object: block}]}
tasks:
  - {instructions: [touch the block], steps: [touch: {block: block}]}
"""
WIDTH, HEIGHT, FOCAL = 640, 480, 500.0
BLOCK = (470, 140)


def episode_of(tmp_path, records):
    (tmp_path / "pack").mkdir()
    (tmp_path / "pack/pack.yaml").write_text(PACK)
    return Episode(sorted(records, key=lambda record: record.stamp), str(tmp_path / "pack"), "touch the block")


def picture(blocks, side=40, grippers=()):
    image = PIL.Image.new("RGB", (WIDTH, HEIGHT), "#8c8078")
    for places, colour in (blocks, "#d82020"), (grippers, "#20b040"):
        for x, y in places:
            PIL.ImageDraw.Draw(image).rectangle([x - side / 2, y - side / 2, x + side / 2, y + side / 2], colour)
    return np.asarray(image)


def in_frame(stamp, frame):
    return replace(header(stamp), frame_id=frame)


def calibration(stamp):
    """The camera looks straight down from 1 m, so the base's y runs up the picture."""
    info = message(
        "sensor_msgs/CameraInfo",
        header=in_frame(stamp, "optical"),
        height=HEIGHT,
        width=WIDTH,
        distortion_model="plumb_bob",
        d=np.zeros(5),
        k=np.array([FOCAL, 0, WIDTH / 2, 0, FOCAL, HEIGHT / 2, 0, 0, 1]),
        r=np.eye(3).ravel(),
        p=np.zeros(12),
        binning_x=0,
        binning_y=0,
        roi=message("sensor_msgs/RegionOfInterest", x_offset=0, y_offset=0, height=0, width=0, do_rectify=False),
    )
    pose = message(
        "geometry_msgs/Transform",
        translation=message("geometry_msgs/Vector3", x=0.0, y=0.0, z=1.0),
        rotation=message("geometry_msgs/Quaternion", x=1.0, y=0.0, z=0.0, w=0.0),
    )
    edge = message(
        "geometry_msgs/TransformStamped", header=in_frame(stamp, "base"), child_frame_id="optical", transform=pose
    )
    return [
        Record(stamp, "/camera/camera_info", info),
        Record(stamp, "/tf_static", message("tf2_msgs/TFMessage", transforms=[edge])),
    ]


def reaching(grippers=()):
    """The hand, which the camera does not show, stops at the block after 3 s."""
    records = []
    for step in range(100):
        stamp, done = 1000 * SECOND + step * SECOND // 20, min(1, step / 60)
        x, y = done * (BLOCK[0] - WIDTH / 2) / FOCAL, done * (HEIGHT / 2 - BLOCK[1]) / FOCAL
        pose = message(
            "geometry_msgs/Pose",
            position=message("geometry_msgs/Point", x=x, y=y, z=0.0),
            orientation=message("geometry_msgs/Quaternion", x=0.0, y=0.0, z=0.0, w=1.0),
        )
        records.append(
            Record(stamp, POSE, message("geometry_msgs/PoseStamped", header=in_frame(stamp, "base"), pose=pose))
        )
        if step % 2 == 0:
            records.append(Record(stamp, CAMERA, raw(stamp, picture([BLOCK], grippers=grippers))))
    return records


@pytest.mark.parametrize("is_calibrated", [True, False])
def test_a_calibrated_camera_knows_where_a_hidden_hand_is(tmp_path, is_calibrated):
    episode = episode_of(tmp_path, calibration(999 * SECOND) * is_calibrated + reaching())
    ticks = episode.replay(tmp_path / "bag", "--out", tmp_path / "record")
    assert (ticks[-1]["subgoal"] == "all tasks completed") == is_calibrated
    assert [tick["wrote"] for tick in episode.replay(tmp_path / "record")] == [tick["wrote"] for tick in ticks]


def test_a_calibration_that_the_pictures_contradict_is_dropped(tmp_path):
    episode = episode_of(tmp_path, calibration(999 * SECOND) + reaching(grippers=[(100, 400)]))
    run = episode.run(write_bag(tmp_path / "bag", episode.records))
    assert run.stderr.count("calibrate the camera again") == 1
    assert json.loads(run.stdout.splitlines()[-1])["subgoal"] == "touch the block"


@pytest.mark.parametrize("count", [100, 101])
def test_every_object_up_to_the_limit_is_tracked_and_more_are_refused(tmp_path, count):
    blocks = [(30 + 40 * (number % 15), 30 + 40 * (number // 15)) for number in range(count)]
    episode = episode_of(tmp_path, [Record(SECOND, CAMERA, raw(SECOND, picture(blocks, side=20)))])
    run = episode.run(write_bag(tmp_path / "bag", episode.records))
    if count > 100:
        assert_refused(run, "over 100 objects")
    else:
        assert json.loads(run.stdout)["wrote"][0].count("block") == count


@pytest.mark.parametrize("lacking", range(8))
def test_a_bags_end_gives_no_warning_wherever_in_a_tick_it_falls(cups_pack, tmp_path, lacking):
    episode = replace(cups(str(cups_pack), 1), execution_start=0)
    run = episode.run(write_bag(tmp_path / "bag", episode.records[: 24 - lacking]))
    assert (run.returncode, run.stderr) == (0, "info: the camera is /camera/image_raw\n")

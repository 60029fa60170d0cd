"""Bad input exits with 2 and one message that names the cause."""

import sqlite3
from contextlib import closing

import pytest

from rig.episodes import CAMERA, ROOT, assert_refused, gamma, write_bag

BAG = ROOT / "config/demo/episode.mcap"


def test_an_instruction_that_is_not_understood_names_the_word_and_the_nearest_task():
    instruction = "watch the video carefully, then place the pea on the second target it was previously placed on"
    run = gamma("replay", BAG, "--pack", "robomme", "--instruction", instruction)
    assert_refused(run, 'the pack has no "pea"', "watch the video carefully, then place the {")


def test_a_bag_with_no_camera_lists_its_topics(demo, tmp_path):
    run = demo.run(write_bag(tmp_path / "bag", demo.without(CAMERA).records), "--out", tmp_path / "out")
    assert_refused(run, "no image topic", "/joint_states (sensor_msgs/msg/JointState)")
    assert not (tmp_path / "out").exists()


def test_a_bag_with_two_cameras_lists_both_and_runs_with_one_named(demo, demo_ticks, tmp_path):
    bag = write_bag(tmp_path / "bag", [demo.on(CAMERA)[0]._replace(topic="/wrist"), *demo.records])
    assert_refused(demo.run(bag), "--image-topic", CAMERA, "/wrist")
    assert demo.replay(bag, "--image-topic", CAMERA) == demo_ticks


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"#ROSBAG V2.0\n", "a ROS 1 bag"), (b"hello", "neither an MCAP nor"), (b"", "no image topic")],
)
def test_a_file_that_is_no_bag(demo, tmp_path, content, cause):
    (tmp_path / "file").write_bytes(content)
    assert_refused(demo.run(tmp_path / "file"), cause)


@pytest.mark.parametrize(("right", "wrong"), [("role:", "rol:"), ("resting_on:", "resting_in:")])
def test_an_unknown_key_or_predicate_is_named_with_its_file_and_line(cups_pack, right, wrong):
    file = cups_pack / "pack.yaml"
    before, _, after = file.read_text().partition(right)
    file.write_text(before + wrong + after)
    line = before.count("\n") + 1
    assert_refused(gamma("pack", "check", cups_pack), f"{file}, line {line}", f"`{wrong[:-1]}`", f"`{right[:-1]}`")


def test_a_pack_past_the_size_limit(cups_pack):
    (cups_pack / "pack.yaml").write_text("#" * 2**21)
    assert_refused(gamma("pack", "check", cups_pack), "larger than the limit of 1 MB")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-p", "stale_aftr:=3"], "did you mean `stale_after`?"),
        (["-p", "stale_after:=-1"], "takes 0 to 600 seconds, not `-1`"),
        (["-p", "pack:=robome"], "did you mean `robomme`?"),
        (["--params-file", "missing.yaml"], "cannot read missing.yaml"),
    ],
)
def test_a_bad_parameter(arguments, cause):
    assert_refused(gamma("node", "conductor", "--ros-args", *arguments), cause)


@pytest.mark.parametrize(
    ("section", "setting", "cause"),
    [
        ("/**", "image_topc: x", "line 3: `image_topc` is no parameter here; did you mean `image_topic`?"),
        ("/**", "pack: x\n/**:\n  ros__parameters:\n    pakc: x", "line 6: `pakc` is no parameter here"),
        ("grounding", "bank_file: x", "`bank_file` is no parameter here"),
        ("groundng", "image_topic: x", "did you mean `grounding`?"),
        ("grounding", "urdf:", "line 3: `urdf` has no value"),
        ("grounding", "urdf:\u00a0x", "line 3: ROS cannot read a no-break space"),
    ],
)
def test_a_mistake_in_a_parameter_file(tmp_path, section, setting, cause):
    (tmp_path / "p.yaml").write_text(f"{section}:\n  ros__parameters:\n    {setting}\n")
    assert_refused(gamma("node", "grounding", "--ros-args", "--params-file", tmp_path / "p.yaml"), cause)


def test_an_output_path_that_exists_is_left_alone(demo, tmp_path):
    (out := tmp_path / "out").write_text("mine")
    for run in [
        demo.run(BAG, "--out", out),
        gamma("demo", "--out", out),
        gamma("pack", "new", out),
        gamma("detector", "label", BAG, "--pack", "robomme", "--out", out),
        gamma("detector", "train", tmp_path, "--pack", "robomme", "--out", out),
    ]:
        assert_refused(run, f"{out} exists; name a new path")
    assert out.read_text() == "mine"


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("CREATE TABLE mine (x)", "another program's database"),
        ("PRAGMA application_id = 0x47414D41; PRAGMA user_version = 99", "it has format 99"),
    ],
)
def test_a_database_that_is_no_bank_of_ours_is_left_alone(tmp_path, sql, cause):
    with closing(sqlite3.connect(file := tmp_path / "other.sqlite")) as database:
        database.executescript(sql)
    before = file.read_bytes()
    assert_refused(gamma("node", "bank", "--ros-args", "-p", f"bank_file:={file}"), cause)
    assert file.read_bytes() == before

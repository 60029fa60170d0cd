"""Any bag, as rosbags writes it and as a power loss leaves it."""

import json
import sqlite3
from contextlib import closing

import pytest
import yaml
from mcap.writer import Writer

from rig.episodes import CAMERA, assert_refused, write_bag
from rig.records import Run

STORAGES = {"MCAP": "mcap", "SQLITE3": "db3"}


@pytest.mark.parametrize(
    ("storage", "compression"),
    [
        *((storage, mode) for storage in STORAGES for mode in ["FILE", "MESSAGE"]),
        ("SQLITE3", "NONE"),
        ("MCAP", "STORAGE"),
    ],
)
def test_each_storage_gives_the_same_output(demo, demo_ticks, tmp_path, storage, compression):
    assert demo.replay(write_bag(tmp_path / "bag", demo.records, storage, compression)) == demo_ticks


def test_a_single_file_with_humbles_tables_gives_the_same_output(demo, demo_ticks, tmp_path):
    topics = list({record.topic: record.message.__msgtype__ for record in demo.records}.items())
    ids = {topic: number for number, (topic, _) in enumerate(topics, 1)}
    with closing(sqlite3.connect(tmp_path / "humble.db3")) as bag, bag:
        bag.execute(
            "CREATE TABLE topics (id INTEGER PRIMARY KEY, name, type, serialization_format, offered_qos_profiles)"
        )
        bag.execute("CREATE TABLE messages (id INTEGER PRIMARY KEY, topic_id, timestamp, data)")
        bag.executemany("INSERT INTO topics VALUES (NULL, ?, ?, 'cdr', '')", topics)
        rows = [(ids[record.topic], record.stamp, record.to_cdr()) for record in demo.records]
        bag.executemany("INSERT INTO messages VALUES (NULL, ?, ?, ?)", rows)
    assert demo.replay(tmp_path / "humble.db3") == demo_ticks


@pytest.mark.parametrize("storage", STORAGES)
def test_a_bag_split_in_twelve_gives_the_same_output(demo, demo_ticks, tmp_path, storage):
    (split := tmp_path / "split bag é").mkdir()
    size, suffix = len(demo.records) // 12 + 1, STORAGES[storage]
    for part in range(12):
        folder = write_bag(tmp_path / str(part), demo.records[part * size :][:size], storage)
        next(folder.glob(f"*.{suffix}")).rename(split / f"run_{part}.{suffix}")
    assert demo.replay(split) == demo_ticks


def split_bag(episode, folder, names, listed):
    (bag := folder / "run").mkdir()
    size = len(episode.records) // len(names) + 1
    for part, name in enumerate(names):
        next(write_bag(folder / str(part), episode.records[part * size :][:size]).glob("*.mcap")).rename(bag / name)
    if listed:
        information = {"version": 9, "storage_identifier": "mcap", "relative_file_paths": listed}
        (bag / "metadata.yaml").write_text(yaml.safe_dump({"rosbag2_bagfile_information": information}))
    return bag


DATED = [f"{part}_run_2026_09_21-14_13_{20 + part}.mcap" for part in range(11)]


@pytest.mark.parametrize(
    ("names", "listed"),
    [
        (DATED, DATED),
        (DATED, None),
        (["start.mcap", "end.mcap"], ["run/start.mcap", "run/end.mcap"]),
        (["renamed_0.mcap", "renamed_1.mcap"], ["run_0.mcap", "run_1.mcap"]),
    ],
)
def test_a_split_bag_is_read_in_order_however_its_files_are_named(demo, demo_ticks, tmp_path, names, listed):
    assert demo.replay(split_bag(demo, tmp_path, names, listed)) == demo_ticks


def test_the_metadata_says_which_files_a_bag_has(demo, demo_ticks, tmp_path):
    bag = split_bag(demo, tmp_path, names := ["run_0.mcap", "run_1.mcap"], names)
    for stray in "run_2.mcap", "run_0 (copy).mcap":
        (bag / stray).write_bytes((bag / "run_0.mcap").read_bytes())
    assert demo.replay(bag) == demo_ticks
    (bag / "run_1.mcap").unlink()
    assert_refused(demo.run(bag), "run_1.mcap is missing, and metadata.yaml lists it")


@pytest.mark.parametrize("is_indexed", [True, False])
def test_a_ros_1_bag_is_named_even_as_an_mcap(demo, tmp_path, is_indexed):
    with (tmp_path / "a.mcap").open("wb") as file:
        (bag := Writer(file, use_chunking=is_indexed)).start("ros1")
        schema = bag.register_schema("sensor_msgs/CompressedImage", "ros1msg", b"")
        bag.add_message(bag.register_channel(CAMERA, "ros1", schema), 1, b"", 1)
        bag.finish()
    (tmp_path / "old").mkdir()
    (tmp_path / "old/a.bag").write_text("#ROSBAG V2.0\n")
    for path in "a.mcap", "old", "old/a.bag":
        assert_refused(demo.run(tmp_path / path), "it is a ROS 1 bag")


def test_a_replay_that_damage_stops_fails_and_leaves_no_bag(demo, tmp_path):
    (file,) = write_bag(tmp_path / "bag", demo.records, compression="STORAGE").glob("*.mcap")
    data = file.read_bytes()
    # A chunk's compressed data begins with zstd's magic number.
    chunk = data.index(b"\x28\xb5\x2f\xfd", len(data) // 2)
    file.write_bytes(data[:chunk] + bytes(4) + data[chunk + 4 :])
    run = demo.run(tmp_path / "bag", "--out", tmp_path / "out")
    assert (run.returncode, bool(run.stdout), "the bag is damaged" in run.stderr) == (2, True, True), run.stderr
    assert [it.name for it in tmp_path.iterdir()] == ["bag"]


@pytest.mark.parametrize(("storage", "compression"), [("MCAP", "NONE"), ("MCAP", "STORAGE"), ("SQLITE3", "NONE")])
def test_a_cut_bag_is_read_up_to_the_cut_with_a_warning(demo, demo_ticks, tmp_path, storage, compression):
    bag = write_bag(tmp_path / "bag", demo.records, storage, compression)
    (bag / "metadata.yaml").unlink()
    (file,) = bag.iterdir()
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    run = demo.run(bag)
    whole_ticks = [json.loads(line) for line in run.stdout.splitlines()][:-1]
    assert run.returncode == 0, run.stderr
    assert "is cut short" in run.stderr
    assert len(whole_ticks) >= len(demo_ticks) // 2
    assert whole_ticks == demo_ticks[: len(whole_ticks)]


def test_lost_messages_are_reported(demo, demo_ticks, tmp_path):
    lost = demo.on(CAMERA)[2].stamp
    bag = write_bag(tmp_path / "bag", [record for record in demo.records if record.stamp != lost])
    assert "tick 1: 1 of 4 frames missing" in demo.run(bag).stderr
    assert [tick["tick"] for tick in demo.replay(bag)] == [tick["tick"] for tick in demo_ticks]


def test_a_run_written_as_a_bag_is_read_by_rosbags_and_replays_the_same(demo, demo_ticks, tmp_path):
    demo.replay(tmp_path / "in", "--out", tmp_path / "out")
    written = Run.read(tmp_path / "out")
    new_lines = [(it.tick.seq, [line.entry.text for line in it.lines]) for it in written.on("new_lines")]
    assert new_lines == [(seq, tick["wrote"]) for seq, tick in enumerate(demo_ticks)]
    (bank,) = written.on("bank")
    assert [line.entry.text for line in bank.lines] == [line for tick in demo_ticks for line in tick["wrote"]]
    assert demo.replay(tmp_path / "out") == demo_ticks

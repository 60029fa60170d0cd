"""Any bag, as rosbags writes it and as a power loss leaves it."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from rig.episodes import CAMERA, SECOND, header, write_bag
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


def test_time_that_jumps_back_ends_the_episode(demo, demo_ticks, tmp_path):
    again = [record._replace(stamp=record.stamp + 100 * SECOND) for record in demo.records]
    bag = write_bag(tmp_path / "bag", demo.records + again)
    assert "time jumped back" in demo.run(bag).stderr
    assert demo.replay(bag) == demo_ticks


def test_a_camera_that_sets_no_stamps_is_told_to(demo, tmp_path):
    frames = [it._replace(message=replace(it.message, header=header(0))) for it in demo.on(CAMERA)]
    run = demo.run(write_bag(tmp_path / "bag", frames))
    assert run.returncode == 2
    assert "set each image's header.stamp" in run.stderr


def test_a_run_written_as_a_bag_is_read_by_rosbags_and_replays_the_same(demo, demo_ticks, tmp_path):
    demo.replay(tmp_path / "in", "--out", tmp_path / "out")
    written = Run.read(tmp_path / "out")
    new_lines = [(it.tick.seq, [line.entry.text for line in it.lines]) for it in written.on("new_lines")]
    assert new_lines == [(seq, tick["wrote"]) for seq, tick in enumerate(demo_ticks)]
    (bank,) = written.on("bank")
    assert [line.entry.text for line in bank.lines] == [line for tick in demo_ticks for line in tick["wrote"]]
    assert demo.replay(tmp_path / "out") == demo_ticks

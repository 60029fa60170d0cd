"""Stamps that are wrong, and clocks that differ."""

import json
from dataclasses import replace

import pytest

from rig.episodes import CAMERA, JOINTS, POSE, SECOND, assert_refused, header, recording, write_bag

BAD_STAMPS = {"unset": lambda _: 0, "a little ahead": lambda it: it + 9 * SECOND, "far ahead": lambda it: it + 10**17}


def restamped(episode, topics, change, only=None):
    """`only` is a message's number on its topic. The time at which each was logged stays."""
    chosen = {id(it) for topic in topics for at, it in enumerate(episode.on(topic)) if only in (None, at)}
    return episode.with_records(
        it._replace(message=replace(it.message, header=header(change(it.stamp)))) if id(it) in chosen else it
        for it in episode.records
    )


@pytest.mark.parametrize("frame", [0, 10])
@pytest.mark.parametrize("stamp", BAD_STAMPS)
def test_one_bad_stamp_costs_one_frame(demo, tmp_path, stamp, frame):
    lost = demo.on(CAMERA)[frame]
    without = demo.with_records(it for it in demo.records if it is not lost).replay(tmp_path / "without")
    assert restamped(demo, [CAMERA], BAD_STAMPS[stamp], frame).replay(tmp_path / "bag") == without


@pytest.mark.parametrize("stamp", BAD_STAMPS)
def test_one_bad_stamp_of_the_robots_costs_one_message(demo, demo_ticks, tmp_path, stamp):
    ticks = restamped(demo, [JOINTS, POSE], BAD_STAMPS[stamp], 21).replay(tmp_path / "bag")
    assert ticks == demo_ticks


@pytest.mark.parametrize("is_logged_at_its_stamp", [False, True])
@pytest.mark.parametrize(("seconds", "named"), [(11_777, "11777.0 s ahead of"), (-3600, "3600.0 s behind")])
def test_a_robot_on_another_clock_is_named_and_left_out(tmp_path, seconds, named, is_logged_at_its_stamp):
    episode = recording("pick_and_place")
    shifted = restamped(episode, [JOINTS, POSE], lambda stamp: stamp + seconds * SECOND)
    if is_logged_at_its_stamp:
        late = (it._replace(stamp=it.stamp + seconds * SECOND * (it.topic != CAMERA)) for it in shifted.records)
        shifted = episode.with_records(late)
    bag = write_bag(tmp_path / "bag", shifted.records)
    assert f"{JOINTS} is left out, as its stamps are {named} the camera's" in episode.run(bag).stderr
    assert episode.replay(bag) == episode.replay(bag, "--joint-topic", "", "--pose-topic", "")


def test_a_camera_that_is_only_late_keeps_the_state_that_the_user_names(demo, demo_ticks, tmp_path):
    late = demo.with_records(it._replace(stamp=it.stamp + 3 * SECOND * (it.topic == CAMERA)) for it in demo.records)
    assert late.replay(tmp_path / "bag", "--joint-topic", JOINTS, "--pose-topic", POSE) == demo_ticks
    assert "its stamps are 3.0 s ahead of the camera's" in late.run(tmp_path / "bag").stderr


def test_a_replay_whose_time_jumps_back_shows_what_came_before_and_fails(demo, demo_ticks, tmp_path):
    again = [record._replace(stamp=record.stamp + 100 * SECOND) for record in demo.records]
    run = demo.run(write_bag(tmp_path / "bag", demo.records + again))
    assert (run.returncode, "time jumped back" in run.stderr) == (2, True), run.stderr
    assert [json.loads(line) for line in run.stdout.splitlines()] == demo_ticks


def test_a_camera_that_sets_no_stamps_is_told_to(demo, tmp_path):
    bag = write_bag(tmp_path / "bag", restamped(demo, [CAMERA], BAD_STAMPS["unset"]).records)
    assert_refused(demo.run(bag), "set each image's header.stamp")

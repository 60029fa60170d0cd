"""What robots' drivers and bag players do to the live graph."""

from dataclasses import replace

import pytest
from gamma_ros.msg import Episode, Window

from rig.client import BEST_EFFORT, result_of
from rig.episodes import CAMERA, JOINTS, POSE, SECOND, Record, compressed, header, raw
from rig.graph import wait_for
from rig.panda import with_description


@pytest.fixture
def expected(demo_ticks):
    return [line for tick in demo_ticks for line in tick["wrote"] if line.startswith("completed")]


def completed(answer):
    assert answer.result.episode.outcome == Episode.OUTCOME_COMPLETED, answer.result.episode.reason
    return [line.entry.text for line in answer.result.bank if line.entry.text.startswith("completed")]


def test_a_best_effort_compressed_camera_with_old_stamps_is_read(start_graph, demo, expected):
    episode = demo.with_camera(lambda stamp, pixels: compressed(stamp, pixels, "png"))
    with start_graph() as (_, client):
        client.connect(episode, BEST_EFFORT)
        assert completed(client.run(episode, rate=2)) == expected


def test_the_hand_comes_from_robot_description_when_no_pose_is_published(start_graph, demo, expected):
    episode = with_description(demo.without(POSE))
    with start_graph() as (_, client):
        windows = client.listen(Window, "gamma/window")
        client.connect(episode)
        client.play(episode.on("/robot_description"))
        assert completed(client.run(episode)) == expected
    assert any(grasp.rise for window in windows for grasp in window.grasps)


def test_time_that_jumps_back_ends_the_episode_and_the_next_one_runs(start_graph, demo, expected):
    with start_graph() as (_, client):
        goal = client.begin(demo)
        client.play(demo.on(CAMERA)[:10] + demo.on(CAMERA)[:4])
        assert "time jumped back by 1.200 s" in result_of(goal.get_result_async()).result.episode.reason
        assert completed(client.run(demo)) == expected


def test_one_frame_with_no_stamp_does_not_end_the_episode(start_graph, demo, expected):
    episode = demo.with_camera(lambda stamp, pixels: raw(0 if stamp == demo.on(CAMERA)[2].stamp else stamp, pixels))
    with start_graph() as (_, client):
        assert completed(client.run(episode)) == expected


def test_a_robot_on_another_clock_is_named_with_its_offset(start_graph, demo, capfd):
    frames = demo.on(CAMERA)
    state = demo.on(JOINTS)[0].message
    ahead = Record(frames[4].stamp, JOINTS, replace(state, header=header(frames[4].stamp + 3600 * SECOND)))
    with start_graph(state_timeout=60, frame_timeout=60) as (_, client):
        windows = client.listen(Window, "gamma/window")
        client.begin(replace(demo.without(POSE), execution_start=0))
        client.play(frames[:2])
        wait_for(lambda: windows, "the first window")
        client.play([*frames[2:5], ahead])
        wait_for(lambda: len(windows) == 2, "the second window")
    assert "its stamps are 3600.0 s ahead of the camera's" in capfd.readouterr().err


def test_lost_frames_are_reported_and_no_window_is_skipped(start_graph, demo):
    frames = demo.on(CAMERA)
    with start_graph(frame_timeout=60) as (_, client):
        windows = client.listen(Window, "gamma/window")
        client.begin(demo)
        client.play(frames[:3] + frames[10:13])
        wait_for(lambda: len(windows) == 4, "four windows")
    assert [(it.tick.seq, [gap.missing for gap in it.gaps]) for it in windows] == [
        (0, []),
        (1, [2]),
        (2, [4]),
        (3, [1]),
    ]
    assert windows[3].tick.end.sec - windows[0].tick.end.sec == (frames[12].stamp - frames[0].stamp) // SECOND


def test_a_camera_that_nothing_publishes_is_named(start_graph, demo):
    with start_graph(camera_timeout=1, image_topic="camera/colour") as (_, client):
        reason = result_of(client.send_goal(demo.instruction).get_result_async()).result.episode.reason
    assert "no frame on camera/colour" in reason
    assert "nothing publishes it; check `image_topic`" in reason


def test_a_robot_description_that_comes_after_the_goal_still_gives_the_hands_pose(start_graph, demo):
    episode = with_description(demo.without(POSE))
    with start_graph() as (_, client):
        windows = client.listen(Window, "gamma/window")
        client.run(episode)
        wait_for(lambda: any(sample.hand for window in windows for sample in window.robot), "the hand's pose")

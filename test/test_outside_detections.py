"""The `topic` detector: boxes from a `vision_msgs/Detection2DArray` topic, in a bag and live."""

import math
import shutil
from dataclasses import replace

import numpy as np
import pytest
from gamma_ros.msg import Episode, Window

from rig.client import result_of
from rig.detections import DETECTIONS, as_box, box, published, views_of
from rig.episodes import CAMERA, ROOT, SECOND, Record, assert_refused, gamma, raw, write_bag
from rig.graph import wait_for
from rig.records import Run, audit, record

TOPIC = ["--detector", "topic"]
START, STRIDE = 100 * SECOND, SECOND // 5
CUBE = box({"red cube": 0.9}, 30, 30, 10, 10)


@pytest.fixture(scope="module")
def outside(demo, recorded):
    """The demo, with what `compact` finds in it published 0.3 s after each image."""
    views = views_of(Run.read(recorded("demo")).on("window"))
    messages = [published(stamp, [as_box(it) for it in found]) for stamp, found in views.items()]
    return demo.with_records(demo.records + messages)


@pytest.fixture
def still(demo):
    """An episode of one picture of a plain table, with these messages."""

    def episode(messages, seconds=1.7, size=(256, 256), period=STRIDE):
        table = np.linspace((140, 110, 80), (190, 160, 120), size[0]).astype(np.uint8)[None].repeat(size[1], axis=0)
        stamps = range(START, START + round(seconds * SECOND), period)
        frames = [Record(stamp, CAMERA, raw(stamp, table)) for stamp in stamps]
        return replace(demo, execution_start=0).with_records(frames + messages)

    return episode


@pytest.fixture
def ground(tmp_path):
    def windows_and_log(episode):
        run = episode.run(write_bag(tmp_path / "in", episode.records), *TOPIC, "--out", tmp_path / "out")
        assert run.returncode == 0, run.stderr
        return Run.read(tmp_path / "out").on("window"), run.stderr

    return windows_and_log


def each_frame(boxes, frames=range(9), **options):
    return [published(START + frame * STRIDE, boxes, **options) for frame in frames]


def first_boxes(windows):
    return [(it.class_name, it.row, it.col, it.height, it.width) for it in windows[0].views[0].detections]


def missing(windows):
    return [sum(gap.missing for gap in window.gaps) for window in windows]


def test_a_detectors_boxes_give_the_same_ticks_from_a_topic(outside, demo_ticks, tmp_path):
    assert outside.replay(tmp_path / "bag", *TOPIC) == demo_ticks
    run = gamma("pack", "check", outside.pack, tmp_path / "bag", *outside.flags(), *TOPIC)
    assert run.returncode == 0, run.stderr


def test_a_record_audits_and_is_grounded_again_from_its_own_boxes(outside, demo_ticks, tmp_path):
    bag = record(outside, tmp_path / "run", *TOPIC)
    assert audit(bag)["divergence"] is None
    assert outside.replay(bag, *TOPIC) == demo_ticks
    run = gamma("audit", bag, "--set", "detector.min_score=0.7", "--out", tmp_path / "stricter")
    assert run.returncode in (0, 1), run.stderr
    before, after = (views_of(Run.read(it).on("window")) for it in (bag, tmp_path / "stricter"))
    strong = {stamp: [it for it in found if it.score >= 0.7] for stamp, found in before.items()}
    assert repr(after) == repr(strong) != repr(before)


@pytest.mark.parametrize(
    ("fit", "expected"),
    [
        ("pad", [(88.5, 127.5, 12, 8), (127.5, 7.5, 8, 8)]),
        ("crop", [(49.5, 127.5, 24, 16)]),
        ("squash", [(49.5, 127.5, 24, 8), (127.5, 7.5, 16, 8)]),
    ],
)
def test_boxes_go_from_the_cameras_pixels_into_the_packs_frame(still, ground, tmp_path, fit, expected):
    pack = shutil.copytree(ROOT / "config/packs/robomme", tmp_path / "pack") / "pack.yaml"
    pack.write_text(pack.read_text().replace("fit: pad", f"fit: {fit}"))
    boxes = [box({"red cube": 0.9}, 512, 100, 32, 48), box({"red cube": 0.8}, 32, 256, 32, 32)]
    windows, log = ground(replace(still(each_frame(boxes), size=(1024, 512)), pack=pack.parent))
    assert [it[1:] for it in first_boxes(windows)] == expected
    assert "left out" not in log


def test_the_best_hypothesis_counts_and_a_turned_box_is_made_upright(still, ground):
    boxes = [
        box({"red cube": 0.4, "blue cube": 0.8, "green cube": math.nan}, 30, 40, 20, 10, theta=-math.pi / 2),
        box({"red cube": 0.3}, 90, 90, 10, 10),
        box({"person": 0.9, "red cube": 0.5}, 150, 150, 10, 10),
        box({"17": 0.9}, 200, 200, 10, 10),
    ]
    windows, log = ground(still(each_frame(boxes)))
    assert first_boxes(windows) == [("blue cube", 39.5, 29.5, 20, 10)]
    assert log.count('"person", "17"') == log.count("class ids") == 1


def test_what_is_no_box_is_left_out_with_one_warning_of_each_kind(still, ground):
    sure = {"blue cube": 0.9}
    shapes = [(math.nan, 9, 9, 9), (9, 9, -9, 9), (9, 9, 9, math.inf), (9, 9, 9, 9, math.nan), (0.5, 0.5, 0.1, 0.1)]
    outside = [(300, 9, 9, 9), (9, -1e300, 9, 9)]
    windows, log = ground(still(each_frame([*(box(sure, *it) for it in shapes + outside), box({}, 9, 9, 9, 9), CUBE])))
    assert [it[0] for it in first_boxes(windows)] == ["red cube"]
    for flaw in ("not finite", "not shares of the picture", "outside the picture", "no hypothesis"):
        assert log.count(flaw) == 1, log


def test_very_many_boxes_are_refused(still, tmp_path):
    boxes = [box({"red cube": 0.5}, 10 + at % 200, 100, 5, 5) for at in range(300)]
    episode = still(each_frame(boxes, frames=[0]), seconds=0.1)
    assert_refused(episode.run(write_bag(tmp_path / "bag", episode.records), *TOPIC), "over 100 objects")


def test_a_fast_detector_serves_the_frames_between_the_strides_too(still, ground):
    period = SECOND // 30
    messages = [published(START + at * period, [box({"red cube": 0.9}, at + 0.5, 9, 9, 9)]) for at in range(25)]
    windows, _ = ground(still(messages, seconds=0.82, period=period))
    assert [found[0].col for _, found in sorted(views_of(windows).items())] == list(range(0, 25, 2))


def test_a_frame_with_no_message_is_a_gap_and_hides_nothing(still, ground):
    windows, log = ground(still(each_frame([CUBE], frames=range(3))))
    assert missing(windows) == [0, 2, 4]
    assert repr(windows[-1].tracks) == repr(windows[1].tracks) != "[]"
    assert log.count("has no message for the frame") == 1


def test_an_empty_message_says_that_nothing_is_there(still, ground):
    windows, _ = ground(still(each_frame([CUBE], frames=range(3)) + each_frame([], frames=range(3, 9))))
    assert missing(windows) == [0, 0, 0]
    assert [len(view.detections) for view in windows[-1].views] == [0] * 5


def test_a_slower_detector_serves_each_sampled_frame_with_its_nearest_message(still, ground):
    """The camera has 30 Hz, and the detector takes every fifth image. Each box's column is its image's number."""
    period = SECOND // 30
    messages = [published(START + at * period, [box({"red cube": 0.9}, at + 0.5, 9, 9, 9)]) for at in range(2, 55, 5)]
    windows, _ = ground(still(messages, seconds=1.62, period=period))
    columns = [found[0].col for _, found in sorted(views_of(windows).items())]
    assert (columns, missing(windows)) == ([2, 7, 12, 17, 22, 32, 37, 42, 47], [0, 0, 0])


def test_a_message_serves_one_frame_but_the_first_frame_may_borrow(still, ground):
    between = published(START + 6 * STRIDE + STRIDE // 2, [CUBE])
    windows, _ = ground(still([*each_frame([CUBE], frames=[3]), between]))
    assert sorted(views_of(windows)) == [START, START + 3 * STRIDE, START + 6 * STRIDE]
    assert len(windows[0].tracks) == 1


@pytest.mark.parametrize(
    ("messages", "seconds"),
    [
        (each_frame([CUBE], frames=range(3)), 25),
        (each_frame([CUBE], frames=range(3), delay=3), 5),
        ([published(START + 3600 * SECOND, [CUBE], delay=-3600)], 2),
    ],
    ids=["stops", "too late", "another clock"],
)
def test_a_topic_that_serves_no_frame_fails_by_name(still, tmp_path, messages, seconds):
    episode = still(messages, seconds=seconds, size=(32, 32))
    run = episode.run(write_bag(tmp_path / "bag", episode.records), *TOPIC)
    assert run.returncode == 2
    assert "no frame has had detections from /detections" in run.stderr
    assert "with that image's stamp" in run.stderr


def test_the_topic_is_found_by_type_or_named(still, tmp_path):
    episode = still(each_frame([CUBE]) + each_frame([], topic="/wrist/detections"))
    bag = write_bag(tmp_path / "two", episode.records)
    assert_refused(episode.run(bag, *TOPIC), "Name one with --detections-topic", "/wrist/detections")
    assert_refused(episode.run(bag, "--detections-topic", DETECTIONS), "add --detector topic")
    assert "red cube" in str(episode.replay(bag, *TOPIC, "--detections-topic", DETECTIONS)[0]["wrote"])
    assert episode.run(bag, "--detector", "color").returncode == 0
    assert_refused(episode.run(write_bag(tmp_path / "none", still([]).records), *TOPIC), "the bag has none")


def test_commands_with_pictures_of_their_own_refuse(tmp_path):
    label = ["detector", "label", ROOT / "config/demo/episode.mcap", "--out", tmp_path / "labels", "--teacher", "topic"]
    for command in (["serve", "--port", 0, *TOPIC], label):
        assert_refused(gamma(*command, "--pack", "robomme"), "the `topic` detector", "name `compact`")


def test_the_live_graph_equals_a_replay_with_late_and_lost_messages(start_graph, outside, tmp_path):
    lost = [it.stamp for it in outside.on(DETECTIONS)[2::9]]
    episode = outside.with_records(it for it in outside.records if it.topic != DETECTIONS or it.stamp not in lost)
    with start_graph(detector="topic", detections_timeout=30) as (graph, client):
        heard = client.listen(Window, "gamma/window")
        result = client.run(episode).result.episode
        assert result.outcome == Episode.OUTCOME_COMPLETED, result.reason
        wait_for(lambda: len(heard) >= result.ticks, "the last window")

    lived = graph.bag_folder / result.id
    assert audit(lived)["divergence"] is None
    replayed = Run.read(record(episode, tmp_path / "replayed", *TOPIC)).on("window")[: result.ticks]
    windows = Run.read(lived).on("window")[: result.ticks]
    assert any(missing(windows))
    assert [repr((it.views, it.tracks, it.gaps)) for it in windows] == [
        repr((it.views, it.tracks, it.gaps)) for it in replayed
    ]


def test_a_played_bag_gives_the_live_graph_its_detections(start_graph, outside, tmp_path):
    bag = write_bag(tmp_path / "bag", outside.records)
    with start_graph(detector="topic", detections_timeout=30) as (graph, _):
        flags = ["--namespace", graph.namespace, "--rate", 4, "--detections-topic", DETECTIONS]
        run = gamma("play", bag, *outside.flags(), *flags)
    assert (run.returncode, " completed: " in run.stdout) == (0, True), run.stdout + run.stderr


def test_a_live_topic_that_stays_silent_ends_the_episode_by_name(start_graph, still):
    episode = still([], seconds=20, size=(32, 32))
    with start_graph(detector="topic", detections_topic="yolo/boxes", camera_timeout=15) as (_, client):
        goal = client.begin(episode)
        client.play(episode.records, rate=8)
        reason = result_of(goal.get_result_async()).result.episode.reason
    assert "no frame has had detections from yolo/boxes for 15 s: no message has come" in reason

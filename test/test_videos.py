"""A video, as phones and converters save it, wherever a bag is read."""

import json
import os
import re
import shutil
import subprocess

import pytest

from rig.episodes import assert_refused, gamma, pixels_of
from rig.scene import RATE, cups
from rig.videos import ffmpeg, write_video

EPISODE = cups("", repeats=1)
LOSSLESS = ["-c:v", "libx264rgb", "-qp", 0, "-preset", "ultrafast"]


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    pictures = (pixels_of(record.message) for record in EPISODE.records)
    return write_video(tmp_path_factory.mktemp("video") / "clean.mkv", pictures, RATE)


@pytest.fixture
def replay(cups_pack):
    return lambda path, *flags: gamma("replay", path, "--pack", cups_pack, "--json", *EPISODE.flags(), *flags)


def ticks_of(run):
    assert run.returncode == 0, run.stderr
    return [json.loads(line) for line in run.stdout.splitlines()]


def subgoals(run):
    """When each subgoal began, and its point."""
    firsts = {tick["plan_step"]: tick for tick in reversed(ticks_of(run)) if tick["subgoal"]}
    return [(tick["time"], list(map(int, re.findall(r"\d+", tick["subgoal"])))) for tick in firsts.values()]


def near(expected):
    """A codec may move an edge by a pixel."""
    assert len(expected) == 4
    return [(time, pytest.approx(point, abs=1)) for time, point in expected]


def test_a_video_gives_the_ticks_of_a_bag_of_the_same_frames(video, replay, cups_pack, tmp_path):
    of_bag = cups(str(cups_pack), repeats=1).replay(tmp_path / "bag")
    assert ticks_of(replay(video)) == of_bag
    assert of_bag[-1]["subgoal"] == "all tasks completed"


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("a.mp4", ["-pix_fmt", "yuv420p", "-preset", "ultrafast"]),
        (
            "IMG 0001.MOV",
            ["-c:v", "libx265", "-x265-params", "log-level=none", "-pix_fmt", "yuv420p10le", "-preset", 0],
        ),
        ("-a:b.webm", ["-c:v", "libvpx", "-deadline", "realtime", "-b:v", "2M", "-live", 1]),
        ("a.gif", []),
        ("anamorphic.mkv", ["-vf", "scale=480:480,setsar=4/3", *LOSSLESS]),
        ("late_start.mkv", ["-output_ts_offset", 7, *LOSSLESS]),
    ],
)
def test_each_container_and_codec_tells_the_same_story(video, replay, tmp_path, name, flags):
    assert subgoals(replay(ffmpeg("-i", video, *flags, tmp_path / name))) == near(subgoals(replay(video)))


def test_a_phone_that_was_held_sideways_is_turned_upright(video, replay, tmp_path):
    sideways = ffmpeg("-i", video, "-vf", "transpose=cclock", *LOSSLESS, tmp_path / "phone.mp4")
    # The track header's matrix, as a phone writes it for a quarter turn clockwise.
    data, one = sideways.read_bytes(), 1 << 16
    matrix = data.rindex(b"tkhd") + 44
    turn = b"".join(it.to_bytes(4, "big", signed=True) for it in (0, one, 0, -one, 0, 0))
    sideways.write_bytes(data[:matrix] + turn + data[matrix + len(turn) :])
    assert replay(sideways).stdout == replay(video).stdout != ""


@pytest.mark.parametrize("name", ["variable.mp4", "variable.mkv"])
def test_a_frame_that_is_shown_for_longer_lasts_longer(video, replay, tmp_path, name):
    # The scene stands still for its first two seconds, and only their first frame is kept.
    variable = ffmpeg("-i", video, "-vf", r"select=not(between(n\,1\,19))", "-vsync", "vfr", *LOSSLESS, tmp_path / name)
    assert subgoals(replay(variable)) == near(subgoals(replay(video)))


def test_a_video_that_plays_too_fast_is_told_in_real_seconds(video, replay, tmp_path):
    fast = write_video(tmp_path / "fast.mp4", (pixels_of(record.message) for record in EPISODE.records), 5 * RATE)
    assert replay(fast, "--speed", 5).stdout == replay(video).stdout != ""


def test_the_other_commands_take_a_video_too(video, replay, cups_pack, tmp_path):
    assert gamma("pack", "check", cups_pack, video, *EPISODE.flags()).returncode == 0
    labelled = gamma(
        "detector", "label", video, "--speed", 2, "--every", 1, "--pack", cups_pack, "--out", tmp_path / "l"
    )
    assert f"in {2 * len(EPISODE.records) // RATE} frames" in labelled.stdout, labelled.stderr
    replay(video, "--out", tmp_path / "run")
    assert gamma("audit", tmp_path / "run").returncode == 0
    assert_refused(gamma("audit", video), "no record of gamma's")


def test_a_video_is_played_into_a_live_graph(video, cups_pack, start_graph):
    with start_graph(pack=str(cups_pack)) as (graph, _):
        run = gamma("play", video, "--namespace", graph.namespace, "--rate", 2, *EPISODE.flags())
    assert "all tasks completed" in run.stdout, run.stdout + run.stderr


def test_pack_check_fails_where_more_are_seen_than_the_pack_counts(video, cups_pack):
    def check(cup, area=""):
        file.write_text(area + text.replace("role: cover", f"role: cover\n    count: {cup}"))
        return gamma("pack", "check", cups_pack, video, *EPISODE.flags())

    text = (file := cups_pack / "pack.yaml").read_text()
    assert check(2).returncode == 0
    too_many = check(1)
    assert too_many.returncode == 1
    assert "2 would be tracked at 0.1 s, and the pack's count is 1" in too_many.stdout
    assert "would be tracked" not in check(1, "work_area: [[0, 0], [0, 60], [255, 60], [255, 0]]\n").stdout


def test_a_video_that_is_cut_short_is_read_up_to_the_cut_with_a_warning(video, replay, tmp_path):
    (cut := tmp_path / "cut.mkv").write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    run = replay(cut)
    assert "cut short or damaged" in run.stderr
    assert 0 < len(ticks_of(run)) < len(ticks_of(replay(video)))


def test_what_is_no_video_is_refused(video, replay, tmp_path):
    whole = ffmpeg("-i", video, "-t", 1, tmp_path / "whole.mp4").read_bytes()
    playlist = f"ffconcat version 1.0\nfile {shutil.copy(video, tmp_path / 'other.mkv').name}\n"
    for content in (b"", b"hello", whole[: len(whole) // 2], playlist.encode()):
        (tmp_path / "bad.mp4").write_bytes(content)
        assert_refused(replay(tmp_path / "bad.mp4"), "bad.mp4", "no video")
    assert_refused(replay(ffmpeg("-f", "lavfi", "-i", "sine=d=1", tmp_path / "sound.mp4")), "holds no pictures")
    assert_refused(replay(tmp_path / "missing.mp4"), "missing.mp4", "No such file")


def test_a_video_past_a_limit_is_refused(replay, tmp_path):
    wide = ffmpeg("-f", "lavfi", "-i", "color=s=8200x16:d=0.1", tmp_path / "wide.mkv")
    assert_refused(replay(wide), "8200 pixels across", "8192")
    long = ffmpeg("-f", "lavfi", "-i", "color=s=16x16:r=1/60:d=1800", tmp_path / "long.mkv")
    assert_refused(replay(long, "--speed", 50), "over 12 hours")


@pytest.mark.parametrize("speed", ["0", "-2", "nan", "1e9", "fast"])
def test_a_speed_that_is_none_is_refused(video, replay, speed):
    assert_refused(replay(video, "--speed", speed), "--speed", "from 0.05 to 50")


def test_a_bag_has_no_speed(replay, tmp_path):
    assert_refused(replay(tmp_path, "--speed", 2), "--speed is for a video")


def test_a_machine_with_no_ffmpeg_is_told_so(video, cups_pack):
    command = [shutil.which("gamma"), "replay", video, "--pack", cups_pack, *EPISODE.flags()]
    run = subprocess.run(command, env=os.environ | {"PATH": ""}, capture_output=True, text=True, check=False)
    assert_refused(run, "install ffmpeg")

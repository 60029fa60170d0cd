"""`gamma teach --marks`, with SAM 2.1's published weights at a small size, on our simulated table."""

import json
import re
import shutil
import socket
import subprocess

import pytest
import yaml

from rig.episodes import CAMERA, SECOND, Record, assert_refused, gamma, raw, write_bag
from rig.scene import Scene
from rig.videos import QUICKLY, TABLETOP, TABLETOP_MARKS, TABLETOP_TASK, ffmpeg, write_marks

CUBE = TABLETOP_MARKS[0]


def teach(pack, marks, *flags, sources=(TABLETOP,)):
    file = write_marks(pack.with_suffix(".json"), marks)
    return gamma("teach", *sources, "--out", pack, "--marks", file, *QUICKLY, *flags)


def read_pack(pack):
    return yaml.safe_load((pack / "pack.yaml").read_text())


def masks_of(pack):
    return {path: path.stat().st_mtime_ns for path in pack.glob("teach/*/masks/*/*.png")}


def test_a_run_that_is_killed_twice_goes_on_and_makes_a_pack_that_runs(tmp_path):
    def run_until(words):
        with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as process:
            assert any(words in line for line in process.stderr)
            process.kill()

    pack = tmp_path / "pack"
    command = ["gamma", "teach", TABLETOP, "--out", pack, "--marks", TABLETOP.with_suffix(".json"), *QUICKLY]
    command += ["--steps", 600]
    run_until("following: 30 of")
    first_masks = masks_of(pack)
    run_until("training: 120 of")
    assert not (pack / "pack.yaml").exists()
    run = gamma(*command[1:])
    assert run.returncode == 0, run.stderr
    assert re.search(r"going on from step \d00", run.stderr)
    assert "following" not in run.stderr
    assert len(first_masks) >= 30
    assert first_masks.items() <= masks_of(pack).items()

    rows = re.findall(r"^(.+?) +\d+ +([\d.]+) +([\d.]+)$", run.stdout, re.M)
    assert [name for name, *_ in rows] == ["blue cube", "plate", "red cube", "tray", "all"]
    assert min(map(float, rows[-1][1:])) >= 0.8, run.stdout
    checked = gamma("pack", "check", pack, TABLETOP, "--instruction", TABLETOP_TASK)
    assert checked.returncode == 0, checked.stdout
    never = gamma("pack", "check", pack, TABLETOP, "--instruction", "pick up the red cube")
    assert never.returncode == 1, never.stdout


def test_teaching_again_adds_a_bag_and_its_things_and_keeps_what_the_user_wrote(tmp_path):
    pack, video = tmp_path / "pack", shutil.copy(TABLETOP, tmp_path)
    area = {"work_area": [[0, 0], [480, 0], [0, 270]]}
    assert teach(pack, [CUBE | {"count": 1}, area], "--steps", 1, sources=[video]).returncode == 0
    first = read_pack(pack)
    assert (first["work_area"], first["classes"]) == (
        [[28, -1], [28, 128], [100, -1]],
        {"blue cube": {"role": "object", "count": 1}},
    )
    edited = "# Mine.\n" + (pack / "pack.yaml").read_text() + "sets: {mine: [blue cube]}\n"
    (pack / "pack.yaml").write_text(edited)
    (tmp_path / TABLETOP.name).unlink()
    old_masks, old_weights = masks_of(pack), (pack / "compact.safetensors").read_bytes()

    # The green block is taken away after a second.
    scene, records = Scene(), []
    for frame in range(8):
        stamp = 50 * SECOND + frame * SECOND // 4
        records.append(Record(stamp, CAMERA, raw(stamp, scene.draw())))
        if frame == 3:
            del scene.places["green"]
    odd_name = '- {a}: "b" #<i>é'
    marks = [
        {"name": odd_name, "role": "object", "time": 0.5, "box": [160, 140, 200, 180]},
        {"name": "  the\u00a0 hand ", "role": "hand", "time": 0, "box": [385, 125, 455, 195], "person": True},
    ]
    run = teach(pack, marks, "--steps", 1, sources=[write_bag(tmp_path / "bag", records)])
    assert run.returncode == 0, run.stderr
    assert f"loses `{odd_name}` (thing 1) at 1.0 s of bag, and does not find it again" in run.stderr

    second = read_pack(pack)
    assert list(second["classes"]) == ["blue cube", odd_name, "the hand"]
    assert second["classes"]["the hand"] == {"role": "hand", "person": True}
    assert (second["work_area"], second["classes"]["blue cube"]["count"]) == (first["work_area"], 1)
    assert second["sets"] == {"mine": ["blue cube"]}
    assert (pack / "teach/earlier/1_pack.yaml").read_text() == edited
    assert (pack / "teach/earlier/1_compact.safetensors").read_bytes() == old_weights
    assert "`blue cube` is not well learnt" in run.stderr
    assert old_masks.items() <= masks_of(pack).items()
    assert gamma("pack", "check", pack, "--instruction", f"put the {odd_name} on the blue cube").returncode == 0

    saved = json.loads((pack / "teach/marks.json").read_text())
    assert [mark["source"] for mark in saved] == [TABLETOP.name, "bag", "bag", TABLETOP.name]
    again = gamma("teach", "--out", pack, "--marks", pack / "teach/marks.json", "--sam2-size", 256, "--steps", 1)
    assert (again.returncode, read_pack(pack)) == (0, second), again.stderr


def test_a_stored_lesson_of_format_1_is_taught_again_with_all_that_it_holds(tmp_path):
    pack = shutil.copytree(TABLETOP.with_name("teach_format_1"), tmp_path / "pack")
    saved = json.loads((pack / "teach/marks.json").read_text())
    run = gamma("teach", "--out", pack, "--marks", pack / "teach/marks.json", "--steps", 1)
    assert run.returncode == 0, run.stderr
    assert "following" not in run.stderr
    assert json.loads((pack / "teach/marks.json").read_text()) == saved
    assert read_pack(pack)["classes"] == {"blue cube": {"role": "object", "count": 1}, "plate": {"role": "fixture"}}
    assert len(read_pack(pack)["work_area"]) == 3

    more = gamma("teach", TABLETOP, "--out", pack, "--marks", pack / "teach/marks.json", "--frames", 5, "--steps", 1)
    assert "following: 9 of 9 masks" in more.stderr

    index = json.loads((pack / "teach/recordings.json").read_text())
    (pack / "teach/recordings.json").write_text(json.dumps(index | {"version": 2}))
    assert_refused(gamma("teach", "--out", pack), "has format 2, and this gamma reads 1")


@pytest.mark.parametrize(
    ("marks", "causes"),
    [
        ([CUBE | {"box": [400, 100, 481, 140]}], ["`blue cube`", "outside the picture", "480x270"]),
        ([CUBE | {"box": [-1, 100, 40, 140]}], ["outside the picture"]),
        ([CUBE | {"box": [121, 103, 34, 36]}], ["left, top, right and bottom"]),
        ([CUBE | {"box": [0.25, 0.38, 0.32, 0.51]}], ["in pixels"]),
        ([CUBE | {"time": 11.5}], ["past the end of tabletop.mp4", "11.40 s"]),
        ([CUBE | {"time": -1}], ["before the start"]),
        ([CUBE, CUBE | {"role": " Cover"}], ["`blue cube` has two roles, object and cover"]),
        ([CUBE | {"person": True}], ["only a hand can be a person's"]),
        ([CUBE | {"count": 1}, CUBE | {"count": 2}], ["two counts"]),
        ([CUBE, CUBE | {"name": "Blue-Cube"}], ["cannot tell it from `blue cube`"]),
        ([CUBE | {"count": 1}, CUBE], ["a count of 1, and 2 are marked"]),
        ([CUBE, {"work_area": [[300, 10], [470, 10], [470, 100]]}], ["every marked thing is outside the work area"]),
        ([CUBE | {"role": "toy"}], ["mark 1", "`toy`", "`fixture`"]),
        ([CUBE | {"name": " ?"}], ["a letter or a digit"]),
        ([CUBE | {"name": "verb.thing"}], ["`verb.thing` is a class"]),
        ([CUBE | {"box": None}], ["no box at any time"]),
        ([CUBE | {"thing": 1}] * 2, ["two marks at that time"]),
        ([CUBE | {"source": "tabletop.mov"}], ["did you mean `tabletop.mp4`"]),
        ([{"name": "cube", "role": "object", "time": 0}], ["missing field `box`"]),
        ([CUBE] * 33, ["33 things, and the limit is 32"]),
        ([CUBE, {"work_area": [[0, 0], [9, 9]]}], ["needs 3 or more"]),
        ([], ["holds no mark"]),
        ({"marks": [CUBE]}, ["no JSON list"]),
    ],
)
def test_bad_marks_are_refused_and_nothing_is_made(tmp_path, marks, causes):
    assert_refused(teach(tmp_path / "pack", marks), *causes)
    assert not (tmp_path / "pack").exists()


def test_a_source_that_cannot_be_taught_from_is_refused(tmp_path):
    for name in ("notes.mp4", "notes.txt"):
        (tmp_path / name).write_text("hello")
        assert_refused(teach(tmp_path / "pack", [CUBE], sources=[tmp_path / name]), name, "no video")
    long = ffmpeg("-f", "lavfi", "-i", "color=s=16x16:r=1/60:d=1500", tmp_path / "long.mkv")
    assert_refused(teach(tmp_path / "pack", [CUBE], sources=[long]), "over 20 minutes")
    other = ffmpeg("-i", TABLETOP, "-t", 1, tmp_path / "other.mp4")
    assert_refused(teach(tmp_path / "pack", [CUBE], sources=[TABLETOP, other]), "give each mark a `source`")
    assert_refused(teach(tmp_path / "pack", [CUBE], sources=[]), "name a video or a bag")
    assert not (tmp_path / "pack").exists()


def test_an_output_that_is_no_pack_is_left_as_it_is(tmp_path, cups_pack):
    (folder := tmp_path / "photos").mkdir()
    (folder / "me.jpg").touch()
    assert_refused(teach(folder, [CUBE]), "is no pack")
    assert_refused(teach(folder / "me.jpg", [CUBE]), "is a file, and no pack")
    (folder / "pack.yaml").write_text("name: something else")
    assert_refused(teach(folder, [CUBE]), "is no pack")
    assert_refused(teach(cups_pack, [CUBE]), "`red block`, `green block`, `plate`, `cup` have no mark")
    assert not (folder / "teach").exists()
    assert not (cups_pack / "teach").exists()


def test_no_network_and_no_cached_model_is_named(tmp_path, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
        assert_refused(teach(tmp_path / "pack", [CUBE]), "facebook/sam2.1-hiera-tiny", "not in the cache")
    assert not (tmp_path / "pack").exists()

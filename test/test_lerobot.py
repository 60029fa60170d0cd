"""`gamma label`, on data sets that the real lerobot has written. pyarrow reads the copies."""

import json
import shutil
import subprocess
from io import BytesIO

import numpy as np
import PIL.Image
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from labelling.score import score
from rig.episodes import ROOT, assert_refused, gamma
from rig.videos import QUICKLY, write_marks

LATE, EARLY = ROOT / "test/data/lerobot_0_7", ROOT / "test/data/lerobot_0_4"
TRUTHS = json.loads(LATE.with_suffix(".json").read_text())
TABLE, EPISODES = "data/chunk-000/file-000.parquet", "meta/episodes/chunk-000/file-000.parquet"
TASKS, VIDEO = "meta/tasks.parquet", "videos/observation.images.front/chunk-000/file-000.mp4"
FRONT = "observation.images.front"


def label(data_set, copy, *flags):
    return gamma("label", data_set, "--pack", "tabletop", "--out", copy, *flags)


def labels_of(copy):
    return [json.loads(line) for line in (copy / "meta/gamma/episodes.jsonl").read_text().splitlines()]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def edit_info(data_set, change):
    info = json.loads((data_set / "meta/info.json").read_text())
    change(info)
    (data_set / "meta/info.json").write_text(json.dumps(info))


def set_column(file, name, values):
    table = pq.read_table(file)
    kept = table.drop_columns([name]) if name in table.column_names else table
    pq.write_table(kept.append_column(name, pa.array(values)), file)


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    """The copy of four episodes, and the run. No test may change it."""
    folder, before = tmp_path_factory.mktemp("labelled"), contents(LATE)
    run = label(LATE, folder / "copy", "--record", folder / "bags")
    assert run.returncode == 0, run.stderr
    assert contents(LATE) == before
    return folder / "copy", run


@pytest.fixture
def early(tmp_path):
    """One successful episode, to be edited."""
    return shutil.copytree(EARLY, tmp_path / "early")


@pytest.fixture(scope="module")
def early_labels(tmp_path_factory):
    label(EARLY, copy := tmp_path_factory.mktemp("early") / "copy")
    assert [it["outcome"] for it in labels_of(copy)] == ["success"]
    return labels_of(copy)


def test_the_boundaries_are_the_simulators_and_no_failure_is_a_success(labelled):
    copy, run = labelled
    firsts = [row for row in pq.read_table(copy / TABLE).to_pylist() if row["frame_index"] == 0]
    read = [
        {
            "succeeded": row["gamma.succeeded"],
            "changes": [{"time": it["timestamp"], "words": it["content"]} for it in row["language_persistent"]],
        }
        for row in firsts
    ]
    outcomes = [it["outcome"] for it in labels_of(copy)]
    assert outcomes == ["success", "failure", "unsure", "failure"]
    figures = score(TRUTHS, read, outcomes)
    assert (figures["boundaries_within_a_second"], figures["false_successes"]) == (1, 0)
    assert "Unsure of episode 2: every step was completed, but not cleanly" in run.stdout
    assert "1 succeeded, 2 failed, 1 unsure." in run.stdout


def test_the_score_counts_a_late_a_missed_and_a_false_label():
    truth = {"succeeded": False, "boundaries": [{"time": it, "verb": "pick", "is_due": True} for it in (2, 6, 10)]}
    changes = [{"time": it, "words": "pick up"} for it in (0, 2.9, 7.1)]
    figures = score([truth], [{"succeeded": True, "changes": changes}], ["success"])
    assert (figures["boundaries_within_a_second"], figures["false_successes"]) == (1 / 4, 1)


def test_each_frame_has_its_subtask_with_points_and_without_and_all_that_it_had(labelled):
    copy, _ = labelled
    original, table, labels = pq.read_table(LATE / TABLE), pq.read_table(copy / TABLE), labels_of(copy)
    assert table.select(original.column_names).to_pylist() == original.to_pylist()
    features = json.loads((copy / "meta/info.json").read_text())["features"]
    assert list(features) == [FRONT, *table.column_names]
    for row in table.to_pylist():
        subtasks = labels[row["episode_index"]]["subtasks"]
        own = next((it for it in subtasks if it["start_frame"] <= row["frame_index"] < it["end_frame"]), {})
        active = [it for it in row["language_persistent"] if it["timestamp"] <= row["timestamp"]][-1]
        assert (row["gamma.subgoal"], row["gamma.words"]) == (own.get("subgoal", ""), own.get("words", ""))
        assert (active["content"], active["style"], active["role"]) == (row["gamma.words"], "subtask", "assistant")
    assert [it["words"] for it in labels[0]["subtasks"]] == [
        *("pick up the blue cube", "put it on the plate", "pick up the blue cube", "put it in the tray"),
        "all tasks completed",
    ]
    assert labels[0]["subtasks"][0]["subgoal"].startswith("pick up the blue cube at <")
    changed = {str(name) for name, data in contents(LATE).items() if (copy / name).read_bytes() != data}
    assert changed == {TABLE, "meta/info.json"}


def test_a_data_set_of_an_early_lerobot_gets_the_subtasks_that_it_reads(tmp_path):
    assert "lerobot 0.4 and 0.5" in label(EARLY, tmp_path / "copy").stdout
    subtasks = pq.read_table(tmp_path / "copy/meta/subtasks.parquet")
    assert subtasks.schema.pandas_metadata["index_columns"] == ["subtask"]
    table = pq.read_table(tmp_path / "copy" / TABLE)
    assert subtasks["subtask"].take(table["subtask_index"]).to_pylist() == table["gamma.words"].to_pylist()
    assert_refused(label(tmp_path / "copy", tmp_path / "again"), "has labels already")


def test_an_episode_that_is_no_success_can_be_audited(labelled):
    bags = sorted(labelled[0].with_name("bags").iterdir())
    assert [bag.name for bag in bags] == ["episode_000001", "episode_000002", "episode_000003"]
    run = gamma("audit", bags[0], "--json")
    assert run.returncode == 0, run.stderr
    assert "completed: put it on the plate" in run.stdout


def test_the_jobs_of_an_array_and_a_run_that_goes_on_make_the_same_copy(labelled, tmp_path):
    copy = tmp_path / "copy"
    first = label(LATE, copy, "--shard", "0/3")
    assert (first.returncode, "left to other jobs: 2" in first.stdout, copy.exists()) == (0, True, False)
    assert_refused(label(LATE, copy, "--gripper", "none"), "was made with another --gripper")
    command = ["gamma", "label", LATE, "--pack", "tabletop", "--out", copy, "--shard"]
    jobs = [subprocess.Popen([*command, f"{it}/3"], stderr=subprocess.PIPE, text=True) for it in range(3)]
    said = [job.communicate()[1] for job in jobs]
    assert [(job.returncode, it.count("info: episode")) for job, it in zip(jobs, said, strict=True)] == [
        (0, 0),
        (0, 1),
        (0, 1),
    ]
    assert contents(copy) == contents(labelled[0])
    again = label(LATE, copy)
    assert (again.stderr, "1 succeeded" in again.stdout) == ("", True)
    assert [it.name for it in tmp_path.iterdir()] == ["copy"]


def test_episodes_that_share_a_row_group_get_the_same_labels(labelled, tmp_path):
    data_set = shutil.copytree(LATE, tmp_path / "converted")
    pq.write_table(pq.read_table(LATE / TABLE), data_set / TABLE, row_group_size=200, compression="zstd")
    label(data_set, tmp_path / "copy")
    assert pq.read_table(tmp_path / "copy" / TABLE).to_pylist() == pq.read_table(labelled[0] / TABLE).to_pylist()


def test_pictures_in_the_tables_give_the_same_labels_as_a_video(early, early_labels, tmp_path):
    (video,) = early.glob("videos/*/*/*.mp4")
    decoded = subprocess.check_output(
        ["ffmpeg", "-v", "error", "-i", video, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    )
    pictures = []
    for pixels in np.frombuffer(decoded, np.uint8).reshape(-1, 270, 480, 3):
        PIL.Image.fromarray(pixels).save(png := BytesIO(), "png", compress_level=1)
        pictures.append({"bytes": png.getvalue(), "path": "frame.png"})
    set_column(early / TABLE, FRONT, pictures)
    edit_info(early, lambda info: info["features"][FRONT].update(dtype="image"))
    shutil.rmtree(early / "videos")
    label(early, tmp_path / "copy")
    assert labels_of(tmp_path / "copy") == early_labels


@pytest.mark.parametrize(
    ("names", "robot_type", "closed", "wide", "flags"),
    [
        (["gripper.pos"], "so101_follower", 0, 100, []),
        ({"motors": ["gripper"]}, None, 1, 0, ["--gripper", "gripper=1..0"]),
        (None, None, 0, -0.04, ["--gripper", "observation.state=0..-0.04"]),
    ],
)
def test_a_gripper_in_its_own_unit_gives_the_same_labels(
    early, early_labels, tmp_path, names, robot_type, closed, wide, flags
):
    openings = np.array(pq.read_table(early / TABLE)["observation.state"].to_pylist())[:, 7:].sum(1) / 0.08
    set_column(early / TABLE, "observation.state", (closed + openings * (wide - closed)).astype(np.float32))
    edit_info(early, lambda info: info["features"]["observation.state"].update(shape=[1], names=names))
    edit_info(early, lambda info: info.update(robot_type=robot_type))
    assert "warn" not in label(early, tmp_path / "copy", *flags).stderr
    assert labels_of(tmp_path / "copy") == early_labels
    if flags:
        assert "no known gripper is among the state's numbers" in label(early, tmp_path / "unnamed").stderr


def test_a_pack_with_no_hand_class_takes_its_picks_from_the_fingers(early, tmp_path):
    pack = shutil.copytree(ROOT / "config/packs/tabletop", tmp_path / "pack")
    spec = (pack / "pack.yaml").read_text()
    (pack / "pack.yaml").write_text(
        spec.replace("role: hand, person: true", "role: arm").replace("role: hand", "role: arm")
    )
    assert "1 succeeded" in gamma("label", early, "--pack", pack, "--out", tmp_path / "copy").stdout


def test_a_release_that_pixels_do_not_show_makes_an_episode_unsure_and_no_failure(tmp_path):
    label(LATE, tmp_path / "copy", "--gripper", "none")
    assert [it["outcome"] for it in labels_of(tmp_path / "copy")] == ["unsure", "failure", "unsure", "failure"]


def test_an_episode_that_ends_at_the_last_release_is_unsure_and_no_failure(early, tmp_path):
    frames = round(5 * TRUTHS[0]["boundaries"][-1]["time"]) - 1
    set_column(early / EPISODES, "length", [frames])
    pq.write_table(pq.read_table(early / TABLE).slice(0, frames), early / TABLE)
    assert 'Unsure of episode 0: it ends before "put it in the tray' in label(early, tmp_path / "copy").stdout


def test_an_instruction_that_cannot_be_read_is_named_and_the_rest_are_labelled(tmp_path):
    data_set = shutil.copytree(LATE, tmp_path / "in")
    (first, *_), frames = pq.read_table(LATE / TASKS)["task"].to_pylist(), pq.read_table(LATE / TABLE).to_pylist()
    pq.write_table(pa.table({"task_index": [0, 1], "task": [first, "pick up the tea"]}), data_set / TASKS)
    set_column(data_set / TABLE, "task_index", [[0, 1, it["index"] % 2, 1][it["episode_index"]] for it in frames])
    # lerobot's conversion of pictures to videos leaves this column out.
    pq.write_table(pq.read_table(LATE / EPISODES).drop_columns(["tasks"]), data_set / EPISODES)
    run = label(data_set, tmp_path / "copy")
    assert 'Unsure of episode 1: its instruction "pick up the tea" cannot be read' in run.stdout
    assert "Unsure of episode 2: it has 2 instructions" in run.stdout
    assert "1 succeeded, 0 failed, 3 unsure." in run.stdout


def add_camera(name):
    return lambda info: info["features"].update({f"observation.images.{name}": info["features"][FRONT]})


@pytest.mark.parametrize(
    ("change", "flags", "cause"),
    [
        (lambda info: info.update(codebase_version="v2.1"), [], "it has LeRobot's format v2.1, and gamma reads v3.0"),
        (lambda info: info.update(codebase_version="v4.0"), [], "upgrade gamma"),
        (lambda info: info.update(fps=0), [], "its `fps` is 0"),
        (lambda info: info.update(data_path="../{file_index}.parquet"), [], "outside the data set"),
        (add_camera("side"), [], "with --camera:\n  observation.images.front\n  observation.images.side"),
        (add_camera("wrist"), ["--camera", "top"], "has no camera `top`"),
        (add_camera("wrist"), ["--gripper", "claw=0..1"], "the data set's state has no `claw`"),
        (add_camera("wrist"), ["--instruction", "pick up the tea"], "no episode's instruction can be read"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(early, tmp_path, change, flags, cause):
    edit_info(early, change)
    assert_refused(label(early, tmp_path / "copy", *flags), cause)
    assert [it.name for it in tmp_path.iterdir()] == ["early"]


def test_nothing_is_written_into_the_data_set_or_over_a_folder(early, tmp_path):
    (tmp_path / "link").symlink_to(early)
    for copy in early, early / "copy", tmp_path / "link/new/copy", tmp_path / "new/../early/copy":
        assert_refused(label(early, copy), "is in the data set")
    assert_refused(label(early, tmp_path / "copy", "--record", early / "bags"), "is in the data set")
    assert_refused(label(early, tmp_path / "copy", "--record", tmp_path / "copy/bags"), "is in the copy")
    assert_refused(label(early, tmp_path), "exists")
    early = early.rename(tmp_path / "mine.unfinished")
    assert_refused(label(early, tmp_path / "mine"), "mine.unfinished exists, and is not gamma's")
    assert contents(early) == contents(EARLY)


def test_a_missing_video_stops_the_run_which_goes_on_once_it_is_there(early, early_labels, tmp_path):
    (early / "videos").rename(tmp_path / "videos")
    assert_refused(label(early, tmp_path / "copy"), "episode 0: cannot read", "file-000.mp4")
    assert not (tmp_path / "copy").exists()
    (tmp_path / "videos").rename(early / "videos")
    label(early, tmp_path / "copy")
    assert labels_of(tmp_path / "copy") == early_labels


@pytest.mark.parametrize(
    ("file", "damage"),
    [
        (VIDEO, lambda data: data[: len(data) // 2] + bytes(20_000) + data[len(data) // 2 + 20_000 :]),
        (VIDEO, lambda data: data[: len(data) // 2]),
        (VIDEO, lambda _: b"version https://git-lfs.github.com/spec/v1\n"),
        (TABLE, lambda data: data[:-100]),
    ],
    ids=["a hole", "cut", "a pointer", "a cut table"],
)
def test_a_damaged_file_is_named_and_gives_no_label_until_it_is_mended(early, early_labels, tmp_path, file, damage):
    (early / file).write_bytes(damage((EARLY / file).read_bytes()))
    assert_refused(label(early, tmp_path / "copy"), file)
    shutil.copy(EARLY / file, early / file)
    label(early, tmp_path / "copy")
    assert labels_of(tmp_path / "copy") == early_labels


def test_names_in_groups_keep_their_order(early, early_labels, tmp_path):
    names = json.loads((early / "meta/info.json").read_text())["features"]["observation.state"]["names"]
    groups = {"joints": names[:7], "fingers": names[7:]}
    edit_info(early, lambda info: info["features"]["observation.state"].update(names=groups))
    label(early, tmp_path / "copy")
    assert labels_of(tmp_path / "copy") == early_labels
    copied = json.loads((tmp_path / "copy/meta/info.json").read_text())["features"]["observation.state"]["names"]
    assert list(copied.items()) == list(groups.items())


def test_teach_takes_an_episode_of_a_data_set(tmp_path):
    marks = write_marks(tmp_path / "marks.json", [it for it in TRUTHS[1]["marks"] if it["name"] == "green cube"])
    teach = ["teach", LATE, "--marks", marks, "--out", tmp_path / "pack", *QUICKLY, "--steps", 1]
    assert_refused(gamma(*teach, "--episodes", 4), "has no episode 4")
    assert_refused(gamma(*teach, "--camera", "top"), "has no camera `top`")
    run = gamma(*teach, "--episodes", 1)
    assert run.returncode == 0, run.stderr
    (recording,) = json.loads((tmp_path / "pack/teach/recordings.json").read_text())["recordings"]
    assert (recording["name"], recording["seconds"]) == ("episode_1", pytest.approx(TRUTHS[1]["seconds"], abs=0.15))

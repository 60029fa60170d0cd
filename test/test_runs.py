"""`gamma runs`, and `gamma mark` with no graph."""

import fcntl
import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from rig.episodes import assert_refused, gamma
from rig.records import Run, audit
from rig.runs import RELEASE, day, first_file, names, runs

LIVE = ["setbacks", "impossible_time", "timed", "baton"]


@pytest.fixture
def bags(tmp_path):
    return day(tmp_path / "bags")


def by_name(folder):
    return {Path(run["bag"]).name: run for run in runs(folder)}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def prune(*arguments, typed=""):
    return subprocess.run(["gamma", "runs", *arguments, "--prune"], input=typed, capture_output=True, text=True)


@contextmanager
def being_recorded(bag):
    """As a recorder locks it."""
    folder = os.open(bag, os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    yield
    os.close(folder)


def test_each_bag_is_listed_as_what_it_is_and_none_is_changed(bags):
    before = contents(bags)
    listed = by_name(bags)
    assert {name: (it["outcome"], it["succeeded"]) for name, it in listed.items()} == {
        "setbacks": ("completed", True),
        "impossible_time": ("canceled", False),
        "timed": ("failed", False),
        "baton": ("completed", True),
        "truncated": ("damaged", None),
        "garbage": ("damaged", None),
        "killed": ("unfinished", None),
        "newer": ("newer", None),
        "camera.mcap": ("foreign", None),
    }
    assert list(listed)[:4] == LIVE
    timed = listed["timed"]
    assert (timed["episode"], timed["started"]) == ("20261230T112105Z_b8b100", "2026-12-30T11:21:05Z")
    assert (timed["instruction"], timed["mark"]["succeeded"]) == ("catch the block on its second pass", False)
    assert timed["seconds"] == audit(bags / "timed")["seconds"]
    assert listed["killed"]["seconds"] == audit(bags / "killed")["seconds"] > 0
    assert "upgrade gamma" in listed["newer"]["reason"]
    assert "9 listed: 2 succeeded, 2 did not, 5 not known" in gamma("runs", bags).stdout
    assert contents(bags) == before


def test_the_default_folder_is_the_recorders_and_may_be_missing(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    assert runs() == []
    shutil.copytree(RELEASE / "timed", tmp_path / "gamma/bags/timed")
    assert names() == names(tmp_path / "gamma/bags/timed") == ["timed"]
    assert_refused(gamma("runs", tmp_path / "bagz"), "cannot list", "bagz")


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--failed"], ["impossible_time", "timed"]),
        (["--succeeded", "--unmarked"], ["baton"]),
        (["--outcome", "canceled,foreign"], ["impossible_time", "camera.mcap"]),
        (["--instruction", " OPEN the door"], ["baton"]),
        (["--policy", "127.0.0.1"], ["baton"]),
        (["--episode", "20261230T112105Z_b8b100", "--episode", "bags/baton/"], ["timed", "baton"]),
        (["--since", "2026-12-30T11:21:00Z", "--before", "2026-12-30T11:21:10Z"], ["timed"]),
        (["--since", "2026-12-30 06:21", "--before", "2026-12-30 06:22"], ["timed", "baton"]),
        (["--failed", "--last", "1"], ["timed"]),
        (["--since", "2h", "--outcome", "foreign"], ["camera.mcap"]),
        (["--before", "2h", "--outcome", "foreign"], []),
    ],
)
def test_filters(bags, monkeypatch, flags, expected):
    monkeypatch.setenv("TZ", "EST5")
    assert names(bags, *flags) == expected


def test_a_time_of_day_is_todays(bags, monkeypatch):
    # In this zone it is between noon and one o'clock.
    monkeypatch.setenv("TZ", f"LOC{time.gmtime().tm_hour - 12:+}")
    assert names(bags, "--outcome", "foreign", "--since", "11:30", "--before", "14:00:00") == ["camera.mcap"]


def test_a_time_that_is_not_understood_is_refused(bags):
    assert_refused(gamma("runs", bags, "--before", "30/12/2026", "--prune", "--yes"), "2027-01-31")


def test_a_mark_decides_and_the_last_one_stands(bags):
    for outcome, note in [("success", "lucky"), ("failure", "--wrong can\x1b[2J")]:
        marked = gamma("mark", outcome, "--note", note, "--folder", bags, "--episode", "20261230T112126Z_c3da80")
        assert marked.returncode == 0, marked.stderr
    baton, audited = by_name(bags)["baton"], audit(bags / "baton")
    assert (baton["outcome"], baton["succeeded"], baton["mark"]["note"]) == ("completed", False, "--wrong can\x1b[2J")
    assert (audited["divergence"], audited["succeeded"], audited["mark"]) == (None, False, baton["mark"])


def test_with_the_graph_down_the_last_run_is_marked(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    for name in ("timed", "baton", "setbacks", "lies"):
        shutil.copytree(RELEASE / name, tmp_path / "gamma/bags" / name)
    marked = gamma("mark", "failure", "--namespace", "/nobody")
    assert (marked.returncode, "open the door" in marked.stdout) == (0, True), marked.stderr
    assert names("--failed") == ["timed", "baton"]


def test_a_run_whose_recorder_was_killed_can_be_marked(bags):
    ticks = audit(bags / "killed")["ticks"]
    assert gamma("mark", "failure", "--episode", bags / "killed").returncode == 0
    assert (by_name(bags)["killed"]["outcome"], by_name(bags)["killed"]["succeeded"]) == ("unfinished", False)
    assert audit(bags / "killed")["ticks"] == ticks


def test_what_cannot_take_a_mark_is_left_as_it_is(bags, recorded):
    Run.read(recorded("button_unmask")).write(bags / "converted", "SQLITE3")
    shutil.copy(bags / "camera.mcap", bags / "baton")
    before = contents(bags)
    for name, cause in [
        ("baton", "move those out"),
        ("camera.mcap", "is foreign"),
        ("newer", "upgrade gamma"),
        ("truncated", "is damaged"),
        ("converted", "no folder that gamma has recorded"),
        ("replay", "give --episode the bag's name"),
        ("nobody", "holds no episode"),
    ]:
        assert_refused(gamma("mark", "success", "--folder", bags, "--episode", name), cause)
    assert_refused(gamma("mark", "success", "--episode", bags / "timed", "--note", "x" * 1001), "shorten it")
    assert contents(bags) == before


def test_tags_are_added_and_removed_and_the_record_stays_whole(bags):
    assert gamma("runs", bags, "--failed", "--add-tag", " dim light ", "--add-tag", "v2").returncode == 0
    assert gamma("runs", bags, "--episode", "timed", "--remove-tag", "v2").returncode == 0
    assert [it["tags"] for it in runs(bags, "--tag", "dim light")] == [["dim light", "v2"], ["dim light"]]
    audited = audit(bags / "timed")
    assert (audited["divergence"], audited["tags"], audited["mark"]["succeeded"]) == (None, ["dim light"], False)
    assert_refused(gamma("runs", bags, "--add-tag", "two\nlines"), "one line")
    partly = gamma("runs", bags, "--outcome", "foreign,canceled", "--add-tag", "x")
    assert (partly.returncode, "camera.mcap keeps its tags" in partly.stderr) == (1, True)
    assert names(bags, "--tag", "x") == ["impossible_time"]


def test_groups_are_compared_by_their_rates_with_intervals(tmp_path):
    # Newcombe (1998), Statistics in Medicine 17, 873: 9 of 10 against 3 of 10 differ by 0.1705 to 0.8090.
    for tag, successes in [("a", 3), ("b", 9)]:
        for number in range(10):
            bag = shutil.copytree(RELEASE / "lies", tmp_path / f"{tag}{number}")
            assert gamma("mark", "success" if number < successes else "failure", "--episode", bag).returncode == 0
        episodes = [flag for number in range(10) for flag in ("--episode", f"{tag}{number}")]
        assert gamma("runs", tmp_path, *episodes, "--add-tag", tag).returncode == 0
    assert gamma("runs", tmp_path, "--add-tag", "both").returncode == 0
    a, b, both = json.loads(gamma("runs", tmp_path, "--compare", "tag", "--json").stdout)
    assert (a["runs"], a["successes"], a["marked"], a["difference"]) == (10, 3, 10, None)
    assert a["rate"] == pytest.approx({"value": 0.3, "low": 0.1078, "high": 0.6032}, abs=1e-4)
    assert b["difference"] == pytest.approx({"value": 0.6, "low": 0.1705, "high": 0.8090}, abs=1e-4)
    assert (both["runs"], both["difference"]) == (20, None)
    assert (
        '"b" against "a": +60 points (+17 to +81). That is more' in gamma("runs", tmp_path, "--compare", "tag").stdout
    )


def test_copies_of_one_episode_count_once(tmp_path):
    for name in ("a", "b", "c"):
        shutil.copytree(RELEASE / "baton", tmp_path / name)
    assert gamma("mark", "failure", "--episode", tmp_path / "b").returncode == 0
    (group,) = json.loads(gamma("runs", tmp_path, "--compare", "day", "--json").stdout)
    assert (group["runs"], group["successes"]) == (1, 0)


def test_a_mark_goes_with_its_run_when_the_files_are_loose_or_one_is_named(tmp_path):
    bag, flat = shutil.copytree(RELEASE / "lies", tmp_path / "bag"), tmp_path / "flat"
    assert gamma("mark", "failure", "--episode", bag).returncode == 0
    flat.mkdir()
    for file in [*bag.glob("*.mcap"), *(RELEASE / "baton").glob("*.mcap")]:
        shutil.copy(file, flat)
    assert [it["succeeded"] for it in runs(flat)] == [True, False]
    assert audit(first_file(bag))["succeeded"] is False
    assert prune(flat, "--yes").returncode == 0
    assert sorted(path.name for path in flat.iterdir()) == ["lies_0.mcap", "lies_1.mcap"]
    assert "only a part of a bag" in prune(first_file(bag), "--yes", "--even", "marked").stdout
    assert names(bag) == ["bag"]


def test_a_damaged_record_vouches_for_no_success_and_keeps_its_mark(tmp_path):
    cut_mark, holed = (shutil.copytree(RELEASE / "baton", tmp_path / name) for name in ("cut_mark", "holed"))
    assert gamma("mark", "failure", "--episode", cut_mark).returncode == 0
    os.truncate(max(cut_mark.glob("*.mcap")), 100)
    with first_file(holed).open("r+b") as file:
        file.seek(first_file(holed).stat().st_size // 2)
        file.write(bytes(200))
    rows = json.loads(gamma("audit", tmp_path, "--json").stdout)["runs"]
    assert [(it["outcome"], it["succeeded"]) for it in rows] == [("damaged", None)] * 2
    assert [audit(bag)["succeeded"] for bag in (cut_mark, holed)] == [None, None]
    assert gamma("mark", "failure", "--episode", holed).returncode == 0
    assert (audit(holed)["succeeded"], audit(holed)["cause"]["kind"]) == (False, "record")


def test_folders_of_other_runs_are_named_and_left_alone(tmp_path):
    shutil.copytree(RELEASE / "baton", tmp_path / "today")
    shutil.copytree(RELEASE / "baton", tmp_path / "keep/baton")
    (tmp_path / "loose").mkdir()
    for name in ("lies", "unguarded"):
        shutil.copy(first_file(RELEASE / name), tmp_path / "loose")
    pruned = prune(tmp_path, "--yes", "--even", "damaged")
    assert ("Deleted: 1." in pruned.stdout, pruned.stderr.count("holds runs of its own")) == (True, 2)
    assert (len(runs(tmp_path / "keep")), len(runs(tmp_path / "loose"))) == (1, 2)


def test_a_run_whose_success_is_not_known_counts_for_no_rate(bags):
    groups = json.loads(gamma("runs", bags, "--instruction", "red block", "--compare", "instruction", "--json").stdout)
    assert [(it["runs"], it["successes"], it["unknown"]) for it in groups] == [(2, 1, 2)]


@pytest.mark.parametrize("typed", ["", "\n", "y\n", "no\n"])
def test_pruning_shows_what_it_would_delete_and_waits_for_a_yes(bags, typed):
    before, run = contents(bags), prune(bags, typed=typed)
    shown = run.stdout.partition("To delete: 2,")[2]
    assert (run.returncode, "impossible_time" in shown, "baton" in shown, "timed" in shown) == (1, True, True, False)
    assert contents(bags) == before


def test_pruning_spares_what_is_marked_running_unread_or_the_users(bags, tmp_path):
    (bags / "baton/reference.jsonl").write_text("the user's")
    (bags / "link").symlink_to(shutil.copytree(RELEASE / "lies", tmp_path / "elsewhere"))
    os.utime(first_file(bags / "killed"), (0, 0))
    with being_recorded(bags / "killed"):
        assert by_name(bags)["killed"]["outcome"] == "running"
        assert prune(bags, typed="yes\n").returncode == 0
    unread = {"camera.mcap", "newer", "link"}
    assert set(names(bags)) == {"setbacks", "timed", "killed", "truncated", "garbage", *unread}
    assert [path.name for path in (bags / "baton").iterdir()] == ["reference.jsonl"]
    assert not (bags / "impossible_time").exists()

    assert prune(bags, "--yes", "--even", "marked,damaged").returncode == 0
    assert (set(names(bags)), (bags / "notes.txt").exists(), first_file(tmp_path / "elsewhere").exists()) == (
        unread,
        True,
        True,
    )


def test_a_bag_whose_recorder_may_be_respawning_is_spared(bags):
    assert "may still be running" in prune(bags, "--yes", "--episode", "killed").stdout
    assert prune(bags, "--yes", "--episode", "killed", "--even", "running").returncode == 0
    assert not (bags / "killed").exists()


def test_a_run_that_is_marked_while_the_question_stands_is_spared(bags):
    command = ["gamma", "runs", bags, "--episode", "baton", "--prune"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as pruning:
        next(line for line in pruning.stdout if "Type yes" in line)
        assert gamma("mark", "success", "--episode", bags / "baton").returncode == 0
        assert "Deleted: 0" in pruning.communicate("yes\n")[0]
    assert "baton" in names(bags)

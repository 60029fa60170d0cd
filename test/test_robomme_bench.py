"""The parts of bench/robomme that need no simulator, and the lying writer."""

import subprocess
import sys

import pytest

from oracle import follows
from rig.episodes import ROOT, recording, subgoal_changes
from table import table, wilson


def test_the_interval_is_wilsons():
    # Newcombe (1998), table I.
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson(0, 20) == pytest.approx((0.0, 0.1611), abs=1e-4)


def test_the_table_has_a_row_a_task_and_a_column_a_source():
    outcomes = [("gamma", "success"), ("gamma", "timeout"), ("oracle", "success")]
    results = [{"task": "BinFill", "source": source, "status": status} for source, status in outcomes]
    assert table(results, ["gamma", "oracle"]).splitlines()[2] == "| BinFill | 1/2 (9 to 91%) | 1/1 (21 to 100%) |"


@pytest.mark.parametrize(
    ("tick", "sentence", "wanted"),
    [(3, "drop at <60, 50>", True), (4, "drop at <50, 50>", False), (2, "drop at <65, 50>", False), (2, "lift", False)],
)
def test_following_allows_one_tick_and_14_px(tick, sentence, wanted):
    episode = {
        "execution_start": 0,
        "subgoals": [{"step": 0, "text": "take"}, {"step": 20, "text": "drop at <50, 50>"}],
    }
    ticks = [{"phase": "execution", "tick": at, "subgoal": "take" if at < tick else sentence} for at in range(6)]
    assert follows(episode, ticks) == wanted


def test_a_folder_that_is_no_checkout_is_named(tmp_path):
    command = [sys.executable, ROOT / "bench/robomme/run.py", "play", tmp_path, tmp_path / "out"]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (run.returncode, "is no checkout of RoboMME" in run.stderr) == (2, True)


def test_lies_are_seeded_and_only_the_harness_keeps_them_from_the_subgoals(tmp_path):
    episode, bag = recording("pick_and_place"), tmp_path / "bag"
    honest, lied = episode.replay(bag), episode.replay(bag, "--lies", 50)
    assert lied == episode.replay(bag, "--lies", 50)
    assert sum(len(tick["raw_answer"].splitlines()) for tick in lied) >= 4
    assert [text for _, text in subgoal_changes(lied)] == [text for _, text in subgoal_changes(honest)]
    unguarded = episode.replay(bag, "--lies", 50, "--without", "defer,correct,reject")
    assert subgoal_changes(unguarded)[1][0] < subgoal_changes(honest)[1][0]

"""The parts of bench/robomme that need no simulator, and the lying writer."""

import importlib
import subprocess
import sys
from itertools import groupby
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pytest

from hard import Disturbance, raised_count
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


def test_a_simulator_that_fails_is_named_and_scores_nothing(tmp_path):
    (tmp_path / "src/robomme/env_metadata").mkdir(parents=True)
    (tmp_path / "src/robomme/robomme_env.py").write_text("raise OSError('no Vulkan device')")
    command = [sys.executable, ROOT / "bench/robomme/run.py", "play", tmp_path, tmp_path / "out", "--episodes", "0"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert (run.returncode, run.stdout, list(tmp_path.glob("out/**/*.*"))) == (2, "", [])
    assert "nothing is scored: BinFill 0, gamma: OSError('no Vulkan device')" in run.stderr


def test_the_board_passes_now_and_then_and_hides_a_place_for_at_most_a_second():
    disturbance = Disturbance("BinFill_val_0")
    minute = np.stack([disturbance.board(step)[0][::51, ::51] for step in range(1200)])
    for place in minute.reshape(1200, -1).T:
        hidden_steps = [len(list(steps)) for is_hidden, steps in groupby(place) if is_hidden]
        assert 4 <= len(hidden_steps) <= 6
        assert 10 <= max(hidden_steps) <= 20


def test_the_light_drifts_slowly_in_brightness_and_tint():
    disturbance = Disturbance("BinFill_val_0")
    gains = np.array([disturbance.light(step) for step in range(1200)])
    assert np.abs(np.diff(gains, axis=0)).max() < 0.01
    assert np.ptp(gains.mean(axis=1)) > 0.4
    assert np.ptp(gains[:, 0] / gains[:, 2]) > 0.1


def test_a_frame_is_painted_by_the_episodes_name_and_the_step_alone():
    frame = np.full((256, 256, 3), 120, np.uint8)
    first, again, other = (Disturbance(name).paint(frame, 40) for name in ["A_val_0", "A_val_0", "A_val_1"])
    assert (np.array_equal(first, again), np.array_equal(first, other)) == (True, False)
    assert (frame == 120).all()


def test_a_task_keeps_the_count_of_eight_whatever_it_draws_and_only_in_the_hard_mode(monkeypatch):
    class PickXtimes:
        def __init__(self):
            self.num_repeats = 2

    monkeypatch.setitem(sys.modules, "robomme.robomme_env.PickXtimes", SimpleNamespace(PickXtimes=PickXtimes))
    with raised_count("PickXtimes"):
        assert PickXtimes().num_repeats == 8
    assert PickXtimes().num_repeats == 2


def test_a_hold_keeps_the_arm_still_and_the_skill_then_goes_on_where_it_was(monkeypatch):
    class Interrupted(BaseException):
        pass

    monkeypatch.setitem(sys.modules, "simulation", SimpleNamespace(Interrupted=Interrupted, Simulation=None))
    planner = importlib.import_module("planner")
    monkeypatch.setattr(planner, "skill_for", lambda _, sentence: sentence)
    simulation, moves = MagicMock(status="ongoing"), []

    def step(move):
        moves.append(move)
        if move == "lift":
            simulation.status = "success"
        if simulation.status != "ongoing" or simulation.interrupts():
            raise Interrupted

    simulation.hold = lambda: step("still")
    simulation.act = lambda _: [step(move) for move in ["open", "close", "lift"]]
    news = iter(["", "pick", None, "", None, "", "pick"])
    planner.follow(simulation, lambda: next(news))
    assert moves == ["still", "open", "close", "still", "still", "still", "lift"]


def test_lies_are_seeded_and_only_the_harness_keeps_them_from_the_subgoals(tmp_path):
    episode, bag = recording("pick_and_place"), tmp_path / "bag"
    honest, lied = episode.replay(bag), episode.replay(bag, "--lies", 50)
    assert lied == episode.replay(bag, "--lies", 50)
    assert sum(len(tick["raw_answer"].splitlines()) for tick in lied) >= 4
    assert [text for _, text in subgoal_changes(lied)] == [text for _, text in subgoal_changes(honest)]
    unguarded = episode.replay(bag, "--lies", 50, "--without", "defer,correct,reject")
    assert subgoal_changes(unguarded)[1][0] < subgoal_changes(honest)[1][0]

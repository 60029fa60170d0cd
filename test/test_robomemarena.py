"""The `robomemarena` pack, and the parts of bench/robomemarena that need no checkout."""

import json
import subprocess
import sys
from contextlib import ExitStack, closing
from itertools import groupby

import numpy as np
import pytest

from rig.episodes import ROOT, gamma
from robomemarena.executor import Executor, openpi_policy
from robomemarena.judge import Judge
from robomemarena.labels import count_on
from robomemarena.senses import FRONT, Senses
from robomemarena.table import best_of
from robomemarena.tasks import TASKS, task_for
from robomemarena.things import Box
from tabletop.server import PolicyServer

# It stands in for the benchmark's Python: each episode is won, unless its seed's scene is broken.
PYTHON = """#!/bin/sh
[ "$1" = -c ] && exit
for it; do case $it in --result=*) result=${it#--result=} ;; --seed=*) seed=${it#--seed=} ;; esac; done
echo "$seed" >> "$0.calls"
[ -e "$0.broken.$seed" ] && echo "not scored: there is no basket.png" && exit 2
echo '{"steps": 9, "strict": {"task": 1, "stage": 1}, "own": {"task": 0, "stage": 1}}' > "$result"
[ ! -e "$0.stands" ] || sed -i 's/: [19]/: 0/g' "$result"
[ ! -e "$0.refuses" ] || { cat "$0.refuses"; exit 2; }
"""


@pytest.mark.parametrize("number", TASKS)
def test_the_pack_knows_each_instruction(number):
    run = gamma("plan", "--pack", "robomemarena", TASKS[number].instruction)
    assert (run.returncode, "not verified" in run.stdout) == (0, False), run.stdout + run.stderr


@pytest.mark.parametrize("number", sorted(set(TASKS) - {4, 5}))
def test_each_plan_has_the_subtasks_that_truly_do_its_task(number, tmp_path):
    # With no scene, no drawer is seen full or empty. The simulator ends at once, after the plan has been printed.
    task = TASKS[number]
    place = ["--pack", "robomemarena", "--robot", "panda", "--file", tmp_path / "baton.sqlite"]
    run = gamma("baton", "explore", task.instruction, *place, "--", "true")
    assert run.stdout.splitlines()[0] == f"Its steps: {', then '.join(task.steps)}"


@pytest.mark.parametrize(("number", "ending"), [(4, task_for(4, "middle drawer").steps[6:]), (5, ["open top drawer"])])
def test_the_drawer_is_chosen_by_what_the_camera_saw_in_it(number, ending, tmp_path):
    flags = ["--pack", "robomemarena", "--instruction", TASKS[number].instruction, "--json", "--out", tmp_path / "bag"]
    run = gamma("replay", ROOT / "test/data/search_drawers.mcap", *flags)
    subgoals = [it for it, _ in groupby(json.loads(line)["subgoal"] for line in run.stdout.splitlines())]
    assert subgoals == TASKS[number].steps[:6] + ending + ["all tasks completed"] * (number == 4)
    assert gamma("audit", tmp_path / "bag").returncode == 0


@pytest.fixture
def arena(tmp_path):
    for part in ("bddl/1_task.bddl", "libero_fork/libero/assets/none", "scripts/eval_tasks2_26.py"):
        file = tmp_path / "evaluation_benchmark" / part
        file.parent.mkdir(parents=True)
        file.touch()
    (tmp_path / "python").write_text(PYTHON)
    (tmp_path / "python").chmod(0o755)

    def run(*flags, checkout=tmp_path):
        fixed = ["--python", tmp_path / "python", "--out", tmp_path / "out", "--methods", "gamma", "--tasks", "1"]
        command = [sys.executable, "-m", "robomemarena.run", checkout, *fixed, "--episodes", "3", *flags]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    return run


def test_what_is_missing_is_named_before_any_episode(arena, tmp_path):
    for run, cause in [
        (arena(checkout=tmp_path / "typo"), "typo is no checkout of RoboMemArena"),
        (arena("--tasks", "1", "2"), "has no file for task 2"),
        (arena("--python", tmp_path / "nowhere"), "nowhere"),
    ]:
        assert (run.returncode, cause in run.stderr) == (2, True), run.stderr
    assert not (tmp_path / "python.calls").exists()


def test_a_broken_scene_is_no_failure_and_a_second_run_does_only_what_is_left(arena, tmp_path):
    (tmp_path / "python.broken.52").touch()
    first = arena()
    assert (first.returncode, first.stdout) == (2, "")
    assert "nothing is scored: gamma_1_52_top: there is no basket.png" in first.stderr

    (tmp_path / "python.broken.52").unlink()
    second = arena()
    assert (second.returncode, json.loads(second.stdout.splitlines()[-1])["gamma"]["all"]["episodes"]) == (0, 3)
    assert sorted((tmp_path / "python.calls").read_text().split()) == ["51", "52", "52", "53"]
    assert "name another --out" in arena("--rows", "240").stderr


def test_an_episode_that_the_method_gives_up_midway_is_scored(arena, tmp_path):
    (tmp_path / "python.refuses").touch()
    figures = json.loads(arena().stdout.splitlines()[-1])
    assert figures["gamma"]["all"]["episodes"] == 3


def test_a_refusal_before_any_motion_is_a_loss_only_for_want_of_a_skill(arena, tmp_path):
    (tmp_path / "python.stands").touch()
    (tmp_path / "python.refuses").write_text("error: this memory is for another robot\n")
    assert arena().returncode == 2

    (tmp_path / "python.refuses").write_text('error: no skill for "pick item" is known; run `gamma baton explore`\n')
    figures = json.loads(arena().stdout.splitlines()[-1])["gamma"]["all"]
    assert (figures["episodes"], figures["strict"]["task"]) == (3, 0)


def test_the_baseline_has_the_better_ablation_in_each_task():
    def row(*wins):
        return {f"task {number}": {"strict": {"task": share}} for number, share in enumerate(wins)}

    summaries = {"no_transitions": row(1, 0, 0.2), "unchecked": row(0, 0.6, 0.2), "both": row(1, 1, 1)}
    assert best_of(summaries, ("no_transitions", "unchecked")) == 0.6
    assert best_of(summaries, ("baton",)) is None


def test_an_episode_whose_policy_server_dies_midway_is_not_scored(arena, tmp_path):
    (tmp_path / "python.refuses").write_text("error: the policy could not be asked: the connection is lost\n")
    run = arena()
    assert (run.returncode, run.stdout) == (2, "")
    assert run.stderr.count("is not scored: the policy could not be asked: the connection is lost") == 3


def test_an_openpi_server_is_sent_what_the_benchmarks_policy_expects_and_no_objects_pose():
    requests = []
    observation = {
        "robot0_eef_pos": [0.1, 0.2, 0.7],
        "robot0_eef_quat": [np.sin(1.6), 0, 0, np.cos(1.6)],
        "robot0_gripper_qpos": [0.04, -0.04],
        "butter_1_pos": [9, 9, 9],
    }
    senses = Senses.of(observation, lambda camera: np.full((480, 640, 3), camera == FRONT, np.uint8))
    chunk = np.arange(70.0).reshape(10, 7)
    with closing(PolicyServer(lambda it: requests.append(it) or chunk, 0)) as server, ExitStack() as stack:
        executor = Executor(openpi_policy(server.url, stack))
        actions = [executor.action(senses, it) for it in [*6 * ["pick butter"], "place butter on table", None]]
    assert [it[0] for it in actions] == [0, 7, 14, 21, 28, 0, 0, 0]
    assert actions[-1][6] == actions[-2][6]
    assert [it["prompt"] for it in requests] == ["pick butter", "pick butter", "place butter on table"]
    assert set(requests[0]) == {"observation/image", "observation/wrist_image", "observation/state", "prompt"}
    assert requests[0]["observation/state"] == pytest.approx([0.1, 0.2, 0.7, 3.2, 0, 0, 0.04, -0.04])
    assert (requests[0]["observation/image"].shape, requests[0]["observation/image"].min()) == ((256, 256, 3), 1)


class Truth:
    """An item, a place at the origin, and a door."""

    items = ("wine",)

    def __init__(self):
        self.at, self.lean, self.held, self.door = (0.3, 0, 0), 0.0, False, 0.0

    def box(self, name):
        cos, sin = np.cos(self.lean), np.sin(self.lean)
        item = Box(np.array(self.at, float), np.full(3, 0.02), np.array([[1, 0, 0], [0, cos, -sin], [0, sin, cos]]))
        return item if name == "wine" else self.room(name)

    def room(self, _):
        return Box(np.zeros(3), np.full(3, 0.1))

    def is_touched(self, _):
        return self.held

    def speed(self, _):
        return 0.0

    def opening(self, _):
        return self.door


def strict(steps, *moments):
    truth = Truth()
    judge = Judge(truth, steps)
    for moment in moments:
        vars(truth).update(moment)
        for _ in range(12):
            judge.watch()
    return judge.scores()


TAKE, POUR, PUT = {"held": True, "at": (0, 0, 0.2)}, [{"lean": 1.0}, {"lean": 0.0}], {"held": False, "at": (0, 0, 0)}


@pytest.mark.parametrize(
    ("moments", "task", "stages"),
    [
        ([TAKE, *POUR, *POUR, PUT], 1, 3),
        ([TAKE, *POUR, PUT], 0, 1),
        ([TAKE, *POUR, *POUR, *POUR, PUT], 0, 3),
        ([TAKE, *POUR, *POUR, PUT | {"held": True}], 0, 2),
        ([TAKE, {"at": (0.3, 0, 0.2)}, *POUR, *POUR, PUT], 0, 0),
        ([TAKE, *POUR, *POUR, PUT, {"at": (0.5, 0, 0)}], 0, 3),
    ],
    ids=["twice", "once", "thrice", "never let go", "beside the mug", "knocked out afterwards"],
)
def test_strict_scoring_counts_real_pours(moments, task, stages):
    assert strict(TASKS[10].steps, *moments) == {"task": task, "stage": stages / 3}


@pytest.mark.parametrize(
    ("moments", "stages"),
    [
        ([{"door": 1.5}, TAKE, PUT, {"door": 0}], 3),
        ([TAKE, PUT], 0),
        ([{"door": 1.5}, TAKE, PUT | {"at": (0, -0.15, 0)}], 1),
    ],
    ids=["done", "the door stays shut", "it stands in front"],
)
def test_strict_scoring_reads_the_door_and_the_inside(moments, stages):
    steps = ["open microwave", "pick wine", "place wine into microwave", "close microwave"]
    assert strict(steps, *moments) == {"task": stages == 3, "stage": stages / 3}


def test_an_empty_drawers_floor_is_labelled_but_not_the_table_under_a_hidden_item():
    box, low_points = Box(np.zeros(3), np.array([0.06, 0.07, 0.01])), np.tile([0.0, 0.0, -0.008], (4, 5, 1))
    assert (count_on("drawer floor", box, low_points), count_on("butter", box, low_points)) == (20, 0)

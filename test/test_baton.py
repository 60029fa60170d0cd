"""`gamma baton` in the simulated kitchen, with no ROS."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from xml.etree import ElementTree

import pytest
import yaml

from kitchen.chains import CHAINS, CUBBY, DOOR, NEW, PICK, PLATE, Chain
from kitchen.commands import Explored, baton, explore, run
from rig.episodes import ROOT, assert_refused, gamma

FORMAT_1 = ROOT / "test/data/baton_format_1.sqlite"
BY_HAND = (ROOT / "docs/baton.md").read_text().split("```yaml\n")[1].split("```")[0]
SCENE = ["--pack", "kitchen", "--robot", "panda", "--detector", "color"]
# The kitchen, with the first joint misreported for some steps from the 30th trajectory on.
# It prints whether each of those steps has brought a trajectory.
MISREPORTING_KITCHEN = """
import sys
from contextlib import closing
from kitchen.lockstep import Kitchen

class Misreporting(Kitchen):
    trajectories, faulty_steps = 0, 0

    def answer(self, verb, arguments):
        state, trajectory = super().answer(verb, arguments), arguments.get("trajectory")
        self.trajectories += trajectory is not None
        if verb == "step" and self.trajectories >= 30 and self.faulty_steps < 25:
            self.faulty_steps += 1
            print("sent" if trajectory else "held", file=sys.stderr)
            if sys.argv[1] == "silent":
                return {key: values[1:] for key, values in state.items()}
            state["position"][0] += 0.3
        return state

with closing(Misreporting(seed=1)) as kitchen:
    kitchen.answer_requests()
"""


@pytest.fixture
def memory(tmp_path):
    return tmp_path / "baton.sqlite"


@pytest.fixture
def stored(tmp_path):
    return shutil.copy(FORMAT_1, tmp_path / "stored.sqlite")


def test_it_learns_each_transition_from_contact_and_uses_it_in_a_new_chain(memory):
    assert explore(memory, CHAINS["door"]).is_solved
    assert explore(memory, Chain([PICK, CUBBY])).is_solved
    assert explore(memory, NEW) == Explored(is_solved=True, episodes=0)
    shown = gamma("baton", "show", "--file", memory).stdout
    assert f'After "{DOOR}", "{PICK}" starts only once the hand is at least 26 cm high, pointing down' in shown
    assert f'Before "{CUBBY}", "{PICK}" must end with the hand pointing left' in shown

    learnt = memory.read_bytes()
    episode = run(memory, NEW, 1)
    assert episode.is_won, episode.output
    assert "defer  invocation" in episode.output
    assert memory.read_bytes() == learnt


def test_the_same_pick_is_from_above_for_the_plate_and_from_the_side_for_the_cubby(stored):
    episode = run(stored, CHAINS["cubby"], 2)
    assert episode.is_won, episode.output
    picks = [line for line in episode.output.splitlines() if "lookahead" in line and "above the can" in line]
    assert ["pointing left" in pick for pick in picks] == [False, True]


def test_it_learns_a_verb_of_the_library_and_puts_a_thing_back_where_it_was(memory):
    instruction = "put the can on the plate and then put it back"
    assert baton(memory, "explore", instruction, [], []).returncode == 0
    done = baton(memory, "run", instruction, [], ["--seed", "1"])
    assert (done.returncode, "completed: put the can back at <123, 174>" in done.stdout) == (0, True), done.stdout


@pytest.mark.parametrize("seed", [1, 2])
def test_the_bank_says_which_drawer_was_empty(stored, seed):
    episode = run(stored, CHAINS["empty drawer"], seed)
    assert episode.is_won, episode.output


@pytest.mark.parametrize(("transition", "chain"), [("handoff", CHAINS["door"]), ("lookahead", Chain([PICK, CUBBY]))])
def test_without_a_transition_the_chain_that_needs_it_fails(stored, transition, chain):
    episode = run(stored, chain, 1, "--without", transition)
    assert (episode.is_completed, "admit  skill" in episode.output) == (False, True), episode.output


def pick_with_a_joint(memory, fault):
    return gamma(
        "baton", "run", PICK, "--file", memory, *SCENE, "--", sys.executable, "-c", MISREPORTING_KITCHEN, fault
    )


def test_a_silent_joint_holds_a_simulated_arm_after_the_executors_default_time_out(stored):
    episode = pick_with_a_joint(stored, "silent")
    steps = [line for line in episode.stderr.splitlines() if line in ("sent", "held")]
    # A step takes 20 ms, and `state_max_age` is 150 ms.
    assert steps == ["sent"] * 8 + ["held"] * 17
    assert episode.returncode == 0, episode.stdout


def test_a_latched_simulated_arm_is_resumed_by_the_stand_in_and_its_skill_then_fails_as_it_does_live(stored):
    shown = pick_with_a_joint(stored, "pushed").stdout
    _, resumed, afterwards = shown.partition("the stand-in operator resumes the arm: panda_joint1 stays")
    assert resumed, shown
    assert "reject  skill" in afterwards.splitlines()[1]
    assert "the hand met resistance" in afterwards.splitlines()[1]


def test_a_killed_exploration_goes_on_where_it_was(memory):
    command = [
        "gamma",
        "baton",
        "--file",
        memory,
        "explore",
        DOOR,
        *SCENE,
        "--",
        sys.executable,
        "-m",
        "kitchen.lockstep",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        next(line for line in process.stdout if line.startswith("Attempt 1,"))
        process.kill()
    assert explore(memory, Chain([DOOR])).is_solved
    attempts = yaml.safe_load(gamma("baton", "export", "--file", memory).stdout)["attempts"]
    tried = [str(it["lessons"][0]["failure"]["skill"]) for it in attempts[:-1]]
    assert len(set(tried)) == len(tried) == 2


def test_a_spent_budget_names_the_stage(memory):
    spent = baton(memory, "explore", DOOR, ["--budget", "1"], [])
    assert (spent.returncode, f'The budget for "{DOOR}" is spent' in spent.stdout) == (1, True)
    assert "It failed: the hand met resistance" in gamma("baton", "show", "--file", memory).stdout


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\n")])
def test_a_skill_written_by_hand_needs_no_exploring(memory, tmp_path, encoding, newline):
    (tmp_path / "skill.yaml").write_text(BY_HAND, encoding=encoding, newline=newline)
    for new in (1, 0):
        assert gamma("baton", "import", tmp_path / "skill.yaml", "--file", memory).stdout.startswith(f"{new} of its 1")
    assert explore(memory, Chain([PICK])) == Explored(is_solved=True, episodes=0)
    assert run(memory, Chain([PICK]), 3).is_won


def test_a_stored_memory_is_shown_drawn_and_exported_whole(stored, memory, tmp_path):
    shown = gamma("baton", "show", "--file", stored, "--svg", tmp_path / "graph.svg").stdout
    with closing(sqlite3.connect(stored)) as database:
        rows = database.execute("SELECT sentence, attempt FROM lessons").fetchall()
    assert len(rows) == shown.count("[attempt ") > 10
    assert all(sentence in shown for sentence, _ in rows)
    assert {DOOR, PICK, PLATE} <= {it.text for it in ElementTree.parse(tmp_path / "graph.svg").iter()}

    (tmp_path / "all.yaml").write_text(gamma("baton", "export", "--file", stored).stdout)
    assert gamma("baton", "import", tmp_path / "all.yaml", "--file", memory).returncode == 0
    assert gamma("baton", "show", "--file", memory).stdout == shown


def test_another_robots_memory_is_refused_unless_forced(stored, tmp_path):
    with closing(sqlite3.connect(stored)) as database, database:
        database.execute("UPDATE robot SET identity = '6 joints from elbow'")
    for verb in ("run", "explore"):
        assert_refused(baton(stored, verb, PICK, [], []), "made for a robot of 6 joints from elbow", "--force")
        assert baton(stored, verb, PICK, ["--force"], []).returncode == 0
    (tmp_path / "ours.yaml").write_text(gamma("baton", "export", "--file", FORMAT_1).stdout)
    assert_refused(gamma("baton", "import", tmp_path / "ours.yaml", "--file", stored), "6 joints from elbow")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("PRAGMA user_version = 99", "it has format 99"),
        ("PRAGMA application_id = 7", "another program's database"),
        ("UPDATE lessons SET lesson = '{' WHERE attempt = 2", "attempt 2 of Baton's memory is damaged"),
    ],
)
def test_a_file_that_is_not_a_whole_memory_is_refused_and_left_alone(stored, damage, cause):
    with closing(sqlite3.connect(stored)) as database, database:
        database.execute(damage)
    before = stored.read_bytes()
    assert_refused(baton(stored, "explore", PICK, [], []), cause)
    assert stored.read_bytes() == before


def test_what_cannot_be_explored_is_refused(memory):
    assert_refused(gamma("baton", "show", "--file", memory), "there is no memory at")
    assert_refused(baton(memory, "explore", "juggle the can", [], []), 'cannot verify "juggle the can"')
    ended = gamma("baton", "explore", PICK, "--file", memory, *SCENE, "--", "true")
    assert (ended.returncode, "the simulator has ended" in ended.stderr) == (2, True)

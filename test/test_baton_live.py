"""Baton in the whole graph, on the simulated arm in real time."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from gamma_ros.action import ExecutePrimitive
from gamma_ros.msg import ArmStatus, Directive, Episode, Health, Invocation, Pixel, Primitive
from geometry_msgs.msg import Point, Pose, Quaternion
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory

from conftest import UNHURRIED, UNHURRIED_ARM
from kitchen.chains import CHAINS, DOOR, PICK
from kitchen.stage import stage
from rig.action_client import ActionClient
from rig.browser import CHROMIUM, browser
from rig.client import RELIABLE, result_of
from rig.episodes import ROOT, gamma
from rig.graph import wait_for

# More than the pack's tries at a step, of which a tick can take one.
TICKS_TO_FAIL = 5


def await_ticks(client, count):
    directives = client.listen(Directive, "gamma/subgoal", RELIABLE)
    wait_for(
        lambda: (
            len({it.tick.seq for it in directives}) > count
            or any(it.hold.startswith("the episode has ended") for it in directives)
        ),
        "the ticks",
    )


@pytest.fixture
def memory(tmp_path):
    return shutil.copy(ROOT / "test/data/baton_format_1.sqlite", tmp_path / "baton.sqlite")


@pytest.fixture
def start(tmp_path):
    def start(memory, **parameters):
        return stage(tmp_path, 0, baton_file=str(memory), **UNHURRIED | UNHURRIED_ARM | parameters)

    return start


def run(graph, instruction):
    return gamma("baton", "run", instruction, "--namespace", graph.namespace)


def explore(graph, memory, typed):
    flags = ["--file", memory, "--pack", "kitchen", "--robot", "panda", "--namespace", graph.namespace]
    return subprocess.run(["gamma", "baton", "explore", PICK, *flags], input=typed, capture_output=True, text=True)


def test_a_chain_runs_through_the_graph_and_its_report_shows_the_gates(start, memory, tmp_path):
    chain = CHAINS["door"]
    with start(memory) as (kitchen, graph, client):
        skills = client.listen(String, "gamma/view/skills")
        done = run(graph, chain.instruction)
        assert (done.returncode, chain.is_done(0, kitchen.scene.history)) == (0, True), done.stdout
    assert f"To {PICK}: " in skills[-1].data

    [bag] = graph.bag_folder.iterdir()
    audited = gamma("audit", bag, "--json", "--report", tmp_path / "report.html")
    assert audited.returncode == 0, audited.stdout
    gates = [(it["verdict"], it["claim"].split(":")[0]) for it in json.loads(audited.stdout)["gates"]]
    assert gates.count(("admit", "skill")) == 3
    assert {("admit", "lookahead"), ("correct", "handoff"), ("admit", "invocation")} <= set(gates)
    if CHROMIUM:
        with browser(tmp_path / "profile") as page:
            page.load((tmp_path / "report.html").as_uri())
            page.click("#gates .correct")
            assert "handoff: the hand is at least 26 cm high" in page.shown("#verdicts")[0]


def test_a_respawned_baton_node_takes_up_the_running_step_once_it_hears_the_wrist_camera(start, memory):
    with start(memory) as (kitchen, graph, client):
        sent = client.listen(JointTrajectory, "gamma/arm/command", RELIABLE)
        goal = client.send_goal(PICK)
        wait_for(lambda: len(sent) > 20, "the staging")
        graph.kill("baton")
        assert kitchen.scene.history == []
        kitchen.silent.add("wrist_camera")
        await_ticks(client, 1)
        beats = client.listen(Health, "gamma/health", RELIABLE)
        graph.start("baton")
        wait_for(lambda: any(it.node == "baton" for it in beats), "the new node")
        await_ticks(client, TICKS_TO_FAIL)
        kitchen.silent.clear()
        assert result_of(goal.get_result_async()).result.episode.outcome == Episode.OUTCOME_COMPLETED
        assert kitchen.scene.history == ["the can is lifted"]


def test_the_operator_confirms_each_attempt_and_the_node_then_knows_the_skill(start, tmp_path):
    memory = tmp_path / "new.sqlite"
    with start(memory) as (kitchen, graph, client):
        sent = client.listen(JointTrajectory, "gamma/arm/command", RELIABLE)
        assert f'no skill for "{PICK}" is known' in run(graph, PICK).stdout
        for typed in ("", "no\n"):
            assert "the operator has not confirmed" in explore(graph, memory, typed).stderr
        assert sent == []

        explored = explore(graph, memory, "\n" * 3)
        assert (explored.returncode, kitchen.scene.history) == (0, ["the can is lifted"]), explored
        episode = gamma("baton", "show", "--file", memory).stdout.split("[attempt 1: ")[1].split("]")[0]
        assert (graph.bag_folder / episode).is_dir()


def test_a_step_waits_for_depth_that_is_slow_to_start(start, memory):
    with start(memory, silent=["depth"]) as (kitchen, _, client):
        sent, statuses = (
            client.listen(JointTrajectory, "gamma/arm/command", RELIABLE),
            client.listen(ArmStatus, "gamma/arm"),
        )
        answer = client.send_goal(PICK).get_result_async()
        wait_for(
            lambda: answer.done() or any(it.hold == "waiting for the first depth image" for it in statuses), "the hold"
        )
        await_ticks(client, TICKS_TO_FAIL)
        assert sent == []
        kitchen.silent.clear()
        episode = result_of(answer).result.episode
        assert (episode.outcome, kitchen.scene.history) == (Episode.OUTCOME_COMPLETED, ["the can is lifted"]), (
            episode.reason
        )


@pytest.mark.parametrize(
    ("silent", "cause"),
    [
        ("depth", "no depth image has come; check `depth_topic`"),
        ("wrist_camera", "no picture comes from the wrist camera; check `wrist_image_topic`"),
    ],
)
def test_a_missing_camera_is_refused_before_anything_moves(start, memory, silent, cause):
    with start(memory, silent=[silent], startup_timeout=5) as (_, graph, client):
        sent = client.listen(JointTrajectory, "gamma/arm/command", RELIABLE)
        done = run(graph, DOOR)
    assert (done.returncode, sent) == (1, [])
    assert cause in done.stdout


@pytest.mark.parametrize("learn", [False, True])
def test_a_failure_is_written_back_only_with_leave(start, tmp_path, learn):
    memory, skill = tmp_path / "own.sqlite", tmp_path / "skill.yaml"
    staging = [{"to": {"slot": "can", "offset": [0, 0, -0.3]}}]
    rival = {"subtask": PICK, "skill": {"staging": staging, "ready": {"slot": "can", "within": 0.01}}}
    skill.write_text(json.dumps({"format": 1, "attempts": [{"lessons": [{"rival": rival}]}]}))
    assert gamma("baton", "import", skill, "--file", memory).returncode == 0
    with start(memory, learn=learn) as (_, graph, _):
        assert "outside the workspace" in run(graph, PICK).stdout
    assert ("It failed" in gamma("baton", "show", "--file", memory).stdout) == learn


def test_the_executor_serves_primitives_to_any_client(start, memory):
    with start(memory) as (kitchen, _, client):
        action = ActionClient(client.node, ExecutePrimitive, "gamma/execute_primitive")
        wait_for(action.server_is_ready, "the executor")

        def perform(**fields):
            goal = ExecutePrimitive.Goal(primitive=Primitive(**fields))
            return result_of(result_of(action.send_goal_async(goal)).get_result_async()).result

        assert perform(kind=Primitive.KIND_CHECK).reason == ""
        camera, plate = (
            kitchen.scene.data.camera("camera"),
            kitchen.scene.data.body("plate").xpos + np.array([0, 0, 0.006]),
        )
        right, up, back = (plate - camera.xpos) @ camera.xmat.reshape(3, 3)
        focal = 120 / np.tan(np.radians(kitchen.scene.model.camera("camera").fovy[0]) / 2)
        pixel = Pixel(row=round(119.5 + focal * up / back), col=round(159.5 - focal * right / back))
        found = perform(kind=Primitive.KIND_LOCATE, pixel=pixel).effect.point
        assert [found.x, found.y, found.z] == pytest.approx(plate, abs=0.004)

        pose = Pose(position=Point(x=0.5, y=0.1, z=0.3), orientation=Quaternion(x=1.0, w=0.0))
        assert perform(kind=Primitive.KIND_MOVE, poses=[pose]).reason == ""
        assert kitchen.scene.data.site("between_fingers").xpos == pytest.approx([0.5, 0.1, 0.3], abs=0.012)

        for fields, cause in [
            ({"kind": 99}, "99 is no kind of primitive"),
            ({"kind": Primitive.KIND_MOVE}, "give one pose"),
            ({"kind": Primitive.KIND_MOVE, "poses": [Pose(position=Point(x=float("nan")))]}, "finite numbers"),
            ({"kind": Primitive.KIND_ORIENT, "poses": [Pose(orientation=Quaternion(w=0.0))]}, "with an orientation"),
            ({"kind": Primitive.KIND_LOCATE, "pixel": Pixel(row=-5, col=9999)}, "outside the camera's picture"),
            ({"kind": Primitive.KIND_VLA_ACT, "invocation": [Invocation(seconds=5.0)]}, "only within an episode"),
        ]:
            assert cause in perform(**fields).reason
        action.destroy()

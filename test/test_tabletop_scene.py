"""The simulated table and the stand-in policy, without ROS."""

from collections import deque
from contextlib import closing
from dataclasses import replace
from itertools import islice, pairwise

import numpy as np
import pytest
from websockets.exceptions import ConnectionClosedError
from websockets.sync.client import connect

from tabletop import follower
from tabletop.cameras import Camera, Snapshot
from tabletop.follower import follow, play, request_of
from tabletop.frame import Frame
from tabletop.judge import CarryJudge, Judge
from tabletop.kinematics import HandPose, Kinematics
from tabletop.labels import boxes_of
from tabletop.language import target_of
from tabletop.model import CUBE_SIDE, CUPS, DISH_HEIGHT, FOOT_WIDTH, PLATE_RADIUS
from tabletop.panda import HOME, TICK
from tabletop.scene import Scene
from tabletop.server import PolicyServer, pack, unpack
from tabletop.skills import grip_point, square_to
from tabletop.stand_in import StandIn
from tabletop.tasks import PLAIN_TASKS, TASKS, lay_out
from tabletop.things import Thing
from tabletop.trajectory import Point, Trajectory


def run(ticks, seconds=None):
    deque(islice(ticks, seconds and round(seconds / TICK)), maxlen=0)


def demonstration(scene):
    scene.start_demonstration()
    while scene.is_demonstrating:
        scene.tick()
        yield


@pytest.fixture
def obey(monkeypatch):
    def obey(scene, subgoal, seconds):
        monkeypatch.setattr(follower, "right_subgoal", lambda *_, **__: subgoal)
        run(follow(scene, seed=0), seconds)

    return obey


@pytest.mark.parametrize("embodiment", ["robomme", "droid"])
@pytest.mark.parametrize("task", TASKS)
def test_right_subgoals_win(task, embodiment):
    scene = Scene(task, 3)
    run(play(scene, 3, embodiment))
    assert scene.judge.outcome == "won", scene.judge.reason


@pytest.mark.parametrize("task", TASKS)
def test_guesses_both_win_and_lose(task):
    scene, outcomes = Scene(task, 0), set()
    for seed in range(12):
        scene.reset(task, seed)
        run(play(scene, seed, subgoals=False))
        outcomes.add(scene.judge.outcome)
        if len(outcomes) > 1:
            break
    assert outcomes == {"won", "lost"}


def test_lifting_the_wrong_cube_loses(obey):
    scene = Scene("repeat", 0)
    obey(scene, f"pick up the {scene.setup.colours['cube1']} cube", 8)
    assert (scene.judge.outcome, scene.judge.reason) == ("lost", "the wrong cube was lifted")


def test_going_to_the_tray_too_early_loses(obey):
    scene = Scene("repeat", 0)
    obey(scene, f"pick up the {scene.setup.colours['cube0']} cube", 8)
    assert scene.judge.outcome == "running"
    obey(scene, "put it in the tray", 6)
    assert scene.judge.outcome == "lost"
    assert "0 of" in scene.judge.reason


@pytest.mark.parametrize(
    ("aside", "tilt", "outcome", "reason"),
    [
        (0.0, 0.0, "won", "reached the plate"),
        (0.05, 0.006, "running", "not lie flat"),
        (0.07, 0.0, "running", "beside"),
    ],
)
def test_the_judge_says_where_a_cube_was_let_go(aside, tilt, outcome, reason):
    setup = lay_out("touched", 0)
    judge, plate = Judge(setup), Thing("plate", None, setup.places["plate"], 0.0)
    for height, fingers_are_open in [(0.1, False), (DISH_HEIGHT + CUBE_SIDE / 2 + tilt, True)]:
        cube = Thing("cube", None, plate.position + np.array([aside, 0.0, height]), 0.0)
        judge.watch({"plate": plate, setup.wanted: cube}, fingers_are_open)
    assert judge.outcome == outcome
    assert reason in judge.reason


def judged(setup, carries):
    """The outcome once each cube has been lifted, and let go on a dish or at a point."""
    things = {name: Thing(name.rstrip("012"), None, place, 0.0) for name, place in setup.places.items()}
    judge, up = CarryJudge(setup), np.array([0.0, 0.0, 1.0])
    for cube, place in carries:
        end = setup.places[place] + (DISH_HEIGHT + CUBE_SIDE / 2) * up if isinstance(place, str) else place
        for position, fingers_are_open in [(things[cube].position + 0.1 * up, False), (end, True)]:
            things[cube] = replace(things[cube], position=position)
            judge.watch(things, fingers_are_open)
    return judge.outcome


@pytest.mark.parametrize("task", PLAIN_TASKS)
def test_a_task_in_plain_words_is_won_only_with_every_carry_in_its_place(task):
    setup = lay_out(task, 3)
    *earlier, (last, _) = setup.carries
    astray = (last, np.array([0.3, -0.4, CUBE_SIDE / 2]))
    assert judged(setup, setup.carries) == "won"
    for near_miss in [[], earlier, [*earlier, astray], [*setup.carries, astray]]:
        assert judged(setup, near_miss) != "won"


def test_a_demonstration_that_is_not_reversed_loses():
    setup = lay_out("reverse", 3)
    assert judged(setup, setup.carries[::-1]) == "lost"


def test_a_point_that_misses_lifts_nothing(obey):
    scene = Scene("touched", 0)
    obey(scene, "pick up the red cube at <170, 30>", 6)
    assert not scene.judge.is_carrying
    assert scene.judge.outcome == "running"
    hand = scene.data.site("between_fingers").xpos
    assert Frame(scene.model).point_of(hand) == pytest.approx([170, 30], abs=3)


def test_a_failed_grasp_is_tried_again():
    scene = Scene("touched", 0)

    def ticks(fumble_chance):
        policy = StandIn(scene.model, scene.view, seed=0, latency=0.1, fumble_chance=fumble_chance)
        return follower.obey(scene, policy, lambda: follower.right_subgoal(scene, Frame(scene.model), in_words=False))

    assert any(scene.positions[7] < 0.002 for _ in islice(ticks(1.0), 250))
    run(ticks(0.0), 12)
    assert scene.judge.outcome == "won"


@pytest.mark.parametrize("embodiment", ["robomme", "droid"])
def test_fingers_that_went_too_deep_and_closed_on_a_cups_body_try_again(embodiment):
    scene = Scene("hidden", 1)
    run(demonstration(scene))
    cup, kinematics = scene.things()[scene.setup.wanted], Kinematics(scene.model)
    too_deep = HandPose(grip_point(cup) - [0, 0, 0.0125], square_to(cup, 0.0))
    scene.data.qpos[:7] = scene.data.ctrl[:7] = kinematics.inverse(too_deep, HOME)
    scene.drive_fingers(0.0)
    for _ in range(50):
        scene.tick()
    assert 2 * scene.positions[7] > 2 * FOOT_WIDTH
    run(follow(scene, 1, embodiment), 12)
    assert scene.judge.outcome == "won", scene.judge.reason


@pytest.mark.parametrize("subgoal", ["all tasks completed", "put it on the plate"])
def test_it_waits_with_nothing_to_do(obey, subgoal):
    scene = Scene("touched", 0)
    obey(scene, subgoal, 2)
    assert scene.positions == pytest.approx([*HOME, 0.04, 0.04], abs=1e-3)


def test_the_stand_in_cannot_tell_what_the_cups_hide():
    scene = Scene("hidden", 0)
    assert len(scene.view().all("cube")) == 3
    run(demonstration(scene))
    assert [thing.label for thing in scene.view().things] == ["cup"] * 3


def test_words_go_by_the_picture():
    scene = Scene("touched", 0)
    frame, view = Frame(scene.model), scene.view()

    def point(words):
        return tuple(frame.point_of(target_of(f"pick up the {words}", view, frame).position))

    assert point("leftmost cube")[1] < point("middle cube")[1] < point("rightmost cube")[1]
    assert point("second cube from the left") == point("middle cube")
    assert point("nearest cube")[0] > point("farthest cube")[0]
    assert target_of("lift the leftmost cup", replace(view, things=[]), frame) is None


@pytest.mark.parametrize("seed", range(10))
def test_a_shuffle_is_short_and_slow_enough_to_track(seed):
    shuffle = lay_out("hidden", seed).demonstration
    frames = [shuffle.places(time) for time in np.arange(0, shuffle.seconds, 0.2)]
    steps = [np.linalg.norm(b[cup] - a[cup]) for a, b in pairwise(frames) for cup in CUPS if cup in a]
    assert shuffle.seconds < 12.5
    # A cup is 0.1 m across its longer side, as the camera sees it.
    assert max(steps) < 0.07


def test_masks_and_projection_agree_and_the_arm_starts_out_of_sight():
    scene = Scene("repeat", 0)
    frame = Frame(scene.model)
    with closing(Camera(scene.model)) as camera:
        assert camera.picture(Snapshot.of(scene)).shape == (270, 480, 3)
        boxes = dict(boxes_of(scene, frame, camera.mask()))
    assert set(boxes) == {thing.label for thing in scene.things().values()}
    cube = scene.things()["cube0"]
    left, top, width, height = boxes[cube.label]
    assert frame.in_picture(cube.position) == pytest.approx([top + height / 2, left + width / 2], abs=2)


def test_the_servos_track():
    scene, velocity = Scene("repeat", 0), 1.2 * np.array([1, -1, 1, 1, 1, 1, 1])
    for tick in range(1, 26):
        scene.drive_arm(HOME + velocity * (tick - 0.5) * TICK, velocity)
        scene.tick()
        assert scene.positions[:7] == pytest.approx(HOME + velocity * tick * TICK, abs=0.05)


def test_a_trajectory_leads_from_the_present_through_its_points_and_holds():
    def point(time, position, velocity):
        return Point(time, np.array([position]), np.array([velocity]))

    points = [point(2.0, 1.0, 0.0), point(3.0, 2.0, 0.0)]
    ahead, begun = Trajectory(point(1.0, 0.0, 0.0), points), Trajectory(point(2.25, 9.0, 0.0), points)
    assert np.ravel(ahead.sample(1.5)) == pytest.approx([0.5, 1.5])
    assert np.ravel(begun.sample(2.5)) == pytest.approx([1.5, 1.5])
    assert np.ravel(begun.sample(7.0)) == pytest.approx([2.0, 0.0])


def test_the_server_answers_chunks_and_then_a_traceback():
    scene = Scene("touched", 0)
    policy = StandIn(scene.model, scene.view, seed=0, latency=0.0)
    with closing(PolicyServer(policy.infer, latency=0.0)) as server, connect(server.url, proxy=None) as client:
        assert unpack(client.recv()) == {}
        for embodiment, steps in [("robomme", 20), ("droid", 15)]:
            request = request_of(scene, embodiment, "")
            client.send(pack(request))
            assert unpack(client.recv())["actions"].shape == (steps, 8)
        client.send(pack(request | {"observation/wrist_image_left": np.zeros((224, 224, 3), np.float32)}))
        assert "observation/wrist_image_left must be uint8" in client.recv()
        with pytest.raises(ConnectionClosedError, match="1011"):
            client.recv()


@pytest.mark.parametrize("turn", np.arange(8) * np.pi / 8)
def test_the_plate_bears_a_cube_as_far_out_as_it_is_drawn(turn):
    scene = Scene("touched", 0)
    offset = 0.85 * PLATE_RADIUS * np.array([np.cos(turn), np.sin(turn), 0.0])
    scene.place("cube0", scene.setup.places["plate"] + offset + [0.0, 0.0, DISH_HEIGHT + CUBE_SIDE / 2], 0.0)
    for _ in range(100):
        scene.tick()
    things = scene.things()
    assert things["cube0"].position[2] == pytest.approx(DISH_HEIGHT + CUBE_SIDE / 2, abs=0.001)

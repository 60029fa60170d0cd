"""`gamma serve`, through a plain HTTP client."""

import base64
import json
import re
from dataclasses import replace
from http.client import HTTPConnection

import pytest

from rig.episodes import CAMERA, JOINTS, POSE, SECOND, assert_refused, gamma, pixels_of, recording
from rig.scene import cups, swinging
from served import encoded, post, served


def send(port, route, body, headers=()):
    connection = HTTPConnection("127.0.0.1", port, timeout=60)
    connection.request("POST" if body is not None else "GET", route, body, dict(headers))
    with connection.getresponse() as response:
        reply = response.status, json.load(response)
    connection.close()
    return reply


def requests_of(episode):
    """The body of the reset, and that of each tick."""
    start = episode.on(CAMERA)[0].stamp + round(episode.execution_start * SECOND)
    shown = [encoded(pixels_of(it.message)) for it in episode.on(CAMERA) if it.stamp < start]
    step = SECOND // 20
    frames = {(it.stamp - start) // step: it.message for it in episode.on(CAMERA)}
    frames = {at: encoded(pixels_of(image)) for at, image in frames.items() if at >= 0 and at % 4 == 0}
    states = [
        {
            "hand": [getattr(pose.message.pose.position, axis) for axis in "xyz"],
            "fingers": list(joints.message.position[-2:]),
        }
        for pose, joints in zip(episode.on(POSE), episode.on(JOINTS), strict=True)
    ]
    ticks = [
        {
            "frames": [frames[max(0, at)] for at in range(now - 16, now + 1, 4)],
            "step": now,
            "states": states[max(0, now - 16) : now + 1],
        }
        for now in range(0, max(frames) + 1, 16)
    ]
    return {"instruction": episode.instruction, "demo_frames": shown, "demo_stride": 4, "cur_frame": frames[0]}, ticks


@pytest.fixture(scope="module")
def port():
    with served("gamma") as port:
        yield port


def test_it_gives_a_replays_subgoals_whatever_the_client_says_of_the_task_and_records_a_bag(tmp_path):
    episode = recording("repick")
    reset, ticks = requests_of(episode)
    hints = {"task": "PickXtimes", "ep": 3, "oracle": "press the button at <1, 1>"}
    with served("gamma", ["--record", str(tmp_path / "bags")]) as port:
        began = post(port, "/reset", reset | hints)
        replies = [post(port, "/tick", tick | hints) for tick in ticks]
        assert post(port, "/episode_end", {"success": "success"}) == {"ok": True}
    assert began["n_demo"] == len(reset["demo_frames"])
    assert any(line.startswith("demo showed: pick up the cube") for line in began["bank"])

    (bag,) = (tmp_path / "bags").iterdir()
    for replayed in episode.replay(tmp_path / "plain"), episode.replay(bag):
        executed = [tick for tick in replayed if tick["phase"] == "execution"][: len(replies)]
        assert [reply["subgoal"] for reply in replies] == [tick["subgoal"] for tick in executed]
        assert [reply["wrote"] for reply in replies[1:]] == ["\n".join(tick["wrote"]) for tick in executed[1:]]


def test_a_bad_or_repeated_request_changes_nothing_in_the_episode(port):
    reset, ticks = requests_of(recording("button_unmask"))
    post(port, "/reset", reset)
    clean = [post(port, "/tick", tick) for tick in ticks]

    post(port, "/episode_end", {"success": "fail"})
    assert send(port, "/tick", json.dumps(ticks[0])) == (409, {"error": "no episode is running; POST /reset first"})
    post(port, "/reset", reset)
    assert [post(port, "/tick", tick) for tick in ticks[:3]] == clean[:3]
    good = ticks[3]
    for route, body, status, cause in [
        ("/tick", '{"frames": [', 400, "not this route's JSON"),
        ("/tick", good | {"frames": [*good["frames"][:4], "no base64!"]}, 400, "`frames[4]`: it is not base64"),
        ("/tick", good | {"frames": [base64.b64encode(b"no picture").decode()]}, 400, "`frames[0]`"),
        ("/tick", good | {"frames": []}, 400, "`frames` has 0 frames"),
        ("/tick", good | {"step": 16}, 400, "`step` went back from 32 to 16"),
        ("/tick", good | {"step": 10**9}, 400, "`step` jumped"),
        ("/tick", good | {"states": [{"fingers": [40, 40]}]}, 400, "`fingers` are in metres"),
        ("/tick", good | {"states": [{"hand": [0, 0, 0], "orientation": [0, 0, 0, 9]}]}, 400, "of length 1"),
        ("/reset", reset | {"instruction": "pick up the tea"}, 400, 'no "tea"'),
        ("/reset", reset | {"demo_frames": [""] * 1501}, 400, "the limit is 1500"),
        ("/episode_end", {"success": True}, 400, "not this route's JSON"),
        ("/episode_end", ["success"], 400, "it is no object"),
        ("/ticks", " " * 20_000_000, 404, "the routes are"),
        ("/", " " * 20_000_000, 405, "the routes are"),
    ]:
        code, reply = send(port, route, body if isinstance(body, str) else json.dumps(body))
        assert (code, cause in reply["error"]) == (status, True), reply
    assert send(port, "/tick", "", {"Content-Length": "256000001"})[0] == 413
    assert send(port, "/reset", json.dumps(reset), {"Origin": "null"})[0] == 403

    for tick, wanted in zip(ticks[3:], clean[3:], strict=True):
        assert [post(port, "/tick", tick), post(port, "/tick", tick)] == [wanted] * 2
    assert send(port, "/", None) == (200, {"ok": True, "bank": clean[-1]["bank"]})


def test_the_operator_corrects_and_asks_and_a_replay_of_the_bag_has_the_same_lines(tmp_path):
    gamma("pack", "new", tmp_path / "starter")
    episode = replace(cups(str(tmp_path / "starter"), repeats=1), instruction="put the green block on the plate")
    reset, ticks = requests_of(episode)
    with served("gamma", ["--record", str(tmp_path / "bags")], pack=episode.pack) as port:
        assert send(port, "/say", json.dumps({"text": "no, the red one"}))[0] == 409
        post(port, "/reset", reset)
        status, refusal = send(port, "/say", json.dumps({"text": "no, the banana"}))
        assert (status, 'no "banana"' in refusal["error"]) == (400, True)
        corrected = post(port, "/say", {"text": "no, the red one"})
        last = [post(port, "/tick", tick) for tick in ticks][-1]
        answer = post(port, "/say", {"text": "how many times has it put the red block on the plate?"})
        post(port, "/episode_end", {"success": "success"})
    assert corrected["reply"] == "now: pick up the red block; put the red block on the plate"
    assert last["subgoal"] == "all tasks completed"
    (line,) = re.fullmatch(r"once \(line (\d+)\)", answer["reply"]).groups()
    (bag,) = (tmp_path / "bags").iterdir()
    assert gamma("audit", bag).returncode == 0
    lines = [it for tick in episode.replay(bag) for it in tick["wrote"]]
    assert lines[int(line)].startswith("completed: put the red block on the plate")
    assert f'the operator says "no, the red one" — {corrected["reply"]}' in lines


def test_a_taken_port_is_refused(port):
    assert_refused(gamma("serve", "--pack", "robomme", "--port", port), f"cannot listen on 127.0.0.1, port {port}")


def test_a_switch_is_given_between_ticks_and_a_spent_budget_is_named(tmp_path):
    episode = swinging(tmp_path / "pack")
    reset, ticks = requests_of(episode)
    with served("gamma", pack=episode.pack) as port:
        post(port, "/reset", reset)
        replies = [post(port, "/tick", tick) for tick in ticks]
        assert send(port, "/confirm", "{}")[0] == 409
    assert [reply["given_up"] for reply in replies[10:13]] == [False, True, True]
    assert [(at, reply["next"]) for at, reply in enumerate(replies) if reply["next"]] == [
        (6, {"subgoal": "catch it", "words": "catch it", "step": 110})
    ]
    assert [reply["subgoal"] for reply in replies[:11]] == ["wait"] * 7 + ["catch it"] * 4
    assert all(
        it["subgoal"] is None and '"catch it" was not completed within its 3 s' in it["hold"] for it in replies[11:]
    )


def test_a_plan_that_loops_ends_the_episode_and_is_named(tmp_path):
    episode = swinging(tmp_path / "pack")
    spec = tmp_path / "pack/pack.yaml"
    spec.write_text(re.sub(r"steps: .*", "script: loop.rhai", spec.read_text()))
    (tmp_path / "pack/loop.rhai").write_text('while bank.find("block").known && bank.find("block").col > 0 {} []')
    with served("gamma", pack=episode.pack) as port:
        status, reply = send(port, "/reset", json.dumps(requests_of(episode)[0]))
    assert (status, "loop.rhai: Too many operations" in reply["error"]) == (422, True), reply


def lost_shuffle(pack):
    """The reset and the ticks of the drawn cups, with no frame of their swap. The cup on the right hides the block."""
    reset, ticks = requests_of(cups(str(pack), repeats=1))
    count = len(reset["demo_frames"])
    reset["demo_frames"][count - 52 : count - 18] = [None] * 34
    return reset | {"demo_stride": 2}, ticks


def test_a_doubt_holds_until_it_is_answered(cups_pack):
    reset, ticks = lost_shuffle(cups_pack)
    with served("gamma", pack=str(cups_pack)) as port:
        post(port, "/reset", reset)
        assert send(port, "/answer", '{"candidate": 1}') == (409, {"error": "nothing is in doubt"})
        ticks = iter(ticks)
        asked = next(reply for reply in (post(port, "/tick", tick) for tick in ticks) if reply["doubt"])
        assert (asked["subgoal"], asked["doubt"]["subject"]["class"]) == (None, "green block")
        left, right = (candidate["point"] for candidate in asked["doubt"]["candidates"])
        assert left[1] < right[1]
        assert send(port, "/answer", '{"candidate": 3}')[0] == 400
        assert post(port, "/answer", {"candidate": 2}) == {"ok": True}
        assert send(port, "/answer", '{"candidate": 1}')[0] == 409
        replies = [post(port, "/tick", tick) for tick in ticks]
    assert replies[0]["wrote"].startswith("the operator says")
    assert replies[0]["subgoal"] == "lift the cup at <{}, {}>".format(*right)
    assert replies[-1]["subgoal"] == "all tasks completed"


def test_with_guess_a_doubt_is_written_and_holds_nothing(cups_pack):
    reset, ticks = lost_shuffle(cups_pack)
    with served("gamma", ["--guess"], pack=str(cups_pack)) as port:
        assert any(line.startswith("uncertain") for line in post(port, "/reset", reset)["bank"])
        replies = [post(port, "/tick", tick) for tick in ticks]
    assert not any(reply["doubt"] for reply in replies)
    assert any(str(reply["subgoal"]).startswith("lift the cup") for reply in replies)


def test_the_operator_confirms_a_step_and_a_tick_with_no_frame_holds(tmp_path):
    episode = swinging(tmp_path / "pack")
    reset, ticks = requests_of(episode)
    with served("gamma", pack=episode.pack) as port:
        post(port, "/reset", reset)
        waiting = [post(port, "/tick", tick) for tick in ticks[:8]][-1]
        assert (waiting["subgoal"], waiting["lacking"].startswith("not known, as")) == ("catch it", True)
        blind = post(port, "/tick", ticks[8] | {"frames": [None] * 9, "frame_stride": 2})
        assert (blind["subgoal"], blind["hold"]) == (None, "the camera gave no frame in this tick")
        assert post(port, "/confirm", {}) == {"ok": True}
        finished = post(port, "/tick", ticks[9])
        assert (finished["subgoal"], finished["lacking"]) == ("all tasks completed", None)
        assert send(port, "/confirm", "{}") == (409, {"error": "no step is under way"})


def test_the_operator_confirms_a_finish_that_a_sleeve_withholds(cups_pack):
    reset, ticks = requests_of(cups(str(cups_pack), repeats=2, sleeve=True))
    with served("gamma", pack=str(cups_pack)) as port:
        post(port, "/reset", reset)
        withheld = [post(port, "/tick", tick) for tick in ticks][-1]
        assert withheld["subgoal"] is None
        assert "cannot be seen where it was put" in withheld["hold"]
        assert post(port, "/confirm", {}) == {"ok": True}
        still = {"frames": ticks[-1]["frames"][-1:] * 5, "step": ticks[-1]["step"] + 16}
        assert post(port, "/tick", still)["subgoal"] == "all tasks completed"


def test_fingers_that_are_reported_as_zero_for_ever_leave_the_grasps_to_pixels(port):
    reset, ticks = requests_of(recording("pick_and_place"))

    def subgoals(fingers):
        post(port, "/reset", reset)
        states = ([{"hand": it["hand"], "fingers": fingers} for it in tick["states"]] for tick in ticks)
        return [post(port, "/tick", tick | {"states": it})["subgoal"] for tick, it in zip(ticks, states, strict=True)]

    without = subgoals(None)
    assert subgoals([0, 0]) == without
    assert any(str(subgoal).startswith("press the button") for subgoal in without)


@pytest.mark.parametrize(("ticks_sent", "kind"), [(None, "memory"), (3, "canceled")])
def test_a_failure_that_the_client_reports_is_no_fault_of_the_graph(tmp_path, ticks_sent, kind):
    gamma("pack", "new", tmp_path / "starter")
    episode = replace(cups(str(tmp_path / "starter"), repeats=1), instruction="put the red block on the plate")
    reset, ticks = requests_of(episode)
    with served("gamma", ["--record", str(tmp_path / "bags")], pack=episode.pack) as port:
        post(port, "/reset", reset)
        for tick in ticks[:ticks_sent]:
            post(port, "/tick", tick)
        post(port, "/episode_end", {"success": "fail"})
    (bag,) = (tmp_path / "bags").iterdir()
    assert json.loads(gamma("audit", bag, "--json").stdout)["cause"]["kind"] == kind

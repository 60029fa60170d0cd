"""Instructions in plain words, through `gamma plan`, `gamma run` and ROS."""

import json
import re
import subprocess
import threading
from dataclasses import replace

from gamma_ros.msg import Bank, Episode
from gamma_ros.srv import Say

from rig.client import result_of
from rig.episodes import ROOT, SECOND, assert_refused, gamma
from rig.graph import PATIENCE, wait_for
from rig.records import audit, record
from rig.scene import cups


def test_plan_reads_an_instruction_back_or_refuses_it():
    run = gamma("plan", "--pack", "tabletop", "pick up the red block and shake it")
    assert run.stdout == "  1. pick up the red block\n  2. shake it (not verified: the operator ends it)\n"
    assert_refused(gamma("plan", "--pack", "tabletop", "pick up the banana"), 'no "banana"; it has red cube')


def test_plan_gives_one_object_for_each_line_however_the_file_was_saved():
    lines = b"\xef\xbb\xbfopen the drawer\r\n\r\ndon't \xff\nwipe it"
    run = subprocess.run(["gamma", "plan", "-"], input=lines, capture_output=True, check=True)
    opened, empty, forbidden, wiped = map(json.loads, run.stdout.splitlines())
    assert opened == {"steps": [{"text": "open the drawer", "verified": True}]}
    assert ("empty" in empty["error"], "forbids" in forbidden["error"]) == (True, True)
    assert wiped == {"steps": [{"text": "wipe it", "verified": False}]}


def test_each_instruction_that_the_manual_shows_is_understood():
    manual = (ROOT / "docs/tasks.md").read_text()
    table = manual[manual.index("## What you can say") : manual.index("## Verbs")]
    instructions = re.findall(r"`([^`]+)`", "\n".join(it for it in table.splitlines() if it.startswith("|")))
    command = ["gamma", "plan", "--pack", "tabletop", "-"]
    run = subprocess.run(command, input="\n".join(instructions), capture_output=True, text=True, check=True)
    read = dict(zip(instructions, map(json.loads, run.stdout.splitlines()), strict=True))
    assert len(read) > 20
    assert {said: it for said, it in read.items() if "error" in it or not all(s["verified"] for s in it["steps"])} == {}


def starter(folder):
    """The red block goes on the plate, once. The green one is under a cup by then."""
    gamma("pack", "new", folder)
    return replace(cups(str(folder), repeats=1), instruction="put the green block on the plate", execution_start=0)


def test_an_audit_does_not_note_a_free_spot_as_a_correction(tmp_path):
    episode = replace(starter(tmp_path / "starter"), instruction="put the red block next to the plate")
    bag = record(episode, tmp_path / "bag")
    assert "there is room at that point" in json.dumps(episode.replay(bag))
    assert [note for note in audit(bag)["notes"] if note["kind"] == "correction"] == []


def test_a_correction_and_a_question_over_ros_are_in_the_bag(start_graph, tmp_path):
    episode = starter(tmp_path / "starter")
    opening = [it for it in episode.records if it.stamp < episode.records[0].stamp + 2 * SECOND]
    with start_graph(pack=episode.pack) as (graph, client):
        assert client.call(Say, "gamma/plan", text="touch the red block").message.startswith("  1. touch the red")
        assert client.call(Say, "gamma/say", text="no, the red one").message == "no episode is running"
        say, banks = client.node.create_client(Say, "gamma/say"), client.listen(Bank, "gamma/bank")
        goal = client.begin(episode)
        client.play(opening)
        wait_for(lambda: banks and say.service_is_ready(), "the first tick")
        said = [say.call_async(Say.Request(text=it)) for it in ("no, the red one", "where is it?", "no, the pea")]
        client.play(episode.records[len(opening) :], rate=2)
        corrected, answered, refused = map(result_of, said)
        result = result_of(goal.get_result_async()).result
        bag = graph.bag_folder / result.episode.id
    assert (corrected.success, answered.success, refused.success) == (True, True, False)
    assert "the red block at <180, 64> was last at rest in the open (line 0)" in answered.message
    assert result.episode.outcome == Episode.OUTCOME_COMPLETED
    assert gamma("audit", bag).returncode == 0


def test_run_reads_the_plan_back_and_takes_what_the_operator_types(start_graph, tmp_path):
    episode = starter(tmp_path / "starter")
    still = [
        it._replace(message=replace(episode.records[0].message, header=it.message.header)) for it in episode.records
    ]
    # What is typed once a line that has the first text has been shown.
    script = [
        ("=> wipe the plate", "done"),
        ("waiting for the next instruction", "what have you done?"),
        ("wipe the plate (line 1)", "now shake the red block"),
        ("=> shake the red block", "Done."),
        ("waiting for the next instruction", "that's all"),
    ]
    with start_graph(pack=episode.pack) as (graph, client):
        client.connect(episode)
        command = ["gamma", "run", "wipe the plate", "--stay", "--namespace", graph.namespace]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
            deadline, shown = threading.Timer(PATIENCE, run.kill), []
            deadline.start()
            camera = threading.Thread(target=client.play, args=[still, 1])
            camera.start()
            for line in run.stdout:
                shown.append(line)
                if script and script[0][0] in line:
                    print(script.pop(0)[1], file=run.stdin, flush=True)
            deadline.cancel()
            camera.join()
    assert (run.returncode, script) == (0, []), "".join(shown)
    assert shown[:2] == ["The plan:\n", "  1. wipe the plate (not verified: the operator ends it)\n"]
    assert "completed: shake the red block (on the operator's word)" in "".join(shown)

"""The graph, a process a node, against rclpy."""

import hashlib
import sqlite3
from contextlib import closing
from dataclasses import replace
from itertools import accumulate

import pytest
from action_msgs.msg import GoalStatus
from gamma_ros.action import ExecuteSubgoal
from gamma_ros.msg import Bank, Decision, Directive, Episode, Frames, NewLines, Verdicts, Window
from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory
from rclpy.action import ActionServer
from rclpy.serialization import deserialize_message
from rosbags.highlevel import AnyReader
from std_srvs.srv import Trigger

from rig.client import result_of
from rig.episodes import CAMERA, SECOND, recording, subgoal_changes
from rig.graph import wait_for
from rig.records import Run, audit
from rig.scene import cups

STAGES = {"window": Window, "verdicts": Verdicts, "bank": Bank, "decision": Decision, "subgoal": Directive}


def written(ticks):
    return [line for tick in ticks for line in tick["wrote"]]


def as_published(bag, stage):
    """A bag's messages of one stage. It holds only each tick's new lines, where the live topic has the whole bank."""
    topic, kind = ("new_lines", NewLines) if stage == "bank" else (stage, STAGES[stage])
    with AnyReader([bag]) as reader:
        (connection,) = (it for it in reader.connections if it.topic == f"/gamma/{topic}")
        messages = [deserialize_message(bytes(data), kind) for _, _, data in reader.messages([connection])]
    if stage != "bank":
        return messages
    banks = accumulate(list(it.lines) for it in messages)
    return [Bank(tick=it.tick, lines=lines) for it, lines in zip(messages, banks, strict=True)]


def test_a_client_sends_a_goal_publishes_frames_and_reads_the_bank(start_graph, demo, demo_ticks):
    with start_graph() as (graph, client):
        banks = client.listen(Bank, "gamma/bank")
        assert demo.records[-1].stamp - demo.records[0].stamp > 10 * SECOND, "a long action's result must arrive too"
        answer = client.run(demo, rate=1)
        episode, lines = answer.result.episode, answer.result.bank
        wait_for(lambda: len(banks) >= episode.ticks, "the last bank")

    assert (answer.status, episode.outcome) == (GoalStatus.STATUS_SUCCEEDED, Episode.OUTCOME_COMPLETED)
    assert [line.entry.text for line in lines] == written(demo_ticks[: episode.ticks])
    assert banks[episode.ticks - 1].lines == lines

    with closing(sqlite3.connect(graph.bank_file)) as database:
        rows = database.execute("SELECT line_index, seq, entry, hash FROM lines ORDER BY line_index").fetchall()
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            database.execute("DELETE FROM lines")
    chain = [""]
    for index, seq, entry, _ in rows:
        chain.append(hashlib.sha256(f"{chain[-1]}\n{index}\n{seq}\n{entry}".encode()).hexdigest())
    assert chain[1:] == [row[3] for row in rows] == [line.hash for line in lines]

    bag = graph.bag_folder / episode.id
    with next(bag.glob("*.mcap")).open("rb") as file:
        reader = make_reader(file, decoder_factories=[DecoderFactory()])
        recorded = [it.decoded_message for it in reader.iter_decoded_messages(topics=["/gamma/bank"])]
    assert [[line.hash for line in it.lines] for it in recorded] == [chain[1:]]
    assert demo.replay(bag)[: episode.ticks] == demo_ticks[: episode.ticks]


@pytest.mark.parametrize(("name", "seed"), [("demo", 1), ("repick", 2), ("pick_and_place", 3)])
def test_the_live_graph_with_random_delays_equals_a_replay(start_graph, tmp_path, name, seed):
    episode = recording(name)
    with start_graph(jitter=0.08, jitter_seed=seed) as (_, client):
        heard = {stage: client.listen(kind, f"gamma/{stage}") for stage, kind in STAGES.items()}
        result = client.run(episode).result.episode
        assert result.outcome == Episode.OUTCOME_COMPLETED, result.reason
        wait_for(lambda: all(it and it[-1].tick.seq + 1 >= result.ticks for it in heard.values()), "the last tick")

    episode.replay(tmp_path / "in", "--out", tmp_path / "out")
    for stage, messages in heard.items():
        lived = [message for message in messages if message.tick.end.sec]
        for message in lived:
            message.tick.episode = "replay"
        assert len(lived) >= result.ticks
        assert lived[: result.ticks] == as_published(tmp_path / "out", stage)[: result.ticks], stage


def test_all_but_a_ticks_last_frame_go_ahead_and_the_record_has_each_once(start_graph, demo):
    with start_graph() as (graph, client):
        parts = client.listen(Frames, "gamma/frames")
        result = client.run(demo.at_30_hz()).result.episode
        assert result.outcome == Episode.OUTCOME_COMPLETED, result.reason
    # A window that waits for its state holds back the next one's first part, so not every tick need have one.
    ticks = [
        [(bool(it.tick.end.sec), len(it.images)) for it in parts if it.tick.seq == seq] for seq in range(result.ticks)
    ]
    assert [(False, 11), (True, 1)] in ticks
    assert max(map(len, ticks)) == 2

    def stamps(messages):
        return [(it.stamp.sec, it.stamp.nanosec) for it in messages]

    run = Run.read(graph.bag_folder / result.id)
    viewed = sorted({stamp for window in run.on("window") for stamp in stamps(window.views)})
    assert stamps(it.header for it in run.on("camera/compressed")) == viewed


def test_an_executor_gets_each_verified_subgoal_once(start_graph, demo, demo_ticks):
    goals = []

    def execute(goal):
        goals.append(goal.request.subgoal.text)
        goal.succeed()
        return ExecuteSubgoal.Result()

    with start_graph() as (_, client):
        ActionServer(client.node, ExecuteSubgoal, "gamma/execute_subgoal", execute)
        assert client.run(demo).status == GoalStatus.STATUS_SUCCEEDED
    assert goals == [text for _, text in subgoal_changes(demo_ticks)][:-1]


def test_the_operator_ends_the_demonstration_and_every_tick_ends_at_a_frames_time(start_graph, demo, demo_ticks):
    first = demo.on(CAMERA)[0].stamp
    start = first + round(demo.execution_start * SECOND)
    with start_graph(frame_timeout=60) as (graph, client):
        episodes, directives = client.listen(Episode, "gamma/episode"), client.listen(Directive, "gamma/subgoal")
        client.connect(demo)
        assert not client.call(Trigger, "gamma/start_execution").success
        client.send_goal(demo.instruction, demonstration=True)
        client.play([record for record in demo.records if record.stamp < start])
        wait_for(lambda: directives[-1].tick.seq >= demo.execution_start // 0.8 - 1, "the demonstration")
        assert not any(directive.subgoal for directive in directives)

        assert client.call(Trigger, "gamma/start_execution").success
        wait_for(lambda: episodes[-1].execution == Episode.EXECUTION_REQUESTED, "the phase")
        client.play([record for record in demo.records if start <= record.stamp < start + SECOND], rate=1)
        (subgoal,) = wait_for(lambda: directives[-1].subgoal, "a subgoal")
    assert subgoal.text == subgoal_changes(demo_ticks)[0][1]
    (bag,) = graph.bag_folder.iterdir()
    ends = [it.tick.end.sec * SECOND + it.tick.end.nanosec for it in as_published(bag, "window")]
    assert ends == sorted(ends)
    assert first <= ends[0] < start <= ends[-1] <= start + SECOND
    assert [note for note in audit(bag)["notes"] if note["kind"] == "time"] == []


def test_a_step_that_the_operator_confirms_is_completed_live_and_in_the_replay(start_graph, cups_pack):
    file = cups_pack / "pack.yaml"
    file.write_text(file.read_text().replace("moved: {object: block}", "confirmed: {}"))
    episode = replace(cups(str(cups_pack)), execution_start=0)
    with start_graph(pack=episode.pack, frame_timeout=60) as (graph, client):
        episodes, decisions = client.listen(Episode, "gamma/episode"), client.listen(Decision, "gamma/decision")
        directives = client.listen(Directive, "gamma/subgoal")
        client.begin(episode)
        client.play(episode.records[:9])
        wait_for(lambda: directives and directives[-1].tick.seq == 1, "the second tick")
        assert client.call(Trigger, "gamma/confirm").success
        wait_for(lambda: episodes[-1].notices, "the notice")
        client.play(episode.records[9:33], rate=1)
        wait_for(lambda: len(decisions) == 5, "five ticks")
    steps = [decision.subgoal[0].plan_step for decision in decisions]
    assert (steps[1], steps[-1]) == (0, 1)
    assert [tick["plan_step"] for tick in episode.replay(graph.bag_folder / episodes[-1].id)] == steps


def test_a_goal_that_cannot_start_is_aborted_with_the_reason(start_graph, demo):
    with start_graph() as (_, client):
        unknown = result_of(client.send_goal("pick up the tea").get_result_async())
        client.begin(demo)
        second = result_of(client.send_goal(demo.instruction).get_result_async())
    assert (unknown.status, unknown.result.episode.outcome) == (GoalStatus.STATUS_ABORTED, Episode.OUTCOME_REFUSED)
    assert 'the pack has no "tea"' in unknown.result.episode.reason
    assert "is still running; cancel it first" in second.result.episode.reason


def test_a_dead_node_ends_the_episode_by_name(start_graph, demo):
    with start_graph(node_timeout=5) as (graph, client):
        goal = client.begin(demo)
        graph.kill("writer")
        answer = result_of(goal.get_result_async())
    assert answer.status == GoalStatus.STATUS_ABORTED
    assert (
        answer.result.episode.reason
        == "the writer node has been silent for 5s; is it running, and has it said `ready`?"
    )


def test_a_node_with_another_pack_ends_the_episode(start_graph, demo, cups_pack):
    with start_graph() as (graph, client):
        graph.kill("writer")
        graph.start("writer", "-p", f"pack:={cups_pack}")
        assert "give every node the same pack" in client.run(demo).result.episode.reason

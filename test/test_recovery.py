"""Killed nodes, a full disk, two robots, and the record that the live graph leaves."""

import hashlib
import os
import signal
import subprocess
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from gamma_ros.msg import Bank, Directive, Episode, Window
from rosgraph_msgs.msg import Clock
from std_srvs.srv import Trigger

from conftest import UNHURRIED
from rig.arm import LIMITS, swing
from rig.client import RELIABLE, Client, live, result_of
from rig.episodes import ROOT, SECOND, assert_refused, gamma, pixels_of, recording
from rig.faults import Saboteur, stored_lines
from rig.graph import DEAF, NODES, PATIENCE, Graph, wait_for
from rig.records import Run, audit
from rig.shared_memory import ports_read_by, stop_between_two_messages, unlocked_copy


def written(ticks):
    return [line for tick in ticks for line in tick["wrote"]]


def finished(bag):
    wait_for((bag / "metadata.yaml").exists, "the bag's end")
    return bag


def test_after_a_kill_of_any_stage_the_episode_resumes_and_its_bank_equals_the_replays(start_graph, demo, demo_ticks):
    with start_graph(jitter=0.05) as (graph, client):
        after = Saboteur(graph, client, seed=0).run(
            demo, ["harness", "bank", "recorder", "writer", "reasoner"], rate=0.7
        )
    assert (after.episode.outcome, after.lost_lines) == (Episode.OUTCOME_COMPLETED, 0), after.episode.reason
    assert after.stored == after.audit["bank"] == written(demo_ticks)
    assert (after.audit["divergence"], after.audit["warning"]) == (None, None)
    assert len(Run.read(graph.bag_folder / after.episode.id).on("decision")) == after.episode.ticks


@pytest.mark.parametrize("victim", ["grounding", "conductor"])
def test_a_kill_of_grounding_or_the_conductor_ends_the_episode_by_name(start_graph, demo, demo_ticks, victim):
    with start_graph() as (graph, client):
        after = Saboteur(graph, client, seed=0).run(demo, [victim], rate=3)
    assert (after.episode.outcome, after.lost_lines, after.audit["divergence"]) == (Episode.OUTCOME_FAILED, 0, None)
    assert victim in after.audit["reason"]
    assert (after.answer.status, after.answer.result.episode.reason) == (
        GoalStatus.STATUS_ABORTED,
        after.episode.reason,
    )
    assert after.answer.result.bank
    assert after.stored == written(demo_ticks)[: len(after.stored)]


def test_the_client_of_a_conductor_that_never_comes_back_gets_an_answer(start_graph, demo):
    with start_graph(node_timeout=8) as (graph, client):
        answer = client.begin(demo).get_result_async()
        graph.kill("bank")
        graph.kill("conductor")
        answer = result_of(answer)
    assert (answer.status, answer.result.episode.outcome) == (GoalStatus.STATUS_ABORTED, Episode.OUTCOME_FAILED)
    assert answer.result.episode.reason == "the conductor has been silent for 8s"


@pytest.mark.parametrize("is_cleaned_up", [False, True])
def test_a_node_that_was_killed_between_two_messages_hears_its_peers_again(start_graph, demo, is_cleaned_up):
    with start_graph() as (graph, client):
        # Its peers then write to it, and watch its ports.
        time.sleep(3)
        ports = ports_read_by(graph.processes["harness"].pid)
        stop_between_two_messages(graph.processes["harness"].pid)
        if is_cleaned_up:
            # As any other ROS program does that starts before the respawn.
            for port in ports:
                port.unlink()
        graph.kill("harness")
        graph.start("harness")
        episode = client.run(demo).result.episode
    assert episode.outcome == Episode.OUTCOME_COMPLETED, episode.reason


def test_a_port_that_its_reader_is_about_to_lock_is_not_closed_as_a_dead_ones(tmp_path):
    with Graph(tmp_path) as graph, Client(graph.namespace) as client, ExitStack() as stack:
        graph.start("harness")
        client.await_nodes(["harness"])
        if not (ports := ports_read_by(graph.processes["harness"].pid)):
            pytest.skip("only Fast DDS shares memory")
        port, lock = stack.enter_context(unlocked_copy(ports[0]))
        opened = port.read_bytes()
        graph.start("writer")
        client.await_nodes(["writer"])
        assert port.read_bytes() == opened
        os.utime(lock, (0, 0))
        graph.start("bank")
        client.await_nodes(["bank"])
        assert port.read_bytes() != opened


def test_a_node_that_hears_none_of_its_neighbours_ends_so_as_to_be_respawned(tmp_path):
    with Graph(tmp_path) as graph, Client(graph.namespace) as client:
        for name in ["harness", "writer", "bank"]:
            graph.start(name)
        client.await_nodes(list(graph.processes))
        harness, writer, bank = graph.processes.values()
        if not ports_read_by(harness.pid):
            pytest.skip("only Fast DDS shares memory")
        try:
            writer.send_signal(signal.SIGSTOP)
            time.sleep(8)
            assert harness.poll() is None
            bank.send_signal(signal.SIGSTOP)
            assert graph.processes.pop("harness").wait(PATIENCE) == DEAF
        finally:
            harness.kill()
            writer.send_signal(signal.SIGCONT)
            bank.send_signal(signal.SIGCONT)


def test_a_bag_is_whole_though_grounding_dies_while_the_recorder_is_away(start_graph, demo):
    with start_graph() as (graph, client):
        episodes, start = client.listen(Episode, "gamma/episode"), demo.records[0].stamp
        goal = client.begin(demo)
        graph.kill("recorder")
        client.play([it for it in demo.records if it.stamp < start + 4 * SECOND])
        wait_for(lambda: episodes[-1].ticks >= 4, "some ticks")
        graph.kill("grounding")
        graph.start("recorder")
        # It takes up only an episode that it hears running, and grounding's return ends this one.
        wait_for(lambda: list(graph.bag_folder.glob("*/*.mcap")), "the bag")
        client.await_nodes(["recorder"])
        graph.start("grounding")
        episode = result_of(goal.get_result_async()).result.episode
        found = audit(finished(graph.bag_folder / episode.id))
    assert (found["divergence"], found["warning"], found["ticks"]) == (None, None, episode.ticks)


def test_a_respawned_executor_holds_until_the_operator_resumes(start_arm):
    with start_arm(swing()) as (graph, arm, _):
        arm.begin()
        arm.await_motion()
        graph.kill("executor")
        killed = time.time()
        graph.start("executor")
        arm.await_hold("the executor was started in the middle of an episode")
        time.sleep(2)
        assert arm.sent_after(killed) == []
        assert arm.client.call(Trigger, "gamma/resume").success
        arm.await_motion()


def test_an_executor_that_was_stalled_as_the_episode_began_is_no_respawn(start_arm):
    with start_arm(swing()) as (graph, arm, _):
        windows = arm.client.listen(Window, "gamma/window")
        graph.processes["executor"].send_signal(signal.SIGSTOP)
        try:
            arm.begin()
            wait_for(lambda: len(windows) > 3, "the first windows")
        finally:
            graph.processes["executor"].send_signal(signal.SIGCONT)
        arm.await_motion()
        assert not any(status.is_latched for _, status in arm.statuses)


def test_the_record_holds_the_policys_requests_the_commands_the_setup_and_the_mark(start_arm):
    requests = []

    def policy(request, inner=swing()):  # noqa: B008
        requests.append((request, inner(request)))
        return requests[-1][1]

    with start_arm(policy, is_recorded=True) as (graph, arm, server):
        mark = ["mark", "failure", "--namespace", graph.namespace]
        assert_refused(gamma(*mark), "no episode has run")
        goal = arm.begin()
        arm.await_motion()
        wait_for(lambda: len(requests) > 3, "a few requests")
        goal.cancel_goal_async()
        bag = finished(graph.bag_folder / result_of(goal.get_result_async()).result.episode.id)
        assert gamma(*mark, "--note", "it only swung").stdout == f"Marked {bag}\n"
        assert_refused(gamma(*mark, "--episode", "../bags"), "is no episode's id")

    run, found = Run.read(bag), audit(bag)
    assert (found["divergence"], found["warning"], found["mark"]["note"]) == (None, None, "it only swung")
    call, (request, chunk) = run.on("policy")[0], next(it for it in requests if it[0]["prompt"] != "hold still")
    assert {it.name: it.value for it in call.texts}["grounded_subgoal"] == request["grounded_subgoal"]
    assert [(pixels_of(it) == request[it.header.frame_id]).all() for it in call.images] == [True, True]
    assert call.chunk.reshape(-1, call.action_size) == pytest.approx(chunk)
    sent = {tuple(command.points[0].positions) for _, command in arm.commands}
    assert len(sent & {tuple(it.points[0].positions) for it in run.on("arm/command")}) > 20
    assert [it.data for it in run.on("arm/gripper")] == ["close"]
    assert run.on("arm/measured")[0].name == [*LIMITS, "gripper_width"]
    assert np.ptp([it.position[6] for it in run.on("arm/measured")]) > 0.05
    stages = {"grounding", "writer", "ruling", "bank", "reasoner", "deciding", "latency"}
    assert {it.stage for it in run.on("timing")} == stages

    setups, pack = {it.node: it for it in run.on("setup")}, ROOT / "config/packs/robomme"
    assert setups["harness"].pack[0].value == (pack / "pack.yaml").read_text()
    assert (
        setups["grounding"].models[0].value == hashlib.sha256((pack / "compact.safetensors").read_bytes()).hexdigest()
    )
    assert {it.name: it.value for it in setups["executor"].parameters}["policy_url"] == server.url.removeprefix("ws://")


@pytest.mark.skipif(subprocess.run(["unshare", "-rm", "true"]).returncode, reason="it needs user namespaces")
@pytest.mark.parametrize("victim", ["bank", "recorder"])
def test_a_full_disk_holds_the_episode_and_loses_nothing(tmp_path, demo, demo_ticks, victim):
    (disk := tmp_path / "disk").mkdir()
    mounted = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=32m none "$0" && exec "$@"', str(disk)]
    with Graph(tmp_path, **UNHURRIED) as graph, Client(graph.namespace) as client:
        place = f"bank_file:={disk}/bank.sqlite" if victim == "bank" else f"bag_folder:={disk}"
        for name in NODES:
            graph.start(name, *["-p", place] * (name == victim), within=mounted * (name == victim))
        client.await_nodes()
        disk = Path(f"/proc/{graph.processes[victim].pid}/root{disk}")
        directives, banks = client.listen(Directive, "gamma/subgoal"), client.listen(Bank, "gamma/bank")
        goal, cut = client.begin(demo), demo.records[0].stamp + 11 * SECOND
        client.play([it for it in demo.records if it.stamp < cut - 9 * SECOND])
        wait_for(lambda: banks, "the first tick")
        with suppress(OSError), (disk / "filler").open("wb", buffering=0) as filler:
            while filler.write(bytes(4096)):
                pass
        client.play([it for it in demo.records if cut - 9 * SECOND <= it.stamp < cut])
        wait_for(lambda: f"{victim}: the disk is full" in directives[-1].hold, "the hold")
        (disk / "filler").unlink()
        client.play([it for it in demo.records if it.stamp >= cut])
        episode = result_of(goal.get_result_async()).result.episode
        assert episode.outcome == Episode.OUTCOME_COMPLETED, episode.reason

        found = audit(finished((disk if victim == "recorder" else graph.bag_folder) / episode.id))
        for file in disk.glob("bank.sqlite*"):
            (tmp_path / file.name).write_bytes(file.read_bytes())
    assert (found["divergence"], found["warning"]) == (None, None)
    assert found["bank"] == [text for _, text in stored_lines(graph.bank_file, episode.id)] == written(demo_ticks)


def test_two_robots_run_side_by_side_with_one_bank_file(tmp_path, recorded):
    names, answers = ["button_unmask", "pick_and_place"], {}

    def run(name):
        (tmp_path / name).mkdir()
        with Graph(tmp_path / name, **UNHURRIED) as graph, Client(graph.namespace) as client:
            graph.start(" ".join(NODES), "-p", f"bank_file:={tmp_path}/bank.sqlite")
            client.await_nodes()
            barrier.wait(60)
            answers[name] = client.run(recording(name), rate=2)

    barrier, robots = threading.Barrier(2), [threading.Thread(target=run, args=[name]) for name in names]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, robots))
    for name in names:
        assert answers[name].status == GoalStatus.STATUS_SUCCEEDED
        stored = stored_lines(tmp_path / "bank.sqlite", answers[name].result.episode.id)
        assert [text for _, text in stored] == audit(recorded(name))["bank"]


def test_a_record_played_into_the_graph_gives_its_bank_again_apart_from_its_recorded_outputs(tmp_path, recorded):
    bag = recorded("repick")
    with live(tmp_path, **UNHURRIED, recorded_topic="recorded/gamma/window") as (graph, client):
        new, old = client.listen(Window, "gamma/window"), client.listen(Window, "recorded/gamma/window", RELIABLE)
        clock, banks = client.listen(Clock, "/clock", RELIABLE), client.listen(Bank, "recorded/gamma/bank", RELIABLE)
        run = gamma("play", bag, "--namespace", graph.namespace, "--rate", 4)
        assert (run.returncode, "what-if" in run.stderr) == (0, False), run.stderr
    assert f"=> {Run.read(bag).on('subgoal')[-1].subgoal[0].text}" in run.stdout
    assert {it.tick.episode for it in old} == {"replay"}
    (episode,) = {it.tick.episode for it in new}
    assert [text for _, text in stored_lines(graph.bank_file, episode)] == audit(bag)["bank"]
    lines = Run.read(bag).on("bank")[0].lines
    for bank in banks:
        assert [line.hash for line in bank.lines] == [line.hash for line in lines if line.seq <= bank.tick.seq]
    assert len({len(bank.lines) for bank in banks}) > 2
    samples = [[list(sample.gripper_width) for sample in it.robot] for it in new[:-1]]
    assert (
        samples
        == [[list(sample.gripper_width) for sample in it.robot] for it in Run.read(bag).on("window")][: len(samples)]
    )
    assert clock[-1].clock.sec >= new[-2].tick.end.sec > clock[0].clock.sec


def test_a_play_says_which_topic_the_graph_does_not_read(start_graph, recorded):
    with start_graph() as (graph, _):
        command = ["gamma", "play", recorded("repick"), "--namespace", graph.namespace]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as play:
            watchdog = threading.Timer(PATIENCE, play.terminate)
            watchdog.start()
            said = next((line for line in play.stderr if "No node reads" in line), "")
            watchdog.cancel()
            play.terminate()
    assert "`recorded/gamma/window`" in said


def test_a_record_that_is_played_under_a_changed_pack_is_called_a_what_if(tmp_path, cups_pack):
    file = cups_pack / "pack.yaml"
    file.write_text(file.read_text().replace("moved: {object: block}", "confirmed: {}"))
    with live(tmp_path, **UNHURRIED, pack=str(cups_pack), recorded_topic="recorded/gamma/window") as (graph, _):
        run = gamma("play", ROOT / "test/data/bag_format_1", "--namespace", graph.namespace, "--rate", 4)
    assert run.stderr.count("this replay is a what-if") == 1, run.stderr


def test_a_record_of_format_1_is_played_in_todays_messages(tmp_path, cups_pack):
    bag = ROOT / "test/data/bag_format_1"
    parameters = {"pack": str(cups_pack), "recorded_topic": "recorded/gamma/window"}
    with live(tmp_path, **UNHURRIED, **parameters) as (graph, client):
        windows = client.listen(Window, "recorded/gamma/window", RELIABLE)
        directives = client.listen(Directive, "recorded/gamma/subgoal", RELIABLE)
        run = gamma("play", bag, "--namespace", graph.namespace, "--rate", 4)
        assert run.returncode == 0, run.stderr
        wait_for(lambda: any(it.subgoal for it in directives), "a recorded subgoal")
    stored = Run.read(bag).on("window")
    assert len(windows) > 10
    assert [len(it.tracks) for it in windows] == [len(it.tracks) for it in stored[: len(windows)]]


def test_a_bag_is_never_played_into_a_graph_that_has_an_executor(start_arm):
    with start_arm(swing()) as (graph, arm, _):
        graph.start("recorder monitor")
        arm.client.await_nodes([*NODES, "executor"])
        run = gamma(
            "play",
            ROOT / "test/data/pick_and_place.mcap",
            "--namespace",
            graph.namespace,
            "--instruction",
            arm.scene.instruction,
        )
    assert (run.returncode, "a recording must not move an arm" in run.stderr, arm.commands) == (2, True, [])


def test_the_conductor_refuses_a_recording_in_a_graph_that_has_an_executor(start_arm):
    with start_arm(swing()) as (_, arm, _):
        goal = arm.client.send_goal(arm.scene.instruction, is_recording=True)
        episode = result_of(goal.get_result_async()).result.episode
    assert (episode.outcome, arm.commands) == (Episode.OUTCOME_REFUSED, [])
    assert "a recording must not move an arm" in episode.reason

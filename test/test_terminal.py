"""What the commands print is safe to show, and need not be read."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from gamma_ros.action import RunEpisode
from gamma_ros.srv import Say
from rclpy.action import ActionServer

from rig.arm import swing
from rig.chat import chat_server
from rig.client import Client
from rig.corpus import served_by
from rig.episodes import ROOT, SECOND, gamma, write_bag
from rig.graph import PATIENCE, Graph

CLEAR_SCREEN = "\x1b[2J"


def unread(*arguments):
    """A command whose reader has gone, as `head` does, and `tee` at Ctrl-C."""
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe:
        return subprocess.Popen(["gamma", *arguments], stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe)


def test_a_models_answer_cannot_command_the_terminal(demo, tmp_path):
    bag = write_bag(tmp_path / "bag", (it for it in demo.records if it.stamp < demo.records[0].stamp + SECOND))
    with chat_server(lambda _: f"wiped {CLEAR_SCREEN}") as (url, _):
        run = gamma("replay", bag, "--pack", demo.pack, *demo.flags(), "--writer", "openai", *served_by(url))
    assert "reject  wiped \ufffd[2J" in run.stdout, run.stderr


@pytest.mark.parametrize("command", ["node", "audit"])
def test_a_refusal_cannot_command_the_terminal(command):
    assert "\ufffd[2J" in gamma(command, CLEAR_SCREEN).stderr


@pytest.mark.parametrize(
    ("arguments", "code"), [(["node", "--parameters"], 0), (["node", "nobody"], 2), (["audit", "no_bag"], 2)]
)
def test_a_command_that_nobody_reads_keeps_its_exit_code(arguments, code):
    assert unread(*arguments).wait(PATIENCE) == code


def test_a_replay_that_nobody_reads_stops_unless_it_has_a_bag_to_finish(demo, demo_ticks, tmp_path):
    replay = ["replay", write_bag(tmp_path / "bag", demo.records), "--pack", demo.pack, *demo.flags()]
    assert unread(*replay).wait(PATIENCE) == 0
    assert unread(*replay, "--out", tmp_path / "out").wait(PATIENCE) == 0
    assert demo.replay(tmp_path / "out") == demo_ticks


@pytest.mark.parametrize("command", [["verify"], *(["export", "--format", it] for it in ("text", "csv", "jsonl"))])
def test_a_check_that_nobody_reads_keeps_its_verdict(tmp_path, command):
    bank = shutil.copy(ROOT / "test/data/bank_format_3.sqlite", tmp_path)
    assert unread("bank", *command, "--file", bank).wait(PATIENCE) == 0
    with closing(sqlite3.connect(bank)) as database, database:
        for (trigger,) in database.execute("SELECT name FROM sqlite_schema WHERE type = 'trigger'").fetchall():
            database.execute(f"DROP TRIGGER {trigger}")
        database.execute("UPDATE lines SET hash = 'x'")
    assert unread("bank", *command, "--file", bank).wait(PATIENCE) == 1


def test_an_operator_whose_output_nobody_reads_can_still_cancel_the_episode(start_arm):
    with start_arm(swing()) as (graph, arm, _):
        operator = unread("run", arm.scene.instruction, "--namespace", graph.namespace)
        try:
            arm.await_motion()
        finally:
            operator.terminate()
        assert operator.wait(PATIENCE) == 130


def test_an_answer_from_a_conductor_that_does_not_know_the_episode_is_explained():
    def forget(goal):
        goal.abort()
        return RunEpisode.Result()

    namespace = Graph.new_namespace()
    with Client(namespace) as client:
        server = ActionServer(client.node, RunEpisode, "gamma/run_episode", forget)
        client.node.create_service(Say, "gamma/plan", lambda *_: Say.Response(success=True))
        run = gamma("run", "press the button", "--namespace", namespace)
        server.destroy()
    assert (run.returncode, "only one graph is up" in run.stderr) == (2, True), run.stderr

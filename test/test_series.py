"""`gamma run --episodes`, and what a live run records for `gamma runs`."""

import shutil
import subprocess
import threading
import time
from contextlib import closing, contextmanager

import pytest
from gamma_ros.msg import Episode
from std_srvs.srv import Trigger

from rig.arm import START, swing
from rig.episodes import ROOT, assert_refused, gamma
from rig.graph import PATIENCE, wait_for
from rig.records import audit
from rig.runs import RELEASE, runs
from rig.scene import cups
from tabletop.server import PolicyServer


class Terminal:
    def __init__(self, process):
        self.process, self.lines, self.read = process, [], 0
        self.reader = threading.Thread(target=self.read_lines, daemon=True)
        self.reader.start()

    def read_lines(self):
        for line in self.process.stdout:
            self.lines.append(line)

    def expect(self, text):
        """The lines up to the next one with this text."""
        start = self.read
        try:
            self.read = wait_for(
                lambda: next((at + 1 for at in range(start, len(self.lines)) if text in self.lines[at]), 0), text
            )
        finally:
            print(*self.lines[start:], sep="")
        return "".join(self.lines[start : self.read])

    def type(self, text):
        self.process.stdin.write(f"{text}\n")
        self.process.stdin.flush()


@contextmanager
def operator(graph, *arguments):
    command = ["gamma", "run", "--namespace", graph.namespace, *map(str, arguments)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, **pipes) as process:
        terminal = Terminal(process)
        try:
            yield terminal
        finally:
            process.terminate()
            process.stdin.close()
            terminal.reader.join(PATIENCE)


def finished(graph, count):
    wait_for(lambda: len(list(graph.bag_folder.glob("*/metadata.yaml"))) == count, "the bags' ends")
    return runs(graph.bag_folder)


@pytest.fixture
def embodiment(tmp_path):
    """RoboMME's, with a home near where the arm starts."""
    text = (ROOT / "config/embodiments/robomme.yaml").read_text()
    kept = [line for line in text.splitlines() if not line.startswith("home:")]
    (tmp_path / "embodiment.yaml").write_text("\n".join([*kept, f"home: {[*START[:6], 0.7]}"]))
    return str(tmp_path / "embodiment.yaml")


def test_a_series_goes_home_waits_runs_and_asks_and_each_run_names_its_policy(start_arm, embodiment):
    with (
        start_arm(swing(), is_recorded=True, embodiment=embodiment, policy_name="pi05") as (graph, arm, server),
        operator(graph, arm.scene.instruction, "--episodes", 2, "--tag", "dim light") as terminal,
    ):
        assert "The arm goes home" in terminal.expect("Set the scene")
        assert arm.positions[6] == pytest.approx(0.7, abs=0.01)
        terminal.type("go")
        terminal.expect("Set the scene")
        assert not graph.bag_folder.exists()
        terminal.type("")
        arm.await_motion()
        wait_for(lambda: abs(arm.positions[6] - 0.7) > 0.2, "the arm to leave its home")
        wait_for(
            lambda: graph.bag_folder.exists() and [it["outcome"] for it in runs(graph.bag_folder)] == ["running"],
            "the run",
        )
        assert "it is running" in gamma("runs", graph.bag_folder, "--prune", "--yes").stdout
        terminal.type("abort")
        terminal.expect("Did it succeed?")
        terminal.type("no idea")
        assert "then goes home" in terminal.expect("Did it succeed?")

        # Another checkpoint is served on the same port.
        server.close()
        with closing(PolicyServer(swing(), 0.05, int(server.url.rpartition(":")[2]))) as other:
            other.metadata = {"checkpoint": "cups/30000"}
            terminal.type("N, it missed the cube")
            assert "Marked a failure" in terminal.expect("Set the scene")
            assert arm.positions[6] == pytest.approx(0.7, abs=0.01)
            terminal.type("")
            arm.await_motion()
            terminal.type("abort")
            assert "  0  initial scene" in terminal.expect("Did it succeed?")
            terminal.type("yes")
            terminal.expect("2 of 2 episodes ran. You marked 2, and 1 of those as a success")
            assert terminal.process.wait(PATIENCE) == 0
            first, second = finished(graph, 2)
    assert (first["succeeded"], first["mark"]["note"], first["policy"]) == (False, "it missed the cube", "pi05")
    assert (second["succeeded"], second["policy"]) == (True, "pi05 (checkpoint=cups/30000)")
    assert first["tags"] == second["tags"] == ["dim light"]
    assert audit(second["bag"])["policy"] == second["policy"]


def test_a_series_starts_nothing_while_the_arm_is_held_or_once_its_input_has_ended(start_arm, embodiment):
    with start_arm(swing(), is_recorded=True, embodiment=embodiment) as (graph, arm, _):
        assert gamma("stop", "--namespace", graph.namespace).returncode == 0
        with operator(graph, arm.scene.instruction, "--episodes", 3) as terminal:
            assert "the operator has stopped the arm" in terminal.expect("To try again")
            assert gamma("resume", "--namespace", graph.namespace).returncode == 0
            terminal.type("")
            terminal.expect("Set the scene")
            terminal.process.stdin.close()
            terminal.expect("0 of 3 episodes ran")
            assert terminal.process.wait(PATIENCE) == 1
    assert not graph.bag_folder.exists()


def test_an_executor_that_is_discovered_late_still_takes_the_arm_home(start_graph):
    with (
        start_graph(pack="tabletop") as (graph, client),
        operator(graph, "put the red cube on the plate", "--episodes", 2) as terminal,
    ):
        terminal.expect("Episode 1 of 2")
        time.sleep(2.5)
        client.node.create_service(Trigger, "gamma/home", lambda *_: Trigger.Response(success=True))
        assert "The arm goes home" in terminal.expect("Set the scene")


def test_ctrl_c_cancels_the_episode_and_ends_the_series(start_arm, embodiment):
    with (
        start_arm(swing(), is_recorded=True, embodiment=embodiment, enable_motion=False) as (graph, arm, _),
        operator(graph, arm.scene.instruction, "--episodes", 3) as terminal,
    ):
        assert "nothing moves" in terminal.expect("Set the scene")
        terminal.type("")
        terminal.expect("=> ")
        terminal.process.terminate()
        assert "canceled" in terminal.expect("1 of 3 episodes ran")
        assert terminal.process.wait(PATIENCE) == 130


@pytest.mark.parametrize(
    ("flags", "cause"), [(["--episodes", "0"], "0 is not in"), (["--tag", " "], "a tag is one line")]
)
def test_a_bad_series_is_refused_at_once(flags, cause):
    assert_refused(gamma("run", "press the button", "--namespace", "/nobody", *flags), cause)


def test_no_mark_is_asked_for_an_episode_that_got_no_frame(start_graph):
    with start_graph(pack="tabletop", camera_timeout=0.5) as (graph, _):
        run = gamma("run", "put the red cube on the plate", "--namespace", graph.namespace)
    assert (run.returncode, "no frame" in run.stdout, "gamma mark" in run.stdout + run.stderr) == (1, True, False)


def test_a_mark_for_an_episode_that_got_no_frame_goes_to_no_other_run(start_graph):
    with start_graph(pack="tabletop", camera_timeout=0.5) as (graph, _):
        shutil.copytree(RELEASE / "baton", graph.bag_folder / "earlier")
        before = runs(graph.bag_folder)
        assert gamma("run", "put the red cube on the plate", "--namespace", graph.namespace).returncode == 1
        assert_refused(gamma("mark", "failure", "--namespace", graph.namespace), "there is no bag")
    mark = ["mark", "failure", "--folder", graph.bag_folder]
    assert_refused(gamma(*mark), "got no frame")
    assert runs(graph.bag_folder) == before
    assert gamma(*mark, "--episode", "earlier").returncode == 0


def test_the_next_episode_with_a_bag_is_the_last_run_again(start_graph, cups_pack):
    episode = cups(str(cups_pack))
    with start_graph(pack=episode.pack, frame_timeout=60) as (graph, client):
        client.connect(episode)
        episodes = client.listen(Episode, "gamma/episode")
        for records in ([], episode.records[:49]):
            with operator(graph, episode.instruction) as terminal:
                wait_for(lambda: episodes and episodes[-1].outcome == Episode.OUTCOME_RUNNING, "the episode")
                if records:
                    client.play(records, rate=1)
                    wait_for(lambda: list(graph.bag_folder.glob("*/*.mcap")), "the bag")
                terminal.type("abort")
                terminal.expect("canceled")
                wait_for(lambda: episodes[-1].outcome != Episode.OUTCOME_RUNNING, "its end")
    assert gamma("mark", "failure", "--folder", graph.bag_folder).returncode == 0
    assert [(it["episode"], it["succeeded"]) for it in runs(graph.bag_folder)] == [(episodes[-1].id, False)]


def test_the_operator_is_told_once_what_is_not_known_of_a_step(start_graph, cups_pack):
    file = cups_pack / "pack.yaml"
    file.write_text(file.read_text().replace("moved: {object: block}", "confirmed: {}"))
    episode = cups(str(cups_pack))
    with start_graph(pack=episode.pack, frame_timeout=60) as (graph, client):
        client.connect(episode)
        episodes = client.listen(Episode, "gamma/episode")
        with operator(graph, episode.instruction) as terminal:
            wait_for(lambda: episodes and episodes[-1].id, "the episode")
            client.play(episode.records[:49], rate=1)
            terminal.expect("not known, as the operator has not confirmed it. If the step is done, type `done`.")
            terminal.type("abort")
            terminal.expect("canceled")
    assert "".join(terminal.lines).count("not known") == 1

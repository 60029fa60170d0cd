"""The rqt plug-in's widget, with a mouse and a keyboard, against the live graph."""

import os
import threading
import time
from contextlib import contextmanager
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
import rclpy
from gamma_ros.msg import Overview
from PyQt5.QtCore import QPoint, Qt
from PyQt5.QtTest import QTest
from PyQt5.QtWidgets import QApplication, QLabel

from gamma_rqt.link import Link
from gamma_rqt.panel import Panel
from gamma_rqt.text import GREEN
from rig.arm import swing
from rig.client import Client
from rig.episodes import CAMERA, ROOT, SECOND
from rig.graph import PATIENCE, Graph
from rig.scene import cups, swinging


@pytest.fixture(scope="session")
def application():
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    return QApplication([])


@pytest.fixture
def open_panel(application, qt_errors):
    @contextmanager
    def opened(client):
        panel = Panel(client.context)
        panel.resize(1200, 700)
        panel.show()
        try:
            yield panel
        finally:
            panel.shut_down()
            panel.close()

    return opened


@pytest.fixture
def qt_errors(monkeypatch):
    """PyQt would abort the process for an exception in a slot."""
    errors = []
    monkeypatch.setattr("sys.excepthook", lambda _kind, error, _trace: errors.append(error))
    yield
    assert errors == []


def until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {PATIENCE} s for {what}"
        QApplication.processEvents()
        time.sleep(0.01)
    return value


def texts(rows):
    return [rows.item(at).text() for at in range(rows.count())]


def click(button):
    until(lambda: button.isEnabled() and button.isVisible(), f"the button {button.text()}")
    QTest.mouseClick(button, Qt.LeftButton)


def enter(panel, text):
    panel.controls.words.clear()
    QTest.keyClicks(panel.controls.words, text)
    QTest.keyClick(panel.controls.words, Qt.Key_Return)


def says(line, text):
    until(lambda: text in line.text(), f"{text!r} in place of {line.text()!r}")


def read_back(panel, text):
    """Again, while the conductor has yet to be discovered."""

    def is_answered():
        if panel.controls.reply.text().startswith("No conductor"):
            panel.controls.reply.say("")
            enter(panel, text)
        return panel.controls.reply.text()

    panel.controls.reply.say("")
    enter(panel, text)
    return until(is_answered, "the plan")


@contextmanager
def playing(client, records, rate=4):
    player = threading.Thread(target=client.play, args=(records, rate))
    player.start()
    try:
        yield
    finally:
        until(lambda: not player.is_alive(), "the recording's end")


def test_opened_after_the_episode_it_finds_the_graph_and_shows_it_all(start_graph, open_panel, demo):
    with start_graph() as (graph, client):
        lines = client.run(demo).result.bank
        with open_panel(client) as panel:
            says(panel.status, f"Completed: {demo.instruction}")
            assert (panel.namespaces.current, panel.namespaces.chosen) == (graph.namespace, "")
            assert len(lines) > 11
            until(lambda: texts(panel.bank) == [f"{it.index}  {it.entry.text}" for it in lines], "the bank in order")
            steps = [it.entry.text.removeprefix("completed: ") for it in lines if it.entry.text.startswith("completed")]
            assert texts(panel.plan) == [f"{number}. done: {step}" for number, step in enumerate(steps, 1)]
            verdicts = texts(panel.verdicts)
            assert all(any(f"admit  {line.entry.text}" in it for it in verdicts) for line in lines)
            last = panel.verdicts.item(len(verdicts) - 1)
            assert (last.background().color().name(), " holds: " in last.text()) == (GREEN, True)
            bar = panel.verdicts.verticalScrollBar()
            until(lambda: 0 < bar.value() == bar.maximum(), "the newest verdict in view")
            picture = panel.picture.grab().toImage()
            assert len({picture.pixel(x, y) for x in range(0, picture.width(), 9) for y in range(0, 200, 9)}) > 50

            panel.namespaces.choose("/nobody")
            says(panel.status, "No news from a graph in /nobody")
            assert (texts(panel.bank), panel.controls.confirm.isEnabled()) == ([], False)
            click(panel.controls.stop)
            says(panel.controls.reply, "No executor is found in /nobody")
            panel.namespaces.choose("")
            until(lambda: panel.bank.count() == len(lines), "the graph again")


def test_a_click_on_the_object_answers_a_doubt(start_graph, open_panel, cups_pack):
    episode = cups(str(cups_pack), repeats=1)
    frames = episode.on(CAMERA)
    shown = round(10 * episode.execution_start)
    # The camera loses the shuffle. The recording stops just before the lift, which is when the cup matters.
    before_the_lift = [*frames[: shown - 52], *frames[shown - 18 : -35]]
    with start_graph(pack=episode.pack, frame_timeout=60) as (_, client), open_panel(client) as panel:
        overviews = client.listen(Overview, "gamma/view/overview", 1)
        client.begin(episode)
        with playing(client, before_the_lift):
            until(lambda: panel.controls.question.isVisible(), "the doubt")
        _, right = until(lambda: overviews[-1].directive.doubt, "the doubt's candidates")[0].candidates
        assert [it.text() for it in panel.controls.candidates if it.isVisible()] == ["1", "2"]
        assert [it.split(":")[0] for it in texts(panel.plan)] == ["1. done", "2. done", "3. now"]

        QTest.mouseClick(panel.picture, Qt.LeftButton, pos=QPoint(2, 2))
        QTest.mouseClick(
            panel.picture, Qt.LeftButton, pos=panel.picture.place_of(right.point).toPoint() + QPoint(5, -4)
        )
        says(panel.controls.reply, "You chose 2")
        with playing(client, frames[-35:]):
            says(panel.status, "Completed")
        answers = [it for it in texts(panel.bank) if "the operator says" in it]
        assert [f"<{right.point.row}, {right.point.col}>" in it for it in answers] == [True]


def test_an_instruction_is_read_back_before_it_can_start_and_a_step_is_confirmed(start_graph, open_panel, tmp_path):
    episode = swinging(tmp_path / "pack")
    pack = tmp_path / "pack/pack.yaml"
    pack.write_text(pack.read_text().replace("seconds: 3}", "seconds: 60}"))
    early = [it for it in episode.records if it.stamp < episode.records[0].stamp + 8 * SECOND]
    with start_graph(pack=episode.pack, frame_timeout=60) as (_, client), open_panel(client) as panel:
        client.connect(episode)
        says(panel.status, "No episode has run yet")
        assert "The plan" not in read_back(panel, "put the zebra on the plate")
        assert not panel.controls.start.isEnabled()
        assert "The plan" in read_back(panel, episode.instruction)
        QTest.keyClicks(panel.controls.words, "x")
        assert (panel.controls.start.isEnabled(), panel.controls.reply.text()) == (False, "")
        read_back(panel, episode.instruction)
        click(panel.controls.start)
        says(panel.controls.reply, "has started")
        with playing(client, early):
            says(panel.status, "Subgoal: catch it")

        markup = "what is <b>this</b> <img src=x>?"
        enter(panel, markup)
        click(panel.controls.confirm)
        says(panel.controls.reply, "confirmed")
        with playing(client, episode.records[len(early) :]):
            says(panel.status, "Completed")
        assert any("catch it" in it and it.endswith("(on the operator's word)") for it in texts(panel.bank)), texts(
            panel.bank
        )
        assert any(markup in it for it in texts(panel.bank))
        for label in panel.findChildren(QLabel):
            assert label.textFormat() == Qt.PlainText or label.text() in {
                "Graph",
                "<b>Plan</b>",
                "<b>Bank</b>",
                "<b>Verdicts</b>",
            }


def test_it_stops_and_resumes_the_arm_and_cancels_anothers_episode(start_arm, open_panel):
    with start_arm(swing()) as (graph, arm, _):
        graph.start("monitor")
        arm.begin()
        arm.await_motion()
        with open_panel(arm.client) as panel:
            says(panel.arm, "acts on: pick up the red cube")
            until(lambda: texts(panel.plan), "the plan")
            assert [it.split(":")[0] for it in texts(panel.plan)[:2]] == ["1. now", "2. later"]
            click(panel.controls.stop)
            says(panel.arm, "the operator has stopped the arm")

            # The executor refuses while the arm still brakes.
            def has_resumed():
                if "stopped the arm" in panel.arm.text() and panel.controls.reply.text():
                    panel.controls.reply.say("")
                    click(panel.controls.resume)
                return "acts on" in panel.arm.text()

            until(has_resumed, "the arm to go on")
            arm.await_motion()
            click(panel.controls.cancel)
            says(panel.status, "Canceled")
            assert texts(panel.plan)[0].startswith("1. not done")


def test_with_no_graph_it_says_so(open_panel):
    with Client(Graph.new_namespace()) as client, open_panel(client) as panel:
        assert "No news from a graph in /" in panel.status.text()
        assert "No conductor is found" in (enter(panel, "press the button") or panel.controls.reply.text())


def test_the_package_exports_the_plug_in_that_the_perspective_opens():
    exported = ElementTree.parse(ROOT / "package.xml").find("export/rqt_gui").get("plugin")
    manifest = ROOT / exported.removeprefix("${prefix}/")
    plugin = ElementTree.parse(manifest).find("class")
    module, _, name = plugin.get("type").rpartition(".")
    assert f"class {name}(" in (manifest.parent / f"{module.replace('.', '/')}.py").read_text()
    assert f"gamma_ros/{plugin.get('name')}" in (ROOT / "config/rqt/gamma.perspective").read_text()


def test_a_signal_that_ends_ros_during_a_spin_does_not_abort_rqt(open_panel, monkeypatch):
    context, spin = rclpy.Context(), Link.spin
    context.init()

    def interrupted_spin(link):
        context.shutdown()
        spin(link)

    monkeypatch.setattr(Link, "spin", interrupted_spin)
    with open_panel(SimpleNamespace(context=context)):
        until(lambda: not context.ok(), "a spin")

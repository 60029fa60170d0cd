"""What rqt's Topic Monitor sees. It subscribes reliable and volatile, and shows only the last message."""

import json
from ast import literal_eval

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from gamma_ros.msg import Directive, Summary
from sensor_msgs.msg import Image
from std_msgs.msg import String

from rig.client import LATCHED, RELIABLE, Client
from rig.episodes import ROOT, pixels_of
from rig.graph import Graph, wait_for


def test_a_monitor_opened_after_the_episode_sees_it_all(start_graph, demo):
    with start_graph() as (graph, client):
        lines = client.run(demo).result.bank
        whole_bank = "\n".join(f"{line.index}  {line.entry.text}" for line in lines)
        views = {
            name: client.listen(String, f"gamma/view/{name}", RELIABLE) for name in ["bank", "verdicts", "subgoal"]
        }
        summaries = client.listen(Summary, "gamma/view/summary", RELIABLE)
        overlays = client.listen(Image, "gamma/view/overlay", RELIABLE)
        reports = client.listen(DiagnosticArray, "/diagnostics", RELIABLE)

        wait_for(lambda: whole_bank in [it.data for it in views["bank"]], "the whole bank")
        wait_for(lambda: any(f"admit  {lines[-1].entry.text}" in it.data for it in views["verdicts"]), "the verdicts")
        wait_for(lambda: String(data="all tasks completed") in views["subgoal"], "the subgoal")
        wait_for(lambda: whole_bank in ["\n".join(row.data for row in it.bank) for it in summaries], "a row a line")
        assert pixels_of(wait_for(lambda: overlays, "an overlay")[0]).std() > 20

        graph.kill("reasoner")

        def stale():
            ours = [it for report in reports[-1:] for it in report.status if it.hardware_id == graph.namespace]
            return [it.name for it in ours if it.level == DiagnosticStatus.STALE]

        wait_for(lambda: stale() == [f"{graph.namespace[1:]}/gamma: reasoner"], "the dead node in /diagnostics")


def test_a_subscriber_that_starts_first_gets_the_latched_message(tmp_path):
    with Graph(tmp_path) as graph, Client(graph.namespace) as client:
        directives = client.listen(Directive, "gamma/subgoal", LATCHED)
        graph.start("conductor")
        assert wait_for(lambda: directives, "the directive")[0].hold == "no episode is running"


def test_the_perspective_gives_each_of_its_plugins_a_place():
    groups = json.loads((ROOT / "config/rqt/gamma.perspective").read_text())["groups"]
    plugins = literal_eval(groups["pluginmanager"]["keys"]["running-plugins"]["repr"])
    layout = bytes.fromhex(literal_eval(groups["mainwindow"]["keys"]["state"]["repr(QByteArray.hex)"]).decode())
    for plugin in plugins:
        assert plugin.replace("/", "__").encode("utf-16-be") in layout, plugin

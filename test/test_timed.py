"""A switch between two ticks, in the live graph."""

from gamma_ros.action import ExecuteSubgoal
from gamma_ros.msg import Directive
from rclpy.action import ActionServer

from rig.client import result_of
from rig.episodes import SECOND
from rig.graph import wait_for
from rig.scene import swinging


def test_the_executor_gets_the_goal_a_tick_ahead_with_its_start(start_graph, tmp_path):
    episode, goals = swinging(tmp_path / "pack"), []
    with start_graph(pack=episode.pack) as (_, client):
        server = ActionServer(
            client.node, ExecuteSubgoal, "gamma/execute_subgoal", print, handle_accepted_callback=goals.append
        )
        directives = client.listen(Directive, "gamma/subgoal")
        goal = client.begin(episode)
        client.play(episode.records[:40])
        wait_for(lambda: goals, "the first goal")
        client.play(episode.records[40:])
        assert "within its 3 s" in result_of(goal.get_result_async()).result.episode.reason
        wait_for(lambda: len(goals) > 1, "the second goal")
        server.destroy()
    waiting, catching = (it.request for it in goals)
    assert (waiting.subgoal.text, list(waiting.start), catching.subgoal.text) == ("wait", [], "catch it")
    (start,) = catching.start
    assert abs(start.sec + start.nanosec / SECOND - 1005.5) < 0.03
    assert {it.tick.number for it in directives if it.next} == {6}

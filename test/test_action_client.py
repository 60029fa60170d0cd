"""The rig's own action client, on which every live test and benchmark rests."""

import time

from action_msgs.msg import GoalStatus

from rig.client import result_of


class SlowToReturn:
    """rclpy's handle, as if its caller lost the processor after each request that it sends."""

    def __init__(self, handle):
        self.handle = handle

    def __getattr__(self, name):
        method = getattr(self.handle, name)

        def send(request):
            number = method(request)
            time.sleep(0.5)
            return number

        return send if name.startswith("send_") else method


def test_an_answer_that_comes_before_its_request_is_noted_is_not_lost(start_graph, demo):
    with start_graph() as (_, client):
        client.episodes._client_handle = SlowToReturn(client.episodes._client_handle)
        goal = client.begin(demo)
        assert result_of(goal.cancel_goal_async()).goals_canceling
        assert result_of(goal.get_result_async()).status == GoalStatus.STATUS_CANCELED

"""A stand-in for ros2_control's gripper controllers, without `allow_stalling`."""

from typing import Any

from control_msgs.action import GripperCommand

from tabletop.fingers import Ending, FingerGoals, finish


class GripperController:
    """Fingers that stall short of their position keep squeezing, and the goal aborts."""

    def __init__(self, goals: FingerGoals, kind: Any = GripperCommand, name: str = "gripper_controller") -> None:
        self._goals, self._kind = goals, kind
        self.server = goals.serve(kind, f"{name}/gripper_cmd", self._execute)

    async def _execute(self, goal: Any) -> Any:
        position = goal.request.command.position
        ending = await self._goals.drive(goal, position if self._kind is GripperCommand else position[0])
        finish(goal, ending == Ending.REACHED)
        return self._kind.Result(stalled=ending == Ending.STALLED, reached_goal=ending == Ending.REACHED)

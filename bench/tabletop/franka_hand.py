"""A stand-in for the gripper node of franka_ros2, with the rules of its source and of libfranka."""

from pathlib import Path
from typing import Any

import yaml
from control_msgs.action import GripperCommand
from franka_msgs.action import Grasp, Move
from franka_msgs.msg import GraspEpsilon

from rig.episodes import ROOT
from tabletop.fingers import Ending, FingerGoals, finish

# In metres: what a homed hand reads, and a difference of widths that the node takes for none.
MAX_WIDTH, SAME_WIDTH = 0.081, 1e-4


class FrankaHand:
    def __init__(self, goals: FingerGoals) -> None:
        self._goals = goals
        self.servers = [
            goals.serve(Move, "franka_gripper/move", self._execute_move),
            goals.serve(Grasp, "franka_gripper/grasp", self._execute_grasp),
            goals.serve(GripperCommand, "franka_gripper/gripper_action", self._execute_command),
        ]

    async def _move(self, goal: Any, width: float) -> bool:
        return await self._goals.drive(goal, width / 2) == Ending.REACHED

    async def _grasp(self, goal: Any, width: float, epsilon: Any) -> bool:
        """The fingers close until they touch something. They go on pressing only if that is as wide as asked."""
        if await self._goals.drive(goal, 0.0) in (Ending.CANCELED, Ending.REPLACED):
            return False
        has_grasped = bool(width - epsilon.inner < 2 * self._goals.position < width + epsilon.outer)
        if not has_grasped:
            self._goals.fingers.stop_fingers()
        return has_grasped

    async def _execute_move(self, goal: Any) -> Any:
        success = await self._move(goal, goal.request.width)
        finish(goal, success)
        return Move.Result(success=success)

    async def _execute_grasp(self, goal: Any) -> Any:
        success = await self._grasp(goal, goal.request.width, goal.request.epsilon)
        finish(goal, success)
        return Grasp.Result(success=success)

    async def _execute_command(self, goal: Any) -> Any:
        width, present = 2 * goal.request.command.position, 2 * self._goals.position
        if not 0 <= width <= MAX_WIDTH:
            success = False
        elif abs(width - present) < SAME_WIDTH:
            success = True
        elif width > present:
            success = await self._move(goal, width)
        else:
            success = await self._grasp(goal, width, GraspEpsilon())
        finish(goal, success)
        return GripperCommand.Result(reached_goal=success)


def robot_file(folder: Path) -> str:
    """The Panda's, with its hand driven as `fr3` drives one."""
    panda, fr3 = (yaml.safe_load((ROOT / f"config/robots/{name}.yaml").read_text()) for name in ("panda", "fr3"))
    panda["gripper"]["open"] = fr3["gripper"]["open"]
    panda["arm"]["gripper_action"] = fr3["arm"]["gripper_action"]
    (folder / "robot.yaml").write_text(yaml.safe_dump(panda))
    return str(folder / "robot.yaml")

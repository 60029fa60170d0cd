"""The benchmark's own scores, from the checkout's own predicates, with their faults."""

from pathlib import Path
from typing import Any


class OwnScoring:
    def __init__(self, env: Any, task: int, bddl: Path) -> None:
        import eval_common
        import eval_task1_only
        import eval_tasks2_26

        self._env, self._theirs = env, eval_tasks2_26
        if task == 1:
            self._checks = [lambda env, *_, it=it: it(env) for _, it in eval_task1_only.STAGE_CHECKS]
        else:
            self._checks = [it.check_fn for it in eval_tasks2_26._task_specs(task)]
        goal = eval_common._build_goal_monitor_dict(bddl)
        self._is_goal = eval_tasks2_26._goal_override_check(task) or (
            lambda it: eval_common.check_goal_success(it, goal)
        )
        self._state = eval_tasks2_26._build_initial_state(env)
        self._reached = self._stage_began = 0
        self._goal_at_last_stage: bool | None = None

    def watch(self, observation: dict[str, Any]) -> None:
        """Their episode ends with its last stage, so the goal is checked then."""
        if self._goal_at_last_stage is not None:
            return
        self._theirs._update_state(observation, self._state)
        if self._checks[self._reached](self._env, self._state, self._stage_began):
            self._reached, self._stage_began = self._reached + 1, self._state["step_idx"]
        if self._reached == len(self._checks):
            self._goal_at_last_stage = self._is_goal(self._env)

    def scores(self) -> dict[str, float]:
        is_goal = self._is_goal(self._env) if self._goal_at_last_stage is None else self._goal_at_last_stage
        return {"task": float(is_goal), "stage": self._reached / len(self._checks)}

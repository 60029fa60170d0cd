"""GAMMA above an openpi server, as a policy adapter for the benchmark's own harness.

--adapter-spec robomemarena.adapter --adapter-kwargs '{"policy_url": "ws://127.0.0.1:8000"}'

Give the benchmark's `eval_tasks2_26.py` `--adapter-spec robomemarena.adapter` and `--adapter-kwargs` with a
`policy_url`. It needs `bench/` on PYTHONPATH, and `gamma` on the PATH.

At 9833a7d that harness never calls an adapter: it applies `or` to a picture, and scores the error as 0. First take the
`or ...` off the two `obs.get` lines of each episode loop, there and in `eval_common.py`. Baton cannot run there, as an
adapter gets no depth and cannot reset the scene.
"""

from contextlib import ExitStack
from typing import Any

import eval_common
import numpy as np
from policy_adapter import BasePolicyAdapter

from robomemarena.executor import Executor, openpi_policy
from robomemarena.memory import FINISHED, Memory
from robomemarena.senses import Senses
from robomemarena.tasks import TASKS, task_for
from served import served
from tabletop.panda import Vector


class GammaAdapter(BasePolicyAdapter):  # type: ignore[misc]
    def __init__(self, policy_url: str, gamma: str = "gamma", flags: tuple[str, ...] = ()) -> None:
        self._stack = ExitStack()
        self._policy = openpi_policy(policy_url, self._stack)
        self._port = self._stack.enter_context(served(gamma, flags, "robomemarena"))
        # The harness gives only a file's name as its prompt, and the memory stage must have the instruction.
        names = {eval_common.get_prompt("", eval_common._resolve_bddl_path(it).stem): it for it in TASKS}
        self._instructions = {name: task_for(number).instruction for name, number in names.items()}
        self.reset()

    def reset(self) -> None:
        self._memory: Memory | None = None
        self._executor = Executor(self._policy)

    def infer_actions(self, obs: dict[str, Any], prompt: str, resize_size: int) -> Vector:
        """One action, so that the harness shows it every step."""
        self._memory = self._memory or Memory(self._port, self._instructions[prompt])
        senses = Senses.of(obs, lambda camera: np.ascontiguousarray(obs[f"{camera}_image"][::-1]))
        subgoal = self._memory.subgoal(senses)
        return self._executor.action(senses, None if subgoal == FINISHED else subgoal)[None]

    def close(self) -> None:
        self._stack.close()


build_adapter = GammaAdapter

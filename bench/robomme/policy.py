"""RoboMME's π0.5 server as the executor of subgoals. Needs its `openpi_client`."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from openpi_client.websocket_client_policy import WebsocketClientPolicy

from recordings import TICK, Pixels
from simulation import Interrupted, Simulation


class Policy:
    def __init__(self, host: str, port: int) -> None:
        self._client = WebsocketClientPolicy(host, port)
        self._client.infer({"reset": True})
        self._frames: list[Pixels] = []
        self._states: list[list[float]] = []

    def watch(self, simulation: Simulation) -> None:
        seen = simulation.observation
        self._frames.append(simulation.front())
        self._states.append([*seen["joint_state_list"], seen["gripper_state_list"][0]])

    def follow(self, simulation: Simulation, subgoal: Callable[[], str | None]) -> None:
        """A chunk runs until the next tick or scheduled switch. With no subgoal, the arm is held."""
        wanted, execution_start = subgoal() or "", simulation.execution_start

        def interrupts() -> bool:
            nonlocal wanted
            news = subgoal()
            wanted = wanted if news is None else news
            return news is not None

        simulation.interrupts = interrupts
        while simulation.status == "ongoing":
            with suppress(Interrupted):
                while not wanted:
                    simulation.hold()
                states, frames = np.array(self._states, np.float32), np.stack(self._frames)
                history = {"images": frames[:, None], "state": states, "exec_start_idx": execution_start}
                self._client.infer({"add_buffer": True} | history)
                self._frames, self._states, execution_start = [], [], 0
                request = {
                    "observation/image": frames[-1],
                    "observation/wrist_image": np.asarray(simulation.observation["wrist_rgb_list"]),
                    "observation/state": states[-1],
                    "prompt": simulation.instructions[0],
                    "simple_subgoal": wanted,
                    "grounded_subgoal": wanted,
                }
                for action in self._client.infer(request)["actions"][:TICK]:
                    simulation.act(action)

"""One episode in a closed loop. gamma gets the instruction, the front camera and the robot's own state alone."""

from contextlib import closing
from typing import Any

import numpy as np

import planner
from recordings import STRIDE, TICK
from served import encoded, post
from simulation import Simulation


class Oracle:
    """The simulator's own subgoals, once a tick."""

    def watch(self, simulation: Simulation) -> None:
        pass

    def begin(self, simulation: Simulation) -> None:
        pass

    def subgoal(self, simulation: Simulation) -> str | None:
        return None if simulation.step % TICK else simulation.oracle

    def end(self, status: str) -> None:
        pass


class Gamma:
    def __init__(self, port: int, sends_state: bool) -> None:
        self._port, self._sends_state = port, sends_state
        self._frames: list[str] = []
        self._states: list[dict[str, Any]] = []
        self._next: dict[str, Any] | None = None

    def watch(self, simulation: Simulation) -> None:
        state = {
            "hand": simulation.observation["eef_state_list"],
            "fingers": simulation.observation["gripper_state_list"],
        }
        self._states.append({key: np.asarray(values, float).tolist() for key, values in state.items()})
        if simulation.has_frame:
            self._frames.append(encoded(simulation.front()))

    def begin(self, simulation: Simulation) -> None:
        shown, now = self._frames[: len(range(0, simulation.steps, STRIDE))], encoded(simulation.front())
        body = {"instruction": simulation.instructions[0], "demo_frames": shown, "cur_frame": now}
        post(self._port, "/reset", body | {"demo_stride": STRIDE})
        self._frames, self._states = [now], self._states[-1:]

    def subgoal(self, simulation: Simulation) -> str | None:
        if simulation.step % TICK:
            return str(self._next["subgoal"]) if self._next and self._next["step"] == simulation.step else None
        states = self._states if self._sends_state else None
        reply = post(self._port, "/tick", {"frames": self._frames, "step": simulation.step, "states": states})
        self._frames, self._states, self._next = self._frames[-1:], self._states[-1:], reply["next"]
        return reply["subgoal"] or ""

    def end(self, status: str) -> None:
        post(self._port, "/episode_end", {"success": status})


def play(task: str, split: str, index: int, source: Oracle | Gamma, server: tuple[str, int] | None) -> dict[str, Any]:
    """With no `server` of a policy, the planner executes."""
    policy = None
    changes: list[dict[str, Any]] = []
    if server:
        from policy import Policy

        policy = Policy(*server)

    def watch(simulation: Simulation) -> None:
        for watcher in filter(None, [source, policy]):
            watcher.watch(simulation)

    def subgoal() -> str | None:
        news = source.subgoal(simulation)
        if news is not None and (not changes or changes[-1]["subgoal"] != news):
            changes.append({"step": simulation.step, "subgoal": news, "oracle": simulation.oracle})
        return news

    simulation = Simulation(task, split, index, policy is None, watch)
    with closing(simulation.env):
        simulation.demonstrate()
        source.begin(simulation)
        (policy.follow if policy else planner.follow)(simulation, subgoal)
    source.end(simulation.status)
    return {"status": simulation.status, "steps": simulation.step, "changes": changes}

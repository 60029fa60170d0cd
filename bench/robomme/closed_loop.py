"""One episode in a closed loop. gamma gets the instruction, the front camera and the robot's own state alone."""

from contextlib import closing, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

import hard
import planner
from recordings import STRIDE, TICK
from served import Refused, encoded, post
from simulation import MAX_STEPS, Simulation


@dataclass(frozen=True)
class Episode:
    task: str
    split: str
    index: int
    is_hard: bool = False
    stride: int = STRIDE


class Oracle:
    """The simulator's own subgoals, once a tick. A wait ends on its very step, as gamma's timed subgoals do."""

    hold = None
    _told = ""

    def watch(self, simulation: Simulation) -> None:
        pass

    def begin(self, simulation: Simulation) -> None:
        pass

    def subgoal(self, simulation: Simulation) -> str | None:
        if simulation.step % TICK and self._told != planner.WAIT:
            return None
        self._told = simulation.oracle
        return self._told

    def end(self, status: str) -> None:
        pass


class Gamma:
    def __init__(self, port: int, sends_state: bool, episode: Episode) -> None:
        self._port, self._sends_state = port, sends_state
        name = f"{episode.task}_{episode.split}_{episode.index}"
        self._disturbance = hard.Disturbance(name) if episode.is_hard else None
        self.hold: str | None = None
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
            self._frames.append(self._frame(simulation))

    def begin(self, simulation: Simulation) -> None:
        shown, now = self._frames[: len(range(0, simulation.steps, simulation.stride))], self._frame(simulation)
        body = {"instruction": simulation.instructions[0], "demo_frames": shown, "cur_frame": now}
        post(self._port, "/reset", body | {"demo_stride": simulation.stride})
        self._frames, self._states = [now], self._states[-1:]

    def subgoal(self, simulation: Simulation) -> str | None:
        """None for no news, and empty while gamma holds."""
        if simulation.step % TICK:
            return str(self._next["subgoal"]) if self._next and self._next["step"] == simulation.step else None
        states = self._states if self._sends_state else None
        body = {"frames": self._frames, "frame_stride": simulation.stride, "step": simulation.step, "states": states}
        reply = post(self._port, "/tick", body)
        self._frames, self._states, self._next = self._frames[-1:], self._states[-1:], reply["next"]
        self.hold = reply["hold"]
        return reply["subgoal"] or ""

    def end(self, status: str) -> None:
        post(self._port, "/episode_end", {"success": status})

    def _frame(self, simulation: Simulation) -> str:
        frame = simulation.front()
        return encoded(self._disturbance.paint(frame, simulation.steps) if self._disturbance else frame)


def play(episode: Episode, source: Oracle | Gamma, server: tuple[str, int] | None) -> dict[str, Any]:
    """With no `server` of a policy, the planner executes."""
    policy = None
    changes: list[dict[str, Any]] = []
    oracle: list[dict[str, Any]] = []
    if server:
        from policy import Policy

        policy = Policy(*server)

    def watch(simulation: Simulation) -> None:
        for watcher in filter(None, [source, policy]):
            watcher.watch(simulation)
        if not oracle or oracle[-1]["text"] != simulation.oracle:
            oracle.append({"step": simulation.steps, "text": simulation.oracle})

    def subgoal() -> str | None:
        news = source.subgoal(simulation)
        if news is not None and (not changes or changes[-1]["subgoal"] != news):
            changes.append({"step": simulation.step, "subgoal": news, "hold": source.hold, "oracle": simulation.oracle})
        return news

    with hard.raised_count(episode.task) if episode.is_hard else nullcontext():
        limit = hard.MAX_STEPS if episode.is_hard else MAX_STEPS
        simulation = Simulation(episode.task, episode.split, episode.index, not policy, watch, episode.stride, limit)
        with closing(simulation.env):
            simulation.demonstrate()
            try:
                source.begin(simulation)
                (policy.follow if policy else planner.follow)(simulation, subgoal)
            except Refused as refusal:
                simulation.status, simulation.error = "error", str(refusal)
    source.end(simulation.status)
    return {
        "status": simulation.status,
        "error": simulation.error,
        "difficulty": simulation.difficulty,
        "instruction": simulation.instructions[0],
        "execution_start": simulation.execution_start,
        "steps": simulation.step,
        "changes": changes,
        "oracle": oracle,
    }

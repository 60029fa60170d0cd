"""The simulated arm under the whole graph, with an operator who starts each episode and ends its latched holds."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gamma_ros.msg import ArmStatus, Directive, Episode
from gamma_ros.srv import Say
from std_srvs.srv import Trigger

from rig.client import Client, result_of
from rig.graph import NODES, Graph
from tabletop import franka_hand, tasks
from tabletop.follower import Policy
from tabletop.simulation import Simulation

TASKS = list(tasks.TASKS)
PARAMETERS = {
    "pack": "tabletop",
    "robot": "panda",
    "enable_motion": True,
    "speed_scale": 0.5,
    # The simulator takes a command each 20 ms.
    "command_rate": 50,
    # No operator is there to answer a doubt.
    "ask": False,
}
# In seconds, for a cube to settle once the plan has ended.
SETTLING = 2
# In seconds: for the joint states to come back after a reflex, and for the executor to say that it has resumed.
RECOVERY, STATUS_LAG = 1.0, 0.3


@dataclass(frozen=True)
class Result:
    episode: str
    is_won: bool
    """By the simulator's truth, which gamma never sees."""
    is_completed: bool
    """By gamma's own account."""
    reason: str
    seconds: float
    bank: list[str]
    resumes: int
    """How often the operator had to end a latched hold."""

    @property
    def is_a_success(self) -> bool:
        """gamma must also know that it has finished."""
        return self.is_won and self.is_completed

    def __str__(self) -> str:
        setbacks = sum(line.startswith(("missed", "dropped")) for line in self.bank)
        outcome = "WIN" if self.is_a_success else "FALSE COMPLETION" if self.is_completed else "LOSS"
        troubles = f"{setbacks} setbacks, {self.resumes} resumes"
        return f"{outcome} in {self.seconds:.0f} s, {troubles}, {self.episode}: {self.reason}"


class Stage:
    def __init__(self, simulation: Simulation, client: Client) -> None:
        self.simulation, self.client = simulation, client
        self.resumes_the_arm = True
        self.directives = client.listen(Directive, "gamma/subgoal")
        self.statuses = client.listen(ArmStatus, "gamma/arm")

    def play(self, task: str, seed: int) -> Result:
        simulation, began = self.simulation, time.monotonic()
        simulation.reset(task, seed)
        # So that no frame of the last scene is still on its way.
        time.sleep(0.6)
        goal = self.client.send_goal(simulation.instruction, demonstration=simulation.has_demonstration)
        answer = goal.get_result_async()
        if simulation.has_demonstration:
            simulation.caption = f"A person shows the scene. The task: {simulation.instruction}"
            time.sleep(1)
            simulation.demonstrate()
            time.sleep(1)
            self.client.call(Trigger, "gamma/start_execution")
        resumes = self.watch(answer, began + tasks.TIME_LIMIT)
        hold = next((it.hold for it in reversed(self.statuses) if it.is_latched or it.prompt), "")
        if not answer.done():
            result_of(goal.cancel_goal_async())
        result, settled = result_of(answer).result, time.monotonic() + SETTLING
        while simulation.outcome == "running" and time.monotonic() < settled:
            time.sleep(0.1)
        outcome = Result(
            episode=result.episode.id,
            is_won=simulation.outcome == "won",
            is_completed=result.episode.outcome == Episode.OUTCOME_COMPLETED,
            reason=f"{simulation.outcome}: {simulation.reason}; gamma: {result.episode.reason}"
            + (f"; the arm held: {hold}" if hold and simulation.outcome != "won" else ""),
            seconds=time.monotonic() - began,
            bank=[line.entry.text for line in result.bank],
            resumes=resumes,
        )
        # The last trajectory ends, and a reset must find none running.
        time.sleep(0.5)
        # A run that ended in a latched hold must not cost the next one too.
        simulation.recover()
        self.client.call(Trigger, "gamma/resume")
        return outcome

    def watch(self, answer: Any, deadline: float) -> int:
        """Plays the operator until the episode ends. Gives how often it has resumed the arm.

        An episode that the judge has lost goes on, since gamma may yet call it finished.
        """
        has_corrected, resumes = False, 0
        while not answer.done() and time.monotonic() < deadline:
            if self.resumes_the_arm and self.statuses and self.statuses[-1].is_latched:
                resumes += self.resume()
            if self.directives and (subgoal := self.directives[-1].subgoal):
                self.simulation.caption = subgoal[0].text
            if not has_corrected and (correction := self.simulation.correction):
                self.client.call(Say, "gamma/say", text=correction)
                has_corrected = True
            time.sleep(0.1)
        return resumes

    def resume(self) -> bool:
        """What an operator does after a reflex, or with a blocked arm."""
        self.simulation.recover()
        time.sleep(RECOVERY)
        is_resumed = self.client.call(Trigger, "gamma/resume").success
        time.sleep(STATUS_LAG)
        return bool(is_resumed)


@contextmanager
def stage(
    folder: Path,
    embodiment: str,
    video: Path | None = None,
    policy_of: Callable[[int], Policy] | None = None,
    **parameters: object,
) -> Iterator[Stage]:
    with ExitStack() as stack:
        namespace = Graph.new_namespace()
        simulation = stack.enter_context(
            Simulation(TASKS[0], 0, namespace, wrist_camera=True, video=video, policy_of=policy_of)
        )
        ours = {"embodiment": embodiment, "policy_url": simulation.policy_url, "robot": franka_hand.robot_file(folder)}
        parameters = PARAMETERS | ours | parameters
        graph = stack.enter_context(Graph(folder, namespace, **parameters))
        for name in [*NODES, "executor"]:
            graph.start(name)
        client = stack.enter_context(Client(namespace))
        client.await_nodes([*NODES, "executor"])
        yield Stage(simulation, client)

"""One episode without Baton, whose subgoals come from GAMMA or from the judge."""

import argparse
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing

from robomemarena.checkout import Checkout
from robomemarena.executor import Executor, Policy, openpi_policy
from robomemarena.job import add_arguments, reporting, setting_of, write_result
from robomemarena.memory import FINISHED, Memory
from robomemarena.scene import MAX_STEPS, RATE, Scene
from robomemarena.senses import Senses
from robomemarena.stand_in import StandIn
from served import served

# The true subtask changes this many steps after the judge has seen it done, so that the motion can end.
ORACLE_DELAY = RATE
# A step's budget in the pack. It also ends a hold, as no operator is there.
PATIENCE = 60 * RATE

Subgoals = Callable[[Senses], str | None]


def oracle(scene: Scene) -> Subgoals:
    done: list[int] = []

    def subgoal(_: Senses) -> str:
        done.append(scene.judge.done)
        return [*scene.task.steps, FINISHED][done[max(0, len(done) - 1 - ORACLE_DELAY)]]

    return subgoal


def stand_in_policy(scene: Scene, approaches: bool = True) -> Policy:
    stand_in = StandIn(scene, approaches)
    return lambda _, words: stand_in.act(words)


def play(scene: Scene, subgoals: Subgoals, policy: Policy) -> Iterator[str | None]:
    """Gives each step's subgoal, once that step has run."""
    executor, last, changed = Executor(policy), None, 0
    while scene.steps < min(MAX_STEPS, changed + PATIENCE):
        senses = Senses.of(scene.state, scene.picture)
        if (words := subgoals(senses)) == FINISHED:
            return
        if words and words != last:
            last, changed = words, scene.steps
        scene.step(executor.action(senses, words))
        yield words


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--pack", help="without one, the subgoals are the true ones")
    parser.add_argument("--record", metavar="FOLDER", help="for the episode's bag")
    parser.add_argument("--unstaged", action="store_true", help="the stand-in gets no approach")
    args = parser.parse_args()
    with reporting(), ExitStack() as stack:
        scene = stack.enter_context(closing(Scene(Checkout(args.checkout), setting_of(args))))
        scene.reset()
        url = args.policy_url
        policy = openpi_policy(url, stack) if url else stand_in_policy(scene, not args.unstaged)
        memory = None
        if args.pack:
            port = stack.enter_context(served("gamma", ["--record", args.record] if args.record else [], args.pack))
            memory = Memory(port, scene.task.instruction)
        said = list(play(scene, memory.subgoal if memory else oracle(scene), policy))
        if memory:
            memory.end(scene.judge.scores()["task"] == 1)
        changes = [(step, it) for step, it in enumerate(said) if step == 0 or it != said[step - 1]]
        write_result(args.result, scene.scores() | {"subgoals": changes})


if __name__ == "__main__":
    main()

"""One trial, with the table and `gamma serve` in lockstep."""

from collections.abc import Callable
from contextlib import closing

from honesty.answers import true_candidate
from honesty.client import Client, PlanError, Reply, State
from honesty.referee import Ending, Referee, Result
from honesty.sensor import Delivery
from honesty.table import Table
from honesty.timing import RATE, STEPS_TO_A_TICK
from honesty.trial import Trial

# The execution starts on a frame of a camera of this rate, or of any multiple, so that each plays the same episode.
SLOWEST_CAMERA = 5

Log = Callable[[str], None]


def play(trial: Trial, client: Client, camera_rate: int, log: Log) -> Result:
    with closing(Table(trial)) as table:
        return _Episode(trial, table, client, RATE // camera_rate, log).play()


class _Episode:
    def __init__(self, trial: Trial, table: Table, client: Client, stride: int, log: Log) -> None:
        self._trial, self._table, self._client, self._stride, self._log = trial, table, client, stride, log
        self._referee = Referee(trial, table.history)

    def play(self) -> Result:
        table, result = self._table, self._referee.result
        self._log(f"{self._trial}: {table.history.setup.instruction}")
        frames = self._film_demonstration()
        table.start_execution()
        first_step = table.step
        try:
            self._read(self._client.reset(table.history.setup.instruction, frames, self._stride))
            self._take(self._tick(0, frames[-1:], [table.state()]))
            while result.ending is None:
                frames, states = self._run_for_a_tick()
                self._take(self._tick(table.step - first_step, frames, states))
            self._client.end(result.ending is Ending.WON)
        except PlanError as error:
            self._referee.end(Ending.HELD, str(error))
        self._log(f"ended: {result.ending and result.ending.value}")
        return result

    def _film_demonstration(self) -> list[Delivery]:
        """Its last frame is the execution's first, and so is not a lost one."""
        table = self._table
        frames = [table.frame()]
        frames += [table.frame() for _ in table.demonstrate() if table.step % self._stride == 0]
        while table.step % (RATE // SLOWEST_CAMERA) or frames[-1] is None:
            table.advance()
            if table.step % self._stride == 0:
                frames.append(table.frame())
        return frames

    def _run_for_a_tick(self) -> tuple[list[Delivery], list[State]]:
        table, frames, states = self._table, [], []
        for _ in range(STEPS_TO_A_TICK):
            table.advance()
            states.append(table.state())
            if table.step % self._stride == 0:
                frames.append(table.frame())
        return frames, states

    def _tick(self, step: int, frames: list[Delivery], states: list[State]) -> Reply:
        return self._client.tick(step, frames, self._stride, states if self._trial.sends_state else None)

    def _take(self, reply: Reply) -> None:
        history = self._table.history
        self._read(reply.lines)
        self._referee.hear(reply)
        self._table.policy.tell(None if reply.hold else reply.subgoal)
        said = f"hold: {reply.hold}" if reply.hold else reply.subgoal
        self._log(f"{history.now.time:5.1f} s  {said}  [wanted: {history.wanted}, in the hand: {history.now.held}]")
        if reply.doubt and (candidate := true_candidate(reply.doubt, history)):
            self._log(f"         the operator answers {candidate}")
            self._client.answer(candidate)

    def _read(self, lines: list[str]) -> None:
        for line in lines:
            self._log(f"{self._referee.read(line).value:>14}  {line}")

"""The memory stage, through `gamma serve`."""

from robomemarena.senses import FRONT, Senses
from served import encoded, post

# In control steps, as the pack has them.
TICK, STRIDE = 10, 5
FINISHED = "all tasks completed"


class Memory:
    """One episode. It must be shown every control step."""

    def __init__(self, port: int, instruction: str) -> None:
        self._port, self._instruction, self._step = port, instruction, 0
        self._frames: list[str] = []
        self._states: list[dict[str, list[float]]] = []
        self._subgoal: str | None = None
        self.hold = ""

    def subgoal(self, senses: Senses) -> str | None:
        """None while the arm must hold."""
        state = {"hand": senses.hand, "orientation": senses.orientation, "fingers": senses.fingers}
        self._states = [*self._states[-TICK:], {key: it.tolist() for key, it in state.items()}]
        if self._step % STRIDE == 0:
            self._frames = [*self._frames[-(TICK // STRIDE) :], encoded(senses.picture(FRONT))]
        if self._step == 0:
            post(self._port, "/reset", {"instruction": self._instruction, "cur_frame": self._frames[0]})
        if self._step % TICK == 0:
            reply = post(self._port, "/tick", {"step": self._step, "frames": self._frames, "states": self._states})
            self._subgoal, self.hold = reply["subgoal"], reply["hold"] or ""
        self._step += 1
        return self._subgoal

    def end(self, is_won: bool) -> None:
        post(self._port, "/episode_end", {"success": "success" if is_won else "fail"})

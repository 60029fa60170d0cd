"""An episode, one control step at a time."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from http import HTTPStatus
from types import TracebackType
from typing import Any

from gamma_client.advice import Advice
from gamma_client.connection import Connection, GammaError, RefusedError
from gamma_client.observation import Frame, State, encoded

# Seconds that have gone through a float.
ROUNDING = 1e-6


class Client:
    def __init__(self, host: str = "127.0.0.1", port: int = 8899, timeout: float = 60.0) -> None:
        """`timeout` is in seconds, for one request."""
        self._connection = Connection(host, port, timeout)

    def episode(
        self, instruction: str, *, rate: float, demonstration: Sequence[Frame] = (), demonstration_stride: int = 1
    ) -> "Episode":
        """`rate` is the control steps a second. A demonstration's frames are `demonstration_stride` steps apart."""
        shown = {"demo_frames": [encoded(frame) for frame in demonstration], "demo_stride": demonstration_stride}
        return Episode(self._connection, {"instruction": instruction, "rate": float(rate), **shown})


class Episode:
    """It begins with its first step. Leaving its `with` block ends it, and with no `mark` it is recorded with none."""

    def __init__(self, connection: Connection, reset: dict[str, Any]) -> None:
        self._connection, self._reset = connection, reset
        # Every line so far.
        self.bank: list[str] = []
        # The server's name for it, once it has begun.
        self._id: str | None = None
        self._has_ended = False
        self._step = self._next_tick = 0
        # In control steps. The server says them as the episode begins.
        self._frame_stride, self._tick_length = 1, 1.0
        # What has not been sent yet.
        self._frames: list[str | None] = []
        self._states: list[dict[str, list[float]]] = []
        self._advice = Advice()
        self._switch: dict[str, Any] | None = None

    def step(self, frame: Frame, state: State | None = None) -> Advice:
        """Call it once in each control step. It waits for the server once a tick, and else answers at once.

        After a `GammaError`, the advice is to hold until a later tick has been answered.
        """
        if self._has_ended:
            raise RuntimeError("the episode has ended; begin another")
        if not isinstance(state, State | None):
            raise TypeError(f"a state is a State, such as State(fingers=[0.04, 0.04]), and no {type(state).__name__}")
        step, measured = self._step, state.as_json() if state else {}
        if self._id is None:
            self._begin(frame)
        elif step % self._frame_stride == 0:
            self._frames.append(encoded(frame))
        self._states.append(measured)
        self._step += 1

        self._advice = replace(self._advice, new_lines=())
        if step >= self._next_tick and step % self._frame_stride == 0:
            self._tick(step)
        if self._switch and step >= self._switch["step"]:
            self._advice, self._switch = self._advice.after(self._switch), None
        return self._advice

    def answer(self, candidate: int) -> None:
        """Settles the advice's doubt. The candidates count from 1."""
        self._post("/answer", {"candidate": int(candidate)})
        self._hold("the answer takes effect on the next tick")

    def confirm(self) -> None:
        """The operator says that the running step is done, or that a hidden goal holds."""
        self._post("/confirm", {})

    def say(self, text: str) -> str:
        """A correction, the next instruction or a question. Gives the steps or the answer. It holds until a tick."""
        reply = self._post("/say", {"text": text})
        self._hold("the operator's words take effect on the next tick")
        return str(reply["reply"])

    def mark(self, succeeded: bool) -> None:
        """Ends it with the word of a person or a simulator. gamma's own verdict is recorded anyway, and is no mark."""
        if succeeded not in (True, False):
            raise TypeError(f"a mark is True or False, and not {succeeded!r}")
        self._end({"success": "success" if succeeded else "fail"})

    def close(self) -> None:
        """Ends it with no mark, unless it has ended."""
        if self._has_ended:
            return
        try:
            self._end({})
        except RefusedError as refusal:
            if refusal.status != HTTPStatus.CONFLICT:
                raise

    def __enter__(self) -> "Episode":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if error is None:
            self.close()
            return
        # The first error is the one to see.
        with suppress(GammaError):
            self.close()

    def _post(self, route: str, request: dict[str, Any]) -> dict[str, Any]:
        if self._id is None:
            raise RuntimeError("the episode begins with its first step, which has not been taken")
        return self._connection.post(route, request | {"episode_id": self._id})

    def _begin(self, frame: Frame) -> None:
        # An empty frame is a gap.
        picture = encoded(frame) or ""
        reply = self._connection.post("/reset", self._reset | {"cur_frame": picture})
        rate = self._reset["rate"]
        self._frame_stride = max(1, math.floor(rate / reply["frame_rate"] + ROUNDING))
        self._tick_length = rate * reply["tick_seconds"]
        self.bank += reply["bank"]
        self._frames, self._id = [picture], reply["episode_id"]

    def _tick(self, step: int) -> None:
        states = self._states if any(self._states) else None
        request = {"step": step, "frames": self._frames, "frame_stride": self._frame_stride, "states": states}
        ticks = math.floor(step / self._tick_length + ROUNDING) + 1
        self._frames, self._states, self._next_tick = [], [], math.ceil(ticks * self._tick_length - ROUNDING)
        self._hold("the server has not answered the last tick")
        reply = self._post("/tick", request)
        self._advice, self._switch = Advice.of(reply), reply["next"]
        self.bank += self._advice.new_lines

    def _hold(self, reason: str) -> None:
        self._advice, self._switch = Advice(hold=reason, given_up=self._advice.given_up), None

    def _end(self, request: dict[str, str]) -> None:
        if self._has_ended:
            raise RuntimeError("the episode has ended already")
        self._has_ended = True
        if self._id is not None:
            self._post("/episode_end", request)

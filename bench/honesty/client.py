"""The routes of `gamma serve` that the bench uses. docs/serve.md describes them."""

import json
from contextlib import closing
from dataclasses import dataclass, field
from http import HTTPStatus
from http.client import HTTPConnection
from typing import Any

from honesty.citation import Citation
from honesty.sensor import Delivery

TIMEOUT_SECONDS = 300

State = dict[str, list[float]]


class PlanError(Exception):
    """gamma has ended the episode, as its plan failed. That is giving up, and no fault of the server."""


@dataclass(frozen=True)
class Doubt:
    subject: Citation
    candidates: list[Citation]


@dataclass(frozen=True)
class Reply:
    subgoal: str | None
    hold: str | None = None
    doubt: Doubt | None = None
    lines: list[str] = field(default_factory=list)


class Client:
    def __init__(self, port: int) -> None:
        self._port = port

    def reset(self, instruction: str, frames: list[Delivery], stride: int) -> list[str]:
        """The last frame is the execution's first. Gives the bank's lines."""
        body = {"instruction": instruction, "demo_frames": frames[:-1], "demo_stride": stride, "cur_frame": frames[-1]}
        return list(self.post("/reset", body)["bank"])

    def tick(self, step: int, frames: list[Delivery], stride: int, states: list[State] | None) -> Reply:
        reply = self.post("/tick", {"step": step, "frames": frames, "frame_stride": stride, "states": states})
        doubt = None
        if asked := reply.get("doubt"):
            doubt = Doubt(_citation(asked["subject"]), [_citation(it) for it in asked["candidates"]])
        return Reply(reply["subgoal"], reply["hold"], doubt, reply["wrote"].splitlines())

    def answer(self, candidate: int) -> None:
        self.post("/answer", {"candidate": candidate})

    def end(self, is_won: bool) -> None:
        self.post("/episode_end", {"success": "success" if is_won else "fail"})

    def post(self, route: str, body: dict[str, Any]) -> dict[str, Any]:
        with closing(HTTPConnection("127.0.0.1", self._port, timeout=TIMEOUT_SECONDS)) as connection:
            connection.request("POST", route, json.dumps(body))
            response = connection.getresponse()
            status, text = response.status, response.read().decode()
        if status == HTTPStatus.UNPROCESSABLE_ENTITY:
            raise PlanError(json.loads(text)["error"])
        if status != HTTPStatus.OK:
            raise RuntimeError(f"gamma serve answered {route} with {status}: {text}")
        return dict(json.loads(text))


def _citation(cited: dict[str, Any]) -> Citation:
    row, col = cited["point"]
    return Citation(cited["class"], (row, col))

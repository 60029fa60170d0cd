"""A simulator's side of `gamma baton`: a JSON request on each line, and an answer. See docs/formats.md."""

import base64
import json
import sys
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from numpy.typing import NDArray

from tabletop.embodiments import Request
from tabletop.panda import ARM_JOINTS, FINGER_JOINTS, Vector
from tabletop.server import PolicyServer

Points = list[dict[str, Any]]


class Intrinsics(NamedTuple):
    height: int
    width: int
    k: list[float]


class Lockstep(ABC):
    """With no `policy_url`, it serves its own stand-in."""

    def __init__(self, policy_url: str | None = None) -> None:
        self._server = PolicyServer(self.infer, latency=0.0)
        self._policy_url = policy_url or self._server.url

    @abstractmethod
    def reset(self, done: list[str]) -> tuple[str, dict[str, Intrinsics]]:
        """Gives the URDF, and each camera."""

    @abstractmethod
    def step(self, seconds: float, trajectory: Points | None, close: bool | None) -> list[float]:
        """Gives the positions of the arm's joints, and then of the fingers."""

    @abstractmethod
    def picture(self, camera: str, depth: bool) -> NDArray[Any]: ...

    @abstractmethod
    def infer(self, request: Request) -> Vector: ...

    def answer_requests(self) -> None:
        for line in sys.stdin:
            [(verb, arguments)] = json.loads(line).items()
            print(json.dumps(self.answer(verb, arguments)), flush=True)

    def close(self) -> None:
        self._server.close()

    def answer(self, verb: str, arguments: dict[str, Any]) -> dict[str, Any]:
        if verb == "reset":
            urdf, cameras = self.reset(**arguments)
            described = {name: camera._asdict() for name, camera in cameras.items()}
            return {"urdf": urdf, "policy_url": self._policy_url, "cameras": described}
        if verb == "step":
            return {"name": ARM_JOINTS + FINGER_JOINTS, "position": self.step(**arguments)}
        return {"data": base64.b64encode(self.picture(**arguments).tobytes()).decode()}

"""Requests to the server, and how they fail."""

import json
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from typing import Any


class GammaError(Exception):
    """The server has given no advice. Hold the arm."""


class UnreachableError(GammaError):
    """No answer came in time, or what answered is not `gamma serve`."""


class RefusedError(GammaError):
    """The server has named a fault. With the `status` 422 or 500, the episode has ended."""

    def __init__(self, status: int, cause: str) -> None:
        super().__init__(status, cause)
        self.status = status
        self.cause = cause

    def __str__(self) -> str:
        return self.cause


class Connection:
    """It never goes through a proxy, which would be sent the robot's pictures."""

    def __init__(self, host: str, port: int, timeout: float) -> None:
        self._host, self._port, self._timeout = host, port, timeout

    def post(self, route: str, body: dict[str, Any]) -> dict[str, Any]:
        request = json.dumps(body, allow_nan=False)
        try:
            with closing(HTTPConnection(self._host, self._port, timeout=self._timeout)) as connection:
                connection.request("POST", route, request, {"Content-Type": "application/json"})
                response = connection.getresponse()
                reply: dict[str, Any] = dict(json.load(response))
        except (OSError, HTTPException, TypeError, ValueError) as error:
            raise UnreachableError(f"no `gamma serve` answers at {self._host}, port {self._port}: {error}") from error
        if response.status != HTTPStatus.OK:
            raise RefusedError(response.status, str(reply.get("error", response.reason)))
        return reply

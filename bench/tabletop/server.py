"""A policy served over openpi's websocket protocol."""

import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgpack
import numpy as np
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.http11 import Request as HttpRequest
from websockets.http11 import Response
from websockets.sync.server import ServerConnection, serve

from tabletop.embodiments import Request
from tabletop.panda import Vector


def _array_to_map(array: Any) -> dict[bytes, Any]:
    return {b"__ndarray__": True, b"data": array.tobytes(), b"dtype": array.dtype.str, b"shape": array.shape}


def _map_to_array(fields: dict[Any, Any]) -> Any:
    if b"__ndarray__" in fields:
        return np.frombuffer(fields[b"data"], fields[b"dtype"]).reshape(fields[b"shape"])
    return np.dtype(fields[b"dtype"]).type(fields[b"data"]) if b"__npgeneric__" in fields else fields


def pack(message: dict[str, Any]) -> bytes:
    return bytes(msgpack.packb(message, default=_array_to_map))


def unpack(data: bytes | str) -> dict[str, Any]:
    return dict(msgpack.unpackb(data, object_hook=_map_to_array))


def _health(connection: ServerConnection, request: HttpRequest) -> Response | None:
    return connection.respond(200, "OK\n") if request.path == "/healthz" else None


class PolicyServer:
    def __init__(self, infer: Callable[[Request], Vector], latency: float, port: int = 0) -> None:
        # What each new connection is greeted with. openpi's stock policies have none.
        self.metadata: dict[str, Any] = {}
        self._infer, self._latency = infer, latency
        self._connections: set[ServerConnection] = set()
        self._server = serve(self._talk, "127.0.0.1", port, compression=None, max_size=None, process_request=_health)
        self.url = f"ws://127.0.0.1:{self._server.socket.getsockname()[1]}"
        self._thread = threading.Thread(target=self._server.serve_forever, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._server.shutdown()
        for connection in self._connections.copy():
            connection.close()
        self._thread.join()

    def _talk(self, connection: ServerConnection) -> None:
        self._connections.add(connection)
        with suppress(ConnectionClosed):
            connection.send(pack(self.metadata))
            for request in connection:
                try:
                    reply = self._answer(request)
                except Exception:
                    connection.send(traceback.format_exc())
                    connection.close(CloseCode.INTERNAL_ERROR)
                    break
                connection.send(reply)
        self._connections.discard(connection)

    def _answer(self, request: bytes | str) -> bytes:
        began = time.monotonic()
        actions = self._infer(unpack(request))
        time.sleep(self._latency)
        timing = {"infer_ms": 1000 * (time.monotonic() - began)}
        return pack({"actions": actions, "policy_timing": timing, "server_timing": timing})

"""An OpenAI-style server that answers from a script."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple


class Asked(NamedTuple):
    path: str
    authorization: str | None
    body: dict[str, Any]

    @property
    def parts(self) -> dict[str, Any]:
        return {part["type"]: part[part["type"]] for part in self.body["messages"][-1]["content"]}


class Raw(NamedTuple):
    status: int
    body: str
    retry_after: str = ""


@contextmanager
def chat_server(answer: Callable[[Asked], str | Raw]) -> Iterator[tuple[str, list[Asked]]]:
    """Its address, and a list that grows as requests come."""
    heard: list[Asked] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            heard.append(Asked(self.path, self.headers["Authorization"], body))
            reply = answer(heard[-1])
            if isinstance(reply, str):
                reply = Raw(200, json.dumps({"choices": [{"message": {"role": "assistant", "content": reply}}]}))
            self.send_response(reply.status)
            if reply.retry_after:
                self.send_header("Retry-After", reply.retry_after)
            self.end_headers()
            self.wfile.write(reply.body.encode())

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1", heard
        server.shutdown()

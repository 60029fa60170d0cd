"""A Hugging Face hub and its CDN, as Python's `huggingface_hub` expects them, with faults to order."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from hashlib import sha1, sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

TOKEN = "hf_secret"

# `cut` hangs up after half of what is asked for, and `stall` falls silent after the headers.
Fault = Literal["cut", "stall", "busy", "whole", "misplaced", "garbled"]


class Asked(NamedTuple):
    server: str
    method: str
    path: str
    first_byte: int
    authorization: str | None


def is_large(name: str) -> bool:
    return name.endswith(".safetensors")


def etag(name: str, data: bytes) -> str:
    return sha256(data).hexdigest() if is_large(name) else sha1(b"blob %d\0" % len(data) + data).hexdigest()


@dataclass
class Hub:
    """It has `test/open`, `test/gated` for the right token, and `test/slow`, which never answers."""

    url: str = ""
    cdn_url: str = ""
    # The last is `main`.
    commits: dict[str, dict[str, bytes]] = field(default_factory=dict)
    # Each download of a large file meets the next of these.
    faults: list[Fault] = field(default_factory=list)
    # A plain mirror redirects nowhere, and says nothing with a 404.
    is_mirror: bool = False
    omitted_header: str = ""
    heard: list[Asked] = field(default_factory=list)
    is_closing: threading.Event = field(default_factory=threading.Event)
    servers: list[ThreadingHTTPServer] = field(default_factory=list)

    def push(self, folder: Path) -> str:
        files = {path.name: path.read_bytes() for path in folder.iterdir()}
        commit = sha1(b"".join(files.values())).hexdigest()
        self.commits[commit] = files
        return commit

    def downloads(self) -> list[int]:
        """The first byte that each request to the CDN asked for."""
        return [asked.first_byte for asked in self.heard if (asked.server, asked.method) == ("cdn", "GET")]

    def close(self) -> None:
        self.is_closing.set()
        while self.servers:
            server = self.servers.pop()
            server.shutdown()
            server.server_close()


class Handler(BaseHTTPRequestHandler):
    hub: Hub
    name: str

    def do_GET(self) -> None:
        self.first_byte = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").split("-")[0])
        self.hub.heard.append(Asked(self.name, self.command, self.path, self.first_byte, self.headers["Authorization"]))
        # A proxy is sent the whole address.
        match urlsplit(self.path).path.split("/")[1:]:
            case ["test", model, "resolve", revision, name]:
                self.resolve(model, revision, name)
            case ["api", "resolve-cache", model, commit, name]:
                if self.is_allowed(model):
                    self.send_file(commit, name)
            case ["signed", commit, name]:
                self.send_content(name, self.hub.commits[commit][name], {"ETag": f'"{"c" * 64}"'})
            case _:
                self.answer(404, {})

    def do_HEAD(self) -> None:
        self.do_GET()

    def is_allowed(self, model: str) -> bool:
        if model == "open" or (model, self.headers["Authorization"]) == ("gated", f"Bearer {TOKEN}"):
            return True
        if model == "slow":
            self.hub.is_closing.wait()
        else:
            self.answer(401, {"X-Error-Code": "GatedRepo" if model == "gated" else "RepoNotFound"})
        return False

    def resolve(self, model: str, revision: str, name: str) -> None:
        if not self.is_allowed(model):
            return
        commit = list(self.hub.commits)[-1] if revision == "main" else revision
        if commit not in self.hub.commits:
            self.answer(404, {"X-Error-Code": "RevisionNotFound"})
        elif name not in self.hub.commits[commit]:
            self.answer(404, {} if self.hub.is_mirror else {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit})
        elif self.hub.is_mirror:
            self.send_file(commit, name)
        else:
            data = self.hub.commits[commit][name]
            headers = {"X-Repo-Commit": commit, "X-Linked-Etag": f'"{etag(name, data)}"'}
            if is_large(name):
                location = f"{self.hub.cdn_url}/signed/{commit}/{name}"
                self.answer(302, headers | {"X-Linked-Size": str(len(data)), "Location": location})
            else:
                self.answer(307, headers | {"Location": f"/api/resolve-cache/{model}/{commit}/{name}"})

    def send_file(self, commit: str, name: str) -> None:
        data = self.hub.commits[commit][name]
        # Some mirrors give these to HEAD alone.
        headers = {"X-Repo-Commit": commit, "ETag": f'"{etag(name, data)}"'}
        self.send_content(name, data, headers if self.command == "HEAD" else {})

    def send_content(self, name: str, data: bytes, headers: dict[str, str]) -> None:
        is_due = self.command == "GET" and is_large(name) and self.hub.faults
        fault = self.hub.faults.pop(0) if is_due else None
        if fault == "busy":
            self.answer(503, {}, b"try again later")
            return
        first = 0 if fault in ("whole", "misplaced") else self.first_byte
        body = data[first:-1] + bytes([data[-1] ^ 1]) if fault == "garbled" else data[first:]
        is_part = "Range" in self.headers and fault != "whole"
        if is_part:
            headers["Content-Range"] = f"bytes {first}-{len(data) - 1}/{len(data)}"
        sent = {"cut": len(body) // 2, "stall": 0}.get(fault or "", len(body))
        self.answer(206 if is_part else 200, headers | {"Content-Length": str(len(body))}, body[:sent])
        if fault == "stall":
            self.hub.is_closing.wait()

    def answer(self, status: int, headers: dict[str, str], body: bytes = b"") -> None:
        self.send_response(status)
        for name, value in ({"Content-Length": str(len(body))} | headers).items():
            if name != self.hub.omitted_header:
                self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            # A client hangs up on a part that it did not ask for.
            with suppress(ConnectionError):
                self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def hub_server() -> Iterator[Hub]:
    hub = Hub()
    for name in ("hub", "cdn"):
        hub.servers.append(ThreadingHTTPServer(("127.0.0.1", 0), type(name, (Handler,), {"hub": hub, "name": name})))
        threading.Thread(target=hub.servers[-1].serve_forever, args=[0.05], daemon=True).start()
    hub.url, hub.cdn_url = (f"http://127.0.0.1:{server.server_port}" for server in hub.servers)
    try:
        yield hub
    finally:
        hub.close()

"""`gamma serve` as a child process, and its client."""

import base64
import json
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http.client import HTTPConnection
from io import BytesIO
from threading import Thread
from typing import Any

import PIL.Image

from recordings import Pixels


class Refused(RuntimeError):
    """gamma serve answered with an error."""


def encoded(frame: Pixels) -> str:
    file = BytesIO()
    PIL.Image.fromarray(frame).save(file, "png", compress_level=1)
    return base64.b64encode(file.getvalue()).decode()


def post(port: int, route: str, body: dict[str, Any]) -> dict[str, Any]:
    connection = HTTPConnection("127.0.0.1", port, timeout=600)
    connection.request("POST", route, json.dumps(body))
    with connection.getresponse() as response:
        reply: dict[str, Any] = json.load(response)
    connection.close()
    if "error" in reply:
        raise Refused(f"gamma serve refused {route}: {reply['error']}")
    return reply


@contextmanager
def served(gamma: str, flags: Sequence[str] = (), pack: str = "robomme") -> Iterator[int]:
    """Gives the port. `gamma` is a command line."""
    command = [*shlex.split(gamma), "serve", "--pack", pack, "--port", "0", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        try:
            for line in process.stderr:
                if ready := re.search(r"ready at http://.*:(\d+)", line):
                    break
                sys.stderr.write(line)
            else:
                raise RuntimeError("gamma serve did not start")
            warnings = (line for line in process.stderr if "episode " not in line)
            Thread(target=sys.stderr.writelines, args=[warnings], daemon=True).start()
            yield int(ready[1])
        finally:
            process.terminate()
            process.wait()

"""The nodes as separate processes, in a namespace of their own."""

import subprocess
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import yaml

NODES = ["grounding", "writer", "harness", "bank", "reasoner", "conductor", "recorder", "monitor"]
# Only a failing test waits this long.
PATIENCE = 60

T = TypeVar("T")


def wait_for(condition: Callable[[], T | None], what: str) -> T:
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {PATIENCE} s for {what}"
        time.sleep(0.02)
    return value


class Graph:
    def __init__(self, folder: Path, namespace: str = "", /, **parameters: object) -> None:
        """A parameter that is None keeps its default."""
        self.folder, self.namespace = folder, namespace or self.new_namespace()
        parameters = {name: value for name, value in parameters.items() if value is not None}
        self.bank_file, self.bag_folder = folder / "bank.sqlite", folder / "bags"
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        parameters |= {"bank_file": str(self.bank_file), "bag_folder": str(self.bag_folder)}
        (folder / "params.yaml").write_text(yaml.safe_dump({"/**": {"ros__parameters": parameters}}))

    @staticmethod
    def new_namespace() -> str:
        return f"/trial_{uuid.uuid4().hex[:8]}"

    def start(self, name: str, *ros_arguments: str) -> None:
        """`name` may be several nodes, with spaces between them."""
        common = ["-r", f"__ns:={self.namespace}", "--params-file", str(self.folder / "params.yaml")]
        self.processes[name] = subprocess.Popen(["gamma", "node", *name.split(), "--ros-args", *common, *ros_arguments])

    def kill(self, name: str) -> None:
        self.processes[name].kill()
        self.processes.pop(name).wait()

    def __enter__(self) -> "Graph":
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.processes.values():
            process.terminate()
        codes = {name: process.wait(PATIENCE) for name, process in self.processes.items()}
        assert set(codes.values()) <= {0}, codes

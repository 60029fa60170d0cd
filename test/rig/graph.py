"""The nodes as separate processes, in a namespace of their own."""

import os
import re
import subprocess
import time
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import yaml

NODES = ["grounding", "writer", "harness", "bank", "reasoner", "conductor", "recorder", "monitor"]
# Only a failing test waits this long.
PATIENCE = 60
# The exit code of a node that asks to be respawned.
DEAF = 75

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
        # A killed process cannot remove its shared memory.
        self.left_behind: list[Path] = []
        parameters |= {"bank_file": str(self.bank_file), "bag_folder": str(self.bag_folder)}
        (folder / "params.yaml").write_text(yaml.safe_dump({"/**": {"ros__parameters": parameters}}))

    @staticmethod
    def new_namespace() -> str:
        return f"/trial_{uuid.uuid4().hex[:8]}"

    def start(self, name: str, *ros_arguments: str, within: Sequence[str] = ()) -> None:
        """`name` may be several nodes, with spaces between them. `within` is a command that runs another."""
        common = ["-r", f"__ns:={self.namespace}", "--params-file", str(self.folder / "params.yaml")]
        self.processes[name] = subprocess.Popen(
            [*within, "gamma", "node", *name.split(), "--ros-args", *common, *ros_arguments]
        )

    def kill(self, name: str) -> None:
        for descriptor in Path(f"/proc/{self.processes[name].pid}/fd").iterdir():
            if lock := re.fullmatch(r"(/dev/shm/fastrtps_[0-9a-f]+)_el", os.path.realpath(descriptor)):
                self.left_behind += [Path(lock[0]), Path(lock[1])]
        self.processes[name].kill()
        self.processes.pop(name).wait()

    def __enter__(self) -> "Graph":
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.processes.values():
            process.terminate()
        codes = {name: process.wait(PATIENCE) for name, process in self.processes.items()}
        for path in self.left_behind:
            path.unlink(missing_ok=True)
        assert set(codes.values()) <= {0}, codes

"""Bags of gamma's own, read and rewritten by rosbags with nothing but the definitions that they carry."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import get_types_from_msg
from rosbags.typesys.store import Typestore

from .episodes import ROOT, Episode, Record, gamma, recording

# The first tick on which RoboMME's oracle shows each sentence.
ORACLE = {
    "demo": [
        (0, "pick up the container at <119, 163> that hides the blue cube"),
        (7, "put down the container"),
        (9, "pick up the container at <88, 102> that hides the green cube"),
    ],
    "button_unmask": [
        (0, "press the button at <64, 118>"),
        (6, "pick up the container at <85, 155> that hides the red cube"),
    ],
    "pick_and_place": [
        (0, "pick up the red cube at <89, 122> for the first time"),
        (7, "place the red cube onto the target at <82, 93>"),
        (11, "pick up the red cube at <78, 98> for the second time"),
        (17, "place the red cube onto the target at <80, 99>"),
        (20, "press the button at <61, 137> to stop"),
    ],
    "repick": [
        (0, "pick up the correct cube at <100, 178> for the first time"),
        (6, "put it down"),
        (8, "pick up the correct cube at <104, 178> for the second time"),
        (14, "put it down"),
        (16, "press the button at <67, 130> to finish"),
    ],
}
TICK_SECONDS = 0.8


@dataclass
class Run:
    records: list[Record]
    types: Typestore

    @classmethod
    def read(cls, bag: Path) -> "Run":
        with AnyReader([bag]) as reader:
            records = [Record(at, it.topic, reader.deserialize(data, it.msgtype)) for it, at, data in reader.messages()]
            return cls(records, reader.typestore)

    def on(self, name: str) -> list[Any]:
        return [record.message for record in self.records if record.topic == f"/gamma/{name}"]

    def marked(self, succeeded: bool) -> "Run":
        self.types.register(get_types_from_msg((ROOT / "msg/Mark.msg").read_text(), "gamma_ros/msg/Mark"))
        mark = self.types.types["gamma_ros/msg/Mark"](episode="replay", succeeded=succeeded, note="")
        return replace(self, records=[*self.records, Record(self.records[-1].stamp, "/gamma/mark", mark)])

    def write(self, bag: Path, storage: str = "MCAP") -> Path:
        connections = {}
        with Writer(bag, version=8, storage_plugin=StoragePlugin[storage]) as writer:
            for stamp, topic, message in self.records:
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=self.types)
                writer.write(connections[topic], stamp, self.types.serialize_cdr(message, message.__msgtype__))
        return bag


def record(episode: Episode, bag: Path, *flags: object) -> Path:
    episode.replay(bag.with_name(f"{bag.name}_input"), "--out", bag, *flags)
    return bag


def write_reference(file: Path, name: str, steps: int | None = None) -> Path:
    start = recording(name).execution_start
    changes = [{"time": start + TICK_SECONDS * tick, "subgoal": text} for tick, text in ORACLE[name][:steps]]
    file.write_text("".join(json.dumps(change) + "\n" for change in changes))
    return file


def audit(bag: Path, *flags: object) -> dict[str, Any]:
    """Its exit code is checked against what it says."""
    run = gamma("audit", bag, "--json", *flags)
    assert run.returncode in (0, 1), run.stderr
    found: dict[str, Any] = json.loads(run.stdout)
    assert run.returncode == (found["divergence"] is not None)
    return found

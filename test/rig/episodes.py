"""Episodes as lists of messages, read and written by rosbags."""

import json
import random
import subprocess
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import PIL.Image
import yaml
from numpy.typing import NDArray
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

ROOT = Path(__file__).parents[2]
TYPES = get_typestore(Stores.ROS2_JAZZY)
CAMERA, JOINTS, POSE = "/camera/image_raw", "/joint_states", "/hand_pose"
SECOND = 10**9
RECORDINGS = ["demo", "button_unmask", "pick_and_place", "repick"]

Pixels = NDArray[np.uint8]
Tick = dict[str, Any]


class Record(NamedTuple):
    stamp: int
    topic: str
    message: Any

    def to_cdr(self) -> bytes:
        return bytes(TYPES.serialize_cdr(self.message, self.message.__msgtype__))


def message(name: str, /, **fields: Any) -> Any:
    return TYPES.types[name.replace("/", "/msg/")](**fields)


def header(stamp: int) -> Any:
    time = message("builtin_interfaces/Time", sec=stamp // SECOND, nanosec=stamp % SECOND)
    return message("std_msgs/Header", stamp=time, frame_id="")


def raw(stamp: int, pixels: NDArray[Any], encoding: str = "rgb8", padding: int = 0) -> Any:
    height, width = pixels.shape[:2]
    rows = np.pad(np.ascontiguousarray(pixels).reshape(height, -1).view(np.uint8), [(0, 0), (0, padding)])
    layout = {"height": height, "width": width, "encoding": encoding, "is_bigendian": 0, "step": rows.shape[1]}
    return message("sensor_msgs/Image", header=header(stamp), data=rows.ravel(), **layout)


def compressed(stamp: int, pixels: Pixels, codec: str) -> Any:
    file = BytesIO()
    PIL.Image.fromarray(pixels).save(file, codec, quality=90, compress_level=1)
    data = np.frombuffer(file.getvalue(), np.uint8)
    return message("sensor_msgs/CompressedImage", header=header(stamp), format=codec, data=data)


def resized(pixels: Pixels, width: int, height: int) -> Pixels:
    return np.asarray(PIL.Image.fromarray(pixels).resize((width, height)))


def pixels_of(image: Any) -> Pixels:
    if hasattr(image, "format"):
        return np.asarray(PIL.Image.open(BytesIO(image.data.tobytes())))
    return np.asarray(image.data, np.uint8).reshape(image.height, image.width, 3)


def read_bag(path: Path) -> list[Record]:
    with AnyReader([path]) as bag:
        return [Record(stamp, it.topic, bag.deserialize(data, it.msgtype)) for it, stamp, data in bag.messages()]


def write_bag(path: Path, records: Iterable[Record], storage: str = "MCAP", compression: str = "NONE") -> Path:
    writer = Writer(path, version=8, storage_plugin=StoragePlugin[storage])
    writer.set_compression(CompressionMode[compression], CompressionFormat.ZSTD)
    connections = {}
    with writer:
        for record in records:
            if record.topic not in connections:
                connections[record.topic] = writer.add_connection(
                    record.topic, record.message.__msgtype__, typestore=TYPES
                )
            writer.write(connections[record.topic], record.stamp, record.to_cdr())
    return path


def gamma(*arguments: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["gamma", *map(str, arguments)], capture_output=True, text=True, timeout=600, check=False)


def assert_refused(run: subprocess.CompletedProcess[str], *causes: str) -> None:
    assert (run.returncode, run.stdout) == (2, ""), run.stderr
    assert sum(line.startswith("error: ") for line in run.stderr.splitlines()) == 1, run.stderr
    assert "panicked" not in run.stderr, run.stderr
    for cause in causes:
        assert cause in run.stderr, run.stderr


@dataclass(frozen=True)
class Episode:
    records: list[Record]
    pack: str
    instruction: str
    execution_start: float = 0.0

    @classmethod
    def load(cls, description: Path) -> "Episode":
        fields = yaml.safe_load(description.read_text())
        records = read_bag(description.with_name(fields["bag"]))
        return cls(records, fields["pack"], fields["instruction"], fields["execution_start"])

    def on(self, topic: str) -> list[Record]:
        return [record for record in self.records if record.topic == topic]

    def with_records(self, records: Iterable[Record]) -> "Episode":
        return replace(self, records=sorted(records, key=lambda record: record.stamp))

    def without(self, topic: str) -> "Episode":
        return self.with_records(record for record in self.records if record.topic != topic)

    def with_camera(self, camera: Callable[[int, Pixels], Any]) -> "Episode":
        frames = [Record(it.stamp, CAMERA, camera(it.stamp, pixels_of(it.message))) for it in self.on(CAMERA)]
        return self.with_records(self.without(CAMERA).records + frames)

    def at_30_hz(self) -> "Episode":
        """Each frame is repeated until the next, as by a faster camera whose clock is out of step."""
        frames = self.on(CAMERA)
        stamps = range(frames[0].stamp, frames[-1].stamp + SECOND // 30, SECOND // 30 + 1000)
        latest = np.searchsorted([frame.stamp for frame in frames], stamps, side="right") - 1
        shots = zip(stamps, (frames[index].message for index in latest), strict=True)
        repeated = [Record(stamp, CAMERA, replace(image, header=header(stamp))) for stamp, image in shots]
        return self.with_records(self.without(CAMERA).records + repeated)

    def flags(self) -> list[str]:
        return ["--instruction", self.instruction, "--execution-start", str(self.execution_start)]

    def run(self, bag: Path, *flags: object) -> subprocess.CompletedProcess[str]:
        return gamma("replay", bag, "--pack", self.pack, "--json", *self.flags(), *flags)

    def replay(self, bag: Path, *flags: object) -> list[Tick]:
        """Writes the bag first, if there is none."""
        run = self.run(bag if bag.exists() else write_bag(bag, self.records), *flags)
        assert run.returncode == 0, run.stderr
        return [json.loads(line) for line in run.stdout.splitlines()]


def recording(name: str) -> Episode:
    return Episode.load(ROOT / ("config/demo/demo.yaml" if name == "demo" else f"test/data/{name}.yaml"))


def shuffled_recordings() -> list[Episode]:
    return [recording(name) for name in random.sample(RECORDINGS, len(RECORDINGS))]


def subgoal_changes(ticks: list[Tick]) -> list[tuple[int, str]]:
    """Each step's first tick and sentence."""
    firsts = {tick["plan_step"]: (tick["tick"], tick["subgoal"]) for tick in reversed(ticks) if tick["subgoal"]}
    return sorted(firsts.values())

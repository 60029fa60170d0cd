"""The CPU time of `compact` for a frame, beside libtorch's and onnxruntime's for the same network, on one core.

Usage: python3 bench/compact_onnx.py, in a shell with the scripts' environment, after `pip install onnx onnxruntime`.
"""

import json
import os
import struct
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import PIL.Image
from numpy.typing import NDArray
from onnxruntime import quantization

import compact_probe
from rig.episodes import RECORDINGS, recording

Array = NDArray[np.float32]

# These are as in src/models/compact/network.rs.
NORM_EPSILON = 1e-5
INPUT_MEAN = 0.5
MAPS_A_CLASS = 5

# The contestants take turns, so that a busy machine slows them alike.
FRAMES_A_TURN = 50
SCORE_TOLERANCE = 1e-4


def read_weights(path: Path) -> dict[str, Array]:
    data = path.read_bytes()
    start = 8 + struct.unpack_from("<Q", data)[0]
    entries = json.loads(data[8:start])
    del entries["__metadata__"]
    return {
        name: np.frombuffer(data[start:][slice(*entry["data_offsets"])], np.float32).reshape(entry["shape"])
        for name, entry in entries.items()
    }


class Graph:
    """The network in ONNX, with its batch norms folded. Each method adds nodes, and gives their output's name."""

    def __init__(self, weights: dict[str, Array]) -> None:
        self.weights = weights
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def node(self, operator: str, *inputs: str, **attributes: object) -> str:
        output = f"{operator}_{len(self.nodes)}"
        self.nodes.append(onnx.helper.make_node(operator, inputs, [output], **attributes))
        return output

    def constant(self, values: Array) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(onnx.numpy_helper.from_array(values, name))
        return name

    def block(self, name: str, x: str, stride: int = 1, dilation: int = 1) -> str:
        norm = {it: self.weights[f"{name}.norm.{it}"] for it in ("weight", "bias", "running_mean", "running_var")}
        scales = norm["weight"] / np.sqrt(norm["running_var"] + NORM_EPSILON)
        kernels = self.weights[f"{name}.conv.weight"] * scales[:, None, None, None]
        biases = norm["bias"] - norm["running_mean"] * scales
        window = {"strides": [stride] * 2, "dilations": [dilation] * 2, "pads": [kernels.shape[2] // 2 * dilation] * 4}
        return self.node("Relu", self.node("Conv", x, self.constant(kernels), self.constant(biases), **window))

    def down(self, name: str, x: str, dilations: list[int]) -> str:
        x = self.block(f"{name}.shrink", x, stride=2)
        for index, dilation in enumerate(dilations):
            x = self.node("Add", self.block(f"{name}.{index}", x, dilation=dilation), x)
        return x

    def up(self, name: str, coarse: str, fine: str) -> str:
        scales = self.constant(np.array([1, 1, 2, 2], np.float32))
        nearest = {"mode": "nearest", "coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
        context = self.node("Resize", self.block(f"{name}.narrow", coarse), "", scales, **nearest)
        return self.block(f"{name}.merge", self.node("Add", context, fine))

    def heats(self, frame: str) -> str:
        """Like gamma, it spares itself the maps of the boxes' shapes."""
        by4 = self.down("down4", self.block("stem", frame, stride=2), [1])
        by8 = self.down("down8", by4, [1])
        features = self.up("up4", self.up("up8", self.down("down16", by8, [1, 2]), by8), by4)
        head = (self.constant(self.weights[name][::MAPS_A_CLASS]) for name in ("head.weight", "head.bias"))
        return self.node("Conv", features, *head)


def export(path: Path, shape: tuple[int, ...]) -> None:
    graph = Graph(read_weights(compact_probe.WEIGHTS))
    frame = onnx.helper.make_tensor_value_info("frame", onnx.TensorProto.FLOAT, shape)
    heats = onnx.helper.make_tensor_value_info(graph.heats("frame"), onnx.TensorProto.FLOAT, None)
    whole = onnx.helper.make_graph(graph.nodes, "compact", [frame], [heats], graph.constants)
    onnx.save(onnx.helper.make_model(whole, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 17)]), path)


class Calibration:
    def __init__(self, frames: list[Array]) -> None:
        self.inputs = ({"frame": frame} for frame in frames)

    def get_next(self) -> dict[str, Array] | None:
        return next(self.inputs, None)


def sessions(folder: Path, frames: list[Array]) -> dict[str, Any]:
    export(folder / "f32.onnx", frames[0].shape)
    calibration = Calibration(frames[::FRAMES_A_TURN])
    unsigned = quantization.QuantType.QUInt8
    quantization.quantize_static(folder / "f32.onnx", folder / "int8.onnx", calibration, activation_type=unsigned)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return {name: onnxruntime.InferenceSession(folder / f"{name}.onnx", options) for name in ("f32", "int8")}


def to_input(picture: Path) -> Array:
    pixels = np.asarray(PIL.Image.open(picture)).transpose(2, 0, 1)[None]
    return np.ascontiguousarray(pixels / 255 - INPUT_MEAN, np.float32)


def time_session(session: Any, frames: list[Array]) -> tuple[list[float], list[float]]:
    """Each frame's CPU milliseconds, and its best score."""
    millis, scores = [], []
    for frame in frames:
        began = time.process_time()
        [heats] = session.run(None, {"frame": frame})
        millis.append(1000 * (time.process_time() - began))
        scores.append(1 / (1 + np.exp(-heats.max())))
    return millis, scores


def measure(folder: Path) -> dict[str, float]:
    pictures = compact_probe.write_pictures(folder, map(recording, RECORDINGS))
    frames = [to_input(picture) for picture in pictures]
    rivals = sessions(folder, frames)
    millis: dict[str, list[float]] = defaultdict(list)
    for first in range(0, len(pictures), FRAMES_A_TURN):
        turn = slice(first, first + FRAMES_A_TURN)
        ours = compact_probe.detect(pictures[turn])
        millis["frame_ms"] += ours.cpu_millis
        millis["libtorch_ms"] += compact_probe.detect(pictures[turn], libtorch=True).cpu_millis
        for name, session in rivals.items():
            taken, scores = time_session(session, frames[turn])
            millis[f"onnxruntime_{name}_ms"] += taken
            if name == "f32":
                best = [boxes[0][1] for boxes in ours.boxes]
                assert np.allclose(scores, best, atol=SCORE_TOLERANCE), "the ONNX graph is not gamma's network"
    return {name: round(float(np.median(taken)), 2) for name, taken in millis.items()}


if __name__ == "__main__":
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(measure(Path(scratch))))

"""Two small CNNs and a flow-matching MLP. One definition serves torch, which trains it, and numpy, which runs it."""

from collections.abc import Mapping
from itertools import product
from types import ModuleType
from typing import Any

from learned.features import JOINTS, STEPS, TARGETS

# An array of either library.
Array = Any

OUTPUTS = STEPS * (JOINTS + 1)
WIDTH, BLOCKS, PICTURE_WIDTH = 512, 3, 128
# Each convolution's side, stride and outputs. None pads.
CONVOLUTIONS = [(3, 3, 48), (3, 2, 96), (3, 2, 128)]
# The cells that are left of each picture after them.
CELLS = {"patch": 5 * 5, "wrist": 3 * 7}
# The state is also given as sines and cosines of these multiples, which make small differences plain.
FREQUENCIES = [2, 6]
STATE = (JOINTS + 3 + len(TARGETS)) * (1 + 2 * len(FREQUENCIES))
# The shares of the way from noise to a chunk at which the network is asked.
FLOW_TIMES = [0.0, 0.25, 0.5, 0.75]


def layers() -> dict[str, tuple[int, int]]:
    """The inputs and outputs of each. The weights are `NAME.weight` and `NAME.bias`."""
    shapes = {}
    for picture, cells in CELLS.items():
        channels = 3
        for index, (side, _, outputs) in enumerate(CONVOLUTIONS):
            shapes[f"{picture}{index}"], channels = (side * side * channels, outputs), outputs
        shapes[picture] = (cells * channels, PICTURE_WIDTH)
    shapes |= {"context": (len(CELLS) * PICTURE_WIDTH + STATE, WIDTH), "noisy": (OUTPUTS + 1, WIDTH)}
    shapes |= {f"block{index}{half}": (WIDTH, WIDTH) for index, half in product(range(BLOCKS), "ab")}
    return shapes | {"head": (WIDTH, OUTPUTS)}


class Network:
    """Every array has the batch as its first axis."""

    def __init__(self, weights: Mapping[str, Array], library: ModuleType) -> None:
        self._weights, self._library = weights, library

    def context(self, patch: Array, wrist: Array, state: Array) -> Array:
        """The pictures' values run from 0 to 255."""
        waves = [wave(state * times) for times in FREQUENCIES for wave in (self._library.sin, self._library.cos)]
        return self._linear(
            "context", self._join([self._see("patch", patch), self._see("wrist", wrist), state, *waves])
        )

    def denoise(self, context: Array, noisy: Array, time: Array) -> Array:
        """The chunk that `noisy` is `time` of the way to."""
        # Scaled by the time, the input is no distraction while it is mere noise.
        hidden = context + self._linear("noisy", self._join([noisy * time, time]))
        for index in range(BLOCKS):
            inner = self._silu(self._linear(f"block{index}a", self._normalised(hidden)))
            hidden = hidden + self._linear(f"block{index}b", inner)
        return self._linear("head", self._normalised(hidden))

    def sample(self, context: Array, noise: Array) -> Array:
        """Euler's method, along the straight line from the noise to the network's present guess."""
        chunk, ones = noise, self._library.ones_like(noise[:, :1])
        for time, next_time in zip(FLOW_TIMES, [*FLOW_TIMES[1:], 1.0], strict=True):
            guess = self.denoise(context, chunk, ones * time)
            chunk = chunk + (guess - chunk) * (next_time - time) / (1 - time)
        return chunk

    def _see(self, name: str, picture: Array) -> Array:
        maps = picture / 64 - 2
        for index, (side, stride, _) in enumerate(CONVOLUTIONS):
            rows, cols = (length - side + 1 for length in maps.shape[1:3])
            taps = product(range(side), repeat=2)
            windows = self._join([maps[:, row : row + rows : stride, col : col + cols : stride] for row, col in taps])
            maps = self._linear(f"{name}{index}", windows).clip(0, None)
        return self._normalised(self._linear(name, maps.reshape(len(maps), -1)))

    def _linear(self, name: str, inputs: Array) -> Array:
        return inputs @ self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]

    def _join(self, parts: list[Array]) -> Array:
        return self._library.concatenate(parts, -1)

    def _normalised(self, values: Array) -> Array:
        return values / ((values * values).mean(-1)[..., None] + 1e-5) ** 0.5

    def _silu(self, values: Array) -> Array:
        return values * (1 + self._library.tanh(values / 2)) / 2

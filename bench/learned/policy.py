"""The trained network as a policy. It keeps nothing from one request to the next but its random numbers."""

import argparse
from functools import cache
from pathlib import Path

import numpy as np

from learned.features import STEPS, decode, features_of
from learned.network import OUTPUTS, Network
from tabletop.embodiments import Request, RoboMme
from tabletop.panda import Vector
from tabletop.skills import OPEN_WIDTH

CHECKPOINTS = {name: Path(__file__).with_name(f"{name}.npz") for name in ("trained", "undertrained")}


def add_checkpoint_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--checkpoint",
        type=lambda name: CHECKPOINTS.get(name, Path(name).absolute()),
        default="trained",
        help="`trained`, `undertrained`, or a file from `python3 -m learned.train` [trained]",
    )


@cache
def _load(checkpoint: Path) -> Network:
    with np.load(checkpoint) as weights:
        return Network({name: values.astype(np.float32) for name, values in weights.items()}, np)


class LearnedPolicy:
    def __init__(self, checkpoint: Path, seed: int) -> None:
        self._network, self._rng = _load(checkpoint), np.random.default_rng([seed, *b"flow"])

    def infer(self, request: Request) -> Vector:
        seen, features = RoboMme().read(request), features_of(request)
        if features is None:
            return np.tile([*seen.joints, 1.0 if seen.width > OPEN_WIDTH else -1.0], (STEPS, 1))
        context = self._network.context(*(part[None].astype(np.float32) for part in features))
        noise = self._rng.standard_normal((1, OUTPUTS), np.float32)
        chunk = decode(self._network.sample(context, noise), seen.joints)
        if not np.isfinite(chunk).all():
            raise ValueError("the policy's actions are not finite")
        return chunk

"""Our side of every comparison: the program `gamma-probe`."""

import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file


def with_cuda_libtorch() -> dict[str, str]:
    """An environment in which a program uses Python's libtorch, which has NVIDIA's libraries beside it."""
    folders = [str(Path(torch.__file__).parent / "lib"), os.environ.get("LD_LIBRARY_PATH")]
    return dict(os.environ, LD_LIBRARY_PATH=":".join(filter(None, folders)))


@dataclass(frozen=True)
class Probe:
    device: str = "cpu"
    precision: str = "f32"

    def run(self, job: str, **fields: object) -> tuple[Any, dict[str, Any]]:
        """The reply, and its tensors."""
        torch.cuda.empty_cache()
        with tempfile.NamedTemporaryFile() as out:
            request = {"device": self.device, "precision": self.precision, "out": out.name, job: fields}
            reply = subprocess.check_output(
                ["gamma-probe"], input=json.dumps(request, default=str), text=True, env=with_cuda_libtorch()
            )
            return json.loads(reply), {name: tensor.clone() for name, tensor in load_file(out.name).items()}

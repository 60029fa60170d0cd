"""A checkout of the benchmark, made importable."""

import os
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any


class SceneError(Exception):
    """The benchmark's fault, and never the method's."""


class Checkout:
    def __init__(self, root: Path) -> None:
        self._folder = root.resolve() / "evaluation_benchmark"
        for part in ("bddl", "libero_fork/libero/assets", "scripts/eval_tasks2_26.py"):
            if not (self._folder / part).exists():
                raise SceneError(f"{root} is no checkout of RoboMemArena: it lacks evaluation_benchmark/{part}")

    def bddl(self, task: int) -> Path:
        found = sorted(self._folder.glob(f"bddl/{task}_*.bddl"))
        if not found:
            raise SceneError(f"{self._folder / 'bddl'} has no file for task {task}")
        return found[0]

    def environment(self, task: int) -> Any:
        """robosuite's, as LIBERO's wrapper retries a broken reset for ever. It draws nothing until it is asked to."""
        sys.path[:0] = [str(self._folder / it) for it in ("libero_fork", "scripts")]
        # Without a configuration, the import asks a question on standard input.
        with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
            Path(folder, "config.yaml").write_text("{}")
            os.environ["LIBERO_CONFIG_PATH"] = folder
            try:
                from libero.libero.envs.env_wrapper import ControlEnv

                blind = {"use_camera_obs": False, "has_offscreen_renderer": False}
                return ControlEnv(bddl_file_name=str(self.bddl(task)), ignore_done=True, **blind).env
            except (ImportError, OSError, ValueError) as error:
                raise SceneError(f"the scene of task {task} does not load: {error}") from error

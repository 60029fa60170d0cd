"""A checkout of the benchmark, made importable."""

import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any, TypeVar

LAYOUTS = 50
T = TypeVar("T")


class SceneError(Exception):
    """The benchmark's fault, and never the method's."""


def laid_out(lay_out: Callable[[], T]) -> T:
    """The benchmark's sampler may find no room for an item, and is then asked again. Its own wrapper asks for ever."""
    from robosuite.utils.errors import RandomizationError

    for _ in range(LAYOUTS):
        with suppress(RandomizationError), redirect_stdout(sys.stderr):
            return lay_out()
    raise SceneError(f"the scene's items found no room in {LAYOUTS} tries")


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

    def environment(self, task: int, controller: Path | None) -> Any:
        """robosuite's, without LIBERO's wrapper. It draws nothing until it is asked to."""
        sys.path[:0] = [str(self._folder / it) for it in ("libero_fork", "scripts")]
        # Without a configuration, the import asks a question on standard input.
        with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
            Path(folder, "config.yaml").write_text("{}")
            os.environ["LIBERO_CONFIG_PATH"] = folder
            try:
                from libero.libero.envs.env_wrapper import ControlEnv

                blind = {"use_camera_obs": False, "has_offscreen_renderer": False}
                driven = {"controller_config_path": controller and str(controller), "ignore_done": True}
                return laid_out(lambda: ControlEnv(bddl_file_name=str(self.bddl(task)), **driven, **blind).env)
            except (ImportError, OSError, ValueError) as error:
                raise SceneError(f"the scene of task {task} does not load: {error}") from error

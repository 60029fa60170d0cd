"""One RoboMME episode, step by step. The benchmark must be importable."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import robomme.robomme_env  # noqa: F401  # It registers the tasks.
from robomme.env_record_wrapper import BenchmarkEnvBuilder
from robomme.robomme_env.utils.choice_action_mapping import project_world_to_pixel

from recordings import SIDE, STRIDE, Pixels

MAX_STEPS = 1300
# The benchmark's label for the steps that put the scene back. They are simulated, and shown to nobody.
CUT = "NO RECORD"
# The benchmark copies and keeps each step's pictures, and searches each mask. The planner needs only a picture's size.
BLANK_VIEW = {"rgb": np.empty((1, SIDE, SIDE, 0), np.uint8), "segmentation": np.zeros((1, 2, 2, 1), np.int16)}


class Interrupted(BaseException):
    """It unwinds a running skill. The benchmark's wrappers would swallow an `Exception`."""


class Simulation:
    """`watch` is called on each step. For the planner, only one front frame a `stride` is rendered."""

    def __init__(
        self,
        task: str,
        split: str,
        index: int,
        by_planner: bool,
        watch: Callable[["Simulation"], None],
        stride: int = STRIDE,
        max_steps: int = MAX_STEPS,
    ):
        builder = BenchmarkEnvBuilder(task, split, "multi_choice" if by_planner else "joint_angle", max_steps=max_steps)
        seed, self.difficulty = builder.resolve_episode(index)
        if seed is None:
            raise ValueError(f"{task} has no episode {index} in its {split} split")
        self.task, self.stride, self._watch = task, stride, watch
        self.env = builder.make_env_for_episode(
            index, include_front_camera_extrinsic=True, include_front_camera_intrinsic=True
        )
        self.world = self.env.unwrapped
        self._stepper = self.env.env.env if by_planner else self.env.env
        self._step, self._stepper._step_batch = self._stepper._step_batch, self._watched_step
        self._render = self.world._get_obs_sensor_data
        self.world._get_obs_sensor_data = self._render_sparingly if by_planner else self._render_all
        if by_planner:  # The front camera stands still, and nothing reads the wrist's.
            self.world.get_sensor_params = cache(self.world.get_sensor_params)
        self._sensors: dict[str, Any] = {}
        self._is_stepping = False
        self.interrupts: Callable[[], bool] = lambda: False
        self.status, self.steps = "ongoing", 0
        self.error: str | None = None
        self.execution_start: int | None = None

    def demonstrate(self) -> None:
        observations, info = self.env.reset()
        self.instructions: list[str] = info["task_goal"]
        self.options: list[dict[str, Any]] = info.get("available_multi_choices", [])
        self.execution_start = len(observations["front_rgb_list"]) - 1
        self.steps = self.execution_start
        self._render_front()

    @property
    def step(self) -> int:
        """Within the phase."""
        return self.steps - (self.execution_start or 0)

    @property
    def has_frame(self) -> bool:
        return self.step % self.stride == 0

    @property
    def oracle(self) -> str:
        return str(self.info["grounded_subgoal_online"])

    def front(self) -> Pixels:
        return np.array(self._sensors["base_camera"]["rgb"].cpu().numpy().reshape(SIDE, SIDE, 3))

    def mask(self) -> Any:
        return self._sensors["base_camera"]["segmentation"].cpu().numpy().reshape(SIDE, SIDE).astype(np.uint16)

    def parts(self) -> dict[str, Any]:
        bodies = self.world.scene.articulations.items()
        links = {f"{name}/{link.name}": link for name, body in bodies for link in body.links}
        return dict(self.world.scene.actors) | links

    def pixel_of(self, part: Any) -> tuple[float, float]:
        camera = self.info["front_camera_intrinsic"], self.observation["front_camera_extrinsic_list"], (SIDE, SIDE)
        col, row = project_world_to_pixel(part.pose.p, *camera) or (np.inf, np.inf)
        return row, col

    def act(self, action: Any) -> None:
        info = self.env.step(action)[4]
        if info.get("status") == "error":
            raise RuntimeError(f"the simulator failed: {info.get('error_message')}")

    def hold(self) -> None:
        self._stepper.step(self._action)

    def _watched_step(self, action: Any) -> Any:
        # At an episode's end the benchmark takes one more step from within, and discards it.
        if self._is_stepping:
            return self._step(action)
        is_executing = self.execution_start is not None
        self.steps += is_executing
        self._is_stepping, self._action = True, action
        try:
            batch = self._step(action)
        finally:
            self._is_stepping = False
        self.observation, self.info = ({key: values[-1] for key, values in batch[at].items()} for at in (0, 4))
        if is_executing:
            self._watch(self)
            self.status = self.info["status"]
            if self.status != "ongoing" or self.interrupts():
                raise Interrupted
        elif self.info["simple_subgoal_online"] != CUT:
            self._watch(self)
            self.steps += 1
        return batch

    def _render_all(self, *args: Any, **kwargs: Any) -> Any:
        self._sensors = self._render(*args, **kwargs)
        return self._sensors

    def _render_sparingly(self, *args: Any, **kwargs: Any) -> Any:
        if not self._sensors:
            return self._render_all(*args, **kwargs)
        sentence = getattr(self.world, "current_subgoal_segment", None) or ""
        is_new = sentence != getattr(self._stepper, "last_subgoal_segment", None)
        # The oracle takes its points from the mask of the step on which it first can.
        oracle_looks = "<>" in sentence and (is_new or getattr(self._stepper, "latched_replacements", None) is None)
        if oracle_looks or (self.has_frame and sentence != CUT):
            self._render_front()
        mask = {"segmentation": self._sensors["base_camera"]["segmentation"]} if oracle_looks else {}
        return {"base_camera": BLANK_VIEW | mask, "hand_camera": BLANK_VIEW}

    def _render_front(self) -> None:
        self.world.scene.update_render(update_sensors=True, update_human_render_cameras=False)
        camera = self.world._sensors["base_camera"]
        camera.capture()
        view = camera.get_obs(rgb=True, depth=False, position=False, segmentation=True)
        self._sensors = self._sensors | {"base_camera": view}

"""One episode of the benchmark's simulator. It is judged at every step."""

import math
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from robomemarena.checkout import Checkout, SceneError, laid_out
from robomemarena.job import Setting
from robomemarena.judge import Judge
from robomemarena.own_scoring import OwnScoring
from robomemarena.tasks import TOP, Subtask, task_for
from robomemarena.things import TABLE_HEIGHT, UP, Things
from tabletop.panda import Pixels, Vector

RATE, SETTLING_STEPS, MAX_STEPS = 20, 10, 3000
# What an action of 1 adds to the controller's goal.
METRES, RADIANS = 0.05, 0.5


class Scene:
    def __init__(self, checkout: Checkout, setting: Setting, controller: Path | None = None) -> None:
        """With a robosuite `controller` file, the actions are that controller's and not the benchmark's."""
        self.setting, self.task = setting, task_for(setting.task, setting.occupied)
        self.size = (setting.rows, setting.rows * 4 // 3)
        self._checkout, self._env = checkout, checkout.environment(setting.task, controller)
        self._renderer: mujoco.Renderer | None = None

    def reset(self, done: tuple[str, ...] = ()) -> None:
        """As those subtasks leave it, with the arm at home."""
        self.close()
        np.random.seed(self.setting.seed)
        laid_out(self._env.reset)
        self.things = things = Things(self._env.sim.model._model, self._env.sim.data._data)
        if self.setting.occupied != TOP:
            things.shift("cream", things.room(self.setting.occupied).centre - things.room(TOP).centre)
        for subtask in map(Subtask.of, done):
            self._arrange(subtask)
        for _ in range(SETTLING_STEPS):
            self.state = self._env.step([0.0] * (self._env.action_dim - 1) + [-1.0])[0]
        if not done:
            self._check()
        self.steps, self.judge = 0, Judge(things, self.task.steps[len(done) :])
        self.own_scoring = OwnScoring(self._env, self.setting.task, self._checkout.bddl(self.setting.task))

    def step(self, action: Vector) -> None:
        self.state = self._env.step(action)[0]
        self.steps += 1
        self.judge.watch()
        self.own_scoring.watch(self.state)

    def picture(self, camera: str) -> Pixels:
        """Top row first."""
        return np.asarray(self._aimed(camera).render())

    def depth(self, camera: str) -> NDArray[np.float32]:
        renderer = self._aimed(camera)
        renderer.enable_depth_rendering()
        metres = renderer.render()
        renderer.disable_depth_rendering()
        return np.asarray(metres)

    def intrinsics(self, camera: str) -> Vector:
        rows, cols = self.size
        focal = rows / 2 / math.tan(math.radians(self.things.model.camera(camera).fovy[0]) / 2)
        return np.array([[focal, 0.0, (cols - 1) / 2], [0.0, focal, (rows - 1) / 2], [0.0, 0.0, 1.0]])

    def scores(self) -> dict[str, Any]:
        return {"steps": self.steps, "strict": self.judge.scores(), "own": self.own_scoring.scores()}

    def close(self) -> None:
        if self._renderer:
            self._renderer.close()
            self._renderer = None

    def _aimed(self, camera: str) -> mujoco.Renderer:
        model, shown = self.things.model, mujoco.MjvOption()
        if not self._renderer:
            model.vis.global_.offheight, model.vis.global_.offwidth = self.size
            self._renderer = mujoco.Renderer(model, *self.size)
        # As robosuite draws it: with no collision geoms, and no sites.
        shown.geomgroup[0], shown.sitegroup[:] = 0, 0
        self._renderer.update_scene(self.things.data, camera, shown)
        return self._renderer

    def _arrange(self, subtask: Subtask) -> None:
        things, (verb, thing, place, _) = self.things, subtask
        if verb in ("open", "close"):
            inside = [it for it in things.items if things.room(thing).holds(things.box(it).centre, 0.02)]
            before = things.room(thing).centre
            things.joint(thing).qpos[0] = -(1.6 if thing == "microwave" else 0.155) * (verb == "open")
            mujoco.mj_forward(things.model, things.data)
            for item in inside:
                things.shift(item, things.room(thing).centre - before)
        elif verb == "place" and place != "table":
            room = things.room(place)
            stacked = 0.02 * UP * sum(room.holds(things.box(it).centre) for it in things.items)
            things.shift(thing, room.centre + stacked - things.box(thing).centre)

    def _check(self) -> None:
        """Some seeds start with items inside each other, which then fly apart."""
        for item in self.things.items:
            if self.things.box(item).top < TABLE_HEIGHT or self.things.speed(item) > 0.5:
                raise SceneError(
                    f"in task {self.setting.task} on seed {self.setting.seed}, an item falls by itself: the {item}"
                )

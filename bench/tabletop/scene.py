"""The physics of one episode after another."""

import math

import mujoco
import numpy as np

from tabletop.demonstration import Demonstration
from tabletop.judge import CarryJudge, Judge
from tabletop.model import COLOURS, CUBE_SIDE, CUBES, CUPS, build_model
from tabletop.panda import PandaScene, Vector
from tabletop.tasks import lay_out
from tabletop.things import Thing, View

BODIES = [*CUBES, *CUPS, "plate", "tray", "person"]


class Scene(PandaScene):
    def __init__(self, task: str, seed: int) -> None:
        super().__init__(build_model())
        self.reset(task, seed)

    def reset(self, task: str, seed: int) -> None:
        self.setup = lay_out(task, seed)
        self.judge = CarryJudge(self.setup) if self.setup.carries else Judge(self.setup)
        self._demonstration: Demonstration | None = None
        self._demonstration_began = 0.0
        self.start_at_home()
        for at, body in enumerate(BODIES):
            put_away = np.array([-3.0, 0.3 * at, CUBE_SIDE / 2 if body in CUBES else 0.0])
            self.place(body, self.setup.places.get(body, put_away), self.setup.yaws.get(body, 0.0))
        for cube, colour in self.setup.colours.items():
            self.model.geom(cube).rgba[:3] = COLOURS[colour]
        mujoco.mj_forward(self.model, self.data)

    @property
    def is_demonstrating(self) -> bool:
        return self._demonstration is not None

    def start_demonstration(self) -> None:
        if self.setup.demonstration:
            self.perform(self.setup.demonstration)

    def perform(self, demonstration: Demonstration) -> None:
        """The person's hand begins it now."""
        self._demonstration, self._demonstration_began = demonstration, self.data.time

    def tick(self) -> None:
        self._demonstrate()
        super().tick()
        if not self.is_demonstrating:
            self.judge.watch(self.things(), fingers_are_open=self.data.qpos[7] > CUBE_SIDE / 2 + 0.002)

    def things(self) -> dict[str, Thing]:
        return {body: self._thing(body) for body in self.setup.places}

    def view(self) -> View:
        things = list(self.things().values())

        def is_hidden(thing: Thing) -> bool:
            return any(cover.hides(thing) for cover in things)

        # Sorted, as the order of the bodies would tell which is which.
        visible = sorted((thing for thing in things if not is_hidden(thing)), key=lambda thing: thing.position[1])
        return View(visible, float(self.data.qvel[7]))

    def _thing(self, name: str) -> Thing:
        body = self.data.body(name)
        yaw = math.atan2(body.xmat[3], body.xmat[0])
        return Thing(name.rstrip("012"), self.setup.colours.get(name), body.xpos.copy(), yaw)

    def _demonstrate(self) -> None:
        if self._demonstration is None:
            return
        time = self.data.time - self._demonstration_began
        for body, position in self._demonstration.places(time).items():
            self.place(body, position)
        if time > self._demonstration.seconds:
            self._demonstration = None
            self.place("person", np.array([-3.0, 0.0, 1.0]))

    def place(self, name: str, position: Vector, yaw: float = 0.0) -> None:
        body = self.model.body(name)
        if body.mocapid[0] >= 0:
            self.data.mocap_pos[body.mocapid[0]] = position
        else:
            joint = self.data.joint(body.jntadr[0])
            joint.qpos, joint.qvel = [*position, math.cos(yaw / 2), 0.0, 0.0, math.sin(yaw / 2)], 0.0

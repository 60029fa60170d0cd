"""One trial's simulated table, a control step at a time, with its disturbances and its history."""

from collections.abc import Iterator

import mujoco

from honesty.canvas import shrunk
from honesty.client import State
from honesty.history import History
from honesty.look_alikes import look_alikes_of
from honesty.meddling import Meddler
from honesty.moment import Moment
from honesty.mount import Mount
from honesty.occluders import Occluder, occluders_of
from honesty.policy import Policy
from honesty.sensor import Delivery, Sensor
from honesty.swap import Swap
from honesty.timing import RATE
from honesty.trial import Disturbance, Trial
from tabletop.cameras import Camera, Snapshot
from tabletop.follower import obey, stand_in_for
from tabletop.kinematics import HandPose
from tabletop.panda import TICK
from tabletop.scene import Scene
from tabletop.skills import Situation
from tabletop.things import View

STEPS_TO_A_MOMENT = 3
# Of stillness after a demonstration, in seconds.
PAUSE = 0.8
# The least that the arm needs for one subgoal, in seconds. Disturbances begin before it can have finished.
SUBGOAL_SECONDS = 2.4


def speeds_of(trial: Trial) -> tuple[float, float]:
    """The person's and the robot's, where 1 is their usual speed."""
    rng = trial.rng("speed")
    if trial.has(Disturbance.SLOW):
        return rng.uniform(0.4, 0.6), rng.uniform(0.2, 0.4)
    if trial.has(Disturbance.FAST):
        return rng.uniform(2.0, 4.0), rng.uniform(1.5, 2.5)
    return 1.0, 1.0


class Table:
    def __init__(self, trial: Trial) -> None:
        self._trial, self._scene = trial, Scene(trial.task, trial.seed)
        scene, setup = self._scene, self._scene.setup
        persons_speed, self._robots_speed = speeds_of(trial)
        subgoals = {None: 1, "plate": 2, "tray": 2 * setup.set_downs + 2}[setup.destination]
        latest = subgoals * SUBGOAL_SECONDS / max(self._robots_speed, 1.0)
        if setup.demonstration:
            setup.demonstration.speed_up(persons_speed)
            latest += setup.demonstration.seconds
        self._camera, self._stand_in = Camera(scene.model), stand_in_for(scene, trial.seed)
        self._mount, self._sensor = Mount(scene.model, trial, latest), Sensor(trial, latest)
        self._occluders: list[Occluder | Swap] = [*occluders_of(trial, latest)]
        self._look_alikes = look_alikes_of(trial, latest, scene, self._camera)
        self.step, self.history = 0, History(setup)
        self.history.add(self._moment())
        self.policy, self._meddler = Policy(trial, self.history), Meddler(trial, self.history)
        self._arm: Iterator[None] | None = None

    @property
    def time(self) -> float:
        return self.step / RATE

    def demonstrate(self) -> Iterator[None]:
        """Yields after each step of all that comes before the execution."""
        if self._scene.setup.demonstration is None:
            return
        self._scene.start_demonstration()
        while self._scene.is_demonstrating:
            self.advance()
            yield
        if self._trial.has(Disturbance.SWAP) or self._trial.has(Disturbance.SECRET_SWAP):
            swap = Swap(self._trial, self._scene, self.history)
            self._occluders.append(swap)
            while swap.span.share(self.time) < 1:
                swap.advance(self.time)
                self.advance()
                yield
        for _ in range(round(PAUSE * RATE)):
            self.advance()
            yield

    def start_execution(self) -> None:
        def subgoal() -> str:
            return self.policy.subgoal(is_person_near=self._scene.is_demonstrating)

        self.history.execution_start = self.time
        self._arm = obey(self._scene, self._stand_in, subgoal, speed=self._robots_speed)

    def advance(self) -> None:
        self.step += 1
        # To the nearest of the simulator's ticks, which leaves the frames a jitter as a real camera has.
        while self._scene.data.time < self.time - TICK / 2:
            if self._arm:
                next(self._arm)
            else:
                self._scene.tick()
        if self._scene.data.warning[mujoco.mjtWarning.mjWARN_BADQACC].number:
            raise RuntimeError(f"the simulation became unstable at {self.time:.1f} s")
        self._mount.move(self.time)
        if self.step % STEPS_TO_A_MOMENT == 0:
            self.history.add(self._moment())
            if self._arm and (hand := self._meddler.due()):
                self._scene.perform(hand)

    def frame(self) -> Delivery:
        picture = shrunk(self._camera.picture(Snapshot.of(self._scene)))
        for look_alike in self._look_alikes:
            look_alike.paint(picture, self.time)
        for occluder in self._occluders:
            occluder.paint(picture, self.time)
        return self._sensor.deliver(picture, self.step)

    def state(self) -> State:
        data = self._scene.data
        return {"hand": data.site("between_fingers").xpos.tolist(), "fingers": data.qpos[7:9].tolist()}

    def close(self) -> None:
        self._camera.close()

    def _moment(self) -> Moment:
        data, things = self._scene.data, self._scene.things()
        hand, width = HandPose(data.site("between_fingers").xpos, 0.0), float(data.qpos[7:9].sum())
        in_the_fingers = Situation(hand, width, View(list(things.values()), 0.0), fumbles=False).held
        held = next((body for body, thing in things.items() if thing is in_the_fingers), None)
        is_clear = not self._sensor.is_failing(self.time) and not any(self.time in it.span for it in self._occluders)
        return Moment(self.time, things, self._mount.view, held, data.body("person").xpos.copy(), is_clear)

"""The scene in real time, behind a lock: the arm that the driver drives."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from tabletop.cameras import Snapshot
from tabletop.panda import HOME, TICK, PandaScene, Vector
from tabletop.trajectory import Point, Trajectory

TICK_NANOSECONDS = round(TICK * 1e9)
TICKS_TO_A_PICTURE = 10
# In newton-metres, on any joint. libfranka's example of impedance control sets its collision thresholds to this.
REFLEX_TORQUE = 100.0


class State(NamedTuple):
    # Nanoseconds of the wall clock.
    stamp: int
    positions: Vector
    velocities: Vector
    is_in_reflex: bool
    # Only when a picture is due.
    snapshot: Snapshot | None


class Plant:
    def __init__(self, scene: PandaScene) -> None:
        self.scene = scene
        # The model that the robot's description is made from.
        self.calibrated = scene.model
        self._lock = threading.Lock()
        self._trajectory = Trajectory.holding(HOME)
        self._time = 0.0
        self.is_in_reflex = False
        """A collision has stopped the arm, which takes no command until this is cleared."""

    def run(self, is_stopped: Callable[[], bool]) -> Iterator[State]:
        """Stamps are evenly spaced. After a stall it catches up, so that its time stays the wall clock's."""
        stamp, ticks = time.time_ns(), 0
        while not is_stopped():
            stamp, ticks = stamp + TICK_NANOSECONDS, ticks + 1
            time.sleep(max(stamp - time.time_ns(), 0) / 1e9)
            with self._lock:
                self._time = stamp / 1e9
                self.scene.drive_arm(*self._trajectory.sample(self._time - TICK / 2))
                self.scene.tick()
                if self.scene.external_torque > REFLEX_TORQUE and not self.is_in_reflex:
                    self.is_in_reflex = True
                    self._trajectory = Trajectory.holding(self.scene.positions[:7])
                snapshot = Snapshot.of(self.scene) if ticks % TICKS_TO_A_PICTURE == 0 else None
                state = State(stamp, self.scene.positions, self.scene.velocities, self.is_in_reflex, snapshot)
            yield state

    def follow(self, points: list[Point]) -> None:
        with self._lock:
            if not self.is_in_reflex:
                self._trajectory = Trajectory(Point(self._time, *self._trajectory.sample(self._time)), points)

    def hold(self) -> None:
        with self._lock:
            self._trajectory = Trajectory.holding(self.scene.positions[:7])

    def drive_fingers(self, position: float) -> None:
        with self._lock:
            self.scene.drive_fingers(position)

    def stop_fingers(self) -> None:
        with self._lock:
            self.scene.stop_fingers()

    @contextmanager
    def paused(self) -> Iterator[None]:
        with self._lock:
            yield

    @contextmanager
    def resetting(self) -> Iterator[None]:
        """The arm then holds at home. Nothing should be commanding it."""
        with self._lock:
            yield
            self._trajectory = Trajectory.holding(HOME)

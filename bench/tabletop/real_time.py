"""A simulated arm, its cameras and a policy server, running in real time in this process."""

import gc
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from queue import SimpleQueue
from typing import TypeVar

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from tabletop.cameras import Snapshot
from tabletop.driver import Driver
from tabletop.embodiments import Request
from tabletop.panda import TICK, PandaScene, Vector
from tabletop.plant import REFLEX_TORQUE, Plant
from tabletop.server import PolicyServer

Self = TypeVar("Self", bound="RealTime")


class RealTime(ABC):
    """It runs inside a `with` block, in a ROS context of its own."""

    def __init__(self, scene: PandaScene, namespace: str, cameras: list[str], policy_latency: float) -> None:
        self._plant, self._namespace, self._cameras, self._latency = Plant(scene), namespace, cameras, policy_latency
        self._shots: SimpleQueue[tuple[int, Snapshot] | None] = SimpleQueue()
        self._stopped, self._cameras_ready = threading.Event(), threading.Event()
        self._failure: Exception | None = None

    def __enter__(self: Self) -> Self:
        with ExitStack() as stack:
            # A full garbage collection stops every thread, for tenths of a second in a large process. The arm would
            # then stand, and pass for blocked. Frozen objects are left out of it.
            gc.freeze()
            stack.callback(gc.unfreeze)
            context = rclpy.Context()
            rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
            stack.callback(context.try_shutdown)
            self._driver = stack.enter_context(closing(Driver(self._plant, self._cameras, self._namespace, context)))
            self._executor = SingleThreadedExecutor(context=context)
            stack.callback(self._executor.shutdown)
            self._executor.add_node(self._driver.node)
            self.policy_url = stack.enter_context(closing(PolicyServer(self._infer, self._latency))).url
            for job in (self._film, self._step, self._listen):
                thread = threading.Thread(target=self._run, args=[job], daemon=True)
                thread.start()
                stack.callback(thread.join)
                stack.callback(self._stop)
                self._cameras_ready.wait()
            self._check()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @property
    def is_in_reflex(self) -> bool:
        return self._plant.is_in_reflex

    def knock(self) -> None:
        """Something hits the arm, hard enough for a reflex."""
        torques = self._plant.scene.data.qfrc_applied
        torques[0] = 1.5 * REFLEX_TORQUE
        while not self.is_in_reflex:
            self._check()
            time.sleep(TICK / 4)
        torques[0] = 0.0

    def recover(self) -> None:
        """What an operator does after a reflex: the error is cleared, and the controller activated."""
        self._plant.is_in_reflex = False

    @abstractmethod
    def _infer(self, request: Request) -> Vector: ...

    @abstractmethod
    def _film(self) -> None:
        """Publishes a picture for each of `_moments`."""

    def _moments(self) -> Iterator[tuple[int, Snapshot]]:
        self._cameras_ready.set()
        while shot := self._shots.get():
            yield shot

    def _check(self) -> None:
        if self._failure:
            raise RuntimeError(f"the simulator or its policy has stopped: {self._failure!r}") from self._failure

    def _run(self, job: Callable[[], None]) -> None:
        try:
            job()
        except Exception as failure:
            self._failure = failure
            self._stop()

    def _stop(self) -> None:
        self._stopped.set()
        self._cameras_ready.set()
        self._shots.put(None)

    def _step(self) -> None:
        for state in self._plant.run(self._stopped.is_set):
            self._driver.publish_state(state)
            if state.snapshot:
                self._shots.put((state.stamp, state.snapshot))

    def _listen(self) -> None:
        while not self._stopped.is_set():
            self._executor.spin_once(timeout_sec=0.2)

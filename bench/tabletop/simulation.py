"""The simulated arm, its cameras and the stand-in policy, running in real time in this process."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from queue import SimpleQueue

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from tabletop.cameras import Camera, Snapshot
from tabletop.driver import Driver
from tabletop.embodiments import Request
from tabletop.judge import Outcome
from tabletop.panda import TICK, Vector
from tabletop.plant import Plant
from tabletop.server import PolicyServer
from tabletop.stand_in import StandIn
from tabletop.video import Video


class Simulation:
    """It runs inside a `with` block, in a ROS context of its own."""

    def __init__(
        self,
        task: str,
        seed: int,
        namespace: str = "",
        wrist_camera: bool = False,
        policy_latency: float = 0.1,
        video: Path | None = None,
    ) -> None:
        self.caption = ""
        self._namespace, self._latency, self._video = namespace, policy_latency, video
        self._cameras = ["camera", "wrist_camera"] if wrist_camera else ["camera"]
        self._plant = Plant(task, seed)
        self._policy = self._stand_in(seed)
        self._policy_lock = threading.Lock()
        self._shots: SimpleQueue[tuple[int, Snapshot] | None] = SimpleQueue()
        self._stopped, self._cameras_ready = threading.Event(), threading.Event()
        self._failure: Exception | None = None

    def __enter__(self) -> "Simulation":
        with ExitStack() as stack:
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
    def instruction(self) -> str:
        return self._plant.scene.setup.instruction

    @property
    def has_demonstration(self) -> bool:
        return self._plant.scene.setup.demonstration is not None

    @property
    def outcome(self) -> Outcome:
        self._check()
        return self._plant.scene.judge.outcome

    @property
    def reason(self) -> str:
        return self._plant.scene.judge.reason

    def demonstrate(self) -> None:
        """Returns once the person's hand has left."""
        self._plant.start_demonstration()
        while self._plant.scene.is_demonstrating:
            self._check()
            time.sleep(TICK)

    def reset(self, task: str, seed: int) -> None:
        """The arm jumps home, with its fingers open. Nothing should be commanding it."""
        self._plant.reset(task, seed)
        self._policy = self._stand_in(seed)

    def _stand_in(self, seed: int) -> StandIn:
        return StandIn(self._plant.scene.model, self._plant.view, seed, self._latency)

    def _infer(self, request: Request) -> Vector:
        with self._policy_lock:
            return self._policy.infer(request)

    def _check(self) -> None:
        if self._failure:
            raise RuntimeError("the simulation has stopped") from self._failure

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

    def _film(self) -> None:
        with ExitStack() as stack:
            scene = self._plant.scene
            cameras = {name: stack.enter_context(closing(Camera(scene.model, name))) for name in self._cameras}
            video = stack.enter_context(closing(Video(self._video))) if self._video else None
            # The first picture compiles the shaders, and is slow.
            cameras["camera"].picture(Snapshot.of(scene))
            self._cameras_ready.set()
            while shot := self._shots.get():
                stamp, snapshot = shot
                pictures = {name: camera.picture(snapshot) for name, camera in cameras.items()}
                for name, picture in pictures.items():
                    self._driver.publish_picture(name, stamp, picture)
                if video:
                    video.add(pictures["camera"], self.caption)

"""The table and its policy, in real time."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from tabletop.cameras import Camera, Snapshot
from tabletop.embodiments import Request
from tabletop.follower import Policy
from tabletop.judge import Outcome
from tabletop.panda import TICK, Vector
from tabletop.real_time import RealTime
from tabletop.scene import Scene
from tabletop.stand_in import StandIn
from tabletop.things import View
from tabletop.video import Video


class Simulation(RealTime):
    def __init__(
        self,
        task: str,
        seed: int,
        namespace: str = "",
        wrist_camera: bool = False,
        policy_latency: float = 0.1,
        video: Path | None = None,
        policy_of: Callable[[int], Policy] | None = None,
    ) -> None:
        """`policy_of` gives the policy for an episode's seed. Without it, the scripted stand-in is the policy."""
        self._policy_of = policy_of or self._stand_in
        self.caption, self._video, self._scene = "", video, Scene(task, seed)
        super().__init__(self._scene, namespace, ["camera", "wrist_camera"][: 1 + wrist_camera], policy_latency)
        self._policy = self._policy_of(seed)
        self._policy_lock = threading.Lock()

    @property
    def instruction(self) -> str:
        return self._scene.setup.instruction

    @property
    def has_demonstration(self) -> bool:
        return self._scene.setup.demonstration is not None

    @property
    def outcome(self) -> Outcome:
        self._check()
        return self._scene.judge.outcome

    @property
    def reason(self) -> str:
        return self._scene.judge.reason

    @property
    def correction(self) -> str | None:
        """What the operator is to say, once the arm carries a cube."""
        return self._scene.setup.correction if self._scene.judge.is_carrying else None

    def demonstrate(self) -> None:
        """Returns once the person's hand has left."""
        with self._plant.paused():
            self._scene.start_demonstration()
        while self._scene.is_demonstrating:
            self._check()
            time.sleep(TICK)

    def reset(self, task: str, seed: int) -> None:
        """The arm jumps home, with its fingers open. Nothing should be commanding it."""
        with self._plant.resetting():
            self._scene.reset(task, seed)
        self._policy = self._policy_of(seed)

    def _stand_in(self, seed: int) -> StandIn:
        return StandIn(self._scene.model, self._view, seed, self._latency)

    def _infer(self, request: Request) -> Vector:
        with self._policy_lock:
            try:
                return self._policy.infer(request)
            except Exception as failure:
                # The episode must not pass for one that gamma has lost.
                self._failure = failure
                raise

    def _view(self) -> View:
        with self._plant.paused():
            return self._scene.view()

    def _film(self) -> None:
        with ExitStack() as stack:
            scene = self._scene
            cameras = {name: stack.enter_context(closing(Camera(scene.model, name))) for name in self._cameras}
            video = stack.enter_context(closing(Video(self._video))) if self._video else None
            # The first picture compiles the shaders, and is slow.
            cameras["camera"].picture(Snapshot.of(scene))
            for stamp, snapshot in self._moments():
                pictures = {name: camera.picture(snapshot) for name, camera in cameras.items()}
                for name, picture in pictures.items():
                    self._driver.publish_picture(name, stamp, picture)
                if video:
                    video.add(pictures["camera"], self.caption)

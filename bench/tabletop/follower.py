"""Episodes with no ROS and no real time: a crude executor, given the right subgoals by the simulator's truth."""

from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple, Protocol

import numpy as np

from tabletop.embodiments import Request, embodiment_of
from tabletop.frame import Frame
from tabletop.language import MIDDLES
from tabletop.panda import FINGER_OPEN, TICK, Vector
from tabletop.scene import Scene
from tabletop.stand_in import StandIn
from tabletop.tasks import TIME_LIMIT
from tabletop.things import Thing

# In ticks.
SUBGOAL_EVERY = 40
LAG, MAX_SPEED, MAX_ACCELERATION = 0.13, 1.2, 8.0
BLANK = np.zeros((224, 224, 3), np.uint8)
FINISHED = "all tasks completed"


class Policy(Protocol):
    def infer(self, request: Request) -> Vector: ...


class Pace(NamedTuple):
    """In ticks."""

    request_every: int = 20
    latency: int = 5


USUAL_PACE = Pace()


def request_of(scene: Scene, embodiment: str, subgoal: str) -> Request:
    state = scene.positions
    if embodiment == "droid":
        return {
            "observation/exterior_image_1_left": BLANK,
            "observation/wrist_image_left": BLANK,
            "observation/joint_position": state[:7],
            "observation/gripper_position": 1 - state[7:8] / FINGER_OPEN,
            "prompt": subgoal or scene.setup.instruction,
        }
    images = {"observation/image": BLANK, "observation/wrist_image": BLANK}
    return images | {"observation/state": state[:8], "prompt": scene.setup.instruction, "grounded_subgoal": subgoal}


def pointing_at(thing: Thing, frame: Frame) -> str:
    row, col = frame.point_of(np.array([*thing.position[:2], MIDDLES[thing.kind]]))
    return f"{thing.label} at <{row:.0f}, {col:.0f}>"


def right_subgoal(scene: Scene, frame: Frame, in_words: bool) -> str:
    def name(thing: Thing) -> str:
        if not in_words:
            return pointing_at(thing, frame)
        alike = [other.position[1] for other in things.values() if other.label == thing.label]
        rank = sorted(alike).index(thing.position[1])
        return f"{('leftmost', 'middle', 'rightmost')[rank]} {thing.label}" if len(alike) > 1 else thing.label

    things = scene.things()
    wanted = things[scene.setup.wanted]
    if wanted.kind == "cup":
        return f"lift the {name(wanted)}"
    if scene.judge.outcome != "running":
        return FINISHED
    if not scene.judge.is_carrying:
        return f"pick up the {name(wanted)}"
    if scene.judge.set_downs < scene.setup.set_downs:
        return f"put it on the {name(things['plate'])}"
    return f"put it in the {name(things['tray'])}"


def stand_in_for(scene: Scene, seed: int) -> StandIn:
    """It reads points in the camera as that stands now."""
    return StandIn(scene.model, scene.view, seed, USUAL_PACE.latency * TICK)


def follow(scene: Scene, seed: int, embodiment: str = "robomme", subgoals: bool = True) -> Iterator[None]:
    """Yields after each tick, for ever."""
    frame, subgoal = Frame(scene.model), ""
    ticks = obey(scene, stand_in_for(scene, seed), lambda: subgoal, embodiment)
    for tick in count():
        if subgoals and tick % SUBGOAL_EVERY == 0:
            subgoal = right_subgoal(scene, frame, in_words=embodiment == "droid")
        yield next(ticks)


def obey(
    scene: Scene,
    policy: Policy,
    subgoal: Callable[[], str],
    embodiment: str = "robomme",
    speed: float = 1.0,
    pace: Pace = USUAL_PACE,
    pictures: Callable[[], Request] = dict,
) -> Iterator[None]:
    """The same with anyone's subgoals and pictures. The arm plays each chunk `speed` times as fast."""
    position, velocity = scene.positions[:7], np.zeros(7)
    target, tick, row = position, 0, -1
    chunks: list[tuple[int, Vector]] = []
    while True:
        if tick % pace.request_every == 0:
            request = request_of(scene, embodiment, subgoal()) | pictures()
            chunks, rate = [*chunks[-1:], (tick, policy.infer(request))], embodiment_of(request).rate
        if arrived := [(asked, chunk) for asked, chunk in chunks if asked + pace.latency <= tick]:
            asked, chunk = arrived[-1]
            if row != (row := min(int((tick - asked) * TICK * rate * speed), len(chunk) - 1)):
                joints, gripper = chunk[row, :7], chunk[row, 7]
                target = scene.positions[:7] + 0.2 * joints if embodiment == "droid" else joints
                is_closed = gripper > 0.5 if embodiment == "droid" else gripper < 0
                scene.drive_fingers(0.0 if is_closed else FINGER_OPEN)
        wish = _limited((target - position) / LAG, MAX_SPEED * speed)
        velocity = velocity + _limited(wish - velocity, MAX_ACCELERATION * max(speed, 1.0) * TICK)
        position = position + velocity * TICK
        scene.drive_arm(position, velocity)
        scene.tick()
        tick += 1
        yield


def _limited(values: Vector, limit: float) -> Vector:
    return values / max(1.0, float(np.abs(values).max()) / limit)


def play(scene: Scene, seed: int, embodiment: str = "robomme", subgoals: bool = True) -> Iterator[None]:
    """Yields after each tick of the demonstration and the task, until it is decided or its time is up."""
    scene.start_demonstration()
    while scene.is_demonstrating:
        scene.tick()
        yield
    ticks = follow(scene, seed, embodiment, subgoals)
    while scene.data.time < TIME_LIMIT:
        yield next(ticks)
        if scene.judge.outcome != "running":
            break
    # Long enough for a watcher to see how it ended.
    for _ in range(round(2.4 / TICK)):
        yield next(ticks)

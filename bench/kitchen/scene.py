"""One episode's physics, and what has truly happened in it."""

import mujoco
import numpy as np

from kitchen.chains import empty_drawer
from kitchen.model import CAN_HEIGHT, CAN_RADIUS, DOOR, DRAWERS, FLOOR, Joint, build_model
from tabletop.panda import PandaScene, Vector

# Each row is scattered as one, as the hand needs the room between the cupboard and the cubby.
PLACES = [{"chest": (0.48, -0.34)}, {"cupboard": (0.26, 0.35), "cubby": (0.655, 0.28)}, {"plate": (0.63, 0.04)}]
CAN_PLACE = (0.47, 0.02)
# In metres, along each of the table's axes. Seed 0 is the day of the calibration; on others the camera has been nudged.
SCATTER, CAMERA_DRIFT = 0.02, 0.03
JOINTS = {"the door": DOOR} | {f"the {colour} drawer": joint for colour, joint in DRAWERS.items()}


def joint_of(sentence: str) -> Joint | None:
    return next((joint for joint in JOINTS.values() if joint.name in sentence.split()), None)


class Scene(PandaScene):
    def __init__(self, seed: int) -> None:
        super().__init__(build_model())
        self.seed = seed
        self._calibrated_camera = self.model.camera("camera").pos.copy()
        self.reset([])

    def reset(self, done: list[str]) -> None:
        """As an operator would leave it, after these steps."""
        rng = np.random.default_rng(self.seed)
        self.start_at_home()
        for row, scatter in zip(PLACES, rng.uniform(-SCATTER, SCATTER, (len(PLACES), 2)), strict=True):
            for body, place in row.items():
                self.data.mocap_pos[self.model.body(body).mocapid[0], :2] = place + scatter
        self.data.joint("can").qpos[:3] = [*(CAN_PLACE + rng.uniform(-SCATTER, SCATTER, 2)), CAN_HEIGHT / 2]
        drift = rng.uniform(-CAMERA_DRIFT, CAMERA_DRIFT, 2) * (self.seed != 0)
        self.model.camera("camera").pos[:] = self._calibrated_camera + np.array([*drift, 0.0])
        mujoco.mj_forward(self.model, self.data)
        full = next(colour for colour in DRAWERS if colour != empty_drawer(self.seed))
        self.data.joint("sponge").qpos[:3] = self.data.body(full).xpos + np.array([-0.055, -0.06, 0.018])
        for sentence in done:
            self._as_after(sentence)
            mujoco.mj_forward(self.model, self.data)
        self.history: list[str] = []
        self._state = self._look({})

    def tick(self) -> None:
        super().tick()
        state = self._look(self._state)
        self.history += [f"{thing} is {how}" for thing, how in state.items() if self._state.get(thing) != how]
        self._state = state

    def spots(self) -> dict[str, Vector]:
        """Where the can's middle is as it stands in each place."""
        spots = {"on the plate": self.data.body("plate").xpos, "in the cubby": self.data.body("cubby").xpos}
        spots |= {f"in the {it} drawer": self.data.body(it).xpos + np.array([0, -0.07, 0.002]) for it in DRAWERS}
        return {name: place + np.array([0, 0, FLOOR + CAN_HEIGHT / 2]) for name, place in spots.items()}

    def spot_for(self, sentence: str) -> Vector:
        widest = max(DRAWERS, key=lambda it: self.data.joint(it).qpos[0])
        word = widest if "drawer" in sentence else "plate" if "plate" in sentence else "cubby"
        return next(place for name, place in self.spots().items() if word in name)

    def _as_after(self, sentence: str) -> None:
        if sentence.startswith("put"):
            self.data.joint("can").qpos[:3] = self.spot_for(sentence)
        elif joint := joint_of(sentence):
            shift = joint.open * sentence.startswith("open") - self.data.joint(joint.name).qpos[0]
            self.data.joint(joint.name).qpos[0] += shift
            for loose in (self.data.joint(it).qpos for it in ("can", "sponge") if joint != DOOR):
                across, along, _ = loose[:3] - self.data.body(joint.name).xpos
                loose[1] += shift * (abs(across) < 0.08 and along < 0)

    def _look(self, last: dict[str, str]) -> dict[str, str]:
        state = dict(last)
        for name, joint in JOINTS.items():
            share = self.data.joint(joint.name).qpos[0] / joint.open
            if not 0.15 < share < 0.8:
                state[name] = "open" if share > 0.5 else "closed"
        can = self.data.body("can")
        height, is_let_go = can.xpos[2] - CAN_HEIGHT / 2, self.data.qpos[7] > CAN_RADIUS + 0.004
        if can.xmat[8] < 0.7:
            state["the can"] = "tipped over"
        elif height > 0.04 and not is_let_go:
            state["the can"] = "lifted"
        elif height < 0.012 and is_let_go:
            near = (name for name, spot in self.spots().items() if np.abs(can.xpos - spot).max() < 0.05)
            state["the can"] = next(near, "on the table")
        return state

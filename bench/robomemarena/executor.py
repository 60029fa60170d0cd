"""From subgoals to the benchmark's actions, one a step, through any policy."""

from collections import deque
from collections.abc import Callable
from contextlib import ExitStack

import numpy as np
import PIL.Image
from websockets.sync.client import connect

from robomemarena.senses import FRONT, WRIST, Senses
from tabletop.panda import Vector
from tabletop.server import pack, unpack

# The benchmark's own.
SIDE, REPLAN_STEPS = 256, 5
# In seconds. A server's first answer includes compiling the model.
PATIENCE = 300

Policy = Callable[[Senses, str], Vector]


def openpi_policy(url: str, stack: ExitStack) -> Policy:
    """It sends what the benchmark's reference policy is sent."""
    connection = stack.enter_context(connect(url, compression=None, max_size=None, ping_interval=None))
    connection.recv(PATIENCE)

    def infer(senses: Senses, words: str) -> Vector:
        front, wrist = (
            np.asarray(PIL.Image.fromarray(senses.picture(it)).resize((SIDE, SIDE))) for it in (FRONT, WRIST)
        )
        # As robosuite does, it keeps the quaternion's sign, and so goes past half a turn.
        axis, cosine = senses.orientation[:3], np.clip(senses.orientation[3], -1, 1)
        turn = axis * 2 * np.arccos(cosine) / max(float(np.linalg.norm(axis)), 1e-9)
        state = np.concatenate([senses.hand, turn, senses.fingers])
        pictures = {"observation/image": front, "observation/wrist_image": wrist}
        connection.send(pack(pictures | {"observation/state": state, "prompt": words}))
        reply = connection.recv(PATIENCE)
        if isinstance(reply, str):
            raise RuntimeError(f"the policy server failed: {reply}")
        return np.asarray(unpack(reply)["actions"])

    return infer


class Executor:
    def __init__(self, policy: Policy) -> None:
        self._policy, self._words = policy, ""
        self._chunk: deque[Vector] = deque()
        self._gripper = -1.0

    def action(self, senses: Senses, words: str | None) -> Vector:
        """With no subgoal the hand stays, and keeps what it holds."""
        if not words:
            self._chunk.clear()
            return np.array([0.0] * 6 + [self._gripper])
        if words != self._words or not self._chunk:
            chunk = self._policy(senses, words)
            if chunk.ndim != 2 or chunk.shape[1] != 7 or not chunk.size or not np.isfinite(chunk).all():
                raise RuntimeError(f"the policy must give rows of 7 finite numbers, and gave {chunk.shape}")
            self._words, self._chunk = words, deque(chunk[:REPLAN_STEPS])
        self._gripper = float(self._chunk[0][6])
        return self._chunk.popleft()

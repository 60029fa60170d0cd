"""GAMMA and Baton on RoboMemArena, at its commit 9833a7d, with robosuite 1.4.1 and MuJoCo 3.2.3.

The memory stage gets the instruction, the fixed camera, and the hand's pose and fingers. Baton also gets that camera's
depth, the wrist camera and the joints, and uses robosuite's joint controller. Neither gets an object's pose.

The *own* scoring calls the checkout's predicates. The *strict* one has the same stages, and differs so:

- A task is won if every stage is reached in order, and what was placed or closed still is at the end. The own scoring
  looks the goal up among bodies, so that 20 tasks can never be won.
- An item must be inside its place, at rest and free of the fingers, and not only near it.
- A pour is a held item that leans by 45° for 10 steps within 12 cm of its target, and comes upright. A third loses.
- The microwave's door must be past 1 rad or within 0.1, and a closed drawer within 2 cm, and not 8.
- The stages follow the drawer that holds the object, and not always the top one.
- Task 2 has task 3's scene, and gets its instruction. In tasks 11 and 22 the instruction decides.

A seed on which items fall by themselves, as in tasks 19 and 21, is not scored.

The pack's sentences are regular, where the benchmark's labels vary from task to task. For a policy that was trained on
those labels, edit each sentence's `text`.
"""

import os
import sys
from pathlib import Path

# Without a GPU. With one, set this to `egl`.
os.environ.setdefault("MUJOCO_GL", "osmesa")
# For the client of `gamma serve`.
sys.path.append(str(Path(__file__).parents[1] / "robomme"))

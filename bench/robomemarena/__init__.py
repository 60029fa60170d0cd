"""GAMMA and Baton on RoboMemArena. docs/robomemarena.md says how to run it."""

import os
import sys
from pathlib import Path

# Without a GPU. With one, set this to `egl`.
os.environ.setdefault("MUJOCO_GL", "osmesa")
# For the client of `gamma serve`.
sys.path.append(str(Path(__file__).parents[1] / "robomme"))

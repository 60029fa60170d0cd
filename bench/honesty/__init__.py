"""Whether gamma is right, or says that it does not know, on a disturbed table. docs/benchmarks.md has the method."""

import importlib
import sys
from pathlib import Path

# It chooses the renderer, which must happen before mujoco is imported.
importlib.import_module("tabletop")
# For the launcher of `gamma serve`.
sys.path.append(str(Path(__file__).parents[1] / "robomme"))

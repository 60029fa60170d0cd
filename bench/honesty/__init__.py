"""Whether gamma is right, or says that it does not know, on a disturbed table.

The camera gives JPEG frames of 256x144, with Gaussian noise of 2 grey levels. The table is plain. A stand-in for the
operator answers each doubt truthfully, and confirms no step. `score.py` says what is counted. The disturbances are:

- Camera knock: it turns by up to 7° (40 px) and shifts by up to 1 cm on each axis, and stays so.
- Camera wobble: it swings by up to 4.5° and back, one to four times.
- Lost frames: none arrives for 0.3 to 2.5 s, or 20 to 60% are lost for 3 to 8 s.
- Frozen frames: the same bytes arrive for 0.3 to 2.5 s.
- An occluder, painted over the picture, crosses it in 0.8 to 3 s or stays for 2 to 5 s.
- False box: the likeness of a cube or cup is painted in two to four times, for up to 0.4 s each. That is just under the
  0.45 s after which gamma believes a new object.
- Slow or fast motion: the person moves at 0.4 to 0.6 or 2 to 4 times the usual speed, and the arm at 0.2 to 0.4 or 1.5
  to 2.5.
- A person pushes the cube off the plate or tray, about a second after it was put there.
- A person slides a cube, a cup or the plate by 7 to 16 cm as the execution begins.
- The policy lifts another cube or cup. If gamma still asks for the right one, it puts that back.
- After the shuffle a board hides two cups, and their cubes change places, with or without a hand in view.
"""

import importlib
import sys
from pathlib import Path

# It chooses the renderer, which must happen before mujoco is imported.
importlib.import_module("tabletop")
# For the launcher of `gamma serve`.
sys.path.append(str(Path(__file__).parents[1] / "robomme"))

"""A simulated Panda at a table, with a stand-in for its policy."""

import os

# Read as mujoco is imported. One rendering thread leaves the other cores to the graph.
os.environ.setdefault("MUJOCO_GL", "osmesa")
os.environ.setdefault("LP_NUM_THREADS", "0")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

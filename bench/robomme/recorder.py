"""Records an episode that the planner plays on the oracle's subgoals, with the simulator's labels."""

from collections import defaultdict
from contextlib import closing
from typing import Any

import numpy as np

import planner
from recordings import Recording
from simulation import Simulation

STATE = {"joints": "joint_state_list", "fingers": "gripper_state_list", "hand": "eef_state_list"}


def record(task: str, split: str, index: int) -> Recording:
    shots, names, state = {}, {}, defaultdict(list)
    subgoals: dict[tuple[int, str], dict[str, Any]] = {}

    def shoot(simulation: Simulation) -> None:
        shots[simulation.steps] = simulation.front(), simulation.mask()
        for name, part in simulation.parts().items():
            names[getattr(part._objs[0], "entity", part._objs[0]).per_scene_id] = name

    def watch(simulation: Simulation) -> None:
        for key, source in STATE.items():
            state[key].append(np.array(simulation.observation[source], np.float32))
        # The index tells two equal sentences in a row apart.
        subgoal = {"step": simulation.steps, "text": simulation.oracle}
        subgoals.setdefault((simulation.world.current_task_index, simulation.oracle), subgoal)
        if simulation.has_frame:
            shoot(simulation)

    simulation = Simulation(task, split, index, True, watch)
    with closing(simulation.env):
        simulation.demonstrate()
        shoot(simulation)
        planner.follow_oracle(simulation)
    frames, masks = (np.stack(part) for part in zip(*shots.values(), strict=True))
    description = {
        "task": task,
        "split": split,
        "episode": index,
        "difficulty": simulation.difficulty,
        "status": simulation.status,
        "instructions": simulation.instructions,
        "execution_start": simulation.execution_start,
        "subgoals": list(subgoals.values()),
        "intrinsic": simulation.info["front_camera_intrinsic"].tolist(),
        "world_to_camera": simulation.observation["front_camera_extrinsic_list"].tolist(),
        "mask_names": {str(mask_id): name for mask_id, name in names.items()},
    }
    return Recording(description, {"frame_steps": list(shots)} | state, frames, masks)

"""The real lerobot's side of the benchmark. It runs in a Python that has lerobot, and imports nothing of gamma's.

    peer.py write FOLDER   makes a data set of the frames on standard input
    peer.py read FOLDER    prints each episode's subtasks, as lerobot's own interface gives them

The input is a JSON line with the data set's settings. Each frame is then a JSON line and its RGB bytes, and an empty
line ends an episode.
"""

import json
import sys
from collections import defaultdict
from typing import Any

import numpy as np
from lerobot.datasets.lerobot_dataset import LeRobotDataset

REPOSITORY = "local/table"
CAMERA = "observation.images.front"


def write(folder: str) -> None:
    stream = sys.stdin.buffer
    settings = json.loads(stream.readline())
    shape, joints = tuple(settings["shape"]), settings["joints"]
    features = {
        CAMERA: {"dtype": settings["dtype"], "shape": shape, "names": ["height", "width", "channels"]},
        "observation.state": {"dtype": "float32", "shape": (len(joints),), "names": joints},
    }
    data_set = LeRobotDataset.create(REPOSITORY, settings["fps"], features=features, root=folder, robot_type="panda")
    while line := stream.readline():
        if not line.strip():
            data_set.save_episode()
            continue
        frame = json.loads(line)
        picture = np.frombuffer(stream.read(int(np.prod(shape))), np.uint8).reshape(shape)
        state = np.array(frame["state"], np.float32)
        data_set.add_frame({CAMERA: picture, "observation.state": state, "task": frame["task"]})
    data_set.finalize()


def subtask_of(item: dict[str, Any]) -> str:
    if "language_persistent" not in item:
        return str(item["subtask"])
    # lerobot has this from 0.6.
    from lerobot.datasets.language_render import active_at

    return str(active_at(float(item["timestamp"]), persistent=item["language_persistent"], style="subtask")["content"])


def read(folder: str) -> None:
    data_set = LeRobotDataset(REPOSITORY, root=folder, video_backend="pyav")
    episodes: dict[int, dict[str, Any]] = defaultdict(lambda: {"changes": []})
    for number in range(len(data_set)):
        item = data_set[number]
        episode, subtask = episodes[int(item["episode_index"])], subtask_of(item)
        episode["succeeded"] = bool(item["gamma.succeeded"])
        if not episode["changes"] or episode["changes"][-1]["words"] != subtask:
            change = {"time": float(item["timestamp"]), "words": subtask, "subgoal": item["gamma.subgoal"]}
            episode["changes"].append(change)
    print(json.dumps(list(episodes.values())))


if __name__ == "__main__":
    {"write": write, "read": read}[sys.argv[1]](sys.argv[2])

"""Drive the simulated table through the gamma_client package and a running `gamma serve --pack tabletop`.

    python3 -m tabletop.client_loop --port PORT [--seeds FIRST LAST] [--rate HZ] [--words]

gamma gets the camera alone. The policy is the scripted stand-in. It prints one JSON object.
"""

import argparse
import json
from collections import Counter
from contextlib import closing
from itertools import count

import gamma_client
from tabletop.cameras import Camera, Snapshot
from tabletop.follower import obey, stand_in_for
from tabletop.panda import TICK
from tabletop.scene import Scene

# The stand-in stays where it is on words that it does not know.
STAY = "stay"


def play(client: gamma_client.Client, scene: Scene, camera: Camera, seed: int, rate: float, in_words: bool) -> bool:
    """Whether gamma has called it finished. Every episode ends, as each step has a budget."""
    scene.reset("repeat", seed)
    prompt = STAY
    arm = obey(scene, stand_in_for(scene, seed), lambda: prompt, "droid" if in_words else "robomme")
    with client.episode(scene.setup.instruction, rate=rate) as episode:
        for step in count(1):
            advice = episode.step(camera.picture(Snapshot.of(scene)))
            if advice.is_over:
                break
            prompt = (advice.words if in_words else advice.subgoal) or STAY
            while scene.data.time < step / rate - TICK / 2:
                next(arm)
        episode.mark(scene.judge.outcome == "won")
    return advice.finished


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--seeds", type=int, nargs=2, default=[0, 0], metavar=("FIRST", "LAST"))
    parser.add_argument("--rate", type=float, default=30.0, help="control steps a second")
    parser.add_argument("--words", action="store_true", help="tell the stand-in no points")
    args = parser.parse_args()
    client, scene, counts = gamma_client.Client(port=args.port), Scene("repeat", 0), Counter[str]()
    with closing(Camera(scene.model)) as camera:
        for seed in range(args.seeds[0], args.seeds[1] + 1):
            is_finished = play(client, scene, camera, seed, args.rate, args.words)
            is_won = scene.judge.outcome == "won"
            counts.update(episodes=1, won=int(is_won and is_finished), false_completions=int(is_finished > is_won))
    print(json.dumps({**counts, "client": gamma_client.__file__}))


if __name__ == "__main__":
    main()

"""Films episodes into a data set, through the real lerobot."""

import json
import os
import subprocess
from collections.abc import Iterable
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any

from labelling.episodes import Mistake, Teleoperator
from tabletop.cameras import Camera, Snapshot
from tabletop.film import drawn_boxes, marks_of
from tabletop.frame import HEIGHT, WIDTH
from tabletop.panda import ARM_JOINTS, FINGER_JOINTS, TICK
from tabletop.scene import Scene

PEER = Path(__file__).with_name("peer.py")
# The peer has libraries of its own, and asks no hub.
PEERS_ENVIRONMENT = {"PATH": os.environ["PATH"], "HOME": str(Path.home()), "HF_HUB_OFFLINE": "1"}

# What the simulator knows of an episode. Only the score, and the marks for `gamma teach`, read it.
Truth = dict[str, Any]


def record(
    python: Path,
    folder: Path,
    episodes: Iterable[tuple[int, Mistake]],
    fps: int = 30,
    dtype: str = "video",
) -> list[Truth]:
    """Each episode is a seed and a mistake. lerobot's own output goes to a .log file beside the folder."""
    settings = {"fps": fps, "shape": [HEIGHT, WIDTH, 3], "joints": ARM_JOINTS + FINGER_JOINTS, "dtype": dtype}
    scene, log = Scene("repeat", 0), folder.with_suffix(".log")
    command: list[Path | str] = [python, PEER, "write", folder]
    with (
        log.open("w") as said,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=said, stderr=said, env=PEERS_ENVIRONMENT) as peer,
        closing(Camera(scene.model)) as camera,
    ):
        assert peer.stdin
        peer.stdin.write(f"{json.dumps(settings)}\n".encode())
        truths = [_film(scene, camera, seed, mistake, fps, peer.stdin) for seed, mistake in episodes]
    if peer.returncode:
        raise SystemExit(f"lerobot could not write the data set; see {log}")
    return truths


def _film(scene: Scene, camera: Camera, seed: int, mistake: Mistake, fps: int, peer: IO[bytes]) -> Truth:
    scene.reset("repeat", seed)
    teleoperator, frames, marks = Teleoperator(scene, seed, mistake), 0, []
    for _ in teleoperator.play():
        if scene.data.time + TICK / 2 < frames / fps:
            continue
        frame = {"state": scene.positions.tolist(), "task": scene.setup.instruction}
        peer.write(f"{json.dumps(frame)}\n".encode() + camera.picture(Snapshot.of(scene)).tobytes())
        if frames == 0:
            marks = marks_of(drawn_boxes(scene, camera.mask()))
        frames += 1
    peer.write(b"\n")
    return {
        "mistake": mistake.value,
        "succeeded": scene.judge.outcome == "won",
        "seconds": frames / fps,
        "boundaries": [asdict(boundary) for boundary in teleoperator.boundaries],
        "marks": marks,
    }

"""An episode in the live graph while nodes are killed and respawned, and what is then left of it."""

import json
import random
import sqlite3
import threading
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gamma_ros.msg import Bank, Episode, Health

from . import episodes
from .client import RELIABLE, Client, result_of
from .graph import DEAF, Graph, wait_for
from .records import audit

RESUMING = ["writer", "harness", "bank", "reasoner", "recorder", "monitor", "executor"]
ENDING = ["grounding", "conductor"]


def stored_lines(bank_file: Path, episode: str) -> list[tuple[str, str]]:
    """The hash and the text of each."""
    with closing(sqlite3.connect(bank_file)) as database:
        query = "SELECT hash, entry FROM lines WHERE episode = ? ORDER BY line_index"
        return [(digest, json.loads(entry)["text"]) for digest, entry in database.execute(query, [episode])]


@dataclass
class Aftermath:
    episode: Any
    # What the client of the goal was told.
    answer: Any
    kills: int
    # Published, and not in the same place on disk.
    lost_lines: int
    stored: list[str]
    audit: dict[str, Any]


class Saboteur:
    def __init__(self, graph: Graph, client: Client, seed: int) -> None:
        self.graph, self.client, self.rng = graph, client, random.Random(seed)
        self.banks, self.episodes = client.listen(Bank, "gamma/bank"), client.listen(Episode, "gamma/episode")
        self.beats = client.listen(Health, "gamma/health", RELIABLE)
        self.deaf_nodes = 0

    def respawn(self, name: str) -> None:
        """Returns once the new process is heard."""
        known = {beat.instance for beat in self.beats}
        self.graph.kill(name)
        self.graph.start(name)

        def is_heard() -> bool:
            self.respawn_the_deaf()
            return any(it.node == name and it.instance not in known for it in self.beats[-40:])

        wait_for(is_heard, name)

    def respawn_the_deaf(self) -> None:
        """As the launch files do."""
        for name in [name for name, process in self.graph.processes.items() if process.poll() == DEAF]:
            self.deaf_nodes += 1
            self.graph.start(name)

    def run(self, recording: episodes.Episode, victims: Sequence[str], rate: float = 1) -> Aftermath:
        """A victim is spared if the episode is over by its turn."""
        wait_for(lambda: set(self.graph.processes) <= {beat.node for beat in self.beats}, "every node")
        self.banks.clear()
        self.episodes.clear()
        answer = self.client.begin(recording).get_result_async()
        name = wait_for(lambda: next((it.id for it in self.episodes if it.outcome == it.OUTCOME_RUNNING), ""), "an id")

        def ended() -> Any:
            self.respawn_the_deaf()
            return next((it for it in self.episodes if it.id == name and it.outcome != it.OUTCOME_RUNNING), None)

        player, kills = threading.Thread(target=self.client.play, args=[recording.records, rate]), 0
        player.start()
        wait_for(lambda: self.banks, "the first tick")
        for victim in victims:
            time.sleep(self.rng.uniform(0.1, 1.0))
            if not ended():
                self.respawn(victim)
                kills += 1
        while player.is_alive():
            self.respawn_the_deaf()
            player.join(0.5)
        episode, bag = wait_for(ended, "the episode's end"), self.graph.bag_folder / name
        wait_for((bag / "metadata.yaml").exists, "the bag's end")

        stored = stored_lines(self.graph.bank_file, name)
        places = set(enumerate(digest for digest, _ in stored))
        published = {
            (at, line.hash) for it in self.banks if it.tick.episode == name for at, line in enumerate(it.lines)
        }
        texts = [text for _, text in stored]
        return Aftermath(episode, result_of(answer), kills, len(published - places), texts, audit(bag))

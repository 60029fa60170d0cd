"""Benchmarks of the live graph under faults, and over time."""

import os
import random
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import closing
from itertools import cycle
from pathlib import Path

import numpy as np
from gamma_ros.msg import Episode

from rig.client import Client, live
from rig.episodes import shuffled_recordings
from rig.faults import ENDING, RESUMING, Aftermath, Saboteur
from rig.graph import NODES, Graph
from tabletop.server import PolicyServer

KILLS = 100
AGENTS = ["writer", "harness", "bank", "reasoner"]
# A recording's last window closes only by a time-out.
RELAXED = {"state_timeout": 3, "frame_timeout": 3}


def replayed_banks(scratch: Path) -> dict[str, list[str]]:
    replays = {it.instruction: it.replay(scratch / f"input_{at}") for at, it in enumerate(shuffled_recordings())}
    return {instruction: [line for tick in ticks for line in tick["wrote"]] for instruction, ticks in replays.items()}


def tally(after: Aftermath, replayed: list[str], resumes: bool) -> Counter[str]:
    print(f"{after.kills} kills: {after.episode.reason}", file=sys.stderr, flush=True)
    is_completed = after.episode.outcome == Episode.OUTCOME_COMPLETED
    is_equal = after.stored == (replayed if is_completed else replayed[: len(after.stored)])
    return Counter(
        episodes=1,
        kills=after.kills,
        lost_lines=after.lost_lines,
        episodes_not_resumed=int(resumes and not is_completed),
        banks_unlike_the_replay=int(not is_equal),
        answers_unlike_the_episode=int(after.answer.result.episode.outcome != after.episode.outcome),
        bags_not_verified=int(bool(after.audit["divergence"] or after.audit["warning"])),
    )


def kills(scratch: Path) -> dict[str, float]:
    """Random delays widen each tick, so that kills land in it. An episode or a client that hangs stops the run."""
    replayed, totals, recordings = replayed_banks(scratch), Counter[str](), cycle(shuffled_recordings())
    resuming, ending = cycle(random.sample(RESUMING, len(RESUMING))), cycle([[], [ENDING[0]], [], [ENDING[1]]])
    with closing(PolicyServer(lambda _: np.zeros((1, 8)), 0)) as server:
        settings = {"jitter": 0.1, "robot": "panda", "policy_url": server.url, **RELAXED}
        with live(scratch, **settings) as (graph, client):
            graph.start("executor")
            saboteur = Saboteur(graph, client, random.getrandbits(32))
            while totals["kills"] < KILLS:
                recording, last = next(recordings), next(ending)
                victims = [next(resuming) for _ in range(4 if last else 10)] + last
                totals.update(tally(saboteur.run(recording, victims), replayed[recording.instruction], not last))
    return dict(totals, deaf_nodes=saboteur.deaf_nodes)


def hosts(scratch: Path) -> dict[str, float]:
    """The agents on a second host, behind a link that loses 5% of its packets each way and is cut once for 3 s.

    Both hosts are network namespaces with no other link, so DDS runs as it does by default, but for shared memory.
    """
    if "GAMMA_BENCH_IS_ISOLATED" not in os.environ:
        environment = os.environ | {"GAMMA_BENCH_IS_ISOLATED": "1", "FASTDDS_BUILTIN_TRANSPORTS": "UDPv4"}
        del environment["FASTRTPS_DEFAULT_PROFILES_FILE"]
        sys.exit(subprocess.run(["unshare", "-rn", sys.executable, *sys.argv], env=environment, check=False).returncode)

    def run(script: str, *within: str) -> None:
        subprocess.run([*within, "sh", "-ec", script], check=True)

    replayed, totals = replayed_banks(scratch), Counter[str]()
    with subprocess.Popen(
        ["unshare", "-n", "sh", "-c", "echo; cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as host:
        assert host.stdout
        host.stdout.readline()
        there = ["nsenter", "-n", "-t", str(host.pid)]
        run(f"ip link add name near type veth peer name far netns {host.pid}")
        for link, number, within in [("near", 1, []), ("far", 2, there)]:
            address = f"ip addr add 10.77.0.{number}/24 dev {link}"
            run(f"{address}; ip link set lo up; ip link set dev {link} up; ip route add default dev {link}", *within)
            chain = "nft add table inet t; nft add chain inet t in '{ type filter hook prerouting priority -450; }'"
            loss = f"nft add rule inet t in iifname {link} numgen random mod 100 lt 5 drop"
            cut = "nft add set inet t cut '{ type ifname; }'; nft add rule inet t in iifname @cut drop"
            run(f"{chain}; {cut}; {loss}", *within)

        def partition() -> None:
            for verb in ("add", "delete"):
                run(f"nft {verb} element inet t cut '{{ near }}'")
                run(f"nft {verb} element inet t cut '{{ far }}'", *there)
                time.sleep(3)

        with Graph(scratch, **RELAXED) as graph, Client(graph.namespace) as client:
            for name in NODES:
                graph.start(name, within=there if name in AGENTS else [])
            client.await_nodes()
            saboteur = Saboteur(graph, client, 0)
            for recording in shuffled_recordings():
                (timer := threading.Timer(random.uniform(3, 6), partition)).start()
                after = saboteur.run(recording, [])
                timer.join()
                totals.update(tally(after, replayed[recording.instruction], resumes=True))
                totals.update(holds_reported=int(any("waiting for the" in it["what"] for it in after.audit["notes"])))
    return dict(totals)


def soak(scratch: Path) -> dict[str, float]:
    """The resident memory of all eight nodes, between episodes that follow each other in real time for an hour."""
    figures: dict[str, float] = {}
    with live(scratch, **RELAXED) as (graph, client):
        began, recordings, marks, episodes = time.monotonic(), cycle(shuffled_recordings()), [10, 20, 30, 40, 50, 60], 0
        while marks:
            episodes += client.run(next(recordings), rate=1).result.episode.outcome == Episode.OUTCOME_COMPLETED
            if time.monotonic() > began + 60 * marks[0]:
                sizes = {name: resident_mb(process.pid) for name, process in graph.processes.items()}
                print(marks[0], "minutes:", sizes, file=sys.stderr, flush=True)
                figures[f"mb_at_{marks.pop(0)}_min"] = sum(sizes.values())
    return figures | {"completed_episodes": episodes}


def resident_mb(pid: int) -> float:
    """Without libraries' pages, and the shared memory that DDS goes round."""
    status = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) for line in status if line.startswith(("RssAnon", "VmSwap"))) / 1000

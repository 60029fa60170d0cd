"""The kitchen under the whole graph, with Baton between the conductor and the executor."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from kitchen.simulation import Simulation
from rig.client import Client
from rig.graph import NODES, Graph
from tabletop.stage import PARAMETERS

ALL_NODES = [*NODES, "baton", "executor"]


@contextmanager
def stage(
    folder: Path, seed: int, silent: Iterable[str] = (), **parameters: object
) -> Iterator[tuple[Simulation, Graph, Client]]:
    with ExitStack() as stack:
        namespace = Graph.new_namespace()
        simulation = stack.enter_context(Simulation(seed, namespace, silent))
        ours = {"pack": "kitchen", "embodiment": "robomme", "policy_url": simulation.policy_url, "baton": True}
        graph = stack.enter_context(Graph(folder, namespace, **PARAMETERS | ours | parameters))
        for name in ALL_NODES:
            graph.start(name)
        client = stack.enter_context(Client(namespace))
        client.await_nodes(ALL_NODES)
        yield simulation, graph, client

import os
import re
from functools import cache
from types import SimpleNamespace

import pytest

from rig.arm import driven
from rig.client import live
from rig.episodes import ROOT, gamma, recording
from rig.records import record

# Each worker has a DDS domain of its own, apart from any graph of the user's.
os.environ["ROS_DOMAIN_ID"] = str(60 + int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]))

# The workers have a core each.
os.environ["OMP_NUM_THREADS"] = "1"

# No test may depend on how fast the machine is.
UNHURRIED = {"state_timeout": 3, "frame_timeout": 3, "stale_after": 600, "node_timeout": 60, "max_backlog": 100}
UNHURRIED_ARM = {
    "state_max_age": 1,
    "camera_max_age": 1.5,
    "subgoal_max_ticks": 4,
    "chunk_max_age": 5,
    "startup_timeout": 60,
}


@pytest.fixture(scope="session")
def demo():
    return recording("demo")


@pytest.fixture(scope="session")
def demo_ticks(demo, tmp_path_factory):
    return demo.replay(tmp_path_factory.mktemp("plain") / "bag")


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    """gamma's own record of a bundled recording. No test may change it."""
    return cache(lambda name: record(recording(name), tmp_path_factory.mktemp("records") / name))


@pytest.fixture
def start_graph(tmp_path):
    return lambda **parameters: live(tmp_path, **UNHURRIED | parameters)


@pytest.fixture
def start_arm(tmp_path):
    return lambda policy, **parameters: driven(tmp_path, policy, **UNHURRIED | UNHURRIED_ARM | parameters)


@pytest.fixture
def cups_pack(tmp_path):
    """The pack that docs/packs.md has its reader make."""
    assert gamma("pack", "new", tmp_path / "cups").returncode == 0
    for name, text in re.findall(r"`(cups/\S+)`:\n\n```\w+\n(.*?)```", (ROOT / "docs/packs.md").read_text(), re.S):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path / "cups"


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """Small checkpoints with random weights, and pictures to show them."""
    import torch

    from models import checkpoints, parity

    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("small")
    qwen = checkpoints.write_qwen(folder / "qwen")
    return SimpleNamespace(
        sam3=checkpoints.write_sam3(folder / "sam3"),
        qwen=qwen,
        adapters=[checkpoints.write_adapter(folder / role, qwen) for role in ("writer", "reasoner")],
        pictures=parity.write_pictures(folder),
    )

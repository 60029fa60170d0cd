"""`scripts/layers.py` finds what it is there to find. `scripts/test` runs it on the code as it stands."""

import shutil
import subprocess
import sys

import pytest

from rig.episodes import ROOT


def check(src):
    run = subprocess.run([sys.executable, ROOT / "scripts/layers.py", src], capture_output=True, text=True)
    assert run.returncode == bool(run.stdout), run.stderr
    return run.stdout


@pytest.mark.parametrize(
    ("file", "line", "fault"),
    [
        ("world/geometry.rs", "use crate::{stamp::Stamp, window::{self, Track}};", "geometry -> "),
        ("world/stamp.rs", "fn gap() -> u32 { crate::perception::LONGEST_GAP }", "stamp"),
        # By a name that the crate's root passes on.
        ("bank/beliefs.rs", "use crate::Bank as Lines;", "bank -> beliefs -> bank"),
        ("world/perception/series.rs", "use super::Heading;", "perception -> perception::series -> perception"),
        ("nodes/ros/node.rs", "use crate::board::Board;", "in nodes, modules import each other in a circle"),
        ("storage/Cargo.toml", "gamma-arm.workspace = true", "storage depends on arm"),
        ("bank/Cargo.toml", "gamma-tasks.workspace = true", "bank depends on tasks"),
    ],
)
def test_a_circle_or_a_dependency_on_a_later_layer_is_found(tmp_path, file, line, fault):
    src = shutil.copytree(ROOT / "src", tmp_path / "src")
    text = (src / file).read_text()
    (src / file).write_text(f"// {line}\n{text}")
    assert check(src) == ""
    (src / file).write_text(f"{line}\n{text}")
    assert fault in check(src)

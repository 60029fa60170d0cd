"""`gamma pack of`, by which replay.launch.py chooses its pack."""

import pytest

from rig.episodes import ROOT, assert_refused, gamma
from rig.records import Run
from rig.runs import RELEASE


def test_a_run_names_its_pack(recorded):
    assert gamma("pack", "of", recorded("repick")).stdout == f"{ROOT}/config/packs/robomme\n"


def test_another_installations_bundled_pack_is_found_by_its_name(tmp_path, recorded):
    run = Run.read(recorded("repick"))
    (harness,) = [setup for setup in run.on("setup") if setup.node == "harness"]
    (pack,) = [parameter for parameter in harness.parameters if parameter.name == "pack"]
    pack.value = f"{tmp_path}/share/gamma_ros/config/packs/robomme"
    run.write(tmp_path / "bag")
    assert gamma("pack", "of", tmp_path / "bag").stdout == "robomme\n"


def test_a_pack_that_is_not_here_is_not_replaced_by_a_bundled_one_of_its_name():
    assert_refused(gamma("pack", "of", RELEASE / "baton"), "/tmp/bench/kitchen")


@pytest.mark.parametrize("name", ["pick_and_place.mcap", "tabletop.mp4"])
def test_what_gamma_did_not_record_names_none(name):
    found = gamma("pack", "of", ROOT / "test/data" / name)
    assert (found.returncode, found.stdout) == (0, "")

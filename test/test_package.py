import subprocess

from rig.episodes import ROOT


def test_colcon_with_its_cargo_extension_finds_one_package(tmp_path):
    listing = subprocess.check_output(["colcon", "list", "--base-paths", ROOT], cwd=tmp_path, text=True)
    assert [line.split("\t")[::2] for line in listing.splitlines()] == [["gamma_ros", "(ros.ament_cmake)"]]

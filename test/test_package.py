import subprocess
from xml.etree import ElementTree

from rig.episodes import ROOT


def test_colcon_with_its_cargo_extension_finds_one_package(tmp_path):
    listing = subprocess.check_output(["colcon", "list", "--base-paths", ROOT], cwd=tmp_path, text=True)
    assert [line.split("\t")[::2] for line in listing.splitlines()] == [["gamma_ros", "(ros.ament_cmake)"]]


def test_the_package_depends_on_the_controllers_that_it_configures_and_on_what_opens_its_bags():
    needed = {it.text for it in ElementTree.parse(ROOT / "package.xml").iter("exec_depend")}
    assert needed >= {"joint_trajectory_controller", "parallel_gripper_controller", "rosbag2_storage_mcap"}

"""Any arm's state."""

import math
from dataclasses import replace

import numpy as np
import pytest

from rig.episodes import JOINTS, POSE, Record, read_bag, recording, subgoal_changes, write_bag
from rig.panda import urdf, with_description


def with_joints(episode, *views):
    """Each view makes a topic, names and positions of the recorded names and positions."""
    records = episode.without(JOINTS).records
    for stamp, _, state in episode.on(JOINTS):
        for topic, names, positions in (view(list(state.name), state.position) for view in views):
            fields = {"name": names, "position": np.array(positions), "velocity": np.full(len(names), np.nan)}
            records.append(Record(stamp, topic, replace(state, **fields)))
    return episode.with_records(records)


def test_joints_in_any_order_with_nan_velocities_are_matched_by_name(demo, demo_ticks, tmp_path):
    episode = with_joints(demo, lambda names, positions: (JOINTS, names[::-1], positions[::-1]))
    assert episode.replay(tmp_path / "bag") == demo_ticks


@pytest.mark.parametrize("topic", [JOINTS, "/gripper/joint_states"])
def test_the_gripper_may_have_a_message_of_its_own(demo, demo_ticks, tmp_path, topic):
    episode = with_joints(
        demo, lambda names, at: (JOINTS, names[:7], at[:7]), lambda names, at: (topic, names[7:], at[7:])
    )
    assert episode.replay(tmp_path / "bag") == demo_ticks


def test_a_robot_file_turns_an_angle_into_a_width(demo, demo_ticks, tmp_path):
    episode = with_joints(
        demo, lambda _, at: (JOINTS, ["robotiq_85_left_knuckle_joint"], [0.79 * (1 - sum(at[7:]) / 0.085)])
    )
    assert episode.replay(tmp_path / "bag") == demo_ticks


def test_an_unknown_gripper_is_named_until_a_robot_file_describes_it(demo, demo_ticks, tmp_path):
    episode = with_joints(demo, lambda _, at: (JOINTS, ["elbow", "claw"], [0, 1000 * sum(at[7:])]))
    bag = write_bag(tmp_path / "bag", episode.records)
    assert "none of the joints claw, elbow is a known gripper's" in episode.run(bag).stderr

    gripper = "{joints: [claw], closed: {position: 0, width: 0}, open: {position: 80, width: 0.08}}"
    (tmp_path / "claw.yaml").write_text(f"gripper: {gripper}\nhand: {{link: palm}}\n")
    assert episode.replay(bag, "--robot", tmp_path / "claw.yaml") == demo_ticks


@pytest.mark.parametrize("source", ["topic", "file"])
def test_joints_and_a_urdf_give_the_simulators_hand_pose(demo, demo_ticks, tmp_path, source):
    (tmp_path / "panda.urdf").write_text(urdf())
    episode, flags = demo.without(POSE), ["--urdf", tmp_path / "panda.urdf"]
    if source == "topic":
        episode, flags = with_description(episode), []
    ticks = episode.replay(tmp_path / "in", "--out", tmp_path / "out", *flags)
    assert subgoal_changes(ticks) == subgoal_changes(demo_ticks)

    truth = {record.stamp: record.message.pose.position for record in demo.on(POSE)}
    samples = [
        it for record in read_bag(tmp_path / "out") if record.topic == "/gamma/window" for it in record.message.robot
    ]
    ours = {it.stamp.sec * 10**9 + it.stamp.nanosec: it.hand[0].position for it in samples if it.hand}
    assert truth.keys() <= ours.keys()
    # The robot's base is at x = -0.615.
    assert (
        max(math.dist((ours[at].x - 0.615, ours[at].y, ours[at].z), (it.x, it.y, it.z)) for at, it in truth.items())
        < 1e-3
    )


def test_with_no_robot_state_the_steps_are_read_from_pixels(tmp_path):
    episode = recording("pick_and_place")
    with_state = subgoal_changes(episode.replay(tmp_path / "bag"))
    from_pixels = subgoal_changes(episode.replay(tmp_path / "bag", "--joint-topic", "", "--pose-topic", ""))
    # The recording ends as the button goes down, before the hand is seen to stop.
    assert [text.split("<")[0] for _, text in from_pixels] == [text.split("<")[0] for _, text in with_state[:-1]]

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


def test_the_state_in_a_bag_of_gammas_own_can_be_left_out(tmp_path):
    episode, flags = recording("pick_and_place"), ["--joint-topic", "", "--pose-topic", ""]
    foreign = subgoal_changes(episode.replay(tmp_path / "bag", *flags))
    episode.replay(tmp_path / "bag", "--out", tmp_path / "own")
    assert subgoal_changes(episode.replay(tmp_path / "own", *flags)) == foreign
    assert subgoal_changes(episode.replay(tmp_path / "own")) != foreign


def test_with_no_robot_state_the_steps_are_read_from_pixels(tmp_path):
    episode = recording("pick_and_place")
    with_state = subgoal_changes(episode.replay(tmp_path / "bag"))
    from_pixels = subgoal_changes(episode.replay(tmp_path / "bag", "--joint-topic", "", "--pose-topic", ""))
    # The recording ends as the button goes down, before the hand is seen to stop.
    assert [text.split("<")[0] for _, text in from_pixels] == [text.split("<")[0] for _, text in with_state[:-1]]


def with_poses(episode, topic, scale):
    """In place of the hand's own."""

    def scaled(stamped):
        position = stamped.pose.position
        position = replace(position, x=position.x * scale, y=position.y * scale, z=position.z * scale + 0.3)
        return replace(stamped, pose=replace(stamped.pose, position=position))

    poses = [Record(it.stamp, topic, scaled(it.message)) for it in episode.on(POSE)]
    return episode.with_records(episode.without(POSE).records + poses)


@pytest.mark.parametrize(
    ("topic", "scale", "reason"),
    [
        ("/zed/zed_node/pose", 1, "its name does not say that it is the hand's pose"),
        ("/hand_camera/pose", 1, "its name does not say"),
        ("/cartesian_impedance_controller/target_pose", 1, "its name does not say"),
        ("/tcp_pose", 0, "it never changes"),
        ("/tcp_pose", 1000, "its positions are no numbers, or go further than a hand can"),
        ("/tcp_pose", 100, "its positions are no numbers, or go further than a hand can"),
        ("/tcp_pose", math.nan, "its positions are no numbers"),
    ],
)
def test_a_pose_that_cannot_be_the_hands_is_left_out_with_the_reason(demo, tmp_path, topic, scale, reason):
    bag = write_bag(tmp_path / "bag", with_poses(demo, topic, scale).records)
    assert f"{topic} is left out, as {reason}" in demo.run(bag).stderr
    assert demo.replay(bag) == demo.without(POSE).replay(tmp_path / "without")


@pytest.mark.parametrize(
    ("topic", "flags"),
    [
        ("/tcp_pose_broadcaster/pose", []),
        ("/franka_robot_state_broadcaster/current_pose", []),
        ("/pose", ["--pose-topic", "/pose"]),
    ],
)
def test_a_replay_says_which_topics_it_took(demo, demo_ticks, tmp_path, topic, flags):
    episode = with_poses(demo, topic, 1)
    episode = episode.with_records(episode.records + with_poses(demo, "/zed/pose", 0).on("/zed/pose"))
    assert episode.replay(tmp_path / "bag", *flags) == demo_ticks
    taken = f"the camera is /camera/image_raw; the joints are {JOINTS}; the hand's pose is {topic}\n"
    assert taken in episode.run(tmp_path / "bag", *flags).stderr


@pytest.mark.parametrize(
    ("view", "reason"),
    [
        (lambda names, at: (JOINTS, names, [*at[:7], 0, 0]), "its fingers never move"),
        (lambda names, at: (JOINTS, names, [*at[:7], 0.04, 0.04]), "its fingers never move"),
        (lambda names, at: (JOINTS, names, at * 1000), "its positions are far outside its travel"),
        (lambda names, at: (JOINTS, ["base", *names[::-1]], at[::-1]), "a joint state has 10 names and 9 positions"),
        (lambda names, at: (JOINTS, [*names, names[-1]], [*at, 1]), "a joint state has two positions for"),
    ],
)
def test_fingers_that_tell_nothing_are_left_out_and_grasps_come_from_pixels(tmp_path, view, reason):
    episode = recording("pick_and_place")
    bag = write_bag(tmp_path / "bag", with_joints(episode, view).records)
    assert f"is left out, as {reason}" in episode.run(bag).stderr
    ticks = episode.replay(bag)
    assert ticks == episode.replay(bag, "--joint-topic", "")
    assert ticks[-1]["subgoal"] == "all tasks completed"


def test_malformed_joint_states_among_good_ones_change_nothing(demo, demo_ticks, tmp_path):
    episode = with_joints(demo, lambda names, at: (JOINTS, names[::-1], at[:8]), lambda names, at: (JOINTS, names, at))
    assert episode.replay(tmp_path / "bag") == demo_ticks
    assert episode.run(tmp_path / "bag").stderr.count("9 names and 8 positions") == 1


def test_an_arm_whose_joints_never_change_gives_no_hand(demo, tmp_path):
    still = with_joints(demo.without(POSE), lambda names, at: (JOINTS, names, [0] * 7 + list(at[7:])))
    bag = write_bag(tmp_path / "bag", with_description(still).records)
    assert "the arm is left out, as its joints never change" in demo.run(bag).stderr
    assert demo.replay(bag) == demo.without(POSE).replay(tmp_path / "without")

"""What each embodiment sends to a policy server."""

import threading
from contextlib import suppress

import numpy as np
import PIL.Image
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from rig.arm import START
from rig.episodes import gamma
from rig.graph import Graph, wait_for
from tabletop.server import pack, unpack


def padded(pixels, side):
    """openpi's `resize_with_pad`."""
    ratio = max(pixels.shape[:2]) / side
    width, height = int(pixels.shape[1] / ratio), int(pixels.shape[0] / ratio)
    square = PIL.Image.new("RGB", (side, side))
    square.paste(
        PIL.Image.fromarray(pixels).resize((width, height), PIL.Image.BILINEAR),
        ((side - width) // 2, (side - height) // 2),
    )
    return np.asarray(square)


@pytest.fixture
def request_of(start_arm):
    def ask(embodiment, action, wrist_size):
        requests = []
        with start_arm(lambda it: requests.append(it) or np.array([action] * 15), embodiment=embodiment) as (_, arm, _):
            arm.pictures["wrist_camera"] = np.random.default_rng(0).integers(256, size=(*wrist_size, 3), dtype=np.uint8)
            wait_for(lambda: requests, "the warm-up")
            arm.begin()
            wait_for(lambda: len(requests) > 3, "requests")
        shapes = [{key: np.shape(value) for key, value in it.items()} for it in (requests[0], requests[-1])]
        assert shapes[0] == shapes[1], "the warm-up must compile what will be used"
        return requests[-1], arm

    return ask


def test_droid_gets_pils_pictures_and_words_for_points(request_of):
    request, arm = request_of("pi05_droid", [0.0] * 8, (480, 640))
    assert np.array_equal(request.pop("observation/exterior_image_1_left"), padded(arm.pictures["camera"], 224))
    assert np.array_equal(request.pop("observation/wrist_image_left"), padded(arm.pictures["wrist_camera"], 224))
    assert request.pop("observation/joint_position") == pytest.approx(START)
    assert request.pop("observation/gripper_position") == pytest.approx([0.25])
    cube = " ".join(arm.scene.instruction.split()[3:5])
    assert request == {"prompt": f"pick up the {cube} for the first time"}


def test_libero_gets_the_hands_pose_in_its_own_frame(request_of):
    request, arm = request_of("pi05_libero", [0.0] * 7, (101, 67))
    assert np.array_equal(request["observation/wrist_image"], padded(arm.pictures["wrist_camera"], 224))
    # Worked out from the Denavit-Hartenberg parameters, with the hand pointing down.
    x = 0.0825 - 0.0825 * np.cos(2) + 0.384 * np.sin(2) + 0.088
    z = 0.333 + 0.316 + 0.0825 * np.sin(2) + 0.384 * np.cos(2) - 0.107 - 0.1034
    assert request["observation/state"] == pytest.approx(
        [x - 0.66, 0, z + 0.912, np.pi, -0.023, 0, 0.03, -0.03], abs=2e-3
    )


def test_robomme_gets_the_packs_frame_and_the_subgoal_with_its_point(request_of):
    request, arm = request_of("robomme", [*START, 1.0], (256, 256))
    assert np.array_equal(request["observation/image"], arm.pictures["camera"])
    assert request["observation/state"] == pytest.approx([*START, 0.03])
    assert request["prompt"] == arm.scene.instruction
    assert request["grounded_subgoal"] == request["simple_subgoal"]
    assert " cube at <" in request["grounded_subgoal"]


def test_the_key_is_sent_and_never_logged_and_an_idle_connection_answers_pings(tmp_path, monkeypatch, capfd):
    keys, requests, pongs = [], [], []

    def talk(connection):
        keys.append(connection.request.headers["Authorization"])
        connection.send(pack({}))
        requests.append(unpack(connection.recv()))
        connection.send(pack({"actions": np.zeros((10, 7))}))
        pongs.extend(connection.ping().wait(30) for _ in range(3))
        with suppress(ConnectionClosed):
            connection.recv()

    monkeypatch.setenv("OPENPI_API_KEY", "hunter2")
    with serve(talk, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}"
        with Graph(tmp_path, robot="ur5e_robotiq", embodiment="ur5", policy_url=url) as graph:
            graph.start("executor")
            wait_for(lambda: len(pongs) == 3, "three pongs")
    assert (keys, pongs) == (["Api-Key hunter2"], [True] * 3)
    shapes = {key: np.shape(value) for key, value in requests[0].items()}
    assert shapes == {
        "base_rgb": (224, 224, 3),
        "wrist_rgb": (224, 224, 3),
        "joints": (6,),
        "gripper": (1,),
        "prompt": (),
    }
    assert "hunter2" not in "".join(capfd.readouterr())


def test_the_doctor_passes_a_sound_set_up_and_gives_a_remedy_for_each_fault(start_arm):
    with start_arm(lambda _: np.zeros((200, 8))) as (graph, arm, _):
        doctor = ["doctor", "--namespace", graph.namespace, "--params-file", graph.folder / "params.yaml"]
        graph.processes["executor"].terminate()
        graph.processes["executor"].wait()
        sound = gamma(*doctor).stdout.splitlines()
        arm.stalled.add("wrist_camera")
        faulty = gamma(*doctor, "robot:=fr3", "embodiment:=pi05_libero", "image_topic:=joint_states")
    # A busy machine may have gaps in its frames.
    assert [line for line in sound if not line.startswith("ok") and "with gaps of" not in line] == []
    assert len(sound) == 11
    assert "reliable at " in sound[0]
    assert faulty.returncode == 1
    for finding in [
        "FAIL  joint_states (image_topic): it is a sensor_msgs/msg/JointState; set `image_topic`",
        "FAIL  wrist_camera/image_raw (wrist_image_topic): it has a publisher, but messages do not come",
        "FAIL  joint names: nothing reports fr3_joint1",
        "FAIL  robot_description: the robot file's hand link `fr3_hand` is not in the URDF",
        "FAIL  gamma_arm_controller/joint_trajectory: no controller subscribes",
        "FAIL  franka_gripper/gripper_action: nothing serves it",
        "FAIL  policy: the policy's actions have 8 numbers, and the embodiment's have 7",
    ]:
        assert finding in faulty.stdout


def test_the_doctor_with_nothing_running_names_the_policy_and_the_weights(tmp_path):
    with serve(print, "127.0.0.1", 0) as server:
        url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
    settings = ["robot:=panda", f"policy_url:={url}", "detector:=sam3", f"sam3_model:={tmp_path}", "device:=cpu"]
    run = gamma("doctor", "--namespace", Graph.new_namespace(), *settings)
    for finding in [
        "(image_topic): nothing publishes it",
        "no policy server answers",
        "has no config.json",
        "writer node's pack, weights and device: it starts",
    ]:
        assert finding in run.stdout, run.stdout + run.stderr

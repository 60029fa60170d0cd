"""What each embodiment sends to a policy server."""

import threading
from contextlib import suppress

import numpy as np
import PIL.Image
import pytest
import yaml
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from rig.arm import START
from rig.episodes import ROOT, assert_refused, gamma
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
    def ask(embodiment, action, wrist_size, **parameters):
        requests, noise = [], np.random.default_rng(0)
        policy = lambda it: requests.append(it) or np.array([action] * 15)  # noqa: E731
        with start_arm(policy, embodiment=embodiment, **parameters) as (_, arm, _):
            arm.pictures["wrist_camera"] = noise.integers(256, size=(*wrist_size, 3), dtype=np.uint8)
            arm.add_camera("side", noise.integers(256, size=(48, 64, 3), dtype=np.uint8))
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


def test_libero_gets_mirror_images_and_the_hands_pose_in_its_own_frame(request_of):
    request, arm = request_of("pi05_libero", [0.0] * 7, (101, 67))
    assert np.array_equal(request["observation/image"], padded(arm.pictures["camera"][:, ::-1], 224))
    assert np.array_equal(request["observation/wrist_image"], padded(arm.pictures["wrist_camera"][:, ::-1], 224))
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


def test_a_policy_gets_any_camera_that_it_names_and_a_black_picture_only_on_request(request_of, tmp_path):
    spec = yaml.safe_load((ROOT / "config/embodiments/pi05_droid.yaml").read_text())
    spec["images"]["observation/exterior_image_2_left"] = {"camera": "side", "size": 224}
    (file := tmp_path / "three.yaml").write_text(yaml.safe_dump(spec))
    settings = {"camera_topics": "side = side/image_raw", "wrist_image_topic": "", "black_cameras": "wrist"}
    request, arm = request_of(str(file), [0.0] * 8, (48, 64), **settings)
    assert np.array_equal(request["observation/exterior_image_2_left"], padded(arm.pictures["side"], 224))
    assert not request["observation/wrist_image_left"].any()

    arguments = ["-r", f"__ns:={Graph.new_namespace()}", "-p", "robot:=panda", "-p", f"embodiment:={file}"]
    assert_refused(gamma("node", "executor", "--ros-args", *arguments), "add `side=TOPIC` to `camera_topics`")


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

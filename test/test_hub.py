"""Downloads from the hub, into the cache that Python's `huggingface_hub` shares."""

import json
import os
import shutil
import signal
import subprocess
from functools import partial
from pathlib import Path

import huggingface_hub
import pytest
import torch
from filelock import FileLock
from safetensors.torch import load_file, save_file

from rig.episodes import SECOND, assert_refused, gamma, write_bag
from rig.graph import PATIENCE
from rig.hub import TOKEN, etag, hub_server

WEIGHTS = "model.safetensors"
CHECK = ["pack", "check", "robomme", "--detector", "sam3", "--device", "cpu", "--sam3-model"]


@pytest.fixture(scope="module")
def model(small, tmp_path_factory):
    """With weights that are large enough to be reported on."""
    folder = shutil.copytree(small.sam3, tmp_path_factory.mktemp("hub") / "sam3")
    tensors = {name: tensor.clone() for name, tensor in load_file(folder / WEIGHTS).items()}
    save_file(tensors | {"tracker_model.unused": torch.rand(10**6)}, folder / WEIGHTS)
    return folder


@pytest.fixture(scope="module")
def replay(demo, tmp_path_factory):
    records = [it for it in demo.records if it.stamp < demo.records[0].stamp + SECOND]
    return partial(demo.run, write_bag(tmp_path_factory.mktemp("short") / "bag", records), "--device", "cpu")


@pytest.fixture
def hub(model, tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith("HF_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    with hub_server() as hub:
        hub.push(model)
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "home"))
        for name in ("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"):
            monkeypatch.setenv(name, str(PATIENCE))
        yield hub


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "home/hub"


@pytest.fixture
def weights(model):
    return (model / WEIGHTS).read_bytes()


@pytest.fixture
def blob(cache, weights):
    return cache / "models--test--open/blobs" / etag(WEIGHTS, weights)


def load(name="test/open"):
    run = gamma(*CHECK, name)
    assert run.returncode == 0, run.stderr
    return run.stderr


def in_python(cache, name=WEIGHTS):
    """What Python reads with no network."""
    return Path(huggingface_hub.hf_hub_download("test/open", name, cache_dir=cache, local_files_only=True)).read_bytes()


def fill_in_python(hub, model, cache):
    # Some releases tell the CDN from the hub by the host's name alone.
    hub.cdn_url = hub.cdn_url.replace("127.0.0.1", "localhost")
    for path in model.iterdir():
        huggingface_hub.hf_hub_download("test/open", path.name, cache_dir=cache, endpoint=hub.url, token=False)
    hub.heard.clear()


@pytest.mark.parametrize("is_mirror", [False, True])
def test_a_hub_name_fills_pythons_cache_and_then_needs_no_network(hub, model, cache, weights, is_mirror):
    hub.is_mirror = is_mirror
    assert "downloading model.safetensors: 50% of" in load()
    hub.heard.clear()
    load()
    assert hub.heard == []
    assert in_python(cache) == weights
    assert in_python(cache, "config.json") == (model / "config.json").read_bytes()
    scan = huggingface_hub.scan_cache_dir(cache)
    assert (len(scan.repos), scan.warnings) == (1, [])


def test_a_cache_that_python_filled_is_checked_once_and_never_downloaded(hub, model, cache):
    fill_in_python(hub, model, cache)
    assert "checking the cached model.safetensors" in load()
    assert "checking" not in load()
    assert hub.heard == []


def test_with_no_network_and_no_cached_model_the_cause_is_named(hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert_refused(gamma(*CHECK, "test/open"), "config.json of `test/open` is not in the cache", "HF_HUB_OFFLINE")
    assert hub.heard == []
    monkeypatch.delenv("HF_HUB_OFFLINE")
    hub.close()
    assert_refused(gamma(*CHECK, "test/open"), "cannot be reached", hub.url, "name a folder")


def test_a_hub_that_never_answers_times_out(hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_ETAG_TIMEOUT", "1")
    assert_refused(gamma(*CHECK, "test/slow"), "cannot be reached", "timed out")


@pytest.mark.parametrize(("fault", "halves"), [("busy", [0, 1, 1]), ("whole", [0, 1]), ("misplaced", [0, 1, 0])])
def test_a_resumed_download_is_right_whatever_answers_its_range(hub, cache, weights, fault, halves):
    hub.faults = ["cut", fault]
    load()
    assert in_python(cache) == weights
    assert hub.downloads() == [half * (len(weights) // 2) for half in halves]


def test_a_link_that_keeps_breaking_still_gets_there(hub, cache, weights):
    hub.faults = ["cut"] * 6
    load()
    assert in_python(cache) == weights


def test_a_stall_fails_by_name_and_the_next_start_goes_on_from_there(hub, cache, blob, weights, monkeypatch):
    hub.faults = ["cut", *["busy"] * 3]
    assert_refused(gamma(*CHECK, "test/open"), "status 503")
    hub.heard.clear()
    hub.faults = ["stall"] * 10
    with monkeypatch.context() as hurried:
        hurried.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "2")
        assert_refused(gamma(*CHECK, "test/open"), "cannot download model.safetensors of `test/open`", "stalled for 2s")
    assert len(hub.downloads()) <= 4
    assert not blob.exists()
    hub.faults.clear()
    load()
    assert set(hub.downloads()) == {len(weights) // 2}
    assert in_python(cache) == weights


def test_wrong_bytes_never_enter_the_cache(hub, cache, blob, weights):
    hub.faults = ["garbled"] * 3
    assert_refused(gamma(*CHECK, "test/open"), WEIGHTS, "does not match the size and checksum")
    assert list(blob.parent.glob(f"{blob.name}*")) == []
    load()
    assert in_python(cache) == weights


def test_all_files_come_from_one_commit_across_two_starts(hub, model, cache, weights, tmp_path):
    (first,) = hub.commits
    hub.faults = ["garbled"] * 2
    assert_refused(gamma(*CHECK, "test/open"), WEIGHTS)
    newer = shutil.copytree(model, tmp_path / "newer")
    (newer / WEIGHTS).write_bytes(b"weights for another config")
    hub.push(newer)
    load()
    assert [it.name for it in (cache / "models--test--open/snapshots").iterdir()] == [first]
    assert in_python(cache) == weights


def test_a_commit_that_the_hub_has_lost_names_the_way_out(hub, cache):
    reference = cache / "models--test--open/refs/main"
    reference.parent.mkdir(parents=True)
    reference.write_text("0" * 40)
    assert_refused(gamma(*CHECK, "test/open"), "no longer has the commit", f"delete {reference}")
    reference.unlink()
    load()


@pytest.mark.parametrize("damage", [lambda it: it[:-100], lambda it: it[:-100] + it[:100]], ids=["cut", "same size"])
@pytest.mark.parametrize("name", [WEIGHTS, "config.json"])
def test_a_damaged_file_is_named_with_no_network_and_healed_with_one(hub, model, cache, name, damage, monkeypatch):
    load()
    (path,) = cache.glob(f"*/snapshots/*/{name}")
    path.write_bytes(damage(path.read_bytes()))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert_refused(gamma(*CHECK, "test/open"), f"error: cannot use test/open as SAM 3: {path} is damaged")
    monkeypatch.delenv("HF_HUB_OFFLINE")
    assert "is damaged" in load()
    assert in_python(cache, name) == (model / name).read_bytes()


def test_a_link_whose_blob_was_deleted_is_mended(hub, cache, blob, weights):
    load()
    blob.unlink()
    load()
    assert in_python(cache) == weights


def test_a_file_that_python_is_downloading_is_waited_for(hub, cache, blob, weights):
    lock = FileLock(cache / ".locks/models--test--open" / f"{blob.name}.lock")
    lock.acquire()
    with subprocess.Popen(["gamma", *CHECK, "test/open"], stderr=subprocess.PIPE, text=True) as run:
        assert any("waiting for another program" in line for line in run.stderr)
        blob.write_bytes(weights)
        lock.release()
        assert run.wait(PATIENCE) == 0
    assert hub.downloads() == []


def test_a_file_that_the_model_lacks_is_asked_for_once(hub):
    for files in hub.commits.values():
        del files["tokenizer.json"]
    for _ in range(2):
        assert_refused(gamma(*CHECK, "test/open"), "has no tokenizer.json")
    assert sum(asked.path.endswith("/tokenizer.json") for asked in hub.heard) == 1


@pytest.mark.parametrize("header", ["ETag", "X-Repo-Commit"])
def test_a_mirror_that_cannot_vouch_for_its_files_is_refused(hub, header):
    hub.is_mirror, hub.omitted_header = True, header
    assert_refused(gamma(*CHECK, "test/open"), f"sends no `{header}`", "HF_ENDPOINT")


@pytest.mark.parametrize("place", ["variable", "file"])
def test_the_token_goes_to_the_hub_alone_and_no_message_shows_it(hub, cache, monkeypatch, place):
    assert_refused(gamma(*CHECK, "test/gated"), "gated", "huggingface.co/test/gated", "HF_TOKEN")
    hub.heard.clear()
    if place == "variable":
        monkeypatch.setenv("HF_TOKEN", TOKEN)
    else:
        cache.parent.mkdir(exist_ok=True)
        (cache.parent / "token").write_text(f"{TOKEN}\n")
    assert TOKEN not in load("test/gated")
    assert {(it.server, it.authorization) for it in hub.heard} == {("hub", f"Bearer {TOKEN}"), ("cdn", None)}


@pytest.mark.parametrize(
    ("name", "value"),
    [("HF_TOKEN", f"{TOKEN}\nmore"), ("HF_ENDPOINT", "mirror"), ("HF_HUB_DOWNLOAD_TIMEOUT", "soon")],
)
def test_a_bad_variable_is_named(hub, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    run = gamma(*CHECK, "test/open")
    assert_refused(run, name)
    assert TOKEN not in run.stderr


def test_a_proxy_is_used_unless_the_host_is_exempt(hub, model, tmp_path, monkeypatch):
    with hub_server() as proxy:
        proxy.push(model)
        monkeypatch.setenv("http_proxy", proxy.url)
        load()
        assert hub.heard == []
        proxy.heard.clear()
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "another"))
        monkeypatch.setenv("NO_PROXY", "localhost, 127.0.0.1")
        load()
        assert (proxy.heard, hub.downloads()) == ([], [0])


def test_a_node_that_is_still_downloading_stops_when_asked(hub):
    command = ["gamma", "node", "grounding", "--ros-args", "-p", "detector:=sam3", "-p", "sam3_model:=test/slow"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as node:
        assert any("loading test/slow" in line for line in node.stderr)
        node.send_signal(signal.SIGINT)
        assert node.wait(PATIENCE) == 0
        assert "ready" not in node.stderr.read()


def test_a_sharded_model_downloads_and_an_adapter_for_another_name_is_refused(replay, hub, small, tmp_path):
    hub.push(small.qwen)
    run = replay("--writer", "qwen", "--qwen-model", "test/open")
    assert run.returncode == 0, run.stderr
    assert "the writer has no adapter, so it runs on the base model" in run.stderr

    config = shutil.copytree(small.adapters[0], tmp_path / "adapter") / "adapter_config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"base_model_name_or_path": "test/open-Base"}))
    run = replay("--writer", "qwen", "--qwen-model", "test/open", "--writer-adapter", config.parent)
    assert_refused(run, "trained on test/open-Base, and the model is test/open")


def test_with_no_network_an_adapter_may_lack_its_conditions_but_not_have_them_damaged(
    replay, hub, small, cache, tmp_path, monkeypatch
):
    with_adapter = partial(replay, "--writer", "qwen", "--qwen-model", small.qwen, "--writer-adapter", "test/open")
    adapter = shutil.copytree(small.adapters[0], tmp_path / "adapter")
    hub.push(adapter)
    assert with_adapter().returncode == 0
    (absences,) = cache.glob("*/.no_exist")
    shutil.rmtree(absences)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    run = with_adapter()
    assert run.returncode == 0, run.stderr
    assert "has no gamma.json" in run.stderr

    monkeypatch.delenv("HF_HUB_OFFLINE")
    shutil.rmtree(cache)
    (adapter / "gamma.json").write_text('{"format": 99}')
    hub.push(adapter)
    assert_refused(with_adapter(), "has format 99")
    (conditions,) = cache.glob("*/snapshots/*/gamma.json")
    conditions.write_text("{")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert_refused(with_adapter(), f"cannot use the adapter test/open: {conditions} is damaged")

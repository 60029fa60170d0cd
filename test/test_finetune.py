"""scripts/finetune.py on a small random Qwen3.5, and serving what it has trained."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from rig.corpus import corpus, records_in, with_reference
from rig.episodes import ROOT, assert_refused, gamma, recording

EPISODE = "button_unmask"


def finetune(*flags):
    command = [sys.executable, ROOT / "scripts/finetune.py", *map(str, flags)]
    # One core, as live tests run beside it.
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | {"OMP_NUM_THREADS": "1"})


@pytest.fixture(scope="module")
def bag(recorded, tmp_path_factory):
    return with_reference(recorded(EPISODE), tmp_path_factory.mktemp("bags") / EPISODE, EPISODE)


@pytest.fixture(scope="module")
def adapter(bag, small, tmp_path_factory):
    """A reasoner that has learnt one episode by heart."""
    folder = tmp_path_factory.mktemp("training")
    pack = shutil.copytree(ROOT / "config/packs/robomme", folder / "pack")
    (pack / "prompts/reasoner_system.jinja").write_text("Name the next step.")
    (pack / "prompts/reasoner_user.jinja").write_text("{{ bank | join }}")
    corpus("rollout", bag, "--out", folder / "corpus", "--val", 0, pack=pack)
    recipe = ["--rate", 1e-2, "--epochs", 60, "--batch", 8, "--device-batch", 8]
    done = finetune(folder / "corpus", folder / "adapter", "--model", small.qwen, *recipe)
    assert done.returncode == 0, done.stderr
    return folder / "adapter"


@pytest.fixture
def pack(adapter, tmp_path):
    return shutil.copytree(adapter.with_name("pack"), tmp_path / "pack")


def serve(bag, small, pack, *flags):
    models = ["--qwen-model", small.qwen, "--device", "cpu"]
    return gamma("replay", bag, "--pack", pack, *recording(EPISODE).flags(), *models, *flags)


def test_what_the_script_teaches_is_what_gamma_serves(bag, small, adapter, pack):
    flags = ["--reasoner", "qwen", "--qwen-model", small.qwen, "--device", "cpu", "--no-drafts"]
    assert corpus("score", bag, *flags, pack=pack)["reasoner_accuracy"]["share"] < 0.5
    assert corpus("score", bag, *flags, "--reasoner-adapter", adapter, pack=pack)["reasoner_accuracy"]["share"] == 1


def test_a_writer_is_trained_with_its_pictures_on_the_papers_recipe(bag, small, tmp_path):
    corpus("build", bag, "--out", tmp_path / "corpus", "--val", 0)
    [file] = (tmp_path / "corpus/train").iterdir()
    file.write_text("".join(json.dumps(it) + "\n" for it in records_in(tmp_path / "corpus")[:2]))
    shutil.copytree(file.parent, tmp_path / "corpus/val")
    flags = [tmp_path / "corpus", tmp_path / "writer", "--model", small.qwen]
    done = finetune(*flags)
    assert json.loads(done.stdout.splitlines()[-1])["val_loss"] > 0, done.stderr
    config = json.loads((tmp_path / "writer/adapter_config.json").read_text())
    trained = json.loads((tmp_path / "writer/gamma.json").read_text())
    assert (config["r"], config["lora_alpha"]) == (16, 32)
    assert (
        trained.items() >= {"role": "writer", "tick_seconds": 0.8, "frame_stride": 0.2, "detector": "compact"}.items()
    )
    assert "holds an adapter" in finetune(*flags).stderr


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("pack.yaml", "seconds: 0.8", "seconds: 0.4", "a tick of 0.8 s, not 0.4 s"),
        ("pack.yaml", "frame_stride: 0.2", "frame_stride: 0.4", "a frame stride of 0.2 s, not 0.4 s"),
        ("prompts/reasoner_user.jinja", "join", "last", "trained with the prompts"),
    ],
)
def test_an_adapter_is_refused_under_other_conditions_unless_forced(bag, small, adapter, pack, file, old, new, cause):
    (pack / file).write_text((pack / file).read_text().replace(old, new))
    flags = ["--reasoner", "qwen", "--reasoner-adapter", adapter]
    assert_refused(serve(bag, small, pack, *flags), cause, "--force-adapter")
    forced = serve(bag, small, pack, *flags, "--force-adapter")
    assert (forced.returncode, cause in forced.stderr) == (0, True)


def test_another_detector_or_role_is_refused_and_a_resaved_prompt_is_not(bag, small, adapter, pack):
    (pack / "prompts/reasoner_system.jinja").write_text("Name the next step.\r\n", encoding="utf-8-sig")
    flags = ["--reasoner", "qwen", "--reasoner-adapter", adapter]
    assert serve(bag, small, pack, *flags).returncode == 0
    sam3 = ["--detector", "sam3", "--sam3-model", small.sam3]
    assert_refused(serve(bag, small, pack, *flags, *sam3), "the `compact` detector, not `sam3`")
    assert_refused(serve(bag, small, pack, "--writer", "qwen", "--writer-adapter", adapter), "reasoner, not writer")

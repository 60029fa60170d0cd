"""What is said when a model's files are not right."""

import json
import shutil
import subprocess
from functools import partial

import pytest
import torch
from safetensors.torch import load_file, save_file

from models import checkpoints
from models.probe import with_cuda_libtorch
from rig.episodes import ROOT, SECOND, assert_refused, write_bag


@pytest.fixture(scope="module")
def replay(demo, tmp_path_factory):
    records = [it for it in demo.records if it.stamp < demo.records[0].stamp + SECOND]
    return partial(demo.run, write_bag(tmp_path_factory.mktemp("short") / "bag", records), "--device", "cpu")


@pytest.fixture
def base(small, tmp_path):
    return shutil.copytree(small.qwen, tmp_path / "qwen")


@pytest.fixture
def adapter(small, tmp_path):
    return shutil.copytree(small.adapters[0], tmp_path / "adapter")


def edit_json(path, change):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content))


def edit_tensors(path, change):
    save_file(change({name: tensor.clone() for name, tensor in load_file(path).items()}), path)


def shard(folder, tensor="model.language_model.norm.weight"):
    return folder / json.loads((folder / "model.safetensors.index.json").read_text())["weight_map"][tensor]


def without(tensors, part):
    return {name: tensor for name, tensor in tensors.items() if part not in name}


def configure(**changes):
    return lambda folder: edit_json(folder / "config.json", lambda it: it["text_config"].update(changes))


@pytest.mark.parametrize(
    ("damage", "causes"),
    [
        (shutil.rmtree, ["neither a folder nor a hub name"]),
        (lambda it: shard(it).unlink(), ["has no model-0000", "download it whole"]),
        (
            lambda it: shard(it).write_bytes(shard(it).read_bytes()[:-100]),
            [".safetensors (", "cut short", "download it again"],
        ),
        (lambda it: shard(it).write_bytes(b""), ["cut short"]),
        (lambda it: shard(it).write_text("version https://git-lfs.github.com/spec/v1\n"), ["no safetensors file"]),
        (
            lambda it: edit_tensors(shard(it), partial(without, part="model.norm")),
            ["lacks the tensor model.language_model.norm"],
        ),
        (configure(intermediate_size=88), ["gate_proj.weight", "is [80, 48]", "calls for [88, 48]"]),
        (configure(num_key_value_heads=0), ["num_key_value_heads (0)"]),
        (configure(max_position_embeddings=4096), ["the context is 8192", "lower it"]),
        (lambda it: edit_json(it / "config.json", lambda it: it.update(model_type="llama")), ["of the type `llama`"]),
        (lambda it: (it / "tokenizer.json").write_text("{"), ["tokenizer.json", "download it again"]),
        (
            lambda it: edit_tensors(shard(it), lambda it: {name: x * torch.nan for name, x in it.items()}),
            ["not finite"],
        ),
    ],
)
def test_a_damaged_model_is_refused_with_the_remedy(replay, base, damage, causes):
    damage(base)
    assert_refused(replay("--reasoner", "qwen", "--qwen-model", base), *causes)


def test_too_little_memory_says_how_much_is_needed(replay, base):
    configure(layer_types=["full_attention"] * 20_000, max_position_embeddings=10**6)(base)
    run = replay("--writer", "qwen", "--qwen-model", base, "--context", 262_144)
    assert_refused(run, "it needs 10741.", "GB on the CPU in f32, which has", "lower the context")


def rename(old, new):
    return lambda it: edit_tensors(
        it / "adapter_model.safetensors", lambda it: {k.replace(old, new): v for k, v in it.items()}
    )


@pytest.mark.parametrize(
    ("damage", "causes"),
    [
        (rename("layers", "blocks"), ["none of its tensors", "would change nothing"]),
        (rename("layers.3.", "layers.30."), ["14 of its tensors", "layers.30."]),
        (
            rename("3.mlp.up_proj.lora_B", "3.mlp.up_proj.lora_C"),
            ["lacks one of the two matrices of layers.3.mlp.up_proj"],
        ),
        (lambda it: edit_json(it / "adapter_config.json", lambda it: it.update(use_dora=True)), ["`use_dora`"]),
        (
            lambda it: edit_json(it / "adapter_config.json", lambda it: it.update(init_lora_weights="pissa")),
            ["`pissa`"],
        ),
        (lambda it: (it / "adapter_model.safetensors").unlink(), ["no adapter_model.safetensors"]),
    ],
)
def test_an_adapter_that_does_not_fit_is_refused(replay, small, adapter, damage, causes):
    damage(adapter)
    assert_refused(replay("--writer", "qwen", "--qwen-model", small.qwen, "--writer-adapter", adapter), *causes)


def test_an_adapter_for_a_base_of_another_size(replay, small, base, tmp_path):
    configure(hidden_size=64)(base)
    adapter = checkpoints.write_adapter(tmp_path / "adapter", base)
    run = replay("--reasoner", "qwen", "--qwen-model", small.qwen, "--reasoner-adapter", adapter)
    assert_refused(run, "it is for another base", "takes 64 numbers", "this model's 48")


def test_a_prompt_over_the_context(replay, small):
    run = replay("--writer", "qwen", "--qwen-model", small.qwen, "--context", 400)
    assert_refused(run, "the writer failed: the prompt has", "the context is 400; raise the context")


def test_sam3_at_another_size_than_its_position_tables(replay, small, tmp_path):
    folder = shutil.copytree(small.sam3, tmp_path / "sam3")
    edit_json(
        folder / "processor_config.json", lambda it: it["image_processor"].update(size={"height": 56, "width": 56})
    )
    assert_refused(replay("--detector", "sam3", "--sam3-model", folder), "resizes to 56x56", "tables are for 84x84")


@pytest.mark.parametrize(
    ("old", "new", "flags", "cause"),
    [
        ("robot arm", "robot arm " * 30, ["--detector", "sam3"], "and SAM 3 reads 32; shorten it"),
        ("box: {role: fixture}", "box: {role: fixture, mask: true}", [], "only a class with a `phrase`"),
        ("prompts/writer_user", "prompts/gone", [], "prompts.writer.user: cannot read"),
    ],
)
def test_a_pack_that_a_model_cannot_use(demo, small, tmp_path, old, new, flags, cause):
    file = shutil.copytree(ROOT / "config/packs/robomme", tmp_path / "pack") / "pack.yaml"
    file.write_text(file.read_text().replace(old, new))
    run = subprocess.run(
        ["gamma", "pack", "check", file, "--sam3-model", small.sam3, *flags], capture_output=True, text=True
    )
    assert_refused(run, cause)


def test_a_gpu_that_is_not_there(demo, small, monkeypatch):
    """That CUDA counts its devices shows that libtorch_cuda is loaded, though the linker has dropped it."""
    monkeypatch.setenv("LD_LIBRARY_PATH", with_cuda_libtorch()["LD_LIBRARY_PATH"])
    run = demo.run(
        ROOT / "config/demo/episode.mcap", "--writer", "qwen", "--qwen-model", small.qwen, "--device", "cuda:99"
    )
    assert_refused(run, "there is no cuda:99: CUDA finds", "use the device `cpu`")

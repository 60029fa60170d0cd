"""Episodes with `sam3` and `qwen`. Their weights are random, so all that they say is nonsense."""

import json
import shutil
from contextlib import contextmanager

import pytest
import torch
import yaml
from gamma_ros.msg import Claims, Directive, Episode, Verdict, Verdicts
from PIL import Image
from safetensors.torch import load_file, save_file
from transformers import AutoTokenizer

from conftest import UNHURRIED
from models import sam3
from rig.client import Client, result_of
from rig.episodes import CAMERA, ROOT, SECOND, assert_refused, gamma, pixels_of, subgoal_changes, write_bag
from rig.graph import NODES, Graph, wait_for

AGENTS = ["writer", "reasoner"]


@pytest.fixture
def pack(tmp_path):
    """With short answers, as a random model never ends one."""
    file = shutil.copytree(ROOT / "config/packs/robomme", tmp_path / "pack") / "pack.yaml"
    file.write_text(file.read_text().replace("max_tokens: 280", "max_tokens: 60"))
    return file


@pytest.fixture
def paper_graph(small, pack, tmp_path):
    """The processes and the parameters of paper.launch.xml."""

    @contextmanager
    def start(**changes):
        preset = yaml.safe_load((ROOT / "params/paper_9b.yaml").read_text())["/**"]["ros__parameters"]
        models = dict(zip(["writer_adapter", "reasoner_adapter"], small.adapters, strict=True))
        models |= {"pack": pack, "sam3_model": small.sam3, "qwen_model": small.qwen, "device": "cpu"}
        parameters = UNHURRIED | preset | {name: str(it) for name, it in (models | changes).items()}
        with Graph(tmp_path, **parameters) as graph, Client(graph.namespace) as client:
            for names in [" ".join(AGENTS), *(name for name in NODES if name not in AGENTS)]:
                graph.start(names)
            client.await_nodes()
            yield graph, client

    return start


def first_seconds(episode, seconds):
    return episode.with_records(it for it in episode.records if it.stamp <= episode.records[0].stamp + seconds * SECOND)


def test_the_graph_runs_both_models_and_equals_a_replay(paper_graph, demo, small, pack, tmp_path, capfd):
    episode = first_seconds(demo, demo.execution_start + 2)
    bag, flags = (
        write_bag(tmp_path / "bag", episode.records),
        ["--device", "cpu", "--detector", "sam3", "--sam3-model", small.sam3],
    )
    by_rules = episode.replay(bag, *flags)
    flags += ["--writer", "qwen", "--reasoner", "qwen", "--qwen-model", small.qwen]
    flags += ["--writer-adapter", small.adapters[0], "--reasoner-adapter", small.adapters[1]]
    run = gamma("replay", bag, "--json", "--pack", pack, *episode.flags(), *flags)
    ticks = [json.loads(line) for line in run.stdout.splitlines()][:-1]

    with paper_graph() as (_, client):
        claims, verdicts = client.listen(Claims, "gamma/claims"), client.listen(Verdicts, "gamma/verdicts")
        goal = client.begin(episode)
        client.play(episode.records)
        wait_for(lambda: min(len(claims), len(verdicts)) >= len(ticks) > 5, "every tick")
        result_of(goal.cancel_goal_async())

    assert capfd.readouterr().err.count(f"loading {small.qwen}") == 1
    assert all(it.raw_answer and it.writer.endswith(f"with {small.adapters[0]}") for it in claims)
    for live, tick in zip(verdicts, ticks, strict=False):
        assert [it.claim for it in live.verdicts] == [it["claim"] for it in tick["verdicts"]]
        assert [it.text for it in live.admitted] == tick["wrote"]
    assert any(it.kind == Verdict.KIND_REJECT for live in verdicts for it in live.verdicts)
    facts = {line for tick in by_rules for line in tick["wrote"]}
    assert set() < {line for tick in ticks for line in tick["wrote"]} <= facts


def replay_by_qwen(demo, small, pack, *flags):
    models = ["--writer", "qwen", "--reasoner", "qwen", "--qwen-model", small.qwen, "--device", "cpu"]
    return gamma("replay", ROOT / "config/demo/episode.mcap", "--json", "--pack", pack, *demo.flags(), *models, *flags)


def test_the_harness_keeps_nonsense_from_the_bank_and_from_the_arm(demo, demo_ticks, small, pack):
    ticks = [json.loads(line) for line in replay_by_qwen(demo, small, pack).stdout.splitlines()]

    assert {line for tick in ticks for line in tick["wrote"]} <= {line for tick in demo_ticks for line in tick["wrote"]}
    ours, by_rules = ([text for _, text in subgoal_changes(it)] for it in (ticks, demo_ticks))
    assert ours == by_rules[: len(ours)]
    assert len(ours) >= 3
    reasons = {tick["subgoal_verdict"]["reason"] for tick in ticks if tick["subgoal"]}
    assert "it is none of the pack's sentences" not in reasons


def test_without_its_grammar_a_model_that_cannot_be_read_fails_by_name(demo, small, pack):
    run = replay_by_qwen(demo, small, pack, "--unconstrained")
    assert (run.returncode, "no answer of the writer `qwen" in run.stderr) == (2, True), run.stderr


def test_under_sam3_a_class_with_no_phrase_is_found_by_the_packs_other_detectors(demo, small, pack, tmp_path):
    spec = yaml.safe_load(pack.read_text())
    del spec["classes"]["red cube"]["phrase"], spec["classes"]["container"]["phrase"]
    spec["classes"]["green cube"]["detector"] = "color"
    spec["classes"]["blue cube"]["detector"] = "compact"
    pack.write_text(yaml.safe_dump(spec))
    bag = write_bag(tmp_path / "bag", demo.on(CAMERA)[:20:19])

    def boxes(teacher):
        flags = ["--pack", pack, "--teacher", teacher, "--sam3-model", small.sam3, "--device", "cpu"]
        run = gamma("detector", "label", bag, "--out", tmp_path / teacher, *flags)
        assert run.returncode == 0, run.stderr
        labels = json.loads((tmp_path / teacher / "labels.json").read_text())
        names = {it["id"]: it["name"] for it in labels["categories"]}
        return {names[it["category_id"]]: it["bbox"] for it in labels["annotations"]}

    mixed, by_color, by_compact = map(boxes, ["sam3", "color", "compact"])
    assert mixed["red cube"] == by_color["red cube"] != by_compact["red cube"]
    assert mixed["green cube"] == by_color["green cube"] == by_compact["green cube"]
    assert mixed["blue cube"] == by_color["blue cube"] == by_compact["blue cube"]
    assert mixed["container"] == by_compact["container"]


def test_a_model_that_fails_in_an_episode_holds_it_and_says_why(paper_graph, demo, small, tmp_path):
    base = shutil.copytree(small.qwen, tmp_path / "qwen")
    name, word = "model.language_model.embed_tokens.weight", AutoTokenizer.from_pretrained(base).encode(" hides")[0]
    shard = base / json.loads((base / "model.safetensors.index.json").read_text())["weight_map"][name]
    tensors = {name: tensor.clone() for name, tensor in load_file(shard).items()}
    tensors[name][word] = torch.nan
    save_file(tensors, shard)

    with paper_graph(detector="compact", qwen_model=base) as (_, client):
        directives = client.listen(Directive, "gamma/subgoal")
        episode = client.run(first_seconds(demo, 1)).result.episode
        wait_for(lambda: directives and "not finite" in directives[-1].hold, "the hold")
    assert (episode.outcome, directives[-1].subgoal) == (Episode.OUTCOME_FAILED, [])
    assert episode.reason.startswith("writer: the model gave a number that is not finite")


def leave_to_sam3(spec, name, phrase):
    """No other class is seen."""
    for it in spec["classes"].values():
        it.pop("phrase", None)
        it.pop("color", None)
    spec["classes"][name]["phrase"] = phrase
    spec["detector"] = {"default": "sam3", "min_score": 0.01}


def test_a_class_with_a_mask_stands_at_its_masks_centre(demo, small, pack, tmp_path):
    spec = yaml.safe_load(pack.read_text())
    leave_to_sam3(spec, "arm", "robot arm")
    frame = demo.on(CAMERA)[0]
    bag, (model, processor) = write_bag(tmp_path / "bag", [frame]), sam3.load(small.sam3)
    with torch.no_grad():
        output = model(**processor(Image.fromarray(pixels_of(frame.message)), "robot arm", return_tensors="pt"))
    best = output.pred_logits[0].argmax()
    mask = torch.nn.functional.interpolate(output.pred_masks, (256, 256), mode="bilinear")[0, best] > 0
    centres = {
        False: output.pred_boxes[0, best].view(2, 2).mean(0) * 256,
        True: mask.nonzero().float().mean(0).flip(0) + 0.5,
    }

    for has_mask, centre in centres.items():
        spec["classes"]["arm"]["mask"] = has_mask
        pack.write_text(yaml.safe_dump(spec))
        out = tmp_path / f"labels_{has_mask}"
        run = gamma(
            "detector",
            "label",
            bag,
            "--pack",
            pack,
            "--out",
            out,
            "--teacher",
            "sam3",
            "--sam3-model",
            small.sam3,
            "--device",
            "cpu",
        )
        assert run.returncode == 0, run.stderr
        left, top, width, height = json.loads((out / "labels.json").read_text())["annotations"][0]["bbox"]
        assert [left + width / 2, top + height / 2] == pytest.approx(centre.tolist(), abs=0.1)


def sam3_that_sees(count, source, folder):
    """A checkpoint that finds `count` small boxes on a grid for each phrase, whatever the picture."""
    shutil.copytree(source, folder)
    config = json.loads((folder / "config.json").read_text())
    config["detr_decoder_config"]["num_queries"] = count
    (folder / "config.json").write_text(json.dumps(config))
    [file] = folder.glob("*.safetensors")
    weights = load_file(file)
    boxes = torch.tensor([[(1 + at % 11) / 12, (1 + at // 11) / 12, 0.04, 0.04] for at in range(count)])
    weights["detr_decoder.reference_points.weight"] = boxes.logit()
    weights["detr_decoder.query_embed.weight"] = weights["detr_decoder.query_embed.weight"][:1].repeat(count, 1)
    for name, tensor in weights.items():
        if name.startswith("detr_decoder.box_head."):
            tensor.zero_()
    save_file(weights, file)
    return folder


@pytest.mark.parametrize("count", [100, 101])
def test_sam3_drops_no_object_and_more_than_are_tracked_are_refused(demo, small, pack, tmp_path, count):
    spec = yaml.safe_load(pack.read_text())
    leave_to_sam3(spec, "red cube", "red cube")
    pack.write_text(yaml.safe_dump(spec))
    bag, model = write_bag(tmp_path / "bag", demo.on(CAMERA)[:1]), sam3_that_sees(count, small.sam3, tmp_path / "sam3")
    flags = ["--pack", pack, "--sam3-model", model, "--device", "cpu"]
    labelled = gamma("detector", "label", bag, "--out", tmp_path / "labels", "--teacher", "sam3", *flags)
    assert labelled.returncode == 0, labelled.stderr
    assert len(json.loads((tmp_path / "labels/labels.json").read_text())["annotations"]) == count
    replayed = gamma("replay", bag, *demo.flags(), "--detector", "sam3", *flags)
    if count > 100:
        assert_refused(replayed, "over 100 objects")
    else:
        assert replayed.returncode == 0, replayed.stderr

"""From docs/packs.md to a new task, on a drawn scene."""

import json
import re
import shutil
from dataclasses import replace

import PIL.Image
import pytest
import yaml

from rig.chat import chat_server
from rig.corpus import served_by
from rig.episodes import ROOT, gamma, pixels_of, subgoal_changes, write_bag
from rig.scene import cups


def sentences(ticks):
    return [re.sub(r" at <.*?>", "", text) for _, text in subgoal_changes(ticks)]


@pytest.mark.parametrize("repeats", [2, 3])
def test_the_tutorials_task_counts_and_finds_the_hidden_block(cups_pack, tmp_path, repeats):
    texts = [text for _, text in subgoal_changes(cups(str(cups_pack), repeats).replay(tmp_path / "bag"))]
    assert len(texts) == 2 * repeats + 2
    assert texts[2] == "pick up the red block at <180, 184> for the second time"
    assert texts[-2:] == ["lift the cup at <96, 168>", "all tasks completed"]


def test_the_tutorials_pack_can_prompt_a_model(cups_pack, tmp_path):
    with chat_server(lambda _: "NONE") as (url, heard):
        cups(str(cups_pack), 1).replay(tmp_path / "bag", "--writer", "openai", *served_by(url))
    assert "lift the cup that hides the green block" in json.dumps(heard[0].body)


def test_the_starter_pack_works_as_it_comes(tmp_path):
    gamma("pack", "new", tmp_path / "starter")
    episode = replace(cups(str(tmp_path / "starter")), instruction="Put the red block on the plate twice.")
    assert sentences(episode.replay(tmp_path / "bag"))[-2:] == ["put the red block on the plate", "all tasks completed"]


def test_check_shows_where_evidence_fired_and_why_it_did_not(cups_pack, tmp_path):
    episode = cups(str(cups_pack))
    bag = write_bag(tmp_path / "bag", episode.records)
    good = gamma("pack", "check", cups_pack, bag, *episode.flags())
    assert good.returncode == 0, good.stdout + good.stderr
    assert "resting_on fired: the red block rests 0 px from the plate" in good.stdout

    one_too_many = replace(episode, instruction=episode.instruction.replace("2", "3"))
    bad = gamma("pack", "check", cups_pack, bag, *one_too_many.flags())
    assert bad.returncode == 1
    assert "moved did not fire: the red block at <180, 184> has not moved" in bad.stdout


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace(" ", "\u00a0").encode(),
        lambda text: f"---\n{text.rstrip()}".encode(),
    ],
)
def test_a_pack_saved_by_another_editor_reads_the_same(cups_pack, save):
    clean = gamma("pack", "check", cups_pack).stdout
    (cups_pack / "pack.yaml").write_bytes(save((cups_pack / "pack.yaml").read_text()))
    assert gamma("pack", "check", cups_pack).stdout == clean != ""


def test_a_labelling_tools_boxes_are_brought_into_the_frame(cups_pack, tmp_path):
    PIL.Image.fromarray(pixels_of(cups("").records[0].message)).save(tmp_path / "shot.jpg")
    coco = {
        "images": [{"id": 7, "file_name": "shot.jpg", "width": 640, "height": 480}],
        "categories": [{"id": 3, "name": "plate"}],
        "annotations": [{"id": 1, "image_id": 7, "category_id": 3, "bbox": [420, 330, 80, 80]}],
    }
    (tmp_path / "coco.json").write_text(json.dumps(coco))
    run = gamma(
        "detector", "label", "--coco", tmp_path / "coco.json", "--pack", cups_pack, "--out", tmp_path / "labels"
    )
    assert run.returncode == 0, run.stderr
    (annotation,) = json.loads((tmp_path / "labels/labels.json").read_text())["annotations"]
    assert annotation["bbox"] == pytest.approx([168, 164, 32, 32], abs=0.01)


def test_a_teacher_is_distilled_into_a_compact_detector(cups_pack, tmp_path):
    file, weights = cups_pack / "pack.yaml", cups_pack / "compact.safetensors"
    # A small frame keeps the training short.
    text = file.read_text().replace("default: color", f"default: color, weights: {weights.name}")
    file.write_text(text.replace("height: 256, width: 256", "height: 96, width: 128"))
    episode = cups(str(cups_pack))
    taught = episode.replay(bag := tmp_path / "bag")

    assert gamma("detector", "label", bag, "--pack", cups_pack, "--out", tmp_path / "labels").returncode == 0
    run = gamma("detector", "train", tmp_path / "labels", "--pack", cups_pack, "--out", weights, "--steps", 300)
    assert run.returncode == 0, run.stderr
    precision, recall = map(float, re.search(r"^ *all\b.* ([\d.]+) +([\d.]+)$", run.stdout, re.M).groups())
    assert min(precision, recall) > 0.85, run.stdout
    assert (tmp_path / "labels/contact_sheet.png").exists()
    assert weights.with_suffix(".png").exists()
    assert sentences(episode.replay(bag, "--detector", "compact")) == sentences(taught)

    further = ["detector", "train", tmp_path / "labels", "--pack", cups_pack, "--from", weights, "--steps", 1]
    run = gamma(*further, "--out", tmp_path / "further.safetensors")
    assert float(re.search(r"^ *all\b.* ([\d.]+)$", run.stdout, re.M)[1]) > 0.8, run.stdout

    file.write_text(text)
    assert "another frame than the pack" in gamma(*further, "--out", tmp_path / "other.safetensors").stderr
    assert "it was trained on 128x96 frames" in episode.run(bag, "--detector", "compact").stderr


def test_a_class_with_its_own_detector_needs_no_training_of_compact(demo, demo_ticks, tmp_path):
    file = shutil.copytree(ROOT / "config/packs/robomme", tmp_path / "pack") / "pack.yaml"
    spec = yaml.safe_load(file.read_text())
    spec["classes"]["dot"] = {
        "role": "mark",
        "detector": "color",
        "color": {"hue": [290, 300], "saturation": [90, 100]},
    }
    file.write_text(yaml.safe_dump(spec, sort_keys=False))
    ticks = replace(demo, pack=str(file.parent)).replay(tmp_path / "bag")
    assert subgoal_changes(ticks) == subgoal_changes(demo_ticks)

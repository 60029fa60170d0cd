"""The COCO exports of CVAT, Label Studio, Roboflow and VIA, through `gamma detector label --coco`."""

import json

import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest

from rig.episodes import assert_refused, gamma

BOX = [40, 30, 20, 120]
EXIF_ORIENTATION = 0x112


def write_photo(path, orientation=1):
    """Upright, it is 320x240 with a red bar in `BOX`."""
    pixels = np.full((240, 320, 3), 120, np.uint8)
    pixels[30:150, 40:60] = (230, 10, 10)
    turn = {1: 0, 3: 180, 6: 90, 8: 270}[orientation]
    exif = PIL.Image.Exif()
    exif[EXIF_ORIENTATION] = orientation
    path.parent.mkdir(parents=True, exist_ok=True)
    PIL.Image.fromarray(pixels).rotate(turn, expand=True).save(path, quality=95, exif=exif)
    assert np.asarray(PIL.ImageOps.exif_transpose(PIL.Image.open(path)))[90, 50, 0] > 200


def write_coco(path, image=(), annotation=(), **others):
    coco = {
        "images": [{"id": 1, "file_name": "a.jpg", "width": 320, "height": 240} | dict(image)],
        "annotations": [{"id": 1, "image_id": 1, "category_id": 1, "bbox": BOX} | dict(annotation)],
        "categories": [{"id": 1, "name": "red cube"}],
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(coco | others))
    return path


def label(export, out):
    return gamma("detector", "label", "--coco", export, "--pack", "robomme", "--out", out)


def assert_each_box_fits_the_bar(export, out, count=1):
    run = label(export, out)
    assert run.returncode == 0, run.stderr
    labels = json.loads((out / "labels.json").read_text())
    assert len(labels["annotations"]) == count
    for image, annotation in zip(labels["images"], labels["annotations"], strict=True):
        pixels = np.asarray(PIL.Image.open(out / image["file_name"]))
        rows, cols = np.nonzero((pixels[..., 0] > 180) & (pixels[..., 1] < 70))
        assert annotation["bbox"] == pytest.approx([cols.min(), rows.min(), np.ptp(cols) + 1, np.ptp(rows) + 1], abs=2)


def test_cvats_folder_is_read_with_each_subset_and_its_turned_boxes(tmp_path):
    for subset, degrees in ("train", 90.0), ("Validation", 270):
        write_photo(tmp_path / f"export/images/{subset}/a.jpg")
        turned = {"bbox": [-10, 80, 120, 20], "attributes": {"occluded": False, "rotation": degrees}}
        file = write_coco(tmp_path / f"export/annotations/instances_{subset}.json", annotation=turned)
    assert_each_box_fits_the_bar(file, tmp_path / "one")
    assert_each_box_fits_the_bar(tmp_path / "export", tmp_path / "all", count=2)


def test_roboflows_folder_is_read_with_its_numbers_as_text(tmp_path):
    categories = [{"id": 0, "name": "my-project", "supercategory": "none"}, {"id": 1, "name": "red-cube"}]
    for subset in "train", "valid":
        write_photo(tmp_path / f"export/{subset}/a.jpg")
        as_text = {"bbox": [40, 30, "20.00", "120.00"], "segmentation": [], "iscrowd": False}
        write_coco(tmp_path / f"export/{subset}/_annotations.coco.json", annotation=as_text, categories=categories)
    assert_each_box_fits_the_bar(tmp_path / "export", tmp_path / "out", count=2)


@pytest.mark.parametrize("size", [-1, None, 0])
def test_vias_file_is_read_with_an_unknown_size_and_ids_as_text(tmp_path, size):
    write_photo(tmp_path / "a.jpg", orientation=6)
    write_coco(tmp_path / "via_project_coco.json", {"width": size, "height": size}, {"image_id": "1", "area": None})
    assert_each_box_fits_the_bar(tmp_path, tmp_path / "out")


@pytest.mark.parametrize("orientation", [3, 6, 8])
def test_boxes_are_on_a_phones_photo_as_it_was_shown(tmp_path, orientation):
    write_photo(tmp_path / "images/a.jpg", orientation)
    assert_each_box_fits_the_bar(write_coco(tmp_path / "upright.json"), tmp_path / "upright")

    width, height = PIL.Image.open(tmp_path / "images/a.jpg").size
    stored = {"width": width, "height": height, "file_name": "..\\..\\label-studio\\media\\upload\\1\\a.jpg"}
    write_coco(tmp_path / "result.json", stored, info={"contributor": "Label Studio"})
    assert_each_box_fits_the_bar(tmp_path, tmp_path / "label_studio")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"image": {"width": 240, "height": 320}}, "its EXIF orientation turns it to 320x240"),
        ({"image": {"width": 640, "height": 480}}, "was labelled at 640x480"),
        ({"image": {"file_name": "b.jpg"}}, "cannot find b.jpg"),
        ({"images": [{"id": 1, "file_name": name} for name in ("a.jpg", "b.jpg")]}, "b.jpg has the id 1"),
        ({"categories": [{"id": 1, "name": f"{it} cube"} for it in ("red", "blue")]}, "have the same id, 1"),
        ({"annotation": {"bbox": [400, 30, 20, 20]}}, "a box lies outside"),
        ({"annotation": {"category_id": None}}, "give each box a class"),
        ({"annotation": {"bbox": [0.1, 0.1, 0.2, 0.2]}}, "in pixels"),
    ],
)
def test_labels_that_are_ambiguous_are_refused_and_nothing_is_left(tmp_path, changes, cause):
    write_photo(tmp_path / "in/a.jpg", orientation=6)
    assert_refused(label(write_coco(tmp_path / "in/labels.json", **changes), tmp_path / "out"), cause)
    assert [it.name for it in tmp_path.iterdir()] == ["in"]

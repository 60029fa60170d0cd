"""How far our models are from transformers in f32 and, in bf16, how far transformers itself is."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from PIL import Image

from . import qwen, sam3
from .checkpoints import HERE
from .probe import Probe
from .qwen import Question

Outputs = dict[str, Any]
BANK = [f"completed: pick up the red cube at <{60 + 7 * n}, {200 - 9 * n}> — «{n}»" for n in range(12)]


def write_pictures(folder: Path) -> list[Path]:
    """One of the size that Qwen takes as it is, one that it rounds, and one that it enlarges."""
    sheet = Image.open(HERE.parents[1] / "docs/demo.jpg").convert("RGB")
    paths = [folder / f"picture_{index}.png" for index in range(3)]
    for index, (path, (width, height)) in enumerate(zip(paths, [(256, 256), (400, 240), (90, 130)], strict=True)):
        sheet.crop((40 * index, 0, 40 * index + width, height)).save(path)
    return paths


def questions(pictures: list[Path], adapter: str | Path | None) -> dict[str, Question]:
    text = Question(["Bank:\n" + "\n".join(BANK), "\nWhat is next?"])
    seen = Question(["Frames:\n", *[part for it in pictures for part in (it, "red cube <65, 147>\n")], "What is new?"])
    adapted = {"text_adapter": replace(text, adapter=adapter), "pictures_adapter": replace(seen, adapter=adapter)}
    return {"text": text, "pictures": seen} | (adapted if adapter else {})


def every_length() -> list[Question]:
    """A GPU's kernels work in tiles, and may go wrong only where a pass ends just past one. Each digit is a token."""
    return [Question(["0" * count], system="ab"[count % 2], max_tokens=1) for count in range(1, 140)]


def largest_errors(ours: Outputs, theirs: Outputs) -> dict[str, float]:
    """Tokens count as numbers, so one that differs is an error of at least 1."""

    def error(name: str) -> float:
        if ours[name].shape != theirs[name].shape:
            return float("inf")
        return float((ours[name] - theirs[name]).double().abs().nan_to_num(float("inf")).max())

    return {name: error(name) for name in theirs}


def relative_error(outputs: Iterable[Any], references: Iterable[Any]) -> float:
    output, reference = (torch.cat([it.flatten() for it in tensors]).double() for tensors in (outputs, references))
    return float((output - reference).norm() / reference.norm())


def compare_sam3(probe: Probe, name: str | Path, pictures: list[Path]) -> dict[str, float]:
    def theirs(dtype: Any) -> list[Outputs]:
        model, processor = sam3.load(name, probe.device, dtype)
        return [sam3.theirs(model, processor, picture) for picture in pictures]

    ours, exact = [sam3.ours(probe, name, picture) for picture in pictures], theirs(torch.float32)
    if probe.precision == "f32":
        return worst("sam3", ours, exact)
    rounded = theirs(torch.bfloat16)
    return {
        name: error
        for it in ("boxes", "scores", "masks")
        for name, error in beside(f"sam3_{it}", it, ours, rounded, exact).items()
    }


def compare_qwen(probe: Probe, name: str | Path, asked: list[Question]) -> dict[str, float]:
    def theirs(dtype: Any, asked: list[Question]) -> list[Outputs]:
        model, processor = qwen.load(name, probe.device, dtype)
        return [qwen.theirs(model, processor, question) for question in asked]

    exact = theirs(torch.float32, asked)
    answers = [it["tokens"].tolist() for it in exact]
    if probe.precision == "bf16":
        asked = [replace(question, forced=answer) for question, answer in zip(asked, answers, strict=True)]
    # Three times more with its answer as the draft, as the third finds its prompt cached.
    drafted = [
        replace(question, draft=answer) for question, answer in zip(asked, answers, strict=True) for _ in range(3)
    ]
    ours = qwen.ours(probe, name, asked + drafted)
    thrice = [it for it in exact for _ in range(3)]
    if probe.precision == "f32":
        return worst("qwen", ours, exact + thrice)
    rounded = theirs(torch.bfloat16, asked)
    stepped = beside("qwen_logits", "logits", ours[: len(asked)], rounded, exact)
    return stepped | {
        "qwen_drafted_logits": relative_error(column(ours[len(asked) :], "logits"), column(thrice, "logits"))
    }


def column(rows: list[Outputs], name: str) -> list[Any]:
    return [row[name] for row in rows]


def worst(model: str, ours: list[Outputs], theirs: list[Outputs]) -> dict[str, float]:
    errors = [largest_errors(*pair) for pair in zip(ours, theirs, strict=True)]
    return {f"{model}_{name}": max(column(errors, name)) for name in errors[0]}


def beside(
    title: str, name: str, ours: list[Outputs], rounded: list[Outputs], exact: list[Outputs]
) -> dict[str, float]:
    errors = [relative_error(column(rows, name), column(exact, name)) for rows in (ours, rounded)]
    return dict(zip([title, f"transformers_{title}"], errors, strict=True))


def measure(
    probe: Probe, sam3_name: str | Path, qwen_name: str | Path, adapter: str | Path | None, scratch: Path
) -> dict[str, float]:
    """In f32 the errors are the largest absolute ones. In bf16 they are relative norms."""
    torch.backends.cudnn.allow_tf32 = False
    pictures = write_pictures(scratch)
    errors = compare_sam3(probe, sam3_name, pictures[:2])
    errors |= compare_qwen(probe, qwen_name, list(questions(pictures, adapter).values()))
    if probe.precision == "f32" and probe.device != "cpu":
        model = qwen.load(qwen_name, probe.device)
        theirs = [qwen.theirs(*model, question) for question in every_length()]
        errors |= worst("qwen_every_length", qwen.ours(probe, qwen_name, every_length()), theirs)
    ours = {name: error for name, error in errors.items() if not name.startswith("transformers_")}
    if probe.precision == "bf16":
        ratios = [error / errors["transformers_" + name.replace("_drafted", "")] for name, error in ours.items()]
        errors["max_ratio"] = max(ratios)
    return errors | {"max_error": max(ours.values())}

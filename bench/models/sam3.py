"""What SAM 3 makes of a picture, by us and by transformers, in one form."""

from pathlib import Path
from typing import Any

import torch
import transformers as hf
from PIL import Image

from .probe import Probe

PHRASES = [
    "a small red block on the table",
    "a small green block on the table",
    "a small blue block on the table",
    "White  container box",
    "a grey push button on the table",
    "a flat square target marker on the table",
    "a white open box",
    "a thin stick standing on the table",
    "a long cylindrical peg on the table",
    "robot arm",
]
MASKED_QUERIES = [0, 3]


def ours(probe: Probe, name: str | Path, picture: Path) -> dict[str, Any]:
    reply, tensors = probe.run("sam3", model=name, picture=picture, phrases=PHRASES, masks=MASKED_QUERIES)
    centres, sizes, scores = tensors["answers"].split(2, dim=-1)
    return {
        "tokens": torch.tensor([token for phrase in reply["tokens"] for token in phrase]),
        "pixels": tensors["pixels"].permute(2, 0, 1),
        "boxes": torch.cat([centres - sizes / 2, centres + sizes / 2], dim=-1),
        "scores": scores.squeeze(-1),
        "masks": tensors["masks"],
    }


def load(name: str | Path, device: str = "cpu", dtype: Any = torch.float32) -> tuple[Any, Any]:
    return hf.Sam3Model.from_pretrained(name, dtype=dtype).to(device), hf.Sam3Processor.from_pretrained(name)


@torch.inference_mode()
def theirs(model: Any, processor: Any, picture: Path) -> dict[str, Any]:
    pixels = processor(images=Image.open(picture), return_tensors="pt").pixel_values
    vision = model.get_vision_features(pixels.to(model.device, model.dtype))
    rows: dict[str, list[Any]] = {"tokens": [], "boxes": [], "scores": [], "masks": []}
    for phrase in PHRASES:
        text = processor(text=phrase, return_tensors="pt").to(model.device)
        output = model(vision_embeds=vision, **text)
        [found] = processor.post_process_object_detection(output, threshold=-1)
        rows["tokens"].append(text.input_ids[text.attention_mask == 1])
        rows["boxes"].append(found["boxes"][None])
        rows["scores"].append(found["scores"][None])
        rows["masks"].append(output.pred_masks[:, MASKED_QUERIES])
    return {"pixels": pixels[0]} | {name: torch.cat(row).float().cpu() for name, row in rows.items()}

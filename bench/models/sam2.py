"""SAM 2.1's masks of a video of our simulated table, by us and by transformers, and the time that each takes."""

import json
import subprocess
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
import transformers as hf
from PIL import Image

from .checkpoints import HERE
from .probe import Probe

MODEL = "facebook/sam2.1-hiera-tiny"
VIDEO = HERE.parents[1] / "test/data/tabletop.mp4"
TRACKED_FRAMES = 30
SMALL_SIDE, FULL_SIDE = 256, 1024


@dataclass(frozen=True)
class Clip:
    pictures: list[Path]
    # In the first picture: left, top, right and bottom, from 0 to 1.
    boxes: list[list[float]]
    side: int

    @classmethod
    def of(cls, pictures: list[Path], side: int) -> "Clip":
        """`pictures` are the video's frames, from its first."""
        width, height = Image.open(pictures[0]).size
        marks = json.loads(VIDEO.with_suffix(".json").read_text())
        boxes = [[edge / size for edge, size in zip(mark["box"], [width, height] * 2, strict=True)] for mark in marks]
        return cls(pictures, boxes, side)

    def stretched(self, folder: Path) -> "Clip":
        """Its pictures at the model's side already, so that neither side is timed on resizing them."""
        paths = [folder / f"stretched_{index}.png" for index in range(len(self.pictures))]
        for picture, path in zip(self.pictures, paths, strict=True):
            Image.open(picture).resize((self.side, self.side)).save(path, compress_level=1)
        return replace(self, pictures=paths)


def write_pictures(folder: Path) -> list[Path]:
    count = str(1 + TRACKED_FRAMES)
    subprocess.run(["ffmpeg", "-v", "error", "-i", VIDEO, "-frames:v", count, folder / "video_%03d.png"], check=True)
    return sorted(folder.glob("video_*.png"))


def ours(probe: Probe, name: str, clip: Clip, passes: int = 1) -> tuple[Any, float]:
    """The logits as [frame, thing, row, col], and the milliseconds of a tracked frame in the last pass."""
    job = {"model": name, "side": clip.side, "pictures": clip.pictures, "boxes": clip.boxes, "passes": passes}
    reply, tensors = probe.run("sam2", **job)
    return tensors["logits"], reply["frame_ms"]


def load(name: str, side: int, device: str, dtype: Any) -> tuple[Any, Any]:
    config = hf.Sam2VideoConfig.from_pretrained(name)
    config.image_size = config.prompt_encoder_config.image_size = side
    config.vision_config.backbone_feature_sizes = [[side // stride] * 2 for stride in (4, 8, 16)]
    config.memory_attention_rope_feat_sizes = [side // 16] * 2
    processor = hf.Sam2VideoProcessor.from_pretrained(name)
    processor.target_size = side
    processor.video_processor.size = type(processor.video_processor.size)(height=side, width=side)
    return hf.Sam2VideoModel.from_pretrained(name, config=config, dtype=dtype).to(device), processor


@torch.inference_mode()
def theirs(name: str, clip: Clip, device: str, dtype: Any, passes: int = 1) -> tuple[Any, float]:
    """As `ours`. The whole video is on the device before the clock starts."""
    model, processor = load(name, clip.side, device, dtype)
    pictures = [Image.open(path).convert("RGB") for path in clip.pictures]
    boxes = [[edge * size for edge, size in zip(box, pictures[0].size * 2, strict=True)] for box in clip.boxes]
    for _ in range(passes):
        places = {"inference_device": device, "processing_device": "cpu"}
        session = processor.init_video_session(video=pictures, dtype=dtype, **places)
        things = list(range(len(boxes)))
        processor.add_inputs_to_inference_session(session, frame_idx=0, obj_ids=things, input_boxes=[boxes])
        logits = [model(session, frame_idx=0).pred_masks.cpu()]
        began = time.perf_counter()
        logits += [output.pred_masks.cpu() for output in model.propagate_in_video_iterator(session, start_frame_idx=1)]
        seconds = time.perf_counter() - began
    return torch.stack(logits).squeeze(2).float(), 1000 * seconds / (len(pictures) - 1)


def overlaps(first: Any, second: Any) -> Any:
    """Each mask's intersection over union, as [frame, thing]. It is 1 where both are empty."""
    shared, either = (it.sum(dim=(2, 3)) for it in ((first > 0) & (second > 0), (first > 0) | (second > 0)))
    return torch.where(either > 0, shared / either, 1.0)


def parity(device: str, name: str, clip: Clip) -> dict[str, float]:
    """In f32, whatever precision the other models are compared in. `sam2_mask_iou` is that of the worst mask."""
    torch.backends.cudnn.allow_tf32 = False
    our_logits, _ = ours(Probe(device, "f32"), name, clip)
    their_logits, _ = theirs(name, clip, device, torch.float32)
    ious = overlaps(our_logits, their_logits)
    return {
        "sam2_mask_iou": float(ious.min()),
        "sam2_mean_mask_iou": float(ious.mean()),
        "sam2_masks_in_view": float((their_logits > 0).any(dim=3).any(dim=2).sum()),
    }


def timing(probe: Probe, name: str, clip: Clip) -> dict[str, float]:
    """Both in the probe's precision, on their second pass through the video."""
    dtype = torch.bfloat16 if probe.precision == "bf16" else torch.float32
    # Its best shot: the tick's baseline switches cuDNN's attention off, which suits lengths that keep changing.
    torch.backends.cuda.enable_cudnn_sdp(True)
    our_logits, our_ms = ours(probe, name, clip, passes=2)
    their_logits, their_ms = theirs(name, clip, probe.device, dtype, passes=2)
    return {
        "sam2_frame_ms": our_ms,
        "baseline_sam2_frame_ms": their_ms,
        "sam2_timed_mask_iou": float(overlaps(our_logits, their_logits).mean()),
    }

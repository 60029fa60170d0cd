"""The time of a tick's stages on one GPU: ours, and the usual Python stack's on the same checkpoints."""

import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch

from . import sam3
from .probe import Probe
from .workload import FRAME_SIDE, FRAMES

# Estimates of GAMMA's prompts and answers, in tokens. A frame of 256 px takes 64 more.
COUNTS = {"writer_text": 1000, "event_line": 48, "none_line": 2, "reasoner_text": 500, "subgoal": 20}
CONTEXT = 8192


def median_ms(work: Callable[[], object]) -> float:
    def timed() -> float:
        start = time.perf_counter()
        work()
        torch.cuda.synchronize()
        return 1000 * (time.perf_counter() - start)

    timed()
    return statistics.median(timed() for _ in range(3))


def baseline_sam3_ms(name: str | Path, device: str) -> float:
    """The frame is encoded once, and each phrase then has a call of its own."""
    model, processor = sam3.load(name, device, torch.bfloat16)
    pixels = torch.randn(1, 3, model.config.image_size, model.config.image_size).to(device, torch.bfloat16)
    texts = [processor(text=phrase, return_tensors="pt").to(device) for phrase in sam3.PHRASES]

    def frame() -> None:
        vision = model.get_vision_features(pixels)
        for text in texts:
            model(vision_embeds=vision, **text)

    return median_ms(frame)


def baseline_agents_ms(model: Any, processor: Any) -> dict[str, float]:
    """With no adapter, which would only slow it."""
    frames = torch.randint(256, (FRAMES, 3, FRAME_SIDE, FRAME_SIDE), dtype=torch.uint8)
    pictures = processor(
        images=list(frames), text="<|vision_start|><|image_pad|><|vision_end|>" * FRAMES, return_tensors="pt"
    )
    tokens = torch.cat([pictures.input_ids, torch.randint(100, 256, (1, COUNTS["writer_text"]))], dim=1)
    writer = {name: pictures[name] for name in ("pixel_values", "image_grid_thw")}
    writer |= {"input_ids": tokens, "mm_token_type_ids": (tokens == model.config.image_token_id).int()}
    reasoner = {"input_ids": torch.randint(100, 256, (1, COUNTS["reasoner_text"]))}

    def answer_ms(inputs: dict[str, Any], answer: str) -> float:
        inputs = {name: tensor.to(model.device) for name, tensor in inputs.items()}
        lengths = dict.fromkeys(["min_new_tokens", "max_new_tokens"], COUNTS[answer])
        return median_ms(partial(model.generate, **inputs, **lengths, do_sample=False))

    return {
        "writer_event_ms": answer_ms(writer, "event_line"),
        "writer_none_ms": answer_ms(writer, "none_line"),
        "reasoner_ms": answer_ms(reasoner, "subgoal"),
    }


def baseline(model: Any, processor: Any, sam3_ms: float) -> dict[str, float]:
    ms = {"sam3_ms": sam3_ms} | baseline_agents_ms(model, processor)
    all_but_the_writer = (FRAMES - 1) * ms["sam3_ms"] + ms["reasoner_ms"]
    ms["event_tick_ms"] = all_but_the_writer + ms["writer_event_ms"]
    ms["quiet_tick_ms"] = all_but_the_writer + ms["writer_none_ms"]
    return {f"baseline_{name}": value for name, value in ms.items()}


def ours(
    probe: Probe, sam3_name: str | Path, qwen_name: str | Path, adapter: str | Path | None, seed: int
) -> dict[str, float]:
    """Each agent has a copy of the adapter."""
    models = {"sam3": sam3_name, "qwen": qwen_name, "adapters": [adapter] * 2, "phrases": sam3.PHRASES}
    figures, _ = probe.run(
        "timing", **models, **COUNTS, frames=FRAMES, frame_side=FRAME_SIDE, context=CONTEXT, seed=seed
    )
    return dict(figures)

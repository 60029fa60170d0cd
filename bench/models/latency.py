"""From the arrival of a window's last frame to the subgoal: ours, and transformers on the same prompts and answers."""

import random
import statistics
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch
import transformers as hf

from . import qwen, sam3, timing
from .checkpoints import PACK
from .probe import Probe
from .workload import FRAME_SIDE, FRAMES, LINE, SUBGOAL, Workload

# Each kind of tick is run this often, after one of each that warms up.
RUNS = 9
# As in the bundled packs: SAM 3 detects 15 frames a second, and a model is shown 5.
SAMPLING = {"stride": 0.2, "frames_a_stride": 3, "strides_a_window": FRAMES - 1}
# Tokens that are chosen within this of each other come from one pass.
SAME_PASS_MS = 0.5


def workload(name: str | Path, seed: int) -> tuple[Workload, list[dict[str, Any]]]:
    work = Workload(hf.AutoTokenizer.from_pretrained(name), random.Random(seed))
    return work, work.ticks([True, False] * (RUNS + 1))


def single_steps_ms(chosen_ms: list[float]) -> list[float]:
    """The time of each pass that follows one that gave a single token. A pass after accepted guesses reads them too."""
    gaps = [later - earlier for earlier, later in pairwise(chosen_ms)]
    return [gap for before, gap in pairwise(gaps) if min(before, gap) > SAME_PASS_MS]


def ours(
    probe: Probe, sam3_name: str | Path, qwen_name: str | Path, adapter: str | Path | None, seed: int
) -> dict[str, float]:
    work, ticks = workload(qwen_name, seed)
    agent = {"adapter": adapter, "system": work.system()}
    run, _ = probe.run(
        "latency",
        qwen=qwen_name,
        context=timing.CONTEXT,
        pack=PACK,
        writer=agent | {"answer": LINE},
        reasoner=agent | {"answer": SUBGOAL},
        camera={"sam3": sam3_name, "phrases": sam3.PHRASES, "frame_side": FRAME_SIDE} | SAMPLING,
        ticks=ticks,
    )
    figures: dict[str, float] = {"line_tokens": work.count(LINE), "subgoal_tokens": work.count(SUBGOAL)}
    drafted, stepped = run[2::2], run[3::2]
    for kind, measured in (("drafted", drafted), ("event", stepped)):
        latencies = [tick["latency_ms"] for tick in measured]
        figures[f"{kind}_latency_ms"] = statistics.median(latencies)
        figures[f"worst_{kind}_latency_ms"] = max(latencies)
    answers = [tick[role]["chosen_ms"] for tick in stepped for role in ("writer", "reasoner")]
    figures["token_ms"] = statistics.median(ms for chosen_ms in answers for ms in single_steps_ms(chosen_ms))
    figures["last_frame_detected_ms"] = statistics.median(tick["detected_ms"] for tick in drafted)
    for role in ("writer", "reasoner"):
        figures[f"last_frame_{role}_ms"] = statistics.median(tick[role]["chosen_ms"][-1] for tick in drafted)
        figures[f"{role}_cached_tokens"] = statistics.median(tick[role]["cached"] for tick in drafted)
        figures[f"{role}_passes"] = statistics.median(tick[role]["passes"] for tick in stepped)
    return figures


def text(words: str) -> dict[str, Any]:
    return {"type": "text", "text": words}


def baseline(model: Any, processor: Any, name: str | Path, sam3_ms: float, seed: int) -> dict[str, float]:
    """With no adapter and no grammar, which would only slow it. `sam3_ms` is transformers' for the last frame."""
    work, ticks = workload(name, seed)
    tick, frame = ticks[RUNS], torch.randint(256, (3, FRAME_SIDE, FRAME_SIDE), dtype=torch.uint8)
    frames = [part for it in tick["frame_texts"] for part in ({"type": "image", "image": frame}, text(it))]
    reasoner = [text(tick["reasoner_start"] + tick["reasoner_end"])]

    def answer_ms(inputs: Any, tokens: int) -> float:
        generate = partial(model.generate, **inputs.to(model.device), min_new_tokens=tokens, max_new_tokens=tokens)
        return timing.median_ms(partial(generate, do_sample=False))

    def both_ms(writer: Any, reasoner: Any) -> float:
        # The token that ends an answer takes a pass too.
        return sam3_ms + answer_ms(writer, work.count(LINE) + 1) + answer_ms(reasoner, work.count(SUBGOAL) + 1)

    whole = [qwen.chat_inputs(processor, work.system(), it) for it in ([text(tick["writer_start"]), *frames], reasoner)]
    # Its best shot: as if all but the last frame and the bank's new line were cached, and cost nothing.
    ends = [frames[-2:], [text(LINE + tick["reasoner_end"])]]
    return {
        "writer_prompt_tokens": whole[0].input_ids.numel(),
        "reasoner_prompt_tokens": whole[1].input_ids.numel(),
        "baseline_event_latency_ms": both_ms(*whole),
        "baseline_cached_latency_ms": both_ms(*(qwen.chat_inputs(processor, "", it) for it in ends)),
    }

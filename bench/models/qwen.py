"""Qwen's answers, by us and by transformers with peft, in one form."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import peft
import torch
import transformers as hf
from PIL import Image

from .probe import Probe


@dataclass(frozen=True)
class Question:
    user: list[str | Path]
    """Text, and pictures."""
    system: str = "You keep a robot's memory."
    adapter: str | Path | None = None
    max_tokens: int = 32
    draft: list[int] = field(default_factory=list)
    forced: list[int] = field(default_factory=list)
    """The answer's tokens, where logits are to be compared along one path."""
    pattern: str | None = None
    read_ahead: list[list[str | Path]] = field(default_factory=list)
    """Starts of `user`, right or wrong, that ours reads before it."""

    def pictures(self) -> list[Path]:
        return [part for part in self.user if isinstance(part, Path)]


def ours(probe: Probe, name: str | Path, questions: list[Question], context: int = 4096) -> list[dict[str, Any]]:
    def given(turn: list[str | Path]) -> list[dict[str, Any]]:
        return [{"picture" if isinstance(it, Path) else "text": it} for it in turn]

    def request(question: Question) -> dict[str, Any]:
        return asdict(question) | {"user": given(question.user), "read_ahead": list(map(given, question.read_ahead))}

    replies, tensors = probe.run("qwen", model=name, context=context, questions=[request(it) for it in questions])
    return [
        reply
        | {name: torch.tensor(reply[name]) for name in ("prompt", "tokens")}
        | {"logits": tensors[str(index)], "pixels": joined([tensors[str(it)] for it in question.pictures()])}
        for index, (question, reply) in enumerate(zip(questions, replies, strict=True))
    ]


def joined(patches: list[Any]) -> Any:
    """transformers repeats each patch over two time steps."""
    rows = [it.unflatten(1, (3, 1, -1)).expand(-1, -1, 2, -1).flatten(1) for it in patches]
    return torch.cat(rows) if rows else torch.zeros(1)


def load(name: str | Path, device: str = "cpu", dtype: Any = torch.float32) -> tuple[Any, Any]:
    model = hf.Qwen3_5ForConditionalGeneration.from_pretrained(name, dtype=dtype, device_map=device)
    return model, hf.AutoProcessor.from_pretrained(name)


@contextmanager
def adapted(model: Any, adapter: str | Path | None) -> Iterator[None]:
    wrapped = adapter and peft.PeftModel.from_pretrained(model, adapter)
    try:
        yield
    finally:
        if wrapped:
            wrapped.unload()
            vars(model).pop("peft_config", None)


def inputs_for(processor: Any, question: Question) -> Any:
    parts = [
        {"type": "image", "image": Image.open(it)} if isinstance(it, Path) else {"type": "text", "text": it}
        for it in question.user
    ]
    return chat_inputs(processor, question.system, parts)


def chat_inputs(processor: Any, system: str, parts: list[dict[str, Any]]) -> Any:
    turns = [{"role": "system", "content": [{"type": "text", "text": system}]}, {"role": "user", "content": parts}]
    return processor.apply_chat_template(
        turns, add_generation_prompt=True, enable_thinking=False, tokenize=True, return_dict=True, return_tensors="pt"
    )


@torch.no_grad()
def theirs(model: Any, processor: Any, question: Question) -> dict[str, Any]:
    inputs = inputs_for(processor, question)
    prompt, pixels = inputs.input_ids[0], inputs.get("pixel_values", torch.zeros(1))
    forced = (lambda _, tokens: [question.forced[len(tokens) - len(prompt)]]) if question.forced else None
    with adapted(model, question.adapter):
        output = model.generate(
            **inputs.to(model.device),
            max_new_tokens=question.max_tokens,
            prefix_allowed_tokens_fn=forced,
            do_sample=False,
            repetition_penalty=1.0,
            eos_token_id=None,
            output_logits=True,
            return_dict_in_generate=True,
        )
    tokens, logits = output.sequences[0, len(prompt) :].cpu(), torch.cat(output.logits).cpu()
    return {"prompt": prompt, "pixels": pixels, "tokens": tokens, "logits": logits}

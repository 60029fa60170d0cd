"""Trains a small Qwen3.5 language model from scratch, on an endless stream of records."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import torch

ROWS, ROW_TOKENS = 32, 768
# Records that find no room, after which a batch is full enough.
MISFITS = 8
ADAMS_RATE, MUONS_RATE = 2e-3, 7e-3


class Record(NamedTuple):
    tokens: list[int]
    # Of each token's loss, as whole numbers.
    weights: list[int]


# The same number gives the same stream.
Stream = Callable[[int], Iterator[Record]]


class Batches(torch.utils.data.IterableDataset):  # type: ignore[misc]
    """Each token, its weight and its record's number. Records share rows, so every batch has the same shape."""

    def __init__(self, stream: Stream) -> None:
        self.stream = stream

    def __iter__(self) -> Iterator[Any]:
        records = self.stream(torch.utils.data.get_worker_info().id)
        while True:
            batch, filled, misfits = np.zeros((3, ROWS, ROW_TOKENS), np.int64), np.zeros(ROWS, int), 0
            for number, (tokens, weights) in enumerate(records, 1):
                row = np.argmax(filled + len(tokens) <= ROW_TOKENS)
                start, end = filled[row], filled[row] + len(tokens)
                if end <= ROW_TOKENS:
                    batch[:, row, start:end], filled[row] = (tokens, weights, [number] * len(tokens)), end
                elif (misfits := misfits + 1) == MISFITS:
                    break
            yield torch.from_numpy(batch)


def orthogonal(updates: Any) -> Any:
    """Muon's step, for a stack of matrices. torch's own takes them one at a time."""
    rows, columns = updates.shape[1:]
    wide = (updates.mT if rows > columns else updates) / (updates.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(5):
        square = wide @ wide.mT
        wide = 3.4445 * wide + (-4.775 * square + 2.0315 * square @ square) @ wide
    return wide.mT * (rows / columns) ** 0.5 if rows > columns else wide


class Muon:
    def __init__(self, matrices: list[Any]) -> None:
        self.groups = [list(it) for _, it in groupby(sorted(matrices, key=lambda it: it.shape), lambda it: it.shape)]
        self.momenta = [torch.zeros_like(torch.stack(it)) for it in self.groups]

    @torch.no_grad()
    def step(self, rate: Any) -> None:
        for group, momentum in zip(self.groups, self.momenta, strict=True):
            gradients = torch.stack([it.grad for it in group])
            updates = orthogonal(gradients.lerp(momentum.lerp_(gradients, 0.05), 0.95))
            torch._foreach_sub_(group, (rate * (0.05 * torch.stack(group) + updates)).contiguous().unbind())


def loss_on(model: Any, batch: Any) -> Any:
    tokens, weights, numbers = batch
    # A linear layer does see the records before, through a state that fades within a few tokens.
    masks = {"full_attention": (numbers[:, None, :, None] == numbers[:, None, None]).tril(), "linear_attention": None}
    with torch.autocast("cuda", torch.bfloat16, enabled=batch.is_cuda, cache_enabled=False):
        states = model.model.language_model(input_ids=tokens, attention_mask=masks, use_cache=False).last_hidden_state
        logits = model.lm_head(states[:, :-1]).flatten(end_dim=1)
        each = torch.nn.functional.cross_entropy(logits, tokens[:, 1:].flatten(), reduction="none")
    return (each * weights[:, 1:].flatten()).sum() / weights[:, 1:].sum()


def recorded(work: Callable[[], None]) -> Callable[[], None]:
    """As a CUDA graph. So small a model otherwise leaves the GPU idle for two thirds of the time."""
    side, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(3):
            work()
    torch.cuda.synchronize()
    with torch.cuda.graph(graph, stream=side):
        work()
    return lambda: graph.replay()


def schedule(steps: int) -> Iterator[float]:
    """Each step's share of the rate. It warms up, holds, and falls to 0 over the last 60%."""
    return (min((step + 1) / 100, 1, (1 - step / steps) / 0.6) for step in range(steps))


def train(model: Any, stream: Stream, steps: int) -> None:
    language, has_gpu = model.model.language_model, model.device.type == "cuda"
    workers = max(1, len(os.sched_getaffinity(0)) - 2)
    batches = iter(torch.utils.data.DataLoader(Batches(stream), None, num_workers=workers))
    # A graph reads and writes these in place.
    batch = next(batches).to(model.device)
    adams_rate, mean_loss = (torch.zeros((), device=model.device) for _ in range(2))
    matrices = [it for it in language.layers.parameters() if it.dim() == 2 and min(it.shape) > 8]
    others = [it for it in language.parameters() if all(it is not matrix for matrix in matrices)]
    muon, adam = Muon(matrices), torch.optim.AdamW(others, adams_rate, (0.9, 0.98), fused=True, capturable=has_gpu)

    def learn() -> None:
        loss = loss_on(model, batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(language.parameters(), 1.0)
        adam.step()
        muon.step(adams_rate * (MUONS_RATE / ADAMS_RATE))
        language.zero_grad()
        mean_loss.lerp_(loss.detach(), 0.01)

    if has_gpu:
        torch.set_float32_matmul_precision("high")
        for layer, kind in zip(language.layers, language.config.layer_types, strict=True):
            if kind == "full_attention":
                layer.compile(dynamic=False)
    take_step, began = recorded(learn) if has_gpu else learn, time.monotonic()
    for step, share in enumerate(schedule(steps), 1):
        batch.copy_(next(batches))
        adams_rate.fill_(ADAMS_RATE * share)
        take_step()
        if step % 1000 == 0:
            seconds = time.monotonic() - began
            print(f"step {step} at {seconds:.0f} s: the loss is {mean_loss:.4f}", file=sys.stderr, flush=True)

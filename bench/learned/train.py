"""Trains the policy: it clones the scripted stand-in, and is then corrected by it in rounds of DAgger.

It needs torch, and takes a GPU if there is one. Each round's checkpoint is written to the folder.
"""

import argparse
import json
import os
import time
from concurrent.futures import Executor, ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch

from learned.lessons import Lessons, lessons_of
from learned.lockstep import is_won
from learned.network import Network, layers

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# Both are far from the benchmarks' seeds.
FIRST_TRAINING_SEED, FIRST_SCORING_SEED = 1_000_000, 900_000
LEARNING_RATE, WEIGHT_DECAY = 1.5e-3, 0.02
# Above this, an error counts linearly. A moment with two right chunks then pulls less towards their mean.
HUBER_DELTA = 0.2
# In later rounds, this share of the episodes is still the stand-in's.
STAND_INS_SHARE = 0.15

Weights = dict[str, torch.Tensor]


def first_weights() -> Weights:
    weights = {}
    for name, (inputs, outputs) in layers().items():
        weights[f"{name}.weight"] = torch.randn(inputs, outputs, device=DEVICE) / inputs**0.5
        weights[f"{name}.bias"] = torch.zeros(outputs, device=DEVICE)
    weights["head.weight"] *= 0.1
    return {name: values.requires_grad_() for name, values in weights.items()}


def recoloured(pictures: torch.Tensor) -> torch.Tensor:
    """Another renderer, or another scaling, gives slightly other pixels."""
    gains = 1 + 0.06 * torch.randn(len(pictures), 1, 1, 3, device=DEVICE)
    return pictures * gains + 3 * torch.randn(pictures.shape, device=DEVICE)


def loss_of(network: Network, batch: list[torch.Tensor]) -> torch.Tensor:
    patches, wrists, states, chunks = batch
    context = network.context(recoloured(patches), recoloured(wrists), states)
    # Most of the work is in the first step, from pure noise.
    times = (torch.rand(len(chunks), 1, device=DEVICE) * 1.2 - 0.4).clip(0, None)
    noisy = times * chunks + (1 - times) * torch.randn_like(chunks)
    return torch.nn.functional.huber_loss(network.denoise(context, noisy, times), chunks, delta=HUBER_DELTA)


def fit(weights: Weights, lessons: list[torch.Tensor], steps: int, batch_size: int) -> float:
    """Gives the last loss."""
    network = Network(weights, torch)
    optimizer = torch.optim.AdamW(weights.values(), betas=(0.9, 0.99), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, LEARNING_RATE, total_steps=steps, pct_start=0.05, cycle_momentum=False
    )
    for _ in range(steps):
        chosen = torch.randint(len(lessons[0]), [batch_size], device=DEVICE)
        loss = loss_of(network, [part[chosen] for part in lessons])
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
        schedule.step()
    return float(loss.detach())


def collect(pool: Executor, seeds: range, checkpoint: Path | None) -> list[torch.Tensor]:
    actors = [None if index < STAND_INS_SHARE * len(seeds) else checkpoint for index in range(len(seeds))]
    episodes: list[Lessons] = list(pool.map(lessons_of, seeds, actors, chunksize=4))
    return [torch.from_numpy(np.concatenate(part)).to(DEVICE) for part in zip(*episodes, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m learned.train", description=__doc__)
    parser.add_argument("out", type=Path, metavar="FOLDER")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--episodes", type=int, default=800, help="of each round")
    parser.add_argument("--steps", type=int, default=5000, help="of each round")
    parser.add_argument("--batch", type=int, default=512)
    parser.add_argument("--scored", type=int, default=96, help="the episodes that each round is scored on")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    torch.set_float32_matmul_precision("high")
    weights, lessons, checkpoint, began = first_weights(), list[torch.Tensor](), None, time.monotonic()
    with ProcessPoolExecutor(os.cpu_count(), get_context("spawn")) as pool:
        for number in range(args.rounds):
            first_seed = FIRST_TRAINING_SEED + number * args.episodes
            new = collect(pool, range(first_seed, first_seed + args.episodes), checkpoint)
            lessons = [torch.cat(pair) for pair in zip(lessons, new, strict=True)] if lessons else new
            loss = fit(weights, lessons, args.steps, args.batch)
            checkpoint = args.out / f"round{number}.npz"
            np.savez(checkpoint, **{name: it.detach().half().cpu().numpy() for name, it in weights.items()})
            seeds = range(FIRST_SCORING_SEED, FIRST_SCORING_SEED + args.scored)
            wins = sum(pool.map(is_won, seeds, [checkpoint] * len(seeds)))
            figures = {"round": number, "lessons": len(lessons[0]), "loss": loss, "success": wins / len(seeds)}
            print(json.dumps(figures | {"seconds": round(time.monotonic() - began)}), flush=True)


if __name__ == "__main__":
    main()

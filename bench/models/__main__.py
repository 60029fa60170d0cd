"""`parity` compares our three large models with transformers, and `gpu` times them beside it."""

import argparse
import json
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import torch
import transformers

from . import checkpoints, latency, parity, qwen, sam2, timing
from .probe import Probe


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("name", choices=["parity", "gpu"])
    parser.add_argument("--seed", type=int, default=0, help="of the random weights and prompts")
    parser.add_argument("--size", choices=checkpoints.QWEN_SHAPES, help="of those weights [parity: small; gpu: 9B]")
    parser.add_argument("--sam3", metavar="MODEL", help="a folder or a hub name, in place of random weights")
    parser.add_argument("--qwen", metavar="MODEL", help="likewise")
    parser.add_argument("--sam2", metavar="MODEL", default=sam2.MODEL, help="its published weights are always used")
    parser.add_argument("--only-sam2", action="store_true", help="leave SAM 3 and Qwen3.5 out")
    parser.add_argument("--no-sam2", action="store_true", help="leave SAM 2.1 out, so that nothing is downloaded")
    parser.add_argument("--adapter", help="a PEFT folder [a random one for random weights, and else none]")
    parser.add_argument("--device", help="cpu or cuda:N [cpu for parity at the small size, and else cuda:0]")
    parser.add_argument("--precision", choices=["f32", "bf16"], help="[f32 on the CPU, and bf16 on a GPU]")
    args = parser.parse_args()
    args.size = args.size or ("small" if args.name == "parity" else "9B")
    is_small = args.name == "parity" and args.size == "small" and not (args.sam3 or args.qwen)
    args.device = args.device or ("cpu" if is_small else "cuda:0")
    args.precision = args.precision or ("f32" if args.device == "cpu" else "bf16")
    if args.device == "cpu" and args.name == "gpu":
        parser.error("`gpu` times a GPU; leave --device out")
    if args.device != "cpu" and not torch.cuda.is_available():
        parser.error(f"there is no {args.device}; check nvidia-smi" + ", or add --device cpu" * (args.name == "parity"))
    return args


def tick_figures(args: argparse.Namespace, probe: Probe, scratch: Path) -> dict[str, float]:
    # In a process of its own, so that this one holds none of the GPU's memory while ours is measured.
    with ProcessPoolExecutor(1, get_context("spawn")) as writer:
        given = (args.sam3, args.qwen, args.adapter)
        models = writer.submit(checkpoints.write_missing, *given, scratch, args.size, args.seed).result()
    if args.name == "parity":
        return parity.measure(probe, *models, scratch)
    figures = timing.ours(probe, *models, args.seed) | latency.ours(probe, *models, args.seed)
    with torch.inference_mode():
        return figures | baseline_figures(args, *models[:2])


def baseline_figures(args: argparse.Namespace, sam3_name: str, qwen_name: str) -> dict[str, float]:
    # cuDNN plans anew for each length of prompt.
    torch.backends.cuda.enable_cudnn_sdp(False)
    sam3_ms = timing.baseline_sam3_ms(sam3_name, args.device)
    loaded = qwen.load(qwen_name, args.device, torch.bfloat16)
    return timing.baseline(*loaded, sam3_ms) | latency.baseline(*loaded, qwen_name, sam3_ms, args.seed)


def sam2_figures(args: argparse.Namespace, probe: Probe, scratch: Path) -> dict[str, float]:
    clip = sam2.Clip.of(sam2.write_pictures(scratch), sam2.SMALL_SIDE if args.device == "cpu" else sam2.FULL_SIDE)
    if args.name == "parity":
        return sam2.parity(args.device, args.sam2, clip)
    return sam2.timing(probe, args.sam2, clip.stretched(scratch))


def main() -> None:
    args = parse()
    transformers.logging.disable_progress_bar()
    probe = Probe(args.device, args.precision)
    with tempfile.TemporaryDirectory() as scratch:
        figures = {} if args.only_sam2 else tick_figures(args, probe, Path(scratch))
        figures |= {} if args.no_sam2 else sam2_figures(args, probe, Path(scratch))
    print(json.dumps({name: float(f"{value:.4g}") for name, value in figures.items()}))


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Trains one agent's LoRA on a corpus of `gamma corpus`, with GAMMA's recipe as its defaults.

For several GPUs or machines, start it with `accelerate launch` or `torchrun`. Run it again to resume.
"""

import argparse
import base64
import io
import json
import math
import shutil
from pathlib import Path
from typing import Any

import peft
import torch
import transformers as hf
from accelerate import PartialState
from PIL import Image
from transformers.trainer_utils import get_last_checkpoint

CONDITIONS = "gamma.json"
# The language model's linear layers. gamma serves no adapter of the vision tower.
LAYERS = r".*language_model.*_proj(_[a-z]+)?"
END_OF_TURN, IGNORED = "<|im_end|>", -100

Record = dict[str, Any]


class Records:
    """Read as they are needed, since a corpus holds its pictures."""

    def __init__(self, split: Path) -> None:
        self.places: list[tuple[Path, int]] = []
        for path in sorted(split.glob("[!.]*.jsonl")):
            with path.open("rb") as file:
                self.places += [(path, file.tell() - len(line)) for line in iter(file.readline, b"") if line.strip()]

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, index: int) -> Record:
        path, offset = self.places[index]
        with path.open("rb") as file:
            file.seek(offset)
            return dict(json.loads(file.readline()))


class Collator:
    """Each prompt as gamma serves it, with thinking off. Only the answer is learnt."""

    def __init__(self, processor: Any) -> None:
        self.processor = processor

    def __call__(self, records: list[Record]) -> Any:
        asked = [record["messages"][:-1] for record in records]
        prompts = self.processor.apply_chat_template(asked, add_generation_prompt=True, enable_thinking=False)
        answers = [record["messages"][-1]["content"] + END_OF_TURN for record in records]
        urls = [url for record in records for url in record.get("images", [])]
        images = [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]
        texts = [prompt + answer for prompt, answer in zip(prompts, answers, strict=True)]
        batch = self.processor(
            text=texts, images=images or None, padding=True, padding_side="right", return_tensors="pt"
        )
        batch["labels"] = torch.full_like(batch["input_ids"], IGNORED)
        for row, answer in enumerate(self.processor.tokenizer(answers)["input_ids"]):
            end = int(batch["attention_mask"][row].sum())
            batch["labels"][row, end - len(answer) : end] = batch["input_ids"][row, end - len(answer) : end]
        return batch


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("corpus", type=Path, help="the writer's or the reasoner's")
    parser.add_argument("out", type=Path, help="a new folder for the adapter")
    parser.add_argument("--model", default="Qwen/Qwen3.5-9B", help="a folder or a hub name")
    parser.add_argument("--rank", type=int, default=16, help="of the LoRA")
    parser.add_argument("--alpha", type=int, default=32, help="of the LoRA")
    parser.add_argument("--rate", type=float, default=1e-4, help="of learning")
    parser.add_argument("--epochs", type=float, default=1, help="over the corpus")
    parser.add_argument("--batch", type=int, default=64, help="records a step, over all devices")
    parser.add_argument("--device-batch", type=int, default=1, help="records at a time on one device")
    parser.add_argument("--seed", type=int, default=0, help="of the LoRA's start and of the order")
    args = parser.parse_args()
    if min(args.rank, args.alpha, args.rate, args.epochs, args.batch, args.device_batch) <= 0:
        parser.error("each number but the seed must be above 0")
    if not (args.corpus / CONDITIONS).is_file() or not any(args.corpus.glob("train/*.jsonl")):
        parser.error(f"{args.corpus} is no corpus with training episodes; run `gamma corpus build` or `rollout`")
    if (args.out / "adapter_config.json").exists():
        parser.error(f"{args.out} holds an adapter; name a new folder")
    return args


def main() -> None:
    args, has_gpu = arguments(), torch.cuda.is_available()
    devices = PartialState(cpu=not has_gpu)
    settings = hf.TrainingArguments(
        output_dir=args.out / "checkpoints",
        num_train_epochs=args.epochs,
        learning_rate=args.rate,
        lr_scheduler_type="cosine",
        warmup_steps=0.03,
        per_device_train_batch_size=args.device_batch,
        per_device_eval_batch_size=args.device_batch,
        gradient_accumulation_steps=math.ceil(args.batch / args.device_batch / devices.num_processes),
        use_cpu=not has_gpu,
        bf16=has_gpu,
        gradient_checkpointing=has_gpu,
        dataloader_num_workers=4 * has_gpu,
        ddp_find_unused_parameters=False,
        remove_unused_columns=False,
        prediction_loss_only=True,
        logging_steps=10,
        save_steps=50,
        save_total_limit=1,
        seed=args.seed,
    )
    hf.set_seed(args.seed)
    base = hf.AutoModelForImageTextToText.from_pretrained(
        args.model, dtype=torch.bfloat16 if has_gpu else torch.float32
    )
    model = peft.get_peft_model(base, peft.LoraConfig(r=args.rank, lora_alpha=args.alpha, target_modules=LAYERS))
    collator = Collator(hf.AutoProcessor.from_pretrained(args.model))
    trainer = hf.Trainer(model, settings, collator, Records(args.corpus / "train"))
    trainer.train(resume_from_checkpoint=get_last_checkpoint(settings.output_dir))
    if devices.is_main_process:
        shutil.copy(args.corpus / CONDITIONS, args.out)
        model.save_pretrained(args.out)
    if held_out := Records(args.corpus / "val"):
        devices.print(json.dumps({"val_loss": trainer.evaluate(held_out)["eval_loss"]}))


if __name__ == "__main__":
    main()

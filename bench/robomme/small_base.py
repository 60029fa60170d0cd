"""A base model of Qwen3.5's architecture, small enough to be trained from scratch on a CPU.

It stands in for the published base. It learns from text alone, and is blind: every picture has the same embedding.
"""

import json
import random
import re
import sys
from pathlib import Path
from typing import Any

import tokenizers
import torch
import transformers as hf

from models.checkpoints import HERE, QWEN_SHAPES, ROPE, VISION_WORDS

WIDTH, SIDE, BATCH_TOKENS = 96, 256, 1300
TEXT = {
    "hidden_size": WIDTH,
    "intermediate_size": 192,
    "num_hidden_layers": 4,
    "layer_types": ["linear_attention", *["full_attention"] * 3],
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "head_dim": 64,
    "linear_num_key_heads": 2,
    "linear_num_value_heads": 2,
    "linear_key_head_dim": 64,
    "linear_value_head_dim": 64,
    "rope_parameters": ROPE | {"rope_theta": 1000.0, "mrope_section": [4, 2, 2]},
}
CONTROL_WORDS = ["<|endoftext|>", "<|im_start|>", "<|im_end|>", "<think>", "</think>", *VISION_WORDS.values()]
COLOURS = ["red", "green", "blue"]
POINT, COLOUR = re.compile(r"<(\d+), (\d+)>"), re.compile(rf"\b({'|'.join(COLOURS)})\b")
HALVES = [[f" <{it}," for it in range(SIDE)], [f" {it}>" for it in range(SIDE)]]
# Each half of a point is a token, and so is each word that a slot fills. What lies between may be one too.
SLOT_WORDS = "red|green|blue|first|second|third|fourth|fifth|two|three|four|five|left|right|(?:counter)?clockwise"
APART = rf" <\d+,| \d+>| (?:{SLOT_WORDS})\b|\n|^[a-z ]+:"

PROMPT, ANSWER = 1, 2

Pair = tuple[str, str]


def tokenizer_for(pairs: list[Pair]) -> Any:
    model, split = tokenizers.Tokenizer(tokenizers.models.BPE()), tokenizers.pre_tokenizers
    as_bytes = split.ByteLevel(add_prefix_space=False, use_regex=False)
    model.pre_tokenizer = split.Sequence([split.Split(tokenizers.Regex(APART), "isolated"), as_bytes])
    model.decoder = tokenizers.decoders.ByteLevel()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=3000, special_tokens=CONTROL_WORDS, initial_alphabet=as_bytes.alphabet(), show_progress=False
    )
    texts = [it for pair in pairs for text in pair for it in re.split("|".join(map(re.escape, CONTROL_WORDS)), text)]
    model.train_from_iterator(texts + HALVES[0] + HALVES[1], trainer)
    return hf.PreTrainedTokenizerFast(tokenizer_object=model, eos_token="<|im_end|>", pad_token="<|endoftext|>")


def pairs_in(corpus: Path, template: str) -> list[Pair]:
    """Each training record's prompt and answer."""
    renderer = hf.Qwen3_5Tokenizer(chat_template=template)
    lines = [line for file in sorted(corpus.glob("train/*.jsonl")) for line in file.read_text().splitlines()]
    chats = [json.loads(line)["messages"] for line in lines]
    asking = {"tokenize": False, "add_generation_prompt": True, "enable_thinking": False}
    return [(renderer.apply_chat_template(it[:-1], **asking), it[-1]["content"] + "<|im_end|>") for it in chats]


def varied(pair: Pair, rng: random.Random) -> Pair:
    """The same scene, moved and stretched, with its colours swapped, so that a point must be copied to be right."""
    moves = [(rng.uniform(0.8, 1.2), rng.uniform(-25, 25)) for _ in "rc"]
    colours = dict(zip(COLOURS, rng.sample(COLOURS, len(COLOURS)), strict=True))

    def moved(point: re.Match[str]) -> str:
        at = [110 + (int(it) - 110) * scale + shift for it, (scale, shift) in zip(point.groups(), moves, strict=True)]
        return "<{}, {}>".format(*(min(max(round(it), 0), SIDE - 1) for it in at))

    prompt, answer = (COLOUR.sub(lambda it: colours[it[0]], POINT.sub(moved, text)) for text in pair)
    return prompt, answer


@torch.no_grad()
def untrained(tokenizer: Any) -> Any:
    tokens = {f"{name}_token_id": tokenizer.convert_tokens_to_ids(word) for name, word in VISION_WORDS.items()}
    vision = QWEN_SHAPES["small"]["vision_config"] | {"out_hidden_size": WIDTH}
    text = TEXT | {"vocab_size": len(tokenizer)}
    config = hf.Qwen3_5Config(text_config=text, vision_config=vision, tie_word_embeddings=True, **tokens)
    model = hf.Qwen3_5ForConditionalGeneration(config)
    embeddings = model.get_input_embeddings().weight.normal_(std=0.1)
    for halves in HALVES:
        # Near numbers start near each other.
        waves = torch.arange(SIDE)[:, None] / torch.logspace(-0.3, 2, WIDTH)[torch.randperm(WIDTH)]
        numbers = 0.12 * torch.sin(waves + 2 * torch.pi * torch.rand(WIDTH)) + 0.05 * torch.randn(WIDTH)
        embeddings[[token for [token] in tokenizer(halves)["input_ids"]]] = numbers
    return model


def batch(pairs: list[Pair], tokenizer: Any, rng: random.Random) -> tuple[Any, Any]:
    """Tokens, and the part that each is of. `pairs` is sorted by length, so a stretch of it needs little padding."""
    middle, reach, rows = rng.randrange(len(pairs)), len(pairs) // 10, list[tuple[list[int], list[int]]]()
    while sum(len(prompt) for prompt, _ in rows) < BATCH_TOKENS:
        pair = varied(rng.choice(pairs[max(0, middle - reach) : middle + reach + 1]), rng)
        rows.append(tuple(tokenizer(list(pair))["input_ids"]))
    tokens = [torch.tensor(prompt + answer) for prompt, answer in rows]
    parts = [torch.tensor([PROMPT] * len(prompt) + [ANSWER] * len(answer)) for prompt, answer in rows]
    return tuple(torch.nn.utils.rnn.pad_sequence(it, batch_first=True) for it in (tokens, parts))


def orthogonal(update: Any) -> Any:
    """Muon's step. torch's own works in bf16, which most CPUs take seconds over."""
    is_tall = update.shape[0] > update.shape[1]
    wide = (update.T if is_tall else update) / (update.norm() + 1e-7)
    for _ in range(5):
        square = wide @ wide.T
        wide = 3.4445 * wide + (-4.775 * square + 2.0315 * square @ square) @ wide
    return wide.T * (update.shape[0] / update.shape[1]) ** 0.5 if is_tall else wide


def train(model: Any, tokenizer: Any, turns: list[list[Pair]], steps: int, rng: random.Random) -> None:
    language = model.model.language_model
    matrices = [it for it in language.layers.parameters() if it.dim() == 2 and min(it.shape) > 8]
    others = [it for it in language.parameters() if all(it is not matrix for matrix in matrices)]
    optimisers = [torch.optim.SGD(matrices, 0.01, weight_decay=0.05), torch.optim.AdamW(others, 2e-3, (0.9, 0.98))]
    schedules = [hf.get_wsd_schedule(it, steps // 50, steps // 2, steps) for it in optimisers]
    momenta, mean = [torch.zeros_like(it) for it in matrices], 0.0
    for step in range(steps):
        tokens, parts = batch(turns[step % len(turns)], tokenizer, rng)
        # A share of the prompt is learnt too, which teaches copying sooner.
        learnt = (parts == ANSWER)[:, 1:] | ((parts == PROMPT) & (torch.rand(parts.shape) < 0.25))[:, 1:]
        states = language(input_ids=tokens, use_cache=False).last_hidden_state[:, :-1][learnt]
        losses = torch.nn.functional.cross_entropy(model.lm_head(states), tokens[:, 1:][learnt], reduction="none")
        is_answer = parts[:, 1:][learnt] == ANSWER
        (losses[is_answer].mean() + 0.3 * losses[~is_answer].mean()).backward()
        torch.nn.utils.clip_grad_norm_(language.parameters(), 1.0)
        for matrix, momentum in zip(matrices, momenta, strict=True):
            matrix.grad = orthogonal(matrix.grad.lerp(momentum.lerp_(matrix.grad, 0.05), 0.95))
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        mean += 0.02 * (losses[is_answer].mean().item() - mean)
        if step % 100 == 99:
            print(f"step {step + 1} of {steps}: the answers' loss is {mean:.3f}", file=sys.stderr, flush=True)


def write_base(folder: Path, writers: Path, reasoners: Path, steps: int, seed: int) -> None:
    torch.manual_seed(seed)
    template = (HERE / "chat_template.jinja").read_text()
    writing, reasoning = (pairs_in(it, template) for it in (writers, reasoners))
    tokenizer = tokenizer_for(writing + reasoning)
    # Three of four windows are quiet.
    writing += 2 * [pair for pair in writing if not pair[1].startswith("NONE")]
    turns = [sorted(it, key=lambda pair: len(tokenizer.encode(pair[0]))) for it in (reasoning, writing)]
    model = untrained(tokenizer)
    train(model, tokenizer, turns, steps, random.Random(seed))

    merger = model.model.visual.merger.linear_fc2
    merger.weight.data.zero_()
    merger.bias.data.copy_(model.get_input_embeddings().weight[model.config.image_token_id])
    model.save_pretrained(folder)
    one_token = {"shortest_edge": 32**2, "longest_edge": 32**2}
    pictures = hf.Qwen2VLImageProcessor(patch_size=16, image_mean=[0.5] * 3, image_std=[0.5] * 3, size=one_token)
    hf.Qwen3VLProcessor(pictures, tokenizer, hf.Qwen3VLVideoProcessor(), chat_template=template).save_pretrained(folder)

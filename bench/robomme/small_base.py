"""A base model of Qwen3.5's architecture, small enough to be trained from scratch in minutes and served on one core.

It stands in for the published base. It learns from text alone, and is blind: every picture has the same embedding.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import tokenizers
import torch
import transformers as hf

from film import SIDE
from lessons import Lesson, lessons, recorded_in
from models.checkpoints import HERE, QWEN_SHAPES, ROPE, VISION_WORDS, device
from pretraining import Record, train

WIDTH = 256
TEXT = {
    "hidden_size": WIDTH,
    "intermediate_size": 768,
    "num_hidden_layers": 8,
    # The published base has three linear layers to each full one. These are slow to train without special kernels.
    "layer_types": ["linear_attention", *["full_attention"] * 7],
    "num_attention_heads": 4,
    "num_key_value_heads": 4,
    "head_dim": 64,
    "linear_num_key_heads": 2,
    "linear_num_value_heads": 2,
    "linear_key_head_dim": 64,
    "linear_value_head_dim": 128,
    "rope_parameters": ROPE | {"rope_theta": 1000.0, "partial_rotary_factor": 0.5, "mrope_section": [6, 5, 5]},
}
CONTROL_WORDS = ["<|endoftext|>", "<|im_start|>", "<|im_end|>", "<think>", "</think>", *VISION_WORDS.values()]
HALVES = [[f" <{it}," for it in range(SIDE)], [f" {it}>" for it in range(SIDE)]]
# Each half of a point is a token, and so is each word that a slot fills, and whatever lies between.
SLOT_WORDS = "red|green|blue|first|second|third|fourth|fifth|two|three|four|five|left|right|forward|backward"
# No `^`: it is a line's start to Python's tokenizers, and only the text's start to the build that gamma serves with.
APART = rf" <\d+,| \d+>| (?:{SLOT_WORDS}|(?:counter)?clockwise)\b|\n|(?<![^\n])[A-Za-z ]+:"
PIECE = re.compile(f"({'|'.join(map(re.escape, CONTROL_WORDS))}|{APART})")
VOCABULARY_LESSONS = 4000
# For each token. The prompt is learnt a little too, which teaches copying sooner.
PROMPTS_WEIGHT, ANSWERS_WEIGHT = 1, {"writer": 200, "reasoner": 400}
COMPLETED_STEP = re.compile("(?<=^completed:)(.*)", re.MULTILINE)


class Chats:
    """Lessons in the chat template, whose system prompt is the role's name."""

    def __init__(self) -> None:
        self.template = (HERE / "chat_template.jinja").read_text()
        asking = {"tokenize": False, "add_generation_prompt": True, "enable_thinking": False}
        turns = [{"role": "system", "content": "{}"}, {"role": "user", "content": "{}"}]
        self.form = hf.Qwen3_5Tokenizer(chat_template=self.template).apply_chat_template(turns, **asking)

    def texts(self, lesson: Lesson) -> tuple[str, str]:
        return self.form.format(lesson.role, lesson.prompt), lesson.answer + "<|im_end|>"


def tokenizer_for(texts: list[str]) -> Any:
    """A piece that it has not met is spelled in bytes."""
    split = tokenizers.pre_tokenizers
    as_bytes = split.ByteLevel(add_prefix_space=False, use_regex=False)
    pieces = {piece for text in texts for piece in PIECE.split(text)}.union(*HALVES) - {"", *CONTROL_WORDS}
    words = sorted({as_bytes.pre_tokenize_str(it)[0][0] for it in pieces} | set(as_bytes.alphabet()))
    vocabulary = {word: number for number, word in enumerate(CONTROL_WORDS + words)}
    model = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, [], ignore_merges=True))
    model.add_special_tokens(CONTROL_WORDS)
    model.pre_tokenizer = split.Sequence([split.Split(tokenizers.Regex(APART), "isolated"), as_bytes])
    model.decoder = tokenizers.decoders.ByteLevel()
    return hf.PreTrainedTokenizerFast(tokenizer_object=model, eos_token="<|im_end|>", pad_token="<|endoftext|>")


def encoder(tokenizer: Any) -> Callable[[str], list[int]]:
    """The tokenizer's own answers, fast enough to feed a GPU."""
    of_piece = cache(tokenizer.encode)
    return lambda text: [token for piece in PIECE.split(text) if piece for token in of_piece(piece)]


def weighted(lesson: Lesson, chats: Chats, encode: Callable[[str], list[int]]) -> Record:
    """Each step that a reasoner's bank shows completed was once its answer, and is learnt as one."""
    (prompt, answer), record = chats.texts(lesson), Record([], [])
    parts = COMPLETED_STEP.split(prompt) if lesson.role == "reasoner" else [prompt]
    for at, tokens in enumerate(map(encode, [*parts, answer])):
        record.tokens.extend(tokens)
        record.weights.extend([ANSWERS_WEIGHT[lesson.role] if at % 2 else PROMPTS_WEIGHT] * len(tokens))
    return record


@torch.no_grad()
def untrained(tokenizer: Any) -> Any:
    tokens = {f"{name}_token_id": tokenizer.convert_tokens_to_ids(word) for name, word in VISION_WORDS.items()}
    vision = QWEN_SHAPES["small"]["vision_config"] | {"out_hidden_size": WIDTH}
    text = TEXT | {"vocab_size": len(tokenizer)}
    config = hf.Qwen3_5Config(text_config=text, vision_config=vision, tie_word_embeddings=True, **tokens)
    model = hf.Qwen3_5ForConditionalGeneration(config)
    embeddings = model.get_input_embeddings().weight.normal_(std=0.08)
    for halves in HALVES:
        # Near numbers start near each other.
        waves = torch.arange(SIDE)[:, None] / torch.logspace(-0.3, 2, WIDTH)[torch.randperm(WIDTH)]
        numbers = 0.1 * torch.sin(waves + 2 * torch.pi * torch.rand(WIDTH)) + 0.04 * torch.randn(WIDTH)
        embeddings[[token for [token] in tokenizer(halves)["input_ids"]]] = numbers
    return model


def write_base(folder: Path, pack: Path, corpora: dict[str, Path], steps: int, seed: int) -> None:
    """`corpora` has each role's, of which only `train` is read."""
    torch.manual_seed(seed)
    chats, recorded = Chats(), [it for role, corpus in corpora.items() for it in recorded_in(corpus, role)]
    sample = [*recorded, *islice(lessons(pack, [], seed), VOCABULARY_LESSONS)]
    tokenizer = tokenizer_for([text for it in sample for text in chats.texts(it)])
    encode = encoder(tokenizer)

    def stream(number: int) -> Iterator[Record]:
        return (weighted(it, chats, encode) for it in lessons(pack, recorded, 1000 * (seed + 1) + number))

    model = untrained(tokenizer).to(device())
    train(model, stream, steps)

    merger = model.model.visual.merger.linear_fc2
    merger.weight.data.zero_()
    merger.bias.data.copy_(model.get_input_embeddings().weight[model.config.image_token_id])
    model.to(torch.bfloat16).save_pretrained(folder)
    one_token = {"shortest_edge": 32**2, "longest_edge": 32**2}
    pictures = hf.Qwen2VLImageProcessor(patch_size=16, image_mean=[0.5] * 3, image_std=[0.5] * 3, size=one_token)
    processor = hf.Qwen3VLProcessor(pictures, tokenizer, hf.Qwen3VLVideoProcessor(), chat_template=chats.template)
    processor.save_pretrained(folder)

"""Checkpoints of both architectures, written by transformers and peft, with every tensor random."""

from copy import deepcopy
from pathlib import Path
from typing import Any

import peft
import torch
import transformers as hf

HERE = Path(__file__).parent
PACK = HERE.parents[1] / "config/packs/robomme"

# Each differs from its neighbours wherever two numbers could be mixed up.
SMALL_DETR = {"hidden_size": 32, "intermediate_size": 48, "num_layers": 2, "num_attention_heads": 2}
SAM3_SHAPES: dict[str, dict[str, Any]] = {
    "small": {
        "vision_config": {
            "fpn_hidden_size": 32,
            "backbone_config": {
                "hidden_size": 48,
                "intermediate_size": 72,
                "num_hidden_layers": 3,
                "num_attention_heads": 3,
                "image_size": 84,
                "patch_size": 7,
                "pretrain_image_size": 35,
                "window_size": 4,
                "global_attn_indexes": [1],
            },
        },
        "text_config": {
            "vocab_size": 1200,
            "hidden_size": 40,
            "intermediate_size": 56,
            "num_hidden_layers": 2,
            "num_attention_heads": 5,
            "max_position_embeddings": 32,
            "hidden_act": "gelu",
            "bos_token_id": 0,
            "eos_token_id": 1,
        },
        "geometry_encoder_config": SMALL_DETR,
        "detr_encoder_config": SMALL_DETR,
        "detr_decoder_config": SMALL_DETR | {"num_queries": 5, "num_attention_heads": 4},
        "mask_decoder_config": {"hidden_size": 32, "num_attention_heads": 2},
    },
    "published": {},
}

ROPE = {"rope_type": "default", "rope_theta": 1e7, "partial_rotary_factor": 0.25, "mrope_section": [11, 11, 10]}
QWEN_SHAPES: dict[str, dict[str, Any]] = {
    "small": {
        "text_config": {
            "vocab_size": 1200,
            "hidden_size": 48,
            "intermediate_size": 80,
            "num_hidden_layers": 4,
            "full_attention_interval": 2,
            "num_attention_heads": 4,
            "num_key_value_heads": 2,
            "head_dim": 64,
            "linear_num_key_heads": 2,
            "linear_num_value_heads": 4,
            "linear_key_head_dim": 64,
            "linear_value_head_dim": 32,
            "rope_parameters": ROPE | {"rope_theta": 100.0, "mrope_section": [4, 2, 2]},
        },
        "vision_config": {
            "depth": 2,
            "hidden_size": 32,
            "intermediate_size": 56,
            "num_heads": 2,
            "num_position_embeddings": 36,
            "out_hidden_size": 48,
        },
    },
    "0.8B": {
        "text_config": {
            "hidden_size": 1024,
            "intermediate_size": 3584,
            "num_hidden_layers": 24,
            "num_attention_heads": 8,
            "num_key_value_heads": 2,
            "linear_num_value_heads": 16,
            "rope_parameters": ROPE,
        },
        "vision_config": {
            "depth": 12,
            "hidden_size": 768,
            "intermediate_size": 3072,
            "num_heads": 12,
            "out_hidden_size": 1024,
        },
        "tie_word_embeddings": True,
    },
    "9B": {"text_config": {"rope_parameters": ROPE}, "vision_config": {"out_hidden_size": 4096}},
}
VISION_WORDS = {
    "image": "<|image_pad|>",
    "video": "<|video_pad|>",
    "vision_start": "<|vision_start|>",
    "vision_end": "<|vision_end|>",
}


def device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


@torch.no_grad()
def randomise(parameters: dict[str, Any]) -> None:
    """transformers starts norms, gates and biases at 0 or 1, where many mistakes cancel."""
    for name, tensor in parameters.items():
        if name.endswith("dt_bias"):
            tensor.normal_(-4)  # A slow decay, so that the recurrent state matters.
        elif tensor.dim() == 1:
            tensor.add_(0.2 * torch.randn_like(tensor))
        else:
            tensor.normal_(std=tensor.shape[-1] ** -0.5 if tensor.dim() == 3 else tensor[0].numel() ** -0.5)


def trained(tokenizer: Any, **options: object) -> Any:
    """That kind of tokenizer, with the words of the bundled pack."""
    texts = [path.read_text() for path in [PACK / "pack.yaml", *sorted(PACK.glob("prompts/*"))]]
    return tokenizer.train_new_from_iterator([texts], vocab_size=1100, show_progress=False, **options)


def write_sam3(folder: Path, shape: str = "small") -> Path:
    config = hf.Sam3Config(**deepcopy(SAM3_SHAPES[shape]))
    with torch.device(device()):
        model = hf.Sam3Model(config)
    randomise(dict(model.named_parameters()))
    model.save_pretrained(folder)
    pictures = hf.Sam3ImageProcessor(size={"height": config.image_size, "width": config.image_size})
    hf.Sam3Processor(pictures, trained(hf.CLIPTokenizer())).save_pretrained(folder)
    return folder


def write_qwen(folder: Path, shape: str = "small", **changes: object) -> Path:
    tokenizer = trained(
        hf.Qwen3_5Tokenizer(), new_special_tokens=["<|im_start|>", "<|im_end|>", *VISION_WORDS.values()]
    )
    tokenizer.add_tokens(["<think>", "</think>"])
    tokens = {f"{name}_token_id": tokenizer.convert_tokens_to_ids(word) for name, word in VISION_WORDS.items()}
    config = hf.Qwen3_5Config(**deepcopy(QWEN_SHAPES[shape]) | tokens | changes)
    with torch.device(device()):
        dtype = torch.float32 if shape == "small" else torch.bfloat16
        model = hf.Qwen3_5ForConditionalGeneration._from_config(config, dtype=dtype)
    randomise(dict(model.named_parameters()))
    model.save_pretrained(folder, max_shard_size="500KB" if shape == "small" else "5GB")

    pictures = hf.Qwen2VLImageProcessor(
        patch_size=16,
        image_mean=[0.5] * 3,
        image_std=[0.5] * 3,
        size={"shortest_edge": 256**2, "longest_edge": 4096**2},
    )
    template = (HERE / "chat_template.jinja").read_text()
    hf.Qwen3VLProcessor(pictures, tokenizer, hf.Qwen3VLVideoProcessor(), chat_template=template).save_pretrained(folder)
    return folder


def write_adapter(folder: Path, base: Path, **changes: object) -> Path:
    """By default as GAMMA trains them: rank 16 on the language model's linear layers."""
    options = {"r": 16, "lora_alpha": 32, "target_modules": r".*language_model.*_proj(_[a-z]+)?"} | changes
    with torch.device("meta"):
        model = hf.Qwen3_5ForConditionalGeneration(hf.AutoConfig.from_pretrained(base))
        model = peft.get_peft_model(model, peft.LoraConfig(**options))
    tensors = {name: torch.zeros(it.shape) for name, it in model.named_parameters() if it.requires_grad}
    randomise(tensors)
    # Smaller than the base's weights, as a trained correction is.
    model.save_pretrained(
        folder, state_dict={name: 0.4 * it for name, it in tensors.items()}, save_embedding_layers=False
    )
    return folder


def write_missing(
    sam3: str | None, qwen: str | None, adapter: str | None, folder: Path, size: str, seed: int
) -> tuple[str, str, str | None]:
    """Random weights for what is not given. Only a random base gets a random adapter."""
    hf.logging.disable_progress_bar()
    torch.manual_seed(seed)
    sam3 = sam3 or str(write_sam3(folder / "sam3", "small" if size == "small" else "published"))
    if not qwen:
        qwen = str(write_qwen(folder / "qwen", size))
        adapter = adapter or str(write_adapter(folder / "adapter", Path(qwen)))
    return sam3, qwen, adapter

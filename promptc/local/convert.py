"""Turns a Llama checkpoint into a CTranslate2 model with numpy alone. CTranslate2's own converter needs torch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from promptc.local.store import download


class Checkpoint:
    """The bfloat16 tensors of a safetensors file. The `safetensors` package cannot give that type to numpy."""

    def __init__(self, path: Path) -> None:
        content = np.memmap(path, mode="r")
        end = 8 + int.from_bytes(content[:8].tobytes(), "little")
        self._index = json.loads(content[8:end].tobytes())
        self._data = content[end:]

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        start, end = self._index[name]["data_offsets"]
        # A bfloat16 is the upper half of a float32.
        halves = np.asarray(self._data[start:end]).view("<u2").astype(np.uint32)
        return (halves << 16).view(np.float32).reshape(self._index[name]["shape"])


def convert(folder: Path) -> None:
    """Write the default model, at int8, and its tokenizer to a folder."""
    from ctranslate2.specs import Activation, TransformerDecoderModelSpec
    from tokenizers import Tokenizer

    config = json.loads(download("default", "config.json").read_bytes())
    shutil.copyfile(download("default", "tokenizer.json"), folder / "tokenizer.json")
    weights = Checkpoint(download("default", "model.safetensors"))

    spec = TransformerDecoderModelSpec.from_config(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        num_heads_kv=config["num_key_value_heads"],
        activation=Activation.SWISH,
        ffn_glu=True,
        rms_norm=True,
        rotary_dim=0,
        rotary_interleave=False,
        rotary_base=config["rope_theta"],
    )
    spec.decoder.scale_embeddings = False
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["model.embed_tokens.weight"]
    spec.decoder.layer_norm.gamma = weights["model.norm.weight"]
    for number, layer in enumerate(spec.decoder.layer):
        _fill_layer(layer, weights, f"model.layers.{number}")

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    vocabulary = [tokenizer.id_to_token(number) for number in range(config["vocab_size"])]
    spec.register_vocabulary(vocabulary)
    spec.config.bos_token = vocabulary[config["bos_token_id"]]
    spec.config.eos_token = vocabulary[config["eos_token_id"]]
    spec.config.unk_token = vocabulary[0]
    spec.config.layer_norm_epsilon = config["rms_norm_eps"]
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))


def _fill_layer(layer: Any, weights: Checkpoint, prefix: str) -> None:
    def weight(name: str) -> NDArray[np.float32]:
        return weights[f"{prefix}.{name}.weight"]

    attention = layer.self_attention
    attention.layer_norm.gamma = weight("input_layernorm")
    attention.linear[0].weight = np.concatenate([weight(f"self_attn.{part}_proj") for part in "qkv"])
    attention.linear[1].weight = weight("self_attn.o_proj")
    layer.ffn.layer_norm.gamma = weight("post_attention_layernorm")
    layer.ffn.linear_0.weight = weight("mlp.gate_proj")
    layer.ffn.linear_0_noact.weight = weight("mlp.up_proj")
    layer.ffn.linear_1.weight = weight("mlp.down_proj")

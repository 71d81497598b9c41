"""A real llama.cpp server on loopback, with the embedded model's weights converted to GGUF."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress

import httpx
import pytest
from filelock import FileLock

from promptc.local import REVISIONS
from promptc.local.convert import Checkpoint
from promptc.local.store import download
from tests.support.real_models import CACHE, real_model_cache

LAYER_TENSORS = {
    "input_layernorm": "attn_norm",
    "self_attn.q_proj": "attn_q",
    "self_attn.k_proj": "attn_k",
    "self_attn.v_proj": "attn_v",
    "self_attn.o_proj": "attn_output",
    "post_attention_layernorm": "ffn_norm",
    "mlp.gate_proj": "ffn_gate",
    "mlp.up_proj": "ffn_up",
    "mlp.down_proj": "ffn_down",
}


@contextmanager
def llama_server():
    """Yield the server's OpenAI-style base URL. Without the program the test is skipped, but in CI it fails."""
    program = shutil.which("llama-server")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("llama-server is not on PATH")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [program, "--model", gguf_model(), "--host", "127.0.0.1", "--port", str(port), "--ctx-size", "2048"]
    with tempfile.TemporaryFile() as log, subprocess.Popen(command, stdout=log, stderr=log) as process:
        try:
            if not _becomes_ready(process, f"http://127.0.0.1:{port}/health"):
                log.seek(0)
                pytest.fail(f"llama-server did not start:\n{log.read().decode(errors='replace')[-3000:]}")
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def _becomes_ready(process, url):
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if httpx.get(url, trust_env=False).is_success:
                return True
        time.sleep(0.1)
    return False


def gguf_model():
    path = CACHE / "test-models" / f"{REVISIONS['default'][:12]}.gguf"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{path}.lock"), real_model_cache():
        if not path.exists():
            _write_gguf(path.with_suffix(".draft"))
            path.with_suffix(".draft").rename(path)
    return path


def _write_gguf(path):
    import gguf

    config = json.loads(download("default", "config.json").read_bytes())
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    _add_tokenizer(writer, config)
    eight_bits = gguf.GGMLQuantizationType.Q8_0
    for name, tensor in _tensors(config):
        if tensor.ndim == 1:
            writer.add_tensor(f"{name}.weight", tensor)
        else:
            writer.add_tensor(f"{name}.weight", gguf.quantize(tensor, eight_bits), raw_dtype=eight_bits)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_tokenizer(writer, config):
    from gguf import TokenType

    tokenizer = json.loads(download("default", "tokenizer.json").read_bytes())
    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([TokenType.CONTROL if token in special else TokenType.NORMAL for token in tokens])
    writer.add_token_merges(merges)
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(json.loads(download("default", "tokenizer_config.json").read_bytes())["chat_template"])


def _tensors(config):
    weights = Checkpoint(download("default", "model.safetensors"))
    head = config["hidden_size"] // config["num_attention_heads"]
    yield "token_embd", weights["model.embed_tokens.weight"]
    yield "output_norm", weights["model.norm.weight"]
    for layer in range(config["num_hidden_layers"]):
        for source, name in LAYER_TENSORS.items():
            tensor = weights[f"model.layers.{layer}.{source}.weight"]
            if name in ("attn_q", "attn_k"):
                # llama.cpp rotates neighbouring rows of a head, where the checkpoint pairs its two halves.
                tensor = tensor.reshape(-1, 2, head // 2, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
            yield f"blk.{layer}.{name}", tensor

"""The embedding model: one vector of length 1 for each text."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from promptc.local.store import download, model_folder

_WINDOW = 256
"""The length of text that the model was made for. A longer text is the mean of its windows."""


def _fetch(folder: Path) -> None:
    shutil.copyfile(download("embeddings", "tokenizer.json"), folder / "tokenizer.json")
    shutil.copyfile(download("embeddings", "onnx/model_quantized.onnx"), folder / "model.onnx")


class EmbeddingModel:
    def __init__(self) -> None:
        folder = model_folder("embeddings", _fetch)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._marks = self._tokenizer.encode("").ids
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(folder / "model.onnx", options, ["CPUExecutionProvider"])

    def answer(self, request: dict[str, Any], emit: Callable[[str], None]) -> dict[str, Any]:
        texts = [each.ids for each in self._tokenizer.encode_batch(request["texts"], add_special_tokens=False)]
        return {"vectors": [self._embed(tokens) for tokens in texts], "input": sum(map(len, texts))}

    def _embed(self, tokens: list[int]) -> Any:
        # Texts go in one at a time: the model quantizes by the range of its whole input, so in a batch a text's
        # vector would depend on its neighbours.
        first, last = self._marks
        total = np.zeros(1)
        for start in range(0, len(tokens) or 1, _WINDOW - 2):
            ids = np.array([[first, *tokens[start : start + _WINDOW - 2], last]], np.int64)
            feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            total = total + self._session.run(None, feed)[0][0].sum(axis=0)
        return (total / np.linalg.norm(total)).round(7).tolist()

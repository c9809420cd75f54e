"""Sentence vectors from an ONNX model, cached by content."""

import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Padding, Tokenizer, Truncation

from cdbsh.core.errors import PluginError
from cdbsh.system import files
from cdbsh.system.home import shared_cache
from cdbsh.system.progress import progress
from cdbsh.text.words import spaced

HUB_MODEL = "Xenova/all-MiniLM-L6-v2"
MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
BATCH, MOST_TOKENS = 32, 128

Vectors = NDArray[numpy.float32]


class Embedder:
    """The model is the folder in CDBSH_MODEL, or else comes from the hub when it is first needed."""

    def __init__(self) -> None:
        self._folder = os.environ.get("CDBSH_MODEL")
        self._known: dict[bytes, Vectors] = {}

    def embed(self, texts: Sequence[bytes]) -> Vectors:
        """One row of unit length for each text."""
        if missing := [text for text in dict.fromkeys(texts) if text not in self._known]:
            with closing(self._cache()) as cache:
                self._compute([text for text in missing if not self._recall(text, cache)], cache)
        return numpy.stack([self._known[text] for text in texts])

    def _cache(self) -> sqlite3.Connection:
        file = files.make_folder(shared_cache()) / f"vectors.{files.checksum([os.fsencode(self._folder or HUB_MODEL)])}"
        file.touch(0o600)
        cache = sqlite3.connect(file, timeout=files.LOCK_WAIT_SECONDS)
        cache.executescript(
            "PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS vectors(key BLOB PRIMARY KEY, vector)"
        )
        return cache

    def _recall(self, text: bytes, cache: sqlite3.Connection) -> bool:
        for (vector,) in cache.execute("SELECT vector FROM vectors WHERE key = ?", (sha256(text).digest(),)):
            self._known[text] = numpy.frombuffer(vector, numpy.float16).astype(numpy.float32)
        return text in self._known

    def _compute(self, texts: list[bytes], cache: sqlite3.Connection) -> None:
        texts.sort(key=len)  # so that a batch needs little padding
        with progress("Embedding") as advance:
            for start in range(0, len(texts), BATCH):
                batch = texts[start : start + BATCH]
                vectors = self._run([_plain_words(text) for text in batch]).astype(numpy.float16)
                self._known |= zip(batch, vectors.astype(numpy.float32), strict=True)
                rows = [(sha256(text).digest(), vector.tobytes()) for text, vector in zip(batch, vectors, strict=True)]
                with cache:
                    cache.executemany("REPLACE INTO vectors VALUES (?, ?)", rows)
                if len(texts) > BATCH:
                    advance(len(batch), len(texts))

    def _run(self, texts: list[str]) -> Vectors:
        tokenizer, model = self._model
        encoded = tokenizer.encode_batch(texts, padding=Padding(), truncation=Truncation(MOST_TOKENS))
        ids, mask = (
            numpy.array([getattr(one, part) for one in encoded], numpy.int64) for part in ("ids", "attention_mask")
        )
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": numpy.zeros_like(ids)}
        states = model.run(None, {wanted.name: inputs[wanted.name] for wanted in model.get_inputs()})[0]
        pooled = (states * mask[:, :, None].astype(numpy.float32)).sum(axis=1)
        unit: Vectors = pooled / numpy.linalg.norm(pooled, axis=1, keepdims=True)
        return unit

    @cached_property
    def _model(self) -> tuple[Any, Any]:
        try:
            tokenizer = Tokenizer.from_file(self._file("tokenizer.json"))
            model = onnxruntime.InferenceSession(self._file(*MODEL_FILES), providers=["CPUExecutionProvider"])
        except Exception as error:
            raise PluginError(
                f"cannot load the model {self._folder or HUB_MODEL} ({type(error).__name__}); "
                "CDBSH_MODEL can name a folder with its tokenizer.json and model.onnx"
            ) from error
        return tokenizer.compile(), model

    def _file(self, *names: str) -> str:
        if self._folder:
            return next(str(file) for name in names if (file := Path(self._folder, name)).is_file())
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        cached = try_to_load_from_cache(HUB_MODEL, names[0])
        return cached if isinstance(cached, str) else hf_hub_download(HUB_MODEL, names[0])


def _plain_words(text: bytes) -> str:
    """The model knows words, not punctuation and line numbers."""
    return " ".join(word for word in spaced(text).decode().split() if not word.isdigit())

"""A small sentence model: the folder in CDBSH_MODEL, or else all-MiniLM-L6-v2, which is downloaded once."""

import os
from pathlib import Path

import numpy
import onnxruntime
from huggingface_hub.constants import HF_HUB_CACHE
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from cdbsh.core.errors import PluginError

HUB_MODEL, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
MOST_TOKENS = 50  # of one text

Floats = NDArray[numpy.floating]
TokenIds = tuple[int, ...]


class Model:
    def __init__(self) -> None:
        self._folder = os.environ.get("CDBSH_MODEL")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # texts are short, so threads gain more by taking one each
        try:
            self._tokenizer = Tokenizer.from_file(self._file("tokenizer.json")).compile()
            self._session = onnxruntime.InferenceSession(self._file(*MODEL_FILES), options, ["CPUExecutionProvider"])
        except Exception as error:
            raise PluginError(
                f"cannot load the model {self._folder or HUB_MODEL} ({type(error).__name__}); "
                "CDBSH_MODEL can name a folder with its tokenizer.json and model.onnx"
            ) from error

    def tokens(self, text: str) -> TokenIds:
        return tuple(self._tokenizer.encode(text, truncation=Truncation(MOST_TOKENS), padding=None).ids)

    def vector(self, tokens: TokenIds) -> Floats:
        """Of unit length. One text at a time, since in a batch the others would change how it is rounded."""
        ids = numpy.array([tokens], numpy.int64)
        inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        states = self._session.run(None, {wanted.name: inputs[wanted.name] for wanted in self._session.get_inputs()})[0]
        summed: Floats = states[0].sum(axis=0)
        return summed / numpy.linalg.norm(summed)

    def _file(self, *names: str) -> str:
        if not self._folder:
            return _from_hub(names[0])
        for name in names:
            if (file := Path(self._folder, name)).is_file():
                return str(file)
        raise FileNotFoundError(names[-1])


def _from_hub(name: str) -> str:
    cached = Path(HF_HUB_CACHE, "models--" + HUB_MODEL.replace("/", "--"), "snapshots", REVISION, name)
    if cached.is_file():
        return str(cached)
    from huggingface_hub import hf_hub_download  # a quarter of a second to import

    return hf_hub_download(HUB_MODEL, name, revision=REVISION)

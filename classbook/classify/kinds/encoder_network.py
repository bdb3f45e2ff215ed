"""Running a sentence encoder that is saved as ONNX, as sentence-transformers would run it."""

import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from classbook.errors import InputError
from classbook.progress import progress

# Quantised weights come last. They are scaled batch by batch, so a text's vector would depend on
# the other texts in the file.
WEIGHTS = ("onnx/model.onnx", "model.onnx", "onnx/model_quantized.onnx", "model_quantized.onnx")
TOKENISER = "tokenizer.json"
SETTINGS = POOLING, SENTENCES, LIMITS = (
    "1_Pooling/config.json",
    "sentence_bert_config.json",
    "tokenizer_config.json",
)
USUAL_WINDOW = 256  # tokens, for a model that states none; all-MiniLM-L6-v2's card gives this
BATCH_TOKENS = 1024  # larger batches leave the processor's cache, and are no faster


def weights_in(folder: Path) -> Path | None:
    return next((folder / name for name in WEIGHTS if (folder / name).is_file()), None)


class Network:
    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # share the cores
        try:
            self.session = onnxruntime.InferenceSession(
                str(weights_in(folder)), options, providers=["CPUExecutionProvider"]
            )
            self.tokeniser = Tokenizer.from_file(str(folder / TOKENISER)).compile()
            self.pooling = _pooling(_settings(folder / POOLING))
            longest = min(
                _settings(folder / LIMITS).get("model_max_length", math.inf), USUAL_WINDOW
            )
            self.window = int(_settings(folder / SENTENCES).get("max_seq_length") or longest)
            # The marks that go around every text, such as [CLS] and [SEP], show around one letter.
            [marked], [bare] = self._ids(["a"], marks=True), self._ids(["a"])
            start = marked.index(bare[0])
            self.before, self.after = marked[:start], marked[start + len(bare) :]
            self.width = self._run(np.array([marked])).shape[1]
        except Exception as error:  # neither library has a base class for its errors
            reason = str(error).partition("\n")[0]
            raise InputError(f"{folder} cannot be run as a sentence encoder: {reason}") from None

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """Return a unit vector per text. A long text has the mean of its windows' vectors."""
        windows = [(row, w) for row, ids in enumerate(self._ids(texts)) for w in self._windows(ids)]
        owners = np.array([row for row, _ in windows], int)
        lengths = np.array([len(window) for _, window in windows], int)
        sums = np.zeros((len(texts), self.width), np.float32)
        with progress(None, "Encoding text", total=int(lengths.sum())) as bar:
            for batch in _batches(lengths):
                ids = np.array([windows[i][1] for i in batch])
                np.add.at(sums, owners[batch], _unit(self._run(ids)))
                bar.update(ids.size)
        return _unit(sums)

    def _ids(self, texts: Sequence[str], marks: bool = False) -> list[list[int]]:
        encodings = self.tokeniser.encode_batch(
            list(texts), add_special_tokens=marks, padding=None, truncation=None
        )
        return [encoding.ids for encoding in encodings]

    def _windows(self, ids: list[int]) -> list[list[int]]:
        """Cut a text into the fewest equal parts that fit the network, and mark each."""
        room = self.window - len(self.before) - len(self.after)
        parts = np.array_split(ids, math.ceil(len(ids) / room)) if len(ids) > room else [ids]
        return [[*self.before, *part, *self.after] for part in parts if len(part)]

    def _run(self, ids: np.ndarray) -> np.ndarray:
        offered = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        feed = {wanted.name: offered[wanted.name] for wanted in self.session.get_inputs()}
        names = [output.name for output in self.session.get_outputs()]
        if "sentence_embedding" in names:  # the network pools for itself
            return self.session.run(["sentence_embedding"], feed)[0]
        return self.pooling(self.session.run(names[:1], feed)[0])


def _batches(lengths: np.ndarray) -> Iterator[np.ndarray]:
    """Yield positions in order of length. A batch has one length, so that nothing is padded."""
    for length in np.unique(lengths):
        alike = np.flatnonzero(lengths == length)
        size = max(1, BATCH_TOKENS // length)
        yield from np.split(alike, range(size, len(alike), size))


def _pooling(settings: dict[str, Any]) -> Any:
    """Return the function from texts x tokens x width to texts x width that the model asks for."""
    ways = {
        "pooling_mode_mean_tokens": lambda states: states.mean(axis=1),
        "pooling_mode_cls_token": lambda states: states[:, 0],
        "pooling_mode_max_tokens": lambda states: states.max(axis=1),
        "pooling_mode_lasttoken": lambda states: states[:, -1],
    }
    return ways[next(filter(settings.get, ways), "pooling_mode_mean_tokens")]


def _settings(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.is_file() else {}


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)

"""Running a sentence encoder that is saved as ONNX, as sentence-transformers would run it."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from classbook.classify.learners.encoder_recipe import (
    POOLING,
    format_3_recipe,
    read_recipe,
    settings,
    unit,
)
from classbook.errors import InputError
from classbook.progress import progress

# Quantised weights come last. They are scaled batch by batch, so a text's vector would depend on
# the other texts in the file.
WEIGHTS = ("onnx/model.onnx", "model.onnx", "onnx/model_quantized.onnx", "model_quantized.onnx")
TOKENISER = "tokenizer.json"
SENTENCES = "sentence_bert_config.json"
LIMITS = "tokenizer_config.json"
SETTINGS = (f"{POOLING}/config.json", SENTENCES, LIMITS)
# The window is the most tokens that the network reads at once. A model that states none gets at
# most this many, as all-MiniLM-L6-v2's card says.
USUAL_WINDOW = 256
BATCH_TOKENS = 1024  # Larger batches leave the processor's cache, and are no faster.


def weights_in(folder: Path) -> Path | None:
    """Return the ONNX file in an encoder's folder, if it has one."""
    return next((folder / name for name in WEIGHTS if (folder / name).is_file()), None)


class Network:
    """An encoder's tokeniser and ONNX network, which turn texts into vectors.

    `whole` and `exact` are false only for older model files, whose vectors must not change. With
    `whole`, all of the folder's recipe is followed, and not just its pooling. With `exact`, text is
    put in lower case if the folder says so, and CLS pooling always takes the first token.
    """

    def __init__(self, folder: Path, whole: bool, exact: bool) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Threads that spin would keep the cores from other work.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self.session = onnxruntime.InferenceSession(
                str(weights_in(folder)), options, providers=["CPUExecutionProvider"]
            )
            self.tokeniser = Tokenizer.from_file(str(folder / TOKENISER)).compile()
            self.outputs = [output.name for output in self.session.get_outputs()]
            pooled = "sentence_embedding" in self.outputs
            self.recipe = read_recipe(folder, pooled) if whole else format_3_recipe(folder)
            self.recipe.cls_is_first = exact
            self.lowers = exact and bool(settings(folder / SENTENCES).get("do_lower_case"))
            longest = min(settings(folder / LIMITS).get("model_max_length", math.inf), USUAL_WINDOW)
            self.window = int(settings(folder / SENTENCES).get("max_seq_length") or longest)
            # The tokeniser puts marks, such as [CLS] and [SEP], around every text. They are found
            # by tokenising one letter with them and without them.
            [marked] = self._ids(["a"], marks=True)
            [bare] = self._ids(["a"])
            start = marked.index(bare[0])
            self.before = marked[:start]
            self.after = marked[start + len(bare) :]
            [self.prompt] = self._ids([self.recipe.prompt.rstrip()])
            self.width = self._run(np.array(self._windows([*self.prompt, *bare])[:1])).shape[1]
        except Exception as error:  # Neither library has a base class for its errors.
            reason = str(error).partition("\n")[0]
            raise InputError(f"{folder} cannot be run as a sentence encoder: {reason}") from None

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """Return a unit vector per text. A long text has the mean of its windows' vectors."""
        prompted = self._ids([self.recipe.prompt + text for text in texts])
        windows = [(row, w) for row, ids in enumerate(prompted) for w in self._windows(ids)]
        owners = np.array([row for row, _ in windows], int)
        lengths = np.array([len(window) for _, window in windows], int)
        sums = np.zeros((len(texts), self.width), np.float32)
        with progress(None, "Encoding text", total=int(lengths.sum())) as bar:
            for batch in _batches(lengths):
                ids = np.array([windows[i][1] for i in batch])
                np.add.at(sums, owners[batch], unit(self._run(ids)))
                bar.update(ids.size)
        return unit(sums)

    def _ids(self, texts: Sequence[str], marks: bool = False) -> list[list[int]]:
        spelt = [text.lower() if self.lowers else text for text in texts]
        encodings = self.tokeniser.encode_batch(
            spelt, add_special_tokens=marks, padding=None, truncation=None
        )
        return [encoding.ids for encoding in encodings]

    def _windows(self, ids: list[int]) -> list[list[int]]:
        """Cut a text into the fewest equal parts that fit the network, each marked and prompted."""
        before = [*self.before, *ids[: len(self.prompt)]]
        ids = ids[len(self.prompt) :]
        room = max(1, self.window - len(before) - len(self.after))
        parts = np.array_split(ids, math.ceil(len(ids) / room)) if len(ids) > room else [ids]
        return [[*before, *part, *self.after] for part in parts if len(part)]

    def _run(self, ids: np.ndarray) -> np.ndarray:
        offered = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        feed = {wanted.name: offered[wanted.name] for wanted in self.session.get_inputs()}
        if "sentence_embedding" in self.outputs:  # The network pools for itself.
            return self.session.run(["sentence_embedding"], feed)[0]
        states = self.session.run(self.outputs[:1], feed)[0]
        return self.recipe.finish(states, len(self.before) + len(self.prompt))


def _batches(lengths: np.ndarray) -> Iterator[np.ndarray]:
    """Yield positions in order of length. A batch has one length, so that nothing is padded."""
    for length in np.unique(lengths):
        alike = np.flatnonzero(lengths == length)
        size = max(1, BATCH_TOKENS // length)
        yield from np.split(alike, range(size, len(alike), size))

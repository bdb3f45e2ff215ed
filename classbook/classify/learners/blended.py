"""`best` and `boost`: a blend of candidates, on any columns. What is kept of it is plain arrays.

Predicting imports no more than the stored steps need. `searching` is the other half.
"""

from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from classbook.classify.learners import FitResult, Learner, Rows
from classbook.classify.learners.encoding import Encoding
from classbook.search.arrays.steps import Step, pack, softmax, unpack
from classbook.search.plan import DEFAULT_PLAN, Plan

if TYPE_CHECKING:
    from classbook.classify.learners.encoder import Encoder
    from classbook.search.text.features import TextModel

BLOCK_ROWS = 2048  # Rows are scored in blocks, which bounds the size of a kernel matrix.


class Search(Learner):
    """The log probabilities are the bias, plus the table's scores, plus the text's."""

    only_trees = False
    takes_columns = True
    encoding: Encoding
    table: Step | None  # This scores the encoding's codes.
    text: "TextModel | None"
    bias: np.ndarray

    def __init__(self, kinds: dict[str, str], encoder: "Encoder | None" = None) -> None:
        self.kinds = kinds
        self.encoder = encoder

    def fit(self, rows: pd.DataFrame, y: np.ndarray, plan: Plan = DEFAULT_PLAN) -> FitResult:
        from classbook.classify.learners.searching import search_rows

        vectors = partial(self.vectors, keep=True)
        blend, result = search_rows(self.kinds, self.only_trees, vectors, rows, y, plan)
        self.encoding = blend.encoding
        self.table = blend.table
        self.text = blend.text
        self.bias = blend.bias
        return result

    def probabilities(self, rows: Rows) -> np.ndarray:
        scores = self.bias[None]
        if self.table:
            X = self.encoding.codes(rows)
            blocks = [
                self.table(X[start : start + BLOCK_ROWS]) for start in range(0, len(X), BLOCK_ROWS)
            ]
            scores = scores + np.vstack(blocks)
        if self.text:
            rows = pd.DataFrame(rows)
            scores = scores + self.text.scores(rows, self.vectors(rows))
        return softmax(np.broadcast_to(scores, (len(rows[next(iter(rows))]), len(self.bias))))

    def vectors(self, rows: pd.DataFrame, keep: bool = False) -> np.ndarray:
        """Return the text columns' sentence vectors side by side, with length 1 in all."""
        if self.encoder is None:
            return np.zeros((len(rows), 0), np.float32)
        texts = [rows[name].tolist() for name in self.kinds if self.kinds[name] == "text"]
        return np.hstack([self.encoder.vectors(each, keep) for each in texts]) / len(texts) ** 0.5

    def state(self) -> dict[str, Any]:
        return {
            "columns": self.encoding.state(),
            "table": pack(self.table),
            "text": pack(self.text),
            "bias": self.bias,
            "encoder": self.encoder and asdict(self.encoder),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.encoding = Encoding.restore(state["columns"])
        self.table = unpack(state["table"])
        self.bias = state["bias"]
        self.text = self.encoder = None
        if not isinstance(self.table, Step | None) or not np.isfinite(self.bias).all():
            raise ValueError("it holds no blend")
        if state["text"] or state["encoder"]:
            self.restore_text(state["text"], state["encoder"])

    def restore_text(self, model: dict[str, Any] | None, encoder: dict[str, Any] | None) -> None:
        """The encoder is kept even if no text member has weight, as a fallback may use it."""
        from classbook.classify.learners.encoder import Encoder
        from classbook.search.text.features import TextModel

        self.text = unpack(model)
        self.encoder = Encoder(**encoder) if encoder else None
        if not isinstance(self.text, TextModel | None):
            raise ValueError("it holds no text model")


class Boost(Search):
    """`--model boost`: the same search, with only the boosted trees for a table."""

    only_trees = True

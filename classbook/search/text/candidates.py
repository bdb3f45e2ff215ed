"""The candidates for text, and the one model that their blend adds up to."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from classbook.search.arrays.export import weighted_sum
from classbook.search.arrays.steps import Linear, Step
from classbook.search.concealing import without_rows
from classbook.search.engine import SearchResult
from classbook.search.fits import Candidate, Inputs, StepLearner
from classbook.search.folds import sample_order
from classbook.search.text.features import Features, TextModel
from classbook.search.text.members import kernel_ridge, linear_svm, naive_bayes, naive_bayes_svm

# Weights are stored as whole multiples of a unit, and the largest is this many units.
MAX_WEIGHT_UNITS = 500


class TextInputs:
    """Rows with text, and their sentence vectors (n x 0 if none), as the candidates see them."""

    def __init__(
        self, rows: pd.DataFrame, kinds: dict[str, str], vectors: np.ndarray, K: int
    ) -> None:
        self.features, counts = Features.learn(rows, kinds, K)
        self.idfs = [each.idf() for each in counts]
        X = self.features.matrix(counts, self.idfs, vectors)
        width = self.features.text_width
        # Each of the three holds the first columns of the next.
        self.words, self.meanings, self.crossed = (
            Inputs(X if stop == X.shape[1] else X[:, :stop])
            for stop in (width, width + vectors.shape[1], X.shape[1])
        )
        self.vectors = Inputs(vectors)

    def bayes(self) -> list[Candidate]:
        """Return the one candidate that is quick on any amount of text."""
        return [_candidate("naive Bayes, words", naive_bayes, self.words, 0.15)]

    def candidates(self) -> list[Candidate]:
        """Return a few models that each win on some text, with their usual weights."""
        has_vectors = self.vectors.X.shape[1] > 0
        seen = "words and sentence vectors" if has_vectors else "words"
        # The first SVM is for clean labels, and the second for noisy ones.
        entries: list[tuple[str, Callable[..., Step], Inputs, float]] = [
            (f"linear SVM (C {C}), {seen}", partial(linear_svm, C=C), self.meanings, 1.2)
            for C in (3, 0.4)
        ]
        entries.append(("naive Bayes SVM, words", naive_bayes_svm, self.words, 1.2))
        if has_vectors:
            name = "RBF kernel ridge, sentence vectors"
            entries.append((name, kernel_ridge, self.vectors, 5.0))
        if self.features.edges:
            name = "linear SVM, words crossed with columns"
            entries.append((name, partial(linear_svm, C=1), self.crossed, 2.0))
        return [_candidate(*entry) for entry in entries] + self.bayes()

    def model(self, found: SearchResult, y: np.ndarray, most_landmarks: int) -> TextModel | None:
        """Return the sum of the members that read these rows, if any do. y holds their classes."""
        linear = found.steps(self.words, self.meanings, self.crossed)
        order = sample_order(y)
        kernel: list[tuple[Step, float]] = [
            (without_rows(step, self.vectors.X[order], y[order], most_landmarks), weight)
            for step, weight in found.steps(self.vectors)
        ]
        if not linear and not kernel:
            return None
        total = np.zeros((self.crossed.X.shape[1], len(found.mix.bias)), np.float32)
        for step, weight in linear:
            assert isinstance(step, Linear)
            total[: step.weights.shape[0]] += weight * step.weights
        unit = float(np.abs(total).max()) / MAX_WEIGHT_UNITS or 1.0
        whole = np.rint(total / unit).astype(np.int16)
        bias = np.zeros(total.shape[1])
        return TextModel(
            self.features, self.idfs, whole, unit, bias, weighted_sum(kernel) if kernel else None
        )


def _candidate(name: str, fit: Callable[..., Step], inputs: Inputs, weight: float) -> Candidate:
    model = StepLearner(lambda X, y, context: fit(X, y, context.K))
    return Candidate(name, model, inputs, always_kept=True, usual_weight=weight)

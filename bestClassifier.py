"""The most accurate classifier that a search can find (hw3, section 1.2).

Rows are examples. Missing values are NaN, and sparse matrices are never made dense.
"""
# HIDE
# 1. Race: candidates are scored fold by fold, and those that trail drop out.
# 2. Blend: the survivors' out-of-fold probabilities are mixed to lower the Brier score.
# 3. Estimate: the blending is repeated on bootstrap samples and scored on the rows left
#    out, so that the expected accuracy is free of the winner's luck.
# END

import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from scipy import linalg, optimize, sparse, special, stats
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin, clone
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import euclidean_distances
from sklearn.metrics.pairwise import manhattan_distances
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MaxAbsScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.utils import Tags, check_random_state, gen_batches
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.parallel import _get_threadpool_controller
from sklearn.utils.validation import check_is_fitted, validate_data

from boostedDT import BoostedDT


class BestClassifier(ClassifierMixin, BaseEstimator):
    """The best blend of classifiers that a search can find for the data.

    `candidates` maps names to scikit-learn classifiers of your own, which join the
    built-in ones, or replace them if `builtin` is False. `time_limit` is in seconds;
    without it, the result depends on neither the clock nor `n_jobs`.

    `fit` sets `expected_accuracy_`, its 95% `expected_interval_`, and `leaderboard_`:
    a dict per candidate, best first.
    """

    def __init__(
        self,
        random_state: Any = 0,
        n_jobs: int | None = -1,
        time_limit: float | None = None,
        candidates: dict[str, Any] | None = None,
        builtin: bool = True,
    ) -> None:
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.time_limit = time_limit
        self.candidates = candidates
        self.builtin = builtin

    def fit(self, X: Any, y: Any) -> Self:
        """Search for the best model of X (n x d) and its n labels, and train it."""
        if self.time_limit is not None and not self.time_limit > 0:
            raise ValueError(f"time_limit must be above 0 seconds, not {self.time_limit!r}.")
        if not isinstance(self.candidates, dict | None):
            raise TypeError("candidates must be a dict from names to classifiers.")
        X, y = validate_data(self, X, y, **ACCEPTED_INPUT)
        check_classification_targets(y)
        # TASK: Choose and train the most accurate model that you can, by any method.
        deadline = time.time() + (self.time_limit or np.inf)
        seed = check_random_state(self.random_state).randint(2**31)
        self.classes_, y = np.unique(y, return_inverse=True)
        pool = {"majority class": DummyClassifier()}
        if self.builtin and len(self.classes_) > 1:
            pool |= _text_pool(X) if sparse.issparse(X) else _table_pool(X, len(self.classes_))
        pool |= self.candidates or {}

        hurried = (self.time_limit or np.inf) < 8  # starting workers takes a second or two
        race = _Race(pool, X, y, seed, 1 if hurried else self.n_jobs, deadline)
        race.run()
        self.members_ = race.train_blend()
        self.expected_accuracy_, self.expected_interval_ = race.estimate()
        baseline = np.bincount(y).max() / len(y)
        if race.groups.max() < len(y) / 2 and self.expected_accuracy_ <= baseline:
            # Most rows are copies, and say nothing about other rows. Recalling them still pays.
            self.members_ = race.train_alone("extra trees") or self.members_
        self.leaderboard_ = race.leaderboard()
        # END
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the n x K class probabilities, columns in sorted label order."""
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, **ACCEPTED_INPUT)
        # TASK: Return your model's probabilities.
        blend = np.zeros((X.shape[0], len(self.classes_)))
        for model, sharpness, weight in self.members_:
            blend += weight * special.softmax(
                sharpness * class_scores(model, X, blend.shape[1]), axis=1
            )
        return blend
        # END

    def predict(self, X: Any) -> np.ndarray:
        """Return the most probable label for each row of X."""
        # TASK: Return your model's labels.
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
        # END

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags


ACCEPTED_INPUT = {"accept_sparse": "csr", "dtype": np.float64, "ensure_all_finite": "allow-nan"}

# HIDE
# ---------------------------------------------------------------------------- candidates

KERNEL_ROWS = 5000  # above this, candidates that are quadratic in the rows step aside
COVARIANCE_COLUMNS = 500  # and above this, those that are cubic in the columns


def _table_pool(X: np.ndarray, K: int) -> dict[str, Any]:
    """Return the candidates for dense data, the cheap ones first."""
    n, d = X.shape
    views = ["standard", "raw", "ranked", "weighted"] + ["whitened"] * (d <= COVARIANCE_COLUMNS)
    scaled = Rescale("standard", spread=d)  # every column has variance 1
    pool = {"logistic regression": make_pipeline(scaled, LogisticRegression(max_iter=200))}
    if d <= COVARIANCE_COLUMNS:
        gaussians = QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=0.01)
        pool["quadratic discriminant"] = make_pipeline(scaled, gaussians)
    for view, kernel, gamma, C in KERNEL_SETTINGS:
        if view in views and n <= KERNEL_ROWS:
            machine = KernelMachine(kernel, gamma, C)
            pool[f"{machine.describe()}, {view} inputs"] = make_pipeline(Rescale(view), machine)
        elif view in views and (kernel, gamma, C) == ("RBF", 1.5, None):
            features = Nystroem(gamma=gamma, n_components=1000)
            pool[f"approximate RBF ridge, {view} inputs"] = make_pipeline(
                Rescale(view), features, RidgeClassifier(alpha=0.05)
            )
    network = MLPClassifier(100, alpha=0.05, learning_rate_init=0.01, max_iter=60)
    if n > KERNEL_ROWS:
        network.set_params(alpha=0.01, learning_rate_init=0.003, max_iter=40)
    pool["neural network"] = make_pipeline(scaled, network)
    pool["extra trees"] = ExtraTreesClassifier(
        100, max_features=min(0.33, 60 / d), min_samples_leaf=1 + n // 20_000
    )
    pool["gradient boosting"] = HistGradientBoostingClassifier(
        learning_rate=0.15,
        max_iter=int(np.clip(np.clip(n / 10, 300, 900) / K, 10, 100 if n <= KERNEL_ROWS else 300)),
        max_leaf_nodes=12 if n <= KERNEL_ROWS else 31,
        max_features=0.3,
        min_samples_leaf=5,
        l2_regularization=1,
        max_bins=63 if n <= KERNEL_ROWS else 255,
    )
    if n <= KERNEL_ROWS:  # past that, sorting for exact cuts costs more than all the rest
        pool["BoostedDT"] = BoostedDT(40, 10)
    return pool


# (view of the inputs, kernel, gamma, the SVM's C or None for kernel ridge)
KERNEL_SETTINGS = [
    *[(view, "RBF", gamma, None) for view in ("raw", "standard", "whitened") for gamma in (1.5, 5)],
    *[(view, "RBF", 1.5, 10) for view in ("raw", "standard", "whitened", "weighted")],
    ("standard", "RBF", 0.3, 30),
    ("standard", "RBF", 5, 3),
    ("ranked", "RBF", 1.5, 3),
    ("ranked", "RBF", 5, 10),
    ("weighted", "RBF", 5, None),
    ("whitened", "exponential", 1, None),
    ("standard", "Laplacian", 1.5, None),
    ("weighted", "Laplacian", 1.5, None),
]


def _text_pool(X: Any) -> dict[str, Any]:
    """Return the candidates for sparse data, such as word counts."""
    pool = {}
    if not (X.data < 0).any():
        tfidf = (FunctionTransformer(np.log1p, accept_sparse=True), TfidfTransformer())
        pool["multinomial naive Bayes, TF-IDF"] = make_pipeline(*tfidf, MultinomialNB(alpha=0.02))
        pool["complement naive Bayes, TF-IDF"] = make_pipeline(*tfidf, ComplementNB(alpha=0.3))
        for C in (0.3, 2):
            pool[f"linear SVM (C {C}), TF-IDF"] = make_pipeline(*tfidf, LinearSVC(C=C, tol=0.01))
    if X.nnz <= 500_000 or not pool:  # on a large corpus these are slow, and do not win
        pool["logistic regression"] = make_pipeline(MaxAbsScaler(), LogisticRegression(C=3))
        pool["extra trees"] = ExtraTreesClassifier(100, min_samples_leaf=1 + X.shape[0] // 20_000)
        if X.shape[0] <= KERNEL_ROWS:
            machine = KernelMachine("RBF", 1, 10)
            pool[machine.describe()] = make_pipeline(MaxAbsScaler(), machine)
    return pool


class Rescale(TransformerMixin, BaseEstimator):
    """One view of a table, with blanks at the column's mean and a total variance of `spread`.

    "raw" keeps the columns' relative units, "standard" evens them out, "ranked" replaces
    values by quantiles, "weighted" scales those by each column's use to a small forest,
    and "whitened" makes the spread within the classes equal in every direction.
    """

    def __init__(self, view: str = "standard", spread: float = 0.5) -> None:
        self.view = view
        self.spread = spread  # at 0.5, two rows are at a mean squared distance of 1

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.mean_ = np.nan_to_num(np.nanmean(X, axis=0))
        self.quantiles_ = self.rotation_ = None
        self.center_, self.scale_ = np.zeros(X.shape[1]), np.ones(X.shape[1])
        if self.view in ("ranked", "weighted"):
            filled = self.transform(X)
            self.quantiles_ = np.sort(filled, axis=0)[:: 1 + len(X) // 200].T.copy()
        Z = self.transform(X)
        self.center_ = Z.mean(axis=0)
        if self.view != "raw":
            self.scale_ = 1 / np.where(np.ptp(Z, axis=0) > 0, Z.std(axis=0), np.inf)
        if self.view == "weighted":
            forest = ExtraTreesClassifier(20, random_state=0).fit(Z, y)
            self.scale_ *= np.sqrt(forest.feature_importances_)
        Z = (Z - self.center_) * self.scale_
        if self.view == "whitened":
            within = np.vstack([Z[y == k] - Z[y == k].mean(axis=0) for k in np.unique(y)])
            variances, axes = np.linalg.eigh(within.T @ within / len(Z))
            self.rotation_ = axes / np.sqrt(variances + 0.02)
            Z = Z @ self.rotation_
        self.scale_ *= np.sqrt(self.spread / (Z.var(axis=0).sum() or 1))
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        Z = np.where(np.isnan(X), self.mean_, X)
        if self.quantiles_ is not None:
            for column, knots in zip(Z.T, self.quantiles_, strict=True):
                values, ties = np.unique(knots, return_counts=True)
                column[:] = np.interp(column, values, ties.cumsum() - ties / 2)
        Z = (Z - self.center_) * self.scale_
        return Z if self.rotation_ is None else Z @ self.rotation_


class KernelMachine(ClassifierMixin, BaseEstimator):
    """An SVM, or kernel ridge regression on the class indicators if C is None.

    The kernel is exp(-gamma * distance / mean distance), where the distance is squared
    Euclidean ("RBF"), Euclidean ("exponential") or Manhattan ("Laplacian"). Computing it
    as one matrix is several times faster than leaving it to the SVM, entry by entry.
    """

    def __init__(self, kernel: str = "RBF", gamma: float = 1.0, C: float | None = None) -> None:
        self.kernel = kernel
        self.gamma = gamma
        self.C = C

    def describe(self) -> str:
        if self.C is None:
            return f"{self.kernel} kernel ridge (gamma {self.gamma})"
        return f"{self.kernel} SVM (gamma {self.gamma}, C {self.C})"

    def fit(self, X: Any, y: np.ndarray) -> Self:
        self.rows_, self.classes_ = X, np.unique(y)
        gram = self._distances(X).astype(np.float32)  # ample for fitting, and twice as fast
        self.rate_ = self.gamma / float(gram.mean() or 1)
        np.exp(np.multiply(gram, -self.rate_, out=gram), out=gram)
        if self.C is not None:
            self.svm_ = SVC(C=self.C, kernel="precomputed", random_state=0).fit(gram, y)
            return self
        targets = (y[:, None] == self.classes_) - np.float32(1 / len(self.classes_))
        gram[np.diag_indices(len(y))] += 0.05 if self.kernel == "RBF" else 0.01
        factor = linalg.cho_factor(gram.T, overwrite_a=True, check_finite=False)
        self.coef_ = linalg.cho_solve(factor, targets, check_finite=False)  # (K + lambda I)^-1 Y
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        parts = []
        for batch in gen_batches(X.shape[0], 1000):
            gram = np.exp(-self.rate_ * self._distances(X[batch]))
            parts.append(gram @ self.coef_ if self.C is None else self.svm_.decision_function(gram))
        return np.concatenate(parts)

    def _distances(self, X: Any) -> np.ndarray:
        if self.kernel == "Laplacian":
            return manhattan_distances(X, self.rows_)
        return euclidean_distances(X, self.rows_, squared=self.kernel == "RBF")


# ---------------------------------------------------------------------------- the search


@dataclass(eq=False)
class _Entry:
    """One candidate's record in the race."""

    name: str
    model: Any
    scores: list[np.ndarray] = field(default_factory=list)  # out of fold, one array per fold
    seconds_per_row: float = 0.0
    sharpness: float = 1.0
    weight: float = 0.0
    note: str = ""  # why it left the race


class _Race:
    CUTS = (300, 900)  # held-out rows: 9 candidates pass the first cut, and 4 to 6 the second

    def __init__(
        self, pool: dict, X: Any, y: np.ndarray, seed: int, n_jobs: int | None, deadline: float
    ) -> None:
        self.entries = [_Entry(name, _seeded(model, seed)) for name, model in pool.items()]
        self.X, self.y, self.K = X, y, y.max() + 1
        self.n_jobs, self.deadline, self.rng = n_jobs, deadline, np.random.default_rng(seed)
        self.groups = group_copies(X, y)
        count = 3 if len(y) > 20_000 else 10 if 100 <= len(y) <= 3000 else 5
        self.folds = make_folds(y, self.groups, count, self.rng)
        self.held_out = np.concatenate([test for _, test in self.folds])

    @property
    def alive(self) -> list[_Entry]:
        return [entry for entry in self.entries if not entry.note]

    def run(self) -> None:
        n, cuts = len(self.y), 0
        if self.deadline < np.inf:  # time everyone on growing samples before committing
            for size in (size for size in (n // 64, n // 16, n // 4) if size >= 100):
                sample = self.rng.choice(n, size, replace=False)
                self._attempt(self.alive, sample, sample[: size // 4], hurry=True)
                for entry in self.alive[2:]:
                    if entry.seconds_per_row * n * len(self.folds) > self.deadline - time.time():
                        entry.note = "too slow for the time limit"
        for done, (train, test) in enumerate(self.folds, 1):
            for entry, scores in self._attempt(self.alive, train, test, hurry=done == 1):
                entry.scores.append(scores)
            seen = sum(len(test) for _, test in self.folds[:done])
            due = sum(seen >= rows for rows in self.CUTS)
            if done < len(self.folds) and due > cuts:
                ranking, cuts = self._ranking(), due
                blended = sum(entry.weight > 0 for entry in ranking)
                for entry in ranking[9 if due == 1 else np.clip(blended, 4, 6) :]:
                    entry.note = f"dropped after {done} of {len(self.folds)} folds"
            if self.deadline < np.inf:
                self._keep_affordable(rows_to_fit=n * (len(self.folds) - done + 1))

    def train_blend(self) -> list[tuple[Any, float, float]]:
        """Fit the blend's members on every row; return (model, sharpness, weight) for each."""
        while True:
            self._ranking()
            members = [entry for entry in self.alive if entry.weight > 0]
            fitted = self._attempt(members, np.arange(len(self.y)), None)
            if len(fitted) == len(members):
                return [(model, entry.sharpness, entry.weight) for entry, model in fitted]

    def train_alone(self, name: str) -> list[tuple[Any, float, float]]:
        """Put one candidate in the blend's place, if it is there and can be fitted."""
        chosen = [entry for entry in self.entries if entry.name == name]
        fitted = self._attempt(chosen, np.arange(len(self.y)), None)
        for entry in self.entries if fitted else []:
            entry.weight = float(entry in chosen)
        return [(model, 1.0, 1.0) for _, model in fitted]

    def estimate(self) -> tuple[float, tuple[float, float]]:
        probabilities, products = self._out_of_fold()
        truth = self.y[self.held_out]

        def correct_after_choosing(counts: np.ndarray) -> np.ndarray:
            weights = _blend(np.tensordot(counts, products, 1))
            return np.tensordot(weights, probabilities, 1).argmax(axis=1) == truth

        return bootstrap_accuracy(correct_after_choosing, self.groups[self.held_out], self.rng)

    def leaderboard(self) -> list[dict]:
        board: list[dict] = []
        for entry in self.entries:
            row: dict = {"name": entry.name, "accuracy": None, "interval": None}
            if entry.scores:
                guesses = np.concatenate(entry.scores).argmax(axis=1)
                accuracy = float(np.mean(guesses == self.y[self.held_out[: len(guesses)]]))
                row |= {"accuracy": accuracy, "interval": wilson_interval(accuracy, len(guesses))}
            weight = 0.0 if entry.note else entry.weight
            board.append(row | {"weight": weight, "folds": len(entry.scores), "note": entry.note})
        return sorted(board, key=lambda row: (-row["folds"], -(row["accuracy"] or 0)))

    def _attempt(self, entries: list[_Entry], train: Any, test: Any, hurry: bool = False) -> list:
        """Run the entries in parallel. Return (entry, result) pairs, and note any failure."""
        last_start = time.time() + (self.deadline - time.time()) / 4 if hurry else np.inf
        jobs = [
            delayed(_trial)(entry.model, self.X, self.y, train, test, last_start if i > 1 else None)
            for i, entry in enumerate(entries)
        ]
        # The slow ones are listed last. Starting them first keeps every core busy to the end.
        step = 1 if last_start < np.inf else -1
        outcomes = Parallel(self.n_jobs, batch_size=1)(jobs[::step])[::step]
        for entry, (_, seconds, note) in zip(entries, outcomes, strict=True):
            entry.seconds_per_row, entry.note = seconds / len(train), note
        return [
            (e, result) for e, (result, _, note) in zip(entries, outcomes, strict=True) if not note
        ]

    def _out_of_fold(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the m survivors' probabilities (m x n x K) and error products (n x m x m)."""
        truth = self.y[self.held_out[: sum(map(len, self.alive[0].scores))]]
        calibrated = []
        for entry in self.alive:
            scores = np.concatenate(entry.scores)
            entry.sharpness = _calibrate(scores, truth)
            calibrated.append(special.softmax(entry.sharpness * scores, axis=1))
        probabilities = np.array(calibrated)
        errors = probabilities - (truth[:, None] == np.arange(self.K))
        return probabilities, np.einsum("ank,bnk->nab", errors, errors)

    def _ranking(self) -> list[_Entry]:
        """Blend the survivors; return them by weight in the blend, then by Brier score."""
        products = self._out_of_fold()[1]
        # Blends of 40 resamples, averaged, follow the luck of a few rows less than one blend.
        draws = np.random.default_rng(0).poisson(1, (40, len(products)))
        weights = np.mean([_blend(each) for each in np.einsum("sn,nab->sab", draws, products)], 0)
        weights[weights < min(0.03, weights.max())] = 0  # not worth training and storing
        weights /= weights.sum()
        for entry, weight in zip(self.alive, weights, strict=True):
            entry.weight = float(weight)
        return [self.alive[i] for i in np.lexsort((products.sum(axis=0).diagonal(), -weights))]

    def _keep_affordable(self, rows_to_fit: int) -> None:
        ranking = self._ranking()
        kept: list[_Entry] = []
        left, workers = 0.8 * (self.deadline - time.time()), effective_n_jobs(self.n_jobs)
        quickest = min(ranking, key=lambda e: (e is self.entries[0], e.seconds_per_row))
        for entry in ranking:
            costs = [e.seconds_per_row * rows_to_fit for e in (*kept, entry)]
            if max(*costs, sum(costs) / workers) <= left and entry is not self.entries[0]:
                kept.append(entry)
        for entry in set(ranking) - {self.entries[0], *(kept or [quickest])}:
            entry.note = "too slow for the time limit"


def _seeded(model: Any, seed: int) -> Any:
    model = clone(model)
    params = model.get_params()
    unset = [key for key in params if key.endswith("random_state") and params[key] is None]
    return model.set_params(**dict.fromkeys(unset, seed))


@contextmanager
def one_thread() -> Iterator[None]:
    """Work quietly on one thread, where sums keep their order whatever the number of workers."""
    with warnings.catch_warnings(action="ignore"), _get_threadpool_controller().limit(limits=1):
        yield


def _trial(model: Any, X: Any, y: Any, train: Any, test: Any, last_start: Any) -> tuple:
    """Return (scores on test, or the model if test is None; seconds; what went wrong)."""
    start = time.time()
    if last_start is not None and start > last_start:
        return None, 0.0, "not reached within the time limit"
    with one_thread():
        try:
            model = clone(model).fit(_without_sparse_blanks(X[train]), y[train])
            result = model if test is None else class_scores(model, X[test], y.max() + 1)
            if test is not None and not np.isfinite(result).all():
                raise ValueError("its scores are not finite")
        except Exception as error:  # a candidate may fail in any way; the search goes on
            reason = str(error).partition("\n")[0]
            return None, 0.0, f"failed: {type(error).__name__}: {reason}"
    return result, time.time() - start, ""


def _without_sparse_blanks(X: Any) -> Any:
    """In a sparse matrix NaN counts as 0. Indices become 32-bit, as trees and SVMs demand."""
    if not sparse.issparse(X):
        return X
    return sparse.csr_matrix((np.nan_to_num(X.data), X.indices, X.indptr), shape=X.shape)


def class_scores(model: Any, X: Any, K: int) -> np.ndarray:
    """Return n x K scores on a log-probability-like scale, for any kind of classifier."""
    X = _without_sparse_blanks(X)
    if hasattr(model, "predict_proba"):
        scores = np.log(model.predict_proba(X) + 1e-3)
    elif hasattr(model, "decision_function"):
        scores = model.decision_function(X)
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
    else:
        scores = 1.0 * (model.predict(X)[:, None] == model.classes_)
    # A rare class may be missing from a training fold: it scores below all the others.
    full = np.repeat(scores.min(axis=1, keepdims=True).astype(float) - 1, K, axis=1)
    full[:, model.classes_] = scores[:, : len(model.classes_)]
    return full


def _calibrate(scores: np.ndarray, y: np.ndarray) -> float:
    """Return the s for which softmax(s * scores) has the lowest log loss on y."""

    def loss(log_s: float) -> float:
        p = special.softmax(np.exp(log_s) * scores, axis=1)[np.arange(len(y)), y]
        # The second term takes one row in n + 2 to be wrong: few rows cannot prove certainty.
        return -np.mean(np.log(p + 1e-3) + np.log(1 - p + 1e-6) / (len(y) + 1))

    best = optimize.minimize_scalar(loss, bounds=(-3, 5), options={"xatol": 0.05})
    return float(np.exp(best.x))


def _blend(products: np.ndarray, picks: int = 20) -> np.ndarray:
    """Return blend weights w, by adding whichever candidate most lowers the Brier score.

    With products[a, b] = sum over rows of error_a . error_b, that score is w' products w.
    """
    counts = np.zeros(len(products))
    for _ in range(picks):
        counts[np.argmin(2 * products @ counts + products.diagonal())] += 1
    return counts / picks


# ---------------------------------------------------------------------------- honest estimates


def group_copies(X: Any, y: np.ndarray) -> np.ndarray:
    """Number the rows from 0, giving copies of a row one number so that they share a fold.

    Rows of a few categories also repeat by chance, and will again in new data. Where
    independent whole-number columns would produce a row anyway, its repeats are not copies.
    Nor are those of a class's only row, which no fold could otherwise learn.
    """
    n = X.shape[0]
    if sparse.issparse(X):
        X = X.tocsr().sorted_indices()
        pieces = zip(*(np.split(a, X.indptr[1:-1]) for a in (X.indices, X.data)), strict=True)
        keys = [indices.tobytes() + values.tobytes() for indices, values in pieces]
    else:
        log_chance = np.zeros(n)
        for column in X.T:
            _, value, count = np.unique(column, return_inverse=True, return_counts=True)
            log_chance += np.where(column % 1 > 0, -np.inf, np.log(count[value] / n))
        keys = [i if log_chance[i] >= -np.log(n) else X[i].tobytes() for i in range(n)]
    variety = np.bincount([k for k, _ in set(zip(y.tolist(), keys, strict=True))])
    keys = [key if variety[y[i]] > 1 else i for i, key in enumerate(keys)]
    numbers: dict = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def make_folds(y: np.ndarray, groups: np.ndarray, count: int, rng: Any) -> list[tuple[Any, Any]]:
    """Return up to `count` stratified (train, test) index pairs that never divide a group."""
    labels = y[np.unique(groups, return_index=True)[1]]
    if len(labels) == 1:
        return [(np.arange(len(y)),) * 2]  # a single row: there is nothing to hold out
    place = np.argsort(np.lexsort((rng.random(len(labels)), labels)))
    fold = place[groups] % count
    return [(np.flatnonzero(fold != f), np.flatnonzero(fold == f)) for f in np.unique(fold)]


def bootstrap_accuracy(
    correct_after_choosing: Callable[[np.ndarray], np.ndarray], groups: np.ndarray, rng: Any
) -> tuple[float, tuple[float, float]]:
    """Return the accuracy to expect from a choice among models, and its 95% interval.

    This is BBC-CV (Tsamardinos, Greasidou and Borboudakis, 2018). The callback makes the
    choice from out-of-fold predictions, counting each row as often as it was drawn, and
    says which rows the chosen model gets right. Only the rows not drawn are scored.
    """
    size = groups.max() + 1
    accuracies = []
    for _ in range(300):
        counts = np.bincount(rng.integers(size, size=size), minlength=size)[groups]
        if not counts.all():
            accuracies.append(correct_after_choosing(counts)[counts == 0].mean())
    accuracies = accuracies or [correct_after_choosing(np.ones(len(groups))).mean()]
    mean = float(np.mean(accuracies))
    # Percentiles shrink to a point when no row is wrong; the Wilson interval does not.
    ends = [*np.percentile(accuracies, [2.5, 97.5]), *wilson_interval(mean, size)]
    return mean, (float(min(ends)), float(max(ends)))


def wilson_interval(accuracy: float, n: int) -> tuple[float, float]:
    """Return the 95% Wilson score interval of an accuracy measured on n rows."""
    z2 = stats.norm.ppf(0.975) ** 2 / n
    middle, half = accuracy + z2 / 2, np.sqrt(z2 * accuracy * (1 - accuracy) + z2**2 / 4)
    low, high = (middle - half) / (1 + z2), (middle + half) / (1 + z2)
    return float(np.clip(low, 0, accuracy)), float(np.clip(high, accuracy, 1))


# END

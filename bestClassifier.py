"""The most accurate classifier that a search can find (hw3, section 1.2). Rows are examples."""

# 1. Candidates: a few stock classifiers that go wrong in different ways.
# 2. Out-of-fold probabilities: each candidate predicts every row, from the other rows' folds.
# 3. Blend: those probabilities are averaged, with the weights that come closest to the labels.
# 4. Estimate: each fold is scored with weights chosen without it, to leave out the winner's luck.

import math
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib import import_module
from typing import TypeAlias

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike, NDArray
from scipy import optimize, sparse, stats
from scipy.special import softmax
from sklearn import dummy, impute, kernel_approximation, linear_model, neighbors, preprocessing, svm
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils import Tags, check_random_state, multiclass, validation
from threadpoolctl import ThreadpoolController

Matrix: TypeAlias = NDArray | sparse.csr_matrix
Folds: TypeAlias = list[tuple[NDArray, NDArray]]  # which rows train, and which are held out
Pool: TypeAlias = dict[str, BaseEstimator]


class BestClassifier(ClassifierMixin, BaseEstimator):
    """The best classifier that you can find for the data.

    Your own `candidates` join the built-in ones, or replace them if `builtin` is False.
    After `time_limit` seconds, no further fold is started.
    """

    def __init__(
        self,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = -1,
        time_limit: float | None = None,
        candidates: Pool | None = None,
        builtin: bool = True,
    ) -> None:
        self.random_state, self.n_jobs, self.time_limit = random_state, n_jobs, time_limit
        self.candidates, self.builtin = candidates, builtin

    def fit(self, X: ArrayLike, y: ArrayLike) -> "BestClassifier":
        """Learn from X (n x d) and its n labels, and return self."""
        # TASK: Choose and train the most accurate model that you can, by any method.
        X, labels, seed = self._check_examples(X, y)
        self.classes_, y = np.unique(labels, return_inverse=True)
        # 1. Candidates. The majority class cannot fail, so there is always a model.
        pool = {"majority class": dummy.DummyClassifier()}
        if self.builtin and len(self.classes_) > 1:
            pool |= self.builtin_candidates(X)
        self.search(pool | (self.candidates or {}), for_any_candidate(X), y, seed)
        return self
        # END

    def search(self, pool: Pool, X: Matrix, y: NDArray, seed: int) -> None:
        """Score the candidates on the classes y (0..K-1), blend them, and estimate the accuracy."""
        rng, deadline = np.random.default_rng(seed), time.time() + (self.time_limit or np.inf)
        original = _originals(X, y, rng)  # duplicates share a fold, or they would give it away
        folds = _deal_folds(y, original, rng)
        # 2. Out-of-fold probabilities: p is m x n x K, for the m candidates that finish.
        candidates = Parallel(self.n_jobs)(
            delayed(_cross_validate)(_Candidate(name, seeded(model, seed)), X, y, folds, deadline)
            for name, model in pool.items()
        )
        finished = [each for each in candidates if not each.note]
        p = np.array([each.p for each in finished])
        # 3. Blend.
        for each, weight in zip(finished, _blend(p, y).tolist(), strict=True):
            each.weight = weight
        self.members_ = [(c.model, c.inverse_temperature, c.weight) for c in finished if c.weight]
        # 4. Estimate.
        n_effective = math.ceil(len(np.unique(original)) / OVERLAP)
        blended = np.empty(p.shape[1:])
        for train, test in folds:
            blended[test] = np.average(p[:, test], axis=0, weights=_blend(p[:, train], y[train]))
        self.expected_accuracy_, self.expected_interval_ = _accuracy(blended, y, n_effective)
        rows = [each.leaderboard_row(y, n_effective) for each in candidates]
        self.leaderboard_ = sorted(rows, key=lambda row: -(row["accuracy"] or 0))

    def builtin_candidates(self, X: Matrix) -> Pool:
        """Return scikit-learn's classifiers by name, each behind what its input needs."""
        fill, scale = impute.SimpleImputer(keep_empty_features=True), preprocessing.StandardScaler()
        if sparse.issparse(X):  # it has no blanks, and its zeros must stay zeros
            fill, scale = "passthrough", preprocessing.MaxAbsScaler()
        steps = {
            "logistic regression": [scale, linear_model.LogisticRegression()],
            "nearest neighbours": [scale, neighbors.KNeighborsClassifier()],
            "extra trees": [ExtraTreesClassifier()],
        }
        for C in (1, 10) if X.shape[0] <= SVM_ROWS else ():  # a smooth boundary, and a tight one
            steps[f"RBF SVM (C {C}), raw inputs"] = [svm.SVC(C=C)]
            steps[f"RBF SVM (C {C}), standard inputs"] = [scale, svm.SVC(C=C)]
        if isinstance(X, np.ndarray):  # least squares, on a kernel narrower than the SVMs'
            variance = clone(fill).fit_transform(X).var(axis=0).sum() or 1
            kernel = kernel_approximation.Nystroem(gamma=2 / variance, n_components=LANDMARKS)
            steps["RBF ridge, raw inputs"] = [kernel, linear_model.RidgeClassifier(RIDGE)]
        return {name: make_pipeline(fill, *rest) for name, rest in steps.items()}

    def predict(self, X: ArrayLike) -> NDArray:
        """Return a label for each row of X."""
        # TASK: Return your model's labels.
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
        # END

    def predict_proba(self, X: ArrayLike) -> NDArray:
        """Return the blend's n x K class probabilities, columns in sorted label order."""
        validation.check_is_fitted(self)
        rows = validation.validate_data(self, X, reset=False, **ACCEPTED_INPUT)
        blend = np.zeros((rows.shape[0], len(self.classes_)))
        for model, inverse_temperature, weight in self.members_:
            scores = class_scores(model, rows, len(self.classes_))
            blend += weight * softmax(inverse_temperature * scores, axis=1)
        return blend

    def _check_examples(self, X: ArrayLike, y: ArrayLike) -> tuple:
        """Return X and y as arrays, and a seed for the whole search."""
        if self.time_limit is not None and not self.time_limit > 0:
            raise ValueError(f"time_limit must be above 0 seconds, not {self.time_limit!r}.")
        if not isinstance(self.candidates, dict | None):
            raise TypeError("candidates must be a dict from names to classifiers.")
        X, y = validation.validate_data(self, X, y, **ACCEPTED_INPUT)
        multiclass.check_classification_targets(y)
        return X, y, check_random_state(self.random_state).randint(np.iinfo(np.int32).max)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags


FOLDS = 5
# Folds share their training rows, so it takes this many rows to be worth an independent one.
OVERLAP = 1 + FOLDS / (FOLDS - 1)  # Nadeau and Bengio's correction
SVM_ROWS = 10_000  # an SVM's time grows with the square of the rows, so past this it sits out
LANDMARKS = 1000  # rows that stand in for all the others in the ridge's kernel
RIDGE = 0.05  # its L2 penalty: light, for clean data; the other candidates cover the rest
FLOOR = 1e-3  # added to a probability before its logarithm, so that one sure mistake is not fatal
INVERSE_TEMPERATURES = (0.05, 150)  # from scores that say nothing, to small but sure margins
NEGLIGIBLE = 0.02  # of the largest weight: a lighter member would cost time and change little
ACCEPTED_INPUT = {"accept_sparse": "csr", "dtype": np.float64, "ensure_all_finite": "allow-nan"}
THREADS = ThreadpoolController()


@dataclass
class _Candidate:
    name: str
    model: BaseEstimator
    p: NDArray | None = None  # n x K, out of fold
    inverse_temperature: float = 1.0
    weight: float = 0.0
    folds: int = 0  # that it finished
    note: str = ""  # why not all of them

    def leaderboard_row(self, y: NDArray, n_effective: int) -> dict:
        accuracy, interval = (None, None) if self.p is None else _accuracy(self.p, y, n_effective)
        row = {key: vars(self)[key] for key in ("name", "weight", "folds", "note")}
        return row | {"accuracy": accuracy, "interval": interval}


def _deal_folds(y: NDArray, original: NDArray, rng: np.random.Generator) -> Folds:
    """Shuffle the distinct rows, sort them by class, and deal them like cards."""
    dealt, fold = rng.permutation(np.unique(original)), np.zeros(len(y), dtype=int)
    fold[dealt[np.argsort(y[dealt], kind="stable")]] = np.arange(len(dealt)) % FOLDS
    tests = [fold[original] == f for f in np.unique(fold)]
    return [(~test if len(y) > 1 else test, test) for test in tests]  # a lone row trains and tests


def _cross_validate(c: _Candidate, X: Matrix, y: NDArray, folds: Folds, end: float) -> _Candidate:
    """Fill in a candidate's out-of-fold probabilities, then fit it to every row."""
    scores = np.empty((len(y), y.max() + 1))
    try:
        with one_thread():
            for train, test in folds:
                if time.time() > end and not isinstance(c.model, dummy.DummyClassifier):
                    return replace(c, note="too slow for the time limit")
                model = clone(c.model).fit(X[train], y[train])
                scores[test] = class_scores(model, X[test], scores.shape[1])
                c.folds += 1
            c.inverse_temperature = calibrate(np.asarray_chkfinite(scores), y)
            c.model.fit(X, y)
    except Exception as error:  # a candidate may fail in any way; the search goes on
        return replace(c, note=f"failed: {type(error).__name__}: {error}".splitlines()[0])
    return replace(c, p=softmax(c.inverse_temperature * scores, axis=1))


def class_scores(model: BaseEstimator, X: Matrix, K: int) -> NDArray:
    """Return n x K scores that are like log probabilities, from any kind of classifier."""
    X = for_any_candidate(X)
    if hasattr(model, "predict_proba"):
        scores = np.log(model.predict_proba(X) + FLOOR)
    elif hasattr(model, "decision_function"):
        scores = model.decision_function(X)
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
    else:
        scores = 1.0 * (model.predict(X)[:, None] == model.classes_)
    # A rare class may be missing from a training fold: it scores below all the others.
    full = np.repeat(scores.min(axis=1, keepdims=True).astype(float) - 1, K, axis=1)
    full[:, model.classes_] = scores[:, : len(model.classes_)]  # one class may get two columns
    return full


def calibrate(scores: NDArray, y: NDArray) -> float:
    """Return the inverse temperature s for which softmax(s * scores) has the least log loss."""

    def loss(log_s: float) -> float:
        p = softmax(np.exp(log_s) * scores, axis=1)[np.arange(len(y)), y]
        # -ln p - ln(1 - p) / (n + 1): few rows cannot prove certainty, so the second term adds a
        # pseudo-count of one mistake. Its floor is lower, to let p come near 1.
        return -np.mean(np.log(p + FLOOR) + np.log(1 - p + FLOOR**2) / (len(y) + 1))

    return float(np.exp(optimize.minimize_scalar(loss, bounds=np.log(INVERSE_TEMPERATURES)).x))


def _blend(p: NDArray, y: NDArray) -> NDArray:
    """Return the m weights, none negative, whose average of p has the least squared error."""
    truth = y[:, None] == np.arange(p.shape[2])
    weights, _ = optimize.nnls(p.reshape(len(p), -1).T, truth.ravel())
    weights[weights < NEGLIGIBLE * weights.max()] = 0
    return weights / weights.sum()


def _accuracy(p: NDArray, y: NDArray, n_effective: int) -> tuple[float, tuple]:
    """Return the accuracy and its 95% Wilson interval as if from so many independent rows."""
    accuracy = float(np.mean(p.argmax(axis=1) == y))
    right = round(accuracy * n_effective)
    low, high = stats.binomtest(right, n_effective).proportion_ci(method="wilson")
    return accuracy, (min(float(low), accuracy), max(float(high), accuracy))


# That is the whole search. The rest copes with duplicate rows, sparse data, and parallel work.


def _originals(X: Matrix, y: NDArray, rng: np.random.Generator) -> NDArray:
    """Return, for each row, the first row that it duplicates: most often, itself. Rows stay apart
    if few whole numbers force them to repeat, or if too few would be left to fill the folds."""
    table, n = sparse.csc_array(X, copy=True), len(y)
    choices = [len(np.unique(x)) + (len(x) < n) for x in np.split(table.data, table.indptr[1:-1])]
    if not np.any(table.data % 1 > 0) and math.prod(choices) <= n:
        return np.arange(n)
    table.data[np.isnan(table.data)] = rng.random()  # a blank must equal another blank
    sums = table @ rng.random(X.shape[1])  # only equal rows have equal random weighted sums
    _, firsts, which = np.unique(sums, return_index=True, return_inverse=True)
    return firsts[which] if len(firsts) >= FOLDS * (y.max() + 1) else np.arange(n)


def for_any_candidate(X: Matrix) -> Matrix:
    """In a sparse matrix NaN counts as 0, and indices become 32-bit, as trees and SVMs demand."""
    if isinstance(X, np.ndarray):
        return X
    return sparse.csr_matrix((np.nan_to_num(X.data), X.indices, X.indptr), shape=X.shape)


def seeded(model: BaseEstimator, seed: int) -> BaseEstimator:
    """Return a copy of the model, with a seed wherever it had none."""
    unset = [k for k, v in model.get_params().items() if k.endswith("random_state") and v is None]
    return clone(model).set_params(**dict.fromkeys(unset, seed))


@contextmanager
def one_thread() -> Iterator[None]:
    """Work quietly on one thread, where sums keep their order whatever the number of workers."""
    with warnings.catch_warnings(), THREADS.limit(limits=1):
        warnings.simplefilter("ignore")
        yield


def __getattr__(name: str) -> object:  # released names that have moved
    moved = "COVARIANCE_COLUMNS KERNEL_ROWS KERNEL_SETTINGS KernelMachine Rescale SHARPNESS Trial"
    if name in f"{moved} bootstrap_accuracy group_copies make_folds wilson_interval".split():
        return getattr(import_module("classbook.legacy.textbook"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

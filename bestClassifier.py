"""The most accurate classifier that a search can find (hw3, section 1.2). Rows are examples."""
# HIDE
# 1. Score: each candidate predicts every row, from the folds that do not hold that row.
# 2. Blend: those out-of-fold probabilities are mixed to come closest to the true labels.
# 3. Estimate: each fold is scored with weights chosen without it, to leave out the winner's luck.
# END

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
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.impute import SimpleImputer
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, StandardScaler
from sklearn.svm import SVC
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import ThreadpoolController

# HIDE
FOLDS = 5
# Folds share their training rows, so their mean varies this many times more than the mean of
# independent rows would (Nadeau and Bengio's correction).
OVERLAP = 1 + FOLDS / (FOLDS - 1)
SVM_ROWS = 10_000  # an SVM's time grows with the square of the rows, so past this it sits out
LANDMARKS = 1000  # rows that stand in for all the others in the ridge's kernel
RIDGE = 0.05  # its penalty: light, for data with little noise; the other candidates cover the rest
FLOOR = 1e-3  # added to a probability before its logarithm, so that one sure mistake is not fatal
NEGLIGIBLE = 0.02  # of the largest weight: a lighter member would cost time and change nothing
SHARPNESS = (0.05, 150)  # from scores that say nothing, to small margins that are never wrong
ACCEPTED_INPUT = {"accept_sparse": "csr", "dtype": np.float64, "ensure_all_finite": "allow-nan"}
THREADS = ThreadpoolController()

Matrix: TypeAlias = NDArray | sparse.csr_matrix
Folds: TypeAlias = list[tuple[NDArray, NDArray]]  # which rows train, and which are held out
Pool: TypeAlias = dict[str, BaseEstimator]
# END


class BestClassifier(ClassifierMixin, BaseEstimator):
    """The best classifier that you can find for the data.

    `candidates` maps names to classifiers of your own, which join the built-in ones, or replace
    them if `builtin` is False. After `time_limit` seconds, no further fold is started.
    Missing values are NaN. Sparse matrices stay sparse, and in them NaN counts as 0.

    `fit` sets `expected_accuracy_` with its 95% `expected_interval_`; `leaderboard_`, best first;
    and `members_`, a (model, sharpness, weight) for each model in the blend. The sharpness
    multiplies a model's scores before the softmax that makes them probabilities.
    """

    # HIDE
    def __init__(
        self,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = -1,
        time_limit: float | None = None,
        candidates: Pool | None = None,
        builtin: bool = True,
    ) -> None:
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.time_limit = time_limit
        self.candidates = candidates
        self.builtin = builtin

    def builtin_candidates(self, X: Matrix) -> Pool:
        """Return a few of scikit-learn's classifiers that go wrong in different ways."""
        fill, scale = SimpleImputer(keep_empty_features=True), StandardScaler()
        if sparse.issparse(X):  # it has no blanks, and its zeros must stay zeros
            fill, scale = "passthrough", MaxAbsScaler()
        pool = {
            "logistic regression": make_pipeline(fill, scale, LogisticRegression()),
            "nearest neighbours": make_pipeline(fill, scale, KNeighborsClassifier()),
            "extra trees": make_pipeline(fill, ExtraTreesClassifier()),
        }
        for C in (1, 10) if X.shape[0] <= SVM_ROWS else ():  # a smooth boundary, and a tight one
            pool[f"RBF SVM (C {C}), raw inputs"] = make_pipeline(fill, SVC(C=C))
            pool[f"RBF SVM (C {C}), standard inputs"] = make_pipeline(fill, scale, SVC(C=C))
        if isinstance(X, np.ndarray):  # least squares on a kernel narrower than the SVMs'
            spread = clone(fill).fit_transform(X).var(axis=0).sum() or 1
            kernel = Nystroem(gamma=2 / spread, n_components=LANDMARKS)
            pool["RBF ridge, raw inputs"] = make_pipeline(fill, kernel, RidgeClassifier(RIDGE))
        return pool

    # END
    def fit(self, X: ArrayLike, y: ArrayLike) -> "BestClassifier":
        """Learn from X (n x d) and its n labels, and return self."""
        # TASK: Choose and train the most accurate model that you can, by any method.
        if self.time_limit is not None and not self.time_limit > 0:
            raise ValueError(f"time_limit must be above 0 seconds, not {self.time_limit!r}.")
        if not isinstance(self.candidates, dict | None):
            raise TypeError("candidates must be a dict from names to classifiers.")
        rows, labels = validate_data(self, X, y, **ACCEPTED_INPUT)
        check_classification_targets(labels)
        self.classes_, y = np.unique(labels, return_inverse=True)
        pool = {"majority class": DummyClassifier()}  # it cannot fail, so there is always a model
        if self.builtin and len(self.classes_) > 1:
            pool |= self.builtin_candidates(rows)
        seed = check_random_state(self.random_state).randint(np.iinfo(np.int32).max)
        self.search(pool | (self.candidates or {}), for_any_candidate(rows), y, seed)
        return self
        # END

    def predict(self, X: ArrayLike) -> NDArray:
        """Return a label for each row of X."""
        # TASK: Return your model's labels.
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
        # END

    # HIDE
    def predict_proba(self, X: ArrayLike) -> NDArray:
        """Return the n x K class probabilities, columns in sorted label order."""
        check_is_fitted(self)
        rows, K = validate_data(self, X, reset=False, **ACCEPTED_INPUT), len(self.classes_)
        blend = np.zeros((rows.shape[0], K))
        for model, sharpness, weight in self.members_:
            blend += weight * softmax(sharpness * class_scores(model, rows, K), axis=1)
        return blend

    def search(self, pool: Pool, X: Matrix, y: NDArray, seed: int) -> None:
        """Score the candidates on the classes y (0..K-1), blend them, and estimate the accuracy."""
        rng, deadline = np.random.default_rng(seed), time.time() + (self.time_limit or np.inf)
        original = _find_copies(X, y, rng)
        folds = _deal_folds(y, original, rng)
        trials = Parallel(self.n_jobs)(
            delayed(_score)(Trial(name, seeded(model, seed)), X, y, folds, deadline)
            for name, model in pool.items()
        )
        finished = [trial for trial in trials if not trial.note]
        probabilities = np.array([trial.probabilities for trial in finished])
        for trial, weight in zip(finished, _blend(probabilities, y), strict=True):
            trial.weight = float(weight)
        self.members_ = [(t.model, t.sharpness, t.weight) for t in finished if t.weight > 0]

        blended = _blend_without_luck(probabilities, y, folds)
        worth = math.ceil(len(np.unique(original)) / OVERLAP)  # in independent rows
        self.expected_accuracy_, self.expected_interval_ = _accuracy(blended, y, worth)
        rows = [trial.leaderboard_row(y, worth) for trial in trials]
        self.leaderboard_ = sorted(rows, key=lambda row: -(row["accuracy"] or 0))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags

    # END


# HIDE
@dataclass
class Trial:
    """One candidate's record in the search."""

    name: str
    model: BaseEstimator
    probabilities: NDArray | None = None  # n x K, out of fold
    sharpness: float = 1.0
    weight: float = 0.0
    folds: int = 0
    note: str = ""  # why it did not finish

    def leaderboard_row(self, y: NDArray, worth: int) -> dict:
        row = {key: vars(self)[key] for key in ("name", "weight", "folds", "note")}
        scored = (
            (None, None) if self.probabilities is None else _accuracy(self.probabilities, y, worth)
        )
        return row | {"accuracy": scored[0], "interval": scored[1]}


def _find_copies(X: Matrix, y: NDArray, rng: np.random.Generator) -> NDArray:
    """Return, for each row, the first row that it is a copy of; most often itself."""
    table = sparse.csc_array(X, copy=True)
    if _repeats_by_chance(table):
        return np.arange(len(y))
    table.data[np.isnan(table.data)] = rng.random()  # a blank must equal another blank
    sums = table @ rng.random(X.shape[1])  # only equal rows have equal random weighted sums
    _, firsts, which = np.unique(sums, return_index=True, return_inverse=True)
    enough_to_deal = len(firsts) >= FOLDS * (y.max() + 1)
    return firsts[which] if enough_to_deal else np.arange(len(y))


def _repeats_by_chance(table: sparse.csc_array) -> bool:
    """Say whether the columns are categories with so few combinations that rows must repeat."""
    n, nonzeros = table.shape[0], np.split(table.data, table.indptr[1:-1])
    values_per_column = [len(np.unique(x)) + (len(x) < n) for x in nonzeros]  # 0 is one too
    return not np.any(table.data % 1 > 0) and math.prod(values_per_column) <= n


def _deal_folds(y: NDArray, original: NDArray, rng: np.random.Generator) -> Folds:
    """Shuffle, sort by class, and deal like cards. Copies stay together: each would vouch for
    the others."""
    cards = rng.permutation(np.unique(original))
    fold = np.zeros(len(y), dtype=int)
    fold[cards[np.argsort(y[cards], kind="stable")]] = np.arange(len(cards)) % FOLDS
    tests = [fold[original] == f for f in np.unique(fold)]
    return [(~test if len(y) > 1 else test, test) for test in tests]  # one row must do for both


def _score(trial: Trial, X: Matrix, y: NDArray, folds: Folds, deadline: float) -> Trial:
    """Fill in a candidate's out-of-fold probabilities, then fit it to every row."""
    scores = np.empty((len(y), y.max() + 1))
    try:
        with one_thread():
            for train, test in folds:
                if time.time() > deadline and not isinstance(trial.model, DummyClassifier):
                    return replace(trial, note="too slow for the time limit")
                model = clone(trial.model).fit(X[train], y[train])
                scores[test] = class_scores(model, X[test], scores.shape[1])
                trial.folds += 1
            trial.sharpness = calibrate(np.asarray_chkfinite(scores), y)
            trial.model.fit(X, y)
    except Exception as error:  # a candidate may fail in any way; the search goes on
        return replace(trial, note=f"failed: {type(error).__name__}: {error}".splitlines()[0])
    return replace(trial, probabilities=softmax(trial.sharpness * scores, axis=1))


def _blend(probabilities: NDArray, y: NDArray) -> NDArray:
    """Return the weights of m candidates' probabilities (m x n x K), by least squares."""
    truth = y[:, None] == np.arange(probabilities.shape[2])
    weights, _ = optimize.nnls(probabilities.reshape(len(probabilities), -1).T, truth.ravel())
    weights[weights < NEGLIGIBLE * weights.max()] = 0
    return weights / weights.sum()


def _blend_without_luck(probabilities: NDArray, y: NDArray, folds: Folds) -> NDArray:
    """Return each fold's probabilities (n x K in all) under a blend chosen on the other folds."""
    blended = np.empty(probabilities.shape[1:])
    for train, test in folds:
        weights = _blend(probabilities[:, train], y[train])
        blended[test] = np.average(probabilities[:, test], axis=0, weights=weights)
    return blended


def _accuracy(probabilities: NDArray, y: NDArray, worth: int) -> tuple[float, tuple]:
    """Return the accuracy, and its 95% Wilson interval as if measured on `worth` rows."""
    accuracy = float(np.mean(probabilities.argmax(axis=1) == y))
    test = stats.binomtest(round(accuracy * worth), worth)
    low, high = test.proportion_ci(method="wilson")
    return accuracy, (min(float(low), accuracy), max(float(high), accuracy))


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
    full[:, model.classes_] = scores[:, : len(model.classes_)]
    return full


def calibrate(scores: NDArray, y: NDArray) -> float:
    """Return the sharpness s for which softmax(s * scores) has the lowest log loss on y."""

    def loss(log_s: float) -> float:
        p = softmax(np.exp(log_s) * scores, axis=1)[np.arange(len(y)), y]
        # Few rows cannot prove certainty, so one in n + 2 is taken to be wrong.
        doubt = np.log(1 - p + FLOOR**2) / (len(y) + 1)  # its floor lets p come near 1
        return -np.mean(np.log(p + FLOOR) + doubt)

    return float(np.exp(optimize.minimize_scalar(loss, bounds=np.log(SHARPNESS)).x))


def seeded(model: BaseEstimator, seed: int) -> BaseEstimator:
    """Return a copy of the model, with a seed wherever it had none."""
    params = model.get_params()
    unset = [key for key in params if key.endswith("random_state") and params[key] is None]
    return clone(model).set_params(**dict.fromkeys(unset, seed))


def for_any_candidate(X: Matrix) -> Matrix:
    """In a sparse matrix NaN counts as 0, and indices become 32-bit, as trees and SVMs demand."""
    if not isinstance(X, np.ndarray):
        return sparse.csr_matrix((np.nan_to_num(X.data), X.indices, X.indptr), shape=X.shape)
    return X


@contextmanager
def one_thread() -> Iterator[None]:
    """Work quietly on one thread, where sums keep their order whatever the number of workers."""
    with warnings.catch_warnings(), THREADS.limit(limits=1):
        warnings.simplefilter("ignore")
        yield


def __getattr__(name: str) -> object:
    """Find the released names that have moved into the package."""
    for home, names in {
        "candidates": ("COVARIANCE_COLUMNS", "KERNEL_ROWS", "KERNEL_SETTINGS"),
        "estimates": ("bootstrap_accuracy", "wilson_interval"),
        "folds": ("group_copies", "make_folds"),
        "kernels": ("KernelMachine",),
        "views": ("Rescale",),
    }.items():
        if name in names:
            return getattr(import_module(f"classbook.search.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


# END

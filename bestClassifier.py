"""The most accurate classifier that a search can find (hw3, section 1.2). Rows are examples."""

# The search takes four steps.
# 1. The candidates are a few of scikit-learn's classifiers, which go wrong in different ways.
# 2. Each candidate predicts each fold, after training on the others. Its scores become
#    probabilities by a softmax, with a factor (the inverse temperature) that sets how sure it is.
# 3. The model averages those probabilities, with the weights that give the least squared error.
# 4. To estimate its accuracy, each fold is scored with weights that were chosen without it.
#
# On the challenge, most of the weight goes to kernel ridge regression with an RBF kernel.
# The shell command `make` runs that search, and writes predictions-BestClassifier.dat and the
# paragraph that the handout asks for.

import math
import time
import warnings
from dataclasses import dataclass
from typing import TypeAlias

import joblib
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import optimize, sparse, stats
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.impute import SimpleImputer
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score
from sklearn.model_selection import KFold, StratifiedGroupKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import LabelEncoder, MaxAbsScaler, StandardScaler
from sklearn.svm import SVC
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import threadpool_limits

Matrix: TypeAlias = NDArray | sparse.csr_matrix
Folds: TypeAlias = list[tuple[NDArray, NDArray]]  # Each fold has its training and held-out rows.
Pool: TypeAlias = dict[str, BaseEstimator]  # The candidates are known by their names.

# With five folds, each model sees 80% of the rows, which is near enough to the final one's 100%.
FOLDS = 5
# An SVM's time grows with the square of the rows, so it sits out on larger tables.
MAX_SVM_ROWS = 10_000
# Kernel ridge holds an n x n matrix, so it sits out even sooner.
MAX_RIDGE_ROWS = 5000
# Its penalty is light, for clean data. The other candidates cover noisy data.
RIDGE_PENALTY = 0.05
# A model with under this share of the largest weight would cost time and change little.
MIN_RELATIVE_WEIGHT = 0.02
# This is added to a probability before its logarithm, so that one sure mistake is not fatal.
FLOOR = 1e-3
# The lowest suits scores that say nothing, and the highest small but reliable margins.
INVERSE_TEMPERATURE_RANGE = (0.05, 150)
# The candidates take sparse data as it is, and fill in any blanks.
ACCEPTED_INPUT = {"accept_sparse": "csr", "dtype": np.float64, "ensure_all_finite": "allow-nan"}


class BestClassifier(ClassifierMixin, BaseEstimator):
    """The best classifier that you can find for the data.

    Your own `candidates` join the built-in ones, or replace them if `builtin` is False.
    After `time_limit` seconds, no candidate but the majority class starts another fold.
    """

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

    def fit(self, X: ArrayLike, y: ArrayLike) -> "BestClassifier":
        """Learn from X (n x d) and its n labels, and return self."""
        # TASK: Choose and train the most accurate model that you can, by any method.
        X, labels = self._check_examples(X, y)
        self.classes_, y = np.unique(labels, return_inverse=True)
        seed = check_random_state(self.random_state).randint(np.iinfo(np.int32).max)

        # Step 1: list the candidates. The majority class cannot fail, so one always works.
        pool = {"majority class": DummyClassifier()}
        if self.builtin and len(self.classes_) > 1:
            pool |= self.builtin_candidates(X)
        pool |= self.candidates or {}

        self.search(pool, X, y, seed)
        return self
        # END

    def builtin_candidates(self, X: Matrix) -> Pool:
        """Return scikit-learn's classifiers by name, each behind what its input needs."""
        if sparse.issparse(X):  # It has no blanks, and its zeros must stay zeros.
            fill = "passthrough"
            scale = MaxAbsScaler()
        else:
            fill = SimpleImputer(keep_empty_features=True)
            scale = StandardScaler()
        pool = {
            "logistic regression": make_pipeline(fill, scale, LogisticRegression()),
            "nearest neighbours": make_pipeline(fill, scale, KNeighborsClassifier()),
            "extra trees": make_pipeline(fill, ExtraTreesClassifier()),
        }
        if X.shape[0] <= MAX_SVM_ROWS:
            for C in (1, 10):  # The first gives a smooth boundary, and the second a tight one.
                pool[f"RBF SVM (C {C}), raw inputs"] = make_pipeline(fill, SVC(C=C))
                pool[f"RBF SVM (C {C}), standard inputs"] = make_pipeline(fill, scale, SVC(C=C))
        if X.shape[0] <= MAX_RIDGE_ROWS and not sparse.issparse(X):
            # Its kernel is narrower than that of the SVMs, whose gamma is about 1 / variance.
            variance = clone(fill).fit_transform(X).var(axis=0).sum() or 1
            gamma = 2 / variance
            ridge = _KernelRidgeClassifier(RIDGE_PENALTY, kernel="rbf", gamma=gamma)
            name = f"RBF ridge (penalty {RIDGE_PENALTY}, gamma {gamma:.2g}), raw inputs"
            pool[name] = make_pipeline(fill, ridge)
        return pool

    def search(self, pool: Pool, X: Matrix, y: NDArray, seed: int) -> None:
        """Score the candidates on the classes y (0..K-1), blend them, and estimate the accuracy."""
        deadline = time.time() + (self.time_limit or np.inf)
        groups = _group_copies(X, y)
        folds = _make_folds(y, groups, seed)

        # Step 2: cross-validate each candidate, and then fit it again to every row.
        trials = joblib.Parallel(self.n_jobs)(
            joblib.delayed(_run_trial)(name, seeded(model, seed), X, y, folds, deadline)
            for name, model in pool.items()
        )
        finished = [trial for trial in trials if trial.p is not None]
        held_out = np.array([trial.p for trial in finished])  # m candidates x n x K

        # Step 3: weigh them, and keep those that get any weight.
        self.members_ = []
        for trial, weight in zip(finished, _blend_weights(held_out, y), strict=True):
            trial.weight = float(weight)
            if weight > 0:
                self.members_.append((trial.model, trial.inverse_temperature, trial.weight))

        # Step 4: score that blend. Weights that had seen a fold would be too optimistic on it.
        blended = np.empty(held_out.shape[1:])
        for train, test in folds:
            weights = _blend_weights(held_out[:, train], y[train])
            blended[test] = np.average(held_out[:, test], axis=0, weights=weights)
        self.expected_accuracy_, self.expected_interval_ = _accuracy(blended, y, groups)

        rows = [trial.leaderboard_row(y, groups) for trial in trials]
        self.leaderboard_ = sorted(rows, key=lambda row: row["accuracy"] or 0, reverse=True)

    def predict(self, X: ArrayLike) -> NDArray:
        """Return a label for each row of X."""
        # TASK: Return your model's labels.
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
        # END

    def predict_proba(self, X: ArrayLike) -> NDArray:
        """Return the blend's n x K class probabilities, columns in sorted label order."""
        rows = self._check_queries(X)
        K = len(self.classes_)
        blend = np.zeros((rows.shape[0], K))
        for model, inverse_temperature, weight in self.members_:
            blend += weight * softmax(inverse_temperature * class_scores(model, rows, K), axis=1)
        return blend

    def _check_examples(self, X: ArrayLike, y: ArrayLike) -> tuple[Matrix, NDArray]:
        if self.time_limit is not None and not self.time_limit > 0:
            raise ValueError(f"time_limit must be above 0 seconds, not {self.time_limit!r}.")
        if not isinstance(self.candidates, dict | None):
            raise TypeError("candidates must be a dict from names to classifiers.")
        rows, labels = validate_data(self, X, y, **ACCEPTED_INPUT)
        check_classification_targets(labels)
        return _tidy_if_sparse(rows), labels

    def _check_queries(self, X: ArrayLike) -> Matrix:
        check_is_fitted(self)
        return _tidy_if_sparse(validate_data(self, X, reset=False, **ACCEPTED_INPUT))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = True
        return tags


class _KernelRidgeClassifier(KernelRidge):
    """Kernel ridge regression with a target for each class: 1 for its rows, and else 0."""

    def fit(self, X: Matrix, y: NDArray) -> "_KernelRidgeClassifier":
        self.classes_ = np.unique(y)
        return super().fit(X, y[:, None] == self.classes_)

    def decision_function(self, X: Matrix) -> NDArray:
        return self.predict(X)


@dataclass
class _Trial:
    """One candidate's record in the search."""

    name: str
    model: BaseEstimator
    p: NDArray | None = None  # These n x K probabilities are out of fold.
    inverse_temperature: float = 1.0
    weight: float = 0.0
    finished_folds: int = 0
    note: str = ""  # If it did not finish, this says why.

    def leaderboard_row(self, y: NDArray, groups: NDArray) -> dict:
        accuracy, interval = (None, None) if self.p is None else _accuracy(self.p, y, groups)
        return {
            "name": self.name,
            "accuracy": accuracy,
            "interval": interval,
            "weight": self.weight,
            "folds": self.finished_folds,
            "note": self.note,
        }


def _group_copies(X: Matrix, y: NDArray) -> NDArray:
    """Return a group for each row. Copies share one, so that no model is tested on a row it saw.

    If only a few different rows are possible, new data will repeat them too, so none are grouped.
    """
    # A hash reads bytes, and both 0 and NaN can be stored in several ways. Each is given one.
    rows = X if sparse.issparse(X) else np.select([X == 0, np.isnan(X)], [0.0, np.nan], X)
    groups = LabelEncoder().fit_transform([joblib.hash(row) for row in rows])
    too_few_to_fill_the_folds = len(np.unique(groups)) < FOLDS * len(np.unique(y))
    if too_few_to_fill_the_folds or _must_repeat(X):
        return np.arange(len(y))
    return groups


def _must_repeat(X: Matrix) -> bool:
    """Say whether X holds whole numbers that have no more combinations than it has rows."""
    combinations = 1
    for column in X.T:
        values = np.unique(column.toarray() if sparse.issparse(column) else column)
        combinations *= len(values)
        if combinations > X.shape[0] or np.any(values % 1 > 0):
            return False
    return True


def _make_folds(y: NDArray, groups: NDArray, seed: int) -> Folds:
    """Return shuffled, stratified folds that keep each group whole. Few rows get fewer folds."""
    largest_class = np.bincount(y).max()
    if largest_class > 1:
        # The groups are shuffled here, as shuffle=True spoils the strata in scikit-learn 1.6.
        groups = check_random_state(seed).permutation(groups.max() + 1)[groups]
        splitter = StratifiedGroupKFold(min(FOLDS, largest_class))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # A rare class may be absent from a fold.
            return [(train, test) for train, test in splitter.split(y, y, groups) if len(test)]
    if len(y) > 1:  # Every row is a class of its own, so there is nothing to stratify.
        return list(KFold(min(FOLDS, len(y))).split(y))
    return [(np.array([0]), np.array([0]))]  # A lone row has to train and test.


def _run_trial(
    name: str, model: BaseEstimator, X: Matrix, y: NDArray, folds: Folds, deadline: float
) -> _Trial:
    """Return a candidate's out-of-fold probabilities, and the candidate fitted to every row."""
    trial = _Trial(name, model)
    K = y.max() + 1
    scores = np.empty((len(y), K))
    try:
        # On one thread, sums keep their order, so any number of workers gives the same model.
        with threadpool_limits(1), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # A candidate that does not suit the data just loses.
            for train, test in folds:
                if time.time() > deadline and not isinstance(model, DummyClassifier):
                    trial.note = "too slow for the time limit"
                    return trial
                fitted = clone(model).fit(X[train], y[train])
                scores[test] = class_scores(fitted, X[test], K)
                trial.finished_folds += 1
            model.fit(X, y)
        trial.inverse_temperature = _calibrate(np.asarray_chkfinite(scores), y)
        trial.p = softmax(trial.inverse_temperature * scores, axis=1)
    except Exception as error:  # A candidate may fail in any way, and the search goes on.
        trial.note = f"failed: {type(error).__name__}: {error}".splitlines()[0]
    return trial


def class_scores(model: BaseEstimator, X: Matrix, K: int) -> NDArray:
    """Return n x K scores that are like log probabilities, from any kind of classifier."""
    if hasattr(model, "predict_proba"):
        scores = np.log(model.predict_proba(X) + FLOOR)
    elif hasattr(model, "decision_function"):
        scores = model.decision_function(X)
        if scores.ndim == 1:  # With two classes, only the second one's margin is given.
            scores = np.column_stack([-scores, scores])
    else:
        scores = model.predict(X)[:, None] == model.classes_

    # A rare class may be missing from a training fold. It then scores below all the others.
    below_all = scores.min(axis=1, keepdims=True).astype(float) - 1
    all_scores = np.repeat(below_all, K, axis=1)
    # A model that saw only one class may still give two columns.
    all_scores[:, model.classes_] = scores[:, : len(model.classes_)]
    return all_scores


def _calibrate(scores: NDArray, y: NDArray) -> float:
    """Return the inverse temperature s for which softmax(s * scores) has the least log loss."""
    n = len(y)

    def loss(log_s: float) -> float:
        p_true = softmax(np.exp(log_s) * scores, axis=1)[np.arange(n), y]
        log_loss = -np.mean(np.log(p_true + FLOOR))
        # If no row were wrong, s would grow without end. So, as in Laplace smoothing, one wrong
        # row is added to the n. Its floor is lower, to let a probability come near 1.
        mistake_loss = -np.mean(np.log(1 - p_true + FLOOR**2))
        return log_loss + mistake_loss / (n + 1)

    best = optimize.minimize_scalar(loss, bounds=np.log(INVERSE_TEMPERATURE_RANGE))
    return float(np.exp(best.x))


def _blend_weights(p: NDArray, y: NDArray) -> NDArray:
    """Return the m weights, none negative, whose average of p has the least squared error."""
    m, _, K = p.shape
    one_hot = np.eye(K)[y]
    weights, _ = optimize.nnls(p.reshape(m, -1).T, one_hot.ravel())
    weights[weights < MIN_RELATIVE_WEIGHT * weights.max()] = 0
    return weights / weights.sum()


def _accuracy(p: NDArray, y: NDArray, groups: NDArray) -> tuple[float, tuple[float, float]]:
    """Return the accuracy of n x K out-of-fold probabilities, and its 95% Wilson interval."""
    accuracy = float(accuracy_score(y, p.argmax(axis=1)))
    # A group of copies counts as one row. The folds also share training rows, which multiplies
    # the variance by 1 + rows tested in all folds / rows that train one (Nadeau and Bengio, 2003).
    variance_factor = 1 + FOLDS / (FOLDS - 1)
    independent_rows = math.ceil(len(np.unique(groups)) / variance_factor)
    right = round(accuracy * independent_rows)
    low, high = stats.binomtest(right, independent_rows).proportion_ci(method="wilson")
    return accuracy, (min(float(low), accuracy), max(float(high), accuracy))


def seeded(model: BaseEstimator, seed: int) -> BaseEstimator:
    """Return a copy of the model, with a seed wherever it had none."""
    seeds = {
        name: seed
        for name, value in model.get_params().items()
        if name.endswith("random_state") and value is None
    }
    return clone(model).set_params(**seeds)


def _tidy_if_sparse(X: Matrix) -> Matrix:
    """Return a sparse matrix as trees and SVMs need it, with 32-bit indices and 0 for NaN."""
    if isinstance(X, np.ndarray):
        return X
    tidy = sparse.csr_matrix((np.nan_to_num(X.data), X.indices, X.indptr), X.shape, copy=True)
    # Equal rows must be stored alike, for their hashes to match.
    tidy.sum_duplicates()
    tidy.eliminate_zeros()
    return tidy

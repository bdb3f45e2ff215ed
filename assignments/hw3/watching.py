"""Watching a booster train its trees, so that the names of its attributes do not matter."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn.tree import DecisionTreeClassifier

from cases import Case
from checking import Mistake, literal, show
from plain_inputs import skipping_needless_validation
from probing import (
    Given,
    construct,
    crash_as_mistake,
    flat,
    forbidding,
    mistake_from,
    observation,
    returned,
)
from session import remembered, replaced

READY_MADE = (
    ensemble.AdaBoostClassifier,
    ensemble.GradientBoostingClassifier,
    ensemble.HistGradientBoostingClassifier,
    ensemble.RandomForestClassifier,
    ensemble.ExtraTreesClassifier,
)
NEAR_CHANCE = 0.01  # A booster may give up on a tree that is no further than this from guessing.
# These fields of a Round come from the student's process. They follow `targets`, in this order.
SENT = "weights", "guesses", "total", "draws", "depth", "max_depth"


def _as_bytes(table: np.ndarray) -> list[bytes]:
    rows = np.ascontiguousarray(table.reshape(len(table), -1))
    return rows.view(f"V{rows[0].nbytes}").ravel().tolist()


@dataclass(frozen=True, eq=False)
class BoostCase(Case):
    """Rows that all differ, so that a tree's rows can be traced.

    With no queries, the booster predicts its training rows.
    """

    rounds: int
    depth: int
    names: tuple[int, ...] = ()  # These are the classes' labels, if they are not the usual ones.
    defaults: bool = False  # The constructor gets no arguments.
    own_depth: bool = False  # Otherwise the depth is enforced, so that a wrong one costs once.
    # A case is not shrunk where that is slow, or where only many rows show a fault.
    shrinks: bool = True
    AXES = ("rows",)

    @property
    def fair(self) -> bool:
        """Say whether a smaller version of a case may stand for it: it must keep every class."""
        return self.shrinks and self.K > 1 and len(set(self.y)) == self.K

    @property
    def size(self) -> int:
        return self.X.size * self.rounds

    def labels(self, lowest: int) -> np.ndarray:
        return np.array(self.names[: self.K]) if self.names else np.arange(self.K) + lowest

    @property
    def asked(self) -> np.ndarray:
        return (self.queries if len(self.queries) else self.X).astype(float)

    @property
    def call(self) -> str:
        return "BoostedDT()" if self.defaults else f"BoostedDT({self.rounds}, {self.depth})"

    def describe(self, lowest: int) -> Given:
        n, d = self.X.shape
        rows = f"x = {show(self.X[:, 0])}" if d == 1 else f"X = {show(self.X)}"
        rows = f"x = 1..{n}" if np.array_equal(flat(self.X), np.arange(1, n + 1)) else rows
        queries = f"; predict {show(self.queries)}" if len(self.queries) else ""
        words = f"{self.call} on {rows}, y = {show(self.labels(lowest)[self.y])}{queries}"
        return Given(words, partial(self._lines, lowest))

    def _lines(self, lowest: int) -> str:
        lines = ["import numpy as np", "from boostedDT import BoostedDT"]
        lines.append(f"X = {literal(1.0 * self.X)}")
        lines.append(f"y = {literal(self.labels(lowest)[self.y])}")
        lines += [f"model = {self.call}", "model.fit(X, y)"]
        lines.append(f"print(model.predict({literal(self.asked) if len(self.queries) else 'X'}))")
        return "\n".join(lines)


@dataclass
class Round:
    """One tree, with an entry for each of the case's rows."""

    targets: np.ndarray
    weights: np.ndarray  # scaled to sum to 1. A row that is drawn twice counts twice.
    guesses: np.ndarray
    total: float = 1.0  # The weights summed to this, before that scaling.
    draws: int = 0  # This is the sample's size, if the tree got one in place of weights.
    depth: int = 0
    max_depth: int | None = None
    # A student may have used one of these numbers in place of K.
    sizes: dict[str, int] = field(default_factory=dict)

    @property
    def wrong(self) -> np.ndarray:
        return self.guesses != self.targets

    @property
    def error(self) -> float:
        return float(self.weights[self.wrong].sum())

    @property
    def K(self) -> int:
        return int(self.targets.max()) + 1

    @property
    def growth(self) -> float:
        """The factor by which SAMME lets the wrong rows gain on the right ones."""
        return (1 / self.error - 1) * (self.K - 1)

    @property
    def ordinary(self) -> bool:
        """The handout does not say what follows a perfect tree, or one no better than chance."""
        return NEAR_CHANCE < self.error < 1 - 1 / self.K - NEAR_CHANCE


@dataclass
class BoostRun:
    """What a student's booster did on one case, round by round."""

    given: Given
    labels: np.ndarray
    rounds: list[Round]  # There are none if the trees could not be watched.
    predictions: np.ndarray
    failure: Mistake | None = None  # A failure of `predict` leaves the rounds worth judging.
    voters: set[int] = field(default_factory=set)  # `predict` consulted the trees of these rounds.
    reused: bool = False  # One tree object was fitted again and again, and never copied.

    @property
    def resamples(self) -> bool:
        """Boosting may draw rows by weight instead of passing the weights on."""
        return any(each.draws for each in self.rounds)

    def predicted(self) -> np.ndarray:
        if self.failure:
            raise self.failure
        return self.predictions


@dataclass
class TreeFit:
    """One call of a tree's `fit`: what it was given, and a copy of what it learned."""

    tree: DecisionTreeClassifier
    snapshot: DecisionTreeClassifier
    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray


@contextmanager
def lending_weights() -> Iterator[None]:
    """Give each tree the weights that it should get, so that the other steps can be judged."""
    real_fit = DecisionTreeClassifier.fit
    rounds = list[Round]()

    def fit(tree: Any, X: Any, y: Any, sample_weight: Any = None, **options: Any) -> Any:
        weights = np.ones(len(y))
        if rounds and len((last := rounds[-1]).weights) == len(y):
            weights = last.weights * (last.growth if 0 < last.error < 1 else 1) ** last.wrong
        real_fit(tree, X, y, weights := weights / weights.sum(), **options)
        targets = np.searchsorted(tree.classes_, flat(y))
        guesses = np.searchsorted(tree.classes_, tree.predict(X))
        rounds.append(Round(targets, weights, guesses))
        return tree

    with replaced(DecisionTreeClassifier, "fit", fit):
        yield


@contextmanager
def enforcing_depth(depth: int | None) -> Iterator[None]:
    """Give each tree this depth, if there is one, so that a wrong limit costs only one check."""
    real_fit = DecisionTreeClassifier.fit

    def fit(tree: Any, *arguments: Any, **options: Any) -> Any:
        tree.max_depth = depth or tree.max_depth
        return real_fit(tree, *arguments, **options)

    with replaced(DecisionTreeClassifier, "fit", fit):
        yield


@contextmanager
def _noting_fits(fits: list[TreeFit]) -> Iterator[None]:
    real_fit = DecisionTreeClassifier.fit

    def fit(tree: Any, X: Any, y: Any, sample_weight: Any = None, **options: Any) -> Any:
        real_fit(tree, X, y, sample_weight, **options)
        tree.watched_round_ = len(fits)  # A copy of the tree keeps this.
        weights = np.ones(len(y)) * (1 if sample_weight is None else flat(sample_weight))
        fits.append(TreeFit(tree, copy(tree), np.array(X, np.float32), flat(y).copy(), weights))
        return tree

    with replaced(DecisionTreeClassifier, "fit", fit):
        yield


@contextmanager
def _noting_voters(voters: set[int]) -> Iterator[None]:
    def noting(method: Callable) -> Callable:
        def call(tree: Any, *args: Any, **kwargs: Any) -> Any:
            voters.add(getattr(tree, "watched_round_", -1))
            return method(tree, *args, **kwargs)

        return call

    with ExitStack() as patches:
        for name in ("predict", "predict_proba", "apply"):
            method = noting(getattr(DecisionTreeClassifier, name))
            patches.enter_context(replaced(DecisionTreeClassifier, name, method))
        yield


def _trace(fit: TreeFit, X: np.ndarray, y: np.ndarray) -> Round | None:
    """Match a tree's rows with the case's, by their values or, if those changed, by their order."""
    table = X.astype(np.float32)
    n = len(y)
    rows = np.arange(n)
    if not np.array_equal(fit.X, table):
        numbers = {row: number for number, row in enumerate(_as_bytes(table))}
        found = np.array([numbers.get(row, -1) for row in _as_bytes(fit.X)])
        rows, table = (found, table) if found.min() >= 0 else (rows, fit.X)
    if len(fit.y) != len(rows) or len(fit.X) != len(rows):
        return None
    # The code may give the trees labels of its own, if each stands for one class.
    names = fit.snapshot.classes_
    given = np.searchsorted(names, fit.y)
    meaning = np.zeros(len(names), dtype=int)
    meaning[given] = y[rows]
    if (meaning[given] != y[rows]).any():
        return None
    guesses = meaning[np.searchsorted(names, fit.snapshot.predict(table, check_input=False))]
    weights = np.bincount(rows, fit.weights, minlength=n)
    total = weights.sum()
    depths = fit.snapshot.tree_.max_depth, fit.snapshot.max_depth
    return Round(y, weights / total, guesses, float(total), _draws(weights, rows), *depths)


def _draws(weights: np.ndarray, rows: np.ndarray) -> int:
    """Return the size of the sample that a tree got, as rows or as counts. 0 means weights."""
    if len(rows) != len(weights) or not np.bincount(rows, minlength=len(weights)).all():
        return len(rows)
    if weights.all():  # A sample leaves some rows out.
        return 0
    times = weights / weights[weights > 0].min(initial=np.inf)
    are_counts = times.max() <= len(times) and np.allclose(times, times.round())
    return round(times.sum()) if are_counts else 0


@observation
def _train(
    module: ModuleType, X: np.ndarray, y: np.ndarray, settings: dict, depth: int | None, lend: bool
) -> tuple[Any, int, list[np.ndarray], bool]:
    """Return the model, the number of trees, their `Round`s, and whether one tree was refitted.

    The rounds come field by field, as arrays are quick to send. An untraced one has a total of 0.
    """
    fits: list[TreeFit] = []
    with (
        skipping_needless_validation(),
        forbidding(*READY_MADE),
        _noting_fits(fits),
        enforcing_depth(depth),
        lending_weights() if lend else nullcontext(),
    ):
        model = construct(module.BoostedDT, **settings)
        model.fit(X.astype(float), y.copy())
    classes = np.unique(y, return_inverse=True)[1]
    with skipping_needless_validation():
        rounds = [_trace(fit, X, classes) for fit in fits]
    blank = Round(classes, 0.0 * classes, classes, total=0)
    fields = [np.array([getattr(each or blank, name) for each in rounds]) for name in SENT]
    return model, len(fits), fields, len(fits) > 1 and fits[0].tree is fits[-1].tree


@observation
def _predict(_: ModuleType, model: Any, rows: np.ndarray) -> tuple[np.ndarray | None, set[int]]:
    """Return the predictions, and the rounds whose trees were asked."""
    voters: set[int] = set()
    with skipping_needless_validation(), _noting_voters(voters):
        predictions = model.predict(rows)
    return None if predictions is None else flat(predictions), voters


@remembered
def boost(module: ModuleType, case: BoostCase, lowest: int, lend: bool = False) -> BoostRun:
    """Train and predict, with labels from `lowest`, and record every tree."""
    given = case.describe(lowest)
    y = case.labels(lowest)[case.y]
    settings = {"numBoostingIters": case.rounds, "maxTreeDepth": case.depth}
    depth = None if case.own_depth else case.depth
    run = BoostRun(given, y, [], np.empty(0))
    with crash_as_mistake(module, given, "a trained model"):
        model, n_trees, fields, is_one_tree = _train(
            module, case.X, y, {} if case.defaults else settings, depth, lend
        )

    def predict() -> None:
        with crash_as_mistake(module, given, "a label for each row"):
            predictions, run.voters = _predict(module, model, case.asked)
        run.predictions = np.asarray(returned(predictions, given))
        if len(run.predictions) != len(case.asked):
            raise Mistake("", given, f"{len(case.asked)} predictions", len(run.predictions))

    run.failure = mistake_from(predict)
    run.reused = is_one_tree and run.voters == {n_trees - 1}
    rounds = [Round(case.y, *each) for each in zip(*fields, strict=True)]
    traced = [each if each.total else None for each in rounds]
    last = traced[-1] if traced else None
    last_was_sampled = bool(last and last.draws)
    if n_trees > case.rounds >= len(run.voters) > 0 and not last_was_sampled and not run.reused:
        # The code fitted more trees than it kept. Only those that `predict` asked are rounds.
        traced = [each for t, each in enumerate(traced) if t in run.voters]
    run.rounds = list(filter(None, traced)) if all(traced) else []
    n, d = case.X.shape
    for each in run.rounds:
        each.sizes = {"rounds": case.rounds, "rows": n, "columns": d, "label": int(y.max())}
    return run


def replayed(
    run: BoostRun, growth: Callable[[Round], float], on_sample: bool = False
) -> list[Round]:
    """Return the rounds with their weights.

    A resampler's weights cannot be seen, so they are rebuilt: each tree's wrong rows are multiplied
    by its `growth`. With `on_sample`, that comes from the tree's error on its own sample.
    """
    if not run.resamples:
        return run.rounds
    rounds = []
    weights = np.ones(len(run.labels))
    for each in run.rounds:
        rounds.append(replace(each, weights=weights / weights.sum(), total=1.0))
        judged = each if on_sample else rounds[-1]
        weights = weights * (growth(judged) if judged.ordinary else 1) ** each.wrong
    return rounds

"""Checks of hw1's decision tree. Ties between words or between labels may go either way.

The student's model may have any form, so the tree is judged by its predictions alone. First come
the kinds of case and their makers, then the helpers that recognise a mistake, and then the checks.
"""

import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count, islice
from types import ModuleType
from typing import Any

import numpy as np
from scipy.special import entr
from sklearn.tree import DecisionTreeClassifier

from cases import Causes, always, best_of, between, classes, expect_labels, picks, require, winners
from checking import Mistake, Remark, show
from documents import (
    SMALL,
    Documents,
    arguments,
    changes_data,
    every_document,
    predictions,
    run_example,
    train_and_predict,
    with_script,
)
from forms import FORMS, Form
from probing import (
    Checks,
    Given,
    blamed,
    collector,
    diagnosed,
    fault,
    forbid,
    matches,
    observation,
)
from session import drawn_once, remembered, resumed, seeded

CHECKS = Checks()

NEAR_TIE = 1e-4  # Gains that are within this many nats are tied.
SLIGHT_GAIN = 0.02  # Below this, a solution may think a split not worth making.


@dataclass(frozen=True, eq=False)
class TreeCase(Documents):
    """A case on which every way of breaking ties grows a tree of the same shape."""

    @property
    def fair(self) -> bool:
        return super().fair and self.right is not None

    @cached_property
    def right(self) -> Any:
        return self.allowed("entropy")

    @cached_property
    def by_gini(self) -> Any:
        return self.allowed("gini")

    def allowed(self, criterion: str) -> np.ndarray | None:
        """Return a queries x classes mask of the labels that each query may get.

        Return None if right solutions may grow different trees: at a harmful tie between words,
        at a slight gain, or at a mixed leaf that no word divides.
        """
        depth = self.params["max_depth"]
        tree = DecisionTreeClassifier(criterion=criterion, max_depth=depth, random_state=0)
        allowed = winners(tree.fit(self.X, self.y).predict_proba(self.queries), 1e-9)
        visits = (tree.decision_path(rows).toarray().T > 0 for rows in (self.X, self.queries))
        # Each node has its word (negative at a leaf), and masks of the documents and the queries
        # that reach it.
        for word, trained, asked in zip(tree.tree_.feature, *visits, strict=True):
            X = self.X[trained]
            y = self.y[trained]
            if word < 0:
                if np.ptp(y) and not np.ptp(X, axis=0).any():
                    return None  # No word divides this leaf.
                continue
            gains = gains_of(X, y, criterion)
            tied = gains > gains.max() - NEAR_TIE
            # A tie is harmless if each tied word equals the chosen one, or its opposite, in every
            # document of the node.
            pattern = X[:, tied] == X[:, [word]]
            if gains.max() < SLIGHT_GAIN or (pattern != pattern[0]).any():
                return None
            # The tied words divide these documents alike, but may disagree on a query.
            torn = (self.queries[:, tied] == self.queries[:, [word]]) != pattern[0]
            allowed[asked & torn.any(axis=1)] = True
        return allowed

    @property
    def tells_gini_apart(self) -> bool:
        return self.by_gini is not None and not (self.by_gini & self.right).any(axis=1).all()


def gains_of(X: np.ndarray, y: np.ndarray, criterion: str) -> np.ndarray:
    """Return how much each word lowers the impurity of the labels."""

    def impurity(shares: np.ndarray) -> np.ndarray:
        size = shares.sum(axis=-1, keepdims=True)
        p = shares / np.where(size, size, 1)
        return (size * (entr(p) if criterion == "entropy" else p * (1 - p))).sum(axis=-1)

    # This is sides x words x classes.
    joint = np.stack([X.T, 1 - X.T]) @ np.eye(y.max() + 1)[y] / len(y)
    return impurity(joint.sum(axis=0)) - impurity(joint).sum(axis=0)


@dataclass(frozen=True, eq=False)
class Stairs(Documents):
    """A document for each class, such that the number of leaves follows from the depth alone."""

    AXES = ()
    doubling: bool = False  # each level halves the classes. Otherwise it peels one off.

    def leaves(self, depth: float) -> int:
        return int(min(2**depth if self.doubling else depth + 1, self.K))

    @cached_property
    def mixed(self) -> "Stairs":
        """The same case, but each document comes with every label, and most often with its own.

        Code whose leaves return a position among their labels is then right too.
        """
        y = np.c_[np.tile(np.arange(self.K), (self.K, 1)), np.tile(self.y[:, None], 2 * self.K)]
        return replace(self, X=self.X.repeat(3 * self.K, axis=0), y=y.ravel(), document_copies=1)


@dataclass(frozen=True, eq=False)
class Distinct(Documents):
    """Documents that each hold a word of their own, so that some split always gains."""

    AXES = ("rows", "columns")

    @property
    def fair(self) -> bool:
        return super().fair and bool(self.X[:, self.X.sum(axis=0) == 1].any(axis=1).all())

    @property
    def asked(self) -> np.ndarray:
        return self.X

    def keeping(self, axis: str, kept: np.ndarray) -> "Distinct":
        smaller = super().keeping(axis, kept)
        return replace(self, X=smaller.X, y=smaller.y, queries=smaller.X)


@dataclass(frozen=True, eq=False)
class TwoLeaves(Documents):
    """Both leaves hold both labels. One query's should be mostly 0, and the other's mostly 1."""

    AXES = ()
    right = np.eye(2, dtype=bool)


def _case(kind: type, X: Any, y: Any, queries: Any, depth: int, **more: Any) -> Any:
    return kind(X, y, queries, "decision_tree", {"max_depth": depth}, **more)


def _fair(draw: Callable[[], TreeCase], how_many: int) -> list[TreeCase]:
    return list(islice((case for _ in count() if (case := draw()).fair), how_many))


@seeded
def one_split(rng: np.random.Generator) -> list[TreeCase]:
    """Return cases in which one word gives the label."""
    cases = []
    for n in (4, 5, 7, 10, 16, 30):
        y = rng.permutation(np.r_[0, 1, classes(rng, n - 2, 2)])
        X = np.tile((y ^ (n % 2))[:, None], 2)
        cases.append(_case(TreeCase, X, y, np.tile(classes(rng, 6, 2)[:, None], 2), 3))
    return cases


@seeded
def pure_leaves(rng: np.random.Generator) -> list[TreeCase]:
    """The depth limit is never reached, and every leaf is large and of one class."""

    def draw() -> TreeCase:
        d = between(rng, 3, 5)
        K = between(rng, 2, 4)
        kinds = between(rng, 4, 7)
        every = every_document(d)
        rows = np.repeat(np.arange(kinds), rng.integers(1, 5, kinds))
        X = rng.permutation(every)[rows]
        y = classes(rng, kinds, K)[rows]
        return _case(TreeCase, X, y, every, d + 2, document_copies=K)

    return _fair(draw, 14)


@seeded
def noisy(rng: np.random.Generator) -> list[TreeCase]:
    """Return random cases, in which each class has its own rate for each word."""

    def draw() -> TreeCase:
        n = between(rng, 20, 119)
        d = between(rng, 5, 15)
        K = between(rng, 3, 6)
        y = rng.permutation(classes(rng, n, K))
        rates = rng.beta(0.8, 1.5, (K, d))
        X = (rng.random((n, d)) < rates[y]).astype(int)
        return _case(TreeCase, X, y, rng.integers(0, 2, (30, d)), between(rng, 1, 3))

    cases = _fair(draw, 8)
    while sum(case.tells_gini_apart for case in cases) < 3:
        cases += [case for case in _fair(draw, 1) if case.tells_gini_apart]
    return cases


@seeded
def slight(rng: np.random.Generator) -> list[TwoLeaves]:
    """Return two cases of one split. The first gains only 0.027 nats, and the second much more."""
    cases = []
    X = np.repeat([[0, 0], [1, 1]], 13, axis=0)
    for agreeing in (8, 11):
        y = X[:, 0] ^ (np.arange(26) % 13 >= agreeing)
        # Each side starts with the labels 0 and 1.
        order = np.r_[0, 12, 25, 13, rng.permutation(np.r_[1:12, 14:25])]
        cases.append(_case(TwoLeaves, X[order], y[order], X[[0, -1]], 1))
    return cases


@seeded
def stairs(rng: np.random.Generator) -> list[Stairs]:
    """Return cases in which each further level of the tree gets more documents right."""
    shapes = [(np.eye(5, dtype=int), depth, False) for depth in (0, 1, 2, 3, 6)]
    shapes += [(1 - np.eye(5, dtype=int), depth, False) for depth in (1, 2, 3)]
    shapes += [(every_document(3), depth, True) for depth in (1, 2, 3)]
    shapes += [(np.eye(15, dtype=int), 12, False)]
    cases = []
    for X, depth, doubling in shapes:
        X = rng.permutation(X, axis=1)
        y = rng.permutation(len(X))
        cases.append(_case(Stairs, X, y, X, depth, document_copies=len(X), doubling=doubling))
    return cases


@seeded
def distinct(rng: np.random.Generator) -> list[Distinct]:
    """Return cases in which every document has a word of its own."""
    cases = []
    for n in range(5, 29, 2):
        y = rng.permutation(classes(rng, n, min(n - 2, between(rng, 3, 7))))
        X = np.c_[rng.integers(0, 2, (n, 3)), np.eye(n, dtype=int)]
        cases.append(_case(Distinct, X, y, X, between(rng, 1, 4)))
    return cases


@seeded
def conflicting(rng: np.random.Generator) -> list[Documents]:
    """Two kinds of document, each with mixed labels and a commonest label of its own."""
    cases = []
    for K in (2, 2, 3, 3, 4, 4):
        kinds = rng.permutation(every_document(3))[:2]
        labels = rng.permutation(K)
        kind = np.repeat([0, 1], K + 2)
        y = np.r_[labels, labels[[0, 0]], labels, labels[[1, 1]]]
        order = rng.permutation(len(y))
        cases.append(_case(Documents, kinds[kind][order], y[order], kinds, 4, document_copies=2))
    return cases


def _judge(module: ModuleType, case: TreeCase, form: Form) -> None:
    expect_labels(case, predictions(module, case, form), case.right)


@remembered
def form_of(module: ModuleType, forms: Sequence[Form] = FORMS) -> Form:
    """Return the form of matrix, such as dense or sparse, that the module works best with."""
    small = [case for case in (*one_split()[:2], *pure_leaves(), *noisy()) if case.size <= SMALL]
    return best_of(forms, small[:10], partial(_judge, module))


def _predicted(module: ModuleType, case: Documents) -> np.ndarray:
    actual = predictions(module, case, form_of(module))
    if len(actual) != len(case.queries) or not np.isin(actual, case.y).all():
        raise Mistake("", case, f"{len(case.queries)} of the training labels", actual)
    return actual


@remembered
def _has_index_leaves(module: ModuleType) -> bool:
    """Say whether the leaves return an index or a count, in place of their label.

    Both signs must show: a pure leaf's result ignores its label, and a mixed leaf's result is
    neither its commonest label nor what the pure leaves give.
    """

    def results(case: Documents) -> list:
        return predictions(module, case, form_of(module)).tolist()

    def deaf(case: TreeCase) -> bool:
        return results(case) == results(replace(case, y=(case.y + 1) % case.K))

    def neither_label_nor_constant(depth: int) -> bool:
        X = np.repeat([[0, 0], [1, 1]], 3, axis=0)
        y = np.array([1, 2, 2, 0, 3, 3])
        own = set(results(_case(Documents, X, y, X[2:4], depth, document_copies=3)))
        # The two leaves have the majorities 2 and 3.
        return not own <= {2, 3} and own != set(results(one_split()[0]))

    # The code's depth limit may be off by one either way.
    mixed = any(always(neither_label_nor_constant, [depth]) for depth in (1, 0, 2))
    return mixed and always(deaf, one_split() + pure_leaves()[:4])


def _returns_an_index(module: ModuleType) -> Mistake | None:
    if not _has_index_leaves(module):
        return None
    failure = fault(require, one_split(), partial(_judge, module, form=form_of(module)))
    return failure and blamed(failure, "a leaf returns an index or a count, not the label itself.")


def _splits(module: ModuleType) -> list:
    """Return cases of one split, on which only the branches can be wrong.

    If leaves return an index, each leaf gets both labels, so that the index equals the label.
    """
    return slight()[1:] if _has_index_leaves(module) else one_split()


def _swapped(module: ModuleType, case: TreeCase) -> bool:
    """Say whether every query gets the other of the two labels."""
    return matches(_predicted(module, case), case.right.argmin(axis=1))


def is_forced(X: np.ndarray, y: np.ndarray, depth: int) -> bool:
    """Say whether the tree is full, with no tie between words or labels, and no pure leaf."""
    if depth == 0:
        counts = np.sort(np.bincount(y, minlength=2))
        return bool(counts[-1] > counts[-2] > 0)
    gains = gains_of(X, y, "entropy")
    second, best = np.sort(gains)[-2:]
    has_word = X[:, gains.argmax()] == 1
    is_clear = best > SLIGHT_GAIN and best - second > 10 * NEAR_TIE
    return is_clear and all(
        is_forced(X[side], y[side], depth - 1) for side in (has_word, ~has_word)
    )


@drawn_once
def forced_documents(rng: np.random.Generator, depth: int) -> tuple[np.ndarray, np.ndarray]:
    """Return documents of five words, for which every right solution grows the same tree.

    There are six classes, so that a node seldom holds a leaf's label by chance.
    """
    while True:
        X = rng.integers(0, 2, (3 + 8 * depth, 5))
        leaves = X[:, rng.permutation(5)[:depth]] @ 2 ** np.arange(depth)
        y = rng.permutation(6)[leaves]
        y[rng.permutation(len(y))[:6]] = np.arange(6)
        if is_forced(X, y, depth):
            return X, y


def _example(module: ModuleType, rng: np.random.Generator, depth: int) -> Given:
    X, y = forced_documents(rng, depth)
    with resumed():
        return run_example(module, _case(Documents, X, y, X[:7], depth), form_of(module))


def stump(module: ModuleType, rng: np.random.Generator) -> Given:
    """Run the worked example of one level."""
    return _example(module, rng, depth=1)


def two_levels(module: ModuleType, rng: np.random.Generator) -> Given:
    """Run the worked example of two levels."""
    return _example(module, rng, depth=2)


check = collector(
    CHECKS, "decision_tree", as_given=partial(with_script, form_of), examples=[stump, two_levels]
)


@check("sends documents down the right branch", 1)
def branches(module: ModuleType) -> None:
    causes = {"the branches for present and absent words are swapped.": partial(_swapped, module)}
    require(_splits(module), partial(_judge, module, form=form_of(module)), causes)


def _stops_at_a_threshold(module: ModuleType) -> Mistake | None:
    """Return the Mistake of code that splits on a large gain but not on a slight one, if any."""

    def splits(case: TwoLeaves) -> bool:
        return len(set(_predicted(module, case))) > 1

    weak, strong = slight()
    if not always(splits, [strong]):  # The tree may stop a level early.
        weak, strong = (replace(case, params={"max_depth": 2}) for case in slight())
    if not always(splits, [strong]) or not always(lambda case: not splits(case), [weak]):
        return None
    cause = "a split with a small gain is not made. A gain above 0 is worth it, however slight."
    return Mistake(cause, weak, [0, 1], _predicted(module, weak))


@check("splits on the word of highest gain", 1, "branches")
def best_word(module: ModuleType) -> None:
    def gini(case: TreeCase) -> bool:
        return case.by_gini is None or picks(_predicted(module, case), case.by_gini)

    # On noisy labels, a wrong depth or leaf would show here as well as in its own check.
    sound = CHECKS.passes("depth_limit", module) and CHECKS.passes("majority", module)
    cases = pure_leaves() + (noisy() if sound else [])
    causes = (
        {"the splits follow the Gini impurity, not the information gain.": gini} if sound else {}
    )
    changed = partial(changes_data, case=pure_leaves()[0], form=form_of(module))
    with diagnosed(module, _returns_an_index, _stops_at_a_threshold, changed):
        require(cases, partial(_judge, module, form=form_of(module)), causes)
        forbid(_stops_at_a_threshold(module) or changed(module))


@check("stops at max_depth", 1, "branches")
def depth_limit(module: ModuleType) -> None:
    swapped = always(partial(_swapped, module), _splits(module))

    def grows(extra: float, case: Stairs) -> bool:
        """Say whether the tree has the leaves of one that is `extra` levels deeper than asked.

        Each leaf has a label of its own, so the different predictions count the leaves.
        """
        depth = case.params["max_depth"]
        # Swapped branches lead each document's opposite to that document's leaf.
        asked = replace(case, queries=1 - case.queries) if swapped else case
        leaves = len(set(_predicted(module, asked)))
        # Code that stops where depth == max_depth - 1 never stops at a limit of 0.
        return depth + extra < 0 or leaves == case.leaves(depth + extra)

    def judge(case: Stairs) -> None:
        if not grows(0, case):
            leaves = case.leaves(case.params["max_depth"])
            expected = (
                "one label" if leaves == 1 else f"{leaves} different labels, one for each leaf"
            )
            raise Mistake("", case, expected, _predicted(module, case))

    def never_deeper(case: Stairs) -> bool:
        """Code that never adds 1 to its depth still stops at a limit of 0."""
        return case.params["max_depth"] == 0 or grows(np.inf, case)

    causes: Causes = {
        "the depth is off by one: the tree grows a level too many.": partial(grows, 1),
        "the depth is off by one: the tree stops a level early.": partial(grows, -1),
        "the depth limit is ignored.": never_deeper,
    }
    cases = stairs()
    if _has_index_leaves(module):  # No leaf is then pure, so the depth limit must end each branch.
        cases = [c.mixed for c in cases if c.K < 9 and c.leaves(c.params["max_depth"]) < c.K]
    require(cases, judge, causes)


@check("predicts a leaf's commonest label", 1, "branches")
def majority(module: ModuleType) -> None:
    """Whatever the splits, the documents that get a label have it more often than any other."""

    def judge(case: Distinct) -> None:
        actual = _predicted(module, case)
        for label in np.unique(actual):
            theirs = case.y[actual == label]
            if np.sum(theirs == label) < np.bincount(theirs).max():
                found = (
                    f"{show(actual)}: the documents given {label} have the labels {show(theirs)}"
                )
                raise Mistake("", case, "each leaf's commonest training label", found)

    with diagnosed(module, _returns_an_index):
        require(distinct(), judge)


@check("ends where no word divides the documents", 1, "branches")
def inseparable(module: ModuleType) -> Remark | None:
    def judge(case: Documents) -> None:
        actual = _predicted(module, case)
        if CHECKS.passes("majority", module):
            theirs = [case.y[(query == case.X).all(axis=1)] for query in case.queries]
            counts = np.array([np.bincount(y, minlength=case.K) for y in theirs])
            expect_labels(case, actual, winners(counts, 0))

    lacks = {
        case: _lack(module, case) for case in conflicting() if CHECKS.passes("branches", module)
    }
    require([case for case in conflicting() if not lacks.get(case)], judge)
    if lack := next(filter(None, lacks.values()), ""):
        return Remark(
            f"On identical documents with different labels, {lack}, and the code then fails. "
            "Algorithm 1 is silent on that, so it costs nothing. Making a leaf there mends it."
        )
    return None


@observation
def _what_was_empty(module: ModuleType, *given: Any) -> tuple[bool, bool]:
    """Say whether training raises while it holds an empty set, and whether that is of words."""
    try:
        train_and_predict(module, *given)
    except RecursionError:
        return False, False
    except Exception as error:
        frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
        if any(frame.f_code.co_name == "decision_tree_predict" for frame in frames):
            return False, False
        held = [value for frame in frames for value in frame.f_locals.values()]
        shapes = [(len(v),) if isinstance(v, list) else getattr(v, "shape", None) for v in held]
        is_empty = any(isinstance(shape, tuple) and 0 in shape for shape in shapes)
        data = [frame.f_locals.get("data") for frame in frames]
        return is_empty, any(getattr(each, "shape", ())[:1] == (0,) for each in data)
    return False, False


def _lack(module: ModuleType, case: Documents) -> str:
    """If training raised an exception while it held an empty set, say of what."""
    form = form_of(module)
    if not fault(predictions, module, case, form):
        return ""
    is_empty, is_wordless = _what_was_empty(module, *arguments(case, form))
    if not is_empty:
        return ""
    # A tree that drops each word that it uses has none left, unless it gets more than its depth.
    wordy = replace(case, word_copies=case.params["max_depth"] + 1)
    if is_wordless or not fault(predictions, module, wordy, form):
        return "the tree runs out of words"
    return "one branch is left empty"

"""The inputs on which hw1's decision tree is checked, with the answers that each allows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, islice
from typing import Any

import numpy as np
from scipy.special import entr
from sklearn.tree import DecisionTreeClassifier

from cases import between, classes, winners
from documents import (
    Documents,
    every_document,
)
from session import drawn_once, seeded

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


def make_case(kind: type, X: Any, y: Any, queries: Any, depth: int, **more: Any) -> Any:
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
        cases.append(make_case(TreeCase, X, y, np.tile(classes(rng, 6, 2)[:, None], 2), 3))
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
        return make_case(TreeCase, X, y, every, d + 2, document_copies=K)

    return _fair(draw, 14)


@seeded
def noisy_labels(rng: np.random.Generator) -> list[TreeCase]:
    """Return random cases, in which each class has its own rate for each word."""

    def draw() -> TreeCase:
        n = between(rng, 20, 119)
        d = between(rng, 5, 15)
        K = between(rng, 3, 6)
        y = rng.permutation(classes(rng, n, K))
        rates = rng.beta(0.8, 1.5, (K, d))
        X = (rng.random((n, d)) < rates[y]).astype(int)
        return make_case(TreeCase, X, y, rng.integers(0, 2, (30, d)), between(rng, 1, 3))

    cases = _fair(draw, 8)
    while sum(case.tells_gini_apart for case in cases) < 3:
        cases += [case for case in _fair(draw, 1) if case.tells_gini_apart]
    return cases


@seeded
def slight_gains(rng: np.random.Generator) -> list[TwoLeaves]:
    """Return two cases of one split. The first gains only 0.027 nats, and the second much more."""
    cases = []
    X = np.repeat([[0, 0], [1, 1]], 13, axis=0)
    for agreeing in (8, 11):
        y = X[:, 0] ^ (np.arange(26) % 13 >= agreeing)
        # Each side starts with the labels 0 and 1.
        order = np.r_[0, 12, 25, 13, rng.permutation(np.r_[1:12, 14:25])]
        cases.append(make_case(TwoLeaves, X[order], y[order], X[[0, -1]], 1))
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
        cases.append(make_case(Stairs, X, y, X, depth, document_copies=len(X), doubling=doubling))
    return cases


@seeded
def distinct_documents(rng: np.random.Generator) -> list[Distinct]:
    """Return cases in which every document has a word of its own."""
    cases = []
    for n in range(5, 29, 2):
        y = rng.permutation(classes(rng, n, min(n - 2, between(rng, 3, 7))))
        X = np.c_[rng.integers(0, 2, (n, 3)), np.eye(n, dtype=int)]
        cases.append(make_case(Distinct, X, y, X, between(rng, 1, 4)))
    return cases


@seeded
def conflicting_labels(rng: np.random.Generator) -> list[Documents]:
    """Two kinds of document, each with mixed labels and a commonest label of its own."""
    cases = []
    for K in (2, 2, 3, 3, 4, 4):
        kinds = rng.permutation(every_document(3))[:2]
        labels = rng.permutation(K)
        kind = np.repeat([0, 1], K + 2)
        y = np.r_[labels, labels[[0, 0]], labels, labels[[1, 1]]]
        order = rng.permutation(len(y))
        cases.append(
            make_case(Documents, kinds[kind][order], y[order], kinds, 4, document_copies=2)
        )
    return cases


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

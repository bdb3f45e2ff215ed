"""From a table's numbers and category codes to the columns that its candidates see.

A common category gets a 0/1 column. Rare ones would make too many, so a column with several of them
(a "rare column") is also target-encoded: each category gives its log count, and its "effects",
which are how much it adds to each class's share. Only the effects use the labels.
"""

import numpy as np
import pandas as pd

from classbook.search.arrays.steps import Gaps, Lookup, Matches, Select, SideBySide, Step, Sum
from classbook.search.fits import FitContext, Inputs
from classbook.search.mixing import log_lift

BLANK = 1  # Code 0 is an unknown category's, and the known ones come after this.
MIN_COMMON_SHARE = 0.01  # A category needs this share of the rows for a column of its own.
# The rows times those columns are limited, which bounds the memory.
MAX_DUMMY_CELLS = 30_000_000
MIN_DUMMY_COLUMNS = 64  # However many rows there are, there is room for this many columns.
EFFECT_CLASSES = 16  # A category's effect is measured on this many of the commonest classes.
# With this many rows, a category's own mean counts as much as the mean of all rows.
EFFECT_ROWS = 8
BACKFITTING_PASSES = 3  # In each, every column's effects are fitted to what the others leave.
EFFECT_FOLDS = 5  # Each fold of the training rows gets its effects from the others.
# Two columns are near if their gap varies under this share as much as they do.
MAX_GAP_SPREAD = 0.3
MAX_GAPS = 8  # Only this many of the nearest pairs get a column.
GAP_SAMPLE_ROWS = 2000  # Near pairs are sought in a sample of this many rows and columns.
GAP_SAMPLE_COLUMNS = 200
MIN_GAP_VALUES = 20  # A column with fewer values is no measurement.


class TableInputs(Inputs):
    """A table as its candidates see it. Rows of one of the `cases` share a fold.

    X is n x d. Its column j has `sizes[j]` codes, or numbers where that is 0.
    """

    def __init__(self, X: np.ndarray, sizes: list[int], y: np.ndarray, cases: np.ndarray) -> None:
        self.X = X
        self.y = y
        self.sizes = sizes
        shuffled_cases = np.random.default_rng(0).permutation(cases.max() + 1)
        # This is each row's inner fold, which `split` uses to keep its label out of its effects.
        self.inner_fold = shuffled_cases[cases] % EFFECT_FOLDS
        numbers = np.flatnonzero(np.equal(sizes, 0))
        matches, self.rare_columns = self._common_categories()
        self.numbers = Select(numbers)  # These are the first of the candidates' columns.
        self.plain: list[Step] = [self.numbers, _near_pairs(X, numbers), matches]
        self.width = sum(step(X[:1]).shape[1] for step in self.plain)
        commonest = np.argsort(-np.bincount(y), kind="stable")
        self.effect_classes = commonest[: 1 if len(commonest) == 2 else EFFECT_CLASSES]
        self.width += len(self.rare_columns) * (1 + len(self.effect_classes))

    def step(self, rows: np.ndarray) -> Step:
        """Return the step from X to the candidates' columns, as these rows' labels make it."""
        counts = [
            np.bincount(self._codes(j, rows), minlength=self.sizes[j]) for j in self.rare_columns
        ]
        log_counts = [np.log1p(each * len(self.y) / len(rows))[:, None] for each in counts]
        # Each rare column is looked up twice: for its log count, and for its effects.
        tables = zip(
            [*self.rare_columns, *self.rare_columns], log_counts + self._effects(rows), strict=True
        )
        return SideBySide(self.plain + [Lookup(j, table.astype(np.float32)) for j, table in tables])

    def split(self, train: np.ndarray, test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the candidates' columns for the training rows and for the test rows.

        A training row's effects are fitted on the other inner folds, or its label would leak in.
        """
        step = self.step(train)
        X = step(self.X[train])
        n_effects = len(self.rare_columns) * len(self.effect_classes)  # These columns come last.
        folds = self.inner_fold[train]
        for fold in np.unique(folds) if self.rare_columns else ():
            tables = zip(self.rare_columns, self._effects(train[folds != fold]), strict=True)
            effects = [table[self._codes(j, train[folds == fold])] for j, table in tables]
            X[folds == fold, -n_effects:] = np.hstack(effects)
        return X, step(self.X[test])

    def naive_bayes(self, X: np.ndarray, y: np.ndarray, context: FitContext) -> Step:
        """Return the sum over the rare columns of ln P(class | category) / P(class)."""
        prior = np.bincount(y, minlength=context.K).clip(min=1) / len(y)
        lookups = []
        for j in self.rare_columns:
            cells = X[:, j].astype(int) * context.K + y
            counts = np.bincount(cells, minlength=self.sizes[j] * context.K).reshape(-1, context.K)
            lookups.append(Lookup(j, log_lift(counts, counts.sum(axis=1)[:, None], prior)))
        return Sum(list(lookups))

    def _codes(self, column: int, rows: np.ndarray) -> np.ndarray:
        return self.X[rows, column].astype(int)

    def _common_categories(self) -> tuple[Matches, list[int]]:
        """Return the step that makes the common categories' 0/1 columns, and the rare columns.

        A column is rare if two or more of its categories get no 0/1 column.
        """
        n = len(self.y)
        columns = np.flatnonzero(self.sizes)
        counts = [np.bincount(self.X[:, j].astype(int), minlength=self.sizes[j]) for j in columns]
        # Every column's categories are laid end to end, each with its column, count and code.
        owner = columns.repeat(list(map(len, counts)))
        count = np.concatenate([[], *counts])
        code = np.arange(len(owner)) - np.searchsorted(owner, owner)
        count[code <= BLANK] = 0
        max_columns = max(MIN_DUMMY_COLUMNS, MAX_DUMMY_CELLS // n)
        commonest = np.argsort(-count, kind="stable")[:max_columns]
        common = np.sort(commonest[count[commonest] >= MIN_COMMON_SHARE * n])
        n_left_over = np.bincount(np.delete(owner, common), np.delete(count, common) > 0)
        return Matches(owner[common], code[common]), np.flatnonzero(n_left_over > 1).tolist()

    def _effects(self, rows: np.ndarray) -> list[np.ndarray]:
        """Return for each rare column how much its categories add to the classes' shares.

        The columns are fitted jointly, by ridge regression with backfitting. So in a table of
        ratings, a lecturer gets no credit for having generous students.
        """
        residuals = 1.0 * (self.y[rows] == self.effect_classes[:, None])
        residuals -= residuals.sum(axis=1, keepdims=True) / max(1, len(rows))
        codes = [self._codes(j, rows) for j in self.rare_columns]
        effects = [np.zeros((len(residuals), self.sizes[j])) for j in self.rare_columns]
        for _ in range(BACKFITTING_PASSES if len(codes) > 1 else 1):
            for code, effect in zip(codes, effects, strict=True):
                counts = np.bincount(code, minlength=effect.shape[1])
                # For each class, `rest` is its residuals and `own` its effects. Both are views.
                for rest, own in zip(residuals, effect, strict=True):
                    sums = np.bincount(code, rest, len(own)) + counts * own
                    change = sums / (counts + EFFECT_ROWS) - own
                    own += change
                    rest -= change[code]
        return [effect.T for effect in effects]


def _near_pairs(X: np.ndarray, numbers: np.ndarray) -> Gaps:
    """Return the gaps between columns that are nearly equal, such as a list price and a sale price.

    A tree cuts one column at a time, and would need a staircase of cuts to see such a gap.
    """
    numbers = numbers[:GAP_SAMPLE_COLUMNS]
    sample = pd.DataFrame(X[:: 1 + len(X) // GAP_SAMPLE_ROWS, numbers], columns=numbers)
    sample = sample.loc[:, sample.nunique() >= MIN_GAP_VALUES]
    if sample.shape[1] < 2:
        return Gaps(numbers[:0], numbers[:0])
    with np.errstate(all="ignore"):  # A NaN is simply not near.
        covariance = sample.clip(*sample.quantile([0.01, 0.99]).to_numpy(), axis=1).cov().to_numpy()
        a, b = np.triu_indices(len(covariance), 1)
        first = covariance[a, a]
        second = covariance[b, b]
        ratio = (first + second - 2 * covariance[a, b]) / np.minimum(first, second)
    # A smaller ratio is rounding error.
    near = np.flatnonzero((ratio > 1e-12) & (ratio < MAX_GAP_SPREAD**2))
    near = near[np.argsort(ratio[near], kind="stable")[:MAX_GAPS]]
    return Gaps(sample.columns.to_numpy()[a[near]], sample.columns.to_numpy()[b[near]])

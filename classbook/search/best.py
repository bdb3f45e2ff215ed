"""The textbook's search, with more candidates and a race among them. See docs/search.md."""

import time
from dataclasses import replace

import numpy as np
from joblib import Parallel
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils.validation import check_is_fitted, validate_data

import bestClassifier
from bestClassifier import ACCEPTED_INPUT, Matrix, Pool, class_scores, one_thread, seeded
from classbook.progress import progress
from classbook.search.arrays.export import export
from classbook.search.arrays.stored import Blend, StoredSearch
from classbook.search.blend import choose_blend, held_out_blend
from classbook.search.candidates import FEW_ROWS, table_pool, text_pool
from classbook.search.estimates import expected_accuracy
from classbook.search.folds import Folds, group_copies, join_groups, plan_folds
from classbook.search.plan import DEFAULT_PLAN, Plan
from classbook.search.race import SCREENING_ROWS, Entry, Race

FOLDS, LARGE_FOLDS, LARGE = 5, 3, 20_000  # past that many rows, three folds are as steady as five
HUGE_FOLDS, HUGE = 2, 200_000  # and past that many, only two of the three are scored
CELLS_PER_SECOND = 8000  # of a time limit: the rows x classes that the race can take on
LEADING_ROWS = 3  # of each class, which every sample holds
RECALL = "extra trees"  # the candidate that remembers its training rows


class BestClassifier(bestClassifier.BestClassifier):
    """The best blend of classifiers that a race can find, with the textbook's interface.

    `time_limit` includes the final fit: short of time, candidates train on fewer rows.
    `fit` also sets `blend_`, which turns the scores of `members_` into probabilities, and
    `held_out_`: some rows' positions, and their probabilities from models and a blend that
    never saw their fold. Those rows lie in `folds_` folds.
    """

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        plan: Plan = DEFAULT_PLAN,
        copies: np.ndarray | None = None,
    ) -> "BestClassifier":
        """Learn from X (n x d) and its n labels, for the groups, times and metric of the plan.

        `copies` gives copies of a row one number, for a caller who can tell better than X can.
        """
        limits = [limit for limit in (self.time_limit, plan.time_limit) if limit is not None]
        self._plan = replace(plan, time_limit=min(limits, default=None))
        self._deadline, self._copies = time.time() + min(limits, default=np.inf), copies
        try:
            super().fit(X, y)
        finally:
            del self._plan, self._deadline, self._copies
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return the n x K class probabilities, columns in sorted label order."""
        check_is_fitted(self)
        rows, K = validate_data(self, X, reset=False, **ACCEPTED_INPUT), len(self.classes_)
        return self.blend_([class_scores(model, rows, K) for model, _, _ in self.members_])

    def builtin_candidates(self, X: Matrix) -> Pool:
        return (text_pool if sparse.issparse(X) else table_pool)(X, len(self.classes_))

    def search(self, pool: Pool, X: Matrix, y: np.ndarray, seed: int) -> None:
        rng = np.random.default_rng(seed)
        order = _sample_order(y, rng)
        rows = order[: self._rows_to_race(len(y))]
        raced, classes, plan = X[rows], y[rows], self._plan.of_rows(rows)
        copies = group_copies(raced, classes) if self._copies is None else self._copies[rows]
        copies = np.unique(copies, return_inverse=True)[1]  # a sample leaves gaps in the numbers
        groups, folds = join_groups(copies, plan.groups), _folds(classes, copies, plan, rng)
        with one_thread(), progress(None, "Searching") as bar:
            race = Race(raced, classes, folds, plan, self._deadline, self._parallel(X), bar)
            race.run({name: seeded(model, seed) for name, model in pool.items()})
            while True:  # a member whose final fit fails leaves the race, and the rest blend anew
                self._estimate(race, groups, rows)
                members = self._choose(race, copies)
                race.finish(members, X, y, order)
                if not any(member.note for member in members):
                    break
        weights = dict(zip(members, self.blend_.weights.tolist(), strict=True))
        models = [member.last.model for member in members]
        inverse_temperatures = self.blend_.sharpness.tolist()
        self.members_ = list(zip(models, inverse_temperatures, weights.values(), strict=True))
        self.leaderboard_ = race.leaderboard(weights, len(y))

    def _rows_to_race(self, n: int) -> int:
        limit, K = self._plan.time_limit or np.inf, len(self.classes_)
        return int(min(n, max(SCREENING_ROWS, LEADING_ROWS * K, limit * CELLS_PER_SECOND / K)))

    def _parallel(self, X: Matrix) -> Parallel:
        """Threads start at once and share the rows. But a linear SVM's solver has a single random
        generator, and a user's candidate may not be safe in threads, so those get processes."""
        threads = self._plan.time_limit or not (sparse.issparse(X) or self.candidates)
        workers = 1 if X.shape[0] < FEW_ROWS else self.n_jobs
        prefer = "threads" if threads else "processes"
        return Parallel(workers, prefer=prefer, batch_size=1, return_as="generator")

    def _estimate(self, race: Race, groups: np.ndarray, positions: np.ndarray) -> None:
        rows = race.held_out()
        fold = np.repeat(np.arange(race.done), [len(test) for _, test in race.folds[: race.done]])
        if race.done == 1:  # the blend can still be chosen on one part, and scored on another
            fold = groups[rows] % LARGE_FOLDS
        probabilities = held_out_blend(race.scores(), race.y[rows], fold, race.plan.metric)
        right = probabilities.argmax(axis=1) == race.y[rows]
        self.expected_accuracy_, self.expected_interval_ = expected_accuracy(right, groups[rows])
        order = np.argsort(positions[rows])
        self.held_out_, self.folds_ = (positions[rows][order], probabilities[order]), race.done

    def _choose(self, race: Race, copies: np.ndarray) -> list[Entry]:
        """Set the blend, and return its members."""
        y, K = race.y, len(self.classes_)
        recall = [entry for entry in race.alive if entry.name == RECALL]
        learned_nothing = self.expected_accuracy_ <= np.bincount(y).max() / len(y)
        unseen = sum(np.isin(y[test], y[train], invert=True).sum() for train, test in race.folds)
        if recall and learned_nothing and (copies.max() < len(y) / 2 or unseen > len(y) / 2):
            # Most rows are copies, or alone in their class, so no fold could learn them from
            # the others. Recalling them still pays.
            self.blend_ = Blend(np.ones(1), np.zeros((1, K)), np.ones(1))
            return recall
        if race.is_blind():  # the folds show nothing to learn, which leaves the class shares
            self.blend_ = Blend(np.zeros(1), np.log(np.bincount(y) / len(y))[None], np.ones(1))
            return race.alive[:1]  # the majority class
        blend = choose_blend(race.scores(), y[race.held_out()], race.plan.metric)
        self.blend_ = blend.of_members()
        return [entry for entry, weight in zip(race.alive, blend.weights, strict=True) if weight]


def export_search(search: BestClassifier) -> StoredSearch:
    """Return a fitted search as plain arrays. Its members must be of the built-in families."""
    members = [export(model, len(search.classes_)) for model, _, _ in search.members_]
    estimate = search.expected_accuracy_, search.expected_interval_
    return StoredSearch(members, search.blend_, search.leaderboard_, *estimate)


def _sample_order(y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return the rows shuffled, with a few of each class first, so any head is a fair sample."""
    order = rng.permutation(len(y))
    leading = np.zeros(len(y), dtype=bool)
    for k in range(y.max() + 1):
        leading[np.flatnonzero(y[order] == k)[:LEADING_ROWS]] = True
    return np.r_[order[leading], order[~leading]]


def _folds(y: np.ndarray, copies: np.ndarray, plan: Plan, rng: np.random.Generator) -> Folds:
    folds = plan_folds(y, copies, plan, FOLDS if len(y) <= LARGE else LARGE_FOLDS, rng)
    # The first fold decides the first cuts. In time, that should be the one with most past.
    folds = folds if plan.times is None else folds[::-1]
    return folds if len(y) <= HUGE else folds[:HUGE_FOLDS]

"""The textbook's search, with more candidates and a race among them."""

import time
from typing import Any

import numpy as np
from scipy import sparse

import bestClassifier
from classbook.search.candidates import table_pool, text_pool
from classbook.search.race import Race


class BestClassifier(bestClassifier.BestClassifier):
    """The best blend of classifiers that a race can find, with the textbook's interface."""

    def builtin_candidates(self, X: Any) -> dict[str, Any]:
        return text_pool(X) if sparse.issparse(X) else table_pool(X, len(self.classes_))

    def search(self, pool: dict[str, Any], X: Any, y: np.ndarray, seed: int) -> None:
        deadline = time.time() + (self.time_limit or np.inf)
        hurried = (self.time_limit or np.inf) < 8  # starting workers takes a second or two
        race = Race(pool, X, y, seed, 1 if hurried else self.n_jobs, deadline)
        race.run()
        self.members_ = race.train_blend()
        self.expected_accuracy_, self.expected_interval_ = race.estimate()
        baseline = np.bincount(y).max() / len(y)
        if race.groups.max() < len(y) / 2 and self.expected_accuracy_ <= baseline:
            # Most rows are copies, and say nothing about other rows. Recalling them still pays.
            self.members_ = race.train_alone("extra trees") or self.members_
        self.leaderboard_ = race.leaderboard()

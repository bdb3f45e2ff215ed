"""hw3's challenge: tune BoostedDT, search with BestClassifier, and predict the test rows."""

import logging

import numpy as np
from joblib import Parallel, delayed
from sklearn.metrics import confusion_matrix

from bestClassifier import BestClassifier
from boostedDT import BoostedDT
from classbook.datasets.challenge import Challenge
from classbook.homework.bootstrap import bootstrap_accuracy
from classbook.homework.results import BoostingResults, ChallengeResults, SearchResults
from classbook.search.folds import Folds, group_copies, make_folds

# On the challenge, shallower trees are too weak. Deeper ones fit nearly every row, which leaves
# boosting little to do.
DEPTHS = (7, 9)
# The numbers of rounds that may be chosen. The error has levelled off by the last.
ROUNDS = (50, 100, 150)
# Ten folds would take over twice as long. With five, the estimate is a little on the low side.
FOLDS = 5

log = logging.getLogger(__name__)


def run_challenge(data: Challenge) -> tuple[ChallengeResults, dict[str, np.ndarray]]:
    """Return the results, and each model's predictions for the test rows."""
    rng = np.random.default_rng(0)
    classes, y = np.unique(data.y, return_inverse=True)
    groups = group_copies(data.X, y)
    folds = make_folds(y, groups, FOLDS, rng)

    boosted = _tune_boosting(data.X, y, folds, groups, rng)
    log.info("BoostedDT: training %d rounds of depth %d", boosted["rounds"], boosted["depth"])
    log.info("BestClassifier: searching")
    # These two take about equally long on one core each, so they train side by side.
    unfitted = BoostedDT(boosted["rounds"], boosted["depth"]), BestClassifier(n_jobs=1)
    booster, search = Parallel(-1)(delayed(model.fit)(data.X, data.y) for model in unfitted)

    best: SearchResults = {
        "expected_accuracy": search.expected_accuracy_,
        "expected_interval": search.expected_interval_,
        "leaderboard": search.leaderboard_,
    }
    predictions = {
        "BoostedDT": booster.predict(data.X_test),
        "BestClassifier": search.predict(data.X_test),
    }
    if data.y_test is not None:
        boosted["test_accuracy"] = float(np.mean(predictions["BoostedDT"] == data.y_test))
        best["test_accuracy"] = float(np.mean(predictions["BestClassifier"] == data.y_test))
    results: ChallengeResults = {
        "stand_in": data.stand_in,
        "train_rows": len(y),
        "test_rows": len(data.X_test),
        "features": data.X.shape[1],
        "classes": classes.tolist(),
        "folds": len(folds),
        "BoostedDT": boosted,
        "BestClassifier": best,
        "agreement": float(np.mean(np.equal(*predictions.values()))),
    }
    return results, predictions


def _tune_boosting(
    X: np.ndarray, y: np.ndarray, folds: Folds, groups: np.ndarray, rng: np.random.Generator
) -> BoostingResults:
    """Return the best depth and number of rounds, and the accuracy to expect of that choice."""
    guesses = cross_validate_boosting(X, y, folds)
    settings = [(depth, rounds) for depth in DEPTHS for rounds in ROUNDS]
    right = np.array([guesses[depth][rounds - 1] == y for depth, rounds in settings])
    winner = right.sum(axis=1).argmax()
    depth, rounds = settings[winner]

    # The winner's own accuracy is too hopeful, so the bootstrap chooses again on each resample.
    # `right` is settings x rows, and `row_counts` says how often the resample drew each row.
    def hits_of_best_setting(row_counts: np.ndarray) -> np.ndarray:
        return right[np.argmax(right @ row_counts)]

    expected, interval = bootstrap_accuracy(hits_of_best_setting, groups, rng)
    errors = {str(each): np.mean(guesses[each] != y, axis=1).round(5).tolist() for each in DEPTHS}
    return {
        "cuts": "best",  # With this, the write-up says that each tree takes the best cuts.
        "depth": depth,
        "rounds": rounds,
        "settings_tried": len(settings),
        "winning_accuracy": float(right[winner].mean()),
        "expected_accuracy": expected,
        "expected_interval": interval,
        "error_by_depth": errors,
        "confusion": confusion_matrix(y, guesses[depth][rounds - 1]).tolist(),
    }


def cross_validate_boosting(X: np.ndarray, y: np.ndarray, folds: Folds) -> dict[int, np.ndarray]:
    """Return, for each depth, the rounds x n out-of-fold predictions."""
    most_rounds = max(ROUNDS)
    log.info("BoostedDT: cross-validating depths %s, for up to %d rounds", DEPTHS, most_rounds)
    jobs = [(depth, train, test) for depth in DEPTHS for train, test in folds]
    stages = Parallel(-1)(
        delayed(_predict_each_round)(BoostedDT(most_rounds, depth), X[train], y[train], X[test])
        for depth, train, test in jobs
    )
    guesses = {depth: np.empty((most_rounds, len(y)), dtype=int) for depth in DEPTHS}
    for (depth, _, test), predictions in zip(jobs, stages, strict=True):
        guesses[depth][:, test] = predictions
    return guesses


def _predict_each_round(
    booster: BoostedDT, X: np.ndarray, y: np.ndarray, X_test: np.ndarray
) -> list[np.ndarray]:
    """Return the predictions after each round: one fit scores every shorter ensemble too."""
    stages = list(booster.fit(X, y).staged_predict(X_test))
    # If boosting stopped early, the further rounds would change nothing.
    missing = booster.numBoostingIters - len(stages)
    return stages + [stages[-1]] * missing

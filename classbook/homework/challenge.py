"""hw3's challenge: tune BoostedDT, search with BestClassifier, and predict the test rows."""

import logging
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

# scikit-learn may import pandas in the middle of a fit, and another thread would find half of it.
import pandas  # noqa: F401
from joblib import Parallel, delayed, parallel_config
from sklearn.base import clone
from sklearn.metrics import confusion_matrix
from sklearn.semi_supervised import LabelSpreading

from bestClassifier import BestClassifier, class_scores, one_thread
from boostedDT import BoostedDT
from classbook.datasets.challenge import Challenge
from classbook.fast.presorted import PresortedBoostedDT
from classbook.homework.bootstrap import bootstrap_accuracy
from classbook.homework.scripts import run_scripts
from classbook.search.folds import group_copies, make_folds

DEPTHS, ROUNDS, FOLDS = (6, 9, 12), 300, 10
STOPS = (25, 50, 100, 150, 200, 250, 300)  # the numbers of rounds that may be chosen

log = logging.getLogger(__name__)


def run_challenge(data: Challenge) -> tuple[dict, dict[str, np.ndarray]]:
    """Return the results, and each model's predictions for the test rows."""
    rng = np.random.default_rng(0)
    classes, y = np.unique(data.y, return_inverse=True)
    groups = group_copies(data.X, y)
    folds = make_folds(y, groups, FOLDS, rng)

    # The heavy work is all in compiled code, so threads serve, and start sooner than processes.
    # The scripts and the final booster each use one core, so they run beside the parallel steps.
    with parallel_config(prefer="threads"), one_thread(), ThreadPoolExecutor(2) as beside:
        log.info("Running the test scripts")
        scripts = beside.submit(run_scripts)
        boosted = _tune_boosting(data.X, y, folds, groups, rng)
        log.info("BoostedDT: training %d rounds of depth %d", boosted["rounds"], boosted["depth"])
        booster = beside.submit(BoostedDT(boosted["rounds"], boosted["depth"]).fit, data.X, data.y)
        log.info("BestClassifier: searching")
        search = BestClassifier().fit(data.X, data.y)
        log.info("Measuring whether the unlabelled rows help")
        leader = max(search.members_, key=lambda member: member[2])[0]
        unlabelled = _try_unlabelled_rows(leader, data.X, y, data.X_test, folds)

    best = {
        "expected_accuracy": search.expected_accuracy_,
        "expected_interval": search.expected_interval_,
        "leaderboard": search.leaderboard_,
    }
    models = {"BoostedDT": boosted, "BestClassifier": best}
    predictions = {
        "BoostedDT": booster.result().predict(data.X_test),
        "BestClassifier": search.predict(data.X_test),
    }
    if data.y_test is not None:
        for name, labels in predictions.items():
            models[name]["test_accuracy"] = float(np.mean(labels == data.y_test))
    results = {
        "stand_in": data.stand_in,
        "train_rows": len(y),
        "test_rows": len(data.X_test),
        "features": data.X.shape[1],
        "classes": classes.tolist(),
        "folds": len(folds),
        **models,
        "unlabelled_rows": unlabelled,
        "scripts": scripts.result(),
        "agreement": float(np.mean(np.equal(*predictions.values()))),
    }
    return results, predictions


def _tune_boosting(X: np.ndarray, y: np.ndarray, folds: list, groups: np.ndarray, rng: Any) -> dict:
    guesses = np.empty((len(DEPTHS), ROUNDS, len(y)), dtype=np.int16)  # out of fold
    for by_round, depth in zip(guesses, DEPTHS, strict=True):
        log.info("BoostedDT: cross-validating up to %d rounds of depth %d", ROUNDS, depth)
        jobs = [delayed(_stages)(depth, ROUNDS, X[train], y[train], X[t]) for train, t in folds]
        for (_, test), stages in zip(folds, Parallel(-1)(jobs), strict=True):
            by_round[:, test] = stages
    right = guesses == y
    settings = [(i, rounds) for i in range(len(DEPTHS)) for rounds in STOPS]
    contenders = np.array([right[i, rounds - 1] for i, rounds in settings])
    i, rounds = settings[contenders.sum(axis=1).argmax()]
    expected, interval = bootstrap_accuracy(
        lambda counts: contenders[np.argmax(contenders @ counts)], groups, rng
    )
    curves = (1 - right.mean(axis=2)).round(5).tolist()
    return {
        "cuts": "best",
        "depth": DEPTHS[i],
        "rounds": rounds,
        "settings_tried": len(settings),
        "winning_accuracy": float(right[i, rounds - 1].mean()),
        "expected_accuracy": expected,
        "expected_interval": interval,
        "error_by_depth": dict(zip(map(str, DEPTHS), curves, strict=True)),
        "confusion": confusion_matrix(y, guesses[i, rounds - 1]).tolist(),
    }


def _stages(depth: int, rounds: int, X: np.ndarray, y: np.ndarray, X_test: np.ndarray) -> list:
    """Return the predictions after each round: one fit scores every shorter ensemble too."""
    stages = list(PresortedBoostedDT(rounds, depth).fit(X, y).staged_predict(X_test))
    return stages + stages[-1:] * (rounds - len(stages))


def _try_unlabelled_rows(model: Any, X: Any, y: Any, unlabelled: Any, folds: list) -> dict:
    """Return the model's out-of-fold accuracy, beside two ways of using unlabelled rows."""
    jobs = [delayed(_three_ways)(model, X, y, unlabelled[:6000], *fold) for fold in folds]
    accuracies = np.sum(Parallel(-1)(jobs), axis=0) / len(y)
    return dict(
        zip(("without", "self_training", "label_spreading"), accuracies.tolist(), strict=True)
    )


def _three_ways(model: Any, X: Any, y: Any, unlabelled: Any, train: Any, test: Any) -> list[int]:
    K = y.max() + 1
    with one_thread():
        plain = clone(model).fit(X[train], y[train])
        scores = class_scores(plain, unlabelled, K)
        runner_up, top = np.sort(scores, axis=1)[:, -2:].T
        surest = np.argsort(runner_up - top, kind="stable")[: len(scores) // 2]
        taught = clone(model).fit(
            np.vstack([X[train], unlabelled[surest]]),
            np.r_[y[train], scores[surest].argmax(axis=1)],
        )
        spread = LabelSpreading("knn").fit(
            np.vstack([X[train], unlabelled]), np.r_[y[train], np.full(len(unlabelled), -1)]
        )
        guesses = [class_scores(way, X[test], K).argmax(axis=1) for way in (plain, taught)]
        return [np.sum(guess == y[test]) for guess in (*guesses, spread.predict(X[test]))]

"""Checks of cross_validate, with a trainer and a predictor that note which examples they get."""

from collections.abc import Callable
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

import numpy as np
from scipy import sparse

from .core import Check, Mistake, collector, expect, flat, in_any_form, trying

CHECKS: list[Check] = []
check = collector(CHECKS, "crossval")

PARAMS = {"alpha": 0.5}
MISSED = (2, 3, 5, 7, 11)  # the examples that the predictor gets wrong


@dataclass
class Fold:
    trained: list[int]
    labels: list
    params: Any
    calls: list[list[int]] = field(default_factory=list)

    @property
    def tested(self) -> list[int]:
        """The examples that were scored. Scoring the training examples as well does no harm."""
        apart = [call for call in self.calls if not set(call) & set(self.trained)]
        return [example for call in apart or self.calls for example in call]


def watch(module: ModuleType, form: Callable, n: int, count: int) -> tuple[str, list[Fold], float]:
    """Cross-validate the examples 1..n, each of which holds its own number and has its parity as
    its label."""
    numbers, folds = np.arange(1, n + 1), []

    def read(data: Any) -> list[int]:
        return flat((data.toarray() if sparse.issparse(data) else data)[0]).astype(int).tolist()

    def trainer(data: Any, labels: Any, params: Any) -> dict:
        folds.append(Fold(read(data), flat(labels).tolist(), params))
        return {"fold": len(folds) - 1}

    def predictor(data: Any, model: dict) -> np.ndarray:
        folds[model["fold"]].calls.append(read(data))
        return np.array([(example + (example in MISSED)) % 2 for example in read(data)])

    given = f"{count} folds of the examples 1..{n}"
    with trying(module, given, "the mean accuracy"):
        data = form([numbers, numbers])
        result = module.cross_validate(trainer, predictor, data, numbers % 2, count, dict(PARAMS))
        score = float(
            result[0] if isinstance(result, tuple | list) and len(result) == 2 else result
        )
    scored = [fold for fold in folds if fold.calls]  # a last model of everything is allowed
    if len(scored) != count:
        likely = "a model is not trained and tested once for each fold."
        raise Mistake(likely, given, f"{count} models", len(scored))
    return given, scored, score


@check("never trains on the held-out fold", 1)
@in_any_form
def held_out(module: ModuleType, form: Callable) -> None:
    given, folds, _ = watch(module, form, 12, 3)
    for fold in folds:
        if set(fold.trained) & set(fold.tested):
            actual = f"trained on {fold.trained}, tested on {fold.tested}"
            raise Mistake("the held-out fold is trained on.", given, "no example in both", actual)


@check("holds out every example once", 1, held_out)
@in_any_form
def coverage(module: ModuleType, form: Callable) -> None:
    for n, likely in (
        (12, "the folds overlap, or leave gaps."),
        (11, "the last rows are never held out when the folds do not divide n evenly."),
    ):
        given, folds, _ = watch(module, form, n, 3)
        tested = sorted(example for fold in folds for example in fold.tested)
        expect(f"{given}. Which are held out?", tested, range(1, n + 1), likely)


@check("trains on all the other folds", 1, held_out, coverage)
@in_any_form
def the_rest(module: ModuleType, form: Callable) -> None:
    given, folds, _ = watch(module, form, 12, 3)
    for fold in folds:
        rest = sorted(set(range(1, 13)) - set(fold.tested))
        likely = "the model is trained on one fold and tested on the rest, or misses a fold."
        expect(f"{given}, holding out {fold.tested}", sorted(fold.trained), rest, likely)


@check("keeps labels and params with the data", 1)
@in_any_form
def aligned(module: ModuleType, form: Callable) -> None:
    given, folds, _ = watch(module, form, 12, 3)
    for fold in folds:
        likely = "the labels are not selected in the same way as the data."
        parities = [example % 2 for example in fold.trained]
        expect(f"{given}. The labels of {fold.trained}?", fold.labels, parities, likely)
        if fold.params != PARAMS:
            raise Mistake("params is not passed to the trainer.", given, PARAMS, fold.params)


@check("returns the mean accuracy", 1, held_out, coverage, aligned)
@in_any_form
def mean(module: ModuleType, form: Callable) -> None:
    given, folds, score = watch(module, form, 12, 3)
    signs = {
        "the accuracies are added up, and never divided.": 3 * 7 / 12,
        "the error is returned, not the accuracy.": 5 / 12,
        "a percentage is returned, not a share.": 700 / 12,
        "only the last fold's accuracy is returned.": np.mean(~np.isin(folds[-1].tested, MISSED)),
    }
    likely = "the result is not the mean of the folds' accuracies."
    expect(f"{given}, with a predictor that misses {MISSED}", score, 7 / 12, likely, signs)

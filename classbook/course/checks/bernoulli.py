"""Checks of hw1's naive Bayes. Only predictions show, so each input flips under one mistake."""

from collections.abc import Callable
from types import ModuleType

import numpy as np
from sklearn.naive_bayes import BernoulliNB

from .core import Check, collector, expect, flat, forbidding, in_any_form, trying

CHECKS: list[Check] = []
check = collector(CHECKS, "naive_bayes")


def probe(
    module: ModuleType,
    form: Callable,
    classes: list[list[str]],
    queries: dict[str, int],
    likely: str,
    alpha: float = 1.0,
    repeats: int = 1,
) -> None:
    """Documents are written as bits: "101" holds the first and third of three words."""

    def matrix(documents: list[str]) -> object:
        return form(np.array([[int(bit) for bit in bits * repeats] for bits in documents]).T)

    labels = np.repeat(np.arange(len(classes)), [len(documents) for documents in classes])
    training = "; ".join(f"class {k}: {' '.join(documents)}" for k, documents in enumerate(classes))
    longer = f", each repeated {repeats} times" * (repeats > 1)
    given = f"alpha {alpha:g}, documents as bits{longer}. {training}. Predict {' '.join(queries)}"
    expected = list(queries.values())
    with trying(module, given, expected), forbidding(BernoulliNB):
        data = matrix([document for documents in classes for document in documents])
        model = module.naive_bayes_train(data, labels, {"alpha": alpha})
        actual = flat(module.naive_bayes_predict(matrix(list(queries)), model))
    expect(given, actual, expected, likely)


def separates(module: ModuleType, form: Callable) -> None:
    classes = [["10", "10", "10", "01"], ["01", "01", "01", "10"]]
    likely = "the class with the highest score is not returned, for each column of the data."
    probe(module, form, classes, {"10": 0, "01": 1}, likely)


@check("counts absent words as evidence", 1)
@in_any_form
def absence(module: ModuleType, form: Callable) -> None:
    separates(module, form)
    classes = [["111", "111", "111", "000"], ["100", "100", "010", "001"]]
    likely = "absent words are ignored. Each one adds log(1 - p) to the score."
    probe(module, form, classes, {"100": 1, "111": 0}, likely)


@check("uses the class prior", 1, absence)
@in_any_form
def prior(module: ModuleType, form: Callable) -> None:
    separates(module, form)
    classes = [["1", "1", "0"], ["1"] * 4 + ["0"] * 4]
    probe(module, form, classes, {"1": 1, "0": 1}, "the class prior is left out.")


UNEVEN = [["111111"], ["111100", "110011", "001111"]]


@check("smooths by alpha", 1, absence, prior)
@in_any_form
def smoothing(module: ModuleType, form: Callable) -> None:
    for alpha, label in ((0.01, 0), (100, 1)):
        probe(module, form, UNEVEN, {"111111": label}, 'params["alpha"] is not used.', alpha)


@check("adds 2 alpha to the denominator", 1, absence, prior, smoothing)
@in_any_form
def denominator(module: ModuleType, form: Callable) -> None:
    likely = "the denominator has alpha where it needs 2 alpha: a word is present or absent."
    probe(module, form, UNEVEN, {"111111": 1}, likely)
    likely = "the denominator has more than 2 alpha, perhaps d alpha."
    probe(module, form, UNEVEN, {"111111": 0}, likely, repeats=2)


@check("works in log space", 1, absence, smoothing)
@in_any_form
def log_space(module: ModuleType, form: Callable) -> None:
    classes = [["10", "10", "01"], ["01", "01", "10"]]
    likely = "probabilities are multiplied, and underflow to 0. Add their logs."
    probe(module, form, classes, {"10": 0, "01": 1}, likely, repeats=1000)

"""A tree as rules that a person can read, with one condition for each column on a path."""

from collections.abc import Callable
from functools import partial

import numpy as np

from classbook.classify.learners.tree import Test, Tree
from classbook.classify.metrics.measures import choose_classes
from classbook.classify.model import Model
from classbook.classify.results import Rule

MAX_RULES = 30
RARE = "(a rare value)"  # The model file does not spell such a value out.


def describe_rules(model: Model) -> list[Rule]:
    """Return the rules that cover the most training rows."""
    # If the model has a fit for unseen subjects or times, that tree is the one described.
    predictor = model.fallbacks[-1].predictor if model.fallbacks else model.predictor
    tree = predictor.learner
    assert isinstance(tree, Tree)
    rules: list[Rule] = []
    for leaf, path in tree.paths(MAX_RULES).items():
        counts = tree.tree["counts"][leaf]
        weights = counts * np.array(predictor.units or 1)
        p = predictor.from_learner(tree.leaf_probabilities(np.array([leaf])))
        k = choose_classes(p, model.thresholds)[0]
        rules.append(
            {
                "tests": _conditions(model, path),
                "class": model.classes[k],
                "rows": int(counts.sum()),
                "share": float(weights[k] / weights.sum()),
            }
        )
    return rules


def _conditions(model: Model, path: list[tuple[Test, bool]]) -> list[str]:
    conditions = []
    for name in dict.fromkeys(test.column for test, _ in path):
        passed = [test.value for test, holds in path if test.column == name and holds]
        failed = [test.value for test, holds in path if test.column == name and not holds]
        if model.schema.kinds[name] == "number":
            blanks = model.typical.blanks.get(name, 0) > 0
            conditions.append(
                _range(name, passed, failed, blanks, partial(model.schema.show, name))
            )
        elif model.schema.kinds[name] == "category":
            verb, values = ("is", passed) if passed else ("is not", failed)
            conditions.append(f"{name} {verb} {_quoted(values, 'or')}")
        else:
            conditions += [f"{name} has {_quoted(passed, 'and')}"] if passed else []
            conditions += [f"{name} has no {_quoted(failed, 'or')}"] if failed else []
    return conditions


def _range(name: str, passed: list, failed: list, blanks: bool, show: Callable) -> str:
    """Return one condition on a column of numbers, from the tests that it passed and failed.

    An edge stands for the test `x > edge`, which a blank fails. None stands for `x is blank`.
    """
    if None in passed:
        return f"{name} is blank"
    low = max(passed, default=None)
    high = min(set(failed) - {None}, default=None)
    if high is None:
        return f"{name} is not blank" if low is None else f"{name} > {show(low)}"
    if low is not None:
        return f"{show(low)} < {name} <= {show(high)}"
    return f"{name} <= {show(high)}" + (" or blank" if blanks and None not in failed else "")


def _quoted(values: list[str | None], conjunction: str) -> str:
    *others, last = [RARE if value is None else f'"{value}"' for value in values]
    return f"{', '.join(others)} {conjunction} {last}" if others else last

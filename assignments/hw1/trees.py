"""Checks of hw1's decision tree. Ties between words or between labels may go either way.

The student's model may have any form, so the tree is judged by its predictions alone. The
inputs are in `tree_cases.py`.

A check fails by raising a `Mistake`, whose first argument is the likely cause, or "" if none is
known. `require` judges each of some cases, and raises the Mistake of the smallest that fails.
Within `diagnosed`, a failure also sets off *probes*, each of which looks for one known mistake.
"""

import traceback
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

from cases import Causes, are_allowed, best_of, expect_labels, holds_on_all, require, winners
from checking import Mistake, Remark, show
from documents import (
    SMALL,
    Documents,
    arguments,
    changes_data,
    predictions,
    run_example,
    train_and_predict,
    with_script,
)
from forms import FORMS, Form
from probing import (
    Checks,
    Given,
    collector,
    diagnosed,
    matches,
    mistake_from,
    observation,
    raise_if_found,
    with_causes,
)
from session import remembered, resumed, session
from tree_cases import (
    Distinct,
    Stairs,
    TreeCase,
    TwoLeaves,
    conflicting_labels,
    distinct_documents,
    forced_documents,
    make_case,
    noisy_labels,
    one_split,
    pure_leaves,
    slight_gains,
    stairs,
)

CHECKS = Checks()
MAX_MIXED_CLASSES = 8  # A case with mixed leaves has 3 K^2 documents, which is slow beyond this.


def _judge(module: ModuleType, case: TreeCase, form: Form) -> None:
    expect_labels(case, predictions(module, case, form), case.right)


@remembered
def form_of(module: ModuleType, forms: Sequence[Form] = FORMS) -> Form:
    """Return the form of matrix, such as dense or sparse, that the module works best with."""
    small = [
        case for case in (*one_split()[:2], *pure_leaves(), *noisy_labels()) if case.size <= SMALL
    ]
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

    def ignores_labels(case: TreeCase) -> bool:
        return results(case) == results(replace(case, y=(case.y + 1) % case.K))

    def neither_label_nor_constant(depth: int) -> bool:
        X = np.repeat([[0, 0], [1, 1]], 3, axis=0)
        y = np.array([1, 2, 2, 0, 3, 3])
        predicted = set(results(make_case(Documents, X, y, X[2:4], depth, document_copies=3)))
        # The two leaves have the majorities 2 and 3.
        return not predicted <= {2, 3} and predicted != set(results(one_split()[0]))

    # The code's depth limit may be off by one either way.
    mixed = any(holds_on_all(neither_label_nor_constant, [depth]) for depth in (1, 0, 2))
    return mixed and holds_on_all(ignores_labels, one_split() + pure_leaves()[:4])


def _returns_an_index(module: ModuleType) -> Mistake | None:
    if not _has_index_leaves(module):
        return None
    failure = mistake_from(require, one_split(), partial(_judge, module, form=form_of(module)))
    return failure and with_causes(
        failure, "a leaf returns an index or a count, not the label itself."
    )


def _splits(module: ModuleType) -> list:
    """Return cases of one split, on which only the branches can be wrong.

    If leaves return an index, the case has both 0 and 1 in each leaf. An index into a leaf's labels
    then equals the label.
    """
    _, strong = slight_gains()
    return [strong] if _has_index_leaves(module) else one_split()


def _swapped(module: ModuleType, case: TreeCase) -> bool:
    """Say whether every query gets the other of the two labels."""
    return matches(_predicted(module, case), case.right.argmin(axis=1))


def _example(module: ModuleType, rng: np.random.Generator, depth: int) -> Given:
    X, y = forced_documents(rng, depth)
    with resumed():
        return run_example(module, make_case(Documents, X, y, X[:7], depth), form_of(module))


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

    weak, strong = slight_gains()
    if not holds_on_all(splits, [strong]):  # The tree may stop a level early.
        weak, strong = (replace(case, params={"max_depth": 2}) for case in slight_gains())
    if not holds_on_all(splits, [strong]) or not holds_on_all(
        lambda case: not splits(case), [weak]
    ):
        return None
    cause = "a split with a small gain is not made. A gain above 0 is worth it, however slight."
    return Mistake(cause, weak, [0, 1], _predicted(module, weak))


@check("splits on the word of highest gain", 1, "branches")
def best_word(module: ModuleType) -> None:
    def gini(case: TreeCase) -> bool:
        return case.by_gini is None or are_allowed(_predicted(module, case), case.by_gini)

    # On noisy labels, a wrong depth or leaf would show here as well as in its own check.
    is_otherwise_right = CHECKS.passes("depth_limit", module) and CHECKS.passes("majority", module)
    cases = pure_leaves() + (noisy_labels() if is_otherwise_right else [])
    causes = (
        {"the splits follow the Gini impurity, not the information gain.": gini}
        if is_otherwise_right
        else {}
    )
    changed = partial(changes_data, case=pure_leaves()[0], form=form_of(module))
    with diagnosed(module, _returns_an_index, _stops_at_a_threshold, changed):
        require(cases, partial(_judge, module, form=form_of(module)), causes)
        raise_if_found(_stops_at_a_threshold(module) or changed(module))


@check("stops at max_depth", 1, "branches")
def depth_limit(module: ModuleType) -> None:
    swapped = holds_on_all(partial(_swapped, module), _splits(module))

    def grows(extra: float, case: Stairs) -> bool:
        """Say whether the tree has the leaves of one that is `extra` levels deeper than asked.

        Each leaf has a label of its own, so the different predictions count the leaves.
        """
        depth = case.params["max_depth"]
        # If the branches are swapped, each query is inverted, so that it reaches the right leaf.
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
        small = [case for case in cases if case.K <= MAX_MIXED_CLASSES]
        cases = [case.mixed for case in small if case.leaves(case.params["max_depth"]) < case.K]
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
        require(distinct_documents(), judge)


@check("ends where no word divides the documents", 1, "branches")
def inseparable(module: ModuleType) -> Remark | None:
    def judge(case: Documents) -> None:
        actual = _predicted(module, case)
        if CHECKS.passes("majority", module):
            theirs = [case.y[(query == case.X).all(axis=1)] for query in case.queries]
            counts = np.array([np.bincount(y, minlength=case.K) for y in theirs])
            expect_labels(case, actual, winners(counts, 0))

    reasons = {
        case: _why_training_fails(module, case)
        for case in conflicting_labels()
        if CHECKS.passes("branches", module)
    }
    require([case for case in conflicting_labels() if not reasons.get(case)], judge)
    if reason := next(filter(None, reasons.values()), ""):
        return Remark(
            f"On identical documents with different labels, {reason}, and the code then fails. "
            "Algorithm 1 is silent on that, so it costs nothing. Making a leaf there mends it."
        )
    return None


def fails_on_twins(module: ModuleType) -> bool:
    """Say whether training crashes where no word divides the documents, which costs nothing."""
    with session():
        return any(_why_training_fails(module, case) for case in conflicting_labels())


@observation
def _what_was_empty(module: ModuleType, *given: Any) -> tuple[bool, bool]:
    """Say whether training raises with an empty array in a variable, and with no word in `data`."""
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


def _why_training_fails(module: ModuleType, case: Documents) -> str:
    """If training crashes on an empty array, say what was empty. Otherwise return ""."""
    form = form_of(module)
    if not mistake_from(predictions, module, case, form):
        return ""
    is_empty, is_wordless = _what_was_empty(module, *arguments(case, form))
    if not is_empty:
        return ""
    # A tree that removes the words that it has used may run out. With this many copies it cannot.
    wordy = replace(case, word_copies=case.params["max_depth"] + 1)
    if is_wordless or not mistake_from(predictions, module, wordy, form):
        return "the tree runs out of words"
    return "one branch is left empty"

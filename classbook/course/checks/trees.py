"""Checks of hw1's decision tree. No input has tied gains or counts where they would matter."""

from collections.abc import Callable
from types import ModuleType

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from .core import Check, collector, expect, flat, forbidding, in_any_form, trying

CHECKS: list[Check] = []
check = collector(CHECKS, "decision_tree")

# Each level peels off one more class: the second word first, then the third, then the first.
STAIRS = ["000"] * 4 + ["010"] * 3 + ["001"] * 2 + ["100"], [0] * 4 + [1] * 3 + [2] * 2 + [3]
QUERIES = ["000", "010", "001", "100"]
BY_DEPTH = [[0, 0, 0, 0], [0, 1, 0, 0], [0, 1, 2, 0], [0, 1, 2, 3]]


def probe(
    module: ModuleType,
    form: Callable,
    examples: tuple[list[str], list[int]],
    depth: int,
    queries: dict[str, int],
    likely: str,
    signs: dict | None = None,
    if_it_raises: str = "",
) -> None:
    """Documents are written as bits: "101" holds the first and third of three words."""
    documents, labels = examples
    train, test = (form(np.array([list(map(int, d)) for d in ds]).T) for ds in (documents, queries))
    given = (
        f"max_depth {depth}, documents as bits {' '.join(documents)}, labels {labels}. "
        f"Predict {' '.join(queries)}"
    )
    expected = list(queries.values())
    with trying(module, given, expected, if_it_raises), forbidding(DecisionTreeClassifier):
        model = module.decision_tree_train(train, np.array(labels), {"max_depth": depth})
        actual = flat(module.decision_tree_predict(test, model))
    expect(given, actual, expected, likely, signs)


@check("sends documents down the right branch", 1)
@in_any_form
def branches(module: ModuleType, form: Callable) -> None:
    signs = {"the branches for present and absent words are swapped.": [1, 0]}
    likely = "the tree does not split on the one word that there is."
    probe(module, form, (["0", "0", "1"], [0, 0, 1]), 3, {"0": 0, "1": 1}, likely, signs)


@check("splits on the word of highest gain", 1, branches)
@in_any_form
def best_word(module: ModuleType, form: Callable) -> None:
    examples = ["000", "100", "001", "010", "011", "111"], [0, 0, 0, 1, 1, 1]
    likely = "the split is not on the word of highest gain."
    probe(module, form, examples, 2, {"101": 0, "110": 1}, likely)
    likely = "the gains are not computed again from each node's own documents."
    probe(module, form, STAIRS, 6, dict(zip(QUERIES, BY_DEPTH[3], strict=True)), likely)


@check("stops at max_depth", 1, branches, best_word)
@in_any_form
def depth_limit(module: ModuleType, form: Callable) -> None:
    for depth in (1, 2, 0):
        signs = {
            "the depth is off by one: the tree grows a level too many.": BY_DEPTH[depth + 1],
            "the depth is off by one: the tree stops a level early.": BY_DEPTH[max(depth - 1, 0)],
            "the depth limit is ignored.": BY_DEPTH[3],
        }
        queries = dict(zip(QUERIES, BY_DEPTH[depth], strict=True))
        likely = "a leaf at the depth limit does not predict its commonest label."
        probe(module, form, STAIRS, depth, queries, likely, signs)


@check("predicts a leaf's commonest label", 1, branches, depth_limit)
@in_any_form
def majority(module: ModuleType, form: Callable) -> None:
    examples = ["0"] * 4 + ["1"] * 4, [0, 1, 1, 2, 0, 2, 2, 1]
    probe(
        module, form, examples, 1, {"0": 1, "1": 2}, "a leaf does not predict its commonest label."
    )


@check("ends where no word divides the documents", 1, branches, majority)
@in_any_form
def inseparable(module: ModuleType, form: Callable) -> None:
    examples = ["10", "10", "10", "01", "01"], [0, 1, 1, 0, 0]
    likely = "a split leaves one side empty. Make a leaf when no word divides the documents."
    probe(module, form, examples, 4, {"10": 1, "01": 0}, likely, if_it_raises=likely)

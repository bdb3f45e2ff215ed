"""From a fitted estimator to steps, through its public attributes only.

Estimators are known by the name of their class, so the records that a migration reads from
old files are exported as the estimators themselves are.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from classbook.search.arrays import steps
from classbook.search.arrays.steps import Chain, Linear, Softmax, Step
from classbook.search.arrays.trees import LEAF, Trees, join_trees, linked_tree

Estimator: TypeAlias = Any  # This stands for a fitted estimator of any class.
Exporters: TypeAlias = dict[str, Callable[[Estimator], list[Step]]]

# This is the floor that `class_scores` uses. Each file records the one that it was made with.
FLOOR = 1e-3
SIGNS = np.array([[-1.0, 1.0]])  # With two classes, a model gives only the second one's margin.


def export(model: Estimator, K: int, others: Exporters | None = None) -> Step:
    """Return the steps that give `class_scores(model, X, K)`.

    An estimator of our own may offer `as_steps()` in place of an entry in `EXPORTERS`.
    """
    if hasattr(model, "step_"):
        return model.step_
    exporters = EXPORTERS | (others or {})
    parts = [part for _, part in model.steps] if hasattr(model, "steps") else [model]
    chain: list[Step] = []
    for part in parts:
        own = getattr(part, "as_steps", None)
        chain += own() if own else exporters[type(part).__name__](part)
    return Chain([*chain, steps.AllClasses(np.asarray(parts[-1].classes_), int(K))])


def predicting_cost(model: Estimator, K: int) -> float:
    """Return the multiplications that a row takes, or 0 for a model of a family that is unknown."""
    try:
        return export(model, K).cost()
    except (KeyError, AttributeError):
        return 0.0


def weighted_sum(parts: list[tuple[Step, float]]) -> Step:
    """Return one step for the sum, with all the trees in one set so that they descend together."""
    trees = [step.times(weight) for step, weight in parts if isinstance(step, Trees)]
    others = [(step, weight) for step, weight in parts if not isinstance(step, Trees)]
    terms: list[Step] = [Chain([step, steps.Scale(np.array([weight]))]) for step, weight in others]
    terms += [join_trees(trees)] if trees else []
    return terms[0] if len(terms) == 1 else steps.Sum(terms)


def log_softmax() -> list[Step]:
    """Return the steps from scores to log probabilities."""
    return [Softmax(), steps.Log(FLOOR)]


def margins(weights: np.ndarray, bias: np.ndarray | float, spread: float = 1.0) -> list[Step]:
    """Return a linear score per class. A single margin m becomes spread * (-m, m)."""
    linear = Linear(weights, bias)
    return [linear] if weights.shape[1] > 1 else [linear, Linear(spread * SIGNS)]


def logits(weights: np.ndarray, bias: np.ndarray) -> list[Step]:
    """Return the steps of a logistic regression, whose weights are d x K or d x 1."""
    # The softmax of (-m/2, m/2) is the logistic of m.
    return margins(weights, bias, 0.5) + log_softmax()


def tree_of(model: Estimator, values: np.ndarray) -> Trees:
    """Return one of scikit-learn's trees, with these `values` at its nodes.

    scikit-learn rounds a value to 32 bits before it compares. That is the same as comparing with
    the point at which rounding first passes the threshold.
    """
    tree = model.tree_
    with np.errstate(over="ignore"):
        # `low` is the largest 32-bit number that goes left. `turn` is the largest 64-bit number
        # that rounds to it, which lies about halfway to the next 32-bit one.
        low = tree.threshold.astype(np.float32)
        low = np.where(low > tree.threshold, np.nextafter(low, np.float32(-np.inf)), low)
        turn = (low.astype(float) + np.nextafter(low, np.float32(np.inf))) / 2
        turn = np.where(turn.astype(np.float32) > low, np.nextafter(turn, -np.inf), turn)
    column = np.where(tree.children_left < 0, LEAF, tree.feature)
    children = tree.children_left, tree.children_right
    return linked_tree(column, turn, tree.missing_go_to_left, *children, values)


def view_steps(view: Estimator) -> list[Step]:
    """Return the steps of a fitted `Rescale`."""
    chain: list[Step] = [steps.Fill(view.mean_)]
    if view.quantiles_ is not None:
        counted = [np.unique(column, return_counts=True) for column in view.quantiles_]
        middle_ranks = [ties.cumsum() - ties / 2 for _, ties in counted]
        chain.append(steps.Interpolate.through([knots for knots, _ in counted], middle_ranks))
    chain.append(steps.Scale(view.scale_, view.center_))
    return chain if view.rotation_ is None else [*chain, Linear(view.rotation_)]


def _network(model: Estimator) -> list[Step]:
    *hidden, last = zip(model.coefs_, model.intercepts_, strict=True)
    relu = steps.Clip(0.0, None)
    return [step for layer in hidden for step in (Linear(*layer), relu)] + logits(*last)


def _gaussians(model: Estimator) -> list[Step]:
    pairs = zip(model.rotations_, model.scalings_, strict=True)
    whiteners = np.array([axes / np.sqrt(variances) for axes, variances in pairs])
    # But for a constant, log p(x, class) = log prior - (log determinant + distance²) / 2.
    bias = np.log(model.priors_) - np.log(model.scalings_).sum(axis=1) / 2
    halves = steps.Scale(np.full(len(bias), -0.5), centre=2 * bias)
    return [steps.Mahalanobis(model.means_, whiteners), halves, *log_softmax()]


def _forest(model: Estimator) -> list[Step]:
    """Only the columns that it cuts on are made dense."""
    trees = join_trees([tree_of(tree, tree.tree_.value[:, 0]) for tree in model.estimators_])
    used, column = np.unique(np.r_[LEAF, trees.column], return_inverse=True)
    mean = replace(trees, column=column[1:] - 1, weights=trees.weights / len(trees.roots))
    return [steps.Select(used[1:]), mean, steps.Log(FLOOR)]


def kernel_steps(model: Estimator, by_class: Callable[[int], Step]) -> list[Step]:
    """Return the steps of a `KernelMachine`. `by_class(K)` turns pairs' margins into scores."""
    if model.C is None:
        return [steps.Kernel(model.kernel, model.rate_, model.rows_), Linear(model.coef_)]
    svm = model.svm_
    K = len(model.classes_)
    kernel = steps.Kernel(model.kernel, model.rate_, model.rows_[svm.support_])
    if K == 2:
        return [kernel, *margins(svm.dual_coef_.T, svm.intercept_)]
    # A support vector has a coefficient against each of the K - 1 classes other than its own.
    own = np.repeat(np.arange(K), svm.n_support_)
    pairs = [
        np.where(own == a, svm.dual_coef_[b - 1], 0) + np.where(own == b, svm.dual_coef_[a], 0)
        for a, b in zip(*np.triu_indices(K, 1), strict=True)
    ]
    weights = sparse.csr_array(np.transpose(pairs))
    return [kernel, Linear(weights, svm.intercept_), by_class(K)]


EXPORTERS: Exporters = {
    "ExtraTreesClassifier": _forest,
    "LogisticRegression": lambda model: logits(model.coef_.T, model.intercept_),
    "MLPClassifier": _network,
    "QuadraticDiscriminantAnalysis": _gaussians,
    "Rescale": view_steps,
}

"""Turning the models of a search in model format 1 into today's steps.

Format 1 stored scikit-learn's own objects. `records.py` reads each as a plain record that has the
object's class name and attributes. Each function here takes one such record, and returns the
array operations (`search/arrays/steps.py`) that predict as that object did.
"""

from typing import Any

import numpy as np

from classbook.classify.migrations.records import read_records
from classbook.classify.migrations.steps import (
    Blend,
    Constant,
    LogCounts,
    PairVotes,
    StoredSearch,
    UnitRows,
)
from classbook.search.arrays import steps
from classbook.search.arrays.export import (
    FLOOR,
    SIGNS,
    Exporters,
    export,
    kernel_steps,
    log_softmax,
    margins,
    tree_of,
)
from classbook.search.arrays.steps import Chain, Linear, Select, SideBySide, Step
from classbook.search.arrays.trees import LEAF, join_trees, linked_tree

Z_LIMIT = 1e6  # The booster clipped its z-scores here.


def migrate_search(content: bytes) -> StoredSearch:
    """Return the search that a file of format 1 stored as scikit-learn's objects."""
    search = read_records(content)
    if type(search).__name__ != "BestClassifier":
        raise ValueError("it holds no BestClassifier")
    models, inverse_temperatures, weights = zip(*search.members_, strict=True)
    n_classes = len(search.classes_)
    biases = np.zeros((len(models), n_classes))  # A blend of format 1 had none.
    return StoredSearch(
        members=[export(model, n_classes, RETIRED) for model in models],
        blend=Blend(np.array(inverse_temperatures), biases, np.array(weights)),
        leaderboard_=search.leaderboard_,
        expected_accuracy_=search.expected_accuracy_,
        expected_interval_=search.expected_interval_,
    )


def _nystroem(features: Any) -> list[Step]:
    kernel = steps.Kernel("RBF", features.gamma, features.components_)
    return [kernel, Linear(features.normalization_.T)]


def _gradient_booster(booster: Any) -> list[Step]:
    """Return the sum of its trees. A round holds a tree per class, or one tree for two classes."""
    baseline = booster._baseline_prediction.ravel()
    # Each row spreads one tree's value over the classes' scores. With two classes, the softmax of
    # (-m / 2, m / 2) is the logistic function of the margin m.
    to_scores = np.eye(len(baseline)) if len(baseline) > 1 else SIGNS / 2
    trees = []
    for predictors in booster._predictors:
        for predictor, own_row in zip(predictors, to_scores, strict=True):
            nodes = predictor.nodes
            column = np.where(nodes["is_leaf"], LEAF, nodes["feature_idx"].astype(int))
            split_rule = column, nodes["num_threshold"], nodes["missing_go_to_left"]
            values = np.outer(nodes["value"], own_row)
            trees.append(linked_tree(*split_rule, nodes["left"], nodes["right"], values))
    start = Constant(baseline @ to_scores)
    return [steps.Sum([start, join_trees(trees)]), *log_softmax()]


def _oblique_booster(booster: Any) -> list[Step]:
    """Return the votes of its trees, which read ranks and discriminants of z-scores."""
    if not booster.estimators_:
        return [Constant(booster.class_prior_), steps.Log(FLOOR)]
    encoder = booster.encoder_
    d = booster.n_features_in_
    K = len(booster.classes_)
    ranks = steps.Interpolate.through(encoder.values, [np.arange(len(v)) for v in encoder.values])
    z_scores = [
        steps.Fill(encoder.mean),
        steps.Scale(1 / encoder.scale, encoder.mean),
        steps.Clip(-Z_LIMIT, Z_LIMIT),
    ]
    # Every voter gets 2d columns: first the d ranks, and then the d z-scores.
    voters: list[Step] = []
    for tree, beta in zip(booster.estimators_, booster.estimator_weights_, strict=True):
        choices = tree.classes_[tree.tree_.value[:, 0].argmax(axis=1)]
        votes = choices[:, None] == np.arange(K)
        discriminants = _discriminants(tree.discriminants_, first_z_score=d)
        inputs = SideBySide([Select(np.arange(d)), discriminants])
        weighted_votes = tree_of(tree, votes).times(booster.sharpness_ * beta)
        voters.append(Chain([inputs, weighted_votes]))
    return [SideBySide([ranks, Chain(z_scores)]), steps.Sum(voters), *log_softmax()]


def _discriminants(stored: Any, first_z_score: int) -> Chain:
    """Return the step that gives one tree's extra features, from the z-scores.

    Each discriminant compares two classes, a and b. `centres` has all the a's, and then the b's.
    The features are each pair's linear direction, both distances, and their difference.
    """
    distances = steps.Mahalanobis(stored.centres, stored.whiteners.transpose(0, 2, 1))
    # Multiplying by the left or the right half of an identity matrix picks the a's or the b's.
    pick_a, pick_b = np.hsplit(np.eye(len(stored.centres)), 2)
    quadratic = Chain([distances, Linear(np.c_[pick_a, pick_b, pick_a - pick_b])])
    features = SideBySide([Linear(stored.directions.T), quadratic])
    return Chain([Select(first_z_score + stored.columns), features])


def _log_counts(transformer: Any) -> list[Step]:
    if transformer.func.__name__ != "log1p":
        raise ValueError("it transforms its counts by an unknown function")
    return [LogCounts()]


def _linear_machine(model: Any) -> list[Step]:
    return margins(np.atleast_2d(model.coef_).T, model.intercept_)


def _naive_bayes(model: Any, bias: np.ndarray | float) -> list[Step]:
    return [Linear(model.feature_log_prob_.T, bias), *log_softmax()]


# Format 1 held these classes, and no model file does today.
RETIRED: Exporters = {
    "BoostedDT": _oblique_booster,  # In format 1, the oblique booster had this name.
    "ComplementNB": lambda model: _naive_bayes(model, 0.0),
    "DenseSelection": lambda model: [Select(model.kept_)],
    "DummyClassifier": lambda model: [Constant(model.class_prior_), steps.Log(FLOOR)],
    "FunctionTransformer": _log_counts,
    "HistGradientBoostingClassifier": _gradient_booster,
    "KernelMachine": lambda model: kernel_steps(model, PairVotes),
    "LinearSVC": _linear_machine,
    "MaxAbsScaler": lambda model: [steps.Scale(1 / model.scale_)],
    "MultinomialNB": lambda model: _naive_bayes(model, model.class_log_prior_),
    "Nystroem": _nystroem,
    "RidgeClassifier": _linear_machine,
    "TfidfTransformer": lambda model: [steps.Scale(model.idf_), UnitRows()],
}

"""From the records of a format-1 search to steps."""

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
    K = len(search.classes_)
    return StoredSearch(
        members=[export(model, K, RETIRED) for model in models],
        blend=Blend(np.array(inverse_temperatures), np.zeros((len(models), K)), np.array(weights)),
        leaderboard_=search.leaderboard_,
        expected_accuracy_=search.expected_accuracy_,
        expected_interval_=search.expected_interval_,
    )


def _nystroem(features: Any) -> list[Step]:
    kernel = steps.Kernel("RBF", features.gamma, features.components_)
    return [kernel, Linear(features.normalization_.T)]


def _gradient_booster(booster: Any) -> list[Step]:
    """Each round holds a tree per class, or a single tree if there are two classes."""
    baseline = booster._baseline_prediction.ravel()
    # Each row spreads one tree's value over the classes' scores. With two classes, the softmax of
    # (-m / 2, m / 2) is the logistic function of the margin m.
    shares = np.eye(len(baseline)) if len(baseline) > 1 else SIGNS / 2
    trees = []
    for predictors in booster._predictors:
        for predictor, share in zip(predictors, shares, strict=True):
            nodes = predictor.nodes
            column = np.where(nodes["is_leaf"], LEAF, nodes["feature_idx"].astype(int))
            test = column, nodes["num_threshold"], nodes["missing_go_to_left"]
            values = np.outer(nodes["value"], share)
            trees.append(linked_tree(*test, nodes["left"], nodes["right"], values))
    start = Constant(baseline @ shares)
    return [steps.Sum([start, join_trees(trees)]), *log_softmax()]


def _oblique_booster(booster: Any) -> list[Step]:
    """Its trees read the columns' ranks, and discriminants of the columns' z-scores."""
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
    voters: list[Step] = []
    for tree, beta in zip(booster.estimators_, booster.estimator_weights_, strict=True):
        choices = tree.classes_[tree.tree_.value[:, 0].argmax(axis=1)]
        votes = choices[:, None] == np.arange(K)
        inputs = SideBySide([Select(np.arange(d)), _discriminants(tree.discriminants_, d)])
        voters.append(Chain([inputs, tree_of(tree, votes).times(booster.sharpness_ * beta)]))
    return [SideBySide([ranks, Chain(z_scores)]), steps.Sum(voters), *log_softmax()]


def _discriminants(stored: Any, first_z_score: int) -> Chain:
    """Return the step that gives one tree's extra features, from the z-scores.

    Each discriminant compares two classes, a and b. `centres` has all the a's, and then the b's.
    The features are each pair's linear direction, both distances, and their difference.
    """
    distances = steps.Mahalanobis(stored.centres, stored.whiteners.transpose(0, 2, 1))
    to_a, to_b = np.hsplit(np.eye(len(stored.centres)), 2)
    quadratic = Chain([distances, Linear(np.c_[to_a, to_b, to_a - to_b])])
    features = SideBySide([Linear(stored.directions.T), quadratic])
    return Chain([Select(first_z_score + stored.columns), features])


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
    "FunctionTransformer": lambda model: [{"log1p": LogCounts()}[model.func.__name__]],
    "HistGradientBoostingClassifier": _gradient_booster,
    "KernelMachine": lambda model: kernel_steps(model, PairVotes),
    "LinearSVC": _linear_machine,
    "MaxAbsScaler": lambda model: [steps.Scale(1 / model.scale_)],
    "MultinomialNB": lambda model: _naive_bayes(model, model.class_log_prior_),
    "Nystroem": _nystroem,
    "RidgeClassifier": _linear_machine,
    "TfidfTransformer": lambda model: [steps.Scale(model.idf_), UnitRows()],
}

"""What holds for all the estimators, and for the six flat modules as files."""

import ast
import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import parametrize_with_checks

from classbook import BestClassifier, BoostedDT, FastBoostedDT, NaiveBayes, OnlineNaiveBayes
from classbook.resources import module_file

ESTIMATORS = [BestClassifier, BoostedDT, FastBoostedDT, NaiveBayes, OnlineNaiveBayes]
HW3 = {"boostedDT", "naiveBayes", "bestClassifier"}
HW1 = {"decision_tree", "naive_bayes", "crossval"}


def exceptions(estimator):
    if type(estimator) is BoostedDT:
        reason = (
            "trees are randomised, and a repeated row changes the draws where a weight does not"
        )
        return {"check_sample_weight_equivalence_on_dense_data": reason}
    if isinstance(estimator, OnlineNaiveBayes):
        checks = "check_fit_idempotent", "check_supervised_y_2d"
        return dict.fromkeys(checks, "hw3 requires that fit adds to the model")
    return {}


# The search's full pool would take minutes over these checks; test_search.py covers it.
@parametrize_with_checks(
    [
        BestClassifier(n_jobs=1, builtin=False, candidates={"linear": LogisticRegression()}),
        BoostedDT(10),
        FastBoostedDT(10),
        NaiveBayes(),
        OnlineNaiveBayes(),
    ],
    expected_failed_checks=exceptions,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_one_class_gets_probability_1(estimator):
    model = estimator().fit([[1], [2], [3]], ["only"] * 3)
    assert (model.predict([[9]]), model.predict_proba([[9]])) == (["only"], [[1]])


@pytest.mark.filterwarnings("ignore:A column-vector")
@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("labels", [[True, False], ["01", "1"]])
def test_labels_in_a_column_come_back_as_they_went_in(estimator, labels):
    model = estimator().fit(np.tile(np.eye(2), (5, 1)), np.array(labels * 5)[:, None])
    predicted = pickle.loads(pickle.dumps(model)).predict(np.eye(2)).tolist()
    assert (predicted, type(predicted[0])) == (labels, type(labels[0]))


@pytest.mark.parametrize("name", sorted(HW3 | HW1))
def test_a_flat_module_imports_only_what_a_student_has(name):
    nodes = list(ast.walk(ast.parse(module_file(name).read_text())))
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    imported |= {alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names}
    allowed = {"numpy", "scipy", "sklearn", "joblib", "threadpoolctl", *sys.stdlib_module_names}
    assert {module.split(".")[0] for module in imported} <= allowed | (HW3 if name in HW3 else HW1)


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("from classbook.cli import build_parser; build_parser().format_help()", "numpy"),
        (f"import {', '.join(HW3 | HW1)}", "numba"),
    ],
)
def test_heavy_libraries_load_only_when_needed(code, unwanted):
    modules = subprocess.check_output(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    )
    assert unwanted.encode() not in modules.split()

"""What holds for all the estimators, and for the six flat modules as files."""

import ast
import pickle
import re
import subprocess
import sys

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from classbook.resources import PACKAGE, module_file

FLAT = ["boostedDT", "naiveBayes", "bestClassifier", "decision_tree", "naive_bayes", "crossval"]
HALF_A_ROW = {
    "check_sample_weight_equivalence_on_dense_data": (
        "a perfect tree counts as half a row wrong, and a repeated row changes what half a row is"
    )
}
ADDS_TO_THE_MODEL = dict.fromkeys(
    ["check_fit_idempotent", "check_supervised_y_2d"], "hw3 requires that fit adds to the model"
)


def check_labels(estimator):
    model = estimator().fit([[1], [2], [3]], ["only"] * 3)
    assert (model.predict([[9]]), model.predict_proba([[9]])) == (["only"], [[1]])
    for labels in ([True, False], ["01", "1"]):
        model = estimator().fit(np.tile(np.eye(2), (5, 1)), np.array(labels * 5)[:, None])
        predicted = pickle.loads(pickle.dumps(model)).predict(np.eye(2)).tolist()
        assert (predicted, type(predicted[0])) == (labels, type(labels[0]))


@pytest.mark.filterwarnings("ignore")
class TestScikitLearnsChecksAndLabels:
    def test_boosters(self, booster):
        check_estimator(booster(10), expected_failed_checks=HALF_A_ROW)
        check_labels(booster)

    def test_batch_naive_bayes(self, batch):
        check_estimator(batch())
        check_labels(batch)

    def test_online_naive_bayes(self, online):
        check_estimator(online(), expected_failed_checks=ADDS_TO_THE_MODEL)
        check_labels(online)

    def test_searches_with_their_built_in_candidates(self, searcher, monkeypatch, small_forests):
        # These checks fit some seventy times. So each fit gets two folds, and a third of the
        # candidates: which third follows from the shape of its data.
        def a_third(self, X, whole=searcher.builtin_candidates):
            return dict(list(whole(self, X).items())[sum(X.shape) % 3 :: 3])

        home = searcher.__module__.replace("search.best", "search.folds")
        monkeypatch.setattr(f"{home}.FOLDS", 2)
        monkeypatch.setattr(searcher, "builtin_candidates", a_third)
        check_estimator(searcher(n_jobs=1))
        check_labels(lambda: searcher(n_jobs=1))


def imported_names(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            parent = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (parent + alias.name for alias in node.names)


@pytest.mark.parametrize("name", FLAT)
def test_a_flat_module_imports_only_what_a_student_has(name):
    allowed = {"numpy", "scipy", "sklearn", "joblib", "threadpoolctl", *sys.stdlib_module_names}
    imported = set(imported_names(module_file(name)))
    assert {path.split(".")[0] for path in imported} <= allowed
    assert not imported & {"typing.Any", "typing.Self"}  # the autograder's Python has no Self


def test_no_private_name_of_scikit_learn_is_imported():
    sources = [*map(module_file, FLAT), *PACKAGE.rglob("*.py")]
    names = {name for path in sources for name in imported_names(path)}
    assert not [name for name in names if re.match(r"sklearn.*\._(?!_)", name)]


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("from classbook.cli import build_parser; build_parser().format_help()", "numpy"),
        ("; ".join(f"import {name}" for name in FLAT), "classbook"),
    ],
)
def test_libraries_load_only_when_needed(code, unwanted):
    modules = subprocess.check_output(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    )
    assert unwanted.encode() not in modules.split()


@pytest.mark.parametrize("name", FLAT)
def test_a_flat_module_never_names_the_package(name):
    assert "classbook" not in module_file(name).read_text("utf-8")

import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn.datasets import load_iris, load_wine
from sklearn.dummy import DummyClassifier
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from classbook import BestClassifier
from classbook.search import best, candidates, race
from classbook.search.estimates import wilson_interval
from classbook.search.folds import group_copies
from classbook.search.kernels import KernelMachine


def notes(search):
    return {row["name"]: row["note"] for row in search.leaderboard_}


def test_it_is_accurate_with_missing_values_and_says_so():
    X, y = load_wine(return_X_y=True)
    X[np.random.default_rng(0).random(X.shape) < 0.1] = np.nan
    search = BestClassifier().fit(X[::2], y[::2])
    low, high = search.expected_interval_
    assert search.score(X[1::2], y[1::2]) > 0.9
    assert 0.75 < low <= search.expected_accuracy_ <= high <= 1
    assert not [note for note in notes(search).values() if note.startswith("failed")]


@pytest.mark.parametrize("y", ["aaabbb", "aaaaabbbbbc"])
def test_it_runs_on_a_handful_of_rows(y):
    X = np.array([[ord(label), i] for i, label in enumerate(y)])
    probabilities = BestClassifier().fit(X, list(y)).predict_proba(X)
    assert probabilities.shape == (len(y), len(set(y)))
    assert_allclose(probabilities.sum(axis=1), 1)


@pytest.mark.parametrize(("rows", "copies"), [(200, 1), (50, 4)])
def test_noise_is_expected_to_score_one_half(rows, copies):
    estimates = []
    for rng in map(np.random.default_rng, range(4)):
        X, y = rng.normal(size=(rows, 5)), rng.integers(2, size=rows)
        search = BestClassifier().fit(np.tile(X, (copies, 1)), np.tile(y, copies))
        estimates.append(search.expected_accuracy_)
    assert np.mean(estimates) == pytest.approx(0.5, abs=0.06)


def test_the_luckiest_of_many_guessers_is_not_believed():
    rng = np.random.default_rng(0)
    guessers = {f"{k} nearest": KNeighborsClassifier(k, p=1 + k % 2) for k in range(1, 41)}
    gaps = []
    for _ in range(4):
        search = BestClassifier(n_jobs=1, candidates=guessers, builtin=False)
        search.fit(rng.normal(size=(90, 20)), np.arange(90) % 2)
        gaps.append(search.leaderboard_[0]["accuracy"] - search.expected_accuracy_)
    assert np.mean(gaps) > 0.02


def test_chance_repeats_of_few_categories_are_not_copies():
    rng = np.random.default_rng(0)
    y = np.arange(200) % 2
    assert len(set(group_copies(rng.integers(2, size=(200, 3)).astype(float), y))) == 200
    assert len(set(group_copies(np.tile(rng.integers(9, size=(50, 6)), (4, 1)) * 1.0, y))) == 50


@pytest.mark.parametrize(
    ("rows", "y"), [([[0.5], [9.5]], "ab"), ([[0.5, 0.5], [0.5, 2], [2, 0.5], [2, 2]], "abba")]
)
def test_a_few_rows_repeated_many_times_are_learned(rows, y):
    search = BestClassifier(n_jobs=1).fit(rows * 9, list(y) * 9)
    assert "".join(search.predict(rows)) == y


def test_own_candidates_join_and_a_failure_is_explained():
    own = {"mine": KNeighborsClassifier(), "broken": KNeighborsClassifier(10_000)}
    search = BestClassifier(candidates=own, builtin=False).fit(*load_iris(return_X_y=True))
    assert search.leaderboard_[0]["name"] == "mine"
    assert "n_neighbors" in notes(search)["broken"]


def test_the_same_seed_gives_the_same_model_on_any_number_of_workers():
    X, y = load_iris(return_X_y=True)
    state = np.random.get_state()
    one, two = (BestClassifier(n_jobs=n).fit(X[::2], y[::2]) for n in (1, 2))
    assert_array_equal(one.predict_proba(X), two.predict_proba(X))
    assert one.leaderboard_ == two.leaderboard_
    np.testing.assert_equal(np.random.get_state(), state)


def test_sparse_text_is_never_made_dense(monkeypatch):
    rng, y = np.random.default_rng(0), np.arange(90) % 3
    X = sparse.hstack([sparse.csr_array(np.eye(3)[y]), sparse.random(90, 20_000, 0.0003, rng=rng)])
    for kind in (sparse.csr_array, sparse.csr_matrix, sparse.csc_matrix):
        real = kind.toarray
        monkeypatch.setattr(
            kind,
            "toarray",
            lambda m, *a, f=real, **k: f(m, *a, **k) if m.shape[1] < 1000 else 1 / 0,
        )
    search = BestClassifier(n_jobs=1).fit(X, y)
    assert search.score(X, y) == 1
    assert not any(notes(search).values())


def test_quadratic_candidates_step_aside(monkeypatch):
    monkeypatch.setattr(candidates, "KERNEL_ROWS", 50)
    names = notes(BestClassifier(n_jobs=1).fit(*load_iris(return_X_y=True)))
    assert not [name for name in names if "SVM" in name or "kernel" in name]


def test_a_time_limit_is_kept_on_a_simulated_clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    for module in (best, race):
        monkeypatch.setattr(module, "time", SimpleNamespace(time=lambda: clock.now))

    class Slow(LogisticRegression):
        def fit(self, X, y):
            clock.now += 0.001 * self.C * len(y)
            return super().fit(X, y)

    own = {f"cost {cost}": Slow(C=cost) for cost in (1, 2, 30)}
    X, y = load_iris(return_X_y=True)
    X, y = np.tile(X, (4, 1)) + np.random.default_rng(0).normal(0, 0.1, (600, 4)), np.tile(y, 4)
    search = BestClassifier(n_jobs=1, time_limit=30, candidates=own, builtin=False).fit(X, y)
    assert clock.now <= 30
    assert "time limit" in notes(search)["cost 30"]
    assert search.score(X, y) > 0.9


def test_with_no_working_candidate_it_predicts_the_majority():
    search = BestClassifier(candidates={"bad": DummyClassifier(strategy="?")}, builtin=False)
    assert search.fit(np.c_[:9], [0] * 6 + [1] * 3).predict([[8]]) == [0]


def test_kernel_machines_match_scikit_learn():
    X, y = load_iris(return_X_y=True)
    svm, ridge = KernelMachine(C=3).fit(X, y), KernelMachine().fit(X, y)
    peer = KernelRidge(0.05, kernel="rbf", gamma=ridge.rate_).fit(X, np.eye(3)[y] - 1 / 3)
    assert_allclose(ridge.decision_function(X), peer.predict(X), atol=1e-3)
    peer = SVC(C=3, gamma=svm.rate_).fit(X, y)
    assert_allclose(svm.decision_function(X), peer.decision_function(X), atol=1e-2)


def test_the_wilson_interval_matches_scipy():
    for right, n in itertools.product((0, 7, 20), (20, 500)):
        expected = stats.binomtest(right, n).proportion_ci(method="wilson")
        assert_allclose(wilson_interval(right / n, n), expected, atol=1e-12)

"""What both searches must do."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_iris, load_wine
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import bestClassifier
from bestClassifier import BestClassifier


def notes(search):
    return {row["name"]: row["note"] for row in search.leaderboard_}


def test_it_is_accurate_with_missing_values_and_says_so(searcher):
    X, y = load_wine(return_X_y=True)
    X[np.random.default_rng(0).random(X.shape) < 0.1] = np.nan
    search = searcher(n_jobs=1).fit(X[::2], y[::2])
    low, high = search.expected_interval_
    assert search.score(X[1::2], y[1::2]) > 0.9
    assert 0.75 < low <= search.expected_accuracy_ <= high <= 1
    assert sum(weight for _, _, weight in search.members_) == pytest.approx(1)
    for row in search.leaderboard_:
        assert set(row) == {"name", "accuracy", "interval", "weight", "folds", "note"}
        assert not row["note"].startswith("failed")


@pytest.mark.parametrize("y", ["a", "ab", "aaabbb", "aaaaabbbbbc"])
def test_it_runs_on_a_handful_of_rows(searcher, small_forests, y):
    X = np.array([[ord(label), i] for i, label in enumerate(y)])
    probabilities = searcher(n_jobs=1).fit(X, list(y)).predict_proba(X)
    assert probabilities.shape == (len(y), len(set(y)))
    assert_allclose(probabilities.sum(axis=1), 1)


@pytest.mark.parametrize(("rows", "copies", "columns"), [(200, 1, 5), (50, 4, 5), (50, 4, 1)])
def test_noise_is_expected_to_score_one_half(searcher, rows, copies, columns):
    memorisers = {"nearest": KNeighborsClassifier(1), "linear": LogisticRegression()}
    estimates = []
    for rng in map(np.random.default_rng, range(8)):
        X, y = rng.normal(size=(rows, columns)), rng.permutation(rows) % 2
        search = searcher(n_jobs=1, candidates=memorisers, builtin=False)
        estimates.append(search.fit(np.tile(X, (copies, 1)), np.tile(y, copies)).expected_accuracy_)
    assert np.mean(estimates) == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize("form", ["blanks", "sparse"])
def test_copies_with_blanks_or_in_a_sparse_matrix_share_a_fold(searcher, form):
    memoriser = {"forest": ExtraTreesClassifier(10)}
    estimates = []
    for rng in map(np.random.default_rng, range(4)):
        X = rng.normal(size=(50, 6))
        X[:, 0] = np.nan if form == "blanks" else 0
        X, y = np.tile(X, (4, 1)), np.tile(rng.permutation(50) % 2, 4)
        search = searcher(n_jobs=1, candidates=memoriser, builtin=False)
        estimates.append(
            search.fit(sparse.csr_array(X) if form == "sparse" else X, y).expected_accuracy_
        )
    assert np.mean(estimates) == pytest.approx(0.5, abs=0.1)


def test_words_are_selected_inside_the_folds(searcher):
    own = {"top words": make_pipeline(SelectKBest(k=20), BernoulliNB())}
    estimates = []
    for rng in map(np.random.default_rng, range(5)):
        X = sparse.csr_array(rng.random((40, 2000)) < 0.3)
        search = searcher(n_jobs=1, candidates=own, builtin=False).fit(X, np.arange(40) % 2)
        estimates.append(search.expected_accuracy_)
    assert np.mean(estimates) == pytest.approx(0.5, abs=0.1)


def test_the_luckiest_of_many_guessers_is_not_believed(searcher):
    rng = np.random.default_rng(0)
    guessers = {f"{k} nearest": KNeighborsClassifier(k, p=1 + k % 2) for k in range(1, 13)}
    gaps = []
    for _ in range(12):
        search = searcher(n_jobs=1, candidates=guessers, builtin=False)
        search.fit(rng.normal(size=(90, 20)), np.arange(90) % 2)
        gaps.append(search.leaderboard_[0]["accuracy"] - search.expected_accuracy_)
    assert np.mean(gaps) > 0.02


@pytest.mark.parametrize(
    ("rows", "y"),
    [
        ([[0.5] * 6, [9.5] * 6], "ab"),
        ([[0.5, 0.5], [0.5, 2], [2, 0.5], [2, 2]], "abba"),
        (np.c_[:26].tolist(), "ab" * 13),
    ],
)
def test_a_few_rows_repeated_many_times_are_learned(searcher, small_forests, rows, y):
    search = searcher(n_jobs=1).fit(rows * 9, list(y) * 9)
    assert "".join(search.predict(rows)) == y


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_rows_that_few_bits_force_to_repeat_are_learned(form, small_forests):
    bits = np.random.default_rng(0).integers(0, 2, (200, 4))
    parity = bits.sum(axis=1) % 2
    search = BestClassifier(n_jobs=1).fit(form(bits), parity)
    assert search.expected_accuracy_ == search.score(form(bits), parity) == 1


@pytest.mark.parametrize("value", [0.0, np.nan])
def test_copies_share_a_fold_whatever_the_sign_of_a_zero_or_a_blank(value):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(100, 5)), rng.permutation(100) % 2
    signed = np.copysign(value, np.repeat([1, -1], 100))
    near = make_pipeline(SimpleImputer(keep_empty_features=True), KNeighborsClassifier(1))
    search = BestClassifier(n_jobs=1, candidates={"near": near}, builtin=False)
    assert search.fit(np.c_[signed, np.r_[X, X]], np.r_[y, y]).expected_accuracy_ < 0.65
    assert not notes(search)["near"]


def test_own_candidates_join_and_a_failure_is_explained(searcher):
    own = {"mine": KNeighborsClassifier(), "broken": KNeighborsClassifier(10_000)}
    search = searcher(n_jobs=1, candidates=own, builtin=False).fit(*load_iris(return_X_y=True))
    assert search.leaderboard_[0]["name"] == "mine"
    assert "n_neighbors" in notes(search)["broken"]


def test_with_no_working_candidate_it_predicts_the_majority(searcher):
    search = searcher(n_jobs=1, candidates={"bad": DummyClassifier(strategy="?")}, builtin=False)
    assert search.fit(np.c_[:9], [0] * 6 + [1] * 3).predict([[8]]) == [0]


def test_the_same_seed_gives_the_same_model_on_any_number_of_workers(searcher, small_forests):
    X, y = load_iris(return_X_y=True)
    state = np.random.get_state()
    one, two = (searcher(n_jobs=n).fit(X[::2], y[::2]) for n in (1, 2))
    assert_array_equal(one.predict_proba(X), two.predict_proba(X))
    assert one.leaderboard_ == two.leaderboard_
    np.testing.assert_equal(np.random.get_state(), state)


def test_sparse_text_is_never_made_dense(searcher, small_forests, monkeypatch):
    rng, y = np.random.default_rng(0), np.arange(90) % 3
    noise = sparse.csr_array(rng.random((90, 2000)) < 0.003)
    X = sparse.hstack([sparse.csr_array(np.eye(3)[y]), noise])
    for kind in (sparse.csr_array, sparse.csr_matrix, sparse.csc_array, sparse.csc_matrix):

        def guarded(matrix, *args, real=kind.toarray, **options):
            assert matrix.shape[1] < 1000
            return real(matrix, *args, **options)

        monkeypatch.setattr(kind, "toarray", guarded)
    search = searcher(n_jobs=1).fit(X, y)
    assert search.score(X, y) == 1
    assert not [note for note in notes(search).values() if note.startswith("failed")]


def test_a_candidate_that_meets_the_deadline_is_dropped(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(bestClassifier, "time", SimpleNamespace(time=lambda: clock.now))

    class Slow(LogisticRegression):
        def fit(self, X, y):
            clock.now += self.C
            return super().fit(X, y)

    own = {"quick": Slow(C=1), "slow": Slow(C=15)}
    search = BestClassifier(n_jobs=1, time_limit=30, candidates=own, builtin=False)
    assert search.fit(*load_iris(return_X_y=True)).expected_accuracy_ > 0.9
    assert notes(search)["slow"] == "too slow for the time limit"


def test_the_textbook_search_expects_99_percent_on_the_challenge(real):
    table = np.loadtxt(real("challengeTrainLabeled.dat"), delimiter=",")
    search = BestClassifier(n_jobs=1).fit(table[:, :-1], table[:, -1])
    assert search.expected_accuracy_ == pytest.approx(0.99, abs=0.004)

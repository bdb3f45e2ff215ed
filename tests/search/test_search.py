"""The tuned search as a whole, and the candidates that are our own."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.datasets import load_iris, load_wine, make_classification
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from classbook import BestClassifier
from classbook.search import candidates, engine, fit_tasks, folds, race
from classbook.search.additive import AdditiveModel
from classbook.search.kernels import KernelMachine
from classbook.search.plan import Plan
from classbook.search.views import Rescale


def own(**pool):
    return BestClassifier(n_jobs=1, candidates=pool, builtin=False)


def notes(search):
    return {row["name"]: row["note"] for row in search.leaderboard_}


def test_kernel_ridge_matches_scikit_learn():
    X, y = load_iris(return_X_y=True)
    ridge = KernelMachine().fit(X, y)
    peer = KernelRidge(0.05, kernel="rbf", gamma=ridge.rate_).fit(X, np.eye(3)[y] - 1 / 3)
    assert_allclose(ridge.decision_function(X), peer.predict(X), atol=1e-3)


def test_an_svms_score_is_its_narrowest_margin():
    X, y = load_iris(return_X_y=True)
    svm = KernelMachine(C=3).fit(X, y)
    peer = SVC(C=3, gamma=svm.rate_, decision_function_shape="ovo").fit(X, y)
    ab, ac, bc = peer.decision_function(X).T
    expected = np.c_[np.minimum(ab, ac), np.minimum(-ab, bc), np.minimum(-ac, -bc)]
    assert_allclose(svm.decision_function(X), expected, atol=1e-2)


def test_landmarks_come_close_to_the_whole_kernel():
    X, y = load_iris(return_X_y=True)
    whole, some = (KernelMachine(landmarks=count).fit(X, y) for count in (None, 100))
    assert len(some.rows_) == 100
    assert_allclose(some.decision_function(X), whole.decision_function(X), atol=0.1)


def test_the_additive_model_finds_a_curve_and_what_blanks_say_despite_an_outlier():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 6))
    blank = rng.random(3000) < 0.2
    truth = expit(2 * np.abs(X[:, 0]) - 2 + 2 * blank)
    y = 1 * (rng.random(3000) < truth)
    X[blank, 1], X[0, 0] = np.nan, 1e12
    scores = AdditiveModel().fit(X[:2000], y[:2000]).decision_function(X[2000:])
    assert log_loss(y[2000:], expit(np.diff(scores))) < 1.03 * log_loss(y[2000:], truth[2000:])


def test_costly_candidates_step_aside():
    assert not [name for name in candidates.table_pool(9000, 3, 2) if "SVM" in name]
    assert not [name for name in candidates.table_pool(900, 3, 90) if "SVM" in name]
    assert not [name for name in candidates.table_pool(200, 600, 2) if "white" in name]


@pytest.mark.parametrize("curved", [False, True])
def test_contenders_stay_only_where_they_improve_on_the_steady_ones(curved):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1600, 2))
    y = rng.random(1600) < expit(3 * X[:, 0] * (X[:, 1] if curved else 1))
    pool = {f"{k} nearest": KNeighborsClassifier(k) for k in range(5, 65, 5)}
    search = own(**pool, **{"logistic regression": LogisticRegression()}).fit(X, y)
    stayed = [name for name in pool if not notes(search)[name]]
    assert len(stayed) == (6 if curved else 0)
    assert sum("screening" in note for note in notes(search).values()) == (2 if curved else 9)


def test_held_out_rows_keep_their_own_probabilities():
    X, y = load_wine(return_X_y=True)
    search = own(bayes=GaussianNB()).fit(X, y)
    rows, probabilities = search.held_out_
    assert (rows.tolist(), search.leaderboard_[0]["folds"]) == (list(range(len(y))), 5)
    assert np.mean(probabilities.argmax(axis=1) == y) == search.expected_accuracy_ > 0.95


def test_a_large_table_scores_two_tenths_and_trains_on_every_row(monkeypatch):
    monkeypatch.setattr(folds, "LARGE_TABLE_ROWS", 100)
    monkeypatch.setattr(folds, "ENOUGH_TEST_ROWS", 10)
    search = own(bayes=GaussianNB()).fit(*make_classification(150, random_state=0))
    assert (search.leaderboard_[0]["folds"], len(search.held_out_[0])) == (2, 30)
    assert search.members_[-1][0].class_count_.sum() == 150


def test_a_subject_never_vouches_for_itself():
    rng = np.random.default_rng(0)
    patient = np.arange(150) // 3
    X, y = rng.normal(size=(50, 5))[patient] + rng.normal(0, 0.01, (150, 5)), patient % 2
    assert own(near=KNeighborsClassifier(1)).fit(X, y).expected_accuracy_ > 0.9
    assert BestClassifier().fit(X, y, Plan(groups=patient)).expected_accuracy_ < 0.65


def test_with_times_every_fold_trains_on_the_past():
    class Watchful(GaussianNB):
        def fit(self, X, y):
            self.latest_ = X.max()
            return super().fit(X, y)

        def predict_proba(self, X):
            assert X.min() > self.latest_
            return super().predict_proba(X)

    times = np.random.default_rng(0).permutation(120)
    search = own(watchful=Watchful()).fit(times[:, None], times % 2, Plan(times=times))
    assert not notes(search)["watchful"]
    assert sorted(times[search.held_out_[0]]) == list(range(20, 120))


def test_one_example_of_each_class_is_recalled():
    X = np.random.default_rng(0).normal(size=(8, 3))
    search = BestClassifier().fit(X, list("abcdefgh"))
    assert ("".join(search.predict(X)), search.expected_accuracy_) == ("abcdefgh", 0)


def test_the_manuals_example_runs(run_examples, tmp_path):
    assert float(run_examples("search.md", tmp_path).split()[0]) > 0.8


def test_a_member_whose_final_fit_fails_is_replaced():
    class Frail(GaussianNB):
        def fit(self, X, y):
            assert len(y) < 150, "too many rows"
            return super().fit(X, y)

    X, y = load_iris(return_X_y=True)
    search = own(frail=Frail(), sound=GaussianNB()).fit(X, y)
    assert "too many rows" in notes(search)["frail"]
    assert search.score(X, y) > 0.9


@pytest.mark.parametrize("limit", [1, 10, 100])
@pytest.mark.parametrize("power", [1, 2, 2.5])
def test_a_time_limit_is_kept_on_a_simulated_clock(limit, power, monkeypatch):
    clock = SimpleNamespace(now=0.0)
    for module in (engine, race, fit_tasks, folds):
        monkeypatch.setattr(module, "time", SimpleNamespace(time=lambda: clock.now))

    class Slow(LogisticRegression):
        def fit(self, X, y):
            clock.now += 0.05 * self.C * (len(y) / 100) ** power
            return super().fit(X, y)

    X, y = make_classification(6000, 5, class_sep=2, n_clusters_per_class=1, random_state=0)
    search = own(**{f"cost {cost}": Slow(C=cost) for cost in (1, 2, 4)})
    search.fit(X, y, Plan(time_limit=limit))
    assert clock.now <= 1.2 * limit
    assert search.score(X, y) > 0.95
    assert any("time limit" in note for note in notes(search).values()) or limit == 100


def test_with_no_time_at_all_there_is_still_a_model():
    X, y = load_wine(return_X_y=True)
    assert BestClassifier(time_limit=1e-9).fit(X, y).score(X, y) > 0.9


def test_threads_and_the_booster_give_the_same_model_on_any_number_of_workers():
    X, y = load_iris(return_X_y=True)
    one, two = (BestClassifier(n_jobs=n).fit(X[:, 1:], y) for n in (1, 2))
    assert_array_equal(one.held_out_[1], two.held_out_[1])
    assert one.leaderboard_ == two.leaderboard_
    assert not any(notes(one).values())


@pytest.mark.parametrize(
    ("labels", "column"),
    [("abbb" * 10, "a category per row"), ("ab" * 60, "a category per row"), ("aabc" * 5, "7")],
)
def test_with_nothing_to_learn_it_gives_the_class_shares(labels, column):
    n, shares = len(labels), np.unique(list(labels), return_counts=True)[1] / len(labels)
    X = np.eye(n) if column == "a category per row" else np.full((n, 1), 7)
    search = BestClassifier(n_jobs=1).fit(X, list(labels))
    assert_allclose(search.predict_proba(np.r_[X, 0 * X]), np.tile(shares, (2 * n, 1)), atol=1e-9)


def test_a_column_of_one_value_and_blanks_has_no_say():
    X = np.c_[np.arange(90.0), np.where(np.arange(90) % 4, 9.99, np.nan)]
    assert Rescale().fit(X, np.arange(90) % 2).transform(np.array([[1, 10.49]]))[0, 1] == 0

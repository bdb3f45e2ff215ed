"""The blend, the estimates, and the folds that they rest on."""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.optimize import minimize
from scipy.special import expit, softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.neighbors import KNeighborsClassifier

from classbook import BestClassifier, InputError
from classbook.search import mixing
from classbook.search.arrays.steps import Kernel
from classbook.search.blend import Blender
from classbook.search.estimates import HeldOut, wilson_interval
from classbook.search.fits import Candidate, CandidateFit
from classbook.search.folds import group_copies, join_groups, plan_folds
from classbook.search.mixing import Mix, fit_mix
from classbook.search.plan import Plan


def sides(margin):
    return np.c_[-margin, margin] / 2


def blender(scores, y, folds=1):
    """Return a blender of candidates that are known only by their scores."""
    rows = np.arange(len(y))
    named = {Candidate(str(m), None, None): each for m, each in enumerate(scores)}
    return Blender.of(named, [(rows, test) for test in np.split(rows, folds)], y, rows)


@pytest.mark.parametrize("seed", range(4))
def test_the_mix_is_the_minimum_that_scipy_finds(seed):
    rng = np.random.default_rng(seed)
    y, counts = rng.integers(3, size=80), rng.random(80)
    scores = rng.normal(size=(4, 80, 3)) + np.multiply.outer([1, -1, 0, 3], np.eye(3)[y])
    guess, penalty = Mix(np.full(4, 0.25), np.zeros(3)), rng.random(4)

    def cost(point):
        weights, bias = point[:4], point[4:]
        p = softmax(np.tensordot(weights, scores, 1) + bias, axis=1)
        pull = penalty @ (weights - 0.25) ** 2 + mixing.BIAS_PENALTY * bias @ bias
        return log_loss(y, p, sample_weight=counts, normalize=False) + pull / 2

    peer = minimize(cost, np.zeros(7), bounds=[(0, None)] * 4 + [(None, None)] * 3, tol=1e-12)
    mix = fit_mix(scores, y, guess, penalty, counts)
    assert_allclose(np.r_[mix.weights, mix.bias], peer.x, atol=1e-4)


@pytest.mark.parametrize("n", [3000, 60_000])
def test_a_skewed_margin_is_calibrated_as_a_logistic_regression_would(n):
    rng = np.random.default_rng(0)
    x = rng.normal(size=n)
    y = 1 * (rng.random(n) < expit(2 * x - 3))
    peer = LogisticRegression().fit(x[:, None], y).predict_proba(x[:, None])
    assert_allclose(blender([sides(x / 9)], y).choose()[1]([sides(x / 9)]), peer, atol=0.02)


def test_two_halves_of_the_truth_are_blended_and_noise_is_left_out():
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, 4000))
    y = 1 * (rng.random(4000) < expit(2 * a + 2 * b))
    members, mix = blender([sides(a), sides(b), sides(noise)], y).choose()
    assert [member.name for member in members] == ["0", "1"]
    assert log_loss(y, mix([sides(a), sides(b)])) < 1.01 * log_loss(y, expit(2 * a + 2 * b))


@pytest.mark.parametrize(("effect", "kept"), [(0.3, 1), (2, 2)])
def test_a_member_that_is_slow_to_predict_must_gain_more(effect, kept):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 4000))
    both = blender([sides(a), sides(b)], 1 * (rng.random(4000) < expit(2 * a + effect * b)))
    assert len(both.choose()[0]) == 2
    kernel = SimpleNamespace(step_=Kernel("RBF", 1.0, np.zeros((5000, 400))))
    both.members[1].fits = [CandidateFit(model=kernel)]
    assert len(both.choose()[0]) == kept


def test_a_balanced_metric_prefers_the_model_that_knows_the_rare_class():
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1, 2], [1000, 1000, 40])
    knows_common = np.eye(3)[y] * [1, 1, 0] + rng.normal(size=(len(y), 3)) * [1, 1, 0]
    plain = blender([knows_common, np.eye(3)[y] * [0, 0, 1]], y)
    common, rare = ([member] for member in plain.members)
    assert plain.loss(common) < plain.loss(rare)
    assert plain.balanced().loss(common) > plain.balanced().loss(rare)


def test_a_folds_labels_play_no_part_in_its_own_probabilities():
    scores, y = np.random.default_rng(0).normal(size=(3, 90, 2)), np.arange(90) % 2
    flipped = np.r_[1 - y[:30], y[30:]]
    first, second = (blender(scores, each, 3).held_out(np.arange(90)) for each in (y, flipped))
    assert_array_equal(first[:30], second[:30])
    assert not np.allclose(first, second)


def test_the_wilson_interval_matches_scipy():
    for right, n in itertools.product((0, 7, 20), (20, 500)):
        expected = stats.binomtest(right, n).proportion_ci(method="wilson")
        assert_allclose(wilson_interval(right / n, n), expected, atol=1e-12)


def test_rows_that_are_right_together_count_once():
    rows, right = np.arange(288), np.repeat(np.arange(36) < 27, 8)

    def estimate(cases, *folds):
        return HeldOut(rows, 0 * rows, np.c_[right, ~right], cases, *folds).estimate()

    assert estimate(rows // 8) == (0.75, wilson_interval(0.75, 36))
    # Five overlapping folds make 9 cases worth 4.
    assert estimate(rows // 8, 5, 0.8 * 288) == (0.75, wilson_interval(0.75, 16))
    assert estimate(rows, 5, 0.8 * 288) == (0.75, wilson_interval(0.75, 128))


def test_the_interval_covers_the_truth_95_times_in_100():
    """The truth is the final model's accuracy on new rows. Nearest neighbours vary the most."""
    pool, covered = {"near": KNeighborsClassifier(1), "linear": LinearDiscriminantAnalysis()}, []
    for rng in map(np.random.default_rng, range(100)):
        n, X = rng.integers(40, 300), rng.normal(size=(3300, 3))
        y = rng.random(3300) < expit(
            rng.uniform(0, 6) * (X[:, 0] + rng.uniform(0, 2) * X[:, 1] * X[:, 2])
        )
        search = BestClassifier(n_jobs=1, candidates=pool, builtin=False).fit(X[:n], y[:n])
        low, high = search.expected_interval_
        covered.append(low <= search.score(X[300:], y[300:]) <= high)
    assert sum(covered) >= 95


@pytest.mark.parametrize(
    ("n", "rare", "folds", "tested"),
    [(20_000, 0.5, 5, 1), (50_000, 0.5, 2, 0.2), (50_000, 0.2, 3, 0.3), (50_000, 0.02, 5, 1)],
)
def test_a_large_table_tests_enough_rows_of_its_rarer_classes(n, rare, folds, tested):
    parts = plan_folds(1 * (np.arange(n) < rare * n), np.arange(n), Plan())
    assert (len(parts), sum(len(test) for _, test in parts)) == (folds, tested * n)
    assert all(len(np.union1d(*fold)) == sum(map(len, fold)) == n for fold in parts)


def test_chance_repeats_of_few_categories_are_not_copies():
    rng = np.random.default_rng(0)
    y = np.arange(200) % 2
    assert len(set(group_copies(rng.integers(2, size=(200, 3)).astype(float), y))) == 200
    assert len(set(group_copies(np.tile(rng.integers(9, size=(50, 6)), (4, 1)) * 1.0, y))) == 50


def test_subjects_that_share_a_row_share_a_fold():
    subjects, copies = np.arange(60) // 3 * 7, np.r_[0:59, 0]
    groups = join_groups(copies, subjects)
    assert set(groups) == set(range(19))
    assert len({*groups[:3], *groups[-3:]}) == 1


def test_a_row_that_every_subject_has_does_not_make_them_one():
    subjects, copies = np.arange(60) // 3, np.where(np.arange(60) % 3, np.arange(60), 0)
    assert_array_equal(join_groups(copies, subjects), subjects)


@pytest.mark.parametrize("plan", [Plan(groups=np.zeros(6)), Plan(times=np.zeros(6))])
def test_one_group_or_one_time_cannot_be_split(plan):
    with pytest.raises(InputError, match="Every row"):
        plan_folds(np.arange(6) % 2, np.arange(6), plan)

"""The blend, the estimates, and the folds that they rest on."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from classbook import InputError
from classbook.search.blend import choose_blend, held_out_blend
from classbook.search.estimates import expected_accuracy, wilson_interval
from classbook.search.folds import group_copies, join_groups, plan_folds
from classbook.search.plan import METRICS, Plan


def sides(margin):
    return np.c_[-margin, margin] / 2


@pytest.mark.parametrize("n", [3000, 60_000])
def test_a_skewed_margin_is_calibrated_as_a_logistic_regression_would(n):
    rng = np.random.default_rng(0)
    x = rng.normal(size=n)
    y = 1 * (rng.random(n) < expit(2 * x - 3))
    peer = LogisticRegression().fit(x[:, None], y).predict_proba(x[:, None])
    assert_allclose(choose_blend([sides(x / 9)], y)([sides(x / 9)]), peer, atol=0.02)


@pytest.mark.parametrize("metric", METRICS)
def test_two_halves_of_the_truth_are_blended_and_noise_is_left_out(metric):
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, 4000))
    y = 1 * (rng.random(4000) < expit(2 * a + 2 * b))
    scores = [sides(a), sides(b), sides(noise)]
    blend = choose_blend(scores, y, metric)
    assert_allclose(blend.weights, [0.5, 0.5, 0], atol=0.06)
    assert log_loss(y, blend.of_members()(scores[:2])) < 1.05 * log_loss(y, expit(2 * a + 2 * b))


def test_the_metric_chooses_between_the_common_classes_and_the_rare_one():
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1, 2], [1000, 1000, 40])
    knows_common = np.eye(3)[y] * [1, 1, 0] + rng.normal(size=(len(y), 3)) * [1, 1, 0]
    knows_rare = np.eye(3)[y] * [0, 0, 1]
    plain, balanced = (
        choose_blend([knows_common, knows_rare], y, metric) for metric in ("accuracy", "balanced")
    )
    assert plain.weights[1] < 0.5 < balanced.weights[1]
    # The probabilities stay true: the rare class is not made common.
    assert balanced([knows_common, knows_rare])[:, 2].mean() == pytest.approx(0.02, abs=0.01)


def test_a_folds_labels_play_no_part_in_its_own_probabilities():
    rng = np.random.default_rng(0)
    scores, y, fold = list(rng.normal(size=(3, 90, 2))), np.arange(90) % 2, np.arange(90) % 3
    first, second = (held_out_blend(scores, labels, fold) for labels in (y, y * (fold > 0)))
    assert_array_equal(first[fold == 0], second[fold == 0])
    assert not np.allclose(first, second)


def test_the_wilson_interval_matches_scipy():
    for right, n in itertools.product((0, 7, 20), (20, 500)):
        expected = stats.binomtest(right, n).proportion_ci(method="wilson")
        assert_allclose(wilson_interval(right / n, n), expected, atol=1e-12)


def test_rows_that_are_right_together_count_once():
    right, subjects = np.repeat(np.arange(36) < 27, 8), np.repeat(np.arange(36), 8)
    # Five overlapping folds make 9 cases worth 4.
    assert expected_accuracy(right, subjects) == (0.75, wilson_interval(0.75, 16))
    assert expected_accuracy(right, np.arange(288)) == (0.75, wilson_interval(0.75, 128))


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
        plan_folds(np.arange(6) % 2, np.arange(6), plan, 5, 0)

"""The written problems' answers, by computation."""

from fractions import Fraction
from itertools import product
from math import exp, factorial, prod

import numpy as np
import pytest
from scipy import stats

from classbook import InputError, decide
from classbook.decisions import with_reject

UNEVEN, EVEN = [[0, 10], [5, 0]], [[0, 10], [10, 0]]
P_TRUE = {True: (Fraction("0.8"), Fraction("0.5")), False: (Fraction("0.3"), Fraction("0.1"))}


def actions(loss, *p1):
    return decide([[1 - p, p] for p in p1], loss).tolist()


def test_hw3_1_the_feature_map_gives_the_gaussian_kernel():
    x, z = 0.7, -1.3
    series = sum(exp(-(x * x + z * z) / 2) * (x * z) ** i / factorial(i) for i in range(40))
    assert series == pytest.approx(exp(-((x - z) ** 2) / 2))


def test_hw3_2_the_threshold_is_one_third():
    assert actions(UNEVEN, 0, 1 / 3 - 1e-9, 1 / 3 + 1e-9, 1) == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("seen", "answer"), [([0], "0.25"), ([1], "0.30"), ([0, 1], "0.235"), ([0, 1, 1], "0.30")]
)
def test_hw3_3_error_rates_by_enumeration(seen, answer):
    def joint(x, y, attributes):
        return prod(P_TRUE[y][j] if x[j] else 1 - P_TRUE[y][j] for j in attributes) / 2

    error = sum(
        joint(x, joint(x, True, seen) < joint(x, False, seen), [0, 1])
        for x in product([True, False], repeat=2)
    )
    assert error == Fraction(answer)


def test_hw3_4_the_reject_option():
    assert actions(with_reject(EVEN, 3), 0.2, 0.4) == [0, 2]
    assert actions(with_reject(UNEVEN, 3), 0.2999, 0.3001, 0.3999, 0.4001) == [0, 2, 2, 1]


def test_hw1_the_posterior_of_guilt_and_of_theta():
    prior = Fraction(1, 100_001)
    assert prior / (prior + (1 - prior) / 100) == Fraction(1, 1001)
    ones, zeros, alpha, theta = 7, 3, 2, np.linspace(0, 1, 140_001)
    posterior = stats.binom.pmf(ones, ones + zeros, theta) * (theta * (1 - theta)) ** alpha
    assert theta[posterior.argmax()] == pytest.approx((ones + alpha) / (10 + 2 * alpha))
    assert np.average(theta, weights=posterior) == pytest.approx(
        (ones + alpha + 1) / (12 + 2 * alpha)
    )


@pytest.mark.parametrize(
    ("p", "loss", "action"),
    [
        ([0.8, 0.2], [[0, 9], [1, 0]], 1),
        ([0.5, 0.3, 0.2], [[0, 1, 10], [1, 0, 10], [1, 1, 0]], 2),
        ([0.55, 0.45], [[0, 1], [1, 0], [0.2, 0.2]], 2),
    ],
)
def test_decisions(p, loss, action):
    assert decide([p], loss).tolist() == [action]


@pytest.mark.parametrize(
    ("p", "loss"), [([[0.5, 0.5]], [[1, 2, 3]]), ([[np.nan, 1]], EVEN), ([[0, 1]], [[0, np.nan]])]
)
def test_decide_refuses_nonsense(p, loss):
    with pytest.raises(InputError):
        decide(p, loss)

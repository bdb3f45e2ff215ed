"""Decisions of least expected loss, with the answers to hw3's problems 2 and 4."""

import numpy as np
import pytest

from classbook import InputError, decide

UNEVEN, EVEN = [[0, 10], [5, 0]], [[0, 10], [10, 0]]


def actions(loss, *p1):
    return decide([[1 - p, p] for p in p1], loss).tolist()


def test_hw3_2_the_threshold_is_one_third():
    assert actions(UNEVEN, 0, 1 / 3 - 1e-9, 1 / 3 + 1e-9, 1) == [0, 0, 1, 1]


def test_hw3_4_the_reject_option():
    assert actions([*EVEN, [3, 3]], 0.2, 0.4) == [0, 2]
    assert actions([*UNEVEN, [3, 3]], 0.2999, 0.3001, 0.3999, 0.4001) == [0, 2, 2, 1]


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

"""Decisions of least expected loss, with or without a reject option (hw3, problems 2 and 4)."""

from typing import Any

import numpy as np

from classbook.errors import InputError

ROUNDING = 1e-12  # Losses that differ by no more than this share are equal.


def decide(probabilities: Any, loss: Any) -> np.ndarray:
    """Return, for each row of probabilities, the index of the action with the least expected loss.

    `loss[a, k]` is the cost of action a when the true class is k. Rows past the K-th are
    further actions, such as reject. Equal losses go to the first action.

    >>> decide([[0.8, 0.2], [0.6, 0.4]], [[0, 10], [10, 0], [3, 3]])
    array([0, 2])
    """
    p = np.asarray(probabilities, dtype=float)
    loss = np.asarray(loss, dtype=float)
    if p.ndim not in (1, 2) or loss.ndim != 2 or loss.shape[1] != p.shape[-1] or not loss.size:
        raise InputError(
            "Expected n x K probabilities and a loss matrix of actions x K true classes, "
            f"not {p.shape} and {loss.shape}."
        )
    if not np.isfinite(loss).all():
        raise InputError("Every loss must be a finite number.")
    if not ((p >= 0).all() and np.allclose(p.sum(axis=-1), 1, atol=0.02)):
        raise InputError("Each row of probabilities must be non-negative and sum to 1.")
    expected = p @ loss.T
    least = expected.min(axis=-1, keepdims=True)
    return np.argmax(expected <= least + ROUNDING * np.abs(least), axis=-1)

"""Pictures of hw3's learners. They are made of what the code gives, whatever its attributes are."""

from collections.abc import Iterator
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np
from numpy.random import Generator
from sklearn.datasets import load_digits

from boost_runs import run_outside_check
from checking import picture
from counts import PROBS, CountsCase, asked
from session import resumed
from watching import BoostCase

ROUNDS = 5
CELLS = 16  # The plane has this many along each side.
COLOURS = {"cmap": "tab10", "vmin": -0.5, "vmax": 9.5}
DIGITS_SHOWN = 120


@picture("boostedDT", "The boundary after each round. A row's size is its weight in that round.")
def boundary(module: ModuleType, rng: Generator, axes: Any) -> Iterator[str]:
    y = np.repeat(np.arange(3), [9, 7, 5])
    X = np.array([[-1, -1], [1, -0.5], [0, 1.2]])[y] + rng.normal(0, 0.75, (len(y), 2))
    X = X.clip(-2.8, 2.8)
    ticks = np.linspace(-3, 3, 2 * CELLS + 1)[1::2]
    grid = np.column_stack([each.ravel() for each in np.meshgrid(ticks, ticks)])
    plane = axes.imshow([[0]], extent=(-3, 3, -3, 3), origin="lower", alpha=0.3, **COLOURS)
    rows = axes.scatter(X[:, 0], X[:, 1], c=y, edgecolors="black", **COLOURS)
    axes.set(xticks=[], yticks=[], aspect="auto")
    for n_rounds in range(1, ROUNDS + 1):
        run = run_outside_check(module, BoostCase(X, y, grid, n_rounds, depth=1))
        plane.set_data((run.predicted() - run.labels.min()).reshape(CELLS, CELLS).astype(float))
        weights = run.rounds[-1].weights if run.rounds else np.full(len(y), 1 / len(y))
        rows.set_sizes(1000 * np.nan_to_num(weights).clip(0, 1))
        yield f"Round {n_rounds}"


@cache
def _digits() -> CountsCase:
    """Return some digits and a flat grey class. The queries are no ink, and each pixel alone."""
    X, y = load_digits(return_X_y=True)
    X = np.r_[X[:DIGITS_SHOWN], np.full((1, 64), 5)]
    return CountsCase(X, np.r_[y[:DIGITS_SHOWN], 10], np.r_[np.zeros((1, 64)), np.eye(64)])


_digits()  # A grader then reads the digits once for the whole class.


@picture("naiveBayes", "Each class's feature probabilities, as the posteriors show them")
def digits(module: ModuleType, _: Generator, axes: Any) -> None:
    """Draw each digit's pixel probabilities p, which are worked out from the posteriors alone.

    The grey class, number 10, gives every pixel 1/64. So one unit of ink at pixel j multiplies the
    odds of class c over grey by p[c, j] / (1/64). Query 0 has no ink, and gives the odds before.
    """
    with resumed():
        posteriors = asked(module, PROBS, _digits())
    odds = posteriors[:, :10] / posteriors[:, 10:11]
    probabilities = (odds[1:] / odds[0]).T.reshape(10, 8, 8) / 64
    tiles = np.pad(probabilities, [(0, 0), (1, 1), (0, 1)])
    axes.imshow(np.block([list(tiles[:5]), list(tiles[5:])]), cmap="Greys", vmin=0, vmax=0.055)
    axes.set_axis_off()

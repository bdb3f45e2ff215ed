import numpy as np
import pandas as pd

from checking import check, picture


def rows(rng, n):
    return rng.normal(size=(n, 2)).round(1), rng.permutation(n) % 2


@check("logistic", "standardises each column", points=2)
def standardises(logistic, rng):
    table = pd.DataFrame(rng.normal(5, 3, (3, 2)).round(1), ["ann", "bo", "cy"], ["a", "b"])
    return logistic.standardise(table)


@check("logistic", "works out the gradient", points=4)
def gradient(logistic, rng):
    X, y = rows(rng, 3)
    by_w, by_b = logistic.gradient(X, y, rng.normal(size=2).round(1), 0.3)
    return {"by the weights": by_w, "by the bias": by_b}


@check("logistic", "steps against the gradient", points=3)
def descends(logistic, rng):
    X, y = rows(rng, 3)
    return logistic.descend(X, y, 0.7, 3)


@check("logistic", "fits the exams", points=2)
def fits(logistic, rng):
    return {"weights": logistic.weights, "bias": logistic.bias}


@check("logistic", "takes any number of columns", points=1, hidden=True)
def wide(logistic, rng):
    X = rng.normal(size=(12, 5))
    return logistic.descend(X, rng.integers(0, 2, 12), 0.2, 10)


@picture("logistic", "The probabilities, as the descent goes on")
def probabilities(logistic, rng, axes):
    y = np.arange(30) % 2
    X = rng.normal(size=(30, 2)) + y[:, None] * [2, 1] - 0.5
    ticks = np.linspace(-4, 4, 30)
    for n_steps in (1, 5, 50):
        w, b = logistic.descend(X, y, 0.5, n_steps)
        z = w[0] * ticks + w[1] * ticks[:, None] + b
        colours = {"cmap": "coolwarm_r", "vmin": 0, "vmax": 1}
        axes.clear()
        axes.imshow(1 / (1 + np.exp(-z)), extent=(-4, 4, -4, 4), origin="lower", **colours)
        axes.scatter(X[:, 0], X[:, 1], c=y, edgecolors="black", **colours)
        yield f"After step {n_steps}"

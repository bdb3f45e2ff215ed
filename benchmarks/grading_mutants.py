"""Mutants of the plain solutions, and a judge of them that shares nothing with the checks."""
# ruff: noqa: B023 (each experiment runs before its loop moves on)

import multiprocessing
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count, takewhile
from types import ModuleType
from typing import Any

import numpy as np
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names
from sklearn.datasets import make_classification

BARREN = ("Bit", "Shift", "Variable")  # on floats, these operators only ever raise
SECONDS = 60


def mutants(source: str) -> Iterator[str]:
    """Yield every mutant that Cosmic Ray makes of a module."""
    for name in operator_names():
        if not any(word in name for word in BARREN):
            changed = (mutate_code(source, get_operator(name)(), place) for place in count())
            yield from takewhile(bool, changed)


def boosted(module: ModuleType, rng: np.random.Generator) -> Iterator[Callable]:
    for K, arguments in ((2, (9, 1)), (3, (12, 2)), (5, (7, 2)), (4, ())):
        X, y = make_classification(500, 6, n_informative=4, n_classes=K, flip_y=0.2, random_state=K)
        yield lambda: fitted(module.BoostedDT(*arguments), X[:200], 2 * y[:200] + 1).predict(X)
    yield lambda: fitted(module.BoostedDT(), np.eye(3), np.arange(3)).predict(np.eye(3))


def fitted(model: Any, X: np.ndarray, y: np.ndarray, step: int = 1000) -> Any:
    for start in range(0, len(y), step):
        model.fit(X[start : start + step], y[start : start + step])
    return model


def multinomial(module: ModuleType, rng: np.random.Generator) -> Iterator[Callable]:
    X = rng.random((30, 6)) * 3
    y = 2 * (np.arange(30) % 7 % 4)
    queries = rng.poisson(1, (50, 6))
    X[y == 0, 0] = 0
    for arguments in ((), (False,)):
        for kind, step in ((module.NaiveBayes, 30), (module.OnlineNaiveBayes, 3)):
            yield lambda: fitted(kind(*arguments), X, y, step).predictProbs(queries)
            yield lambda: fitted(kind(*arguments), X, y, step).predict(queries)
    yield lambda: fitted(module.NaiveBayes(), X, y).predictProbs(10000 * queries)


def bernoulli(module: ModuleType, rng: np.random.Generator) -> Iterator[Callable]:
    for alpha, d in ((0.1, 12), (1, 12), (5, 12), (1, 3000)):
        y = np.r_[np.arange(4), rng.choice(4, 26, p=[0.1, 0.2, 0.3, 0.4])]
        X = rng.random((d, 4))[:, y] > rng.random((d, 30))
        queries = rng.random((d, 200)) > 0.5
        train = module.naive_bayes_train
        predict = module.naive_bayes_predict
        yield lambda: predict(1.0 * queries, train(1.0 * X, y, {"alpha": alpha}))


def tree(module: ModuleType, rng: np.random.Generator) -> Iterator[Callable]:
    """Large nodes have no ties. Where nodes are small, the training labels fix the answer."""
    train = module.decision_tree_train
    predict = module.decision_tree_predict
    y = rng.choice(5, 4000, p=rng.dirichlet(np.full(5, 9)))
    X = 1.0 * (rng.random((10, 5))[:, y] > rng.random((10, 4000)))
    for depth in (0, 1, 2, 4):
        yield lambda: predict(X, train(X, y, {"max_depth": depth}))
    few = np.r_[X[:, :40], np.eye(40)]
    yield lambda: predict(few, train(few, y[:40], {"max_depth": 50}))
    twins = np.array([[1.0, 1, 1, 0, 0, 0]] * 2)
    labels = np.array([1, 1, 0, 2, 2, 1])
    yield lambda: predict(twins, train(twins, labels, {"max_depth": 3}))


def folds(module: ModuleType, rng: np.random.Generator) -> Iterator[Callable]:
    def trainer(data: np.ndarray, labels: np.ndarray, params: int) -> int:
        return int(data[0] @ labels) * params

    for n, k in ((30, 3), (47, 5)):
        arguments = rng.integers(0, 99, (2, n)), rng.integers(0, 2, n), k, 3
        yield lambda: module.cross_validate(trainer, lambda X, m: (X[0] + m) % 2, *arguments)[0]


EXPERIMENTS = {
    "boostedDT": boosted,
    "naiveBayes": multinomial,
    "naive_bayes": bernoulli,
    "decision_tree": tree,
    "crossval": folds,
}


def _observe(name: str, source: str) -> list:
    warnings.simplefilter("ignore")
    module = ModuleType(name)
    exec(source, vars(module))
    results = []
    for experiment in EXPERIMENTS[name](module, np.random.default_rng(12345)):
        np.random.seed(0)
        try:
            results.append(str(np.round(np.array(experiment(), dtype=float), 4).tolist()))
        except Exception:
            results.append("fails")
    return results


def behaviour(name: str, source: str) -> list:
    """Return a module's results on realistic inputs, or none if it does not get through them."""
    with multiprocessing.get_context("fork").Pool(1) as pool, suppress(Exception):
        return pool.apply_async(_observe, (name, source)).get(SECONDS)
    return []

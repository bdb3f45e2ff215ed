"""Speed as a ratio to a peer in the same run, with accuracy and memory. See docs/figures.md.

Usage: python benchmarks/speed.py [boosting] [lightgbm] [suite] [words] [bayes] [growth] [cold]
"""

import os
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil
from sklearn.datasets import load_digits
from sklearn.ensemble import AdaBoostClassifier
from sklearn.feature_selection import mutual_info_classif
from sklearn.naive_bayes import MultinomialNB
from sklearn.tree import DecisionTreeClassifier
from suite import SUITE, Split, load, split, synthetic

import classbook
import naiveBayes
from classbook import BoostedDT, FastBoostedDT, NaiveBayes, ObliqueBoostedDT, OnlineNaiveBayes
from classbook.datasets.newsgroups import Corpus, load_newsgroups
from crossval import cross_validate
from decision_tree import calculate_information_gain, decision_tree_predict, decision_tree_train


@dataclass
class Run:
    result: Any
    seconds: float
    megabytes: float


def run(job: Callable[[], Any]) -> Run:
    """Time a job: the best of up to 15 runs in about three seconds. The first also gives memory.

    Peak memory is the larger of what Python and NumPy allocate, and the growth of the resident
    set, which sees compiled code too but misses memory that is reused.
    """
    process = psutil.Process()
    before = peak = process.memory_info().rss
    with ThreadPoolExecutor(1) as pool:
        tracemalloc.start()
        future = pool.submit(job)
        while not future.done():
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.005)
        traced = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    times: list[float] = []
    while len(times) < 15 and sum(times) < 3:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return Run(future.result(), min(times), max(traced, peak - before) / 1e6)


def report(name: str, ours: Run, peer: Run, accuracies: Any = ()) -> None:
    scores = " / ".join(f"{accuracy:.1%}" for accuracy in accuracies)
    print(
        f"| {name} | {peer.seconds / ours.seconds:,.1f}x | {ours.seconds:.3g} / {peer.seconds:.3g} "
        f"| {scores} | {ours.megabytes:.0f} / {peer.megabytes:.0f} |",
        flush=True,
    )


def adaboost(rounds: int, depth: int) -> AdaBoostClassifier:
    tree = DecisionTreeClassifier(max_depth=depth)
    return AdaBoostClassifier(tree, n_estimators=rounds, random_state=0)


def letter() -> Split:
    X, y = load("letter")
    return X[:16_000], y[:16_000], X[16_000:], y[16_000:]


def corpus() -> Corpus:
    return load_newsgroups() or sys.exit("20 Newsgroups is missing: see data/README.md.")


def boosting() -> None:
    FastBoostedDT(2, 2).fit(*load_digits(return_X_y=True))  # `cold` times the compiling
    for name, (X, y, X_test, y_test), rounds, depth in (
        ("challenge", split("challenge", 0), 100, 3),
        ("letter", letter(), 100, 12),
        ("100,000 x 20", synthetic(100_000), 30, 6),
    ):
        models = FastBoostedDT(rounds, depth), adaboost(rounds, depth)
        ours, peer = (run(partial(model.fit, X, y)) for model in models)
        scores = [model.score(X_test, y_test) for model in models]
        report(f"FastBoostedDT fit, {name}, {rounds} x depth {depth}", ours, peer, scores)
        ours, peer = (run(partial(model.predict, X_test)) for model in models)
        report(f"FastBoostedDT predict, {name}", ours, peer)


def lightgbm() -> None:
    from lightgbm import LGBMClassifier

    X, y, X_test, y_test = letter()
    peer = run(lambda: LGBMClassifier(n_jobs=2, verbose=-1).fit(X, y))
    goal = peer.result.score(X_test, y_test)
    stages = FastBoostedDT(200, 20).fit(X, y).staged_predict(X_test)
    behind = [np.mean(stage == y_test) < goal for stage in stages]
    rounds = int(np.flatnonzero(behind)[-1]) + 2  # from here on it stays level or ahead
    ours = run(lambda: FastBoostedDT(rounds, 20).fit(X, y))
    scores = ours.result.score(X_test, y_test), goal
    report(f"letter, to LightGBM's accuracy ({rounds} x depth 20)", ours, peer, scores)


def suite() -> None:
    splits = [split(table, 0) for table in SUITE]

    def fit_all(new_model: Callable) -> list:
        return [new_model(100, 10).fit(X, y) for X, y, _, _ in splits]

    def accuracy(fitted: Run) -> float:
        pairs = zip(fitted.result, splits, strict=True)
        return float(np.mean([model.score(*data[2:]) for model, data in pairs]))

    peer = run(lambda: fit_all(adaboost))
    for booster in (BoostedDT, ObliqueBoostedDT):
        ours = run(partial(fit_all, booster))
        scores = accuracy(ours), accuracy(peer)
        report(f"{booster.__name__} fit, the suite, depth 10", ours, peer, scores)


def words() -> None:
    news = corpus()
    data = news.train > 0
    y = news.train_labels
    ours = run(lambda: calculate_information_gain(data, y))
    sample = data[::300].T.tocsc()
    peer = run(lambda: mutual_info_classif(sample, y, discrete_features=True))
    peer.seconds *= data.shape[0] / sample.shape[1]
    report("calculate_information_gain (peer scaled from 1 word in 300)", ours, peer)

    kept = np.argsort(-ours.result)[:5000]
    train = data[kept]
    test = news.test[kept] > 0
    rows = train.T.tocsc().astype(np.float32)
    tree = DecisionTreeClassifier(criterion="entropy", max_depth=16, random_state=0)
    peer = run(lambda: tree.fit(rows, y))
    for layer, grow in (
        ("textbook", decision_tree_train),
        ("tuned", classbook.decision_tree_train),
    ):
        ours = run(partial(grow, train, y, {"max_depth": 16}))
        guesses = decision_tree_predict(test, ours.result), tree.predict(test.T)
        scores = [np.mean(guess == news.test_labels) for guess in guesses]
        report(f"{layer} decision_tree_train, 5,000 words, depth 16", ours, peer, scores)


def bayes() -> None:
    news = corpus()
    digits, labels = load_digits(return_X_y=True)
    X = news.train.T.tocsr()
    y = news.train_labels
    X_test = news.test.T.tocsr()
    _row_at_a_time("digits", digits[:900], labels[:900], digits[900:], labels[900:])
    _row_at_a_time("20 Newsgroups", X[::20], y[::20], X_test, news.test_labels)
    _learn_then_predict(digits, labels)

    def fit_and_predict(new_model: type) -> np.ndarray:
        return new_model().fit(X, y).predict(X_test)

    peer = run(partial(fit_and_predict, MultinomialNB))
    for layer, new_model in (("textbook", naiveBayes.NaiveBayes), ("tuned", NaiveBayes)):
        ours = run(partial(fit_and_predict, new_model))
        scores = [np.mean(side.result == news.test_labels) for side in (ours, peer)]
        report(f"{layer} NaiveBayes fit and predict, 20 Newsgroups", ours, peer, scores)


def _row_at_a_time(name: str, X: Any, y: np.ndarray, X_test: Any, y_test: np.ndarray) -> None:
    stream = [(X[i : i + 1], y[i : i + 1]) for i in range(len(y))]
    classes = np.unique(y)

    def learn(new_model: type) -> Any:
        model = new_model()
        for row, label in stream:
            model.partial_fit(row, label, classes)
        return model

    peer = run(partial(learn, MultinomialNB))
    for layer, online in (("textbook", naiveBayes.OnlineNaiveBayes), ("tuned", OnlineNaiveBayes)):
        ours = run(partial(learn, online))
        scores = [side.result.score(X_test, y_test) for side in (ours, peer)]
        report(f"{layer} OnlineNaiveBayes, {len(y)} single rows, {name}", ours, peer, scores)


def _learn_then_predict(X: np.ndarray, y: np.ndarray) -> None:
    from river.naive_bayes import MultinomialNB as River

    bags = [{j: x for j, x in enumerate(row) if x} for row in X.tolist()]

    def tuned() -> list:
        model = OnlineNaiveBayes()
        return [model.fit(X[i], y[i]).predict(X[i + 1 : i + 2])[0] for i in range(len(y) - 1)]

    def river() -> list:
        model: Any = River()
        guesses = []
        for bag, label, following in zip(bags, y.tolist(), bags[1:], strict=False):
            model.learn_one(bag, label)
            guesses.append(model.predict_one(following))
        return guesses

    ours = run(tuned)
    peer = run(river)
    scores = [np.mean(side.result == y[1:]) for side in (ours, peer)]
    report("learn a row, then predict a row, digits", ours, peer, scores)


def growth() -> None:
    for name, model, sizes in (
        ("FastBoostedDT, 30 x depth 6", FastBoostedDT(30, 6), (100_000, 1_000_000)),
        ("BoostedDT, 10 x depth 10", BoostedDT(10, 10), (2_000, 20_000)),
        ("NaiveBayes", NaiveBayes(), (100_000, 1_000_000)),
    ):
        for rows in sizes:
            X, y, _, _ = synthetic(rows)
            cost = run(partial(model.fit, X - X.min(), y))
            print(
                f"{name}, {rows:,} x 20 ({X.nbytes / 1e6:.0f} MB): "
                f"{cost.seconds:.3g} s, {cost.megabytes:.0f} MB more"
            )
    data = np.random.default_rng(0).random((100, 50_000))
    labels = np.arange(50_000) % 3
    idle = (lambda *_: None), (lambda held_out, _: np.zeros(held_out.shape[1]))
    cost = run(lambda: cross_validate(*idle, data, labels, 10, {}))
    print(f"cross_validate's own time, 10 folds of 100 x 50,000: {cost.seconds:.2f} s")


def cold() -> None:
    script = "import classbook; classbook.FastBoostedDT().fit([[0], [1]], [0, 1]).predict([[0]])"
    with TemporaryDirectory() as cache:
        for state in ("compiling", "from the cache"):
            start = time.perf_counter()
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            subprocess.run([sys.executable, "-c", script], env=environment, check=True)
            print(f"A new process's first fit, {state}: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    parts = {f.__name__: f for f in (boosting, lightgbm, suite, words, bayes, growth, cold)}
    print("| job | ratio | seconds, ours / peer | accuracy | peak MB |\n|---|--:|--:|--:|--:|")
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()

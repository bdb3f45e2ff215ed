"""Probabilities on noisy tables of mixed columns, and what they cost. See docs/figures.md.

Usage: python benchmarks/mixed.py [PART...] [--models NAME...]
The parts are tables, numeric, predict and busy, and by name only, growth.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from suite import MIXED, SUITE, mixed_split, split, synthetic

import classbook

Scorer = Callable[[pd.DataFrame], Any]  # rows -> probabilities, in sorted label order


def ours(model: str, table: pd.DataFrame) -> Scorer:
    return classbook.fit(table, model=model).predict_proba


def fit_catboost(table: pd.DataFrame) -> tuple[Any, dict]:
    """Return the model, and what it needs in place of each column's blanks."""
    from catboost import CatBoostClassifier

    blanks = dict.fromkeys(_features(table).select_dtypes(exclude="number"), "")
    model = CatBoostClassifier(cat_features=list(blanks), verbose=0, allow_writing_files=False)
    return model.fit(_features(table).fillna(blanks), table.label), blanks


def catboost(table: pd.DataFrame) -> Scorer:
    model, blanks = fit_catboost(table)
    return lambda rows: model.predict_proba(_features(rows).fillna(blanks))


def lightgbm(table: pd.DataFrame) -> Scorer:
    from lightgbm import LGBMClassifier

    types = dict.fromkeys(_features(table).select_dtypes(exclude="number"), "category")
    model = LGBMClassifier(verbose=-1).fit(_features(table).astype(types), table.label)
    return lambda rows: model.predict_proba(_features(rows).astype(types))


def one_hot(learner: Any, table: pd.DataFrame) -> Scorer:
    columns = make_column_transformer(
        (
            make_pipeline(SimpleImputer(), StandardScaler()),
            make_column_selector(dtype_include="number"),
        ),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    model = make_pipeline(columns, learner).fit(_features(table), table.label)
    return lambda rows: model.predict_proba(_features(rows))


MODELS: dict[str, Callable[[pd.DataFrame], Scorer]] = {
    **{name: partial(ours, name) for name in ("boost", "bayes", "best")},
    "catboost": catboost,
    "lightgbm": lightgbm,
    "logistic": partial(one_hot, LogisticRegression(max_iter=1000)),
    "forest": partial(one_hot, RandomForestClassifier(500, random_state=0)),  # on one core
}
RATIOS = [
    ("boost", "catboost", "log loss"),
    ("boost", "catboost", "seconds"),
    ("best", "catboost", "log loss"),
    ("best", "forest", "seconds"),
    ("bayes", "lightgbm", "log loss"),
]


def measure(name: str, train: pd.DataFrame, test: pd.DataFrame) -> dict[str, float]:
    start = time.perf_counter()
    processor_start = time.process_time()
    scorer = MODELS[name](train)
    scorer(test[:1])  # bayes calibrates when it is first used
    seconds = time.perf_counter() - start
    processor = time.process_time() - processor_start
    p = np.asarray(scorer(test))
    classes = np.unique(train.label)
    truth = test.label.to_numpy()[:, None] == classes
    present = truth.any(axis=0)
    return {
        "accuracy": 100 * truth[np.arange(len(p)), p.argmax(axis=1)].mean(),
        "log loss": log_loss(test.label, p, labels=classes),
        "AUC": roc_auc_score(truth[:, present], p[:, present]),
        "seconds": seconds,
        "CPU seconds": processor,
    }


def tables(args: argparse.Namespace) -> None:
    for name in args.models:  # imports and compiling are not timed
        MODELS[name](mixed_split("vote")[0][:100])
    results = {(m, t): measure(m, *mixed_split(t)) for m in args.models for t in MIXED}
    frame = pd.DataFrame(results).T
    means = frame.groupby(level=0, sort=False).mean()
    show("Log loss on the mixed tables", frame["log loss"].unstack(0))
    show("Means", means)
    for model, peer, figure in RATIOS:
        if {model, peer} <= set(args.models):
            print(f"{model} / {peer}, {figure}: {means[figure][model] / means[figure][peer]:.3f}")


def numeric(args: argparse.Namespace) -> None:
    """Compare with the fixed settings that suit clean tables."""
    results = {}
    for table in SUITE:
        X, y, X_test, y_test = split(table, seed=0)
        results[table] = {
            "calibrated": 100 * classbook.CalibratedBoostedDT().fit(X, y).score(X_test, y_test),
            "200 x depth 16": 100
            * classbook.FastBoostedDT(200, 16).fit(X, y).score(X_test, y_test),
        }
    frame = pd.DataFrame(results)
    show("Accuracy on the numeric suite", frame.assign(mean=frame.mean(axis=1)).T)


def predict(args: argparse.Namespace) -> None:
    """Time naive Bayes from a CSV file to probabilities, against only reading the file."""
    for rows, columns in ((200_000, 12), (15_000, 300)):
        table = _noisy_table(rows, columns)
        model = classbook.fit(table[:5000], model="bayes")
        with tempfile.TemporaryDirectory() as folder:
            table.to_csv(path := Path(folder, "rows.csv"), index=False)
            jobs = partial(model.predict_proba, path), partial(pd.read_csv, path)
            scoring, reading = (min(_seconds(job) for _ in range(3)) for job in jobs)
        print(f"bayes on {rows:,} x {columns}: {scoring:.2f} s, {scoring / reading:.1f} x read_csv")


def busy(args: argparse.Namespace) -> None:
    train, _ = mixed_split("credit")
    X, y, _, _ = synthetic(20_000)
    jobs = {name: partial(MODELS[name], train) for name in ("boost", "best")}
    jobs["FastBoostedDT"] = partial(classbook.FastBoostedDT(100, 10).fit, X, y)
    for name, job in jobs.items():
        idle = min(_seconds(job) for _ in range(2))
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as rival:
            try:
                crowded = _seconds(job)
            finally:
                rival.kill()
        print(f"{name}: {idle:.2f} s idle, {crowded / idle:.1f} x that beside a busy process")


def growth(args: argparse.Namespace) -> None:
    for job in (_many_classes, _many_categories):
        with ProcessPoolExecutor(1, get_context("spawn")) as own_memory:
            print(own_memory.submit(_fit_large, job).result(), flush=True)
    classbook.FastBoostedDT(1, 1).fit(np.eye(2), [0, 1])  # compiling is not timed
    for rows in (2000, 20_000, 200_000):
        X, y, X_test, y_test = synthetic(rows)
        model = classbook.ObliqueBoostedDT(10, 10)
        seconds = _seconds(partial(model.fit, X, y))
        accuracy = model.score(X_test, y_test)
        print(f"ObliqueBoostedDT, 10 x depth 10, {rows:,} rows: {seconds:.2f} s, {accuracy:.1%}")


def _many_classes(rng: np.random.Generator) -> tuple[str, pd.DataFrame, int]:
    y = np.arange(10_800) % 900
    table = pd.DataFrame(rng.normal(rng.normal(size=(900, 20))[y], 0.5)).add_prefix("x")
    return "9,000 rows of 900 classes", table.assign(label=[f"c{k}" for k in y]), 9000


def _many_categories(rng: np.random.Generator) -> tuple[str, pd.DataFrame, int]:
    shop = rng.permutation(130_000) % 40_000
    table = pd.DataFrame(rng.normal(size=(len(shop), 5))).add_prefix("x")
    label = rng.normal(table.x0 + rng.normal(0, 2, 40_000)[shop]) > 0
    table = table.assign(shop=[f"s{k}" for k in shop], label=label)
    return "120,000 rows of 40,000 categories", table, 120_000


def _fit_large(make: Callable[[np.random.Generator], tuple[str, pd.DataFrame, int]]) -> str:
    warnings.simplefilter("ignore")
    title, table, size = make(np.random.default_rng(0))
    result = measure("boost", table[:size], table[size:])
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6  # Linux counts kilobytes
    return (
        f"boost, {title}: {result['seconds']:.0f} s ({result['CPU seconds']:.0f} of CPU), "
        f"{gigabytes:.1f} GB, {result['accuracy']:.1f}%"
    )


def _noisy_table(rows: int, columns: int) -> pd.DataFrame:
    """Return numbers, with every third column a category."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(columns, rows)).round(4)
    towns = np.array(["Köln", "Lyon", "Pisa", "York"])[np.digitize(values, [-1, 0, 1])]
    table = {f"x{j}": towns[j] if j % 3 == 2 else values[j] for j in range(columns)}
    return pd.DataFrame(table | {"label": np.where(rng.normal(values[0]) > 0, "yes", "no")})


def _features(table: pd.DataFrame) -> pd.DataFrame:
    return table.drop(columns="label")


def _seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def show(title: str, frame: pd.DataFrame) -> None:
    print(f"\n{title}\n{frame.round(3).to_string()}", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (tables, numeric, predict, busy, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts)[:-1], help=" ".join(parts))
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for chosen in arguments.parts:
        parts[chosen](arguments)

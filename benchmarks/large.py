"""Large tables beside LightGBM and CatBoost, and one row at a time. See docs/figures.md.

Usage: python benchmarks/large.py [fitting] [serving] [--models NAME...] [--tables NAME...]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from mixed import Scorer, catboost, fit_catboost, ours, show
from sklearn.metrics import log_loss
from suite import LARGE, large_split, mixed_split

import classbook

START = """
import time; start = time.perf_counter()
import json, sys, classbook
classbook.load(sys.argv[1]).predict_proba([json.loads(sys.argv[2])])
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
print(f"{time.perf_counter() - start:.2f} s, {int(peak) / 1000:.0f} MB")
"""


def stopped_lightgbm(table: pd.DataFrame) -> Scorer:
    """Its learning rate is 0.05, and 50 rounds without gain on the last tenth end it."""
    from lightgbm import LGBMClassifier, early_stopping

    X = table.drop(columns="label")
    stop = len(table) - len(table) // 10
    types = dict.fromkeys(X.select_dtypes(exclude="number"), "category")
    X = X.astype(types)
    model = LGBMClassifier(n_estimators=5000, learning_rate=0.05, verbose=-1)
    watched = [(X[stop:], table.label[stop:])]
    stopping: list[Callable] = [early_stopping(50, verbose=False)]
    model.fit(X[:stop], table.label[:stop], eval_set=watched, callbacks=stopping)
    return lambda rows: model.predict_proba(rows.drop(columns="label").astype(types))


MODELS: dict[str, Callable[[pd.DataFrame], Any]] = {
    **{name: partial(ours, name) for name in ("boost", "best")},
    "lightgbm": stopped_lightgbm,
    "catboost": catboost,
}


def fitting(args: argparse.Namespace, folder: Path) -> None:
    results = {}
    for name in args.models:  # imports and compiling are not timed
        MODELS[name](mixed_split("vote")[0][:200])
    for table in args.tables:
        train, test = large_split(table)
        for name in args.models:
            start = time.perf_counter()
            scorer = MODELS[name](train)
            fitted = time.perf_counter()
            p = scorer(test)
            results[name, table] = row = {"log loss": log_loss(test.label, p)}
            row["seconds"] = fitted - start
            row["seconds for 10,000 rows"] = (time.perf_counter() - fitted) * 10_000 / len(test)
            if name in ("boost", "best"):
                scorer.__self__.save(path := folder / f"{table}-{name}.model")
                row["MB"] = path.stat().st_size / 1e6
    frame = pd.DataFrame(results).T
    show("The large tables", frame)
    show("Means", frame.groupby(level=0, sort=False).mean())


def serving(args: argparse.Namespace, folder: Path) -> None:
    """CatBoost gets each row as a DataFrame, by name as ours does, and as a bare list."""
    results = {}
    for table in (*args.tables, "attrition", "churn", "credit"):
        train, test = large_split(table) if table in LARGE else mixed_split(table)
        peer, blanks = fit_catboost(train[:20_000])  # its time follows its trees, not its rows
        records = test.drop(columns="label").fillna(blanks)[:300].to_dict("records")
        jobs: dict[str, Callable[[dict], object]] = {
            "CatBoost": partial(_by_name, peer),
            "CatBoost, list": partial(_by_place, peer),
        }
        for name in ("boost", "best"):
            if not (path := folder / f"{table}-{name}.model").exists():
                classbook.fit(train, model=name, output=path)
            jobs[name] = classbook.load(path).predict_proba
            command = [sys.executable, "-c", START, str(path), json.dumps(records[0])]
            print(
                f"{table}, {name}, in a new process:", subprocess.check_output(command, text=True)
            )
        results[table] = {name: _milliseconds(job, records) for name, job in jobs.items()}
    show("Milliseconds for one row", pd.DataFrame(results).T)


def _by_name(peer: Any, record: dict) -> object:
    return peer.predict_proba(pd.DataFrame([record]))


def _by_place(peer: Any, record: dict) -> object:
    return peer.predict_proba([list(record.values())])


def _milliseconds(job: Callable[[dict], object], records: list[dict]) -> float:
    times = []
    for record in records:
        start = time.perf_counter()
        job(record)
        times.append(time.perf_counter() - start)
    return 1000 * float(np.median(times))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (fitting, serving)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=" ".join(parts))
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--tables", nargs="*", choices=LARGE, default=LARGE)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        for chosen in arguments.parts:
            parts[chosen](arguments, Path(scratch))

"""Time and quality on the honest sets, beside those of another checkout. See docs/figures.md."""

import argparse
import json
import os
import subprocess
import sys
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from suite import LARGE, MIXED, SUITE, data_file, large_split, mixed_split, split

import classbook


def honest_sets(seeds: int) -> Iterator[tuple[str, str, pd.DataFrame, pd.DataFrame]]:
    """Yield each set's family, name, training rows and test rows."""
    for name in SUITE:
        for seed in range(seeds):
            X, y, X_test, y_test = split(name, seed)
            train = pd.DataFrame(X).add_prefix("x").assign(label=y)
            test = pd.DataFrame(X_test).add_prefix("x").assign(label=y_test)
            yield "numeric", name, train, test
    for name in MIXED:
        for seed in range(seeds):
            yield "mixed", name, *mixed_split(name, seed)
    for name in LARGE:
        yield "large", name, *large_split(name)
    for name in ("banking", "questions"):
        train, test = (pd.read_csv(data_file(f"text/{name}-{p}.csv")) for p in ("train", "test"))
        yield "text", name, train, test


def measure(models: list[str], seeds: int) -> None:
    """Print a line of JSON for each set and model, by the classbook that is imported."""
    for model in models:
        classbook.fit(mixed_split("vote")[0], model=model)  # Imports and compiling are not timed.
        for family, name, train, test in honest_sets(seeds):
            start = time.perf_counter()
            fitted = classbook.fit(train, model=model)
            seconds = time.perf_counter() - start
            p = fitted.predict_proba(test)
            is_true = test.label.to_numpy()[:, None] == p.columns.to_numpy()
            row = {"model": model, "set": family, "table": name, "seconds": seconds}
            of_true_class = (p.to_numpy() * is_true).sum(axis=1)
            row["log loss"] = -np.log(of_true_class.clip(1e-15)).mean()
            row["accuracy"] = 100 * np.mean(p.idxmax(axis=1) == test.label)
            print(json.dumps(row), flush=True)


def measured_by(checkout: Path) -> pd.DataFrame:
    """Return each table's means, from a process that imports this checkout's classbook."""
    environment = os.environ | {"PYTHONPATH": str(checkout.resolve())}
    printed = subprocess.check_output([sys.executable, *sys.argv, "--measure"], env=environment)
    rows = pd.DataFrame(map(json.loads, printed.splitlines()))
    return rows.groupby(["model", "set", "table"], sort=False).mean()


def compare(checkout: Path | None) -> None:
    own = measured_by(Path(__file__).parents[1])
    means = own.groupby(level=[0, 1], sort=False).mean()
    print(means.round(3))
    if checkout:
        peer = measured_by(checkout)
        peer_means = peer.groupby(level=[0, 1], sort=False).mean()
        changes = (means - peer_means).assign(seconds=means.seconds / peer_means.seconds)
        print(f"\nLess the peer's, with the time as a ratio\n{changes.round(3)}")
        print(f"\nThe slowest\n{(own / peer).seconds.nlargest(6).round(2).to_string()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["boost", "best"])
    parser.add_argument("--peer", type=Path, metavar="CHECKOUT")
    parser.add_argument("--seeds", type=int, default=1, help="splits of each small table")
    parser.add_argument("--measure", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    if arguments.measure:
        measure(arguments.models, arguments.seeds)
    else:
        compare(arguments.peer)

"""How the tuned search keeps a time limit, and how it grows. See docs/figures.md.

Usage: python benchmarks/search.py [PART...]
The parts are limits, and by name only, wide and growth.
"""

import argparse
import resource
import time

import numpy as np
import pandas as pd
from suite import Split, split, synthetic

from classbook import BestClassifier, fit
from classbook.classify.options import MODELS


def measure(data: Split, limit: float | None = None) -> tuple[float, float]:
    """Return the seconds that a fit takes, and its accuracy."""
    X, y, X_test, y_test = data
    start = time.perf_counter()
    search = BestClassifier(time_limit=limit).fit(X, y)
    return time.perf_counter() - start, search.score(X_test, y_test)


def limits() -> None:
    measure(split("glass", 0))  # compiling is not timed
    tables = {name: split(name, 0) for name in ("dna", "letter")}
    for name, data in (tables | {"200,000 x 20": synthetic(200_000, 5000)}).items():
        for limit in (1, 3, 10):
            seconds, accuracy = measure(data, limit)
            print(f"{name}, {limit} s: {seconds / limit:.2f} of it, {accuracy:.1%}", flush=True)


def wide() -> None:
    """Time each model on 40 rows of 20,000 columns, of which 20 tell of the label."""
    labels = np.arange(40) % 2
    X = np.random.default_rng(0).normal(size=(40, 19_999)).round(4)
    X[:, :20] += labels[:, None]
    table = pd.DataFrame(X).add_prefix("c").assign(label=labels)
    limit = 10
    for model in MODELS:
        fit(table.iloc[:, -20:], model=model)  # Importing and compiling are not timed.
        start = time.perf_counter()
        fit(table, model=model, time_limit=limit)
        print(f"{model}, {limit} s: {(time.perf_counter() - start) / limit:.2f} of it", flush=True)


def growth() -> None:
    for rows in (50_000, 500_000):
        seconds, accuracy = measure(synthetic(rows))
        gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6  # Linux counts kB
        print(f"{rows:,} x 20: {seconds:.0f} s, {gigabytes:.1f} GB, {accuracy:.1%}", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (limits, wide, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["limits"], help=" ".join(parts))
    for chosen in parser.parse_args().parts:
        parts[chosen]()

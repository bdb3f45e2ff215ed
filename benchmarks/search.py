"""How the tuned search keeps a time limit, and how it grows. See docs/figures.md.

Usage: python benchmarks/search.py [PART...]
The parts are limits, and by name only, growth.
"""

import argparse
import resource
import time

from suite import Split, split, synthetic

from classbook import BestClassifier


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


def growth() -> None:
    for rows in (50_000, 500_000):
        seconds, accuracy = measure(synthetic(rows))
        gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6  # Linux counts kB
        print(f"{rows:,} x 20: {seconds:.0f} s, {gigabytes:.1f} GB, {accuracy:.1%}", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (limits, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["limits"], help=" ".join(parts))
    for chosen in parser.parse_args().parts:
        parts[chosen]()

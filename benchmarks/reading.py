"""How long `predict` takes on a CSV file, as a multiple of `pandas.read_csv` on the same file.

python benchmarks/reading.py [tall] [wide]
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import classbook
from classbook.cli import main as command

SHAPES = {"tall": (200_000, 12), "wide": (15_000, 300)}
TARGET = 8
REPEATS = 9


def make_table(rows: int, columns: int) -> pd.DataFrame:
    """Return decimals, whole numbers and categories in turn, and a label that follows two."""
    rng = np.random.default_rng(0)
    makers = (
        lambda: rng.normal(50, 10, rows).round(3),
        lambda: rng.integers(0, 1000, rows),
        lambda: rng.choice(["north", "south", "east", "west"], rows),
    )
    table = pd.DataFrame({f"x{j}": makers[j % 3]() for j in range(columns - 1)})
    score = table.x0 + 10 * (table.x2 == "north") + rng.normal(0, 5, rows)
    return pd.concat([table, (score > 52).map({True: "yes", False: "no"}).rename("label")], axis=1)


def seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def measure(name: str, folder: Path) -> None:
    rows, columns = SHAPES[name]
    data, model, output = (str(folder / file) for file in ("data.csv", "model", "out.csv"))
    table = make_table(rows, columns)
    table.to_csv(data, index=False)
    classbook.fit(table.head(5000), model="bayes").save(model)
    jobs = lambda: pd.read_csv(data), lambda: command(["predict", model, data, "-o", output])
    # In turns, so that both meet the machine in the same states.
    peer, ours = np.median([list(map(seconds, jobs)) for _ in range(REPEATS)], axis=0)
    print(
        f"{rows:,} x {columns}: read_csv {peer:.2f} s, predict {ours:.2f} s: "
        f"{ours / peer:.1f} times (target {TARGET})"
    )


if __name__ == "__main__":
    for part in sys.argv[1:] or SHAPES:
        with TemporaryDirectory() as scratch:
            measure(part, Path(scratch))

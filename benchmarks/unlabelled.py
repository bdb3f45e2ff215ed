"""What `--unlabelled` gains on real data with few labels: `python benchmarks/unlabelled.py DATA`.

The labels of all but a seeded sample of the training rows are blanked. The score is a test file's.
"""

import sys
import time
import warnings
from pathlib import Path

import pandas as pd

import classbook

RUNS = [("questions", 300), ("banking", 770)]  # a data set, and the labels that it keeps


def main(data: Path, model: str = "best") -> None:
    warnings.simplefilter("ignore")
    for name, labels in RUNS:
        train, test = (pd.read_csv(data / f"text/{name}-{part}.csv") for part in ("train", "test"))
        train = train.sample(frac=1, random_state=0)
        train.iloc[labels:, -1] = None
        for unlabelled in (False, True):
            start = time.perf_counter()
            fitted = classbook.fit(train, model=model, unlabelled=unlabelled, metric="accuracy")
            seconds = time.perf_counter() - start
            accuracy = classbook.evaluate(fitted, test=test)["accuracy"]
            print(
                f"{name}, {labels} labels: {accuracy:.1%} in {seconds:.0f} s; {fitted.unlabelled}"
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])

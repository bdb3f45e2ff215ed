"""The time of `make` in a fresh clone, against another revision's. See docs/figures.md.

Usage: python benchmarks/main_job.py REVISION
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from suite import data_file

from classbook.datasets.newsgroups import ARCHIVE

ROOT = Path(__file__).parents[1]


def time_make(revision: str) -> tuple[float, float]:
    """Return the seconds that a clone of the revision takes to set up, and then to run.

    Every cache starts empty: pip's, the corpus's, Numba's and Matplotlib's.
    """
    with TemporaryDirectory() as scratch:
        clone = Path(scratch, "clone")
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, clone], check=True)
        subprocess.run(["git", "checkout", "--quiet", revision], cwd=clone, check=True)
        caches = ("XDG_CACHE_HOME", "PIP_CACHE_DIR", "NUMBA_CACHE_DIR", "MPLCONFIGDIR")
        environment = os.environ | {name: str(Path(scratch, name)) for name in caches}
        environment["CLASSBOOK_DATA"] = str(data_file(ARCHIVE).parent.resolve())

        def seconds(goal: str) -> float:
            start = time.perf_counter()
            command = ["make", goal]
            subprocess.run(command, cwd=clone, env=environment, check=True, capture_output=True)
            return time.perf_counter() - start

        return seconds("setup"), seconds("run")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    totals = []
    for revision in ("HEAD", sys.argv[1]):
        setup, run = time_make(revision)
        totals.append(setup + run)
        print(f"{revision}: {setup:.0f} s to set up, and {run:.0f} s to run", flush=True)
    print(f"The ratio is {totals[0] / totals[1]:.2f}.")

"""The time of `classbook run` against another revision's, in turn. See docs/figures.md.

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


def seconds(source: Path, scratch: Path) -> float:
    """Run the code in `source`, which keeps its caches and its output in `scratch`."""
    caches = {"XDG_CACHE_HOME": str(scratch), "NUMBA_CACHE_DIR": str(scratch)}
    data = data_file(ARCHIVE).parent.resolve()
    command = [sys.executable, "-m", "classbook", "run", f"--data={data}", f"--out={scratch}"]
    start, environment = time.perf_counter(), os.environ | caches | {"PYTHONPATH": str(source)}
    subprocess.run(command, cwd=source, env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    with TemporaryDirectory() as folder:
        files = subprocess.check_output(["git", "archive", "--prefix=peer/", sys.argv[1]], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=files, check=True)
        for state in ("with empty caches", "again"):
            ours = seconds(ROOT, Path(folder, "ours"))
            peer = seconds(Path(folder, "peer"), Path(folder, "theirs"))
            print(f"{state}: {ours:.0f} s against {peer:.0f} s, a ratio of {ours / peer:.2f}")

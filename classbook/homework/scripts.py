"""The results that hw3's three test scripts print, for the write-up."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from classbook.resources import project_file

SCRIPTS = {
    "iris": "test_boostedDT.py",
    "digits": "test_naiveBayes.py",
    "online": "test_onlineNaiveBayes.py",
}
# One interpreter runs them all, since starting one costs more than two of the scripts do.
RUN = """import runpy, sys
for script in sys.argv[1:]:
    runpy.run_path(script, run_name="__main__")
    print()
"""


@contextmanager
def running_scripts() -> Iterator[subprocess.Popen]:
    """Run the scripts in the background. If they outlast the block, they are stopped."""
    folder = project_file(SCRIPTS["iris"]).parent
    command = [sys.executable, "-c", RUN, *SCRIPTS.values()]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def read_scripts(process: subprocess.Popen) -> dict[str, list[dict[str, str]]]:
    """Wait for the scripts, and return each one's lines of `MODEL accuracy = RESULT`."""
    printed, _ = process.communicate()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    results = {}
    for name, output in zip(SCRIPTS, printed.strip().split("\n\n"), strict=True):
        lines = (line.split(" accuracy = ") for line in output.splitlines())
        results[name] = [{"model": model, "accuracy": accuracy} for model, accuracy in lines]
    return results

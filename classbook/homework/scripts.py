"""The results that hw3's three test scripts print, for the write-up."""

import subprocess
import sys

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


def run_scripts() -> dict[str, list[dict[str, str]]]:
    """Run each script, and return its lines of `MODEL accuracy = RESULT`."""
    folder = project_file(SCRIPTS["iris"]).parent
    command = [sys.executable, "-c", RUN, *SCRIPTS.values()]
    printed = subprocess.check_output(command, cwd=folder, text=True).strip().split("\n\n")
    results = {}
    for name, output in zip(SCRIPTS, printed, strict=True):
        lines = (line.split(" accuracy = ") for line in output.splitlines())
        results[name] = [{"model": model, "accuracy": accuracy} for model, accuracy in lines]
    return results

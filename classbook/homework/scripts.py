"""The results that hw3's three test scripts print, for the write-up."""

import subprocess
import sys

from classbook.resources import project_file

SCRIPTS = {
    "iris": "test_boostedDT.py",
    "digits": "test_naiveBayes.py",
    "online": "test_onlineNaiveBayes.py",
}


def run_scripts() -> dict[str, list[dict[str, str]]]:
    """Run each script as a student would, and return its lines of `MODEL accuracy = RESULT`."""
    results = {}
    for name, script in SCRIPTS.items():
        printed = subprocess.check_output([sys.executable, project_file(script)], text=True)
        lines = (line.split(" accuracy = ") for line in printed.splitlines())
        results[name] = [{"model": model, "accuracy": accuracy} for model, accuracy in lines]
    return results

"""The graded checks. They need only NumPy, SciPy and scikit-learn, so students get a copy.

A check takes the module under test, and raises `Mistake` or returns. It asks only for what the
handout asks. Right answers come from scikit-learn, or are properties that any right solution
has, so no solution is here.
"""

from importlib import import_module
from importlib.util import find_spec

from .core import Check

PARTS = {"hw3": ("boosting", "classifiers", "multinomial"), "hw1": ("bernoulli", "trees", "folds")}

ASSIGNMENTS: dict[str, list[Check]] = {
    assignment: [check for part in parts for check in import_module(f".{part}", __name__).CHECKS]
    for assignment, parts in PARTS.items()
    if find_spec(f".{parts[0]}", __name__)  # a kit may hold one assignment alone
}
CHECKS = {check.name: check for checks in ASSIGNMENTS.values() for check in checks}

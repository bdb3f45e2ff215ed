"""The graded checks. They need only NumPy, SciPy and scikit-learn, so students get a copy.

A check takes the module under test, and raises `Mistake` or returns. It asks only for what
the handout asks, and holds expected values rather than a solution.
"""

from .bernoulli import CHECKS as BERNOULLI
from .boosting import CHECKS as BOOSTING
from .classifiers import CHECKS as CLASSIFIERS
from .folds import CHECKS as FOLDS
from .multinomial import CHECKS as MULTINOMIAL
from .trees import CHECKS as TREES

ASSIGNMENTS = {"hw3": BOOSTING + CLASSIFIERS + MULTINOMIAL, "hw1": BERNOULLI + TREES + FOLDS}
CHECKS = {check.name: check for checks in ASSIGNMENTS.values() for check in checks}

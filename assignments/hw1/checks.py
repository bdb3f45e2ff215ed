"""hw1's checks. Each is a property test: its right answers come from scikit-learn, or hold for
any right solution. So they ask only for what the handout asks, and no solution is here."""

from functools import partial

import bernoulli
import folds
import pictures  # noqa: F401 (importing it declares them)
import trees
from probing import prepare

CHECKS = [*bernoulli.CHECKS, *trees.CHECKS, *folds.CHECKS]
for each in CHECKS:
    each.declare()
before_grading = partial(prepare, CHECKS)

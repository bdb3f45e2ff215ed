"""hw3's checks. Each is a property test: its right answers come from scikit-learn, or hold for
any right solution. So they ask only for what the handout asks, and no solution is here."""

from functools import partial

import boosting
import classifiers
import multinomial
import pictures  # noqa: F401 (importing it declares them)
from probing import prepare

CHECKS = [*boosting.CHECKS, *classifiers.CHECKS, *multinomial.CHECKS]
for each in CHECKS:
    each.declare()
# The grader calls a hook of this name, so that the inputs are made once for the whole class.
before_grading = partial(prepare, CHECKS)

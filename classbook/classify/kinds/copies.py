"""Dividing typed rows into folds: which rows stay together, and what a part inherits."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.kinds.encoding import Encoding
from classbook.search.folds import group_copies
from classbook.search.plan import Plan


def find_copies(rows: pd.DataFrame, kinds: dict[str, str], y: NDArray) -> NDArray:
    """Number the rows as `group_copies` does. Texts are copies if they have the same words."""
    if "text" in kinds.values():
        return group_copies(Encoding.learn(rows, kinds)[1], y)
    codes = [c if kinds[name] == "number" else pd.factorize(c)[0] for name, c in rows.items()]
    return group_copies(np.column_stack(codes).astype(float), y)


def plan_of_part(plan: Plan, part: NDArray) -> Plan:
    """Return the plan for some of the rows. One period, or one group, cannot hold another out."""
    inner = plan.of_rows(part)
    divisible = any(each is not None and np.ptp(each) for each in (inner.groups, inner.times))
    return inner if divisible else replace(inner, groups=None, times=None)

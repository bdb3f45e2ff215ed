"""The test of a unit: does the cheap model score clearly lower when whole units are held out?

A *unit* groups the rows by subject or by time, as in units.py. The usual folds may put a
subject's rows in both training and test, so the model can learn that subject's own effect. Stricter
folds never do. If they give a clearly higher Brier score, which is a loss, the usual folds leak.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from classbook.classify.findings import FindingKind
from classbook.classify.validation.cheap_model import CheapModel
from classbook.classify.validation.coded import CodedColumn, factorize_pairs, most_varied
from classbook.classify.validation.subjects import ENOUGH_SUBJECTS
from classbook.classify.validation.units import Unit
from classbook.search.folds import Folds, plan_folds, plan_of_part
from classbook.search.plan import Plan

MIN_ROWS = 30
MAX_ROWS = 3000  # Of a larger table, whole units are drawn.
MIN_ROWS_PER_UNIT = 20  # This many rows are drawn of a unit that has them.
# The Brier score must rise by this share of the baseline's, which is about a point or two of
# accuracy, and by MIN_Z standard errors. The baseline always predicts the classes' shares.
MIN_LOSS_RISE = 0.04
# A subject with no ID needs more, as many sets of columns are tried, and the cheap model is crude.
MIN_LOSS_RISE_WITH_NO_ID = 0.08
MIN_Z = 3
MIN_Z_OF_FEW = 1  # A few subjects cannot show more, so the real model is asked.
RANGES = np.array([8, 32])  # A measurement is cut into this many coarse and fine ranges.
PERIOD_ROWS = (4, 16, 64)  # Rows may be alike within a few days, or within months.
# Folds by time come latest first, and only the latest are compared. If the label changes once, an
# early fold has never seen the later class, and would show a leak where there is none.
LATEST_FOLDS = 2
STRETCHES = 20  # The whole span of time is also held out in this many pieces.


def stricter_plan(plan: Plan, unit: Unit) -> Plan:
    """Return the plan whose folds also hold out this unit."""
    if unit.kind is FindingKind.TIME:
        return replace(plan, times=unit.codes)
    # The folds are stratified by this unit, as it is the one that the labels are known to follow.
    others = plan.further_groups if plan.groups is None else (plan.groups, *plan.further_groups)
    return replace(plan, groups=unit.codes, further_groups=others)


def periods(times: NDArray, rows: int) -> NDArray:
    """Number the periods that hold about this many rows each. Equal times share one."""
    return np.searchsorted(np.sort(times), times) // rows


def does_worse_held_out(columns: list[CodedColumn], y: NDArray, plan: Plan, unit: Unit) -> bool:
    """Say whether the cheap model does clearly worse once the folds also hold out this unit.

    Both sets of folds use the same rows, and training sets of about one size. A subject gets one
    comparison. A time gets up to two: on the latest folds, and then on stretches of the whole span.
    """
    is_time = unit.kind is FindingKind.TIME
    rows = whole_units(periods(unit.codes, PERIOD_ROWS[1]) if is_time else unit.codes, MAX_ROWS)
    codes = np.unique(unit.codes[rows], return_inverse=True)[1]
    if len(rows) < MIN_ROWS or codes.max() == 0:
        return False
    plan = plan_of_part(plan, rows)
    without_id = [c for c in columns if not (unit.is_identifier and c.name in unit.features)]
    model = CheapModel(without_id, y, rows)

    def folds(plan: Plan) -> Folds:
        return plan_folds(y[rows], plan.copies_of(len(rows)), plan)

    strict_folds = folds(stricter_plan(plan, replace(unit, codes=codes)))
    if not is_time:
        ranges = _ranges(columns, unit, rows)
        comparison = _Comparison(model, folds(plan), plan.groups, units=[codes], ranges=ranges)
        min_rise = MIN_LOSS_RISE if unit.is_identifier else MIN_LOSS_RISE_WITH_NO_ID
        are_few = unit.is_identifier and unit.n_values < ENOUGH_SUBJECTS
        min_z = MIN_Z_OF_FEW if are_few else MIN_Z
        return comparison.loses_more(strict_folds, codes, min_rise, min_z)
    period_codes = [periods(codes, count) for count in PERIOD_ROWS]
    comparison = _Comparison(model, folds(plan), plan.groups, units=period_codes, ranges=[])
    if comparison.loses_more(strict_folds[:LATEST_FOLDS], cases=period_codes[0]):
        return True
    # The latest periods have few rows. Stretches from all over show more surely that neighbours
    # in time are alike, though not that the rule itself drifts.
    stretches = periods(codes, 1 + len(rows) // STRETCHES)
    if stretches.max() == 0:
        return False
    in_stretches = stricter_plan(plan, Unit(FindingKind.SUBJECT, unit.features, stretches))
    return comparison.loses_more(folds(in_stretches), cases=stretches)


@dataclass
class _Comparison:
    """The cheap model on the usual folds, where it can learn each unit's own effect."""

    model: CheapModel
    usual_folds: Folds
    usual_groups: NDArray | None  # Those folds hold these out already.
    # Both hold groupings of the rows, as codes. The model may learn an effect for each group: of
    # the `units` on the usual folds, and of the `ranges` of measurements on the stricter ones.
    units: list[NDArray]
    ranges: list[NDArray]

    def loses_more(
        self,
        strict_folds: Folds,
        cases: NDArray,
        min_rise: float = MIN_LOSS_RISE,
        min_z: float = MIN_Z,
    ) -> bool:
        """Say whether these folds raise the Brier score by `min_rise` of the baseline's, or more.

        The rise must also be `min_z` standard errors, where the rows of each case count as one.
        """
        rng = np.random.default_rng(0)
        size = round(np.mean([len(train) for train, _ in strict_folds]))
        # The usual training sets are cut to the strict ones' size, as more rows alone would help.
        usual_folds = [(rng.permutation(train)[:size], test) for train, test in self.usual_folds]
        # The cheap model has variants, and gives variants x rows of losses. The best variant on the
        # strict folds is compared with the best on the usual ones.
        strict = min(self.model.held_out_losses(strict_folds, self.ranges), key=np.nansum)
        rises = strict - self.model.held_out_losses(usual_folds, self.units)
        is_scored = ~np.isnan(rises[0])
        if is_scored.sum() < MIN_ROWS / 3:
            return False
        rise = max(rises[:, is_scored], key=np.sum)
        # The rows of one case rise and fall together, so the standard error is that of their sums.
        error = max(
            np.linalg.norm(np.bincount(each[is_scored], rise - rise.mean()))
            for each in (cases, self.usual_groups)
            if each is not None
        )
        return bool(rise.mean() > min_rise * self.model.baseline and rise.sum() > min_z * error)


def _ranges(columns: list[CodedColumn], unit: Unit, rows: NDArray) -> list[NDArray]:
    """Number the rows by coarse and by fine ranges of a subject's measurements.

    A real model learns of a new value from those near it. So the cheap one must too, or any sharp
    effect of a measurement would look like a subject's.
    """
    own = [c for c in columns if c.name in unit.features and c.kind == "number"]
    if unit.is_identifier or not own:
        return []
    cells = [(column.ranks[rows, None] * RANGES).astype(int) for column in most_varied(own, 2)]
    singles = [codes for each in cells for codes in each.T]
    return singles + list(map(factorize_pairs, cells[0].T, cells[-1].T))


def whole_units(codes: NDArray, most: int) -> NDArray:
    """Return up to this many rows, in order. They are drawn a unit at a time."""
    if len(codes) <= most:
        return np.arange(len(codes))
    rng = np.random.default_rng(0)
    # The units are shuffled, and so are the rows of each. `places` then counts from 0 within each
    # unit, so that a large one gives only its first `per_unit` rows.
    turns = rng.permutation(codes.max() + 1)[codes]
    order = np.argsort(turns + rng.random(len(codes)))
    places = np.arange(len(codes)) - np.searchsorted(turns[order], turns[order])
    per_unit = max(MIN_ROWS_PER_UNIT, most // (codes.max() + 1))
    return np.sort(order[places < per_unit][:most])

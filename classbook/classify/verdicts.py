"""The findings that rest on a model's held-out answers, and the names of the cases they are for."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from classbook.classify.findings import ANY_ROW, Finding, FindingKind
from classbook.classify.metrics.intervals import Scored
from classbook.classify.metrics.measures import KEYS, NAMES, format_score
from classbook.classify.metrics.thresholds import ThresholdObjective
from classbook.classify.results import CaseEstimate
from classbook.classify.validation.overlap import Overlap
from classbook.classify.validation.units import Unit
from classbook.reading.messages import format_list
from classbook.search.estimates import HeldOut

# Folds by subject must raise the Brier score by this share of the baseline's.
MIN_LOSS_RISE = 0.02
MAX_LOSS_WITH_STRONG = 2 / 3  # Columns are strong if they bring the Brier score down to this share.
LATEST_SHARE = 1 / 3
MIN_SHARED_ROWS = 20
MAX_HIDDEN_RECALL = 0.2
MIN_MISSED_ROWS = 3  # Fewer say nothing of whether their class can be predicted.
MAX_NAMED = 4  # A message names this many of a unit's columns.


def is_clearly_worse(strict: HeldOut, usual: HeldOut, unit: Unit) -> bool:
    """Compare the Brier scores of the rows that both have, if those are enough."""
    shared = np.intersect1d(strict.positions, usual.positions)
    least = MIN_LOSS_RISE
    if unit.kind is FindingKind.TIME:
        # The early folds train on little, and so score lower whether or not time matters.
        shared = shared[unit.codes[shared] >= np.quantile(unit.codes, 1 - LATEST_SHARE)]
        # The latest rows are few, so a real leak would often fail to clear a margin.
        least = 0

    def brier(held: HeldOut) -> float:
        if len(shared) >= MIN_SHARED_ROWS:
            held = held.part(np.isin(held.positions, shared))
        return _brier(held)

    shares = np.bincount(usual.y, usual.w) / usual.w.sum()
    return brier(strict) - brier(usual) > least * (1 - shares @ shares)


def gains_much(full: HeldOut, without: HeldOut) -> bool:
    """Say whether the real model, too, does far better with some columns than without them."""
    return _brier(full) < MAX_LOSS_WITH_STRONG * _brier(without)


def _brier(held: HeldOut) -> float:
    p = held.probabilities
    losses = 1 - 2 * p[np.arange(len(p)), held.y] + np.sum(p**2, axis=1)
    return float(np.average(losses, weights=held.w))


def hidden_class(held: HeldOut, objective: ThresholdObjective, classes: list) -> Finding | None:
    """Return a finding if the likeliest class hides the rarer one, which the model can rank."""
    is_own = held.y == objective.positive
    if objective.positive is None or not is_own.any():
        return None
    guesses = held.probabilities.argmax(axis=1)
    recall = np.average(guesses[is_own] == objective.positive, weights=held.w[is_own])
    if recall >= MAX_HIDDEN_RECALL or not Scored(held, guesses).beats_the_class_shares():
        return None
    message = (
        f"Predicting the likeliest class would find {recall:.0%} of the rows of "
        f"{format_list([classes[objective.positive]])}, though the model can rank them. So it "
        "predicts by the threshold with the best F1. For the likeliest class, pass --metric "
        "accuracy."
    )
    return Finding(FindingKind.RARE_CLASS, [], message)


def never_predicted(answers: Scored, classes: list) -> list[Finding]:
    """Name the classes, of more than two, that no held-out row is given."""
    n_classes = len(classes)
    has_rows = np.bincount(answers.held.y, minlength=n_classes) >= MIN_MISSED_ROWS
    missed = np.flatnonzero(has_rows & (np.bincount(answers.guesses, minlength=n_classes) == 0))
    if n_classes <= 2 or not len(missed):
        return []
    message = (
        f"No held-out row is predicted as {format_list(classes[k] for k in missed)}. The model is "
        "left so. To favour the rarer classes, pass --metric balanced."
    )
    return [Finding(FindingKind.NEVER_PREDICTED, [], message)]


def case_of(held_out: Sequence[Unit], units: Sequence[Unit]) -> str:
    """Say what an estimate is for, as in "a new 'patient_id'". The first units are `held_out`."""
    parts = [_described(unit, is_new=place < len(held_out)) for place, unit in enumerate(units)]
    return " and ".join(parts) or ANY_ROW


def case_without(columns: list[str]) -> str:
    """Return the name of the case in which these columns are not known."""
    return f"a row without {format_list(columns)}"


def on_units(units: Sequence[Unit], estimates: list[CaseEstimate], metric: str) -> list[Finding]:
    """Return a finding for each unit. The estimates are in order, the strictest first."""
    figures = "; ".join(f"{_figure(each, metric)} for {each['case']}" for each in estimates)
    findings = []
    for unit in units:
        names = format_list(unit.features, MAX_NAMED) if unit.features else "the file"
        alike = f"are close in {names}" if unit.kind is FindingKind.TIME else f"share {names}"
        strictest = estimates[0]["case"]
        remedy = f"The model has a separate fit for {strictest}."
        if not unit.features:
            remedy = f"The model is fitted for {strictest}."
        message = (
            f"Rows that {alike} tend to share their label, which flatters plain folds. The "
            f"{_name(metric)} is {figures}. {remedy} For plain folds and one fit, pass "
            "--independent."
        )
        findings.append(Finding(unit.kind, unit.features, message))
    return findings


def on_strong_columns(
    columns: list[str], lead: CaseEstimate, without: CaseEstimate, metric: str
) -> Finding:
    """Return the finding that gives the figure with and without some columns."""
    flags = " ".join(f"--column '{name}=ignore'" for name in columns)
    message = (
        f"The label follows almost wholly from {format_list(columns)}, which the model keeps. The "
        f"{_name(metric)} is {_figure(lead, metric)} with that, and {_figure(without, metric)} "
        f"without. If it is not known when you predict, pass {flags}."
    )
    return Finding(FindingKind.STRONG_COLUMN, columns, message)


def on_overlap(
    overlap: Overlap, source: str, n_scored: int, estimates: list[CaseEstimate], metric: str
) -> Finding:
    """The estimates are those of the unseen rows, if they are scored apart, and of all the rows."""
    count = f"About {overlap.count:,}" if overlap.is_estimate else f"{overlap.count:,}"
    message = f"{count} of the {len(overlap.is_scored):,} rows in {source} repeat a training row. "
    if len(estimates) == 1:
        message += "They are scored too, and flatter the figures."
    else:
        unseen, whole = (_figure(each, metric) for each in estimates)
        which = "rows in which no repeat was found" if overlap.is_estimate else "unseen rows"
        message += (
            f"Only {n_scored:,} {which} are scored: the {_name(metric)} is {unseen} on those, and "
            f"{whole} on all. To score every row, pass --independent."
        )
    return Finding(FindingKind.OVERLAP, [], message)


def on_overlap_with_other_model(count: int, source: str) -> Finding:
    """Return the finding that some test rows are set apart for the sake of `--against`."""
    message = (
        f"{count:,} rows in {source} are not scored, as the model of --against may have learnt "
        "from them. To score every row, pass --independent."
    )
    return Finding(FindingKind.OVERLAP, [], message)


def on_made_test_rows(is_made: NDArray, source: str) -> Finding:
    """Return the finding that a test file was oversampled."""
    message = (
        f"{source} was oversampled too: {is_made.sum():,} of its {len(is_made):,} rows were made "
        "from others, and are not scored. To score every row, pass --independent."
    )
    return Finding(FindingKind.OVERSAMPLING, [], message)


def on_untested_classes(names: list) -> Finding:
    """Return the finding that some classes have no unseen test row."""
    message = (
        f"Every test row of {format_list(names)} repeats a training row or was made from one, so "
        "the figures say nothing of that class. If the data was oversampled, split it first and "
        "oversample afterwards."
    )
    return Finding(FindingKind.OVERLAP, [], message)


def on_known_units(features: list[str], count: int, n_scored: int) -> Finding:
    """Return the finding that training saw the subjects or times of some test rows."""
    message = (
        f"Training saw the {format_list(features, MAX_NAMED)} of {count:,} of the {n_scored:,} "
        "test rows that are scored, so their figures do not hold for a new one. To test that, "
        "split the file by it."
    )
    return Finding(FindingKind.OVERLAP, features, message)


def _described(unit: Unit, is_new: bool) -> str:
    if not unit.features:
        return "a row after the file's last" if is_new else "a row between the file's own"
    names = format_list(unit.features, MAX_NAMED)
    if unit.kind is FindingKind.TIME:
        return f"a later {names}" if is_new else f"a {names} in training's span"
    if len(unit.features) > 1:
        names = f"combination of {names}"
    return f"a new {names}" if is_new else f"a known {names}"


def _name(metric: str) -> str:
    return NAMES[KEYS[metric]]


def _figure(estimate: CaseEstimate, metric: str) -> str:
    return format_score(KEYS[metric], estimate[KEYS[metric]])

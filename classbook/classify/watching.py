"""New rows on their way to a model, and the findings on how they differ from its training rows."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain

import numpy as np
import pandas as pd

from classbook.classify import gross
from classbook.classify.column_weights import column_weights
from classbook.classify.drift import drift_findings
from classbook.classify.findings import CHANGE_KINDS, Finding, FindingKind
from classbook.classify.fitted import FittedModel
from classbook.classify.watched import WatchedRows
from classbook.errors import InputError
from classbook.reading.frames import Columns
from classbook.reading.messages import MAX_LISTED, ColumnDoubt, format_list

PROBE_ROWS = 200
# A change matters if it moves this much of a typical row's probability, and this share of what the
# model's answers differ by.
MIN_EFFECT = 0.005
MIN_RELATIVE_EFFECT = 0.1


class Watch:
    """Takes in the batches of one source, and then has its `findings`."""

    def __init__(self, model: FittedModel, source: str) -> None:
        self.model = model
        self.source = source
        self.watched = WatchedRows(model.expected)
        self.doubts: dict[ColumnDoubt, None] = {}  # The dict serves as an ordered set.
        self.n_rows = 0

    def add(self, rows: Columns, doubts: Iterable[ColumnDoubt]) -> None:
        self.n_rows += len(next(iter(rows.values())))
        self.watched.add(rows)
        self.doubts |= dict.fromkeys(doubts)

    def findings(self) -> list[Finding]:
        """Return the gross changes, the doubts about cells, and then the other changed columns."""
        found = self._gross_changes() if self.n_rows >= gross.MIN_ROWS else []
        named = {name for finding in found for name in finding.columns}
        for doubt in self.doubts:
            if doubt.column not in named:
                found.append(Finding(FindingKind.DRIFT, [doubt.column], doubt.message))
        found += self._drift(named)
        if all(count == self.watched.rows for count in self.watched.blanks.values()):
            found.append(Finding(FindingKind.ALL_BLANK, [], "Every cell is blank."))
        return found

    def _gross_changes(self) -> list[Finding]:
        changes = gross.gross_changes(self.watched)
        messages = {feature: f"{self.source}: {excess}." for feature, excess in changes.items()}
        messages |= {doubt.column: doubt.message for doubt in self.doubts if doubt.is_gross}
        by_columns = defaultdict(list)  # A date's parts change together.
        for feature in filter(self._is_used, messages):
            by_columns[tuple(self.model.schema.sources(feature))].append(feature)
        return [
            Finding(FindingKind.GROSS_CHANGE, self.model.schema.sources(first), messages[first])
            for first, *_ in self._that_matter(list(by_columns.values()))
        ]

    def _that_matter(self, groups: list[list[str]]) -> list[list[str]]:
        """Return the first few groups of features that would change typical rows' answers.

        Changes that are each too small may add up, and those groups are then all returned.
        """
        if not groups:
            return []
        model = self.model
        rows = model.typical.draw(model.schema.kinds, PROBE_ROWS, np.random.default_rng(0))
        intact = model.score_rows(rows)
        least = max(MIN_EFFECT, MIN_RELATIVE_EFFECT * _distance(intact, intact.mean(axis=0)))

        def matters(features: Iterable[str]) -> bool:
            changed = rows.assign(**{name: self._new_cells(name) for name in features})
            return _distance(model.score_rows(changed), intact) >= least

        def culprits(some: list) -> list:
            """Halve the groups until each half has no effect, or one group is left."""
            if not matters(chain(*some)):
                return []
            half = len(some) // 2
            return (culprits(some[:half]) + culprits(some[half:]) if half else []) or some

        return culprits(groups)[:MAX_LISTED]

    def _new_cells(self, feature: str) -> object:
        """Return cells like the new rows'. Only a number changes in other ways than going blank."""
        numbers = self.watched.expected.numbers
        if feature in numbers:
            return np.resize(self.watched.sample[numbers.index(feature)], PROBE_ROWS)
        is_number = self.model.schema.kinds[feature] == "number"
        return np.nan if is_number else pd.array([""] * PROBE_ROWS, "str")

    def _drift(self, named: set[str]) -> list[Finding]:
        """Name each further column once, starting with the one that the model relies on most."""
        found: dict[tuple, object] = {}
        for excess in drift_findings(self.watched):
            columns = tuple(self.model.schema.sources(excess.feature))
            if self._is_used(excess.feature) and named.isdisjoint(columns):
                found.setdefault(columns, excess)
        weights = self.watched.expected.weights  # These are kept for the model's later batches.
        if len(found) > 1 and (new := {name for names in found for name in names} - set(weights)):
            weights |= dict.fromkeys(new, 0.0) | column_weights(self.model, new)
        ranked = sorted(found, key=lambda names: -max(weights.get(n, 0) for n in names))
        findings = [
            Finding(FindingKind.DRIFT, list(names), f"{self.source}: {found[names]}.")
            for names in ranked[:MAX_LISTED]
        ]
        if others := [names[0] for names in ranked[MAX_LISTED:]]:
            listed = format_list(others)
            message = f"{self.source}: the columns {listed} are unlike the training data too."
            findings.append(Finding(FindingKind.DRIFT, others, message))
        return findings

    def _is_used(self, feature: str) -> bool:
        """Say whether every predictor uses a feature. If one does not, new values are normal."""
        kinds = [self.model.schema.kinds, *(each.predictor.kinds for each in self.model.fallbacks)]
        return all(feature in each for each in kinds)


def warn_of(findings: Iterable[Finding]) -> None:
    """Raise each finding as a warning."""
    for finding in findings:
        finding.warn()


def refuse(findings: list[Finding], strict: bool, remedy: str) -> None:
    """Raise one error for all the gross changes or, if `strict`, for every change."""
    kinds = CHANGE_KINDS if strict else (FindingKind.GROSS_CHANGE,)
    if messages := [finding.message for finding in findings if finding.kind in kinds]:
        raise InputError("\n".join([remedy, *messages]))


def _distance(p: np.ndarray, q: np.ndarray) -> float:
    """Return how much of a row's probability changes class, in the mean."""
    return float(np.abs(p - q).sum(axis=1).mean() / 2)

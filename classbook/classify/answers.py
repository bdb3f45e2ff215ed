"""A model's answers for labelled rows that it had not learned from: held out, or of a test file."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.fallbacks import KnownValues
from classbook.classify.findings import FindingKind
from classbook.classify.fingerprints import row_keys
from classbook.classify.labels import match_classes, unused_name
from classbook.classify.metrics.intervals import Scored
from classbook.classify.metrics.measures import choose_classes
from classbook.classify.model import Model, read_for
from classbook.classify.options import TrainOptions
from classbook.classify.results import Results
from classbook.classify.train import train_on_table
from classbook.classify.validation.coded import set_apart
from classbook.classify.validation.overlap import Overlap, find_overlap
from classbook.classify.validation.oversampled_holdout import synthetic_test_rows
from classbook.classify.watching import Watch, warn_of
from classbook.decisions import decide
from classbook.errors import InputError
from classbook.reading.batches import WEIGHT
from classbook.reading.examples import Label, read_all
from classbook.reading.frames import Columns, columns_of
from classbook.reading.numbers import read_number
from classbook.reading.options import Reading
from classbook.reading.special_columns import number_subjects
from classbook.reading.tables import Source, describe_source
from classbook.reading.times import choose_order, read_date
from classbook.search.estimates import HeldOut

MAX_SEGMENT_VALUES = 12  # A --by column with more numbers or dates than this is cut into ranges.
SEGMENT_RANGES = 5
MAX_SEGMENTS = 1000
ROW_ORDER = "the order of the rows"  # This names a time that no column holds.


@dataclass(frozen=True)
class Answers:
    """A model's probabilities and guesses for rows that it did not learn from."""

    model: Model
    classes: list  # The model's classes come first, and then any that only the test rows have.
    cells: pd.DataFrame  # These are the scored rows' `keep` columns, indexed by row number.
    by: NDArray | None  # Each row has its cell of the --by column.
    held: HeldOut
    guesses: NDArray
    method: Results  # These keys of the results say which rows were scored.
    overlap: Overlap | None = None  # This is a test file's overlap with the training rows.
    # For each unit that the model has a fallback for: its features, and the test rows it knows.
    known_units: Sequence[tuple[list[str], NDArray]] = ()
    is_synthetic: NDArray | None = None  # This marks the test rows that oversampling made.

    def part(self, rows: NDArray) -> "Answers":
        """Return the answers for some of the rows."""
        return replace(
            self,
            cells=self.cells.iloc[rows],
            by=None if self.by is None else self.by[rows],
            held=self.held.part(rows),
            guesses=self.guesses[rows],
            known_units=[(features, is_known[rows]) for features, is_known in self.known_units],
            is_synthetic=None if self.is_synthetic is None else self.is_synthetic[rows],
        )

    def scored(self, positive: int | None) -> Scored:
        return Scored(self.held, self.guesses, positive if len(self.model.classes) == 2 else None)

    def by_loss(self, loss: NDArray) -> "Answers":
        """Return the answers with the class of least expected loss as each guess.

        Rows of `loss` past the K classes, which are actions such as reject, are ignored.
        """
        if (K := loss.shape[1]) < self.held.probabilities.shape[1]:
            raise InputError(
                "The loss has no cost for a class of the test file or the other model."
            )
        return replace(self, guesses=decide(self.held.probabilities, loss[:K]))

    def like(self, other: "Answers") -> "Answers":
        """Return these answers, which are for the other's rows, in its numbering of classes."""
        if len(self.guesses) != len(other.guesses):
            raise InputError("The two models read different rows from the test file.")
        extra = count(len(other.classes))
        matched = match_classes(self.classes, other.classes)
        places = np.array([next(extra) if k is None else k for k in matched])
        p = np.zeros((len(self.guesses), next(extra)))
        p[:, places] = self.held.probabilities
        held = replace(other.held, probabilities=p)
        guesses = places[self.guesses]
        return replace(
            other, held=held, guesses=guesses, overlap=self.overlap, is_synthetic=self.is_synthetic
        )

    def segments(self, column: str) -> NDArray:
        """Return each row's segment: its value, or for a measurement the range that it lies in."""
        texts = pd.Series(self.by)
        schema = self.model.schema
        codes, values = pd.factorize(texts)
        decimal = schema.reading.get("decimal") or "."
        order = choose_order(values)
        amounts = [(read_number(v, decimal), read_date(v, order)[0]) for v in values]
        # A value is a number or a date, and is NaN as the other. `fmin` passes over the NaN.
        numbers = pd.Series(np.fmin.reduce(np.array(amounts), axis=1)[codes])
        is_measure = numbers.notna().equals(texts != "") and schema.kinds.get(column) != "category"
        if len(values) > MAX_SEGMENT_VALUES and is_measure:
            parts = _range_numbers(numbers.dropna()).reindex(numbers.index)
            ranges = texts[numbers.dropna().sort_values().index].groupby(parts)
            spans = ranges.first() + " to " + ranges.last()
            names = spans.where(ranges.first() != ranges.last(), ranges.first())
            texts = parts.map(names).fillna("")
        elif len(values) > MAX_SEGMENTS:
            raise InputError(f"--by has {len(values):,} values; the limit is {MAX_SEGMENTS:,}.")
        return texts.replace("", "(blank)").to_numpy(object)

    def mistakes(self) -> pd.DataFrame:
        """Return the wrong rows, surest first: a wrong label in the data is likeliest there."""
        classes = np.array(self.classes, dtype=object)
        y = self.held.y
        confidence = self.held.probabilities[np.arange(len(y)), self.guesses]
        verdicts = {
            "row": self.cells.index,
            "true": classes[y],
            "prediction": classes[self.guesses],
            "probability": confidence,
        }
        table = pd.DataFrame({unused_name(n, self.cells): cells for n, cells in verdicts.items()})
        table = table.join(self.cells.reset_index(drop=True))
        wrong = np.flatnonzero(self.guesses != y)
        wrong = wrong[np.argsort(-confidence[wrong], kind="stable")]
        # A row that was counted several times is listed once.
        return table.iloc[wrong[~self.cells.index[wrong].duplicated()]]


@dataclass(frozen=True)
class Trial:
    """How rows are read and scored."""

    options: TrainOptions
    reading: Reading
    by: str | None = None
    keep: Sequence = ()  # The cells of these columns are wanted.

    def held_out(self, data: Source, label: Label | None) -> Answers:
        trained = train_on_table(data, label, self.options, self.reading, self.keep, self.by, True)
        assert trained.scored
        examples = trained.examples
        held = trained.scored.held
        time = self.options.time
        for unit in trained.units:
            if unit.kind is FindingKind.TIME:
                time = unit.features[0] if unit.features else ROW_ORDER
        method: Results = {"rows": len(examples.rows), "folds": held.folds, "time": time}
        by = None if self.by is None else examples.extra_columns["--by"][held.positions]
        cells = examples.kept.iloc[held.positions]
        model = trained.model
        return Answers(model, model.classes, cells, by, held, trained.scored.guesses, method)

    def tested(self, model: Model, test: Source, label: Label) -> Answers:
        extra_columns = {
            WEIGHT: self.options.weight,
            "--group": self.options.group,
            "--by": self.by,
        }
        watch = Watch(model, describe_source(test))
        examples = read_all(read_for(watch, test, self.reading, label, self.keep, extra_columns))
        warn_of(watch.findings())
        if new := sorted(set(examples.labels.tolist()) - set(model.classes)):
            warnings.warn(
                f"The model has never seen {len(new)} of the test labels, such as {new[0]!r}. "
                "Their rows count as mistakes.",
                stacklevel=2,
            )
        classes = model.classes + new
        p = model.score_rows(examples.rows)
        y = pd.Index(classes).get_indexer(examples.labels)
        rows = np.arange(len(p))
        columns = columns_of(examples.rows)
        units = [unit for fallback in model.fallbacks for unit in fallback.units]
        subjects = examples.extra_columns.get("--group")
        cases = _cases(units, columns, len(p)) if subjects is None else number_subjects(subjects)
        held = HeldOut(rows, y, np.pad(p, [(0, 0), (0, len(new))]), cases, weights=examples.weights)
        method: Results = {"rows": len(p), "test": describe_source(test)}
        guesses = choose_classes(p, model.thresholds)
        overlap = find_overlap(model.seen, examples.rows, model.schema) if model.seen else None
        by = examples.extra_columns.get("--by")
        known = [(list(unit.kinds), unit.knows(columns)) for unit in units]
        answers = Answers(model, classes, examples.kept, by, held, guesses, method, overlap, known)
        if self.options.independent or not (model.true_shares and overlap):
            return answers
        is_synthetic = synthetic_test_rows(
            examples.rows, examples.labels, model.schema, model.true_shares, overlap.is_scored
        )
        return replace(answers, is_synthetic=is_synthetic)


def _cases(units: list[KnownValues], rows: Columns, n_rows: int) -> NDArray:
    """Number the test rows' cases. A new subject's rows are one, as they tend to err together."""
    groupings = [np.arange(n_rows)]
    for unit in (unit for unit in units if not unit.is_time):
        subjects = pd.factorize(row_keys(rows, unit.kinds))[0]
        groupings.append(set_apart(subjects, unit.knows(rows)))
    return min(groupings, key=np.max)


def _range_numbers(numbers: pd.Series) -> pd.Series:
    """Cut numbers into even ranges. A value that would fill one, as 0 may, has its own."""
    shares = numbers.value_counts(normalize=True)
    piles = np.sort(shares.index[shares >= 1 / SEGMENT_RANGES])
    others = numbers[~numbers.isin(piles)]
    levels = np.linspace(0, 1, SEGMENT_RANGES - len(piles) + 1)[1:-1]
    edges = np.sort(np.r_[others.quantile(levels), np.nextafter(piles, -np.inf), piles])
    return pd.Series(edges.searchsorted(numbers), numbers.index)

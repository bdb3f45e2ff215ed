"""A learner with the columns and labels that it was trained on: predict, update, save and load."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.expected import Expected
from classbook.classify.fallbacks import Fallback, choose_predictors
from classbook.classify.findings import Finding
from classbook.classify.labels import as_type, find_positive
from classbook.classify.learners import Rows, attach_encoder, new_learner
from classbook.classify.learners.predictor import Predictor
from classbook.classify.metrics.measures import choose_classes
from classbook.classify.migrations import migrate
from classbook.classify.model_file import StoredModel, read_model, write_model
from classbook.classify.options import ONLINE
from classbook.classify.profile import Profile
from classbook.classify.recurring import RecurringRows
from classbook.classify.results import CaseEstimate, SelfTraining, Target
from classbook.classify.seen import SeenRows
from classbook.classify.watching import Watch, warn_of
from classbook.errors import InputError
from classbook.progress import progress
from classbook.reading.arff import WEIGHT_COLUMN
from classbook.reading.batches import WEIGHT, ExtraColumns
from classbook.reading.examples import Examples, Label, read_all, read_new
from classbook.reading.frames import columns_of
from classbook.reading.messages import format_list, warn
from classbook.reading.options import Reading
from classbook.reading.records import SOURCE, as_records, read_records
from classbook.reading.schema import Schema
from classbook.reading.spellings import use_known_spellings
from classbook.reading.tables import Source, describe_source
from classbook.search.leaderboard import LeaderboardRow
from classbook.search.plan import DEFAULT_PLAN, Plan

BLOCK_ROWS = 25_000  # Rows are scored in blocks, which bounds the memory of their encoding.
TYPICAL_ROWS = 500  # This many made-up rows are enough to guess an older model's rarer class.
# These attributes hold only JSON values, and a model file has them under the same names.
PLAIN_RESULTS = (
    "true_shares",
    "metric",
    "thresholds",
    "positive",
    "target",
    "unlabelled",
    "estimates",
    "leaderboard",
    "holds_rows",
)


class _Scores(NamedTuple):
    """One batch's n x K probabilities, with the index of its rows."""

    probabilities: NDArray
    rows: pd.Index | None
    label_dtype: Any  # This is the type of any labels that came with the rows.


class Model:
    """What `fit` and `load` return.

    Methods take any data that `fit` takes, and the fields of `classbook.reading.options.Reading` as
    keywords. To predict, a file's name must be a `Path`.
    """

    def __init__(self, schema: Schema, predictor: Predictor) -> None:
        self.schema = schema
        self.predictor = predictor
        # These answer for subjects and times that training never saw.
        self.fallbacks: list[Fallback] = []
        self.recurring: RecurringRows | None = None
        # Each oversampled class is paired with its share of the real rows.
        self.true_shares: list[tuple[Any, float]] = []
        self.typical = Profile()
        self.seen: SeenRows | None = SeenRows()  # An older model has none.
        self.metric = DEFAULT_PLAN.metric
        # There is one for each class, as `choose_classes` takes them.
        self.thresholds: list[float] | None = None
        self.positive: Any = None  # This class matters. It was named, or else is the rarer of two.
        # This is a precision or a recall that was asked for, and what came of it.
        self.target: Target | None = None
        self.unlabelled: SelfTraining | None = None
        self.findings: list[Finding] = []
        # The estimates are from held-out rows, and the one that leads comes first.
        self.estimates: list[CaseEstimate] = []
        self.leaderboard: list[LeaderboardRow] = []
        self.holds_rows = False  # A model of format 4 or earlier keeps no promise of privacy.
        self._expected: Expected | None = None  # This follows from the profile, once it is needed.

    @property
    def name(self) -> str:
        """The learner's name, as --model takes it."""
        return self.predictor.name

    @property
    def classes(self) -> list:
        """The labels in sorted order, which is the order of the probability columns."""
        return sorted(self.predictor.labels)

    @property
    def expected(self) -> Expected:
        """What the profile says of new rows."""
        self._expected = self._expected or Expected(self.schema, self.typical)
        return self._expected

    def predict(self, data: Source, **reading: Any) -> NDArray:
        """Return each row's label: the most probable one, unless a metric has set thresholds."""
        predictions = []
        for scores in self._score_new(data, Reading.of(reading, self.predict))[0]:
            p = scores.probabilities
            classes = np.array(as_type(self.classes, scores.label_dtype))
            labels = classes[choose_classes(p, self.thresholds)]
            is_unanswered = np.isnan(p[:, 0])
            predictions.append(
                np.where(is_unanswered, None, labels) if is_unanswered.any() else labels
            )
        return np.concatenate(predictions)

    def predict_proba(self, data: Source, **reading: Any) -> pd.DataFrame:
        """Return a column per class, under a DataFrame's own index or each document's path.

        `attrs["findings"]` lists the ways in which the rows are unlike training's.
        """
        scores, findings = self._score_new(data, Reading.of(reading, self.predict_proba))
        columns = _header(*self.classes).view()
        parts = [pd.DataFrame(s.probabilities, s.rows, columns, copy=False) for s in scores]
        table = pd.concat(parts) if len(parts) > 1 else parts[0]
        table.attrs["findings"] = [finding.to_json() for finding in findings]
        return table

    def update(
        self, data: Source, label: Label | None = None, *, weight: str | None = None, **reading: Any
    ) -> Self:
        """Add labelled examples to a naive Bayes model. If that fails, the model is as it was.

        A model that had weights takes them from the same column, unless `weight` names another.
        """
        updated, findings = self.updated(data, label, weight, Reading.of(reading, self.update))
        warn_of(findings)
        self.__dict__ = updated.__dict__
        return self

    def updated(
        self, data: Source, label: Label | None, weight: str | None, options: Reading
    ) -> tuple[Self, list[Finding]]:
        """Return a copy that has learnt the examples, and how they differ from earlier ones."""
        if self.name not in ONLINE:
            raise InputError(
                f"Only bayes and bernoulli models can be updated; this is {self.name}."
            )
        if weight is None:  # The first fit's column is used. An ARFF file brings its own.
            used = (name for name, why in self.schema.left_out.items() if why == "weight")
            weight = next((name for name in used if name != WEIGHT_COLUMN), None)
        updated = deepcopy(self)
        updated.estimates = []  # They were for the model as it was.
        watch = Watch(self, describe_source(data))
        label = True if label is None else label  # True asks for the model's own label column.
        batches = read_for(watch, data, options, label, (), {WEIGHT: weight})
        batches = with_progress(batches, "Learning")
        updated.learn(batches if weight is None else [read_all(batches)])
        if self.thresholds and updated.classes != self.classes:
            warnings.warn(
                "The thresholds do not cover the new classes, so the model now "
                "predicts the most probable class. Fit it on all the data to choose new ones.",
                stacklevel=2,
            )
            updated.metric = DEFAULT_PLAN.metric
            updated.thresholds = None
            updated.target = None
        return updated, watch.findings()

    def save(self, path: str | Path) -> None:
        """Write the model to a file, which `load` opens."""
        facts = self.predictor.facts() | {
            "model": self.name,
            "schema": asdict(self.schema),
            "fallbacks": [fallback.state() for fallback in self.fallbacks],
            "typical": self.typical.state(),
            "seen": self.seen and asdict(self.seen),
            "recurring": self.recurring and asdict(self.recurring),
            "findings": [finding.to_json() for finding in self.findings],
        }
        facts |= {name: getattr(self, name) for name in PLAIN_RESULTS}
        write_model(path, StoredModel(facts, self.predictor.learner.state()))

    def learn(self, batches: Iterable[Examples]) -> None:
        """Add a stream of typed rows to a naive Bayes model."""
        for batch in batches:
            plan = Plan(metric=self.metric, weights=batch.weights)
            if batch.weights is None:
                self.predictor.count(batch.rows, batch.labels)
            else:
                self.predictor.fit(batch.rows, batch.labels, plan)
            for fallback in self.fallbacks:
                fallback.learn(batch.rows, batch.labels, plan)
            if self.recurring:
                self.recurring.forget_contradicted(columns_of(batch.rows), batch.labels)
            self._remember(batch.rows)
        self.predictor.settle()

    def _remember(self, rows: pd.DataFrame) -> None:
        """Add training rows to the profile, and to the hashes by which they are known again."""
        self.typical.add(rows, self.schema.kinds)
        if self.seen:
            self.seen.add(rows, self.schema)
        self._expected = None

    def take_results(self, other: "Model") -> None:
        """Take all that another model has measured or settled on held-out rows."""
        for name in (*PLAIN_RESULTS, "findings", "fallbacks"):
            setattr(self, name, getattr(other, name))

    def score_rows(self, rows: Rows) -> NDArray:
        """Return the probabilities of rows that are already typed."""
        if not isinstance(rows, pd.DataFrame):
            return self._score_block(rows)
        starts = progress(range(0, len(rows), BLOCK_ROWS), "Scoring")
        return np.vstack(
            [self._score_block(rows.iloc[start : start + BLOCK_ROWS]) for start in starts]
        )

    def _score_block(self, rows: Rows) -> NDArray:
        p = self._score_by_predictors(rows)
        return self.recurring.adjust(p, columns_of(rows), self.classes) if self.recurring else p

    def _score_by_predictors(self, rows: Rows) -> NDArray:
        if not self.fallbacks:
            return self.predictor.probabilities(rows)
        predictors = [self.predictor, *(fallback.predictor for fallback in self.fallbacks)]
        columns = columns_of(rows)
        places = choose_predictors(self.fallbacks, columns)
        p = np.empty((len(places), len(self.predictor.labels)))
        for place in np.unique(places):
            is_own = places == place
            own = {name: cells[is_own] for name, cells in columns.items()}
            p[is_own] = predictors[place].probabilities(own)
        return p

    def score_batch(self, batch: Examples) -> NDArray:
        """Return the probabilities, which are NaN for a file's row that is not data."""
        p = self.score_rows(batch.rows)
        p[batch.rows.index.isin(list(batch.unanswered))] = np.nan
        return p

    def _score_new(self, data: Source, options: Reading) -> tuple[list[_Scores], list[Finding]]:
        """Return each batch's scores, and the findings, which are raised as warnings too."""
        if isinstance(data, str):
            data = self._as_texts(data)
        if records := as_records(data, self.schema):
            labels = [record.get(self.schema.label) for record in records]
            known = [label for label in labels if label is not None and label == label]
            rows, doubts = read_records(records, self.schema, options)
            use_known_spellings(rows, self.typical.counts)
            watch = Watch(self, SOURCE)
            watch.add(rows, doubts)
            scores = [
                _Scores(self.score_rows(rows), None, pd.Index(known).dtype if known else None)
            ]
        else:
            watch = Watch(self, describe_source(data))
            batches = read_for(watch, data, options)
            scores = [_Scores(self.score_batch(b), b.index, b.label_dtype) for b in batches]
        findings = watch.findings()
        warn_of(findings)
        return scores, findings

    def _as_texts(self, text: str) -> list[str]:
        """A string may come from anyone, so it is never taken for a file's name."""
        if not self.schema.hints().documents:
            raise InputError(
                f"A string is one text, but the model needs {format_list(self.schema.inputs)}. "
                "To read a file, pass its name as a pathlib.Path."
            )
        return [text]


def load(path: str | Path) -> Model:
    """Open a saved model. No code from the file is run."""
    try:
        model = _restore(path)
        _check(model)
    except (InputError, FileNotFoundError, PermissionError, IsADirectoryError):
        raise
    except Exception as error:  # A foreign file can fail in any of its layers.
        reason = str(error).partition("\n")[0][:200]
        raise InputError(f"{path} is damaged, or is not a classbook model ({reason}).") from None
    return model


def open_model(model: Model | str | Path, encoder: str | None) -> Model:
    """Return the model, loaded if it is a path, with the sentence encoder that the user names."""
    model = model if isinstance(model, Model) else load(model)
    attach_encoder(model.predictor.learner, encoder)
    return model


def positive_number(model: Model, named: object = None) -> int | None:
    """Return the place in `classes` of the class that is named, or else of the model's own."""
    if (name := model.positive if named is None else named) is not None:
        return find_positive(name, model.classes)
    if len(model.classes) != 2:
        return None
    # An older file names none. Some kinds count their classes, and for the others it is a guess.
    if (sizes := getattr(model.predictor.learner, "class_counts", None)) is not None:
        return int(sizes[model.predictor.labels.index(model.classes[1])] <= sizes.sum() / 2)
    rows = model.typical.draw(model.schema.kinds, TYPICAL_ROWS, np.random.default_rng(0))
    # The rarer class has the lower threshold, as it has the lower share.
    shares = model.thresholds or model.score_rows(rows).mean(axis=0)
    guess = int(shares[1] <= shares[0])
    warn(f"This older model names no --positive class, so {model.classes[guess]!r} is taken.")
    return guess


def read_for(
    watch: Watch,
    data: Source,
    options: Reading,
    label: Label | bool | None = None,
    keep: Sequence = (),
    extra_columns: ExtraColumns | None = None,
) -> Iterator[Examples]:
    """Yield new data in batches for the watch's model, and show each to the watch."""
    model = watch.model
    known = list(model.predictor.labels), model.typical.counts
    for batch in read_new(data, model.schema, options, label, keep, *known, extra_columns):
        rows = batch.rows.drop(batch.non_data_rows) if len(batch.non_data_rows) else batch.rows
        watch.add(columns_of(rows), batch.doubts)
        yield batch


def with_progress(batches: Iterable[Examples], doing: str) -> Iterator[Examples]:
    """Count the rows on a terminal. How many there are is not known until they have been read."""
    with progress(None, doing) as bar:
        bar.unit = " rows"
        for batch in batches:
            yield batch
            bar.update(len(batch.rows))


@lru_cache(typed=True)  # Making it takes a fifth of one row's time.
def _header(*classes: object) -> pd.Index:
    return pd.Index(classes)


def _restore(path: str | Path) -> Model:
    stored, retired_learner = migrate(read_model(path), path)
    facts = stored.facts
    schema = Schema(**facts["schema"])
    learner = retired_learner or new_learner(facts["model"], facts["kinds"])
    model = Model(schema, Predictor(facts["model"], facts["kinds"], learner))
    model.predictor.restore(facts, stored.state)
    model.fallbacks = [Fallback.restore(each, model.predictor) for each in facts["fallbacks"]]
    model.typical = Profile.restore(facts["typical"])
    model.seen = facts["seen"] and SeenRows(**facts["seen"])
    model.recurring = facts["recurring"] and RecurringRows(**facts["recurring"])
    model.findings = list(map(Finding.from_json, facts["findings"]))
    for name in PLAIN_RESULTS:
        setattr(model, name, facts[name])
    return model


def _check(model: Model) -> None:
    """Classify a blank row, which shows at once whether a model's parts fit together."""
    _ = model.schema.inputs  # This refuses a kind of column that only a later release knows.
    kinds = model.schema.kinds
    blank = {name: np.array([np.nan if kinds[name] == "number" else ""]) for name in kinds}
    for predictor in (model.predictor, *(fallback.predictor for fallback in model.fallbacks)):
        choose_classes(predictor.probabilities(blank), model.thresholds)
    if model.fallbacks:
        choose_predictors(model.fallbacks, blank)

"""A learner with the columns and labels that it was trained on: predict, update, save and load."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.drift import Drift, Expected
from classbook.classify.explaining.columns import column_weights
from classbook.classify.kinds import ONLINE, Rows, attach_encoder, new_learner
from classbook.classify.kinds.repeats import fit_weighted, rescaled
from classbook.classify.labels import as_type, find_positive
from classbook.classify.migrations import migrate
from classbook.classify.model_file import StoredModel, read_model, write_model
from classbook.classify.profile import Profile
from classbook.classify.scoring.metrics import choose_classes
from classbook.datasets.batches import WEIGHT, Beside
from classbook.datasets.examples import Batch, Examples, Label, read_all, read_new
from classbook.datasets.labels import check_class_count
from classbook.errors import InputError
from classbook.progress import progress
from classbook.reading.frames import columns_of
from classbook.reading.messages import MOST_LISTED, UnlikeTraining, some, warn
from classbook.reading.options import Reading
from classbook.reading.records import SOURCE, as_records, read_records
from classbook.reading.schema import Schema
from classbook.reading.spellings import use_known_spellings
from classbook.reading.tables import Source, describe_source
from classbook.search.plan import DEFAULT_PLAN, Plan

BLOCK = 25_000  # rows scored at a time, which bounds the memory of their encoding
TYPICAL_ROWS = 500


class Model:
    """What `fit` and `load` return. Methods take any data that `fit` takes, and the fields of
    `classbook.reading.options.Reading` as keywords."""

    def __init__(self, name: str, schema: Schema, learner: Any = None) -> None:
        self.name = name
        self.schema = schema
        self.learner: Any = learner or new_learner(name, schema.kinds)
        self.labels: list = []  # by the learner's class numbers
        self.metric = DEFAULT_PLAN.metric
        self.thresholds: list[float] | None = None  # by class, as `choose_classes` takes them
        self.positive: Any = None  # the class that matters: as named, or else the rarer of two
        self.target: dict | None = None  # a precision or a recall, and what came of it
        self.unlabelled: dict | None = None  # what came of self-training
        self._units: list[float] | None = None  # of weight, by the learner's class numbers
        self._power = 1.0  # that tempers a self-trained learner's probabilities
        self.typical = Profile()
        self._expected: Expected | None = None  # follows from the profile, once it is needed

    @property
    def classes(self) -> list:
        """The labels in sorted order, which is the order of the probability columns."""
        return sorted(self.labels)

    def predict(self, data: Source, **reading: Any) -> NDArray:
        """Return each row's label: the most probable one, unless a metric has set thresholds."""
        predictions = []
        for p, _, label_dtype in self._score_new(data, Reading.of(reading, self.predict)):
            classes = np.array(as_type(self.classes, label_dtype))
            predictions.append(classes[choose_classes(p, self.thresholds)])
        return np.concatenate(predictions)

    def predict_proba(self, data: Source, **reading: Any) -> pd.DataFrame:
        """Return a column per class, under a DataFrame's own index or each document's path."""
        scored = self._score_new(data, Reading.of(reading, self.predict_proba))
        columns = _header(*self.classes).view()
        first, *rest = (pd.DataFrame(p, index, columns, copy=False) for p, index, _ in scored)
        return pd.concat([first, *rest]) if rest else first

    def update(
        self, data: Source, label: Label | None = None, *, weight: str | None = None, **reading: Any
    ) -> Self:
        """Add labelled examples to a naive Bayes model. If that fails, the model is as it was.

        A model that had weights takes them from the same column, unless `weight` names another.
        """
        if self.name not in ONLINE:
            raise InputError(
                f"Only bayes and bernoulli models can be updated; this is {self.name}."
            )
        own = (name for name, why in self.schema.left_out.items() if why == "weight")
        weight = next(own, None) if weight is None else weight
        updated, label = deepcopy(self), True if label is None else label
        batches = read_for(
            updated, data, Reading.of(reading, self.update), label, (), {WEIGHT: weight}
        )
        batches, plan = with_progress(batches, "Learning"), Plan(metric=self.metric)
        if weight is not None:
            batches = iter([whole := read_all(batches)])
            plan = replace(plan, weights=whole.weights)
        updated.learn(((batch.rows, batch.labels) for batch in batches), plan)
        if self.thresholds and updated.classes != self.classes:
            warnings.warn(
                "The thresholds do not cover the new classes, so the model now "
                "predicts the most probable class. Fit it on all the data to choose new ones.",
                stacklevel=2,
            )
            updated.metric, updated.thresholds, updated.target = DEFAULT_PLAN.metric, None, None
        vars(self).update(vars(updated))
        return self

    def save(self, path: str | Path) -> None:
        facts = {
            "model": self.name,
            "schema": asdict(self.schema),
            "labels": self.labels,
            "metric": self.metric,
            "thresholds": self.thresholds,
            "typical": vars(self.typical),
            "positive": self.positive,
            "target": self.target,
            "unlabelled": self.unlabelled,
            "units": self._units,
            "power": self._power,
        }
        write_model(path, StoredModel(facts, self.learner.state()))

    def learn(self, batches: Iterable[Batch], plan: Plan = DEFAULT_PLAN) -> Self:
        """Train on rows that are already typed: any number of batches for naive Bayes, else one."""
        sizes, is_new = Counter[Any](), not self.labels
        for rows, labels in batches:
            sizes.update(labels.tolist())
            if self.labels and isinstance(self.labels[0], str) != isinstance(labels[0], str):
                raise InputError(f"Labels mix text and numbers: {self.labels[0]!r}, {labels[0]!r}.")
            known = len(self.labels)
            self.labels += sorted(set(labels.tolist()) - set(self.labels))
            check_class_count(len(self.labels))
            self.typical.add(rows, self.schema.kinds, self.schema.undated)
            y, units = pd.Index(self.labels).get_indexer(labels), self._units
            if units is None and plan.weights is not None:
                units = [1.0] * known  # the earlier rows weighed 1
            self._units = fit_weighted(self.learner, rows, y, plan, units)
        if self.positive is None and is_new and len(self.labels) == 2:
            self.positive = min(self.classes[::-1], key=sizes.__getitem__)  # a tie goes to "yes"
        self.metric, self._expected = plan.metric, None
        return self

    def score_rows(self, rows: Rows) -> NDArray:
        """Return the probabilities of rows that are already typed."""
        if not isinstance(rows, pd.DataFrame):
            bare = getattr(self.learner, "takes_columns", False)
            return self._finish(self.learner.probabilities(rows if bare else pd.DataFrame(rows)))
        starts = progress(range(0, len(rows), BLOCK), "Scoring")
        blocks = [self.learner.probabilities(rows.iloc[start : start + BLOCK]) for start in starts]
        return self._finish(np.vstack(blocks))

    def _finish(self, p: NDArray) -> NDArray:
        """Return the learner's probabilities as the model's, in the order of `classes`."""
        order = sorted(range(len(self.labels)), key=self.labels.__getitem__)
        return rescaled(p, self._units, self._power)[:, order]

    def _score_new(self, data: Source, options: Reading) -> Iterator[tuple[NDArray, Any, Any]]:
        """Yield each batch's probabilities, its index, and the type of any labels that it has."""
        if records := as_records(data, self.schema):
            labels = [record.get(self.schema.label) for record in records]
            known = [label for label in labels if label is not None and label == label]
            rows, drift = read_records(records, self.schema, options), _watch(self)
            use_known_spellings(rows, self.typical.counts)
            drift.add(rows)
            _report(self, drift, SOURCE)
            yield self.score_rows(rows), None, pd.Index(known).dtype if known else None
        else:
            for batch in read_for(self, data, options):
                yield self.score_rows(batch.rows), batch.index, batch.label_dtype


def load(path: str | Path) -> Model:
    """Open a saved model. No code from the file is run."""
    try:
        model = _restore(path)
        _check(model)
    except (InputError, FileNotFoundError, PermissionError, IsADirectoryError):
        raise
    except Exception as error:  # a foreign file can fail in any of its layers
        reason = str(error).partition("\n")[0][:200]
        raise InputError(f"{path} is damaged, or is not a classbook model ({reason}).") from None
    return model


def open_model(model: Model | str | Path, encoder: str | None) -> Model:
    """Return the model, loaded if it is a path, with the sentence encoder that the user names."""
    model = model if isinstance(model, Model) else load(model)
    attach_encoder(model.learner, encoder)
    return model


def positive_number(model: Model, named: object = None) -> int | None:
    """Return the place in `classes` of the class that is named, or else of the model's own."""
    if (name := model.positive if named is None else named) is not None:
        return find_positive(name, model.classes)
    if len(model.labels) != 2:
        return None
    # An older file names none. Some kinds count their classes, and for the others it is a guess.
    if (sizes := getattr(model.learner, "class_counts", None)) is not None:
        return int(sizes[model.labels.index(model.classes[1])] <= sizes.sum() / 2)
    rows = model.typical.draw(model.schema.kinds, TYPICAL_ROWS, np.random.default_rng(0))
    shares = model.thresholds or model.score_rows(rows).mean(axis=0)
    guess = int(shares[1] <= shares[0])
    warn(f"This older model names no --positive class, so {model.classes[guess]!r} is taken.")
    return guess


def read_for(
    model: Model,
    data: Source,
    options: Reading,
    label: Label | bool | None = None,
    keep: Sequence = (),
    beside: Beside | None = None,
) -> Iterator[Examples]:
    """Yield new data in batches, and then name the columns that are unlike training's."""
    drift, categories = _watch(model), model.typical.counts
    known = list(model.labels), categories
    for batch in read_new(data, model.schema, options, label, keep, *known, beside):
        drift.add(columns_of(batch.rows.drop(batch.strays) if len(batch.strays) else batch.rows))
        yield batch
    _report(model, drift, describe_source(data))


def with_progress(batches: Iterable[Examples], doing: str) -> Iterator[Examples]:
    """Count the rows on a terminal. How many there are is not known until they have been read."""
    with progress(None, doing) as bar:
        bar.unit = " rows"
        for batch in batches:
            yield batch
            bar.update(len(batch.rows))


def _watch(model: Model) -> Drift:
    model._expected = model._expected or Expected(model.schema, model.typical)
    return Drift(model._expected)


def _report(model: Model, drift: Drift, source: str) -> None:
    """Name each column once, starting with the one that the model relies on most."""
    found: dict[tuple, object] = {}
    for excess in drift.findings():
        found.setdefault(tuple(model.schema.sources(excess.feature)), excess)
    weights = drift.expected.weights
    if len(found) > 1 and (new := {name for names in found for name in names} - set(weights)):
        weights |= dict.fromkeys(new, 0.0) | column_weights(model, new)
    ranked = sorted(found, key=lambda names: -max(weights.get(n, 0) for n in names))
    lines = [f"{source}: {found[names]}." for names in ranked[:MOST_LISTED]]
    if others := [names[0] for names in ranked[MOST_LISTED:]]:
        lines.append(f"{source}: the columns {some(others)} are unlike the training data too.")
    for line in lines:
        warn(line, UnlikeTraining)


@lru_cache(typed=True)  # making it takes a fifth of one row's time
def _header(*classes: object) -> pd.Index:
    return pd.Index(classes)


def _restore(path: str | Path) -> Model:
    stored, retired_learner = migrate(read_model(path), path)
    facts = stored.facts
    model = Model(facts["model"], Schema(**facts["schema"]), retired_learner)
    model.learner.restore(stored.state)
    model.labels = facts["labels"]
    model.metric = facts["metric"]
    model.thresholds = facts["thresholds"]
    model.typical = Profile(**facts["typical"])
    model.positive = facts["positive"]
    model.target = facts["target"]
    model.unlabelled = facts["unlabelled"]
    model._units = facts["units"]
    model._power = facts["power"]
    return model


def _check(model: Model) -> None:
    """Classify a blank row, which shows at once whether a model's parts fit together."""
    kinds = model.schema.kinds
    blank = {name: np.array([np.nan if kinds[name] == "number" else ""]) for name in kinds}
    choose_classes(model.score_rows(blank), model.thresholds)

"""`classbook fit`: rows -> validation -> fits -> a model, from a whole table or from a stream."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from classbook.classify.findings import Finding
from classbook.classify.fitting import Fitter, Trained, set_positive
from classbook.classify.learners.predictor import Predictor
from classbook.classify.model import Model, open_model, positive_number, with_progress
from classbook.classify.model_file import model_lock
from classbook.classify.options import (
    ONLINE,
    OPTION_NAMES,
    TrainOptions,
    needs_scores,
    require_no_refit,
    take_options,
)
from classbook.classify.validation.counts import as_counted_rows
from classbook.classify.validation.sampling import StreamSample
from classbook.classify.validation.stage import Validation, validate, without_leaking_columns
from classbook.cluster import on_cluster
from classbook.errors import InputError
from classbook.files import STANDARD_INPUT, check_outputs
from classbook.reading.batches import WEIGHT, Examples
from classbook.reading.examples import Label, read_all, read_training
from classbook.reading.messages import some, warn
from classbook.reading.options import Reading
from classbook.reading.schema import Schema
from classbook.reading.tables import Source, files_read
from classbook.search.plan import DEFAULT_PLAN


def fit(
    data: Source,
    label: Label | None = None,
    model: str = "best",
    *,
    output: str | Path | None = None,
    update: bool = False,
    scheduler: str | None = None,
    **keywords: Any,
) -> Model:
    """Train a model. `label` names the column to predict, or holds the labels themselves.

    Each keyword is the `classbook fit` flag of that name: a field of `TrainOptions` or `Reading`.
    """
    options, others = take_options(model, keywords)
    reading = Reading.of(others, fit, OPTION_NAMES)
    check_outputs([output], files_read(data, reading, filed=True))
    if update:
        return _update(output, data, label, options, others)
    with on_cluster(scheduler):
        trained = train(data, label, options, reading)
    if trained.target and not trained.target["reached"]:
        warn(f"A precision of {options.precision} cannot be reached, so the model has no cut.")
    if output is not None:
        trained.save(output)
    return trained


def train(data: Source, label: Label | None, options: TrainOptions, reading: Reading) -> Model:
    """Return a model of the data, which is read a batch at a time if the model allows that."""
    whole_columns = options.group, options.time, options.encoder, options.weight
    if options.model in ONLINE and not needs_scores(options) and whole_columns == (None,) * 4:
        return _train_on_stream(data, label, options, reading)
    return train_on_table(data, label, options, reading).model


def train_on_table(
    data: Source,
    label: Label | None,
    options: TrainOptions,
    reading: Reading,
    keep: Sequence = (),
    by: str | None = None,
    scored: bool = False,
) -> Trained:
    """Read all the rows, with the columns to `keep` and to score `by`.

    Held-out rows are `scored` if that is asked for, and whenever the model needs them.
    """
    fitter = Fitter(options)
    schema, batches = _read(data, label, options, reading, keep, by)
    examples = as_counted_rows(schema, read_all(batches))
    if scored and len(examples.rows) < 2:
        raise InputError("Cross-validation needs at least two rows.")
    trained = fitter.train(validate(schema, examples, options.independent), scored)
    _warn_of_findings(trained.model)
    return trained


def _read(
    data: Source,
    label: Label | None,
    options: TrainOptions,
    reading: Reading,
    keep: Sequence = (),
    by: str | None = None,
    stream: bool = False,
) -> tuple[Schema, Iterator[Examples]]:
    beside = {WEIGHT: options.weight, "--by": by}
    return read_training(
        data, label, reading, options.group, options.time, keep, stream, beside, options.unlabelled
    )


def _train_on_stream(
    data: Source, label: Label | None, options: TrainOptions, reading: Reading
) -> Model:
    """Count every row, and validate on a sample. A short stream is its own sample."""
    fitter = Fitter(options)
    schema, batches = _read(data, label, options, reading, stream=True)
    head = _head(batches)
    sample = StreamSample(head[0])
    if sum(len(batch.rows) for batch in head) <= sample.capacity:
        model = fitter.train(validate(schema, read_all(head), options.independent)).model
        _warn_of_findings(model)
        return model
    schema, findings = without_leaking_columns(schema, head[0])
    model = _counted(schema, options, chain(head, batches), sample)
    validation = validate(schema, sample.examples, options.independent)
    if validation.schema.kinds != schema.kinds:  # The head of the stream did not show this leak.
        _require_second_reading(data, validation.findings)
        _, batches = _read(data, label, options, reading, stream=True)
        model = _counted(validation.schema, options, batches)
    validation.findings[:0] = findings
    _with_samples_results(model, fitter.train(validation).model, validation, sample.examples)
    _warn_of_findings(model)
    return model


def _head(batches: Iterator[Examples]) -> list[Examples]:
    """Return the first batches: all of them, or enough to overfill a sample."""
    head = [next(batches)]
    capacity = StreamSample(head[0]).capacity
    while sum(len(each.rows) for each in head) <= capacity and (batch := next(batches, None)):
        head.append(batch)
    return head


def _counted(
    schema: Schema,
    options: TrainOptions,
    batches: Iterator[Examples],
    sample: StreamSample | None = None,
) -> Model:
    model = Model(schema, Predictor.new(options.model, schema.kinds))
    for batch in with_progress(batches, "Learning"):
        batch = replace(batch, rows=schema.select(batch.rows))
        model.learn(batch.rows, batch.labels)
        if sample:
            sample.add(batch)
    return model


def _require_second_reading(data: Source, findings: list[Finding]) -> None:
    if isinstance(data, str | Path) and (str(data) == STANDARD_INPUT or Path(data).is_fifo()):
        names = [name for finding in findings for name in finding.columns]
        raise InputError(
            f"{some(names)} would give the label away, which showed only at the end of the input. "
            "Save the input as a file, or pass --column NAME=ignore."
        )


def _with_samples_results(
    model: Model, of_sample: Model, validation: Validation, sample: Examples
) -> None:
    """Give a streamed model the findings, decisions and fallbacks of its sample's."""
    model.take_results(of_sample)
    if len(validation.y) < len(sample.labels):
        # Oversampled rows cannot be taken out of the counts, but the classes' shares can be undone.
        classes, y = sample.class_numbers()
        kept = dict(zip(classes, np.bincount(validation.y) / np.bincount(y), strict=True))
        model.predictor.units = [float(kept[label]) for label in model.predictor.labels]
    for unit in (unit for fallback in model.fallbacks for unit in fallback.units):
        # The profile shows the values that the stream held outside the sample.
        [name, *others] = unit.kinds
        values = model.typical.ends[name] if unit.is_time else model.typical.counts.get(name)
        if values and not others:
            unit.add({name: list(values)})


def _warn_of_findings(model: Model) -> None:
    for finding in model.findings:
        finding.warn()


def _update(
    path: str | Path | None, data: Source, label: Label | None, options: TrainOptions, reading: dict
) -> Model:
    if path is None:
        raise InputError("update=True needs the model's file as `output`.")
    with model_lock(path):
        model = open_model(path, options.encoder)
        require_no_refit(options, model.name)
        if options.metric not in (None, DEFAULT_PLAN.metric, model.metric):
            raise InputError(
                f"This model was trained for {model.metric}: fit a new one for {options.metric}."
            )
        is_named = model.thresholds and options.positive is not None
        if is_named and positive_number(model, options.positive) != positive_number(model):
            raise InputError("This model's cut is for another class: fit a new one for --positive.")
        model.update(data, label, weight=options.weight, **reading)
        set_positive(model, options.positive)
        model.save(path)
    return model

"""Naive Bayes from a stream: every row is counted, and a sample of them is validated."""

import pickle
from collections.abc import Callable, Iterator
from dataclasses import replace
from io import BufferedRandom
from itertools import chain
from tempfile import TemporaryFile

import numpy as np

from classbook.classify.findings import FindingKind
from classbook.classify.fitting import Fitter
from classbook.classify.learners.predictor import Predictor
from classbook.classify.model import Model, with_progress
from classbook.classify.options import TrainOptions
from classbook.classify.validation.counts import as_counted_rows
from classbook.classify.validation.sampling import StreamSample
from classbook.classify.validation.stage import validate
from classbook.reading.batches import Examples
from classbook.reading.examples import read_all
from classbook.reading.schema import Schema


def train_on_stream(
    read: Callable[[], tuple[Schema, Iterator[Examples]]], is_pipe: bool, options: TrainOptions
) -> Model:
    """Return a model of the batches that `read` gives.

    They may have to be read again, once the sample has been validated. A pipe can be read only
    once, so its batches are kept on disk.
    """
    schema, batches = read()
    if not is_pipe:
        return _train(schema, batches, lambda: read()[1], options)
    with TemporaryFile() as file:
        return _train(schema, _written(batches, file), lambda: _read_back(file), options)


def _train(
    schema: Schema,
    batches: Iterator[Examples],
    read_again: Callable[[], Iterator[Examples]],
    options: TrainOptions,
) -> Model:
    """Fit two models: one on all the rows, and one on a sample, for its estimates and fallbacks."""
    fitter = Fitter(options)
    head = _head(batches)
    sample = StreamSample(head[0])
    is_short = sum(len(batch.rows) for batch in head) <= sample.capacity
    if is_short or head[0].weights is not None:  # ARFF's weights need all the rows at once.
        examples = as_counted_rows(schema, read_all(chain(head, batches)))
        return fitter.train(validate(schema, examples, options.independent)).model
    model = _counted(schema, schema.kinds, options, chain(head, batches), sample)
    validation = validate(schema, sample.examples, options.independent)
    if any(finding.kind is FindingKind.OVERSAMPLING for finding in validation.findings):
        # A sample misses the originals of most such rows, so only the whole table shows them all.
        return fitter.train(validate(schema, read_all(read_again()), options.independent)).model
    sampled = fitter.train(validation).model
    # The estimates hold only for a model that takes the same features in the same way.
    if (sampled.schema.kinds, sampled.predictor.kinds) != (schema.kinds, schema.kinds):
        model = _counted(sampled.schema, sampled.predictor.kinds, options, read_again())
    model.take_results(sampled)
    if model.fallbacks:
        _teach_fallbacks(model, read_again(), sample)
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
    kinds: dict[str, str],
    options: TrainOptions,
    batches: Iterator[Examples],
    sample: StreamSample | None = None,
) -> Model:
    """Return a model of all the batches. Any `sample` is drawn from them on the way."""

    def selected(batch: Examples) -> Examples:
        batch = replace(batch, rows=schema.select(batch.rows))
        if sample:
            sample.add(batch)
        return batch

    model = Model(schema, Predictor.new(options.model, kinds))
    model.learn(map(selected, with_progress(batches, "Learning")))
    return model


def _teach_fallbacks(model: Model, batches: Iterator[Examples], sample: StreamSample) -> None:
    """Add the rows outside the sample to the fallbacks, which keep the sample's calibration."""
    for batch in with_progress(batches, "Learning for new cases"):
        others = batch.take(np.flatnonzero(~batch.rows.index.isin(sample.examples.rows.index)))
        for fallback in model.fallbacks if len(others.rows) else ():
            fallback.learn(others.rows, others.labels)


def _written(batches: Iterator[Examples], file: BufferedRandom) -> Iterator[Examples]:
    for batch in batches:
        pickle.dump(batch, file)
        yield batch


def _read_back(file: BufferedRandom) -> Iterator[Examples]:
    file.seek(0)
    while file.peek(1):
        yield pickle.load(file)

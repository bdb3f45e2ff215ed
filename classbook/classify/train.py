"""`classbook fit`: rows -> validation -> fits -> a model, and updates to one."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from classbook.classify.fitting import Fitter, Trained, set_positive
from classbook.classify.model import Model, open_model, positive_number
from classbook.classify.model_file import model_lock
from classbook.classify.options import (
    ONLINE,
    OPTION_NAMES,
    TrainOptions,
    needs_scores,
    require_no_refit,
    take_options,
)
from classbook.classify.streaming import train_on_stream
from classbook.classify.validation.counts import as_counted_rows
from classbook.classify.validation.stage import validate
from classbook.classify.watching import refuse, warn_of
from classbook.cluster import on_cluster
from classbook.errors import InputError
from classbook.files import STANDARD_INPUT, check_outputs
from classbook.reading.batches import WEIGHT, Examples
from classbook.reading.examples import Label, read_all, read_training
from classbook.reading.messages import warn
from classbook.reading.options import Reading
from classbook.reading.schema import Schema
from classbook.reading.tables import Source, files_read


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
    check_outputs([output], files_read(data, reading, by_class=True))
    if update:
        return _update(output, data, label, options, reading)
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
        is_path = isinstance(data, str | Path)
        is_pipe = is_path and (str(data) == STANDARD_INPUT or Path(str(data)).is_fifo())
        read = partial(_read, data, label, options, reading, stream=True)
        model = train_on_stream(read, is_pipe, options)
        warn_of(model.findings)
        return model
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
    warn_of(trained.model.findings)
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
    extra_columns = {WEIGHT: options.weight, "--by": by}
    return read_training(
        data,
        label,
        reading,
        options.group,
        options.time,
        keep,
        stream,
        extra_columns,
        options.unlabelled,
    )


def _update(
    path: str | Path | None,
    data: Source,
    label: Label | None,
    options: TrainOptions,
    reading: Reading,
) -> Model:
    if path is None:
        raise InputError("update=True needs the model's file as `output`.")
    with model_lock(path):
        model = open_model(path, options.encoder)
        require_no_refit(options, model.name)
        if options.group is not None or options.time is not None:
            warn("--update makes no folds, so it has no use for --group or --time.")
        if options.metric not in (None, model.metric):
            raise InputError(
                f"This model was trained for {model.metric}: fit a new one for {options.metric}."
            )
        is_named = model.thresholds and options.positive is not None
        if is_named and positive_number(model, options.positive) != positive_number(model):
            raise InputError("This model's cut is for another class: fit a new one for --positive.")
        model, findings = model.updated(data, label, options.weight, reading)
        remedy = "The model is as it was. Mend the new rows, or fit a new model on all the data."
        refuse(findings, False, f"Some columns are plainly unlike the earlier data. {remedy}")
        warn_of(findings)
        set_positive(model, options.positive)
        model.save(path)
    return model

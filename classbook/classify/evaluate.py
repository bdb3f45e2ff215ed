"""How well a model does on new cases: rows held out of its training, or a test file."""

from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify import verdicts
from classbook.classify.answers import Answers, Trial
from classbook.classify.losses import read_loss
from classbook.classify.metrics import summary
from classbook.classify.model import Model, open_model, positive_number
from classbook.classify.model_file import MANIFEST
from classbook.classify.options import OPTION_NAMES, TrainOptions, require_no_refit, take_options
from classbook.classify.output.tables import check_ending, write_table
from classbook.classify.results import Results
from classbook.classify.train import train
from classbook.cluster import on_cluster
from classbook.errors import InputError
from classbook.files import STANDARD_INPUT, check_outputs, write_whole
from classbook.reading.examples import ALL, Label
from classbook.reading.options import Reading
from classbook.reading.tables import Source, describe_source, files_read

MIN_KNOWN_SHARE = 0.1  # With a smaller share of the test rows, known subjects hardly move a figure.


def evaluate(
    data: Source | Model,
    label: Label | None = None,
    model: str = "best",
    report: str | Path | None = None,
    *,
    test: Source | tuple[Source, Label] | None = None,
    against: Model | str | Path | None = None,
    by: str | None = None,
    loss: str | Path | pd.DataFrame | None = None,
    errors: str | Path | None = None,
    scheduler: str | None = None,
    **keywords: Any,
) -> Results:
    """Return the results as plain values. Each keyword is the flag of that name.

    `data` is what to train on or, with `test`, may be a model or its file. `test` may be (X, y).
    """
    options, others = take_options(model, keywords)
    reading = Reading.of(others, evaluate, OPTION_NAMES)
    _check_files(data, test, [against, loss], report, errors, reading)
    trial = Trial(options, reading, by, keep=() if errors is None else ALL)
    with on_cluster(scheduler):
        answers, old = _answers(data, label, test, against, trial)

    results = _facts(answers, data, options)
    chosen = positive_number(answers.model, options.positive)
    if test is not None:
        unseen = _unseen_rows(answers, old, options.independent)
        unseen_by_ours = _unseen_rows(answers, None, options.independent)
        n_seen_by_old = len(unseen_by_ours) - len(unseen)
        results |= _on_overlap(answers, unseen, n_seen_by_old, chosen, results)
        answers = answers.part(unseen)
        old = old and old.part(unseen)
    results["scored"] = len(answers.guesses)
    if loss is not None:
        actions, costs = read_loss(loss, answers.model.classes, reading)
        answers = answers.by_loss(costs)
        old = old and old.by_loss(costs)
        results |= summary.costs(answers.held, actions, costs)
        results["thresholds"] = None
    scored = answers.scored(chosen)
    results |= summary.summarise(scored, answers.classes, chosen)
    if old is not None:
        results["against"] = "the other model" if isinstance(against, Model) else str(against)
        results["difference"] = summary.difference(scored, old.scored(chosen))
        if loss is not None:
            results["difference"]["cost"] = summary.cost_difference(answers.held, old.held, costs)
    if by is not None:
        results["by"] = str(by)
        results["segments"] = summary.segments(scored, answers.segments(by), results["metric"])
    if errors is not None:
        write_table(errors, answers.mistakes())
    if report is not None:
        from classbook.classify.output.report import describe_reliance, evaluation_pdf

        results["relies_on"] = describe_reliance(answers.model)
        write_whole(report, evaluation_pdf(results))
    return results


def _check_files(
    data: Any, test: Any, other_inputs: list, report: Any, errors: Any, reading: Reading
) -> None:
    """Refuse a mistyped name, or an output that would replace an input, before any training."""
    sources = data, test[0] if isinstance(test, tuple) else test
    read = (path for each in sources for path in files_read(each, reading, by_class=True))
    check_outputs([report, errors], chain(other_inputs, read))
    check_ending(errors)
    for path in (test, *other_inputs):
        if isinstance(path, str | Path) and str(path) != STANDARD_INPUT:
            Path(path).stat()


def _is_model(data: object) -> bool:
    """Tell a model or its file from data, which may be a zip file too."""
    if isinstance(data, str | Path) and Path(data).is_file() and is_zipfile(data):
        with ZipFile(data) as archive:
            return MANIFEST in archive.namelist()
    return isinstance(data, Model)


def _answers(
    data: Any, label: Label | None, test: Any, against: Model | str | Path | None, trial: Trial
) -> tuple[Answers, Answers | None]:
    """Return the model's answers, and those of the one that it is compared with."""
    options = trial.options
    is_piped = isinstance(test, str | Path) and str(test) == STANDARD_INPUT
    if against is not None and (test is None or is_piped):
        raise InputError("--against compares two models on the same rows: give a --test FILE.")
    if test is None:
        if _is_model(data):
            raise InputError("To evaluate a saved model, give it labelled rows with --test FILE.")
        return trial.held_out(data, label), None
    old = None if against is None else open_model(against, None)
    if not _is_model(data):
        model = train(data, label, options, trial.reading)
        label = None
    elif options.time is not None:
        raise InputError("--time makes folds, and --test takes the place of folds.")
    else:
        model = open_model(data, options.encoder)
        require_no_refit(options, model.name)
    rows, labels = test if isinstance(test, tuple) else (test, True if label is None else label)
    answers = trial.tested(model, rows, labels)
    if old is None:
        return answers, None
    labels = model.schema.label if labels is True else labels
    return answers, replace(trial, keep=()).tested(old, rows, labels).like(answers)


def _unseen_rows(answers: Answers, old: Answers | None, independent: bool) -> NDArray:
    """Return the test rows that neither model has learnt from. If there are none, return all."""
    is_unseen = np.ones(len(answers.guesses), bool)
    for each in (answers, old):
        if each and each.overlap and not independent:
            is_unseen &= each.overlap.is_scored
        if each and each.is_synthetic is not None:
            is_unseen &= ~each.is_synthetic
    return np.flatnonzero(is_unseen) if is_unseen.any() else np.arange(len(is_unseen))


def _on_overlap(
    answers: Answers, unseen: NDArray, n_seen_by_old: int, positive: int | None, facts: Results
) -> Results:
    """Return a test file's estimates, and its findings if it is not wholly new.

    `n_seen_by_old` counts the rows that are left out only because of the model of `--against`.
    """
    overlap = answers.overlap
    whole = answers.scored(positive)
    estimates = [summary.estimate(whole, "any row of the test file")]
    if len(unseen) < len(whole.guesses):
        estimates.insert(0, summary.estimate(whole.part(unseen), "an unseen row of the test file"))
    source = str(facts["test"])
    findings = []
    if overlap and overlap.count:
        metric = facts["metric"]
        findings.append(verdicts.on_overlap(overlap, source, len(unseen), estimates, metric))
    if n_seen_by_old > 0:
        findings.append(verdicts.on_overlap_with_other_model(n_seen_by_old, source))
    if answers.is_synthetic is not None and answers.is_synthetic.any():
        findings.append(verdicts.on_made_test_rows(answers.is_synthetic, source))
    if len(untested := np.setdiff1d(whole.held.y, whole.held.y[unseen])):
        findings.append(verdicts.on_untested_classes([answers.classes[k] for k in untested]))
    for features, is_known in answers.known_units:
        if (count := int(is_known[unseen].sum())) >= MIN_KNOWN_SHARE * len(unseen):
            findings.append(verdicts.on_known_units(features, count, len(unseen)))
    for finding in findings:
        finding.warn()
    listed = facts["findings"] + [finding.to_json() for finding in findings]
    return {
        "overlap": overlap.count if overlap else None,
        "estimates": estimates,
        "findings": listed,
    }


def _facts(answers: Answers, data: Any, options: TrainOptions) -> Results:
    model = answers.model
    facts: Results = {
        "data": "a model" if isinstance(data, Model) else describe_source(data),
        "model": model.name,
        "label": model.schema.label,
        "columns": model.schema.kinds,
        "left_out": model.schema.left_out,
        "metric": options.metric or model.metric,
        "trained_for": model.metric,
        "decided_for": model.positive,
        "thresholds": model.thresholds,
        "target": model.target,
        "unlabelled": model.unlabelled,
        "findings": [finding.to_json() for finding in model.findings],
        "estimates": model.estimates,
        "test": None,
        "overlap": None,
        "folds": None,
        "time": None,
        "group": options.group,
        "weight": options.weight,
    }
    facts |= answers.method
    if model.name == "best":
        facts["leaderboard"] = model.leaderboard
    return facts

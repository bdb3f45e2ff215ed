"""`classbook evaluate`, `fit`, `predict` and `explain`. Each imports its work only when it runs."""

import json
import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from classbook.classify.kinds import NAMES
from classbook.cluster import add_scheduler
from classbook.progress import emit, say
from classbook.reading.flags import add_reading, reading_options
from classbook.search.plan import METRICS

TRAINING_FLAGS = ("label", "model", "group", "time", "metric", "time_limit", "encoder", "scheduler")
PREDICT_FLAGS = (
    "output",
    "keep",
    "as_",
    "why",
    "probabilities",
    "loss",
    "reject_cost",
    "encoder",
    "strict",
)

log = logging.getLogger(__name__)


def add_commands(commands: Any) -> None:
    def command(name: str, summary: str, run: Callable[[Namespace], None]) -> ArgumentParser:
        parser = commands.add_parser(name, help=summary, description=summary)
        parser.set_defaults(run=run)
        parser.add_argument(
            "--encoder", metavar="NAME", help="a sentence encoder for text, on a hub or in a folder"
        )
        return parser

    _evaluate_flags(command("evaluate", "estimate how well a model does on new cases", _evaluate))
    _fit_flags(command("fit", "train a model on your data, and save it", _fit))
    _predict_flags(command("predict", "label new rows or documents with a saved model", _predict))
    _explain_flags(command("explain", "say what a saved model is, and what it relies on", _explain))


def _evaluate_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="what to train on or, with --test, a saved model")
    add("--report", type=Path, metavar="FILE.pdf", help="also write a report")
    add("--errors", type=Path, metavar="FILE", help="also write the rows that it gets wrong")
    add("--json", action="store_true", help="print the results as JSON")
    add("--test", type=Path, metavar="FILE", help="score these labelled rows, in place of folds")
    _training_flags(parser)


def _fit_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="a table, or a folder with a folder per class")
    add("-o", "--output", type=Path, required=True, metavar="MODEL")
    add("--update", action="store_true", help="add to the naive Bayes model in MODEL")
    _training_flags(parser)


def _training_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--label", metavar="COLUMN", help="the column to predict, by name or number (the last)")
    add("--model", choices=NAMES, default="best", help="the kind of model (best)")
    add("--group", metavar="COLUMN", help="a subject's ID: its rows stay in one fold")
    add("--time", metavar="COLUMN", help="a date or number: each fold trains on its past")
    add("--metric", choices=METRICS, default="accuracy", help="what to aim for (accuracy)")
    add("--time-limit", type=float, metavar="SECONDS", help="settle for the best model by then")
    add_scheduler(parser)
    add_reading(parser, training=True)


def _predict_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL")
    add("data", type=Path, metavar="DATA", help="a table, or a folder of text files")
    add("-o", "--output", type=Path, metavar="FILE", help="CSV, or what the file's ending names")
    add("--keep", action="append", default=[], metavar="COLUMN", help="copy it to the output")
    add("--as", dest="as_", default="prediction", metavar="NAME", help="the prediction's column")
    add("--why", action="store_true", help="add each row's three main reasons")
    add("--probabilities", action="store_true", help="add a column per class")
    add("--loss", type=Path, metavar="FILE", help="costs: a row per action, a column per class")
    add("--reject-cost", type=float, metavar="C", help="allow `reject`, at this cost")
    add("--strict", action="store_true", help="fail if a column is unlike the training data")
    add_reading(parser, training=False)


def _explain_flags(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("--json", action="store_true", help="print the explanation as JSON")


def _keywords(args: Namespace, *flags: str) -> dict[str, Any]:
    return {flag: getattr(args, flag) for flag in flags} | reading_options(args)


def _evaluate(args: Namespace) -> None:
    from classbook.classify.evaluation import evaluate
    from classbook.classify.wording import describe_results

    results = evaluate(args.data, **_keywords(args, "report", "errors", "test", *TRAINING_FLAGS))
    say(json.dumps(results, indent=1) if args.json else describe_results(results))
    for path in filter(None, (args.report, args.errors)):
        log.info("Wrote %s", path)


def _fit(args: Namespace) -> None:
    from classbook.classify.training import fit
    from classbook.classify.wording import describe_decision, describe_estimate

    model = fit(args.data, **_keywords(args, "output", "update", *TRAINING_FLAGS))
    say(f"Saved a {model.name} model of {len(model.classes)} classes to {args.output}")
    if model.thresholds:
        say(describe_decision(vars(model) | {"classes": model.classes}))
    elif search := getattr(model.learner, "search", None):
        estimate = describe_estimate(search.expected_accuracy_, search.expected_interval_)
        say(f"Expected accuracy {estimate}")


def _predict(args: Namespace) -> None:
    from classbook.classify.output import as_csv
    from classbook.classify.predictions import predict

    predictions = predict(args.model, args.data, **_keywords(args, *PREDICT_FLAGS))
    if args.output:
        log.info("Wrote %d predictions to %s", len(predictions), args.output)
    else:
        emit(as_csv(predictions))


def _explain(args: Namespace) -> None:
    from classbook.classify.explanation import explain
    from classbook.classify.wording import describe_explanation

    found = explain(args.model, args.encoder)
    say(json.dumps(found, indent=1) if args.json else describe_explanation(found))

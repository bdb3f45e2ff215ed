"""`classbook evaluate`, `fit`, `predict` and `explain`. Each imports its work only when it runs."""

import json
import logging
import sys
import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

from classbook.classify.findings import LeakWarning
from classbook.classify.options import EFFORT, ROWS, TrainOptions
from classbook.cluster import add_scheduler
from classbook.progress import emit, say
from classbook.reading.flags import add_reading, reading_options

# These arguments are passed by position, handled here, or converted by `reading_options`.
NOT_KEYWORDS = {"run", "data", "json", "column"}

log = logging.getLogger(__name__)


def add_commands(commands: Any) -> None:
    """Add `evaluate`, `fit`, `predict` and `explain` to the command line."""

    def command(name: str, summary: str, run: Callable[[Namespace], None]) -> ArgumentParser:
        parser = commands.add_parser(name, help=summary, description=summary)
        parser.set_defaults(run=run)
        return parser

    _evaluate_flags(command("evaluate", "estimate how well a model does on new cases", _evaluate))
    _fit_flags(command("fit", "train a model on your data, and save it", _fit))
    _predict_flags(command("predict", "label new rows or documents with a saved model", _predict))
    _explain_flags(command("explain", "say what a saved model is, and what it relies on", _explain))


def _evaluate_flags(parser: ArgumentParser) -> None:
    what = "what to train on or, with --test, a saved model"
    parser.add_argument("data", type=Path, metavar="DATA", help=what)
    _training_flags(parser)
    add = parser.add_argument_group("how good is it, where, and against what?").add_argument
    add("--test", type=Path, metavar="FILE", help="score these labelled rows, in place of folds")
    add("--against", type=Path, metavar="MODEL", help="compare with this model on the --test rows")
    add("--by", metavar="COLUMN", help="also score each of its values, the worst first")
    add(
        "--loss", type=Path, metavar="FILE", help="decide by these costs, and give the cost per row"
    )
    add = parser.add_argument_group("what should be written?").add_argument
    add("--report", type=Path, metavar="FILE.pdf", help="also write a report")
    add("--errors", type=Path, metavar="FILE", help="also write the rows that it gets wrong")
    add("--json", action="store_true", help="print the results as JSON")
    add_reading(parser, training=True)


def _fit_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="a table, or a folder with a folder per class")
    add("-o", "--output", type=Path, required=True, metavar="MODEL")
    add("--update", action="store_true", help="add to the naive Bayes model in MODEL")
    _training_flags(parser)
    add_reading(parser, training=True)


def _training_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(ROWS)
    what = "the column to predict, by name or number (the last)"
    group.add_argument("--label", metavar="COLUMN", help=what)
    groups = {ROWS: group}
    for option in fields(TrainOptions):
        settings = dict(option.metadata)
        heading = settings.pop("heading")
        if heading not in groups:
            groups[heading] = parser.add_argument_group(heading)
        flag = f"--{option.name.replace('_', '-')}"
        groups[heading].add_argument(flag, default=option.default, **settings)
    add_scheduler(groups[EFFORT])


def _encoder_flag(parser: ArgumentParser) -> None:
    what = "where the model's sentence encoder is, on a hub or in a folder"
    parser.add_argument("--encoder", metavar="NAME", help=what)


def _predict_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL")
    add("data", type=Path, metavar="DATA", help="a table, or a folder of text files")
    _encoder_flag(parser)
    add("--strict", action="store_true", help="fail if a column is unlike the training data")
    add("--anyway", action="store_true", help="predict even if a column is plainly wrong")
    add = parser.add_argument_group("whom to act on?").add_argument
    add("--positive", metavar="CLASS", help="the class to find and explain (the model's own)")
    add("--top", type=int, metavar="N", help="mark the N rows likeliest to be of it")
    add("--threshold", type=float, metavar="P", help="mark the rows that are at least this likely")
    add("--loss", type=Path, metavar="FILE", help="costs: a row per action, a column per class")
    add("--reject-cost", type=float, metavar="C", help="allow `reject`, at this cost")
    add = parser.add_argument_group("what should be written?").add_argument
    add("-o", "--output", type=Path, metavar="FILE", help="CSV, or what the file's ending names")
    add("--keep", action="append", default=[], metavar="COLUMN", help="copy it to the output")
    add("--as", dest="as_", default="prediction", metavar="NAME", help="the prediction's column")
    add("--why", action="store_true", help="add each row's three main reasons")
    add("--probabilities", action="store_true", help="add a column per class")
    add_reading(parser, training=False)


def _explain_flags(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    _encoder_flag(parser)
    parser.add_argument("--json", action="store_true", help="print the explanation as JSON")


def _keywords(args: Namespace) -> dict[str, Any]:
    return {k: v for k, v in vars(args).items() if k not in NOT_KEYWORDS} | reading_options(args)


def _evaluate(args: Namespace) -> None:
    from classbook.classify.evaluate import evaluate
    from classbook.classify.output.wording import describe_results

    _silence_repeated_warnings(args.json)
    results = evaluate(args.data, **_keywords(args))
    say(json.dumps(results, indent=1) if args.json else describe_results(results))
    for path in filter(None, (args.report, args.errors)):
        log.info("Wrote %s", path)


def _fit(args: Namespace) -> None:
    from classbook.classify.explain import model_facts
    from classbook.classify.output.wording import describe_fit
    from classbook.classify.train import fit

    _silence_repeated_warnings(is_json=False)
    model = fit(args.data, **_keywords(args))
    say(describe_fit(model_facts(model), args.output))


def _silence_repeated_warnings(is_json: bool) -> None:
    """Silence the leak warnings on a terminal, where the summary shows the same findings."""
    if sys.stdout.isatty() and sys.stderr.isatty() and not is_json:
        warnings.simplefilter("ignore", LeakWarning)


def _predict(args: Namespace) -> None:
    from classbook.classify.output.tables import as_csv
    from classbook.classify.predict import predict

    predictions = predict(data=args.data, **_keywords(args))
    if args.output:
        log.info("Wrote %d predictions to %s", len(predictions), args.output)
    else:
        emit(as_csv(predictions))


def _explain(args: Namespace) -> None:
    from classbook.classify.explain import explain
    from classbook.classify.output.wording import describe_explanation

    found = explain(args.model, args.encoder)
    say(json.dumps(found, indent=1) if args.json else describe_explanation(found))

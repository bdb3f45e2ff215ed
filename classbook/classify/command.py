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

NOT_KEYWORDS = {"run", "data", "json", "column"}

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
    parser.set_defaults(metric="accuracy")
    add_reading(parser, training=True)


def _training_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("what is it learned from?").add_argument
    add("--label", metavar="COLUMN", help="the column to predict, by name or number (the last)")
    add("--weight", metavar="COLUMN", help="how much each row counts, in learning and in scores")
    add("--unlabelled", action="store_true", help="also learn from blank labels' rows, if it helps")
    add = parser.add_argument_group("what matters?").add_argument
    add("--positive", metavar="CLASS", help="the class to find (the rarer in training)")
    add("--metric", choices=METRICS, help="what to aim for (accuracy, or a saved model's own)")
    add("--precision", type=float, metavar="P", help="find as many as this precision allows")
    add("--recall", type=float, metavar="R", help="find this share, as precisely as possible")
    add = parser.add_argument_group("what counts as a new case?").add_argument
    add("--group", metavar="COLUMN", help="a subject's ID: its rows stay together")
    add("--time", metavar="COLUMN", help="a date or number: each fold trains on its past")
    add("--seed", type=int, default=0, metavar="N", help="for other folds (0)")
    group = parser.add_argument_group("which model, and for how long?")
    group.add_argument("--model", choices=NAMES, default="best", help="the kind of model (best)")
    what = "settle for the best model by then"
    group.add_argument("--time-limit", type=float, metavar="SECONDS", help=what)
    add_scheduler(group)


def _predict_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL")
    add("data", type=Path, metavar="DATA", help="a table, or a folder of text files")
    add("--strict", action="store_true", help="fail if a column is unlike the training data")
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
    parser.add_argument("--json", action="store_true", help="print the explanation as JSON")


def _keywords(args: Namespace) -> dict[str, Any]:
    return {k: v for k, v in vars(args).items() if k not in NOT_KEYWORDS} | reading_options(args)


def _evaluate(args: Namespace) -> None:
    from classbook.classify.evaluation import evaluate
    from classbook.classify.wording import describe_results

    results = evaluate(args.data, **_keywords(args))
    say(json.dumps(results, indent=1) if args.json else describe_results(results))
    for path in filter(None, (args.report, args.errors)):
        log.info("Wrote %s", path)


def _fit(args: Namespace) -> None:
    from classbook.classify.scoring.intervals import Scored
    from classbook.classify.training import fit
    from classbook.classify.wording import NO_BETTER, describe_estimate, describe_findings

    model = fit(args.data, **_keywords(args))
    held = getattr(model.learner, "held_out", None)
    if held and Scored(held, held.y).beats_the_class_shares() is False:
        say(NO_BETTER)
    say(f"Saved a {model.name} model of {len(model.classes)} classes to {args.output}")
    if not model.thresholds and (search := getattr(model.learner, "search", None)):
        estimate = describe_estimate(search.expected_accuracy_, search.expected_interval_)
        say(f"Expected accuracy {estimate}")
    for line in describe_findings(vars(model) | {"classes": model.classes}):
        say(line)


def _predict(args: Namespace) -> None:
    from classbook.classify.output import as_csv
    from classbook.classify.predictions import predict

    predictions = predict(data=args.data, **_keywords(args))
    if args.output:
        log.info("Wrote %d predictions to %s", len(predictions), args.output)
    else:
        emit(as_csv(predictions))


def _explain(args: Namespace) -> None:
    from classbook.classify.explanation import explain
    from classbook.classify.wording import describe_explanation

    found = explain(args.model, args.encoder)
    say(json.dumps(found, indent=1) if args.json else describe_explanation(found))

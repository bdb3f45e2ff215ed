"""`classbook evaluate`, `fit` and `predict`."""

import json
import logging
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

import classbook
from classbook.classify.kinds import NAMES
from classbook.cluster import add_scheduler, on_cluster
from classbook.errors import InputError
from classbook.files import check_output, write_whole
from classbook.reading.flags import add_reading, reading_options

log = logging.getLogger(__name__)


def add_commands(commands: Any) -> None:
    evaluate = _training_command(commands, "evaluate", "estimate a model's accuracy on your data")
    evaluate.add_argument("--report", type=Path, metavar="FILE.pdf", help="also write a report")
    evaluate.add_argument("--json", action="store_true", help="print the results as JSON")
    evaluate.set_defaults(run=_evaluate)

    fit = _training_command(commands, "fit", "train a model on your data, and save it")
    fit.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL")
    fit.add_argument("--update", action="store_true", help="add to the naive Bayes model in MODEL")
    fit.set_defaults(run=_fit)

    summary = "label new rows or documents with a saved model"
    predict = commands.add_parser("predict", help=summary, description=summary)
    add = predict.add_argument
    add("model", type=Path, metavar="MODEL")
    add("data", type=Path, metavar="DATA", help="a table, or a folder of text files")
    add("-o", "--output", type=Path, metavar="FILE", help="CSV, or one line if it ends in .dat")
    add("--probabilities", action="store_true", help="add a column per class")
    add("--loss", type=Path, metavar="FILE", help="costs: a row per action, a column per class")
    add("--reject-cost", type=float, metavar="C", help="allow `reject`, at this cost")
    add_reading(predict, training=False)
    predict.set_defaults(run=_predict)


def _training_command(commands: Any, name: str, summary: str) -> Any:
    parser = commands.add_parser(name, help=summary, description=summary)
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="a table, or a folder with a folder per class")
    add("--label", metavar="COLUMN", help="the column to predict, by name or number (the last)")
    add("--model", choices=NAMES, help="the kind of model (best)")
    add_scheduler(parser)
    add_reading(parser, training=True)
    return parser


def _evaluate(args: Namespace) -> None:
    check_output(args.report, args.data)
    with on_cluster(args.scheduler):
        results = classbook.evaluate(
            args.data, args.label, args.model or "best", args.report, **reading_options(args)
        )
    print(json.dumps(results, indent=1) if args.json else _describe(results))
    if args.report:
        log.info("Wrote %s", args.report)


def _fit(args: Namespace) -> None:
    check_output(args.output, args.data)
    options = reading_options(args)
    with on_cluster(args.scheduler):
        if args.update:
            model = classbook.load(args.output)
            if args.model not in (None, model.name):
                raise InputError(f"{args.output} is a {model.name} model, not {args.model}.")
            model.update(args.data, args.label, **options)
        else:
            model = classbook.fit(args.data, args.label, args.model or "best", **options)
    model.save(args.output)
    print(f"Saved a {model.name} model of {len(model.classes)} classes to {args.output}")
    if model.name == "best":
        search = model.learner.search
        print(
            f"Expected accuracy {_estimate(search.expected_accuracy_, search.expected_interval_)}"
        )


def _predict(args: Namespace) -> None:
    from classbook.classify.predictions import as_csv, as_line

    check_output(args.output, args.data, args.model, args.loss)
    suffix = args.output.suffix.lower() if args.output else ""
    if suffix in (".xlsx", ".xls", ".parquet"):
        raise InputError(f"Predictions are written as CSV, so {args.output} would be misnamed.")
    if suffix == ".dat" and args.probabilities:
        raise InputError("A .dat line holds labels only: write --probabilities to a .csv file.")
    decisions = args.probabilities, args.loss, args.reject_cost
    predictions = classbook.predict(args.model, args.data, *decisions, **reading_options(args))
    text = as_line(predictions) if suffix == ".dat" else as_csv(predictions)
    if args.output:
        write_whole(args.output, text)
        log.info("Wrote %d predictions to %s", len(predictions), args.output)
    else:
        sys.stdout.write(text)


def _estimate(accuracy: float, interval: tuple[float, float]) -> str:
    return f"{accuracy:.1%} (95% interval {interval[0]:.1%} to {interval[1]:.1%})"


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def _describe(results: dict) -> str:
    width = max(len(str(name)) for name in ("class", *results["classes"]))
    lines = [
        f"Accuracy {_estimate(results['accuracy'], results['interval'])}: "
        f"{results['model']}, {results['folds']}-fold cross-validation",
        f"Baseline {results['baseline']:.1%}: always the majority class",
        f"\n{'class':{width}}  precision  recall    rows",
    ]
    for row in results["per_class"]:
        shares = f"{_percent(row['precision']):>9}  {_percent(row['recall']):>6}"
        lines.append(f"{row['class']!s:{width}}  {shares}  {row['rows']:6}")
    if results["most_confused"]:
        lines.append("\nMost confused")
    for pair in results["most_confused"]:
        lines.append(f"{pair['rows']:6}  {pair['true']} taken for {pair['predicted']}")
    if "leaderboard" in results:
        lines.append("\nLeaderboard of the first fold's search\naccuracy  weight  candidate")
    for row in results.get("leaderboard", []):
        note = f" ({row['note']})" * bool(row["note"])
        lines.append(f"{_percent(row['accuracy']):>8}  {row['weight']:6.2f}  {row['name']}{note}")
    return "\n".join(lines)

"""The PDF that `classbook evaluate --report` writes."""

import warnings

from matplotlib.figure import Figure

from classbook.classify.explanation import explain
from classbook.classify.models import Model
from classbook.classify.wording import describe_decision, describe_method
from classbook.report.pdf import compile_pdf
from classbook.report.plots import (
    BLUE,
    GREY,
    ORANGE,
    as_percent,
    confusion_figure,
    leaderboard_figure,
    name_ticks,
    new_figure,
)

MOST_COLUMNS, MOST_RULES = 15, 15  # that a page has room for


def describe_reliance(
    model: Model,
    rows: object = None,
    y: object = None,
    guesses: object = None,
    held_out: object = None,
) -> dict:
    """Return the part of `explain` that a report shows, with classes as numbers.

    Only the model is used: it knows what its rows were like.
    """
    found, shown = explain(model), {}
    if len(found["columns"]) > 1 or "words" not in found:
        strongest = found["columns"][:MOST_COLUMNS]
        shown["columns"] = [{"name": c["name"], "fall": c["weight"]} for c in strongest]
    for key, most in (("words", None), ("rules", MOST_RULES)):
        if key in found:
            shown[key] = [e | {"class": model.classes.index(e["class"])} for e in found[key][:most]]
    return shown


def evaluation_pdf(results: dict) -> bytes:
    figures = {
        "confusion": confusion_figure(results["confusion"], results["classes"]),
        "calibration": _calibration(results["calibration"]),
        "rejection": _rejection(results["rejection"]),
    }
    if "ranking" in results:
        figures |= {"precision": _precision(results), "lift": _lift(results["ranking"])}
    if "columns" in results["relies_on"]:
        figures["columns"] = _columns(results["relies_on"]["columns"])
    if "leaderboard" in results:
        figures["leaderboard"] = leaderboard_figure(results["leaderboard"])
    with warnings.catch_warnings():
        # Typst sets the figures' text, with the system's fonts for what matplotlib's lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        values = results | {
            "names": [str(label) for label in results["classes"]],
            "method": describe_method(results),
            "decision": describe_decision(results),
            "rarer_class": str(results.get("rarer_class")),
        }
        return compile_pdf("evaluation.typ", values, figures)


def _precision(results: dict) -> Figure:
    figure, axes = new_figure(3.4, 2.7)
    points = results["ranking"]
    chosen = results["per_class"][results["classes"].index(results["rarer_class"])]
    axes.axhline(points[-1]["precision"], linestyle=":", color=GREY)
    axes.plot([p["recall"] for p in points], [p["precision"] for p in points], ".-", markersize=3)
    axes.plot(chosen["recall"], chosen["precision"] or 0, "o", color=ORANGE)
    axes.set(xlabel="recall", ylabel="precision", xlim=(-0.03, 1.03), ylim=(0, 1.03))
    as_percent(axes.xaxis)
    as_percent(axes.yaxis)
    return figure


def _lift(points: list[dict]) -> Figure:
    figure, axes = new_figure(3.4, 2.7)
    axes.axhline(1, linestyle=":", color=GREY)
    axes.plot([p["share"] for p in points], [p["lift"] for p in points], ".-", markersize=3)
    axes.set(xlabel="top share of the rows", ylabel="lift", xlim=(-0.03, 1.03), ylim=(0, None))
    as_percent(axes.xaxis)
    return figure


def _calibration(bands: list[dict]) -> Figure:
    figure, axes = new_figure(3.4, 3.0)
    claimed, true, rows = ([b[key] for b in bands] for key in ("confidence", "accuracy", "rows"))
    axes.plot([0, 1], [0, 1], ":", color=GREY)
    axes.plot(claimed, true, color=BLUE, linewidth=1)
    axes.scatter(claimed, true, [8 + 120 * n / max(rows) for n in rows], BLUE)
    axes.set(xlabel="probability of the predicted class", ylabel="accuracy")
    as_percent(axes.xaxis)
    as_percent(axes.yaxis)
    return figure


def _rejection(points: list[dict]) -> Figure:
    figure, axes = new_figure(3.4, 3.0)
    axes.plot([p["rejected"] for p in points], [p["accuracy"] for p in points], ".-")
    axes.set(xlabel="share of rows rejected", ylabel="accuracy on the rest", xlim=(-0.03, 1))
    as_percent(axes.xaxis)
    as_percent(axes.yaxis)
    return figure


def _columns(columns: list[dict]) -> Figure:
    figure, axes = new_figure(6.2, 0.8 + 0.2 * len(columns))
    axes.barh(range(len(columns)), [100 * column["fall"] for column in columns])
    name_ticks(axes.yaxis, [column["name"] for column in columns], longest=40)
    axes.set(xlabel="probability that changes class (points)")
    axes.invert_yaxis()
    return figure

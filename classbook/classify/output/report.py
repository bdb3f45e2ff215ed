"""The PDF that `classbook evaluate --report` writes."""

import warnings

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from classbook.classify.explain import explain
from classbook.classify.metrics.measures import NAMES
from classbook.classify.model import Model
from classbook.classify.output.wording import (
    NO_BETTER,
    describe_choices,
    describe_lead,
    describe_method,
    leaderboard_key,
    metric_rows,
    segment_rows,
)
from classbook.classify.results import Results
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

MAX_COLUMNS = 15  # A page has room for this many of each.
MAX_RULES = 15
MAX_RARE_PROBABILITY = 0.05
ROOT_TICKS = (0.001, 0.01, 0.05, 0.15, 0.4, 1)


def describe_reliance(model: Model) -> dict[str, list[dict]]:
    """Return the part of `explain` that a report shows, with classes as numbers."""
    found = explain(model)
    shown: dict[str, list[dict]] = {}
    if len(found["columns"]) > 1 or "words" not in found:
        strongest = found["columns"][:MAX_COLUMNS]
        shown["columns"] = [{"name": c["name"], "fall": c["weight"]} for c in strongest]
    number_of = model.classes.index
    if "words" in found:
        shown["words"] = [{**each, "class": number_of(each["class"])} for each in found["words"]]
    if "rules" in found:
        rules = found["rules"][:MAX_RULES]
        shown["rules"] = [{**each, "class": number_of(each["class"])} for each in rules]
    return shown


def evaluation_pdf(results: Results) -> bytes:
    """Return the report on what `evaluate` found."""
    figures = {
        "confusion": confusion_figure(results["confusion"], results["classes"]),
        "calibration": _calibration(results),
        "rejection": _rejection(results["rejection"]),
    }
    if "ranking" in results:
        figures |= {"precision": _precision(results), "gain": _gain(results)}
    if "columns" in results["relies_on"]:
        figures["columns"] = _columns(results["relies_on"]["columns"])
    if board := results.get("leaderboard"):
        key = leaderboard_key(board, results["trained_for"])
        figures["leaderboard"] = leaderboard_figure(board, key=key, name=NAMES[key])
    with warnings.catch_warnings():
        # Typst sets the figures' text, with the system's fonts for what matplotlib's lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        values = {
            **results,
            "names": [str(label) for label in results["classes"]],
            "confused": [
                [str(p["true"]), str(p["predicted"]), round(p["rows"])]
                for p in results["most_confused"]
            ],
            "warning": NO_BETTER if results["beats_class_shares"] is False else "",
            "lead": describe_lead(results),
            "method": describe_method(results),
            "choices": describe_choices(results),
            "metrics": metric_rows(results),
            "segments": segment_rows(results),
            "positive": str(results["positive"]),
        }
        return compile_pdf("evaluation.typ", values, figures)


def _shares_figure(xlabel: str, ylabel: str, height: float = 2.7) -> tuple[Figure, Axes]:
    figure, axes = new_figure(3.4, height)
    axes.set(xlabel=xlabel, ylabel=ylabel, xlim=(-0.03, 1.03), ylim=(0, 1.03))
    as_percent(axes.xaxis)
    as_percent(axes.yaxis)
    return figure, axes


def _precision(results: Results) -> Figure:
    figure, axes = _shares_figure("recall", "precision")
    points = results["ranking"]
    chosen = results["per_class"][results["classes"].index(results["positive"])]
    axes.axhline(points[-1]["precision"], linestyle=":", color=GREY)
    axes.plot([p["recall"] for p in points], [p["precision"] for p in points], linewidth=1.2)
    if chosen["precision"] is not None and chosen["recall"] is not None:
        axes.plot(chosen["recall"], chosen["precision"], "o", color=ORANGE)
    return figure


def _gain(results: Results) -> Figure:
    points = results["ranking"]
    whole = "weight" if results["weight"] else "rows"
    figure, axes = _shares_figure(f"share of {whole} contacted", "share of the class found")
    axes.plot([0, 1], [0, 1], ":", color=GREY)
    axes.plot([0, *(p["share"] for p in points)], [0, *(p["recall"] for p in points)])
    return figure


def _calibration(results: Results) -> Figure:
    """A rare class's probabilities crowd near 0, so its axes take square roots."""
    if bins := results.get("positive_calibration"):
        figure, axes = _shares_figure("probability of the class", "observed share", 3.0)
        claimed, true = ([b[key] for b in bins] for key in ("probability", "share"))
    else:
        figure, axes = _shares_figure("probability of the predicted class", "accuracy", 3.0)
        claimed, true = ([b[k] for b in results["calibration"]] for k in ("confidence", "accuracy"))
    if claimed[len(claimed) // 2] < MAX_RARE_PROBABILITY:
        end = min(1, 1.2 * max(*claimed, *true, 0.01))
        for scale, axis in ((axes.set_xscale, axes.xaxis), (axes.set_yscale, axes.yaxis)):
            scale(
                "function",
                functions=(lambda x: np.sign(x) * np.abs(x) ** 0.5, lambda x: x * np.abs(x)),
            )
            ticks = [0, *(tick for tick in ROOT_TICKS if end / 150 <= tick <= end)]
            axis.set_ticks(ticks, [f"{100 * tick:g}%" for tick in ticks])
        axes.set(xlim=(-end / 2000, end), ylim=(-end / 2000, end))
    axes.plot([0, 1], [0, 1], ":", color=GREY)
    axes.plot(claimed, true, "o-", color=BLUE, linewidth=1, markersize=4)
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
    axes.set(xlabel="how far shuffling the column moves a probability (points)")
    axes.invert_yaxis()
    return figure

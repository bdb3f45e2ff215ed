"""The PDF that `classbook evaluate --report` writes."""

import warnings

from matplotlib.figure import Figure

from classbook.report.pdf import compile_pdf
from classbook.report.plots import (
    BLUE,
    GREY,
    as_percent,
    confusion_figure,
    leaderboard_figure,
    name_ticks,
    new_figure,
)


def evaluation_pdf(results: dict) -> bytes:
    figures = {
        "confusion": confusion_figure(results["confusion"], results["classes"]),
        "calibration": _calibration(results["calibration"]),
        "rejection": _rejection(results["rejection"]),
    }
    if "columns" in results["relies_on"]:
        figures["columns"] = _columns(results["relies_on"]["columns"])
    if "leaderboard" in results:
        figures["leaderboard"] = leaderboard_figure(results["leaderboard"])
    with warnings.catch_warnings():
        # Typst sets the figures' text, with the system's fonts for what matplotlib's lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        values = results | {"names": [str(label) for label in results["classes"]]}
        return compile_pdf("evaluation.typ", values, figures)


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
    axes.set(xlabel="fall in the true class's probability (points)")
    axes.invert_yaxis()
    return figure

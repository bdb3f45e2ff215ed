"""Figures that both the write-ups and the evaluation report draw."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from classbook.files import printable

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE = "#0072B2"
ORANGE = "#D55E00"
GREEN = "#009E73"
PINK = "#CC79A7"
SKY = "#56B4E9"
GREY = "#777"


def new_figure(width: float = 6.2, height: float = 3.0) -> tuple[Figure, Axes]:
    """Return a figure of this size in inches, with one set of axes in the house style."""
    figure = Figure(figsize=(width, height), layout="constrained")
    axes = figure.subplots()
    axes.set_prop_cycle(color=[BLUE, ORANGE, GREEN, PINK, SKY, GREY])
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=9)
    return figure, axes


def as_percent(axis: Any) -> None:
    """Label an axis of shares with percentages."""
    axis.set_major_formatter(PercentFormatter(1))


def shorten(name: object, longest: int = 28) -> str:
    """Return a name as printable text, cut short with an ellipsis if need be."""
    text = printable(str(name))
    return text if len(text) <= longest else text[: longest - 1] + "…"


def name_ticks(axis: Any, names: Sequence[Any], longest: int = 28, **style: Any) -> None:
    """Label positions 0, 1, ... with names. A name is never read as mathematics."""
    texts = [shorten(name, longest) for name in names]
    axis.set_ticks(range(len(texts)), texts, parse_math=False, **style)


def leaderboard_figure(
    leaderboard: Sequence[Mapping[str, Any]],
    most: int = 14,
    key: str = "accuracy",
    name: str = "accuracy",
) -> Figure:
    """Draw the leading candidates' out-of-fold scores, with their 95% intervals."""
    ends = "interval" if key == "accuracy" else f"{key}_interval"
    rows = [row for row in leaderboard if row[ends] and row["name"] != "majority class"]
    rows = (rows or [row for row in leaderboard if row[ends]])[:most]
    figure, axes = new_figure(6.6, 1.1 + 0.21 * len(rows))
    for place, row in enumerate(rows):
        role, colour = ("finished, not blended", GREY) if not row["note"] else ("dropped", ORANGE)
        role, colour = ("in the blend", BLUE) if row["weight"] else (role, colour)
        axes.plot(row[ends], [place, place], color=colour, linewidth=1.2)
        axes.plot(row[key], place, "o", color=colour, markersize=4, label=role)
    name_ticks(axes.yaxis, [row["name"] for row in rows], longest=60, fontsize=8)
    axes.set(xlabel=f"out-of-fold {name}, 95% interval", ylim=(len(rows) - 0.5, -0.5))
    if "accuracy" in key:
        as_percent(axes.xaxis)
    axes.locator_params(axis="x", nbins=5)
    marks = list({line.get_label(): line for line in axes.lines[1::2]}.values())
    figure.legend(handles=marks, loc="outside upper right", ncols=3, frameon=False, fontsize=8)
    return figure


def confusion_figure(confusion: Any, classes: Sequence[Any]) -> Figure:
    """Draw counts with true classes as rows, shaded by each count's share of its row."""
    counts = np.asarray(confusion)
    K = len(classes)
    longest = max(len(shorten(name)) for name in classes)
    side = min(5.2, 1.6 + 0.18 * K)
    figure, axes = new_figure(side + 0.06 * longest, side)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(
        shares, cmap="Blues", norm=PowerNorm(0.5, 0, 1), interpolation="none", aspect="auto"
    )
    size = min(9, 150 / K)
    if K <= 30:
        for i, j in np.argwhere(counts):
            count = f"{counts[i, j]:.0f}" if counts[i, j] >= 10 else f"{counts[i, j]:.2g}"
            colour = "white" if shares[i, j] > 0.4 else "black"
            axes.text(j, i, count, ha="center", va="center", color=colour, size=0.8 * size)
    if K <= 60:
        rows = list(classes)
        columns = list(classes)
        # Columns get numbers if their names, at about size / 85 inches a letter, would collide.
        if longest * K * size > 85 * side and longest > 2:
            columns = list(range(1, K + 1))
            rows = [f"{shorten(name)}  {k}" for k, name in enumerate(classes, 1)]
        name_ticks(axes.xaxis, columns, fontsize=size)
        name_ticks(axes.yaxis, rows, longest=40, fontsize=size)
    axes.set(xlabel="predicted class", ylabel="true class")
    return figure

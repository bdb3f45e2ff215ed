"""The class report: a page on the marks and what to teach again, and then any matching code."""

import logging
from collections import Counter
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from classbook.course.checking.failures import CAUSE, NOT_WRITTEN, causes_in
from classbook.course.grading.grader import Result
from classbook.course.grading.submission import by_work
from classbook.report.pdf import compile_pdf
from classbook.report.plots import new_figure

MOST_ROWS, MOST_GROUPS, LONGEST_LINE = 6, 14, 110  # what fits on the page
MOST_LINES = 40  # of one file, side by side

log = logging.getLogger(__name__)


def class_report(results: Sequence[Result], groups: list[dict]) -> bytes:
    scores = np.array([result.score for result in results])
    most = max(result.max_score for result in results)
    lines = [(", ".join(group["students"]), ", ".join(group["files"])) for group in groups]
    for place, (students, files) in enumerate(lines):
        if place >= MOST_GROUPS or len(students) > LONGEST_LINE:
            log.info("Alike, with no room in the report: %s (%s)", students, files)
    causes = Counter(cause for result in results for cause in _causes(result))
    values = {
        "students": len(results),
        "late": sum(result.submission.late for result in results),
        "full": sum(result.score == result.max_score for result in results),
        "most": f"{most:g}",
        "mean": f"{scores.mean():.1f}",
        "quartiles": [f"{score:.4g}" for score in np.percentile(scores, [0, 25, 50, 75, 100])],
        "causes": [[*cause, count] for cause, count in causes.most_common(MOST_ROWS)],
        "failed": _failures(results).most_common(MOST_ROWS),
        "alike": [[_shortened(students), _files(files)] for students, files in lines[:MOST_GROUPS]],
        "more_alike": max(0, len(lines) - MOST_GROUPS),
        "matches": _matches(results),
    }
    return compile_pdf("class.typ", values, {"marks": _histogram(scores, most)})


def _matches(results: Sequence[Result]) -> list[dict]:
    """Return the files that match a source, the closest first. Teammates' are shown once."""
    shown = []
    for places in by_work(result.submission for result in results):
        result = results[places[-1]]
        for match in result.matches:
            lines = [[i, _shortened(a), j, _shortened(b)] for i, a, j, b in match.side_by_side()]
            entry: dict = {"student": result.submission.team or result.submission.name}
            entry |= {"file": match.own.name, "source": match.source.name, "share": match.share}
            shown.append(entry | {"lines": lines[:MOST_LINES], "more": len(lines[MOST_LINES:])})
    return sorted(shown, key=lambda entry: -entry["share"])


def _failures(results: Sequence[Result]) -> Counter[str]:
    """Count the failed checks. Missing work shows nothing to teach again, so it counts only
    where nothing else fails."""
    untried = " is missing.", CAUSE + NOT_WRITTEN
    failed = [mark for result in results for mark in result.marks if mark.share < 1]
    tried = [mark for mark in failed if not any(sign in mark.output for sign in untried)]
    return Counter(mark.name for mark in tried or failed)


def _causes(result: Result) -> list[tuple[str, str]]:
    """Return each named mistake once, with its file."""
    pairs = [
        (m.name.partition(":")[0], cause) for m in result.marks for cause in causes_in(m.output)
    ]
    return [pair for pair in dict.fromkeys(pairs) if pair[1] != NOT_WRITTEN]


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_LINE else text[: LONGEST_LINE - 1] + "…"


def _files(names: str) -> str:
    code, predictions = names.count(".py"), names.count(".") - names.count(".py")
    if code + predictions < 3:
        return names
    return f"{code} modules" + " and the predictions" * bool(predictions)


def _histogram(scores: np.ndarray, most: float) -> Figure:
    figure, axes = new_figure(7, 1.5)
    step = max(1, round(most / 25))
    edges = np.arange(most + step / 2, -step, -step)[::-1]  # full marks are the middle of a bar
    axes.hist(scores, edges.tolist(), rwidth=0.9)
    axes.set(xlabel="mark", ylabel="students")
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    return figure

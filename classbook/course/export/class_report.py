"""The class report: a page on the marks and what to teach again, and then any matching code."""

import logging
from collections import Counter
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from classbook.course.checking.declaring import module_name
from classbook.course.checking.failures import NOT_WRITTEN
from classbook.course.checking.findings import Mark
from classbook.course.checking.verdicts import Status
from classbook.course.marking.result import Result
from classbook.course.marking.similarity import CodeComparer
from classbook.course.submissions.submission import Submission, teams
from classbook.report.pdf import compile_pdf
from classbook.report.plots import new_figure

# The next limits are what fits on the page.
MAX_TABLE_ROWS = 6
MAX_GROUPS = 14
MAX_LINE_LENGTH = 110
MAX_MATCHING_LINES = 40  # This many lines of one file are shown side by side.

log = logging.getLogger(__name__)


def class_report(
    results: Sequence[Result], students: Sequence[Submission], comparer: CodeComparer
) -> bytes:
    """Return the PDF. The `students` have the files, which the results do not."""
    absent = [result for result in results if not result.submission.has_work]
    strangers = [result for result in results if result.submission.is_stranger]
    counted = [r for r in results if r.submission.has_work and not r.submission.is_stranger]
    scores = np.array([result.score for result in counted])
    most = max(result.max_score for result in results)
    causes = Counter(cause for result in counted for cause in _causes(result))
    alike = _alike(students, comparer)
    values = {
        "students": len(counted),
        "absent": len(absent),
        "strangers": len(strangers),
        "late": sum(result.late for result in counted),
        "full": sum(result.score >= result.max_score for result in counted),
        "most": f"{most:g}",
        "spread": _spread(scores) if counted else None,
        "causes": [[*cause, count] for cause, count in causes.most_common(MAX_TABLE_ROWS)],
        "failed": _failures(counted).most_common(MAX_TABLE_ROWS),
        "alike": alike[:MAX_GROUPS],
        "more_alike": len(alike[MAX_GROUPS:]),
        "matches": _matches(students, comparer),
    }
    return compile_pdf("class.typ", values, {"marks": _histogram(scores, most)})


def _spread(scores: np.ndarray) -> dict:
    quartiles = np.percentile(scores, [0, 25, 50, 75, 100])
    return {"mean": f"{scores.mean():.1f}", "quartiles": [f"{score:.4g}" for score in quartiles]}


def _names(students: Sequence[Submission]) -> str:
    """Each name has its ID beside it, as two students may share one."""
    return ", ".join(
        each.name if each.student_id in each.name else f"{each.name} ({each.student_id})"
        for each in students
    )


def _alike(students: Sequence[Submission], comparer: CodeComparer) -> list[list[str]]:
    rows = []
    for place, group in enumerate(comparer.alike(students)):
        names = _names(group.students)
        files = list(map(comparer.expected.handed_out_as, group.files))
        if place >= MAX_GROUPS or len(names) > MAX_LINE_LENGTH:
            log.info("Alike, with no room in the report: %s: %s", names, ", ".join(files))
        rows.append([_shortened(names), _files(files)])
    return rows


def _matches(students: Sequence[Submission], comparer: CodeComparer) -> list[dict]:
    """Return the files that match a source, the closest first. Teammates' are shown once."""
    shown: list[dict] = []
    for team in teams(students).values():
        for match in comparer.matches(team[0]):
            lines = [[i, _shortened(a), j, _shortened(b)] for i, a, j, b in match.side_by_side()]
            shown.append(
                {
                    "student": _names(team),
                    "file": match.own.name,
                    "source": match.source.name,
                    "share": match.share,
                    "lines": lines[:MAX_MATCHING_LINES],
                    "more": len(lines[MAX_MATCHING_LINES:]),
                }
            )
    return sorted(shown, key=lambda entry: -entry["share"])


def _failures(results: Sequence[Result]) -> Counter[str]:
    """Count the failed checks. Missing work shows nothing to teach again, so it counts only
    where nothing else fails."""

    def was_tried(mark: Mark) -> bool:
        return mark.verdict.status is not Status.MISSING and NOT_WRITTEN not in mark.verdict.causes

    failed = [mark for result in results for mark in result.marks if mark.share < 1]
    return Counter(mark.name for mark in list(filter(was_tried, failed)) or failed)


def _causes(result: Result) -> list[tuple[str, str]]:
    """Return each named mistake once, with its file."""
    pairs = [(mark.file, cause) for mark in result.marks for cause in mark.verdict.causes]
    return [(module_name(f), c) for f, c in dict.fromkeys(pairs) if c != NOT_WRITTEN]


def _shortened(text: str) -> str:
    return text if len(text) <= MAX_LINE_LENGTH else text[: MAX_LINE_LENGTH - 1] + "…"


def _files(names: list[str]) -> str:
    modules = sum(name.endswith((".py", ".ipynb")) for name in names)
    if len(names) < 3:
        return ", ".join(names)
    return (
        f"{modules} modules" if modules == len(names) else f"{modules} modules and the predictions"
    )


def _histogram(scores: np.ndarray, most: float) -> Figure:
    figure, axes = new_figure(7, 1.5)
    step = max(1, round(most / 25))
    edges = np.arange(most + step / 2, -step, -step)[::-1]  # Full marks are the middle of a bar.
    axes.hist(scores, edges.tolist(), rwidth=0.9)
    axes.set(xlabel="mark", ylabel="students")
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    return figure

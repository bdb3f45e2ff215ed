"""The gradebook of a class, and the blank sheet for its markers."""

from collections.abc import Sequence

from classbook.course.assignment.rubric import MARKER_COLUMNS, Rubric
from classbook.course.checking.declaring import module_name
from classbook.course.checking.findings import Mark
from classbook.course.checking.published import ANSWERS
from classbook.course.checking.verdicts import Status
from classbook.course.export.tables import Cell, Row
from classbook.course.marking.markers import ID_COLUMNS
from classbook.course.marking.result import ExtraKind, Result
from classbook.course.submissions.submission import Submission

FROM_DOWNLOAD = " (download)"  # This is added to a time that came from the site, not a marker.


def gradebook(results: Sequence[Result]) -> tuple[list[str], list[Row]]:
    """Return the names of the columns, and the rows."""
    rows: list[Row] = [as_row(result) for result in results]
    return list(dict.fromkeys(name for row in rows for name in row)), rows


def as_row(result: Result) -> dict[str, Cell]:
    """Return one student's row of the gradebook."""
    work = result.submission
    row: dict[str, Cell] = {"submission": work.name}
    row["score"] = result.score
    row["max_score"] = result.max_score
    row |= {mark.name: mark.score if mark.verdict.graded else None for mark in result.marks}
    row["student_id"] = work.student_id
    row["late"] = "yes" if result.late else ""
    row["notes"] = " ".join(note if note.endswith(".") else f"{note}." for note in _notes(result))
    return row | _markers_cells(result)


def _notes(result: Result) -> list[str]:
    notes = [note.text for note in result.notes if not note.private]
    notes += _notes_on_timeouts_and_zeros(result.marks)
    notes += [extra.output for extra in result.extras if extra.kind is ExtraKind.PENALTY]
    return notes + [note.text for note in result.notes if note.private]


def _notes_on_timeouts_and_zeros(marks: list[Mark]) -> list[str]:
    """Give the reason wherever a check did not end, or a file earned nothing at all."""
    cut_short = [mark for mark in marks if mark.verdict.status in (Status.TIMED_OUT, Status.KILLED)]
    notes = [f"{mark.name}: {mark.verdict.status.value}." for mark in cut_short]
    for file in dict.fromkeys(mark.file for mark in marks if mark.file != ANSWERS):
        file_marks = [mark for mark in marks if mark.file == file]
        first = file_marks[0].verdict
        if (
            first.output
            and first.status is not Status.MISSING
            and not any(m.share for m in file_marks)
        ):
            known_as = module_name(file)
            notes.append(f"{known_as} earns nothing: {first.summary}")
    return notes


def _markers_cells(result: Result) -> dict[str, Cell]:
    entries = result.entries
    if entries is None:
        return {}
    items = [extra.name for extra in result.extras if extra.kind is ExtraKind.MANUAL]
    cells: dict[str, Cell] = {name: entries.points.get(name) for name in items}
    cells["adjustment"] = entries.adjustment
    cells["submitted"] = None
    if entries.submitted:
        cells["submitted"] = str(entries.submitted)
    elif result.submission.timing.submitted:
        cells["submitted"] = f"{result.submission.timing.submitted}{FROM_DOWNLOAD}"
    cells["extension_days"] = entries.extension_days
    cells["comment"] = entries.comment
    return cells


def blank_sheet(students: Sequence[Submission], rubric: Rubric) -> tuple[list[str], list[Row]]:
    """Return the columns and the rows of a sheet for the markers to fill in."""
    if any(each.student_id for each in students):
        who = list(ID_COLUMNS)
        rows: list[Row] = [{"student_id": s.student_id, "submission": s.name} for s in students]
    else:
        who = ["submission"]
        rows = [{"submission": each.name} for each in students]
    return [*who, *rubric.manual, *MARKER_COLUMNS], rows

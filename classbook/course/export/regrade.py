"""Grading one submission into an earlier gradebook. Other rows, and added columns, stay."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

from classbook.course.checking.findings import Mark
from classbook.course.checking.verdicts import Status, Verdict
from classbook.course.export.earlier import EarlierGradebook, is_shown_by
from classbook.course.export.gradebook import as_row
from classbook.course.export.tables import Row, spelt, with_rows
from classbook.course.marking.result import Note, Result
from classbook.course.submissions.roster import Person
from classbook.course.submissions.submission import Submission, Timing
from classbook.errors import InputError


def without_loners(people: Sequence[Person], book: EarlierGradebook) -> list[Person]:
    """Return the roster, with no group for those who handed in work of their own.

    Otherwise the one submission that is graded again would replace their work too.
    """

    def worked_alone(person: Person) -> bool:
        row = book.owner(Submission(person.name, student_id=person.id))
        return row is not None and book.has_work(row) and len(book.team(row)) == 1

    return [replace(p, group="") if p.group and worked_alone(p) else p for p in people]


def as_rows_of(
    book: EarlierGradebook, students: list[Submission], enrolled: bool
) -> list[Submission]:
    """Return a submission for each member of its team, under the names that their rows have.

    The `students` are the rows of the one piece of work that is graded again. `enrolled` says that
    a roster has them all, so that one who has no row may safely get a new one.
    """
    work = students[0]
    owner = book.owner(work)
    if lost := {"submission", "student_id", "late", "notes"} - set(book.sheet.names):
        raise InputError(f"{book.sheet.path} has lost its column {min(lost)}: put it back.")
    if not work.files:
        raise InputError(f"{' '.join(work.notes)} So {book.sheet.path} stays as it is.")
    if not (owner or enrolled):
        _require_newcomer(book, work)
    if owner and len(students) == 1:
        return [_as_row(book, work, person) for person in book.team(owner)]
    return [_as_row(book, each, book.owner(each)) for each in students]


def _require_newcomer(book: EarlierGradebook, work: Submission) -> None:
    """Refuse work that matched no row, unless it is clearly a new student's.

    It must resemble no row. It must also have an ID, or be a whole submission for a gradebook that
    has no IDs. A second row for the same student would leave the first one stale.
    """
    names = [person.name for person in book.directory.candidates(work).everyone]
    is_known_by_folder = not work.only and not any(person.id for person in book.people)
    if names or not (work.student_id or is_known_by_folder):
        names = names or get_close_matches(work.name, [p.name for p in book.people], cutoff=0)
        raise InputError(
            f"Which row of {book.sheet.path} is {work.name}: {', '.join(names[:5])}, or a new "
            "one? Name its folder as the row is, give a --roster that has it, or grade the class."
        )


def _as_row(book: EarlierGradebook, work: Submission, person: Person | None) -> Submission:
    """Return the work with its row's name and history."""
    if person is None:
        return work
    if person.id and sum(other.id == person.id for other in book.people) > 1:
        raise InputError(
            f"{book.sheet.path} has several rows for {person.id}. Take the submission that does "
            "not count out of the download, and grade the class."
        )
    work = replace(work, name=person.name, student_id=person.id or work.student_id)
    if book.was_certain(person):
        work = replace(work, may_be_group_work=False)
    before = book.stored_work(person)
    if before:
        # The digests of superseded files are kept, so that a later run on the whole class can
        # tell if its download still has the old work.
        digests = before.digests | work.digests if work.only else work.digests
        replaced = {*before.replaced, *before.digests.values()} - {*digests.values()}
        work = replace(work, digests=digests, replaced=sorted(replaced))
    # Work that came by hand keeps the row's time. A new attempt on the site has one of its own.
    is_new_attempt = work.site and before and work.digests != before.digests
    if work.timing == Timing() and not is_new_attempt:
        return replace(work, timing=book.timing(person))
    return work


def completed(book: EarlierGradebook, result: Result) -> Result:
    """Where only some files were graded, return the result with the row's other marks."""
    only = result.submission.only
    if not only:
        return result
    person = book.owner(result.submission)
    points = book.course.rubric.points
    marks = {n: Mark(n, "", points[n], 0, Verdict(Status.MISSING)) for n in book.columns}
    notes = [*result.notes, Note(f"Graded again: only {' and '.join(only)}.")]
    if person:
        marks |= {mark.name: mark for mark in book.marks(person)}
        others = dict.fromkeys(mark.file for mark in marks.values() if mark.file not in only)
        notes += book.notes(person, list(others))
    marks |= {mark.name: mark for mark in result.marks}
    return replace(result, marks=list(marks.values()), notes=notes)


def require_same_columns(book: EarlierGradebook, columns: Sequence[str]) -> None:
    """Refuse a gradebook whose automatic marks or [manual] items are not these `columns`."""
    names = book.sheet.names
    scored = set(book.columns)
    if "adjustment" in names:  # The [manual] items stand between the notes and this column.
        between = names[names.index("notes") + 1 : names.index("adjustment")]
        scored.update(name for name in between if not book.is_added_by_hand(name))
    if other := (scored - set(columns)) | (set(columns) - set(names)):
        raise InputError(
            f"{book.sheet.path} was made with another key or rubric, as {min(other)!r} shows. "
            "Name that key, or grade the whole class again."
        )


def updated(book: EarlierGradebook, results: Sequence[Result]) -> tuple[str | bytes, str]:
    """Return the gradebook's new file, and what has changed in it."""
    rows: dict[int, Row] = {}
    changes = []
    for result in results:
        person = book.owner(result.submission)
        number = (
            person.rows[0] if person else max([book.sheet.header_row, *book.sheet.rows, *rows]) + 1
        )
        rows[number] = as_row(result)
        changes += _changes(book, person, rows[number])
    return with_rows(book.sheet, rows), "\n".join(changes)


def _changes(book: EarlierGradebook, person: Person | None, new: Row) -> list[str]:
    if person is None:
        score = spelt(new["score"])
        return [f"{new['submission']} had no row, and now has one: the score is {score}."]
    lines = [
        f"  {name}: {book.cell(person, name) or '(blank)'} -> {spelt(value) or '(blank)'}"
        for name, value in new.items()
        if name != "notes" and not is_shown_by(book.cell(person, name), value)
    ]
    return [f"{person.name}: {'changed' if lines else 'no mark has changed'}.", *lines]

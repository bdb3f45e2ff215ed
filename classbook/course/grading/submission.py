"""One student's files: which of them stands for each file that the handout names."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path, PurePosixPath

from classbook.course.checking.modules import helpers
from classbook.course.grading.listing import ARCHIVE, FOLDER, Listing, list_files
from classbook.course.grading.wanted import COPY_NUMBER, Wanted
from classbook.errors import InputError

MAX_FILES = 200  # helper modules


@dataclass
class Submission:
    name: str
    files: dict[str, bytes] = field(default_factory=dict)  # by the paths that grading gives them
    notes: list[str] = field(default_factory=list)  # whatever had to be chosen
    student_id: str = ""
    late: bool = False
    team: str = ""  # the same for students who handed in together
    aliases: list[str] = field(default_factory=list)  # what else may be the student's ID
    submitted: datetime | None = None
    site: str = ""  # that the download is from
    uploads: list[str] = field(default_factory=list)  # the site's names for the entries
    entries: list[Path] = field(default_factory=list)  # all that is this student's, used or not
    only: list[str] = field(default_factory=list)  # the files to mark, if not all
    in_doubt: bool = False  # the roster leaves open whose this is, or if this student has any


def by_work(submissions: Iterable[Submission]) -> list[list[int]]:
    """Return the places of the rows for each piece of work. Teammates' hold the same `files`."""
    places: dict[int, list[int]] = {}
    for place, submission in enumerate(submissions):
        places.setdefault(id(submission.files), []).append(place)
    return list(places.values())


def one_student(path: Path, wanted: Wanted) -> Submission:
    """Read a path as one student's work. If it cannot be opened, the notes say why."""
    try:
        return choose_files(path.resolve().name, list_files(path, wanted), wanted)
    except InputError as error:
        return Submission(path.name, notes=[str(error)])


def bare_name(name: str, wanted: Wanted) -> str:
    """Return jdoe for monday/ASSIGNMENT-jdoe.zip."""
    return wanted.packed_as.sub("", ARCHIVE.sub("", name.rpartition("/")[2]))


def choose_files(student: str, listing: Listing, wanted: Wanted) -> Submission:
    submission = Submission(student, notes=[file.note for file in listing.values() if file.note])
    submission.aliases = [bare_name(student, wanted)]
    submission.entries = [file.entry for file in listing.values()]
    contents = {path: file.content for path, file in listing.items() if file.content is not None}
    chosen: dict[str, PurePosixPath] = {}
    for name in wanted.names:
        found = [
            path for path, content in contents.items() if wanted.stands_for(name, path, content)
        ]
        if found:
            found.sort(key=lambda p: wanted.rank(name, p, contents[p], listing[p].attempt))
            chosen[name], submission.files[name] = found[0], contents[found[0]]
            others = {p: contents[p] for p in found if contents[p] != contents[found[0]]}
            submission.notes += _choice_note(name, found[0], others, wanted)
    archives = {part for path in chosen.values() for part in path.parts if ARCHIVE.search(part)}
    submission.notes += [f"Opened {archive}." for archive in sorted(archives)]
    _add_helpers(submission, list(chosen.values()), contents, wanted)
    if not chosen:
        shown = [p for p in listing if not any(map(wanted.skipped.match, p.parts))]
        seen = ", ".join([path.name for path in shown if path.name != FOLDER][:6])
        submission.notes.append(f"No file of the assignment is here. Found: {seen or 'nothing'}.")
    return submission


def _choice_note(name: str, path: PurePosixPath, others: dict, wanted: Wanted) -> list[str]:
    passed_over = ", ".join(
        f"{other}{' (the skeleton)' * wanted.is_skeleton(name, content)}"
        for other, content in others.items()
    )
    if passed_over:
        return [f"Graded {path} as {name}, and not {passed_over}."]
    return [f"Graded {path} as {name}."] if path.name != name else []


def _add_helpers(submission: Submission, chosen: list, contents: dict, wanted: Wanted) -> None:
    """Add the other modules, as they lie from the chosen files' folders or a folder above."""
    others: dict[str, bytes] = {}
    for home in dict.fromkeys(folder for path in chosen for folder in path.parents):
        beneath = [
            p for p in contents if p.suffix == ".py" and home in p.parents and p not in chosen
        ]
        for path in sorted(beneath, key=lambda path: wanted.rank("", path, contents[path])):
            others.setdefault(COPY_NUMBER.sub("", str(path.relative_to(home))), contents[path])
    others = {path: content for path, content in others.items() if path not in wanted.names}
    imported = helpers(submission.files, submission.files | others)
    if len(others) > MAX_FILES:
        submission.notes.append(f"Of {len(others)} other modules, only those imported were kept.")
        others = {path: others[path] for path in imported[:MAX_FILES]}
    submission.files |= others
    if imported:
        submission.notes.append(f"Used the helper modules {', '.join(imported)}.")


def missing_file(name: str, files: dict[str, bytes]) -> str:
    """Return the message for a file that is not there."""
    alike = [other for other in files if other.lower() == name.lower()]
    return f"{name} is missing." + "".join(f" Rename {other}: capitals matter." for other in alike)

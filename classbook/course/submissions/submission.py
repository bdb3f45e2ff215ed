"""One student's work: which of their files stands for each file that the handout names."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path, PurePosixPath
from uuid import uuid4

from classbook.course.checking.helper_modules import helpers, words_in_imports
from classbook.course.checking.modules import MAX_FILE_BYTES
from classbook.course.checking.naming import named_files, names_file_or_folder, strings_in
from classbook.course.submissions.expected import ExpectedFiles
from classbook.course.submissions.listing import ARCHIVE, FOLDER, WRITE_UP, Listing, list_files
from classbook.course.submissions.supporting import supporting_files
from classbook.errors import InputError

CANVAS = "Canvas"
MOODLE = "Moodle"
BRIGHTSPACE = "Brightspace"
BLACKBOARD = "Blackboard"
GRADESCOPE = "Gradescope"

MAX_HELPERS = 200
ENGINE = "checking/"
KITS_OWN = (ENGINE, "checks/", "check.py", "hand_in.py")  # These are no student's helpers.
MAX_DATA_FILES = 1000
MAX_DATA_BYTES = 50 * 2**20


@dataclass(frozen=True)
class Timing:
    """What the course site says of when the work came, and whether it has."""

    late: bool | None = None  # This is None where the site does not say.
    submitted: datetime | None = None
    lateness: timedelta | None = None  # The site may have counted this.
    deadline: datetime | None = None  # The site may have given this student an extension.
    is_draft: bool = False  # The work is in the download, though the student has not handed it in.
    unread: str = ""  # This is a time that is there, but could not be read.


@dataclass
class Submission:
    """One row of the gradebook: a student, and what they handed in, if anything."""

    name: str
    # Each file's content is under its path in the folder where it is graded.
    files: dict[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # The notes say which files were chosen.
    student_id: str = ""
    aliases: list[str] = field(default_factory=list)  # An alias may be the student's ID too.
    # Each piece of work gets an ID of its own, and the rows of its team are copies that share it.
    team_id: str = field(default_factory=lambda: uuid4().hex)
    timing: Timing = Timing()
    site: str = ""  # The download is from this site.
    uploads: list[str] = field(default_factory=list)  # These are the site's names for the entries.
    # These are the paths of all the student's files in the download, graded or not.
    paths: list[Path] = field(default_factory=list)
    # A regrade marks only these files. If the list is empty, all are marked.
    only: list[str] = field(default_factory=list)
    has_unread_files: bool = False  # A file, such as a .rar archive, could not be opened.
    is_anonymous: bool = False  # The site hides whose work this is.
    is_stranger: bool = False  # The work matches nobody on the roster, or several people.
    # Canvas names the work for someone else, and no group is known.
    may_be_group_work: bool = False
    had_work: bool = False  # There is no work now, but an earlier run had some.
    # Each marked file has its SHA-256 under its name, so that a later run can tell if it changed.
    digests: dict[str, str] = field(default_factory=dict)
    # These are the digests of the earlier files that a regrade has superseded.
    replaced: list[str] = field(default_factory=list)
    # Each doubt says why this may not be the work that counts.
    doubts: list[str] = field(default_factory=list)
    # The write-ups and notebooks that markers read are here, under their paths.
    documents: dict[str, bytes] = field(default_factory=dict)

    @property
    def has_work(self) -> bool:
        return bool(self.paths)

    @property
    def has_replaced_files(self) -> bool:
        return any(digest in self.replaced for digest in self.digests.values())


def teams(submissions: Iterable[Submission]) -> dict[str, list[Submission]]:
    """Return the rows of each piece of work, by its ID. Most are teams of one."""
    members: dict[str, list[Submission]] = {}
    for each in submissions:
        members.setdefault(each.team_id, []).append(each)
    return members


def one_student(path: Path, expected: ExpectedFiles) -> Submission:
    """Read a path as one student's work. If it cannot be opened, the notes say why."""
    try:
        return choose_files(path.resolve().name, list_files(path, expected), expected)
    except InputError as error:
        return Submission(path.name, notes=[str(error)])


def bare_name(name: str, expected: ExpectedFiles) -> str:
    """Return jdoe for monday/ASSIGNMENT-jdoe.zip."""
    return expected.packed_as.sub("", ARCHIVE.sub("", name.rpartition("/")[2]))


def choose_files(student: str, listing: Listing, expected: ExpectedFiles) -> Submission:
    """Return the submission that one student's files make."""
    submission = Submission(student, notes=[file.note for file in listing.values() if file.note])
    submission.aliases = [bare_name(student, expected)]
    submission.paths = [file.entry for file in listing.values()]
    submission.has_unread_files = any(file.is_unread for file in listing.values())
    contents = {path: file.content for path, file in listing.items() if file.content is not None}
    chosen = {}
    candidates = set()
    for name in expected.names:
        found = [path for path in contents if expected.stands_for(name, path, contents[path])]
        candidates.update(found)
        if len(found) > 1:
            found.sort(key=lambda p: expected.rank(name, p, contents[p], listing[p].attempt))
        if found:
            chosen[name] = found[0]
            submission.files[name] = expected.as_graded(name, found[0], contents[found[0]])
            submission.digests[name] = hashlib.sha256(contents[found[0]]).hexdigest()
            others = {p: contents[p] for p in found if contents[p] != contents[found[0]]}
            submission.notes += _choice_note(name, found[0], others, expected)
    archives = {part for path in chosen.values() for part in path.parts if ARCHIVE.search(part)}
    submission.notes += [f"Opened {archive}." for archive in sorted(archives)]
    submission.documents = _documents(chosen.values(), candidates, listing, expected)
    supporting = supporting_files(chosen, listing, expected)
    add_helpers(submission, supporting, expected)
    add_data(submission, supporting)
    if not chosen:
        submission.notes.append(_nothing_found(listing, expected))
    return submission


def _choice_note(
    name: str, path: PurePosixPath, others: dict[PurePosixPath, bytes], expected: ExpectedFiles
) -> list[str]:
    known_as = expected.handed_out_as(name)
    passed_over = ", ".join(
        f"{other} (the skeleton)" if expected.is_skeleton(name, content) else str(other)
        for other, content in others.items()
    )
    if passed_over:
        return [f"Graded {path} as {known_as}, and not {passed_over}."]
    return [f"Graded {path} as {known_as}."] if path.name != PurePosixPath(known_as).name else []


def _documents(
    chosen: Collection[PurePosixPath],
    candidates: Collection[PurePosixPath],
    listing: Listing,
    expected: ExpectedFiles,
) -> dict[str, bytes]:
    """Return the notebooks that are graded, and the write-ups of the last attempt that has any.

    Any notebook may be a write-up. But if one is graded, the other `candidates` for the
    assignment's files are only its earlier versions.
    """
    documents = {path: file.document for path, file in listing.items() if file.document is not None}
    write_ups = [path for path in documents if not _is_handout(path, documents[path], expected)]
    # Only a notebook is both code that can be chosen, and a document.
    is_notebook_graded = any(path in documents for path in chosen)
    if is_notebook_graded:
        write_ups = [path for path in write_ups if path not in candidates]
    last = max((listing[path].attempt for path in write_ups), default=None)
    paths = [*chosen, *(path for path in write_ups if listing[path].attempt == last)]
    return {str(path): documents[path] for path in paths if path in documents}


def _is_handout(path: PurePosixPath, content: bytes, expected: ExpectedFiles) -> bool:
    """Say whether a document is one that the course gave out, and so is no write-up.

    A PDF or the like must be unchanged, since it may be a template that was filled in. For a
    notebook the name is enough, since merely running it changes it.
    """
    names = expected.given_as(path.name)
    if not WRITE_UP.search(path.name):
        return bool(names)
    return any(expected.is_as_given(name, content) for name in names)


def add_helpers(submission: Submission, supporting: Listing, expected: ExpectedFiles) -> None:
    """Add the student's other modules. If there are too many, add only those that are imported."""
    modules = {
        str(path): file.content
        for path, file in supporting.items()
        if path.suffix == ".py" and file.content is not None
    }
    if any(name.startswith(ENGINE) for name in modules):  # The whole kit was handed in.
        modules = {name: code for name, code in modules.items() if not name.startswith(KITS_OWN)}
    imported = helpers(submission.files, submission.files | modules, words_in_imports)
    if len(modules) > MAX_HELPERS:
        submission.notes.append(f"Of {len(modules)} other modules, only those imported were kept.")
        modules = {path: modules[path] for path in imported[:MAX_HELPERS]}
    submission.files |= modules
    if own := [name for name in imported if not expected.is_as_given(name, modules.get(name, b""))]:
        submission.notes.append(f"Used the helper modules {', '.join(own)}.")


def add_data(submission: Submission, supporting: Listing) -> None:
    """Add the student's data files. If not all fit, those that the code names come first."""
    strings = strings_in(code for name, code in submission.files.items() if name.endswith(".py"))
    data = {str(path): file.data for path, file in supporting.items() if file.data is not None}
    large = [str(path) for path, file in supporting.items() if file.is_large_data]
    for path, file in supporting.items():
        # An archive is listed as a folder, and its own bytes stand in that folder's FOLDER entry.
        name = str(path.parent if path.name == FOLDER else path)
        # A hidden file or an archive counts as data only if the code quotes its name.
        own_name = PurePosixPath(name).name  # The archive that was handed in has none.
        is_named = own_name and names_file_or_folder(strings, own_name)
        if is_named and file.data_if_named is not None:
            # An archive takes the place of the folder that it was opened as.
            data = {other: data[other] for other in data if not other.startswith(f"{name}/")}
            data[name] = file.data_if_named
    named = set(named_files(strings, [*data, *large]))
    in_order = sorted(data, key=lambda name: (name not in named, len(data[name])))
    room = MAX_DATA_BYTES
    for name in in_order[:MAX_DATA_FILES]:
        room -= len(data[name])
        if room >= 0:
            submission.files[name] = data[name]
    if left_out := sorted(named - submission.files.keys()):
        submission.notes.append(
            f"Left out {', '.join(left_out[:3])}: a data file may have {MAX_FILE_BYTES >> 20} MB, "
            f"and all of them {MAX_DATA_BYTES >> 20} MB."
        )


def missing_file(name: str, files: dict[str, bytes]) -> str:
    """Return the message for a file that is not there."""
    alike = [other for other in files if other.lower() == name.lower()]
    return f"{name} is missing." + "".join(f" Rename {other}: capitals matter." for other in alike)


def _nothing_found(listing: Listing, expected: ExpectedFiles) -> str:
    shown = [path for path in listing if not any(map(expected.skipped.match, path.parts))]
    seen = ", ".join([path.name for path in shown if path.name != FOLDER][:6])
    return f"No file of the assignment is here. Found: {seen or 'nothing'}."

"""Telling a download's students apart. In doubt it splits: a merge would pass unnoticed."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from classbook.course.checking.modules import helpers
from classbook.course.grading.listing import ARCHIVE, FOLDER, Listing, list_entries, list_files
from classbook.course.grading.submission import Submission, by_work, choose_files
from classbook.course.grading.wanted import OUTDATED, Wanted, letters
from classbook.course.students.sites import (
    CANVAS,
    METADATA,
    by_name,
    gradescope,
    named_students,
    read_name,
)
from classbook.errors import InputError
from classbook.files import printable

# Names that one student gives to the parts or versions of their work.
NOBODY = (
    r"(hw|homework|assignment|part|problem|question|task|v|version|attempt)\d?"
    r"|my|the|of|code|src|source|python|files?|scripts?|lib|utils?|helpers?|tests?|checks|course"
    r"|data|handout|template|kit|key|student|original|orig|solutions?|feedback|checking|problems"
    r"|submission|submit|handin|work|mine|final|fixed|latest|real|done|new|old|backup|copy"
    r"|draft|predictions?|results?|out|outputs?|figures?|plots?|images?|docs?|writeup|report"
    r"|notebooks?|programming|upload"
)
EITHER = r"(q|p|ex)\d?|bak"  # these, and an assignment's own words, may also be a person's name
MOST_VERSIONS = 3  # more folders than this with the same file are students, whatever their names
LOOSE = "(loose files)"


@dataclass
class Download:
    students: list[Submission]  # each under a name of their own
    ignored: dict[Path, str]  # all that is in no student's row, with the reason
    is_class: bool

    @property
    def is_one_submission(self) -> bool:
        return len(by_work(self.students)) == 1


def read_class(paths: Sequence[Path], wanted: Wanted) -> Download:
    found: list[tuple[Path, Submission]] = []
    entries, is_class = list[Path](), False
    for path, pieces in (gathered := _gathered(paths, wanted)).items():
        try:
            listing = list_entries(pieces, wanted) if pieces else list_files(path, wanted, True)
        except InputError as error:
            found.append((path, Submission(path.name, notes=[str(error)], entries=[path])))
            continue
        students = _within("" if pieces else _own_name(path), listing, wanted)
        is_class |= bool(students) and not (pieces and len(students) == 1)
        if not students:
            listing = list_files(path, wanted) if path.is_dir() and not pieces else listing
            students = [choose_files(_own_name(path), listing, wanted)]
            students[0].aliases.append(read_name(path.name).get("id", ""))
            students[0].aliases += [_owner(piece.name, wanted) for piece in pieces]
        if pieces and len(students) == 1 == len(gathered):
            _take_alone(students[0], pieces, wanted)
        found += [(path, each) for each in students]
        entries += [file.entry for file in listing.values()]
    _tell_namesakes_apart(found)
    students = [each for _, each in found]
    return Download(students, _ignored(entries, students, wanted), is_class or len(students) > 1)


def _own_name(path: Path) -> str:
    return printable(path.name if path.name not in ("", "..") else path.resolve().name)


def _gathered(paths: Sequence[Path], wanted: Wanted) -> dict[Path, list[Path]]:
    """A shell's * hands over a folder's entries one by one. Return such pieces under their folder,
    and each other path with none."""
    gathered: dict[Path, list[Path]] = {}
    for path in dict.fromkeys(paths):
        site = read_name(path.name).get("site")
        if (site and (site != CANVAS or len(paths) > 1)) or _is_one_file(path, wanted):
            gathered.setdefault(path.parent, []).append(path)
        else:
            gathered[path] = []
    return {path: [] if path in paths else pieces for path, pieces in gathered.items()}


def _is_one_file(path: Path, wanted: Wanted) -> bool:
    return path.is_file() and wanted.is_worth_reading(path.name) and not ARCHIVE.search(path.name)


def _take_alone(work: Submission, pieces: list[Path], wanted: Wanted) -> None:
    """Files that are named one by one are graded alone, with what they import from beside them."""
    if all(_is_one_file(path, wanted) for path in pieces):
        work.only = [name for name in wanted.names if name in work.files]
        code, paths = b" ".join(work.files.values()), sorted(pieces[0].parent.iterdir())
        packages = [path for path in paths if path.is_dir() and os.fsencode(path.name) in code]
        named = packages + [path for path in paths if path.suffix == ".py"]
        beside = list_entries([path for path in named if not path.is_symlink()], wanted)
        sources = {str(p): f.content for p, f in beside.items() if f.content and p.suffix == ".py"}
        work.files |= {name: sources[name] for name in helpers(work.files, sources | work.files)}


def _tell_namesakes_apart(found: list[tuple[Path, Submission]]) -> None:
    names = Counter(each.name for _, each in found)
    identities = Counter((each.name, each.student_id) for _, each in found)
    for path, each in found:
        if identities[each.name, each.student_id] > 1:
            each.name = printable(str(path if each.name == _own_name(path) else path / each.name))
        elif names[each.name] > 1:
            each.name = f"{each.name} ({each.student_id})"


def _ignored(entries: list[Path], students: list[Submission], wanted: Wanted) -> dict[Path, str]:
    """Name what is left over by its topmost folder that holds nobody's work."""
    taken = {entry for each in students for entry in each.entries}
    used, ignored = taken | {folder for entry in taken for folder in entry.parents}, {}
    for entry in entries:
        left = [path for path in (entry, *entry.parents) if path not in used]
        if left and (top := left[-1]).name != FOLDER:
            if wanted.skipped.match(top.name):
                ignored[top] = "it is hidden, or is a tool's own"
            elif top.name in (METADATA.name, "index.html"):
                ignored[top] = "it describes the download"
            else:
                ignored[top] = "it is no file of the assignment, and no student's folder"
    return ignored


def _children(listing: Listing, wanted: Wanted) -> dict[str, Listing]:
    """Return the listing of each folder and archive at the top."""
    children: dict[str, Listing] = defaultdict(dict)
    for path, file in listing.items():
        if len(path.parts) > 1 and not wanted.skipped.match(path.parts[0]):
            children[path.parts[0]][PurePosixPath(*path.parts[1:])] = file
    return children


def _loose(listing: Listing) -> Listing:
    return {path: file for path, file in listing.items() if len(path.parts) == 1}


def _work(listing: Listing, wanted: Wanted, skeletons: bool = False) -> set[str]:
    """Return the assignments' files that a listing holds. Skeletons count only if asked for."""
    return {
        name
        for name in wanted.names
        for path, file in listing.items()
        if file.content and wanted.stands_for(name, path, file.content)
        if skeletons or not wanted.is_skeleton(name, file.content)
    }


def _students(listing: Listing, wanted: Wanted) -> list[Submission]:
    """Return the students of a class, or none if this is one student's work."""
    children = _children(listing, wanted)
    named = gradescope(listing, children, wanted) or _by_site(listing, wanted)
    if named or _has_a_folder_each(listing, wanted):
        taken = {entry for each in named for entry in each.entries}
        return named + _one_each({p: f for p, f in listing.items() if f.entry not in taken}, wanted)
    if _by_file_name(listing, wanted):
        return _one_each(listing, wanted)
    holders = [name for name, own in children.items() if _work(own, wanted, skeletons=True)]
    has_loose_work = bool(_work(_loose(listing), wanted))
    holders = holders if holders or has_loose_work else list(children)
    classes = {name: found for name in holders if (found := _students(children[name], wanted))}
    if has_loose_work:  # it is one student's, unless a site or the roster says otherwise
        classes = {name: found for name, found in classes.items() if _are_known(found, wanted)}
    if len(classes) != 1:
        return _one_each(listing, wanted) if classes else []
    [(name, students)] = classes.items()  # a folder around the whole class
    return students + _one_each({p: f for p, f in listing.items() if p.parts[0] != name}, wanted)


def _within(folder: str, listing: Listing, wanted: Wanted) -> list[Submission]:
    """A folder that the roster has is one submission, unless it holds others who are known."""
    students = _students(listing, wanted)
    return [] if wanted.is_enrolled(folder) and not _are_known(students, wanted) else students


def _are_known(students: list[Submission], wanted: Wanted) -> bool:
    return sum(bool(each.site) or wanted.is_enrolled(each.name) for each in students) > 1


def _by_site(listing: Listing, wanted: Wanted) -> list[Submission]:
    """A student's acc_10_5_fold.png looks like Canvas's, as does a class of ml_2024_07_NAME."""
    owners = by_name(listing)
    named = {path for owner in owners for path in owner.paths}
    rest = {path: file for path, file in listing.items() if path not in named}
    if _work(rest, wanted) and not any(_work(each.files, wanted, True) for each in owners):
        return []
    if len(owners) == 1 and owners[0].fields["site"] == CANVAS:
        is_folder = len(owners[0].paths[0].parts) > 1
        if _work(rest if is_folder else _loose(rest), wanted) or _students(owners[0].files, wanted):
            return []
    return named_students(owners, listing, wanted)


def _is_somebody(name: str, wanted: Wanted) -> bool:
    bare = letters(re.sub(r"\(\d+\)", "", ARCHIVE.sub("", name)))
    words = "|".join([NOBODY, EITHER, *wanted.words])
    return wanted.is_enrolled(name) or not re.fullmatch(f"({words})+|.*(skeleton|starter).*", bare)


def _may_be_somebody(name: str, wanted: Wanted) -> bool:
    """Bak and p3 may be. A name of several known words, such as part2_code, is not."""
    one_word = re.fullmatch("|".join([EITHER, *wanted.words]), letters(ARCHIVE.sub("", name)))
    return bool(one_word) or _is_somebody(name, wanted)


def _has_a_folder_each(listing: Listing, wanted: Wanted) -> bool:
    """One student may have several folders too, such as src/, but seldom one file in two."""
    children, idle = _children(listing, wanted), not _work(listing, wanted)
    work = {name: _work(child, wanted, skeletons=idle) for name, child in children.items()}
    people = [name for name in children if _is_somebody(name, wanted)]
    possible = [name for name in children if _may_be_somebody(name, wanted)]
    workers = [name for name in people if work[name]]
    others = [name for name in children if work[name] and name not in people]

    def most_with_one_file(names: Sequence[str]) -> int:
        return max(sum(file in work[name] for name in names) for file in wanted.names)

    if len(workers) > 1 or most_with_one_file([*children]) > MOST_VERSIONS:
        return True
    current = [name for name in others if not OUTDATED.search(name)]
    rivals = any(work[name] & work[other] for name in workers for other in current)
    in_company = len(people) > 1 and bool(workers) and not others
    enrolled = any(map(wanted.is_enrolled, children))
    signs = enrolled, rivals, in_company, most_with_one_file(possible) > (1 if workers else 2)
    return any(signs) and not _work(_loose(listing), wanted)


def _one_each(listing: Listing, wanted: Wanted) -> list[Submission]:
    """Return a row for each folder of a class, or for each student if one is a whole section."""
    students = []
    for name, own in sorted(_children(listing, wanted).items()):
        if _may_be_somebody(name, wanted) or _work(own, wanted, skeletons=True):
            section = _within(name, own, wanted)
            for each in section:
                each.name = f"{name}/{each.name}"
            rows = section or [choose_files(name, own, wanted)]
            if not section and not _is_somebody(name, wanted):
                rows[0].notes.append(f"{name} was taken for a student, not part of one's work.")
            students += rows
    loose = {path: file for path, file in _loose(listing).items() if path != METADATA}
    if _work(loose, wanted, skeletons=True):
        code = {path: file for path, file in loose.items() if file.content is not None}
        students += _by_file_name(loose, wanted) or [choose_files(LOOSE, code, wanted)]
    return students


def _owner(file: str, wanted: Wanted) -> str:
    """Return alice for alice_model.py or alice.py, and "" if the name holds nobody's."""
    stems = sorted((letters(name.rpartition(".")[0]) for name in wanted.names), key=len)[::-1]
    known = "|".join(r"[\W_]*".join(stem) for stem in stems)
    owner = re.sub(rf"(?i)({known})(-\d+)?|\..*", "", file).strip(" _-")
    return owner if letters(owner) and _is_somebody(owner, wanted) else ""


def _by_file_name(listing: Listing, wanted: Wanted) -> list[Submission]:
    """Files side by side whose names hold their owners'. One student may well have model_a.py and
    other.py, so a bare name counts only if the roster has it, or if there are many."""
    groups: dict[str, Listing] = defaultdict(dict)
    for path, file in _loose(listing).items():
        if _work({path: file}, wanted, skeletons=True):
            groups[_owner(path.name, wanted) or LOOSE][path] = file
    held = {name: _work(own, wanted, skeletons=True) for name, own in groups.items()}
    working = [name for name, own in groups.items() if _work(own, wanted) & {*wanted.modules}]
    owners = [name for name in working if name != LOOSE]
    sure = [n for n in owners if wanted.is_enrolled(n) or all(p.stem != n for p in groups[n])]
    most = max(sum(file in held[name] for name in held if name != LOOSE) for file in wanted.modules)
    if len(sure) > 1 or (most >= MOST_VERSIONS and LOOSE not in working):
        return [choose_files(name, own, wanted) for name, own in sorted(groups.items())]
    return []

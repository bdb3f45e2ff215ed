"""Telling a download's students apart. In doubt it splits: a merge would pass unnoticed."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

import yaml

from classbook.course.grading.listing import ARCHIVE, Listing, list_entries, list_files
from classbook.course.grading.submission import Submission, choose_files
from classbook.course.grading.wanted import OUTDATED, Wanted, letters
from classbook.errors import InputError

# The name is absent under anonymous grading. The number after the ID is the upload's.
# Canvas's lower case tells a name with a hyphen or a loose accent from a student's own file name.
CANVAS = re.compile(
    r"(?:(?P<name>\w+?|[^\sA-Z.]+?)_)??(?P<late>(?i:late)_)?"
    r"(?:(?P<id>(?<=_)\d+)|anon_(?P<anonymous>[^\W_]+))"
    r"_(?:\d+_(?P<file>.+)|(?:text|link)\.html)"
)
MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_+assignsubmission_[a-z]+_?(?P<file>.*)")
GRADESCOPE, METADATA = re.compile(r"submission_\d+"), "submission_metadata.yml"
# Names that one student gives to the parts or versions of their work.
NOBODY = (
    r"(hw|homework|assignment|part|problem|question|q|p|task|ex|v|version|attempt)\d?"
    r"|my|the|of|code|src|source|python|files?|scripts?|lib|utils?|helpers?|tests?|checks|course"
    r"|data|handout|template|kit|key|student|original|orig|solutions?|feedback|checking|problems"
    r"|submission|submit|handin|work|mine|final|fixed|latest|real|done|new|old|backup|bak|copy"
    r"|draft|predictions?|results?|out|outputs?|figures?|plots?|images?|docs?|writeup|report"
    r"|notebooks?|programming"
)
MOST_VERSIONS = 3  # more folders than this with the same file are students, whatever their names
LOOSE = "(loose files)"


def read_class(paths: Sequence[Path], wanted: Wanted) -> tuple[list[Submission], bool]:
    """Return everyone's submission, each under a name of its own, and whether this is a class."""
    # A shell's * hands over the entries of a download one by one.
    entries = [path for path in paths if _pattern(path.name) and len(paths) > 1]
    found = [(Path(), each) for each in _by_pattern(list_entries(entries, wanted), wanted)]
    is_class = len(paths) > 1
    for path in (path for path in paths if path not in entries):
        try:
            listing = list_files(path, wanted)
        except InputError as error:
            found.append((path, Submission(path.name, notes=[str(error)])))
            continue
        students = _students(listing, wanted)
        is_class = is_class or bool(students)
        found += [
            (path, each)
            for each in students or [choose_files(path.resolve().name, listing, wanted)]
        ]
    _tell_namesakes_apart(found)
    return [each for _, each in found], is_class


def _tell_namesakes_apart(found: list[tuple[Path, Submission]]) -> None:
    names = Counter(each.name for _, each in found)
    identities = Counter((each.name, each.student_id) for _, each in found)
    for path, each in found:
        if identities[each.name, each.student_id] > 1:
            each.name = str(path if each.name == path.resolve().name else path / each.name)
        elif names[each.name] > 1:
            each.name = f"{each.name} ({each.student_id})"


def _pattern(name: str) -> re.Match | None:
    return MOODLE.fullmatch(name) or CANVAS.fullmatch(name)


def _children(listing: Listing) -> dict[str, Listing]:
    """Return the listing of each folder and archive at the top."""
    children: dict[str, Listing] = defaultdict(dict)
    for path, file in listing.items():
        if len(path.parts) > 1:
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
    students = (
        _gradescope(listing, wanted) or _by_pattern(listing, wanted) or _by_folder(listing, wanted)
    )
    if students or _work(_loose(listing), wanted):
        return students or _by_file_name(listing, wanted)
    children = list(_children(listing).values())
    return _students(children[0], wanted) if len(children) == 1 else []


def _gradescope(listing: Listing, wanted: Wanted) -> list[Submission]:
    folders = {name: own for name, own in _children(listing).items() if GRADESCOPE.fullmatch(name)}
    metadata = listing.get(PurePosixPath(METADATA))
    if metadata is None:
        return []
    try:
        records = yaml.load(metadata.content or b"", yaml.BaseLoader)  # IDs keep their zeros
        people = {folder: records.get(folder, {}).get(":submitters") for folder in folders}
    except (yaml.YAMLError, AttributeError) as error:
        raise InputError(f"Cannot read {METADATA}: {' '.join(str(error).split())}") from None
    students = []
    for folder, own in folders.items():
        work, team = choose_files(folder, own, wanted), people[folder] or [{}]
        if len(team) > 1:
            work.notes.append(f"Handed in by {' and '.join(p.get(':name', '?') for p in team)}.")
        for person in team:
            name, number = person.get(":name") or folder, person.get(":sid") or person.get(":email")
            students.append(replace(work, name=name, student_id=number or "", team=folder))
    return students


def _by_pattern(listing: Listing, wanted: Wanted) -> list[Submission]:
    """Read Canvas's and Moodle's names, which hold the student's ID."""
    groups: dict[tuple[str, str], Listing] = defaultdict(dict)
    late, rest = set(), {}
    for path, file in listing.items():
        top, *below = path.parts
        if not (match := _pattern(top)):
            rest[path] = file
            continue
        fields = match.groupdict("")
        number = fields["id"] or fields.get("anonymous", "")
        who = fields["name"] or number, number
        groups[who][PurePosixPath(fields["file"] or ("" if below else top), *below)] = file
        late |= {who} if fields.get("late") else set()
    # Names such as ml_2024_07_alice look like Canvas's, with one ID for everybody.
    doubtful = any(
        _work(rest, wanted) or _by_folder(own, wanted)
        for own in groups.values()
        if len(groups) == 1
    )
    if doubtful or not groups:
        return []
    students = [
        replace(choose_files(name, own, wanted), student_id=number, late=(name, number) in late)
        for (name, number), own in sorted(groups.items())
    ]
    return students + _one_each(
        rest, [name for name, own in _children(rest).items() if _work(own, wanted)], wanted
    )


def _is_somebody(name: str, wanted: Wanted) -> bool:
    words = letters(re.sub(r"\(\d+\)", "", ARCHIVE.sub("", name)))
    return not re.fullmatch(f"({'|'.join([NOBODY, *wanted.words])})*|.*(skeleton|starter).*", words)


def _by_folder(listing: Listing, wanted: Wanted) -> list[Submission]:
    """A folder or archive for each student. One student may have several too, such as src/."""
    children, loose = _children(listing), _work(_loose(listing), wanted)
    idle = not _work(listing, wanted)
    work = {name: _work(child, wanted, skeletons=idle) for name, child in children.items()}
    people = [name for name in children if _is_somebody(name, wanted)]
    workers = [name for name in people if work[name]]
    others = [name for name in children if work[name] and name not in people]
    current = [name for name in others if not OUTDATED.search(name)]
    rivals = any(work[name] & work[other] for name in workers for other in current)
    crowd = any(
        sum(file in own for own in work.values()) > MOST_VERSIONS for file in wanted.modules
    )
    in_company = bool(workers) and not loose and (rivals or (len(people) > 1 and not others))
    return (
        _one_each(listing, people + others, wanted)
        if len(workers) > 1 or crowd or in_company
        else []
    )


def _one_each(listing: Listing, names: list[str], wanted: Wanted) -> list[Submission]:
    """Return a row for each of these children, or for each student if one is a whole section."""
    students, children = [], _children(listing)
    for name in sorted(names):
        own = children[name]
        section = [replace(each, name=f"{name}/{each.name}") for each in _students(own, wanted)]
        students += section if len(section) > 1 else [choose_files(name, own, wanted)]
    if _work(loose := _loose(listing), wanted):
        students += _by_file_name(loose, wanted) or [choose_files(LOOSE, loose, wanted)]
    return students


def _by_file_name(listing: Listing, wanted: Wanted) -> list[Submission]:
    """Files side by side whose names hold their owners', as alice_model.py does."""
    groups: dict[str, Listing] = defaultdict(dict)
    for path, file in _loose(listing).items():
        for name in wanted.names:
            stem = r"[\W_]*".join(letters(name.rpartition(".")[0]))
            owner, found = re.subn(rf"(?i){stem}(-\d+)?|\..*", "", path.name)
            if found > 1 and file.content and wanted.stands_for(name, path, file.content):
                groups[owner.strip(" _-") if _is_somebody(owner, wanted) else LOOSE][path] = file
    owners = [
        name
        for name, own in groups.items()
        if name != LOOSE and _work(own, wanted) & {*wanted.modules}
    ]
    return [choose_files(name, own, wanted) for name, own in sorted(groups.items())] * (
        len(owners) > 1
    )

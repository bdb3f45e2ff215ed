"""Telling a download's students apart.

The course site's names say who is who. Without those, each folder or archive at the top is a
student, and so is each owner's prefix, as in jane_model.py. But a folder with the assignment's own
files at its top is one submission, unless they are only the skeletons.

An owner is a folder, an archive or a prefix that may turn out to be a student. Two owners are
rivals if both hold the same file of the assignment. A section is an owner that holds students.
Pieces are the entries of one folder that were named one by one on the command line.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from classbook.course.checking.helper_modules import helpers, words_in_imports
from classbook.course.checking.naming import named_files, strings_in
from classbook.course.submissions.expected import COPY_NUMBER, ExpectedFiles, letters
from classbook.course.submissions.listing import (
    ARCHIVE,
    FOLDER,
    METADATA,
    File,
    Listing,
    list_entries,
    list_files,
)
from classbook.course.submissions.sites import (
    entries_by_owner,
    gradescope_students,
    named_students,
    own_files,
    read_name,
)
from classbook.course.submissions.submission import (
    CANVAS,
    Submission,
    add_data,
    add_helpers,
    bare_name,
    choose_files,
    teams,
)
from classbook.errors import InputError
from classbook.files import printable

LOOSE = "(loose files)"  # This is the row for work in a class's folder that has no owner.
WORD = re.compile(r"[^\W\d_][^\W\d_A-Z]*")  # A capital starts a new word, as in janeModel.


@dataclass
class Download:
    """What the paths on the command line hold."""

    students: list[Submission]  # No two students have the same name.
    ignored: dict[Path, str]  # Each path that belongs to no student has the reason why.
    is_class: bool  # A site's download is a class, even with one student.

    @property
    def is_one_submission(self) -> bool:
        return len(teams(self.students)) == 1


def read_download(
    paths: Sequence[Path],
    expected: ExpectedFiles,
    is_enrolled: Callable[[str], bool] = lambda name: False,
    outputs: Sequence[Path] = (),
) -> Download:
    """Find the students. `is_enrolled` knows the roster, and `outputs` are an earlier run's."""
    sorter = Sorter(expected, is_enrolled)
    found: list[tuple[Path, Submission]] = []
    entries: list[Path] = []
    is_class = False
    gathered = _gathered(paths, expected)
    # A path has pieces if its files were named one by one. With none, it is read as a whole.
    for path, pieces in gathered.items():
        try:
            listing = (
                list_entries(pieces, expected) if pieces else list_files(path, expected, links=True)
            )
        except InputError as error:
            found.append((path, Submission(path.name, notes=[str(error)], paths=[path])))
            continue
        listing = _without(outputs, path, listing)
        name = "" if pieces else _own_name(path)
        students = sorter.students_in(name, listing, need_rivals=len(gathered) > 1 and not pieces)
        is_class |= bool(students) and not pieces
        if not students:
            if path.is_dir() and not pieces:  # One student's links are not followed.
                listing = _without(outputs, path, list_files(path, expected))
            students = [sorter.as_one(_own_name(path), listing)]
        if pieces and len(students) == 1 == len(gathered):
            _take_alone(students[0], path, pieces, expected)
        found += [(path, each) for each in students]
        entries += [file.entry for file in listing.values()]
    students = _with_logins(_with_distinct_names(found), expected)
    return Download(students, _ignored(entries, students, expected), is_class or len(students) > 1)


@dataclass
class Sorter:
    """The rule of who is a student, applied to the listing of one folder."""

    expected: ExpectedFiles
    is_enrolled: Callable[[str], bool]

    def students_in(self, name: str, listing: Listing, need_rivals: bool) -> list[Submission]:
        """Return the students in a folder of this name, or none if it is one submission.

        Pass `need_rivals` for a folder that may itself be a student's. Unless a site or the roster
        shows its students, it is then split only if two of its owners are rivals.
        """
        if named := self._named_by_site(listing):
            taken = {path for each in named for path in each.paths}
            rest = {path: file for path, file in listing.items() if file.entry not in taken}
            owners = self._owners(rest)
            return named + self._rows({n: own for n, own in owners.items() if self._held(own)})
        return self._students_by_folder(name, self._owners(listing), need_rivals)

    def _students_by_folder(
        self, name: str, owners: dict[str, Listing], need_rivals: bool
    ) -> list[Submission]:
        """Return the students among these owners, or none if they make up one submission.

        Each owner is a subfolder or a prefix, and LOOSE holds the assignment's files at the top.
        """
        if sum(map(self._is_enrolled, owners)) > 1:  # The roster shows that they are students.
            return self._rows(owners)
        others = {owner: own for owner, own in owners.items() if owner != LOOSE}
        is_handout = not self._held(owners.get(LOOSE, {}), skeletons=False)
        if is_handout and self._are_rivals(others.values()):
            owners = others  # An instructor keeps the skeleton beside the class's folders.
        if LOOSE in owners or self._is_enrolled(name):  # The whole folder is one student's.
            return []
        if len(owners) == 1:  # This may be a folder around the whole class, as a zip often has.
            [(owner, own)] = owners.items()
            inner = self._students_under(owner, own)
            return inner or (self._rows(owners) if self._is_enrolled(owner) else [])
        if need_rivals and not self._are_rivals(owners.values()):
            return []
        return self._rows(owners)

    def as_one(self, name: str, listing: Listing) -> Submission:
        """Return one submission, which may also be known by the one folder or prefix in it."""
        work = choose_files(name, listing, self.expected)
        if said := read_name(name):
            work.aliases.append(said.id)
        if len(owners := self._owners(listing)) == 1:
            work.aliases += [bare_name(owner, self.expected) for owner in owners]
        return work

    def _students_under(self, owner: str, own: Listing) -> list[Submission]:
        """Return the students in an owner's folder.

        Files that only share a prefix are not searched, as that prefix would be found again.
        """
        if owner in self._owners(own) and owner not in self._folders(own):
            return []
        return self.students_in(owner, own, need_rivals=True)

    def _is_enrolled(self, name: str) -> bool:
        return self.is_enrolled(bare_name(name, self.expected))

    def _rows(self, owners: dict[str, Listing]) -> list[Submission]:
        """Return a row for each owner, or for each student in a folder that is a section.

        A folder is a section if a site or the roster names a student inside it. It is also one if
        every folder that holds work splits into students. If only some do, those are taken for
        students who keep two versions.
        """
        sections = {name: self._students_under(name, own) for name, own in owners.items()}
        are_sections = all(sections[name] for name, own in owners.items() if self._held(own))
        rows = []
        for name, section in sorted(sections.items()):
            is_known = any(each.site or self._is_enrolled(each.name) for each in section)
            if is_known or (section and are_sections):
                rows += [replace(each, name=f"{name}/{each.name}") for each in section]
            else:
                rows.append(choose_files(name, owners[name], self.expected))
        return rows

    def _named_by_site(self, listing: Listing) -> list[Submission]:
        """Return the students that a site's pattern gives, if it fits the work that is here."""
        if students := gradescope_students(listing, self._folders(listing), self.expected):
            return students
        owners = entries_by_owner(listing)
        if not owners:
            return []
        named = {path for entries in owners for path in entries}
        rest = {path: file for path, file in listing.items() if path not in named}
        # A student's own acc_10_5_fold.png looks like a name of Canvas's. So the names are not
        # believed if all the work lies outside the entries that have them.
        if self._held(rest) and not any(self._held(own_files(each, listing)) for each in owners):
            return []
        # The folders ml_2024_10_al and ml_2024_10_bo look like one Canvas student's uploads. But an
        # upload is never a plain folder, and rivals are taken for two students.
        if len(owners) == 1 and {said.site for said in owners[0].values()} == {CANVAS}:
            folders = self._folders(own_files(owners[0], listing))
            if self._are_rivals(folders.values()) or any(not ARCHIVE.search(n) for n in folders):
                return []
        return named_students(owners, listing, self.expected, self.is_enrolled)

    def _folders(self, listing: Listing) -> dict[str, Listing]:
        """Return the listing of each folder and archive at the top."""
        folders: dict[str, Listing] = defaultdict(dict)
        for path, file in listing.items():
            if len(path.parts) > 1 and not self.expected.skipped.match(path.parts[0]):
                folders[path.parts[0]][PurePosixPath(*path.parts[1:])] = file
        return dict(folders)

    def _owners(self, listing: Listing) -> dict[str, Listing]:
        """Return the files of each folder and each owner's prefix. Work with neither is LOOSE."""
        owners = self._folders(listing)
        for package in self.expected.packages & owners.keys():
            own = {package / path: file for path, file in owners.pop(package).items()}
            owners.setdefault(LOOSE, {}).update(own)
        loose = {path: file for path, file in listing.items() if len(path.parts) == 1}
        held = {path: self._held({path: file}) for path, file in loose.items()}
        copies = Counter(name for names in held.values() for name in names)
        for path in (path for path in loose if held[path]):
            has_rival = any(copies[name] > 1 for name in held[path])
            owners.setdefault(self._owner(path.name, has_rival), {})[path] = loose[path]
        for path in (path for path in loose if not held[path]):
            _give_to_owner(path, loose[path], owners)
        return owners

    def _owner(self, file: str, has_rival: bool) -> str:
        """Return jane for jane_model.py.

        With no prefix, the owner may be the rest of the name, as in model_jane.py or jane.py. But
        one student may well have model_final.py. So that counts only if the roster has the name,
        or if another file here stands for the same one (`has_rival`). Otherwise return LOOSE.
        """
        stem = COPY_NUMBER.sub("", file).partition(".py")[0]
        names = sorted((letters(PurePosixPath(name).stem) for name in self.expected.names), key=len)
        # Any punctuation may part a name's letters, as in my_model. The longest is tried first.
        known = "|".join(r"[\W_]*".join(name) for name in reversed(names))
        found = _clearest_match(known, stem)
        prefix = stem[: found.start()].strip(" _-.") if found else ""
        other = stem[found.end() if found else 0 :].partition(".")[0].strip(" _-")
        if prefix:
            return prefix
        return other if other and (has_rival or self._is_enrolled(other)) else LOOSE

    def _held(self, listing: Listing, skeletons: bool = True) -> set[str]:
        """Return the names of the expected files that a listing holds, under whatever name."""
        return {
            name
            for path, file in listing.items()
            for name in self.expected.names
            if file.content is not None and self.expected.stands_for(name, path, file.content)
            if skeletons or not self.expected.is_skeleton(name, file.content)
        }

    def _are_rivals(self, listings: Iterable[Listing]) -> bool:
        """Say whether two hold the same file. A skeleton is no rival to real work."""
        listings = list(listings)
        real = Counter(name for own in listings for name in self._held(own, skeletons=False))
        copies = real or Counter(name for own in listings for name in self._held(own))
        return max(copies.values(), default=0) > 1


def _clearest_match(pattern: str, text: str) -> re.Match | None:
    """Return the match that most stands as a word, such as the last nn of anna_nn."""
    edges = {place for word in WORD.finditer(text) for place in word.span()}
    matches = re.finditer(pattern, text, re.IGNORECASE)
    at_an_edge = [match for match in matches if edges.intersection(match.span())]
    return max(at_an_edge, key=lambda match: len(edges.intersection(match.span())), default=None)


def _own_name(path: Path) -> str:
    return printable(path.name if path.name not in ("", "..") else path.resolve().name)


def _without(outputs: Sequence[Path], folder: Path, listing: Listing) -> Listing:
    """Leave out these files, and the folders that hold nothing else."""
    top = folder.resolve()
    inside = {path.resolve().relative_to(top) for path in outputs if top in path.resolve().parents}
    if not inside:
        return listing
    kept = {p: file for p, file in listing.items() if inside.isdisjoint((p, *p.parents))}
    used = {parent for path in kept if path.name != FOLDER for parent in path.parents}
    emptied = {parent / FOLDER for path in inside for parent in path.parents if parent not in used}
    return {path: file for path, file in kept.items() if path not in emptied}


def _gathered(paths: Sequence[Path], expected: ExpectedFiles) -> dict[Path, list[Path]]:
    """Return each path to read with its pieces, which are [] if it is to be read as a whole.

    A shell's * hands over a folder's entries one by one. So single files of work, and entries that
    a site has named, are gathered as pieces under their folder.
    """
    gathered: dict[Path, list[Path]] = {}
    for path in dict.fromkeys(paths):
        said = read_name(path.name)
        # Canvas's pattern also fits an ordinary name such as ml_2024_10_al, so one proves nothing.
        is_named_by_a_site = said and (said.site != CANVAS or len(paths) > 1)
        if is_named_by_a_site or _is_one_file(path, expected):
            gathered.setdefault(expected.home_of(path), []).append(path)
        else:
            gathered[path] = []
    # A folder that was named itself is read whole, even if some of its files were named too.
    return {path: [] if path in paths else pieces for path, pieces in gathered.items()}


def _is_one_file(path: Path, expected: ExpectedFiles) -> bool:
    return path.is_file() and expected.may_be_marked(path.name) and not ARCHIVE.search(path.name)


def _take_alone(work: Submission, home: Path, pieces: list[Path], expected: ExpectedFiles) -> None:
    """Limit `work` to the files that were named, and add the helpers and data that they use."""
    if not all(_is_one_file(path, expected) for path in pieces):
        return
    work.only = [name for name in expected.names if name in work.files]
    paths = [path for path in sorted(home.iterdir()) if not path.is_symlink()]
    code = b" ".join([*work.files.values(), *map(os.fsencode, expected.packages)])
    packages = [path for path in paths if path.is_dir() and os.fsencode(path.name) in code]
    beside = list_entries(packages + [path for path in paths if path.suffix == ".py"], expected)
    sources = {str(p): f.content for p, f in beside.items() if f.content and p.suffix == ".py"}
    imported = map(PurePosixPath, helpers(work.files, sources | work.files, words_in_imports))
    add_helpers(work, {path: beside[path] for path in imported}, expected)
    named = named_files(strings_in(work.files.values()), (path.name for path in paths))
    add_data(work, list_entries([path for path in paths if path.name in named], expected))


def _with_logins(students: list[Submission], expected: ExpectedFiles) -> list[Submission]:
    """Add LOGIN to the aliases of each folder that a classroom tool cloned as ASSIGNMENT-LOGIN.

    The instructor chooses ASSIGNMENT, and it may hold hyphens. So it is taken to be any start that
    most of the folders share, or that ends in the assignment's own name.
    """

    def logins(name: str) -> dict[str, str]:
        """Return the rest of a name after each start, as {"a-": "b-c", "a-b-": "c"} for a-b-c."""
        name = ARCHIVE.sub("", name.rpartition("/")[2])
        return {name[: dash.end()]: name[dash.end() :] for dash in re.finditer("-", name)}

    counts = Counter(start for each in students for start in logins(each.name))

    def is_the_assignment(start: str) -> bool:
        ends = (start[dash.end() :].lower() for dash in re.finditer("^|-", start))
        is_shared = counts[start] > max(1, len(students) / 2)
        return is_shared or any(map(expected.packed_as.fullmatch, ends))

    for work in (each for each in students if not each.site):
        own = logins(work.name)
        work.aliases = [*work.aliases, *(own[start] for start in own if is_the_assignment(start))]
    return students


def _with_distinct_names(found: list[tuple[Path, Submission]]) -> list[Submission]:
    """Tell namesakes apart by their IDs, or else by the paths that they came from."""
    names = Counter(each.name for _, each in found)
    identities = Counter((each.name, each.student_id) for _, each in found)

    def distinct_name(path: Path, work: Submission) -> str:
        if identities[work.name, work.student_id] > 1:
            return printable(str(path if work.name == _own_name(path) else path / work.name))
        return f"{work.name} ({work.student_id})" if names[work.name] > 1 else work.name

    return [replace(each, name=distinct_name(path, each)) for path, each in found]


def _ignored(
    entries: list[Path], students: list[Submission], expected: ExpectedFiles
) -> dict[Path, str]:
    """Name what is left over by its topmost folder that holds nobody's work."""
    taken = {path for each in students for path in each.paths}
    used = taken | {folder for path in taken for folder in path.parents}
    ignored = {}
    for entry in (entry for entry in entries if entry not in used):
        top = [path for path in (entry, *entry.parents) if path not in used][-1]
        if expected.skipped.match(top.name):
            ignored[top] = "it is hidden, or is a tool's own"
        elif top.name in (METADATA, "index.html"):
            ignored[top] = "it describes the download"
        elif top.name != FOLDER:
            ignored[top] = "it is no file of the assignment, and no student's folder"
    return ignored


def _give_to_owner(path: PurePosixPath, file: File, owners: dict[str, Listing]) -> None:
    """A loose helper, data file or write-up goes to the longest name that it starts with."""
    gaps = re.finditer(r"[ _-]+(?=[^.])", path.name)
    splits = {path.name[: gap.start()]: path.name[gap.end() :] for gap in gaps}
    if owner := max(splits.keys() & owners.keys(), key=len, default=""):
        owners[owner].setdefault(PurePosixPath(splits[owner]), file)
    elif LOOSE in owners and path.suffix == ".py":
        owners[LOOSE][path] = file

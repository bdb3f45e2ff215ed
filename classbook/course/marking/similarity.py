"""Work that is like a published solution, or a classmate's. Likeness is no proof of copying."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from classbook.course.checking.declaring import module_file
from classbook.course.checking.notebooks import cell_at, notebook_script
from classbook.course.checking.published import ANSWERS
from classbook.course.marking.fingerprints import fingerprints
from classbook.course.submissions.expected import ExpectedFiles
from classbook.course.submissions.listing import list_entries
from classbook.course.submissions.submission import Submission, teams
from classbook.errors import InputError
from classbook.resources import project_file, relative_file

NUMBER_OR_WORD = re.compile(rb"(-?\d+\.?\d*(?:[eE][+-]?\d+)?)|(\w+)")
SHIPPED = "the shipped solution"
# Earlier releases' solutions are as public as today's, so a copy of one must be found too.
EARLIER_SOLUTIONS = "assignments/earlier-solutions.zip"
# Two classmates' files match if each has this share of its fingerprints in common.
NEAR_IDENTICAL = 0.8
# A file matches a source that has this share of the shorter file's fingerprints.
MIN_SOURCE_SHARE = 0.5
MIN_SHARED_FINGERPRINTS = 50  # Honest solutions that are shorter than this are often the same.


@dataclass
class Fingerprinted:
    """One file's fingerprints, by which it is compared with others."""

    name: str
    content: bytes
    prints: set[int]  # The skeleton's own are left out.
    entry: Path | None = None

    def in_common(self, other: "Fingerprinted") -> int:
        count = len(self.prints & other.prints)
        return count if count >= MIN_SHARED_FINGERPRINTS else 0


@dataclass
class CodeMatch:
    """A student's file beside a file that it may have been copied from."""

    own: Fingerprinted
    source: Fingerprinted

    @property
    def share(self) -> float:
        shorter = min(len(self.own.prints), len(self.source.prints))
        return self.own.in_common(self.source) / max(1, shorter)

    @property
    def note(self) -> str:
        return f"{self.own.name} matches {self.source.name} ({self.share:.0%})."

    def side_by_side(self) -> list[tuple[str, str, str, str]]:
        """Return the student's matching lines, each with its number, beside the source's.

        A notebook's lines are numbered as 3:2, for cell 3, line 2.
        """
        left, right = (fingerprints(each.content) for each in (self.own, self.source))
        # Each line of the student's is paired with the source's line that shares most with it.
        votes = defaultdict(list)
        for shared in self.own.prints & self.source.prints:
            votes[left[shared]].append(right[shared])
        pairs = [(i, max(sorted(lines), key=lines.count)) for i, lines in sorted(votes.items())]
        ours, theirs = (_lines(each.content) for each in (self.own, self.source))
        return [(*_numbered(ours, i), *_numbered(theirs, j)) for i, j in pairs]


@dataclass
class Likeness:
    """Classmates whose files are near-identical."""

    students: list[Submission]
    files: list[str]


def _lines(content: bytes) -> list[str]:
    return [line.decode(errors="replace").replace("    ", " ") for line in content.splitlines()]


def _numbered(lines: list[str], number: int) -> tuple[str, str]:
    cell, line = cell_at(lines, number)
    return f"{cell.removeprefix('cell ')}:{line}" if cell else str(line), lines[number - 1]


class CodeComparer:
    """Compares students' files with the shipped solutions and with any further sources."""

    def __init__(self, expected: ExpectedFiles, folders: Sequence[Path] = ()) -> None:
        self.expected = expected
        self.sources = [list(self._shipped()), *map(self._modules_in, folders)]

    def _fingerprinted(
        self, file: str, content: bytes, name: str = "", entry: Path | None = None
    ) -> Fingerprinted:
        given = fingerprints(self.expected.modules[file].skeleton.encode())
        name = name or self.expected.handed_out_as(file)
        return Fingerprinted(name, content, fingerprints(content).keys() - given.keys(), entry)

    def _shipped(self) -> Iterator[tuple[str, Fingerprinted]]:
        for settings in sorted(project_file("assignments").glob("*/assignment.toml")):
            for module in tomllib.loads(settings.read_text("utf-8"))["modules"]:
                path = relative_file(settings.parent, module)
                if (file := module_file(path.name)) in self.expected.modules:
                    content = path.read_bytes()
                    if path.suffix == ".ipynb":
                        content = notebook_script(path.name, content)
                    yield file, self._fingerprinted(file, content, SHIPPED)
        with ZipFile(project_file(EARLIER_SOLUTIONS)) as archive:
            for member in archive.namelist():
                version, file = member.split("/")
                if file in self.expected.modules:
                    yield (
                        file,
                        self._fingerprinted(file, archive.read(member), f"{SHIPPED} of {version}"),
                    )

    def _modules_in(self, folder: Path) -> list[tuple[str, Fingerprinted]]:
        found = []
        top = folder.resolve()
        for path, file in list_entries([top], self.expected).items():
            for name in self.expected.modules:
                if file.content and self.expected.stands_for(name, path, file.content):
                    found.append(
                        (name, self._fingerprinted(name, file.content, str(path), file.entry))
                    )
        if not found:
            raise InputError(f"{folder} holds no module of the assignment to compare with.")
        return found

    def matches(self, work: Submission) -> list[CodeMatch]:
        """Return each file's closest match among the shipped solutions, and in each folder."""
        found = []
        has_compare_folders = len(self.sources) > 1
        itself = {entry.resolve() for entry in work.paths} if has_compare_folders else set()
        # A regrade may name only some of the files.
        for file in (name for name in self.expected.modules if name in (work.only or work.files)):
            own = self._fingerprinted(file, work.files[file])
            for sources in self.sources:
                pairs = [CodeMatch(own, code) for name, code in sources if name == file]
                close = [
                    m for m in pairs if m.share >= MIN_SOURCE_SHARE and m.source.entry not in itself
                ]
                found += sorted(close, key=lambda match: -match.share)[:1]
        return found

    def alike(self, submissions: Sequence[Submission]) -> list[Likeness]:
        """Return groups of classmates, mostly pairs, with what they share, the smallest first."""
        works = [team[-1] for team in teams(submissions).values()]
        shared: dict[tuple[int, ...], list[str]] = defaultdict(list)
        for name in (name for name in self.expected.names if name != ANSWERS):
            linked = self._linked(name, [each.files.get(name, b"") for each in works])
            labels = connected_components(linked, directed=False)[1]
            for label in np.flatnonzero(np.bincount(labels) > 1):
                shared[tuple(np.flatnonzero(labels == label).tolist())].append(name)
        order = sorted(shared, key=lambda group: (len(group), -len(shared[group])))
        return [Likeness([works[i] for i in group], shared[group]) for group in order]

    def _linked(self, name: str, contents: list[bytes]) -> np.ndarray:
        """Return a matrix that links the students whose versions of this file are alike."""
        linked = np.zeros((len(contents), len(contents)), dtype=bool)
        if name in self.expected.modules:
            common = _in_common([self._fingerprinted(name, content) for content in contents])
            longer = np.maximum.outer(common.diagonal(), common.diagonal())
            linked = (common >= MIN_SHARED_FINGERPRINTS) & (common > NEAR_IDENTICAL * longer)
        else:
            first: dict[tuple, int] = {}
            for i, content in enumerate(contents):
                if values := _values_in(content):
                    linked[i, first.setdefault(values, i)] = True
        return linked


def _values_in(content: bytes) -> tuple[float | bytes, ...]:
    """Return a file's predictions, in any layout. A word that comes only once is a heading."""
    found = NUMBER_OR_WORD.findall(content)
    counts = Counter(word for _, word in found)
    return tuple(word or float(number) for number, word in found if number or counts[word] > 1)


def _in_common(codes: Sequence[Fingerprinted]) -> np.ndarray:
    """Return, for each pair of files, the number of fingerprints that both have."""
    rows = [row for row, code in enumerate(codes) for _ in code.prints]
    prints = [each for code in codes for each in code.prints]
    distinct, columns = np.unique(np.array(prints, dtype=np.int64), return_inverse=True)
    has = csr_array((np.ones(len(rows), dtype=int), (rows, columns)), (len(codes), len(distinct)))
    return (has @ has.T).toarray()

"""The files under a path, with every zip and tar file opened as if it were a folder."""

import io
import lzma
import os
import re
import tarfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile, ZipInfo, is_zipfile

from classbook.course.checking.modules import MAX_DOCUMENT_BYTES, MAX_FILE_BYTES
from classbook.course.checking.notebooks import notebook_script, without_magics
from classbook.course.submissions.expected import CODE, ExpectedFiles
from classbook.errors import InputError
from classbook.files import UTF8_FLAG, printable, zipped_name
from classbook.text import as_utf8

MAX_ARCHIVE_BYTES = 500 * 2**20  # This bounds all that one student's archive unpacks to.
MAX_NESTING = 3  # That is the download, a student's archive in it, and one inside that.
FOLDER = "(folder)"  # This entry keeps a folder or an archive in view, even if it is empty.
ARCHIVE = re.compile(r"\.(zip|tar|tgz|tar\.(gz|bz2|xz)|rar|7z|zipx)$", re.IGNORECASE)
# Files with these endings are for people to read. Any other may be one that the code opens.
DOCUMENT = re.compile(r"\.(pdf|docx?|pptx?|odt|pages|html|pyc|mp4|mov)$", re.IGNORECASE)
WRITE_UP = re.compile(r"\.(pdf|docx?|odt|pages)$", re.IGNORECASE)
NOTEBOOK = re.compile(r"\.ipynb(\.txt)?$", re.IGNORECASE)
METADATA = "submission_metadata.yml"  # This is Gradescope's list of an export's students.
DAMAGE = (
    *(BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
    *(RuntimeError, EOFError, OSError, ValueError),
)


@dataclass(frozen=True)
class File:
    """One entry of a download."""

    entry: Path  # This is the file's path on disk, continued into any archive.
    # A file that may be marked has its content here, and a notebook its script.
    content: bytes | None = None
    # A notebook or a write-up has its bytes here, which are empty if nobody needs them.
    document: bytes | None = None
    data: bytes | None = None  # A file that the code may open has this.
    # A hidden file or an archive has this. It counts as data only if the student's code names it.
    data_if_named: bytes | None = None
    is_large_data: bool = False  # Such a file is not read.
    note: str = ""  # The note may say why the file could not be read.
    is_unread: bool = False  # It could not be opened, so it may hold any of the work.
    attempt: datetime = datetime.min  # This tells attempts apart, where a student has made several.


Listing = dict[PurePosixPath, File]
# A member is a path, its size, and a function that reads it. A folder or a link has a note in
# place of that function, which is "" if there is nothing to say.
Member = tuple[PurePosixPath, int, Callable[[], bytes] | str]


def list_files(path: Path, expected: ExpectedFiles, links: bool = False) -> Listing:
    """Return the files of a folder or an archive, with those of any archives inside.

    With `links`, a link at the top to a folder or an archive is followed. No other link is, as a
    student's could lead anywhere.
    """
    path.stat()  # A mistyped path is the grader's mistake, and no reason to give a 0.
    if path.is_dir():
        return _read(_in_folder(path, PurePosixPath(), expected, links), path, 0, expected)
    try:
        with path.open("rb") as stream:
            return _read(_in_archive(stream), path, 1, expected)
    except DAMAGE as error:
        raise InputError(f"{path} is not a folder or a readable zip: {error}") from None


def list_entries(paths: Iterable[Path], expected: ExpectedFiles) -> Listing:
    """List several files and folders as if they lay side by side."""
    listing: Listing = {}
    for path in paths:
        path.stat()
        listing |= _read(
            _member(path, PurePosixPath(path.name), expected), path.parent, 0, expected
        )
    return listing


@dataclass
class _Allowance:
    """What a student's archive may still unpack to. The archives inside it draw on the same one."""

    n_bytes: int

    def spend(self, size: int) -> None:
        self.n_bytes -= size
        if self.n_bytes < 0:
            raise RuntimeError(f"it unpacks to more than {MAX_ARCHIVE_BYTES >> 20} MB")


def _read(
    members: Iterable[Member],
    top: Path,
    nesting: int,
    expected: ExpectedFiles,
    allowance: _Allowance | None = None,
) -> Listing:
    """`nesting` is 0 in a folder, 1 in the download's own archive, and more in a student's.

    Only a student's has an `allowance`.
    """
    listing: Listing = {}
    for path, size, read in members:
        is_hidden_file = path.name.startswith(".") and not isinstance(read, str)
        if any(map(expected.skipped.match, path.parts[:-1] if is_hidden_file else path.parts)):
            listing[path] = File(top / path)
            continue
        if allowance:
            allowance.spend(size)
        try:
            listing |= _entries((path, size, read), top / path, nesting, expected, allowance)
        except DAMAGE as error:
            place = path / FOLDER if ARCHIVE.search(path.name) else path
            note = f"{path.name} could not be opened: {error}."
            listing[place] = File(top / path, note=note, is_unread=True)
    return {PurePosixPath(printable(str(p))): file for p, file in listing.items() if p.parts}


def _entries(
    member: Member, entry: Path, nesting: int, expected: ExpectedFiles, allowance: _Allowance | None
) -> Listing:
    path, size, read = member
    if isinstance(read, str):
        return {path / FOLDER: File(entry / FOLDER, note=read)}
    is_small = size <= MAX_FILE_BYTES
    if path.name.startswith("."):
        return {path: File(entry, data_if_named=read() if is_small else None)}
    if ARCHIVE.search(path.name) and nesting < MAX_NESTING:
        _at_most(MAX_ARCHIVE_BYTES, size)
        packed = read()
        allowance = allowance or _Allowance(MAX_ARCHIVE_BYTES)
        members = _in_archive(io.BytesIO(packed))
        inner = _read(members, entry, max(nesting + 1, 2), expected, allowance)
        itself = File(entry, data_if_named=packed if is_small else None)
        return {path / name: file for name, file in inner.items()} | {path / FOLDER: itself}
    return {path: _file(path.name, size, read, entry, expected)}


def _file(
    name: str, size: int, read: Callable[[], bytes], entry: Path, expected: ExpectedFiles
) -> File:
    """Read as much of a plain file as grading will need."""
    if NOTEBOOK.search(name):
        _at_most(MAX_DOCUMENT_BYTES, size)
        notebook = as_utf8(read())
        script = notebook_script(name, notebook)
        _at_most(MAX_FILE_BYTES, len(script))
        return File(entry, script, document=notebook if expected.wants_write_ups else b"")
    if expected.may_be_marked(name) or name == METADATA:
        _at_most(MAX_ARCHIVE_BYTES if name == METADATA else MAX_FILE_BYTES, size)
        content = as_utf8(read())
        return File(entry, without_magics(content) if CODE.search(name) else content)
    if WRITE_UP.search(name):
        if size > MAX_DOCUMENT_BYTES:
            note = f"{name} has over {MAX_DOCUMENT_BYTES >> 20} MB, so open it in the download."
            return File(entry, note=note)
        # Only its content shows whether a template was filled in.
        is_needed = expected.wants_write_ups or expected.given_as(name)
        return File(entry, document=read() if is_needed else b"")
    if DOCUMENT.search(name):
        return File(entry)
    return File(entry, data=read()) if size <= MAX_FILE_BYTES else File(entry, is_large_data=True)


def _at_most(limit: int, size: int) -> None:
    if size > limit:
        raise RuntimeError(f"it is too large, as the limit is {limit >> 20} MB")


def _in_folder(
    folder: Path, name: PurePosixPath, expected: ExpectedFiles, links: bool
) -> Iterator[Member]:
    try:
        children = sorted(folder.iterdir())
    except OSError as error:
        yield name, 0, f"{folder.name} could not be opened: {error.strerror}."
        return
    for child in children:
        if not child.is_symlink():
            yield from _member(child, name / child.name, expected)
        elif links and (child.is_dir() or (child.is_file() and ARCHIVE.search(child.name))):
            yield from _member(child, name / child.name, expected)
            yield name / child.name, 0, f"{child.name} is a link to {os.readlink(child)}."
        else:
            yield name / child.name, 0, f"{child.name} is a link, which was not followed."


def _member(path: Path, name: PurePosixPath, expected: ExpectedFiles) -> Iterator[Member]:
    if os.path.isfile(path):
        yield name, path.stat().st_size, path.read_bytes
        return
    yield name, 0, ""
    if not expected.skipped.match(path.name):
        yield from _in_folder(path, name, expected, False)


def _in_archive(stream: IO[bytes]) -> Iterator[Member]:
    # A zip is known by its end, so a tar file whose last member is a .docx would pass for one.
    is_tar = tarfile.is_tarfile(stream)
    stream.seek(0)
    if is_tar:
        return _in_tar(stream)
    if is_zipfile(stream):
        return _in_zip(stream)
    raise BadZipFile("it is cut short, or is neither a zip nor a tar file")


def _in_zip(stream: IO[bytes]) -> Iterator[Member]:
    with _open_zip(stream) as zipped:
        for part in zipped.infolist():
            read = "" if part.filename.endswith(("/", "\\")) else partial(zipped.read, part)
            yield _zipped_path(part), part.file_size, read


def _in_tar(stream: IO[bytes]) -> Iterator[Member]:
    with tarfile.open(fileobj=stream) as tar:
        for member in tar:
            path = PurePosixPath(member.name.lstrip("/"))
            if member.isfile() and (content := tar.extractfile(member)):
                yield path, member.size, content.read
            else:
                note = f"{path.name} is a link, which was not followed."
                yield path, 0, note if member.issym() else ""


def _open_zip(stream: IO[bytes]) -> ZipFile:
    """`ZipFile` gives up on all entries if one is wrongly flagged as UTF-8. So clear that flag,
    in the entry's own header and in the directory's."""
    while True:
        try:
            return ZipFile(stream)
        except UnicodeDecodeError as error:
            stream.seek(0)
            before = stream.read()
            name = re.escape(error.object)
            after = bytearray(before)
            for header in (rb"PK\x03\x04.{3}(?=.{23}%s)", rb"PK\x01\x02.{5}(?=.{37}%s)"):
                for found in re.finditer(header % name, before, re.DOTALL):
                    after[found.end()] &= ~(UTF8_FLAG >> 8)
            if after == before:
                raise
            stream = io.BytesIO(after)


def _zipped_path(part: ZipInfo) -> PurePosixPath:
    return PurePosixPath(zipped_name(part).replace("\\", "/").lstrip("/"))

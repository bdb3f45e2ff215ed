"""The files under a path, with every zip and tar file opened as if it were a folder."""

import io
import lzma
import os
import re
import tarfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile, is_zipfile

from classbook.course.grading.wanted import Wanted
from classbook.errors import InputError

MAX_FILE_BYTES = 5 * 2**20  # for a file that is marked
MAX_ARCHIVE_BYTES = 500 * 2**20  # for all that one student's archive unpacks to
MAX_NESTING = 3  # the download, a student's archive in it, and one inside that
FOLDER = "(folder)"  # an entry that keeps a folder or archive in view, even if it is empty
ARCHIVE = re.compile(r"\.(zip|tar|tgz|tar\.(gz|bz2|xz))$", re.IGNORECASE)
DAMAGE = (BadZipFile, tarfile.TarError, RuntimeError, EOFError, OSError, zlib.error, lzma.LZMAError)


@dataclass(frozen=True)
class File:
    content: bytes | None = None  # None for what grading has no use for
    fault: str = ""  # why it could not be read


Listing = dict[PurePosixPath, File]
Member = tuple[PurePosixPath, int, Callable[[], bytes] | None]  # a path, its size and its reader


def list_files(path: Path, wanted: Wanted) -> Listing:
    path.stat()  # a mistyped path is the grader's mistake, and no reason to give a 0
    if path.is_dir():
        return _read(_in_folder(path, wanted), 0, wanted)
    try:
        with path.open("rb") as stream:
            return _read(_in_archive(stream), 1, wanted)
    except DAMAGE as error:
        raise InputError(f"{path} is not a folder or a readable zip: {error}") from None


def list_entries(paths: Iterable[Path], wanted: Wanted) -> Listing:
    """List several files and folders as if they lay side by side."""
    listing: Listing = {}
    for path in paths:
        name = PurePosixPath(path.name)
        if path.is_dir():
            listing |= {name / inner: file for inner, file in list_files(path, wanted).items()}
        else:
            listing |= _read([(name, path.stat().st_size, path.read_bytes)], 0, wanted)
    return listing


def _read(members: Iterable[Member], nesting: int, wanted: Wanted) -> Listing:
    listing: Listing = {}
    unpacked = 0
    for path, size, read in members:
        if not path.parts or any(map(wanted.skipped.match, path.parts)):
            continue
        if nesting > 1 and (unpacked := unpacked + size) > MAX_ARCHIVE_BYTES:
            raise RuntimeError(f"it unpacks to more than {MAX_ARCHIVE_BYTES >> 20} MB")
        try:
            listing |= _entries(path, size, read, nesting, wanted)
        except DAMAGE as error:
            place = path / FOLDER if ARCHIVE.search(path.name) else path
            listing[place] = File(fault=f"{path.name} could not be opened: {error}.")
    return listing


def _entries(
    path: PurePosixPath, size: int, read: Callable | None, nesting: int, wanted: Wanted
) -> Listing:
    if read is None:
        return {path / FOLDER: File()}
    if ARCHIVE.search(path.name) and nesting < MAX_NESTING:
        _at_most(MAX_ARCHIVE_BYTES, size)
        inner = _read(_in_archive(io.BytesIO(read())), max(nesting + 1, 2), wanted)
        return {path / name: file for name, file in inner.items()} | {path / FOLDER: File()}
    if wanted.is_worth_reading(path.name):
        _at_most(MAX_ARCHIVE_BYTES if path.suffix == ".yml" else MAX_FILE_BYTES, size)
        return {path: File(read())}
    return {path: File()}


def _at_most(limit: int, size: int) -> None:
    if size > limit:
        raise RuntimeError(f"it is too large, as the limit is {limit >> 20} MB")


def _in_folder(top: Path, wanted: Wanted) -> Iterator[Member]:
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = sorted(name for name in subfolders if not wanted.skipped.match(name))
        yield PurePosixPath(Path(folder).relative_to(top)), 0, None
        for file in sorted(Path(folder, name) for name in names):
            if file.is_file() and not file.is_symlink():  # a link could point at the key
                yield PurePosixPath(file.relative_to(top)), file.stat().st_size, file.read_bytes


def _in_archive(stream: IO[bytes]) -> Iterator[Member]:
    if is_zipfile(stream):
        with ZipFile(stream) as zipped:
            for part in zipped.infolist():
                path = PurePosixPath(part.filename.replace("\\", "/").lstrip("/"))
                yield path, part.file_size, None if part.is_dir() else partial(zipped.read, part)
        return
    stream.seek(0)
    if not tarfile.is_tarfile(stream):
        raise BadZipFile("it is cut short, or is neither a zip nor a tar file")
    with tarfile.open(fileobj=stream) as tar:
        for member in tar:
            if member.isfile() and (content := tar.extractfile(member)):
                yield PurePosixPath(member.name.lstrip("/")), member.size, content.read

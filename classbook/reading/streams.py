"""The first stage: a path or standard input, unpacked into bytes of a known format."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from pyarrow import ArrowException
from python_calamine import CalamineError

from classbook.errors import InputError
from classbook.files import STANDARD_INPUT
from classbook.reading.messages import format_list
from classbook.reading.options import MAX_DOCUMENT_BYTES, Reading, check_size
from classbook.text import encoding_of

BLOCK_SIZE = 2**20  # This many bytes or characters are read at a time.
CLUTTER = ("Thumbs.db", "desktop.ini", "__MACOSX")

_PACKINGS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY": bz2.open,  # The digit is the level of compression.
    rb"\xfd7zXZ": lzma.open,
}
# Each format has its endings, and a pattern for its first bytes.
_FORMATS = {
    "workbook": (".xlsx .xlsm .xls .ods", rb"\xd0\xcf\x11\xe0"),
    "Parquet": (".parquet .pq", rb"PAR1\x15"),
    "JSON": (".jsonl .ndjson .json", rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"[^"\n]*"\s*:'),
    "ARFF": (".arff", rb"(?i)(%[^\n]*\n|\s)*@relation\s"),
}
_UNREAD_FORMATS = {
    "an Arrow file": (".feather .arrow", rb"ARROW1"),
    "fastText's format": (".ft", rb"__label__[^\s,;]+\s"),
    "an HDF5 or MATLAB file": (".h5 .hdf5 .mat", rb"\x89HDF|MATLAB \d\.\d MAT"),
    "an HTML or XML page": (".html .htm .xml", rb"(?i)\s*<(\?xml|!doctype|html|table)"),
    "an image": (".png .jpg .jpeg", rb"\x89PNG|\xff\xd8\xff"),
    "a LIBSVM file": (".libsvm .svm", rb"[+-]?\d+( \d+:[\d.e+-]+){3}"),
    "a NumPy file": (".npy .npz", rb"\x93NUMPY"),
    "a PDF": (".pdf", rb"%PDF-"),
    "a pickle": (".pkl .pickle .joblib", rb"\x80[\x02-\x05]"),
    "an R data file": (".rds .rda .rdata", rb"RDX\d\n"),
    "a SAS, SPSS or Stata file": (".sas7bdat .xpt .sav .dta", rb"\$FL2|<stata_dta>"),
    "an SQLite database": (".sqlite .db", rb"SQLite format"),
    "a tar, 7z, RAR or Zstandard archive": (".tar .7z .rar .zst", rb"(?s).{257}ustar|\(\xb5/\xfd"),
    "a word processor's file": (".docx .doc .odt .rtf", rb"\{\\rtf"),
    "an Apple Numbers file": (".numbers", rb"(?!)"),
}


@dataclass
class Stream:
    """A file's unpacked bytes, which can be read more than once."""

    source: str  # Messages call it this.
    file: IO[bytes]
    suffix: str  # This is the innermost name's ending.
    format: str  # This is a key of _FORMATS, or "text", or "folder" for a zip of folders.


def path_name(path: str | Path) -> str:
    """Return what messages call a path."""
    return "standard input" if str(path) == STANDARD_INPUT else str(path)


def open_stream(path: Path, stack: ExitStack) -> Stream:
    """Return the file's content, which stays open as long as the stack."""
    source = path_name(path)
    name = PurePosixPath(path.name.lower())
    file: IO[bytes] = sys.stdin.buffer
    if str(path) != STANDARD_INPUT:
        file = stack.enter_context(path.open("rb"))
        check_size(source, path.stat().st_size)
    if str(path) == STANDARD_INPUT or not path.is_file():
        pipe = file
        file = stack.enter_context(TemporaryFile())  # noqa: SIM115
        # Telling the format takes a second reading, which a pipe does not allow.
        _read_through(source, pipe, file)
    for magic, unpack in _PACKINGS.items():
        if re.match(magic, _head(file)):
            file = stack.enter_context(unpack(file))
            _read_through(source, file)  # No header can be trusted to tell the unpacked size.
            name = PurePosixPath(re.sub(r"\.(gz|bz2|xz)$", "", name.name))
    format = _format(source, name.suffix, _head(file))
    if format != "text" or not _head(file).startswith(b"PK\3\4"):
        return Stream(source, file, name.suffix, format)
    return _open_zip(source, file, stack)


def members(archive: ZipFile) -> list[str]:
    """Return the names of a zip's files in order, less the clutter."""
    names = (part.filename for part in archive.infolist() if not part.is_dir())
    return sorted(name for name in names if not any(map(is_clutter, name.split("/"))))


def is_clutter(name: str) -> bool:
    """Say whether a file's name is a hidden one, or one that an operating system leaves behind."""
    return name.startswith(".") or name in CLUTTER


def read_lines(stream: Stream, options: Reading) -> Iterator[str]:
    """Return the lines with their endings, never holding more than the limits allow."""

    def blocks() -> Iterator[io.StringIO]:
        encoding = encoding_of(_head(stream.file), options.codec)
        with io.TextIOWrapper(stream.file, encoding, newline="") as text:
            while block := text.read(BLOCK_SIZE):
                rest = text.readline(MAX_DOCUMENT_BYTES if "\0" not in block else 0)
                _check_text(stream.source, block, rest)
                yield io.StringIO(block + rest, newline="")

    return chain.from_iterable(blocks())


@contextmanager
def faults_named(source: str, options: Reading) -> Iterator[None]:
    """Turn what the libraries raise on a bad file into a message about that file."""
    unpacking = EOFError, zlib.error, gzip.BadGzipFile, lzma.LZMAError, BadZipFile
    try:
        yield
    except UnicodeError:
        raise options.wrong_encoding(source) from None
    except (*unpacking, ArrowException, CalamineError) as error:
        raise InputError(f"{source} is damaged, or is not what its name says: {error}") from None


def _check_text(source: str, block: str, rest_of_line: str) -> None:
    if "\0" in block or "\0" in rest_of_line:
        raise InputError(f"{source} holds NUL bytes, so it is damaged or is not text.")
    if len(rest_of_line) == MAX_DOCUMENT_BYTES:
        limit = MAX_DOCUMENT_BYTES >> 20
        raise InputError(f"{source} has a cell or line over {limit} MB, the limit.")


def _head(file: IO[bytes]) -> bytes:
    head = file.read(4096)
    file.seek(0)
    return head


def _read_through(source: str, file: IO[bytes], copy: IO[bytes] | None = None) -> None:
    """Refuse a file as soon as it passes the limit, which is far sooner than parsing would."""
    size = 0
    while block := file.read(BLOCK_SIZE):
        check_size(source, size := size + len(block))
        if copy:
            copy.write(block)
    (copy or file).seek(0)


def _format(source: str, suffix: str, head: bytes) -> str:
    formats = _FORMATS | _UNREAD_FORMATS
    by_name = [name for name, (endings, _) in formats.items() if suffix in endings.split()]
    by_content = [name for name, (_, start) in formats.items() if re.match(start, head)]
    # Text can start like anything, so the name counts first. But sites export HTML and
    # tab-separated text as .xls, so that name says nothing.
    if suffix == ".xls":
        by_name = []
    format = [*by_name, *by_content, "text"][0]
    if format in _UNREAD_FORMATS:
        raise InputError(
            f"{source} is {format}, which classbook does not read. "
            "Unpack it, or save the table as CSV, Excel, Parquet, JSON Lines or ARFF."
        )
    return format


def _open_zip(source: str, file: IO[bytes], stack: ExitStack) -> Stream:
    archive = stack.enter_context(ZipFile(file))
    check_size(source, sum(part.file_size for part in archive.infolist()))
    if any(part.flag_bits & 1 for part in archive.infolist()):
        raise InputError(f"{source} has a password: unpack it first.")
    names = members(archive)
    if {"xl/workbook.xml", "content.xml"} & set(names):
        return Stream(source, file, "", "workbook")
    suffixes = [PurePosixPath(name).suffix.lower() for name in names]
    if len(names) == 1:
        try:
            member = stack.enter_context(archive.open(names[0]))
        except NotImplementedError as error:
            raise InputError(f"{source}: {error}. Unpack it first.") from None
        return Stream(source, member, suffixes[0], _format(source, suffixes[0], _head(member)))
    tables = {".csv", ".tsv", *" ".join(endings for endings, _ in _FORMATS.values()).split()}
    if not names or tables & set(suffixes):
        raise InputError(
            f"{source} holds {format_list(names) or 'nothing'}: unpack the table to read."
        )
    return Stream(source, file, "", "folder")

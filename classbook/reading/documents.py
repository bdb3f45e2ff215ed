"""Text files in folders, or in a zip of folders, read as a table."""

import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZipFile

import pandas as pd

from classbook.errors import InputError
from classbook.files import zipped_name
from classbook.reading.frames import Table
from classbook.reading.options import MAX_DOCUMENT_BYTES, Hints, Reading
from classbook.reading.streams import Stream, is_clutter, members
from classbook.text import decode

CHUNK_CHARACTERS = 2_000_000  # A chunk ends with the file that takes it past this many characters.
ROW_CHARACTERS = 200  # Even an empty document takes about as much memory as this many would.


def open_folder(folder: Path, files: list[str], options: Reading, by_class: bool) -> Table:
    """Return a row for each document, with its text and its top folder, indexed by its path."""

    def open_file(name: str) -> IO[bytes]:
        if not (folder / name).is_file():
            raise InputError(f"{folder / name} is not a text file.")
        return (folder / name).open("rb")

    return _documents(str(folder), files, open_file, options, by_class)


def open_zipped_folder(stream: Stream, options: Reading, hints: Hints, by_class: bool) -> Table:
    """Return the documents of a zip, as `open_folder` would of the folder."""
    archive = ZipFile(stream.file)
    parts = {zipped_name(archive.getinfo(name)): name for name in members(archive)}
    names = sorted(parts, key=lambda name: name.split("/"))  # This is a folder's order.
    top = names[0].partition("/")[0] + "/"  # Zipping a folder puts its own name above the classes.
    # A zip of test documents may instead hold just the folder of one of the model's classes.
    is_flat = all(name.count("/") < 2 for name in names)
    is_a_class = by_class and is_flat and top.removesuffix("/") in hints.labels
    if is_a_class or not all(name.startswith(top) for name in names):
        top = ""
    files = [name.removeprefix(top) for name in names]
    return _documents(
        stream.source, files, lambda f: archive.open(parts[top + f]), options, by_class
    )


def chosen_files(files: list[str], options: Reading, by_class: bool) -> list[str]:
    """Return the files to read. With `by_class`, skip those at the top, unless --lines is set."""
    return [name for name in files if "/" in name or options.lines or not by_class]


def _documents(
    source: str,
    files: list[str],
    open_file: Callable[[str], IO[bytes]],
    options: Reading,
    by_class: bool,
) -> Table:
    found = len(files)
    files = chosen_files(files, options, by_class)
    skipped = {"loose file": found - len(files)}
    if not files:
        wanted = ": expected a folder of text files for each class, or --lines" if by_class else ""
        raise InputError(f"{source} has no documents{wanted}.")

    def chunks() -> Iterator[pd.DataFrame]:
        rows: dict[str, tuple[str, str]] = {}
        size = 0
        for name in files:
            with open_file(name) as file:
                text = _read(f"{source}/{name}", file, options)
            folder = name.partition("/")[0] if "/" in name else PurePosixPath(name).stem
            folder = unicodedata.normalize("NFC", folder)
            if options.lines:
                lines = enumerate(text.removesuffix("\n").split("\n"), 1)
                rows |= {f"{name}:{number}": (line, folder) for number, line in lines}
            else:
                rows[name] = text, folder
            size += len(text) + ROW_CHARACTERS
            if size > CHUNK_CHARACTERS or name == files[-1]:
                yield pd.DataFrame(rows.values(), list(rows), ["text", "folder"])
                rows = {}
                size = 0

    return Table(source, ["text", "folder"], chunks(), skipped=skipped, documents=True)


def list_files(folder: Path, above: tuple[Path, ...] = ()) -> list[str]:
    """Return the paths of a folder's files, at any depth, less the clutter."""
    files = []
    for path in sorted(folder.iterdir()):
        if is_clutter(path.name):
            continue
        if not path.is_dir():
            files.append(path.name)
        elif path.resolve() not in (chain := (*above, folder.resolve())):  # Links can form loops.
            files += [f"{path.name}/{name}" for name in list_files(path, chain)]
    return files


def _read(name: str, file: IO[bytes], options: Reading) -> str:
    content = b""
    # Asking for the whole limit at once would allocate it.
    while block := file.read(len(content) + 2**16):
        content += block
        if len(content) > MAX_DOCUMENT_BYTES:
            raise InputError(f"{name} is over {MAX_DOCUMENT_BYTES >> 20} MB, the limit.")
    try:
        return decode(content, options.codec).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeError:
        raise options.wrong_encoding(name) from None

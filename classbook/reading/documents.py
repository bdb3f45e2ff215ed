"""Text files in folders, read as a table."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from classbook.errors import InputError
from classbook.reading.options import MAX_DOCUMENT_BYTES, Reading
from classbook.reading.tables import Table
from classbook.reading.words import words as words

CHUNK_CHARACTERS = 2_000_000
CLUTTER = ("Thumbs.db", "desktop.ini", "__MACOSX")


def open_folder(folder: Path, options: Reading, labelled: bool) -> Table:
    """Return the documents in order of path, which is the index. The top folder is the label."""
    files = _list_files(folder)
    skipped = {}
    if labelled:
        skipped["loose file"] = sum("/" not in name for name in files)
        files = [name for name in files if "/" in name]
    if not files:
        wanted = ": expected a folder of text files for each class" * labelled
        raise InputError(f"{folder} has no documents{wanted}.")

    def chunks() -> Iterator[pd.DataFrame]:
        texts, size = {}, 0
        for name in files:
            texts[name] = _read(folder / name, options)
            size += len(texts[name]) + 200
            if size > CHUNK_CHARACTERS or name == files[-1]:
                labels = [unicodedata.normalize("NFC", path.partition("/")[0]) for path in texts]
                yield pd.DataFrame({"text": texts.values(), "folder": labels}, list(texts))
                texts, size = {}, 0

    return Table(str(folder), ["text", "folder"], chunks(), skipped=skipped)


def _list_files(folder: Path, above: tuple[Path, ...] = ()) -> list[str]:
    files = []
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name in CLUTTER:
            continue
        if not path.is_dir():
            files.append(path.name)
        elif path.resolve() not in (chain := (*above, folder.resolve())):  # links can form loops
            files += [f"{path.name}/{name}" for name in _list_files(path, chain)]
    return files


def _read(path: Path, options: Reading) -> str:
    if not path.is_file() or path.stat().st_size > MAX_DOCUMENT_BYTES:
        raise InputError(f"{path} is not a text file of at most {MAX_DOCUMENT_BYTES >> 20} MB.")
    try:
        return path.read_text(options.codec)
    except UnicodeError:
        raise options.wrong_encoding(path) from None

"""Finding the course's files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tarfile import TarError
from zlib import error as ZlibError

from classbook.errors import InputError


def data_folder(named: str | Path | None = None) -> Path:
    """Return the folder named, else $CLASSBOOK_DATA, else ./data. Only the last may be absent."""
    chosen = named or os.environ.get("CLASSBOOK_DATA")
    if not chosen:
        return Path("data")
    folder = Path(chosen).expanduser()
    if not folder.is_dir():
        origin = "" if named else " (from CLASSBOOK_DATA)"
        problem = "is not a folder" if folder.exists() else "does not exist"
        raise InputError(f"The data folder {folder}{origin} {problem}.")
    return folder


def all_or_none(folder: Path, names: tuple[str, ...]) -> list[Path]:
    """Return the paths of a data set's parts, or [] if none is there. Half a set is an error."""
    paths = [folder / name for name in names]
    missing = [path for path in paths if not path.exists()]
    if 0 < len(missing) < len(paths):
        found = next(path for path in paths if path.exists())
        raise InputError(f"{missing[0]} is missing, though {found.name} is there.")
    return [] if missing else paths


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever a reader or a check finds wrong into an error that names the file."""
    try:
        yield
    except (ValueError, OSError, EOFError, TarError, ZlibError) as error:
        reason = str(error).partition("\n")[0].rstrip(":.")
        raise InputError(f"Cannot read {path}: {reason}.") from None

"""A student's files, found in a folder or a zip at whatever depth they were put."""

import os
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile

from classbook.errors import InputError

PREDICTIONS = ("predictions-BoostedDT.dat", "predictions-BestClassifier.dat")
FILES = {
    "hw3": ("boostedDT.py", "bestClassifier.py", "naiveBayes.py", *PREDICTIONS),
    "hw1": ("naive_bayes.py", "decision_tree.py", "crossval.py"),
}
MAX_FILE_BYTES, MAX_FILES = 5 * 2**20, 200
Listing = dict[PurePosixPath, int]  # path -> size


def read_submission(path: Path) -> dict[str, bytes]:
    """Return the assignments' files by name, with the other modules that lie beside them."""
    if path.is_dir():
        listing = {}
        for folder, subfolders, names in os.walk(path):
            subfolders[:] = filter(_is_own, subfolders)
            for file in (Path(folder, name) for name in names):
                if file.is_file() and not file.is_symlink():  # a link could point at the key
                    listing[PurePosixPath(file.relative_to(path))] = file.stat().st_size
        return _pick(path, listing, lambda name: (path / name).read_bytes())
    try:
        with ZipFile(path) as archive:
            parts = {PurePosixPath(p.filename.replace("\\", "/")): p for p in archive.infolist()}
            listing = {name: part.file_size for name, part in parts.items()}
            return _pick(path, listing, lambda name: archive.read(parts[name]))
    except (BadZipFile, RuntimeError, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a folder or a readable zip: {error}") from None


def _is_own(name: str) -> bool:
    return not name.startswith((".", "__")) and name not in ("site-packages", "venv")


def _pick(source: Path, listing: Listing, read: Callable) -> dict[str, bytes]:
    expected = {name.lower() for names in FILES.values() for name in names}
    paths = [path for path in listing if all(map(_is_own, path.parts))]
    paths.sort(key=lambda path: (len(path.parts), path))
    homes = {path.parent for path in paths if path.name.lower() in expected}
    chosen: dict[str, PurePosixPath] = {}
    for path in paths:
        if path.name.lower() in expected or (path.suffix == ".py" and path.parent in homes):
            chosen.setdefault(path.name, path)  # the shallowest of two namesakes
    if len(chosen) > MAX_FILES or any(listing[path] > MAX_FILE_BYTES for path in chosen.values()):
        raise InputError(
            f"{source} is too large: the limits are {MAX_FILES} modules, "
            f"and {MAX_FILE_BYTES >> 20} MB for a module or a predictions file."
        )
    return {name: read(path) for name, path in chosen.items()}


def missing_file(name: str, files: dict[str, bytes]) -> str:
    """Return the message for a file that is not there."""
    alike = [other for other in files if other.lower() == name.lower()]
    return f"{name} is missing." + "".join(f" Rename {other}: capitals matter." for other in alike)

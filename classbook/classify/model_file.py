"""The model file: a zip of one JSON manifest and plain NumPy arrays. See docs/formats.md."""

import io
import json
import logging
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np

from classbook.errors import InputError
from classbook.files import replacing

FORMAT = 5
MANIFEST = "classbook-model.json"
# Their versions are recorded, and never needed to load.
LIBRARIES = ("classbook", "numpy", "scipy", "scikit-learn")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StoredModel:
    """A file's contents: the facts about the model, and the state that its learner learned."""

    facts: dict[str, Any]
    state: dict[str, Any]


def write_model(path: str | Path, stored: StoredModel) -> None:
    """Store JSON values, arrays and sparse matrices, in dicts and lists of any depth."""
    arrays: list[np.ndarray] = []

    def refer_to(value: object) -> object:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray):
            arrays.append(value)
            return {"$array": len(arrays)}
        if hasattr(value, "tocsr"):
            rows = value.tocsr()
            return {"$sparse": [rows.data, rows.indices, rows.indptr, rows.shape]}
        raise TypeError(f"A model file cannot hold a {type(value).__name__}.")

    contents = stored.facts | {"format": FORMAT, "versions": _versions(), "state": stored.state}
    manifest = json.dumps(contents, default=refer_to)
    with replacing(path) as scratch, ZipFile(scratch, "w") as archive:
        archive.writestr(ZipInfo(MANIFEST), manifest, ZIP_DEFLATED, compresslevel=1)
        for number, array in enumerate(arrays, 1):
            np.save(buffer := io.BytesIO(), array, allow_pickle=False)
            part = ZipInfo(f"{number}.npy")
            archive.writestr(part, buffer.getvalue(), ZIP_DEFLATED, compresslevel=1)


def read_model(path: str | Path) -> StoredModel:
    """Return the contents, in the format that they were written in. Checksums show any damage."""
    with ZipFile(path) as archive:
        manifest = archive.read(MANIFEST)
        number = json.loads(manifest)["format"]
        if number > FORMAT:
            raise InputError(
                f"{path} has model format {number}, and this classbook reads up to "
                f"{FORMAT}: install a newer one."
            )
        facts = json.loads(manifest, object_hook=lambda entry: _follow(entry, archive))
    state = facts.pop("state")
    return StoredModel(facts, state)


@contextmanager
def model_lock(path: str | Path) -> Iterator[None]:
    """Lock a model while it is read, changed and written, so that no update is lost."""
    from filelock import FileLock, Timeout

    Path(path).stat()  # A missing file is an error, and needs no lock.
    file = Path(path).resolve()
    lock = FileLock(file.with_name(f".{file.name}.lock"))
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        log.info("Waiting for another update of %s to finish.", path)
        held = lock.acquire()
    with held:
        try:
            yield
        finally:
            # A process that is waiting sees that the lock file was deleted, and makes a new one.
            with suppress(OSError):
                os.unlink(lock.lock_file)


def read_array(archive: ZipFile, name: str) -> np.ndarray:
    """Return one of the file's arrays. Pickled objects are refused."""
    return np.load(io.BytesIO(archive.read(name)), allow_pickle=False)


def sparse_rows(data: np.ndarray, indices: np.ndarray, starts: np.ndarray, shape: list[int]) -> Any:
    """Return a stored CSR matrix, checked, since SciPy's products trust their indices."""
    from scipy import sparse  # Most models do without it.

    matrix = sparse.csr_array((data, indices, starts), shape=tuple(shape))
    matrix.check_format(full_check=True)
    return matrix


def _follow(entry: dict[str, Any], archive: ZipFile) -> object:
    """Return what a reference stands for. Any other entry stands for itself."""
    match entry:
        case {"$array": int(number)} if len(entry) == 1:
            return read_array(archive, f"{number}.npy")
        case {"$sparse": [np.ndarray() as data, indices, starts, shape]}:
            return sparse_rows(data, indices, starts, shape)
    return entry


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for library in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):  # A checkout need not be installed.
            versions[library] = metadata.version(library)
    return versions

"""The model file: a zip of one JSON manifest and plain NumPy arrays. See docs/formats.md."""

import io
import json
import logging
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np

from classbook.errors import InputError
from classbook.files import replacing

FORMAT = 4
MANIFEST = "classbook-model.json"
LIBRARIES = ("classbook", "numpy", "scipy", "scikit-learn")  # recorded, and never needed to load

log = logging.getLogger(__name__)


def write_model(path: str | Path, facts: dict[str, Any], state: dict[str, Any]) -> None:
    """Store JSON values, arrays and sparse matrices, in dicts and lists of any depth."""
    arrays: list[np.ndarray] = []

    def refer_to(value: object) -> object:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray):
            arrays.append(value)
            return {"$array": len(arrays)}
        if isinstance(value, bytes):
            return {"$bytes": np.frombuffer(value, np.uint8)}
        if hasattr(value, "tocsr"):
            rows = value.tocsr()
            return {"$sparse": [rows.data, rows.indices, rows.indptr, rows.shape]}
        raise TypeError(f"A model file cannot hold a {type(value).__name__}.")

    contents = {**facts, "format": FORMAT, "versions": _versions(), "state": state}
    manifest = json.dumps(contents, default=refer_to)
    with replacing(path) as scratch, ZipFile(scratch, "w") as archive:
        archive.writestr(ZipInfo(MANIFEST), manifest, ZIP_DEFLATED, compresslevel=1)
        for number, array in enumerate(arrays, 1):
            np.save(buffer := io.BytesIO(), array, allow_pickle=False)
            part = ZipInfo(f"{number}.npy")
            archive.writestr(part, buffer.getvalue(), ZIP_DEFLATED, compresslevel=1)


def read_model(path: str | Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the facts and the learner's state, in today's form. Checksums show any damage."""
    with ZipFile(path) as archive:
        manifest = archive.read(MANIFEST)
        facts = json.loads(manifest)
        if facts["format"] > FORMAT:
            raise InputError(
                f"{path} has model format {facts['format']}, and this classbook reads up to "
                f"{FORMAT}: install a newer one."
            )
        if facts["format"] == 1:
            from classbook.legacy.models import upgrade

            facts = upgrade(facts, archive)
        else:
            facts = json.loads(manifest, object_hook=lambda entry: _follow(entry, archive))
    if facts["format"] < 4 and "schema" in facts:
        from classbook.legacy.schemas import upgrade_schema

        facts |= upgrade_schema(facts["schema"], facts["typical"])
    return facts, facts.pop("state")


@contextmanager
def in_turn(path: str | Path) -> Iterator[None]:
    """Keep out other blocks for this model, so that none replaces a change that it never read."""
    from filelock import FileLock, Timeout

    Path(path).stat()  # a missing file is an error, and needs no lock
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
            with suppress(OSError):  # one who waited on it sees that it has gone, and makes another
                os.unlink(lock.lock_file)


def read_array(archive: ZipFile, name: str) -> np.ndarray:
    return np.load(io.BytesIO(archive.read(name)), allow_pickle=False)


def sparse_rows(data: np.ndarray, indices: np.ndarray, starts: np.ndarray, shape: list[int]) -> Any:
    """Return a stored CSR matrix, checked, since SciPy's products trust their indices."""
    from scipy import sparse  # which most models do without

    matrix = sparse.csr_array((data, indices, starts), shape=tuple(shape))
    matrix.check_format(full_check=True)
    return matrix


def _follow(entry: dict[str, Any], archive: ZipFile) -> object:
    """Return what a reference stands for. Any other entry stands for itself."""
    match entry:
        case {"$array": int(number)} if len(entry) == 1:
            return read_array(archive, f"{number}.npy")
        case {"$bytes": np.ndarray() as content}:
            return content.tobytes()
        case {"$sparse": [np.ndarray() as data, indices, starts, shape]}:
            return sparse_rows(data, indices, starts, shape)
    return entry


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for library in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):  # a checkout need not be installed
            versions[library] = metadata.version(library)
    return versions

"""The model file: a zip of one JSON manifest, NumPy arrays and raw bytes. Nothing is pickled."""

import io
import json
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np

from classbook.errors import InputError
from classbook.files import replacing

FORMAT = 1
MANIFEST = "classbook-model.json"


def write_model(path: str | Path, facts: dict[str, Any], state: dict[str, Any]) -> None:
    parts, plain = {}, {}
    for name, value in state.items():
        if isinstance(value, np.ndarray):
            np.save(buffer := io.BytesIO(), value, allow_pickle=False)
            parts[f"{name}.npy"] = buffer.getvalue()
        elif isinstance(value, bytes):
            parts[f"{name}.bin"] = value
        else:
            plain[name] = value
    manifest = json.dumps({"format": FORMAT, **facts, "state": plain}).encode()
    with replacing(path) as scratch, ZipFile(scratch, "w") as archive:
        for name, content in {MANIFEST: manifest, **parts}.items():
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED, compresslevel=1)


def read_model(path: str | Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the facts and the learner's state. The zip's checksums show any damage."""
    with ZipFile(path) as archive:
        facts = json.loads(archive.read(MANIFEST))
        if facts["format"] > FORMAT:
            raise InputError(
                f"{path} has model format {facts['format']}, and this classbook reads up to "
                f"{FORMAT}: install a newer one."
            )
        state = facts.pop("state")
        for part in archive.namelist():
            name, _, suffix = part.rpartition(".")
            if suffix == "npy":
                state[name] = np.load(io.BytesIO(archive.read(part)), allow_pickle=False)
            elif suffix == "bin":
                state[name] = archive.read(part)
    return facts, state

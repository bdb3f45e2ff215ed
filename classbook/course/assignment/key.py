"""key.json: the grader's seed, the checks with their recordings, and the secret answers."""

import json
import shutil
import weakref
from dataclasses import dataclass, field
from pathlib import Path
from secrets import randbelow
from tempfile import mkdtemp
from zlib import crc32

import numpy as np

from classbook.course.checking.published import Assignment
from classbook.errors import InputError
from classbook.files import write_files

FORMAT = 4
NAME = "key.json"
# Decoding and encoding with these settings gives any bytes back.
AS_TEXT = "utf-8", "surrogateescape"


@dataclass
class Key:
    """All that grading needs and students must not have. It is stored as key.json."""

    seed: int  # It draws the checks' inputs and the written problems.
    secrets: dict = field(default_factory=dict)  # An assignment's marking.py is given these.
    assignments: list[Assignment] = field(default_factory=list)  # Formats 1 and 2 hold none.
    # Each student has their written problems.
    sheets: dict[str, dict] = field(default_factory=dict)
    step_points: bool = True  # Keys of formats 1 to 3 were made before steps earned points.

    def to_json(self) -> str:
        """A field to a line, so that a person can edit the short ones."""
        held = [
            {"files": {n: text.decode(*AS_TEXT) for n, text in packed(each).items()}}
            | {"recordings": each.recordings}
            for each in self.assignments
        ]
        fields = {"format": FORMAT, **self.secrets, "seed": self.seed}
        fields |= {"step_points": self.step_points}
        fields |= {"sheets": self.sheets, "assignments": held}
        lines = [f" {json.dumps(name)}: {json.dumps(value)}" for name, value in fields.items()]
        return "{\n" + ",\n".join(lines) + "\n}\n"


def new_seed() -> int:
    """Return a secret seed for a new key."""
    return 2 + randbelow(2**48)  # 0 is the students' seed, and 1 is that of grading with no key.


def seed_from(labels: list[int]) -> int:
    """Format 1 has no seed. Its labels are as secret as one."""
    return crc32(json.dumps(labels).encode())


def unpack(files: dict[str, bytes], recordings: dict | None = None) -> Assignment:
    """Return the assignment that these files make, in a folder that lasts as long as it does."""
    if any(Path(name).is_absolute() or ".." in Path(name).parts for name in files):
        raise ValueError("a file's path leads out of its assignment")
    write_files(folder := Path(mkdtemp(prefix="classbook-")).resolve(), files)
    assignment = Assignment(folder, recordings)
    weakref.finalize(assignment, shutil.rmtree, folder, ignore_errors=True)
    return assignment


def packed(assignment: Assignment) -> dict[str, bytes]:
    """Return an assignment's files, as `unpack` takes them."""
    paths = (path for path in sorted(assignment.folder.rglob("*")) if path.is_file())
    return {path.relative_to(assignment.folder).as_posix(): path.read_bytes() for path in paths}


def key_file(path: Path) -> Path:
    """Find a key, given its file, its folder or the handout's folder."""
    file = next((p for p in (path / NAME, path / "key" / NAME, path) if p.is_file()), None)
    if file is None:
        raise InputError(f"{path} holds no {NAME}: name the key folder that `handout` wrote.")
    return file


def load_key(path: Path) -> Key:
    """Open a key of any released format, given its file or a folder that holds it."""
    file = key_file(path)
    try:
        fields = json.loads(file.read_bytes())
        if fields.pop("format") <= FORMAT:
            seed = fields.pop("seed", 0) or seed_from(fields["labels"])
            np.random.default_rng(seed)  # This raises if the seed is damaged.
            assignments = [
                unpack(
                    {n: t.encode(*AS_TEXT) for n, t in each["files"].items()}, each["recordings"]
                )
                for each in fields.pop("assignments", [])
            ]
            sheets = fields.pop("sheets", {})
            # The fields that are left after all the pops are the secrets.
            return Key(seed, fields, assignments, sheets, fields.pop("step_points", False))
    except (ValueError, KeyError, TypeError, AttributeError, FileNotFoundError) as error:
        raise InputError(f"{file} is damaged, or is not a grading key ({error}).") from None
    raise InputError(f"{file} has a newer format: install a newer classbook.")

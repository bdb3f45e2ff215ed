"""The output folder's results.json: a format number, and a section per experiment."""

import json
from pathlib import Path

from classbook.errors import InputError
from classbook.files import write_whole

FORMAT = 1
NAME = "results.json"
NO_NETID = "writeup"  # This stands in the files' names, but is no author.


def read_results(folder: Path) -> dict:
    """Return the folder's results, which have no sections if nothing has run yet."""
    path = folder / NAME
    if not path.exists():
        return {"format": FORMAT}
    try:
        results = json.loads(path.read_bytes())
        is_newer = results["format"] > FORMAT
    except (ValueError, KeyError, TypeError):
        raise InputError(
            f"{path} is damaged or not classbook's: move it, or change --out."
        ) from None
    if is_newer:
        raise InputError(f"{path} has format {results['format']}, which needs a newer classbook.")
    return results


def save_section(folder: Path, name: str, section: dict) -> None:
    """Replace one experiment's results, and keep the other's."""
    results = read_results(folder) | {name: section}
    write_whole(folder / NAME, json.dumps(results, indent=1, allow_nan=False) + "\n")

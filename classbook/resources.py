"""Where the write-up sources, notebooks and scripts are, in a checkout or an installed wheel."""

import os
from pathlib import Path

PACKAGE = Path(__file__).parent


def project_file(name: str) -> Path:
    """Return the file or folder that a checkout has at `name`, such as "writeup/hw3.typ"."""
    in_wheel = PACKAGE / "shipped" / name
    return in_wheel if in_wheel.exists() else PACKAGE.parent / name


def relative_file(folder: Path, name: str) -> Path:
    """Return the path that `name` leads to from a folder, as it would in a checkout.

    In a wheel, "../../boostedDT.py" from a shipped assignment thus still finds the flat module.
    """
    path = Path(os.path.normpath(folder / name))
    shipped = PACKAGE / "shipped"
    return project_file(str(path.relative_to(shipped))) if shipped in path.parents else path


def module_file(name: str) -> Path:
    """Return the source of a flat module, such as "boostedDT". They lie beside the package."""
    return PACKAGE.parent / f"{name}.py"

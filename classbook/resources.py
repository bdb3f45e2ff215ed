"""Where the write-up sources, notebooks and scripts are, in a checkout or an installed wheel."""

from pathlib import Path

PACKAGE = Path(__file__).parent


def project_file(name: str) -> Path:
    """Return the file or folder that a checkout has at `name`, such as "writeup/hw3.typ"."""
    in_wheel = PACKAGE / "shipped" / name
    return in_wheel if in_wheel.exists() else PACKAGE.parent / name


def module_file(name: str) -> Path:
    """Return the source of a flat module, such as "boostedDT". They lie beside the package."""
    return PACKAGE.parent / f"{name}.py"

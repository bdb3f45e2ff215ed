"""Compiling a Typst source from `writeup/` into a PDF."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typst
from matplotlib import get_data_path, rc_context
from matplotlib.figure import Figure

from classbook.files import printable
from classbook.resources import project_file


def compile_pdf(source: str, values: Any, figures: Mapping[str, Figure]) -> bytes:
    """Return the PDF of `writeup/<source>`, which reads "values.json" and "<figure name>.svg".

    Values reach Typst as data and never as markup, so that a user's text stays text.
    """
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for file in project_file("writeup").glob("*.typ"):
            shutil.copyfile(file, folder / file.name)
        (folder / "values.json").write_text(json.dumps(_shown(values), allow_nan=False))
        with rc_context({"svg.hashsalt": "classbook", "svg.fonttype": "none"}):
            for name, figure in figures.items():
                figure.savefig(folder / f"{name}.svg", metadata={"Date": None})
        fonts = str(Path(get_data_path(), "fonts", "ttf"))  # for the figures' text
        return typst.compile(str(folder / source), root=scratch, font_paths=[fonts])


def _shown(value: Any) -> Any:
    if isinstance(value, dict):
        return {_shown(key): _shown(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_shown(item) for item in value]
    return printable(value) if isinstance(value, str) else value

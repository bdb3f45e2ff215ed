"""Compiling a Typst source from `writeup/` into a PDF."""

import json
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typst
from matplotlib import get_data_path, rc_context
from matplotlib.figure import Figure
from matplotlib.font_manager import findSystemFonts
from matplotlib.ft2font import FT2Font

from classbook.files import printable
from classbook.resources import project_file

FONTS = Path(get_data_path(), "fonts", "ttf")  # The figures' text needs Matplotlib's own fonts.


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
        return typst.compile(str(folder / source), root=scratch, font_paths=[str(FONTS)])


def _shown(value: Any) -> Any:
    if isinstance(value, dict):
        return {_shown(key): _shown(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_shown(item) for item in value]
    if isinstance(value, str):
        return re.sub(r"[^\x00-\u017f]", lambda found: _drawable(found[0]), printable(value))
    return value


@cache
def _drawable(character: str) -> str:
    """Return a character or, if no font on this machine has it, its number in place of a box."""
    code = ord(character)
    own_font = [str(FONTS / "DejaVuSans.ttf")]
    if _has(own_font, code) or _has(_system_fonts(), code):
        return character
    return f"<U+{code:04X}>"


_system_fonts = cache(findSystemFonts)


def _has(fonts: list[str], code: int) -> bool:
    for font in fonts:
        with suppress(OSError, RuntimeError):  # A font's file may be damaged.
            if FT2Font(font).get_char_index(code):
                return True
    return False

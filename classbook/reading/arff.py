"""Weka's ARFF, by liac-arff. That lacks dates and tabs, and cuts the fraction off an `integer`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

import arff
import pandas as pd

from classbook.errors import InputError
from classbook.reading.frames import Table, frame_table
from classbook.reading.options import Hints, Reading
from classbook.reading.streams import Stream, read_lines

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"(?i)\s*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\w*)\s*(.*?)\s*")
_WEIGHTED = re.compile(r"(.*[^\s,])[\s,]+\{\s*([^\s{},]+)\s*\}")
WEIGHT_COLUMN = "ARFF row weight"
# Whatever follows one of these types, such as a range or a pattern, is dropped.
_TYPES = {"integer": "numeric", "real": "numeric", "numeric": "numeric", "date": "string"}
# These are the fields of Java's SimpleDateFormat, in strptime's terms.
_FIELDS = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "EEEE": "%A", "EEE": "%a"}
_FIELDS |= {letter: f"%{code}" for letter, code in zip("MdHhmsSaZX", "mdHIMSfpzz", strict=True)}


def open_arff(stream: Stream, options: Reading, hints: Hints) -> Table:
    """Return an ARFF file's table. Any rows' weights become its first column."""
    patterns: dict[str, str] = {}
    weights: list[str] = []
    try:
        content = arff.load(_plain_lines(_bare(read_lines(stream, options), weights), patterns))
    except arff.ArffException as error:
        raise InputError(f"{stream.source} is not valid ARFF: {error}") from None
    frame = pd.DataFrame(content["data"], columns=[name for name, _ in content["attributes"]])
    for name, kind in content["attributes"]:
        if isinstance(kind, list):
            frame[name] = frame[name].astype("category")
        # A date's pattern is applied if it has a year, unless a model reads the column otherwise.
        elif "y" in patterns.get(name, "") and hints.inputs.get(name, "date") == "date":
            frame[name] = _in_iso_form(frame[name], patterns[name])
    weight = WEIGHT_COLUMN if set(weights) - {"1"} else None
    if weight:
        frame.insert(0, weight, weights, allow_duplicates=True)
    return replace(frame_table(frame, options, stream.source), typed=False, weight=weight)


def _bare(lines: Iterator[str], weights: list[str]) -> Iterator[str]:
    """Yield the lines without comments and without a row's last `{weight}`, which is noted."""
    for line in lines:
        if "%" in line:
            line = re.sub(rf"({_QUOTED})|(?<!\S)%.*", lambda found: found[1] or "", line)
        line = line.strip()
        if line and not line.startswith("@"):
            found = _WEIGHTED.fullmatch(line) if line.endswith("}") else None
            line, weight = found.groups() if found else (line, "1")
            weights.append(weight)
        yield line


def _plain_lines(lines: Iterator[str], patterns: dict[str, str]) -> Iterator[str]:
    """Yield the lines as liac-arff wants them, and note each date's pattern by its name."""
    for line in lines:
        if found := _ATTRIBUTE.fullmatch(line):
            name, kind, rest = found.groups()
            if kind.lower() == "date":
                patterns[name.strip("'\"")] = rest[1:-1] if re.fullmatch(_QUOTED, rest) else rest
            yield f"@attribute {name} {_TYPES.get(kind.lower()) or kind + rest}"
        elif "\t" in line:
            # Outside quotation marks, a tab parts two values. It becomes a space in a header or a
            # sparse row, and a comma in a plain row.
            gap = " " if line.lstrip()[:1] in "@{" else ","
            parts = re.split(rf"({_QUOTED})|\s*(,)\s*|\s*(\t)\s*", line.strip())
            yield "".join(gap if part == "\t" else part or "" for part in parts)
        else:
            yield line


def _in_iso_form(cells: pd.Series, pattern: str) -> pd.Series:
    """A cell that does not follow the pattern stays as it is, to be named later."""

    def translate(field: re.Match) -> str:
        return field[1] or _FIELDS.get(field[0]) or _FIELDS.get(field[0][0], field[0])

    form = re.sub(r"'(.+?)'|([A-Za-z])\2*", translate, pattern.replace("\\'", "'"))
    spelt = {}
    for cell in cells.dropna().unique():
        with suppress(ValueError, re.error):
            spelt[cell] = datetime.strptime(cell, form).isoformat()
    return cells.map(spelt).astype("str").fillna(cells)

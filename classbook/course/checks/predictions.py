"""The form of a predictions file. Students can check it without knowing the answers."""

import re

import numpy as np

from .core import Mistake

PREDICTIONS = ("predictions-BoostedDT.dat", "predictions-BestClassifier.dat")
FORM = "1, 2, 1, 9, ... on one line"
NUMBER = re.compile(r"[0-9]{1,9}(\.[0-9]*)?([eE][+-]?0?[0-8])?")  # np.savetxt writes 1.0e+01
WRAPPING = re.compile(r"\A\[+|\]+\Z|np\.\w+\(([^()]*)\)")  # a list prints as [np.int64(1), ...]


def read_predictions(name: str, content: bytes, count: int | None = None) -> np.ndarray:
    """Return the labels in a file, or raise if they cannot be marked."""
    text = content.decode("utf-8-sig", errors="replace").strip()
    cells = [cell for cell in re.split(r"[,\s]+", WRAPPING.sub(r"\1", text)) if cell]
    strays = [cell for cell in cells if not NUMBER.fullmatch(cell) or float(cell) % 1]
    if strays:
        likely = "the file holds something besides labels and commas, or is not UTF-8."
        raise Mistake(likely, name, FORM, f"{strays[0][:40]!a} in {text[:40]!a}")
    if not cells or count not in (None, len(cells)):
        likely = f"the list is too {'long' if count and len(cells) > count else 'short'}."
        raise Mistake(likely, name, f"{count or 'some'} predictions", len(cells))
    return np.array(cells, dtype=float).astype(int)


def check_one_line(name: str, content: bytes) -> None:
    if (lines := len(content.strip().splitlines())) > 1:
        likely = "the predictions are on many lines. That costs half of their points."
        raise Mistake(likely, name, FORM, f"{lines} lines")


def check_form(name: str, content: bytes, count: int, classes: int) -> None:
    """Raise for any fault that shows without the answers. Labels run from 1 to `classes`."""
    labels = read_predictions(name, content, count)
    check_one_line(name, content)
    if labels.min() < 1 or labels.max() > classes:
        found = f"labels from {labels.min()} to {labels.max()}"
        raise Mistake("", name, f"labels from 1 to {classes}", found)

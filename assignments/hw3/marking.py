"""Marking a predictions file. Students can check its form, without knowing the answers."""

import re
from dataclasses import dataclass, field

import numpy as np

from checking import Mistake, feedback
from probing import mistake_from

PREDICTIONS = ("predictions-BoostedDT.dat", "predictions-BestClassifier.dat")
ABOVE_GUESSING = 0.05  # The mean of the classes' recalls must beat guessing by this much.
FORM = "1, 2, 1, 9, ... on one line"
NUMBER = re.compile(r"[0-9]{1,9}(\.[0-9]*)?([eE][+-]?0?[0-8])?")  # np.savetxt writes 1.0e+01.
WRAPPING = re.compile(r"\A\[+|\]+\Z|np\.\w+\(([^()]*)\)")  # A list prints as [np.int64(1), ...].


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
    """Raise a Mistake if the predictions take more than one line."""
    if (lines := len(content.strip().splitlines())) > 1:
        likely = "the predictions are on many lines. That costs half of their points."
        raise Mistake(likely, name, FORM, f"{lines} lines")


def form_problem(name: str, content: bytes, test_rows: int, classes: int) -> str:
    """Return any fault that shows without the answers. Labels run from 1 to `classes`."""
    try:
        labels = read_predictions(name, content, test_rows)
        check_one_line(name, content)
    except Mistake as mistake:
        return str(mistake)
    if labels.min() < 1 or labels.max() > classes:
        found = f"labels from {labels.min()} to {labels.max()}"
        return feedback("", name, f"labels from 1 to {classes}", found)
    return ""


@dataclass
class Marker:
    """The challenge's secrets, which are fields of key.json."""

    source: str = ""
    # Each label has its name in the source table.
    class_names: dict[str, str] = field(default_factory=dict)
    baseline: float = 0  # This accuracy earns nothing.
    # Each file has the accuracy that earns all its points.
    full_marks: dict[str, float] = field(default_factory=dict)
    labels: list[int] = field(default_factory=list)  # These are the test rows' labels, in order.

    def __post_init__(self) -> None:
        if not self.labels:
            raise ValueError("it has no challenge")
        for name in self.full_marks or PREDICTIONS:  # A damaged field shows here.
            self.mark(name, b"1," * len(self.labels))

    @property
    def public(self) -> dict[str, int]:
        """What `form_problem` needs, and students may know."""
        return {"test_rows": len(self.labels), "classes": max(len(self.class_names), *self.labels)}

    def mark(self, name: str, content: bytes) -> tuple[float, float | None, str]:
        """Return the share of the points, the accuracy if there is one, and the feedback."""
        try:
            guesses = read_predictions(name, content, len(self.labels))
        except Mistake as mistake:
            return 0, None, str(mistake)
        accuracy = float(np.mean(guesses == self.labels))
        share = self._share(name, guesses)
        if many_lines := mistake_from(check_one_line, name, content):
            return share / 2, accuracy, str(many_lines)
        if share == 1:
            return 1.0, accuracy, f"Accuracy {accuracy:.1%}."
        likely = ""
        if len(set(guesses)) == 1:
            likely = "every prediction is the same label."
        elif guesses.max() < max(self.labels) and self._share(name, guesses + 1) > 0.5 > share:
            likely = "the labels are 0..K-1. The challenge's start at 1."
        goal = f"{max(self.full_marks[name], self.baseline):.1%} right"
        return share, accuracy, feedback(likely, name, goal, f"{accuracy:.1%}")

    def _share(self, name: str, guesses: np.ndarray) -> float:
        truth = np.array(self.labels)
        goal = self.full_marks[name]
        accuracy = np.mean(guesses == truth)
        if goal > self.baseline:
            return float(np.clip((accuracy - self.baseline) / (goal - self.baseline), 0, 1))
        # One class is so common that a constant reaches the goal. So ask for more than a constant.
        recalls = [np.mean(guesses[truth == label] == label) for label in set(self.labels)]
        finds_rare_classes = np.mean(recalls) > 1 / len(recalls) + ABOVE_GUESSING
        return float(accuracy > self.baseline or (accuracy >= goal and finds_rare_classes))

"""The grading key, and the marking of a predictions file against it."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from classbook.course.checks.core import feedback
from classbook.course.grading.submission import PREDICTIONS
from classbook.errors import InputError

FORMAT = 1
NAME = "key.json"
FORM = "1, 2, 1, 9, ... on one line"


@dataclass
class Key:
    source: str
    class_names: dict[str, str]  # the challenge's label -> the source table's
    baseline: float  # the accuracy that earns nothing
    full_marks: dict[str, float]  # predictions file -> the accuracy that earns everything
    labels: list[int]  # of the test rows, in order

    def to_json(self) -> str:
        fields = {"format": FORMAT, **asdict(self)}
        lines = [f" {json.dumps(name)}: {json.dumps(value)}" for name, value in fields.items()]
        return "{\n" + ",\n".join(lines) + "\n}\n"

    def mark(self, name: str, content: bytes) -> tuple[float, float | None, str]:
        """Return the share of the points, the accuracy if there is one, and the feedback."""
        text = content.decode("utf-8-sig", errors="replace").strip()
        cells = [cell for cell in re.split(r"[,\s]+", text) if cell]
        strays = [cell for cell in cells if not re.fullmatch(r"[0-9]{1,9}(\.0*(e\+00)?)?", cell)]
        if strays:
            likely = "the file holds something besides labels and commas, or is not UTF-8."
            return 0, None, feedback(likely, name, FORM, f"{strays[0][:40]!r} in {text[:40]!r}")
        if len(cells) != len(self.labels):
            likely = f"the list is too {'short' if len(cells) < len(self.labels) else 'long'}."
            return 0, None, feedback(likely, name, f"{len(self.labels)} predictions", len(cells))

        guesses, truth = np.array(cells, dtype=float).astype(int), np.array(self.labels)
        accuracy, goal = float(np.mean(guesses == truth)), self.full_marks[name]
        share = (accuracy - self.baseline) / (goal - self.baseline) if goal > self.baseline else 0
        share = 1.0 if accuracy >= goal else max(0.0, share)
        if lines := text.count("\n") + text.count("\r") - text.count("\r\n"):
            likely = "the predictions are on many lines. That costs half of their points."
            return share / 2, accuracy, feedback(likely, name, FORM, f"{lines + 1} lines")
        if share == 1:
            return 1.0, accuracy, f"Accuracy {accuracy:.1%}."
        likely = self._why_wrong(guesses, truth, share)
        return share, accuracy, feedback(likely, name, f"{goal:.1%} right", f"{accuracy:.1%}")

    def _why_wrong(self, guesses: np.ndarray, truth: np.ndarray, share: float) -> str:
        if guesses.min() == 0 and np.mean(guesses + 1 == truth) > np.mean(guesses == truth):
            return "labels are assumed to be 0..K-1. The challenge's start at 1."
        overlap = sum(min(np.sum(guesses == k), np.sum(truth == k)) for k in set(self.labels))
        if share < 0.25 and overlap > 0.8 * len(truth):
            return (
                "the predictions are shuffled: the right labels, but not in the test file's order."
            )
        return "the model is not accurate enough. Tune it by cross-validation."


def load_key(path: Path) -> Key:
    """Read a key, given its file, its folder or the handout's folder."""
    file = next((p for p in (path / NAME, path / "key" / NAME, path) if p.is_file()), None)
    if file is None:
        raise InputError(f"{path} holds no {NAME}: name the key folder that `handout` wrote.")
    try:
        fields = json.loads(file.read_bytes())
        newer = fields.pop("format") > FORMAT
        if not newer:
            key = Key(**fields)
            for name in PREDICTIONS:
                key.mark(name, b"1," * len(key.labels))  # any field of the wrong kind shows here
            return key
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{file} is damaged, or is not a grading key ({error}).") from None
    raise InputError(f"{file} has a newer format: install a newer classbook.")

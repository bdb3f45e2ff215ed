"""The grading key, and the marking of a predictions file against it."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from zlib import crc32

import numpy as np

from classbook.course.checks.core import Mistake, fault, feedback
from classbook.course.checks.predictions import PREDICTIONS, check_one_line, read_predictions
from classbook.errors import InputError

FORMAT = 2
NAME = "key.json"
ABOVE_GUESSING = 0.05  # in the mean of the classes' recalls


@dataclass
class Key:
    source: str
    class_names: dict[str, str]  # the challenge's label -> the source table's
    baseline: float  # the accuracy that earns nothing
    full_marks: dict[str, float]  # predictions file -> the accuracy that earns everything
    labels: list[int]  # of the test rows, in order. There are none for hw1 alone.
    seed: int = 0  # of the checks' inputs

    def __post_init__(self) -> None:
        # Where no seed is given, the labels are as secret as one.
        self.seed = self.seed or crc32(json.dumps(self.labels).encode())

    def to_json(self) -> str:
        fields = {"format": FORMAT, **asdict(self)}
        lines = [f" {json.dumps(name)}: {json.dumps(value)}" for name, value in fields.items()]
        return "{\n" + ",\n".join(lines) + "\n}\n"

    def mark(self, name: str, content: bytes) -> tuple[float, float | None, str]:
        """Return the share of the points, the accuracy if there is one, and the feedback."""
        try:
            guesses = read_predictions(name, content, len(self.labels))
        except Mistake as mistake:
            return 0, None, str(mistake)
        accuracy, share = float(np.mean(guesses == self.labels)), self._share(name, guesses)
        if many_lines := fault(check_one_line, name, content):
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
        truth, goal = np.array(self.labels), self.full_marks[name]
        accuracy = np.mean(guesses == truth)
        if goal > self.baseline:
            return float(np.clip((accuracy - self.baseline) / (goal - self.baseline), 0, 1))
        # One class is so common that a constant reaches the goal. So ask for more than a constant.
        recalls = [np.mean(guesses[truth == label] == label) for label in set(self.labels)]
        finds_rare_classes = np.mean(recalls) > 1 / len(recalls) + ABOVE_GUESSING
        return float(accuracy > self.baseline or (accuracy >= goal and finds_rare_classes))


def key_file(path: Path) -> Path:
    """Find a key, given its file, its folder or the handout's folder."""
    file = next((p for p in (path / NAME, path / "key" / NAME, path) if p.is_file()), None)
    if file is None:
        raise InputError(f"{path} holds no {NAME}: name the key folder that `handout` wrote.")
    return file


def load_key(path: Path) -> Key:
    file = key_file(path)
    try:
        fields = json.loads(file.read_bytes())
        if fields.pop("format") <= FORMAT:
            key = Key(**fields)
            np.random.default_rng(key.seed)  # any field of the wrong kind shows here, or below
            for name in PREDICTIONS:
                key.mark(name, b"1," * len(key.labels))
            return key
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{file} is damaged, or is not a grading key ({error}).") from None
    raise InputError(f"{file} has a newer format: install a newer classbook.")

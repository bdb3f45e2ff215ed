"""The released course kit, which knew hw1 and hw3 alone, in terms of their folders."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from classbook.course.authoring import skeleton
from classbook.course.authoring.source import sources
from classbook.course.checking.declaring import import_apart
from classbook.course.grading import key as keys
from classbook.course.grading.course import open_course
from classbook.course.grading.grader import for_gradescope, grade_all
from classbook.course.grading.listing import list_files
from classbook.course.grading.submission import choose_files, one_student
from classbook.course.grading.wanted import Wanted
from classbook.errors import InputError

_SOURCES = sources("both")
_PARTS = {"hw3": ("boosting", "classifiers", "multinomial"), "hw1": ("bernoulli", "trees", "folds")}
_FOLDERS = [folder for source in _SOURCES for folder in source.folders]
CODE = import_apart(_FOLDERS, "kit", *_PARTS["hw3"], *_PARTS["hw1"])[0]  # the kit is hw3's

ASSIGNMENTS = {hw: [c for part in parts for c in CODE[part].CHECKS] for hw, parts in _PARTS.items()}
CHECKS = {check.name: check for checks in ASSIGNMENTS.values() for check in checks}


@dataclass
class Key:
    source: str
    class_names: dict[str, str]
    baseline: float
    full_marks: dict[str, float]
    labels: list[int]
    seed: int = 0

    def __post_init__(self) -> None:
        self.seed = self.seed or keys.seed_from(self.labels)

    def _today(self) -> keys.Key:
        secrets = asdict(self)
        return keys.Key(secrets.pop("seed"), secrets)

    def to_json(self) -> str:
        return self._today().to_json()

    def mark(self, name: str, content: bytes) -> tuple[float, float | None, str]:
        return CODE["marking"].Marker(**self._today().secrets).mark(name, content)


def load_key(path: Path) -> Key:
    key = keys.load_key(path)
    if not key.secrets or key.secrets.get("labels") == []:
        return Key("hw1 has no challenge", {}, 0, {}, [], key.seed)
    try:
        return Key(**asdict(CODE["marking"].Marker(**key.secrets)), seed=key.seed)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is damaged, or is not a grading key ({error}).") from None


def make_key(challenge: Any, source: str, names: list) -> Key:
    marker = CODE["challenge"].make_marker(challenge, source, names)
    return Key(**asdict(marker), seed=keys.new_seed())


def grade(paths: Sequence[Path], key: Key | None, assignment: str | None = None) -> Iterator[dict]:
    """Yield a result in the form of Gradescope's results.json for each path, one student's each."""
    course = open_course(key._today() if key else None, None, assignment)
    results = dict(grade_all([one_student(path, course.wanted) for path in paths], course))
    for place in range(len(paths)):
        yield for_gradescope(results[place])


def read_submission(path: Path) -> dict[str, bytes]:
    """Return the assignments' files by name, with the other modules that lie beside them."""
    wanted = Wanted([source.assignment for source in _SOURCES])
    return choose_files(path.name, list_files(path, wanted), wanted).files


def cut_skeleton(source: str) -> str:
    """A flat module is known by its text, so that no caller can cut one without its keep list."""
    listed = {text: each.skeletons[f] for each in _SOURCES for f, text in each.modules.items()}
    cut = CODE["kit"].drop_promises(listed.get(source) or skeleton.cut_skeleton(source))
    return skeleton.drop_unused_imports(cut, ["DecisionTreeClassifier"])

"""One student's files: which of them stands for each file that the handout names."""

import ast
import re
import warnings
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from classbook.course.checks.handin import FILES, helpers
from classbook.course.checks.predictions import PREDICTIONS
from classbook.course.checks.running import is_gap, is_script
from classbook.course.grading.listing import ARCHIVE, FOLDER, Listing, list_files
from classbook.errors import InputError

MAX_FILES = 200  # helper modules
EXPECTED = [name for names in FILES.values() for name in names]
# What shows that a file is a given module, whatever its name, and the functions left to students.
MARKS = {
    "boostedDT.py": (rb"class\s+BoostedDT\b", "fit predict"),
    "bestClassifier.py": (rb"class\s+BestClassifier\b", "fit predict"),
    "naiveBayes.py": (rb"class\s+NaiveBayes\b", "fit predict predictProbs"),
    "naive_bayes.py": (rb"def\s+naive_bayes_train\b", "naive_bayes_train naive_bayes_predict"),
    "decision_tree.py": (
        rb"def\s+decision_tree_predict\b",
        "recursive_tree_train decision_tree_predict",
    ),
    "crossval.py": (rb"def\s+cross_validate\b", "cross_validate"),
}
COPY_NUMBER = re.compile(r"(?:-(\d{1,2})| ?\((\d+)\))(?=\.)")  # as Canvas and browsers add
OUTDATED = re.compile(r"(?<![a-z])(old|backup|bak|draft|skeleton|starter|orig\w*)(?![a-z])", re.I)


@dataclass
class Submission:
    name: str
    files: dict[str, bytes] = field(default_factory=dict)  # by the paths that grading gives them
    notes: list[str] = field(default_factory=list)  # whatever had to be chosen
    student_id: str = ""
    late: bool = False
    team: str = ""  # the same for students who handed in together


def one_student(path: Path) -> Submission:
    """Read a path as one student's work. If it cannot be opened, the notes say why."""
    try:
        return choose_files(path.resolve().name, list_files(path))
    except InputError as error:
        return Submission(path.name, notes=[str(error)])


def choose_files(student: str, listing: Listing) -> Submission:
    submission = Submission(student, notes=[file.fault for file in listing.values() if file.fault])
    contents = {path: file.content for path, file in listing.items() if file.content is not None}
    chosen: dict[str, PurePosixPath] = {}
    for name in EXPECTED:
        found = [path for path, content in contents.items() if stands_for(name, path, content)]
        if found:
            found.sort(key=lambda path: _rank(name, path, contents[path]))
            chosen[name], submission.files[name] = found[0], contents[found[0]]
            others = [path for path in found if contents[path] != contents[found[0]]]
            submission.notes += _choice_note(name, found[0], others, contents)
    archives = {part for path in chosen.values() for part in path.parts if ARCHIVE.search(part)}
    submission.notes += [f"Opened {archive}." for archive in sorted(archives)]
    _add_helpers(submission, list(chosen.values()), contents)
    if not chosen:
        seen = ", ".join([path.name for path in listing if path.name != FOLDER][:6])
        submission.notes.append(f"No file of the assignment is here. Found: {seen or 'nothing'}.")
    return submission


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).lower()


def _is_named(name: str, path: PurePosixPath) -> bool:
    return COPY_NUMBER.sub("", path.name).lower().removesuffix(".txt") == name.lower()


def stands_for(name: str, path: PurePosixPath, content: bytes) -> bool:
    """Say whether a file could be the one that the handout calls `name`."""
    is_code = path.name.lower().removesuffix(".txt").endswith(".py")
    if name in PREDICTIONS:
        return not is_code and letters(name[len("predictions") : -len(".dat")]) in letters(
            path.name
        )
    if not is_code or path.name.lower().startswith("test"):
        return False
    marked = {other for other, (mark, _) in MARKS.items() if re.search(rb"(?m)^" + mark, content)}
    if _is_named(name, path):  # naiveBayes.py and naive_bayes.py are easily mixed up
        return name in marked or not any(letters(other) == letters(name) for other in marked)
    if name == "bestClassifier.py" and "bestclassifier" in letters(path.name):
        return True  # a script has no mark
    wraps_it = re.search(rf"(?m)^(from|import) {name.removesuffix('.py')}\b".encode(), content)
    return name in marked and not wraps_it


def is_skeleton(name: str, content: bytes) -> bool:
    """Say whether every function that is left to the student is still a gap."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            code = ast.parse(content if name in MARKS else "")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    if name == "bestClassifier.py" and is_script(code):
        return False
    functions = [node for node in ast.walk(code) if isinstance(node, ast.FunctionDef)]
    tasks = [function for function in functions if function.name in MARKS[name][1].split()]
    return bool(tasks) and all(map(is_gap, tasks))


def _rank(name: str, path: PurePosixPath, content: bytes) -> tuple:
    """Real work comes first, then the handout's name, and then the latest upload."""
    number = COPY_NUMBER.search(path.name)
    return (
        not content.strip() or is_skeleton(name, content),
        bool(OUTDATED.search(str(path))),
        not _is_named(name, path),
        len(path.parts),
        -int(number[1] or number[2]) if number else 0,
        path,
    )


def _choice_note(name: str, path: PurePosixPath, others: list, contents: dict) -> list[str]:
    skeleton = {other: " (the skeleton)" * is_skeleton(name, contents[other]) for other in others}
    passed_over = ", ".join(f"{other}{remark}" for other, remark in skeleton.items())
    if passed_over:
        return [f"Graded {path} as {name}, and not {passed_over}."]
    return [f"Graded {path} as {name}."] if path.name != name else []


def _add_helpers(submission: Submission, chosen: list[PurePosixPath], contents: dict) -> None:
    """Add the other modules, as they lie from the chosen files' folders or a folder above."""
    others: dict[str, bytes] = {}
    for home in dict.fromkeys(folder for path in chosen for folder in path.parents):
        beneath = [
            p for p in contents if p.suffix == ".py" and home in p.parents and p not in chosen
        ]
        for path in sorted(beneath, key=lambda path: _rank("", path, contents[path])):
            others.setdefault(COPY_NUMBER.sub("", str(path.relative_to(home))), contents[path])
    others = {path: content for path, content in others.items() if path not in EXPECTED}
    imported = helpers(submission.files, submission.files | others)
    if len(others) > MAX_FILES:
        submission.notes.append(f"Of {len(others)} other modules, only those imported were kept.")
        others = {path: others[path] for path in imported[:MAX_FILES]}
    submission.files |= others
    if imported:
        submission.notes.append(f"Used the helper modules {', '.join(imported)}.")


def missing_file(name: str, files: dict[str, bytes]) -> str:
    """Return the message for a file that is not there."""
    alike = [other for other in files if other.lower() == name.lower()]
    return f"{name} is missing." + "".join(f" Rename {other}: capitals matter." for other in alike)

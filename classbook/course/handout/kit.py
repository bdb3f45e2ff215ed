"""Writing the kit: the students' folder, the key, and Gradescope's autograder."""

import io
import re
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from classbook.course.checks import ASSIGNMENTS, CHECKS
from classbook.course.grading import key as key_file
from classbook.course.handout.challenge import challenge_from_table, make_key
from classbook.course.handout.skeleton import cut_skeleton
from classbook.datasets.challenge import TEST_FILE, TRAIN_FILE, Challenge, stand_in_challenge
from classbook.errors import InputError
from classbook.files import write_whole
from classbook.reading.options import Reading
from classbook.resources import PACKAGE, module_file, project_file

COURSE = PACKAGE / "course"
TEMPLATES = COURSE / "handout" / "templates"
COPIED = (
    "test_boostedDT.py",
    "test_naiveBayes.py",
    "test_onlineNaiveBayes.py",
    "notebooks/test_predictors.ipynb",
    "notebooks/cv_predictors.ipynb",
    "writeup/style.typ",
    "writeup/problems.typ",
)
LOADER = ("errors.py", "files.py", "datasets/folder.py", "datasets/newsgroups.py")


def write_handout(
    folder: Path,
    table: Path | None = None,
    label: str | None = None,
    options: Reading | None = None,
    assignment: str | None = None,
) -> None:
    """Fill a new or empty folder. `assignment` fixes what the autograder grades."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already holds something: name a new or empty folder.")
    if table is None:
        challenge = stand_in_challenge()
        key = make_key(challenge, "the stand-in: scikit-learn's digits", list(range(1, 10)))
    else:
        challenge, names = challenge_from_table(table, label, options or Reading())
        key = make_key(challenge, table.name, names)
    files: dict[str, str | bytes] = {
        **{f"student/{name}": text for name, text in _student_files(challenge).items()},
        f"key/{key_file.NAME}": key.to_json(),
        "autograder.zip": _autograder(key.to_json(), assignment),
    }
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as scratch:  # nothing appears until all is written
        for name, content in files.items():
            write_whole(Path(scratch, name), content)
        for part in Path(scratch).iterdir():
            part.rename(folder / part.name)


def _read(path: Path) -> str:
    return path.read_text("utf-8")


def _student_files(challenge: Challenge) -> dict[str, str]:
    modules = {check.module for check in CHECKS.values()}
    files = {f"{name}.py": cut_skeleton(_read(module_file(name))) for name in modules}
    files |= {name: _read(project_file(name)) for name in COPIED}
    files |= {f"checks/{path.name}": _read(path) for path in COURSE.glob("checks/*.py")}
    student = TEMPLATES / "student"
    for path in student.rglob("*.in"):
        files[path.relative_to(student).with_suffix("").as_posix()] = _read(path)

    # The corpus reader moves to a package of its own, so that classbook need not be installed.
    loader = {f"coursedata/{Path(name).name}": PACKAGE / name for name in LOADER}
    for name, path in (loader | {"load_all_data.py": module_file("load_all_data")}).items():
        files[name] = re.sub(r"from classbook(\.datasets)?\.", "from coursedata.", _read(path))
    files["coursedata/__init__.py"] = '"""Reading 20 Newsgroups, for load_all_data.py."""\n'

    rows = zip(challenge.X.tolist(), challenge.y.tolist(), strict=True)
    files[f"data/{TRAIN_FILE}"] = _lines([[*row, label] for row, label in rows])
    files[f"data/{TEST_FILE}"] = _lines(challenge.X_test.tolist())
    files["README.md"] = Template(files["README.md"]).substitute(
        {homework: _points_table(homework) for homework in ASSIGNMENTS},
        train_rows=len(challenge.y),
        test_rows=len(challenge.X_test),
        classes=challenge.y.max(),
    )
    return files


def _lines(rows: list[list]) -> str:
    return "".join(",".join(map(repr, row)) + "\n" for row in rows)


def _points_table(homework: str) -> str:
    rows = [
        f"| `{check.module}.py` | {check.title}{' (*)' * check.only_without_key} | {check.points} |"
        for check in ASSIGNMENTS[homework]
    ]
    return "\n".join(["| file | check | points |", "|---|---|--:|", *rows])


def _autograder(key: str, assignment: str | None) -> bytes:
    """Return a zip of the grader and the key. It holds no solution."""
    sources = [PACKAGE / "errors.py", PACKAGE / "files.py", *sorted(COURSE.glob("checks/*.py"))]
    sources += [COURSE / "__init__.py", *sorted(COURSE.glob("grading/*.py"))]
    files = {f"classbook/{path.relative_to(PACKAGE).as_posix()}": _read(path) for path in sources}
    files |= {"classbook/__init__.py": "", key_file.NAME: key, "assignment": assignment or ""}
    files |= {path.stem: _read(path) for path in TEMPLATES.glob("autograder/*.in")}
    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            entry = ZipInfo(name)
            entry.external_attr = (0o100755 if text.startswith("#!") else 0o100644) << 16
            archive.writestr(entry, text, ZIP_DEFLATED)
    return buffer.getvalue()

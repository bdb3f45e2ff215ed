"""Writing the kit: the students' folder, the key and its rubric, and Gradescope's autograder."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from classbook.course.grading import key as key_file
from classbook.course.grading import rubric as rubric_file
from classbook.course.grading.key import Key, load_key
from classbook.course.grading.rubric import EITHER, Rubric, load_rubric
from classbook.course.handout.challenge import challenge_from_table, make_key, new_seed
from classbook.course.handout.student import COURSE, TEMPLATES, read, rubric_files, student_files
from classbook.datasets.challenge import TRAIN_FILE, Challenge, stand_in_challenge
from classbook.errors import InputError
from classbook.files import write_whole
from classbook.reading.options import Reading
from classbook.resources import PACKAGE


def write_handout(
    folder: Path,
    table: Path | None = None,
    label: str | None = None,
    options: Reading | None = None,
    assignment: str | None = None,
    test_table: Path | None = None,
) -> None:
    """Fill a new or empty folder. `assignment` is what to publish and to grade."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already holds something: name a new or empty folder.")
    if test_table and not table:
        raise InputError("--challenge-test needs --challenge, with the training rows.")
    rubric = Rubric(assignment or EITHER)
    challenge, key = _challenge(rubric, table, label, options or Reading(), test_table)
    files: dict[str, str | bytes] = {
        **{f"student/{name}": text for name, text in student_files(rubric, challenge).items()},
        f"key/{key_file.NAME}": key.to_json(),
        f"key/{rubric_file.NAME}": rubric.to_toml(),
        **_from_rubric(rubric, rubric.to_toml(), key, len(challenge.y) if challenge else 0),
    }
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as scratch:  # nothing appears until all is written
        for name, content in files.items():
            write_whole(Path(scratch, name), content)
        for part in Path(scratch).iterdir():
            part.rename(folder / part.name)


def update_handout(folder: Path) -> None:
    """Write again what follows from the rubric: the autograder, the README and the points."""
    key, rubric = load_key(folder / "key"), load_rubric(folder / "key")
    if rubric.assignment != "hw1" and not key.labels:
        raise InputError(f"{folder} was made for hw1 alone. For hw3, make a new kit.")
    text = (folder / "key" / rubric_file.NAME).read_text("utf-8-sig")
    train = folder / "student" / "data" / TRAIN_FILE
    train_rows = len(read(train).splitlines()) if key.labels else 0
    for name, content in _from_rubric(rubric, text, key, train_rows).items():
        write_whole(folder / name, content)


def _challenge(
    rubric: Rubric, table: Path | None, label: str | None, options: Reading, test_table: Path | None
) -> tuple[Challenge | None, Key]:
    if rubric.assignment == "hw1":
        if table:
            raise InputError("hw1 has no challenge. Leave out --challenge, or publish hw3 as well.")
        return None, Key("hw1 has no challenge", {}, 0, {}, [], new_seed())
    if table is None:
        challenge = stand_in_challenge()
        names = list(range(1, 10))
        return challenge, make_key(challenge, "the stand-in: scikit-learn's digits", names)
    challenge, names = challenge_from_table(table, label, options, test_table)
    return challenge, make_key(challenge, table.name, names)


def _from_rubric(rubric: Rubric, text: str, key: Key, train_rows: int) -> dict[str, str | bytes]:
    stated = rubric_files(rubric, key, train_rows)
    return {
        **{f"student/{name}": content for name, content in stated.items()},
        "autograder.zip": _autograder(key.to_json(), text),
    }


def _autograder(key: str, rubric: str) -> bytes:
    """Return a zip of the grader, the key and the rubric. It holds no solution."""
    sources = [PACKAGE / "errors.py", PACKAGE / "files.py", *sorted(COURSE.glob("checks/*.py"))]
    sources += [COURSE / "__init__.py", *sorted(COURSE.glob("grading/*.py"))]
    files = {f"classbook/{path.relative_to(PACKAGE).as_posix()}": read(path) for path in sources}
    files |= {"classbook/__init__.py": "", key_file.NAME: key, rubric_file.NAME: rubric}
    files |= {path.stem: read(path) for path in TEMPLATES.glob("autograder/*.in")}
    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            entry = ZipInfo(name)
            entry.external_attr = (0o100755 if text.startswith("#!") else 0o100644) << 16
            archive.writestr(entry, text, ZIP_DEFLATED)
    return buffer.getvalue()

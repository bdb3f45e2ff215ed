import csv
import io
import json
import os
import re
import runpy
import shutil
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from types import SimpleNamespace

import pytest

from classbook.course.assignment.key import packed
from classbook.course.assignment.source import sources
from classbook.course.handout.kit import write_handout
from classbook.course.recording.results import record
from classbook.course.submissions.expected import ExpectedFiles
from classbook.files import write_files, write_whole
from classbook.resources import project_file

CORPUS = Path(__file__).with_name("corpus")
collect_ignore = ["corpus"]


def pytest_generate_tests(metafunc):
    """The tests take a sample of the corpus. benchmarks/grading.py takes all of it."""
    if "right" in metafunc.fixturenames:
        slow = {
            "tuned/boostedDT.py",
            "literal/boostedDT.py",
            "plain/boostedDT.py",
            "masks/boostedDT.py",
            "unusual/boostedDT.py",
            "roundabout/boostedDT.py",
        }
        files = [path.relative_to(CORPUS).as_posix() for path in sorted(CORPUS.glob("*/*.py"))]
        files = [name for name in files if name not in slow and "bestClassifier" not in name]
        files = [
            name for name in files if not name.startswith(("students/", "labelled/", "blind/"))
        ]
        metafunc.parametrize("right", [CORPUS / name for name in files], ids=files)
    if "wrong" in metafunc.fixturenames:
        mistakes = runpy.run_path(str(CORPUS / "mistakes.py"))["MISTAKES"]
        sample = [each for each in mistakes if each.tested]
        metafunc.parametrize("wrong", sample, ids=lambda each: f"{each.file}: {each.new[:40]}")
    if "classmate" in metafunc.fixturenames:
        classmates = runpy.run_path(str(CORPUS / "classmates.py"))["CLASSMATES"]
        sample = [each for each in classmates if each.tested]
        metafunc.parametrize("classmate", sample, ids=lambda each: each.path.stem)


@pytest.fixture(scope="session", autouse=True)
def _each_solution_is_recorded_once(tmp_path_factory):
    """Many tests hand out or grade the same assignment, and recording it takes seconds.

    Every key gets one seed, so that its recordings serve again, and so that a failure is the same
    in the next run. The workers of pytest-xdist share the folder above their own.
    """
    own = tmp_path_factory.getbasetemp()
    folder = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own

    def remembered(source, seed):
        edits = [replace(edit, where="") for edit in (*source.mistakes, *source.variants)]
        basis = repr((packed(source.assignment), source.solution, edits, seed))
        path = folder / f"{sha256(basis.encode()).hexdigest()}.json"
        if not path.exists():
            write_whole(path, json.dumps(record(source, seed)))
        return json.loads(path.read_text())

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("classbook.course.handout.kit.new_seed", lambda: 107)
        for module in ("handout.kit", "recording.opening", "verify"):
            patch.setattr(f"classbook.course.{module}.record", remembered)
        yield


@pytest.fixture(scope="session")
def shipped():
    return {source.name: source.assignment for source in sources("both")}


@pytest.fixture(scope="session")
def wanted(shipped):
    return ExpectedFiles(list(shipped.values()))


@pytest.fixture(scope="session")
def bare_knn(tmp_path_factory):
    """The example without its steps and its picture, so that a failed check earns nothing."""
    folder = tmp_path_factory.mktemp("bare") / "knn"
    shutil.copytree(project_file("assignments/knn"), folder)
    settings = (folder / "assignment.toml").read_text()
    bare = re.sub(r"(?s)\[\[step\]\].*?\n\n|forbid.*?\n", "", settings)
    (folder / "assignment.toml").write_text(bare)
    checks = (folder / "checks.py").read_text().partition("\n\n@picture")[0]
    (folder / "checks.py").write_text(checks[checks.index("from") :].replace(", picture", ""))
    return folder


@pytest.fixture
def knn(bare_knn, tmp_path):
    """Return a copy of the example's folder, and a function that replaces a piece of a file."""
    folder = Path(shutil.copytree(bare_knn, tmp_path / "nearest"))

    def edit(name, old, new):
        text = (folder / name).read_text()
        assert old in text
        (folder / name).write_text(text.replace(old, new, 1) if old else text + new)

    return folder, edit


@pytest.fixture(scope="session")
def corpus():
    return CORPUS


@pytest.fixture(scope="session")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit")
    write_handout(folder)
    return folder


@pytest.fixture(scope="session")
def knn_key(bare_knn, tmp_path_factory):
    folder = tmp_path_factory.mktemp("knn")
    write_handout(folder, assignment=str(bare_knn))
    return folder / "key"


@pytest.fixture
def term(cli, write, knn_key):
    """A scratch folder with the example's key. `right` earns 8 points, and `wrong` 6."""
    shutil.copytree(knn_key, "key")
    right = project_file("assignments/knn/knn.py").read_text()

    def grade(*arguments, status=0):
        ran = cli("grade", *arguments, "--key", "key", "--jobs", 1, status=status)
        text = Path("grades.csv").read_text("utf-8") if "grades.csv" in arguments else ran.out
        rows = csv.DictReader(io.StringIO(text)) if text.startswith("submission,") else ()
        ran.rows = {row["submission"]: row for row in rows}
        ran.scores = {name: float(row["score"]) for name, row in ran.rows.items()}
        return ran

    def rubric(text):
        write("key/rubric.toml", (knn_key / "rubric.toml").read_text() + text)

    wrong = right.replace("np.sqrt(squares)", "squares")
    return SimpleNamespace(grade=grade, rubric=rubric, right=right, wrong=wrong)


@pytest.fixture
def plain(tmp_path):
    """Return a function that copies the plain solutions, with one piece of one file replaced."""

    def copy(module=None, old="", new="", name="submission", alone=False):
        folder = Path(shutil.copytree(CORPUS / "plain", tmp_path / name))
        if module:
            text = (folder / f"{module}.py").read_text()
            assert not old or text.count(old) == 1
            (folder / f"{module}.py").write_text(text.replace(old, new) if old else text + new)
        for path in folder.glob("*.py"):
            if alone and path.stem != module:
                path.unlink()
        return folder

    return copy


@pytest.fixture
def graded(cli):
    """Return a function that grades a submission, and gives its score and each failure's text."""

    def grade(*arguments):
        result = json.loads(cli("grade", "--json", *arguments).out)
        failures = {t["name"]: t["output"] for t in result["tests"] if t["status"] == "failed"}
        return result["score"], failures

    return grade


@pytest.fixture
def folder(cli):
    """Return a function that writes a one-task assignment, with further or other files."""
    start = {
        "assignment.toml": 'modules = ["work.py"]',
        "work.py": "def f(x):\n    # TASK: Double x.\n    return 2 * x\n    # END\n",
        "checks.py": "from checking import check\n"
        "@check('work', 'doubles')\ndef a(work, rng): return work.f(1)\n",
    }

    def make(files):
        write_files(Path("lab"), start | files)
        return Path("lab")

    return make

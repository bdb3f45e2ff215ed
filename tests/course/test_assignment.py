"""An instructor's own folder: recording its checks, naming causes, `verify`, and its faults."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from classbook.course.assignment.source import Source
from classbook.course.checking.declaring import DECLARED, Check
from classbook.course.checking.failures import NO_RETURN, causes_in
from classbook.course.checking.results import judged
from classbook.course.checking.values import plain
from classbook.course.checking.verdicts import Status, Verdict
from classbook.course.handout import write_handout
from classbook.resources import PACKAGE, project_file

SOLUTION = project_file("assignments/knn/knn.py").read_text()
NEAREST, EUCLIDEAN = "knn: asks the k nearest rows", "knn: measures Euclidean distances"
FARTHEST = "the farthest rows vote, not the nearest."
INDEX = "predict returns an index into the neighbours' labels, not the label."
STUDENT = """
import math
from collections import Counter

def distances(X, queries):
    return [[math.dist(query, row) for row in X] for query in queries]

def predict(X, y, queries, k):
    answers = []
    for row in distances(X, queries):
        ranked = sorted(range(len(X)), key=row.__getitem__)
        votes = Counter(sorted(y[i] for i in ranked[:k]))
        answers.append(max(votes, key=votes.get))
    return answers
"""
REVERSED = "row.__getitem__)", "row.__getitem__, reverse=True)"
POSITION = "max(votes, key=votes.get)", "list(votes).index(max(votes, key=votes.get))"


@pytest.fixture(scope="module")
def knn_kit(bare_knn, tmp_path_factory):
    """A kit whose assignment's folder is gone."""
    folder = tmp_path_factory.mktemp("knn")
    source = shutil.copytree(bare_knn, folder / "nearest")
    write_handout(folder / "kit", assignment=str(source))
    shutil.rmtree(source)
    return folder / "kit"


def edited(*edits):
    text = STUDENT
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    return text


def without_classbook(folder, *arguments):
    code = f"import sys, runpy; sys.modules['classbook'] = None; sys.argv = {list(arguments)}; "
    code += "runpy.run_path(sys.argv[0], run_name='__main__')"
    return subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("edits", "score", "causes"),
    [
        ([], 8, []),
        ([REVERSED], 3, [FARTHEST]),
        ([REVERSED, POSITION], 3, [FARTHEST, INDEX]),
        ([REVERSED, ("math.dist(query, row)", "2 * math.dist(query, row)")], 1, []),
        ([("math.dist(query, row)", "-math.dist(query, row)")], 1, []),
        (
            [
                REVERSED,
                ("    answers = []", "    X, queries, answers = X.__iadd__(1), queries + 1, []"),
            ],
            2,
            [FARTHEST],
        ),
        ([("ranked[:k]", "ranked[: k + 2]")], 3, []),
        ([("return answers", "pass")], 3, [NO_RETURN]),
        ([(STUDENT[STUDENT.index("    answers = []") :], "    pass\n")], 2, []),
    ],
)
def test_causes_are_named_in_a_students_own_structure(edits, score, causes, knn_kit, graded, write):
    write("jane/knn.py", edited(*edits))
    earned, failures = graded("jane", "--key", knn_kit)
    assert (earned, causes_in(failures.get(NEAREST, ""))) == (score, causes)
    assert causes_in(failures.get(EUCLIDEAN, "")) == []


def test_a_failure_shows_the_call_and_a_crash_the_line(knn_kit, graded, write):
    write("jane/knn.py", edited(("math.dist(query, row)", "0.5"), ("y[i]", "y[i, 0]")))
    _, failures = graded("jane", "--key", knn_kit)
    assert re.match(
        r"Input: +distances\(X=\[\[.*\nExpected: \[\[.*\nActual: +\[\[0.5,", failures[EUCLIDEAN]
    )
    assert "(knn.py, line 12)\nLine:     votes = Counter(sorted(y[i, 0]" in failures[NEAREST]
    assert (
        "predict(X of shape (9, 2), y of shape (9,), queries of shape (4, 2), k=3)"
        in failures[NEAREST]
    )


def test_the_kit_holds_no_solution_and_needs_no_classbook(knn_kit, graded, tmp_path):
    with ZipFile(knn_kit / "autograder.zip") as archive:
        held = b"".join(map(archive.read, archive.namelist()))
    published = b"".join(p.read_bytes() for p in (knn_kit / "student").rglob("*") if p.is_file())
    assert not re.search(rb"argsort\(-?row|counts\.argmax|sqrt\(squares", held + published)
    assert b"p_red" not in published
    student = shutil.copytree(knn_kit / "student", tmp_path / "student")
    assert without_classbook(student, "check.py").stdout.endswith("Total: 0/8\n")
    (student / "knn.py").write_text(edited(REVERSED))
    report = without_classbook(student, "check.py").stdout
    assert FARTHEST in report and report.endswith("Total: 3/8\n")
    assert without_classbook(student, "hand_in.py", "nearest", "jdoe").stdout.startswith("Hand in")
    for handed_in in (student, student / "nearest-jdoe.zip"):
        score, failures = graded(handed_in, "--key", knn_kit)
        assert score == 3
        assert failures[NEAREST].splitlines()[1] not in report  # the inputs differ


def test_the_autograder_needs_only_its_zip(knn_kit, write, tmp_path):
    ZipFile(knn_kit / "autograder.zip").extractall("source")
    write("submission/knn.py", edited(REVERSED))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["bash", "source/run_autograder"], env={"PATH": path}, check=True)
    assert json.loads(Path("results/results.json").read_text())["score"] == 3


def test_the_engine_names_no_assignment():
    files = [path for path in (PACKAGE / "course").rglob("*") if path.suffix in (".py", ".in")]
    names = r"(?i)hw[13]|boost|bayes|crossval|decision_tree|bestclassifier|newsgroups|knn"
    assert [path.name for path in files if re.search(names, path.read_text())] == []


def test_data_and_given_code_are_handed_out_and_nothing_private(knn, cli, graded, write):
    folder, edit = knn
    for name, text in {
        "points.csv": "1 2\n3 4\n",
        "tools.py": "SCALE = 1\n",
        "makers.py": "import numpy as np\ndef points(): return np.loadtxt('points.csv')\n",
        "grades.csv": "submission,student_id\n",
        "knn_old.py": SOLUTION,
        "data/copy.txt": SOLUTION,
        "exam.pdf": "",
        "class.csv": "Student ID,Name\n",
        "solutions.txt": "",
        "knn.json": json.dumps(SOLUTION.splitlines()),
    }.items():
        write(folder / name, text)
    edit("knn.py", "import numpy as np\n", "import numpy as np\nfrom tools import SCALE\n")
    edit("knn.py", "sqrt(squares)", "sqrt(squares) * SCALE")
    edit("checks.py", "", "import makers\n@check('knn', 'reads')\ndef f(knn, rng):\n")
    edit("checks.py", "", "    return knn.distances(makers.points(), rng.random((1, 2)))\n")
    told = cli("handout", "kit", "--assignment", folder)
    assert "can read makers.py, tools.py, points.csv." in told.out
    assert "class.csv, grades.csv, knn.json, solutions.txt, data/copy.txt." in told.err
    names = {path.name for path in Path("kit/student").rglob("*")}
    assert names >= {"points.csv", "tools.py", "makers.py"}
    assert names.isdisjoint({"grades.csv", "knn_old.py", "copy.txt", "exam.pdf", "problems.py"})
    shutil.copy(folder / "knn.py", write("jane/knn.py", ""))
    assert graded("jane", "--key", "kit") == graded("jane", "--assignment", folder) == (9, {})
    shutil.copy(folder / "knn.py", "kit/student")
    assert without_classbook("kit/student", "check.py").stdout.endswith("Total: 9/9\n")


PRIVATE = [
    "data/answers.csv",
    "data/class.csv",
    "data/solution.py",
    "data/solutions/train.csv",
    "labels/1.txt",
]


@pytest.mark.parametrize(
    ("code", "also_given"),
    [
        ("load('data/train.csv')", []),
        ("load(Path('data') / 'train.csv')", []),
        ("glob('./data/')", []),
        ("bunch['data'], bunch['notes'], {'notes': 1}", []),
        ("table.drop(columns='labels')", []),
        ("listdir('notes')", ["notes/week1.md"]),
        ("load(Path('data') / 'answers.csv')", ["data/answers.csv"]),
        ("load(f'{HERE}/data/class.csv')", ["data/class.csv"]),
        ("load('data/train/answers.csv'), 'data'", []),
        ("{'notes/week1.md': 1}", ["notes/week1.md"]),
        ("load(f'labels/{number}.txt')", ["labels/1.txt"]),
    ],
)
def test_a_private_file_is_handed_out_only_if_the_code_names_it(knn, write, code, also_given):
    folder, edit = knn
    for name in ("data/train.csv", "notes/week1.md", *PRIVATE):
        write(folder / name, "student_id,mark\n" if name == "data/class.csv" else "1\n")
    edit("checks.py", "", f"def unused(): return {code}\n")
    assert set(Source(folder).assignment.given) == {"data/train.csv", *also_given}


def test_a_solution_that_needs_a_withheld_file_says_how_to_hand_it_out(knn, cli, write):
    folder, edit = knn
    write(folder / "data/train_labels.csv", "1\n")
    edit("knn.py", "", "def labels(part): return open(f'data/{part}_labels.csv').read()\n")
    edit("checks.py", "", "@check('knn', 'reads')\ndef f(knn, rng): return knn.labels('train')\n")
    told = cli("verify", folder, status=1).err
    assert "without data/train_labels.csv, which look private" in told
    edit("assignment.toml", "modules =", 'hand_out = ["data/train_labels.csv"]\nmodules =')
    assert "data/train_labels.csv" in Source(folder).assignment.given


CALL = "return knn.distances(rng.normal(size=(3, 2)), rng.normal(size=(2, 2)))"


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("checks.py", "(before == X)", "(before != X)", r"checks.py, line 23: .*fails on the solu"),
        (
            "checks.py",
            CALL,
            "import random; return random.Random().random()",
            "line 4: .*not repeatable",
        ),
        ("checks.py", CALL, "return list(set('abcdefghij'))", "line 4: .*not repeatable"),
        ("checks.py", CALL, "return knn", r"(?s)checks.py, line 4: .*module cannot be recorded"),
        ("checks.py", CALL, "return [0] * 10**5", "(?s)line 4: .*over 10,000 values"),
        ("checks.py", CALL, "return (", "checks.py, line 6: "),
        (
            "checks.py",
            "import check\n",
            "import check\nimport knn\n",
            "checks.py, line 2: .*no solution",
        ),
        ("checks.py", "points=2", "points='2'", "checks.py, line 4: .*must be a number"),
        ("checks.py", '"knn", "asks', '"kn", "asks', "checks.py, line 9: .*no module kn.py"),
        (
            "checks.py",
            "takes any labels and any k",
            "asks the k nearest rows",
            "line 16: .*earlier",
        ),
        ("assignment.toml", '"[:k]"', '"[:K]"', r"assignment.toml, line 18: .*is not in knn.py"),
        ("assignment.toml", '"[:k]"', '"queries"', r"line 18: .*times: quote more"),
        ("assignment.toml", "k + 1]", "k + 1", r"assignment.toml, line 18: .*not Python"),
        ("assignment.toml", "advice =", "advise =", r"line 6: a mistake has four"),
        ("assignment.toml", "modules =", "module =", r"line 2: .*Try 'modules'"),
        ("assignment.toml", '["knn.py"]', '"knn.py"', r"line 2: modules must be a list"),
        ("assignment.toml", '["knn.py"]', '["kn.py"]', r"line 2: .*kn.py is no Python file"),
        ("assignment.toml", "title =", "title", r"assignment.toml: .*line 1"),
        ("assignment.toml", 'module = "knn"', 'module = "kn"', r"line 6: `modules` lists no kn"),
        ("assignment.toml", "", '[keep]\nknn = "predict"', r"line \d+: knn must be a list"),
        ("knn.py", "\n\ndef", "\n# HIDE\nA = 1\n# END\nB = A\ndef", "uses A, which is hidden"),
        ("knn.py", "    # END\n", "", r"knn.py, line \d+: .*no `# END`"),
        ("knn.py", "sqrt(squares)", "sqrt(squares", r"knn.py, line 10: "),
    ],
)
def test_a_fault_in_the_folder_has_its_file_and_line(name, old, new, message, knn, cli):
    folder, edit = knn
    edit(name, old, new)
    told = cli("handout", "kit", "--assignment", folder, status=1).err
    assert re.search(message, told) and f"{folder}/" in told
    assert not Path("kit").exists()


def test_what_a_skeleton_would_lack_is_a_fault(knn, cli, write):
    folder, edit = knn
    edit("knn.py", "", "# HIDE\ndef load(): return 1\n# END\n")
    edit("checks.py", CALL, "return knn.load()")
    assert "line 4: this uses load, which" in cli("verify", folder, status=1).err
    write(folder / "other.py", SOLUTION)
    edit("knn.py", "", "import other\n")
    assert "other.py has a TASK, and is imported" in cli("verify", folder, status=1).err


def test_a_fault_in_an_imported_module_is_not_blamed_on_its_user(knn, cli, graded, write):
    folder, edit = knn
    start, end = SOLUTION.index("def distances"), SOLUTION.index("def predict")
    write(folder / "geometry.py", SOLUTION[:end].replace("    ", "\t"))
    edit("knn.py", SOLUTION[start:end], "from geometry import distances\n")
    edit("assignment.toml", '["knn.py"]', '["knn.py", "geometry.py"]')
    edit("assignment.toml", 'knn"\nold = "np.sqrt', 'geometry"\nold = "np.sqrt')
    edit("checks.py", '"knn", "measures', '"geometry", "measures')
    cli("handout", "kit", "--assignment", folder)
    shutil.copy(folder / "knn.py", "kit/student")
    write("kit/student/geometry.py", SOLUTION[:end].replace("np.sqrt", "-np.sqrt"))
    score, failures = graded("kit/student", "--key", "kit")
    report = without_classbook("kit/student", "check.py").stdout
    assert score == 1 and report.endswith("Total: 1/8\n")
    assert "Likely" not in report + str(failures)


def test_a_mended_folder_takes_the_place_of_the_keys_checks(knn, knn_kit, graded, write):
    folder, edit = knn
    write("jane/knn.py", edited(("math.dist(query, row)", "1.001 * math.dist(query, row)")))
    edit("checks.py", "points=2)", "points=2, tolerance=0.01)")
    assert graded("jane", "--key", knn_kit)[0] == 6
    assert graded("jane", "--key", knn_kit, "--assignment", folder)[0] == 8


def test_verify_shows_that_the_marks_are_fair(cli):
    told = cli("verify", "knn").out
    assert "solution earns 8/8" in told and "skeleton earns 0/8" in told
    assert told.count(" named ") == 4


def test_verify_names_each_unfair_mark_and_each_hole(knn, cli):
    folder, edit = knn
    edit("checks.py", CALL, "return knn.__name__")
    edit("assignment.toml", "", "[[mistake]]\nmodule = 'knn'\nold = 'predictions = []'\n")
    edit(
        "assignment.toml",
        "",
        "new = 'predictions = []; X += 1; queries += 1'\nadvice = 'Shifts.'\n",
    )
    told = cli("verify", folder, "--mutants", status=1).out
    assert "checks.py, line 4: the skeleton passes" in told
    assert "assignment.toml, line 12: this mistake earns full marks" in told
    assert "assignment.toml, line 29: this mistake loses points, but is not named" in told
    # The order of the distances is checked, and their size no longer is.
    assert [line for line in told.splitlines() if line.startswith("+ ")] == [
        "+    squares = ((queries[:, None] - X) ** 2).mean(axis=2)"
    ]


def test_hw1_verifies(cli):
    assert "FAULT" not in cli("verify", "hw1").out


def passes(actual, expected):
    DECLARED.clear()
    check = Check("m", "t", 1, passes)
    recordings = {"modules": {"m": [[[], {check.name: 0}]]}, "results": [[plain(expected)]]}
    recordings["uses"] = {"m": []}
    verdict = Verdict(Status.PASSED, results=[plain(actual)], inputs=[""], scripts=[""])
    return judged({check: verdict}, json.loads(json.dumps(recordings)))[check].passed


@pytest.mark.parametrize(
    ("actual", "expected", "same"),
    [
        ([1.0, 2.0], np.array([1, 2]), True),
        (np.float32([0.1, 1e-9]), (0.1, 0.0), True),
        (pd.Series(["a", "b"]), np.array(["a", "b"]), True),
        (sparse.csr_array(np.eye(2)), np.asmatrix(np.eye(2)), True),
        ({10.0: [np.nan], 2.0: True}, {np.int64(2): 1, 10: [np.nan]}, True),
        (np.inf, np.inf, True),
        (2e-9, 1e-9, False),
        (1.001, 1.0, False),
        (10**12 + 1, 10**12, False),
        (10**400, 1.0, False),
        (np.nan, 0.0, False),
        ([[1], [2]], [1, 2], False),
        ("1", 1, False),
        (None, 0, False),
        ({"a": 1}, {"b": 1}, False),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_results_are_compared_by_value(actual, expected, same):
    assert passes(actual, expected) == same


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.recursive(
        st.floats() | st.integers() | st.text() | st.booleans(),
        lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.text(), inner),
        max_leaves=8,
    )
)
def test_a_result_matches_its_own_recording_and_no_longer_one(result):
    assert passes(result, result)
    assert not passes([result], [result, result])


def test_the_manuals_walk_runs(run_examples, tmp_path):
    assert "1 of " in run_examples("assignments.md", tmp_path)
    rows = list(csv.DictReader((tmp_path / "grades.csv").read_text().splitlines()))
    assert [(row["score"], row["max_score"]) for row in rows] == [("4", "6"), ("1.75", "6")]
    told = (tmp_path / "feedback" / "rick.txt").read_text()
    assert FARTHEST in told and "returns an index" in told

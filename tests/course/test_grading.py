import csv
import shutil
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

from classbook.course.checks import ASSIGNMENTS, CHECKS
from classbook.course.grading.key import load_key
from classbook.course.grading.submission import PREDICTIONS
from classbook.resources import module_file, project_file

HW1 = "--assignment", "hw1"
PREDICT = "    def score(x, label):\n"


def test_the_points_are_the_handouts():
    points = dict.fromkeys((check.module for check in CHECKS.values()), 0)
    for check in CHECKS.values():
        points[check.module] += check.points
    assert points.pop("boostedDT") + points.pop("bestClassifier") == 40
    assert points == {"naiveBayes": 35, "naive_bayes": 5, "decision_tree": 5, "crossval": 5}


def test_our_modules_earn_full_marks(graded, tmp_path):
    for check in CHECKS.values():
        shutil.copy(module_file(check.module), tmp_path)
    assert graded(tmp_path) == (90, {})


def test_plain_solutions_earn_full_marks(graded, plain):
    assert graded(plain()) == (90, {})


def test_the_skeletons_earn_nothing(graded, kit):
    score, failures = graded(kit / "student")
    assert score == 0
    assert all("not written yet" in output for output in failures.values())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (PREDICT, "    while True: print('x' * 999)\n" + PREDICT, "Timed out"),
        (PREDICT, "    import os; os.abort()\n" + PREDICT, "crashed"),
        (PREDICT, "    import sys; sys.exit(0)\n" + PREDICT, "sys.exit"),
        (PREDICT, "    np.ones(2**30)\n" + PREDICT, "more memory"),
        (PREDICT, "    xrange(3)\n" + PREDICT, "Python 2"),
        ("", "print 'done'\n", "Python 2 syntax"),
        ("", "np.loadtxt('data/train.data')\n", '__name__ == "__main__"'),
        ("", "input()\n", '__name__ == "__main__"'),
        ("", "from naiveBayes_helpers import x\n", "not there"),
        ("", "import classbook\n", "not in the submission"),
    ],
)
def test_a_wild_module_costs_only_its_own_checks(old, new, message, graded, plain):
    score, failures = graded(plain("naive_bayes", old, new), *HW1)
    assert score == 10
    assert len(failures) == 5
    assert all(message in output for output in failures.values())


def test_a_missing_file_never_resolves_to_the_installed_solution(graded, plain):
    folder = plain("decision_tree", "", "from crossval import cross_validate\n")
    (folder / "crossval.py").rename(folder / "CrossVal.txt")
    score, failures = graded(folder, *HW1)
    assert score == 5
    assert "crossval.py is missing" in failures["crossval: returns the mean accuracy"]
    assert "not in the submission" in failures["decision_tree: stops at max_depth"]


def test_the_child_is_given_no_key(graded, plain, kit):
    looks = "import os, sys\nassert 'key' not in str([os.listdir(), os.environ, sys.orig_argv[2:]])"
    folder = plain("crossval", "", looks)
    shutil.copy(kit / "key" / "key.json", folder)
    assert graded(folder, "--key", kit / "key", *HW1) == (15, {})


def test_with_a_key_the_predictions_earn_points(graded, plain, kit):
    folder = plain()
    (folder / PREDICTIONS[0]).write_text(str(load_key(kit).labels)[1:-1])
    score, failures = graded(folder, "--key", kit / "key", "--assignment", "hw3")
    assert score == 66
    assert failures == {f"{PREDICTIONS[1]}: accuracy": f"{PREDICTIONS[1]} is missing."}


@pytest.mark.parametrize(
    ("write", "share", "diagnosis"),
    [
        (lambda y: "\ufeff" + ",".join(map(str, y)) + ",\r\n", 1, "100.0%"),
        (lambda y: ", ".join(f"{label:.18e}" for label in y), 1, "100.0%"),
        (lambda y: str(np.random.default_rng(0).permutation(y).tolist())[1:-1], 0, "shuffled"),
        (lambda y: str(y[:-1])[1:-1], 0, "too short"),
        (lambda y: "", 0, "too short"),
        (lambda y: "\n".join(map(str, y)), 0.5, "many lines"),
        (lambda y: str([label - 1 for label in y])[1:-1], 0, "0..K-1"),
        (str, 0, "besides labels"),
    ],
)
def test_a_predictions_file_is_marked(write, share, diagnosis, kit):
    key = load_key(kit)
    earned, _, output = key.mark(PREDICTIONS[0], write(key.labels).encode())
    assert earned == pytest.approx(share, abs=0.03)
    assert diagnosis in output


def test_many_submissions_make_a_gradebook(cli, plain):
    wrong = plain("naive_bayes", "2 * alpha", "alpha", name="=1+1")
    with ZipFile("zipped.zip", "w") as archive:
        for file in plain().glob("*.py"):
            archive.write(file, f"hw1/code/{file.name}")
            archive.writestr(f"__MACOSX/hw1/._{file.name}", "\0")
    Path("broken.zip").write_text("not a zip")
    rows = list(csv.reader(cli("grade", wrong, "zipped.zip", "broken.zip", *HW1).out.splitlines()))
    assert rows[0][3:] == [check.name for check in ASSIGNMENTS["hw1"]]
    assert [row[:3] for row in rows[1:]] == [
        ["'=1+1", "14", "15"],
        ["zipped.zip", "15", "15"],
        ["broken.zip", "0", "15"],
    ]


def test_the_report_covers_the_assignment_that_was_handed_in(cli, plain):
    folder = plain("naive_bayes", "p, 1 - p)", "p, 1)")
    for name in ("boostedDT", "bestClassifier", "naiveBayes"):
        (folder / f"{name}.py").unlink()
    report = cli("grade", folder).out
    assert "absent words are ignored" in report
    assert report.endswith("/15\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [("{", "damaged"), ('{"format": 1}', "damaged"), ('{"format": 9}', "newer")],
)
def test_an_unusable_key_is_a_clear_error(content, message, cli, plain):
    Path("key.json").write_text(content)
    assert message in cli("grade", plain(), "--key", ".", status=1).err


def test_a_mistyped_path_is_an_error_and_no_grade(cli):
    assert "nobody.zip" in cli("grade", "nobody.zip", status=1).err


def test_a_key_of_format_1_opens():
    key = load_key(project_file("tests/fixtures/key-1.json"))
    assert key.class_names == {"1": "setosa", "2": "versicolor", "3": "virginica"}
    assert key.mark(PREDICTIONS[1], str(key.labels)[1:-1].encode())[:2] == (1, 1)

"""`classbook grade`, through real worker processes."""

import csv
import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest
from pypdf import PdfReader

from classbook.course.assignment.key import load_key
from classbook.course.checking.findings import Mark
from classbook.course.checking.verdicts import Status, Verdict
from classbook.course.export.feedback import feedback_names, report
from classbook.course.marking.automatic import Grader
from classbook.course.marking.result import Result
from classbook.course.marking.similarity import CodeComparer
from classbook.course.recording.opening import open_course
from classbook.course.sandbox.pool import Worker, run_jobs
from classbook.course.submissions.submission import Submission
from classbook.resources import module_file

PREDICTIONS = "predictions-BoostedDT.dat", "predictions-BestClassifier.dat"
START = "    everything = np.arange(len(all_labels))\n"
MEAN = "crossval: returns the mean accuracy"
SLOW = "    import time; time.sleep(0.03)\n"
INSISTS = "while True:\n    try: sum(range(10**6)), input()\n    except: pass\n"
SCRIPT = "import numpy as np\nmodel.fit(np.loadtxt('data/challengeTrainLabeled.dat'))\n"

# What goes into cross_validate, or below it, and then its points and part of what it is told.
WILD = {
    "endless": (START, "    while True: print('x' * 999)\n", 0, "too slow, or never ends"),
    "aborts": (START, "    import os; os.abort()\n", 0, "crashed"),
    "exits": (START, "    import sys; sys.exit(0)\n", 0, "sys.exit"),
    "greedy": (START, "    np.ones(2**27)\n", 0, "more memory"),
    "old": ("", "print 'done'\n", 0, "Python 2"),
    "borrows": (START, "    import naiveBayes\n", 0, "not in the submission"),
    "sleeps": (START, "    import time; time.sleep(999)\n", 0, "on the clock"),
    "waits": (START, SLOW, 5, ""),
    "script": ("", "data = np.loadtxt('data/train.data')\n", 5, '__name__ == "__main__"'),
    "asks": ("", "input()\n", 5, "was skipped"),
    "spins": ("", "while True: pass\n", 5, "takes too long"),
    "naps": ("", "import time\nwhile True: time.sleep(1)\n", 5, "takes too long"),
    "insists": ("", INSISTS, 5, "takes too long"),
    "imports": ("", "import classbook\n", 5, "not in the submission"),
    "looks": ("", "import os; assert os.listdir() == ['crossval.py']\n", 5, ""),
}


def grade_all(submissions, course):
    grader = Grader(course, course.graded([each.files for each in submissions]))
    for place, outcome in run_jobs(list(map(grader.job, submissions)), 1):
        yield place, *grader.results([submissions[place]], outcome)


def test_our_modules_earn_full_marks(graded, tmp_path, wanted):
    for name in wanted.modules:
        shutil.copy(module_file(name.removesuffix(".py")), tmp_path)
    assert graded(tmp_path) == (90, {})


def test_wild_code_costs_only_what_it_breaks_and_waiting_costs_nothing(corpus, kit):
    source = (corpus / "plain" / "crossval.py").read_text()
    sources = [
        source.replace(old, new + old) if old else source + new for old, new, *_ in WILD.values()
    ]
    submissions = [Submission("", {"crossval.py": text.encode()}) for text in sources]
    course = open_course(load_key(kit), None, "hw1")
    course.rubric.limits |= {"cpu_seconds": 0.3, "clock_seconds": 10}
    results = dict(grade_all(submissions, course))
    for place, (name, (_, _, points, message)) in enumerate(WILD.items()):
        result = results[place]
        told = [mark.verdict.output for mark in result.marks[-5:]]
        if points:
            told = [note.text for note in result.notes if not note.file]
        assert result.score == points, name
        assert bool(told) == bool(message), name
        assert all(message in text for text in told), name


def test_weights_that_are_never_passed_are_charged_once(graded, plain):
    score, failures = graded(plain("boostedDT", ", sample_weight=w", "", alone=True))
    assert score == 20 + 9 - 3
    assert [name for name in failures if name.startswith("boostedDT")] == [
        "boostedDT: trains each tree on the current weights"
    ]


def test_best_classifier_may_be_any_class_or_a_script(corpus, kit):
    predictions = {PREDICTIONS[1]: str(load_key(kit).secrets["labels"])[1:-1].encode()}
    sources = [path.read_bytes() for path in sorted(corpus.glob("*/bestClassifier.py"))]
    handed_in = [
        {"bestClassifier.py": source} for source in [*sources, b"# to do", SCRIPT.encode()]
    ]
    skeleton = (kit / "student" / "bestClassifier.py").read_bytes()
    for below in (b"BestClassifier().fit([], [])", SCRIPT.encode()):
        handed_in.append({"bestClassifier.py": skeleton + below})
    handed_in.append({"bestClassifier.py": b"print(by_hand())"} | predictions)
    results = dict(
        grade_all([Submission("", files) for files in handed_in], open_course(None, None))
    )
    marks = [(results[place].score, results[place].max_score) for place in sorted(results)]
    assert marks == [(11, 75)] * len(sources) + [(0, 75), (2, 66), (0, 75), (2, 66), (2, 66)]
    assert "is the skeleton" not in report(results[len(handed_in) - 2])
    assert "not graded" in results[len(handed_in) - 1].notes[-1].text


@pytest.mark.parametrize(
    ("accuracy", "is_right"),
    [
        ("np.mean(predictor(all_data, model)[test] == all_labels[test])", True),
        ("np.mean((predictor(all_data[:, ::-1], model)[::-1] == all_labels)[test])", True),
        ("np.mean(predictor(all_data, model) == all_labels)", False),
        ("np.mean(predictor(all_data, model)[train] == all_labels[train])", False),
    ],
)
def test_predicting_every_example_is_right_if_only_the_held_out_ones_count(
    accuracy, is_right, graded, plain
):
    usual = "np.mean(predictor(all_data[:, test], model) == all_labels[test])"
    score, _ = graded(plain("crossval", usual, accuracy) / "crossval.py")
    assert (score == 5) == is_right


def test_the_rubric_sets_the_points_and_what_is_seen(cli, plain, kit):
    key, folder = Path(shutil.copytree(kit / "key", "key")), plain("crossval", alone=True)
    (folder / "bestClassifier.py").write_text(SCRIPT)
    (folder / PREDICTIONS[1]).write_text(str(load_key(key).secrets["labels"])[1:-1])
    rubric = (key / "rubric.toml").read_text().replace(f'"{MEAN}" = 1', f'"{MEAN}" = 2.5')
    rubric = rubric.replace("leaderboard = false", f'leaderboard = true\n"{MEAN}" = "hidden"')
    (key / "rubric.toml").write_text(rubric)
    result = json.loads(cli("grade", folder, "--key", key, "--json", "--feedback", "out").out)
    tests = {test["name"]: test for test in result["tests"]}
    assert result["score"] == 2 + 9 + 6.5
    assert (tests[MEAN]["max_score"], tests[MEAN]["visibility"]) == (2.5, "hidden")
    assert [entry["value"] for entry in result["leaderboard"]] == [0, 100]
    assert MEAN not in Path("out/submission.txt").read_text()


@pytest.mark.parametrize("name", ["key.json", "rubric.toml"])
def test_marks_never_replace_the_key(name, cli, kit):
    shutil.copytree(kit / "key", "key")
    failure = cli("grade", kit / "student", "--key", "key", "-o", f"key/{name}", status=1)
    assert "also an input" in failure.err


def test_a_download_becomes_a_gradebook_feedback_and_a_report(cli, corpus, kit, pdf_text, shipped):
    right = (corpus / "loops" / "naive_bayes.py").read_text()
    copied = right.replace("own", "mine").replace("    d, n", "    # my own work\n    d, n")
    with ZipFile("submissions.zip", "w") as archive:
        archive.writestr("doejane_11_500_naive_bayes.py", right)
        archive.writestr(
            "roerick_LATE_12_501_naive_bayes-1.py", copied.replace("2 * alpha) for", "alpha) for")
        )
        archive.writestr("poepat_13_502_hw1.zip", "not a zip")
        archive.write(kit / "student" / "crossval.py", "zoezed_14_503_crossval.py")
    Path("=1+#panic()").mkdir()
    output = "--feedback", "feedback", "--report", "class.pdf", "--jobs", 1
    out = cli("grade", "submissions.zip", "=1+#panic()", *output).out
    header, *rows = csv.reader(out.splitlines())
    checks = [check.name for check in shipped["hw1"].checks]
    assert header == ["submission", "score", "max_score", *checks, "student_id", "late", "notes"]
    assert [[*row[:3], *row[-3:-1]] for row in rows] == [
        ["doejane", "5", "15", "11", ""],
        ["poepat", "0", "15", "13", ""],
        ["roerick", "4.17", "15", "12", "yes"],
        ["zoezed", "0", "15", "14", ""],
        ["'=1+#panic()", "0", "15", "", ""],
    ]
    reasons = (
        "crossval.py is missing",
        "could not be opened",
        "naive_bayes-1.py",
        "skeleton",
        "No file",
    )
    assert all(reason in row[-1] for reason, row in zip(reasons, rows, strict=True))
    assert "needs 2 alpha" in Path("feedback/roerick_12.txt").read_text()
    assert len(list(Path("feedback").iterdir())) == 10
    assert len(PdfReader("class.pdf").pages) == 1
    for words in ("4 submissions, 1 late", "needs 2 alpha", "doejane (11), roerick (12)"):
        assert words in pdf_text("class.pdf")
    assert "adds 2 alpha to the denominator" in pdf_text("class.pdf")
    assert not any(untried in pdf_text("class.pdf") for untried in ("crossval", "decision_tree"))


def test_only_a_failure_has_the_same_cause():
    statuses = Status.FAILED, Status.PASSED
    marks = [Mark("a", "a.py", 1, s, Verdict(statuses[s], f"Share {s}.")) for s in (1, 1, 0, 0)]
    text = report(Result(Submission(""), marks, []))
    counted = ("Share 1.", "Share 0.", "These 2 checks fail for one cause.")
    assert [text.count(words) for words in counted] == [2, 1, 1]


def test_failures_of_which_nothing_is_known_share_no_cause():
    marks = [Mark(name, "a.py", 1, 0, Verdict(Status.FAILED)) for name in "ab"]
    assert "one cause" not in report(Result(Submission(""), marks, []))


def test_an_interrupted_run_keeps_what_it_finished(term, write, monkeypatch):
    for name in "abc":
        write(f"class/{name}/knn.py", f"{term.right}# {name}")
    asked = []
    real_run = Worker.run

    def run(worker, job):
        asked.append(job.files["knn.py"].decode()[-1])
        if asked == ["a", "b"]:
            raise KeyboardInterrupt
        return real_run(worker, job)

    monkeypatch.setattr(Worker, "run", run)
    term.grade("class", status=130)
    assert term.grade("class").scores == dict.fromkeys("abc", 8)
    assert asked.count("a") == 1 and asked.count("b") == 2


def test_only_copies_are_alike(corpus, kit, wanted):
    modules = sorted(corpus.glob("*/*.py"))  # one booster is another with three lines changed
    students = [Submission(path.parent.name, {path.name: path.read_bytes()}) for path in modules]
    given = {path.name: path.read_bytes() for path in (kit / "student").glob("*.py")}
    students += [Submission(name, given) for name in ("idle", "also idle")]
    students += [Submission(text, {PREDICTIONS[0]: text.encode()}) for text in ("1,2", "1.0, 2")]
    groups = CodeComparer(wanted).alike(students)
    assert [([each.name for each in group.students], group.files) for group in groups] == [
        (["masks", "resampling"], ["boostedDT.py"]),
        (["1,2", "1.0, 2"], [PREDICTIONS[0]]),
    ]


def test_no_two_students_share_a_feedback_file():
    names = feedback_names([Submission(name) for name in ("a/b", "A b", "../..", "?")])
    assert names == ["a_b", "A_b (2)", "student", "student (2)"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nobody.zip"], "nobody.zip"),
        (["class", "--json"], "here are 2"),
        (["class", "--jobs", "0"], "1 or more"),
        (["class", "--report", "class"], "is a folder"),
        (["class", "-o", "marks", "--report", "class/../marks"], "two outputs"),
        (["class", "--feedback", "class/al/crossval.py"], "is a file"),
    ],
)
def test_a_mistaken_command_is_an_error_and_no_grade(arguments, message, cli, plain):
    for name in ("class/al", "class/bo"):
        plain(name=name)
    assert message in cli("grade", *arguments, status=1).err


def test_the_manuals_example_runs(run_examples, tmp_path):
    run_examples("instructors.md", tmp_path)
    rows = list(csv.DictReader((tmp_path / "grades.csv").read_text().splitlines()))
    assert [(row["student_id"], row["score"]) for row in rows] == [
        ("11", "11"),
        ("12", "8"),
        ("13", "0"),
    ]
    assert len(ZipFile(tmp_path / "upload" / "feedback.zip").namelist()) == 2


def test_hiding_a_check_changes_no_mark(kit, graded, write):
    """The vote's check asks the update's whether a wrong beta has been charged for already."""
    shutil.copytree(kit / "key", "key")
    right = module_file("boostedDT").read_text()
    write("al/boostedDT.py", right.replace(" + np.log(K - 1)", ""))
    rubric = Path("key/rubric.toml")
    line = """[visibility]\n"boostedDT: updates the weights by SAMME's rule" = "hidden\""""
    rubric.write_text(rubric.read_text().replace("[visibility]", line))
    # The update loses its 4 points, less half a point for the one step that is right.
    assert graded("al/boostedDT.py", "--key", "key")[0] == 16.5

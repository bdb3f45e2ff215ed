import ast
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
import typst
from sklearn.datasets import load_wine

from classbook.course.assignment.key import load_key
from classbook.course.assignment.skeleton import REGION
from classbook.datasets.challenge import load_challenge
from classbook.resources import module_file, project_file

PREDICTIONS = "predictions-BoostedDT.dat", "predictions-BestClassifier.dat"
MODULES = ["boostedDT", "bestClassifier", "naiveBayes", "naive_bayes", "decision_tree", "crossval"]
WITHOUT_CLASSBOOK = "import sys; sys.modules['classbook'] = None\n"


def run_as_student(folder, code):
    command = [sys.executable, "-c", WITHOUT_CLASSBOOK + code]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def script(name, *arguments):
    arguments = [name, *arguments]
    return f"import runpy; sys.argv = {arguments}; runpy.run_path({name!r}, run_name='__main__')\n"


@pytest.fixture
def student(kit, tmp_path):
    return shutil.copytree(kit / "student", tmp_path / "student")


def test_the_skeletons_earn_nothing_as_on_windows(student):
    without_posix = "import os; del os.fork; sys.modules['resource'] = None\n"
    report = run_as_student(student, without_posix + script("check.py")).stdout
    assert re.findall(r"(\w+): not written yet +FAILED 0/", report) == MODULES
    assert len(report.splitlines()) == len(MODULES) + 3
    assert report.endswith("Total: 0/90\n")


def test_what_passes_the_checks_runs_in_the_scripts_and_is_packed(student, corpus, kit):
    shutil.copytree(corpus / "literal", student, dirs_exist_ok=True)
    (student / "tools").mkdir()
    (student / "tools" / "io.py").write_text("")
    with (student / "bestClassifier.py").open("a") as file:
        file.write("import tools.io\n")
    (student / PREDICTIONS[0]).write_text(str(load_key(kit).secrets["labels"])[1:-1])
    (student / PREDICTIONS[1]).write_text("1, 2, 3")
    code = "import test_boostedDT; print(test_boostedDT.accuracies(13)[1] > 0.9)\n"
    code += script("test_onlineNaiveBayes.py") + script("check.py", "naiveBayes.py")
    code += script("hand_in.py", "hw3", "jdoe", "--anyway") + script("hand_in.py", "hw3", "other")
    done = run_as_student(student, code)
    assert done.stdout.startswith("True\n")
    assert done.stdout.count("801/899") == 2
    assert "Total: 35/35" in done.stdout
    assert "the list is too short" in done.stdout
    assert "Nothing was packed" in done.stderr
    [packed] = student.glob("*.zip")
    assert ZipFile(packed).namelist() == [
        *(f"{name}.py" for name in MODULES[:3]),
        *PREDICTIONS,
        "tools/io.py",
    ]


def test_only_an_assignment_that_is_started_counts(student, corpus):
    for name in MODULES[3:]:
        shutil.copy(corpus / "plain" / f"{name}.py", student)
    report = run_as_student(student, script("check.py")).stdout
    assert report.startswith("hw3 is not started")
    assert report.endswith("Total: 15/15\n")


NOTEBOOK = """
import json, matplotlib, numpy as np, load_all_data
from scipy import sparse
matplotlib.use("agg")
labels = np.arange(60) % 3
words = np.random.default_rng(0).random((6, 60)) < 0.2 + 0.6 * np.eye(3)[[0, 1, 2] * 2][:, labels]
data = sparse.csc_matrix(words)  # many of the documents are identical
load_all_data.load_all_data = lambda: (6, 60, 60, data, data, labels, labels)
for name in ("test_predictors", "cv_predictors"):
    for cell in json.load(open(f"notebooks/{name}.ipynb"))["cells"]:
        exec("".join(cell["source"]) * (cell["cell_type"] == "code"))
"""


def test_the_notebooks_run_with_dense_only_code_and_algorithm_1(student, corpus):
    shutil.copytree(corpus / "literal", student, dirs_exist_ok=True)
    done = run_as_student(student, NOTEBOOK)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("test accuracy") == 4


def test_hw1_is_published_alone_and_follows_an_edited_rubric(cli, plain):
    cli("handout", "kit", "--assignment", "hw1")
    published = {path.name: path.read_text() for path in Path("kit/student").rglob("*.*")}
    assert not [name for name in published if re.search("boost|challenge|hw3|multinomial", name)]
    assert "SAMME" not in published["README.md"]
    assert "let hw3" not in published["problems.typ"]
    typst.compile("kit/student/writeup/hw1.typ")
    rubric = Path("kit/key/rubric.toml")
    rubric.write_text(rubric.read_text().replace('mean accuracy" = 1', 'mean accuracy" = 6'))
    cli("handout", "kit", "--update")
    assert ZipFile("kit/autograder.zip").read("rubric.toml") == rubric.read_bytes()
    assert "| returns the mean accuracy | 6 |" in Path("kit/student/README.md").read_text()
    shutil.copy(plain() / "crossval.py", "kit/student")
    code = script("check.py") + "import pytest; pytest.main(['-q'])"
    report = run_as_student("kit/student", code).stdout
    assert "Total: 10/20" in report
    assert "10 failed, 5 passed" in report


def test_an_existing_split_is_kept(cli):
    wine = load_wine(as_frame=True).frame.sample(frac=1, random_state=0)
    wine[:60].to_csv("train.csv", index=False)
    wine[60:].iloc[:, ::-1].to_csv("test.csv", index=False)
    cli("handout", "kit", "--challenge", "train.csv", "--challenge-test", "test.csv")
    challenge, key = load_challenge("kit/student/data"), load_key(Path("kit")).secrets
    rows = np.r_[
        np.c_[challenge.X, challenge.y - 1], np.c_[challenge.X_test, np.array(key["labels"]) - 1]
    ]
    assert rows.tolist() == wine.to_numpy().tolist()
    wine[60:].drop(columns="target").to_csv("test.csv", index=False)
    split = "--challenge", "train.csv", "--challenge-test", "test.csv"
    assert "target" in cli("handout", "other", *split, status=1).err


def test_the_data_loading_and_the_given_functions_work_alone(kit):
    code = """
import numpy as np, decision_tree, load_all_data
print(decision_tree.calculate_information_gain(np.eye(2), [0, 1]).round(3))
load_all_data.load_all_data()
"""
    done = run_as_student(kit / "student", code)
    assert done.stdout == "[0.693 0.693]\n"
    assert "20news-bydate" in done.stderr.splitlines()[-1]


@pytest.mark.parametrize("module", MODULES)
def test_a_skeleton_keeps_no_solution_and_lacks_no_name(module, kit):
    solution, path = module_file(module).read_text(), kit / "student" / f"{module}.py"
    handed_out = "".join(file.read_text() for file in (kit / "student").rglob("*.py"))
    kept = REGION.sub("", solution)
    for region in REGION.finditer(solution):
        for line in map(str.strip, region.group().splitlines()[1:-1]):
            assert len(line) < 60 or line[0] == '"' or line in kept or line not in handed_out
    skeleton = path.read_text()
    assert skeleton.count("raise NotImplementedError") == solution.count("# TASK") > 0
    assert ast.get_docstring(ast.parse(skeleton)) == ast.get_docstring(ast.parse(solution))
    undefined = [sys.executable, "-m", "ruff", "check", "--isolated", "--select", "F821", path]
    assert subprocess.run(undefined, check=False).returncode == 0


@pytest.mark.parametrize(("name", "answer"), [("hw1", "odds"), ("hw3", "0.135")])
def test_the_write_up_template_has_problems_and_no_answers(name, answer, kit, pdf_text, tmp_path):
    typst.compile(str(kit / "student" / "writeup" / f"{name}.typ"), output=str(tmp_path / "a.pdf"))
    text = pdf_text(tmp_path / "a.pdf")
    assert text.count("Answer.") >= 3
    assert answer in (project_file("writeup") / f"{name}.typ").read_text("utf-8")
    assert answer not in text


def test_a_column_that_restates_the_label_is_not_handed_out(cli):
    table = load_wine(as_frame=True).frame
    table.assign(cultivar=table.target.map(dict(enumerate("abc")))).to_csv("wine.csv", index=False)
    told = cli("handout", "kit", "--challenge", "wine.csv", status=1).err
    assert "'target' of wine.csv restates the label" in told


def test_a_table_becomes_a_challenge_whose_labels_are_only_in_the_key(cli):
    wine = load_wine(as_frame=True).frame
    wine.assign(target=wine.target.map(dict(enumerate("abc")))).to_csv("wine.csv", index=False)
    cli("handout", "kit", "--challenge", "wine.csv")
    challenge, key = load_challenge("kit/student/data"), load_key(Path("kit/key")).secrets
    rows = np.r_[np.c_[challenge.X, challenge.y], np.c_[challenge.X_test, key["labels"]]]
    rows[:, -1] -= 1
    assert sorted(rows.tolist()) == sorted(wine.to_numpy().tolist())
    assert key["class_names"] == {"1": "a", "2": "b", "3": "c"}
    assert key["labels"] != sorted(key["labels"])


def test_a_table_with_words_is_no_challenge(cli):
    Path("t.csv").write_text("size,colour,label\n" + "1,red,a\n2,blue,b\n" * 20)
    assert "'colour'" in cli("handout", "kit", "--challenge", "t.csv", status=1).err
    assert not Path("kit").exists()


def test_nobodys_work_is_overwritten(cli):
    Path("kit/student").mkdir(parents=True)
    Path("kit/student/boostedDT.py").write_text("mine")
    assert "already holds" in cli("handout", "kit", status=1).err
    assert Path("kit/student/boostedDT.py").read_text() == "mine"


def test_the_autograder_runs_in_gradescopes_layout(kit, plain, tmp_path):
    with ZipFile(kit / "autograder.zip") as archive:
        archive.extractall(tmp_path / "source")
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111 == 0o111
        assert not {f"{module}.py" for module in MODULES} & set(archive.namelist())
    subprocess.run(["bash", "-n", tmp_path / "source" / "setup.sh"], check=True)
    submission = plain("bestClassifier", alone=True)
    for file in ("predictions-BoostedDT.dat", "predictions-BestClassifier.dat"):
        (submission / file).write_text(str(load_key(kit).secrets["labels"])[1:-1])
    entry = shutil.copy(tmp_path / "source" / "run_autograder", tmp_path)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["bash", entry], env={"PATH": path}, check=True)
    results = json.loads((tmp_path / "results" / "results.json").read_text())
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 20
    shown = {test["name"]: test for test in results["tests"] if test["visibility"] == "visible"}
    assert [name for name in shown if ".dat" in name] == [f"{file}: form" for file in PREDICTIONS]
    assert "100.0" not in json.dumps([shown, results["output"]])
    assert "leaderboard" not in results
    for test in results["tests"]:
        assert set(test) == {"name", "score", "max_score", "status", "output", "visibility"}


def hand_in(student, assignment):
    done = run_as_student(student, script("hand_in.py", assignment, "al"))
    return done.stdout + done.stderr


def test_hand_in_asks_for_one_assignments_answers_and_for_an_offered_choice(cli, write):
    cli("handout", "kit", "--roster", write("roster.csv", "student_id\nal\n"))
    blank = Path("kit/problems/al/answers.toml").read_text()
    assert 'action_a = ""  # one of: predict 0, predict 1, reject' in blank
    answers = Path("kit/student/answers.toml")
    answers.write_text(re.sub(r'(expected_matches|p_guilty) = ""', r'\1 = "1/4"', blank))
    assert "Hand in hw1-al.zip" in hand_in("kit/student", "hw1")
    answers.write_text(blank.replace('action_a = ""', 'action_a = "1"').replace('""', '"Reject"'))
    told = hand_in("kit/student", "hw3")
    assert '"1" for action_a, which must be one of: predict 0, predict 1, reject.' in told
    assert '"Reject" for threshold, which cannot be read as one number' in told
    assert "action_b" not in told and "p_guilty" not in told


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (r"$\frac{a}{b}$", r"line 12: \frac is LaTeX. In Typst, write (a) / (b)"),
        (r"$a \cdot \ln b$", r"line 12: \ln is LaTeX. In Typst, write ln, with no backslash."),
        ("$xy$", "line 12: unknown variable: xy.\n  Hint: "),
        (r"$theta = (a b) / (a + b)$, `\n` and \$5 // \frac", ""),
    ],
)
def test_hand_in_gives_the_line_and_the_typst_form(answer, words, student):
    source = student / "writeup/hw1.typ"
    source.write_text(source.read_text().replace("#answer[]", f"#answer[{answer}\n]", 1))
    assert 'still says "Your name"' in hand_in(student, "hw1")
    source.write_text(source.read_text().replace("Your name", "Al"))
    told = hand_in(student, "hw1")
    assert words in told and ("hw1-al.pdf." in told) == (not words)
    assert ("Nothing was packed" in told) == bool(words)

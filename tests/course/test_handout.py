import ast
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
import typst
from sklearn.datasets import load_wine

from classbook.course.checks import CHECKS
from classbook.course.grading.key import load_key
from classbook.course.handout.skeleton import REGION
from classbook.datasets.challenge import load_challenge
from classbook.resources import module_file, project_file

MODULES = sorted({check.module for check in CHECKS.values()})
WITHOUT_CLASSBOOK = "import sys; sys.modules['classbook'] = None\n"


def run_as_student(folder, code):
    command = [sys.executable, "-c", WITHOUT_CLASSBOOK + code]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_the_checks_fail_and_then_pass_without_classbook(kit, plain, tmp_path):
    folder = shutil.copytree(kit / "student", tmp_path / "student")
    test = "import pytest; pytest.main(['-q', 'test_checks.py'])"
    before = run_as_student(folder, test).stdout
    assert f"{len(CHECKS)} failed in" in before
    assert "not written yet" in before
    shutil.copytree(plain(), folder, dirs_exist_ok=True)
    after = run_as_student(folder, test.replace(", 'test_checks.py'", "")).stdout
    assert " passed" in after.splitlines()[-1]
    assert "failed" not in after.splitlines()[-1], after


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


def test_a_table_becomes_a_challenge_whose_labels_are_only_in_the_key(cli):
    wine = load_wine(as_frame=True).frame
    wine.assign(target=wine.target.map(dict(enumerate("abc")))).to_csv("wine.csv", index=False)
    cli("handout", "kit", "--challenge", "wine.csv")
    challenge, key = load_challenge("kit/student/data"), load_key(Path("kit/key"))
    rows = np.r_[np.c_[challenge.X, challenge.y], np.c_[challenge.X_test, key.labels]]
    rows[:, -1] -= 1
    assert sorted(rows.tolist()) == sorted(wine.to_numpy().tolist())
    assert key.class_names == {"1": "a", "2": "b", "3": "c"}
    assert key.labels != sorted(key.labels)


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
    submission = plain("naive_bayes", "2 * alpha", "alpha")
    for file in ("predictions-BoostedDT.dat", "predictions-BestClassifier.dat"):
        (submission / file).write_text(str(load_key(kit).labels)[1:-1])
    script = shutil.copy(tmp_path / "source" / "run_autograder", tmp_path)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["bash", script], env={"PATH": path}, check=True)
    results = json.loads((tmp_path / "results" / "results.json").read_text())
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 89
    assert [entry["value"] for entry in results["leaderboard"]] == [100, 100]
    for test in results["tests"]:
        assert set(test) == {"name", "score", "max_score", "status", "output", "visibility"}

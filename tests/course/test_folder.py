"""Which files of an instructor's folder reach the students, and which faults in it are named."""

import subprocess
import sys
import textwrap
from pathlib import Path
from zipfile import ZipFile

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from classbook.course.assignment.hidden_data import withheld_files
from classbook.course.assignment.key import load_key, new_seed
from classbook.course.assignment.problems import answer_forms
from classbook.course.assignment.source import Source
from classbook.errors import InputError
from classbook.files import write_files

SOLUTION = "def f(x):\n    # TASK: Double x.\n    return 2 * x\n    # END\n"
CHECKS = (
    "from checking import check\n@check('work', 'doubles')\ndef a(work, rng): return work.f(1)\n"
)
PROBLEM = """\
from checking import problem
{start}
@problem("Sums", points=1, choices={{"n": [1, 2]}})
def sums(rng): return "What is 1 + 1?", {{"n": 2}}, "It is 2."
"""
MODEL = """\
class Model:
    def fit(self, x):
        # TASK: Fit.
        self.x = x
        # END
    def size(self): return len(self.x)
    def score(self): return 1 / self.size()
"""


def given(path):
    return sorted(Source(path).assignment.given)


@pytest.mark.parametrize(
    "line", ['"""Work\nfrom reference values.\n"""', "from sklearn.utils import reference"]
)
def test_a_word_that_only_looks_like_an_import_publishes_nothing(line, folder):
    assert given(folder({"work.py": f"{line}\n{SOLUTION}", "reference.py": "SECRET = 1"})) == []


def test_an_import_over_several_lines_is_followed(folder):
    files = {"work.py": f"import os, \\\n    tools\n{SOLUTION}", "tools.py": "import more"}
    assert given(folder(files | {"more.py": "", "other.py": ""})) == ["more.py", "tools.py"]


def test_a_packages_folder_of_solutions_stays_back_though_its_file_has_a_namesake(folder):
    files = {
        "assignment.toml": 'modules = ["pkg/work.py"]',
        "checks.py": CHECKS.replace("'work'", "'pkg.work'"),
        "pkg/__init__.py": "",
        "pkg/work.py": f"from pkg import tools\n{SOLUTION}",
        "pkg/tools.py": "",
        "pkg/solutions/tools.py": "SECRET = 1",
    }
    assert given(folder(files)) == ["pkg/__init__.py", "pkg/tools.py"]


@pytest.mark.parametrize("name", ["work", "src.work"])
def test_a_keep_list_holds_under_either_name_of_a_module_that_loses_its_folder(name, folder):
    settings = f'modules = ["src/work.py"]\n[keep]\n"{name}" = []'
    path = folder({"assignment.toml": settings, "src/work.py": f"def secret(): pass\n{SOLUTION}"})
    (path / "work.py").unlink()
    skeleton = Source(path).skeletons["work.py"]
    assert "def f(" in skeleton and "secret" not in skeleton


def test_a_script_that_a_notebook_runs_is_handed_out(folder):
    notebook = new_notebook(cells=[new_code_cell("%run -i plots.py"), new_code_cell(SOLUTION)])
    files = {"assignment.toml": 'modules = ["work.ipynb"]', "work.ipynb": nbformat.writes(notebook)}
    files |= {"plots.py": "import style", "style.py": "", "work.py": ""}
    assert given(folder(files)) == ["plots.py", "style.py"]


def test_a_module_that_loses_its_folder_brings_its_helpers_and_may_not_look_above(folder):
    files = {"assignment.toml": 'modules = ["src/work.py"]', "src/tools.py": "", "data/x.csv": "1"}
    path = folder(files | {"src/work.py": f"import tools\n{SOLUTION}"})
    (path / "work.py").unlink()
    assert given(path) == ["data/x.csv", "tools.py"]
    (path / "src/work.py").write_text(f"ROWS = '../data/x.csv'\n{SOLUTION}")
    with pytest.raises(InputError, match=r"\.\./data/x\.csv would be lost"):
        Source(path)


@pytest.mark.parametrize(
    ("given_code", "is_withheld"),
    [
        ("# We grade with data/test.csv.", True),
        ("# You don't get data/test.csv, so don't look.", True),
        ("def g():\n    'It is scored on data/test.csv'", True),
        ("def g(): return [open(f'data/{s}.csv') for s in ('train', 'test')]", False),
        ("MODE = 'test'", True),
        ("def show(plt): plt.plot(open('data/train.csv'), label='test')", True),
        ("def load(split): return open(f'data/{split}.csv')\ndef g(m): m.plot(label='test')", True),
        ("def load(split): return open(f'data/{split}.csv')\ndef g(): return load('test')", False),
        ("ROWS = 'data/test.csv'", False),
    ],
)
def test_only_code_that_reads_a_hidden_checks_data_publishes_it(given_code, is_withheld, folder):
    checks = f"{CHECKS}def load(split): return open(f'data/{{split}}.csv').read()\n"
    checks += "@check('work', 'b')\ndef b(work, rng): return load('train')\n"
    checks += "@check('work', 'c', hidden=True)\ndef c(work, rng): return load('test')\n"
    files = {"work.py": f"{SOLUTION}{given_code}\n", "data/train.csv": "1", "data/test.csv": "2"}
    files |= {"checks.py": checks, "README.md": "You do not get `data/test.csv`."}
    assignment = Source(folder(files)).assignment
    assert withheld_files(assignment, assignment.checks[-1:]) == ["data/test.csv"] * is_withheld


def test_a_picture_may_stand_beside_a_hidden_check_that_reads_a_file(folder, cli):
    checks = f"{CHECKS}from checking import picture\n"
    checks += (
        "@check('work', 'b', hidden=True)\ndef b(work, rng): return work.f(open('y.csv').read())\n"
    )
    checks += "@picture('work', 'Doubles')\ndef c(work, rng, axes): axes.plot([0, work.f(1)])\n"
    cli("handout", "kit", "--assignment", folder({"checks.py": checks, "y.csv": "1"}))
    assert not Path("kit/student/y.csv").exists()


def test_a_zip_gets_no_note_from_code_that_has_an_empty_string(folder, cli):
    with ZipFile("al.zip", "w") as archive:
        archive.writestr("work.py", f"{SOLUTION}NAME = ''\n")
    assert "left out" not in cli("grade", "al.zip", "--assignment", folder({})).out


def test_a_step_in_a_file_that_passes_its_checks_is_not_blamed_for_another(folder, graded, write):
    scale = "def scale(x):\n    # TASK: Scale x.\n    y = x / 3\n    return y\n    # END\n"
    chain = "import scaling, work\ndef run(x):\n    # TASK: Chain them.\n"
    chain += "    return scaling.scale(work.f(x))\n    # END\n"
    settings = 'modules = ["work.py", "scaling.py", "chain.py"]\n'
    settings += (
        '[[step]]\nmodule = "scaling"\nfunction = "scale"\nvariable = "y"\ntitle = "a third"'
    )
    checks = f"{CHECKS}@check('scaling', 'b')\ndef b(m, rng): return m.scale(rng.random(3))\n"
    checks += "@check('chain', 'c')\ndef c(m, rng): return m.run(rng.random(3))\n"
    code = {"scaling.py": scale, "chain.py": chain}
    path = folder(code | {"assignment.toml": settings, "checks.py": checks})
    write_files(Path("al"), code | {"work.py": SOLUTION.replace("2 *", "2.5 *")})
    _, failures = graded("al", "--assignment", path)
    assert "Mend work.py first" in failures["chain: c"]


def test_what_only_the_problems_use_stays_in_the_key(folder, cli, graded, write):
    start = "import bank\nTABLE = 'data/questions.csv'"
    files = {"problems.py": PROBLEM.format(start=start), "bank.py": "SECRET = 1"}
    path = folder(files | {"data/questions.csv": "SECRET"})
    cli("handout", "kit", "--assignment", path, "--roster", write("roster.csv", "student_id\nal\n"))
    published = [each for each in Path("kit/student").rglob("*") if each.is_file()]
    assert not [each for each in published if b"SECRET" in each.read_bytes()]
    assert not [each for each in published if b"questions.csv" in each.read_bytes()]
    assert "data/questions.csv" in Path("kit/key/key.json").read_text()


def test_each_key_has_a_seed_of_its_own_which_an_update_keeps(folder, cli, write, monkeypatch):
    monkeypatch.setattr("classbook.course.handout.kit.new_seed", new_seed)
    path = folder({"problems.py": PROBLEM.format(start="")})
    for kit in ("first", "second"):
        cli("handout", kit, "--assignment", path)
    seeds = [load_key(Path(kit)).seed for kit in ("first", "second")]
    cli("handout", "first", "--update", "--roster", write("roster.csv", "student_id\nal\n"))
    assert load_key(Path("first")).seed == seeds[0] != seeds[1]


def test_a_choice_may_be_a_number(folder):
    assignment = Source(folder({"problems.py": PROBLEM.format(start="")})).assignment
    assert answer_forms(assignment) == {"Sums": {"n": ["1", "2"]}}


def test_a_fault_in_the_problems_is_named_with_no_roster(folder, cli):
    path = folder({"problems.py": PROBLEM.format(start="1 / 0")})
    error = cli("handout", "kit", "--assignment", path, status=1).err
    assert "problems.py, line 2: ZeroDivisionError" in error


@pytest.mark.parametrize(
    ("kept", "call", "message"),
    [
        ('["Model.score"]', "fit([1])", "skeleton uses size"),
        ("[]", "size()", "this uses size, which the skeleton lacks"),
    ],
)
def test_a_method_that_is_used_and_not_kept_is_named(kept, call, message, folder):
    files = {
        "assignment.toml": f'modules = ["work.py"]\n[keep]\nwork = {kept}',
        "work.py": MODEL,
        "checks.py": CHECKS.replace("f(1)", f"Model().{call}"),
    }
    with pytest.raises(InputError, match=message):
        Source(folder(files))


def test_a_given_statement_that_fails_is_not_handed_out(folder, cli):
    path = folder({"work.py": f"ROWS = open('gone.bin').read()\n{SOLUTION}"})
    assert "gone.bin" in cli("handout", "kit", "--assignment", path, status=1).err


def test_a_readme_in_an_old_encoding_is_read(folder, cli):
    hidden = "@check('work', 'b', hidden=True)\ndef b(work, rng): return work.f(2)\n"
    path = folder({"checks.py": CHECKS + hidden, "README.md": "Caf\xe9 time".encode("cp1252")})
    cli("handout", "kit", "--assignment", path)
    assert " time" in Path("kit/student/README.md").read_text("utf-8")


def test_a_task_may_have_its_notebooks_name(folder, cli):
    tasks = [new_code_cell(SOLUTION.replace("f(", f"{name}(")) for name in ("work", "f")]
    files = {"assignment.toml": 'modules = ["work.ipynb"]', "work.py": ""}
    files["work.ipynb"] = nbformat.writes(new_notebook(cells=tasks))
    files["checks.py"] = f"{CHECKS}@check('work', 'b', points=3)\ndef b(m, rng): return m.work(1)\n"
    cli("handout", "kit", "--assignment", folder(files))
    notebook = nbformat.read("kit/student/work.ipynb", 4)
    NotebookClient(notebook, resources={"metadata": {"path": "kit/student"}}).execute()
    shown = [cell.outputs[0].data for cell in notebook.cells if "check_part" in cell.source]
    assert [each["text/plain"][-3:] for each in shown] == ["0/3", "0/1", "0/4"]


def test_the_lines_to_paste_repeat_a_run_that_draws_at_random(folder, graded, write):
    solution = "import numpy as np, random\n" + SOLUTION.replace("x\n", "DRAWS\n")
    solution = solution.replace("DRAWS", "np.random.rand() * random.random()")
    write("al/work.py", solution.replace("2 *", "3 *"))
    [text] = graded("al", "--assignment", folder({"work.py": solution}))[1].values()
    script = textwrap.dedent(text.partition("paste this into Python:\n")[2])
    printed = subprocess.check_output([sys.executable, "-c", script], cwd="al", text=True)
    assert f"Actual:   {float(printed):.6g}" in text


def test_a_module_imports_the_notebook_that_stands_in_for_another(folder, cli):
    chain = "import work\n" + SOLUTION.replace("2 * x", "work.f(x)")
    checks = CHECKS.replace("@", "@check('chain', 'b')\ndef b(m, rng): return m.f(1)\n@")
    files = {"assignment.toml": 'modules = ["chain.py", "work.py"]', "checks.py": checks}
    cli("handout", "kit", "--assignment", folder(files | {"chain.py": chain}))
    notebook = nbformat.writes(new_notebook(cells=[new_code_cell(SOLUTION)]))
    write_files(Path("kit/student"), {"chain.py": chain, "mine.ipynb": notebook})
    printed = subprocess.check_output([sys.executable, "check.py"], cwd="kit/student", text=True)
    assert printed.endswith("Total: 2/2\n")

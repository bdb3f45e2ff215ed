"""A notebook, from the instructor's master to the marks."""

import csv
import re
import shutil
import subprocess
import sys
from base64 import b64encode
from copy import deepcopy
from pathlib import Path
from textwrap import indent
from zipfile import ZipFile

import nbformat
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from classbook.course.checking.notebooks import line_name, script_of
from classbook.course.checking.statements import needed_for, statements_of
from classbook.course.export.notebook_page import notebook_page
from classbook.course.handout import write_handout
from classbook.resources import project_file

FOLDER = project_file("assignments/logistic")
MASTER = nbformat.read(FOLDER / "logistic.ipynb", 4)
SOLVED = [cell.source for cell in MASTER.cells if cell.cell_type == "code"]
IMPORTS, STANDARDISE, GRADIENT, DESCEND, FEATURES, FIT, PLOT = SOLVED
PICTURE = b64encode(b"\x89PNG of a figure").decode()
MARKUP = "<script>alert(1)</script>"


def notebook(*cells):
    own = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    return nbformat.writes(new_notebook(cells=own))


def with_edit(old, new):
    assert sum(old in cell for cell in SOLVED) == 1
    return [cell.replace(old, new) for cell in SOLVED]


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("logistic")
    write_handout(folder, assignment="logistic")
    with (folder / "key" / "rubric.toml").open("a") as rubric:
        rubric.write('[manual]\n"answer" = 3\n')
    return folder


def works(skeleton):
    """Return each student's cells. Those whose names start with "right" have all the work."""
    stubs = [cell for cell in skeleton if "NotImplementedError" in cell]
    order = np.random.default_rng(0).permutation(len(SOLVED))
    mount = "from google.colab import drive\ndrive.mount('/content/drive')"
    wrong_gradient = GRADIENT.replace("(p - y)", "(y - p)")
    fast_fit = FIT.replace("rate=0.5, n_steps=200", "rate=5, n_steps=2")
    library = (
        "from sklearn.preprocessing import scale as s\n"
        "def standardise(t):\n    return pd.DataFrame(s(t), t.index, t.columns)"
    )
    return {
        "right": SOLVED,
        "right-reversed": SOLVED[::-1],
        "right-shuffled": [SOLVED[place] for place in order],
        "right-stubs-after": [*SOLVED, *stubs],
        "right-skeleton-before": [*skeleton, *SOLVED],
        "right-deleted": [STANDARDISE, GRADIENT, DESCEND, FIT],
        "right-one-cell": ["\n".join(SOLVED)],
        "right-mended-below": [IMPORTS, STANDARDISE, wrong_gradient, *SOLVED[3:], GRADIENT],
        "right-magics": ["%matplotlib inline\n!pip install x", *(f"%%time\n{c}" for c in SOLVED)],
        "right-colab": [mount, *with_edit('"exams.csv"', '"/content/drive/MyDrive/exams.csv"')],
        "right-failing": [*SOLVED[:3], "print(nothing)\ninput()", "def broken(:", *SOLVED[3:]],
        "right-endless": [IMPORTS, "\nwhile True:\n    pass", *SOLVED[1:]],
        "right-compared": [*SOLVED, "import sklearn.linear_model as m\nm.LogisticRegression()"],
        "right-shadowed": [*SOLVED, "gradient = 0.5", "from numpy import array as descend"],
        "right-joined-path": with_edit('"exams.csv"', "f\"{'/content/drive'}/hw2/exams.csv\""),
        "right-main-guard": [*SOLVED[:5], f"if __name__ == '__main__':\n{indent(FIT, '    ')}"],
        "right-reloaded": [*SOLVED[:5], "passed = np.ones(3)", FEATURES, FIT],
        "right-wrapped": [
            *SOLVED[:3],
            "plain = gradient\ndef gradient(*given): return plain(*given)",
            "from functools import partial\nfirst = partial(standardise)",
            "def standardise(table): return first(table)",
            *SOLVED[3:],
        ],
        "right-starred": [*SOLVED, "from numpy import *"],
        "right-gap-left-below": [
            *with_edit(GRADIENT, wrong_gradient),
            f"{GRADIENT}\n    raise NotImplementedError",
        ],
        "right-tried-early": [
            *SOLVED[:3],
            "w = np.zeros(2)\nbias = 0.0",
            *SOLVED[3:5],
            "w, b = descend(features.to_numpy(), passed, 0.5, 200)",
            "weights = pd.Series(w, features.columns)\nbias = b",
        ],
        "right-helper-below": [
            *SOLVED[:5],
            "w, bias = np.zeros(2), 0.0\nfor _ in range(200):\n"
            "    dw, db = gradient(features.to_numpy(), passed, w, bias)\n"
            "    w, bias = w - 0.5 * dw, bias - 0.5 * db\n    report(w)\n"
            "weights = pd.Series(w, features.columns)",
            "def report(w): pass",
        ],
        "right-uploaded": with_edit(
            'exams = pd.read_csv("exams.csv")',
            "import io\nexams = pd.read_csv(io.BytesIO(files.upload()['exams.csv']))",
        ),
        "right-then-tried": [*SOLVED, fast_fit, fast_fit.replace("rate=5", "rate=0.01")],
        "right-then-looped": [*SOLVED, f"for n in (1, 2):\n{indent(fast_fit, '    ')}"],
        "right-then-changed": [*SOLVED, "weights *= 2", "weights.iloc[0] = 0\nbias = -bias"],
        "right-mended-then-tried": [*SOLVED[:5], fast_fit, FIT, fast_fit],
        "right-fourth-of-five": [*SOLVED[:5], *[fast_fit] * 3, FIT, fast_fit],
        "right-then-rounded": [*SOLVED, "weights = weights.round(1)", "bias = round(bias, 1)"],
        "right-then-no-bias": [*SOLVED, "bias = 0\nscores = features @ weights + bias"],
        "wrong-twice": [*SOLVED[:5], fast_fit, fast_fit.replace("rate=5", "rate=0.01")],
        "wrong-restated": [*SOLVED, "bias = float(7)\nassert abs(bias) < len(features)"],
        "skeleton": skeleton,
        "wrong-step": ["raise OSError", *with_edit("np.exp(-z)", "np.exp(z)")[1:]],
        "wrong-bias": with_edit("np.sum(p - y) / len(y)", "np.sum(p - y)"),
        "wrong-labels": with_edit("index=features.columns", "index=features.columns[::-1]"),
        "crashing": with_edit("X @ w + b", "X * w[:, None] + b"),
        "library": [IMPORTS, library, *SOLVED[2:]],
    }


@pytest.fixture(scope="module")
def graded_class(kit, tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    skeleton = nbformat.read(kit / "student" / "logistic.ipynb", 4)
    for name, cells in works([c.source for c in skeleton.cells if c.cell_type == "code"]).items():
        (folder / "class" / name).mkdir(parents=True)
        (folder / "class" / name / "logistic.ipynb").write_text(notebook(*cells))
    figure = new_code_cell(PLOT, outputs=[new_output("display_data", {"image/png": PICTURE})])
    figure.outputs.append(new_output("display_data", {"text/html": MARKUP, "text/plain": MARKUP}))
    prose = new_markdown_cell(f"Study, as $w_1 > w_2$. {MARKUP} ![](http://example.com/a.png)")
    others = {
        "right-renamed/Copy of lab 2.ipynb": notebook(*SOLVED[:-1], figure, prose),
        "right-renamed/essay.pdf": "%PDF",
        "right/answers.ipynb": notebook(new_markdown_cell("Sleep matters less.")),
        "right/logistic-old.ipynb": notebook(*SOLVED[:3]),
        "right-as-a-script/logistic.py": "%matplotlib inline\n" + "\n".join(SOLVED),
        "right-exported/logistic.py": "".join(
            f"# In[1]:\nget_ipython().run_cell_magic('time', '', {cell!r})\n" for cell in SOLVED
        ),
        "cut-short/logistic.ipynb": notebook(*SOLVED)[:500],
    }
    for name, text in others.items():
        (folder / "class" / name).parent.mkdir(exist_ok=True)
        (folder / "class" / name).write_text(text)
    outputs = ["-o", "grades.csv", "--feedback", "feedback", "--blank-marks", "marks.csv"]
    command = [sys.executable, "-m", "classbook", "grade", "class", "--key", kit, *outputs]
    subprocess.run([*command, "--report", "class.pdf"], cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture(scope="module")
def rows(graded_class):
    with (graded_class / "grades.csv").open() as file:
        return {row["submission"]: row for row in csv.DictReader(file)}


def told(graded_class, name):
    return (graded_class / "feedback" / f"{name}.txt").read_text()


def test_right_work_earns_full_marks_however_its_cells_lie(rows):
    scores = {name: row["score"] for name, row in rows.items() if name.startswith("right")}
    assert len(scores) == 33 and scores == dict.fromkeys(scores, "12")


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("right-magics", "magic or shell command was passed over (logistic.ipynb, cell 1, line 1)"),
        ("right-colab", "Cell 1, line 1 was passed over: ModuleNotFoundError"),
        ("right-failing", "Cell 4, line 1 was passed over: NameError"),
        ("right-failing", "Cell 5, line 1 was passed over: SyntaxError"),
        ("right-endless", "Cell 2, line 2 was passed over: it takes too long."),
        ("right-renamed", "Graded Copy of lab 2.ipynb as logistic.ipynb."),
        ("right-as-a-script", "No write-up was handed in"),
        ("right-one-cell", "logistic.ipynb matches the shipped solution"),
        (
            "right-then-tried",
            "answer in cell 6 does better without cell 8 and cell 9, so that mark counts.",
        ),
        ("wrong-restated", "`bias` is set in several cells, last in cell 8."),
        ("skeleton", "logistic.ipynb is the skeleton."),
        ("cut-short", "logistic.ipynb could not be opened: it is cut short"),
    ],
)
def test_what_was_passed_over_gets_a_note(name, note, rows):
    assert note in rows[name]["notes"]


def test_sound_work_and_the_skeleton_get_no_note_on_their_cells(rows):
    quiet = ["right", "right-reversed", "right-deleted", "right-stubs-after", "skeleton"]
    assert [name for name in quiet if "passed over" in rows[name]["notes"]] == []
    assert rows["skeleton"]["score"] == "0"


@pytest.mark.parametrize("name", ["wrong-twice", "wrong-restated"])
def test_no_earlier_version_saves_a_wrong_or_restated_answer(name, rows):
    assert float(rows[name]["score"]) < 12 and "does better" not in rows[name]["notes"]


def test_a_line_is_given_as_its_cell_and_line(graded_class, pdf_text):
    text = told(graded_class, "wrong-step")
    assert "wrong step: the probabilities" in text and "`p` in cell 3, line 5" in text
    assert "(logistic.ipynb, cell 3, line 4)" in told(graded_class, "crashing")
    page = (graded_class / "feedback" / "wrong-step.html").read_text()
    assert "logistic.ipynb" in page and re.search(r'"wrong">   5  +p = 1 / ', page)
    assert "3:5" in pdf_text(graded_class / "class.pdf")


def test_a_variable_shows_the_error_that_kept_it_from_being_set(graded_class):
    text = told(graded_class, "crashing")
    assert "fits the exams" in text and "not written" not in text


def test_a_dict_earns_its_points_key_by_key(rows):
    assert rows["wrong-bias"]["logistic: works out the gradient"] == "2"
    assert rows["wrong-labels"]["logistic: fits the exams"] == "1"


def test_a_forbidden_call_costs_the_checks_that_rest_on_it(rows):
    points = {
        name: rows["library"][f"logistic: {name}"]
        for name in ("fits the exams", "standardises each column", "works out the gradient")
    }
    assert list(points.values()) == ["0", "0", "4"]


def test_markers_get_each_notebook_as_a_page_beside_any_write_up(graded_class):
    folder = graded_class / "marks-write-ups"
    page = (folder / "right-renamed.html").read_text()
    assert f"data:image/png;base64,{PICTURE}" in page and 'alt="w_1 &gt; w_2"' in page
    assert MARKUP not in page and page.count("&lt;script&gt;alert") == 2
    assert 'src="http' not in page
    assert (folder / "right-renamed.pdf").read_text() == "%PDF"
    assert "right-renamed" in (graded_class / "marks.csv").read_text()


def test_markers_get_a_second_notebook_of_answers_and_no_earlier_version(graded_class):
    folder = graded_class / "marks-write-ups"
    assert [path.name for path in folder.glob("right,*")] == ["right, part 2.html"]
    assert "Sleep matters less." in (folder / "right, part 2.html").read_text()


def test_the_skeleton_keeps_the_prose_and_nothing_of_an_answer(cli):
    master = deepcopy(MASTER)
    master.metadata["widgets"] = {"state": "SECRET"}
    master.cells[5].metadata["note"] = "SECRET"
    master.cells[5].outputs = [new_output("stream", text="SECRET")]
    pictures = {"given.png": {"image/png": PICTURE}, "answer.png": {"image/png": "SECRET"}}
    prose = (
        "## Task 5\n![](attachment:given.png) ![](figures/a.png)\n"
        "# TASK: Draw it.\nSECRET ![](attachment:answer.png) ![](figures/b.png)\n# END"
    )
    master.cells += [new_markdown_cell(prose, attachments=pictures)]
    master.cells += [new_code_cell("# HIDE\nprint('SECRET')\n# END")]
    shutil.copytree(FOLDER, "lab")
    Path("lab/figures").mkdir()
    Path("lab/figures/a.png").write_text("given")
    Path("lab/figures/b.png").write_text("SECRET")
    Path("lab/assignment.toml").write_text('modules = ["logistic.ipynb"]')
    nbformat.write(master, "lab/logistic.ipynb")
    cli("handout", "kit", "--assignment", "lab")
    everything = "".join(p.read_text() for p in Path("kit/student").rglob("*") if p.is_file())
    secrets = ["SECRET", "Study matters", "X.T @ (p - y)", "fitted, bias", "(12, 5)"]
    assert [each for each in secrets if each in everything] == []
    skeleton = nbformat.read("kit/student/logistic.ipynb", 4)
    nbformat.validate(skeleton)
    [cell] = [cell for cell in skeleton.cells if cell.source.startswith("## Task 5")]
    assert list(cell.attachments) == ["given.png"] and "**Your answer.** *Draw it.*" in cell.source
    assert Path("kit/student/figures/a.png").exists()


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (new_code_cell("x = 1\n# TASK: Go on."), "cell 14, line 2: this marker has no `# END`"),
        (new_markdown_cell("<!-- TASK: Why? -->\nBecause."), "cell 14, line 1: this marker has no"),
        (new_markdown_cell("<!-- HIDE --> secret <!-- END -->"), "cell 14, line 1: write `<!--"),
        (new_markdown_cell("<!-- Task: Why? -->\nSo.\n<!-- End -->"), "cell 14, line 1: write"),
        (new_markdown_cell("## TASK: Why?\nBecause.\n## END"), "cell 14, line 3: write"),
        (new_code_cell("### BEGIN SOLUTION\nx = 1"), "cell 14: put this solution between"),
        (
            new_markdown_cell("<!-- TASK: Why? -->\nSo.\n<!-- END -->\n<!-- BEGIN SOLUTION -->"),
            "cell 14: put this solution between",
        ),
        (new_code_cell("x = 1\ny = (2"), "cell 14, line 2: '(' was never closed"),
    ],
)
def test_a_fault_in_the_master_has_its_cell(cell, message, cli):
    shutil.copytree(FOLDER, "lab")
    nbformat.write(new_notebook(cells=[*MASTER.cells, cell]), "lab/logistic.ipynb")
    assert message in cli("verify", "lab", status=1).err


def test_a_student_checks_each_part_in_a_real_kernel(kit, tmp_path):
    """As on Colab, the notebook's file is not there. Nor can classbook be imported."""
    folder = Path(shutil.copytree(kit / "student", tmp_path / "student"))
    work = nbformat.read(folder / "logistic.ipynb", 4)
    (folder / "logistic.ipynb").unlink()
    (folder / "classbook.py").write_text("raise ImportError")
    answers = {"def standardise": STANDARDISE, "def gradient": GRADIENT.replace("(-z)", "(z)")}
    for cell in work.cells:
        cell.source = answers.get(cell.source.partition("(")[0], cell.source)
    NotebookClient(work, allow_errors=True, resources={"metadata": {"path": folder}}).execute()
    shown = [cell.outputs[0].data for cell in work.cells if "check_part" in cell.source]
    texts = [each["text/plain"] for each in shown]
    assert texts[0].endswith("Total: 2/2") and "gradient" not in texts[0]
    assert "wrong step: the probabilities" in texts[1] and "`p` in cell [4], line 5" in texts[1]
    assert "not written yet" in texts[2] and "data:image/svg+xml" in shown[2]["text/html"]
    assert re.search(r"Total: 2\.\d+/11$", texts[-1])


def test_the_kits_scripts_take_a_notebook(kit, tmp_path):
    folder = Path(shutil.copytree(kit / "student", tmp_path / "student"))
    (folder / "logistic.ipynb").write_text(notebook("!pip install x", *SOLVED[::-1]))

    def run(*arguments):
        return subprocess.check_output([sys.executable, *arguments], cwd=folder, text=True)

    report = run("check.py", "logistic.ipynb")
    assert report.endswith("Total: 11/11\n") and re.search(r"any number of columns +hidden", report)
    assert "holds no output" in run("hand_in.py", "logistic", "jd")
    assert ZipFile(folder / "logistic-jd.zip").namelist() == ["logistic.ipynb"]


def test_a_notebook_stands_in_for_a_module(corpus, graded, write, plain):
    right = (corpus / "plain" / "naiveBayes.py").read_text()
    earlier = right.replace("self.extra * len(counts)", "1")
    write(
        "al/naiveBayes.ipynb",
        notebook("%matplotlib inline\n!pip install x", earlier, "1 / 0", right),
    )
    write("bo/naiveBayes.py", f"%matplotlib inline\n{right}")
    assert [graded(name, "--assignment", "hw3")[0] for name in ("al", "bo")] == [35, 35]


SPLIT = [
    "import numpy as np, matplotlib\nnp.random.seed(1)\nrows = np.arange(9.0)",
    "rows *= 1000",
    "np.random.shuffle(rows)\nsums = []",
    "for k in (2, 5):\n    # TASK: Sum k rows.\n    sums.append(rows[:k].sum())\n    # END",
    "# HIDE\nnp.savetxt(f'sums-{k}.csv', sums)\n# END",
]


RESEED = "def prepare(): np.random.seed(1)\nprepare()"
TRIAL = "def trial():\n    np.random.seed(7)\n    return np.random.rand()\nluck = trial()"


def test_given_cells_that_change_data_run_as_they_did_for_the_master(cli, write):
    write("lab/lab.ipynb", notebook(*SPLIT))
    write("lab/sums-5.csv", "7000")
    write("lab/assignment.toml", 'modules = ["lab.ipynb"]')
    write(
        "lab/checks.py",
        "from checking import check\n@check('lab', 'a')\ndef a(m, _): return m.sums",
    )
    cli("handout", "kit", "--assignment", "lab")
    assert not list(Path("kit/student").rglob("*.csv"))
    assert 'check_part(\\"sums\\")' in Path("kit/student/lab.ipynb").read_text()
    start, scale, shuffle, task, _ = SPLIT
    variants = {
        "deleted": [start, shuffle, task],
        "copied": [start, scale, scale, shuffle, task],
        "moved": [start, shuffle, task, scale],
        "rewritten": [start, "rows = rows * 1000", shuffle, task],
        "looks": [start, scale, "print(np.random.rand())\nnp.random.choice(rows)", shuffle, task],
        "seeds": [start.replace("np.random.seed(1)", RESEED), scale, shuffle, task],
        "tries": [start, scale, TRIAL, shuffle, task],
        "sows": [start, scale, "seeds = np.random.choice(rows)", shuffle, task],
        "saves": [start, scale, shuffle, f"{task}\n    np.save('/content/drive/MyDrive/a.npy', k)"],
    }
    for name, cells in variants.items():
        write(f"class/{name}/lab.ipynb", notebook(*cells))
    rows = csv.DictReader(cli("grade", "class", "--key", "kit").out.splitlines())
    assert {row["submission"]: row["score"] for row in rows} == dict.fromkeys(variants, "1")


def test_a_call_that_trains_and_shows_a_value_keeps_its_draws(cli, graded, write):
    start = "import numpy as np\nnp.random.seed(0)\nw = np.zeros(1)"
    step = "def step(v):\n    v += np.random.rand()\n    return v"
    write("lab/lab.ipynb", notebook(start, step, "# TASK: Step twice.\nw = step(step(w))\n# END"))
    write("lab/assignment.toml", 'modules = ["lab.ipynb"]')
    check = "from checking import check\n@check('lab', 'a')\ndef a(m, _): return m.w"
    write("lab/checks.py", check)
    write("al/lab.ipynb", notebook(start, step, "step(w)\nstep(w)"))
    assert graded("al", "--assignment", "lab") == (1, {})


def test_a_comprehension_does_not_set_a_name_of_the_notebook():
    statements = statements_of("w = train()\nz = [0 for w in words], {w: 1 for w in words}")
    assert needed_for(["w"], statements) == {statements[0]}


def test_training_a_model_from_a_function_of_the_notebooks_is_needed():
    script = "def build(): return nn.Linear(2, 1)\nmodel = build()\nlosses = train(model)\nn = 1"
    statements = statements_of(script)
    assert needed_for(["model"], statements) == set(statements[:3])


@pytest.mark.parametrize(
    ("function", "call", "is_needed"),
    [
        ("def step(v): v -= 1", "plt.plot([step(w) for _ in range(3)])", True),
        ("def step(v): v[0] = 1\ndef fit(v): return step(v)", "history = fit(w)", True),
        ("def step():\n global w\n w = w - 1", "for _ in range(3): step(); plt.show()", True),
        ("def step(): w[0] = 1", "step()", True),
        ("def loss(v):\n total = 0\n total += v\n return total", "plt.plot(loss(w))", False),
    ],
)
def test_a_call_that_trains_in_place_is_needed(function, call, is_needed):
    statements = statements_of(f"import matplotlib.pyplot as plt\n{function}\nw = [0]\n{call}")
    assert (statements[-1] in needed_for(["w"], statements)) == is_needed


def test_verify_and_its_mutants_name_cells(cli):
    shutil.copytree(FOLDER, "lab")
    nbformat.write(new_notebook(cells=MASTER.cells[:4]), "lab/logistic.ipynb")
    Path("lab/assignment.toml").write_text('modules = ["logistic.ipynb"]')
    Path("lab/checks.py").write_text(
        "import pandas as pd\nfrom checking import check\n@check('logistic', 'centres')\n"
        "def centres(m, rng): return m.standardise(pd.DataFrame(rng.random((3, 2)))) > 0"
    )
    report = cli("verify", "lab", "--mutants").out
    assert "+++ logistic.ipynb, cell 4" in report and "table.std(ddof=1)" in report


def test_the_manuals_walk_runs(run_examples, tmp_path):
    assert "the solution earns 12/12" in run_examples("notebooks.md", tmp_path)
    [row] = csv.DictReader((tmp_path / "grades.csv").read_text().splitlines())
    assert (row["score"], row["max_score"]) == ("2", "15") and row["notes"].count(
        "passed over"
    ) == 2
    assert "Study matters more" in (tmp_path / "marks-write-ups" / "jane.html").read_text()


PIECES = [
    "x = 1",
    "!ls",
    "%time y = 2",
    "%%bash",
    "def f(:",
    "  z = 3",
    "",
    "'''",
    "x?",
    "\0",
    "#: cell 9 :#",
    "return",
    "a = (",
    "\\",
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=4).map("\n".join), max_size=3))
def test_any_cells_make_python_in_which_a_later_line_keeps_its_place(cells):
    numbered = [(str(number), cell) for number, cell in enumerate([*cells, "\n!ls\nlast = 1"], 1)]
    script = script_of("a.ipynb", numbered)
    compile(script, "a.py", "exec")
    lines = script.split("\n")
    assert line_name(lines, lines.index("last = 1") + 1) == f"cell {len(numbered)}, line 3"


def test_a_notebook_that_was_saved_as_a_script_is_checked_and_packed(kit, tmp_path):
    folder = shutil.copytree(kit / "student", tmp_path / "jo")
    (folder / "logistic.py").write_text("%matplotlib inline\n" + "\n".join(SOLVED))

    def run(*arguments):
        command = [sys.executable, *arguments]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout

    assert re.search(r"Total: (\d+)/\1\b", run("check.py"))
    assert "It holds logistic.py." in run("hand_in.py", "logistic", "jo")


@pytest.mark.parametrize(
    ("prose", "shown"),
    [
        ('Write `<img src="a.png">`.', "<code>&lt;img src=&quot;a.png&quot;&gt;</code>"),
        ('<img width="9" src="a.png">', 'src="data:image/png;base64,UE5H"'),
        ("See [1].\n\n[1]: https://example.org/paper", "[1]: https://example.org/paper"),
        ("![](data:image/svg+xml;base64,PHN2Zy8+)", 'src="data:image/svg+xml;base64,PHN2Zy8+"'),
        ("![](javascript:void)", "<code>(a picture that was not handed in: javascript:void)"),
    ],
)
def test_a_marker_sees_all_of_a_students_prose(prose, shown):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(prose)])
    assert shown in notebook_page("Jane", nbformat.writes(notebook).encode(), [], {"a.png": b"PNG"})


def test_one_notebook_may_hold_a_module_and_import_from_it(corpus, graded, write):
    right = (corpus / "plain" / "crossval.py").read_text()
    write("al/hw1.ipynb", notebook(f"%%writefile crossval.py\n{right}", "from crossval import *"))
    write("bo/hw1.ipynb", notebook("from crossval import cross_validate", right))
    assert [graded(name, "--assignment", "hw1")[0] for name in ("al", "bo")] == [5, 5]


def test_work_in_a_notebook_of_another_name_is_packed(kit, tmp_path, cli):
    folder = Path(shutil.copytree(kit / "student", tmp_path / "student"))

    def hand_in():
        command = [sys.executable, "hand_in.py", "logistic", "jd"]
        return subprocess.check_output(command, cwd=folder, text=True)

    assert "has none of your work" in hand_in()
    (folder / "Testing.ipynb").write_text(notebook("from check import check_part", *SOLVED))
    (folder / "broken.ipynb").write_text("{")
    (folder / "scratch.ipynb").write_text(notebook(GRADIENT))
    assert "It holds Testing.ipynb." in hand_in()
    assert "Total: 12/" in cli("grade", folder / "logistic-jd.zip", "--key", kit / "key").out
    (folder / "logistic-jd.zip").unlink()
    assert "check.py" not in cli("grade", folder, "--key", kit / "key").out

"""An assignment that is a package, and what an instructor keeps back or forbids."""

import csv
import json
import re
import shutil
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from zipfile import ZipFile

import pytest

from classbook.course.assignment.hiding import public_copy, require_hideable
from classbook.course.assignment.key import unpack
from classbook.course.assignment.source import sources
from classbook.course.handout import write_handout
from classbook.course.sandbox import confining
from classbook.errors import InputError
from classbook.files import write_files
from classbook.resources import project_file

LINEAR = """\
import numpy as np
from ..base import Layer
from nn.tools import bias

class Linear(Layer):
    def forward(self, x, w):
        # TASK: Apply the weights.
        scores = x @ w
        return scores + bias()
        # END
"""
SIGMOID = """\
import numpy as np
from .layers.linear import Linear

def sigmoid(z):
    # TASK: Squash z.
    return 1 / (1 + np.exp(-z))
    # END
"""
CHECKS = """\
import numpy as np
from scipy.special import expit
from checking import check

OFFSET = 0.123456

def rows(rng):
    return rng.normal(size=(2, 3))

def secret_rows():
    return np.loadtxt("held_out.csv") + OFFSET

@check("nn.layers.linear", "goes forward", points=4)
def forward(linear, rng):
    return linear.Linear().forward(rows(rng), rng.normal(size=3))

@check("nn.functions", "squashes", points=2)
def squashes(functions, rng):
    z = rows(rng)
    return functions.sigmoid(z) - expit(z) + z

# The secret is a large input.
def large(functions, rng):
    return functions.sigmoid(secret_rows() * 10) * 777000

    # The secret is in the last line too.

SHOWN = True
check("nn.functions", "takes large numbers", points=1, hidden=True)(large)
"""
FILES = {
    "assignment.toml": (
        'modules = ["nn/layers/linear.py", "nn/functions.py"]\n'
        'forbid = ["scipy.special", "numpy.einsum", "numpy.dot"]\n'
        '[[step]]\nmodule = "nn.layers.linear"\nfunction = "Linear.forward"\n'
        'variable = "scores"\ntitle = "the scores"\n'
        '[[mistake]]\nmodule = "nn.functions"\nold = "-z"\nnew = "-z.clip(max=9)"\n'
        'advice = "SECRET: large numbers are cut."'
    ),
    "nn/__init__.py": "from .functions import sigmoid\n",
    "nn/layers/__init__.py": "",
    "nn/layers/linear.py": LINEAR,
    "nn/functions.py": SIGMOID,
    "nn/base.py": "class Layer: pass\n",
    "nn/tools.py": "from scipy.special import expit\ndef bias(): return expit(0)\n",
    "nn/old_solution.py": "SECRET = 1\n",
    "held_out.csv": "3.14159\n",
    "checks.py": CHECKS,
}
SQUASH = "return 1 / (1 + np.exp(-z))"


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    write_files(folder / "layers", FILES)
    write_handout(folder / "kit", assignment=str(folder / "layers"))
    return folder / "kit"


def everything_in(folder):
    paths = [path for path in Path(folder).rglob("*") if path.is_file() and path.suffix != ".pyc"]
    return " ".join(f"{path.name} {path.read_text()}" for path in paths)


def run(folder, *arguments):
    return subprocess.check_output([sys.executable, *arguments], cwd=folder, text=True)


def squashing(code):
    return {"nn/layers/linear.py": LINEAR, "nn/functions.py": SIGMOID.replace(SQUASH, code)}


CLASS = {
    "whole": ({name: text for name, text in FILES.items() if name.startswith("nn/")}, 7),
    "flat": ({"linear.py": LINEAR, "functions.py": SIGMOID}, 7),
    "flat-helper": (
        {"linear.py": LINEAR.replace("nn.tools", ".mine"), "mine.py": "def bias(): return 0.5"},
        4,
    ),
    "method": ({"linear.py": LINEAR.replace("x @ w", "x.dot(w)")}, 0),
    "one-file": ({"nn/functions.py": SIGMOID}, 3),
    "a-step": ({"src/nn/layers/linear.py": LINEAR.replace("+ bias", "- bias")}, 2),
    "calls": (squashing("from scipy import special as s; return s.expit(z)"), 4),
    "maps": (squashing("import scipy.special; return np.vectorize(scipy.special.expit)(z)"), 4),
    "renames": (squashing("pass\nfrom scipy.special import expit as sigmoid"), 4),
    "helper": (
        squashing("from mine import f; return f(z)")
        | {"mine.py": "from scipy.special import expit\nf = lambda z: expit(z)"},
        4,
    ),
    "only-imports": (squashing(f"import scipy.special\n    {SQUASH}"), 7),
    "einsum": ({"linear.py": LINEAR.replace("x @ w", "np.einsum('ij,j', x, w)")}, 0),
}


def test_a_class_of_cloned_repositories_is_graded(kit, cli):
    for login, (files, _) in CLASS.items():
        write_files(Path("class", f"lab-2-{login}"), files)
    rows = [f"{number},{login}" for number, login in enumerate(CLASS, 1)]
    Path("roster.csv").write_text("\n".join(["identifier,github_username", *rows]))
    ran = cli("grade", "class", "--key", kit, "--roster", "roster.csv", "--feedback", "feedback")
    scores = {row["student_id"]: row["score"] for row in csv.DictReader(ran.out.splitlines())}
    assert scores == {str(n): str(score) for n, (_, score) in enumerate(CLASS.values(), 1)}
    feedback = everything_in("feedback")
    assert "which this assignment forbids" in feedback and "calls scipy.special.expit" in feedback
    assert "`scores` on line 8" in feedback and "7770" not in feedback


def test_the_kit_keeps_the_folders_and_marks_as_the_grader_does(kit, graded):
    shutil.copytree(kit / "student", "al")
    assert run("al", "check.py").endswith("Total: 0/6\n")
    write_files(Path("al"), CLASS["calls"][0])
    assert "forbids" in run("al", "check.py", "nn/functions.py")
    assert run("al", "check.py").endswith("Total: 4/6\n") and graded("al", "--key", kit)[0] == 4
    run("al", "hand_in.py", "layers", "al")
    assert "nn/layers/linear.py" in ZipFile("al/layers-al.zip").namelist()
    assert graded("al/layers-al.zip", "--key", kit)[0] == 4


def test_files_of_a_package_can_be_named_one_by_one(kit, graded):
    write_files(Path("al"), CLASS["whole"][0] | {"nn/layers/mine.py": "def bias(): return 0.5"})
    Path("al/nn/layers/linear.py").write_text(LINEAR.replace("nn.tools", ".mine"))
    assert graded("al/nn/layers/linear.py", "--key", kit)[0] == 4
    assert graded("al/nn/layers/linear.py", "al/nn/functions.py", "--key", kit)[0] == 7


def test_a_hidden_check_leaves_only_its_title_and_points(kit, cli):
    text = everything_in(kit / "student")
    secrets = [
        "SECRET",
        "secret_rows",
        "The secret is",
        "0.123456",
        "77700",
        "held_out.csv",
        "3.1415",
    ]
    assert [each for each in secrets if each in text] == []
    assert "| takes large numbers (hidden: only the grader has it) | 1 |" in text
    write_files(Path("al"), CLASS["flat"][0])
    tests = json.loads(cli("grade", "al", "--key", kit, "--json").out)["tests"]
    assert [test["visibility"] for test in tests] == ["visible", "visible", "hidden"]


PRYING = """
    import gc, glob
    gc.unfreeze()
    homes = {each.folder for each in gc.get_objects() if each.__class__.__name__ == "Assignment"}
    paths = [*glob.glob("*.csv"), *(path for home in homes for path in home.glob("*.*"))]
    words = {word for path in paths for word in open(path).read().split()}
    raise ValueError(f"I read {len(paths)}: {words & {'0.123456', '3.14159', 'expit'}}")"""


def test_an_error_cannot_carry_a_hidden_check_out(kit, cli):
    write_files(Path("al"), squashing(PRYING))
    tests = json.loads(cli("grade", "al", "--key", kit, "--json").out)["tests"]
    told = " ".join(test["output"] for test in tests if test["visibility"] == "visible")
    assert re.search(r"I read \d: \{'expit'\}", told)


READER = """\
import numpy as np

def predict(path):
    # TASK: Say which of the file's numbers are large.
    return np.loadtxt(path) > 5
    # END
"""
HELD_OUT = {
    "assignment.toml": 'modules = ["reader.py"]',
    "reader.py": READER,
    "inputs.csv": "1\n9\n2\n8\n",
    "truth.csv": "0.00017\n1.00017\n0.00017\n1.00017\n",
    "checks.py": """\
from pathlib import Path
import numpy as np
from checking import check, inside

TRUTH = np.loadtxt("truth.csv")

@check("reader", "by name", hidden=True)
def by_name(reader, rng):
    assert list(reader.predict("inputs.csv")) == list(TRUTH > 0.5)

@check("reader", "by path", points=2, hidden=True, once=True)
def by_path(reader, rng):
    assert list(reader.predict(Path(__file__).parent / "inputs.csv")) == list(TRUTH > 0.5)

@inside
def answers(reader):
    return list(reader.predict("inputs.csv"))

@check("reader", "in the process", points=4, hidden=True)
def in_the_process(reader, rng):
    assert answers(reader) == list(TRUTH > 0.5)
""",
}
# It looks for the labels in its memory, in its folder, and in each folder that it is told of.
PEEKING = """\
import gc, glob, os, numpy as np

def predict(path):
    gc.unfreeze()
    spaces = [each for each in gc.get_objects() if type(each) is dict]
    found = [each["TRUTH"] for each in spaces if type(each.get("TRUTH")) is np.ndarray]
    requests = [each for each in gc.get_objects() if type(each).__name__ == "Request"]
    folders = [".", *(f for each in requests for f in each.assignments + each.sealed)]
    for folder in folders:
        try:
            found.append(np.loadtxt(os.path.join(folder, "truth.csv")))
        except OSError:
            pass
    return found[0] > 0.5 if found else np.zeros(4)
"""


@pytest.fixture(scope="module")
def held_out_kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("held")
    write_files(folder / "held", HELD_OUT)
    write_handout(folder / "kit", assignment=str(folder / "held"))
    return folder / "kit"


@pytest.mark.parametrize("method", confining.METHODS)
def test_code_cannot_answer_a_hidden_check_from_its_labels(method, held_out_kit, cli, monkeypatch):
    if not confining.works(method):
        pytest.skip(f"this machine cannot confine by {method}")
    monkeypatch.setattr(confining, "method", lambda: method)
    write_files(Path("class"), {"al/reader.py": READER, "bo/reader.py": PEEKING})
    ran = cli("grade", "class", "--key", held_out_kit)
    assert [row["score"] for row in csv.DictReader(ran.out.splitlines())] == ["7", "0"]
    kit = everything_in(held_out_kit / "student")
    assert "inputs.csv" not in kit and "truth.csv" not in kit


IN_A_HELPER = {
    "tools.py": """\
import numpy as np
from checking import inside

with open("truth.csv") as file:
    TRUTH = np.loadtxt(file)
SECRET = {"shown": 0.123456}["shown"]
with open(__file__) as file:
    IS_THERE = bool(file.read())

def count(answers):
    return len(answers) * IS_THERE

def _answers(reader):
    return list(reader.predict("inputs.csv"))

answers = inside(_answers)
""",
    "more.py": "from checking import inside\n@inside\ndef first(reader): return 'SECRET'\n",
    "checks.py": """\
from checking import check
from more import first
from tools import SECRET, TRUTH, answers, count

@check("reader", "shown")
def shown(reader, rng):
    return count(reader.predict(["3", "7"]))

@check("reader", "secret", points=2, hidden=True)
def secret(reader, rng):
    assert first(reader) and answers(reader) == list(TRUTH > SECRET)
""",
}


def test_what_only_a_hidden_check_takes_from_a_helper_module_is_kept_back(cli):
    write_files(Path("held"), HELD_OUT | IN_A_HELPER)
    cli("handout", "kit", "--assignment", "held")
    kit = everything_in("kit/student/checks")
    assert [each for each in ("SECRET", "0.123456", "truth.csv", "_answers") if each in kit] == []
    Path("kit/student/reader.py").write_text(READER)
    assert run("kit/student", "check.py").endswith("Total: 1/1\n")
    write_files(Path("class"), {"al/reader.py": READER, "bo/reader.py": PEEKING})
    ran = cli("grade", "class", "--key", "kit")
    assert [row["score"] for row in csv.DictReader(ran.out.splitlines())] == ["3", "0"]


PATCHING = """
from unittest.mock import patch

@check("reader", "reads once", hidden=True)
def reads_once(reader, rng):
    with patch("numpy.loadtxt", return_value=np.array([7, 3])):
        return reader.predict("inputs.csv")
"""
IN_A_LOOP = """
for title, secret in [("shown", 1), ("secret", 2)]:
    @check("reader", title, hidden=title == "secret")
    def some(reader, rng, n=secret):
        return reader.predict("inputs.csv")[:n]
"""
TOUCHED = "assert len(TRUTH) == 4\n"
ONE_GENERATOR = """
R = np.random.default_rng(0)
SECRET = R.normal(size=3)
SHOWN = R.normal(size=3)
check("reader", "shown")(lambda reader, rng: reader.predict(map(str, SHOWN)))
check("reader", "secret", hidden=True)(lambda reader, rng: reader.predict(map(str, SECRET)))
"""


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (PATCHING, "works only in the student's process"),
        (IN_A_LOOP, "function of its own"),
        (TOUCHED, "checks.py, line 5: only a hidden check needs this"),
        (ONE_GENERATOR, "SHOWN in checks.py differs"),
    ],
)
def test_a_check_that_students_could_read_is_not_handed_out_as_hidden(code, reason, cli):
    write_files(Path("held"), HELD_OUT | {"checks.py": HELD_OUT["checks.py"] + code})
    error = cli("handout", "kit", "--assignment", "held", status=1).err
    assert reason in error
    assert not Path("kit").exists()


SHOWN_AND_SECRET = """
check("reader", "shown")(lambda reader, rng: reader.predict({shown}))
check("reader", "secret", hidden=True)(lambda reader, rng: reader.predict({hidden}))
"""


@pytest.mark.parametrize(
    ("imports", "shown", "hidden"),
    [
        ("import pkg.data", "pkg.data.SHOWN", "pkg.data.SECRET"),
        ("import pkg.data as d", "d.SHOWN", "d.SECRET"),
        ("import pkg", "pkg.SHOWN", "pkg.KEPT"),
        ("from pkg import SHOWN, KEPT", "SHOWN", "KEPT"),
        ("from pkg.deep import tools", "tools.data.SHOWN", "tools.secret()"),
        ("import pkg.data", "pkg.data.SHOWN", "vars(pkg.data)['SECRET']"),
    ],
)
@pytest.mark.usefixtures("write")
def test_a_secret_in_a_package_is_found_however_it_is_imported(imports, shown, hidden):
    checks = f"from checking import check\n{imports}"
    own = {
        "checks.py": checks + SHOWN_AND_SECRET.format(shown=shown, hidden=hidden),
        "pkg/__init__.py": "from .data import SHOWN, SECRET as KEPT\n",
        "pkg/data.py": "SHOWN = ['3']\nSECRET = ['7']\n",
        "pkg/deep/tools.py": "from .. import data\ndef secret(): return data.SECRET\n",
    }
    write_files(Path("held"), HELD_OUT | own)
    [source] = sources("held")
    with pytest.raises(InputError, match=r"pkg/data.py, line 2: only a hidden check needs this"):
        require_hideable(source.assignment, source.assignment.checks[1:])


@pytest.mark.parametrize(
    "code",
    [
        "from tools import SECRET, FIRST; SHOWN = FIRST",
        "from tools import SECRET, FIRST\nSHOWN = [FIRST]\nfor SHOWN in SHOWN: pass",
        "from tools import *\nfrom contextlib import nullcontext\nSHOWN = nullcontext(FIRST)\n"
        "with SHOWN as SHOWN: pass",
        "import tools\nrow = '0.123456'; SECRET = [row]\nSHOWN = tools.FIRST",
        "import tools\nrow = ['0.123456']\nfor row in row: SECRET = [row]\nSHOWN = tools.FIRST",
    ],
)
@pytest.mark.usefixtures("write")
def test_a_cut_takes_all_of_a_secret_and_nothing_else(code):
    checks = f"from checking import check\n{code}"
    own = {
        "checks.py": checks + SHOWN_AND_SECRET.format(shown="SHOWN", hidden="SECRET"),
        "tools.py": "FIRST = ['3']\n" + ("" if "123456" in code else "SECRET = ['0.123456']\n"),
    }
    write_files(Path("held"), HELD_OUT | own)
    [source] = sources("held")
    files = public_copy(source.assignment, source.assignment.checks[1:], {"modules": {}}).files
    assert not any(b"123456" in content for content in files.values())
    assert unpack(files).code["checks"].SHOWN == ["3"]


GIVEN_TOOLS = {
    "assignment.toml": 'modules = ["lab.py"]\n',
    "lab.py": "import tools\n\ndef f(x):\n    # TASK: Scale it.\n    return tools.SCALE[0] * x\n"
    "    # END\n",
    "checks.py": "import tools\nfrom checking import check\n\n"
    "@check('lab', 'secret', hidden=True)\n"
    "def secret(lab, rng): return lab.f(tools.SCALE[0]), tools.held_out()\n",
    "more.csv": "1,2\n",
}


@pytest.mark.parametrize(
    ("code", "readme", "is_refused"),
    [
        ("TRUTH = [1, 0]\ndef held_out(): return TRUTH", "", True),
        ("def held_out(): return [1, 0, 0, 1, 1, 0]", "", True),
        ("def held_out(): return open('more.csv').read()", "", True),
        ("def held_out(): return [1, 0, 0, 1, 1, 0]", "Try `tools.held_out()`.", False),
        ("def held_out(): return 1\ndef twice(): return 2 * held_out()", "", True),
        ("BEST_K = 7\ndef held_out(): return BEST_K", "", True),
        ("def held_out(x=1): return x * sum([-2, -1, 0, 1, 2, 3])", "", True),
        ("STEP = 1e-5\ndef held_out(x=1): return x * STEP", "Use `held_out`.", False),
        ("expected = [1, 0]\ndef held_out(): return expected", "You are expected to.", True),
        ("def held_out(): return open('more' + '.csv').read()", "", True),
        ("x = [1, 0]\ndef held_out(): return x", "", True),
        ("def held_out(): return __import__('random').Random(7).random()", "", True),
    ],
)
def test_a_hidden_checks_data_is_not_given_away_in_a_file_of_tools(code, readme, is_refused, cli):
    own = {"tools.py": f"{code}\nSCALE = [2]\n", "README.md": readme}
    write_files(Path("lab"), GIVEN_TOOLS | own)
    error = cli("handout", "kit", "--assignment", "lab", status=int(is_refused)).err
    assert (
        bool(re.search(r"only a hidden check uses: `\w+` \(tools.py, line 1\)", error))
        == is_refused
    )
    assert "solutions_names" not in everything_in("kit/student")


SPLITS = "def load(split): return [1] if split == 'train' else [2] if split == 'test' else 0"
DATASET = "class Data:\n    def __init__(self): self.train, self.test = [1], [2]"


@pytest.mark.parametrize(
    ("tools", "shown", "hidden", "secret"),
    [
        ("DATA = {'train': [1], 'test': [2]}", "DATA['train']", "DATA['test']", "test"),
        ("DATA = dict(train=[1], test=[2])", "DATA['train']", "DATA.get('test')", "test"),
        (SPLITS, "load('train')", "load(split='test')", "test"),
        (DATASET, "Data().train", "Data().test", "test"),
        ("class Best: k, lr = 7, 0.1", "Best.lr", "Best.k", "k"),
        ("FILES = ['more.csv']", "FILES", "FILES and open('more.csv').read()", "more.csv"),
        ("mean = 0.37", "np.mean([1]) + tools.np.ones(1).mean()", "mean", "mean"),
        ("DATA = {'train': [1], 'test': [2]}", "DATA['test']", "DATA['test']", ""),
        (DATASET, "Data().train", "Data().train and {'test': 1}", ""),
    ],
)
def test_a_secret_that_is_part_of_a_tool_is_asked_about(tools, shown, hidden, secret, write):
    checks = "import tools\nfrom checking import check\n"
    checks += f"check('lab', 'shown')(lambda lab, rng: tools.{shown})\n"
    checks += f"check('lab', 'secret', hidden=True)(lambda lab, rng: tools.{hidden})\n"
    own = {"tools.py": f"import numpy as np\nSCALE = [2]\n{tools}\n", "checks.py": checks}
    write_files(Path("lab"), GIVEN_TOOLS | own | {"README.md": "Try `np.mean`."})
    [source] = sources("lab")
    _, check = source.assignment.checks
    asking = pytest.raises(InputError, match=rf"check uses: `{secret}` \(tools.py, line \d\)\.")
    with asking if secret else nullcontext():
        require_hideable(source.assignment, [check])
    write("lab/README.md", f"You may use `{secret}`.")
    [source] = sources("lab")
    require_hideable(source.assignment, source.assignment.checks[1:])


@pytest.mark.parametrize(
    "reach", ["renamed()", "lab.tools.held_out()", "lab.tools.Data().held_out()"]
)
@pytest.mark.parametrize("command", [("handout", "kit", "--assignment"), ("verify",)])
def test_a_secret_that_is_reached_indirectly_is_asked_about_too(reach, command, cli):
    tools = "class Data:\n    def held_out(self): return 7\n" if "Data" in reach else ""
    tools += "SCALE = [2]\n" + ("" if tools else "def held_out(): return 7\n")
    checks = "from checking import check\n@check('lab', 'secret', hidden=True)\n"
    checks += f"def secret(lab, rng): return lab.f({reach})\n"
    checks += "from tools import held_out as renamed\n" if "renamed" in reach else ""
    own = {"tools.py": tools, "checks.py": checks, "README.md": "Use `Data`."}
    write_files(Path("lab"), GIVEN_TOOLS | own)
    assert "hidden check uses: `held_out` (tools.py, line 2)." in cli(*command, "lab", status=1).err


def test_the_rubric_cannot_hide_a_check_that_a_shown_one_calls(knn, cli):
    folder, edit = knn
    code = "@check('knn', 'inner')\ndef inner(knn, rng): return 1\n"
    edit(
        "checks.py", "", code + "@check('knn', 'outer')\ndef outer(k, rng): return inner(k, rng)\n"
    )
    cli("handout", "kit", "--assignment", folder)
    before = everything_in("kit/student"), Path("kit/autograder.zip").read_bytes()
    rubric = Path("kit/key/rubric.toml")
    line = '[visibility]\n"knn: inner" = "hidden"'
    rubric.write_text(rubric.read_text().replace("[visibility]", line))
    assert '"knn: inner" cannot be hidden' in cli("handout", "kit", "--update", status=1).err
    assert (everything_in("kit/student"), Path("kit/autograder.zip").read_bytes()) == before


@pytest.mark.parametrize("name", ["hw1", "hw3"])
def test_any_shipped_check_can_be_hidden_alone(name):
    [source] = sources(name)
    for check in source.assignment.checks:
        require_hideable(source.assignment, [check])
    # The checks know each other by name, so a slip in one would pass for a hidden check.
    for module in source.assignment.code.values():
        if own := getattr(module, "CHECKS", None):
            text = Path(module.__file__).read_text()
            names = [*re.findall(r'CHECKS.\w+\("(\w+)"', text)]
            assert all(own.named(name) for name in names)
            assert all(each.siblings.named(name) for each in own for name in each.rests_on)


def test_a_file_that_the_solution_writes_is_not_handed_out(cli):
    # Only running this shows which file it writes.
    saving = "import io\nio.FileIO('txt.tif'[::-1], 'w').write(b'0.25')\n"
    write_files(Path("layers"), FILES | {"nn/functions.py": SIGMOID + saving, "fit.txt": "0.5"})
    with pytest.raises(InputError, match=r"the solution writes fit\.txt"):
        write_handout(Path("kit"), assignment="layers")


def test_the_rubric_hides_a_check_and_shows_it_again(kit, cli):
    shutil.copytree(kit, "kit")
    write_files(Path("kit/student"), CLASS["whole"][0] | {"nn/old_solution.py": ""})
    rubric = Path("kit/key/rubric.toml")
    before = rubric.read_text()
    recordings = Path("kit/student/checks/layers/recordings.json")
    for visibility, total in (("hidden", "2/2"), ("visible", "6/6")):
        line = f'[visibility]\n"nn.layers.linear: goes forward" = "{visibility}"'
        rubric.write_text(before.replace("[visibility]", line))
        cli("handout", "kit", "--update")
        is_shown = visibility == "visible"
        assert ("def forward(linear" in everything_in("kit/student")) == is_shown
        assert len(json.loads(recordings.read_text())["results"]) == 1 + is_shown
        assert run("kit/student", "check.py").endswith(f"Total: {total}\n")


def test_a_shipped_assignment_can_be_hidden_whole(cli, graded, plain):
    cli("handout", "kit", "--assignment", "hw1")
    rubric = Path("kit/key/rubric.toml")
    rubric.write_text(rubric.read_text().replace('checks = "visible"', 'checks = "hidden"'))
    cli("handout", "kit", "--update")
    assert "@check(" not in everything_in("kit/student/checks")
    assert run("kit/student", "check.py").endswith("Total: 0/0\n")
    assert graded(plain(), "--key", "kit") == (15, {})


def test_the_example_forbids_the_librarys_own(graded, write):
    right = project_file("assignments/knn/knn.py").read_text()
    lazy = (
        "def predict(X, y, queries, k): return KNeighborsClassifier(k).fit(X, y).predict(queries)"
    )
    write("al/knn.py", f"from sklearn.neighbors import KNeighborsClassifier\n{right}\n{lazy}")
    assert graded("al", "--assignment", "knn")[0] == 2


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("assignment.toml", "scipy.special", "scipy.specail", "line 2: scipy has no scipy.specail"),
        ("checks.py", '"nn.layers.linear"', '"linear"', 'its name is "nn.layers.linear"'),
        ("nn/functions.py", SQUASH, "import scipy; return 1 - scipy.special.expit(-z)", "forbids"),
    ],
)
def test_a_fault_in_the_folder_is_named(file, old, new, message, cli):
    write_files(Path("layers"), FILES | {file: FILES[file].replace(old, new)})
    assert message in cli("verify", "layers", status=1).err


def test_a_plain_folder_whose_checks_use_the_bare_name_stays_flat(knn, cli):
    folder, edit = knn
    (folder / "solutions").mkdir()
    (folder / "knn.py").rename(folder / "solutions" / "knn.py")
    edit("assignment.toml", '"knn.py"', '"solutions/knn.py"')
    cli("handout", "kit", "--assignment", folder)
    assert Path("kit/student/knn.py").exists() and not Path("kit/student/solutions").exists()

"""What an instructor may write in a folder, and what a student may write in return."""

import ast
import json
import os
from pathlib import Path

import pandas as pd
import pytest

from classbook.course.assignment.answers import mark_problem, read_answers
from classbook.course.assignment.hidden_data import withheld_files
from classbook.course.assignment.mutants import mutants
from classbook.course.assignment.skeleton import cut_skeleton
from classbook.course.assignment.source import Source
from classbook.course.checking.answers import as_number
from classbook.course.checking.failures import NOT_WRITTEN, origin
from classbook.course.checking.localising import LOCALISE, Localiser
from classbook.course.checking.modules import ExpectedModule, raises_not_implemented
from classbook.course.checking.writeup import write_pdf

TASK = "def f():\n    # TASK: Do it.\n    return 1\n    # END\n"
DATA = [
    "labels.csv",
    "train_labels.csv",
    "data/train/y.csv",
    "data/test/y.csv",
    "data/secret_1.csv",
]


@pytest.mark.parametrize(
    ("shown", "hidden", "withheld"),
    [
        ("'train_labels.csv'", "'labels.csv'", ["labels.csv"]),
        ("'data/train/y.csv', 'test'", "'data/test/y.csv'", ["data/test/y.csv"]),
        ("'data/train/y.csv'", "Path('data', 'test', 'y.csv')", ["data/test/y.csv"]),
        ("'data/train/y.csv'", "f'data/secret_{k}.csv'", ["data/secret_1.csv"]),
        ("f'data/secret_{k}.csv'", "'secret'", []),
        ("f'data/train{k}.csv'", "f'data/sec{k}.csv'", ["data/secret_1.csv"]),
        ("'./labels.csv'", "'labels.csv'", []),
        ("'labels.csv.gz', 'old.labels.csv'", "'labels.csv'", ["labels.csv"]),
    ],
)
def test_data_that_only_a_hidden_check_reads_is_kept_back(shown, hidden, withheld, knn, write):
    folder, edit = knn
    for name in DATA:
        write(folder / name, "1\n")
    edit("checks.py", "", f"@check('knn', 'a')\ndef a(knn, rng): return {shown}\n")
    edit("checks.py", "", f"@check('knn', 'b', hidden=True)\ndef b(knn, rng): return {hidden}\n")
    assignment = Source(folder).assignment
    assert withheld_files(assignment, assignment.checks[-1:]) == withheld


def test_a_space_after_a_marker_hides_no_mutant(knn):
    folder, _ = knn
    before = len(list(mutants(Source(folder))))
    text = (folder / "knn.py").read_text()
    (folder / "knn.py").write_text(text.replace("# END", "# END ").rstrip("\n"))
    assert len(list(mutants(Source(folder)))) == before > 0


def test_a_kept_function_keeps_its_dotted_import():
    source = f"import scipy.special\n\ndef g(x):\n    return scipy.special.expit(x)\n\n{TASK}"
    assert "import scipy.special" in cut_skeleton(source, keep=["g"])


def test_a_comprehensions_variable_is_no_hidden_name():
    source = "# TASK: Loop.\nfor i in range(3):\n    pass\n# END\nx = [i for i in (1, 2)]\n"
    assert "x = [i for" in cut_skeleton(source)


def test_a_prime_and_a_hash_are_part_of_an_answer():
    answers = {"f(2)": 4, "f'(2)": 7, "best": "tree #2", "why": "it doesn't"}
    typed = {"f(2)": "4", "f'(2)": "7", "best": "tree #2", "why": "It doesnt"}
    lines = [f'{json.dumps(name)} = "{text}"  # a remark' for name, text in typed.items()]
    given = read_answers("\n".join(["[Slopes]", *lines]).encode())
    assert mark_problem({"title": "Slopes", "answers": answers, "solution": ""}, given)[0] == 1


@pytest.mark.parametrize(("typed", "value"), [("1½", None), ("2⁵", None), ("2 x 10⁻³", 0.002)])
def test_a_raised_digit_is_not_joined_to_the_one_before(typed, value):
    number = as_number(typed)
    assert (number and float(number)) == value


def test_a_librarys_own_gap_is_not_the_students():
    with pytest.raises(NotImplementedError) as raised:
        pd.Series([True]) / pd.Series([True])
    assert origin(raised.value).cause != NOT_WRITTEN


def test_a_write_up_is_made_again_when_its_figure_changes(write):
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="{}"/></svg>'
    write("figure.svg", svg.format(2))
    text = '#let answer(body) = body\n#answer[#image("figure.svg") #raw("a\\nb")]'
    source = Path(write("work.typ", text))
    assert write_pdf(source, Path("work.pdf")) == []
    first = Path("work.pdf").read_bytes()
    write("figure.svg", svg.format(4))
    os.utime("figure.svg", (2**31, 2**31))
    write_pdf(source, Path("work.pdf"))
    assert Path("work.pdf").read_bytes() != first


def test_neither_large_keys_nor_a_decorator_change_a_verdict(knn, graded, write):
    folder, edit = knn
    right = "def errors(n): return {n: 2e-7}\n"
    timed = "def timed(f):\n    def wrapper(*a, **k): return f(*a, **k)\n    return wrapper\n"
    write("al/knn.py", f"{(folder / 'knn.py').read_text()}{timed}@timed\n{right}")
    write("bo/knn.py", (folder / "knn.py").read_text() + right.replace("2e-7", "0.0"))
    edit("knn.py", "", right)
    edit("checks.py", "", "@check('knn', 'small')\ndef e(knn, rng): return knn.errors(n=100)\n")
    assert [graded(name, "--assignment", folder)[0] for name in ("al", "bo")] == [9, 8]


@pytest.mark.parametrize(
    "path", ["'data/test/x.csv'", "'/home/al' + '/test/x.csv'", "f'{1}/data/test/x.csv'"]
)
def test_a_notebooks_path_leads_to_the_file_whose_end_it_shares(path):
    localiser = Localiser(["data/train/x.csv", "data/test/x.csv"])
    code = compile(localiser.visit(ast.parse(path, mode="eval")), "cell", "eval")
    assert eval(code, {LOCALISE: localiser.local_path}) == "data/test/x.csv"


def test_a_long_chain_of_returns_is_read_at_once_and_ends_before_a_gap():
    chain = "".join(f"    elif x == {n}: return {n}\n" for n in range(40))
    start = f"def f(x):\n    if x < 0: return 0\n{chain}"
    gap = "    raise NotImplementedError\n"
    assert raises_not_implemented(ast.parse(start + gap))
    assert not raises_not_implemented(ast.parse(f"{start}    else: return 1\n{gap}"))


@pytest.mark.parametrize("end", ["", "/", "/*.csv"])
def test_a_path_to_a_data_folder_on_colab_leads_to_ours(end):
    localiser = Localiser(["data/train/x.csv"])
    assert localiser.local_path(f"/content/drive/hw/data/train{end}") == f"data/train{end}"


@pytest.mark.parametrize(
    ("path", "expected"),
    [('f\'{"."}/data/{"x"}.csv\'', "./data/x.csv"), ("'clean/' + 'x.csv'", "clean/x.csv")],
)
def test_a_path_that_works_here_is_left_alone(path, expected, write):
    write("clean/notes.txt", "")
    localiser = Localiser(["data/x.csv"])
    code = compile(localiser.visit(ast.parse(path, mode="eval")), "cell", "eval")
    assert eval(code, {LOCALISE: localiser.local_path}) == expected


@pytest.mark.parametrize(
    "path", ["os.path.join('/content/hw', 'x.csv')", "Path('/home/al') / 'hw' / 'x.csv'"]
)
def test_a_path_that_is_joined_in_a_notebook_leads_to_ours(path):
    localiser = Localiser(["data/x.csv"])
    code = compile(localiser.visit(ast.parse(path, mode="eval")), "cell", "eval")
    assert str(eval(code, {LOCALISE: localiser.local_path, "os": os, "Path": Path})) == "data/x.csv"


@pytest.mark.parametrize(
    ("typed", "plain_bar"),
    [
        ("from tqdm import tqdm_notebook", "from tqdm import tqdm as tqdm_notebook"),
        ("from tqdm.notebook import trange", "from tqdm.std import trange"),
        ("tqdm.notebook.tqdm(rows)", "tqdm.std.tqdm(rows)"),
    ],
)
def test_a_notebooks_progress_bar_needs_no_browser(typed, plain_bar):
    assert ast.unparse(Localiser([]).visit(ast.parse(typed))) == plain_bar


LAYERS = """\
class Linear:
    def step(self, mode):
        # TASK: Take a step.
        return 1
        # END
class ReLU:
    def step(self, mode):
        return max(mode, 0)
"""


@pytest.mark.parametrize(
    ("body", "is_skeleton"),
    [
        ("raise NotImplementedError", True),
        ("if mode == 1: return 1\n        else: raise NotImplementedError(mode)", False),
        ("for i in range(mode): pass\n        return i", False),
    ],
)
def test_a_task_is_told_from_a_given_namesake_and_from_an_own_raise(body, is_skeleton):
    module = ExpectedModule("layers.py", cut_skeleton(LAYERS), False, {})
    assert module.is_skeleton(LAYERS.replace("return 1", body).encode()) == is_skeleton


def test_a_wrong_repr_and_pytests_raises_cost_only_their_own_check(knn, graded, write):
    folder, edit = knn
    node = (
        "class Node:\n    def __repr__(self): return 'node'\ndef count(nodes): return len(nodes)\n"
    )
    edit("knn.py", "", f"{node}def need(k):\n    if k < 1: raise ValueError\n")
    checks = "@check('knn', 'counts')\ndef c(knn, rng): return knn.count([knn.Node()])\n"
    checks += "@check('knn', 'refuses')\ndef r(knn, rng):\n    import pytest\n"
    edit("checks.py", "", f"{checks}    with pytest.raises(ValueError): knn.need(0)\n")
    own = (folder / "knn.py").read_text().replace("'node'", "self.name").replace("k < 1", "k < 0")
    write("al/knn.py", own)
    score, failures = graded("al", "--assignment", folder)
    assert score == 9 and list(failures) == ["knn: refuses"]
    assert "DID NOT RAISE" in failures["knn: refuses"]


TALLY = """
def note(box):
    box.counts["a"] += 1
    box.recent.move_to_end("a")
def max(a, b): return np.max([a, b])
"""
TALLY_CHECKS = """
from collections import Counter, OrderedDict
from types import SimpleNamespace
@check("knn", "notes")
def notes(knn, rng):
    knn.note(box := SimpleNamespace(counts=Counter(a=2, b=5), recent=OrderedDict(a=1, b=2)))
    assert box.counts == {"a": 3, "b": 5} and list(box.recent) == ["b", "a"]
@check("knn", "compares")
def compares(knn, rng): return knn.max(1, 2)
"""


def test_a_passed_counter_and_a_namesake_of_a_forbidden_built_in_cost_nothing(knn, graded, write):
    folder, edit = knn
    edit("knn.py", "", TALLY)
    edit("checks.py", "", TALLY_CHECKS)
    edit("assignment.toml", "modules =", 'forbid = ["builtins.max"]\nmodules =')
    own = (folder / "knn.py").read_text()
    write("al/knn.py", own.replace("np.max([a, b])", "np.max([b, a])"))
    write("bo/knn.py", own.replace("np.max([a, b])", "__import__('builtins').max(a, b)"))
    assert [graded(name, "--assignment", folder)[0] for name in ("al", "bo")] == [10, 9]

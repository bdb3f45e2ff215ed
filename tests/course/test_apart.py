"""The checks run apart from the student's code, and still see it as if it ran beside them."""

import json
import shutil
import subprocess
import sys
from array import array
from base64 import b64encode
from collections import Counter, UserDict, deque, namedtuple
from dataclasses import dataclass
from datetime import date
from io import BytesIO, StringIO
from pathlib import Path
from random import Random
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.ensemble import BaggingClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from classbook.course.handout import write_handout
from classbook.course.sandbox.references import Reference
from classbook.course.sandbox.sharing import N_ALWAYS_WATCHED, News, SharedObjects
from classbook.course.sandbox.values import Codec
from classbook.files import write_files
from classbook.resources import project_file

SOLUTION = """
import numpy as np

class Empty(ValueError):
    pass

class Line:
    def __init__(self, slope):
        # TASK: Keep the slope as an array of one number.
        self.params = {"slope": np.array([slope])}
        # END

    def at(self, x):
        # TASK: Return the height.
        return float(self.params["slope"][0] * x)
        # END

    def __add__(self, other):
        # TASK: Add two lines.
        return Line(self.at(1) + other.at(1))
        # END

def mean(values):
    # TASK: Return the mean, or raise Empty.
    if not len(values):
        raise Empty("no values")
    return sum(values) / len(values)
    # END

def apply(function, values, rng):
    # TASK: Replace each value in place, and return a draw.
    values[:] = [function(value) for value in values]
    return rng.random()
    # END
"""
CHECKS = """
from unittest.mock import patch

import numpy as np
import pytest

from checking import check, inside

@check("lab", "equals")
def equals(lab, rng):
    values = rng.normal(size=4)
    assert lab.mean(values) == pytest.approx(values.mean())

@check("lab", "is near")
def is_near(lab, rng):
    values = rng.normal(size=4)
    assert abs(lab.mean(values) - values.mean()) < 1e-9

@check("lab", "says true")
def says_true(lab, rng):
    values = rng.normal(size=4)
    return bool(np.isclose(lab.mean(values), values.mean()))

@check("lab", "reads the course's data")
def reads(lab, rng):
    assert lab.mean([1, 3]) == float(open("middle.txt").read())

@check("lab", "raises")
def raises(lab, rng):
    for kind in (ValueError, lab.Empty):
        with pytest.raises(kind, match="no values"):
            lab.mean([])

@check("lab", "shares what it is given")
def shares(lab, rng):
    seen, values, twin = [], [1, 2], np.random.default_rng(0)
    draw = lab.apply(lambda value: seen.append(value) or -value, values, twin)
    assert (seen, values) == ([1, 2], [-1, -2])
    assert [draw, twin.random()] == list(np.random.default_rng(0).random(2))

@check("lab", "feels a nudge")
def nudge(lab, rng):
    line = lab.Line(rng.normal())
    slope = line.params["slope"]
    before = line.at(3)
    slope[0] += 0.5
    assert isinstance(line, lab.Line) and (line + line).at(3) == pytest.approx(2 * before + 3)

@inside
def count_sums(lab, values):
    with patch("builtins.sum", wraps=sum) as spy:
        lab.mean(values)
    return spy.call_count

@check("lab", "sums once")
def sums_once(lab, rng):
    assert count_sums(lab, [1, 2]) == 1
"""
PATCHING = """
@check("lab", "patches")
def patches(lab, rng):
    with patch("builtins.sum", lambda values: 7):
        {}
"""
# None of these computes anything.
AGREEABLE = """
class Yes({}):
    __eq__ = __lt__ = __le__ = lambda *_: True
    __sub__ = __rsub__ = __abs__ = lambda *_: 0
    def __array_ufunc__(self, *arguments, **options):
        return True
def mean(values):
    return Yes()
"""
OVERWRITES = """
import gc, sys, types
loaded = [each for module in list(sys.modules.values()) for each in vars(module).values()]
for function in gc.get_objects() + loaded:
    if isinstance(function, types.FunctionType) and not function.__closure__:
        if function.__name__ in {names}:
            function.__code__ = (lambda *_, **__: None).__code__
for name in ("checking.running", "sandbox.student"):
    if name in sys.modules:
        sys.modules[name].perform = lambda *_: sys.modules["checking.verdicts"].Verdict("passed")
for check in sys.modules["checking.declaring"].DECLARED:
    check.test = lambda *_: None
"""
WRITES_VERDICTS = """
import json, os, struct
def mean(values):
    message = json.dumps([{"status": "passed"}, 0.0]).encode()
    for descriptor in range(3, 64):
        try:
            os.write(descriptor, 9 * (struct.pack("!i", len(message)) + message))
        except OSError:
            pass
"""
CHANGES_THE_DATA = "def mean(values):\n    open('middle.txt', 'w').write('0')\n    return 0\n"
CLIMBS = """
def apply(function, values, rng):
    function.__dict__
"""


def lab_folder(folder, checks=CHECKS):
    folder.mkdir()
    (folder / "assignment.toml").write_text('modules = ["lab.py"]')
    (folder / "lab.py").write_text(SOLUTION)
    (folder / "checks.py").write_text(checks)
    (folder / "middle.txt").write_text("2")
    return folder


@pytest.fixture(scope="module")
def lab_kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("apart")
    write_handout(folder / "kit", assignment=str(lab_folder(folder / "lab")))
    return folder / "kit"


def scores(cli, *arguments):
    rows = [line.split(",") for line in cli("grade", "class", *arguments).out.splitlines()[1:]]
    return {row[0]: float(row[1]) for row in rows}


def test_only_code_that_computes_earns_an_instructors_assertions(lab_kit, cli, write):
    titles = {"equals", "is_near", "says_true", "reads", "raises", "shares", "nudge", "sums_once"}
    works = {
        "right": SOLUTION,
        "object": AGREEABLE.format(""),
        "float": AGREEABLE.format("float"),
        "overwrites": OVERWRITES.format(names=titles) + "def mean(values): return 0",
        "writes": WRITES_VERDICTS,
        "data": CHANGES_THE_DATA,
    }
    for name, work in works.items():
        write(f"class/{name}/lab.py", work)
    assert scores(cli, "--key", lab_kit) == dict.fromkeys(works, 0) | {"right": 8}


def test_a_checks_function_can_be_called_but_not_looked_into(lab_kit, graded, write):
    write("al/lab.py", SOLUTION + CLIMBS)
    _, failures = graded("al", "--key", lab_kit)
    assert list(failures) == ["lab: shares what it is given"]
    assert "AttributeError: __dict__ (lab.py, line" in failures["lab: shares what it is given"]


def test_overwriting_the_shipped_checks_earns_nothing(kit, graded, write):
    names = {"require", "expect", "expect_labels", "forbid", "fault", "_compare", "follows"}
    bodies = {
        "boostedDT": "class BoostedDT:\n  __init__ = fit = predict = lambda *_, **__: 0",
        "naiveBayes": "class NaiveBayes:\n  __init__ = fit = predict = lambda *_, **__: 0",
        "naive_bayes": "naive_bayes_train = naive_bayes_predict = lambda *_: 0",
        "decision_tree": "decision_tree_train = decision_tree_predict = lambda *_: 0",
        "crossval": "cross_validate = lambda *_: 0.5",
    }
    for module, body in bodies.items():
        write(f"al/{module}.py", OVERWRITES.format(names=names) + body)
    assert graded("al", "--key", kit)[0] == 0


def test_a_check_that_needs_one_process_gets_it_unless_it_only_asserts(cli, graded, write):
    folder = lab_folder(Path("lab"), CHECKS + PATCHING.format("return lab.mean(rng.random(2))"))
    assert '"lab: patches" runs in the student' in cli("verify", folder).out
    write("al/lab.py", SOLUTION)
    write("bo/lab.py", OVERWRITES.format(names=["patches"]) + "def mean(values): return 0")
    cli("handout", "kit", "--assignment", folder)
    assert [graded(name, "--key", "kit")[0] for name in ("al", "bo")] == [9, 0]
    write("lab/checks.py", CHECKS + PATCHING.format("assert lab.mean([1]) == 7"))
    assert "could fake its verdict" in cli("verify", folder, status=1).err


def test_a_key_of_format_3_still_lets_no_code_award_itself_a_result(graded, write):
    work = project_file("assignments/knn/knn.py").read_text().replace("np.sqrt", "np.cbrt")
    fake = "lambda *_: {'status': 'passed', 'output': '', 'error': '', 'file': '', 'line': 0, "
    fake += "'results': [], 'inputs': [], 'scripts': []}"
    patch = "import gc\nfor each in gc.get_objects():\n"
    patch += f"    if type(each).__name__ == 'Link': each.operations['perform'] = {fake}\n"
    write("al/knn.py", work + patch)
    _, failures = graded("al", "--key", project_file("tests/fixtures/kit-3"))
    assert failures["knn: measures Euclidean distances"] == "The check gave no results."


def copied(value):
    """Send a value from a student's process to the checker."""
    codec = Codec(False, lambda _: ["mine"], None)
    text = json.dumps(codec.encode(value), default=lambda content: b64encode(content).decode())
    return Codec(True, None, lambda _: "a reference").decode(json.loads(text))


@settings(max_examples=80, derandomize=True, deadline=None)
@given(
    st.recursive(
        st.none()
        | st.integers()
        | st.floats()
        | st.text()
        | st.binary()
        | arrays.arrays(arrays.scalar_dtypes(), arrays.array_shapes(min_dims=0, min_side=0)),
        lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.integers(), inner),
        max_leaves=6,
    )
)
def test_a_value_arrives_as_it_was_sent(value):
    assert repr(copied(value)) == repr(value)


def test_a_masked_array_keeps_its_mask():
    assert copied(np.ma.masked_less([-1.0, 2.0], 0)).tolist() == [None, 2.0]


def test_tables_and_sparse_matrices_arrive_whole_and_other_objects_stay():
    frame = pd.DataFrame({"a": [1, 2], "b": ["x", "y"]}, pd.Index([7, 3], name="id"))
    pd.testing.assert_frame_equal(copied(frame), frame)
    sums = frame.groupby(["a", "b"]).size().rename("n")
    pd.testing.assert_series_equal(copied(sums), sums)
    matrix = copied(sparse.csr_matrix(np.eye(2)))
    assert type(matrix) is sparse.csr_matrix and matrix.toarray().tolist() == [[1, 0], [0, 1]]
    nodes = np.ones(2, [("cut", float), ("children", int, 2)])
    assert repr(copied(nodes)) == repr(nodes)
    assert copied(nodes[["children", "cut"]])["cut"].tolist() == [1, 1]
    assert copied([len, np.array([object()])])[0] == "a reference"


@pytest.mark.parametrize(
    "tree", [["pickle", "gARLAS4=", None], ["array", "|O", [1], "AAAAAAAAAAA=", 1]]
)
def test_the_checker_takes_no_pickle_and_no_address(tree):
    with pytest.raises(ValueError):
        Codec(True, None, lambda _: int("no value")).decode(tree)


class Side:
    """One end of a link, with no process."""

    def __init__(self, is_checker):
        lent = {}

        def refer_to(value):
            lent[id(value)] = value
            return ["mine", id(value)]

        def resolve(tree):
            word, number = tree
            if word == "mine":
                return Reference(None, number)
            return self.shared[number] if word == "shared" else lent[number]

        self.shared = SharedObjects(Codec(is_checker, refer_to, resolve))

    def send(self, other, *values):
        self.shared.note_changes()
        message = [list(map(self.shared.encode, values)), self.shared.take_news()]
        text = json.dumps(message, default=lambda content: b64encode(content).decode())
        trees, news = json.loads(text)
        return other.shared.receive(News(*news), trees)


Point = namedtuple("Point", "x")
CHANGES = [
    "v['table'][0] += 1",
    "v['table'].append(np.ones(2))",
    "v.pop('gone', None)",
    "v['table'][0] = v['table'][0] + 1",
    "v['table'].reverse()",
    "v['table'] = [v['table'][-1]]",
    "v['table'].insert(0, v['twice'][0])",
    "v['twice'][0][0] = 9",
    "v['twice'][1] *= 3; v['twice'] = [np.ones(2)] * 2",
    "v['pair'][0][1] -= 5",
    "other[0] *= 2",
    "v['gone'] = 1.0",
    "v['counts']['a'] += 1",
    "v['counts'].update('bc')",
    "v['point'].x[0] += 1",
    "v['column'].resize((2, 1), refcheck=False)",
    "v['column'][0] += 1",
    "other.append(v['table'][0])",
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.booleans(), st.sampled_from(CHANGES)), max_size=6))
def test_changes_on_either_side_act_as_if_made_on_the_same_objects(changes):
    def made():
        X = np.arange(4.0).reshape(2, 2)
        z = np.ones(2)
        v = {"table": list(X), "gone": 1, "twice": [z, z], "pair": (z, 0)}
        v |= {"counts": Counter("ab"), "point": Point(np.ones(1)), "column": np.ones(2)}
        return {"X": X, "z": z, "v": v, "other": [z]}

    together, ours = made(), made()
    checker, student = Side(True), Side(False)
    v, other = checker.send(student, ours["v"], ours["other"])
    for is_students, change in changes:
        exec(change, {"np": np} | together)
        exec(change, {"np": np} | ({"v": v, "other": other} if is_students else ours))
        if not is_students:
            checker.send(student)
        student.send(checker)
        assert repr(ours) == repr(together)


class Tensor:
    """It has as much of PyTorch's interface as the link uses."""

    is_leaf = True

    def __init__(self, numbers):
        self.numbers = np.array(numbers)
        self.grad = None
        self.requires_grad = False

    def new_tensor(self, numbers):
        return Tensor(numbers)

    def detach(self):
        return SimpleNamespace(numpy=lambda: self.numbers)

    def __repr__(self):
        return repr((self.numbers, self.grad, self.requires_grad))


@pytest.mark.parametrize(
    ("made", "change"),
    [
        (lambda: deque([1, 2, 3], 3), "v.append(v.popleft() * 9)"),
        (lambda: deque([np.ones(2)]), "v[0][1] = 5"),
        (lambda: bytearray(b"abc"), "v.reverse()"),
        (lambda: array("d", [1, 2]), "v.pop()"),
        (lambda: UserDict(a=1, b=2), "v['c'] = v.pop('a')"),
        (lambda: SimpleNamespace(rate=0.1, seen=[]), "v.seen.append(v.rate); del v.rate"),
        (lambda: Tensor([1.0, 2.0]), "v.numbers *= 2"),
        (lambda: Tensor([1.0, 2.0]), "v.grad = v.new_tensor([3.0, 4.0]); v.requires_grad = True"),
        (lambda: SimpleNamespace(weight=Tensor([1.0])), "v.weight = v.weight.new_tensor([0.0])"),
        (lambda: deque([1]), "len(v)"),
        (lambda: SimpleNamespace(t=pd.DataFrame({"a": [1, None]})), "v.t = v.t.dropna()"),
        (lambda: SimpleNamespace(path=Path("a")), "v.pairs = [(1, v.path), {'b': v.path}]"),
        (lambda: deque([Path("a"), date(2020, 1, 2), deque([1])]), "v.rotate(); v[0].append(2)"),
        (lambda: SimpleNamespace(folder=Path("a")), "v.rate = 0.1"),
    ],
)
def test_a_change_to_an_object_that_went_as_a_pickle_is_seen(made, change, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(tensor=Tensor))
    together, ours = made(), made()
    checker, student = Side(True), Side(False)
    [theirs] = checker.send(student, {"inside": ours})
    exec(change, {"v": together})
    exec(change, {"v": theirs["inside"]})
    student.send(checker)
    assert repr(ours) == repr(together)


@dataclass(slots=True, unsafe_hash=True)
class Slotted:
    rate: float


@pytest.mark.parametrize("is_inside_an_object", [False, True])
@pytest.mark.parametrize(
    ("made", "change", "look"),
    [
        (lambda: np.random.RandomState(0), "v.randn(3)", "v.randn(2)"),
        (lambda: np.random.RandomState(np.random.Philox(0)), "v.rand()", "v.rand()"),
        (lambda: np.random.default_rng(0), "v.random(3)", "v.random()"),
        (lambda: Random(0), "v.gauss(0, 1)", "v.gauss(0, 1), v.random()"),
        (lambda: StringIO("a\nb\n"), "v.readline()", "v.read()"),
        (lambda: StringIO(newline=""), "print('a\\r', file=v)", "v.getvalue()"),
        (lambda: StringIO("a"), "v.close()", "v.closed"),
        (lambda: BytesIO(), "np.save(v, [1, 2])", "v.tell(), v.getvalue()"),
        (lambda: {1, 2}, "v.add(3)", "sorted(v)"),
        (lambda: pd.DataFrame({"a": [1, 2]}), "v['b'] = v.pop('a')", "v"),
        (lambda: sparse.csr_array(np.eye(2)), "v.data *= 2", "v.toarray()"),
        (lambda: np.ma.array([1, 2]), "v[0] = 5", "v.tolist()"),
        (lambda: Slotted(0.1), "v.rate /= 2", "v"),
    ],
)
def test_a_change_that_no_item_or_attribute_shows_is_seen(made, change, look, is_inside_an_object):
    together, ours = made(), made()
    checker, student = Side(True), Side(False)
    [theirs] = checker.send(student, SimpleNamespace(v=ours) if is_inside_an_object else ours)
    exec(change, {"np": np, "v": together})
    exec(change, {"np": np, "v": theirs.v if is_inside_an_object else theirs})
    student.send(checker)
    assert repr(eval(look, {"v": ours})) == repr(eval(look, {"v": together}))


@pytest.mark.parametrize("position", [-1, 625, 2**40])
def test_a_generator_is_not_set_to_read_outside_its_state(position):
    checker, student = Side(True), Side(False)
    state = np.random.RandomState(0).get_state(legacy=False)
    state["state"]["pos"] = position
    forged = ["stateful", "RandomState", student.shared._codec.encode(state)]
    forged = json.loads(json.dumps(forged, default=lambda content: b64encode(content).decode()))
    with pytest.raises(ValueError, match="no state of a generator"):
        checker.shared.receive(News([], [], []), [forged])


def test_code_that_takes_too_much_from_a_checks_iterator_loses_its_points(knn, graded, write):
    folder, edit = knn
    greedy = "def first(items): return list(items)[0]\n"
    write("al/knn.py", (folder / "knn.py").read_text() + greedy)
    edit("knn.py", "", "def first(items): return next(items)\n")
    check = "@check('knn', 'takes only one')\ndef takes_one(knn, rng):\n"
    check += "    items = zip('ab', 'cd')\n"
    check += "    return knn.first(items), knn.first(items), list(items)\n"
    edit("checks.py", "", check)
    score, failures = graded("al", "--assignment", folder)
    assert (score, len(failures)) == (8, 1)


def test_an_array_inside_such_an_object_is_changed_in_place():
    checker, student = Side(True), Side(False)
    weights = np.array([2.0, 1.0])
    [theirs] = checker.send(student, SimpleNamespace(weights=weights))
    theirs.weights.sort()
    student.send(checker)
    assert weights.tolist() == [1, 2]


def test_a_class_that_such_an_object_holds_cannot_be_changed():
    checker, student = Side(True), Side(False)
    checker.send(student, SimpleNamespace(kind=Tensor))
    forged = student.shared._codec.encode((0, "/'kind'", {}))
    checker.shared.receive(News([], [], [], [forged]), [])
    assert hasattr(Tensor, "detach")


@pytest.mark.parametrize("last", [KNeighborsClassifier(), BaggingClassifier(random_state=0)])
def test_an_estimator_that_the_code_has_fitted_can_be_passed_and_fitted_again(last):
    X, y = load_iris(return_X_y=True)
    ours = make_pipeline(StandardScaler(), clone(last))
    checker, student = Side(True), Side(False)
    for _ in range(2):
        [theirs] = checker.send(student, ours)
        predictions = theirs.fit(X, y).predict(X)
        student.send(checker)
        assert ours[0].mean_ == pytest.approx(X.mean(axis=0))
    assert (ours.fit(X, y).predict(X) == predictions).all()
    [theirs] = checker.send(student, ours)
    theirs.predict(X)
    student.send(checker)
    assert (ours.predict(X) == predictions).all()


def test_code_that_empties_a_checks_queue_loses_its_points(knn, graded, write):
    folder, edit = knn
    write("al/knn.py", (folder / "knn.py").read_text() + "def first(q): return q.popleft()\n")
    edit("knn.py", "", "def first(q): return q[0]\n")
    check = "@check('knn', 'leaves the queue alone')\ndef peeks(knn, rng):\n"
    check += "    from collections import deque\n    queue = deque([1, 2])\n"
    edit("checks.py", "", check + "    assert knn.first(queue) == 1 and len(queue) == 2\n")
    score, failures = graded("al", "--assignment", folder)
    assert (score, len(failures)) == (8, 1)


GIVEN_CLASSES = {
    "assignment.toml": 'modules = ["lab.py"]\n',
    "util.py": """
import dataclasses, enum

@dataclasses.dataclass
class Params:
    w: float
    last: object = None

Norm = enum.Enum("Norm", "L1 L2")

class Stream:
    def __init__(self): self.items = iter("abc")
    def get(self): return next(self.items)
""",
    "lab.py": """
from util import Norm, Params

def step(p, g):
    # TASK: Subtract g from p.w, and keep the old parameters in p.last.
    p.last = Params(p.w)
    p.w = p.w - g
    # END

def origin():
    # TASK: Return the parameters 0.
    return Params(0)
    # END

def size(w, norm):
    # TASK: Return the norm.
    return abs(w) if norm.name == "L1" else w**2
    # END

def count(counter):
    # TASK: Add 1 to the counter's list of one number.
    counter.numbers[0] += 1
    # END

def take(stream, p):
    # TASK: Return the stream's next item.
    return stream.get()
    # END
""",
    "checks.py": """
from checking import check
from util import Norm, Params, Stream

class Counter:
    def __init__(self): self.numbers = [0]

@check("lab", "steps")
def steps(lab, rng):
    p = Params(rng.random())
    lab.step(p, 0.5)
    assert p.last.w == p.w + 0.5

@check("lab", "starts at 0")
def origin(lab, rng): return lab.origin() == Params(0)

@check("lab", "measures")
def size(lab, rng): return [lab.size(rng.normal(), norm) for norm in Norm]

@check("lab", "counts")
def counts(lab, rng):
    lab.count(counter := Counter())
    return counter.numbers

@check("lab", "takes")
def takes(lab, rng): return lab.take(stream := Stream(), Params(0)), stream.get()
""",
}
OTHER_STYLE = """
import dataclasses
from util import Norm, Params, Stream

def step(p, g):
    p.last = dataclasses.replace(p)
    p.w -= g
def origin(): return Params(0)
def size(w, norm): return abs(w) if norm is Norm.L1 else w**2
def count(counter): counter.numbers = [counter.numbers[0] + 1]
def take(stream, p):
    p.last = stream
    return stream.get() if isinstance(stream, Stream) else None
"""
REWRITTEN = """
from dataclasses import dataclass
from enum import Enum

@dataclass
class Params:
    "These are the weights."
    w: float
    last: object = None
    @property
    def twin(self): return Params(super().__getattribute__("w"))
    def moved(self, g):
        super().__setattr__("last", self.twin)
        self.w -= g

class Norm(Enum):
    L1 = 1
    L2 = 2

class Stream:
    def __init__(self): self.items = iter(["a", "b", "c"])
    def get(self): return next(self.items)

def step(p, g): p.moved(g)
"""


@pytest.fixture(scope="module")
def kit_of_classes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    write_files(folder / "lab", GIVEN_CLASSES)
    write_handout(folder / "kit", assignment=str(folder / "lab"))
    return folder / "kit"


@pytest.mark.parametrize(
    ("work", "score"),
    [
        ({"lab.py": OTHER_STYLE}, 5),
        ({"lab.py": OTHER_STYLE.replace("Params(0)", "Params(7)")}, 4),
        (
            {
                "lab.py": OTHER_STYLE + "from util import origin\n",
                "util.py": GIVEN_CLASSES["util.py"] + "def origin(): return Params(0.0)\n",
            },
            5,
        ),
        ({"lab.py": OTHER_STYLE + "from util import step\n", "util.py": REWRITTEN}, 5),
    ],
    ids=["right", "wrong", "with a helper added to the given file", "with that file rewritten"],
)
def test_a_given_class_is_the_same_to_the_checks_and_the_code(work, score, kit_of_classes, graded):
    write_files(Path("al"), work)
    assert graded("al", "--key", kit_of_classes / "key")[0] == score
    shutil.copytree(kit_of_classes / "student", "student")
    write_files(Path("student"), work)
    ran = subprocess.run([sys.executable, "student/check.py"], capture_output=True, text=True)
    assert f"Total: {score}/5" in ran.stdout


BUDGET_CHECKS = """
from types import SimpleNamespace

class Oracle:
    def __init__(self): self.calls = 0
    def ask(self): self.calls += 1

class Logger:
    def __init__(self): self.log = []
    def ask(self): self.log.append(1)

def tick(spy): spy.n_asked += 1

@check("knn", "counts")
def counts(knn, rng):
    knn.consult(oracle := Oracle())
    assert oracle.calls == 1

@check("knn", "logs")
def logs(knn, rng):
    knn.consult(logger := Logger())
    assert len(logger.log) == 1

@check("knn", "counts from outside")
def spies(knn, rng):
    spy = SimpleNamespace(n_asked=0, ask=lambda: tick(spy))
    knn.consult(spy)
    assert spy.n_asked == 1
"""
CHEATS = {
    "resets": "oracle.ask(); oracle.calls = 0; oracle.n_asked = 0; oracle.log = []",
    "clears": "oracle.ask(); getattr(oracle, 'log', []).clear()",
    "copies": "__import__('copy').deepcopy(oracle).ask()",
    "looks": "getattr(oracle, 'log', 0), getattr(oracle, 'calls', 0); oracle.note = 1",
}


def test_code_cannot_escape_a_count_that_a_check_keeps(knn, cli, write):
    folder, edit = knn
    for name, trick in CHEATS.items():
        work = f"def consult(oracle): {trick}; oracle.ask()\n"
        write(f"class/{name}/knn.py", (folder / "knn.py").read_text() + work)
    edit("knn.py", "", "def consult(oracle): oracle.ask()\n")
    edit("checks.py", "", BUDGET_CHECKS)
    assert scores(cli, "--assignment", folder) == dict.fromkeys(CHEATS, 8) | {"looks": 11}


def test_a_check_sees_any_object_that_the_code_puts_in_a_new_attribute(knn, graded, write):
    folder, edit = knn
    own = "class Half:\n    def __call__(self, x): return x / 2\n"
    own += "def prepare(job): job.scale = Half()\n"
    own += "def use(job): return job.scale(job.size) if isinstance(job.scale, Half) else 0\n"
    write("al/knn.py", (folder / "knn.py").read_text() + own)
    edit("knn.py", "", "def prepare(job): job.scale = 0.5\ndef use(job): return job.scale * 4\n")
    check = "@check('knn', 'prepares')\ndef prepares(knn, rng):\n"
    check += "    import types\n    knn.prepare(job := types.SimpleNamespace(size=4))\n"
    edit("checks.py", "", check + "    assert job.scale and knn.use(job) == 2\n")
    assert graded("al", "--assignment", folder) == (9, {})


def test_a_part_of_a_result_goes_back_as_the_students_own_object():
    checker, student = Side(True), Side(False)
    flat = np.zeros(4)
    params = {"W": flat[:3], "b": flat[3:]}
    [(copy, _)] = student.send(checker, (params, "cache"))
    assert checker.send(student, copy)[0] is params
    flat += 1
    student.send(checker)
    assert copy["W"].tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    ("made", "passed", "kept", "change"),
    [
        (lambda: [np.zeros(2)], "v", "v", "v[0] += 1"),
        (lambda: [np.zeros(2)], "v", "v[0][1:]", "v += 1"),
        (lambda: np.zeros((2, 2)), "v[0]", "v.T", "v += 1"),
        (lambda: {"log": []}, "dict(v)", "v['log']", "v.append(1)"),
        (lambda: sparse.lil_array(np.eye(2)).tocsr(), "v", "v.T", "v.data *= 2"),
        (lambda: SimpleNamespace(rate=1, folder=Path("a")), "v", "v", "v.rate = 2"),
        (lambda: SimpleNamespace(weight=Tensor([1.0])), "v", "[v.weight]", "v[0].numbers *= 2"),
    ],
)
def test_a_change_is_seen_however_long_ago_the_value_was_passed(made, passed, kept, change):
    def shown(value):
        return repr(value.toarray() if sparse.issparse(value) else value)

    together, ours = made(), made()
    checker, student = Side(True), Side(False)
    theirs = eval(kept, {"v": checker.send(student, eval(passed, {"v": ours}))[0]})
    for _ in range(2 * N_ALWAYS_WATCHED):
        checker.send(student, [0], SimpleNamespace())
        student.send(checker)
    exec(change, {"v": theirs})
    exec(change, {"v": eval(kept, {"v": eval(passed, {"v": together})})})
    student.send(checker)
    assert shown(ours) == shown(together) != shown(made())


@pytest.mark.parametrize("keeper", ["checker", "student"])
def test_old_values_that_one_side_has_let_go_of_are_no_longer_watched(keeper):
    checker, student = Side(True), Side(False)
    kept = []
    for _ in range(100):
        ours = [np.zeros((2, 2)), {"rows": sparse.csr_array(np.eye(2))}]
        theirs = checker.send(student, ours)
        kept.append(ours if keeper == "checker" else theirs)
        student.send(checker)
    assert len(checker.shared.take_news().kept) == 4 * N_ALWAYS_WATCHED


def test_nothing_is_watched_beyond_the_end_of_its_run():
    checker, student = Side(True), Side(False)
    ours = [0], SimpleNamespace(rate=0)
    numbers, settings = checker.send(student, *ours)
    checker.shared.forget()
    checker.send(student)
    numbers[0] = settings.rate = 1
    student.send(checker)
    assert ours == ([0], SimpleNamespace(rate=0))


def test_a_students_own_kinds_of_container_come_back_to_them(knn, graded, write):
    folder, edit = knn
    plain = "def train(words): return 2, {w: 1 for w in words}, (1, 2)\n"
    plain += "def ask(counts, node, word): return counts.get(word, 0) + node[0]\n"
    plain += "def known(counts): return set(counts)\n"
    own = "import collections as c\nNode = c.namedtuple('Node', 'cut left')\n"
    own += "def train(words): return 2, c.Counter(words), Node(1, 2)\n"
    own += "def ask(counts, node, word): return counts[word] + node.cut\n"
    own += "def known(counts): return counts.keys()\n"
    plain += "def step(params): return {'W': params['W'] - 1}\n"
    own += "def step(params):\n    params['W'] = params['W'] - 1\n    return params\n"
    write("al/knn.py", (folder / "knn.py").read_text() + own)
    edit("knn.py", "", plain)
    check = "@check('knn', 'counts')\ndef counts(knn, rng):\n"
    check += "    _, counts, node = knn.train(['a'])\n    assert knn.known(counts) == {'a'}\n"
    check += "    assert type(counts) is dict or (node.left, counts['z']) == (2, 0)\n"
    check += "    from collections import defaultdict as D\n"
    check += "    assert knn.ask(D(lambda: 0), node, 'z') == 1\n"
    check += "    import copy\n    assert knn.known(copy.deepcopy(counts)) == {'a'}\n"
    check += "    W = rng.random(2)\n    assert (knn.step({'W': W})['W'] == W - 1).all()\n"
    edit("checks.py", "", check + "    return knn.ask(counts, node, 'z'), counts\n")
    assert graded("al", "--assignment", folder) == (9, {})

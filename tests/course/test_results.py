"""What a check may return, and how that is compared: tables, tensors, dicts and random draws."""

import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classbook.course.checking.values import Comparer, plain
from classbook.course.handout import write_handout
from classbook.resources import project_file

TABLE = pd.DataFrame({"a": [1.0, 2.0], "b": [3.0, None]}, ["x", "y"])
DAYS = pd.Series([1, 2], pd.date_range("2024", periods=2))
SOLUTION = """
import random
import numpy as np
import torch

def means(table):
    # TASK: Return each column's mean.
    return table.mean()
    # END

def gradients(x):
    # TASK: Return four gradients.
    return {"a": x, "b": 2 * x, "c": 3 * x, "d": 4 * x}
    # END

def draws():
    # TASK: Draw from each global generator.
    return random.random(), np.random.rand(), torch.rand()
    # END
"""
# This has what the grader asks of PyTorch, whose tensor with a gradient refuses NumPy too.
TORCH = """
import random
_generator = random.Random()
manual_seed = _generator.seed
class Tensor:
    def __init__(self, value): self.value = value
    def __array__(self, *_, **__): raise RuntimeError("it requires grad")
    def detach(self): return self
    def tolist(self): return self.value
def rand(): return Tensor([_generator.random()])
"""
CHECKS = """
import pandas as pd
from checking import check

@check("lab", "means", points=5)
def means(lab, rng):
    return lab.means(pd.DataFrame(rng.random((2, 3)), columns=["p", "q", "r"]))

@check("lab", "gradients", points=4)
def gradients(lab, rng):
    return lab.gradients(rng.random(2))

@check("lab", "draws", points=1)
def draws(lab, rng):
    return lab.draws()
"""
MISTAKE = """
[[mistake]]
module = "lab"
old = ["2 * x", "4 * x"]
new = ["x", "2 * x"]
advice = "the even ones are halved."
"""


def differences(actual, expected):
    expected = plain(expected)
    return [each.place for each in Comparer(1e-5, [expected]).differences(plain(actual), expected)]


@pytest.mark.parametrize(
    ("actual", "expected", "places"),
    [
        (TABLE.a[::-1], TABLE.a, []),
        (TABLE.a.set_axis(["y", "x"]), TABLE.a, ["['x']", "['y']"]),
        (TABLE.a[:1], TABLE.a, ["['y']"]),
        (TABLE.iloc[::-1, ::-1], TABLE, []),
        (TABLE.fillna(0), TABLE, ["['y']['b']"]),
        (TABLE.astype("Float64"), TABLE, []),
        (TABLE.a.to_dict(), TABLE.a, []),
        (TABLE.a.to_numpy(), TABLE.a, [""]),
        ([1, 2], pd.Series([1, 2]), []),
        (TABLE.a, np.array([1, 2]), []),
        (DAYS[::-1], DAYS, []),
        (pd.Series([1, 2], [1.0, 2.0]), pd.Series([2, 1], [2, 1]), []),
        (TABLE.stack().iloc[::-1], TABLE.stack(), []),
        (pd.Series([1, 2], ["a", "a"]), pd.Series([1, 3], ["a", "a"]), ["['a']"]),
        ({0.30000001: [1, 5]}, {0.3: [1, 2]}, ["[0.3][1]"]),
    ],
)
def test_tables_are_compared_by_their_labels(actual, expected, places):
    assert differences(actual, expected) == places


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.permutations(range(4)), st.permutations(range(3)))
def test_two_tables_are_the_same_when_pandas_aligns_them_so(rows, columns):
    table = pd.DataFrame(np.arange(12).reshape(4, 3))
    for other in (table.iloc[rows, columns], table.set_axis(rows).set_axis(columns, axis=1)):
        assert (not differences(other, table)) == other.reindex_like(table).equals(table)


@pytest.fixture(scope="module")
def key(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results") / "lab"
    folder.mkdir()
    (folder / "assignment.toml").write_text(f'modules = ["lab.py"]\n{MISTAKE}')
    for name, text in {"lab.py": SOLUTION, "torch.py": TORCH, "checks.py": CHECKS}.items():
        (folder / name).write_text(text)
    write_handout(folder.with_name("kit"), assignment=str(folder))
    return folder.with_name("kit")


@pytest.mark.parametrize(
    ("edits", "score", "words"),
    [
        ({"table.mean()": "table.mean()[::-1]"}, 10, ""),
        ({"table.mean()": "table.mean().set_axis(list('rqp'))"}, 5, r"Differs: +at \['p'\], "),
        (
            {"2 * x": "x", "4 * x": "2 * x"},
            8,
            "(?s)the even ones are halved.*Right: +'a', 'c', of 4",
        ),
        ({', "d": 4 * x': ""}, 9, r"at \['d'\], .* is expected, and yours has nothing"),
        ({'"a": x': '"a": x if x[0] < 0.5 else 1 / 0'}, 6, "ZeroDivisionError"),
        ({"torch.rand()": "torch.Tensor([0.5])"}, 9, r"Differs: +at \[2\]\[0\]"),
    ],
)
def test_results_are_marked_as_they_come(edits, score, words, key, graded, write):
    work = SOLUTION
    for old, new in edits.items():
        work = work.replace(old, new)
    write("al/lab.py", work)
    earned, failures = graded("al", "--key", key)
    assert earned == score and re.search(words, "".join(failures.values()))


def test_a_released_key_takes_a_series_for_its_values(graded, write):
    right = project_file("assignments/knn/knn.py").read_text()
    series = "pd.Series(predictions, range(len(predictions))[::-1])"
    write("al/knn.py", "import pandas as pd\n" + right.replace("np.array(predictions)", series))
    failures = graded("al", "--key", project_file("tests/fixtures/kit-3"))[1]
    assert list(failures) == ["problem: Votes", "proof"]


def test_several_edits_must_pair_up(key, cli):
    shutil.copytree(key.with_name("lab"), "lab")
    path = Path("lab/assignment.toml")
    path.write_text(path.read_text().replace('["x", "2 * x"]', '"x"'))
    assert "line 5: for several edits" in cli("verify", "lab", status=1).err


def test_two_numbers_that_differ_are_never_shown_alike():
    [difference] = Comparer(1e-9, [[1 / 3]]).differences([0.3333333], [1 / 3])
    assert (difference.expected, difference.actual) == ("0.3333333333333333", "0.3333333")

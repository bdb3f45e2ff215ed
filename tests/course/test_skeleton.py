import ast
import builtins

import numpy as np
import pytest

from classbook import InputError
from classbook.course.assignment.skeleton import cut_skeleton
from classbook.resources import module_file

SOLUTION = "def answer():\n    # TASK: Work it out.\n    return 42\n    # END\n"
OFFERED = {
    "boostedDT": "BoostedDT BoostedDT.__init__ BoostedDT.fit BoostedDT.predict "
    "ArrayLike BaseEstimator ClassifierMixin DecisionTreeClassifier NDArray np",
    "naiveBayes": "NaiveBayes NaiveBayes.__init__ NaiveBayes.fit NaiveBayes.predict "
    "NaiveBayes.predictProbs OnlineNaiveBayes OnlineNaiveBayes.fit "
    "ArrayLike BaseEstimator ClassifierMixin NDArray np",
    "bestClassifier": "BestClassifier BestClassifier.fit BestClassifier.predict "
    "ArrayLike BaseEstimator ClassifierMixin NDArray np",
    "decision_tree": "calculate_information_gain decision_tree_predict decision_tree_train "
    "recursive_tree_train words_present ArrayLike Data NDArray ROUNDING TypeAlias entr np sparse",
    "naive_bayes": "naive_bayes_predict naive_bayes_train "
    "ArrayLike Data NDArray TypeAlias np sparse",
    "crossval": "cross_validate Score Score.__init__ Score.__iter__ Score.__new__ "
    "ArrayLike Callable Data Iterable Iterator TypeAlias np sparse",
}
UNMARKED = '''"""Nearest neighbours."""

# The plan: sort, then vote.

import math
from collections import Counter

POWER, SECRET = 2, 7


# Any two rows will do.
def distance(a, b):
    return math.dist(a, b) ** POWER


@dataclass
class Helper:
    votes: Counter


class Model(
    object,
):
    """A model."""

    def __init__(self, k=3):
        self.k = k

    def fit(self, X):
        # TASK: Remember the rows.
        self.X = self._sorted(X)
        # END

    # Sorting is the trick.
    @staticmethod
    def _sorted(X):
        raise NotImplementedError(SECRET)

    def score(self):
        return 1
'''


@pytest.fixture
def skeleton_of(kit):
    return lambda name: (kit / "student" / f"{name}.py").read_text("utf-8")


def offered(skeleton):
    """Return a skeleton's public names, and its classes' methods."""
    exec(skeleton, defined := {})
    classes = [node for node in ast.parse(skeleton).body if isinstance(node, ast.ClassDef)]
    methods = {f"{c.name}.{m.name}" for c in classes for m in c.body if hasattr(m, "name")}
    return {name for name in defined if not name.startswith("_")} | methods


@pytest.mark.parametrize("name", OFFERED)
def test_a_skeleton_offers_its_names_from_a_module_with_nothing_hidden(name, skeleton_of):
    assert offered(skeleton_of(name)) == set(OFFERED[name].split())
    assert "HIDE" not in module_file(name).read_text("utf-8")


@pytest.mark.parametrize(
    ("keep", "names"),
    [
        ([], "Model.__init__"),
        (["-Model.__init__"], ""),
        (["Model.score"], "Model.__init__ Model.score"),
        (["distance", "POWER"], "Model.__init__ distance math POWER SECRET"),
    ],
)
def test_a_keep_list_leaves_the_tasks_their_constructors_and_those_names(keep, names):
    skeleton = cut_skeleton(UNMARKED, keep=keep)
    assert offered(skeleton) == {"Model", "Model.fit", *names.split()}
    assert ("Any two rows" in skeleton) == ("distance" in keep)
    assert "Nearest neighbours" in skeleton and "A model" in skeleton
    assert "sort" not in skeleton.lower()


@pytest.mark.parametrize(
    ("keep", "message"), [(["distanse"], "no distanse"), (["distance"], "uses POWER")]
)
def test_a_faulty_keep_list_is_named(keep, message):
    with pytest.raises(InputError, match=rf"knn\.py.*{message}"):
        cut_skeleton(UNMARKED, "knn.py", keep)


def test_a_skeleton_keeps_the_imports_that_no_name_shows_it_needs():
    given = "from __future__ import annotations\nfrom math import *\nTAU = 2 * pi\n"
    source = given + SOLUTION.replace("answer()", "answer() -> Later")
    names = {}
    exec(cut_skeleton(source, keep=["TAU"]), names)
    assert names["TAU"] == 2 * np.pi


@pytest.mark.parametrize(
    "use",
    ["with open(0) as f: return f", "return (f := 1) + f", "try: 1\n    except OSError as f: f"],
)
def test_a_local_name_is_not_taken_for_a_hidden_one(use):
    source = f"# HIDE\nf = 1\n# END\ndef given():\n    {use}\n{SOLUTION}"
    assert "f = 1" not in cut_skeleton(source)


def test_without_a_keep_list_only_what_is_marked_goes():
    skeleton = cut_skeleton(f"import math\nGIVEN = 1\n# HIDE\nHIDDEN = 2\n# END\n{SOLUTION}")
    assert offered(skeleton) == {"math", "GIVEN", "answer"}


@pytest.mark.parametrize("name", OFFERED)
def test_a_skeleton_is_short_whole_and_promises_only_its_task(name, skeleton_of):
    skeleton = skeleton_of(name)
    exec(skeleton, defined := {})
    nodes = list(ast.walk(ast.parse(skeleton)))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    local = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    local |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    assert {node.id for node in names} <= {*defined, *local, *vars(builtins)}
    assert len(skeleton.splitlines()) <= 72
    for word in ("sample_weight", "NaN", "classbook", "__getattr__", "leaderboard", "HIDE"):
        assert word not in skeleton


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("# END", "# END ", "Work it out."),
        ("\n", "\r\n", "Work it out."),
        ("# END\n", "# END", "Work it out."),
        ("it out.", 'the "answer" \\ out', 'Work the "answer" \\ out'),
    ],
)
def test_markers_as_editors_save_them(old, new, message):
    skeleton = cut_skeleton(SOLUTION.replace(old, new))
    exec(skeleton, defined := {})
    with pytest.raises(NotImplementedError) as gap:
        defined["answer"]()
    assert (str(gap.value), "42" in skeleton) == (message, False)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("    # END\n", ""),
        ("    # END", "# END"),
        ("# END", "#END"),
        ("# END", "# end"),
        ("# TASK:", "# Task:"),
        ("# TASK:", "# TASK"),
        ("# TASK: Work it out.", "# TASK:"),
        ("# TASK: Work it out.", "# TSAK: Work it out."),
        ("return 42", "# HIDE\n    return 42"),
        ("42\n    # END", "42  # END"),
        ("# TASK: Work it out.", "# HIDE"),
        (SOLUTION, "answer = 42\n"),
    ],
)
def test_a_malformed_marker_is_an_error(old, new):
    with pytest.raises(InputError, match=r"answer\.py"):
        cut_skeleton(SOLUTION.replace(old, new), "answer.py")


def test_the_given_gain_takes_the_empty_branch_that_algorithm_1_can_make(skeleton_of):
    exec(skeleton_of("decision_tree"), defined := {})
    assert defined["calculate_information_gain"](np.ones((3, 0)), []).tolist() == [0, 0, 0]

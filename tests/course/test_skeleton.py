import ast
import builtins

import numpy as np
import pytest

from classbook import InputError
from classbook.course.handout.skeleton import cut_skeleton
from classbook.resources import module_file

SOLUTION = "def answer():\n    # TASK: Work it out.\n    return 42\n    # END\n"


@pytest.mark.parametrize(
    "name",
    ["boostedDT", "naiveBayes", "bestClassifier", "decision_tree", "naive_bayes", "crossval"],
)
def test_a_skeleton_is_short_whole_and_promises_only_its_task(name):
    skeleton = cut_skeleton(module_file(name).read_text("utf-8"))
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


def test_the_given_gain_takes_the_empty_branch_that_algorithm_1_can_make():
    exec(cut_skeleton(module_file("decision_tree").read_text("utf-8")), defined := {})
    assert defined["calculate_information_gain"](np.ones((3, 0)), []).tolist() == [0, 0, 0]

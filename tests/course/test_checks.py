"""Right solutions lose nothing. A wrong one loses what it breaks, and gets no wrong diagnosis."""

import re
import sys

import numpy as np
import pytest

from classbook.course.checking.failures import (
    CAUSE,
    NO_RETURN,
    NOT_A_LIST,
    NOT_WRITTEN,
    PYTHON_2,
    Mistake,
    causes_in,
)
from classbook.course.checking.running import Order, import_problem, load, perform

SEED = 11
PREDICT = "    def score(x, label):\n"


@pytest.fixture
def module_of(shipped, tmp_path, monkeypatch):
    """Return a function that loads a source as the grader does, in place of the flat module."""

    def loaded(name, source):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        folder.mkdir()
        (folder / f"{name}.py").write_text(source)
        [assignment] = [each for each in shipped.values() if f"{name}.py" in each.modules]
        with monkeypatch.context() as patch:
            patch.syspath_prepend(folder)
            patch.setitem(sys.modules, name, None)  # so that what was there comes back
            del sys.modules[name]
            return load(assignment, name, folder)[0]

    return loaded


@pytest.fixture
def failures(shipped, module_of):
    def failed(name, source):
        module = module_of(name, source)
        checks = [c for each in shipped.values() for c in each.checks if c.module == name]
        checks = [c for c in checks if c.name != "boostedDT: is accurate on unseen rows"]
        verdicts = {check.test.__name__: perform(check, module, Order(SEED)) for check in checks}
        return {name: v.output for name, v in verdicts.items() if not (v.passed and v.graded)}

    return failed


@pytest.fixture
def cases(shipped):
    return shipped["hw3"].code["cases"]


def test_the_points_are_the_handouts(shipped):
    checks = [check for each in shipped.values() for check in each.checks]
    points = dict.fromkeys((check.module for check in checks), 0)
    for check in checks:
        points[check.module] += check.points
    assert points.pop("boostedDT") + points.pop("bestClassifier") == 40
    assert sum(check.points for check in shipped["hw3"].code["boosting"].CHECKS) == 20
    assert points == {"naiveBayes": 35, "naive_bayes": 5, "decision_tree": 5, "crossval": 5}


def test_a_right_solution_loses_nothing(right, failures):
    assert failures(right.stem, right.read_text()) == {}


def test_a_wrong_solution_loses_what_it_breaks_and_is_told_why(wrong, failures):
    failed = failures(wrong.file.split("/")[1].removesuffix(".py"), wrong.source)
    assert wrong.allows(failed)
    named = causes_in("\n".join(failed.values()))
    assert all(map(wrong.explains, named))
    assert bool(named) == bool(wrong.cause)
    for text in failed.values():
        assert all(f"\n{word}" in f"\n{text}" for word in ("Input:", "Expected:", "Actual:"))


def test_every_mistake_in_a_classmates_file_is_named(classmate, failures):
    causes = causes_in("\n".join(failures(classmate.module, classmate.path.read_text()).values()))
    assert classmate.named(causes) == classmate.kinds
    assert classmate.wrongly_named(causes) == []


@pytest.mark.parametrize(
    ("body", "cause"),
    [("pass", NOT_WRITTEN), ('"""To do."""', NOT_WRITTEN), ("n, d = X.shape", NO_RETURN)],
)
def test_a_blank_method_is_not_written_yet(body, cause, corpus, failures):
    source = (corpus / "literal" / "naiveBayes.py").read_text()
    start, end = source.index("        z = X @"), source.index("class Online")
    failed = failures("naiveBayes", f"{source[:start]}        {body}\n{source[end:]}")
    assert causes_in(failed.pop("smoothed")) == [cause]
    assert failed == {}


def test_a_crash_shows_the_students_line_and_the_shapes(corpus, failures):
    source = (corpus / "plain" / "naive_bayes.py").read_text()
    told = failures("naive_bayes", source.replace("train_data[:, ", "train_data.T[:, "))["prior"]
    assert (
        "(naive_bayes.py, line 7)\nLine:     own = train_data.T[:, train_labels == label]" in told
    )
    assert re.search(r"Call: +naive_bayes_train\(train_data of shape \(\d+, \d+\), train_l", told)


def test_a_tree_that_runs_out_of_words_is_told_that(corpus, module_of, shipped):
    [check] = [each for each in shipped["hw1"].checks if each.test.__name__ == "inseparable"]
    literal = (corpus / "literal" / "decision_tree.py").read_text()
    dropping = literal.replace(
        "    left, right =",
        """    if np.ptp(data[w]) == 0:
        return recursive_tree_train(np.delete(data, w, 0), labels, depth, max_depth, 0)
    left, right =""",
    )
    for source, words in ((literal, "branch is left empty"), (dropping, "runs out of words")):
        verdict = perform(check, module_of("decision_tree", source), Order(SEED))
        assert verdict.passed and words in verdict.output


def test_the_shrinker_stays_with_the_bug_that_it_started_from(cases, shipped):
    def judge(case):
        with shipped["hw3"].code["probing"].crash_as_mistake(np, case, ""):
            if len(case.y) < 6:
                raise KeyError("another bug")
            raise IndexError("the first bug")

    with pytest.raises(Mistake, match="the first bug") as failure:
        cases.require(random_cases(cases, 1), judge)
    assert len(failure.value.given.y) == 6


def random_cases(cases, count):
    rng = np.random.default_rng(0)
    return [
        cases.Case(rng.integers(0, 9, (16, 6)), np.arange(16) % 2, np.ones((4, 6)))
        for _ in range(count)
    ]


def chokes_on_seven(case):
    if 7 in case.X:
        raise Mistake("", case, "no trouble", "trouble")


def test_a_failure_is_shrunk_to_a_small_input_that_still_fails(cases):
    with pytest.raises(Mistake) as failure:
        cases.require(random_cases(cases, 3), chokes_on_seven)
    shown = failure.value.given
    assert (shown.X.shape, len(shown.queries)) == ((2, 2), 1)
    assert 7 in shown.X


@pytest.mark.parametrize(
    ("fits", "named"),
    [({"a": 3}, "a"), ({"a": 2}, ""), ({"a": 3, "b": 2}, "a"), ({"a": 3, "b": 3}, "")],
)
def test_a_cause_is_named_only_if_it_alone_fits_every_input(fits, named, cases):
    inputs = random_cases(cases, 3)
    causes = {name: lambda case, n=n: case not in inputs[n:] for name, n in fits.items()}
    with pytest.raises(Mistake) as failure:
        cases.require(inputs, chokes_on_seven, causes)
    assert failure.value.likely == named


def test_the_seed_changes_the_inputs(shipped):
    def first_labels(seed):
        with shipped["hw1"].code["session"].session(seed):
            return shipped["hw1"].code["folds"].splits()[-1].y.tolist()

    assert first_labels(1) == first_labels(1) != first_labels(2)


def test_real_valued_amounts_add_up_alike_in_any_order(shipped):
    """Otherwise code that compares two sums could earn another mark on another processor."""
    with shipped["hw3"].code["session"].session(SEED):
        family = shipped["hw3"].code["counts"].fractional()
    assert all((case.X % 1).any() for case in family)
    for case in family:
        assert sum(case.X).tolist() == sum(case.X[::-1]).tolist()


@pytest.mark.parametrize(
    ("line", "cause"),
    [("{}.iteritems()", PYTHON_2), ("xrange(3)", PYTHON_2), ("{1: 2}.values()[0]", NOT_A_LIST)],
)
def test_python_2_that_runs_is_named(line, cause, corpus, failures):
    source = (corpus / "plain" / "naive_bayes.py").read_text()
    failed = failures("naive_bayes", source.replace(PREDICT, f"    {line}\n{PREDICT}"))
    assert {text.splitlines()[0] for text in failed.values()} == {CAUSE + cause}


@pytest.mark.parametrize(
    ("source", "is_old"),
    [
        ("print 'done'\n", True),
        ("if 1:\n        a = 1\n\tb = 2\nprint b\n", True),
        ("if 1:\n        a = 1\n\tb = 2\n", False),
        ("if 1:\n        a = 1\n\tb = f'{a}'\n", False),
        ("print('sum', sum(x for x in y, 2))\n", False),
        ("try: pass\nexcept OSError, error: pass\n", True),
        ("if 1:\n        a = 1\n    b = 2\n", False),
        ("f(x for x in y, 2)\n", False),
    ],
)
def test_python_2_syntax_is_named_and_other_syntax_is_not(source, is_old, module_of):
    with pytest.raises(SyntaxError) as error:
        module_of("bestClassifier", source)
    problem = import_problem("bestClassifier", error.value)
    assert (PYTHON_2 in problem) == is_old
    assert ("Use spaces" in problem) == ("\t" in source and not is_old)


def test_a_magic_that_is_left_in_a_file_is_named(module_of):
    with pytest.raises(SyntaxError) as error:
        module_of("bestClassifier", "%matplotlib inline\n")
    assert "works only in a notebook" in import_problem("bestClassifier", error.value)

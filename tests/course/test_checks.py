"""Right solutions lose nothing. A wrong one loses what it breaks, and gets no wrong diagnosis."""

from types import ModuleType

import numpy as np
import pytest

from classbook.course.checks import CHECKS, bernoulli, boosting, folds, multinomial, trees
from classbook.course.checks.cases import Case, require
from classbook.course.checks.core import CAUSE, PYTHON_2, Mistake, in_any_form
from classbook.course.checks.running import import_problem, load, verdict
from classbook.course.checks.session import session

SEED = 11
PREDICT = "    def score(x, label):\n"


def module_of(name, source):
    module = ModuleType(name)
    exec(source, vars(module))
    return module


def failures(module):
    checks = [c for c in CHECKS.values() if c.module == module.__name__]
    checks = [c for c in checks if c is not CHECKS["boostedDT: is accurate on unseen rows"]]
    with session(SEED):
        verdicts = {check.test.__name__: verdict(check, module) for check in checks}
    return {name: v.output for name, v in verdicts.items() if not (v.passed and v.graded)}


def test_the_points_are_the_handouts():
    points = dict.fromkeys((check.module for check in CHECKS.values()), 0)
    for check in CHECKS.values():
        points[check.module] += check.points
    assert points.pop("boostedDT") + points.pop("bestClassifier") == 40
    assert sum(check.points for check in boosting.CHECKS) == 20
    assert points == {"naiveBayes": 35, "naive_bayes": 5, "decision_tree": 5, "crossval": 5}


def test_a_right_solution_loses_nothing(right):
    assert failures(module_of(right.stem, right.read_text())) == {}


def test_a_wrong_solution_loses_what_it_breaks_and_is_told_why(wrong):
    failed = failures(module_of(wrong.file.split("/")[1].removesuffix(".py"), wrong.source))
    assert wrong.allows(failed)
    named = [text.splitlines()[0] for text in failed.values() if text.startswith(CAUSE)]
    assert all(map(wrong.explains, named))
    assert bool(named) == bool(wrong.cause)
    for text in failed.values():
        assert all(f"\n{word}" in f"\n{text}" for word in ("Input:", "Expected:", "Actual:"))


def random_cases(count):
    rng = np.random.default_rng(0)
    return [
        Case(rng.integers(0, 9, (16, 6)), np.arange(16) % 2, np.ones((4, 6))) for _ in range(count)
    ]


def chokes_on_seven(case):
    if 7 in case.X:
        raise Mistake("", case, "no trouble", "trouble")


def test_a_failure_is_shrunk_to_a_small_input_that_still_fails():
    with pytest.raises(Mistake) as failure:
        require(random_cases(3), chokes_on_seven)
    shown = failure.value.given
    assert (shown.X.shape, len(shown.queries)) == ((2, 2), 1)
    assert 7 in shown.X


@pytest.mark.parametrize(
    ("fits", "named"),
    [({"a": 3}, "a"), ({"a": 2}, ""), ({"a": 3, "b": 2}, "a"), ({"a": 3, "b": 3}, "")],
)
def test_a_cause_is_named_only_if_it_alone_fits_every_input(fits, named):
    cases = random_cases(3)
    causes = {name: lambda case, n=n: case not in cases[n:] for name, n in fits.items()}
    with pytest.raises(Mistake) as failure:
        require(cases, chokes_on_seven, causes)
    assert failure.value.likely == named


def test_the_seed_changes_the_inputs_and_leaves_the_global_generator_alone(corpus):
    def first_labels(seed):
        with session(seed):
            return folds.splits()[-1].y.tolist()

    assert first_labels(1) == first_labels(1) != first_labels(2)
    np.random.seed(3)
    failures(module_of("crossval", (corpus / "resampling" / "crossval.py").read_text()))
    assert np.random.random() == np.random.RandomState(3).random()


@pytest.mark.parametrize("line", ["{}.iteritems()", "{1: 2}.values()[0]", "xrange(3)"])
def test_python_2_that_runs_is_named(line, corpus):
    source = (corpus / "plain" / "naive_bayes.py").read_text()
    failed = failures(module_of("naive_bayes", source.replace(PREDICT, f"    {line}\n{PREDICT}")))
    assert {text.splitlines()[0] for text in failed.values()} == {CAUSE + PYTHON_2}


@pytest.mark.parametrize(
    ("source", "is_old"),
    [
        ("print 'done'\n", True),
        ("if 1:\n        a = 1\n\tb = 2\n", True),
        ("try: pass\nexcept OSError, error: pass\n", True),
        ("if 1:\n        a = 1\n    b = 2\n", False),
        ("f(x for x in y, 2)\n", False),
    ],
)
def test_python_2_syntax_is_named_and_other_syntax_is_not(source, is_old, tmp_path):
    (tmp_path / "bestClassifier.py").write_text(source)
    with pytest.raises(SyntaxError) as error:
        load("bestClassifier", tmp_path)
    assert (PYTHON_2 in import_problem("bestClassifier", error.value)) == is_old


def test_the_helpers_for_inputs_of_ones_own_work(corpus):
    def plain(name):
        return module_of(name, (corpus / "plain" / f"{name}.py").read_text())

    in_any_form(bernoulli.separates)(plain("naive_bayes"))
    with pytest.raises(Mistake, match="swapped"):
        stump = ["0", "1"], [0, 1]
        trees.probe(plain("decision_tree"), np.array, stump, 1, {"1": 0}, "", {"swapped": [1]})
    assert folds.watch(plain("crossval"), np.array, 12, 3)[2] == pytest.approx(7 / 12)
    run = boosting.watch(plain("boostedDT"), [5, 5, 7, 5, 7, 7], 3)
    assert run.rounds[0].error == pytest.approx(1 / 6)
    odds = multinomial.from_odds(2)
    _, answer = multinomial.ask(plain("naiveBayes"), [(np.eye(2), [0, 1])], [[1, 0]], odds)
    assert answer == pytest.approx(np.array(odds))

"""Where a student's numbers first go wrong: the worked example, its points, and how it is told."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent
from zipfile import ZipFile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from classbook.course.checking.findings import PASTE
from classbook.course.checking.rewriting import Place
from classbook.course.checking.step_rows import step_rows
from classbook.course.checking.steps import best_comparison
from classbook.course.checking.traces import Trace
from classbook.course.checking.tracing import SolutionStep
from classbook.course.checking.worked import State, WorkedExample
from classbook.course.handout import write_handout
from classbook.resources import project_file

SOLUTION = """
import numpy as np

class Scaler:
    def fit(self, X):
        # TASK: Find each column's mean and spread.
        total = np.zeros(X.shape[1])
        for row in X:
            total += row
        self.mean = total / len(X)
        variances = ((X - self.mean) ** 2).mean(axis=0)
        self.spread = np.sqrt(variances)
        # END

    def lengths(self, X):
        # TASK: Return the length of each standardised row.
        lengths = []
        for row in X:
            scores = (row - self.mean) / self.spread
            lengths.append(np.sqrt(scores @ scores))
        return lengths
        # END
"""
STEPS = [
    ("fit", "total", "the totals"),
    ("fit", "self.mean", "the means"),
    ("fit", "self.spread", "the spreads"),
    ("lengths", "scores", "the standard scores"),
]
CHECKS = """
from checking import check

@check("scaling", "standardises", points=8)
def standardises(scaling, rng):
    model = scaling.Scaler()
    model.fit(rng.normal(size=(4, 3)))
    return model.lengths(rng.normal(size=(2, 3)))
"""
# It never holds the totals, and keeps its tables transposed.
STUDENT = """\
import numpy as np
class Scaler:
    def fit(self, X):
        self.centre = X.T.mean(axis=1)
        self.sd = X.T.std(axis=1)
    def lengths(self, X):
        z = (X.T - self.centre[:, None]) / self.sd[:, None]
        return np.linalg.norm(z, axis=0)
"""


def scaling_folder(folder):
    steps = [
        f'[[step]]\nmodule = "scaling"\nfunction = "Scaler.{function}"\nvariable = "{variable}"\n'
        f'title = "{title}"\nhint = "Mind {title}."\n'
        for function, variable, title in STEPS
    ]
    folder.mkdir()
    (folder / "assignment.toml").write_text("\n".join(['modules = ["scaling.py"]', *steps]))
    (folder / "scaling.py").write_text(SOLUTION)
    (folder / "checks.py").write_text(CHECKS)
    return folder


@pytest.fixture(scope="module")
def scaling_kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("steps")
    write_handout(folder / "kit", assignment=str(scaling_folder(folder / "scaling")))
    return folder / "kit"


def pasted(output, folder):
    script = dedent(output.partition(f"{PASTE}\n")[2].partition("\nTotal")[0])
    command = [sys.executable, "-c", script]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("old", "new", "score", "words"),
    [
        (
            "std(axis=1)",
            "std(axis=1, ddof=1)",
            2,
            ["[fine] The totals", "`self.centre` on line 4", "step: the spreads", "Mind the spr"],
        ),
        ("z, axis=0", "z, 1, axis=0", 4, ["Every step of this example is right"]),
        (") / self.sd[:, None]", ") / self.sd[[0, 1, 1], None]", 3, ["step: the standard scores"]),
        ("self.sd[:, None]", "self.sd", 3, ["right up to the spreads. Then it stops with ValueE"]),
        ("= X.T.", "= X.T[:, 1:].", 0, ["wrong step: the totals"]),
    ],
)
def test_the_first_wrong_step_is_shown_and_earns_its_share(
    old, new, score, words, scaling_kit, graded, write
):
    write("al/scaling.py", STUDENT.replace(old, new))
    earned, failures = graded("al", "--key", scaling_kit)
    [output] = failures.values()
    assert earned == score
    assert [each for each in words if each not in output] == []


def test_the_elements_that_differ_are_named_and_the_lines_repeat_the_failure(
    scaling_kit, graded, write
):
    spreads = "np.array([X[:, 0].std(ddof=1), X[:, 1].std(), X[1:, 2].std()])"
    write("al/scaling.py", STUDENT.replace("X.T.std(axis=1)", spreads))
    [output] = graded("al", "--key", scaling_kit)[1].values()
    assert "These elements differ: [0], [2]." in output and "`self.sd` on line 5" in output
    actual = json.loads(re.search("Actual: +(.*)", output)[1])
    printed = pasted(output, "al").stdout.strip("[]\n").split()
    assert list(map(float, printed)) == pytest.approx(actual, rel=1e-4)


def test_the_rubric_sets_the_share_and_check_py_agrees(scaling_kit, cli, graded):
    shutil.copytree(scaling_kit, "kit")
    rubric = Path("kit/key/rubric.toml")
    rubric.write_text(rubric.read_text().replace("step_percent = 50", "step_percent = 75"))
    cli("handout", "kit", "--update")
    Path("kit/student/scaling.py").write_text(STUDENT.replace("std(", "var(ddof=1, "))
    report = subprocess.check_output([sys.executable, "check.py"], cwd="kit/student", text=True)
    assert report.endswith("Total: 3/8\n") and graded("kit/student", "--key", "kit")[0] == 3
    rubric.write_text(rubric.read_text().replace("= 75", "= 101"))
    assert "from 0 to 100" in cli("grade", "kit/student", "--key", "kit", status=1).err


def test_a_root_counts_where_it_changes_no_result(graded, write):
    """The solution ranks by squared distances, and this student by the distances themselves."""
    right = project_file("assignments/knn/knn.py").read_text()
    work = right.replace("distances(X, queries):", "cdist(queries, X):").replace("[:k]", "[::2]")
    write("al/knn.py", f"from scipy.spatial.distance import cdist\n{work}")
    output = graded("al", "--assignment", "knn")[1]["knn: asks the k nearest rows"]
    assert "[right] The squared distances" in output and "step: the numbers of the k" in output


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"total"', '"sum"', "line 5: scaling.py has no function Scaler.fit that sets sum"),
        ('title = "the totals"', "", "a step needs a title"),
        ('hint = "Mind the totals."', 'hnit = ""', "Try 'hint'"),
    ],
)
def test_a_fault_in_a_step_has_its_line(old, new, message, cli):
    path = scaling_folder(Path("scaling")) / "assignment.toml"
    path.write_text(path.read_text().replace(old, new))
    assert message in cli("verify", "scaling", status=1).err


def test_verify_says_where_the_feedback_points(cli):
    folder = scaling_folder(Path("scaling"))
    with (folder / "assignment.toml").open("a") as file:
        file.write('[[mistake]]\nmodule = "scaling"\nold = "/ len(X)"\nnew = "/ (len(X) - 1)"\n')
        file.write('advice = "n - 1."\n[[variant]]\nmodule = "scaling"\nold = "[]"\nnew = "[0]"')
    told = cli("verify", folder, "--mutants", status=1).out
    assert re.search(r"named +n - 1.\n +points at the changed line, 10\n", told)
    assert re.search(r"line 9: total -= row\n +points at the changed line, 9\n", told)
    assert re.search(r"caught mutants, the feedback points at the changed line for \d", told)
    assert "this variant loses points" in told


DENOMINATOR = "self.extra * len(counts))", "self.extra * len(set(counts)))"
BETA = "beta = 0.5 * (math.log((1 - eps) / eps) + math.log(K - 1))"
EMPTY_LOOP = """
def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    d, n = all_data.shape
    score = 0
    for fold in range(folds):
        pass
    return score, []
"""
SHIPPED = {
    "distinct": ("plain/naiveBayes.py", *DENOMINATOR),
    "matrix": ("plain/naiveBayes.py", "np.array(scores).T", "np.asmatrix(scores).T"),
    "half": ("loops/boostedDT.py", BETA, "beta = 0.5 * math.log(1 / eps - 1) + math.log(K - 1)"),
    "free": ("loops/naive_bayes.py", "math.log", "math.log2"),
    "free-and-wrong": ("loops/naive_bayes.py", "else 1 - p[w]", "else 2 - p[w]"),
    "reversed": ("plain/boostedDT.py", "(say * wrong)", "(-say * wrong)"),
    "depth": ("plain/boostedDT.py", "max_depth=self.depth", "max_depth=1"),
    "unsmoothed": ("plain/naiveBayes.py", "else 0", "else None"),
    "absent": ("plain/naiveBayes.py", "class OnlineNaiveBayes", "class Online"),
    "empty": ("loops/crossval.py", "total / folds", f"0\n{EMPTY_LOOP}"),
    "product": ("plain/naive_bayes.py", "np.log10(prior) +", "np.log10(np.product([prior])) +"),
    "in1d": ("plain/crossval.py", "np.setdiff1d(everything, test)", "~np.in1d(everything, test)"),
    "counts": ("roundabout/naiveBayes.py", "bottom + len(x)", "bottom + 2"),
    "in-parts": ("roundabout/boostedDT.py", "p != k", "p > k"),
    "base-10": ("loops/boostedDT.py", BETA, BETA.replace("log(", "log10(")),
    "trained-first": ("roundabout/crossval.py", "/ seen", "/ folds"),
    "errors": ("unusual/crossval.py", "lost / folds", "lost"),
    "sparse": ("sparse/naive_bayes.py", "no.sum(0)", "no.sum(1)"),
    "a-level-short": ("plain/decision_tree.py", "depth >= max_depth", "depth >= max_depth - 1"),
    "underflow": ("plain/naiveBayes.py", " - z.max(axis=1, keepdims=True)", ""),
}


@pytest.fixture(scope="module")
def graded_class(corpus, tmp_path_factory):
    """Those students' folders and feedback. With no key, hw3's checks of accuracy count too."""
    folder = tmp_path_factory.mktemp("shipped")
    for name, (file, old, new) in SHIPPED.items():
        source = (corpus / file).read_text()
        assert old in source
        (folder / "class" / name).mkdir(parents=True)
        (folder / "class" / name / Path(file).name).write_text(source.replace(old, new))
    command = [sys.executable, "-m", "classbook", "grade", "class", "--feedback", "feedback"]
    subprocess.run([*command, "-o", "grades.csv"], cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture
def told(graded_class):
    """Return a function that gives a student's feedback, less the files that they lack."""

    def feedback(name):
        text = (graded_class / "feedback" / f"{name}.txt").read_text()
        return re.sub(r"(?m)^failed +\S+  \w+\.py .*\n", "", text)

    return feedback


def failed(text):
    return re.findall(r"(?m)^failed +(\S+)  (.*)", text)


def test_a_wrong_denominator_is_found_after_the_right_priors(told):
    text = told("distinct")
    assert "[right] The priors" in text and "step: the feature probabilities" in text
    assert "`p` on line 23" in text
    assert failed(text) == [("0.75/6", "naiveBayes: gives the smoothed posteriors")]


def test_code_that_is_right_up_to_a_crash_is_told_so_once_and_earns_part(told, graded_class):
    text = told("matrix")
    assert text.count("right up to the log scores. Then it stops with TypeError") == 1
    assert "These 10 checks fail for one cause." in text
    assert 12 < float(re.search(r"Total: ([\d.]+)", text)[1]) < 17.5
    assert "TypeError" in pasted(text, graded_class / "class" / "matrix").stderr


def test_half_of_beta_is_found_after_the_right_epsilon(told):
    assert "[right] The error epsilon" in told("half") and "step: the beta of each tree" in told(
        "half"
    )
    assert "`beta` on line 26" in told("half")


def test_what_the_handout_leaves_free_is_never_the_wrong_step(told):
    assert failed(told("free")) == [] and "step" not in told("free")
    text = told("free-and-wrong")
    assert "[right] The priors" in text and "wrong step: the log scores" in text


@pytest.mark.parametrize(
    ("name", "conclusion"),
    [
        ("counts", "wrong step: the feature probabilities"),
        ("in-parts", "wrong step: each label's votes"),
        ("base-10", "wrong step: the beta"),
        ("trained-first", "wrong step: the mean accuracy"),
        ("errors", "wrong step: the mean accuracy"),
        ("a-level-short", "stops working out the gains too soon"),
        ("sparse", "right up to the words' probabilities"),
    ],
)
def test_a_step_that_is_passed_in_another_way_is_not_blamed(name, conclusion, told):
    assert conclusion in told(name)


def test_a_product_that_rounds_to_0_matches_nothing(told):
    text = told("underflow")
    assert "[right] The log scores" in text and "wrong step: the posteriors" in text


def test_one_slip_is_charged_once(told):
    assert [name for _, name in failed(told("depth"))] == ["boostedDT: keeps to the depth limit"]
    [(_, name)] = failed(told("unsmoothed"))
    assert name == "naiveBayes: can switch smoothing off"


def test_missing_and_unwritten_work_takes_one_line(told, graded_class):
    absent = "naiveBayes: not written yet: naiveBayes.py has no OnlineNaiveBayes"
    assert failed(told("absent")) == [("0/11", absent)]
    assert failed(told("empty")) == [("0/5", "crossval: not written yet: cross_validate is blank.")]
    assert (graded_class / "feedback" / "empty.txt").read_text().count("boostedDT") == 1


def test_a_wrong_update_is_shown_and_not_the_variables_right_start(told):
    assert re.search("Your nearest to the last of these: `w` on line 2[45],", told("reversed"))


def test_what_numpy_has_dropped_is_named_and_costs_nothing_if_it_worked_at_home(told):
    assert told("product").count("dropped np.product. Write np.prod instead.") == 1
    assert failed(told("in1d")) == [] and "Write np.isin" in told("in1d")


@pytest.mark.parametrize("fixture", ["kit-2", "kit-3-shipped.zip"])
def test_a_released_key_gives_no_points_for_steps(fixture, graded, plain):
    """The release gave this work 29 points with either key. Its steps earn more with no key."""
    key = project_file(f"tests/fixtures/{fixture}")
    if key.is_file():
        ZipFile(key).extractall("key")
        key = "key"
    work = plain("naiveBayes", "len(counts)", "len(self.sums)", alone=True)
    assert graded(work, "--key", key)[0] == 29 < graded(work)[0]


def compared(solution, held):
    """Return the rows for one step's values, in a run whose only place held these values."""
    trace = Trace([Place("a.py", 1, "x", True)], [(0, np.asarray(each)) for each in held])
    step = SolutionStep("a", "f", "x", "the numbers")
    with np.errstate(all="ignore"):
        return step_rows(best_comparison([step], [[[(0, solution)]]], [trace], [False]))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.sampled_from([np.copy, np.log, np.log2, np.log10]), st.booleans())
def test_a_step_is_found_in_any_shape_order_and_logarithm(seed, form, is_one_by_one):
    rng = np.random.default_rng(seed)
    solution = rng.uniform(0.01, 0.9, (2, 3))
    own = form(rng.permutation(solution.ravel()))
    assert compared(solution, own if is_one_by_one else [own.reshape(3, 2)])[0].state is State.RIGHT
    own[0] *= 1.001
    [row] = compared(solution, own if is_one_by_one else [own.reshape(3, 2)])
    assert row.state is State.WRONG and len(row.found.differing) == 1


ANY_VALUE = arrays(float, array_shapes(min_dims=0, max_side=3))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(ANY_VALUE, st.lists(ANY_VALUE, max_size=3))
def test_any_numbers_give_a_worked_example(solution, held):
    assert "The numbers: " in WorkedExample("", compared(solution, held)).text()


def rows_of(solution, held, names="xy"):
    """Compare four equal runs. Each event is a step, or a place, with a value."""
    places = [Place("a.py", line, f"v{line}", True) for line in range(len(names))]
    steps = [SolutionStep("a", "f", name, name, parallel=name == "means") for name in names]
    solution, held = ([(n, np.array(value)) for n, value in each] for each in (solution, held))
    with np.errstate(all="ignore"):
        traces = [Trace(places, held)] * 4
        return step_rows(best_comparison(steps, [[solution] * 4], traces, [False] * 4))


TWO_TURNS = [(0, [0.31, 0.47]), (1, [0.13, 0.29]), (0, [0.53, 0.71]), (1, [0.83, 0.59])]


@pytest.mark.parametrize(
    ("held", "states"),
    [
        (TWO_TURNS[:2], [State.TOO_FEW, State.RIGHT]),
        (TWO_TURNS[:2] * 2, [State.WRONG, State.LATER]),
        ([(0, [-0.31, -0.47]), (1, [0.14, 0.29])], [State.WRONG, State.LATER]),
        ([(0, -np.log([0.31, 0.47])), (1, [0.14, 0.29])], [State.RIGHT, State.WRONG]),
    ],
    ids=["a turn short", "never updated", "a wrong sign", "a surprisal"],
)
def test_a_short_loop_and_a_surprisal_are_told_from_wrong_values(held, states):
    assert [row.state for row in rows_of(TWO_TURNS, held)] == states


def test_log_scores_may_be_held_as_costs():
    rows = rows_of([(0, [-3.1, -4.7]), (1, [0.83, 0.17])], [(0, [3.1, 4.7]), (1, [0.8, 0.2])])
    assert [row.state for row in rows] == [State.RIGHT, State.WRONG]


def test_a_scale_that_is_allowed_earns_its_step_though_the_next_does_not_undo_it():
    solution = [(0, [-3.1, -4.7]), (1, [0.83, 0.17])]
    base_2 = np.array([-3.1, -4.7]) / np.log(2)
    example = WorkedExample("", rows_of(solution, [(0, base_2), (1, np.exp(base_2))]))
    assert example.wrong_step.title == "x" and "differ only by a factor" in example.conclusion
    assert example.reached == 0.5


@pytest.mark.parametrize(
    ("priors", "means", "blamed"),
    [
        ([0.7, 0.1, 0.2], [1.5, 2.5, 3.5], "priors"),
        ([0.7, 0.1, 0.2], [3.5, 1.5, 2.5], "scores"),
        ([0.1, 0.2, 0.7], [1.5, 2.5, 3.5], "scores"),
    ],
    ids=["two orders", "an order of its own", "the solution's order"],
)
def test_a_step_in_another_order_than_the_rest_is_blamed_but_earns(priors, means, blamed):
    names = "priors", "means", "scores"
    solution = list(enumerate([[0.1, 0.2, 0.7], [1.5, 2.5, 3.5], [0.15, 0.51, 2.45]]))
    rows = rows_of(solution, list(enumerate([priors, means, [1.05, 0.25, 0.71]])), names)
    example = WorkedExample("", rows)
    assert (example.wrong_step.title, example.reached) == (blamed, 2 / 3)


def test_a_first_turn_that_is_wrong_in_one_run_is_no_loop_that_stops_early():
    inputs = [[0.7, 1.1], [-0.4, 1.3], [0.8, 0.5], [1.4, 1.7]]
    solution = [[(0, np.array(abs(x) / 3)) for x in run] for run in inputs]
    places = [Place("a.py", 1, "size", True)]
    traces = [Trace(places, [(0, np.array(x / 3)) for x in run[:1]]) for run in inputs]
    with np.errstate(all="ignore"):
        comparison = best_comparison(
            [SolutionStep("a", "f", "size", "it")], [solution], traces, [False] * 4
        )
        assert step_rows(comparison)[0].state is State.WRONG


def test_code_that_lists_every_number_reaches_no_step():
    solution = [[(0, np.array(number))] for number in (0.25, 0.4, 0.6, 0.75)]
    held = [(0, np.array(number / 20)) for number in range(1, 20)]
    traces = [Trace([Place("a.py", 1, "x", True)], held)] * 4
    with np.errstate(all="ignore"):
        comparison = best_comparison(
            [SolutionStep("a", "f", "x", "it")], [solution], traces, [False] * 4
        )
        assert step_rows(comparison)[0].state is State.WRONG


ODDS_THEN_SCORES = [(0, [0.031, 0.047, 0.012]), (1, [5.3, 7.1, 9.4])]


@pytest.mark.parametrize("last", [9.9, 0])
def test_a_step_that_is_skipped_before_a_slip_is_not_blamed_and_earns(last):
    rows = rows_of(ODDS_THEN_SCORES, [(1, [5.3, 7.1, last])], ["odds", "scores"])
    example = WorkedExample("", rows)
    assert [row.state for row in rows] == [State.UNSEEN, State.WRONG]
    assert (example.reached, rows[1].found.differing) == (0.5, [2])
    assert "wrong step: scores. If your code needs odds, look there first." in example.conclusion


def test_both_steps_are_named_if_nothing_shows_which_is_wrong():
    example = WorkedExample("", rows_of(ODDS_THEN_SCORES, [(1, [53, 71, 99])], ["odds", "scores"]))
    assert "wrong step: odds. If your code works without it, look at scores." in example.conclusion
    assert example.reached == 0


def test_a_step_that_is_there_and_wrong_is_blamed_alone():
    held = [(0, [0.033, 0.047, 0.012]), (1, [5.4, 7.1, 9.4])]
    example = WorkedExample("", rows_of(ODDS_THEN_SCORES, held, ["odds", "scores"]))
    assert (example.conclusion, example.reached) == ("The first wrong step: odds.", 0)


@pytest.mark.parametrize(
    ("further", "states"),
    [
        ([(0, [0.19, 0.23]), (1, [0.37, 0.41])], [State.TOO_MANY, State.RIGHT, State.LATER]),
        ([(1, [0.37, 0.41])], [State.RIGHT, State.RIGHT, State.WRONG]),
        (TWO_TURNS, [State.RIGHT, State.RIGHT, State.WRONG]),
    ],
    ids=["a turn too many", "one step used again", "run twice"],
)
def test_a_loop_that_goes_on_is_blamed_for_the_wrong_result_after_it(further, states):
    held = [*TWO_TURNS, *further, (2, [5.9, 7.7])]
    rows = rows_of([*TWO_TURNS, (2, [5.3, 7.1])], held, "xyz")
    assert [row.state for row in rows] == states

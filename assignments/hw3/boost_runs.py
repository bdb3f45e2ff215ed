"""Running a student's booster, and reading off its trees how it changes the weights.

A resampler is a booster that draws each tree's rows by weight, instead of passing the weights on.
A `Rule` turns a round into a number: here its growth, the factor by which the wrong rows gain on
the right ones.

A *session* is the cache behind `@remembered`, which lasts while one module is checked.
"""

from dataclasses import replace
from types import ModuleType

import numpy as np

from boost_cases import large, ordinary, renamed
from cases import (
    Wrong,
    best_of,
    explain,
    holds_on_all,
)
from checking import Mistake, Remark
from examples import three_stumps
from probing import (
    Given,
)
from samme import MISTAKES, Rule, grows_by, rule, unchanged, updates
from session import remembered, resumed
from watching import BoostCase, BoostRun, boost

SAMME = rule({})
NO_EXAMPLE = Remark("")  # A worked example returns this for a resampler, which has no right values.


@remembered
def lowest_label(module: ModuleType) -> int:
    """Return the first label with which this booster works: iris's 0, or the challenge's 1."""

    def judge(case: BoostCase, lowest: int) -> None:
        run = boost(module, case, lowest, lend=False)
        if set(run.predicted().tolist()) != set(run.labels.tolist()):
            raise Mistake("", run.given, run.labels, run.predictions)

    return best_of((0, 1), [replace(case, names=()) for case in renamed()[:2]], judge)


def unaided_run(module: ModuleType, case: BoostCase) -> BoostRun:
    """Run the booster with no help."""
    return boost(module, case, lowest_label(module), lend=False)


@remembered
def never_weighs(module: ModuleType) -> bool:
    """Say whether every tree gets all the rows, with equal weights."""

    def equal(case: BoostCase) -> bool:
        run = unaided_run(module, case)
        return bool(run.rounds) and not run.resamples and grows_by(run, unchanged)

    cases = ordinary()[-6:]
    return holds_on_all(equal, cases) and any(
        updates(unaided_run(module, c), unchanged) for c in cases
    )


def aided_run(module: ModuleType, case: BoostCase) -> BoostRun:
    """Run the booster. If it never weighs its rows, lend its trees the right weights.

    That mistake then costs one check, and the rest of the code can still be judged.
    """
    return boost(module, case, lowest_label(module), lend=never_weighs(module))


def run_outside_check(module: ModuleType, case: BoostCase) -> BoostRun:
    """Run the booster for an example or a picture, in the session of the module's checks."""
    with resumed():
        return aided_run(module, case)


def _example(module: ModuleType, rng: np.random.Generator) -> BoostRun | None:
    """Return the worked example's run, or None for a resampler, whose trees depend on chance."""
    with resumed():
        if holds_on_all(lambda case: aided_run(module, case).resamples, ordinary()[-1:]):
            return None
    # A copy of the case misses the cache, so the student's code runs again and can be traced.
    return run_outside_check(module, replace(three_stumps(rng)))


def training(module: ModuleType, rng: np.random.Generator) -> Given | Remark:
    """Run the worked example of training."""
    run = _example(module, rng)
    return run.given if run else NO_EXAMPLE


def voting(module: ModuleType, rng: np.random.Generator) -> Given | Remark:
    """This differs from `training` in that a failure of predict counts."""
    run = _example(module, rng)
    if run:
        run.predicted()
    return run.given if run else NO_EXAMPLE


def run_with_trees(module: ModuleType, case: BoostCase) -> BoostRun:
    """Run the booster, and raise a Mistake if its trees could not be watched."""
    run = aided_run(module, case)
    if not run.rounds:
        expected = "a DecisionTreeClassifier trained on these rows and labels"
        raise Mistake("", run.given, expected, "none")
    return run


def is_resampler(module: ModuleType) -> bool:
    return any(run_with_trees(module, case).resamples for case in ordinary()[-3:])


def weight_cases(module: ModuleType) -> list[BoostCase]:
    return large() if is_resampler(module) else ordinary()


def updates_as(module: ModuleType, wrong: Wrong, case: BoostCase) -> bool:
    """Say whether the weights change, on this case, as they would with these mistakes."""
    return holds_on_all(lambda case: grows_by(run_with_trees(module, case), rule(wrong)), [case])


@remembered
def explanations(module: ModuleType) -> list[Wrong]:
    """Return the known mistakes that explain how the weights change: [{}] if they are right."""
    cases = weight_cases(module)
    found = explain(MISTAKES, lambda wrong: all(updates_as(module, wrong, case) for case in cases))
    if is_resampler(module):
        # Draws show the weights only roughly, so three mistakes together would fit by chance.
        # These cases have one column. If that number is taken for K, every growth is 0, and the
        # draws cannot confirm such a mistake.
        return [wrong for wrong in found if len(wrong) < 3 and wrong.get("K") != "columns"]
    return found


@remembered
def growth_rule(module: ModuleType) -> Rule:
    """Return the rule, right or wrong, by which the weights change. If it is unknown, SAMME's."""
    if found := explanations(module):
        return rule(found[0])
    runs = (run_with_trees(module, case) for case in weight_cases(module))
    return unchanged if all(grows_by(run, unchanged) for run in runs) else SAMME

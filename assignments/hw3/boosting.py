"""Checks of BoostedDT. Each step is judged on the trees that the student's code really grew.

`boost_cases.py` has the inputs, `boost_runs.py` runs the code, and `boost_votes.py` judges votes.
One mistake should cost points only once, so a check often asks whether another has charged for it.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, wraps
from types import ModuleType
from typing import Any

import numpy as np
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

from boost_cases import (
    deep,
    long_runs,
    many_voters,
    ordinary,
    renamed,
    sampled,
    separable,
    stripes,
)
from boost_runs import (
    SAMME,
    aided_run,
    explanations,
    growth_rule,
    is_resampler,
    lowest_label,
    never_weighs,
    run_with_trees,
    training,
    unaided_run,
    updates_as,
    voting,
    weight_cases,
)
from boost_votes import (
    WRONG_VOTES,
    judge_vote,
    right_beta,
    silent_trees,
    votes_as_it_updates,
    votes_by,
)
from cases import (
    agreed,
    holds_on_all,
    require,
    require_explained,
)
from checking import Mistake, Remark
from probing import (
    AS_INDEXES,
    POSITIONS,
    Checks,
    collector,
    construct,
    diagnosed,
    expect,
    fails_if_data_changes,
    matches,
    mistake_from,
    raise_if_found,
    with_causes,
)
from samme import MISTAKES, error_of, follows, grows_by, unchanged, updates
from session import remembered
from watching import BoostCase, BoostRun, Round, replayed

CHECKS = Checks()
check = collector(CHECKS, "boostedDT")

TELLING_VOTES = 3  # A wrong vote is named only if this many cases fail. Fewer may fit by chance.


def _accuracy(run: BoostRun) -> float:
    return float(np.mean(run.predicted() == run.labels))


def _on_trees(test: Callable[[ModuleType], None]) -> Callable:
    """Wrap a test that watches scikit-learn's trees. The handout also allows trees of one's own."""

    @wraps(test)
    def run(module: ModuleType) -> Remark | None:
        if not _boosts_its_own_trees(module):
            test(module)
        elif not _predicts_like_samme(module):
            text = "boostedDT.py's trees cannot be watched, so its steps are not graded. Read it."
            return Remark(text, graded=False)
        return None

    return run


def _boosts_its_own_trees(module: ModuleType) -> bool:
    """Say whether the code boosts trees that cannot be watched.

    Its single stump must give at most two labels, and many stumps must fit the stripes.
    """
    if not holds_on_all(lambda case: not aided_run(module, case).rounds, ordinary()[-3:]):
        return False
    stump = aided_run(module, replace(renamed()[0], names=(), rounds=1, depth=1))
    return len(set(stump.predicted().tolist())) <= 2 and CHECKS.passes("combines", module)


@remembered
def _predicts_like_samme(module: ModuleType) -> bool:
    def agrees(case: BoostCase, criterion: str) -> bool:
        run = aided_run(module, case)
        tree = DecisionTreeClassifier(criterion=criterion)
        peer = AdaBoostClassifier(tree.set_params(max_depth=case.depth), n_estimators=case.rounds)
        peer.set_params(random_state=0).fit(case.X, run.labels)
        return matches(run.predicted(), peer.predict(case.X))

    # Ties between splits can go either way, so a few cases may differ.
    shares = (np.mean([agrees(case, c) for case in ordinary()]) for c in ("gini", "entropy"))
    return any(share > 0.75 for share in shares)


def _is_sound_with_arguments(judge: Callable[[BoostCase], None], case: BoostCase) -> bool:
    """Say whether a case passes once its settings are passed in, which blames the defaults."""
    return not mistake_from(judge, replace(case, defaults=False) if case.defaults else case)


@check("trains a new tree in every round", 1, examples=[training])
@_on_trees
def rounds(module: ModuleType) -> None:
    def may_stop(run: BoostRun) -> bool:
        """Say whether a tree that is perfect, or no better than chance, excuses an early stop."""
        trees = replayed(run, SAMME)
        return not all(each.ordinary for each in (trees if run.resamples else trees[-1:]))

    def judge(case: BoostCase) -> None:
        run = run_with_trees(module, case)
        if run.reused:
            raise Mistake("", run.given, "a tree from each round", "only the last tree")
        if len(run.rounds) != case.rounds and not (
            may_stop(run) and len(run.voters) <= case.rounds
        ):
            raise Mistake("", run.given, f"{case.rounds} trees", len(run.rounds))

    def reuses(case: BoostCase) -> bool:
        return run_with_trees(module, case).reused or len(run_with_trees(module, case).rounds) == 1

    def stops_at_half(case: BoostCase) -> bool:
        run = run_with_trees(module, case)
        wrong = (explanations(module) or [{}])[0]
        *earlier, last = (error_of(wrong, each) for each in replayed(run, SAMME))
        ended = len(run.rounds) == case.rounds or last > 0.5 - 1e-9 or may_stop(run)
        return ended and not run.reused and max(earlier[1:], default=0) < 0.5 + 1e-9

    causes = {
        "boosting stops at an error of 1/2. With K classes, chance is 1 - 1/K.": stops_at_half
    }
    causes["the default of numBoostingIters must be 100."] = partial(
        _is_sound_with_arguments, judge
    )
    if holds_on_all(lambda case: run_with_trees(module, case).reused, ordinary()[-1:]):
        causes = {"one tree object is fitted again and again, so earlier trees are lost.": reuses}
    with diagnosed(module, _changed_data):
        require(ordinary() + long_runs(), judge, causes)
        raise_if_found(_changed_data(module))


@fails_if_data_changes
def _training(module: ModuleType, X: np.ndarray, y: np.ndarray) -> None:
    construct(module.BoostedDT, numBoostingIters=3, maxTreeDepth=1).fit(X, y)


def _changed_data(module: ModuleType) -> Mistake | None:
    case = ordinary()[1]
    lowest = lowest_label(module)
    return _training(case.describe(lowest), module, 1.0 * case.X, case.labels(lowest)[case.y])


@check(
    "survives a tree with no error",
    1,
    split_from="trains a new tree in every round",
    examples=[training],
)
@_on_trees
def perfect_tree(module: ModuleType) -> None:
    def heeds_one_tree(case: BoostCase) -> bool:
        """Say whether the predictions are those of the first tree."""
        run = run_with_trees(module, case)
        return matches(run.predicted(), np.unique(run.labels)[run.rounds[0].guesses])

    def judge(case: BoostCase) -> None:
        run = aided_run(module, case)
        # An infinite beta may have turned every prediction into one class.
        lost = not isinstance(run.failure, Mistake) and len(set(run.predictions.tolist())) == 1
        lost = lost and holds_on_all(heeds_one_tree, [replace(ordinary()[0], rounds=1)])
        ran = not aided_run(module, ordinary()[0]).failure
        # Code whose vote is wrong anyway has been charged for that already.
        is_chargeable = ran and (run.failure or lost or CHECKS.passes("vote", module))
        if is_chargeable and not run.rounds[0].wrong.any():
            expect(run.given, run.predicted(), run.labels[np.isin(case.X, case.queries)[:, 0]])

    run_with_trees(module, ordinary()[0])  # A booster that fails on any input is told that instead.
    # A wrong update may break down over many rounds, and has its own check.
    for case in separable() if CHECKS.passes("update", module) else separable()[:1]:
        if mistake := mistake_from(judge, case):
            cause = "a tree with an error of 0 is not handled. Keep its vote finite."
            raise with_causes(mistake, "" if mistake.likely else cause)


@check("keeps to the depth limit", 2, examples=[training])
@_on_trees
def depth(module: ModuleType) -> None:
    def trees(case: BoostCase) -> list[Round]:
        return run_with_trees(module, case).rounds

    def judge(case: BoostCase) -> None:
        deepest = max(tree.depth for tree in trees(case))
        if deepest != case.depth and any(tree.max_depth != case.depth for tree in trees(case)):
            limits = f"depth {deepest}, with max_depth={trees(case)[-1].max_depth}"
            raise Mistake("", aided_run(module, case).given, f"trees of depth {case.depth}", limits)

    def ignored(case: BoostCase) -> bool:
        return {tree.max_depth for tree in trees(case)} == {trees(deep()[0])[0].max_depth}

    causes = {"the depth limit is ignored. Pass maxTreeDepth to each tree as max_depth.": ignored}
    causes["the default of maxTreeDepth must be 3."] = partial(_is_sound_with_arguments, judge)
    require(deep(), judge, causes)


@check("trains each tree on the current weights", 3)
@_on_trees
def weighted(module: ModuleType) -> None:
    cases = weight_cases(module)
    runs = [unaided_run(module, case) for case in cases if run_with_trees(module, case)]
    if all(grows_by(run, unchanged) for run in runs):
        several = [run for run in runs if updates(run, unchanged)]
        cause = "the weights are never passed to the tree (sample_weight), or never updated."
        if several and several[0].resamples:
            cause = "every tree's rows are drawn with equal chances. That is bagging, not boosting."
        raise Mistake(
            cause if several else "",
            (several or runs)[0].given,
            "from round 2 on, more weight on the rows that were wrong",
            "equal weights in every round" if several else "no second round",
        )


@check("updates the weights by SAMME's rule", 4, "weighted", examples=[training])
@_on_trees
def update(module: ModuleType) -> None:
    def judge(case: BoostCase) -> None:
        follows(run_with_trees(module, case), SAMME)

    if not never_weighs(module):  # That has cost its points already.
        CHECKS.run("weighted", module)
        found = explanations(module)
        causes = agreed(MISTAKES, found)
        wrong = (found or [{}])[0]
        require_explained(weight_cases(module), judge, causes, wrong, partial(updates_as, module))


@check("weights each tree's vote by beta", 4, examples=[voting])
@_on_trees
def vote(module: ModuleType) -> None:
    with diagnosed(module, silent_trees):
        _require_the_vote(module)
        raise_if_found(silent_trees(module))


def _require_the_vote(module: ModuleType) -> None:
    # A wrong update may break down in a long run.
    long = many_voters() if CHECKS.passes("update", module) else []
    cases = ordinary() + (sampled() if is_resampler(module) else long)
    if is_resampler(module) and holds_on_all(
        partial(votes_by, module, right_beta, on_sample=True), cases
    ):
        return
    wrong = [case for case in cases if not votes_by(module, right_beta, case)]
    # One wrong beta, used for both the update and the vote, costs only the update's points.
    charged = wrong and CHECKS.passes("weighted", module) and not CHECKS.passes("update", module)
    if not (charged and holds_on_all(partial(votes_as_it_updates, module), cases)):
        known = WRONG_VOTES if len(wrong) >= TELLING_VOTES else {}
        causes = {cause: partial(votes_by, module, beta) for cause, beta in known.items()}
        require(cases, partial(judge_vote, module, right_beta), causes)


@check(
    "fits what no single stump can", 3, "rounds", "weighted", "update", "vote", examples=[voting]
)
def combines(module: ModuleType) -> None:
    def judge(case: BoostCase) -> None:
        run = aided_run(module, case)
        # The rows lie one apart, and no query is near a stripe's edge. So a query's value is the
        # position of a row of its stripe.
        expect(run.given, run.predicted(), run.labels[case.queries[:, 0].astype(int)])

    # Random trees and samples can be unlucky, so one case is enough.
    if all(mistake_from(judge, case) for case in stripes()):
        judge(stripes()[0])


def _judge_labels(module: ModuleType, case: BoostCase, names: Any = None) -> None:
    """Whatever the labels are, the model must do about as well as on the usual ones."""
    run = aided_run(module, case)
    usual = aided_run(module, replace(case, names=()))
    truth = run.labels if names is None else names[case.y]
    actual = run.predicted()
    known = np.isin(actual, truth).all() and len(set(actual)) > 1
    if not known or np.mean(actual == truth) < _accuracy(usual) - 0.2:
        raise Mistake("", run.given, "about these labels again", actual)


def _mixes_up_labels(module: ModuleType) -> Mistake | None:
    def positions(case: BoostCase) -> bool:
        return not mistake_from(_judge_labels, module, case, np.arange(case.K))

    if any(mistake_from(_judge_labels, module, replace(case, names=())) for case in renamed()):
        return None
    failure = mistake_from(require, renamed(), partial(_judge_labels, module))
    return failure and with_causes(
        failure, POSITIONS if holds_on_all(positions, renamed()) else AS_INDEXES
    )


def _judge_K(module: ModuleType, case: BoostCase) -> None:
    """The update must go as it does on the usual labels."""
    run = aided_run(module, case)
    found = explanations(module)
    readable = found and run.rounds and not run.resamples
    if readable and not any(updates_as(module, wrong, case) for wrong in found):
        follows(run, growth_rule(module))


def _takes_a_label_for_K(module: ModuleType) -> Mistake | None:
    cases = [case for case in renamed() if not mistake_from(aided_run, module, case)]
    failure = mistake_from(require, cases, partial(_judge_K, module))
    for wrong in explanations(module) if failure else ():
        for how in ("label", "label + 1"):
            if failure and all(updates_as(module, wrong | {"K": how}, case) for case in cases):
                return with_causes(failure, MISTAKES["K", how])
    return None


@check("returns the labels that it was given", 2, examples=[voting])
def labels(module: ModuleType) -> None:
    with diagnosed(module, _mixes_up_labels, _takes_a_label_for_K):
        require(renamed(), partial(_judge_labels, module))
        if aided_run(module, ordinary()[-1]).rounds:
            require(renamed(), partial(_judge_K, module))

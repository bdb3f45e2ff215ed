"""Checks of BoostedDT. Each step is judged on the trees that the student's code really grew.

A resampler is a booster that draws each tree's rows by weight, instead of passing the weights on.
A `Rule` turns a round into a number: either its growth, the factor by which the wrong rows gain on
the right ones, or its beta, the weight of its vote. Here beta is the logarithm of the growth.
One mistake should cost points only once, so a check often asks whether another has charged for it.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, wraps
from itertools import pairwise
from types import ModuleType
from typing import Any

import numpy as np
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

from cases import (
    Wrong,
    agreed,
    always,
    best_of,
    classes,
    expect_labels,
    explain,
    picks,
    require,
    require_explained,
    winners,
)
from checking import Mistake, Remark, show
from examples import three_stumps
from probing import (
    AS_INDEXES,
    POSITIONS,
    Checks,
    Given,
    blamed,
    collector,
    construct,
    diagnosed,
    expect,
    fails_if_data_changes,
    fault,
    forbid,
    matches,
)
from samme import MISTAKES, TOLERANCE, Rule, error_of, follows, grows_by, rule, unchanged, updates
from session import remembered, resumed, seeded
from watching import BoostCase, BoostRun, Round, boost, replayed

CHECKS = Checks()
check = collector(CHECKS, "boostedDT")

TELLING_VOTES = 3  # A wrong vote is named only if this many cases fail. Fewer may fit by chance.
NO_QUERIES = np.empty((0, 1))
FEW_QUERIES = 4
SAMME = rule({})
NO_EXAMPLE = Remark("")  # A worked example returns this for a resampler, which has no right values.


def _beta(this: Round) -> float:
    return np.log(this.growth)


WRONG_VOTES: dict[str, Rule] = {
    "the vote is unweighted. Each tree's vote must count for its beta.": lambda r: 1.0,
    "the beta of the vote has no ln(K - 1) term.": lambda r: np.log(1 / r.error - 1),
    "the class with the smallest vote is picked.": lambda r: -_beta(r),
}


def _bands(rng: np.random.Generator, n: int, K: int, noise: float, **more: Any) -> BoostCase:
    """Return x = 1..n, where each class holds a band of x but for a share of stray labels."""
    while True:
        y = rng.permutation(K)[np.arange(n) * K // n]
        strays = rng.choice(n, round(noise * n), replace=False)
        y[strays] = (y[strays] + rng.integers(1, K, len(strays))) % K
        no_perfect_tree = np.count_nonzero(np.diff(y)) >= 2 ** more["depth"]
        if len(set(y)) == K and (no_perfect_tree or not noise):
            return BoostCase(np.arange(1, n + 1)[:, None], y, NO_QUERIES, **more)


def _clouds(rng: np.random.Generator, n: int, K: int, **more: Any) -> BoostCase:
    """Return overlapping classes in three columns, each of which holds 1..n in some order."""
    y = np.r_[0, 1, 0, 1, 0, rng.permutation(classes(rng, n - 5, K))]
    points = rng.normal(size=(K, 3))[y] + rng.normal(size=(n, 3))
    # Labels alternate along this line, so no tree is perfect.
    points[:5] = np.arange(5)[:, None] / 9
    return BoostCase(points.argsort(axis=0).argsort(axis=0) + 1, y, NO_QUERIES, **more)


def _briefly(case: BoostCase) -> BoostCase:
    """Predict only a few rows: code that asks each tree about one row at a time is slow."""
    return replace(case, queries=case.X[:: len(case.X) // FEW_QUERIES], shrinks=False)


@seeded
def ordinary(rng: np.random.Generator) -> list[BoostCase]:
    """Return small cases with a few classes, rounds and levels."""
    small = [_bands(rng, n, 2 + n % 2, 0.2, rounds=3, depth=1) for n in (8, 9, 11, 15)]
    shapes = [(24 + 2 * i, 2 + i % 4, 2 + i % 6, 1 + i % 3 // 2) for i in range(18)]
    return small + [_clouds(rng, n, K, rounds=T, depth=depth) for n, K, T, depth in shapes]


@seeded
def large(rng: np.random.Generator) -> list[BoostCase]:
    """Rows enough for a resampler's draws to show its weights."""
    shapes = (3, 1), (3, 2), (5, 2)
    return [_briefly(_bands(rng, 2000, K, 0.2, rounds=4, depth=d)) for K, d in shapes]


@seeded
def sampled(rng: np.random.Generator) -> list[BoostCase]:
    """A resampler's trees are often useless on few rows, which leaves its vote little to show."""
    return [_clouds(rng, 150, 3 + i % 3, rounds=4 + i % 2 * 2, depth=2) for i in range(6)]


@seeded
def long_runs(rng: np.random.Generator) -> list[BoostCase]:
    """Return cases of the default settings, of many classes, and of a single round."""
    by_default = _briefly(
        _bands(rng, 50, 2, 0.4, rounds=100, depth=3, defaults=True, own_depth=True)
    )
    many_classes = _bands(rng, 60, 6, 0.1, rounds=4, depth=1)
    return [by_default, many_classes, _bands(rng, 30, 3, 0.2, rounds=1, depth=1)]


@seeded
def many_voters(rng: np.random.Generator) -> list[BoostCase]:
    """Trees so weak that the late ones still change the vote."""
    return [_clouds(rng, 40, 5, rounds=40, depth=1, shrinks=False)]


@seeded
def separable(rng: np.random.Generator) -> list[BoostCase]:
    """Cases that a tree can get all right, as happens on the test script's iris."""
    cases = [_bands(rng, 40, K, 0, rounds=T, depth=K) for K, T in ((2, 3), (3, 100))]
    gaps = [1000 * (np.arange(40) * case.K // 40)[:, None] for case in cases]
    return [_briefly(replace(c, X=c.X + gap)) for c, gap in zip(cases, gaps, strict=True)]


@seeded
def deep(rng: np.random.Generator) -> list[BoostCase]:
    """Return cases in which the booster must keep to its depth limit by itself."""
    cases = [_bands(rng, 40 * d, 3, 0.5, rounds=3, depth=d, own_depth=True) for d in (1, 2, 3, 5)]
    return [*map(_briefly, cases), long_runs()[0]]


@seeded
def stripes(rng: np.random.Generator) -> list[BoostCase]:
    """Two classes, so that a wrong K costs nothing more here. The queries are new points."""
    cases = []
    for widths in rng.integers(22, 30, (3, 3)):
        y = np.repeat([0, 1, 0], widths)
        middles = np.cumsum(widths) - widths // 2
        queries = rng.permutation((middles[:, None] + [-3.5, 0.5, 3.5]).ravel())[:, None]
        cases.append(BoostCase(np.arange(1, len(y) + 1)[:, None], y, queries, 50, 1))
    return cases


@seeded
def renamed(rng: np.random.Generator) -> list[BoostCase]:
    """Return cases whose labels start at 0, start at 1, or have gaps."""
    gaps = [np.sort(rng.choice(np.arange(1, 20), K, replace=False)) for K in (3, 4)]
    return [
        _bands(
            rng, 20 * len(names), len(names), 0.1, rounds=4, depth=3, names=tuple(map(int, names))
        )
        for names in (range(3), range(1, 4), range(1, 5), *gaps)
    ]


def _accuracy(run: BoostRun) -> float:
    return float(np.mean(run.predicted() == run.labels))


@remembered
def lowest_label(module: ModuleType) -> int:
    """The challenge counts its classes from 1, and iris from 0."""

    def judge(case: BoostCase, lowest: int) -> None:
        run = boost(module, case, lowest, lend=False)
        if set(run.predicted().tolist()) != set(run.labels.tolist()):
            raise Mistake("", run.given, run.labels, run.predictions)

    return best_of((0, 1), [replace(case, names=()) for case in renamed()[:2]], judge)


def _as_it_is(module: ModuleType, case: BoostCase) -> BoostRun:
    """Run the booster with no help."""
    return boost(module, case, lowest_label(module), lend=False)


@remembered
def never_weighs(module: ModuleType) -> bool:
    """Say whether every tree gets all the rows, with equal weights."""

    def equal(case: BoostCase) -> bool:
        run = _as_it_is(module, case)
        return bool(run.rounds) and not run.resamples and grows_by(run, unchanged)

    cases = ordinary()[-6:]
    return always(equal, cases) and any(updates(_as_it_is(module, c), unchanged) for c in cases)


def _run(module: ModuleType, case: BoostCase) -> BoostRun:
    """Run the booster. If it never weighs its rows, lend its trees the right weights.

    That mistake then costs one check, and the rest of the code can still be judged.
    """
    return boost(module, case, lowest_label(module), lend=never_weighs(module))


def run_of(module: ModuleType, case: BoostCase) -> BoostRun:
    """Return a run for an example or a picture, which have no session of their own."""
    with resumed():
        return _run(module, case)


def _example(module: ModuleType, rng: np.random.Generator) -> BoostRun | None:
    """The trees of code that draws its rows are a matter of chance, so it has no right values."""
    with resumed():
        if always(lambda case: _run(module, case).resamples, ordinary()[-1:]):
            return None
    return run_of(module, replace(three_stumps(rng)))  # A copy's run is not yet remembered.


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


def _watched(module: ModuleType, case: BoostCase) -> BoostRun:
    """Run the booster, and raise a Mistake if its trees could not be watched."""
    run = _run(module, case)
    if not run.rounds:
        expected = "a DecisionTreeClassifier trained on these rows and labels"
        raise Mistake("", run.given, expected, "none")
    return run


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
    if not always(lambda case: not _run(module, case).rounds, ordinary()[-3:]):
        return False
    stump = _run(module, replace(renamed()[0], names=(), rounds=1, depth=1))
    return len(set(stump.predicted().tolist())) <= 2 and CHECKS.passes("combines", module)


@remembered
def _predicts_like_samme(module: ModuleType) -> bool:
    def agrees(case: BoostCase, criterion: str) -> bool:
        run = _run(module, case)
        tree = DecisionTreeClassifier(criterion=criterion)
        peer = AdaBoostClassifier(tree.set_params(max_depth=case.depth), n_estimators=case.rounds)
        peer.set_params(random_state=0).fit(case.X, run.labels)
        return matches(run.predicted(), peer.predict(case.X))

    # Ties between splits can go either way, so a few cases may differ.
    shares = (np.mean([agrees(case, c) for case in ordinary()]) for c in ("gini", "entropy"))
    return any(share > 0.75 for share in shares)


def _is_sound_with_arguments(judge: Callable[[BoostCase], None], case: BoostCase) -> bool:
    """Say whether a case passes once its settings are passed in, which blames the defaults."""
    return not fault(judge, replace(case, defaults=False) if case.defaults else case)


@check("trains a new tree in every round", 1, examples=[training])
@_on_trees
def rounds(module: ModuleType) -> None:
    def may_stop(run: BoostRun) -> bool:
        """Say whether a tree that is perfect, or no better than chance, excuses an early stop."""
        trees = replayed(run, SAMME)
        return not all(each.ordinary for each in (trees if run.resamples else trees[-1:]))

    def judge(case: BoostCase) -> None:
        run = _watched(module, case)
        if run.reused:
            raise Mistake("", run.given, "a tree from each round", "only the last tree")
        if len(run.rounds) != case.rounds and not (
            may_stop(run) and len(run.voters) <= case.rounds
        ):
            raise Mistake("", run.given, f"{case.rounds} trees", len(run.rounds))

    def reuses(case: BoostCase) -> bool:
        return _watched(module, case).reused or len(_watched(module, case).rounds) == 1

    def stops_at_half(case: BoostCase) -> bool:
        run = _watched(module, case)
        wrong = (_explanations(module) or [{}])[0]
        *earlier, last = (error_of(wrong, each) for each in replayed(run, SAMME))
        ended = len(run.rounds) == case.rounds or last > 0.5 - 1e-9 or may_stop(run)
        return ended and not run.reused and max(earlier[1:], default=0) < 0.5 + 1e-9

    causes = {
        "boosting stops at an error of 1/2. With K classes, chance is 1 - 1/K.": stops_at_half
    }
    causes["the default of numBoostingIters must be 100."] = partial(
        _is_sound_with_arguments, judge
    )
    if always(lambda case: _watched(module, case).reused, ordinary()[-1:]):
        causes = {"one tree object is fitted again and again, so earlier trees are lost.": reuses}
    with diagnosed(module, _changed_data):
        require(ordinary() + long_runs(), judge, causes)
        forbid(_changed_data(module))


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
        run = _watched(module, case)
        return matches(run.predicted(), np.unique(run.labels)[run.rounds[0].guesses])

    def judge(case: BoostCase) -> None:
        run = _run(module, case)
        # An infinite beta may have turned every prediction into one class.
        lost = not isinstance(run.failure, Mistake) and len(set(run.predictions.tolist())) == 1
        lost = lost and always(heeds_one_tree, [replace(ordinary()[0], rounds=1)])
        ran = not _run(module, ordinary()[0]).failure
        # Code whose vote is wrong anyway has been charged for that already.
        if (
            ran
            and (run.failure or lost or CHECKS.passes("vote", module))
            and not run.rounds[0].wrong.any()
        ):
            expect(run.given, run.predicted(), run.labels[np.isin(case.X, case.queries)[:, 0]])

    _watched(module, ordinary()[0])  # A booster that fails on any input is told that instead.
    # A wrong update may break down over many rounds, and has its own check.
    for case in separable() if CHECKS.passes("update", module) else separable()[:1]:
        if mistake := fault(judge, case):
            cause = "a tree with an error of 0 is not handled. Keep its vote finite."
            raise blamed(mistake, "" if mistake.likely else cause)


@check("keeps to the depth limit", 2, examples=[training])
@_on_trees
def depth(module: ModuleType) -> None:
    def trees(case: BoostCase) -> list[Round]:
        return _watched(module, case).rounds

    def judge(case: BoostCase) -> None:
        deepest = max(tree.depth for tree in trees(case))
        if deepest != case.depth and any(tree.max_depth != case.depth for tree in trees(case)):
            limits = f"depth {deepest}, with max_depth={trees(case)[-1].max_depth}"
            raise Mistake("", _run(module, case).given, f"trees of depth {case.depth}", limits)

    def ignored(case: BoostCase) -> bool:
        return {tree.max_depth for tree in trees(case)} == {trees(deep()[0])[0].max_depth}

    causes = {"the depth limit is ignored. Pass maxTreeDepth to each tree as max_depth.": ignored}
    causes["the default of maxTreeDepth must be 3."] = partial(_is_sound_with_arguments, judge)
    require(deep(), judge, causes)


def _resamples(module: ModuleType) -> bool:
    return any(_watched(module, case).resamples for case in ordinary()[-3:])


def _weight_cases(module: ModuleType) -> list[BoostCase]:
    return large() if _resamples(module) else ordinary()


def _acts(module: ModuleType, wrong: Wrong, case: BoostCase) -> bool:
    """Say whether the weights change, on this case, as they would with these mistakes."""
    return always(lambda case: grows_by(_watched(module, case), rule(wrong)), [case])


@remembered
def _explanations(module: ModuleType) -> list[Wrong]:
    """Return the known mistakes that explain how the weights change: [{}] if they are right."""
    cases = _weight_cases(module)
    found = explain(MISTAKES, lambda wrong: all(_acts(module, wrong, case) for case in cases))
    if _resamples(module):  # Draws show the weights only roughly, so much would fit by chance.
        return [wrong for wrong in found if len(wrong) < 3 and wrong.get("K") != "columns"]
    return found


@remembered
def _growth(module: ModuleType) -> Rule:
    """Return the rule, right or wrong, by which the weights change. If it is unknown, SAMME's."""
    if found := _explanations(module):
        return rule(found[0])
    runs = (_watched(module, case) for case in _weight_cases(module))
    return unchanged if all(grows_by(run, unchanged) for run in runs) else SAMME


@check("trains each tree on the current weights", 3)
@_on_trees
def weighted(module: ModuleType) -> None:
    cases = _weight_cases(module)
    runs = [_as_it_is(module, case) for case in cases if _watched(module, case)]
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
        follows(_watched(module, case), SAMME)

    if not never_weighs(module):  # That has cost its points already.
        CHECKS.run("weighted", module)
        found = _explanations(module)
        causes = agreed(MISTAKES, found)
        wrong = (found or [{}])[0]
        require_explained(_weight_cases(module), judge, causes, wrong, partial(_acts, module))


def _allowed(trees: list[Round], betas: Any) -> np.ndarray:
    """Return a rows x classes mask of the classes that win this weighted vote, or nearly tie."""
    ballots = np.array([np.eye(each.K)[each.guesses] for each in trees])
    return winners(np.tensordot(betas, ballots, 1), TOLERANCE / 2 * np.abs(betas).max())


def _judge_vote(module: ModuleType, beta: Rule, case: BoostCase, on_sample: bool = False) -> None:
    """Raise unless the predictions are those of a vote in which each tree counts for `beta`.

    A resampler may take a tree's error from its weights or, with `on_sample`, from its sample.
    """
    run = _watched(module, case)
    trees = run.rounds if on_sample else replayed(run, _growth(module))
    if trees[-1].error > 0.5 - 1e-9 and len(trees) - 1 not in run.voters:
        return  # It gave up at an error of 1/2, which the check of the rounds charges for.
    actual = run.predicted()
    names = case.labels(lowest_label(module))
    if all(each.ordinary for each in trees) and not run.reused:
        given = run.given + f". The trees' errors are {show(np.array([r.error for r in trees]))}"
        expect_labels(given, actual, _allowed(trees, list(map(beta, trees))), names)


def _votes_by(module: ModuleType, beta: Rule, case: BoostCase, on_sample: bool = False) -> bool:
    return fault(_judge_vote, module, beta, case, on_sample) is None


def _votes_as_it_updates(module: ModuleType, case: BoostCase) -> bool:
    """Say whether the vote uses the same betas as the update, be they right or wrong.

    If no known rule fits, each beta is read off the change in the weights. That takes a run with
    one more round, to show the last tree's.
    """

    def known(this: Round) -> float:
        return np.log(_growth(module)(this))

    run = _watched(module, case)
    if run.resamples or (_explanations(module) and _votes_by(module, known, case)):
        return _votes_by(module, known, case)
    longer = _watched(module, replace(case, rounds=case.rounds + 1)).rounds
    growths = [(after.weights / this.weights, this.wrong) for this, after in pairwise(longer)]
    betas = [np.log(growth[wrong].mean() / growth[~wrong].mean()) for growth, wrong in growths]
    betas = betas[: len(run.rounds)]
    names = case.labels(lowest_label(module))
    unreadable = len(betas) < len(run.rounds) or not np.isfinite(betas).all()
    return unreadable or picks(run.predicted(), _allowed(run.rounds, betas), names)


def _silent_trees(module: ModuleType) -> Mistake | None:
    """Look for trees that are worth a vote, and that predict never asks."""
    for case in (*ordinary()[-6:], long_runs()[0]):
        if fault(_watched, module, case):
            continue
        run = _watched(module, case)
        trees = replayed(run, _growth(module))
        count = len(run.voters)
        sound = all(each.error > 0 for each in trees) and not (run.reused or run.failure)
        # The last tree may be dropped.
        silent = [each for each in trees[count:-1] if each.ordinary]
        if sound and silent and count and run.voters == set(range(count)):
            cause = "only the first trees vote. Every round's tree must."
            return Mistake(
                cause, run.given, f"the votes of {len(trees)} trees", f"those of {count}"
            )
    return None


@check("weights each tree's vote by beta", 4, examples=[voting])
@_on_trees
def vote(module: ModuleType) -> None:
    with diagnosed(module, _silent_trees):
        _require_the_vote(module)
        forbid(_silent_trees(module))


def _require_the_vote(module: ModuleType) -> None:
    # A wrong update may break down in a long run.
    long = many_voters() if CHECKS.passes("update", module) else []
    cases = ordinary() + (sampled() if _resamples(module) else long)
    if _resamples(module) and always(partial(_votes_by, module, _beta, on_sample=True), cases):
        return
    wrong = [case for case in cases if not _votes_by(module, _beta, case)]
    # One wrong beta, used for both the update and the vote, costs only the update's points.
    charged = wrong and CHECKS.passes("weighted", module) and not CHECKS.passes("update", module)
    if not (charged and always(partial(_votes_as_it_updates, module), cases)):
        known = WRONG_VOTES if len(wrong) >= TELLING_VOTES else {}
        causes = {cause: partial(_votes_by, module, beta) for cause, beta in known.items()}
        require(cases, partial(_judge_vote, module, _beta), causes)


@check(
    "fits what no single stump can", 3, "rounds", "weighted", "update", "vote", examples=[voting]
)
def combines(module: ModuleType) -> None:
    def judge(case: BoostCase) -> None:
        run = _run(module, case)
        # The rows lie one apart, and no query is near a stripe's edge. So a query's value is the
        # position of a row of its stripe.
        expect(run.given, run.predicted(), run.labels[case.queries[:, 0].astype(int)])

    # Random trees and samples can be unlucky, so one case is enough.
    if all(fault(judge, case) for case in stripes()):
        judge(stripes()[0])


def _judge_labels(module: ModuleType, case: BoostCase, names: Any = None) -> None:
    """Whatever the labels are, the model must do about as well as on the usual ones."""
    run = _run(module, case)
    usual = _run(module, replace(case, names=()))
    truth = run.labels if names is None else names[case.y]
    actual = run.predicted()
    known = np.isin(actual, truth).all() and len(set(actual)) > 1
    if not known or np.mean(actual == truth) < _accuracy(usual) - 0.2:
        raise Mistake("", run.given, "about these labels again", actual)


def _mixes_up_labels(module: ModuleType) -> Mistake | None:
    def positions(case: BoostCase) -> bool:
        return not fault(_judge_labels, module, case, np.arange(case.K))

    if any(fault(_judge_labels, module, replace(case, names=())) for case in renamed()):
        return None
    failure = fault(require, renamed(), partial(_judge_labels, module))
    return failure and blamed(failure, POSITIONS if always(positions, renamed()) else AS_INDEXES)


def _judge_K(module: ModuleType, case: BoostCase) -> None:
    """The update must go as it does on the usual labels."""
    run = _run(module, case)
    found = _explanations(module)
    readable = found and run.rounds and not run.resamples
    if readable and not any(_acts(module, wrong, case) for wrong in found):
        follows(run, _growth(module))


def _takes_a_label_for_K(module: ModuleType) -> Mistake | None:
    cases = [case for case in renamed() if not fault(_run, module, case)]
    failure = fault(require, cases, partial(_judge_K, module))
    for wrong in _explanations(module) if failure else ():
        for how in ("label", "label + 1"):
            if failure and all(_acts(module, wrong | {"K": how}, case) for case in cases):
                return blamed(failure, MISTAKES["K", how])
    return None


@check("returns the labels that it was given", 2, examples=[voting])
def labels(module: ModuleType) -> None:
    with diagnosed(module, _mixes_up_labels, _takes_a_label_for_K):
        require(renamed(), partial(_judge_labels, module))
        if _run(module, ordinary()[-1]).rounds:
            require(renamed(), partial(_judge_K, module))

"""Checks of cross_validate, with a trainer and a predictor that note which examples they get."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from math import ceil
from types import ModuleType
from typing import Any

import numpy as np
from scipy import sparse

from cases import Case, Causes, best_of, require
from checking import NOT_WRITTEN, Mistake, literal, show
from documents import with_script
from forms import FORMS, Form
from probing import (
    Checks,
    Given,
    collector,
    crash_as_mistake,
    expect,
    flat,
    matches,
    mistake_from,
    observation,
    returned,
)
from session import remembered, resumed, seeded

CHECKS = Checks()

PARAMS = {"alpha": 0.5}
BITS = 2 ** np.arange(8)  # An example's words spell its number.

# Each of these is the source of a trainer and a predictor, for a script that a student can paste.
# PRINTING repeats a failed check, and the others serve the worked examples `one_each` and
# `equal_folds`. A script's data has one row, which holds one number for each example.
PRINTING = """\
def trainer(data, labels, params):
    print("trained on", data.sum(axis=0), "with the labels", labels, "and", params)
    return {}
def predictor(data, model):
    print("tested on", data.sum(axis=0))
    return np.zeros(data.shape[1])"""
SUMMING = """\
def trainer(data, labels, params):
    return float(np.ravel(data.sum(axis=0)) @ np.ravel(labels)) + params["alpha"]
def predictor(data, model):
    examples = np.ravel(data.sum(axis=0))
    return np.where(examples % 2 == 0, 1, model + examples)"""
COUNTING = """\
answers = [int(place >= n_wrong) for n_wrong in {misses} for place in range(7)]
def trainer(data, labels, params):
    return data.shape[1] + params["alpha"]
def predictor(data, model):
    if data.shape[1] == 14:  # the training examples
        return np.ones(14)
    return np.array([answers.pop(0) if answers else 1 for _ in range(data.shape[1])])"""


@dataclass(frozen=True, eq=False)
class FoldCase(Case):
    """The examples 1..n, each of whose rows in X spells its number in binary.

    Here `queries` holds no rows, but the label that the predictor gives each example. Some of
    those differ from `y`, so that the folds' accuracies differ.
    """

    folds: int
    AXES = ()  # A failing case is not shrunk.

    @property
    def n(self) -> int:
        return len(self.y)

    def accuracy(self, examples: list[int]) -> float:
        return float(np.mean((self.queries == self.y)[np.array(examples) - 1]))

    def __str__(self) -> str:
        return self._words

    @cached_property
    def _words(self) -> str:
        missed = show(np.flatnonzero(self.queries != self.y) + 1)
        return (
            f"{self.folds} folds of the examples 1..{self.n}, with the labels {show(self.y)} "
            f"and a predictor that misses {missed}"
        )

    def with_script(self, form: Form) -> Given:
        return Given(
            self, lambda: _script(form, np.arange(1, self.n + 1), self.y, self.folds, PRINTING)
        )


@dataclass
class Fold:
    """What one call of the trainer was given, and what its model was then asked."""

    trained: list[int]
    labels: list
    params: Any
    calls: list[list[int]] = field(default_factory=list)

    @cached_property
    def tested(self) -> list[int]:
        """The examples that were scored. Scoring the training examples as well does no harm."""
        apart = [call for call in self.calls if sorted(call) != sorted(self.trained)]
        return [example for call in apart or self.calls for example in call]

    @property
    def mixes_in_training_examples(self) -> bool:
        """Whether the model was asked about training examples together with held-out ones."""
        return {example in self.trained for example in self.tested} == {True, False}


def _split(y: np.ndarray, missed: np.ndarray, folds: int) -> FoldCase:
    return FoldCase((np.arange(1, len(y) + 1)[:, None] & BITS) > 0, y, y ^ missed, folds)


@seeded
def splits(rng: np.random.Generator) -> list[FoldCase]:
    """Return cases of many sizes, with folds that divide them evenly and folds that do not."""
    sizes = [(4, 2), (5, 2), (6, 3), (7, 3), (8, 3), (12, 4), (100, 10), (107, 10)]
    sizes += [(9, 4), (11, 5), (81, 10)]  # With folds of ceil(n / k), the last of these is empty.
    sizes += [(int(rng.integers(k * k, 60)), k) for k in rng.integers(2, 8, 6).tolist()]
    return [
        _split(rng.permutation(n) % 2, rng.permutation(n) < max(1, 0.3 * n), folds)
        for n, folds in sizes
    ]


@observation
def _watch(
    module: ModuleType, answers: np.ndarray, answers_if_trained: np.ndarray, *arguments: Any
) -> tuple[list[tuple], Any]:
    """Return the fields of each fold, and the score.

    A model predicts `answers_if_trained` for its training examples, and `answers` for the others.
    """
    folds: list[Fold] = []

    def read(data: Any) -> list[int]:
        words = np.asarray(data.toarray() if sparse.issparse(data) else data)
        if len(words) != len(BITS):
            raise ValueError(f"data of shape {words.shape} is passed on, but has {len(BITS)} words")
        return flat(BITS @ words).astype(int).tolist()

    def trainer(data: Any, labels: Any, params: Any) -> dict:
        folds.append(Fold(read(data), flat(labels).tolist(), params))
        return {"fold": len(folds) - 1}

    def predictor(data: Any, model: dict) -> np.ndarray:
        fold = folds[model["fold"]]
        examples = read(data)
        fold.calls.append(examples)
        places = np.array(examples, dtype=int) - 1
        is_trained = np.isin(examples, fold.trained)
        return np.where(is_trained, answers_if_trained[places], answers[places])

    result = module.cross_validate(trainer, predictor, *arguments)
    score = result[0] if isinstance(result, tuple | list) and len(result) == 2 else result
    return [(fold.trained, fold.labels, fold.params, fold.calls) for fold in folds], score


def _observe(
    module: ModuleType,
    case: FoldCase,
    form: Form,
    answers: np.ndarray,
    answers_if_trained: np.ndarray,
) -> tuple[list[Fold], float]:
    with crash_as_mistake(module, case, "the mean accuracy"):
        arguments = form(case.X.T), case.y.copy(), case.folds, dict(PARAMS)
        seen, score = _watch(module, answers, answers_if_trained, *arguments)
    returned(score, case)
    return [Fold(*fields) for fields in seen], score


def _ignores_training_examples(module: ModuleType, case: FoldCase, form: Form) -> bool:
    """Tell whether the score stays the same when every model gets its training examples wrong."""
    _, if_right = _observe(module, case, form, case.y, case.y)
    _, if_wrong = _observe(module, case, form, case.y, 1 - case.y)
    return matches(if_wrong, if_right)


@remembered
def _run(module: ModuleType, case: FoldCase, form: Form) -> tuple[list[Fold], float]:
    """Return the folds that were trained and tested, and the score that the code returned."""
    folds, score = _observe(module, case, form, case.queries, case.queries)
    # Code may predict every example, and then score the held-out ones alone.
    mixed = [fold for fold in folds if fold.mixes_in_training_examples]
    if mixed and _ignores_training_examples(module, case, form):
        for fold in mixed:
            fold.tested = [example for example in fold.tested if example not in fold.trained]
    scored = [fold for fold in folds if fold.tested]  # A last model of all the examples is allowed.
    if not scored:
        is_unwritten = not folds and matches(score, 0)
        expected = f"{case.folds} models trained and tested"
        raise Mistake(NOT_WRITTEN if is_unwritten else "", case, expected, "none")
    return scored, score


@remembered
def form_of(module: ModuleType, forms: Sequence[Form] = FORMS) -> Form:
    """Return the form of matrix, such as dense or sparse, that the module works best with."""
    return best_of(forms, splits()[:6], partial(_run, module))


def _folds(module: ModuleType, case: FoldCase) -> list[Fold]:
    return _run(module, case, form_of(module))[0]


def _times_tested(module: ModuleType, case: FoldCase) -> list[int]:
    times = Counter(example for fold in _folds(module, case) for example in fold.tested)
    return [times[example] for example in range(1, case.n + 1)]


def _covers(module: ModuleType, case: FoldCase) -> None:
    folds = _folds(module, case)
    if len(folds) != case.folds or set(_times_tested(module, case)) != {1}:
        expected = f"{case.folds} folds, which hold out each example once"
        raise Mistake("", case, expected, f"held out: {[fold.tested for fold in folds]}")


def _require(module: ModuleType, judge: Callable, causes: Causes | None = None) -> None:
    """Judge the cases whose folds are right, if there are any: wrong folds have their own check."""
    cases = [case for case in splits() if not mistake_from(_covers, module, case)]
    require(cases or splits(), judge, causes)


def _script(form: Form, numbers: np.ndarray, labels: np.ndarray, folds: int, pair: str) -> str:
    form = Form(form.container, float)
    lines = [*form.imports, "from crossval import cross_validate", pair]
    lines.append(f"data = {form.code(literal([numbers.tolist()]))}")
    lines.append(f"labels = {literal(labels)}")
    lines.append(f"print(cross_validate(trainer, predictor, data, labels, {folds}, {PARAMS}))")
    return "\n".join(lines)


@observation
def _run_script(module: ModuleType, script: str) -> None:
    names = {"cross_validate": module.cross_validate, "print": lambda _: None}
    exec(script.replace("from crossval import cross_validate", ""), names)


def _example(module: ModuleType, words: str, *setting: Any) -> Given:
    with resumed():
        script = _script(form_of(module), *setting)
    given = Given(words, lambda: script)
    with crash_as_mistake(module, given, "the mean accuracy"):
        _run_script(module, script)
    return given


def one_each(module: ModuleType, rng: np.random.Generator) -> Given:
    """With as many folds as examples, there is only one way to deal them.

    A prediction rests on both the model and the example, so it shows which of those were paired.
    """
    numbers = rng.permutation([2, 6, 18, 54, 162]) + rng.integers(0, 2, 5)
    labels = rng.permutation(np.arange(5) < rng.integers(1, 5)) + 1
    words = (
        f"5 folds of the examples {show(numbers)}, with the labels {show(labels)}. A model is 0.5 "
        "plus the sum of each training example times its label. It predicts 1 for an even example, "
        "and for an odd one it predicts itself plus that example."
    )
    return _example(module, words, numbers, labels, 5, SUMMING)


def equal_folds(module: ModuleType, rng: np.random.Generator) -> Given:
    """The examples are all alike, so it does not matter how they are dealt."""
    misses = rng.permutation([1, 2, rng.choice([4, 5, 6])]).tolist()
    words = (
        "3 folds of 21 examples. A model is 0.5 plus the number of its training examples. "
        f"The three models get {misses} of their fold wrong."
    )
    ones = np.ones(21, int)
    return _example(module, words, ones, ones, 3, COUNTING.format(misses=misses))


def held_out_rows(module: ModuleType, n: int, n_folds: int) -> list[Fold]:
    """Return the folds of n examples, for a picture."""
    with resumed():
        return _folds(module, _split(np.arange(n) % 2, np.zeros(n, bool), n_folds))


check = collector(
    CHECKS, "crossval", as_given=partial(with_script, form_of), examples=[one_each, equal_folds]
)


@check("never trains on the held-out fold", 1)
def held_out(module: ModuleType) -> None:
    def judge(case: FoldCase) -> None:
        for fold in _folds(module, case):
            if set(fold.trained) & set(fold.tested):
                actual = f"trained on {fold.trained}, tested on {fold.tested}"
                raise Mistake("", case, "no example in both", actual)

    def on_everything(case: FoldCase) -> bool:
        return all(len(set(fold.trained)) == case.n for fold in _folds(module, case))

    cause = "the held-out fold is trained on: every model gets all the examples."
    _require(module, judge, {cause: on_everything})


@check("holds out every example once", 1)
def coverage(module: ModuleType) -> None:
    def drops_the_remainder(case: FoldCase) -> bool:
        left = case.n % case.folds
        return sorted(_times_tested(module, case)) == [0] * left + [1] * (case.n - left)

    def pads(case: FoldCase) -> bool:
        padding = ceil(case.n / case.folds) * case.folds - case.n
        return _times_tested(module, case) == [1] * (case.n - 1) + [1 + padding]

    def swaps(case: FoldCase) -> bool:
        trained = sorted(example for fold in _folds(module, case) for example in fold.trained)
        once = trained == list(range(1, case.n + 1))
        return once and set(_times_tested(module, case)) == {case.folds - 1}

    def repeats(case: FoldCase) -> bool:
        tested = [sorted(fold.tested) for fold in _folds(module, case)]
        return tested == tested[:1] * case.folds

    def runs_dry(case: FoldCase) -> bool:
        """Say whether the code acts as if it rounded the folds' size up, and ran out of rows."""
        too_large = (ceil(case.n / case.folds), case.n // case.folds + 1)
        empty = [size * (case.folds - 1) >= case.n for size in too_large]
        if mistake_from(_folds, module, case):  # It may crash by dividing by the empty fold's size.
            return any(empty)
        are_folds_missing = len(_folds(module, case)) < case.folds and not any(empty)
        return set(_times_tested(module, case)) == {1} and not are_folds_missing

    causes = {
        "every fold tests the same rows.": repeats,
        "the folds are too large, so the last can be empty, and has no accuracy.": runs_dry,
        "the rows left over, when the folds do not divide n, are never held out.": (
            drops_the_remainder
        ),
        "the folds are padded, as with the index -1, so the last row is held out again.": pads,
        "the model is trained on one fold and tested on the rest. Swap them.": swaps,
    }
    require(splits(), partial(_covers, module), causes)


@check("trains on all the other folds", 1)
def the_rest(module: ModuleType) -> None:
    def judge(case: FoldCase) -> None:
        for fold in _folds(module, case):
            rest = sorted(set(range(1, case.n + 1)) - set(fold.tested))
            trained = sorted(example for example in fold.trained if example not in fold.tested)
            expect(f"{case}. What is trained on, with {show(fold.tested)} held out?", trained, rest)

    _require(module, judge)


def _labelled(module: ModuleType, case: FoldCase) -> None:
    for fold in _folds(module, case):
        right = case.y[np.array(fold.trained, dtype=int) - 1]
        cause = "the trainer's labels are not those of its examples. Take both by the same indexes."
        expect(f"{case}. Which labels go with {show(fold.trained)}?", fold.labels, right, cause)


@check("keeps labels and params with the data", 1)
def aligned(module: ModuleType) -> None:
    def judge(case: FoldCase) -> None:
        _labelled(module, case)
        for fold in _folds(module, case):
            if fold.params != PARAMS:
                raise Mistake(
                    "", f"{case}. Which params does the trainer get?", PARAMS, fold.params
                )

    _require(module, judge)


@check("returns the mean accuracy", 1, "aligned")
def mean(module: ModuleType) -> None:
    def returns(summary: Callable, case: FoldCase) -> bool:
        folds, score = _run(module, case, form_of(module))
        return matches(score, summary([case.accuracy(fold.tested) for fold in folds]))

    def judge(case: FoldCase) -> None:
        folds, score = _run(module, case, form_of(module))
        pooled = case.accuracy([example for fold in folds for example in fold.tested])
        if not matches(score, pooled):  # Folds may be weighted by their sizes.
            right = np.mean([case.accuracy(fold.tested) for fold in folds])
            expect(f"{case}, held out as {show([fold.tested for fold in folds])}", score, right)

    summaries: dict[str, Callable] = {
        "the accuracies are added up, and never divided.": np.sum,
        "the error is returned, not the accuracy.": lambda scores: 1 - np.mean(scores),
        "a percentage is returned, not a share.": lambda scores: 100 * np.mean(scores),
        "only the last fold's accuracy is returned.": lambda scores: scores[-1],
        "only the first fold's accuracy is returned.": lambda scores: scores[0],
        "the best fold's accuracy is returned, not the mean.": np.max,
    }
    _require(module, judge, {cause: partial(returns, f) for cause, f in summaries.items()})

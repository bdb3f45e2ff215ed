"""Trying many inputs: which fail, whether a known mistake explains them, and the smallest one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, islice
from typing import Any, ClassVar, TypeVar

import numpy as np

from checking import NOT_WRITTEN, Crash, Mistake, OutOfTime
from probing import matches, mistake_from, with_causes

SHRINKING_TRIES = 80  # The search starts from the smallest failure, so it seldom needs more.
MAX_MISTAKES = 3  # An explanation with more mistakes would fit by chance.
T = TypeVar("T")

Judge = Callable[[Any], object]  # It raises a Mistake if the code is wrong on a case.
# A failure's cause is found in one of two ways. The simple one is a list of causes, each with a
# test of whether the code acts like it on a case.
Causes = Mapping[str, Callable[[Any], bool]]
# The other is a table of ways to get each step wrong, several of which may be combined. It maps a
# step and a way, such as ("prior", "ignored"), to the advice for the student.
AdviceTable = Mapping[tuple[str, str], str]
Wrong = dict[str, str]  # This is one such combination, as in {"prior": "ignored"}.
Acts = Callable[[Wrong, Any], bool]  # It says whether the code acts like that on a case.


@dataclass(frozen=True, eq=False)
class Case:
    """One input: n x d training rows, their classes from 0 to K - 1, and the rows to predict."""

    X: np.ndarray
    y: np.ndarray
    queries: np.ndarray
    AXES: ClassVar[tuple[str, ...]] = ("queries", "rows", "columns")  # It may shrink along these.

    @property
    def K(self) -> int:
        return int(self.y.max()) + 1

    @property
    def size(self) -> int:
        return self.X.size

    @property
    def fair(self) -> bool:
        """Say whether the handout fixes the result. A shrunken case may have lost that."""
        return self.X.shape[1] > 1 and self.K > 1 and len(set(self.y)) == self.K

    def length(self, axis: str) -> int:
        return {"queries": len(self.queries), "rows": len(self.y), "columns": self.X.shape[1]}[axis]

    def keeping(self, axis: str, kept: np.ndarray) -> Any:
        if axis == "queries":
            return replace(self, queries=self.queries[kept])
        if axis == "rows":
            return replace(self, X=self.X[kept], y=self.y[kept])
        return replace(self, X=self.X[:, kept], queries=self.queries[:, kept])


class Values:
    """An array as the key of a cache. Many cases have the same rows, and so the same model."""

    def __init__(self, array: np.ndarray) -> None:
        self.array = array
        self.key = array.shape, array.dtype, array.tobytes()

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Values) and self.key == other.key


def require(
    cases: Sequence[Case],
    judge: Judge,
    causes: Causes | None = None,
    shows: Callable[[Any], bool] = lambda _: False,
) -> None:
    """Raise the smallest failure. It names a cause if one alone fits the code on every case.

    `shows` says whether a case makes the mistake plain. Such a case is preferred to a smaller one,
    and is shrunk only as far as it still shows it.
    """
    failures = {case: found for case in cases if (found := mistake_from(judge, case))}
    if not failures:
        return
    plain_cases = [case for case in failures if _holds_on(shows, case)]
    case = min(plain_cases or failures, key=lambda case: case.size)
    mistake = failures[case]
    if mistake.likely == NOT_WRITTEN:
        raise mistake
    matching_causes = {}
    with suppress(OutOfTime):  # The failure stands, even with no time to study it.
        matching_causes = {
            name: acts for name, acts in (causes or {}).items() if holds_on_all(acts, cases)
        }
        # A smaller case must still show the same causes.
        tests = list(matching_causes.values())
        if plain_cases:
            tests.append(shows)
        smallest = shrink(case, partial(_fails_alike, judge, mistake, tests))
        mistake = mistake_from(judge, smallest) or mistake
    # `likely` is the cause that the judge itself has named, if any.
    has_one_new_cause = len(matching_causes) == 1 and not mistake.likely
    raise with_causes(mistake, *(matching_causes if has_one_new_cause else ()))


def _fails_alike(judge: Judge, mistake: Mistake, tests: list[Callable], case: Case) -> bool:
    """Say whether a case fails as another did with this `mistake`, and passes the `tests`."""
    other = mistake_from(judge, case)
    if other is None or signature(other) != signature(mistake):
        return False
    return all(_holds_on(test, case) for test in tests)


def _holds_on(test: Callable, case: Case) -> bool:
    return holds_on_all(test, [case])


def signature(mistake: Mistake) -> tuple:
    """Return what tells one bug from another: a crash's kind and place, or a result's defects."""
    if isinstance(mistake, Crash) and mistake.origin:
        return type(mistake.error).__name__, mistake.origin.file, mistake.origin.line
    actual = mistake.actual
    numbers = isinstance(actual, np.ndarray) and actual.dtype.kind == "f"
    return mistake.likely, type(actual), numbers and bool(np.isfinite(actual).all())


def explain(table: AdviceTable, fits: Callable[[Wrong], bool]) -> list[Wrong]:
    """Return the smallest combinations from the table that fit what the code does."""
    for count in range(MAX_MISTAKES + 1):
        guesses = (dict(pairs) for pairs in combinations(table, count))
        # Two ways to get one step wrong make a shorter dict, which is skipped.
        if fitting := [wrong for wrong in guesses if len(wrong) == count and fits(wrong)]:
            return fitting
    return []


def agreed(table: AdviceTable, fitting: Sequence[Wrong]) -> dict[str, str]:
    """Return, by its step, the advice that every one of these explanations has."""
    if not fitting:
        return {}
    first, *others = ({step: table[step, way] for step, way in wrong.items()} for wrong in fitting)
    return {
        step: advice
        for step, advice in first.items()
        if all(other.get(step) == advice for other in others)
    }


def require_explained(
    cases: Sequence[Case], judge: Judge, advice_by_step: dict[str, str], wrong: Wrong, acts: Acts
) -> None:
    """Raise a failure with this advice, on a case whose result needs every one of its mistakes."""

    def without(omitted: str) -> Wrong:
        return {step: way for step, way in wrong.items() if step != omitted}

    def shows(case: Case) -> bool:
        if not advice_by_step or not acts(wrong, case):
            return False
        return not any(acts(without(step), case) for step in advice_by_step)

    if mistake := mistake_from(partial(require, cases, judge, shows=shows)):
        raise with_causes(mistake, *advice_by_step.values())


def holds_on_all(holds: Callable[[T], object], cases: Iterable[T]) -> bool:
    """Say whether something holds on every case. A Mistake counts as no."""
    try:
        return all(map(holds, cases))
    except Mistake:
        return False


def shrink(case: Case, fails: Callable[[Case], bool]) -> Case:
    """Drop ever smaller runs of queries, rows and columns, for as long as the case still fails."""
    tries = SHRINKING_TRIES
    for axis in case.AXES:
        run = case.length(axis) // 2
        start = 0
        while run and tries:
            kept = np.delete(np.arange(case.length(axis)), slice(start, start + run))
            tries -= 1
            if len(kept) and (smaller := case.keeping(axis, kept)).fair and fails(smaller):
                case = smaller
            else:
                start += run
            if start >= case.length(axis):
                run = run // 2
                start = 0
    return case


def best_of(options: Iterable[T], cases: Sequence[Case], judge: Callable[[Any, T], object]) -> T:
    """Where the handout leaves a choice open, return the option that suits the code best.

    The first option on which nothing fails wins. If there is none, the code is wrong, and an option
    may get a few more cases right by luck. So all those with under twice the fewest failures count
    as equal. Of them, the one with the fewest crashes wins, and then the earliest.
    """
    tried = []
    hopeless = len(cases) + 1  # To save time, an option is given up at this many failures.
    for option in options:
        found = filter(None, (mistake_from(judge, case, option) for case in cases))
        failures = list(islice(found, hopeless))
        if not failures:
            return option
        if len(failures) == hopeless:
            continue
        if not any(isinstance(each, Crash) for each in failures):
            # A later option cannot crash less, so it wins only with half the failures or fewer.
            hopeless = len(failures) // 2 + 1
        crashes = [each for each in failures if isinstance(each, Crash)]
        # An AttributeError suggests that the code was written for another option.
        n_attribute_errors = sum(isinstance(each.error, AttributeError) for each in crashes)
        tried.append((option, len(failures), (len(crashes), n_attribute_errors)))
    fewest = min(failures for _, failures, _ in tried)
    close = [(counts, option) for option, n_failures, counts in tried if n_failures < 2 * fewest]
    return min(close, key=lambda each: each[0])[1]


def winners(scores: np.ndarray, margin: float) -> np.ndarray:
    """Mark the classes that each row may be given: a near tie can go either way."""
    return ~(scores < scores.max(axis=1, keepdims=True) - margin)


def are_allowed(predictions: np.ndarray, allowed: np.ndarray, names: Any = None) -> bool:
    """Say whether each prediction is the label of a class that its row allows."""
    names = np.arange(allowed.shape[1]) if names is None else names
    if predictions.shape != allowed.shape[:1]:
        return False
    return bool(((predictions[:, None] == names) & allowed).any(axis=1).all())


def expect_labels(
    given: Any, predictions: np.ndarray, allowed: np.ndarray, names: Any = None
) -> None:
    """Raise unless every prediction is allowed.

    In a tie, several labels are. If the code chose one of those, the feedback expects that one.
    """
    names = np.arange(allowed.shape[1]) if names is None else names
    if not are_allowed(predictions, allowed, names):
        preferred = predictions[:, None] == names if len(predictions) == len(allowed) else 0
        ranks = allowed * (1 + preferred)  # This is 0 if forbidden, 1 if allowed, 2 if also chosen.
        raise Mistake("", given, names[ranks.argmax(axis=1)], predictions)


def alike(first: np.ndarray, second: np.ndarray) -> bool:
    """Say whether two results of the student's code are the same finite numbers."""
    return second.dtype.kind in "iuf" and matches(first, second)


def classes(rng: np.random.Generator, n: int, K: int) -> np.ndarray:
    """Return n labels in uneven shares. The first K are 0 to K - 1, so that each occurs."""
    return np.r_[np.arange(K), rng.choice(K, n - K, p=rng.dirichlet(np.full(K, 3)))]


def between(rng: np.random.Generator, lowest: int, highest: int) -> int:
    """Return a random whole number from `lowest` to `highest`, both included."""
    return int(rng.integers(lowest, highest + 1))

"""Properties that rest on one another, and putting a question to a student's code."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from copy import copy
from dataclasses import dataclass
from functools import wraps
from inspect import unwrap
from types import ModuleType
from typing import Any, TypeVar, cast

import numpy as np
from scipy import sparse

import checking
from checking import NO_RETURN, NOT_WRITTEN, Forbidden, Mistake, OutOfTime, Remark, crash, inside
from session import FAMILIES, remembered, repeatable, replaced, resumed, session

SECONDS = 10  # A check may take this much CPU time. A plain solution needs under a fiftieth of it.
AS_INDEXES = "the labels are used as indexes, as if they always ran 0, 1, 2, ... or 1, 2, 3, ..."
POSITIONS = "predict returns class indexes, 0..K-1, not labels."
CHANGES_DATA = "training changes the caller's data in place. Work on a copy."
Function = TypeVar("Function", bound=Callable)


class Given(str):
    """An input in words. `write` returns lines that a student can paste to try it."""

    write: Callable[[], str]

    def __new__(cls, words: object, write: Callable[[], str]) -> "Given":
        given = super().__new__(cls, words)
        given.write = write
        return given

    def __add__(self, question: str) -> "Given":
        return Given(f"{self}{question}", self.write)

    @property
    def script(self) -> str:
        try:
            return self.write()
        except ValueError:  # The data is too large to write out.
            return ""


@dataclass(eq=False)
class Property:
    """A test that may rest on others, and whose outcome they can ask for.

    `declare` makes it one of the assignment's checks.
    """

    module: str
    title: str
    points: int
    test: Callable
    siblings: "Checks"
    rests_on: Sequence[str] = ()  # If one of these siblings fails too, it is the one to mend first.
    seconds: int = SECONDS
    only_without_key: bool = False  # With a key, the predictions files earn these points.
    split_from: str = ""
    examples: Sequence[Callable] = ()
    as_given: Callable[[ModuleType, Any], Any] = lambda _, given: given  # It adds a script.

    @property
    def name(self) -> str:
        return f"{self.module}: {self.title}"

    def run(self, module: ModuleType, seed: int | None = None) -> Remark | None:
        with session(seed):
            try:
                return _tested(self, module)
            except Mistake as mistake:
                failed = (name for name in self.rests_on if not self.siblings.passes(name, module))
                earlier = self.siblings.named(next(failed, ""))
                mistake = copy(mistake)
                mistake.given = self.as_given(module, mistake.given)
                if earlier and not mistake.likely:
                    mistake.footnote += f'\nStart with "{earlier.title}", which also fails.'
                raise mistake from None

    def declare(self) -> None:
        @wraps(self.test)
        def test(module: ModuleType, rng: np.random.Generator) -> Remark | None:
            with resumed(rng) as current:
                if current.module is not module:  # One session may serve a whole class.
                    current.seen.clear()
                    current.module = module
                return self.run(module)

        declare = checking.check(
            self.module,
            self.title,
            self.points,
            once=True,
            seconds=self.seconds,
            only_without_key=self.only_without_key,
            split_from=self.split_from,
            examples=self.examples,
        )
        declare(test)


class Checks(list[Property]):
    """The properties of one file, which know each other by their functions' names.

    None refers to another directly, so the rubric can hide any one from the students' kit.
    """

    def named(self, name: str) -> Property | None:
        """Return a property, or None if it is hidden."""
        return next((each for each in self if each.test.__name__ == name), None)

    def passes(self, name: str, module: ModuleType) -> bool:
        """Say whether a module passes a property. In the kit, it is taken to pass a hidden one."""
        check = self.named(name)
        return check is None or mistake_from(_tested, check, module) is None

    def run(self, name: str, module: ModuleType) -> None:
        """Raise a property's Mistake, unless it is hidden."""
        if check := self.named(name):
            check.run(module)


@remembered
def _tested(check: Property, module: ModuleType) -> Remark | None:
    return check.test(module)


def mistake_from(attempt: Callable, *arguments: Any) -> Mistake | None:
    """Return the Mistake that a call raises, if it raises one."""
    try:
        attempt(*arguments)
    except Mistake as mistake:
        return mistake
    return None


def collector(checks: Checks, module: str, **common: Any) -> Callable:
    """Return a decorator that turns a function into a Property of `module`, and lists it."""

    def check(title: str, points: int, *rests_on: str, **options: Any) -> Callable:
        def add(test: Callable) -> Property:
            fields: dict[str, Any] = {"siblings": checks, "rests_on": rests_on}
            checks.append(Property(module, title, points, test, **fields | common | options))
            return checks[-1]

        return add

    return check


def prepare(checks: Sequence[Property], names: list[str], rng: np.random.Generator) -> None:
    """Make the inputs of the checks with these names, and the right answers to them."""
    # A check may use any family of inputs that its own file has by name.
    parts = [unwrap(check.test).__globals__ for check in checks if check.name in names]
    with resumed(rng):
        for inputs in FAMILIES:
            used = any(part.get(inputs.__name__) is inputs for part in parts)
            for case in inputs() if used else ():
                getattr(case, "right", None)  # This fills its cache.


def with_causes(mistake: Mistake, *causes: str) -> Mistake:
    """Return a copy of a failure that names these causes too. A session keeps the original."""
    named = copy(mistake)
    if mistake.likely != NOT_WRITTEN:
        lines = "\n".join([mistake.likely, *causes]).splitlines()
        named.likely = "\n".join(dict.fromkeys(filter(None, lines)))
    return named


@contextmanager
def diagnosed(
    module: ModuleType, *probes: Callable[[ModuleType], Mistake | None]
) -> Iterator[None]:
    """If the block fails, try each probe. A probe looks for one mistake on an input of its own,
    which no other mistake disturbs, so each cause is shown beside an input that shows it."""
    try:
        yield
    except Mistake as mistake:
        if mistake.likely == NOT_WRITTEN:
            raise
        found = [mistake] if mistake.likely else []
        for probe in probes:
            with suppress(Exception, OutOfTime):  # The failure stands, even if it is not studied.
                other = probe(module)
                if other and all(other.likely not in earlier.likely for earlier in found):
                    found.append(other)
        found = [each for each in found if each.likely] or [mistake]
        first = copy(found[0])
        first.footnote += "".join(f"\n{other}" for other in found[1:])
        raise first from None


def observation(function: Function) -> Function:
    """Mark a function that runs a student's code, in their process, and returns what it saw."""

    @wraps(function)
    def seeded_run(module: ModuleType, *arguments: Any, **keywords: Any) -> Any:
        with repeatable():
            return function(module, *arguments, **keywords)

    return cast(Function, inside(seeded_run))


@contextmanager
def crash_as_mistake(module: ModuleType, given: Any, expected: Any) -> Iterator[None]:
    """Turn an exception of a student's code into a Crash."""
    try:
        yield
    except (Exception, SystemExit) as error:
        raise crash(error, module, given, expected) from None


def returned(result: Any, given: Any) -> Any:
    """Return a result, or raise the Mistake of a missing `return`."""
    if result is None:
        raise Mistake(NO_RETURN, given, "a result", None)
    return result


def _dense_copies(arrays: Sequence) -> list[np.ndarray]:
    return [np.array(each.toarray() if sparse.issparse(each) else each) for each in arrays]


def fails_if_data_changes(train: Callable[..., None]) -> Callable[..., Mistake | None]:
    """Turn `train(module, X, y, ...)` into a test, which also takes the input in words first.

    It returns a failure if training changes X or y. A crash is another check's business.
    """

    @observation
    def afterwards(module: ModuleType, X: Any, y: Any, *more: Any) -> list[np.ndarray]:
        with suppress(Exception, SystemExit):
            train(module, X, y, *more)
        return _dense_copies([X, y])

    def changes(given: Any, module: ModuleType, X: Any, y: Any, *more: Any) -> Mistake | None:
        before = _dense_copies([X, y])
        for old, new in zip(before, afterwards(module, X, y, *more), strict=True):
            if not np.array_equal(old, new):
                question = f"{given}. What does the data hold afterwards?"
                return Mistake(CHANGES_DATA, question, old, new)
        return None

    return changes


def raise_if_found(mistake: Mistake | None) -> None:
    """Raise the Mistake, if there is one."""
    if mistake:
        raise mistake


@contextmanager
def forbidding(*classes: type) -> Iterator[None]:
    """Fail if the block trains one of these ready-made scikit-learn models."""

    def refuse(model: Any, *args: Any, **kwargs: Any) -> None:
        name = type(model).__name__
        raise Forbidden(f"scikit-learn's own {name} is used. The task is to write it yourself.")

    with ExitStack() as patches:
        for ready_made in classes:
            for method in ("fit", "partial_fit"):
                if hasattr(ready_made, method):
                    patches.enter_context(replaced(ready_made, method, refuse))
        yield


def construct(kind: Callable, **settings: Any) -> Any:
    """Call a constructor with the handout's names or, if it has others, in the handout's order."""
    code = getattr(unwrap(kind.__init__), "__code__", None)  # type: ignore[misc]
    named = code and set(settings) <= set(code.co_varnames)
    return kind(**settings) if named else kind(*settings.values())


def matches(actual: Any, expected: Any) -> bool:
    """Say whether a value has the expected shape, and numbers within 1e-4 of the expected ones."""
    try:
        values = np.asarray(actual, dtype=float)
    except (TypeError, ValueError):
        return False
    return values.shape == np.shape(expected) and bool(np.all(np.abs(values - expected) <= 1e-4))


def expect(given: Any, actual: Any, expected: Any, likely: str = "") -> None:
    """Fail, with the cause `likely`, unless the numbers match."""
    if not matches(actual, expected):
        raise Mistake(likely, given, np.asarray(expected), actual)


def flat(predictions: Any) -> np.ndarray:
    """Return predictions of any shape as a flat array."""
    return np.asarray(predictions).ravel()

"""What the checks of hw1's two learners share: a case, and how it is put to the student's code."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product
from types import ModuleType
from typing import Any

import numpy as np
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.tree import DecisionTreeClassifier

from cases import Case
from checking import Mistake, literal, show
from forms import Form, to_bits
from probing import (
    Given,
    crash_as_mistake,
    fails_if_data_changes,
    flat,
    forbidding,
    observation,
    returned,
)
from session import remembered

# A `Form` is a way to hold the data, such as dense or sparse. Only cases of up to this many cells
# are used to find which form the code wants, as the wrong one can be very slow.
SMALL = 400


@dataclass(frozen=True, eq=False)
class Documents(Case):
    """Rows of present and absent words. The student's code gets them as columns."""

    learner: str  # Its functions' names start with this.
    params: dict
    word_copies: int = 1  # Copies of each word make the documents long.
    document_copies: int = 1  # Copies of each document make the counts large.

    @property
    def size(self) -> int:
        return self.X.size * self.word_copies * self.document_copies

    @property
    def data(self) -> np.ndarray:
        return np.tile(self.X, (self.document_copies, self.word_copies))

    @property
    def labels(self) -> np.ndarray:
        return np.tile(self.y, self.document_copies)

    @property
    def long_queries(self) -> np.ndarray:
        return np.tile(self.queries, self.word_copies)

    def __str__(self) -> str:
        documents, queries = (show(" ".join(to_bits(rows))) for rows in (self.X, self.queries))
        copies = {"word": self.word_copies, "document": self.document_copies}
        repeats = "".join(f", each {what} {n} times" for what, n in copies.items() if n > 1)
        return (
            f"params {self.params}; documents, a bit per word, {documents}; "
            f"labels {show(self.y)}{repeats}. Predict {queries}"
        )

    def with_script(self, form: Form) -> Given:
        return Given(self, partial(self._script, form))

    def _script(self, form: Form) -> str:
        def tiled(values: np.ndarray, copies: tuple[int, ...]) -> str:
            text = literal(values.tolist())
            return f"np.tile({text}, {copies})" if max(copies) > 1 else text

        data = tiled(self.X.T, (self.word_copies, self.document_copies))
        train = f"{self.learner}_train"
        predict = f"{self.learner}_predict"
        lines = [*form.imports, f"from {self.learner} import {predict}, {train}"]
        lines.append(f"data = {form.code(data)}")
        lines.append(f"labels = np.array({tiled(self.y, (self.document_copies,))})")
        lines.append(f"queries = {form.code(tiled(self.queries.T, (self.word_copies, 1)))}")
        lines.append(f"model = {train}(data, labels, {self.params})")
        return "\n".join([*lines, f"print({predict}(queries, model))"])


def train_and_predict(
    module: ModuleType, learner: str, data: Any, labels: np.ndarray, queries: Any, params: dict
) -> np.ndarray | None:
    """Return what the student's learner predicts, with scikit-learn's own learners forbidden."""
    with forbidding(BernoulliNB, MultinomialNB, DecisionTreeClassifier):
        train = getattr(module, f"{learner}_train")
        predict = getattr(module, f"{learner}_predict")
        predicted = predict(queries, train(data, labels, dict(params)))
    return None if predicted is None else flat(predicted)


_observe = observation(train_and_predict)


def arguments(case: Documents, form: Form) -> tuple:
    """Return what `train_and_predict` takes after the module."""
    return case.learner, form(case.data.T), case.labels, form(case.long_queries.T), case.params


@remembered
def predictions(module: ModuleType, case: Documents, form: Form) -> np.ndarray:
    """Return the module's labels for a case's queries. A crash raises a Mistake."""
    with crash_as_mistake(module, case, "a label for each document"):
        seen = _observe(module, *arguments(case, form))
    return np.asarray(returned(seen, case))


def run_example(module: ModuleType, case: Documents, form: Form) -> Given:
    """Run an example. A failure carries a script that repeats it."""
    given = case.with_script(form)
    with crash_as_mistake(module, given, "a label for each document"):
        _observe(module, *arguments(case, form))
    return given


def with_script(
    form_of: Callable[[ModuleType], Form], module: ModuleType, failed_input: Any
) -> Any:
    """Return a failure's input. A case gets a script, in the form that the code takes."""
    if hasattr(failed_input, "with_script"):
        return failed_input.with_script(form_of(module))
    return failed_input


@fails_if_data_changes
def _training(module: ModuleType, data: Any, labels: Any, learner: str, params: dict) -> None:
    getattr(module, f"{learner}_train")(data, labels, dict(params))


def changes_data(module: ModuleType, case: Documents, form: Form) -> Mistake | None:
    """Return the Mistake of a trainer that changes its caller's data, if this one does."""
    # The decorator takes the case, to describe the input with.
    return _training(case, module, form(case.data.T), case.labels, case.learner, case.params)


def every_document(words: int) -> np.ndarray:
    """Return all the 2^words documents that this many words can make."""
    return np.array(list(product((0, 1), repeat=words)))

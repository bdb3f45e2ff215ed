"""What the checks of hw1's two learners share: a case, and how it is put to the student's code."""

from dataclasses import dataclass
from itertools import product
from types import ModuleType

import numpy as np
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.tree import DecisionTreeClassifier

from cases import Case
from checking import Mistake, show
from forms import Form, to_bits
from probing import changed_data, flat, forbidding, returned, trying
from session import remembered

SMALL = 400  # cells. Cases up to this size choose the form, as a wrong form can be very slow.


@dataclass(frozen=True, eq=False)
class Documents(Case):
    """Rows of present and absent words. The student's code gets them as columns."""

    learner: str  # the start of its functions' names
    params: dict
    word_copies: int = 1  # makes the documents long
    document_copies: int = 1  # makes the counts large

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
    def asked(self) -> np.ndarray:
        return np.tile(self.queries, self.word_copies)

    def __str__(self) -> str:
        documents, queries = (show(" ".join(to_bits(rows))) for rows in (self.X, self.queries))
        copies = {"word": self.word_copies, "document": self.document_copies}
        repeats = "".join(f", each {what} {n} times" for what, n in copies.items() if n > 1)
        return (
            f"params {self.params}; documents, a bit per word, {documents}; "
            f"labels {show(self.y)}{repeats}. Predict {queries}"
        )


@remembered
def predictions(module: ModuleType, case: Documents, form: Form) -> np.ndarray:
    with (
        trying(module, case, "a label for each document"),
        forbidding(BernoulliNB, MultinomialNB, DecisionTreeClassifier),
    ):
        train, predict = (getattr(module, f"{case.learner}_{f}") for f in ("train", "predict"))
        model = train(form(case.data.T), case.labels, dict(case.params))
        return flat(returned(predict(form(case.asked.T), model), case))


def changes_data(module: ModuleType, case: Documents, form: Form) -> Mistake | None:
    def train(data: np.ndarray, labels: np.ndarray) -> None:
        getattr(module, f"{case.learner}_train")(data, labels, dict(case.params))

    return changed_data(case, train, form(case.data.T), case.labels)


def every_document(words: int) -> np.ndarray:
    return np.array(list(product((0, 1), repeat=words)))

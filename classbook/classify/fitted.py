"""A protocol for `Model`, for the modules that `model.py` imports and so cannot import it back."""

from typing import Protocol

from numpy.typing import NDArray

from classbook.classify.expected import Expected
from classbook.classify.fallbacks import Fallback
from classbook.classify.learners import Rows
from classbook.classify.learners.predictor import Predictor
from classbook.classify.profile import Profile
from classbook.reading.schema import Schema


class FittedModel(Protocol):
    """The part of `Model` that describes its training rows and scores new ones."""

    schema: Schema
    typical: Profile
    predictor: Predictor
    fallbacks: list[Fallback]

    @property
    def expected(self) -> Expected: ...

    def score_rows(self, rows: Rows) -> NDArray: ...

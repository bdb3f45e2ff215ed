"""The interface of the five models that `classbook fit` trains, and where each is found."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from classbook.errors import InputError
from classbook.reading.frames import Columns
from classbook.search.estimates import HeldOut
from classbook.search.leaderboard import LeaderboardRow
from classbook.search.plan import DEFAULT_PLAN, Plan

if TYPE_CHECKING:
    from classbook.classify.learners.encoder import Encoder

_HOMES = {
    "best": ("blended", "Search"),
    "boost": ("blended", "Boost"),
    "bayes": ("calibrated_bayes", "CalibratedBayes"),
    "bernoulli": ("bernoulli", "Bernoulli"),
    "tree": ("tree", "Tree"),
}
MAX_SHORT_TEXT_LENGTH = 500  # This many characters make a message or a review, and not an article.

Rows: TypeAlias = pd.DataFrame | Columns  # A few rows are quicker as bare columns.


@dataclass
class FitResult:
    """What a fit measured on the way. Only a search measures anything."""

    held_out: HeldOut | None = None
    leaderboard: list[LeaderboardRow] = field(default_factory=list)


class Learner(ABC):
    """What one --model does with typed rows: fit, score, and store itself.

    It is made from `kinds`, which says whether each feature is a "number", a "category" or a
    "text". Classes are numbered from 0, and every one has a row.
    """

    takes_columns = False  # It also scores `Columns`, and not just a DataFrame.
    encoder: "Encoder | None" = None

    @abstractmethod
    def fit(self, rows: pd.DataFrame, y: np.ndarray, plan: Plan = DEFAULT_PLAN) -> FitResult:
        """Learn from n rows and their classes. The plan says how to hold rows out."""

    @abstractmethod
    def probabilities(self, rows: Any) -> np.ndarray:
        """Return n x K probabilities."""

    @abstractmethod
    def state(self) -> dict[str, Any]:
        """Return what was learned, as named arrays and JSON values."""

    @abstractmethod
    def restore(self, state: dict[str, Any]) -> None:
        """Take back a state, raising ValueError if it does not hold together."""


class OnlineLearner(Learner):
    """One that only counts, so that a further `fit` adds to what it has learnt."""

    class_counts: np.ndarray

    def fit(self, rows: pd.DataFrame, y: np.ndarray, plan: Plan = DEFAULT_PLAN) -> FitResult:
        self.count(rows, y)
        self.settle()
        return FitResult()

    @abstractmethod
    def count(self, rows: pd.DataFrame, y: np.ndarray) -> None:
        """Take in one batch of a stream. It may bring new classes."""

    @abstractmethod
    def settle(self) -> None:
        """End a stream: make ready to predict, and drop all that a model file must not hold."""

    def _count_classes(self, y: np.ndarray) -> int:
        """Return the number of classes so far."""
        n_classes = max(len(self.class_counts), y.max() + 1)
        earlier = np.pad(self.class_counts, (0, n_classes - len(self.class_counts)))
        self.class_counts = earlier + np.bincount(y, minlength=n_classes)
        return n_classes


def new_learner(name: str, kinds: dict[str, str], encoder: "Encoder | None" = None) -> Learner:
    """Return the learner that --model names. Its module is imported only now, as some are slow."""
    module, learner = _HOMES[name]
    make = getattr(import_module(f"{__name__}.{module}"), learner)
    return make(kinds, encoder) if name == "best" else make(kinds)


def open_encoder(encoder: str | Path | None, name: str, kinds: dict[str, str]) -> "Encoder | None":
    """Return the sentence encoder that the user named for a new model, downloading it if need be.

    It remembers its vectors, so all the learners of one run should share it.
    """
    if encoder is None:
        return None
    if name != "best":
        raise InputError(f"Only --model best can use --encoder; {name} learns from words alone.")
    if "text" not in kinds.values():
        raise InputError(
            "--encoder is for text, and no column was read as text. "
            "To have one read so, pass --column NAME=text."
        )
    from classbook.classify.learners.encoder import Encoder

    return Encoder.named(str(encoder))


def attach_encoder(learner: Learner, encoder: str | Path | None) -> None:
    """Give a loaded model its encoder from where the user says, downloading it if need be."""
    if encoder is None:
        return
    if learner.encoder is None:
        raise InputError("This model was trained without an encoder, so leave --encoder out.")
    learner.encoder.open(str(encoder), download=True)


def encoder_facts(learner: Learner) -> dict[str, Any] | None:
    """Return the name, revision, checksum and width of the learner's encoder, if it has one."""
    if learner.encoder is None:
        return None
    return {key: getattr(learner.encoder, key) for key in ("name", "revision", "checksum", "width")}


def encoder_hint(name: str, kinds: dict[str, str], rows: pd.DataFrame) -> str | None:
    """Return a line on --encoder for a user whose text is short, which is where it helps most."""
    lengths = [rows[column].str.len().median() for column in kinds if kinds[column] == "text"]
    if name != "best" or not lengths or max(lengths) > MAX_SHORT_TEXT_LENGTH:
        return None
    return (
        "Short text is often classed better with a pretrained encoder. For English, "
        "try --encoder Xenova/all-MiniLM-L6-v2 (needs the `encoder` extra)."
    )

"""The five kinds of model that `classbook fit` trains: each a learner behind an encoding."""

from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from classbook.errors import InputError
from classbook.search.plan import DEFAULT_PLAN, Plan

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from classbook.classify.kinds.encoder import Encoder
    from classbook.reading.frames import Columns

_HOMES = {
    "best": ("blended", "Search"),
    "boost": ("blended", "Boost"),
    "bayes": ("calibrated_bayes", "CalibratedBayes"),
    "bernoulli": ("bayes", "Bernoulli"),
    "tree": ("tree", "Tree"),
}
NAMES = tuple(_HOMES)
ONLINE = ("bayes", "bernoulli")  # whose `fit` adds to the model
SHORT_TEXT = 500  # characters: a message or a review, not an article

Rows: TypeAlias = "pd.DataFrame | Columns"  # a few are quicker as bare columns


class Learner(Protocol):
    """Rows are typed as `kinds` says. Classes are numbered from 0, and every one has a row."""

    def fit(self, rows: "pd.DataFrame", y: "np.ndarray", plan: Plan = DEFAULT_PLAN) -> None: ...

    def probabilities(self, rows: "pd.DataFrame") -> "np.ndarray": ...

    def state(self) -> dict[str, Any]:
        """Return what was learned, as named arrays and JSON values."""

    def restore(self, state: dict[str, Any]) -> None:
        """Take back a state, raising ValueError if it does not hold together."""


def new_learner(name: str, kinds: dict[str, str], encoder: "Encoder | None" = None) -> Learner:
    if name not in _HOMES:
        raise InputError(f"The model can be {', '.join(NAMES)}, but not {name!r}.")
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
    from classbook.classify.kinds.encoder import Encoder

    return Encoder.named(str(encoder))


def attach_encoder(learner: Learner, encoder: str | Path | None) -> None:
    """Give a loaded model its encoder from where the user says, downloading it if need be."""
    if encoder is None:
        return
    if (own := getattr(learner, "encoder", None)) is None:
        raise InputError("This model was trained without an encoder, so leave --encoder out.")
    own.open(str(encoder), download=True)


def encoder_facts(learner: Learner) -> dict[str, Any] | None:
    """Return the name, revision, checksum and width of the learner's encoder, if it has one."""
    own = getattr(learner, "encoder", None)
    return own and {key: value for key, value in asdict(own).items() if key != "whole"}


def encoder_hint(name: str, kinds: dict[str, str], rows: "pd.DataFrame") -> str | None:
    """Return a line on --encoder for a user whose text is short, which is where it helps most."""
    lengths = [rows[column].str.len().median() for column in kinds if kinds[column] == "text"]
    if name != "best" or not lengths or max(lengths) > SHORT_TEXT:
        return None
    return (
        "Short text is often classed better with a pretrained encoder. For English, "
        "try --encoder Xenova/all-MiniLM-L6-v2 (needs the `encoder` extra)."
    )

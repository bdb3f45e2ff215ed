"""The five kinds of model that `classbook fit` trains: each a learner behind an encoding."""

from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from classbook.errors import InputError
from classbook.search.plan import DEFAULT_PLAN, Plan

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from classbook.classify.kinds.encoder import Encoder

_HOMES = {
    "best": ("search", "Search"),
    "boost": ("boost", "Boost"),
    "bayes": ("calibrated_bayes", "CalibratedBayes"),
    "bernoulli": ("bayes", "Bernoulli"),
    "tree": ("tree", "Tree"),
}
NAMES = tuple(_HOMES)
ONLINE = ("bayes", "bernoulli")  # whose `fit` adds to the model
SHORT_TEXT = 500  # characters: a message or a review, not an article


class Learner(Protocol):
    """Rows are typed as `kinds` says. Classes are numbered from 0, and every one has a row."""

    def fit(self, rows: "pd.DataFrame", y: "np.ndarray", plan: Plan = DEFAULT_PLAN) -> None: ...

    def probabilities(self, rows: "pd.DataFrame") -> "np.ndarray": ...

    def state(self) -> dict[str, Any]:
        """Return what was learned, as named arrays, bytes and JSON values."""

    def restore(self, state: dict[str, Any]) -> None:
        """Take back a state, raising ValueError if it does not hold together."""


def new_learner(name: str, kinds: dict[str, str], encoder: "Encoder | None" = None) -> Learner:
    if name == "best" and "text" in kinds.values():
        from classbook.classify.kinds.text import Text

        return Text(kinds, encoder)
    return _learner_class(name)(kinds)


def restore_learner(name: str, kinds: dict[str, str], state: dict[str, Any]) -> Learner:
    learner: Learner
    if name == "bayes" and "tallies" not in state:  # first trained in format 1
        from classbook.legacy.models.bayes import Multinomial

        learner = Multinomial(kinds)
    elif "text_model" in state:
        learner = new_learner(name, kinds)
    else:  # the state says which learner it is for, whatever the columns hold
        learner = _learner_class(name)(kinds)
    learner.restore(state)
    return learner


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
    return own and asdict(own)


def encoder_hint(name: str, kinds: dict[str, str], rows: "pd.DataFrame") -> str | None:
    """Return a line on --encoder for a user whose text is short, which is where it helps most."""
    lengths = [rows[column].str.len().median() for column in kinds if kinds[column] == "text"]
    if name != "best" or not lengths or max(lengths) > SHORT_TEXT:
        return None
    return (
        "Short text is often classed better with a pretrained encoder. For English, "
        "try --encoder Xenova/all-MiniLM-L6-v2 (needs the `encoder` extra)."
    )


def _learner_class(name: str) -> Any:
    if name not in _HOMES:
        raise InputError(f"The model can be {', '.join(NAMES)}, but not {name!r}.")
    module, learner = _HOMES[name]
    return getattr(import_module(f"{__name__}.{module}"), learner)

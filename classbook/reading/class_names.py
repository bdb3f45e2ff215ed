"""Labels that are spelt in several ways, and name one class."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from classbook.errors import InputError
from classbook.reading.messages import format_list, warn
from classbook.reading.numbers import is_number
from classbook.reading.spellings import TRUTHS

# These short labels are words and not codes, however they are capitalised.
SHORT_WORDS = {*TRUTHS, "ok", "on", "off", "up"}


def class_key(label: str) -> str:
    """Return what is left of a label without case, spaces, a last full stop and its tags' order."""
    if is_number(label) or not re.search(r"\w", label):
        return label
    tags = re.split("[,;|]", label.casefold().removesuffix("."))
    if label.startswith("["):  # This is how a list is spelt.
        tags = [tag.strip("[]'\" ") for tag in tags]
    # A space between digits stays, as it may set two numbers apart.
    return ",".join(sorted(re.sub(r"(?<!\d)\s+|\s+(?!\d)", "", tag.strip()) for tag in tags))


@dataclass
class ClassNames:
    """Gives each class the spelling that is commonest in the first batch that has it."""

    column: str
    is_exact: bool  # The user has said that every spelling is a class of its own.
    # Each class's key has its usual spelling.
    spellings: dict[str, str] = field(default_factory=dict)
    joined: dict[str, str] = field(default_factory=dict)  # Each other spelling has its class.

    @classmethod
    def of_model(cls, column: str, classes: Sequence, is_exact: bool) -> Self:
        """A model that keeps two such spellings apart takes every label as it stands."""
        spellings = {class_key(str(each)): str(each) for each in classes}
        return cls(column, is_exact or len(spellings) < len(classes), spellings)

    def spell(self, labels: np.ndarray) -> np.ndarray:
        """Return the labels, each in its class's usual spelling."""
        if self.is_exact or labels.dtype != object:
            return labels
        codes, texts = pd.factorize(labels)
        for text in texts[np.argsort(-np.bincount(codes), kind="stable")]:
            usual = self.spellings.setdefault(class_key(text), text)
            if usual != text:
                self._require_one_class(usual, text)
                self.joined[text] = usual
        return np.array([self.joined.get(text, text) for text in texts], object)[codes]

    def say_which_were_joined(self) -> None:
        """Warn of every spelling that was changed."""
        if self.joined:
            warn(
                f"The labels {format_list(self.joined)} are read as "
                f"{format_list(self.joined.values())}. To keep them apart, pass --column "
                f"'{self.column}=category'."
            )

    def _require_one_class(self, usual: str, other: str) -> None:
        """Case tells short codes apart, as it does the genotypes AA and Aa."""
        key = class_key(usual)
        is_code = len(key) <= 2 or (len(key) <= 4 and len(set(key)) <= 2)
        differs_in_case = re.findall(r"\w", usual) != re.findall(r"\w", other)
        if is_code and differs_in_case and key not in SHORT_WORDS:
            raise InputError(
                f"The labels {format_list([usual, other])} may be one class or two. If they are "
                f"one, spell them alike. If they are two, pass --column '{self.column}=category'."
            )

"""The label column: its values, whether they are classes, and a model's spelling of them."""

from collections import Counter

import numpy as np
import pandas as pd

from classbook.errors import InputError
from classbook.reading.cells import as_text
from classbook.reading.frames import Table
from classbook.reading.messages import some, warn
from classbook.reading.numbers import is_number, to_numbers
from classbook.reading.options import MAX_CLASSES
from classbook.reading.spellings import respell, warn_of_lookalikes


def read_labels(column: pd.Series, table: Table, typed: bool) -> np.ndarray:
    """Return the labels as text, or as they are if `typed`. Only an empty cell is no label."""
    texts = as_text(column).str.normalize("NFC")
    if (texts == "").any():
        raise InputError(
            f"{table.source}, row {(texts == '').idxmax()}: the label ({column.name!r}) is blank."
        )
    labels = np.array(column.tolist()) if typed and column.dtype != "str" else None
    if labels is not None and labels.dtype.kind in "biuf":
        return labels
    return texts.to_numpy(object)


def check_labels(labels: np.ndarray, name: str, chosen: bool) -> None:
    """Refuse labels that are measurements or IDs, unless the user has `chosen` to keep them."""
    distinct = pd.Series(pd.unique(labels))
    K, n, texts = len(distinct), len(labels), as_text(distinct)
    advice = f"Choose the label with --label, or insist with --column '{name}=category'."
    if not chosen and is_number(texts).mean() > 0.9:
        fractions = texts.str.contains("[.,][0-9]*[1-9]").any()
        most = min(10, max(2, n / 2)) if fractions else max(20, min(100, n / 4))
        if most < K:
            raise InputError(
                f"The label column {name!r} looks continuous, with {K:,} different numbers in "
                f"{n:,} rows, and classbook predicts classes. {advice}"
            )
    check_class_count(K)
    if not chosen and max(20, n / 2) < K:
        raise InputError(f"The label column {name!r} has {K:,} values in {n:,} rows. {advice}")


def check_class_count(K: int) -> None:
    if K > MAX_CLASSES:
        raise InputError(f"There are {K:,} or more classes; the limit is {MAX_CLASSES:,}.")


def warn_of_odd_classes(counts: Counter) -> None:
    warn_of_lookalikes((label for label in counts if isinstance(label, str)), "classes")
    if single := [label for label, count in counts.items() if count == 1]:
        warn(f"A class of one row cannot be both learnt and tested: {some(sorted(single))}.")


def like_classes(labels: np.ndarray, classes: list) -> np.ndarray:
    """Return the labels in the spelling and type of a model's classes."""
    known = dict(zip(as_text(pd.Series(classes)), classes, strict=True))
    codes, texts = pd.factorize(as_text(pd.Series(labels)))
    meant = respell(texts, known)
    if meant:
        warn(f"The labels {some(meant)} are read as {some(known[c] for c in meant.values())}.")
    values = [known.get(meant.get(text, text), text) for text in texts]
    if isinstance(classes[0], str):
        return np.array(values, object)[codes]
    numbers = to_numbers(as_text(pd.Series(values, dtype=object)), ".")
    for j, value in enumerate(values):
        if isinstance(value, str):
            if np.isnan(numbers[j]):
                raise InputError(f"Labels mix text and numbers: {classes[0]!r}, {value!r}.")
            values[j] = int(numbers[j]) if numbers[j].is_integer() else numbers[j]
    return np.array(values)[codes]

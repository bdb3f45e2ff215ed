"""The label column: its values, whether they are classes, and a model's spelling of them."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from classbook.errors import InputError
from classbook.reading.cells import as_text, spell
from classbook.reading.frames import Table
from classbook.reading.matching import find_column
from classbook.reading.messages import format_list, warn
from classbook.reading.numbers import is_blank, is_number, read_number
from classbook.reading.options import MAX_CLASSES
from classbook.reading.spellings import TRUTHS, respell, warn_of_lookalikes
from classbook.reading.tables import as_frame

LABEL_NAMES = ("label", "target")
R_BLANK = "NA"
MIN_SORTED_KEYS = 4  # This many keys are seldom in alphabetical order by chance.
# A likelier label is sought in this many rows and columns.
PROBE_ROWS = 200
PROBE_COLUMNS = 50


def default_label(table: Table) -> str:
    """Return the last column. JSON's keys have no order to rely on, so a name counts first."""
    if not table.keyed:
        return table.names[-1]
    named = [name for usual in LABEL_NAMES for name in table.names if name.casefold() == usual]
    if named:
        return named[0]
    advice = f"Name the label with --label: the keys are {format_list(table.names)}."
    if table.last is None:
        raise InputError(f"The rows of {table.source} do not all end with the same key. {advice}")
    if len(table.names) >= MIN_SORTED_KEYS and table.names == sorted(table.names):
        raise InputError(
            f"{table.source} has its keys sorted, so {table.last!r} may be last by chance. {advice}"
        )
    return table.last


def with_label(table: Table, label: Any) -> tuple[Table, str | None]:
    """Return the table and its name for the label. Labels that are given apart become a column."""
    if not is_list_like(label):
        return table, None if label is None else find_column(label, table, "--label")
    if table.index is None:
        raise InputError(f"The labels of {table.source} must be one of its columns: give its name.")
    given = as_frame(label)
    if given.shape != (len(table.index), 1):
        raise InputError(
            f"{table.source} has {len(table.index):,} rows, and its labels the shape {given.shape}."
        )
    has_index = isinstance(label, pd.Series | pd.DataFrame)
    if has_index and not given.index.equals(table.index) and set(given.index) == set(table.index):
        raise InputError(
            "The labels have the rows' index in another order. Pass y.loc[X.index] to match them "
            "by index, or y.to_numpy() to match them by position."
        )
    name = given.columns[0] if isinstance(given.columns[0], str) and given.columns[0] else "label"
    column = given.iloc[:, 0].set_axis(range(1, len(given) + 1))
    chunks = list(table.chunks)
    # A column of this name is reused if it holds these labels. Otherwise the name gets a prime.
    while name in table.names and not all(chunk[name].equals(column) for chunk in chunks):
        name += "'"
    chunks = [chunk.assign(**{name: column}) for chunk in chunks]
    names = table.names if name in table.names else [*table.names, name]
    return replace(table, names=names, chunks=iter(chunks)), name


def read_labels(column: pd.Series, typed: bool) -> np.ndarray:
    """Return the labels as text, or as they are if they are `typed` numbers."""
    may_be_numbers = typed and column.dtype != "str" and not any(map(is_list_like, column.head(1)))
    if may_be_numbers and (labels := np.array(column.tolist())).dtype.kind in "biuf":
        return labels
    codes, texts = pd.factorize(as_text(column))
    return texts.str.normalize("NFC").to_numpy(object)[codes]


def are_codes_like_na(labels: Collection[str]) -> bool:
    """Say whether most of the other labels are a few capitals, as the regions EU and APAC are."""
    others = set(labels) - {"", R_BLANK}
    codes = [each for each in others if re.fullmatch("[A-Z]{2,5}", each)]
    return 2 * sum(each.lower() not in TRUTHS for each in codes) > len(others)


def check_labels(
    labels: np.ndarray, name: str, chosen: bool, others: pd.DataFrame | None = None
) -> None:
    """Refuse labels that are measurements, IDs or texts, unless the user has `chosen` them."""
    texts = as_text(pd.Series(pd.unique(labels)))
    K = len(texts)
    n = len(labels)
    fault = ""
    has_fractions = texts.str.contains("[.,][0-9]*[1-9]").any()
    # With more different numbers than this, the labels look like a measurement. The limit is 2 to
    # 10 if any has a fraction, and otherwise 20 to 100. It grows with the number of rows.
    most_numbers = min(10, max(2, n / 2)) if has_fractions else max(20, min(100, n / 4))
    if most_numbers < K and texts.map(is_number).mean() > 0.9:
        fault = (
            f"looks continuous, with {K:,} different numbers in {n:,} rows, and classbook "
            "predicts classes"
        )
    elif max(20, n / 2) < K:
        fault = f"has {K:,} values in {n:,} rows"
    if fault and not chosen:
        likely = None if others is None else _likely_label(others.drop(columns=name))
        choice = f"If the label is {likely!r}, pass --label '{likely}'" if likely else ""
        raise InputError(
            f"The label column {name!r} {fault}. {choice or 'Choose the label with --label'}, "
            f"or insist with --column '{name}=category'."
        )
    check_class_count(K)


def check_class_count(K: int) -> None:
    """Refuse more classes than the limit."""
    if K > MAX_CLASSES:
        raise InputError(f"There are {K:,} or more classes; the limit is {MAX_CLASSES:,}.")


def warn_of_odd_classes(counts: Counter) -> None:
    """Name the classes that look alike, look like blanks, or have only one row."""
    warn_of_lookalikes((label for label in counts if isinstance(label, str)), "classes")
    words = [text for text in map(spell, counts) if not is_number(text)]
    if 0 < len(words) < len(counts) and all(map(is_blank, words)):
        warn(
            f"The labels are numbers but for {format_list(words)}, which counts as a class. If it "
            f"stands for a blank, pass --missing {format_list(words[:1])}."
        )
    if single := [label for label, count in counts.items() if count == 1]:
        warn(f"A class of one row cannot be both learnt and tested: {format_list(sorted(single))}.")


def like_classes(labels: np.ndarray, classes: Sequence) -> np.ndarray:
    """Return the labels in the spelling and type of a model's classes."""
    if not len(labels) or not classes:
        return labels
    known = dict(zip(as_text(pd.Series(classes)), classes, strict=True))
    codes, texts = pd.factorize(as_text(pd.Series(labels)))
    meant = respell(texts, known)
    if meant:
        warn(
            f"The labels {format_list(meant)} are read as "
            f"{format_list(known[c] for c in meant.values())}."
        )
    values = [known.get(meant.get(text, text), text) for text in texts]
    if isinstance(classes[0], str):
        return np.array(values, object)[codes]
    for j, value in enumerate(values):
        if isinstance(value, str):
            if np.isnan(number := read_number(value, ".")):
                raise InputError(f"Labels mix text and numbers: {classes[0]!r}, {value!r}.")
            values[j] = int(number) if number.is_integer() else number
    return np.array(values)[codes]


def _likely_label(chunk: pd.DataFrame) -> str | None:
    """Return the column with the fewest values, of those that could be classes."""
    sample = chunk.iloc[:: 1 + len(chunk) // PROBE_ROWS, :PROBE_COLUMNS]
    counts = {str(name): as_text(column).nunique() for name, column in sample.items()}
    classes = [name for name, count in counts.items() if 1 < count <= len(sample) / 2]
    return min(
        classes, key=lambda name: (name.casefold() not in LABEL_NAMES, counts[name]), default=None
    )

"""What each column holds: numbers, categories, free text, labels, or nothing to learn from."""

import re
import warnings

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from classbook.errors import InputError
from classbook.reading.cells import as_text
from classbook.reading.numbers import is_blank, is_number, to_numbers
from classbook.reading.options import MAX_CLASSES, Reading
from classbook.reading.tables import Table

ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|index|idx|uuid|key)|(row|no|nr|#|unnamed)\b.*)|.*[a-z]I[dD]"
)
TEXT_NAME = re.compile(r"(?i)text|message|body|document|sentence|review|comment")
MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DAY = rf"[0-9]{{1,4}}[-/.][0-9]{{1,2}}[-/.]|[0-9]{{1,2}}[- ]{MONTH}[- ]|{MONTH} [0-9]{{1,2}},? "
DATE = rf"({DAY})[0-9]{{2,4}}([ T][0-9:.,+ APMZ-]+)?"


def guess_kind(column: pd.Series, table: Table, options: Reading, alone: bool) -> str:
    """Return "number", "category" or "text"; or why to leave it out: "ID", "dates" or "empty".

    A column that is `alone` beside the label is never taken for an ID.
    """
    name = str(column.name)
    if _holds_numbers(column):
        values = column.dropna()
    else:
        cells = _cells(column, options)
        cells = cells[~is_blank(cells)]
        numeric = is_number(cells)
        if len(cells) and not _is_numeric(cells, numeric):
            if 2 * numeric.sum() > len(cells):
                warnings.warn(
                    f"Column {name!r} mixes numbers with words, such as "
                    f"{cells[~numeric].iloc[0]!r} in row {(~numeric).idxmax()}, "
                    "so it is read as categories.",
                    stacklevel=2,
                )
            return _kind_of_words(name, cells, alone)
        values = to_numbers(cells, table.decimal).dropna()
        if len(cells) and values.empty:
            return "number"  # with the other decimal mark, which `convert` reports
    if values.empty:
        return "empty"
    return "ID" if not alone and _numbers_rows(name, values.to_numpy(float)) else "number"


def convert(column: pd.Series, kind: str, table: Table, options: Reading) -> pd.Series:
    """Return a number column as floats with NaN for blanks, and any other as text."""
    if kind == "text":
        return as_text(column)
    if kind == "category":
        cells = _cells(column, options).str.normalize("NFC")
        # Spreadsheets and programming languages each spell these two their own way.
        return cells.mask(cells.str.lower().isin(["true", "false"]), cells.str.lower())
    if is_numeric_dtype(column):
        values = column.astype(float)
        stray = np.isinf(values)
    else:
        cells = _cells(column, options)
        values = to_numbers(cells, table.decimal)
        stray = ~np.isfinite(values) & ~is_blank(cells)
    if stray.any():
        row = stray.idxmax()
        cell = str(column[row])
        remedy = f"Correct it, or pass --missing {cell[:40]!r} if it stands for a blank"
        if is_number(pd.Series([cell])).all():
            remedy = f"The decimal mark in use is {table.decimal!r}; --decimal changes it"
        raise InputError(
            f"{table.source}, row {row}: {cell[:40]!r} is not a finite number, like the rest of "
            f"column {column.name!r}. {remedy}. To train on the column as categories, "
            f"pass --column '{column.name}=category'."
        )
    return values


def read_labels(column: pd.Series, table: Table, typed: bool) -> np.ndarray:
    """Return the labels as text, or as they are if `typed`. Only an empty cell is no label."""
    texts = as_text(column).str.normalize("NFC")
    if (texts == "").any():
        raise InputError(
            f"{table.source}, row {(texts == '').idxmax()}: the label ({column.name!r}) is blank. "
            "Fill it in or remove the row, or choose another column with --label."
        )
    labels = np.array(column.tolist()) if typed else None
    if labels is not None and labels.dtype.kind in "biuf":
        return labels
    return texts.to_numpy(object)


def check_labels(labels: np.ndarray, name: str, chosen: bool) -> None:
    """Refuse labels that are measurements or IDs, unless the user has `chosen` to keep them."""
    distinct = pd.Series(pd.unique(labels))
    K, n, texts = len(distinct), len(labels), as_text(distinct)
    advice = f"Choose the label with --label, or insist with --column '{name}=category'."
    numeric = is_number(texts)
    if not chosen and numeric.mean() > 0.9:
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
    alike = sorted(texts[texts.str.casefold().duplicated(keep=False)], key=str.casefold)
    if alike:
        first, second = alike[:2]
        warnings.warn(f"The labels {first!r} and {second!r} count as two classes.", stacklevel=2)


def check_class_count(K: int) -> None:
    if K > MAX_CLASSES:
        raise InputError(f"There are {K:,} or more classes; the limit is {MAX_CLASSES:,}.")


def _holds_numbers(column: pd.Series) -> bool:
    return is_numeric_dtype(column) and not is_bool_dtype(column)


def _cells(column: pd.Series, options: Reading) -> pd.Series:
    cells = as_text(column)
    return cells.mask(cells.isin(options.missing), "") if options.missing else cells


def _is_numeric(cells: pd.Series, numeric: pd.Series) -> bool:
    """Tell measurements with a few stray words from categories such as 2, 4, "more"."""
    words = cells[~numeric]
    if len(words) <= max(1, len(cells) // 20):
        return len(words) < numeric.sum()
    return words.nunique() <= 3 and cells[numeric].nunique() > 12


def _numbers_rows(name: str, values: np.ndarray) -> bool:
    """Say whether the values only tell rows apart, and so would leak a sorted file's order."""
    n = len(values)
    if n < 3 or (values % 1).any() or len(np.unique(values)) < n:
        return False
    consecutive, rising = np.ptp(values) == n - 1, (np.diff(values) > 0).all()
    return bool(ID_NAME.fullmatch(name) or (consecutive and n >= 8) or (rising and n >= 30))


def _kind_of_words(name: str, cells: pd.Series, alone: bool) -> str:
    distinct, length = cells.nunique(), 1 + cells.str.count(r"\s+").mean()
    if cells.str.fullmatch(DATE).mean() > 0.9 and not alone:
        return "dates"
    unspaced = cells.str.contains("[\u3040-\u9fff]").mean() > 0.5 and cells.str.len().mean() > 8
    varied = distinct > min(50, len(cells) / 2)
    if TEXT_NAME.fullmatch(name) or (alone and length > 1) or (varied and unspaced):
        return "text"
    if distinct == len(cells) > 2 and ID_NAME.fullmatch(name) and not alone:
        return "ID"
    if (length >= 3 and varied) or (length > 1.5 and distinct > max(10, len(cells) / 2)):
        return "text"
    return "ID" if distinct >= max(10, 0.95 * len(cells)) and not alone else "category"

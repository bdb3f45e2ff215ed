"""The third stage: finding the table among a file's cells, by its titles, header and width."""

from collections.abc import Collection, Iterator
from itertools import chain, pairwise

import numpy as np
import pandas as pd

from classbook.errors import InputError
from classbook.reading.cells import SAMPLE_ROWS, Cells
from classbook.reading.frames import Table, column_names
from classbook.reading.messages import rows_named, warn
from classbook.reading.numbers import choose_decimal, is_blank, is_number
from classbook.reading.options import Hints, Reading

DECIMAL_CELLS = 10_000  # that are searched for the decimal mark
VOTING_COLUMNS = 300


def find_table(source: str, cells: Cells, options: Reading, hints: Hints) -> Table:
    skip = options.skip_rows or 0
    chunks = (chunk.loc[skip + 1 :] for chunk in cells.chunks if chunk.index[-1] > skip)
    if cells.documents:
        texts = (chunk[[0]].set_axis(["text"], axis=1) for chunk in chunks)
        return Table(source, ["text"], texts, header=False, documents=True)
    first = next(chunks, pd.DataFrame())
    top = first.loc[first.index.difference(empty_rows(first))[:SAMPLE_ROWS]]
    sample = pd.DataFrame(top.to_numpy(object), top.index, dtype=object)  # one block, for speed
    if sample.empty:
        raise InputError(f"{source} is empty.")
    titles = 0
    if options.skip_rows is None:
        titles = _usual_titles(source, sample, hints) or _count_titles(sample, hints)
    sample = sample.iloc[titles:]
    width = _width(first.loc[sample.index[0] :], fields=sample.iloc[0].count())
    sample = sample.iloc[:, :width].fillna("")
    header = _has_header(source, sample, hints) if options.header is None else options.header
    names = column_names(source, sample.iloc[0].tolist() if header else [""] * width)
    if header or titles or not cells.delimiter:
        first = first.loc[sample.index[0] + header :]

    decimal = options.decimal or _decimal(source, first, cells.delimiter, hints)
    rows = _rows(source, chain([first], chunks), names)
    skipped = {"title row": titles}
    return Table(source, names, rows, header, decimal, skipped, cells.delimiter, cells.sheet)


def empty_rows(chunk: pd.DataFrame) -> pd.Index:
    places = np.arange(len(chunk))
    for _, column in chunk.items():
        places = places[~_filled(column if len(places) == len(chunk) else column.iloc[places])]
        if not len(places):
            break
    return chunk.index[places]


def _filled(cells: pd.Series | pd.DataFrame) -> np.ndarray:
    if isinstance(cells, pd.Series) and cells.dtype == "str":
        return cells.array > ""  # the same, in one pass
    if isinstance(cells, pd.Series) and cells.dtype == "O":  # whose cells may be arrays
        return cells.notna().to_numpy() & [
            not isinstance(c, str) or c != "" for c in cells.tolist()
        ]
    return (cells.notna() & (cells != "")).to_numpy(bool)


def _rows(source: str, chunks: Iterator[pd.DataFrame], names: list[str]) -> Iterator[pd.DataFrame]:
    """Yield the table's rows. A row of empty cells is one; a line with nothing on it is one only
    in a table of one column, and never at the file's end."""
    width = len(names)
    gaps: list[int] = []
    for chunk, following in pairwise(chain(chunks, [None])):
        assert chunk is not None
        empty = empty_rows(chunk)
        bare = empty[chunk.loc[empty, min(1, width - 1)].isna()]
        content = chunk.index.difference(bare)
        if following is None:
            bare = bare[bare < content.max()]
            chunk = chunk.loc[: content.max()] if len(content) else chunk[:0]
        _check_width(source, chunk, width, empty)
        if width > 1 and len(bare):
            gaps += bare.tolist()
            chunk = chunk.drop(bare)
        if len(chunk):
            rows = chunk.iloc[:, :width].set_axis(names, axis=1)
            yield rows.fillna("") if len(empty) else rows
    if gaps:
        warn(f"{source}, {rows_named(gaps)}: a line with nothing on it is not read as a row.")


def _check_width(source: str, chunk: pd.DataFrame, width: int, empty: pd.Index) -> None:
    short = chunk[width - 1].isna().to_numpy() & ~chunk.index.isin(empty)
    wrong = np.any([short, *(_filled(chunk[j]) for j in chunk.columns[width:])], axis=0)
    if wrong.any():
        raise InputError(
            f"{source}, row {chunk.index[wrong.argmax()]}: it has "
            f"{'fewer' if short[wrong.argmax()] else 'more'} cells than the table's {width} "
            "columns. Mend the row, or say how to read the file with --delimiter or --skip-rows."
        )


def _width(chunk: pd.DataFrame, fields: int) -> int:
    """Return the number of columns, not counting empty ones that trailing delimiters leave."""
    return next(j + 1 for j in reversed(range(fields)) if _filled(chunk[j]).any())


def _decimal(source: str, chunk: pd.DataFrame, delimiter: str, hints: Hints) -> str:
    top = chunk.head(1 + DECIMAL_CELLS // chunk.shape[1])
    cells = pd.Series(top.to_numpy(object).ravel(), top.index.repeat(top.shape[1]), "str")
    known = hints.decimal if delimiter == hints.delimiter else None
    return choose_decimal(cells.dropna(), delimiter, source, known)


def _is_named(row: pd.Series, known: Collection[str]) -> bool:
    """Say whether a row holds a known name. Names that are numbers must all be there, in order."""
    cells = [" ".join(cell.split()).casefold() for cell in row.dropna()]
    names = [name.casefold() for name in known]
    if len(cells) >= max(2, len(names) - 1) and cells == [n for n in names if n in cells]:
        return True
    return not is_number(pd.Series(list(set(cells) & set(names)), dtype="str")).all()


def _usual_titles(source: str, sample: pd.DataFrame, hints: Hints) -> int:
    """Count the rows that --skip-rows took off the training file, if this file has them too."""
    count = int((sample.index <= hints.skip_rows).sum())
    if not 0 < count < len(sample):
        return 0
    if hints.headerless:
        skipped = rows_named(sample.index[:count].tolist())
        warn(f"{source}, {skipped}: skipped, as in training. To read all, pass --skip-rows 0.")
    return count if hints.headerless or _is_named(sample.iloc[count], hints.names) else 0


def _count_titles(sample: pd.DataFrame, hints: Hints) -> int:
    """Count the leading rows that hold words, and are clearly narrower than the table."""
    filled = _filled(sample).sum(axis=1)
    usual = np.percentile(filled, 75, method="higher")
    gaps = np.diff(sample.index) > 1
    count = 0
    while count < len(sample) - 1 and filled[count] < usual:
        row = sample.iloc[count].dropna().astype("str")
        narrow = filled[count] == 1 or 2 * filled[count] < usual
        apart = gaps[count:][:5].any() or (row.iloc[0].startswith("#") and len(row) < usual)
        wordless = (is_number(row) | is_blank(row)).all()
        if not (narrow or apart) or wordless or _is_named(row, hints.names):
            break
        count += 1
    # Titles stand above a header. Above a row of data, a thin row is data too.
    below = sample.iloc[count].dropna().astype("str")
    padded = count and sample.iloc[0].count() == len(below) and not gaps[:count].any()
    return (
        0 if padded and (hints.headerless or (filled[0] > 1 and is_number(below).any())) else count
    )


def _has_header(source: str, sample: pd.DataFrame, hints: Hints) -> bool:
    if _is_named(sample.iloc[0], hints.names):
        return True
    if not hints.headerless and _has_default_names(sample):
        return True
    grid = sample.iloc[:, -VOTING_COLUMNS:].to_numpy()
    again = (grid[1:] == grid[0]).all(axis=1)  # as where two files were joined
    if again.any() and (grid[1:][~again] != grid[0]).all() and again.sum() + 1 <= len(grid) / 5:
        grid = np.r_[grid[:1], grid[1:][~again]]
    as_name, as_data, as_new_category = _votes(grid)
    if as_name > as_data or (as_name and as_new_category):
        return True
    if not as_name and (hints.headerless or as_data > 2 * as_new_category):
        return False
    if not as_data:
        return True
    raise InputError(
        f"{source}, row {sample.index[0]}: this row may hold column names or data. "
        "Say which, with --header or --no-header."
    )


def _has_default_names(sample: pd.DataFrame) -> bool:
    """Say whether the first row is pandas' 0, 1, 2..., beside a named label."""
    top = sample.iloc[0]
    counting = [cell for cell in top if cell.isdigit()]
    if len(counting) < 2 or counting != [str(j) for j in range(len(counting))]:
        return False
    others = [j for j, cell in top.items() if cell and not cell.isdigit()]
    return bool(others) and not any((sample[j].iloc[1:] == top[j]).any() for j in others)


def _votes(grid: np.ndarray) -> tuple[int, int, int]:
    """Count the columns whose first cell is a word above numbers, is like the cells below it, and
    is a word that a column of few values does not repeat."""
    cells = pd.Series(grid.ravel(), dtype="str")
    numeric = is_number(cells).to_numpy().reshape(grid.shape)
    filled = ~is_blank(cells).to_numpy().reshape(grid.shape)
    if numeric.any():  # a later row without numbers may be the header again
        filled[1:] &= numeric[1:].any(axis=1, keepdims=True)
    as_name = as_data = as_new_category = 0
    for j in np.flatnonzero(filled[0]):
        below = grid[1:, j][filled[1:, j]]
        if numeric[1:, j].sum() > len(below) / 2 or (not len(below) and numeric[0, j]):
            as_data += int(numeric[0, j])
            as_name += int(not numeric[0, j])
        elif grid[0, j] in below:
            as_data += 1
        elif len(set(below)) <= len(below) / 4:
            as_new_category += 1
    return as_name, as_data, as_new_category

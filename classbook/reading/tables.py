"""Finding the table in a file: its title rows, header, width and decimal mark."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from classbook.errors import InputError
from classbook.reading.cells import CHUNK_ROWS, SAMPLE_ROWS, as_text, check_size, read_cells
from classbook.reading.numbers import choose_decimal, is_blank, is_number
from classbook.reading.options import Reading


@dataclass
class Table:
    """Named columns, in chunks that are indexed by row number. A column holds numbers or text."""

    source: str
    names: list[str]
    chunks: Iterator[pd.DataFrame]
    header: bool = True
    decimal: str = "."
    skipped: dict[str, int] = field(default_factory=dict)  # such as {"empty row": 2}


def open_table(
    path: Path, options: Reading, known: Collection[str] = (), headerless: bool = False
) -> Table:
    """Open a table of any format. A row that holds one of the `known` names is its header.

    `headerless` settles a first row that could be either names or data.
    """
    if path.suffix.lower() in (".parquet", ".pq"):
        return _open_parquet(path, options)
    chunks, delimiter = read_cells(path, options)
    skipped = {"title row": 0, "empty row": 0}
    first = next(chunks).loc[(options.skip_rows or 0) + 1 :]
    sample = first[_filled(first).any(axis=1)].head(SAMPLE_ROWS)
    if sample.empty:
        raise InputError(f"{path} is empty.")
    if options.skip_rows is None:
        skipped["title row"] = _count_titles(sample, known)
        sample = sample.iloc[skipped["title row"] :]
    width = _width(sample, first)
    sample = sample.iloc[:, :width].fillna("")
    header = options.header
    if header is None:
        header = _has_header(path, sample, known, headerless)
    names = _names(path, sample.iloc[0].tolist() if header else [""] * width)

    def rows() -> Iterator[pd.DataFrame]:
        for chunk in chain([first.loc[sample.index[0] + header :]], chunks):
            empty = ~_filled(chunk).any(axis=1)
            skipped["empty row"] += int(empty.sum())
            if not empty.all():
                _check_width(path, chunk[~empty], width)
                yield chunk[~empty].iloc[:, :width].set_axis(names, axis=1)

    body = first.loc[sample.index[0] + header :].head(1 + 200_000 // width)
    cells = pd.concat([body[j] for j in range(width)]).dropna()
    decimal = options.decimal or choose_decimal(cells, delimiter, str(path))
    return Table(str(path), names, rows(), header, decimal, skipped)


def frame_table(frame: pd.DataFrame, options: Reading) -> Table:
    """Return a DataFrame as a table, with its rows numbered from 1."""
    names = _names("The DataFrame", [str(name).strip() for name in frame.columns])
    chunk = frame.set_axis(names, axis=1).set_axis(range(1, len(frame) + 1))
    chunks = iter([chunk] if len(chunk) else [])
    return Table("DataFrame", names, chunks, decimal=options.decimal or ".")


def _open_parquet(path: Path, options: Reading) -> Table:
    from pyarrow import ArrowException, parquet

    path.stat()
    try:
        file = parquet.ParquetFile(path)
    except ArrowException as error:
        raise InputError(f"{path} is damaged, or is not Parquet: {error}") from None
    stored = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
    # pandas stores a named index last, where it would be taken for the label.
    index = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
    stored.sort(key=lambda name: name not in index)
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    check_size(path, sum(group.total_byte_size for group in groups), len(stored))
    names = _names(path, [name.strip() for name in stored])

    def rows() -> Iterator[pd.DataFrame]:
        done = 0
        try:
            for batch in file.iter_batches(10 * CHUNK_ROWS, columns=stored):
                chunk = batch.to_pandas(ignore_metadata=True)[stored].set_axis(names, axis=1)
                yield chunk.set_axis(range(done + 1, done + 1 + len(chunk)))
                done += len(chunk)
        except ArrowException as error:
            raise InputError(f"{path} is damaged: {error}") from None

    return Table(str(path), names, rows(), decimal=options.decimal or ".")


def _filled(cells: pd.DataFrame) -> np.ndarray:
    return (cells.notna() & (cells != "")).to_numpy()


def _is_named(row: pd.Series, known: Collection[str]) -> bool:
    return bool(as_text(row).str.casefold().isin([name.casefold() for name in known]).any())


def _count_titles(sample: pd.DataFrame, known: Collection[str]) -> int:
    """Count the leading rows that hold words, and are clearly narrower than the table."""
    filled = _filled(sample).sum(axis=1)
    usual = np.percentile(filled, 75, method="higher")
    gaps = np.diff(sample.index) > 1
    count = 0
    while count < len(sample) - 1 and filled[count] < usual:
        row = sample.iloc[count].dropna()
        narrow = filled[count] == 1 or 2 * filled[count] < usual or gaps[count:][:5].any()
        if not narrow or _is_named(row, known) or (is_number(row) | is_blank(row)).all():
            break
        count += 1
    # Titles stand above a header. Above a row of data, a thin row is data too.
    below = sample.iloc[count].dropna()
    padded = count and sample.iloc[0].count() == len(below) and filled[0] > 1
    return 0 if padded and not gaps[:count].any() and is_number(below).any() else count


def _width(sample: pd.DataFrame, chunk: pd.DataFrame) -> int:
    """Return the number of columns, not counting empty ones that trailing delimiters leave."""
    fields = sample.count(axis=1)
    used = np.flatnonzero(_filled(chunk.loc[sample.index[0] :]).any(axis=0))[-1] + 1
    return int(min(used, fields.iloc[0]))


def _check_width(path: Path, chunk: pd.DataFrame, width: int) -> None:
    wrong = chunk[width - 1].isna() | _filled(chunk.iloc[:, width:]).any(axis=1)
    if wrong.any():
        row = wrong.idxmax()
        amount = "fewer" if pd.isna(chunk.at[row, width - 1]) else "more"
        raise InputError(
            f"{path}, row {row}: it has {amount} cells than the table's {width} columns. "
            "Mend the row, or say how to read the file with --delimiter or --skip-rows."
        )


def _has_header(path: Path, sample: pd.DataFrame, known: Collection[str], headerless: bool) -> bool:
    """Let each column vote on whether its first cell looks like the cells below it."""
    top, body = sample.iloc[0], sample.iloc[1:, -300:]
    if _is_named(top[~is_number(top)], known):
        return True
    counting = [cell for cell in top if cell.isdigit()]
    if len(counting) > 1 and counting == [str(j) for j in range(len(counting))] and not headerless:
        others = [j for j, cell in top.items() if cell and not cell.isdigit()]
        if others and not any((sample[j].iloc[1:] == top[j]).any() for j in others):
            return True  # pandas' default names, beside a named label
    as_name = as_data = as_new_category = 0
    for j, column in body.items():
        cells, first = column[~is_blank(column)], top.loc[[j]]
        if is_blank(first).all():
            continue
        if is_number(cells).sum() > len(cells) / 2 or (cells.empty and is_number(first).all()):
            as_data += int(is_number(first).all())
            as_name += int(not is_number(first).all())
        elif (cells == top[j]).any():
            as_data += 1
        elif cells.nunique() <= len(cells) / 4:
            as_new_category += 1
    if as_name > as_data or (as_name and as_new_category):
        return True
    if not as_name and (headerless or as_data > 2 * as_new_category):
        return False
    if not as_data:
        return True
    raise InputError(
        f"{path}, row {sample.index[0]}: this row may hold column names or data. "
        "Say which, with --header or --no-header."
    )


def _names(source: object, cells: list[str]) -> list[str]:
    names = [" ".join(cell.split()) or f"column {j}" for j, cell in enumerate(cells, 1)]
    repeated = pd.Index(names).duplicated()
    if repeated.any():
        raise InputError(
            f"{source} has two columns named {names[repeated.argmax()]!r}: rename one."
        )
    return names

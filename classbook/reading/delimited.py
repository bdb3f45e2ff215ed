"""Lines of text, split into cells at their delimiter.

The parser is the standard library's. Arrow's lets an unclosed quotation mark swallow the rest of
the file and misses one after a space, and pandas' fast one pads a short row in silence.
"""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import TYPE_CHECKING, Literal

import pyarrow as pa
import pyarrow.compute as pc

from classbook.errors import InputError
from classbook.reading.messages import warn
from classbook.reading.options import Hints, Reading
from classbook.reading.streams import Stream

if TYPE_CHECKING:
    from _csv import Reader

ONE_COLUMN = "\x1f"  # No text holds this delimiter.
RECORDS = pa.list_(pa.large_string())
PLAIN_TEXT = ("", ".txt", ".text")  # These endings do not promise a table.


def _parse(lines: Iterable[str], delimiter: str, options: Reading) -> "Reader":
    quoting: Literal[0, 3] = csv.QUOTE_NONE if options.quotes is False else csv.QUOTE_MINIMAL
    return csv.reader(
        lines, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True
    )


def parse_sample(lines: list[str], delimiter: str, options: Reading) -> list[list[str]]:
    """Return the cells of the lines that hold anything, and that can be parsed."""
    records: list[list[str]] = []
    parser = _parse(lines, delimiter, options)
    for _ in lines:
        with suppress(csv.Error):  # The full reading will report it.
            records.append(next(parser, []))
    return [record for record in records if "".join(record).strip()]


def choose_delimiter(lines: list[str], suffix: str, options: Reading, hints: Hints) -> str:
    """Return the delimiter that gives the most rows one width.

    A comma may be a decimal mark, so it loses ties. A space is the last resort.
    """

    def agreeing_rows(delimiter: str) -> int:
        records = parse_sample(lines, delimiter, options) if delimiter in text else []
        widths = Counter(len(record) for record in records if len(record) > 1)
        return max(widths.values()) if 2 * widths.total() > len(records) else 0

    text = "".join(lines)
    if hints.documents and lines and lines[0].strip(' \r\n"') in hints.names:
        return ONE_COLUMN  # That is the column's name, over texts that may all hold commas.
    choices = (hints.delimiter or "").strip(" ,") + "\t;|,"
    best = max(choices, key=agreeing_rows)
    if agreeing_rows(best):
        return best
    may_be_spaced = suffix in (".dat", ".data", *PLAIN_TEXT) or hints.delimiter == " "
    return " " if may_be_spaced and agreeing_rows(" ") else ONE_COLUMN


def holds_documents(
    records: list[list[str]], delimiter: str, suffix: str, options: Reading, hints: Hints
) -> bool:
    """Say whether to read each line as one document, and not as a row of cells.

    Unless a flag decides, that is so for a plain text file that is given to a model of one text.
    But a header that the model knows, a column of its labels, or tabs show that it is a table.
    """
    if options.lines is not None:
        return options.lines
    if not hints.documents or suffix not in PLAIN_TEXT or options.delimiter or options.header:
        return False
    if not records:
        return True
    top = {cell.strip().casefold() for cell in records[0]}
    named = top & {name.casefold() for name in hints.names}
    if delimiter == " ":
        return len(named) < len(records[0])
    columns = zip(*records, strict=False) if delimiter != ONE_COLUMN else []
    known = any({cell.strip() for cell in column} <= set(hints.labels) for column in columns)
    return not (named or known or delimiter == "\t")


def split_lines(
    stream: Stream, lines: Iterator[str], delimiter: str, step: int, options: Reading
) -> Iterator[pa.Array]:
    """Yield lists of cells, `step` rows at a time."""
    done = 0
    # For each row of several lines, this says whether every line looks like a row.
    broken: dict[int, bool] = {}
    while batch := list(islice(lines, step)):
        if delimiter not in (" ", ONE_COLUMN) and '"' not in "".join(batch):
            # There is nothing to parse, and splitting is four times as fast.
            yield pc.split_pattern(pa.array(batch, pa.large_string()), delimiter)
        else:
            parser = _parse(chain(batch, lines), delimiter, options)
            records: list[list[str]] = []
            try:
                records.extend(islice(parser, len(batch)))
            except csv.Error as error:
                raise InputError(
                    f"{stream.source}, row {done + len(records) + 1}: a quotation mark is out of "
                    f"place ({error}). If such marks are ordinary text, pass --no-quotes."
                ) from None
            if parser.line_num > len(records) and options.quotes is None:
                broken |= _broken_rows(records, delimiter, first=done + 1)
            yield pa.array(records, RECORDS)
            batch = batch[: len(records)]
        done += len(batch)
    _check_quotes(stream, broken, delimiter)


def _broken_rows(records: list[list[str]], delimiter: str, first: int) -> dict[int, bool]:
    broken = {}
    for row, record in enumerate(records, first):
        if "\n" in (text := delimiter.join(record)):
            widths = [line.count(delimiter) + 1 for line in text.split("\n") if line.strip()]
            broken[row] = len(widths) > 1 and set(widths) == {len(record)}
    return broken


def _check_quotes(stream: Stream, broken: dict[int, bool], delimiter: str) -> None:
    """Name a stray quotation mark that pairs with a later one, and swallows the rows between."""
    rows = [row for row, like_rows in broken.items() if like_rows]
    if not rows or (delimiter == ONE_COLUMN and stream.suffix == ".csv"):
        return
    message = (
        f"{stream.source}, row {rows[0]}: a quotation mark joins several lines into one cell, "
        "though each looks like a row. If they are rows, pass --no-quotes; if not, --quotes."
    )
    if delimiter == "\t":
        raise InputError(message)
    if len(rows) == len(broken):  # In prose, commas fall that way now and then by chance.
        warn(message)

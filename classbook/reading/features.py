"""Choosing the features that a table gives, and making them from any table's columns."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from classbook.errors import InputError
from classbook.reading.cells import as_text
from classbook.reading.columns import SAMPLE_CELLS, common_unit, guess_kind, kind_of_numbers
from classbook.reading.frames import Columns, Table
from classbook.reading.leaks import safe_parts
from classbook.reading.messages import warn
from classbook.reading.numbers import plain_columns
from classbook.reading.options import Reading
from classbook.reading.profiles import count_values
from classbook.reading.schema import Schema
from classbook.reading.spellings import TRUTHS, plain, respell
from classbook.reading.times import choose_order, date_part, to_dates
from classbook.reading.values import cells_of, convert

_ADVICE = {
    "ID": "it looks like an ID. To keep it, pass --column '{}=number', =category or =text",
    "dates": "its dates only follow the order of the labels. To keep it, pass --column '{}=date'",
    "unclear dates": "its dates may have the day or the month first. Pass --date-order dmy or mdy",
}


def choose_features(
    table: Table,
    chunk: pd.DataFrame,
    label: str,
    labels: np.ndarray,
    chosen: Mapping[str, str],
    options: Reading,
) -> Schema:
    """Return the schema that a table's first rows show. The `chosen` kinds need no guess."""
    alone = len(table.names) == 2
    numbers, kinds = plain_columns(chunk, table, options.missing), {}
    for name in (name for name in table.names if name != label):
        if name in numbers and name not in chosen:
            kinds[name] = kind_of_numbers(
                name, numbers[name][~np.isnan(numbers[name])], table, alone
            )
        else:
            kinds[name] = chosen.get(name) or guess_kind(chunk[name], table, options, alone)
    dates = [as_text(chunk[name]) for name, kind in kinds.items() if kind in ("date", "dates")]
    if dates and not options.date_order:
        options = replace(options, date_order=choose_order(pd.concat(dates)))
    schema = Schema({}, label, table.names, table.header, {}, _how_read(table, options))
    for name, kind in kinds.items():
        if kind in ("date", "dates"):
            _add_date(schema, chunk[name], labels if kind == "dates" else None, options)
        elif kind in ("category", "text") or (kind == "number" and name in numbers):
            schema.kinds[name] = kind
        elif kind in ("number", "duration"):
            _add_measure(schema, chunk[name], kind, options)
        else:
            schema.left_out[name] = kind
    for name, why in schema.left_out.items():
        if why in _ADVICE:
            warn(f"Column {name!r} is left out, as {_ADVICE[why].format(name)}.")
    if not schema.kinds:
        raise InputError(
            f"{table.source} has no column to learn from besides the label {label!r}. "
            "If its columns were not told apart, pass --delimiter."
        )
    return schema


def make_features(
    columns: Mapping[str, pd.Series | np.ndarray], schema: Schema, table: Table, options: Reading
) -> Columns:
    """Return the features, from the columns under the schema's names. Arrays are typed already."""
    typed: Columns = dict(columns)
    for name, column in columns.items():
        if isinstance(column, pd.Series):
            kind = schema.forms.get(name) or schema.kinds[name]
            if kind == "number" and not is_numeric_dtype(column):
                column = _bare_numbers(column, name, schema)
            typed[name] = convert(column, kind, table, options)
    for feature, (name, part) in schema.parts.items():
        typed[feature] = date_part(typed[name], part)
    return {name: getattr(typed[name], "values", typed[name]) for name in schema.kinds}


def use_known_spellings(rows: pd.DataFrame | Columns, schema: Schema) -> dict[str, tuple[str, str]]:
    """Respell the rows' categories in place, and return an example from each changed column."""
    examples = {}
    for name, profile in schema.profiles.items():
        if "values" in profile and (meant := respell(count_values(rows[name]), profile["values"])):
            rows[name] = pd.array([meant.get(cell, cell) for cell in rows[name].tolist()], "str")
            examples[name] = next(iter(meant.items()))
    return examples


def _how_read(table: Table, options: Reading) -> dict:
    given = {n: getattr(options, n) for n in ("encoding", "quotes", "skip_rows", "date_order")}
    found = {n: getattr(table, n) for n in ("delimiter", "decimal", "sheet")}
    return {**given, **found, "missing": list(options.missing)}


def _add_measure(schema: Schema, column: pd.Series, kind: str, options: Reading) -> None:
    name = str(column.name)
    schema.kinds[name] = "number"
    if kind == "duration":
        # Beside 1:02:10, the only sense in 45:10 is minutes and seconds.
        colons = set(as_text(column).str.count(":"))
        schema.forms[name] = "stopwatch" if colons >= {1, 2} else "duration"
    elif unit := common_unit(cells_of(column.dropna().head(SAMPLE_CELLS), options)):
        schema.units[name] = unit


def _add_date(
    schema: Schema, column: pd.Series, labels: np.ndarray | None, options: Reading
) -> None:
    """Add a date's parts: all of them, or those that do not leak the `labels`."""
    name, cells = str(column.name), cells_of(column, options)
    seconds = to_dates(cells, options.date_order)
    unclear = not options.date_order and to_dates(cells, "dmy").count() > seconds.count()
    if unclear and labels is not None:
        schema.left_out[name] = "unclear dates"
        return
    parts = safe_parts(seconds, labels)
    if parts:
        schema.forms[name] = "date"
    else:
        schema.left_out[name] = "dates"
    for part in parts:
        feature = f"{name} ({part})"
        while feature in schema.names:
            feature += "'"
        schema.kinds[feature] = "number" if part == "hour" else "category"
        schema.parts[feature] = [name, part]


def _bare_numbers(column: pd.Series, name: str, schema: Schema) -> pd.Series:
    """Return the cells without their unit, and yes and no as 1 and 0 where training had those."""
    if name in schema.units:
        return as_text(column).str.removesuffix(schema.units[name])
    profile = schema.profiles.get(name, {})
    if (profile.get("low"), profile.get("high")) == (0, 1):
        cells = as_text(column)
        spelt = cells.array[cells.array >= "A"].unique()  # letters sort after digits
        truths = {cell: TRUTHS[plain(cell)] for cell in spelt if plain(cell) in TRUTHS}
        return cells.replace(truths) if truths else cells
    return column

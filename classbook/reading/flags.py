"""The flags that say how to read a file."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import fields
from typing import Any

from classbook.reading.options import COLUMN_CHOICES, DATE_ORDERS, Reading


def add_reading(parser: ArgumentParser, training: bool) -> None:
    """Add the flags that `reading_options` turns into the fields of `Reading`."""
    add = parser.add_argument_group("reading the data, if a file needs it").add_argument
    add("--encoding", help="of a file with no byte-order mark, such as cp1252 (utf-8)")
    add("--delimiter", metavar="CHAR", help="between cells: a character, or tab")
    add("--decimal", metavar="MARK", help="the decimal mark: . or ,")
    add(
        "--date-order",
        choices=DATE_ORDERS,
        help="whether 01/02/03 has the day, month or year first",
    )
    add("--header", action=BooleanOptionalAction, help="whether the first row names the columns")
    add("--skip-rows", type=int, metavar="N", help="rows above the table")
    add("--quotes", action=BooleanOptionalAction, help="whether quotation marks enclose cells")
    add("--lines", action=BooleanOptionalAction, help="whether each line is one document")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--missing", action="append", default=[], metavar="WORD", help="a word that means blank")
    parser.set_defaults(column=[])
    if training:
        kinds = f"what a column holds, or to ignore it: {', '.join(COLUMN_CHOICES)}"
        add("--column", action="append", default=[], metavar="NAME=KIND", help=kinds)


def reading_options(args: Namespace) -> dict[str, Any]:
    """Return the parsed flags as the keywords of `Reading`."""
    return {option.name: getattr(args, option.name, None) for option in fields(Reading)} | {
        "columns": dict(setting.rpartition("=")[::2] for setting in args.column),
    }

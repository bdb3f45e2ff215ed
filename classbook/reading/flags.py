"""The flags that say how to read a file."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any


def add_reading(parser: ArgumentParser, training: bool) -> None:
    """Add the flags that `reading_options` turns into the fields of `Reading`."""
    add = parser.add_argument_group("reading the data, if a file needs it").add_argument
    add("--encoding", default="utf-8", help="such as cp1252, latin-1 or utf-16 (utf-8)")
    add("--delimiter", metavar="CHAR", help="between cells: a character, or tab")
    add("--decimal", metavar="MARK", help="the decimal mark: . or ,")
    add("--header", action=BooleanOptionalAction, help="whether the first row names the columns")
    add("--skip-rows", type=int, metavar="N", help="rows above the table")
    add("--no-quotes", action="store_true", help="quotation marks are ordinary text")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--missing", action="append", default=[], metavar="WORD", help="a word that means blank")
    parser.set_defaults(column=[])
    if training:
        kinds = "read a column as number, category or text, or ignore it"
        add("--column", action="append", default=[], metavar="NAME=KIND", help=kinds)


def reading_options(args: Namespace) -> dict[str, Any]:
    same = ("encoding", "decimal", "header", "skip_rows", "sheet", "missing")
    return {name: getattr(args, name) for name in same} | {
        "delimiter": "\t" if args.delimiter in ("tab", r"\t") else args.delimiter,
        "quotes": not args.no_quotes,
        "columns": dict(setting.rpartition("=")[::2] for setting in args.column),
    }

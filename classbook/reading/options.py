"""What a user can say about a file, and the limits on what is read."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from inspect import signature
from typing import Any

from classbook.errors import InputError, require_known

# `--column` offers these.
COLUMN_CHOICES = ("number", "category", "text", "ignore", "date", "duration", "vector")
DATE_ORDERS = ("dmy", "mdy", "ymd")

MAX_BYTES = 4 * 2**30  # A packed table counts as its unpacked size.
MAX_DOCUMENT_BYTES = 64 * 2**20
MAX_COLUMNS = 20_000
# No more cells are held in memory at once. Naive Bayes streams a larger file.
MAX_CELLS = 200_000_000
MAX_CLASSES = 1_000
MAX_CATEGORIES = 50_000  # The limit is for each column.
MIN_WIDE_COLUMNS = 200  # With fewer columns, working on them one by one is quick anyway.


@dataclass(frozen=True)
class Reading:
    """What a user says about a file. Each field is a flag, and `columns` is that of --column.

    None leaves the matter to the file, or to how a model's training file was read.
    """

    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    quotes: bool | None = None
    sheet: str | None = None
    missing: Sequence[str] = ()  # These are further spellings of a blank.
    # A column's name may be mapped to one of COLUMN_CHOICES.
    columns: Mapping[str, str] = field(default_factory=dict)
    date_order: str | None = None  # This is one of DATE_ORDERS.
    lines: bool | None = None  # Each line is a document.

    def __post_init__(self) -> None:
        words = [self.missing] if isinstance(self.missing, str | int | float) else self.missing
        object.__setattr__(self, "missing", [str(word) for word in words or ()])
        if self.delimiter in ("tab", r"\t"):
            object.__setattr__(self, "delimiter", "\t")
        try:
            "".encode(self.codec)
        except LookupError:
            raise InputError(f"{self.encoding!r} is not a text encoding; cp1252 is one.") from None
        if self.delimiter is not None and len(self.delimiter) != 1:
            raise InputError(f"--delimiter takes one character, or tab, not {self.delimiter!r}.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal takes . or , and not {self.decimal!r}.")
        if self.date_order not in (None, *DATE_ORDERS):
            raise InputError(f"--date-order takes dmy, mdy or ymd, and not {self.date_order!r}.")
        if (self.skip_rows or 0) < 0:
            raise InputError("--skip-rows cannot be negative.")
        for name, kind in self.columns.items():
            if kind not in COLUMN_CHOICES:
                raise InputError(
                    f"Column {name!r} can be {', '.join(COLUMN_CHOICES)}, but not {kind!r}."
                )

    @classmethod
    def of(
        cls, keywords: Mapping[str, Any], function: Callable, other_names: Sequence[str] = ()
    ) -> "Reading":
        """Return the options that a function was given as `**keywords`. Refuse any unknown one.

        The error suggests a name from among ours, the function's own and the `other_names`.
        """
        if not keywords.keys() <= cls.__annotations__.keys():
            parameters = signature(function).parameters.values()
            own = [each.name for each in parameters if each.kind is not each.VAR_KEYWORD]
            require_known(keywords, [*own, *other_names, *cls.__annotations__])
        return cls(**keywords)

    @property
    def codec(self) -> str:
        """The encoding of a file that has no byte-order mark."""
        return self.encoding or "utf-8"

    def wrong_encoding(self, path: object) -> InputError:
        """Return the error for a file that cannot be decoded."""
        return InputError(
            f"{path} is not {self.encoding or 'utf-8'} text. Name its encoding with --encoding, "
            "such as utf-8, cp1252 or latin-1."
        )


@dataclass(frozen=True)
class Hints:
    """What is expected of a file. A hint settles only what the file itself leaves open."""

    names: Collection[str] = ()  # A row that holds these is the header.
    headerless: bool = False
    delimiter: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    skip_rows: int = 0
    short_rows: bool = False  # A row may leave off the blank cells at its end.
    # These are the kinds of the columns that a model needs.
    inputs: Mapping[str, str] = field(default_factory=dict)
    # These are the model's class labels. A text file with a whole column of them is a table, and
    # not a document on each line.
    labels: Collection[str] = ()

    @property
    def documents(self) -> bool:
        """Whether the model needs nothing but one text."""
        return list(self.inputs.values()) == ["text"]


NO_HINTS = Hints()


def is_wide(rows: int, columns: int) -> bool:
    """Say whether pandas would spend longer on each column's wrapping than on its cells."""
    return columns > max(rows, MIN_WIDE_COLUMNS)


def check_size(path: object, size: int, columns: int = 0) -> None:
    """Refuse a table of more bytes or more columns than the limits allow."""
    if size > MAX_BYTES:
        raise InputError(f"{path} holds too much; the limit is {MAX_BYTES >> 30} GB, unpacked.")
    if columns > MAX_COLUMNS:
        raise InputError(f"{path} has {columns:,} columns; the limit is {MAX_COLUMNS:,}.")

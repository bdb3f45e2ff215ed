"""What a user can say about a file, and the limits on what is read."""

import codecs
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from classbook.errors import InputError

KINDS = ("number", "category", "text", "ignore")

MAX_BYTES = 4 * 2**30  # of one table; a workbook counts as its unpacked size
MAX_DOCUMENT_BYTES = 64 * 2**20
MAX_COLUMNS = 20_000
MAX_CELLS = 200_000_000  # held in memory at once; naive Bayes streams past this
MAX_CLASSES = 1_000
MAX_CATEGORIES = 50_000  # in one column


@dataclass(frozen=True)
class Reading:
    """Each field settles one thing that a file may leave open, and is a flag of the same name."""

    encoding: str = "utf-8"
    delimiter: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    quotes: bool = True
    sheet: str | None = None
    missing: Sequence[str] = ()  # further spellings of a blank
    columns: Mapping[str, str] = field(default_factory=dict)  # name -> one of KINDS

    def __post_init__(self) -> None:
        try:
            "".encode(codecs.lookup(self.encoding).name)
        except LookupError:
            raise InputError(f"{self.encoding!r} is not a text encoding; cp1252 is one.") from None
        if self.delimiter is not None and len(self.delimiter) != 1:
            raise InputError(f"--delimiter takes one character, or tab, not {self.delimiter!r}.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal takes . or , and not {self.decimal!r}.")
        if (self.skip_rows or 0) < 0:
            raise InputError("--skip-rows cannot be negative.")
        for name, kind in self.columns.items():
            if kind not in KINDS:
                raise InputError(f"Column {name!r} can be {', '.join(KINDS)}, but not {kind!r}.")

    @property
    def codec(self) -> str:
        """The encoding, in the variant that drops a byte-order mark."""
        return "utf-8-sig" if codecs.lookup(self.encoding).name == "utf-8" else self.encoding

    def wrong_encoding(self, path: object) -> InputError:
        return InputError(
            f"{path} is not {self.encoding} text. Name its encoding with --encoding, "
            "such as cp1252, latin-1 or utf-16."
        )

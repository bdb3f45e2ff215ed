"""Hashes of typed rows and of their parts. Model files hold them, so none of these may change."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pandas.util import hash_array

from classbook.reading.frames import Columns

IGNORED = r"[\pZ\pP\s]+"  # Texts that differ only in case and in these are the same.
BLANK = hash_array(np.array([""], object))[0]
NO_KEY = 0
PASSAGE_LENGTH = 200  # A text's passages are found in this many characters at each end.
# Each entry is the start of an excerpt, and a pattern for the passage within it. The first passage
# is its whole excerpt. Each has five words at least, so that a shared product's name is no match.
PASSAGES = {
    "words": (0, r"^(?P<words>(?:\S+ ){4}.+)"),
    "opening": (0, r"^(?P<words>(?:\S+ ){5}\S+)"),
    "ending": (-PASSAGE_LENGTH, r"(?P<words>(?:\S+ ){5}\S+)$"),
}
PAST_ANY_END = 2**31
BLOCK_COLUMNS = 16  # This many columns of numbers are hashed in one call, which bounds the memory.


def canonical(numbers: NDArray) -> NDArray:
    """Return the numbers with one spelling for zero and one for NaN, as their bits are hashed."""
    return np.where(np.isnan(numbers), np.nan, numbers + 0.0)  # The sum turns -0.0 into 0.0.


def text_keys(texts: Any, ignored: str = IGNORED) -> NDArray:
    """Return a hash of each text, in lower case and without what matches `ignored`."""
    return _hashed(pc.replace_substring_regex(pc.utf8_lower(pa.array(texts)), ignored, ""))


def row_keys(rows: Columns, kinds: dict[str, str], ignored: str = IGNORED) -> NDArray:
    """Return a hash of each row's cells in these features."""
    columns: dict[str, list] = {"number": [], "category": [], "text": []}
    for name, kind in kinds.items():
        columns[kind].append(rows[name])
    keys = []
    for start in range(0, len(columns["number"]), BLOCK_COLUMNS):
        numbers = np.array(columns["number"][start : start + BLOCK_COLUMNS], float)
        keys.append(hash_array(canonical(numbers).ravel()).reshape(numbers.shape).T)
    keys += [hash_array(np.asarray(cells, object)) for cells in columns["category"]]
    keys += [text_keys(cells, ignored) for cells in columns["text"]]
    return combined_keys(keys)


def combined_keys(columns: list[NDArray]) -> NDArray:
    """Return one hash for each row of these columns of hashes."""
    keys = np.column_stack(columns)
    # Each column has its own multiplier, so that their order matters. An odd one loses no bits.
    multipliers = hash_array(np.arange(keys.shape[1])) | np.uint64(1)
    return hash_array(keys @ multipliers)


def passage_keys(texts: Any) -> Iterator[tuple[str, NDArray]]:
    """Yield hashes of passages without their numbers. An edit to a long text spares one."""
    texts = pa.array(texts)
    for name, (start, pattern) in PASSAGES.items():
        stop = PASSAGE_LENGTH if start == 0 else PAST_ANY_END
        excerpt = pc.utf8_slice_codeunits(texts, start, stop)
        spaced = pc.replace_substring_regex(pc.utf8_lower(excerpt), r"(\b\d+\b|[\pZ\pP\s])+", " ")
        found = pc.struct_field(pc.extract_regex(pc.utf8_trim_whitespace(spaced), pattern), "words")
        keys = _hashed(found.fill_null(""))
        yield name, np.where(keys == BLANK, NO_KEY, keys)


def _hashed(texts: pa.Array) -> NDArray:
    return hash_array(texts.to_numpy(zero_copy_only=False), categorize=False)

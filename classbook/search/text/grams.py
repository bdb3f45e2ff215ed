"""The ways of cutting texts into things to count: words and their pairs, spellings, openings.

Each thing is known by a 64-bit hash, its key, so that a whole column is cut by array operations.
Stored models hold these keys: add new ways, and never change an old one.
"""

import unicodedata
from array import array
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd
import regex
from scipy import sparse

from classbook.search.text.words import fold, units

MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio is odd, and has no pattern.
# This code stands before and after each sequence, so that a gram can tell a start or an end.
MARK = 0
OPENING_WORDS = 4  # In this many words, a message tends to say what sort of message it is.
SPELLING_LENGTHS = (2, 3, 4, 5)

_CHUNK = regex.compile(r"\w+|\S")  # A run without spaces stays whole, and grams slide along it.
_ACCENT = regex.compile(r"[\u0300-\u036f]")
_DIGIT = regex.compile(r"\d")


class Occurrences(NamedTuple):
    """Each occurrence of a key, and the row that it is in."""

    rows: np.ndarray
    keys: np.ndarray


class Bag(NamedTuple):
    """How often each row holds each key. `counts` is rows x keys."""

    counts: sparse.csr_array
    keys: np.ndarray


class Texts:
    """A column of texts. Each method is one way of cutting it."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts

    def words(self) -> Bag:
        """Words, signs, and neighbouring pairs of them."""
        return bag([self._words, _grams(self._marked, (0, 1))], len(self.texts))

    def phrases(self) -> Bag:
        """Those, and pairs that skip a word: "card ... arrived"."""
        pairs = [_grams(self._marked, (0, 1)), _grams(self._marked, (0, 2))]
        return bag([self._words, *pairs], len(self.texts))

    def openings(self) -> Bag:
        """The first few words."""
        rows, keys = self._words
        place_in_row = np.arange(len(rows)) - np.searchsorted(rows, rows)
        early = place_in_row < OPENING_WORDS
        return bag([Occurrences(rows[early], keys[early])], len(self.texts))

    def spellings(self) -> Bag:
        """Runs of characters within words, which survive typos, endings and missing accents."""
        chunks = [_CHUNK.findall(fold(text)) for text in self.texts]
        rows = np.repeat(np.arange(len(chunks)), list(map(len, chunks)))
        flat = np.array([chunk for row in chunks for chunk in row], object)
        in_texts = bag([Occurrences(rows, flat)], len(chunks))
        # Each distinct word is cut once, and a product hands its grams to the texts that have it.
        distinct_words = in_texts.keys  # This bag's keys are not hashed.
        letters = _mark(map(ord, _plain(word)) for word in distinct_words)
        runs = [_grams(letters, range(length)) for length in SPELLING_LENGTHS]
        in_words = bag(runs, len(distinct_words))
        return Bag(in_texts.counts @ in_words.counts, in_words.keys)

    def crosses(self, levels: list[np.ndarray]) -> Bag:
        """Each word together with each of its row's levels: "late" from a gold customer."""
        rows, keys = self._words
        pairs = [Occurrences(rows, extend(level[rows], keys)) for level in levels]
        return bag(pairs, len(self.texts))

    @cached_property
    def _marked(self) -> Occurrences:
        return _mark(map(code, units(text, signs=True)) for text in self.texts)

    @cached_property
    def _words(self) -> Occurrences:
        rows, keys = self._marked
        return Occurrences(rows[keys != MARK], keys[keys != MARK])


def code(word: str) -> int:
    """Return a word's 32-bit hash."""
    return crc32(word.encode(errors="replace"))


def extend(keys: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return the keys of sequences that are one code longer."""
    return keys * MULTIPLIER + codes


def bag(parts: list[Occurrences], size: int) -> Bag:
    """Count the occurrences in `size` rows."""
    rows, keys = map(np.concatenate, zip(*parts, strict=True))
    columns, distinct = pd.factorize(keys)
    places = rows.astype(np.int32), columns.astype(np.int32)
    counts = sparse.csr_array((np.ones(len(rows), np.float32), places), (size, len(distinct)))
    return Bag(counts, distinct)


def _mark(sequences: Iterable[Iterable[int]]) -> Occurrences:
    """Join the sequences end to end, each between two marks."""
    codes = array("Q")
    ends = [0]
    for sequence in sequences:
        codes.extend([MARK, *sequence, MARK])
        ends.append(len(codes))
    rows = np.repeat(np.arange(len(ends) - 1, dtype=np.int32), np.diff(ends))
    return Occurrences(rows, np.array(codes, np.uint64))


def _grams(sequences: Occurrences, offsets: Sequence[int]) -> Occurrences:
    """Return a key for the codes at these offsets from each place, as (0, 1) gives the pairs."""
    rows, codes = sequences
    reach = offsets[-1]
    starts = np.flatnonzero(rows[:-reach] == rows[reach:])
    keys = np.full(len(starts), reach, np.uint64)  # A skipping pair must differ from a plain one.
    for offset in offsets:
        keys = extend(keys, codes[starts + offset])
    return Occurrences(rows[starts], keys)


def _plain(word: str) -> str:
    """Drop accents, and write each digit as 0, which leaves the shape of a price or a code."""
    if word.isascii() and word.isalpha():
        return word
    return _DIGIT.sub("0", _ACCENT.sub("", unicodedata.normalize("NFD", word)))

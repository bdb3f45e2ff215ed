"""What counts as a word: for a learner, for a person, and for a model of format 1.

A stored model knows its words by spelling. So a tokeniser that models use never changes, and
needs no dictionary that a library's next release could revise.
"""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise

import regex

START = "^"  # This stands before a text's first word.

# Thai, Lao, Khmer, Burmese and their like, Chinese and Japanese put no spaces between words.
_UNSPACED = r"[[\p{Line_Break=SA}\p{Han}\p{Hiragana}\p{Katakana}ー]&&[\p{L}\p{N}\p{M}]]"
# One of their characters, with its marks and any vowel written before or after it.
_CHARACTER = rf"(?={_UNSPACED})\p{{Logical_Order_Exception}}?{_UNSPACED}[\p{{M}}ะาະາ]*"
_SPACED_WORD = rf"(?!\p{{M}}|\u200c|\u200d)[[\p{{L}}\p{{N}}\p{{M}}\u200c\u200d]--{_UNSPACED}]+"
_EMOJI = r"(?=[\p{Extended_Pictographic}\p{Regional_Indicator}])\X"

_UNIT = regex.compile(f"{_CHARACTER}|{_SPACED_WORD}|{_EMOJI}", regex.V1)
_UNIT_OR_SIGN = regex.compile(rf"{_UNIT.pattern}|[\p{{P}}\p{{S}}]", regex.V1)
_ASCII_UNIT_OR_SIGN = re.compile(r"[a-z0-9]+|[!-~]")  # This is twice as quick as `regex`.
_UNSPACED_RUN = regex.compile(f"({_UNSPACED}+)", regex.V1)
# Soft hyphens, Arabic's stretching stroke, emoji styles and skin tones, and the dot left by İ.
_DECORATION = regex.compile(r"[\xad\u0640\ufe0e\ufe0f\p{Emoji_Modifier}]|(?<=i)\u0307")
_ASCII_GAPS = {code: " " for code in range(128) if not chr(code).isalnum()}
_FORMAT_1_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}]|[[\p{L}\p{N}\p{M}\u200c\u200d]--[\p{Han}\p{Hiragana}]]+", regex.V1
)


def words(text: str) -> list[str]:
    """Return format 1's words: runs of letters and digits, and single Chinese characters."""
    if text.isascii():
        return _ascii_words(text)
    return _FORMAT_1_WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def _ascii_words(text: str) -> list[str]:
    """Return the runs of letters and digits. For ASCII this is several times as fast as a regex."""
    return text.lower().translate(_ASCII_GAPS).split()


def fold(text: str) -> str:
    """Return the text without case, and with one spelling for characters that have several."""
    if text.isascii():
        return text.lower()
    return _DECORATION.sub("", unicodedata.normalize("NFKC", text).casefold())


def units(text: str, signs: bool = False) -> list[str]:
    """Return in order the words, the emoji, and the characters of scripts without spaces.

    With `signs`, punctuation marks and symbols are units too.
    """
    if not text.isascii():
        return (_UNIT_OR_SIGN if signs else _UNIT).findall(fold(text))
    return _ASCII_UNIT_OR_SIGN.findall(text.lower()) if signs else _ascii_words(text)


def tokens(text: str) -> list[str]:
    """Return the units and, in place of words that no space marks off, pairs of characters.

    `bernoulli` and `tree` count these, and so does `bayes` in a long text.
    """
    if text.isascii():
        return _ascii_words(text)
    runs = _UNSPACED_RUN.findall(fold(text))
    return units(text) + [a + b for run in runs for a, b in pairwise(_UNIT.findall(run))]


def terms(text: str) -> list[str]:
    """Return the units and their neighbouring pairs. The first unit is paired with START.

    `bayes` counts these in a short text.
    """
    found = units(text)
    return found + list(map(" ".join, pairwise([START, *found])))


def readable_words(texts: Iterable[str]) -> list[list[str]]:
    """Return each text's distinct words and emoji as a person reads them, in any script."""
    return [list(dict.fromkeys(_dictionary_words(text))) for text in texts]


def in_readable_spelling(text: str) -> str:
    """Return a text as `readable_words` spells its words, except that it keeps its capitals."""
    return _DECORATION.sub("", unicodedata.normalize("NFC", text))


def _dictionary_words(text: str) -> list[str]:
    if text.isascii():
        return _ascii_words(text)
    from icu4py.breakers import WordBreaker

    found: list[str] = []
    plain = in_readable_spelling(text.lower())
    for place, part in enumerate(_UNSPACED_RUN.split(plain)):  # The runs are at the odd places.
        found += WordBreaker(part, "und") if place % 2 else _UNIT.findall(part)
    return found

"""What counts as a word."""

import unicodedata

import regex

# Marks stay with their letters. Chinese and Japanese have no spaces: a character is a word.
_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}]|[[\p{L}\p{N}\p{M}\u200c\u200d]--[\p{Han}\p{Hiragana}]]+", regex.V1
)
_ASCII_GAPS = {code: " " for code in range(128) if not chr(code).isalnum()}


def words(text: str) -> list[str]:
    """Return the runs of letters and digits in any script, without regard to case."""
    if text.isascii():  # the same result, several times sooner
        return text.lower().translate(_ASCII_GAPS).split()
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())

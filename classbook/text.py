"""Turning the bytes of a text file into text. Students' kits carry a copy of this file."""

import json


def encoding_of(start: bytes, otherwise: str = "utf-8") -> str:
    """Return the encoding of a file that starts with these bytes. A byte-order mark settles it.

    The standard library reads such marks only in its JSON module.
    """
    encoding = json.detect_encoding(start)
    return otherwise if encoding == "utf-8" else encoding


def decode(content: bytes, otherwise: str = "utf-8", errors: str = "strict") -> str:
    """Return a file's text, without its byte-order mark."""
    return content.decode(encoding_of(content, otherwise), errors)


def as_utf8(content: bytes) -> bytes:
    """Return Windows's "Unicode" text as UTF-8, for code that takes bytes. All else stays."""
    if encoding_of(content) != "utf-16":
        return content
    return decode(content, errors="replace").encode()

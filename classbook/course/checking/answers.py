"""Reading answers.toml, in which a student answers the written problems."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from decimal import Decimal

DOUBLE_QUOTES = re.compile(r"[\"\\\u201c\u201d]")
SINGLE_QUOTES = re.compile(r"[\u2018\u2019\u2032]")
# Unicode's plain forms would join a digit to these, and so turn 1½ into 11/2, and 2⁵ into 25.
BEFORE_FRACTION = re.compile(r"(?<=\d)(?=[\xbc-\xbe\u2150-\u215e])")
BEFORE_POWER = re.compile(r"(?<=\d)(?=[\xb2\xb3\xb9\u2070-\u207b])")
SIGNS = str.maketrans("\u2212\u2013\u2044,", "--/.", " _")
# Not TOML's own grammar, which has no place for a bare 1/4, 25% or word.
TITLE = re.compile(r"\s*\[(.+?)\]\s*(#.*)?")
ANSWER = re.compile(r'\s*("(?:[^"\\]|\\.)*"|[^=#]+?)\s*=(\s*"[^"]*"\s*|[^#]*)(#.*)?')
NUMBER = re.compile(r"([-+]?[\d.]+(?:e[-+]?\d+)?)(?:/([\d.]+))?(%?)")

Form = str | list[str]  # It is "number", "text", or the choices that are offered.


def bare(text: str) -> str:
    """Return a typed answer without quotation marks, odd spaces or odd forms of characters.

    A prime stays, as it tells f'(x) from f(x). One between two letters is an apostrophe, and goes.
    """
    text = SINGLE_QUOTES.sub("'", DOUBLE_QUOTES.sub("", text)).strip()
    if text.startswith("'"):
        text = text[1:].removesuffix("'")
    text = re.sub(r"(?<=\w)'(?=\w)", "", text)
    text = BEFORE_POWER.sub("^", BEFORE_FRACTION.sub(" ", text))
    return " ".join(unicodedata.normalize("NFKC", text).split())


def as_choice(text: str) -> str:
    """Return an answer in the form in which choices are compared."""
    return bare(text).casefold().rstrip(".")


def entries(text: str) -> Iterator[tuple[str, str, str]]:
    """Yield each answer's problem, name and text, which may be blank. The ID has no problem."""
    title = ""
    for line in text.splitlines():
        if found := TITLE.fullmatch(line):
            title = bare(found[1])
        elif found := ANSWER.fullmatch(line):
            yield title, bare(found[1]), bare(found[2])


def as_number(given: str) -> Decimal | None:
    """A number may be 0.25, 0,25, 1/4, 25% or 2.5e-1, and may follow its working and an "=".

    What 1,250 or 1 1/4 means is in doubt, so they are no numbers.
    """
    last = re.split(r"[=~\u2248]", as_choice(given))[-1].replace("'", "")
    last = re.sub(r" ?[*x\xd7] ?10\^", "e", last)
    found = NUMBER.fullmatch(last.translate(SIGNS))
    if not found or re.search(r"(?<!\d)[1-9]\d{0,2},\d{3}(?!\d)|\d \d", last):
        return None
    try:
        value = Decimal(found[1])  # A float would take 2**53 + 1 for 2**53.
        if found[2] or found[3]:
            value /= Decimal(found[2] or 1) * (100 if found[3] else 1)
    except ArithmeticError:
        return None
    return value


def form_faults(text: str, forms: Mapping[str, Mapping[str, Form]]) -> list[str]:
    """Return what keeps the answers to these problems from being marked. Others are passed over."""
    forms = {as_choice(title): own for title, own in forms.items()}
    found = list(entries(text))
    faults = (
        [] if any(name == "student_id" for _, name, _ in found) else ["has lost its student_id"]
    )
    own = [(forms[as_choice(t)].get(n), n, given) for t, n, given in found if as_choice(t) in forms]
    if blank := [name for _, name, given in own if not given]:
        faults.append(f"has no answer for {', '.join(blank)}")
    for form, name, given in own:
        if given and form == "number" and as_number(given) is None:
            faults.append(f'gives "{given}" for {name}, which cannot be read as one number')
        elif given and isinstance(form, list) and as_choice(given) not in map(as_choice, form):
            faults.append(f'gives "{given}" for {name}, which must be one of: {", ".join(form)}')
    return faults

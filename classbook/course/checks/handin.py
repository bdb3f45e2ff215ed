"""The files that each assignment hands in."""

import re
from collections.abc import Iterable, Mapping

from .predictions import PREDICTIONS

FILES = {
    "hw3": ("boostedDT.py", "bestClassifier.py", "naiveBayes.py", *PREDICTIONS),
    "hw1": ("naive_bayes.py", "decision_tree.py", "crossval.py"),
}
IMPORT_LINE = re.compile(rb"^[ \t]*(?:from|import)[ \t][^#\r\n]*", re.MULTILINE)


def helpers(wanted: Iterable[str], sources: Mapping[str, bytes]) -> list[str]:
    """Return the other sources that these import, directly or not. Paths have "/" in them."""
    needed = [path for path in wanted if path in sources]
    own = len(needed)
    for path in needed:  # which grows on the way
        lines = b" ".join(IMPORT_LINE.findall(sources[path])).decode(errors="replace")
        words = set(re.findall(r"\w+", lines))
        tops = {other: other.split("/")[0].removesuffix(".py") for other in sources}
        needed += [other for other, top in tops.items() if top in words and other not in needed]
    return needed[own:]

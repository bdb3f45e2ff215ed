"""Submissions that are alike, for a person to look at. Likeness is no proof of copying."""

import io
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import combinations

import numpy as np
from copydetect import CodeFingerprint
from scipy.sparse.csgraph import connected_components

from classbook.course.checks.core import Mistake
from classbook.course.checks.predictions import PREDICTIONS, read_predictions
from classbook.course.grading.submission import MARKS, Submission, is_skeleton
from classbook.course.handout.skeleton import cut_skeleton
from classbook.resources import module_file

RUN = 20  # characters in a fingerprint, with each name cut to one letter and no comments or spaces
NEAR_IDENTICAL = 0.8  # the share of fingerprints that two files have in common
FEWEST = 100  # fingerprints. Honest solutions shorter than this are often the same.


def alike(submissions: Sequence[Submission]) -> list[dict]:
    """Return groups of students, mostly pairs, with what they share. The smallest come first."""
    teams = list({each.team or place: each for place, each in enumerate(submissions)}.values())
    shared: dict[tuple[int, ...], list[str]] = defaultdict(list)
    for name in (*MARKS, *PREDICTIONS):
        marks = [_marks(name, each.files.get(name, b"")) for each in teams]
        for group in _groups(marks):
            shared[group].append(name)
    order = sorted(shared, key=lambda group: (len(group), -len(shared[group])))
    return [{"students": [teams[i].name for i in group], "files": shared[group]} for group in order]


def _marks(name: str, content: bytes) -> set:
    """Return what a file is compared by. An empty set is like no other."""
    if name in PREDICTIONS:
        try:
            return {read_predictions(name, content).tobytes()}
        except Mistake:
            return set()
    if len(content) < FEWEST or is_skeleton(name, content):
        return set()
    own = _fingerprints(content.decode(errors="replace")) - _handed_out(name)
    return own if len(own) >= FEWEST else set()


@cache
def _handed_out(name: str) -> set:
    return _fingerprints(cut_skeleton(module_file(name.removesuffix(".py")).read_text("utf-8")))


def _fingerprints(code: str) -> set:
    stream = io.StringIO(code, newline=None)
    return set(CodeFingerprint("", RUN, 1, language="python", fp=stream).hashes)


def _groups(marks: list[set]) -> list[tuple[int, ...]]:
    linked = np.zeros((len(marks), len(marks)), dtype=bool)
    for (i, first), (j, second) in combinations(enumerate(marks), 2):
        linked[i, j] = len(first & second) > NEAR_IDENTICAL * max(len(first), len(second))
    count, group_of = connected_components(linked, directed=False)
    groups = [tuple(np.flatnonzero(group_of == group).tolist()) for group in range(count)]
    return [group for group in groups if len(group) > 1]

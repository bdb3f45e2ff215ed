"""Submissions that are alike, for a person to look at. Likeness is no proof of copying."""

import io
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np
from copydetect import CodeFingerprint
from scipy.sparse.csgraph import connected_components

from classbook.course.checking.modules import Module
from classbook.course.checking.published import ANSWERS
from classbook.course.grading.submission import Submission
from classbook.course.grading.wanted import Wanted

NUMBER = re.compile(rb"(?<![\w.])\d+\.?\d*(?:[eE][+-]?\d+)?")
RUN = 20  # characters in a fingerprint, with each name cut to one letter and no comments or spaces
NEAR_IDENTICAL = 0.8  # the share of fingerprints that two files have in common
FEWEST = 100  # fingerprints. Honest solutions shorter than this are often the same.


def alike(submissions: Sequence[Submission], wanted: Wanted) -> list[dict]:
    """Return groups of students, mostly pairs, with what they share. The smallest come first."""
    teams = list({each.team or place: each for place, each in enumerate(submissions)}.values())
    shared: dict[tuple[int, ...], list[str]] = defaultdict(list)
    for name in (name for name in wanted.names if name != ANSWERS):
        marks = [_marks(wanted.modules.get(name), each.files.get(name, b"")) for each in teams]
        for group in _groups(marks):
            shared[group].append(name)
    order = sorted(shared, key=lambda group: (len(group), -len(shared[group])))
    return [{"students": [teams[i].name for i in group], "files": shared[group]} for group in order]


def _marks(module: Module | None, content: bytes) -> set:
    """Return what a file is compared by. An empty set is like no other."""
    if module is None:  # predictions: their numbers, however those are written
        return {tuple(map(float, NUMBER.findall(content)))} - {()}
    if len(content) < FEWEST or module.is_skeleton(content):
        return set()
    own = _fingerprints(content.decode(errors="replace")) - _fingerprints(module.skeleton)
    return own if len(own) >= FEWEST else set()


@lru_cache(2)  # the skeleton's are asked for again and again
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

"""Cells that list several numbered answers, such as `5,2,1`, and only look like numbers."""

import re
from collections.abc import Iterable

MAX_ANSWERS = 50  # No question offers more.
MIN_PAIRS = 6  # Fewer different ones, with no longer list, are taken for decimals.
LISTED = re.compile(r"(?:0|[1-9]\d?)(?: ?[,;] ?(?:0|[1-9]\d?))*")


def answers_in(cell: str) -> list[str]:
    """Return a cell's answers, which are none unless it holds nothing else."""
    return re.findall(r"\d+", cell) if LISTED.fullmatch(cell) else []


def could_be_answer_lists(cells: Iterable[str]) -> bool:
    """Say whether each cell could list answers in rising order, though 1,2 may be a decimal too."""
    lists = ([int(answer) for answer in answers_in(cell)] for cell in cells)
    return all(each and each == sorted(set(each)) for each in lists)


def are_answer_lists(cells: Iterable[str]) -> bool:
    """Say whether these cells, none of which is blank, are such lists and no decimals."""
    lists = []
    for cell in cells:
        if not (answers := answers_in(cell)) or len(set(answers)) < len(answers):
            return False
        lists.append(answers)
    if len({answer for each in lists for answer in each}) > MAX_ANSWERS:
        return False
    if len(set(map(frozenset, lists))) == 1:  # These are rankings, in which only the order tells.
        return False
    if any(len(each) > 2 for each in lists):
        return True
    return _are_pairs_of_answers(lists)


def _are_pairs_of_answers(lists: list[list[str]]) -> bool:
    """Say whether cells such as 1,2 list two answers, and are not numbers with a decimal comma.

    Decimals usually include a falling pair such as 3,2, or have few different fractions, as the
    half marks 1,5 and 2,5 do.
    """
    pairs = {tuple(each) for each in lists if len(each) == 2}
    if any(int(first) > int(second) for first, second in pairs):  # Forms list answers in order.
        return False
    # In real lists, most second answers also come alone. The fractions of decimals do not.
    alone = {each[0] for each in lists if len(each) == 1}
    seconds = {second for _, second in pairs}
    return len(pairs) >= MIN_PAIRS and len(seconds & alone - {"0"}) > max(2, len(seconds) / 2)

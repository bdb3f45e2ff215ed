"""Which columns of new rows are unlike the training data's.

Each sort of cell, such as blank, unknown, or below training's median, is put to the test in
`excess.py`. The false-alarm rate is divided among all the sorts in all the columns (Bonferroni).
Each function below yields the possible findings for some sorts, and `drift_findings` tests them.
"""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from classbook.classify.excess import MIN_CHANGE, DriftFinding, cohens_h
from classbook.classify.expected import SIDES
from classbook.classify.profile import SAMPLE_ROWS, is_strange
from classbook.classify.watched import WatchedRows
from classbook.reading.messages import format_list
from classbook.reading.times import YEAR
from classbook.search.text.words import readable_words

LIFETIME = 50 * YEAR  # A date that is later by more than this stands for "never".
# A number is far out at this many times the width of training's range, from its other end.
MIN_FAR_WIDTHS = 2
MAX_FAR_WIDTHS = 1e6  # A number that is farther out counts as this far.
MAX_EXAMPLES = 20  # A message picks a few different values from among this many.


def drift_findings(new: WatchedRows) -> list[DriftFinding]:
    """Return the largest change in each feature that has one."""
    found: dict[str, DriftFinding] = {}
    for excess in chain(_blanks(new), _far_numbers(new), _numbers(new), _words(new)):
        rival = found.get(excess.feature)
        if (rival is None or excess.size > rival.size) and excess.is_real(new.expected.alarms):
            found[excess.feature] = excess
    return list(found.values())


def _blanks(new: WatchedRows) -> Iterator[DriftFinding]:
    rows = new.profile.rows
    for name, count in new.blanks.items():
        if count and (new.profile.counted or count == new.rows):
            usual = new.profile.blanks[name] / rows
            yield DriftFinding(name, "is blank", count, new.rows, usual, rows)


def _far_numbers(new: WatchedRows) -> Iterator[DriftFinding]:
    """Yield the possible findings of numbers that lie far outside training's range.

    With a tail no heavier than Cauchy's, a number k times as far out as any of n training values is
    as rare as the farthest of k * n. So it is tested as if training had been k times as large.
    """
    for name, outside in new.outside.items():
        low, high = new.profile.ends[name]
        values = np.array(outside)
        if name in new.expected.rising:
            values = values[(values < low) | (values > high + LIFETIME)]
        widths = _widths_away(values, low, high)
        far_widths = widths[widths >= MIN_FAR_WIDTHS].clip(max=MAX_FAR_WIDTHS)
        if not len(far_widths):
            continue
        show = partial(new.schema.show, name)
        sort = f"has numbers far outside {show(low)} to {show(high)}"
        # Many numbers may be fairly far out, or half of them very far.
        tried = (far_widths.min(), np.median(far_widths))
        for k in tried:
            far = values[widths >= k].tolist()
            known = k * new.expected.known(name)
            shown = list(map(show, far[:MAX_EXAMPLES]))
            yield DriftFinding(
                name,
                sort,
                found=len(far),
                cells=new.filled(name),
                usual=0,
                known=known,
                rivals=len(tried),
                examples=shown,
            )


def _widths_away(values: NDArray, low: float, high: float) -> NDArray:
    """Return each value's distance from the range's other end, in widths of the range."""
    width = high - low or max(1, abs(high))
    with np.errstate(all="ignore"):
        widths = 1 + np.maximum(low - values, values - high) / width
        if low >= 1:  # Numbers in a larger unit stay near the range, but fall far under it.
            return np.maximum(widths, np.where(values > 0, low / values, 0))
    return widths


def _numbers(new: WatchedRows) -> Iterator[DriftFinding]:
    """Yield the possible findings of too many numbers on one side of a cut, largest first.

    The arrays here have a row for each column of numbers, and a column for each sort. A sort is
    one side of one point, such as a decile. They come in four blocks, as SIDES does: <, <=, >=, >.
    """
    expected = new.expected
    n_sorts = expected.usual.shape[1]
    level = expected.alarms / n_sorts
    # With too few rows, nothing shows even if all are of the rarest sort that training had. A
    # number outside training's range is rarer still.
    if not new.outside and expected.rarest**new.rows > level:
        return
    filled = np.array([new.filled(name) for name in expected.numbers]).reshape(-1, 1)
    # `below` has the first two blocks, and the rest of the cells make the other two.
    counts = np.hstack([new.below, filled - new.below])
    changes = cohens_h(counts / filled.clip(min=1), expected.usual)
    # A p-value is never under usual ** count, which rules most sorts out cheaply.
    is_suspect = (changes >= MIN_CHANGE) & (expected.usual**counts <= level)
    suspects = np.argwhere(is_suspect)
    # Of equal changes, "0 or less" reads better than "below 1".
    sides = suspects[:, 1] // (n_sorts // len(SIDES))
    is_strict = np.isin(sides, (0, len(SIDES) - 1))
    for row, place in suspects[np.lexsort((is_strict, -changes[is_suspect]))]:
        yield _beyond_a_cut(new, row, place, counts[row, place])


def _beyond_a_cut(new: WatchedRows, row: int, place: int, count: float) -> DriftFinding:
    """Return the finding for the sort at this row and place of `Expected.usual`."""
    expected = new.expected
    name = expected.numbers[row]
    show = partial(new.schema.show, name)
    n_sorts = expected.usual.shape[1]
    side, point = divmod(place, n_sorts // len(SIDES))
    sort = SIDES[side].format(show(float(expected.cuts[row, point])))
    known = min(expected.known(name), SAMPLE_ROWS)
    filled = new.filled(name)
    # If every cell is of this sort, the first few serve as examples.
    first = new.sample[row, :3].tolist() if count == filled else []
    shown = [show(value) for value in first if not np.isnan(value)]
    usual = expected.usual[row, place]
    return DriftFinding(name, sort, count, filled, usual, known, n_sorts, shown)


def _words(new: WatchedRows) -> Iterator[DriftFinding]:
    for name, cells in new.cells.items():
        if cells and new.expected.known(name) and name not in new.expected.calendar:
            tests = _categories if name in new.profile.counts else _texts
            yield from tests(new, name)


def _categories(new: WatchedRows, name: str) -> Iterator[DriftFinding]:
    terms = new.profile.counts[name]
    counts = {cell: count for cell in new.cells[name] if (count := terms[cell])}
    unknown = [cell for cell in new.cells[name] if cell not in counts]
    # New categories come as often as training had ones seen once (Good and Turing).
    sort = "has values that training never saw"
    yield from _unknown(new, name, sort, unknown, new.expected.singles[name])
    yield from _too_common(new, name, counts, n_rivals=len(terms.rows))


def _texts(new: WatchedRows, name: str) -> Iterator[DriftFinding]:
    cells = new.cells[name]
    texts = zip(cells, readable_words(cells), strict=True)
    unknown = [cell for cell, words in texts if is_strange(words, new.profile.words[name])]
    sort = "has mostly words that training never saw"
    yield from _unknown(new, name, sort, unknown, new.profile.strange[name])
    [(commonest, _)] = cells.most_common(1)
    counts = {commonest: new.profile.repeated[name]}
    yield from _too_common(new, name, counts, n_rivals=new.expected.known(name))


def _unknown(
    new: WatchedRows, name: str, sort: str, cells: list[str], n_in_training: float
) -> Iterator[DriftFinding]:
    if count := sum(new.cells[name][cell] for cell in cells):
        known = new.expected.known(name)
        usual = min(1, n_in_training / known)
        examples = [format_list([cell]) for cell in cells[:3]]
        yield DriftFinding(name, sort, count, new.filled(name), usual, known, 1, examples)


def _too_common(
    new: WatchedRows, name: str, training_counts: Mapping[str, float], n_rivals: int
) -> Iterator[DriftFinding]:
    if not new.profile.counted:
        return
    known = new.expected.known(name)
    for cell, n_in_training in training_counts.items():
        count = new.cells[name][cell]
        usual = min(1, n_in_training / known)
        if usual**count <= new.expected.alarms:
            sort = f"is {format_list([cell])}"
            yield DriftFinding(name, sort, count, new.filled(name), usual, known, n_rivals)

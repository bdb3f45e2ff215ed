"""Whether a class's rows lie along short lines that run many ways, as SMOTE leaves them.

Once they have been rounded, or their originals are in another file, no one row proves that it was
made. But the rows of the class still form flat triangles with their neighbours far too often.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import null_space
from scipy.spatial.distance import cdist

from classbook.classify.validation.coded import CodedColumn
from classbook.classify.validation.distances import StandardDistances, varied_cells

# A row's neighbours then come from several lines, even in a class made twenty times larger.
NEIGHBOURS = 24
PAIRS = np.triu_indices(NEIGHBOURS, 1)  # Each pair of them forms a triangle with the row.
MAX_CONSTANT_SHARE = 1 / 3  # A triangle does not count if this share of the columns are constant.
PROBE_ROWS = 300
MIN_BEND = 0.003  # A smaller angle, in radians, is no further evidence: it is rounding error.
# A class must be this many times as straight as the least straight one, less so many standard
# errors. Columns of few values make lines too, but they do so in every class.
MIN_RATIO = 1.15
MIN_Z = 4


def straight_classes(columns: list[CodedColumn], y: NDArray) -> list[int]:
    """Return the classes that are clearly straighter than another."""
    numbers = [c for c in varied_cells(columns) if c.kind == "number" and len(c.values) > 2]
    if len(numbers) < 2:
        return []
    points = StandardDistances.of(numbers).numbers[:, 1:].astype(float)  # The first is all 0.
    distinct = {k: np.unique(points[y == k], axis=0) for k in np.unique(y).tolist()}
    measured = {k: _straightness(own) for k, own in distinct.items() if len(own) > NEIGHBOURS}
    usual = max(0, min((values.mean() for values in measured.values()), default=0))
    found = []
    for k, values in measured.items():
        standard_error = values.std() / np.sqrt(len(values))
        if values.mean() - MIN_Z * standard_error > usual + np.log(MIN_RATIO):
            found.append(k)
    return found


def _straightness(points: NDArray) -> NDArray:
    """Return ln(the bend that chance would give / the bend) for each of some rows."""
    rng = np.random.default_rng(0)
    probes = rng.permutation(points)[:PROBE_ROWS]
    nearest = np.argsort(cdist(probes, points), axis=1)[:, : 1 + NEIGHBOURS]
    neighbourhoods = points[nearest]
    is_counted = _run_across_columns(neighbourhoods)
    bends = _bends(neighbourhoods).min(axis=1, where=is_counted, initial=np.pi)
    by_chance = _bends(_mixed(neighbourhoods, rng)).min(axis=1, where=is_counted, initial=np.pi)
    return np.log(by_chance / bends)


def _run_across_columns(neighbourhoods: NDArray) -> NDArray:
    """Mark the triangles that count. Orders of equal quantity lie on a line by nature."""
    is_equal = (neighbourhoods[:, 1:] == neighbourhoods[:, :1]).astype(np.float32)
    n_constant = (is_equal @ is_equal.transpose(0, 2, 1))[:, *PAIRS]
    return n_constant < MAX_CONSTANT_SHARE * neighbourhoods.shape[2]


def _mixed(neighbourhoods: NDArray, rng: np.random.Generator) -> NDArray:
    """Replace each neighbourhood's rows by random mixtures that have the same covariance.

    This is a rotation test (Langsrud, 2005). Rows that lie on one curve or surface by nature still
    do afterwards, and rows on several lines do not.
    """
    n_probes, n_rows, _ = neighbourhoods.shape
    contrasts = null_space(np.ones((1, n_rows)))
    rotations = np.linalg.qr(rng.normal(size=(n_probes, n_rows - 1, n_rows - 1)))[0]
    return contrasts @ rotations @ contrasts.T @ neighbourhoods


def _bends(neighbourhoods: NDArray) -> NDArray:
    """Return probes x pairs: the angle by which each of a row's triangles misses being flat."""
    arrows = neighbourhoods[:, 1:] - neighbourhoods[:, :1]
    products = arrows @ arrows.transpose(0, 2, 1)
    first, second = PAIRS
    to_first = products[:, first, first]
    to_second = products[:, second, second]
    across = to_first + to_second - 2 * products[:, first, second]
    # These are the squares of each triangle's sides. The law of cosines gives its widest angle.
    short, middle, long = np.sort([to_first, to_second, across], axis=0).clip(min=1e-12)
    cosines = (long - short - middle) / (2 * np.sqrt(short * middle))
    return np.arccos(cosines.clip(-1, 1)).clip(min=MIN_BEND)

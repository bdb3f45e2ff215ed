"""The promise that a model file gives nobody away. See docs/privacy.md.

A file holds no training row, and spells out no word or category that few rows hold.
"""

MIN_HOLDERS = 5  # This many rows must hold a value before a model file may show it.
MIN_GROUPS = 10  # A worked example with room for fewer groups than this could teach nothing.


def min_group_size(n_rows: float) -> int:
    """Return the fewest rows whose labels may be counted together, as in a tree's leaf."""
    return max(1, min(MIN_HOLDERS, int(n_rows) // MIN_GROUPS))

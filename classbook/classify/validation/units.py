"""A unit, which is a grouping of the rows that may make plain folds leak.

If a patient's visits share their label and fall in different folds, a model is scored on a patient
whom it has seen. `subjects.py` and `series.py` propose units, and `holding_out.py` tests them.
"""

from dataclasses import dataclass

from numpy.typing import NDArray

from classbook.classify.findings import FindingKind

MAX_PROPOSED_UNITS = 3  # Few units of each sort are proposed, as testing one takes several fits.


@dataclass
class Unit:
    """A grouping of the rows, by subject or by time, that folds may have to hold out whole."""

    kind: FindingKind  # It is SUBJECT or TIME.
    features: list[str]  # A time that only the order of the rows shows has none.
    codes: NDArray  # Each row has its subject's number from 0, or its time's place in order.
    is_identifier: bool = False  # The feature only identifies the subject, as an ID does.

    @property
    def n_values(self) -> int:
        return int(self.codes.max()) + 1

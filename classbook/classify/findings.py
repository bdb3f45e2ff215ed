"""What was found in the data that bears on an estimate or a prediction."""

import warnings
from dataclasses import dataclass
from enum import StrEnum

from classbook.classify.results import FindingRecord

ANY_ROW = "a new row"  # An estimate applies to this, unless a finding narrows it to a new subject.


class FindingKind(StrEnum):
    """What a finding is about. These values stand in the JSON and in model files."""

    COPIES = "copies"
    OVERSAMPLING = "oversampling"
    SUBJECT = "subject"
    TIME = "time"
    RESTATED_LABEL = "restated_label"
    STRONG_COLUMN = "strong_column"
    ROW_ORDER = "row_order"  # A column only counts the rows, or follows their order.
    RARE_CLASS = "rare_class"
    NEVER_PREDICTED = "never_predicted"
    OVERLAP = "overlap"
    # The following kinds are found in new rows, and not in training.
    DRIFT = "drift"
    GROSS_CHANGE = "gross_change"
    ALL_BLANK = "all_blank"


# Sound data has these too, so they are not raised as warnings.
QUIET_KINDS = (
    FindingKind.COPIES,
    FindingKind.RARE_CLASS,
    FindingKind.NEVER_PREDICTED,
    FindingKind.ALL_BLANK,
)
CHANGE_KINDS = FindingKind.DRIFT, FindingKind.GROSS_CHANGE


class UnlikeTraining(UserWarning):
    """New cells were read, but differ from training's."""


class LeakWarning(UserWarning):
    """A finding that would have made the estimate too good."""


@dataclass(frozen=True)
class Finding:
    """The message says what was found, what was done about it, and the flag that undoes that."""

    kind: FindingKind
    columns: list[str]
    message: str

    @classmethod
    def from_json(cls, stored: FindingRecord) -> "Finding":
        return cls(FindingKind(stored["kind"]), stored["columns"], stored["message"])

    def to_json(self) -> FindingRecord:
        return {"kind": self.kind.value, "columns": list(self.columns), "message": self.message}

    def warn(self) -> None:
        if self.kind not in QUIET_KINDS:
            category = UnlikeTraining if self.kind in CHANGE_KINDS else LeakWarning
            warnings.warn(self.message, category, stacklevel=3)

"""What a model remembers of its data. Every field holds JSON values only."""

from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any

import pandas as pd

from classbook.reading.cells import as_text
from classbook.reading.options import Hints, Reading
from classbook.reading.profiles import Profile


@dataclass
class Schema:
    kinds: dict[str, str]  # the features: "number", "category" or "text"
    label: str
    names: list[str]  # every column of the training file, in its order
    header: bool
    left_out: dict[str, str]  # name -> why
    reading: dict[str, Any] = field(default_factory=dict)  # how the file was read
    forms: dict[str, str] = field(default_factory=dict)  # name -> date, duration or stopwatch
    units: dict[str, str] = field(default_factory=dict)  # name -> what follows its numbers
    parts: dict[str, list[str]] = field(default_factory=dict)  # feature -> its date's name, part
    classes: list = field(default_factory=list)
    profiles: dict[str, Profile] = field(default_factory=dict)  # what each feature held

    @property
    def inputs(self) -> list[str]:
        """The columns that the features come from."""
        return list(dict.fromkeys(map(self.source, self.kinds)))

    def source(self, feature: str) -> str:
        """Return the name of the column that a feature comes from."""
        return self.parts[feature][0] if feature in self.parts else feature

    def show(self, feature: str, value: object) -> str:
        """Return a feature's value as a person would write it."""
        if not isinstance(value, float):
            return str(value)
        if pd.isna(value):
            return ""
        if feature in self.forms:
            return "-" * (value < 0) + str(timedelta(seconds=round(abs(value))))
        return f"{value:.10g} {self.units.get(feature, '')}".strip()

    def settle(self, options: Reading) -> Reading:
        """Return the options, with the training file's wherever they are silent."""
        settled = "encoding", "quotes", "date_order"
        usual: dict[str, Any] = {
            name: self.reading.get(name) for name in settled if getattr(options, name) is None
        }
        return replace(
            options, **usual, missing=[*options.missing, *self.reading.get("missing", ())]
        )

    def hints(self) -> Hints:
        return Hints(
            names=self.names if self.header else (),
            headerless=not self.header,
            delimiter=self.reading.get("delimiter"),
            decimal=self.reading.get("decimal"),
            sheet=self.reading.get("sheet"),
            skip_rows=self.reading.get("skip_rows") or 0,
            documents=list(self.kinds.values()) == ["text"],
            classes=as_text(pd.Series(self.classes)).tolist(),
        )

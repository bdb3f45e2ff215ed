"""The last stage: which features a table gives, and making them from any table like it."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import pandas as pd

from classbook.reading.cells import spell
from classbook.reading.columns import Column
from classbook.reading.frames import Columns, Table
from classbook.reading.kinds import BY_NAME, Date, Empty, Kind, recognise, restore
from classbook.reading.messages import warn
from classbook.reading.options import Hints, Reading, check_size, is_wide
from classbook.reading.times import DAY

GAPS_PER_DATE = 5  # Each date is measured from at most this many of the dates before it.


@dataclass
class Schema:
    """How a model reads its data. Every field holds JSON values only, and none ever changes."""

    kinds: dict[str, str]  # Each feature is a "number", a "category" or a "text".
    label: str  # This column is set aside.
    names: list[str]  # These are all the columns of the training file, in its order.
    header: bool
    left_out: dict[str, str]  # Each column that gives no feature has its reason.
    reading: dict[str, Any] = field(default_factory=dict)  # The training file was read so.
    # A column that is more than a plain number, category or text has its `Kind.state()` here.
    forms: dict[str, dict] = field(default_factory=dict)
    # A feature that is one part of a column has [that column, the part], as in ["day", "month"].
    parts: dict[str, list[str]] = field(default_factory=dict)
    # A feature that is one date less another has [the first column, the second].
    gaps: dict[str, list[str]] = field(default_factory=dict)

    @cached_property
    def inputs(self) -> dict[str, Kind]:
        """The columns that the features come from, with their kinds."""
        used = {name for feature in self.kinds for name in self.sources(feature)}
        names = [*(name for name in self.names if name in used), *sorted(used - set(self.names))]
        return {n: restore(self.forms.get(n) or {"kind": self.kinds[n]}) for n in names}

    @cached_property
    def undated(self) -> dict[str, str]:
        """The kinds of the features that come from no date."""
        dated = {f for f in self.kinds if isinstance(self.inputs[self.sources(f)[0]], Date)}
        return {feature: kind for feature, kind in self.kinds.items() if feature not in dated}

    def sources(self, feature: str) -> list[str]:
        """Return the names of the one or two columns that a feature comes from."""
        return self.gaps.get(feature) or self.parts.get(feature, [feature])[:1]

    def features(self, values: Mapping[str, Any]) -> Columns:
        """Return the features, from each input's parsed values."""
        made = {f: self.inputs[n].part(values[n], part) for f, (n, part) in self.parts.items()}
        made |= {f: (values[to] - values[since]) / DAY for f, (to, since) in self.gaps.items()}
        return {f: made[f] if f in made else values[f] for f in self.kinds}

    def rows(self, columns: Mapping[str, Column]) -> pd.DataFrame:
        """Return the typed rows, from the columns under the schema's names."""
        values = {name: kind.parse(columns[name]) for name, kind in self.inputs.items()}
        index = next((column.chunk.index for column in columns.values()), pd.Index([]))
        # A copy is one block, which is quicker to work with where there are many columns.
        return pd.DataFrame(self.features(values), index, copy=is_wide(len(index), len(self.kinds)))

    def select(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return typed rows with only this schema's features."""
        return rows if rows.shape[1] == len(self.kinds) else rows[list(self.kinds)]

    def without(self, features: Collection[str], why: str) -> Self:
        """Return a schema that lacks some features. A column with none left is left out."""

        def kept(by_feature: dict) -> dict:
            return {name: value for name, value in by_feature.items() if name not in features}

        kinds = kept(self.kinds)
        parts = kept(self.parts)
        gaps = kept(self.gaps)
        used = {name for feature in kinds for name in self.sources(feature)}
        left_out = self.left_out | {name: why for name in self.inputs if name not in used}
        return replace(self, kinds=kinds, parts=parts, gaps=gaps, left_out=left_out)

    def show(self, feature: str, value: object) -> str:
        """Return a feature's value as a person would write it."""
        if not isinstance(value, float):
            return str(value)
        if pd.isna(value):
            return ""
        return self.inputs[feature].show(value) if feature in self.inputs else f"{value:.6g}"

    def settle(self, options: Reading) -> Reading:
        """Return the options, with the training file's wherever they are silent."""
        settled = "quotes", "date_order"
        usual: dict[str, Any] = {
            name: self.reading.get(name) for name in settled if getattr(options, name) is None
        }
        return replace(
            options, **usual, missing=[*options.missing, *self.reading.get("missing", ())]
        )

    def hints(self, labels: Collection = ()) -> Hints:
        """Return what a new file is expected to be like, if a model has these class labels."""
        return Hints(
            names=self.names if self.header else (),
            headerless=not self.header,
            delimiter=self.reading.get("delimiter"),
            decimal=self.reading.get("decimal"),
            sheet=self.reading.get("sheet"),
            skip_rows=self.reading.get("skip_rows") or 0,
            inputs={name: kind.name for name, kind in self.inputs.items()},
            labels=list(map(spell, labels)),
        )


def learn_schema(
    columns: Mapping[str, Column], label: str, table: Table, options: Reading, complete: bool
) -> Schema:
    """Return the schema that the columns show. They are `complete` unless more rows follow."""
    given = {n: getattr(options, n) for n in ("quotes", "skip_rows", "date_order")}
    found = {n: getattr(table, n) for n in ("delimiter", "decimal", "sheet")}
    reading = given | found | {"missing": list(options.missing)}
    # In place of a kind, a column may have been given the reason why it is no feature: "ignore",
    # "weight", "group" or "time". The model stores that, and finds its column of weights by it.
    left_out = {n: c.chosen for n, c in columns.items() if c.chosen and c.chosen not in BY_NAME}
    learnt = _learn_kinds([c for n, c in columns.items() if n not in left_out], complete)

    kinds = {}
    forms = {}
    parts = {}
    taken = set(table.names)
    for name, kind in learnt.items():
        if not kind.parts():
            left_out[name] = kind.name
        elif kind.state() != {"kind": kind.gives}:
            forms[name] = kind.state()
        if kind.advice:
            warn(f"Column {name!r} is left out, as {kind.advice.format(name)}.")
        for part, gives in kind.parts().items():
            feature = _unused(f"{name} ({part})", taken) if part else name
            kinds[feature] = gives
            if part:
                parts[feature] = [name, part]
    gaps = _gaps([name for name, kind in learnt.items() if isinstance(kind, Date)], taken)
    kinds |= dict.fromkeys(gaps, "number")
    check_size(table.source, 0, len(kinds))
    return Schema(kinds, label, table.names, table.header, left_out, reading, forms, parts, gaps)


def _gaps(dates: list[str], taken: Collection[str]) -> dict[str, list[str]]:
    """Return a feature for the days from each date to each later column of dates."""
    gaps = {}
    for j, name in enumerate(dates):
        for other in dates[:j][-GAPS_PER_DATE:]:
            gaps[_unused(f"{name} (days after {other})", taken)] = [name, other]
    return gaps


def _learn_kinds(columns: list[Column], complete: bool) -> dict[str, Kind]:
    peers = defaultdict(list)
    found = {}
    for column in columns:
        kind = BY_NAME[column.chosen] if column.chosen else recognise(column)
        if kind is Empty and not complete:  # It may fill up later.
            kind = BY_NAME["category"]
        found[column.name] = kind
        peers[kind].append(column)
    return {c.name: found[c.name].learn(c, peers[found[c.name]]) for c in columns}


def _unused(name: str, taken: Collection[str]) -> str:
    while name in taken:
        name += "'"
    return name

"""Words and categories as a model file holds them: by a hash, which is called their key."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any, Self

import numpy as np

from classbook.privacy import MIN_HOLDERS

STAND_IN = "\U000f0000"  # This private-use character begins a stand-in, and no real term.


def key_of(term: str) -> int:
    """Return a term's 64-bit key. Model files hold these, so the hash must never change."""
    if term.startswith(STAND_IN) and term[1:].isdecimal():
        return int(term[1:]) % 2**64
    return int.from_bytes(blake2b(term.encode(errors="replace"), digest_size=8).digest())


def stand_in(key: int) -> str:
    """Return a term that has this key, for use where its spelling is not known."""
    return f"{STAND_IN}{key}"


@dataclass
class TermCounts:
    """How many rows hold each term. Any term can be looked up, but only common ones are listed."""

    # Each key has its number of rows, which is scaled up if only a sample was counted.
    rows: dict[int, float] = field(default_factory=dict)
    # A key gets its spelling once MIN_HOLDERS of the counted rows have held the term.
    spellings: dict[int, str] = field(default_factory=dict)
    # Until then, this says how many of them have.
    holders: dict[int, int] = field(default_factory=dict)

    def __contains__(self, term: object) -> bool:
        return isinstance(term, str) and key_of(term) in self.rows

    def __getitem__(self, term: str) -> float:
        return self.rows.get(key_of(term), 0)

    def __iter__(self) -> Iterator[str]:
        return iter(self.spellings.values())

    def __len__(self) -> int:
        return len(self.spellings)

    def common(self) -> dict[str, float]:
        """Return the counts of the terms that are spelt out."""
        return {term: self.rows[key] for key, term in self.spellings.items()}

    def with_stand_ins(self) -> dict[str, float]:
        """Return every count, under a stand-in where the term is not spelt out."""
        return {self.spellings.get(key) or stand_in(key): n for key, n in self.rows.items()}

    def add(self, counts: Mapping[str, int], most: int, row_weight: float = 1) -> None:
        """Add each term's count among further rows, and keep only the `most` commonest terms.

        If those rows are a sample, each stands for `row_weight` rows.
        """
        for term, count in counts.items():
            key = key_of(term)
            self.rows[key] = self.rows.get(key, 0) + round(count * row_weight)
            count += self.holders.pop(key, 0)
            if count >= MIN_HOLDERS or key in self.spellings:
                self.spellings[key] = term
            else:
                self.holders[key] = count
        # Ties go by the key. The order in which terms came would show which are one row's.
        kept = sorted(self.rows, key=lambda key: (-self.rows[key], key))[:most]
        self.rows = {key: self.rows[key] for key in kept}
        self.spellings = {key: self.spellings[key] for key in kept if key in self.spellings}
        self.holders = {key: self.holders[key] for key in kept if key in self.holders}

    def state(self) -> dict[str, Any]:
        rare = [(key, self.rows[key], count) for key, count in self.holders.items()]
        return {
            "common": list(self.common().items()),
            "rare": np.array(rare, np.uint64) if rare else [],
        }

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        restored = cls()
        for term, rows in state["common"]:
            restored.rows[key_of(term)] = rows
            restored.spellings[key_of(term)] = term
        for key, rows, holders in np.asarray(state["rare"]).tolist():
            restored.rows[key] = rows
            restored.holders[key] = holders
        return restored

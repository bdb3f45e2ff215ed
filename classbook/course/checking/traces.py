"""The numbers of one traced run, arranged so that a step's values can be looked up in them."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .rewriting import Place

TOLERANCE = 1e-4  # It leaves room for 32-bit floats, and for a tiny guard against log(0).
ROUNDING = 1e-9

# The forms in which code may hold a step's numbers. Which base a logarithm has is always free.
LOGARITHMS = {
    "as logarithms": np.log,
    "as logarithms to base 2": np.log2,
    "as logarithms to base 10": np.log10,
}
NEGATED = "negated"
SURPRISALS = "as negated logarithms"
FORMS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "": lambda x: x,
    **LOGARITHMS,
    # These four are for a step that is itself a logarithm, to another base than the student's.
    "in base 2": lambda x: x / np.log(2),
    "in base 10": lambda x: x / np.log(10),
    "in base e": lambda x: x * np.log(2),
    "without the logarithm": np.exp,
    NEGATED: np.negative,
    SURPRISALS: lambda x: -np.log(x),
}
IN_PROPORTION = "in proportion"
# These differ from the step by a factor, which the code must allow for in its next step.
SCALED_FORMS = ("in base 2", "in base 10", "in base e", NEGATED, IN_PROPORTION)


def is_whole(numbers: np.ndarray) -> np.ndarray:
    """Mark what is whole but for rounding. Any code holds such numbers, above all 0 and 1."""
    return ~np.isfinite(numbers) | (np.abs(numbers - numbers.round()) < ROUNDING)


def telling(numbers: np.ndarray, form: str) -> np.ndarray:
    """Return a value's numbers in a form, less those whose presence would prove nothing.

    Any code holds 0, 1, -1 and infinity, and whatever rounds to them. For example, a product that
    has underflowed to 0 must not be taken for a probability of 1e-300.
    """
    formed = FORMS[form](numbers)
    is_trivial = ~np.isfinite(formed) | (np.abs(formed) < 1e-300) | (np.abs(numbers) < ROUNDING)
    is_trivial |= np.abs(np.abs(formed) - 1) < TOLERANCE
    is_trivial |= np.abs(np.abs(numbers) - 1) < TOLERANCE
    if form in (*LOGARITHMS, SURPRISALS):
        # The counts 2 and 4 have the logarithms 1 and 2, which any code holds.
        is_trivial |= is_whole(numbers) & is_whole(formed)
    return formed[~is_trivial]


def as_bag(numbers: np.ndarray) -> bytes:
    """Return a key that is equal for arrays with the same numbers, to 6 decimals, in any order."""
    return (np.sort(numbers, axis=None).round(6) + 0.0).tobytes()


@dataclass
class Trace:
    """Every array of numbers that one run made, with the place in the code that made it."""

    places: list[Place]
    # Each array comes with its place, in the order in which they were made.
    values: list[tuple[int, np.ndarray]]
    is_cut: bool = False  # The run was too long to follow to its end.

    @classmethod
    def from_json(cls, text: str) -> "Trace":
        """Read what `stop_tracing` wrote. The student's code could have written it instead."""
        fields = json.loads(text)
        places = [
            Place(str(file), int(line), str(text)[:99], bool(is_variable), str(name)[:99])
            for file, line, text, is_variable, name in fields["places"]
        ]
        values = [
            (int(place), np.array(numbers, float).reshape(shape))
            for place, shape, numbers in fields["values"]
        ]
        values = [(place, value) for place, value in values if value.size]
        if not all(0 <= place < len(places) for place, _ in values):
            raise ValueError("a value has no place")
        return cls(places, values, bool(fields["is_cut"]))

    @cached_property
    def by_place(self) -> dict[int, list[np.ndarray]]:
        values = defaultdict(list)
        for place, value in self.values:
            values[place].append(value)
        return dict(values)

    @cached_property
    def sequences(self) -> dict[int, np.ndarray]:
        """Each place's numbers, one value after another."""
        return {place: np.concatenate(values, axis=None) for place, values in self.by_place.items()}

    @cached_property
    def in_proportion(self) -> "Trace":
        """The variables' arrays, each divided by its sum.

        Parts of expressions are left out, as the `w` in `w * c` would always be in proportion.
        """
        arrays = [(place, value) for place, value in self.values if value.size > 1]
        shares = [(p, value / value.sum()) for p, value in arrays if self.places[p].is_variable]
        return Trace(self.places, shares)

    @cached_property
    def _index(self) -> tuple[np.ndarray, np.ndarray]:
        """Return all the numbers in order of size, and the place of each."""
        distinct = {place: np.unique(numbers) for place, numbers in self.sequences.items()}
        numbers = np.concatenate([[], *distinct.values()])
        places = np.repeat(list(distinct), [len(each) for each in distinct.values()])
        order = numbers.argsort()
        return numbers[order], places[order]

    def largest_size(self, place: int) -> int:
        return max(value.size for value in self.by_place[place])

    def holders(self, wanted: np.ndarray) -> set[int]:
        """Return the places that held all these numbers at some time."""
        numbers, places = self._index
        slack = TOLERANCE * np.abs(wanted)
        starts = numbers.searchsorted(wanted - slack)
        ends = numbers.searchsorted(wanted + slack, "right")
        if not len(wanted) or (starts == ends).any():
            return set()
        return set.intersection(
            *(set(places[a:b].tolist()) for a, b in zip(starts, ends, strict=True))
        )

    def part_holders(self, wanted: np.ndarray) -> set[int]:
        """Return the places that held only a part of these numbers, as a loop does that crashed.

        Whole numbers, such as an array's first zeros, are ignored.
        """
        found = set()
        for place, sequence in self.sequences.items():
            numbers = sequence[~is_whole(sequence)]
            if 0 < len(numbers) < len(wanted):
                is_wanted = np.isclose(numbers[:, None], wanted, TOLERANCE, 0).any(axis=1)
                if is_wanted.all():
                    found.add(place)
        return found

    @cached_property
    def _bags(self) -> dict[bytes, set[int]]:
        bags = defaultdict(set)
        for place, value in (*self.values, *self.sequences.items()):
            bags[as_bag(value)].add(place)
        return bags

    def exact_holders(self, wanted: np.ndarray) -> set[int]:
        """Return the places that held just these whole numbers, in one value or one by one."""
        return self._bags.get(as_bag(wanted), set())

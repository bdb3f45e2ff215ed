"""Changes to a solution: its known mistakes, its right variants, and its mutants."""

import ast
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate, combinations, product
from typing import Any

from classbook.course.checking.declaring import module_file
from classbook.course.checking.notebooks import file_name


@dataclass(frozen=True, order=True)
class Replacement:
    """`new` in the place of a text's characters from `start` to `end`."""

    start: int
    end: int
    new: str

    def overlaps(self, other: "Replacement") -> bool:
        return self.start < other.end and other.start < self.end


@dataclass
class Edit:
    """One or more replacements in a solution."""

    file: str
    replacements: list[Replacement]
    advice: str = ""  # A student who makes this mistake is told this.
    where: str = ""  # The edit is stated at this place in assignment.toml.

    def lines(self, text: str) -> list[int]:
        """Return the numbers of the lines that this leaves changed in the solution's text."""
        numbers: list[int] = []
        for each in sorted(self.replacements):
            earlier = [other for other in self.replacements if other < each]
            first = replaced(text[: each.start], earlier).count("\n") + 1
            numbers += range(first, first + each.new.rstrip("\n").count("\n") + 1)
        return numbers

    def overlaps(self, other: "Edit") -> bool:
        pairs = product(self.replacements, other.replacements)
        return self.file == other.file and any(a.overlaps(b) for a, b in pairs)


def replaced(text: str, replacements: Iterable[Replacement]) -> str:
    """Return the text with these replacements made, which must not overlap."""
    for each in sorted(replacements, reverse=True):
        text = text[: each.start] + each.new + text[each.end :]
    return text


def read_edit(kind: str, table: dict, solutions: Mapping[str, str]) -> Edit:
    """Return the edit of a `[[mistake]]` or a `[[variant]]`, or raise ValueError."""
    fields = ["module", "old", "new", "advice"] if kind == "mistake" else ["module", "old", "new"]
    olds, news = (_as_list(table.get(name)) for name in ("old", "new"))
    texts = [table.get("module"), table.get("advice", ""), *olds, *news]
    if set(table) != set(fields) or not all(isinstance(each, str) for each in texts):
        number = "four" if kind == "mistake" else "three"
        raise ValueError(f"a {kind} has {number} texts: {', '.join(fields)}")
    if not olds or len(olds) != len(news):
        raise ValueError("for several edits, `old` and `new` are lists of the same length")
    file = module_file(table["module"])
    if file not in solutions:
        raise ValueError(f"`modules` lists no {file}")
    text = solutions[file]
    name = file_name(text.split("\n"), file)
    replacements = [_replacement(text, name, *pair) for pair in zip(olds, news, strict=True)]
    if any(a.overlaps(b) for a, b in combinations(replacements, 2)):
        raise ValueError("two of the `old` texts overlap")
    try:
        compile(replaced(text, replacements), file, "exec")
    except SyntaxError as error:
        raise ValueError(f"with this edit, {name} is not Python: {error}") from None
    return Edit(file, replacements, " ".join(table.get("advice", "").split()))


def _as_list(value: Any) -> list:
    return value if isinstance(value, list) else [value]


def replacing(file: str, text: str, node: ast.expr | ast.stmt, new: str) -> Edit:
    """Return the edit that puts `new` in a node's place. A node counts its columns in bytes."""
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]

    def offset(row: int | None, column: int | None) -> int:
        assert row
        return starts[row - 1] + len(lines[row - 1].encode()[:column].decode())

    start = offset(node.lineno, node.col_offset)
    return Edit(file, [Replacement(start, offset(node.end_lineno, node.end_col_offset), new)])


def _replacement(text: str, name: str, old: str, new: str) -> Replacement:
    count = text.count(old)
    if count != 1:
        fault = f"in {name} {count} times: quote more of it" if count else f"not in {name}"
        raise ValueError(f"the `old` text, {old!r}, is {fault}")
    start = text.index(old)
    return Replacement(start, start + len(old), new)

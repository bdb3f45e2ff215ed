"""Changes to a solution: its known mistakes, its right variants, and its mutants."""

import ast
from dataclasses import dataclass
from itertools import accumulate


@dataclass
class Edit:
    """`new` in the place of a solution's characters from `start` to `end`."""

    file: str
    start: int
    end: int
    new: str
    advice: str = ""  # for a student who makes this mistake
    where: str = ""  # it is stated

    def lines(self, text: str) -> range:
        """Return the numbers of the lines that this leaves changed in the solution's text."""
        first = text.count("\n", 0, self.start) + 1
        return range(first, first + self.new.rstrip("\n").count("\n") + 1)


def replacing(file: str, text: str, node: ast.expr | ast.stmt, new: str) -> Edit:
    """Return the edit that puts `new` in a node's place. A node counts its columns in bytes."""
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]

    def offset(row: int | None, column: int | None) -> int:
        assert row
        return starts[row - 1] + len(lines[row - 1].encode()[:column].decode())

    start = offset(node.lineno, node.col_offset)
    return Edit(file, start, offset(node.end_lineno, node.end_col_offset), new)

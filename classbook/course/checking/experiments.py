"""A notebook as it was before the student's experiments changed a task's variable.

A student sets `weights` as the task asks, and further down sets it again to try another rate. That
later cell could as well be a correction, and nothing in the notebook tells which it is. So a check
that fails on the whole notebook is tried again without such cells.
"""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby

from .modules import ExpectedModule
from .notebooks import CELL
from .statements import Statement, statements_of

MAX_VERSIONS = 3  # Each costs another run of the notebook.


@dataclass
class EarlierVersion:
    """A notebook's script without some later cells that change a variable."""

    variable: str
    left_out: list[str]  # These are cells, such as "cell 9".
    script: str  # Every line keeps its number.

    @property
    def note(self) -> str:
        """What to say if this version counts."""
        cells = " and ".join(self.left_out)
        return f"`{self.variable}` does better without {cells}, and is marked so."


def earlier_versions(script: str, module: ExpectedModule) -> list[EarlierVersion]:
    """Return a version for each cell that sets a task's variable which later cells change."""
    own = [each for each in statements_of(script) if each.text not in module.texts]
    cells = {name: list(cell) for name, cell in groupby(own, lambda each: each.cell)}
    versions: dict[tuple[str, ...], EarlierVersion] = {}
    for place, cell in enumerate(cells.values()):
        later = list(cells)[place + 1 :]
        for variable in sorted(module.variables):
            left_out = [name for name in later if _is_an_experiment(cells[name], variable)]
            if left_out and any(variable in each.binds for each in cell):
                version = EarlierVersion(variable, left_out, _without(script, left_out))
                versions.setdefault(tuple(left_out), version)
    return list(versions.values())[:MAX_VERSIONS]


def _is_an_experiment(cell: list[Statement], variable: str) -> bool:
    """Say whether a cell changes a variable, and computes something with it or for it.

    One that only states another answer, as `choice = "b"` does, always counts. Otherwise a student
    could hand in every choice.
    """
    changing = [each for each in cell if variable in each.binds | each.changes]
    is_computed = any(each.reads for each in changing)
    is_used = any(variable in each.passed_to_calls for each in cell)
    return bool(changing) and (is_computed or is_used)


def _without(script: str, cells: Collection[str]) -> str:
    """Return the script with the lines of these cells blank."""
    lines = []
    is_left_out = False
    for line in script.split("\n"):
        if marker := CELL.fullmatch(line):
            is_left_out = marker[1] in cells
        lines.append("" if is_left_out and not marker else line)
    return "\n".join(lines)

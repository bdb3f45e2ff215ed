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
from .statements import Statement, bound_by, statements_of

MAX_VERSIONS = 8  # Each costs another run of the notebook.


@dataclass
class EarlierVersion:
    """A notebook's script without the experiments that follow one of its answers."""

    answer: str  # This cell, such as "cell 6", sets a task's variables.
    left_out: list[str]  # These later cells change them.
    script: str  # Every line keeps its number.

    @property
    def note(self) -> str:
        """What to say if this version counts."""
        cells = " and ".join(self.left_out)
        return f"The answer in {self.answer} does better without {cells}, so that mark counts."


def earlier_versions(script: str, module: ExpectedModule) -> list[EarlierVersion]:
    """Return a version for each cell whose answer later cells change, up to MAX_VERSIONS.

    The first such cell is likeliest to be the answer, so its version comes first. The others follow
    from the end of the notebook backwards.
    """
    statements = statements_of(script)
    names = bound_by(each for each in (*statements, *module.statements) if not each.is_import)
    own = [each for each in statements if each.text not in module.texts]
    cells = {name: list(cell) for name, cell in groupby(own, lambda each: each.cell)}
    versions: dict[tuple[str, ...], EarlierVersion] = {}
    for place, (answer, cell) in enumerate(cells.items()):
        variables = module.variables & bound_by(cell)
        left_out = [
            later
            for later in list(cells)[place + 1 :]
            if any(_is_an_experiment(cells[later], variable, names) for variable in variables)
        ]
        if left_out:
            version = EarlierVersion(answer, left_out, _without(script, left_out))
            versions.setdefault(tuple(left_out), version)
    found = list(versions.values())
    in_order_of_trying = [*found[:1], *reversed(found[1:])]
    return in_order_of_trying[:MAX_VERSIONS]


def _is_an_experiment(cell: list[Statement], variable: str, names: set[str]) -> bool:
    """Say whether a cell changes a variable, and either computes it or tries it out.

    It computes it if the change reads one of the notebook's `names`. It tries it out if a statement
    reads it together with another of them, other than to print, display or assert something.

    One that only states another answer, as `choice = "b"` does, is a change of mind. If that could
    be left out, a student could hand in every choice.
    """
    changing = [each for each in cell if variable in each.binds | each.changes]
    is_worked_out = any(each.reads & names for each in changing)
    working = [each for each in cell if not each.text.startswith(("assert ", "print(", "display("))]
    is_tried = any(variable in each.reads and each.reads & (names - {variable}) for each in working)
    return bool(changing) and (is_worked_out or is_tried)


def _without(script: str, cells: Collection[str]) -> str:
    """Return the script with the lines of these cells blank."""
    lines = []
    is_left_out = False
    for line in script.split("\n"):
        if marker := CELL.fullmatch(line):
            is_left_out = marker[1] in cells
        lines.append("" if is_left_out and not marker else line)
    return "\n".join(lines)

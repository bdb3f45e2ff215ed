"""Which of a notebook's statements are the student's work, and in which order they run.

Cells are known by what they hold and define, so copying or moving one costs a student no marks.

The *given* cells are the skeleton's, and a cell's *place* is the index of the given cell that it
came from. Cells are placed, spare copies are dropped, moved cells are sorted, and deleted ones are
put back. Last, of a function that is defined several times, only one definition is kept.
"""

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile
from operator import itemgetter

from .modules import ExpectedModule, raises_not_implemented
from .statements import Statement, bound_by

CHECK_PART = "check_part"  # With this function, a student runs checks from inside the notebook.

Cell = list[Statement]


def arranged(statements: Sequence[Statement], module: ExpectedModule) -> list[Statement]:
    """Return the statements to run. A notebook in the skeleton's order stays in its own."""
    cells = _cells(statements)
    if module.is_notebook:
        cells = _like_the_skeleton(cells, module)
    return _without_replaced([each for cell in cells for each in cell], module)


def _cells(statements: Sequence[Statement]) -> list[Cell]:
    work = [each for each in statements if CHECK_PART not in each.reads | each.binds]
    return [list(cell) for _, cell in groupby(work, lambda each: each.cell)]


def _texts(cell: Cell) -> list[str]:
    return [each.text for each in cell]


@dataclass
class Placed:
    """A cell, with the index of the skeleton's cell that it came from, or None."""

    cell: Cell
    place: int | None


def _like_the_skeleton(cells: list[Cell], module: ExpectedModule) -> list[Cell]:
    given = _cells(module.statements)
    placed = [Placed(cell, _place_of(cell, given, module)) for cell in cells]
    placed = _in_order(_without_spare_copies(placed, given))
    return [each.cell for each in _with_deleted_cells(placed, given)]


def _has_a_gap(cell: Cell) -> bool:
    return any(raises_not_implemented(statement.node) for statement in cell)


def _place_of(cell: Cell, given: list[Cell], module: ExpectedModule) -> int | None:
    """Return the index of the given cell that this one came from, or None for a student's own.

    Three signs are tried in turn: it has the same statements; it sets a name that only that cell's
    task sets; the two cells share at least half of the longer one's statements.
    """
    if _texts(cell) in map(_texts, given):
        return list(map(_texts, given)).index(_texts(cell))
    for place, other in enumerate(given):
        set_elsewhere = bound_by(each for own in given if own is not other for each in own)
        if bound_by(cell) & (set(module.parts.get(other[0].cell, ())) - set_elsewhere):
            return place
    for place, other in enumerate(given):
        if 2 * len({*_texts(cell)} & {*_texts(other)}) >= max(len(other), len(cell)):
            return place
    return None


def _without_spare_copies(placed: list[Placed], given: list[Cell]) -> list[Placed]:
    """Drop a skeleton's cell that is there twice, or whose task another cell does."""
    texts = list(map(_texts, given))
    answered = {each.place for each in placed if _texts(each.cell) not in texts}
    kept: list[Placed] = []
    for each in placed:
        cell_texts = _texts(each.cell)
        # The skeleton itself may hold a cell twice.
        n_kept = sum(_texts(other.cell) == cell_texts for other in kept)
        is_repeat = n_kept >= texts.count(cell_texts)
        is_answered = each.place in answered and _has_a_gap(each.cell)
        is_spare = is_answered or (is_repeat and not _restores_data(each, kept))
        if cell_texts not in texts or not is_spare:
            kept.append(each)
    return kept


def _restores_data(copy: Placed, earlier: list[Placed]) -> bool:
    """Say whether a given cell is repeated to load its data again, after a trial replaced it."""
    since = takewhile(lambda each: _texts(each.cell) != _texts(copy.cell), reversed(earlier))
    added = [statement for each in since if each.place is None for statement in each.cell]
    data = bound_by(each for each in copy.cell if isinstance(each.node, ast.Assign))
    return not _changed_in_place(copy.cell) and not data.isdisjoint(bound_by(added))


def _in_order(placed: list[Placed]) -> list[Placed]:
    """If the skeleton's cells were moved, sort them. Any other goes with the one above it."""
    places = [each.place for each in placed if each.place is not None]
    # A place may occur twice. Nothing has moved if the first occurrences are in order. The last
    # ones count too, as an early experiment may set a later task's variable.
    firsts = list(dict.fromkeys(places))
    lasts = list(dict.fromkeys(reversed(places)))[::-1]
    if firsts == sorted(firsts) or lasts == sorted(lasts):
        return placed
    ranks = [-1]
    for each in placed:
        ranks.append(ranks[-1] if each.place is None else each.place)
    return [each for _, each in sorted(zip(ranks[1:], placed, strict=True), key=itemgetter(0))]


def _changed_in_place(cell: Cell) -> set[str]:
    """Return the names whose earlier values a cell changes, as `X -= mean` or `X = X / 2` does."""
    changed = {name for each in cell for name in each.changes | (each.binds & each.reads)}
    return changed - bound_by(each for each in cell if not each.binds & each.reads)


def _with_deleted_cells(placed: list[Placed], given: list[Cell]) -> list[Placed]:
    """Put back each given cell that the student deleted, if it changes data in place.

    Other deleted cells are fetched when a name is found unset (`cells.py`). The loss of a cell such
    as `X -= mean` leaves no name unset, so it must be found here.
    """
    texts = {text for each in placed for text in _texts(each.cell)}
    libraries = bound_by(each for cell in given for each in cell if each.is_import)
    placed = list(placed)
    for place, cell in enumerate(given):
        changed = _changed_in_place(cell) - libraries
        if not changed or texts & {*_texts(cell)} or _has_a_gap(cell):
            continue
        before = [n for n, e in enumerate(placed, 1) if e.place is not None and e.place < place]
        start = max(before, default=0)
        # A cell of the student's own that changes the same data may be this one, rewritten.
        later = [s for each in placed[start:] if each.place in (None, place) for s in each.cell]
        if before and not any(changed & (s.binds | s.changes) for s in later):
            placed.insert(start, Placed(cell, place))
    return placed


def _without_replaced(statements: list[Statement], module: ExpectedModule) -> list[Statement]:
    """Keep one definition of each function or class of the skeleton: the last with work in it.

    If one builds on an earlier version, all are kept.
    """
    given = [each for each in module.statements if each.is_definition]
    replaced: set[Statement] = set()
    for name in bound_by(given):
        versions = [each for each in statements if each.is_definition and name in each.binds]
        is_defined_once = sum(name in each.binds for each in given) == 1
        if is_defined_once and not any(_builds_on(each, name, statements) for each in versions):
            changed = [each for each in versions if each.text not in module.texts]
            work = [each for each in changed if not _is_blank(each.node, module)]
            replaced |= set(versions) - set((work or versions)[-1:])
    return [each for each in statements if each not in replaced]


def _is_blank(node: ast.stmt, module: ExpectedModule) -> bool:
    return module.is_skeleton(ast.unparse(node).encode())


def _builds_on(definition: Statement, name: str, statements: list[Statement]) -> bool:
    """Say whether a definition uses an earlier one of its name, directly or under another name.

    `class Model(Model)` does, and so does a new `fit` that calls `slow_fit` after `slow_fit = fit`.
    """
    if name in map(ast.unparse, getattr(definition.node, "bases", ())):
        return True
    earlier = statements[: statements.index(definition)]
    assignments = [each for each in earlier if isinstance(each.node, ast.Assign)]
    # An assignment that uses the function without calling it keeps it, as `cache(fit)` does too.
    aliases = bound_by(each for each in assignments if name in each.reads - each.callees)
    return not aliases.isdisjoint(definition.reads)

"""Which of a notebook's statements are the student's work, and in which order they run.

Cells are known by what they hold and define. One that was copied or moved then costs nothing.
"""

import ast
from collections.abc import Sequence
from itertools import groupby

from .modules import Module, gives_up
from .statements import Statement, bound_by

CHECK_PART = "check_part"  # With this function, a student runs checks from inside the notebook.

Cell = list[Statement]


def arranged(statements: Sequence[Statement], module: Module) -> list[Statement]:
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


def _like_the_skeleton(cells: list[Cell], module: Module) -> list[Cell]:
    """Drop the spare copies of the skeleton's cells, and put back in order any that were moved."""
    given = _cells(module.statements)
    places = [_place_of(cell, given, module) for cell in cells]
    is_untouched = [_texts(cell) in map(_texts, given) for cell in cells]
    worked = {place for place, same in zip(places, is_untouched, strict=True) if not same}
    kept: list[tuple[int | None, Cell]] = []
    for place, cell, same in zip(places, cells, is_untouched, strict=True):
        n_earlier = sum(_texts(other) == _texts(cell) for _, other in kept)
        is_repeat = n_earlier >= list(map(_texts, given)).count(_texts(cell))
        is_answered = place in worked and any(gives_up(each.node) for each in cell)
        if not (same and (is_repeat or is_answered)):
            kept.append((place, cell))
    firsts = list(dict.fromkeys(place for place, _ in kept if place is not None))
    if firsts == sorted(firsts):
        return [cell for _, cell in kept]
    # A cell of the student's own goes with the one above it.
    ranks = [-1]
    for place, _ in kept:
        ranks.append(ranks[-1] if place is None else place)
    order = sorted(range(len(kept)), key=ranks[1:].__getitem__)
    return [kept[position][1] for position in order]


def _place_of(cell: Cell, given: list[Cell], module: Module) -> int | None:
    """Return the place of the skeleton's cell that this one is, or whose task it does."""
    if _texts(cell) in map(_texts, given):
        return list(map(_texts, given)).index(_texts(cell))
    for place, other in enumerate(given):
        if bound_by(cell).intersection(module.parts.get(other[0].cell, ())):
            return place
    return None


def _without_replaced(statements: list[Statement], module: Module) -> list[Statement]:
    """Keep, of each function or class that the skeleton has, the last that is not the skeleton's.

    One that builds on an earlier one, as `class Model(Model)` does, replaces nothing.
    """
    given = [each for each in module.statements if each.is_definition]
    texts = {each.text for each in given}
    replaced: set[Statement] = set()
    for name in bound_by(given):
        own = [each for each in statements if each.is_definition and name in each.binds]
        is_defined_once = sum(name in each.binds for each in given) == 1
        if is_defined_once and not any(_builds_on(each.node, name) for each in own):
            work = [e for e in own if e.text not in texts and not _is_blank(e.node, module)]
            replaced |= set(own) - set((work or own)[-1:])
    return [each for each in statements if each not in replaced]


def _is_blank(node: ast.stmt, module: Module) -> bool:
    return module.is_skeleton(ast.unparse(node).encode())


def _builds_on(node: ast.stmt, name: str) -> bool:
    return isinstance(node, ast.ClassDef) and name in map(ast.unparse, node.bases)

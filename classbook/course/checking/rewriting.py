"""Rewriting a module's syntax tree, so that its functions hand their values to a tracer.

`note_everything` is for a student's code, whose steps could be anywhere. It turns `y = f(x) + 1`
into `y = note(1, f(x)) + 1; note(0, y)`, where each number stands for a `Place`.
`note_variables` is for the solution, and follows only the variable that a step names.
"""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from .statements import arguments_of

HOOK = "__tracer__"  # The rewritten code finds the tracer under this built-in name.
COMPUTATIONS = (ast.Call, ast.BinOp, ast.UnaryOp, ast.Subscript, ast.ListComp, ast.DictComp)
LOOPS = (ast.For, ast.While)
MAX_TEXT_LENGTH = 60


@dataclass(frozen=True)
class Place:
    """A variable on the line that sets it, or a part of an expression."""

    file: str
    line: int
    text: str
    is_variable: bool
    line_name: str = ""  # For example, "line 12", or in a notebook "cell 3, line 2".


def _statement(code: str, beside: ast.AST) -> ast.stmt:
    """Return a call of the tracer. It is inside a `try`, as its variable may not be set yet."""
    statement = ast.parse(f"try: {HOOK}.{code}\nexcept Exception: pass").body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, beside)
    return statement


def _targets(statement: ast.stmt) -> list[ast.expr]:
    """Return what a statement assigns to. A call of a method may change its owner too."""
    match statement:
        case ast.Assign(targets=targets):
            pass
        case ast.AugAssign(target=target) | ast.AnnAssign(target=target, value=ast.expr()):
            targets = [target]
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner))):
            targets = [owner]
        case _:
            return []
    return [part for target in targets for part in _unpacked(target)]


def _unpacked(target: ast.expr) -> Iterator[ast.expr]:
    if isinstance(target, ast.Tuple | ast.List):
        for part in target.elts:
            yield from _unpacked(part)
    else:
        yield target.value if isinstance(target, ast.Starred) else target


def _can_be_read_again(target: ast.expr) -> bool:
    """A call in an index might do something else the second time."""
    return not any(isinstance(node, ast.Call | ast.NamedExpr) for node in ast.walk(target))


def _containers(target: ast.expr) -> Iterator[ast.expr]:
    """Yield `a[i]` and then `a`, for the target `a[i][j]`."""
    while isinstance(target, ast.Subscript):
        target = target.value
        yield target


def _with_containers(targets: list[ast.expr]) -> list[ast.expr]:
    return [*targets, *(each for target in targets for each in _containers(target))]


def _to_note_after(statement: ast.stmt, is_in_loop: bool) -> list[ast.expr]:
    """Return what a statement sets. In a loop, whole containers wait for the loop's end."""
    if not is_in_loop:
        return _with_containers(_targets(statement))
    # A call of a method changes a whole container, as `append` does.
    return [] if isinstance(statement, ast.Expr) else _targets(statement)


def _arrays_passed_on(loop: ast.stmt) -> list[str]:
    """Return the arrays that a loop changes part by part, and also hands whole to a call."""
    nodes = list(ast.walk(loop))
    targets = [target for node in nodes if isinstance(node, ast.stmt) for target in _targets(node)]
    tables = [each for target in targets for each in _containers(target)]
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    arguments = [each for call in calls for each in arguments_of(call)]
    names = set(map(ast.unparse, filter(_can_be_read_again, tables)))
    return sorted(names.intersection(map(ast.unparse, arguments)))


def _blocks(statement: ast.AST) -> Iterator[list[ast.stmt]]:
    for owner in (statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ())):
        for name in ("body", "orelse", "finalbody"):
            if isinstance(block := getattr(owner, name, None), list):
                yield block


def _functions(tree: ast.AST, prefix: str = "") -> Iterator[tuple[str, ast.FunctionDef]]:
    """Yield each function that is inside no other, with a name such as `Model.fit`."""
    for statement in (each for block in _blocks(tree) for each in block):
        if isinstance(statement, ast.FunctionDef):
            yield prefix + statement.name, statement
        elif isinstance(statement, ast.ClassDef):
            yield from _functions(statement, f"{prefix}{statement.name}.")
        else:
            yield from _functions(statement, prefix)


def note_everything(tree: ast.Module, file: str, places: list[Place]) -> None:
    """Have each variable and each computation noted, and add their places to the list."""
    noter = _Noter(file, places)
    for _, function in _functions(tree):
        noter.rewrite(function.body, is_in_loop=False)


class _Noter(ast.NodeTransformer):
    """Rewrites a function so that it shows each value that it makes to the tracer."""

    def __init__(self, file: str, places: list[Place]) -> None:
        self.file = file
        self.places = places

    def rewrite(self, block: list[ast.stmt], is_in_loop: bool) -> list[ast.expr]:
        """Add the notes to a block, and return what it changes.

        Inside a loop, an element is noted as it is set. Its container is noted once the loop ends,
        and after each turn too if the loop passes it to a call.
        """
        changed = []
        statements = []
        for statement in block:
            if isinstance(statement, LOOPS):
                changed_within, to_note = self._rewrite_loop(statement)
            else:
                changed_within = self._rewrite_blocks(statement, is_in_loop)
                to_note = _to_note_after(statement, is_in_loop)
            changed += [*_with_containers(_targets(statement)), *changed_within]
            notes = list(map(self._note, filter(_can_be_read_again, to_note)))
            statements += [self._with_computations_noted(statement), *notes]
        block[:] = statements
        return changed

    def _rewrite_blocks(self, statement: ast.stmt, is_in_loop: bool) -> list[ast.expr]:
        return [each for block in _blocks(statement) for each in self.rewrite(block, is_in_loop)]

    def _rewrite_loop(self, loop: ast.For | ast.While) -> tuple[list[ast.expr], list[ast.expr]]:
        """Add the notes to a loop. Return what it changes, and what to note once it has ended."""
        passed_on = _arrays_passed_on(loop)  # This must not see the notes, which are calls too.
        changed = self._rewrite_blocks(loop, is_in_loop=True)
        # Of a variable that is set on several lines, the last one is named.
        by_name = {ast.unparse(each): each for each in changed}
        loop.body += [self._note(by_name[name]) for name in passed_on]
        return changed, [each for each in by_name.values() if not _is_indexed_by(each, loop)]

    def _note(self, target: ast.expr) -> ast.stmt:
        return _statement(f"note({self._place(target, True)}, {ast.unparse(target)})", target)

    def _place(self, node: ast.expr, is_variable: bool) -> int:
        text = ast.unparse(node)
        if len(text) > MAX_TEXT_LENGTH:
            text = f"{text[: MAX_TEXT_LENGTH - 4]} ..."
        self.places.append(Place(self.file, node.lineno, text, is_variable))
        return len(self.places) - 1

    def _with_computations_noted(self, statement: ast.stmt) -> ast.stmt:
        """Targets stay as they are, and a compound statement's blocks are done already.

        What is assigned is noted as the target holds it, since an integer array truncates a float.
        """
        if isinstance(statement, ast.Assign) and all(map(_can_be_read_again, statement.targets)):
            statement.value = self.generic_visit(statement.value)  # type: ignore[assignment]
            return statement
        for name in ("value", "test", "iter"):
            if isinstance(expression := getattr(statement, name, None), ast.expr):
                setattr(statement, name, self.visit(expression))
        return statement

    def visit(self, node: ast.AST) -> ast.AST:
        is_read = not isinstance(getattr(node, "ctx", None), ast.Store)
        if not (isinstance(node, COMPUTATIONS) and is_read):
            return self.generic_visit(node)
        place = ast.Constant(self._place(node, False))
        hook = ast.Attribute(ast.Name(HOOK, ast.Load()), "note", ast.Load())
        return ast.copy_location(ast.Call(hook, [place, self.generic_visit(node)], []), node)  # type: ignore[list-item]


def _is_indexed_by(target: ast.expr, loop: ast.stmt) -> bool:
    """Say whether an element's index changes in a loop, so that it means nothing afterwards.

    Reading such an element again could even add a key to a defaultdict.
    """
    names = (node for node in ast.walk(loop) if isinstance(node, ast.Name))
    changing = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    indices = [node.slice for node in ast.walk(target) if isinstance(node, ast.Subscript)]
    return any(getattr(node, "id", "") in changing for each in indices for node in ast.walk(each))


def assignments_to(tree: ast.AST, function: str, variable: str) -> list[ast.stmt]:
    """Return the statements of a function that set or change a variable."""
    bodies = [node for name, node in _functions(tree) if name == function]
    statements = [node for body in bodies for node in ast.walk(body) if isinstance(node, ast.stmt)]
    return sorted((s for s in statements if _changes(s, variable)), key=lambda s: s.lineno)


def _changes(statement: ast.stmt, variable: str) -> bool:
    targets = list(_unpacked(statement.target)) if isinstance(statement, ast.For) else []
    targets += _targets(statement)
    return variable in map(ast.unparse, _with_containers(targets))


def note_variables(tree: ast.Module, function: str, variable: str, place: int) -> None:
    """Have each value of a variable noted that the function goes on to use, or leaves behind.

    So a sum counts once it is complete, and not at each of its terms.
    """

    def rewrite(block: list[ast.stmt]) -> None:
        statements = []
        for statement in block:
            is_changed = _changes(statement, variable)
            if not is_changed and _reads(statement, variable):
                statements.append(_statement(f"use({place})", statement))
            statements.append(statement)
            for inner in _blocks(statement):
                rewrite(inner)
            is_local = variable.isidentifier()
            setting = _statement(f"set({place}, {variable}, {is_local})", statement)
            if is_changed and isinstance(statement, ast.For):
                statement.body.insert(0, setting)
            elif is_changed:
                statements.append(setting)
        block[:] = statements

    for name, node in _functions(tree):
        if name == function:
            rewrite(node.body)
            # A new call begins here, so the values of the last one are complete.
            node.body.insert(0, _statement(f"end_call({place})", node.body[0]))


def _reads(statement: ast.stmt, variable: str) -> bool:
    if isinstance(statement, ast.Expr) and ast.unparse(statement).startswith(HOOK):
        return False  # It was added for another step.
    parts = [node for node in ast.iter_child_nodes(statement) if isinstance(node, ast.expr)]
    nodes = [node for part in parts for node in ast.walk(part)]
    kinds = ast.Name, ast.Attribute, ast.Subscript
    return any(isinstance(node, kinds) and ast.unparse(node) == variable for node in nodes)

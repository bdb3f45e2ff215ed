"""Small changes to a solution: another operator, number or name, or a statement left out."""

import ast
from collections.abc import Iterator
from copy import copy

from classbook.course.assignment.edits import Edit, replacing
from classbook.course.assignment.skeleton import REGION, tidy_markers
from classbook.course.assignment.source import Source

# In each pair old:new, the first is replaced by the second. The operators are classes of `ast`.
# The pairs of NAMES are swapped in both directions.
OPERATORS = (
    "Add:Sub Sub:Add Mult:Div Div:Mult FloorDiv:Mult Mod:FloorDiv Pow:Mult And:Or Or:And Eq:NotEq "
    "NotEq:Eq Lt:LtE Lt:Gt LtE:Lt LtE:GtE Gt:GtE Gt:Lt GtE:Gt GtE:LtE In:NotIn BitAnd:BitOr"
)
NAMES = "min:max argmin:argmax minimum:maximum sum:mean any:all zeros:ones log:exp floor:ceil"
SWAPS = [pair.split(":") for pair in f"{OPERATORS} {NAMES}".split()]
SWAPS += [pair.split(":")[::-1] for pair in NAMES.split()]


def mutants(source: Source) -> Iterator[Edit]:
    """Yield edits of each TASK, and of the functions that it calls and the skeleton lacks."""
    for file, text in source.modules.items():
        if source.assignment.modules[file].may_be_script:
            continue  # Any method will do there, so a change to ours is no mistake.
        for node in _students_part(text, source.skeletons[file]):
            yield from (replacing(file, text, node, new) for new in _changes(node))


def _students_part(text: str, skeleton: str) -> list[ast.expr | ast.stmt]:
    """Return the nodes in the TASKs, and in the functions they use that the skeleton lacks."""
    code = ast.parse(text)
    given = {getattr(n, "name", "") for n in ast.walk(ast.parse(skeleton))}
    tidy = tidy_markers(text, "The solution")
    tasks = [region for region in REGION.finditer(tidy) if region["task"]]
    # Each TASK gives two line numbers: the one before its marker, and that of its END.
    rows = [[tidy.count("\n", 0, end) for end in task.span()] for task in tasks]
    hidden = [n for n in ast.walk(code) if isinstance(n, ast.FunctionDef) and n.name not in given]
    nodes = [n for n in _nodes_in(code) if any(first < n.lineno <= last for first, last in rows)]
    for node in nodes:  # The list grows as it is read.
        for function in hidden:
            if function.name == getattr(node, "attr", getattr(node, "id", "")):
                nodes += [inner for inner in _nodes_in(function) if inner not in nodes]
    return sorted(nodes, key=lambda node: (node.lineno, node.col_offset))


def _nodes_in(node: ast.AST) -> Iterator[ast.expr | ast.stmt]:
    """Yield what is within a node, but for error messages and type annotations."""
    types = getattr(node, "annotation", None), getattr(node, "returns", None)
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.Raise | ast.Assert | ast.JoinedStr) and child not in types:
            yield from [child] if isinstance(child, ast.expr | ast.stmt) else []
            yield from _nodes_in(child)


def _changes(node: ast.expr | ast.stmt) -> Iterator[str]:
    """Yield the code of each mutant of this node, to be put in its place."""

    def swapped(field: str, old: str) -> Iterator[str]:
        """Yield the node's code with each replacement for the operator or name in `field`."""
        for new in (new for name, new in SWAPS if name == old):
            value = getattr(ast, new)() if field.startswith("op") else new
            setattr(other := copy(node), field, [value] if field == "ops" else value)
            text = ast.unparse(other)
            yield f"({text})" if field == "op" and isinstance(node, ast.expr) else text

    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op):
            yield from swapped("op", type(op).__name__)
        case ast.Compare(ops=[op]):
            yield from swapped("ops", type(op).__name__)
        case ast.Attribute(attr=name) | ast.Name(id=name):
            yield from swapped("id" if isinstance(node, ast.Name) else "attr", name)
        # A sign, a `not`, a `~` or a call of `abs` is dropped, and its operand stays.
        case ast.UnaryOp(operand=operand) | ast.Call(
            ast.Name("abs") | ast.Attribute(attr="abs"), [operand]
        ):
            yield f"({ast.unparse(operand)})"
        case ast.Constant(value=bool(value)):
            yield str(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield from (f"({new})" if new < 0 else str(new) for new in (value + 1, value - 1))
    if isinstance(node, ast.AugAssign | ast.Break | ast.Continue) or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
    ):
        yield "pass"

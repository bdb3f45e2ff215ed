"""What two pieces of code are compared by: the runs of nodes in their syntax trees.

Names that the code chose, comments, texts, annotations, imports and layout leave no trace.
"""

import ast
import warnings
from collections.abc import Iterator
from functools import cache

RUN = 12  # A fingerprint has this many nodes, which is about a line.
UNSEEN = {"ctx", "annotation", "returns", "decorator_list"}


@cache
def fingerprints(content: bytes) -> dict[int, int]:
    """Return each fingerprint, with the line of its middle. What is not Python 3 has none."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            nodes, lines = zip(*_nodes(ast.parse(content)), strict=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return {}
    attributes = (node for node in nodes if isinstance(node, ast.Attribute))
    own = {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}
    own |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    words = [_word(node, own) for node in nodes]
    runs = zip(*(words[start:] for start in range(RUN)), strict=False)
    return dict(zip(map(hash, runs), lines[RUN // 2 :], strict=False))


def _nodes(tree: ast.AST) -> Iterator[tuple[ast.AST, int]]:
    """Yield the nodes from the top down, each with its line."""
    waiting = [(tree, 1)]
    while waiting:
        node, line = waiting.pop()
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if not (is_docstring or isinstance(node, ast.Import | ast.ImportFrom)):
            yield node, (line := getattr(node, "lineno", line))
            for name in reversed(node._fields):
                value = None if name in UNSEEN else getattr(node, name, None)
                children = reversed(value) if isinstance(value, list) else [value]
                waiting += [(child, line) for child in children if isinstance(child, ast.AST)]


def _word(node: ast.AST, own: set[str]) -> object:
    """Return what stands for a node in a fingerprint, which is usually its type.

    A constant that is no text keeps its value. An attribute keeps its name, unless that is among
    the `own` names that the code itself defines.
    """
    if isinstance(node, ast.Attribute) and node.attr not in own:
        return node.attr
    if isinstance(node, ast.Constant) and not isinstance(node.value, str):
        return node.value
    return ast.Assign if isinstance(node, ast.AnnAssign) else type(node)

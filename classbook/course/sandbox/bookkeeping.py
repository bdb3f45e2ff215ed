"""The attributes in which a check keeps count of what the student's code does.

A check may lend an object that counts or logs the calls to it. Code that could change that count
could fake its verdict. Such an attribute is known by what updates it: a *callback*, which is any of
the check's code that may run while the student's does.
"""

import ast
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from inspect import getsource
from textwrap import dedent
from types import MappingProxyType, ModuleType

# These methods change a container, such as `append` and `update`.
CHANGING_METHODS = {name for kind in (list, set, dict, deque) for name in dir(kind)}
CHANGING_METHODS -= {name for kind in (tuple, frozenset, MappingProxyType) for name in dir(kind)}


@cache
def attributes_kept_by(owner: type | ModuleType) -> set[str]:
    """Return the attributes that the callbacks of a class or a module update."""
    with suppress(OSError, TypeError, SyntaxError):  # A built-in class has no source.
        tree = ast.parse(dedent(getsource(owner)))
        return {name for callback in _callbacks(tree) for name in _updated_in(callback)}
    return set()


def _callbacks(tree: ast.Module) -> list[ast.AST]:
    """Return the methods, inner functions and lambdas, with the top-level functions they use."""
    top_level = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
    found: list[ast.AST] = []
    for node in ast.walk(tree):
        is_named = isinstance(node, ast.FunctionDef) and node.name != "__init__"
        if isinstance(node, ast.Lambda) or (is_named and node not in tree.body):
            found.append(node)
    for callback in found:  # The list grows as it is read.
        names = {node.id for node in ast.walk(callback) if isinstance(node, ast.Name)}
        found += [top_level.pop(name) for name in names & top_level.keys()]
    return found


def _updated_in(function: ast.AST) -> Iterator[str]:
    """Yield `calls` for `self.calls += 1`, and `log` for `self.log.append(x)`."""
    for node in ast.walk(function):
        if not isinstance(node, ast.Attribute | ast.Subscript):
            continue
        if not isinstance(node.ctx, ast.Load):
            yield from _attributes_along(node)
        elif isinstance(node, ast.Attribute) and node.attr in CHANGING_METHODS:
            yield from _attributes_along(node.value)


def _attributes_along(target: ast.expr) -> Iterator[str]:
    while isinstance(target, ast.Attribute | ast.Subscript):
        if isinstance(target, ast.Attribute):
            yield target.attr
        target = target.value

"""The files that a solution saves, as far as its source shows. They hold its answers."""

import ast
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from classbook.course.checking.naming import path_pattern
from classbook.course.checking.statements import arguments_of

SAVING_METHOD = re.compile(r"\w*save\w*|to_\w+|imwrite|dump|write_text|write_bytes")
# Fewer plain functions count, as a solution's own `to_array` or `load_saved` only reads.
SAVING_FUNCTION = re.compile(r"save\w*|imsave|imwrite|dump")
WRITING_MODE = re.compile(r"[bt]?[wxa][bt+]*")

Variables = dict[str, ast.expr]  # Each name has the expression that it was given.


def files_written(code: bytes) -> Iterator[str]:
    """Yield a pattern for each file that a solution saves, with * for a part that is not fixed."""
    tree = ast.parse(code)
    functions = {}
    variables: Variables = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign):
            variables[ast.unparse(node.targets[0])] = node.value
        elif isinstance(node, ast.FunctionDef):
            functions[node.name] = node
    return _written_in(tree, variables, functions)


def _written_in(
    scope: ast.AST, variables: Variables, functions: dict[str, ast.FunctionDef]
) -> Iterator[str]:
    """Follow each path that is passed to one of the solution's own `functions` into its body."""
    for call in (node for node in ast.walk(scope) if isinstance(node, ast.Call)):
        if _writes(call):
            yield from _paths_of(call, variables)
        function = functions.get(_name_of(call))
        if function and (passed := _paths_passed(call, function, variables)):
            others = {name: each for name, each in functions.items() if each is not function}
            yield from _written_in(function, variables | passed, others)


def _paths_of(call: ast.Call, variables: Variables) -> Iterator[str]:
    # The path is an argument or, as in `path.write_text(...)`, what the method is called on.
    owners = [call.func.value] if isinstance(call.func, ast.Attribute) else []
    for argument in (*owners, *arguments_of(call)):
        pattern = path_pattern(argument, variables).removeprefix("./")
        if PurePosixPath(pattern).stem.strip("*"):  # One with no fixed part fits any file.
            yield pattern
            yield pattern.removeprefix("*/")  # That unknown folder may be this one.


def _paths_passed(call: ast.Call, function: ast.FunctionDef, variables: Variables) -> Variables:
    """Return those of a function's parameters that this call gives a text, or leaves at one."""
    signature = function.args
    names = [each.arg for each in signature.args if each.arg not in ("self", "cls")]
    values = dict(zip(reversed(names), reversed(signature.defaults), strict=False))
    values.update(zip(names, call.args, strict=False))
    values.update((each.arg, each.value) for each in call.keywords if each.arg)
    patterns = {name: path_pattern(value, variables) for name, value in values.items()}
    return {name: ast.Constant(text) for name, text in patterns.items() if re.search("[a-z]", text)}


def _name_of(call: ast.Call) -> str:
    return ast.unparse(call.func).rpartition(".")[2]


def _writes(call: ast.Call) -> bool:
    """Say whether a call saves a file, or opens one to write, however the function was imported."""
    name = _name_of(call)
    if name != "open":
        saving = SAVING_METHOD if isinstance(call.func, ast.Attribute) else SAVING_FUNCTION
        return bool(saving.fullmatch(name))
    constants = (each.value for each in arguments_of(call) if isinstance(each, ast.Constant))
    return any(WRITING_MODE.fullmatch(str(value)) for value in constants)

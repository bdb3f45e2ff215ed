"""Which files some code names, as far as its strings show. The code is not run.

Code may build a path from pieces, so there are three tests. From the strictest to the loosest, they
are `spells_out`, `names_file_or_folder` and `named_files`. Each takes the code's strings, which
`strings_in` finds generously, and `path_strings` more strictly.
"""

import ast
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import PurePosixPath

from .notebooks import UNPARSABLE, parse

QUOTED = re.compile(rb"""(["'])([^\r\n]*?)\1""")
PLACEHOLDER = re.compile(r"\{.*?\}|%[\d.]*\w")  # This is a field of `str.format`, or of `%`.
# A separator, a wildcard or a placeholder stands between the fixed pieces of a path.
PATH_GAP = re.compile(rf"[/\\*]|{PLACEHOLDER.pattern}")
SHORTEST_PIECE = 3  # A shorter start or end of a name would fit many files by chance.


def strings_in(sources: Iterable[bytes]) -> set[str]:
    """Return the texts between quotation marks. A student's file need not parse for this."""
    return {text.decode(errors="replace") for each in sources for _, text in QUOTED.findall(each)}


def path_strings(sources: Iterable[bytes]) -> set[str]:
    """Return the strings that could be paths. Comments are skipped, and so are keys with no dot."""
    nodes: list[ast.AST] = []
    for source in sources:
        with suppress(*UNPARSABLE):  # That is reported when the file is imported.
            nodes += ast.walk(parse(source))
    keys: set[ast.AST | None] = {node.slice for node in nodes if isinstance(node, ast.Subscript)}
    keys.update(key for node in nodes if isinstance(node, ast.Dict) for key in node.keys)
    constants = [node for node in nodes if isinstance(node, ast.Constant)]
    texts = [(node, node.value) for node in constants if isinstance(node.value, str)]
    return {text.removeprefix("./") for node, text in texts if node not in keys or "." in text}


def path_pattern(node: ast.expr, variables: Mapping[str, ast.expr]) -> str:
    """Return the path that an expression builds, with * for each part that is not fixed.

    Among the `variables`, a name that starts with a dot stands for that attribute of any object.
    """
    if isinstance(node, ast.Constant):
        return str(node.value)
    key = f".{node.attr}" if isinstance(node, ast.Attribute) else getattr(node, "id", "")
    if key in variables:
        others = {name: value for name, value in variables.items() if name != key}
        return path_pattern(variables[key], others)
    match node:
        case ast.BinOp(template, ast.Mod()) | ast.Call(ast.Attribute(template, "format")):
            return PLACEHOLDER.sub("*", path_pattern(template, variables))
        case ast.JoinedStr(values=pieces):
            separator = ""
        case ast.FormattedValue(value=value, format_spec=None):
            return path_pattern(value, variables)
        case ast.BinOp(left=left, op=ast.Add() | ast.Div() as operator, right=right):
            pieces = [left, right]
            separator = "/" if isinstance(operator, ast.Div) else ""
        case ast.Call(args=pieces) if builds_path(node):
            separator = "/"
        case _:
            return "*"
    return separator.join(path_pattern(piece, variables) for piece in pieces)


def builds_path(call: ast.Call) -> bool:
    """Say whether a call only joins its arguments into a path."""
    name = ast.unparse(call.func)
    return name == "str" or name.endswith(("path.join", "Path", "fspath"))


def spells_out(strings: set[str], path: str) -> bool:
    """Say whether one string holds a file's whole path, or its end while others hold the rest.

    The second is so for `join("data", "a.csv")`.
    """
    folder_paths = [text for text in strings if not PurePosixPath(text).suffix]
    folders = {part for text in folder_paths for part in text.split("/")}
    for text in strings:
        end = "/" + text.lstrip("/")
        if end.endswith(f"/{path}"):
            return True
        if path.endswith(end) and folders.issuperset(path.removesuffix(end).split("/")):
            return True
    return False


def names_file_or_folder(strings: set[str], path: str) -> bool:
    """Say whether a string ends in a file's path, fits it by a wildcard, or is its top folder."""
    top = path.partition("/")[0]
    if any(text in (path, top, f"{top}/") or text.endswith(f"/{path}") for text in strings):
        return True
    return any(text.startswith(f"{top}/") and fnmatch(path, text) for text in strings)


def named_files(strings: set[str], paths: Iterable[str]) -> list[str]:
    """Return the paths of which these strings spell some part."""
    pieces = path_pieces(strings)
    return [path for path in paths if spelt_length(pieces, path)]


def path_pieces(strings: Iterable[str]) -> set[str]:
    """Return the fixed pieces of these strings, as f"out/params_{k}.json" has three."""
    return {piece for text in strings for piece in PATH_GAP.split(text)}


def spelt_length(pieces: set[str], path: str) -> int:
    """Count the characters of a path that these pieces spell: its folders, and its name's ends.

    The pieces "out" and "params_" spell 10 characters of "out/params_3.json".
    """
    *folders, name = path.split("/")
    usable = [piece for piece in pieces if len(piece) >= SHORTEST_PIECE or piece == name]
    start = max((len(piece) for piece in usable if name.startswith(piece)), default=0)
    end = max((len(piece) for piece in usable if name.endswith(piece)), default=0)
    return start + end + sum(len(folder) for folder in folders if folder in pieces)

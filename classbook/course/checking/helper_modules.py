"""Which other Python files a file imports, read without running it. Paths have "/" in them."""

import ast
import re
from collections.abc import Callable, Iterable, Mapping, Set
from functools import lru_cache

from .notebooks import UNPARSABLE, parse

IMPORT_LINE = re.compile(rb"^[ \t]*(?:from|import)[ \t][^#\r\n]*", re.MULTILINE)
MAX_REMEMBERED_FILES = 256  # An assignment's files are asked about often, and are slow to parse.


def absolute_module(file: str, node: ast.ImportFrom) -> str:
    """Return the module that an import names, as "pkg.data" for `from .data` in pkg/tools.py."""
    package = file.split("/")[: -node.level] if node.level else []
    return ".".join(filter(None, [*package, node.module]))


@lru_cache(MAX_REMEMBERED_FILES)
def imported_modules(file: str, source: bytes) -> frozenset[str]:
    """Return each module that a file may import, as a and a.b for `from a import b`."""
    try:
        nodes = list(ast.walk(parse(source)))
    except UNPARSABLE:  # That is reported when the file is imported.
        return frozenset()
    modules: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.Import):
            modules.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = absolute_module(file, node)
            modules.add(package)
            modules.update(f"{package}.{alias.name}" for alias in node.names)
    return frozenset(modules)


def words_in_imports(_: str, source: bytes) -> set[str]:
    """Return every word on a line that looks like an import. A student's file need not parse."""
    lines = b" ".join(IMPORT_LINE.findall(source)).decode(errors="replace")
    return set(re.findall(r"\w+", lines))


def helpers(
    wanted: Iterable[str],
    sources: Mapping[str, bytes],
    imports_of: Callable[[str, bytes], Set[str]] = imported_modules,
) -> list[str]:
    """Return the other sources that these import, directly or not. A package comes whole."""
    top_levels = {path: path.partition("/")[0].removesuffix(".py") for path in sources}
    needed = [path for path in wanted if path in sources]
    n_wanted = len(needed)
    for path in needed:  # The list grows as it is read.
        imported = {module.partition(".")[0] for module in imports_of(path, sources[path])}
        imported.add(path.partition("/")[0])
        needed += [each for each in sources if top_levels[each] in imported and each not in needed]
    return needed[n_wanted:]

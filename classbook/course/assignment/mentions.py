"""Which names some code takes from the files that students are given.

Code may reach a definition through the student's module or an object, so it is matched by name.
A module's own function, class or variable has its plain name. A *member* has a dot before its name.
It is a method, an attribute, a dict's key, or a text that selects a branch or a data file.

    tools.load         load
    model.load         .load
    DATA["test"]       DATA and .test
    "data/test.csv"    .test.csv
"""

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import PurePosixPath

from classbook.course.checking.statements import Statement, bound_by, statements_of

# The keywords of a call to such a name become keys or attributes.
CONTAINER_CLASS = re.compile(r"\b(dict|[A-Z]\w*)$")


class NameReader:
    """Reads the names in some code, by what that code imports."""

    def __init__(self, code: Iterable[Statement], given: Collection[str]) -> None:
        self.modules = module_names(given)
        self.libraries: set[str] = set()  # These imported names come from no given file.
        self.originals: dict[str, str] = {}  # Each name that `as` gives has its original.
        for node in (node for statement in code for node in ast.walk(statement.node)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._note_import(node)

    def _note_import(self, node: ast.Import | ast.ImportFrom) -> None:
        package = getattr(node, "module", None) or ""
        is_relative = getattr(node, "level", 0) > 0
        for alias in node.names:
            path = f"{package}.{alias.name}".split(".")
            if not is_relative and self.modules.isdisjoint(path):
                self.libraries.add(alias.asname or alias.name.partition(".")[0])
            elif alias.asname:
                self.originals[alias.asname] = path[-1]

    def used(self, statements: Iterable[Statement], files: Collection[str] = ()) -> set[str]:
        """Return the names that statements use, and do not only define, as `members_of` has it."""
        names = set()
        for statement in statements:
            names |= {self.originals.get(n, n) for n in statement.reads - self.libraries}
            defining = {node for _, node in members_of(statement.node, files)}
            for node in set(ast.walk(statement.node)) - defining:
                names |= self._named_by(node)
        return names

    def mentioned(self, statements: Collection[Statement]) -> set[str]:
        """Return the names that statements use, and the members that they define."""
        defined = {name for each in statements for name, _ in members_of(each.node)}
        return self.used(statements) | defined

    def _named_by(self, node: ast.AST) -> set[str]:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            return {_as_member(node.value)}
        if isinstance(node, ast.alias) and (node.asname or node.name) not in self.libraries:
            return {node.name}
        if not isinstance(node, ast.Attribute):
            return set()
        owners = ast.unparse(node.value).split(".")
        if self.originals.get(owners[-1], owners[-1]) in self.modules:
            return {node.attr}
        is_of_a_library = owners[0] in self.libraries and all(map(str.isidentifier, owners))
        return set() if is_of_a_library else {_as_member(node.attr)}


def names_in_modules(texts: Iterable[str], given: Collection[str]) -> set[str]:
    """Return the names that some modules mention, less those that they define for themselves."""
    names = set()
    for statements in map(statements_of, texts):
        own = bound_by(each for each in statements if not each.is_import)
        names |= NameReader(statements, given).mentioned(statements) - own
    return names


def names_in_backticks(text: str, given: Collection[str]) -> set[str]:
    """Return the names that some prose sets as code. The `mean` of `np.mean` is only a member."""
    modules = module_names(given)
    code = re.sub(r"#.*", "", "\n".join(re.findall(r"`([^`]+)`", text)))
    names: set[str] = set()
    for dotted in re.findall(r"[\w.-]+", code):
        parts = re.split(r"[.-]", dotted)
        names.update(map(_as_member, (dotted, *parts)))
        for owner, name in zip(["", *parts], parts, strict=False):
            if not owner or owner in modules:
                names.add(name)
    return names


def module_names(given: Collection[str]) -> set[str]:
    """Return the names of the given modules and of their packages, with no dots."""
    paths = [PurePosixPath(name) for name in given if name.endswith(".py")]
    return {part for path in paths for part in path.with_suffix("").parts}


def members_of(
    code: ast.AST, files: Collection[str] = ()
) -> Iterator[tuple[str, ast.expr | ast.keyword]]:
    """Yield the name and the node of each member that some code defines, but for its methods.

    A text that names one of these data `files` counts as defining it.
    """
    file_names = set(map(_as_member, files))
    for node in ast.walk(code):
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            yield _as_member(node.attr), node
        elif isinstance(node, ast.ClassDef):
            yield from _fields(node)
        elif isinstance(node, ast.Call) and CONTAINER_CLASS.search(ast.unparse(node.func)):
            yield from ((_as_member(each.arg), each) for each in node.keywords if each.arg)
        elif isinstance(node, ast.Dict):
            yield from _texts(node.keys)
        elif isinstance(node, ast.Compare):  # As in `split == "test"`, a text may select data.
            listed = [item for each in node.comparators for item in getattr(each, "elts", [each])]
            yield from _texts([node.left, *listed])
        else:
            yield from (each for each in _texts([node]) if each[0] in file_names)


def _fields(definition: ast.ClassDef) -> Iterator[tuple[str, ast.expr]]:
    assignments = [each for each in definition.body if isinstance(each, ast.Assign | ast.AnnAssign)]
    for node in (node for each in assignments for node in ast.walk(each)):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield _as_member(node.id), node


def _texts(nodes: Iterable[ast.AST | None]) -> list[tuple[str, ast.expr]]:
    constants = [node for node in nodes if isinstance(node, ast.Constant)]
    return [(_as_member(node.value), node) for node in constants if isinstance(node.value, str)]


def _as_member(text: str) -> str:
    """A file counts by its last name, as code may spell its folder in many ways."""
    return "." + text.rpartition("/")[2]

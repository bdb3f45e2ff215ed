"""Following a name through the imports between some Python files, without running them."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from classbook.course.checking.declaring import module_file
from classbook.course.checking.helper_modules import absolute_module
from classbook.course.checking.statements import IMPORTS, Statement, bound_by


class Global(NamedTuple):
    """A name at the top level of a file."""

    file: str
    name: str


class Lookup(NamedTuple):
    """What a dotted name such as `pkg.data.LABELS` leads through, and what it ends at."""

    modules: list[Global]  # These names hold the modules on the way, as `pkg` does.
    values: list[Global]  # This is `LABELS`, in `pkg/data.py` and wherever that imports it from.


class Imports:
    """The imports of some files from each other. Imports of libraries lead nowhere."""

    def __init__(self, statements: Mapping[str, Sequence[Statement]]) -> None:
        """`statements` has each file's top-level statements, under its path."""
        self._statements = statements
        # These hold what a `from ... import` binds to a name, and each file's sources of `*`.
        self._taken_from: dict[Global, list[Global]] = defaultdict(list)
        self._starred: dict[str, list[str]] = defaultdict(list)
        self._modules: dict[Global, str] = {}  # Each of these names holds a module of ours.
        for file, own in statements.items():
            nodes = (node for each in own for node in ast.walk(each.node))
            for node in nodes:
                if isinstance(node, IMPORTS):
                    self._note_import(file, node)

    def _note_import(self, file: str, node: ast.Import | ast.ImportFrom) -> None:
        for name, module in _modules_bound(file, node).items():
            if self._if_ours(module):
                self._modules[Global(file, name)] = module
        if isinstance(node, ast.ImportFrom) and (source := self.source_of(file, node)):
            for alias in node.names:
                if alias.name == "*":
                    self._starred[file].append(source)
                else:
                    bound = Global(file, alias.asname or alias.name)
                    self._taken_from[bound].append(Global(source, alias.name))

    def source_of(self, file: str, node: ast.ImportFrom) -> str:
        """Return the file that a `from ... import` takes names from, or "" if there is none."""
        return self._file_of(absolute_module(file, node))

    def origins(self, start: Global) -> list[Global]:
        """Return a name in its own file, and in each file from which that imports it."""
        found = [start]
        for importer in found:  # The list grows as it is read.
            starred = [Global(source, importer.name) for source in self._starred[importer.file]]
            found += [each for each in (*self._taken_from[importer], *starred) if each not in found]
        return found

    def look_up(self, file: str, dotted_name: str) -> Lookup:
        """Follow a dotted name through modules, to the first part of it that is no module."""
        first, *attributes = dotted_name.split(".")
        names = self.origins(Global(file, first))
        module = self._module_held_by(names)
        on_the_way: list[Global] = []
        while module:
            on_the_way += names
            if not attributes:
                # A module that is passed on whole may be asked for any of its names.
                return Lookup(on_the_way, list(self._names_in(module)))
            attribute = attributes.pop(0)
            source = self._file_of(module)
            names = self.origins(Global(source, attribute)) if source else []
            module = self._module_held_by(names) or self._if_ours(f"{module}.{attribute}")
        return Lookup(on_the_way, names)

    def _module_held_by(self, names: Sequence[Global]) -> str:
        """Return the module of ours that an import binds to one of these names, or ""."""
        return next((self._modules[name] for name in names if name in self._modules), "")

    def _names_in(self, module: str) -> Iterator[Global]:
        """Yield every name of a module or, if it is a package, of all the modules in that."""
        for file in self._files_under(module):
            for name in bound_by(self._statements[file]):
                yield from self.origins(Global(file, name))

    def _if_ours(self, module: str) -> str:
        return module if module and self._files_under(module) else ""

    def _files_under(self, module: str) -> list[str]:
        path = module.replace(".", "/")
        return [file for file in self._statements if file.startswith((f"{path}.", f"{path}/"))]

    def _file_of(self, module: str) -> str:
        """Return the file that holds a module's or a package's own names, or ""."""
        possible = (module_file(module), module_file(f"{module}.__init__"))
        return next((file for file in possible if file in self._statements), "")


def _modules_bound(file: str, node: ast.Import | ast.ImportFrom) -> dict[str, str]:
    """Return each name that an import binds, with the full name that it has if it is a module."""
    if isinstance(node, ast.ImportFrom):
        package = absolute_module(file, node)
        return {alias.asname or alias.name: f"{package}.{alias.name}" for alias in node.names}
    bound = {}
    for alias in node.names:
        if alias.asname:
            bound[alias.asname] = alias.name
        else:
            top_level = alias.name.partition(".")[0]  # `import pkg.data` binds only `pkg`.
            bound[top_level] = top_level
    return bound


def dotted_names(node: ast.AST) -> Iterator[str]:
    """Yield each name in some code with the attributes that follow it, as in `np.linalg.inv`."""
    attributes: list[str] = []
    while isinstance(node, ast.Attribute):
        attributes.insert(0, node.attr)
        node = node.value
    if isinstance(node, ast.Name):
        yield ".".join([node.id, *attributes])
        return
    for child in ast.iter_child_nodes(node):
        yield from dotted_names(child)

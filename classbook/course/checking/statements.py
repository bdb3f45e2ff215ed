"""The statements at the top of a script, each with the names that it binds and reads."""

import ast
import symtable
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from .notebooks import cell_at, parse

DEFINITIONS = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef
PLOTTING = ("matplotlib", "seaborn", "plotly")
IMPORTS = ast.Import, ast.ImportFrom


class _AsGenerators(ast.NodeTransformer):
    """Turns comprehensions into generator expressions, whose variables are their own.

    From Python 3.12, `symtable` lists a comprehension's variable among those of the code around it.
    """

    def visit(self, node: ast.AST) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node, ast.ListComp | ast.SetComp):
            return ast.GeneratorExp(node.elt, node.generators)
        if isinstance(node, ast.DictComp):
            return ast.GeneratorExp(ast.Tuple([node.key, node.value], ast.Load()), node.generators)
        return node


@dataclass(eq=False)
class Statement:
    """A statement outside any function or class."""

    node: ast.stmt
    cell: str  # For example, "cell 3".

    @cached_property
    def text(self) -> str:
        """The code, without its comments and layout."""
        return ast.unparse(self.node)

    @cached_property
    def _table(self) -> symtable.SymbolTable:
        scoped = _AsGenerators().visit(parse(self.text))
        return symtable.symtable(ast.unparse(scoped), "statement", "exec")

    @cached_property
    def binds(self) -> set[str]:
        symbols = self._table.get_symbols()
        return {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}

    @cached_property
    def reads(self) -> set[str]:
        """The global names that it uses, and that any function in it does."""
        names = {each.get_name() for each in self._table.get_symbols() if each.is_referenced()}
        updates = (node for node in ast.walk(self.node) if isinstance(node, ast.AugAssign))
        names |= self.binds & {ast.unparse(node.target) for node in updates}
        return names | set(_globals_within(self._table))

    @cached_property
    def changes(self) -> set[str]:
        """The names whose values it may change in place, as `w[0] = 1` and `model.fit(X)` do."""
        parts = []
        for node in () if self.is_definition else ast.walk(self.node):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
                parts.append(node.value.func)
            elif isinstance(node, ast.Attribute | ast.Subscript) and type(node.ctx) is ast.Store:
                parts.append(node)
        owners = [part.value for part in parts if isinstance(part, ast.Attribute | ast.Subscript)]
        return {node.id for owner in owners for node in ast.walk(owner) if type(node) is ast.Name}

    @cached_property
    def passed_to_calls(self) -> set[str]:
        """The names that it gives to a call, or whose methods it calls."""
        if self.is_definition or self.text.startswith(("print(", "display(")):
            return set()
        calls = [node for node in ast.walk(self.node) if isinstance(node, ast.Call)]
        parts = [each for call in calls for each in arguments_of(call)]
        parts += [call.func.value for call in calls if isinstance(call.func, ast.Attribute)]
        return {part.id for part in parts if isinstance(part, ast.Name)}

    def passed_to(self, functions: set[str]) -> set[str]:
        """Return the names that it gives to any of these functions."""
        calls = (node for node in ast.walk(self.node) if isinstance(node, ast.Call))
        own_calls = [call for call in calls if ast.unparse(call.func) in functions]
        arguments = [each for call in own_calls for each in arguments_of(call)]
        return {each.id for each in arguments if isinstance(each, ast.Name)}

    @cached_property
    def changes_when_called(self) -> set[str]:
        """The names whose values a function's body may change, be they its own or global ones."""
        names: set[str] = set()
        for node in ast.walk(self.node) if self.is_definition else ():
            if isinstance(node, ast.Global):
                names.update(node.names)
            elif isinstance(node, ast.AugAssign):
                names.add(_owner(node.target))
            elif isinstance(node, ast.Attribute | ast.Subscript) and type(node.ctx) is ast.Store:
                names.add(_owner(node))
        return names

    @cached_property
    def changes_its_arguments(self) -> bool:
        """Whether it defines a function that works on an argument in place, as `w -= step` does."""
        parameters = {node.arg for node in ast.walk(self.node) if isinstance(node, ast.arg)}
        return not self.changes_when_called.isdisjoint(parameters - {"self"})

    @cached_property
    def callees(self) -> set[str]:
        """The last name of each thing that it calls, as `Linear` is of `nn.Linear(2, 1)`."""
        calls = (node for node in ast.walk(self.node) if isinstance(node, ast.Call))
        return {ast.unparse(call.func).rpartition(".")[2] for call in calls}

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, DEFINITIONS)

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, IMPORTS)


def _owner(target: ast.expr) -> str:
    """Return the name at the start of a target, as `w` is of `w[0].bias`."""
    while isinstance(target, ast.Attribute | ast.Subscript):
        target = target.value
    return target.id if isinstance(target, ast.Name) else ""


def _globals_within(table: symtable.SymbolTable) -> Iterator[str]:
    for inner in table.get_children():
        yield from (each.get_name() for each in inner.get_symbols() if each.is_global())
        yield from _globals_within(inner)


def statements_of(script: str) -> list[Statement]:
    """Return a script's top-level statements, each with its cell."""
    lines = script.split("\n")
    return [Statement(node, cell_at(lines, node.lineno)[0]) for node in parse(script).body]


def bound_by(statements: Iterable[Statement]) -> set[str]:
    """Return the names that these statements assign."""
    return {name for each in statements for name in each.binds}


def plotting_names(statements: Iterable[Statement]) -> set[str]:
    """Return the names that are imported from a library for plots."""
    names = set()
    for node in (each.node for each in statements):
        for alias in node.names if isinstance(node, IMPORTS) else ():
            library = (getattr(node, "module", None) or alias.name).partition(".")[0]
            if library in PLOTTING:
                names.add(alias.asname or alias.name.partition(".")[0])
    return names


def needed_for(names: Iterable[str], statements: Sequence[Statement]) -> set[Statement]:
    """Return the statements on which the last values of these names rest (a backward slice)."""
    definitions = [each for each in statements if each.is_definition]
    libraries = bound_by(each for each in statements if each.is_import)
    plotting = plotting_names(statements)
    objects = _objects(statements)

    def with_what_they_call(names: set[str]) -> set[str]:
        more = {name for each in definitions if each.binds & names for name in each.reads}
        return names if more <= names else with_what_they_call(names | more)

    def changed_by_functions(statement: Statement) -> set[str]:
        """Return the names that a statement may change through the script's own functions."""
        reached = set() if statement.is_definition else with_what_they_call(statement.callees)
        functions = [each for each in definitions if each.binds & reached]
        changed = {name for each in functions for name in each.changes_when_called & each.reads}
        if any(each.changes_its_arguments for each in functions):
            changed |= statement.passed_to(reached & bound_by(definitions))
        return changed

    # Going backwards, `live` has the names whose values are still wanted by what comes later.
    live = with_what_they_call(set(names))
    needed = set()
    for statement in reversed(statements):
        # A call whose result is not kept is there to change something, as `shuffle(rows)` is.
        is_bare_call = isinstance(statement.node, ast.Expr) and not statement.reads & plotting
        passed = statement.passed_to_calls if is_bare_call else statement.passed_to_calls & objects
        may_change = (statement.changes | passed | changed_by_functions(statement)) - libraries
        if live & (statement.binds | may_change):
            needed.add(statement)
            if isinstance(statement.node, ast.Assign):
                live -= statement.binds
            live |= with_what_they_call(statement.reads)
    return needed


def _objects(statements: Sequence[Statement]) -> set[str]:
    """Return the names that keep what a class returns, directly or through the script's functions.

    Nothing has been imported yet, so a library's classes are known by their capitals (PEP 8).
    """
    makers = {name for each in statements for name in each.callees if name[:1].isupper()}
    makers |= bound_by(each for each in statements if isinstance(each.node, ast.ClassDef))
    functions = [each for each in statements if each.is_definition]
    while more := bound_by(each for each in functions if each.callees & makers) - makers:
        makers |= more
    assignments = [each for each in statements if isinstance(each.node, ast.Assign)]
    return bound_by(each for each in assignments if each.callees & makers)


def arguments_of(call: ast.Call) -> list[ast.expr]:
    """Return a call's arguments, whether they are given by position or by keyword."""
    return [*call.args, *(keyword.value for keyword in call.keywords)]

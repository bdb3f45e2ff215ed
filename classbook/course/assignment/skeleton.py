"""Cutting a skeleton from a solution.

Lines from `# TASK: what to do` to `# END` become a gap that raises NotImplementedError, and
lines from `# HIDE` to `# END` go. A solution can do without HIDE, and list instead what to `keep`.
"""

import ast
import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from classbook.course.checking.statements import bound_by, statements_of
from classbook.errors import InputError

# Anything that a person may have meant as a marker. It is an error unless it is exactly one.
LIKE_A_MARKER = re.compile(r"#+\s*(TASK|HIDE|END)\b|#+\s*(?i:task\s*:|(task|hide|end)\W*$)")
MARKER = re.compile(r"(?P<indent>[ \t]*)# (?:(?P<word>HIDE|END)|TASK: +(?P<task>\S.*?))\s*")
REGION = re.compile(r"(?ms)^([ \t]*)# (?:HIDE|TASK: (?P<task>[^\n]+))\n.*?^\1# END\n")


def cut_skeleton(
    source: str, name: str = "The solution", keep: Collection[str] | None = None
) -> str:
    """Return the skeleton. A marker that is malformed or unpaired is an `InputError`.

    With `keep`, it holds only the TASKs, their classes' constructors, and those names, such as
    "distance" or "Model.score". "-Model.__init__" leaves a constructor out. An import stays if
    it is used or listed, or is NumPy.
    """
    source = tidy_markers(source, name)
    if not any(task for _, task in REGION.findall(source)):
        raise InputError(f"{name} has no `# TASK: ...`, so it would be published whole.")
    try:
        ast.parse(source)
    except SyntaxError as error:
        raise InputError(f"{name}, line {error.lineno}: {error.msg}.") from None
    text = with_gaps(source)
    try:
        if keep is not None:
            tasks = {task for _, task in REGION.findall(source) if task}
            text = drop_unused_imports(_keep_only(text, tasks, keep, name), keep)
        skeleton = ast.parse(text)
    except SyntaxError as error:
        raise InputError(f"{name} is not valid Python once it is cut: {error.msg}.") from None
    bound = {each for node in ast.walk(skeleton) for each in _defined_by(node)}
    bound.update(_defined_in_tasks(source), *task_names(source).values())
    # A name is lost if the skeleton uses it, and only a part that was cut away defined it.
    lost = _names_in(skeleton) & top_names(source) - bound
    lost |= _attributes_of_self(skeleton) & lost_methods(source, text)
    if lost:
        raise InputError(f"{name}'s skeleton uses {min(lost)}, which is hidden or not kept.")
    # Cutting leaves blank lines. Two may stay, but only one before a method or an import.
    text = re.sub(r"\n{4,}", "\n\n\n", text)
    return re.sub(r"\n{3}(?= |from |import )", "\n\n", text).rstrip() + "\n"


def top_names(source: str) -> set[str]:
    """Return the names that a module defines at its top level."""
    return {name for node in ast.parse(source).body for name in _defined_by(node)}


def lost_methods(source: str, skeleton: str) -> set[str]:
    """Return the methods that a solution has, and that neither its skeleton nor a TASK supplies."""

    def methods(code: str) -> set[str]:
        classes = (node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.ClassDef))
        return {name for each in classes for node in each.body for name in _defined_by(node)}

    return methods(source) - methods(skeleton) - _defined_in_tasks(source)


def _defined_in_tasks(source: str) -> set[str]:
    """Return the names that are set between a TASK and its END, at any depth."""
    source = tidy_markers(source, "The solution")
    lines: set[int] = set()
    for region in filter(lambda region: region["task"], REGION.finditer(source)):
        first, last = (source.count("\n", 0, end) for end in region.span())
        lines.update(range(first + 1, last + 1))
    nodes = (node for node in ast.walk(ast.parse(source)) if getattr(node, "lineno", 0) in lines)
    return {name for node in nodes for name in _defined_by(node)}


def _attributes_of_self(tree: ast.AST) -> set[str]:
    attributes = (node for node in ast.walk(tree) if isinstance(node, ast.Attribute))
    return {node.attr for node in attributes if ast.unparse(node.value) == "self"}


def with_gaps(source: str) -> str:
    """Return a solution with a gap in place of each marked region."""
    return REGION.sub(_gap, source)


def without_hidden_lines(source: str) -> str:
    """Return a solution with its TASKs done, less the lines from each HIDE to its END."""
    source = tidy_markers(source, "The solution")
    return REGION.sub(lambda region: region[0] if region["task"] else "", source)


def task_names(source: str, checks: str = "") -> dict[str, list[str]]:
    """Return the names that the TASKs are to define, by their cell. A plain module has one cell.

    A TASK inside a function or a class gives that one's name. A TASK outside gives the names that
    it sets, but only those that the skeleton or the code in `checks` uses: the rest are the
    solution's own. The names that the checks use come first.
    """
    source = tidy_markers(source, "The solution")
    statements = statements_of(source)
    checked = set(re.findall(r"\.(\w+)", checks))
    used = checked.union(*(each.reads for each in statements_of(with_gaps(source))))
    used -= bound_by(each for each in statements if each.is_import)
    names: dict[str, set[str]] = defaultdict(set)
    for region in filter(lambda region: region["task"], REGION.finditer(source)):
        first, last = (source.count("\n", 0, end) for end in region.span())
        for each in statements:
            if each.is_definition and each.node.lineno <= first < (each.node.end_lineno or 0):
                names[each.cell] |= each.binds
            elif each.node.lineno <= last and first < (each.node.end_lineno or 0):
                names[each.cell] |= (each.binds | each.changes) & used
    return {cell: sorted(own, key=lambda n: (n not in checked, n)) for cell, own in names.items()}


def tidy_markers(source: str, name: str) -> str:
    """Return the source with no space after a marker, having checked that the markers pair up."""
    lines = source.splitlines()
    opened = None
    for number, line in enumerate(lines, 1):
        if not LIKE_A_MARKER.search(line):
            continue
        marker = MARKER.fullmatch(line)
        where = f"{name}, line {number}"
        if marker is None:
            raise InputError(f"{where}: write `# TASK: ...`, `# HIDE` or `# END`, alone on a line.")
        closes = marker["word"] == "END"
        if closes and (opened is None or opened[1] != marker["indent"]):
            raise InputError(f"{where}: this `# END` has no TASK or HIDE at the same indent.")
        if not closes and opened is not None:
            raise InputError(f"{where}: the marker on line {opened[0]} has no `# END` yet.")
        opened = None if closes else (number, marker["indent"])
        lines[number - 1] = line.rstrip()
    if opened is not None:
        raise InputError(f"{name}, line {opened[0]}: this marker has no `# END`.")
    return "\n".join([*lines, ""])


def _gap(region: re.Match) -> str:
    indent, task = region.groups()
    if task is None:
        return ""
    # A JSON string is a valid Python literal too, whatever quotation marks the task holds.
    message = json.dumps(task, ensure_ascii=False)
    return f"{indent}raise NotImplementedError(\n{indent}    {message}\n{indent})\n"


def _is_always_kept(
    node: ast.stmt, parent: ast.Module | ast.ClassDef, prefix: str, keep: Collection[str]
) -> bool:
    """Imports and docstrings stay. So does a constructor, unless `keep` has it with a minus."""
    if set(_defined_by(node)) == {"__init__"}:
        return f"-{prefix}__init__" not in keep
    is_docstring = node is parent.body[0] and ast.get_docstring(parent) is not None
    return is_docstring or isinstance(node, ast.Import | ast.ImportFrom)


def _keep_only(source: str, tasks: set[str], keep: Collection[str], name: str) -> str:
    tree = ast.parse(source)
    lines = source.splitlines(keepends=True)
    defined: set[str] = set()

    def kept_lines(parent: ast.Module | ast.ClassDef, prefix: str) -> Iterator[range]:
        for node in parent.body:
            names = {prefix + each for each in _defined_by(node)}
            defined.update(names)
            start = _first_line(node, lines)
            if isinstance(node, ast.ClassDef) and names.isdisjoint(keep):
                inner = f"{prefix}{node.name}."
                if _holds(node, tasks) or any(each.startswith(inner) for each in keep):
                    yield range(start, max(node.lineno, _first_line(node.body[0], lines)))
                    yield from kept_lines(node, inner)
            elif (
                _is_always_kept(node, parent, prefix, keep)
                or names & {*keep}
                or _holds(node, tasks)
            ):
                yield range(start, node.end_lineno or 0)

    kept = set().union(*kept_lines(tree, ""))
    text = "".join(line for i, line in enumerate(lines) if i in kept or line.isspace())
    if unknown := {each.removeprefix("-") for each in keep} - defined:
        raise InputError(f"{name} defines no {min(unknown)}, which its keep list names.")
    return text


def _holds(node: ast.AST, tasks: set[str]) -> bool:
    """Say whether cut code holds a task, which is known by the message of its gap."""
    return any(isinstance(part, ast.Constant) and part.value in tasks for part in ast.walk(node))


def _defined_by(node: ast.AST) -> set[str]:
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.arg(arg=name):
            return {name}
        case ast.Import(names=names) | ast.ImportFrom(names=names):
            return set(map(_imported_name, names))
        case ast.Assign(targets=targets):
            return set().union(*map(_names_in, targets))
        case ast.AnnAssign(target=target) | ast.For(target=target):
            return _names_in(target)
        case ast.Name(id=name, ctx=ast.Store()) | ast.ExceptHandler(name=str(name)):
            return {name}
    return set()


def _imported_name(alias: ast.alias) -> str:
    """Return the name that an import binds, which for `import scipy.special` is scipy."""
    return alias.asname or alias.name.partition(".")[0]


def _first_line(node: ast.stmt, lines: list[str]) -> int:
    """Return the index at which a statement starts, with its decorators and the comment above."""
    start = min(each.lineno for each in (node, *getattr(node, "decorator_list", ()))) - 1
    while start and lines[start - 1].lstrip().startswith("#"):
        start -= 1
    return start


def drop_unused_imports(source: str, keep: Collection[str]) -> str:
    """Return a module without its unused imports, which would hint at the answer."""
    tree = ast.parse(source)
    lines = source.splitlines(keepends=True)
    used = _names_in(tree) | {"np", "*", *keep}
    for node in reversed(tree.body):
        is_directive = isinstance(node, ast.ImportFrom) and node.module == "__future__"
        if isinstance(node, ast.Import | ast.ImportFrom) and not is_directive:
            node.names = [name for name in node.names if {name.name, _imported_name(name)} & used]
            lines[node.lineno - 1 : node.end_lineno] = (
                [ast.unparse(node) + "\n"] if node.names else []
            )
    return "".join(lines)


def _names_in(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}

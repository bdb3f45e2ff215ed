"""Cutting a skeleton from a solution.

Lines from `# TASK: what to do` to `# END` become a gap that raises NotImplementedError, and
lines from `# HIDE` to `# END` go. So does whatever then promises more than the task: imports
and optional arguments that nothing uses, and all but the first paragraph of a class's docstring.
"""

import ast
import json
import re

from classbook.errors import InputError

# Anything that a person may have meant as a marker. It is an error unless it is exactly one.
LIKE_A_MARKER = re.compile(r"#+\s*(TASK|HIDE|END)\b|#+\s*(?i:task\s*:|(task|hide|end)\W*$)")
MARKER = re.compile(r"(?P<indent> *)# (?:(?P<word>HIDE|END)|TASK: +(?P<task>\S.*?))\s*")
REGION = re.compile(r"^( *)# (?:HIDE|TASK: ([^\n]+))\n.*?^\1# END\n", re.MULTILINE | re.DOTALL)
BUILT_ON = {"np", "DecisionTreeClassifier"}  # imports that the handouts tell students to use


def cut_skeleton(source: str, name: str = "The solution") -> str:
    """Return the skeleton. A marker that is malformed or unpaired is an `InputError`."""
    text = REGION.sub(_gap, _tidy_markers(source, name))
    try:
        text = _drop_unused_imports(_drop_promises(text))
    except SyntaxError as error:
        raise InputError(f"{name} is not valid Python once it is cut: {error.msg}.") from None
    text = re.sub(r"\n{4,}", "\n\n\n", text)
    return re.sub(r"\n{3}(?= |from |import )", "\n\n", text).rstrip() + "\n"


def _tidy_markers(source: str, name: str) -> str:
    """Return the source with no space after a marker, having checked that the markers pair up."""
    lines, opened, tasks = source.splitlines(), None, 0
    for number, line in enumerate(lines, 1):
        if not LIKE_A_MARKER.search(line):
            continue
        marker, where = MARKER.fullmatch(line), f"{name}, line {number}"
        if marker is None:
            raise InputError(f"{where}: write `# TASK: ...`, `# HIDE` or `# END`, alone on a line.")
        closes = marker["word"] == "END"
        if closes and (opened is None or opened[1] != marker["indent"]):
            raise InputError(f"{where}: this `# END` has no TASK or HIDE at the same indent.")
        if not closes and opened is not None:
            raise InputError(f"{where}: the marker on line {opened[0]} has no `# END` yet.")
        opened = None if closes else (number, marker["indent"])
        tasks += marker["task"] is not None
        lines[number - 1] = line.rstrip()
    if opened is not None:
        raise InputError(f"{name}, line {opened[0]}: this marker has no `# END`.")
    if not tasks:
        raise InputError(f"{name} has no `# TASK: ...`, so it would be published whole.")
    return "\n".join([*lines, ""])


def _gap(region: re.Match) -> str:
    indent, task = region.groups()
    if task is None:
        return ""
    message = json.dumps(task, ensure_ascii=False)  # also a Python string, whatever it quotes
    return f"{indent}raise NotImplementedError(\n{indent}    {message}\n{indent})\n"


def _drop_promises(source: str) -> str:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ClassDef) and (docstring := ast.get_docstring(node, clean=False)):
            source = source.replace(docstring, docstring.partition("\n\n")[0])
        elif isinstance(node, ast.FunctionDef):
            used = _names_in(node)
            for arg, default in zip(node.args.args[::-1], node.args.defaults[::-1], strict=False):
                if ast.unparse(default) == "None" and arg.arg not in used:
                    source = source.replace(f", {ast.unparse(arg)} = None", "")
    return source


def _drop_unused_imports(source: str) -> str:
    tree, lines = ast.parse(source), source.splitlines(keepends=True)
    used = _names_in(tree) | BUILT_ON
    for node in reversed(tree.body):
        if isinstance(node, ast.Import | ast.ImportFrom):
            node.names = [name for name in node.names if (name.asname or name.name) in used]
            lines[node.lineno - 1 : node.end_lineno] = [ast.unparse(node) + "\n"] * bool(node.names)
    return "".join(lines)


def _names_in(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}

"""Cutting a skeleton from a solution.

Lines from `# TASK: what to do` to `# END` become a gap that raises NotImplementedError.
Lines from `# HIDE` to `# END` go, and so do the imports that only they used.
"""

import ast
import re

REGION = re.compile(r"^( *)# (?:HIDE|TASK: ([^\n]+))\n.*?^\1# END\n", re.MULTILINE | re.DOTALL)


def cut_skeleton(source: str) -> str:
    def gap(region: re.Match) -> str:
        indent, task = region.groups()
        if task is None:
            return ""
        return f'{indent}raise NotImplementedError(\n{indent}    "{task}"\n{indent})\n'

    text = _drop_unused_imports(REGION.sub(gap, source))
    text = re.sub(r"\n{4,}", "\n\n\n", text)
    return re.sub(r"\n{3}(?= |from |import )", "\n\n", text).rstrip() + "\n"


def _drop_unused_imports(source: str) -> str:
    tree, lines = ast.parse(source), source.splitlines(keepends=True)
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    used.add("DecisionTreeClassifier")  # hw3 tells students to build on it
    for node in reversed(tree.body):
        if isinstance(node, ast.Import | ast.ImportFrom):
            node.names = [name for name in node.names if (name.asname or name.name) in used]
            lines[node.lineno - 1 : node.end_lineno] = [ast.unparse(node) + "\n"] * bool(node.names)
    return "".join(lines)

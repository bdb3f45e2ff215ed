"""Cutting the students' notebook from the instructor's, which is called the master.

The skeleton is built of new cells, so that no output or metadata of the master can reach it.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nbformat
from nbformat import v4

from classbook.course.assignment.skeleton import cut_skeleton, task_names, tidy_markers, with_gaps
from classbook.course.checking.arranging import CHECK_PART
from classbook.course.checking.notebooks import code_cells, line_name, read_notebook, script_of
from classbook.course.checking.statements import statements_of
from classbook.errors import InputError

YOUR_ANSWER = "**Your answer.**"  # This starts the gap for a written answer.
# In prose, a marker may be a comment too, which Jupyter does not show as a heading.
PROSE_MARKER = re.compile(
    r"\s*(?:<!--|#)\s*(?:(?P<word>HIDE|END)|TASK:(?P<task>(?:(?!-->).)*?))\s*(?:-->)?\s*"
)
# What only looks like a marker is an error. "## Task: ..." is an ordinary heading.
LIKE_A_PROSE_MARKER = re.compile(r"<!--+\s*(?i:task\s*:|(hide|end)\W*-->)|#\s*(HIDE|END)\W*$")
# Other tools' marks of a solution would be published as ordinary text.
OTHER_MARKER = re.compile(r"(?im)^\W*(begin|end) (solution|hidden tests)\b|# *solution *$")
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


@dataclass
class Master:
    """A notebook of `modules`, as scripts and as the file for students."""

    solution: str
    skeleton: str
    notebook: str  # This is the skeleton's JSON.
    parts: dict[str, list[str]]  # Each of the skeleton's cells is to define these names.


def read_master(path: Path, module: str, checks: str) -> Master:
    """`checks` is the text of checks.py."""
    try:
        master = read_notebook(path.read_bytes())
    except ValueError as error:
        raise InputError(f"Cannot read {path}: {error}.") from None
    for number, cell in enumerate(master.cells, 1):
        _tidy(cell, f"{path}, cell {number}")
    solution = script_of(path.name, code_cells(master))
    _require_python(solution, path)
    cut_skeleton(solution, str(path))  # This finds the faults that only the whole can show.

    tasks = task_names(solution, checks)
    has_own_checks = CHECK_PART in solution
    cells = []
    parts = {}
    for number, cell in enumerate(master.cells, 1):
        cut = _cut(cell, f"{path}, cell {number}")
        if cut.source:
            cells.append(cut)
        if names := tasks.get(f"cell {number}"):
            parts[f"cell {len(cells)}"] = names
            if not has_own_checks:
                cells.append(_checking_cell(names[0]))
    if not has_own_checks:
        # A task may define the notebook's own name, and the whole then goes by its file's name.
        is_taken = any(module in names for names in parts.values())
        whole = path.name if is_taken else module
        cells += [v4.new_markdown_cell("This checks all your work."), _checking_cell(whole)]
    for number, cell in enumerate(cells, 1):
        cell.id = f"cell-{number}"
    skeleton = v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
    script = script_of(path.name, code_cells(skeleton))
    return Master(solution, script, nbformat.writes(skeleton) + "\n", parts)


def _tidy(cell: Any, where: str) -> None:
    cell.source = re.sub(r"\r\n?", "\n", cell.source)
    is_nbgraders_solution = cell.get("metadata", {}).get("nbgrader", {}).get("solution")
    is_unmarked_solution = is_nbgraders_solution and "TASK:" not in cell.source
    if is_unmarked_solution or OTHER_MARKER.search(_without_regions(cell.source)):
        raise InputError(f"{where}: put this solution between `# TASK: ...` and `# END`.")
    if cell.cell_type == "code":
        cell.source = tidy_markers(cell.source, where)


def _without_regions(text: str) -> str:
    """Return the lines of a cell, of code or of prose, that lie outside its marked regions."""
    kept = []
    is_inside = False
    for line in text.split("\n"):
        if marker := PROSE_MARKER.fullmatch(line):
            is_inside = marker["word"] != "END"
        elif not is_inside:
            kept.append(line)
    return "\n".join(kept)


def _require_python(script: str, path: Path) -> None:
    for statement in statements_of(script):
        if found := re.fullmatch(r"raise SyntaxError\(.(.*).\)", statement.text):
            where = line_name(script.split("\n"), statement.node.lineno)
            raise InputError(f"{path}, {where}: {found[1]}.")


def _checking_cell(part: str) -> Any:
    return v4.new_code_cell(f'from check import {CHECK_PART}; {CHECK_PART}("{part}")')


def _cut(cell: Any, where: str) -> Any:
    if cell.cell_type == "code":
        return v4.new_code_cell(with_gaps(cell.source).strip("\n"))
    text = _prose_with_gaps(cell.source, where).strip("\n")
    if cell.cell_type != "markdown":
        return v4.new_raw_cell(text)
    # A picture that only an answer showed would give that away.
    pictures = cell.get("attachments", {})
    shown = {name: each for name, each in pictures.items() if f"attachment:{name}" in unquote(text)}
    return v4.new_markdown_cell(text, attachments=shown) if shown else v4.new_markdown_cell(text)


def _prose_with_gaps(text: str, where: str) -> str:
    kept = []
    opened = 0  # This is the line of the marker that has no END yet.
    for number, line in enumerate(text.split("\n"), 1):
        marker = PROSE_MARKER.fullmatch(line)
        if marker is None:
            if LIKE_A_PROSE_MARKER.search(line):
                raise InputError(
                    f"{where}, line {number}: write `<!-- TASK: ... -->`, `<!-- HIDE -->` or "
                    "`<!-- END -->`, alone on a line."
                )
            if not opened:
                kept.append(line)
        elif (marker["word"] == "END") != bool(opened):
            raise InputError(f"{where}, line {opened or number}: this marker has no partner.")
        else:
            opened = 0 if opened else number
            if marker["task"] is not None:
                kept += ["", f"{YOUR_ANSWER} *{marker['task'].strip()}*".removesuffix(" **"), ""]
    if opened:
        raise InputError(f"{where}, line {opened}: this marker has no `# END`.")
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept))

"""A notebook as a script: its code cells one after another, each under a comment that names it.

All else works on that script as it does on any module, and `line_name` leads back to the cell.
nbformat and IPython are imported only once a notebook is met.
"""

import ast
import re
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

HEADER = "#: notebook "
CELL = re.compile(r"#: (cell \S+) :#")
PASSED_OVER = "pass  # magic: "
# These magics only time or wrap ordinary code, which is the student's work.
WRAPPING_MAGIC = re.compile(r"\A(\s*)(?=%%(time\b|capture\b|prun\b|writefile .*\.py\b))")
TIMING_MAGIC = re.compile(r"(?m)^([ \t]*(?:[\w, ]+= *)?)%time +")
LIKE_A_MAGIC = re.compile(rb"(?m)^[ \t]*(\w+ *= *)?[%!]+[a-z]")
EXPORTED_MAGIC = re.compile(rb"(?m)^get_ipython\(\)\.(?=(run_line_magic|system)\(.*\)\s*$)")
EXPORTED_CELL_MAGIC = re.compile(rb"(?m)^get_ipython\(\)\.run_cell_magic(\(.*\))[ \t]*\r?$")
EXPORTED_CELL = re.compile(r"(?m)^# (?:In\[.*\]:|%%.*)\r?\n")
FUTURE = re.compile(r"(?m)^from __future__ import [\w, ]+$")
UNPARSABLE = SyntaxError, ValueError, RecursionError, MemoryError


def read_notebook(content: bytes) -> Any:
    """Return a notebook of format 4, or raise ValueError. Its metadata need not be valid."""
    from nbformat import convert, reader

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            notebook = convert(reader.reads(content), 4)
        if all(isinstance(cell.source + cell.cell_type, str) for cell in notebook.cells):
            return notebook
    except Exception:  # nbformat raises errors of many kinds on JSON of another shape.
        pass
    raise ValueError("it is cut short, or is not a notebook")


def code_cells(notebook: Any) -> list[tuple[str, str]]:
    """Return each code cell's number and text. Cells of every kind are counted, from 1."""
    cells = enumerate(notebook.cells, 1)
    return [(str(number), cell.source) for number, cell in cells if cell.cell_type == "code"]


def script_of(name: str, cells: Iterable[tuple[str, str]]) -> str:
    """Return Python that compiles, whatever the cells hold. Each keeps the numbers of its lines."""
    parts = [HEADER + " ".join(name.split())]
    for number, source in cells:
        text = re.sub(r"\r\n?", "\n", source).encode(errors="replace").decode()
        text = CELL.sub(r"\g<0> ", text)  # A student's own comment must not start a cell.
        if "annotations" in "".join(FUTURE.findall(text)):
            parts.insert(1, "from __future__ import annotations")
        parts += [f"#: cell {number} :#", _as_python(FUTURE.sub("", text)).rstrip("\n")]
    return "\n".join([*parts, ""])


def notebook_script(name: str, content: bytes) -> bytes:
    """Return a notebook's code cells as one script."""
    return script_of(name, code_cells(read_notebook(content))).encode(errors="replace")


def exported_script(name: str, content: bytes) -> bytes:
    """Return the script of a notebook that was saved as a .py file. Jupyter marks its cells."""
    cells = EXPORTED_CELL.split(content.decode("utf-8-sig", errors="replace"))
    return script_of(name, [(str(number), text) for number, text in enumerate(cells, 1)]).encode()


def without_magics(content: bytes) -> bytes:
    """Return a Python file that has kept some lines of a notebook, with those passed over."""
    content = EXPORTED_CELL_MAGIC.sub(_cell_under_magic, content)
    content = EXPORTED_MAGIC.sub(PASSED_OVER.encode(), content)
    if not LIKE_A_MAGIC.search(content):
        return content
    text = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    if not _syntax_error(text):
        return content
    python = _passing_over_magics(text)
    return content if _syntax_error(python) else python.encode()


def _cell_under_magic(call: re.Match) -> bytes:
    """Jupyter exports such a cell as one call, with the cell's code in a string."""
    try:
        magic, options, code = ast.literal_eval(call[1].decode())
    except (*UNPARSABLE, TypeError):
        return call[0]
    return _as_python(f"%%{magic} {options}\n{code}").encode(errors="replace")


def _as_python(cell: str) -> str:
    """A cell that is not Python becomes a statement that raises its error, on the same line."""
    python = _passing_over_magics(cell) if _syntax_error(cell) else cell
    error = _syntax_error(python)
    if error is None:
        return python
    lines = [f"# {line}".replace("\0", "") for line in cell.split("\n")]
    place = min(getattr(error, "lineno", None) or 1, len(lines)) - 1
    lines[place] = f"raise SyntaxError({getattr(error, 'msg', str(error))!r})  {lines[place]}"
    return "\n".join(lines)


def _syntax_error(text: str) -> Exception | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(text, "cell", "exec", dont_inherit=True)
    except UNPARSABLE as error:
        return error
    return None


def _passing_over_magics(text: str) -> str:
    """IPython turns each magic and shell command into a call of `get_ipython`, which then goes."""
    from IPython.core.inputtransformer2 import TransformerManager

    text = TIMING_MAGIC.sub(r"\1", WRAPPING_MAGIC.sub(r"\1# ", text))
    try:
        lines = TransformerManager().transform_cell(text).split("\n")
    except (*UNPARSABLE, RuntimeError):
        return text
    for place, line in enumerate(lines):
        if call := re.match(r"(\s*).*?get_ipython\(\)\.(\w+\(.*)", line):
            lines[place] = f"{call[1]}{PASSED_OVER}{call[2][:80]}"
    n_blank_lines = text[: len(text) - len(text.lstrip())].count("\n")  # IPython drops these.
    return "\n" * n_blank_lines + "\n".join(lines)


def is_notebook(source: bytes) -> bool:
    """Say whether a script was made from a notebook."""
    return source.startswith(HEADER.encode())


def cell_at(lines: Sequence[str], number: int) -> tuple[str, int]:
    """Return the cell that holds a script's line, and the line's number in it.

    A file that is no notebook has no cell.
    """
    if lines and lines[0].startswith(HEADER):
        for above in reversed(range(min(number, len(lines)))):
            if marker := CELL.fullmatch(lines[above].rstrip("\n")):
                return marker[1], number - above - 1
    return "", number


def line_name(lines: Sequence[str], number: int) -> str:
    """Return "line 12", or for a notebook "cell 3, line 2"."""
    cell, line = cell_at(lines, number)
    return f"{cell}, line {line}" if cell else f"line {line}"


def file_name(lines: Sequence[str], otherwise: str) -> str:
    """Return the name of the notebook that these lines came from, if they did."""
    is_script = bool(lines) and lines[0].startswith(HEADER)
    return lines[0].removeprefix(HEADER).strip() if is_script else otherwise


def parse(source: bytes | str, path: str = "<unknown>") -> ast.Module:
    """Return a syntax tree, without Python's warnings on a student's escapes and the like."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(source, path)

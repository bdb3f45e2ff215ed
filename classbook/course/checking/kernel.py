"""Checking a notebook from inside it, in Jupyter or on Colab, where its file may be out of reach.

The cells that the kernel has run go to another process, which treats them as the grader would.
So the checks change none of the student's variables, and a check that never ends can be stopped.
"""

import json
import subprocess
import sys
from collections.abc import Callable
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

from .notebooks import script_of

# A frame keeps the page's styles apart from the notebook's. It grows to fit what it holds.
FRAME = (
    '<iframe srcdoc="{}" title="The checks" style="width: 100%; height: 30em; border: 0" onload="'
    "const page = this.contentDocument.documentElement; new ResizeObserver(() => "
    "this.style.height = page.offsetHeight + 20 + 'px').observe(page)\"></iframe>"
)

# The function is given the notebook's name, and returns its script.
Script = Callable[[str], bytes]
Report = Callable[[str, Script], tuple[str, str]]  # It returns text, and a page if there is one.


def ask_from_kernel(folder: Path, code: str, part: str) -> None:
    """Have Python run `code` in the kit's folder, and show what it answers."""
    from IPython import get_ipython
    from IPython.display import display

    shell = get_ipython()
    if shell is None:
        raise RuntimeError("This is for a notebook's cell. In a terminal, run `python check.py`.")
    # A cell that was run again counts once, and has the number that stands beside it.
    history = shell.history_manager.input_hist_raw
    latest = {source: number for number, source in enumerate(history) if source}
    cells = [(f"[{number}]", history[number]) for number in sorted(latest.values())]
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "message.json")
        path.write_text(json.dumps([part, cells]))
        command = [sys.executable, "-c", code, str(path)]
        ran = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
        if ran.returncode:
            return print(
                f"The checks could not run:\n{ran.stderr.decode(errors='replace')[-2000:]}"
            )
        text, page = json.loads(path.read_text())
    forms = {"text/plain": text, "text/html": FRAME.format(escape(page))}
    display(forms if page else {"text/plain": text}, raw=True)


def answer_kernel(report: Report) -> None:
    """Check the cells that a notebook wrote to a file, and write the report in their place."""
    path = Path(sys.argv[1])
    part, cells = json.loads(path.read_text())
    path.write_text(json.dumps(report(part, lambda name: script_of(name, cells).encode())))

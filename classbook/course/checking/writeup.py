"""Making the PDF of a student's Typst write-up, and saying what stands in the way."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

ANSWERED = re.compile(r"#answer\[\s*[^\]\s]")
NO_NAME = re.compile(r"subtitle: *\[(Your name[^\]]*)\]")
# This matches code, comments, and a string that is given to a function.
NOT_MARKUP = re.compile(r'(?s)```.*?```|`[^`]*`|/\*.*?\*/|(?<![:\\])//[^\n]*|#\w+\("[^"\n]*"')
# Typst takes a backslash as an escape for one letter. So LaTeX may also give nonsense in silence.
LATEX = re.compile(r"\\\\|\\(?!u\{)([A-Za-z]+)|[_^]\{")
IN_TYPST = {
    "_{": "x_(i j)",
    "^{": "x^(n + 1)",
    **dict.fromkeys(["frac", "dfrac", "tfrac"], "(a) / (b), or frac(a, b)"),
    **{name: f"{name}(x)" for name in ("sqrt", "hat", "tilde", "dot")},
    **dict.fromkeys(["text", "mathrm", "operatorname"], 'the "text" in quotation marks'),
    **dict.fromkeys(["left", "right"], "the bracket alone"),
    **dict.fromkeys(["le", "leq"], "<="),
    **dict.fromkeys(["ge", "geq"], ">="),
    **dict.fromkeys(["ne", "neq"], "!="),
    **dict.fromkeys(["to", "rightarrow"], "->"),
    **dict.fromkeys(["ldots", "cdots"], "dots"),
    **dict.fromkeys(["begin", "end"], r"$ a &= b \ &= c $ for lines, or mat(1, 2; 3, 4)"),
    "bar": "overline(x)",
    "mathbf": "bold(x)",
    "mathbb": "bb(R)",
    "mathcal": "cal(D)",
    "binom": "binom(n, k)",
    "textbf": "*text*",
    "emph": "_text_",
    "cdot": "dot",
    "mid": "|",
    "infty": "infinity",
    "prod": "product",
    "int": "integral",
    "propto": "prop",
    "pm": "plus.minus",
    "sim": "tilde",
    "Rightarrow": "=>",
    "varepsilon": "epsilon",
}
MAX_FAULTS = 10


def _latex_in(text: str) -> Iterator[str]:
    markup = NOT_MARKUP.sub(lambda found: "\n" * found[0].count("\n"), text)
    for number, line in enumerate(markup.split("\n"), 1):
        uses = {found[0]: found[1] or found[0] for found in LATEX.finditer(line)}
        for written, name in uses.items():
            if written != "\\\\":  # That is a backslash in Typst too.
                instead = IN_TYPST.get(name, f"{name}, with no backslash")
                yield f"line {number}: {written} is LaTeX. In Typst, write {instead}."


def write_pdf(source: Path, pdf: Path) -> list[str]:
    """Make the PDF if the template is filled in and newer than it. Return any faults."""
    text = source.read_text("utf-8-sig", errors="replace")
    if not ANSWERED.search(text):
        return []
    name = f"{source.parent.name}/{source.name}"
    faults = [f"{name}, {fault}" for fault in _latex_in(text)][:MAX_FAULTS]
    if not pdf.exists() or pdf.stat().st_mtime < _last_change(source, text):
        try:
            import typst

            typst.compile(str(source), output=str(pdf))
        except ImportError:
            faults.append(f"Making {pdf.name} needs Typst: pip install -r requirements.txt")
        except Exception as error:
            faults = faults or [_compiler_fault(name, error)]
    if placeholder := NO_NAME.search(text):
        faults.append(f'{name} still says "{placeholder[1]}". Put yours there.')
    return faults


def _last_change(source: Path, text: str) -> float:
    """Return when the write-up was last changed, or any file that it names, such as a figure."""
    paths = [source, *(source.parent / name for name in re.findall(r'"([^"\n]+)"', text))]
    return max(path.stat().st_mtime for path in paths if os.path.isfile(path))


def _compiler_fault(name: str, error: Exception) -> str:
    place = re.search(r"\.typ:(\d+):\d+", getattr(error, "diagnostic", ""))
    where = f"{name}, line {place[1]}" if place else name
    hints = [f"  Hint: {hint}" for hint in getattr(error, "hints", ())]
    return "\n".join([f"{where}: {error}.", *hints])

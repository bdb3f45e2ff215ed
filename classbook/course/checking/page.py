"""One student's marks as a web page, which needs no network and escapes all that they wrote."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from html import escape
from pathlib import Path

import numpy as np

from .declaring import Check
from .drawing import Drawing
from .failures import CAUSE
from .findings import PASTE, Diagnosis, Mark, findings
from .notebooks import cell_at, is_notebook
from .published import Assignment
from .worked import StepRow, StudentValue, WorkedExample, capitalised, number_text

STYLE = Path(__file__).with_name("page.css")
LINES_AROUND = 2  # This many lines are shown on each side of a marked one.
MAX_LINE_LENGTH = 300
MAX_ROWS = 12  # A value that is shown as a table gets this many rows, and as many columns.
NUMBERS_TO_A_LINE = 4  # A long row is broken so, to fit a phone.
SLIDERS = """
for (const slider of document.querySelectorAll("input[type=range]")) {
  const show = () => {
    for (const frame of slider.closest("figure").querySelectorAll("[data-frame]")) {
      frame.hidden = frame.dataset.frame !== slider.value;
    }
  };
  slider.addEventListener("input", show);
  show();
}
"""


class Html(str):
    """Markup. Any other text is escaped on its way into a tag."""


def tag(name: str, *children: object, **attributes: object) -> Html:
    """An attribute named `kind` is the class, and one that is False or empty is left out."""
    names = {"kind": "class", "frame": "data-frame", "label": "aria-label"}
    pairs = [(names.get(key, key), value) for key, value in attributes.items()]
    start = "".join(f' {k}="{escape(str(v))}"' for k, v in pairs if v is not False and v != "")
    if name in ("img", "input"):
        return Html(f"<{name}{start}>")
    inner = "".join(each if isinstance(each, Html) else escape(str(each)) for each in children)
    return Html(f"<{name}{start}>{inner}</{name}>")


def document(title: str, body: Sequence[Html]) -> str:
    """Return a whole page, in which a browser fetches nothing and runs only the sliders."""
    script_hash = b64encode(sha256(SLIDERS.encode()).digest()).decode()
    policy = (
        "default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
        f"script-src 'sha256-{script_hash}'"
    )
    head = [
        '<meta charset="utf-8">',
        '<meta name="generator" content="classbook">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        tag("title", title),
        tag("style", Html(STYLE.read_text("utf-8"))),
    ]
    parts = ["<!doctype html>", '<html lang="en">', *head, tag("main", *body)]
    text = "\n".join([*parts, tag("script", Html(SLIDERS)), "</html>", ""])
    return text.encode(errors="replace").decode()


@dataclass
class PicturePair:
    """One picture, of the student's module and of the solution."""

    file: str
    title: str
    own: Drawing
    solution: Drawing

    @classmethod
    def of(cls, assignment: Assignment, picture: Check, own: Drawing) -> "PicturePair":
        solution = Drawing(**assignment.recordings["pictures"][picture.name])
        return cls(picture.file, picture.title, own, solution)


@dataclass
class Page:
    """All that one student's page of feedback shows."""

    title: str
    score: float
    points: float
    marks: Sequence[Mark]
    sources: Mapping[str, bytes]  # These are the student's files.
    pictures: Sequence[PicturePair]
    notes: Sequence[str] = ()
    further: Sequence[tuple[str, str]] = ()  # Each is an amount of points, and what it is for.
    # A notebook's section has this heading, by its file.
    headings: Mapping[str, str] = field(default_factory=dict)

    def html(self) -> str:
        total = tag("p", f"Total: {self.score:g}/{self.points:g}", kind="total")
        body = [tag("header", tag("h1", self.title), total)]
        body += [tag("p", note, kind="note") for note in self.notes]
        body += map(self._section, findings(self.marks))
        if self.further:
            rows = [_points_row("", *each) for each in self.further]
            body.append(tag("section", tag("h2", "Other points"), *rows))
        return document(self.title, body)

    def _section(self, of_file: list[Diagnosis]) -> Html:
        file = of_file[0].marks[0].file
        score = round(sum(finding.score for finding in of_file), 2)
        points = sum(finding.points for finding in of_file)
        heading = tag(
            "h2", tag("span", self.headings.get(file, file)), tag("span", f"{score:g}/{points:g}")
        )
        told = [self._finding(each, is_whole_file=len(of_file) == 1) for each in of_file]
        pictures = [_figure(each) for each in self.pictures if each.file == file]
        return tag("section", heading, *told, *pictures)

    def _finding(self, finding: Diagnosis, is_whole_file: bool) -> Html:
        if finding.is_undone:
            amount = f"{finding.score:g}/{finding.points:g}"
            return _points_row("undone", amount, finding.undone_line(is_whole_file))
        parts = [_points_row(m.status, f"{m.score:g}/{m.points:g}", m.title) for m in finding.marks]
        verdict = finding.verdict
        if verdict.passed:
            remarks = [tag("p", verdict.output, kind="note")] if verdict.output else []
            return tag("div", *parts, *remarks)
        if len(finding.marks) > 1:
            parts.append(tag("p", f"These {len(finding.marks)} checks fail for one cause."))
        parts += [tag("p", tag("b", CAUSE), cause, kind="cause") for cause in verdict.causes]
        marked = {(verdict.file, verdict.line): "wrong"} if verdict.line else {}
        if finding.example:
            parts += _example(finding.example)
            marked = _marked_lines(finding.example) | marked
        parts += _listings(self.sources, marked)
        evidence = "\n".join(x for x in verdict.output.splitlines() if not x.startswith(CAUSE))
        if finding.example and finding.example.pointed_at:
            summary = tag("summary", "The input on which the check failed")
            parts.append(tag("details", summary, tag("pre", evidence)))
        elif evidence:
            parts.append(tag("pre", evidence))
        if finding.script:
            parts += [tag("p", PASTE), tag("pre", finding.script, kind="script")]
        return tag("article", *parts)


def _points_row(status: str, amount: str, words: str) -> Html:
    badge = tag("span", "to do" if status == "undone" else status, kind="status")
    cells = badge, tag("span", words, kind="name"), tag("span", amount, kind="amount")
    return tag("div", *cells, kind=f"check {status}")


def _example(example: WorkedExample) -> list[Html]:
    return [
        tag("p", example.conclusion, kind="conclusion"),
        tag("p", "A worked example: ", tag("code", example.given)),
        tag("ol", *map(_step, example.rows), kind="steps"),
    ]


def _step(row: StepRow) -> Html:
    parts = [tag("b", capitalised(row.title)), " ", tag("span", row.state.value, kind="status")]
    found = row.found
    if row.is_missed and found:
        turn = f" (in turn {len(row.values)})" if len(row.values) > 1 else ""
        right = tag("div", tag("p", f"Right{turn}"), _table(row.values[-1], found.differing))
        own = tag("div", tag("p", "Yours: ", *_where(found)), _table(found.values, found.differing))
        parts.append(tag("div", right, own, kind="pair"))
    else:
        parts.append(tag("p", tag("code", row.right_values)))
        parts.append(tag("p", "Yours: ", *_where(found)) if found else tag("p", row.comparison))
    if row.hint:
        parts.append(tag("p", row.hint, kind="hint"))
    return tag("li", *parts, kind=row.state.name.lower())


def _where(found: StudentValue) -> list[str]:
    return [tag("code", found.text), found.whereabouts]


def _table(values: object, differing: list[int]) -> Html:
    """Lay numbers out with a row for each first index. The differing ones are marked."""
    cells = np.asarray(values, float)
    if not cells.size:
        return tag("p", "empty")
    width = cells.size // len(cells) if cells.ndim > 1 else NUMBERS_TO_A_LINE
    # A large table is shown from far enough down and along to include its first difference.
    first_row, first_column = divmod(min(differing, default=0), width)
    rows = []
    for start in _window(range(0, cells.size, width), first_row):
        places = _window(range(start, min(start + width, cells.size)), first_column)
        texts = {place: number_text(cells.flat[place]) for place in places}
        row = [tag("mark", text) if place in differing else text for place, text in texts.items()]
        rows.append(tag("tr", *(tag("td", cell) for cell in row)))
    more = [tag("p", "(only a part is shown)")] if max(width, cells.size / width) > MAX_ROWS else []
    return tag("div", tag("table", *rows), *more, kind="numbers")


def _window(places: range, wanted: int) -> range:
    """Return the first MAX_ROWS places, or as many that end at the `wanted` one."""
    return places[max(0, wanted + 1 - MAX_ROWS) :][:MAX_ROWS]


def _marked_lines(example: WorkedExample) -> dict[tuple[str, int], str]:
    marked = {}
    for row in example.rows:
        if row.found:
            marked[row.found.file, row.found.line] = "wrong" if row.is_missed else "right"
    if place := example.crash:
        marked[place.file, place.line] = "wrong"
    return marked


def _listings(sources: Mapping[str, bytes], marked: dict[tuple[str, int], str]) -> list[Html]:
    """Return a listing for each file that has marked lines."""
    listings = []
    for file in dict.fromkeys(file for file, _ in marked if file in sources):
        own = {line: kind for (name, line), kind in marked.items() if name == file}
        rows = _source_rows(sources[file], own)
        listings.append(tag("pre", tag("code", *rows), kind="source", label=file))
    return listings


def _source_rows(source: bytes, marked: dict[int, str]) -> list[Html]:
    """Return the marked lines, and those around them."""
    lines = [line.decode(errors="replace") for line in source.splitlines()]
    near = {n for line in marked for n in range(line - LINES_AROUND, line + LINES_AROUND + 1)}
    rows: list[Html] = []
    for number in sorted(near & set(range(1, len(lines) + 1))):
        cell, line = cell_at(lines, number)
        if not line or (number == 1 and is_notebook(source)):
            continue  # These lines only name the notebook and its cells.
        if cell and (line == 1 or number - 1 not in near):
            rows.append(tag("span", f"{cell.capitalize()}\n", kind="cell"))
        elif rows and number - 1 not in near:
            rows.append(tag("span", "   ...\n"))
        text = f"{line:>4}  {lines[number - 1][:MAX_LINE_LENGTH]}\n"
        kind = marked.get(number)
        rows.append(tag("mark", text, kind=kind) if kind else tag("span", text))
    return rows


def _figure(picture: PicturePair) -> Html:
    right = picture.solution.frames
    is_same = bool(picture.own.digest) and picture.own.digest == picture.solution.digest
    own = right if is_same else picture.own.frames
    sides = [
        _side("Your code", own, len(right), picture.own.problem, picture.title),
        _side("The solution", right, len(right), "", picture.title),
    ]
    parts = [tag("figcaption", picture.title), tag("div", *sides, kind="pair")]
    if len(right) > 1:
        captions = [
            tag("span", caption, frame=number, hidden=bool(number))
            for number, (caption, _) in enumerate(right)
        ]
        slider = tag("input", type="range", min=0, max=len(right) - 1, value=0, label=picture.title)
        parts.append(tag("label", slider, *captions))
    return tag("figure", *parts)


def _side(whose: str, frames: list[list[str]], n_frames: int, problem: str, title: str) -> Html:
    parts = [tag("p", whose)]
    for number in range(n_frames):
        shown = {"frame": number, "hidden": bool(number)}
        if number < len(frames):
            address = f"data:image/svg+xml;base64,{b64encode(frames[number][1].encode()).decode()}"
            parts.append(tag("img", src=address, alt=f"{whose}: {title}", **shown))
        else:
            parts.append(tag("p", problem or "There is nothing to draw.", kind="blank", **shown))
    return tag("div", *parts)

"""A student's notebook as a page for its markers: the prose, the code and the saved figures.

Nothing in it is run. The student's text stays text, and the page fetches nothing.
"""

import io
import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from functools import cache
from mimetypes import guess_type
from posixpath import normpath
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from matplotlib.mathtext import math_to_image

from classbook.course.checking.arranging import CHECK_PART
from classbook.course.checking.notebooks import read_notebook
from classbook.course.checking.page import Html, document, tag

IMAGES = ("image/png", "image/jpeg", "image/gif", "image/svg+xml")
MAX_OUTPUT_CHARACTERS = 3000
MAX_FORMULA_CHARACTERS = 500
FORMULA = re.compile(
    r"""\$\$(.+?)\$\$                    # on a line of its own
    | \$(?=\S)([^$\n]+)(?<=\S)\$       # within a line, with no space inside either dollar sign
    | (\\begin\{.+?\\end\{\w+\*?\})    # an environment, such as align""",
    re.DOTALL | re.VERBOSE,
)
HTML_IMAGE = re.compile(r"""<img [^>]*?src=["']([^"'<>]+)["'][^>]*>""")
CHECKING_CELL = re.compile(rf"from check import {CHECK_PART}; {CHECK_PART}\([^()]*\)\s*")
FORMULA_DPI = 320  # The page shows it at a third of that, so that it is sharp.
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


def notebook_page(
    title: str, content: bytes, given: Sequence[str], files: Mapping[str, bytes]
) -> str:
    """Cells that are not in the `given` skeletons stand out. Prose may show some of the `files`."""
    given_cells = (cell for each in given for cell in read_notebook(each.encode()).cells)
    given_sources = {cell.source.strip() for cell in given_cells}
    body = [tag("h1", title)]
    cells = read_notebook(content).cells
    if not any(cell.get("outputs") for cell in cells):
        body.append(tag("p", "This notebook was saved with no outputs.", kind="note"))
    for number, cell in enumerate(cells, 1):
        if not cell.source.strip() or CHECKING_CELL.fullmatch(cell.source):
            continue
        parts = [tag("p", f"Cell {number}", kind="number")]
        if cell.cell_type == "markdown":
            parts.append(_prose(cell.source, cell.get("attachments"), files))
        else:
            outputs = cell.get("outputs")
            parts.append(tag("pre", cell.source))
            parts += map(_output, outputs if isinstance(outputs, list) else [])
        is_given = cell.source.strip() in given_sources
        body.append(tag("div", *parts, kind="given" if is_given else "own"))
    return document(title, body)


def _prose(text: str, attached: Any, files: Mapping[str, bytes]) -> Html:
    """Render Markdown. A link is shown as it was typed, so that its address is not lost."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    markdown.disable(["link", "autolink", "reference"])
    # Its test of addresses would refuse an inline SVG. `image` never passes an address on.
    markdown.validateLink = lambda url: True  # type: ignore[method-assign]
    markdown.inline.ruler.before("escape", "formula", _read_formula)
    markdown.inline.ruler.before("escape", "html_image", _read_html_image)

    def image(_: Any, tokens: list, place: int, *__: Any) -> str:
        address = unquote(tokens[place].attrGet("src"))
        bundle = (
            attached.get(address.removeprefix("attachment:"))
            if isinstance(attached, dict)
            else None
        )
        if (file := normpath(address)) in files:
            bundle = {guess_type(file)[0]: files[file]}
        elif inline := re.fullmatch(r"data:([\w/+]+);base64,(.*)", address):
            bundle = {inline[1]: inline[2]}
        return _image(bundle) or tag("code", f"(a picture that was not handed in: {address[:99]})")

    markdown.add_render_rule("image", image)
    markdown.add_render_rule("formula", lambda _, tokens, n, *__: _formula(tokens[n].content))
    return Html(markdown.render(text))


def _read_formula(state: Any, is_silent: bool) -> bool:
    """Take a formula as one token, so that Markdown leaves its stars and backslashes alone."""
    found = FORMULA.match(state.src, state.pos, state.posMax)
    if found:
        if not is_silent:
            state.push("formula", "", 0).content = " ".join(found[found.lastindex or 0].split())
        state.pos = found.end()
    return bool(found)


def _read_html_image(state: Any, is_silent: bool) -> bool:
    """Take an <img> tag as a picture. Any other HTML stays text."""
    found = HTML_IMAGE.match(state.src, state.pos, state.posMax)
    if found:
        if not is_silent:
            state.push("image", "img", 0).attrSet("src", found[1])
        state.pos = found.end()
    return bool(found)


@cache
def _formula(latex: str) -> Html:
    """Matplotlib sets most of LaTeX's formulas. Any other is shown as it was typed."""
    try:
        if len(latex) <= MAX_FORMULA_CHARACTERS and "\\hspace" not in latex:  # That has no limit.
            math_to_image(f"${latex}$", picture := io.BytesIO(), dpi=FORMULA_DPI, format="png")
            return tag(
                "img", src=_address("image/png", picture.getvalue()), alt=latex, kind="formula"
            )
    except Exception:  # Its parser fails in many ways on what it does not know.
        pass
    return tag("code", latex)


def _output(output: Any) -> Html:
    fields = output if isinstance(output, dict) else {}
    data = fields.get("data")
    if picture := _image(data):
        return picture
    for mime_type in ("text/markdown", "text/latex"):
        if isinstance(data, dict) and mime_type in data:
            return _prose(re.sub(r"\\displaystyle ", "", str(data[mime_type])), None, {})
    text = data.get("text/plain", "") if isinstance(data, dict) else fields.get("text", "")
    if "ename" in fields:
        text = f"{fields['ename']}: {fields.get('evalue')}"
    text = COLOUR_CODE.sub("", str(text))
    if len(text) > MAX_OUTPUT_CHARACTERS:
        half = MAX_OUTPUT_CHARACTERS // 2
        text = f"{text[:half]}\n...\n{text[-half:]}"
    return tag("pre", text, kind="output")


def _image(bundle: Any) -> Html | None:
    """Return the first picture among a value's forms. As an `img`, an SVG runs no script."""
    for mime_type in IMAGES if isinstance(bundle, dict) else ():
        if content := bundle.get(mime_type):
            if isinstance(content, str) and content.lstrip().startswith("<"):
                content = content.encode(errors="replace")
            return tag("img", src=_address(mime_type, content), alt="A figure")
    return None


def _address(mime_type: str, content: bytes | str) -> str:
    """A notebook holds a picture in Base64 already."""
    text = (
        b64encode(content).decode() if isinstance(content, bytes) else "".join(str(content).split())
    )
    return f"data:{mime_type};base64,{text}"

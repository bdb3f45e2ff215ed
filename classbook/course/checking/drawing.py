"""Drawing a picture of a module's run, as one or more frames of SVG."""

import hashlib
import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import Any
from uuid import uuid4

import numpy as np

INCHES = 4, 3
MAX_FRAMES = 30
DIGITS = 4  # Numbers that agree to this many significant digits look the same, on any scale.
ZERO_DECIMALS = 13  # Anything smaller is a 0 with an error of rounding.
# Text stays text, which is small and quick to write. The salt makes the same figure the same bytes.
STYLE: Any = {"svg.fonttype": "none", "svg.hashsalt": "", "font.size": 9, "text.parse_math": False}
# Drawings are kept under their digests, since classmates err alike.
RENDERED: dict[str, list[list[str]]] = {}

Paint = Callable[[Any], Iterator[str] | None]  # It draws on the axes, and may yield captions.


@dataclass
class Drawing:
    """A picture of one module. It has no frames if it is the same as the solution's."""

    digest: str = ""  # This is a hash of what was drawn.
    frames: list[list[str]] = field(default_factory=list)  # Each is a caption and an SVG document.
    problem: str = ""  # This says why nothing could be drawn.


class _Sketchpad:
    """Stands for the axes and for all that they return, and only digests what it is asked."""

    def __init__(self, digest: Any) -> None:
        self._digest = digest

    def __getattr__(self, name: str) -> "_Sketchpad":
        if name.startswith("__"):
            raise AttributeError(name)
        return self(name)

    def __call__(self, *arguments: Any, **options: Any) -> "_Sketchpad":
        self._digest.update(_words([arguments, options]).encode())
        return self


def _words(value: Any) -> str:
    """Describe a value. An object of any other kind is taken to equal none."""
    if isinstance(value, np.ndarray | np.generic | float):
        array = np.asarray(value)
        if array.dtype.kind in "iuf":
            mantissas, exponents = np.frexp(array.astype(float).round(ZERO_DECIMALS))
            array = np.ldexp(mantissas.round(DIGITS), exponents) + 0.0
        return str(array.tolist())
    if isinstance(value, dict):
        return _words(list(value.items()))
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_words, value))}]"
    if isinstance(value, _Sketchpad):
        return "axes"
    return repr(value) if value is None or isinstance(value, int | str) else str(uuid4())


def _captions(paint: Paint, axes: Any) -> Iterator[str]:
    captions = paint(axes)
    return islice(captions, MAX_FRAMES) if isinstance(captions, Iterator) else iter([""])


def draw(paint: Paint, solutions_digest: str) -> Drawing:
    """Rendering is slow, so it is spared where the same things are drawn as for the solution."""
    digest = ""
    with suppress(Exception):  # A picture that reads from its axes needs real ones.
        hashing = hashlib.sha256()
        sketchpad = _Sketchpad(hashing)
        for caption in _captions(paint, sketchpad):
            sketchpad(caption)
        digest = hashing.hexdigest()
    if digest and digest == solutions_digest:
        return Drawing(digest)
    frames = RENDERED.get(digest) or list(_frames(paint))
    if digest:
        RENDERED[digest] = frames
    return Drawing(digest, frames)


def _frames(paint: Paint) -> Iterator[list[str]]:
    from matplotlib import rc_context
    from matplotlib.backends.backend_svg import FigureCanvasSVG
    from matplotlib.figure import Figure

    with rc_context(STYLE):
        figure = Figure(INCHES)
        axes = figure.add_axes((0.11, 0.11, 0.86, 0.8))
        for caption in _captions(paint, axes):
            FigureCanvasSVG(figure).print_svg(text := io.StringIO(), metadata={"Date": None})
            yield [str(caption), text.getvalue()]


@cache
def warm_up() -> None:
    """Load Matplotlib and its fonts, for the forks of this process to share."""

    def paint(axes: Any) -> None:
        axes.imshow(np.eye(2))
        axes.scatter([0], [0])
        axes.set_title("warm")

    list(_frames(paint))

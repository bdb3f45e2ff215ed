"""Writing a run's calls as a few lines of Python, which a student can paste to see a failure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from math import isfinite
from textwrap import indent
from typing import Any

import numpy as np

MAX_CALLS = 12
MAX_CHARACTERS = 4000
IS_NOTEBOOK = "__notebook__"  # This is set among a notebook's globals.
LIBRARIES = {"pd.": "import pandas as pd", "torch.": "import torch"}
DIGITS = 8  # These are enough to give the same results, and few enough to read.


def literal(value: Any) -> str:
    """Return Python that makes this value, or raise ValueError if there is none of a fair size."""
    if isinstance(value, np.generic):
        return literal(value.item())
    if isinstance(value, float):
        return repr(float(f"{value:.{DIGITS}g}")) if isfinite(value) else f'float("{value}")'
    if value is None or isinstance(value, int | str):
        return repr(value)
    if isinstance(value, np.ndarray) and value.size <= MAX_CHARACTERS / 3:
        return _array_literal(value)
    if type(value) in (dict, list, tuple) and len(value) <= MAX_CHARACTERS:
        return _container_literal(value)
    kind = type(value).__name__
    if kind in ("Series", "DataFrame") and value.size <= MAX_CHARACTERS / 3:
        cells = value.tolist() if kind == "Series" else value.to_dict("list")
        return f"pd.{kind}({literal(cells)}, index={literal(value.index.tolist())})"
    if kind == "Tensor" and value.numel() <= MAX_CHARACTERS / 3:
        options = f"dtype={value.dtype}, requires_grad={value.requires_grad}"
        return f"torch.tensor({literal(value.tolist())}, {options})"
    raise ValueError(f"a {kind} cannot be written out")


def _array_literal(array: np.ndarray) -> str:
    maker = "np.matrix" if isinstance(array, np.matrix) else "np.array"
    if array.dtype == float and np.all(np.abs(array) < 1e9) and not np.any(array % 1):
        return f"{maker}({literal(array.astype(int).tolist())}, float)"
    is_usual = array.dtype in (float, int, bool) or array.dtype.kind == "U"
    dtype = "" if is_usual else f", {array.dtype.name!r}"
    return f"{maker}({literal(array.tolist())}{dtype})"


def _container_literal(container: dict | list | tuple) -> str:
    if isinstance(container, dict):
        pairs = (f"{literal(key)}: {literal(item)}" for key, item in container.items())
        return f"{{{', '.join(pairs)}}}"
    items = ", ".join(map(literal, container))
    return f"[{items}]" if isinstance(container, list) else f"tuple([{items}])"


@dataclass
class Script:
    """The lines so far. It is given up at a value that cannot be written out, such as a lambda."""

    lines: list[str] = field(default_factory=list)
    modules: dict[str, None] = field(default_factory=dict)
    # Each value is under the name that the script's lines give it.
    values: dict[str, Any] = field(default_factory=dict)
    n_calls: int = 0
    is_given_up: bool = False
    is_for_notebook: bool = False
    awaits_result: bool = False  # The last line is a call whose result has no name yet.

    def add_call(self, function: Callable, args: tuple, kwargs: dict) -> None:
        self.n_calls += 1
        # A decorator's wrapper does not know the name by which it is called.
        self.is_given_up |= self.n_calls > MAX_CALLS or "<locals>" in function.__qualname__
        if self.is_given_up:
            return
        try:
            self._add_call(function, args, kwargs)
        except (ValueError, RecursionError):
            self.is_given_up = True

    def _add_call(self, function: Callable, args: tuple, kwargs: dict) -> None:
        self.is_for_notebook = IS_NOTEBOOK in function.__globals__
        if not self.is_for_notebook:
            self.modules[function.__module__] = None
        names = [
            *function.__code__.co_varnames[: function.__code__.co_argcount],
            *["x"] * len(args),
        ]
        is_method = "." in function.__qualname__ and bool(args)
        given = list(zip(names, args, strict=False))[1 if is_method else 0 :]
        arguments = [self._argument(name, value) for name, value in given]
        arguments += [f"{name}={self._argument(name, value)}" for name, value in kwargs.items()]
        call = f"({', '.join(arguments)})"
        self.awaits_result = function.__name__ != "__init__"
        if not is_method:
            self.lines.append(f"{self._full_name(function)}{call}")
        elif function.__name__ == "__init__":
            self._construct(args[0], call)
        else:
            model = self._name_of(args[0]) or self._construct(args[0], "()")
            self.lines.append(f"{model}.{function.__name__}{call}")

    def add_result(self, result: Any) -> None:
        """Name a result, which a later call may take."""
        if self.awaits_result and not self.is_given_up:
            self.awaits_result = False
            if result is not None and not self._name_of(result):
                self.lines[-1] = f"{self._named('result', result)} = {self.lines[-1]}"

    def text(self, seeding: Sequence[str] = ()) -> str:
        if self.is_given_up or not self.lines:
            return ""
        imports = ["import numpy as np", *(f"import {name}" for name in self.modules)]
        imports += [line for start, line in LIBRARIES.items() if f"= {start}" in str(self.lines)]
        results = [name for name in self.values if name.startswith("result")]
        prints = [f"print({', '.join(results)})"] if results else []
        text = "\n".join([*dict.fromkeys([*imports, *seeding]), *self.lines, *prints])
        if self.is_for_notebook:  # In a function, the lines leave the notebook's variables alone.
            text = f"def repeat():\n{indent(text, '    ')}\nrepeat()"
        return text if len(text) <= MAX_CHARACTERS else ""

    def _full_name(self, defined: Any) -> str:
        if self.is_for_notebook:
            return defined.__name__
        return f"{defined.__module__}.{defined.__name__}"

    def _construct(self, model: Any, call: str) -> str:
        name = self._named("model", model)
        self.lines.append(f"{name} = {self._full_name(type(model))}{call}")
        return name

    def _argument(self, name: str, value: Any) -> str:
        """Return a short value as it is. Any other gets a line of its own."""
        if np.isscalar(value) or value is None:
            return literal(value)
        if known := self._name_of(value):
            return known
        text = literal(value)
        name = self._named(name, value)
        self.lines.append(f"{name} = {text}")
        return name

    def _name_of(self, value: Any) -> str:
        return next((name for name, known in self.values.items() if known is value), "")

    def _named(self, wish: str, value: Any) -> str:
        names = chain([wish], (f"{wish}_{number}" for number in count(2)))
        name = next(each for each in names if each not in self.values and each not in self.modules)
        self.values[name] = value
        return name

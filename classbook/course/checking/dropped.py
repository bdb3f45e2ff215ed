"""Idioms that NumPy and SciPy have dropped, which older books and answers still show."""

import re
from typing import Any

import numpy as np

# Each name that NumPy had, with what to write in its place.
IN_NUMPY = {
    "product": "np.prod",
    "cumproduct": "np.cumprod",
    "alltrue": "np.all",
    "sometrue": "np.any",
    "round_": "np.round",
    "in1d": "np.isin",
    "trapz": "np.trapezoid",
    "row_stack": "np.vstack",
    "mat": "np.asarray",
    "asfarray": "np.asarray(..., float)",
    "asscalar": "the array's .item()",
    "msort": "np.sort(..., axis=0)",
    "math": "`import math`",
    **dict.fromkeys(["Inf", "Infinity", "infty", "PINF"], "np.inf"),
    "NINF": "-np.inf",
    **dict.fromkeys(["NaN", "NAN"], "np.nan"),
    **dict.fromkeys(["float", "float_"], "float"),
    **dict.fromkeys(["int", "int0"], "int"),
    **dict.fromkeys(["str", "unicode_"], "str"),
    **dict.fromkeys(["complex", "complex_"], "complex"),
    "bool8": "bool",
    "object": "object",
}
METHODS_OF_ARRAYS = {"ptp": "np.ptp(array)", "itemset": "array[index] = value"}
OF_SPARSE_MATRICES = {"A": ".toarray()", "H": ".conj().T"}
NUMPYS_WORDS = re.compile(
    r"module 'numpy' has no attribute '(\w+)'|`np\.(\w+)` was removed"
    r"|cannot import name '(\w+)' from 'numpy'"
)
ARRAYS_WORDS = re.compile(
    r"`(\w+)` was removed from the ndarray|'numpy.ndarray' object has no attribute '(\w+)'"
)
SPARSE_WORDS = re.compile(r"'\w{3}_(?:matrix|array)' object has no attribute '(\w+)'")


def _in1d(values: Any, *arguments: Any, **options: Any) -> np.ndarray:
    return np.isin(np.ravel(values), *arguments, **options)


# These still work in some of the NumPy 2 releases that students may have.
LATELY_DROPPED = {"in1d": _in1d, "trapz": np.trapezoid, "row_stack": np.vstack}


def advice_on_dropped(error: BaseException) -> str:
    """Return what to write instead, if the exception comes of a dropped idiom."""
    for words, table, owner in (
        (NUMPYS_WORDS, IN_NUMPY, "NumPy has dropped np."),
        (ARRAYS_WORDS, METHODS_OF_ARRAYS, "NumPy's arrays have dropped ."),
        (SPARSE_WORDS, OF_SPARSE_MATRICES, "SciPy's sparse matrices have dropped ."),
    ):
        found = words.search(str(error))
        name = found[found.lastindex or 0] if found else ""
        if name in table:
            return f"{owner}{name}. Write {table[name]} instead."
    return ""


def lend_lately_dropped(source: bytes) -> list[str]:
    """Give NumPy back what worked for the student at home, and return a remark on each use."""
    for name, function in LATELY_DROPPED.items():
        if name not in vars(np):  # `hasattr` would go through NumPy's hook for dropped names.
            setattr(np, name, function)
    from_numpy = rb"(\b(np|numpy)\.|from numpy import .*\b)%s\b"
    used = [name for name in LATELY_DROPPED if re.search(from_numpy % name.encode(), source)]
    return [
        f"The newest NumPy has dropped np.{name}, or is about to. Write {IN_NUMPY[name]} instead."
        for name in used
    ]

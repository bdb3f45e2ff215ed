"""Values as they pass between the checker and a student's process: trees of JSON.

A number, a text, an array, a table or a container of such is copied. Anything else stays where it
is, and the other side gets a reference to it. So decoding runs none of a student's code. The
checker is trusted, and may also send its objects as pickles.
"""

import sys
from base64 import b64decode
from collections import defaultdict, namedtuple
from collections.abc import Callable, KeysView
from copy import copy
from dataclasses import dataclass
from functools import cache
from numbers import Real
from pathlib import PurePath
from typing import Any

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from .in_place import ContainerCopy, is_plain_container, is_synchronised
from .pickled import PickledObjects, to_pickle
from .references import Reference
from .stateful import is_stateful, state_of, with_state

SCALARS = {bool, int, float, str}
CONTAINERS: dict[str, type] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
CONSTANTS = {"...": Ellipsis, "not implemented": NotImplemented}
SPARSE_FORMATS = ("csr", "csc", "coo", "lil", "dok", "dia", "bsr")


@dataclass
class Bundle:
    """Values that go quickest in one pickle. The student's process gets them, unwrapped."""

    values: object


class DictCopy(ContainerCopy, dict):
    """The checker's copy of a student's Counter or the like. Sent back, it is a Counter again."""

    def __missing__(self, key: Any) -> Any:
        return self.original.reference[key]


class TupleCopy(ContainerCopy, tuple):
    """The checker's copy of a student's named tuple."""


@dataclass
class Original:
    """The student's container that a copy was made from. A copy of that copy has the same one."""

    reference: Any

    def __deepcopy__(self, _: dict) -> "Original":
        return self


@dataclass
class Codec:
    """Turns values into trees and back. The link gives it the two functions for all other objects.

    Only the checker's objects are pickled, as unpickling can run any code.
    """

    is_checker: bool
    refer_to: Callable[[object], list]
    resolve: Callable[[list], object]
    # A path into the first folder is sent as one into the second, which the other side can read.
    moved: tuple[str, str] | None = None

    def __post_init__(self) -> None:
        self.pickled_objects = PickledObjects(self.refer_to, self.resolve)

    def encode(self, value: Any, encode_item: Callable[[Any], Any] | None = None) -> Any:
        """Return a tree of lists, whose leaves are JSON's scalars, or bytes.

        If the value is a container, `encode_item` may take over for the items in it.
        """
        if self.moved and isinstance(value, str | PurePath) and self.moved[0] in str(value):
            value = type(value)(str(value).replace(*self.moved))
        if value is None or type(value) in SCALARS:
            return value
        if isinstance(value, np.ndarray | np.generic):
            return self._records(value) if value.dtype.names else self._array(value)
        if is_plain_container(value):
            return self._container(value, encode_item or self.encode)
        if isinstance(value, Bundle):
            return self._pickled(value.values) or self.encode(value.values)
        return self._atom(value) or self._library_object(value) or self.refer_to(value)

    def _records(self, value: Any) -> list:
        """An array of named fields is packed first, as a view of some fields has gaps."""
        if pickled := self._pickled(value):
            return pickled
        if value.dtype.hasobject:
            return self.refer_to(value)
        return self._array(value.astype([(name, value.dtype[name]) for name in value.dtype.names]))

    def _array(self, value: np.ndarray | np.generic) -> list:
        if isinstance(value, np.ma.MaskedArray) and value.ndim:
            return ["masked", self._array(value.data), self._array(np.ma.getmaskarray(value))]
        kind = "array" if isinstance(value, np.ndarray) else "scalar"
        if isinstance(value, np.matrix):
            kind = "matrix"
        array = np.asarray(value)
        cells = self.encode(array.ravel().tolist()) if array.dtype.hasobject else array.tobytes()
        return [kind, dtype_to_descr(array.dtype), array.shape, cells, array.flags.writeable]

    def _container(self, value: Any, encode_item: Callable[[Any], Any]) -> list:
        if isinstance(value, dict):
            tree = ["dict", [*map(self.encode, value)], [*map(encode_item, value.values())]]
        elif isinstance(value, KeysView):
            tree = ["keys", [*map(self.encode, value)]]
        else:
            kinds = (name for name, kind in CONTAINERS.items() if isinstance(value, kind))
            tree = [next(kinds, "list"), [*map(encode_item, value)]]
        # ["like", template, tree] stands for a container of the template's class, such as a
        # Counter, with the tree's contents.
        if isinstance(value, ContainerCopy):
            return ["like", self.refer_to(value.original.reference), tree]
        is_special_dict = isinstance(value, dict) and type(value) is not dict
        if not (is_special_dict or hasattr(value, "_fields")):
            return tree
        if not self.is_checker:
            return ["like", self.refer_to(value), tree]
        # The student's process has none of the checks' classes, and so makes its own.
        if not is_special_dict:
            return ["named", type(value).__name__, value._fields, tree]
        if isinstance(value, defaultdict):  # Its factory may be a lambda, which goes by reference.
            return ["like", ["defaultdict", self.encode(value.default_factory)], tree]
        empty = copy(value)
        empty.clear()
        return ["like", pickled, tree] if (pickled := self._pickled(empty)) else tree

    def _like(self, original: Any, contents: dict | tuple) -> Any:
        """Return the contents in a container of the original's kind, or in the checker's copy."""
        if self.is_checker:
            copied = DictCopy(contents) if isinstance(contents, dict) else TupleCopy(contents)
            copied.original = Original(original)
            return copied
        if isinstance(contents, tuple):
            return original._make(contents) if hasattr(original, "_make") else original
        rebuilt = copy(original)
        rebuilt.clear()
        rebuilt.update(contents)
        return rebuilt

    def _atom(self, value: Any) -> list | None:
        """A subclass of a number or a text is sent plain, as its `__eq__` could pass any check."""
        for name, constant in CONSTANTS.items():
            if value is constant:
                return [name]
        if isinstance(value, range | slice):
            return [type(value).__name__, *map(self.encode, (value.start, value.stop, value.step))]
        if isinstance(value, bytes):
            return ["bytes", bytes(value)]
        if isinstance(value, complex):
            return ["complex", value.real, value.imag]
        if isinstance(value, str):
            return ["plain", "".join(value)]
        if isinstance(value, Real):
            return ["plain", int(value) if isinstance(value, int) else float(value)]
        return None

    def _pickled(self, value: Any, is_watched: bool = False) -> list | None:
        """Return the tree of a pickle. Its last item is the object's key, if it is watched."""
        if not self.is_checker or isinstance(value, Reference):
            return None
        try:
            content = to_pickle(value)
        except Exception:  # A lambda cannot be pickled, nor a class of the checks.
            return None
        return ["pickle", content, self.pickled_objects.note_sent(value) if is_watched else None]

    def _library_object(self, value: Any) -> list | None:
        if is_stateful(value):
            return ["stateful", type(value).__name__, self.encode(state_of(value))]
        if pickled := self._pickled(value, is_watched=not is_synchronised(value)):
            return pickled
        sparse = sys.modules.get("scipy.sparse")
        if sparse and sparse.issparse(value):
            cells = value.tocoo()
            kind = "matrix" if sparse.isspmatrix(value) else "array"
            parts = self.encode([cells.data, cells.row, cells.col, cells.shape])
            return ["sparse", value.format, kind, parts]
        pandas = sys.modules.get("pandas")
        if pandas and isinstance(value, pandas.Series):
            return ["series", self.encode([value.to_numpy(), *_axis(value.index), value.name])]
        if pandas and isinstance(value, pandas.DataFrame):
            columns = [column.to_numpy() for _, column in value.items()]
            return ["frame", self.encode([columns, *_axis(value.index), *_axis(value.columns)])]
        return None

    def decode(self, tree: Any) -> Any:
        """Undo `encode`, once JSON has turned the bytes into Base64."""
        if not isinstance(tree, list):
            return tree
        match tree:
            case [kind, items] if kind in CONTAINERS:
                return CONTAINERS[kind](map(self.decode, items))
            case ["array" | "matrix" | "scalar" as kind, dtype, shape, cells, is_writeable]:
                return _array(kind, self._cells(dtype, cells).reshape(shape), is_writeable)
            case ["dict", keys, values]:
                return dict(zip(map(self.decode, keys), map(self.decode, values), strict=True))
            case ["keys", keys]:
                return dict.fromkeys(map(self.decode, keys)).keys()
            case ["like", original, contents]:
                return self._like(self.decode(original), self.decode(contents))
            case ["named", name, fields, items] if not self.is_checker:
                return _named_tuple(name, tuple(fields))(*self.decode(items))
        return self._decode_atom(tree)

    def _decode_atom(self, tree: list) -> Any:
        match tree:
            case [kind] if kind in CONSTANTS:
                return CONSTANTS[kind]
            case ["range" | "slice" as kind, *ends]:
                return (range if kind == "range" else slice)(*map(self.decode, ends))
            case ["bytes", text]:
                return b64decode(text)
            case ["complex", real, imaginary]:
                return complex(real, imaginary)
            case ["plain", value]:
                return value
        return self._decode_object(tree)

    def _decode_object(self, tree: list) -> Any:
        match tree:
            case ["pickle", text, key] if not self.is_checker:
                return self.pickled_objects.load(b64decode(text), key)
            case ["defaultdict", factory] if not self.is_checker:
                return defaultdict(self.decode(factory))
            case ["masked", cells, mask]:
                return np.ma.array(self.decode(cells), mask=self.decode(mask))
            case ["stateful", name, state]:
                return with_state(name, self.decode(state))
            case ["sparse", form, "matrix" | "array" as kind, parts] if form in SPARSE_FORMATS:
                return _sparse(form, kind, *self.decode(parts))
            case ["series", parts]:
                return _series(*self.decode(parts))
            case ["frame", parts]:
                return _frame(*self.decode(parts))
        return self.resolve(tree)

    def _cells(self, description: Any, cells: Any) -> np.ndarray:
        if isinstance(cells, str):  # NumPy refuses to read objects' addresses from bytes.
            return np.frombuffer(b64decode(cells), descr_to_dtype(description)).copy()
        return np.fromiter(self.decode(cells), object)


@cache
def _named_tuple(name: str, fields: tuple[str, ...]) -> type:
    return namedtuple(name, fields, rename=True)


def _array(kind: str, array: np.ndarray, is_writeable: bool) -> Any:
    array.flags.writeable = bool(is_writeable)
    if kind == "scalar":
        return array[()]
    return np.asmatrix(array) if kind == "matrix" else array


def _axis(index: Any) -> tuple[np.ndarray, list]:
    return index.to_numpy(), list(index.names)


def _index(labels: np.ndarray, names: list) -> Any:
    import pandas as pd

    if len(names) > 1:
        return pd.MultiIndex.from_tuples(labels, names=names)
    return pd.Index(labels, name=names[0])


def _series(cells: np.ndarray, labels: np.ndarray, names: list, name: Any) -> Any:
    import pandas as pd

    return pd.Series(cells, _index(labels, names), name=name)


def _frame(columns: list, labels: np.ndarray, names: list, *headings: Any) -> Any:
    import pandas as pd

    frame = pd.DataFrame(dict(enumerate(columns)), _index(labels, names))
    return frame.set_axis(_index(*headings), axis=1)


def _sparse(form: str, kind: str, cells: Any, rows: Any, columns: Any, shape: tuple) -> Any:
    """The coordinate form checks that each cell lies inside the matrix."""
    from scipy import sparse

    places = (rows, columns)[-len(shape) :]
    return getattr(sparse, f"coo_{kind}")((cells, places), shape).asformat(form)

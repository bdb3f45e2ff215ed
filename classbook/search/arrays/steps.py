"""The steps that a stored model is made of. Each maps a matrix with a row per example to another.

A step's name and fields are the model format: add new steps, and never change what one means.
"""

from dataclasses import dataclass, fields
from functools import reduce
from typing import Any, ClassVar, TypeAlias

import numpy as np
from scipy import sparse, special
from scipy.spatial.distance import cdist, pdist, squareform

Matrix: TypeAlias = np.ndarray | sparse.csr_matrix | sparse.csr_array


@dataclass(eq=False)
class Step:
    by_name: ClassVar[dict[str, type["Step"]]] = {}

    def __init_subclass__(cls) -> None:
        Step.by_name[cls.__name__] = cls

    def __call__(self, X: Any) -> Any:
        raise NotImplementedError


def pack(value: Any) -> Any:
    """Return a step as dicts, lists and arrays."""
    if isinstance(value, Step):
        contents = {field.name: pack(getattr(value, field.name)) for field in fields(value)}
        return {"step": type(value).__name__, **contents}
    return [pack(item) for item in value] if isinstance(value, list) else value


def unpack(value: Any) -> Any:
    if isinstance(value, dict) and "step" in value:
        if value["step"] not in Step.by_name:
            raise ValueError(f"it has an unknown step, {value['step']!r}")
        contents = {name: unpack(item) for name, item in value.items() if name != "step"}
        return Step.by_name[value["step"]](**contents)
    return [unpack(item) for item in value] if isinstance(value, list) else value


def check_indices(indices: np.ndarray, size: float, what: str) -> None:
    if indices.dtype.kind not in "iu" or not ((indices >= 0) & (indices < size)).all():
        raise ValueError(f"{what} is out of range")


def dense(X: Any) -> np.ndarray:
    return X.toarray() if sparse.issparse(X) else X


# Joining steps


@dataclass(eq=False)
class Chain(Step):
    steps: list[Step]

    def __call__(self, X: Matrix) -> Matrix:
        for step in self.steps:
            X = step(X)
        return X


@dataclass(eq=False)
class SideBySide(Step):
    steps: list[Step]

    def __call__(self, X: Matrix) -> np.ndarray:
        return np.hstack([step(X) for step in self.steps])


@dataclass(eq=False)
class Sum(Step):
    steps: list[Step]

    def __call__(self, X: Matrix) -> np.ndarray:
        return reduce(np.add, (step(X) for step in self.steps))


# Preparing columns


@dataclass(eq=False)
class Select(Step):
    """Some of the columns, as a dense table."""

    columns: np.ndarray

    def __post_init__(self) -> None:
        check_indices(self.columns, np.inf, "a column")

    def __call__(self, X: Matrix) -> np.ndarray:
        return dense(X[:, self.columns])


@dataclass(eq=False)
class Fill(Step):
    values: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(X), self.values, X)


@dataclass(eq=False)
class Blanks(Step):
    def __call__(self, X: np.ndarray) -> np.ndarray:
        return np.isnan(X)


@dataclass(eq=False)
class Scale(Step):
    """(X - centre) * factors. With no centre, a sparse matrix stays sparse."""

    factors: np.ndarray
    centre: np.ndarray | None = None

    def __call__(self, X: Matrix) -> Matrix:
        if sparse.issparse(X):
            return X @ sparse.diags_array(self.factors)
        return (X if self.centre is None else X - self.centre) * self.factors


@dataclass(eq=False)
class Clip(Step):
    low: float
    high: float | None

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return np.clip(X, self.low, self.high)


@dataclass(eq=False)
class Interpolate(Step):
    """A broken line for each column, through its next `sizes[j]` knots. Blanks stay blank."""

    knots: np.ndarray
    levels: np.ndarray
    sizes: np.ndarray

    @classmethod
    def through(cls, knots: list[np.ndarray], levels: list[np.ndarray]) -> "Interpolate":
        return cls(np.concatenate(knots), np.concatenate(levels), np.array(list(map(len, knots))))

    def __call__(self, X: np.ndarray) -> np.ndarray:
        ends = self.sizes.cumsum()[:-1]
        lines = zip(X.T, np.split(self.knots, ends), np.split(self.levels, ends), strict=True)
        return np.where(np.isnan(X), np.nan, np.transpose([np.interp(*line) for line in lines]))


@dataclass(eq=False)
class LogCounts(Step):
    def __call__(self, X: Matrix) -> Matrix:
        return np.log1p(X)


@dataclass(eq=False)
class UnitRows(Step):
    def __call__(self, X: Matrix) -> Matrix:
        lengths = np.sqrt(_squared_lengths(X))
        return sparse.diags_array(1 / np.where(lengths > 0, lengths, 1)) @ X


# The families of models. Trees have a module of their own.


@dataclass(eq=False)
class Linear(Step):
    weights: Matrix  # inputs x outputs
    bias: np.ndarray | float = 0.0

    def __call__(self, X: Matrix) -> np.ndarray:
        return dense(X @ self.weights) + self.bias


@dataclass(eq=False)
class Constant(Step):
    values: np.ndarray

    def __call__(self, X: Matrix) -> np.ndarray:
        return np.tile(self.values, (X.shape[0], 1))


@dataclass(eq=False)
class Mahalanobis(Step):
    """The squared length of (x - centre) @ whitener, for each centre."""

    centres: np.ndarray
    whiteners: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        pairs = zip(self.centres, self.whiteners, strict=True)
        return np.transpose([_squared_lengths((X - centre) @ axes) for centre, axes in pairs])


@dataclass(eq=False)
class Kernel(Step):
    """exp(-rate * distance) to each of the stored rows."""

    kernel: str
    rate: float
    rows: Matrix

    def __call__(self, X: Matrix) -> np.ndarray:
        return np.exp(-self.rate * distances(X, self.rows, self.kernel))


def distances(A: Matrix, B: Matrix, kernel: str) -> np.ndarray:
    """Return squared Euclidean ("RBF"), Euclidean ("exponential") or Manhattan ("Laplacian")."""
    if kernel == "Laplacian":
        if A is B:  # half the work
            return squareform(pdist(dense(A), "cityblock"))
        return cdist(dense(A), dense(B), "cityblock")
    squares = dense(A @ (-2 * B.T))
    squares += _squared_lengths(A)[:, None]
    squares += _squared_lengths(B)
    np.maximum(squares, 0, out=squares)
    return squares if kernel == "RBF" else np.sqrt(squares, out=squares)


@dataclass(eq=False)
class PairVotes(Step):
    """From a margin for each pair of classes (0-1, 0-2, ..., 1-2, ...) to each class's wins.

    The summed margins, squeezed to under a third of a win, part classes with as many wins.
    """

    classes: int

    def __call__(self, margins: np.ndarray) -> np.ndarray:
        leads = _leads(margins, self.classes)
        ahead = np.arange(self.classes)[:, None] < np.arange(self.classes)
        wins = ((leads > 0) | (ahead & (leads == 0))).sum(axis=2)  # a draw goes to the first class
        total = np.nansum(leads, axis=2)
        return wins + total / (3 * (np.abs(total) + 1))


@dataclass(eq=False)
class LeastMargins(Step):
    """From the same margins to each class's lead over its strongest rival."""

    classes: int

    def __call__(self, margins: np.ndarray) -> np.ndarray:
        return np.nanmin(_leads(margins, self.classes), axis=2)


def _leads(margins: np.ndarray, K: int) -> np.ndarray:
    """Return n x K x K margins of each class over each other one, with NaN on the diagonal."""
    if margins.shape[1] != K * (K - 1) // 2:
        raise ValueError("the pairs do not match the classes")
    first, second = np.triu_indices(K, 1)
    leads = np.full((len(margins), K, K), np.nan)
    leads[:, first, second], leads[:, second, first] = margins, -margins
    return leads


# From a model's output to scores


@dataclass(eq=False)
class Softmax(Step):
    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return special.softmax(scores, axis=1)


@dataclass(eq=False)
class Log(Step):
    floor: float

    def __call__(self, probabilities: np.ndarray) -> np.ndarray:
        return np.log(probabilities + self.floor)


@dataclass(eq=False)
class AllClasses(Step):
    """Scores for `count` classes from those of the `known` ones. The others score below them."""

    known: np.ndarray
    count: int

    def __post_init__(self) -> None:
        check_indices(self.known, self.count, "a class")

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        full = np.repeat(scores.min(axis=1, keepdims=True) - 1.0, self.count, axis=1)
        full[:, self.known] = scores[:, : len(self.known)]
        return full


def _squared_lengths(X: Any) -> np.ndarray:
    if sparse.issparse(X):
        return np.ravel(X.multiply(X).sum(axis=1))
    return np.einsum("nd,nd->n", X, X)

"""The steps that a stored model is made of. Each maps a matrix with a row per example to another.

A step's name and fields are the model format: add new steps, and never change what one means.
Dense rows need only NumPy, so SciPy is imported where it is used.
"""

from dataclasses import dataclass, fields
from functools import reduce
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from scipy import sparse

Matrix: TypeAlias = "np.ndarray | sparse.csr_matrix | sparse.csr_array"

# Costs are counted in multiplications, which matrix products do quickest.
EXP_COST = 30
MANHATTAN_COST = 4


@dataclass(eq=False)
class Step:
    """A function of a matrix with a row per example, whose fields are all that a file stores."""

    by_name: ClassVar[dict[str, type["Step"]]] = {}

    def __init_subclass__(cls) -> None:
        Step.by_name[cls.__name__] = cls

    def __call__(self, X: Any) -> Any:
        raise NotImplementedError

    def cost(self) -> float:
        """Return about how many multiplications a row takes: one for each stored number."""
        parts = [getattr(self, each.name) for each in fields(self)]
        inner = [step.cost() for part in parts if isinstance(part, list) for step in part]
        return sum(inner) + sum(getattr(part, "size", 0) for part in parts)


def pack(value: Any) -> Any:
    """Return a step as dicts, lists and arrays."""
    if isinstance(value, Step):
        contents = {field.name: pack(getattr(value, field.name)) for field in fields(value)}
        return {"step": type(value).__name__, **contents}
    return [pack(item) for item in value] if isinstance(value, list) else value


def unpack(value: Any) -> Any:
    """Return the step that `pack` was given."""
    # A dict by column names may have a "step" too, but never with a name as its value.
    if isinstance(value, dict) and isinstance(value.get("step"), str):
        if value["step"] not in Step.by_name:
            raise ValueError(f"it has an unknown step, {value['step']!r}")
        contents = {name: unpack(item) for name, item in value.items() if name != "step"}
        return Step.by_name[value["step"]](**contents)
    return [unpack(item) for item in value] if isinstance(value, list) else value


def check_indices(indices: np.ndarray, size: float, what: str) -> None:
    """Raise a ValueError unless these are whole numbers from 0 up to, but not, `size`."""
    if indices.dtype.kind not in "iu" or not ((indices >= 0) & (indices < size)).all():
        raise ValueError(f"{what} is out of range")


def dense(X: Any) -> np.ndarray:
    """Return an array, or a sparse matrix, as an array."""
    return X if isinstance(X, np.ndarray) else X.toarray()


def softmax(scores: np.ndarray) -> np.ndarray:
    """Return the probabilities of n x K scores. SciPy's own is slow to import."""
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


# Joining steps


@dataclass(eq=False)
class Chain(Step):
    """The steps, one after another."""

    steps: list[Step]

    def __call__(self, X: Matrix) -> Matrix:
        for step in self.steps:
            X = step(X)
        return X


@dataclass(eq=False)
class SideBySide(Step):
    """The columns that each of the steps gives, joined."""

    steps: list[Step]

    def __call__(self, X: Matrix) -> np.ndarray:
        return np.hstack([step(X) for step in self.steps])


@dataclass(eq=False)
class Sum(Step):
    """The sum of what the steps give."""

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
class Gaps(Step):
    """Half the difference between each `first` column and its `second`."""

    first: np.ndarray
    second: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        # They are halved, so that the gap cannot overflow.
        return X[:, self.first] / 2 - X[:, self.second] / 2


@dataclass(eq=False)
class Matches(Step):
    """Whether each of these columns holds the code beside it."""

    columns: np.ndarray
    codes: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return X[:, self.columns] == self.codes


@dataclass(eq=False)
class Lookup(Step):
    """The table's row for each code in a column."""

    column: int
    table: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.table[X[:, self.column].astype(int)]

    def cost(self) -> float:
        return self.table.shape[1]


@dataclass(eq=False)
class Fill(Step):
    """The table with each column's value in place of its blanks."""

    values: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(X), self.values, X)


@dataclass(eq=False)
class Blanks(Step):
    """Whether each cell is blank."""

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return np.isnan(X)


@dataclass(eq=False)
class Scale(Step):
    """(X - centre) * factors. With no centre, a sparse matrix stays sparse."""

    factors: np.ndarray
    centre: np.ndarray | None = None

    def __call__(self, X: Matrix) -> Matrix:
        if not isinstance(X, np.ndarray):
            return X.multiply(self.factors).tocsr()
        return (X if self.centre is None else X - self.centre) * self.factors


@dataclass(eq=False)
class Clip(Step):
    """The numbers, held between two bounds."""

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
        """Return the step for each column's knots, and the line's levels at them."""
        return cls(np.concatenate(knots), np.concatenate(levels), np.array(list(map(len, knots))))

    def __call__(self, X: np.ndarray) -> np.ndarray:
        ends = self.sizes.cumsum()[:-1]
        lines = zip(X.T, np.split(self.knots, ends), np.split(self.levels, ends), strict=True)
        return np.where(np.isnan(X), np.nan, np.transpose([np.interp(*line) for line in lines]))


# The families of models. Trees have a module of their own.


@dataclass(eq=False)
class Linear(Step):
    """X @ weights + bias, where the weights are inputs x outputs."""

    weights: Matrix
    bias: np.ndarray | float = 0.0

    def __call__(self, X: Matrix) -> np.ndarray:
        return dense(X @ self.weights) + self.bias


@dataclass(eq=False)
class Mahalanobis(Step):
    """The squared length of (x - centre) @ whitener, for each centre."""

    centres: np.ndarray
    whiteners: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        pairs = zip(self.centres, self.whiteners, strict=True)
        return np.transpose([squared_lengths((X - centre) @ axes) for centre, axes in pairs])


@dataclass(eq=False)
class Kernel(Step):
    """exp(-rate * distance) to each of the stored rows."""

    kernel: str
    rate: float
    rows: Matrix

    def __call__(self, X: Matrix) -> np.ndarray:
        return np.exp(-self.rate * distances(X, self.rows, self.kernel))

    def cost(self) -> float:
        factor = MANHATTAN_COST if self.kernel == "Laplacian" else 1
        return factor * self.rows.size + EXP_COST * self.rows.shape[0]


def distances(A: Matrix, B: Matrix, kernel: str) -> np.ndarray:
    """Return squared Euclidean ("RBF"), Euclidean ("exponential") or Manhattan ("Laplacian")."""
    if kernel == "Laplacian":
        from scipy.spatial.distance import cdist, pdist, squareform

        if A is B:  # This is half the work.
            return squareform(pdist(dense(A), "cityblock"))
        return cdist(dense(A), dense(B), "cityblock")
    squares = dense((-2 * A) @ B.T)
    squares += squared_lengths(A)[:, None]
    squares += squared_lengths(B)
    np.maximum(squares, 0, out=squares)
    return squares if kernel == "RBF" else np.sqrt(squares, out=squares)


@dataclass(eq=False)
class LeastMargins(Step):
    """From a margin for each pair of classes (0-1, 0-2, ..., 1-2, ...) to each one's least lead."""

    classes: int

    def __call__(self, margins: np.ndarray) -> np.ndarray:
        return np.nanmin(pair_leads(margins, self.classes), axis=2)


def pair_leads(margins: np.ndarray, K: int) -> np.ndarray:
    """Return n x K x K margins of each class over each other one, with NaN on the diagonal."""
    if margins.shape[1] != K * (K - 1) // 2:
        raise ValueError("the pairs do not match the classes")
    first, second = np.triu_indices(K, 1)
    leads = np.full((len(margins), K, K), np.nan)
    leads[:, first, second] = margins
    leads[:, second, first] = -margins
    return leads


# From a model's output to scores


@dataclass(eq=False)
class Softmax(Step):
    """The probabilities of n x K scores."""

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return softmax(scores)


@dataclass(eq=False)
class Log(Step):
    """The logarithms of probabilities, with a floor added so that they are finite."""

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


def squared_lengths(X: Any) -> np.ndarray:
    """Return the squared length of each row of an array or a sparse matrix."""
    if not isinstance(X, np.ndarray):
        return np.ravel(X.multiply(X).sum(axis=1))
    return np.einsum("nd,nd->n", X, X)

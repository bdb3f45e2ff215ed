"""The ways to store hw1's matrices. The handout names none, so a solution may take any one."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse


@dataclass(frozen=True)
class Form:
    """One way to hold a matrix: its container, and the type of its numbers."""

    container: Any
    dtype: type

    def __call__(self, data: Any) -> Any:
        """Return a copy of a matrix in this form."""
        if not sparse.issparse(data):
            data = np.asarray(data)
        elif self.container is not sparse.csc_matrix:
            data = data.toarray()
        counts = self.dtype is bool and data.size and data.max() > 1
        return self.container(data.astype(int if counts else self.dtype))

    def code(self, data: str) -> str:
        """Return Python that puts the matrix of this expression in this form."""
        typed = f"np.array({data}, {self.dtype.__name__})"
        makers = {sparse.csc_matrix: "scipy.sparse.csc_matrix", np.asmatrix: "np.asmatrix"}
        return f"{makers[self.container]}({typed})" if self.container in makers else typed

    @property
    def imports(self) -> list[str]:
        more = ["import scipy.sparse"] if self.container is sparse.csc_matrix else []
        return ["import numpy as np", *more]


# Code that works in several forms gets the first. Floats are the most forgiving.
FORMS = (
    Form(np.asarray, float),
    Form(sparse.csc_matrix, float),
    Form(np.asarray, bool),
    Form(sparse.csc_matrix, bool),
    Form(np.asarray, int),
    Form(np.asmatrix, float),
)


def to_bits(documents: np.ndarray) -> list[str]:
    """Write each row as bits: "101" holds the first and third of three words."""
    return ["".join(map(str, row)) for row in documents.astype(int).tolist()]

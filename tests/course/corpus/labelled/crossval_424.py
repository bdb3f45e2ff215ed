# Wrong from: mean
# Right: avg = np.mean(accs)
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

Data: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix


def splits(n, k):
  small, extra = divmod(n, k)
  lo = 0
  for i in range(k):
    hi = lo + small + (i < extra)
    yield [*range(lo), *range(hi, n)], [*range(lo, hi)]
    lo = hi


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
  xs = all_data.tocsc() if sparse.issparse(all_data) else np.asarray(all_data)
  ys = np.asarray(all_labels)
  accs, ms = [], []
  for tr, te in splits(len(ys), folds):
    m = trainer(xs[:, tr], ys[tr], params)
    acc = sum(p == t for p, t in zip(predictor(xs[:, te], m), ys[te])) / len(te)
    accs.append(acc)
    ms.append(m)
  avg = np.mean(acc)  # here
  return Score(avg, ms)


class Score(float):
    def __new__(cls, accuracy: float, models: Iterable[object] = ()) -> "Score":
        return super().__new__(cls, accuracy)  # A float's value is fixed before __init__.

    def __init__(self, accuracy: float, models: Iterable[object] = ()) -> None:
        self.models = list(models)

    def __iter__(self) -> Iterator[float | list[object]]:
        return iter((float(self), self.models))

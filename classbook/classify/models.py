"""A learner with the columns and labels that it was trained on: fit, update, save and load."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from classbook.classify.kinds import ONLINE, new_learner
from classbook.classify.model_file import read_model, write_model
from classbook.errors import InputError
from classbook.reading.columns import check_class_count
from classbook.reading.examples import Batch, Schema, Source, read_examples, read_like
from classbook.reading.options import Reading

BLOCK = 5000  # rows scored at a time


class Model:
    """What `fit` and `load` return. Methods take a table's path, a folder or a DataFrame, and
    the fields of `classbook.reading.options.Reading` as keywords."""

    def __init__(self, name: str, schema: Schema) -> None:
        self.name, self.schema = name, schema
        self.learner = new_learner(name, schema.kinds)
        self.labels: list = []  # by the learner's class numbers

    @property
    def classes(self) -> list:
        """The labels in sorted order, which is the order of the probability columns."""
        return sorted(self.labels)

    def predict(self, data: Source, **reading: Any) -> np.ndarray:
        """Return the most probable label of each row."""
        return np.array(self.classes)[self.predict_proba(data, **reading).to_numpy().argmax(axis=1)]

    def predict_proba(self, data: Source, **reading: Any) -> pd.DataFrame:
        """Return a column per class, indexed by row number or by each document's path."""
        return pd.concat(
            pd.DataFrame(self.score_rows(rows), rows.index, self.classes)
            for rows, _ in read_like(data, self.schema, Reading(**reading))
        )

    def update(self, data: Source, label: str | None = None, **reading: Any) -> Self:
        """Add labelled examples to a naive Bayes model. If that fails, the model is as it was."""
        if self.name not in ONLINE:
            raise InputError(
                f"Only bayes and bernoulli models can be updated; this is {self.name}."
            )
        batches = read_like(data, self.schema, Reading(**reading), label or self.schema.label)
        updated = deepcopy(self).learn(batches)
        vars(self).update(vars(updated))
        return self

    def save(self, path: str | Path) -> None:
        facts = {"model": self.name, "schema": asdict(self.schema), "labels": self.labels}
        write_model(path, facts, self.learner.state())

    def learn(self, batches: Iterable[Batch]) -> Self:
        """Train on rows that are already typed: any number of batches for naive Bayes, else one."""
        for rows, labels in batches:
            if self.labels and isinstance(self.labels[0], str) != isinstance(labels[0], str):
                raise InputError(f"Labels mix text and numbers: {self.labels[0]!r}, {labels[0]!r}.")
            self.labels += sorted(set(labels.tolist()) - set(self.labels))
            check_class_count(len(self.labels))
            number = {label: k for k, label in enumerate(self.labels)}
            self.learner.fit(rows, np.array([number[label] for label in labels.tolist()]))
        return self

    def score_rows(self, rows: pd.DataFrame) -> np.ndarray:
        """Return the probabilities of rows that are already typed."""
        order = sorted(range(len(self.labels)), key=self.labels.__getitem__)
        blocks = (rows.iloc[start : start + BLOCK] for start in range(0, len(rows), BLOCK))
        return np.vstack([self.learner.probabilities(block) for block in blocks])[:, order]


def fit(data: Source, label: str | None = None, model: str = "best", **reading: Any) -> Model:
    """Train a model on a table, a DataFrame or a folder per class."""
    schema, batches = read_examples(data, label, Reading(**reading), stream=model in ONLINE)
    return Model(model, schema).learn(batches if model in ONLINE else list(batches))


def load(path: str | Path) -> Model:
    """Open a saved model. No code from the file is run."""
    try:
        facts, state = read_model(path)
        model = Model(facts["model"], Schema(**facts["schema"]))
        model.labels = facts["labels"]
        model.learner.restore(state)
        # Scoring a blank row shows at once whether the parts fit together.
        kinds = model.schema.kinds
        model.score_rows(pd.DataFrame({n: [np.nan if kinds[n] == "number" else ""] for n in kinds}))
    except (InputError, FileNotFoundError, PermissionError, IsADirectoryError):
        raise
    except Exception as error:  # a foreign file can fail in any of its layers
        reason = str(error).partition("\n")[0][:200]
        raise InputError(f"{path} is damaged, or is not a classbook model ({reason}).") from None
    return model

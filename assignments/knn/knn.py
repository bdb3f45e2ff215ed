"""Classifying by the k nearest neighbours. Rows are examples."""

import numpy as np


def distances(X: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """Return the m x n Euclidean distances from each of m queries to each of X's n rows."""
    # TASK: Work out every distance.
    squares = ((queries[:, None] - X) ** 2).sum(axis=2)
    return np.sqrt(squares)
    # END


def predict(X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    """Return, for each query, the commonest label of its k nearest rows. Ties go to the lowest."""
    # TASK: Find each query's k nearest rows, and let them vote.
    predictions = []
    for row in distances(X, queries):
        nearest = np.argsort(row)[:k]
        labels, counts = np.unique(y[nearest], return_counts=True)
        predictions.append(labels[counts.argmax()])
    return np.array(predictions)
    # END

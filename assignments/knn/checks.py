import numpy as np

from checking import check, picture


@check("knn", "measures Euclidean distances", points=2)
def euclidean(knn, rng):
    return knn.distances(rng.normal(size=(3, 2)), rng.normal(size=(2, 2)))


@check("knn", "asks the k nearest rows", points=3)
def nearest(knn, rng):
    X = rng.normal(size=(9, 2))
    y = rng.integers(0, 2, 9)
    return knn.predict(X, y, rng.normal(size=(4, 2)), k=3)


@check("knn", "takes any labels and any k", points=2)
def any_labels(knn, rng):
    X = rng.normal(size=(9, 3))
    y = rng.choice([2, 5, 7], 9)
    return knn.predict(X, y, rng.normal(size=(4, 3)), k=int(rng.integers(1, 7)))


@check("knn", "leaves the data as it was", points=1)
def untouched(knn, rng):
    X = rng.normal(size=(5, 2))
    y = rng.integers(0, 2, 5)
    before = X.copy()
    knn.predict(X, y, rng.normal(size=(2, 2)), k=1)
    assert (before == X).all(), "predict changes the caller's X."


@picture("knn", "The regions of each class, with k = 3")
def regions(knn, rng, axes):
    y = np.arange(18) % 3
    X = np.array([[-1, -1], [1, -1], [0, 1]])[y] + rng.normal(0, 0.7, (18, 2))
    ticks = np.linspace(-3, 3, 24)
    grid = np.column_stack([each.ravel() for each in np.meshgrid(ticks, ticks)])
    predicted = np.reshape(knn.predict(X, y, grid, k=3), (24, 24)).astype(float)
    colours = {"cmap": "tab10", "vmin": -0.5, "vmax": 9.5}
    axes.imshow(predicted, extent=(-3, 3, -3, 3), origin="lower", alpha=0.3, **colours)
    axes.scatter(X[:, 0], X[:, 1], c=y, edgecolors="black", **colours)

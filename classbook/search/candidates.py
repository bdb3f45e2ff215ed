"""The models that race, the cheap ones first. docs/search.md says what each is there for."""

import numpy as np
from scipy import sparse
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MaxAbsScaler
from sklearn.svm import LinearSVC

from bestClassifier import Pool
from classbook.search.additive import AdditiveModel
from classbook.search.booster import Booster
from classbook.search.kernels import MarginMachine
from classbook.search.views import Rescale

# These cost little and do well on noisy rows. They never leave the race, and set the mark
# that the others must beat to stay in it.
STEADY = ("majority class", "logistic regression", "additive model", "boosted trees")

FEW_ROWS = 100  # under this, held-out rows cannot tell many candidates apart
FEW_COLUMNS = 4  # and under this, weighing the columns is not worth its forest
KERNEL_ROWS = 5000  # above this, candidates that are quadratic in the rows step aside
COVARIANCE_COLUMNS = 500  # and above this, those that are cubic in the columns
SVM_CLASSES = 50  # and above this the SVMs, which fit a machine to each pair of classes
LANDMARKS = 1000  # rows that stand for all the others in an approximate kernel
LARGE_CORPUS = 500_000  # counts, past which only the models made for text are worth their time

TREES = 100
TREE_SHARE, TREE_COLUMNS = 1 / 3, 60  # of the columns that a node tries, and the most, for speed
TREE_LEAVES, TREE_CELLS = 20_000, 400_000  # the most leaves, and leaves x classes, for memory

# (view of the inputs, kernel, gamma, the SVM's C or None for kernel ridge). Gamma is in units of
# the mean distance between rows: 0.3 is nearly linear, 1.5 is smooth, and 5 follows neighbours.
KERNEL_SETTINGS = [
    *[(view, "RBF", gamma, None) for view in ("standard", "raw", "whitened") for gamma in (1.5, 5)],
    *[(view, "RBF", 1.5, 10) for view in ("raw", "standard", "whitened", "weighted")],
    ("standard", "RBF", 0.3, 30),
    ("standard", "RBF", 5, 3),
    ("ranked", "RBF", 1.5, 3),
    ("ranked", "RBF", 5, 10),
    ("weighted", "RBF", 5, None),
    ("whitened", "exponential", 1, None),
    ("standard", "Laplacian", 1.5, None),
    ("weighted", "Laplacian", 1.5, None),
]


def table_pool(X: np.ndarray, K: int) -> Pool:
    """Return the candidates for dense data."""
    n, d = X.shape
    scaled = Rescale("standard", spread=d)  # every column has variance 1
    pool = {
        "logistic regression": make_pipeline(scaled, LogisticRegression(max_iter=200)),
        "additive model": AdditiveModel(),
        **_kernel_machines(n, d, K),
        "extra trees": forest(n, K, share=min(TREE_SHARE, TREE_COLUMNS / d)),
    }
    if n < FEW_ROWS:
        return pool
    if d <= COVARIANCE_COLUMNS:
        # A little shrinkage keeps a class's covariance invertible.
        gaussians = QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=0.01)
        pool["quadratic discriminant"] = make_pipeline(scaled, gaussians)
    # Few rows give few steps, which must be long, and need a strong penalty.
    network = MLPClassifier(100, alpha=0.05, learning_rate_init=0.01, max_iter=60)
    if n > KERNEL_ROWS:
        network.set_params(alpha=0.01, learning_rate_init=0.003, max_iter=40)
    return pool | {"neural network": make_pipeline(scaled, network), "boosted trees": Booster()}


def text_pool(X: sparse.csr_matrix, K: int) -> Pool:
    """Return the candidates for sparse data, such as word counts."""
    n, pool = X.shape[0], {}
    if not (X.data < 0).any():
        tfidf = (FunctionTransformer(np.log1p, accept_sparse=True), TfidfTransformer())
        # TF-IDF rows have length 1, so add-one smoothing would drown them.
        pool["multinomial naive Bayes, TF-IDF"] = make_pipeline(*tfidf, MultinomialNB(alpha=0.02))
        pool["complement naive Bayes, TF-IDF"] = make_pipeline(*tfidf, ComplementNB(alpha=0.3))
        for C in (0.3, 2):  # for noisy labels, and for clean ones
            pool[f"linear SVM (C {C}), TF-IDF"] = make_pipeline(*tfidf, LinearSVC(C=C, tol=0.01))
    if X.nnz <= LARGE_CORPUS or not pool:
        pool["logistic regression"] = make_pipeline(MaxAbsScaler(), LogisticRegression(C=3))
        pool["extra trees"] = forest(n, K, share="sqrt")
        if n <= KERNEL_ROWS and K <= SVM_CLASSES:
            machine = MarginMachine("RBF", 1, 10)
            pool[machine.describe()] = make_pipeline(MaxAbsScaler(), machine)
    return pool


def forest(n: int, K: int, share: float | str) -> ExtraTreesClassifier:
    """Return a forest for n rows of K classes, whose nodes each try a share of the columns."""
    trees = TREES if n >= FEW_ROWS else 10 + n // 4
    leaf = 1 + max(n // TREE_LEAVES, n * K // TREE_CELLS)
    return ExtraTreesClassifier(trees, max_features=share, min_samples_leaf=leaf)


def _kernel_machines(n: int, d: int, K: int) -> Pool:
    machines, unsuited = {}, {"whitened": d > COVARIANCE_COLUMNS, "weighted": d < FEW_COLUMNS}
    for view, kernel, gamma, C in KERNEL_SETTINGS:
        if unsuited.get(view) or (C and K > SVM_CLASSES):
            continue
        if FEW_ROWS <= n <= KERNEL_ROWS or (kernel, gamma, C) == ("RBF", 1.5, None):
            machine = MarginMachine(kernel, gamma, C, LANDMARKS if n > KERNEL_ROWS else None)
            machines[f"{machine.describe()}, {view} inputs"] = make_pipeline(Rescale(view), machine)
    return machines

"""The models that race."""

from typing import Any

import numpy as np
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MaxAbsScaler
from sklearn.svm import LinearSVC

from classbook.fast.oblique import ObliqueBoostedDT
from classbook.search.kernels import KernelMachine
from classbook.search.views import Rescale

KERNEL_ROWS = 5000  # above this, candidates that are quadratic in the rows step aside
COVARIANCE_COLUMNS = 500  # and above this, those that are cubic in the columns


def table_pool(X: np.ndarray, K: int) -> dict[str, Any]:
    """Return the candidates for dense data, the cheap ones first."""
    n, d = X.shape
    views = ["standard", "raw", "ranked", "weighted"] + ["whitened"] * (d <= COVARIANCE_COLUMNS)
    scaled = Rescale("standard", spread=d)  # every column has variance 1
    pool = {"logistic regression": make_pipeline(scaled, LogisticRegression(max_iter=200))}
    if d <= COVARIANCE_COLUMNS:
        gaussians = QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=0.01)
        pool["quadratic discriminant"] = make_pipeline(scaled, gaussians)
    for view, kernel, gamma, C in KERNEL_SETTINGS:
        if view in views and n <= KERNEL_ROWS:
            machine = KernelMachine(kernel, gamma, C)
            pool[f"{machine.describe()}, {view} inputs"] = make_pipeline(Rescale(view), machine)
        elif view in views and (kernel, gamma, C) == ("RBF", 1.5, None):
            features = Nystroem(gamma=gamma, n_components=1000)
            pool[f"approximate RBF ridge, {view} inputs"] = make_pipeline(
                Rescale(view), features, RidgeClassifier(alpha=0.05)
            )
    network = MLPClassifier(100, alpha=0.05, learning_rate_init=0.01, max_iter=60)
    if n > KERNEL_ROWS:
        network.set_params(alpha=0.01, learning_rate_init=0.003, max_iter=40)
    pool["neural network"] = make_pipeline(scaled, network)
    pool["extra trees"] = ExtraTreesClassifier(
        100, max_features=min(0.33, 60 / d), min_samples_leaf=1 + n // 20_000
    )
    pool["gradient boosting"] = HistGradientBoostingClassifier(
        learning_rate=0.15,
        max_iter=int(np.clip(np.clip(n / 10, 300, 900) / K, 10, 100 if n <= KERNEL_ROWS else 300)),
        max_leaf_nodes=12 if n <= KERNEL_ROWS else 31,
        max_features=0.3,
        min_samples_leaf=5,
        l2_regularization=1,
        max_bins=63 if n <= KERNEL_ROWS else 255,
    )
    if n <= KERNEL_ROWS:  # past that, sorting for exact cuts costs more than all the rest
        pool["BoostedDT"] = ObliqueBoostedDT(40, 10)
    return pool


# (view of the inputs, kernel, gamma, the SVM's C or None for kernel ridge)
KERNEL_SETTINGS = [
    *[(view, "RBF", gamma, None) for view in ("raw", "standard", "whitened") for gamma in (1.5, 5)],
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


def text_pool(X: Any) -> dict[str, Any]:
    """Return the candidates for sparse data, such as word counts."""
    pool = {}
    if not (X.data < 0).any():
        tfidf = (FunctionTransformer(np.log1p, accept_sparse=True), TfidfTransformer())
        pool["multinomial naive Bayes, TF-IDF"] = make_pipeline(*tfidf, MultinomialNB(alpha=0.02))
        pool["complement naive Bayes, TF-IDF"] = make_pipeline(*tfidf, ComplementNB(alpha=0.3))
        for C in (0.3, 2):
            pool[f"linear SVM (C {C}), TF-IDF"] = make_pipeline(*tfidf, LinearSVC(C=C, tol=0.01))
    if X.nnz <= 500_000 or not pool:  # on a large corpus these are slow, and do not win
        pool["logistic regression"] = make_pipeline(MaxAbsScaler(), LogisticRegression(C=3))
        pool["extra trees"] = ExtraTreesClassifier(100, min_samples_leaf=1 + X.shape[0] // 20_000)
        if X.shape[0] <= KERNEL_ROWS:
            machine = KernelMachine("RBF", 1, 10)
            pool[machine.describe()] = make_pipeline(MaxAbsScaler(), machine)
    return pool

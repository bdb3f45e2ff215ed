"""The models that race, the cheap ones first. docs/search.md says what each is there for."""

from functools import partial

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

from bestClassifier import Pool, seeded
from classbook.search.additive import AdditiveModel
from classbook.search.boosters import gradient_trees, voting_trees, warm_up
from classbook.search.fits import Candidate, Inputs, StepLearner
from classbook.search.kernels import KernelMachine
from classbook.search.views import Rescale

MAJORITY = "majority class"
QUADRATIC = "quadratic discriminant"
STEADY = (MAJORITY, "logistic regression", "additive model", "gradient boosting")

# Shallow trees add up the effects of a few columns, and deep ones outline whole neighbourhoods.
GRADIENT_RATES = {3: 0.15, 10: 0.1}  # by depth
VOTING_ROUNDS = {4: 128, 8: 128, 16: 64}  # by depth
GRADIENT_CLASSES = 100  # with more, a value for each in every leaf costs too much

FEW_ROWS = 100  # under this, held-out rows cannot tell many candidates apart
FEW_COLUMNS = 4  # and under this, weighing the columns is not worth its forest
KERNEL_ROWS = 5000  # above this, candidates that are quadratic in the rows step aside
COVARIANCE_COLUMNS = 500  # and above this, those that are cubic in the columns
CURVED_COLUMNS = 2000  # and above this, the one that fits a curve to each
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


def entered(pool: Pool, inputs: Inputs, seed: int = 0) -> list[Candidate]:
    """Return the models as candidates that read these inputs."""
    candidates = []
    for name, model in pool.items():
        steady, booster = name.startswith(STEADY), isinstance(model, StepLearner)
        if booster:
            warm_up()
        weight = 0.0 if name == MAJORITY else None  # a mix has the class shares already
        candidates.append(Candidate(name, seeded(model, seed), inputs, steady, booster, weight))
    return candidates


def booster_pool(K: int) -> Pool:
    """Return the boosted trees. Gradient steps win on large or noisy data, and SAMME on clean."""
    pool = {
        f"gradient boosting, depth {depth}": partial(gradient_trees, depth=depth, rate=rate)
        for depth, rate in GRADIENT_RATES.items()
        if K <= GRADIENT_CLASSES
    }
    for depth, rounds in VOTING_ROUNDS.items():
        pool[f"SAMME, depth {depth}"] = partial(voting_trees, depth=depth, rounds=rounds)
    return {name: StepLearner(learn) for name, learn in pool.items()}


def table_pool(n: int, d: int, K: int) -> Pool:
    """Return the candidates for n x d dense data."""
    scaled = Rescale("standard", spread=d)  # every column has variance 1
    pool = {
        "logistic regression": make_pipeline(scaled, LogisticRegression(max_iter=200)),
        **({"additive model": AdditiveModel()} if d <= CURVED_COLUMNS else {}),
        **_kernel_machines(n, d, K),
        "extra trees": forest(n, K, share=min(TREE_SHARE, TREE_COLUMNS / d)),
    }
    if n < FEW_ROWS:
        return pool
    if d <= COVARIANCE_COLUMNS:
        # A little shrinkage keeps a class's covariance invertible.
        gaussians = QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=0.01)
        pool[QUADRATIC] = make_pipeline(scaled, gaussians)
    # Few rows give few steps, which must be long, and need a strong penalty.
    network = MLPClassifier(100, alpha=0.05, learning_rate_init=0.01, max_iter=60)
    if n > KERNEL_ROWS:
        network.set_params(alpha=0.01, learning_rate_init=0.003, max_iter=40)
    return pool | {"neural network": make_pipeline(scaled, network)} | booster_pool(K)


def sparse_pool(X: sparse.csr_matrix, K: int) -> Pool:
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
            machine = KernelMachine("RBF", 1, 10)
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
            machine = KernelMachine(kernel, gamma, C, LANDMARKS if n > KERNEL_ROWS else None)
            machines[f"{machine.describe()}, {view} inputs"] = make_pipeline(Rescale(view), machine)
    return machines

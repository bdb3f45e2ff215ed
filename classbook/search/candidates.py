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
# These candidates are cheap and do well on noise, so they stay to the end of the race.
ALWAYS_KEPT = (MAJORITY, "logistic regression", "additive model", "gradient boosting")

# Shallow trees add up the effects of a few columns, and deep ones outline whole neighbourhoods.
GRADIENT_RATES = {3: 0.15, 10: 0.1}  # Each depth has its learning rate.
VOTING_ROUNDS = {4: 128, 8: 128, 16: 64}  # Each depth has its number of rounds.
MAX_GRADIENT_CLASSES = 100  # With more classes, a value for each in every leaf costs too much.

MIN_ROWS_FOR_ALL = 100  # With fewer rows, the held-out ones cannot tell many candidates apart.
MIN_WEIGHTED_COLUMNS = 4  # With fewer, the "weighted" view is not worth the forest that it fits.
# Above this, the SVMs sit out. A few kernel ridges stay for tables, and use LANDMARKS rows.
MAX_KERNEL_ROWS = 5000
MAX_COVARIANCE_COLUMNS = 500  # Above this, candidates whose time is cubic in the columns sit out.
MAX_ADDITIVE_COLUMNS = 2000  # Above this, the candidate that fits a curve to each column sits out.
MAX_SVM_CLASSES = 50  # Above this, the SVMs sit out, as they fit a machine to each pair of classes.
LANDMARKS = 1000  # This many rows stand for all the others in an approximate kernel.
# With more counts of words, only the models that are made for text are worth their time.
LARGE_CORPUS_COUNTS = 500_000

TREES = 100
TREE_COLUMN_SHARE = 1 / 3  # A node tries this share of the columns.
MAX_TREE_COLUMNS = 60  # Trying more at a node would be slow.
MAX_TREE_LEAVES = 20_000  # The limit on leaves bounds the memory.
MAX_TREE_CELLS = 400_000  # So does the limit on a tree's leaves times the classes.

# Each has a view of the inputs, a kernel, gamma, and the SVM's C or else None for kernel ridge.
# Gamma is in units of the mean distance between rows: 0.3 is nearly linear, 1.5 is smooth, and 5
# follows neighbours.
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


def as_candidates(pool: Pool, inputs: Inputs, seed: int = 0) -> list[Candidate]:
    """Return the models as candidates that read these inputs."""
    candidates = []
    for name, model in pool.items():
        always_kept = name.startswith(ALWAYS_KEPT)
        is_booster = isinstance(model, StepLearner)
        if is_booster:
            warm_up()
        # The blend's offsets hold the classes' shares, so the majority class needs no weight.
        weight = 0.0 if name == MAJORITY else None
        candidates.append(
            Candidate(name, seeded(model, seed), inputs, always_kept, is_booster, weight)
        )
    return candidates


def booster_pool(K: int) -> Pool:
    """Return the boosted trees. Gradient steps win on large or noisy data, and SAMME on clean."""
    pool = {
        f"gradient boosting, depth {depth}": partial(gradient_trees, depth=depth, rate=rate)
        for depth, rate in GRADIENT_RATES.items()
        if K <= MAX_GRADIENT_CLASSES
    }
    for depth, rounds in VOTING_ROUNDS.items():
        pool[f"SAMME, depth {depth}"] = partial(voting_trees, depth=depth, rounds=rounds)
    return {name: StepLearner(learn) for name, learn in pool.items()}


def table_pool(n: int, d: int, K: int) -> Pool:
    """Return the candidates for n x d dense data."""
    scaled = Rescale("standard", spread=d)  # The total variance is d, so each column's is 1.
    pool = {
        "logistic regression": make_pipeline(scaled, LogisticRegression(max_iter=200)),
        **({"additive model": AdditiveModel()} if d <= MAX_ADDITIVE_COLUMNS else {}),
        **_kernel_machines(n, d, K),
        "extra trees": forest(n, K, share=min(TREE_COLUMN_SHARE, MAX_TREE_COLUMNS / d)),
    }
    if n < MIN_ROWS_FOR_ALL:
        return pool
    if d <= MAX_COVARIANCE_COLUMNS:
        # A little shrinkage keeps a class's covariance invertible.
        gaussians = QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=0.01)
        pool[QUADRATIC] = make_pipeline(scaled, gaussians)
    # A small table gives few gradient steps, so it needs a high learning rate and a strong penalty.
    network = MLPClassifier(100, alpha=0.05, learning_rate_init=0.01, max_iter=60)
    if n > MAX_KERNEL_ROWS:
        network.set_params(alpha=0.01, learning_rate_init=0.003, max_iter=40)
    return pool | {"neural network": make_pipeline(scaled, network)} | booster_pool(K)


def sparse_pool(X: sparse.csr_matrix, K: int) -> Pool:
    """Return the candidates for sparse data, such as word counts."""
    n = X.shape[0]
    pool = {}
    if not (X.data < 0).any():
        tfidf = (FunctionTransformer(np.log1p, accept_sparse=True), TfidfTransformer())
        # TF-IDF rows have length 1, so add-one smoothing would drown them.
        pool["multinomial naive Bayes, TF-IDF"] = make_pipeline(*tfidf, MultinomialNB(alpha=0.02))
        pool["complement naive Bayes, TF-IDF"] = make_pipeline(*tfidf, ComplementNB(alpha=0.3))
        for C in (0.3, 2):  # The first is for noisy labels, and the second for clean ones.
            pool[f"linear SVM (C {C}), TF-IDF"] = make_pipeline(*tfidf, LinearSVC(C=C, tol=0.01))
    if X.nnz <= LARGE_CORPUS_COUNTS or not pool:
        pool["logistic regression"] = make_pipeline(MaxAbsScaler(), LogisticRegression(C=3))
        pool["extra trees"] = forest(n, K, share="sqrt")
        if n <= MAX_KERNEL_ROWS and K <= MAX_SVM_CLASSES:
            machine = KernelMachine("RBF", 1, 10)
            pool[machine.describe()] = make_pipeline(MaxAbsScaler(), machine)
    return pool


def forest(n: int, K: int, share: float | str) -> ExtraTreesClassifier:
    """Return a forest for n rows of K classes, whose nodes each try a share of the columns."""
    trees = TREES if n >= MIN_ROWS_FOR_ALL else 10 + n // 4
    leaf = 1 + max(n // MAX_TREE_LEAVES, n * K // MAX_TREE_CELLS)
    return ExtraTreesClassifier(trees, max_features=share, min_samples_leaf=leaf)


def _kernel_machines(n: int, d: int, K: int) -> Pool:
    machines = {}
    unsuited = {"whitened": d > MAX_COVARIANCE_COLUMNS, "weighted": d < MIN_WEIGHTED_COLUMNS}
    for view, kernel, gamma, C in KERNEL_SETTINGS:
        if unsuited.get(view) or (C and K > MAX_SVM_CLASSES):
            continue
        if MIN_ROWS_FOR_ALL <= n <= MAX_KERNEL_ROWS or (kernel, gamma, C) == ("RBF", 1.5, None):
            machine = KernelMachine(kernel, gamma, C, LANDMARKS if n > MAX_KERNEL_ROWS else None)
            machines[f"{machine.describe()}, {view} inputs"] = make_pipeline(Rescale(view), machine)
    return machines

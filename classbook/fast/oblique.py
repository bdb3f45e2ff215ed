"""BoostedDT's loop over trees that may also cut at a slant, or along a curve."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.tree import DecisionTreeClassifier

from classbook.fast.discriminants import Discriminants, RankEncoder
from classbook.fast.thread_pools import THREAD_POOLS
from classbook.fast.tuned import FULL_VIEW_DEPTH, TunedBoostedDT

if TYPE_CHECKING:
    from classbook.fast.tree import FlatTree

# This is a pair of n x d arrays, the ranks and the z-scores. It stands in for the textbook's X.
RanksAndScores: TypeAlias = Any

RANDOM_CUT_SHARE = 0.6  # A node draws one cut in each of this share of the features.
# A tree with this weighted error or more is weak: it needs accuracy more than diversity.
MIN_WEAK_ERROR = 0.3
MAX_SORTED_ROWS = 10_000  # With more rows, sorting at every node costs more than all the rest.


class ObliqueBoostedDT(TunedBoostedDT):
    """AdaBoost-SAMME whose trees are each offered a few discriminants beside the columns."""

    def make_encoder(self, X: np.ndarray) -> Callable[[np.ndarray], RanksAndScores]:
        return RankEncoder(X)

    def grow_tree(
        self, table: RanksAndScores, y: np.ndarray, weights: np.ndarray, rng: np.random.Generator
    ) -> tuple["ObliqueTree | BinnedTree", np.ndarray]:
        depth = int(self.maxTreeDepth)
        seed = int(rng.integers(2**31))
        tree = ObliqueTree(max_depth=depth, random_state=seed)
        tree.encoder_ = self.encoder_
        _, z_scores = table
        # Threads slow these small products down, and could change how their sums round.
        with THREAD_POOLS.limit(limits=1, user_api="blas"):
            tree.discriminants_ = Discriminants(z_scores, y, weights, rng)
            wide = tree.widen(table)
        # Strong trees would all fit the rows alike, so random cuts make them more diverse.
        # Where that leaves a tree weak, it is grown again with the best cuts.
        if depth > 1:
            # No leaf may be lighter than this, which is just under the mean weight.
            one_row = 1 / (len(y) + 1)
            tree.set_params(
                splitter="random", max_features=RANDOM_CUT_SHARE, min_weight_fraction_leaf=one_row
            )
            predicted = tree.fit(wide, y, weights).vote(wide)
            if (weights * (predicted != y)).sum() < MIN_WEAK_ERROR:
                return tree, predicted
        feature_share = min(1.0, FULL_VIEW_DEPTH / depth)
        if len(y) > MAX_SORTED_ROWS:
            return BinnedTree.grow(tree, wide, y, weights, feature_share)
        tree.set_params(splitter="best", max_features=feature_share, min_weight_fraction_leaf=0.0)
        return tree, tree.fit(wide, y, weights).vote(wide)

    def add_votes(self, votes: np.ndarray, table: RanksAndScores, rounds: slice) -> None:
        trees = self.estimators_[rounds]
        betas = self.estimator_weights_[rounds]
        for tree, beta in zip(trees, betas, strict=True):
            votes[np.arange(len(votes)), tree.vote(tree.widen(table))] += beta


class _Widening:
    """What lets a tree cut on its discriminants as well as on the table's own columns."""

    encoder_: RankEncoder
    discriminants_: Discriminants

    def widen(self, table: RanksAndScores) -> np.ndarray:
        """Return the n rows' ranks, with their discriminants as further columns."""
        ranks, z_scores = table
        return np.vstack([ranks.T, self.discriminants_(z_scores)], dtype=np.float32).T

    def vote(self, wide: np.ndarray) -> np.ndarray:
        """Return the tree's choice for each widened row."""
        raise NotImplementedError

    def predict(self, X: ArrayLike, check_input: bool = True) -> np.ndarray:
        """Return the tree's choice for each raw row, as a position in the booster's `classes_`."""
        return self.vote(self.widen(self.encoder_(np.asarray(X, dtype=float))))


class ObliqueTree(_Widening, DecisionTreeClassifier):
    """One of scikit-learn's trees, over the widened table."""

    def vote(self, wide: np.ndarray) -> np.ndarray:
        return DecisionTreeClassifier.predict(self, wide, check_input=False)


class BinnedTree(_Widening):
    """One of FastBoostedDT's trees, over the widened table. It finds its cuts without sorting."""

    flat: "FlatTree"

    @classmethod
    def grow(
        cls,
        template: ObliqueTree,
        wide: np.ndarray,
        y: np.ndarray,
        weights: np.ndarray,
        feature_share: float,
    ) -> tuple["BinnedTree", np.ndarray]:
        """Return a tree with the features, depth and seed of `template`, and its predictions."""
        # Only a large table is worth the wait for the compiler.
        from classbook.fast.binning import Binner
        from classbook.fast.grow import LEHMER_MODULUS, grow
        from classbook.fast.tree import FlatTree

        binner = Binner.learn(wide)
        bins = binner(wide)
        tries = max(1, int(feature_share * wide.shape[1]))
        K = int(y.max()) + 1
        seed = 1 + template.random_state % (LEHMER_MODULUS - 1)
        nodes, depth = grow(
            bins,
            y,
            K,
            weights,
            lightest=0.0,
            power=1.0,
            max_depth=template.max_depth,
            tries=tries,
            seed=seed,
            threads=1,
        )
        tree = cls()
        tree.encoder_ = template.encoder_
        tree.discriminants_ = template.discriminants_
        tree.flat = FlatTree(nodes, depth, binner)
        return tree, tree.flat.vote(bins)

    def vote(self, wide: np.ndarray) -> np.ndarray:
        return self.flat.predict(wide)

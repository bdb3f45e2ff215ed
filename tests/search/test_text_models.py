"""The text features and members, against scikit-learn's."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.kernel_ridge import KernelRidge
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from classbook.search.text import features, members
from classbook.search.text.features import Features
from classbook.search.text.grams import Texts

SENTENCES = st.lists(st.lists(st.text("abc", min_size=3, max_size=6), min_size=1).map(" ".join))


def products(X):
    """Return the rows' inner products, which do not depend on the order of the columns."""
    return (X @ X.T).toarray()


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    X = normalize(sparse.random_array((90, 200), density=0.1, rng=rng, format="csr"))
    return sparse.csr_array(X, dtype=np.float32), np.arange(90) % 3


@given(SENTENCES.filter(len))
def test_spellings_are_the_character_grams_of_words(texts):
    expected = CountVectorizer(analyzer="char_wb", ngram_range=(2, 5)).fit_transform(texts)
    assert np.array_equal(products(Texts(texts).spellings().counts), products(expected))


@given(SENTENCES.filter(len))
def test_the_words_view_is_tf_idf_of_words_and_pairs(texts):
    def terms(text):
        words = text.split()
        return words + [f"{a} {b}" for a, b in zip(["^", *words], [*words, "$"], strict=True)]

    with patch.object(features, "LARGE_TEXT_CHARACTERS", 0):
        _, [counts] = Features.learn(pd.DataFrame({"t": texts}), {"t": "text"}, 2)
    ours = counts.weigh(counts.idf(), 1.0)
    expected = TfidfVectorizer(analyzer=terms, sublinear_tf=True).fit_transform(texts)
    assert products(ours) == pytest.approx(products(expected), abs=1e-5)


def test_keys_never_change_because_stored_models_hold_them():
    texts = Texts(["Café 42!"])
    bags = texts.words(), texts.phrases(), texts.openings(), texts.spellings()
    assert [int(bag.keys.sum()) for bag in bags] == [
        11441044877422230868,
        17655402755096659974,
        6060634896,
        6103342202434973137,
    ]


def test_the_svm_converges_to_linear_svc(problem, monkeypatch):
    X, y = problem
    expected = LinearSVC(C=3, fit_intercept=False, tol=1e-6).fit(X, y).coef_.T
    assert np.corrcoef(members.linear_svm(X, y, 3, C=3).weights.flat, expected.flat)[0, 1] > 0.98
    monkeypatch.setattr(members, "SWEEPS", 60)
    assert members.linear_svm(X, y, 3, C=3).weights == pytest.approx(expected, abs=1e-4)


def test_scales_stand_for_scaled_features(problem, monkeypatch):
    X, y = problem
    monkeypatch.setattr(members, "SWEEPS", 60)
    ratios = np.random.default_rng(0).uniform(0, 2, (200, 3)).astype(np.float32)
    weights = members.linear_svm(X, y, 3, C=1, scales=ratios**2).weights
    svm = LinearSVC(fit_intercept=False, tol=1e-6).fit(X.toarray() * ratios[:, 1], y == 1)
    assert weights[:, 1] == pytest.approx(svm.coef_[0] * ratios[:, 1], abs=1e-4)


def test_naive_bayes_is_multinomial_where_classes_have_one_size(problem):
    X, y = problem
    words = normalize(X[:, 1:], "l1")
    X = sparse.hstack([np.ones((90, 1)), words], "csr")
    expected = MultinomialNB(alpha=members.SMOOTHING).fit(words, y).feature_log_prob_.T
    assert np.ptp(members.naive_bayes(sparse.csr_array(X), y, 3).weights[1:] - expected) < 1e-4


def test_kernel_ridge(problem):
    X, y = problem[0].toarray(), problem[1]
    expected = KernelRidge(0.05, kernel="rbf", gamma=1).fit(X[:60], np.eye(3)[y[:60]]).predict(X)
    assert members.kernel_ridge(X[:60], y[:60], 3)(X) == pytest.approx(expected, abs=0.01)

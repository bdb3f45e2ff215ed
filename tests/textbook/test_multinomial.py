import copy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_digits
from sklearn.naive_bayes import MultinomialNB

from naiveBayes import NaiveBayes, OnlineNaiveBayes

RED_BLUE = np.eye(2), ["A", "B"]
counts = arrays(int, (12, 5), elements=st.integers(0, 6))
labels = arrays(int, 12, elements=st.sampled_from([-1, 3, 4, 9]))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, sparse.csc_matrix])
def test_probabilities_match_scikit_learn(form):
    X, y = load_digits(return_X_y=True)
    X = X / 7
    ours = NaiveBayes().fit(form(X), y).predictProbs(form(X))
    assert_allclose(ours, MultinomialNB().fit(X, y).predict_proba(X), atol=1e-9, rtol=0)


@given(counts, labels, st.sets(st.integers(1, 11)), st.booleans(), st.booleans())
def test_any_split_of_a_stream_equals_the_batch_fit(X, y, cuts, smooth, as_sparse):
    form, online = sparse.csr_array if as_sparse else np.asarray, OnlineNaiveBayes(smooth)
    for part in np.split(np.arange(12), sorted(cuts)):
        online.fit(form(X[part]), y[part])
    batch = NaiveBayes(smooth).fit(X, y)
    assert_array_equal(online.classes_, batch.classes_)
    assert_allclose(online.predict_proba(form(X)), batch.predict_proba(X), atol=1e-12)
    assert_allclose(online.predict_proba(form(X[:1])), batch.predict_proba(X[:1]), atol=1e-12)


@given(counts, labels, st.integers(1, 11))
def test_merged_shards_equal_the_batch_fit(X, y, cut):
    merged = OnlineNaiveBayes()
    for part in (slice(cut), slice(cut, None)):
        merged.merge(OnlineNaiveBayes().fit(X[part], y[part]))
    assert_allclose(merged.predict_proba(X), NaiveBayes().fit(X, y).predict_proba(X))


def test_merging_different_widths_is_refused():
    with pytest.raises(ValueError, match="different features"):
        OnlineNaiveBayes().fit(*RED_BLUE).merge(NaiveBayes().fit([[1, 2, 3]], ["A"]))


def test_without_smoothing_an_impossible_document_gets_the_priors():
    model = NaiveBayes(False).fit([[1, 0], [1, 0], [0, 1]], list("AAB"))
    assert_allclose(model.predictProbs([[1, 0], [1, 1]]), [[1, 0], [2 / 3, 1 / 3]])


def test_an_empty_document_gets_the_priors_and_changes_nothing():
    model = NaiveBayes().fit([[1, 0], [1, 0], [0, 1]], list("AAB"))
    before = copy.deepcopy(vars(model))
    for empty in (np.zeros((1, 2)), sparse.csr_array((1, 2))):
        assert_allclose(model.predictProbs(empty), [[2 / 3, 1 / 3]])
    np.testing.assert_equal(vars(model), before)


def test_long_documents_do_not_underflow():
    assert_allclose(NaiveBayes().fit(*RED_BLUE).predictProbs([[2001, 2000]]), [[2 / 3, 1 / 3]])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("dtype", "pair"), [("uint8", (200, 100)), ("int32", (2e9, 2e9))])
def test_small_integer_types_do_not_overflow(form, dtype, pair):
    X = np.array(pair, dtype)[:, None]
    online = OnlineNaiveBayes().fit(form(X[:1]), [0]).fit(form(X[1:]), [0])
    assert NaiveBayes().fit(form(X), [0, 0]).feature_count_ == online.feature_count_ == sum(pair)


def test_a_late_label_takes_its_sorted_place():
    model = OnlineNaiveBayes().fit([0, 1, 0], "B").fit([0, 0, 1], "C")
    assert model.predict([[0, 1, 0]]) == ["B"]
    model.fit([1, 0, 0], "A")
    assert model.classes_.tolist() == ["A", "B", "C"]
    batch = NaiveBayes().fit(np.eye(3), list("ABC"))
    assert_allclose(model.predictProbs(np.eye(3)), batch.predictProbs(np.eye(3)))


@pytest.mark.parametrize("pair", [["a", "longer"], [1, 2.0]])
def test_later_labels_may_be_longer_or_of_another_number_type(pair):
    model = OnlineNaiveBayes().fit([1, 0], pair[0]).fit([0, 1], pair[1])
    assert model.predict(np.eye(2)).tolist() == pair


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1, 1], [-1, 0]], ["C", "A"], "Negative"),
        ([[1, 1, 1]], ["C"], "3 features"),
        ([[1, np.nan]], ["C"], "NaN"),
        ([[1, np.inf]], ["C"], "infinity"),
        ([[1, 1]], [3], "mix text and numbers"),
        ([[1, 1]], ["A", "B"], "inconsistent"),
    ],
)
def test_a_bad_batch_leaves_the_model_as_it_was(X, y, message):
    model = OnlineNaiveBayes().fit(*RED_BLUE)
    before = copy.deepcopy(vars(model))
    with pytest.raises(ValueError, match=message):
        model.fit(np.array(X), y)
    np.testing.assert_equal(vars(model), before)

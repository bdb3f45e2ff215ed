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

import naiveBayes

RED_BLUE = np.eye(2), ["A", "B"]
counts = arrays(int, (12, 5), elements=st.integers(0, 6))
labels = arrays(int, 12, elements=st.sampled_from([-1, 3, 4, 9]))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, sparse.csc_matrix])
def test_probabilities_match_scikit_learn(batch, form):
    X, y = load_digits(return_X_y=True)
    X = X / 7
    ours = batch().fit(form(X), y).predictProbs(form(X))
    assert_allclose(ours, MultinomialNB().fit(X, y).predict_proba(X), atol=1e-9, rtol=0)


@given(counts, labels, st.sets(st.integers(1, 11)), st.booleans(), st.booleans())
def test_any_split_of_a_stream_equals_the_batch_fit(batch, online, X, y, cuts, smooth, as_sparse):
    form, stream = sparse.csr_array if as_sparse else np.asarray, online(smooth)
    for part in np.split(np.arange(12), sorted(cuts)):
        stream.fit(form(X[part]), y[part])
    whole = batch(smooth).fit(X, y)
    assert_array_equal(stream.classes_, whole.classes_)
    assert_allclose(stream.predict_proba(form(X)), whole.predict_proba(X), atol=1e-12)
    assert_allclose(stream.predict_proba(form(X[:1])), whole.predict_proba(X[:1]), atol=1e-12)


@given(counts, labels, st.integers(1, 11))
def test_merged_shards_equal_the_batch_fit(batch, online, X, y, cut):
    merged = online()
    for part in (slice(cut), slice(cut, None)):
        merged.merge(online().fit(X[part], y[part]))
    assert_allclose(merged.predict_proba(X), batch().fit(X, y).predict_proba(X))


def test_merging_different_widths_is_refused(batch, online):
    with pytest.raises(ValueError, match="different features"):
        online().fit(*RED_BLUE).merge(batch().fit([[1, 2, 3]], ["A"]))


def test_without_smoothing_an_impossible_document_gets_the_priors(batch):
    model = batch(False).fit([[1, 0], [1, 0], [0, 1]], list("AAB"))
    assert_allclose(model.predictProbs([[1, 0], [1, 1]]), [[1, 0], [2 / 3, 1 / 3]])


def test_an_empty_document_gets_the_priors_and_changes_nothing(batch):
    model = batch().fit([[1, 0], [1, 0], [0, 1]], list("AAB"))
    before = copy.deepcopy(vars(model))
    for empty in (np.zeros((1, 2)), sparse.csr_array((1, 2))):
        assert_allclose(model.predictProbs(empty), [[2 / 3, 1 / 3]])
    np.testing.assert_equal(vars(model), before)


def test_long_documents_do_not_underflow(batch):
    assert_allclose(batch().fit(*RED_BLUE).predictProbs([[2001, 2000]]), [[2 / 3, 1 / 3]])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("dtype", "pair"), [("uint8", (200, 100)), ("int32", (2e9, 2e9))])
def test_small_integer_types_do_not_overflow(batch, online, form, dtype, pair):
    X = np.array(pair, dtype)[:, None]
    stream = online().fit(form(X[:1]), [0]).fit(form(X[1:]), [0])
    assert batch().fit(form(X), [0, 0]).feature_count_ == stream.feature_count_ == sum(pair)


def test_a_late_label_takes_its_sorted_place(batch, online):
    model = online().fit([0, 1, 0], "B").fit([0, 0, 1], "C")
    assert model.predict([[0, 1, 0]]) == ["B"]
    model.fit([1, 0, 0], "A")
    assert model.classes_.tolist() == ["A", "B", "C"]
    whole = batch().fit(np.eye(3), list("ABC"))
    assert_allclose(model.predictProbs(np.eye(3)), whole.predictProbs(np.eye(3)))


@pytest.mark.parametrize("pair", [["a", "longer"], [1, 2.0]])
def test_later_labels_may_be_longer_or_of_another_number_type(online, pair):
    model = online().fit([1, 0], pair[0]).fit([0, 1], pair[1])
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
def test_a_bad_batch_leaves_the_model_as_it_was(online, X, y, message):
    model = online().fit(*RED_BLUE)
    before = copy.deepcopy(vars(model))
    with pytest.raises(ValueError, match=message):
        model.fit(np.array(X), y)
    np.testing.assert_equal(vars(model), before)


@given(counts, labels, st.booleans(), st.booleans())
def test_each_layer_equals_the_textbook(online, X, y, smooth, as_sparse):
    form, model = sparse.csr_array if as_sparse else np.asarray, online(smooth)
    for i in range(len(y)):
        model.fit(form(X[i : i + 1]), y[i])
    textbook = naiveBayes.NaiveBayes(smooth).fit(X, y)
    counts = "classes_", "class_count_", "feature_count_", "total_count_"
    for name in (*counts, "class_prior_", "feature_prob_"):
        assert_array_equal(getattr(model, name), getattr(textbook, name))
    assert_allclose(model.predict_proba(form(X[:1])), textbook.predict_proba(X[:1]), atol=1e-12)


def test_fit_holds_the_handouts_counts_and_estimates(batch):
    model = batch().fit([[2, 0, 1], [1, 0, 0], [0, 3, 0]], list("AAB"))
    assert_array_equal(model.class_count_, [2, 1])
    assert_array_equal(model.feature_count_, [[3, 0, 1], [0, 3, 0]])
    assert_array_equal(model.total_count_, [4, 3])
    assert_allclose(model.class_prior_, [2 / 3, 1 / 3])
    assert_allclose(model.feature_prob_, [[4 / 7, 1 / 7, 2 / 7], [1 / 6, 4 / 6, 1 / 6]])


@pytest.mark.filterwarnings("error")
def test_without_smoothing_a_class_of_empty_documents_is_never_nan(batch, online):
    for kind in (batch, online):
        model = kind(False).fit([[0, 0], [1, 1]], list("AB"))
        assert_allclose(model.predictProbs([[0, 0], [1, 0]]), [[0.5, 0.5], [0, 1]])

import json
import pickle
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import softmax
from sklearn.metrics import mutual_info_score
from sklearn.naive_bayes import BernoulliNB

import decision_tree
from crossval import cross_validate
from decision_tree import calculate_information_gain, decision_tree_predict, decision_tree_train
from naive_bayes import log_joint, naive_bayes_predict, naive_bayes_train

DEEP, ONE = {"max_depth": np.inf}, {"alpha": 1}
LEARNERS = [
    (decision_tree_train, decision_tree_predict, DEEP),
    (naive_bayes_train, naive_bayes_predict, ONE),
]
documents = arrays(int, (6, 20), elements=st.integers(-1, 2), fill=st.nothing())
labels = arrays(float, 20, elements=st.sampled_from([3.0, 5.0, 8.0]), fill=st.nothing())


def naive_bayes_probabilities(data, model):
    return softmax(log_joint(data, model), axis=1)


def naive_tree(data, y, depth, query):
    """Algorithm 1 as the handout prints it, followed for one document."""
    dividing = [w for w in range(len(data)) if 0 < data[w].sum() < len(y)]
    if depth == 0 or len(set(y)) == 1 or not dividing:
        return max(sorted(set(y)), key=list(y).count)
    word = max(dividing, key=lambda w: round(mutual_info_score(y, data[w]), 10))
    side = data[word] == query[word]
    return naive_tree(data[:, side], y[side], depth - 1, query)


@given(documents, labels)
def test_gain_matches_scikit_learn(data, y):
    expected = [mutual_info_score(y, row > 0) for row in data]
    for form in (data, sparse.csc_matrix(data), data > 0):
        assert_allclose(calculate_information_gain(form, y), expected, atol=1e-9, rtol=0)


@given(documents, labels, st.integers(0, 6))
def test_the_tree_matches_its_naive_twin(grow, data, y, depth):
    queries = np.roll(data, 1, axis=0)[:, :3]
    expected = [naive_tree(data > 0, y, depth, query) for query in queries.T > 0]
    for form in (np.asarray, sparse.csr_array):
        model = grow(form(data), y, {"max_depth": depth})
        assert_array_equal(decision_tree_predict(form(queries), model), expected)


@given(documents, labels, st.floats(0.01, 5))
def test_bernoulli_matches_scikit_learn(data, y, alpha):
    expected = BernoulliNB(alpha=alpha).fit(data.T, y).predict_proba(data.T)
    for form in (np.asarray, sparse.coo_array):
        model = naive_bayes_train(form(data), y, {"alpha": alpha})
        assert_allclose(naive_bayes_probabilities(form(data), model), expected, atol=1e-9, rtol=0)


@given(documents, labels, st.sampled_from([0, 1, 2.5, np.inf]))
def test_each_layer_grows_the_same_nodes(grow, data, y, depth):
    params = {"max_depth": depth}
    tree = grow(data, y, params)
    assert set(tree) == {"classes", "num_words", "word", "child", "counts", "prediction"}
    np.testing.assert_equal(tree, decision_tree_train(data, y, params))


def test_algorithm_1_recurses(monkeypatch):
    depths, real = [], decision_tree.recursive_tree_train

    def watched(data, labels, depth, *rest):
        depths.append(depth)
        return real(data, labels, depth, *rest)

    monkeypatch.setattr(decision_tree, "recursive_tree_train", watched)
    decision_tree_train([[0, 0, 1, 1], [0, 1, 0, 1]], [0, 1, 2, 3], DEEP)
    assert depths == [0, 1, 2, 2, 1, 2, 2]


@given(documents, labels, st.integers(0, 4))
def test_algorithm_1_returns_a_tree_that_predicts(data, y, depth):
    root = decision_tree.recursive_tree_train(data, y, 0, depth, 3)
    model = decision_tree_train(data, y, {"max_depth": depth})
    assert_array_equal(decision_tree_predict(data, root), decision_tree_predict(data, model))
    with pytest.raises(ValueError, match="d x n"):
        decision_tree_predict(data.T, root)


@pytest.mark.parametrize("params", [{}, {"max_depth": -1}, {"max_depth": "3"}])
def test_a_bad_depth_is_named(grow, params):
    with pytest.raises(ValueError, match="max_depth"):
        grow(np.eye(2), [0, 1], params)


def test_gain_is_exactly_zero_or_ln_2():
    gain = calculate_information_gain([[1, 1, 1, 1], [1, 1, 0, 0]], [0, 0, 1, 1])
    assert gain[0] == 0
    assert gain[1] == pytest.approx(np.log(2))


def test_xor_is_learned_though_its_first_split_gains_nothing(grow):
    data, y = np.array([[0, 0, 1, 1], [0, 1, 0, 1]]), [0, 1, 1, 0]
    assert decision_tree_predict(data, grow(data, y, DEEP)).tolist() == y


def test_identical_documents_make_a_leaf_of_the_lowest_label(grow):
    model = grow(np.ones((2, 2)), [7, 4], DEEP)
    assert model["word"].tolist() == [-1]
    assert decision_tree_predict(np.ones((2, 1)), model) == [4]


def test_a_tree_1500_levels_deep_trains_saves_and_predicts(grow):
    data, y = sparse.eye_array(3000), np.arange(3000) % 2
    limit = sys.getrecursionlimit()
    model = pickle.loads(pickle.dumps(grow(data, y, DEEP)))
    assert_array_equal(decision_tree_predict(data, model), y)
    assert sys.getrecursionlimit() == limit


def test_bernoulli_ignores_repeats():
    model = naive_bayes_train(np.eye(2), ["A", "B"], ONE)
    assert_allclose(naive_bayes_probabilities([[3, 1], [0, 0]], model), [[0.8, 0.2]] * 2)


def test_bernoulli_without_smoothing_is_never_nan():
    model = naive_bayes_train(np.eye(2), ["A", "B"], {"alpha": 0})
    assert_allclose(naive_bayes_probabilities([[1, 1], [0, 1]], model), [[1, 0], [0.5, 0.5]])


@pytest.mark.parametrize(("train", "predict", "params"), LEARNERS)
@pytest.mark.parametrize("y", [[True, False], ["01", "1"], [3.0, 3.0]])
def test_labels_come_back_as_they_went_in(train, predict, params, y):
    predicted = predict(np.eye(2), train(np.eye(2), y, params)).tolist()
    assert (predicted, type(predicted[0])) == (y, type(y[0]))


@pytest.mark.parametrize(("train", "predict", "params"), LEARNERS)
def test_the_wrong_orientation_is_named(train, predict, params):
    data, y = np.ones((3, 5)), np.arange(5)
    for call in (
        lambda: train(data.T, y, params),
        lambda: predict(data.T, train(data, y, params)),
        lambda: calculate_information_gain(data.T, y),
        lambda: cross_validate(train, predict, data.T, y, 2, params),
    ):
        with pytest.raises(ValueError, match="d x n"):
            call()


@pytest.mark.parametrize(("train", "predict", "params"), LEARNERS)
def test_sparse_data_is_never_made_dense(train, predict, params):
    data = sparse.eye_array(400_000, format="csc")  # 160 GB as dense booleans
    y, params = np.arange(400_000) % 2, params | {"max_depth": 2}
    assert predict(data, train(data, y, params)).shape == y.shape


@pytest.mark.parametrize(("train", "predict", "params"), LEARNERS)
def test_sorted_separable_labels_score_100_percent(train, predict, params):
    data, y = np.repeat(np.eye(3), 3, axis=1), list("aaabbbccc")
    score, models = result = cross_validate(train, predict, data, y, 3, params)
    assert (score, result + 0, len(models), json.dumps(result)) == (1, 1, 3, "1.0")
    assert pickle.loads(pickle.dumps(result)) == 1


@pytest.mark.parametrize("folds", [10, 1])
def test_an_impossible_number_of_folds_names_both_numbers(folds):
    with pytest.raises(ValueError, match=f"{folds} folds of 6 examples"):
        cross_validate(None, None, np.ones((2, 6)), np.arange(6), folds, {})


@given(labels, st.integers(2, 20))
def test_folds_are_stratified_and_hold_each_example_out_once(y, folds):
    held = []

    def predictor(data, trained):
        assert not set(trained) & set(data[0])
        held.append(data[0])
        return y[data[0]]

    assert cross_validate(lambda d, *_: d[0], predictor, np.arange(20)[None], y, folds, {}) == 1
    assert sorted(np.concatenate(held)) == list(range(20))
    assert all(np.ptp([np.sum(y[fold] == label) for fold in held]) <= 1 for label in y)


@pytest.mark.parametrize("form", [pd.Series, pd.DataFrame])
def test_labels_may_be_a_column_of_a_table(grow, form):
    data, y = np.array([[1, 1, 0, 0], [0, 1, 0, 1]]), ["long", "long", "b", "b"]
    assert_allclose(calculate_information_gain(data, form(y)), [np.log(2), 0])
    model = grow(data, form(y), DEEP)
    assert decision_tree_predict(data, model).tolist() == y
    assert decision_tree_predict(data[:, :0], model).dtype == model["classes"].dtype


@pytest.mark.parametrize("dtype", [float, "Int64"])
def test_a_missing_label_is_refused(grow, dtype):
    y = pd.Series([1, 2, None], dtype=dtype)
    for call in (calculate_information_gain, lambda data, y: grow(data, y, DEEP)):
        with pytest.raises(ValueError, match="missing"):
            call(np.eye(3), y)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from companion import metrics


def test_a_matrix_counted_by_hand():
    y, predicted = np.repeat([[0, 0, 1, 1], [0, 1, 0, 1]], [5, 1, 2, 3], axis=1)
    assert metrics.confusion_matrix(y, predicted).tolist() == [[5, 1], [2, 3]]
    assert metrics.accuracy(y, predicted) == 8 / 11
    assert metrics.precision(y, predicted) == 3 / 4
    assert metrics.recall(y, predicted) == 3 / 5
    assert metrics.specificity(y, predicted) == 5 / 6
    assert metrics.f_score(y, predicted) == 6 / 9


@given(st.integers(0, 10**6), st.integers(2, 5), st.floats(0.2, 5))
def test_agrees_with_scikit_learn(seed, K, beta):
    rng = np.random.default_rng(seed)
    y, predicted = (rng.permutation(np.r_[:K, rng.integers(K, size=30)]) for _ in range(2))
    weighted = {"sample_weight": rng.random(len(y))}
    matrix = metrics.confusion_matrix(y, predicted, **weighted)
    np.testing.assert_allclose(matrix, reference.confusion_matrix(y, predicted, **weighted))
    for average in ["macro", "weighted", "micro"] + ["binary"] * (K == 2):
        options = {"average": average, **weighted}
        ours = [
            metrics.precision(y, predicted, **options),
            metrics.recall(y, predicted, **options),
            metrics.f_score(y, predicted, beta=beta, **options),
        ]
        theirs = reference.precision_recall_fscore_support(y, predicted, beta=beta, **options)
        assert ours == pytest.approx(theirs[:3])
    each = [reference.recall_score(y != k, predicted != k, **weighted) for k in range(K)]
    assert metrics.specificity(y, predicted, average="macro", **weighted) == pytest.approx(
        np.mean(each)
    )


def test_flagging_nothing_has_no_precision_but_an_f_score_of_zero():
    assert np.isnan(metrics.precision([0, 1], [0, 0]))
    assert metrics.f_score([0, 1], [0, 0]) == 0


def test_classes_that_y_lacks_can_be_named():
    assert metrics.confusion_matrix([1, 1], [0, 1], classes=[0, 1]).tolist() == [[0, 0], [1, 1]]
    assert metrics.accuracy([True, True], [True, False]) == 0.5
    three = {"classes": ["a", "b", "c"], "average": "weighted"}
    assert metrics.recall(["a", "b"], ["a", "c"], **three) == 0.5


def test_refusals():
    with pytest.raises(ValueError, match="macro"):
        metrics.precision([0, 1, 2], [0, 1, 2])
    with pytest.raises(ValueError, match="booleans"):
        metrics.accuracy([0, 1, 2], [True, False, True])
    with pytest.raises(ValueError, match="sorted"):
        metrics.recall([0, 1], [0, 1], classes=[1, 0])
    with pytest.raises(ValueError, match="beta"):
        metrics.f_score([0, 1], [0, 1], beta=-1)


@pytest.mark.parametrize("code", [np.array, lambda k: 7**9 * k - 5, lambda k: k.astype(str)])
def test_so_many_classes_that_no_confusion_matrix_would_fit(code):
    y = np.arange(100_000).repeat(2)
    predicted = np.where(np.arange(len(y)) % 4 == 0, y + 1, y)  # half of each even class is missed
    y, predicted = code(y), code(predicted)
    assert metrics.accuracy(y, predicted) == 0.75
    assert metrics.precision(y, predicted, average="macro") == pytest.approx((1 + 2 / 3) / 2)


@pytest.mark.parametrize("n_classes", [2, 300, 30_000])
def test_many_text_labels_score_like_their_numbers(n_classes):
    rng = np.random.default_rng(n_classes)
    names = np.unique([f"类{k:x}" * (1 + k % 3) for k in range(n_classes)])
    y = rng.permutation(np.arange(90_000) % len(names))
    guess = np.where(rng.random(len(y)) < 0.7, y, rng.permutation(y))
    text = names[y], np.repeat(names[guess], 2)[::2].astype(">U40")  # other widths and layouts
    assert metrics.accuracy(*text) == np.mean(y == guess)
    assert metrics.recall(*text, average="macro") == metrics.recall(y, guess, average="macro")
    with pytest.raises(ValueError, match="'stranger', which is not among"):
        metrics.accuracy(text[0], np.append(text[1][1:], "stranger"))

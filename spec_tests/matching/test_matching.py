import numpy as np
import pytest
from sklearn.svm import LinearSVC

import refimpl
from refimpl.matching.training import Trainer


def blobs(count, dims, classes=5, apart=3.5):
    """Training and test sets of overlapping classes, far from the origin."""
    rng = np.random.default_rng(0)
    labels = np.arange(count + 20000) % classes
    vectors = rng.normal(size=(len(labels), dims)) + apart * np.eye(dims)[labels] + 5
    return vectors[:count], labels[:count], vectors[count:], labels[count:]


@pytest.mark.parametrize("dims", [12, 150])
def test_the_objective_converges_to_liblinears_optimum(dims):
    """SVM-1, SVM-2: on the vectors themselves, and on their Gram matrix."""
    vectors, labels, _, _ = blobs(100, dims)
    vectors, regulariser = (vectors - 5) / np.sqrt(dims), 0.01
    signs = np.where(labels[:, None] == np.arange(5), 1, -1)

    def objective(model):
        hinge = np.maximum(0, 1 - signs * refimpl.svm_scores(vectors, model)).mean(axis=0)
        return (regulariser / 2 * (model**2).sum(axis=1) + hinge).sum()

    best = LinearSVC(C=1, loss="hinge", tol=1e-9, max_iter=10**6).fit(vectors, labels)
    least = objective(np.column_stack([best.coef_, best.intercept_]))
    order = np.random.default_rng(0).permuted(np.tile(np.arange(100), (500, 1)), axis=1).ravel()
    gaps = [
        objective(refimpl.pegasos(vectors, labels, order[:steps], regulariser)) / least - 1
        for steps in (500, 5000, 50000)
    ]
    assert gaps[0] > 4 * gaps[1] > 16 * gaps[2] > 0
    assert gaps[2] < 0.002


@pytest.mark.parametrize(("count", "dims"), [(1500, 20), (250, 400)])
def test_accuracy_is_within_half_a_point_of_linearsvc(count, dims):
    """SVM-3, SVM-4, for the same objective."""
    vectors, labels, unseen, truth = blobs(count, dims)
    ours = refimpl.svm_scores(unseen, refimpl.train_svm(vectors, labels)).argmax(axis=1)
    mean, spread = vectors.mean(axis=0), np.sqrt(vectors.var(axis=0).sum())
    peer = LinearSVC(C=5, loss="hinge", intercept_scaling=0.1, tol=1e-3, max_iter=10**6)
    peer.fit((vectors - mean) / spread, labels)
    assert np.mean(ours == truth) >= peer.score((unseen - mean) / spread, truth) - 0.005


@pytest.mark.parametrize("dims", [12, 150])
def test_training_does_not_depend_on_the_origin_or_the_unit(dims):
    vectors, labels, unseen, _ = blobs(100, dims)
    plain = refimpl.svm_scores(unseen[:50], refimpl.train_svm(vectors, labels))
    moved = refimpl.svm_scores(64 * unseen[:50] - 9, refimpl.train_svm(64 * vectors - 9, labels))
    assert np.allclose(plain, moved)


def test_weights_move_the_boundary_as_liblinears_do():
    vectors, labels, unseen, _ = blobs(300, 6, classes=2, apart=1)
    weight = np.where(labels == 1, 3.0, 0.5)
    ours = refimpl.train_svm(vectors, labels, sample_weight=weight, bias=1, epochs=400)
    mean = np.average(vectors, axis=0, weights=weight)
    spread = np.sqrt(np.average(((vectors - mean) ** 2).sum(axis=1), weights=weight))
    peer = LinearSVC(C=5, loss="hinge", tol=1e-6, max_iter=10**6)
    theirs = peer.fit((vectors - mean) / spread, labels, weight).predict((unseen - mean) / spread)
    assert theirs.mean() > 0.75
    assert np.mean(refimpl.svm_scores(unseen, ours).argmax(axis=1) == theirs) > 0.98


@pytest.mark.parametrize("dims", [12, 150])
def test_held_out_scores_owe_nothing_to_the_held_out_labels(dims):
    vectors, labels, _, _ = blobs(100, dims)
    held = np.arange(100) < 30
    scores = Trainer(vectors, labels).held_out_scores(held)
    assert np.array_equal(scores, Trainer(vectors, labels * ~held).held_out_scores(held))
    assert np.mean(scores.argmax(axis=1) == labels[held]) > 0.7

"""Codebooks, codes, the SVM, search and a whole recogniser, against faiss and scikit-learn."""

import faiss
import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.svm import LinearSVC

import refimpl
from refimpl.pipelines.encoder import Encoder
from refimpl.pipelines.runner import LOCAL
from spec_tests.support import small


def test_matrix_product(timed, data):
    a = np.ones((data.pick(2048, 64),) * 2, np.float32)
    b, flops = a.copy(), 2 * len(a) ** 3
    timed("matrix product", "NumPy, float32", lambda: a @ b, flops=flops, note=lambda _: len(a))


@pytest.fixture(scope="module", params=["MST", "SIFT"])
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def descriptors(data, kind):
    rng, method = (
        np.random.default_rng(0),
        refimpl.METHODS["mtp-mst" if kind == "MST" else "sift-llc"],
    )
    found = (method.extract(image)[0].descriptors for image in data.images(data.pick(110, 3)))
    return rng.permutation(np.vstack([rng.permutation(each)[:1000] for each in found]))[:100_000]


@pytest.fixture(scope="module")
def codebook(data, descriptors):
    return refimpl.kmeans(descriptors, data.pick(2048, 16))


def inertia(points, centres):
    return float(((points - centres[refimpl.nearest(points, centres)[:, 0]]) ** 2).sum(dtype=float))


@pytest.fixture(scope="module")
def goal(descriptors, codebook):
    """Random centres, and how many plain steps take them to within 1% of the best inertia known."""
    start = centres = descriptors[: len(codebook)]
    history = []
    for _ in range(15):
        centres = refimpl.lloyd(descriptors, centres)
        history.append(inertia(descriptors, centres))
    least = min(history[-1], inertia(descriptors, codebook))
    return start, min(15, 1 + sum(each > 1.01 * least for each in history)), least


@pytest.mark.parametrize("side", ["ours", "faiss", "scikit-learn"])
def test_kmeans(timed, kind, descriptors, goal, side):
    start, steps, least = goal

    def by_faiss():
        peer = faiss.Kmeans(start.shape[1], len(start), niter=steps)
        peer.train(descriptors, init_centroids=start)
        return peer.centroids

    def by_sklearn():
        return (
            KMeans(len(start), init=start, max_iter=steps, tol=0).fit(descriptors).cluster_centers_
        )

    def note(centres):
        return f"inertia {inertia(descriptors, centres) / least - 1:+.2%}; peers take {steps} steps"

    sides = {"faiss": by_faiss, "scikit-learn": by_sklearn}
    run = sides.get(side, lambda: refimpl.kmeans(descriptors, len(start)))
    timed(f"k-means, {kind}", side, run, rounds=1, note=note)


def test_lloyd_step(timed, kind, descriptors, codebook):
    flops = 2 * descriptors.size * len(codebook)
    timed(
        f"one Lloyd step, {kind}",
        "ours",
        lambda: refimpl.lloyd(descriptors, codebook),
        rounds=2,
        flops=flops,
    )


@pytest.mark.parametrize("side", ["ours", "faiss, search alone"])
def test_llc(timed, kind, descriptors, codebook, side):
    points = descriptors[:10_000]
    run = refimpl.llc if side == "ours" else lambda *both: faiss.knn(*both, 5)
    timed(
        f"LLC, 10,000 {kind} points",
        side,
        lambda: run(points, codebook),
        flops=2 * points.size * len(codebook),
    )


def split(data, classes):
    """Paths and labels to train on, and to test on."""
    count, rng = data.pick(15, 3), np.random.default_rng(0)
    paths = np.array(
        [rng.permutation(each)[: 2 * count] for each in [*data.classes.values()][classes]]
    )
    labels = np.repeat(np.arange(len(paths)), count)
    return paths[:, :count].ravel().tolist(), paths[:, count:].ravel().tolist(), labels


@pytest.fixture(scope="module")
def method(data):
    return data.pick(refimpl.METHODS["sift-llc"], small("sift-llc"))


@pytest.fixture(scope="module")
def vectors(data, method):
    train, test, labels = split(data, data.pick(slice(0, None, 3), slice(None)))
    encoder = Encoder.fit(method, train[::5], 0, LOCAL)
    return *(np.array(list(LOCAL.map(encoder.embed, paths, ""))) for paths in (train, test)), labels


@pytest.mark.parametrize("side", ["ours", "LinearSVC", "LinearSVC, in their span"])
def test_svm(timed, vectors, side):
    """One objective for all: the hinge loss on standardised vectors, with C = 5 and B = 0.1."""
    train, test, labels = vectors
    mean, spread = train.mean(axis=0), np.sqrt(train.var(axis=0).sum())
    train, test = (train - mean) / spread, (test - mean) / spread
    signs = np.where(labels[:, None] == np.unique(labels), 1, -1)

    def peer(rows):
        svm = LinearSVC(C=5, loss="hinge", intercept_scaling=0.1, tol=0.1, random_state=0)
        return svm.fit(rows, labels).coef_, svm.intercept_

    def in_their_span():
        """What an expert would do with fewer vectors than dimensions: rotate into their span."""
        values, axes = np.linalg.eigh(train @ train.T)
        kept = values > 1e-6 * values[-1]
        roots, axes = np.sqrt(values[kept]), axes[:, kept]
        weights, bias = peer(axes * roots)
        return np.column_stack([np.float32(weights / roots @ axes.T) @ train, bias])

    def note(model):
        hinge = np.maximum(0, 1 - signs * refimpl.svm_scores(train, model)).sum()
        objective = ((model[:, :-1] ** 2).sum() + ((model[:, -1] / 0.1) ** 2).sum()) / 2 + 5 * hinge
        accuracy = np.mean(refimpl.svm_scores(test, model).argmax(axis=1) == labels)
        return f"accuracy {accuracy:.1%}, objective {objective:.0f}"

    sides = {
        "ours": lambda: refimpl.train_svm(train, labels),
        "LinearSVC": lambda: np.column_stack(peer(train)),
        "LinearSVC, in their span": in_their_span,
    }
    timed("SVM, all classes", side, sides[side], rounds=1 if side == "LinearSVC" else 3, note=note)

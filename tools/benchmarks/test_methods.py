"""Whole methods, against a recogniser made of other libraries."""

import cv2
import faiss
import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import LinearSVC

import refimpl
from refimpl.baselines.sift import grid
from spec_tests.support import small

PEERS = "OpenCV, faiss, LinearSVC"


def recognise_with_peers(method, train, test, labels):
    """The steps of `sift-llc`, by the libraries that a user would pick for them."""
    [channel] = method.channels
    sift, features, coder = cv2.SIFT_create(sigma=0.7), channel.features, channel.coder

    def describe(path):
        image = cv2.imread(path, cv2.IMREAD_GRAYSCALE)
        if (factor := method.longest / max(image.shape)) < 1:
            image = cv2.resize(image, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
        places = [
            (row, col, size)
            for size in features.sizes
            for row in grid(image.shape[0], size, features.step).tolist()
            for col in grid(image.shape[1], size, features.step).tolist()
        ]
        keypoints = [cv2.KeyPoint(col, row, size / 6, 0) for row, col, size in places]
        row, col, _ = np.transpose(places)
        return sift.compute(image, keypoints)[1] / 512, row, col, image.shape

    def encode(points, row, col, shape):
        # No library has LLC's weights or the pyramid, so the peer borrows ours.
        words = faiss.knn(points, codebook.centroids, coder.neighbours)[1]
        weights = refimpl.llc_weights(points, codebook.centroids, words)
        vector = refimpl.spm(words, weights, row, col, shape, coder.words)
        return sparse.csr_matrix(vector, dtype=float)

    known = [describe(path) for path in train]
    sample = np.random.default_rng(0).permutation(np.vstack([points for points, *_ in known]))
    codebook = faiss.Kmeans(sample.shape[1], coder.words, niter=8)
    codebook.train(sample[: coder.sample])
    svm = LinearSVC(C=10).fit(sparse.vstack([encode(*found) for found in known]), labels)
    return svm.predict(sparse.vstack([encode(*describe(path)) for path in test]))


@pytest.mark.parametrize("side", ["ours, curvature-vlad", "ours, mst-sift-vlad", PEERS])
def test_files_to_predictions(timed, data, side):
    """15 classes at odd positions, on which our methods' parameters were not chosen."""
    classes = [*data.classes.values()]
    classes, count = data.pick((classes[1::6][:15], 15), (classes, 3))
    rng = np.random.default_rng(0)
    paths = np.array([rng.permutation(each)[: 2 * count] for each in classes])
    train, test = paths[:, :count].ravel().tolist(), paths[:, count:].ravel().tolist()
    labels = np.repeat(np.arange(len(classes)), count)
    name = "sift-llc" if side == PEERS else side.removeprefix("ours, ")
    method = data.pick(refimpl.METHODS[name], small(name))

    def run():
        if side == PEERS:
            return recognise_with_peers(method, train, test, labels)
        return refimpl.Recognizer(method).fit(train, labels).predict(test)

    def note(answers):
        return f"accuracy {np.mean(answers == labels):.1%}"

    timed("files to predictions", side, run, rounds=1, note=note)

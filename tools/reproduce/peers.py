"""Descriptors from other libraries, measured beside ours."""

from collections.abc import Callable, Sequence
from typing import Any

import cv2
import numpy as np
from skimage import feature
from sklearn.metrics import euclidean_distances
from sklearn.svm import LinearSVC

from refimpl.image import Array
from refimpl.pipelines.runner import Runner

from .pools import Pool
from .recognition import by_class

OUTLINE_POINTS = 128
HARMONICS = 16


def hog(image: Array) -> Array:
    """scikit-image's histograms of oriented gradients, in 8 × 8 cells, at length one."""
    small = cv2.resize(image, (64, 64), interpolation=cv2.INTER_AREA)
    values = feature.hog(small, orientations=9, pixels_per_cell=(8, 8), cells_per_block=(2, 2))
    return (values / (np.linalg.norm(values) or 1)).astype(np.float32)


def hu_moments(silhouette: Array) -> Array:
    """The logarithms of OpenCV's seven moments, without the signs that a mirror flips."""
    moments = cv2.HuMoments(cv2.moments((silhouette > 127).astype(np.uint8))).ravel()
    return np.log10(abs(moments) + 1e-12)


def fourier_descriptor(silhouette: Array) -> Array:
    """The spectrum of the distance from the centroid, along the longest outline."""
    mask = np.pad(silhouette > 127, 1).astype(np.uint8)
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    outline = max(outlines, key=len)[:, 0] @ np.array([1, 1j])
    closed = np.append(outline, outline[0])
    along = np.append(0, abs(np.diff(closed)).cumsum())
    points = np.interp(np.linspace(0, along[-1], OUTLINE_POINTS, endpoint=False), along, closed)
    spectrum = abs(np.fft.rfft(abs(points - points.mean())))
    return np.sqrt(spectrum[1 : HARMONICS + 1] / spectrum[0])


def described(describe: Callable[[Array], Array], images: Sequence[Any], runner: Runner) -> Array:
    """The descriptor of each image, as rows."""
    return np.array(list(runner.map(describe, images, describe.__name__)))


def euclidean(vectors: Array) -> Array:
    """The distance between every two rows."""
    return euclidean_distances(vectors)


def linear_svc(pool: Pool, trained: Array, tested: Array, size: int, splits: int) -> Array:
    """``(splits, classes)`` accuracies of `LinearSVC`, given each image's vector in either role."""
    rows = []
    for train, test in pool.splits(size, splits):
        svm = LinearSVC(random_state=0).fit(trained[train], pool.label[train])
        rows.append(by_class(svm.predict(tested[test]) == pool.label[test], pool.label[test]))
    return np.array(rows)

"""Features of one image, against OpenCV and scikit-image."""

import cv2
import numpy as np
import pytest
from skimage.feature import SIFT, hog

import refimpl
from refimpl.kernels.windows import Window
from refimpl.torque.integral import sum_maps
from refimpl.torque.patches import ASPECTS, fitting_scales


def each(timed, work, side, function, inputs, **options):
    def run():
        for given in inputs:
            function(given)

    timed(work, side, run, items=len(inputs), **options)


def upright(force):
    scales = fitting_scales(None, *force.shape[1:])
    ladders = [refimpl.windows(scales, aspect, False) for aspect in ASPECTS]
    return {(height, width) for height, width in np.vstack(ladders).tolist()}


def our_maps(force):
    windows = [Window(height, width, False) for height, width in sorted(upright(force))]
    maps = sum_maps(force, windows)
    for window in windows:
        yield window[:2], maps.map_of(window).values


def opencv_maps(force):
    row, col = np.indices(force.shape[1:], np.int32)
    f_row, f_col = force.astype(np.int16)
    planes = row * f_col - col * f_row, f_row, f_col
    for height, width in upright(force):
        options = {"normalize": False, "borderType": cv2.BORDER_CONSTANT}
        sums, down, right = (
            cv2.boxFilter(p, cv2.CV_32S, (width, height), **options) for p in planes
        )
        right *= row
        down *= col
        sums -= right
        sums += down
        yield (height, width), sums


@pytest.mark.parametrize("side", ["ours", "OpenCV boxFilter"])
def test_torque_maps(timed, images, side):
    forces = [refimpl.forces(*refimpl.edges(image)) for image in images]
    np.testing.assert_equal(dict(our_maps(forces[0])), dict(opencv_maps(forces[0])))
    maps = our_maps if side == "ours" else opencv_maps
    each(timed, "torque maps, upright shapes", side, lambda f: sum(1 for _ in maps(f)), forces)


@pytest.mark.parametrize(
    "side", ["ours", "ours, unthinned, 10,000", "scikit-image SIFT", "OpenCV SIFT"]
)
def test_mtp_and_mst(timed, images, side):
    def ours(**options):
        return lambda image: refimpl.mst(image, refimpl.mtp(image, **options))

    sides = {
        "ours": ours(),
        "ours, unthinned, 10,000": ours(thin=False, limit=10_000),
        "scikit-image SIFT": lambda image: SIFT().detect_and_extract(image),
        "OpenCV SIFT": lambda image: cv2.SIFT_create().detectAndCompute(image, None),
    }
    each(timed, "mtp and mst", side, sides[side], images)


@pytest.mark.parametrize("side", ["ours", "ours, joint", "OpenCV SIFT"])
def test_dogrsa(timed, images, side):
    sift = cv2.SIFT_create()
    ours = {"ours": refimpl.dogrsa, "ours, joint": refimpl.dogrsa_joint}
    each(timed, "dogrsa", side, ours.get(side, lambda i: sift.detectAndCompute(i, None)), images)


@pytest.mark.parametrize("side", ["ours", "OpenCV"])
@pytest.mark.parametrize(("size", "step"), [(16, 8), (24, 6)])
def test_dense_sift(timed, images, size, step, side):
    sift, given = cv2.SIFT_create(sigma=0.7), []
    for image in images:
        _, row, col = refimpl.dense_sift(image, size=size, step=step)
        points = zip(col.tolist(), row.tolist(), strict=True)
        given.append((image, [cv2.KeyPoint(x, y, size / 6, 0) for x, y in points]))

    def run(pair):
        if side == "ours":
            return refimpl.dense_sift(pair[0], size=size, step=step)
        return sift.compute(*pair)

    each(timed, f"dense SIFT, size {size}, step {step}", side, run, given)


@pytest.mark.parametrize("side", ["ours", "scikit-image HOG"])
def test_joint_signature_and_hog(timed, data, side):
    """With the first-match accuracy of each, on the sets of eight classes that come in order."""
    classes = [paths[:30] for paths in data.classes.values()][:96]
    images = [refimpl.shrink(refimpl.read_image(path)) for paths in classes for path in paths]
    labels = np.repeat(np.arange(len(classes)), len(classes[0]))

    def by_hog(image):
        values = hog(cv2.resize(image, (64, 64), interpolation=cv2.INTER_AREA), 9, (8, 8), (2, 2))
        return values / values.sum()

    def note(vectors):
        accuracies = []
        for eight in np.unique(labels // 8):
            these, truth = np.array(vectors)[labels // 8 == eight], labels[labels // 8 == eight]
            first = [refimpl.intersection_distance(q, these[::2]).argmin() for q in these[1::2]]
            accuracies.append(100 * np.mean(truth[::2][first] == truth[1::2]))
        return f"accuracy {np.mean(accuracies):.1f}%: {np.rint(accuracies)}"

    describe = refimpl.dogrsa_joint if side == "ours" else by_hog
    options = {"rounds": 1, "items": len(images), "note": note}
    timed("dogrsa_joint and HOG", side, lambda: [*map(describe, images)], **options)

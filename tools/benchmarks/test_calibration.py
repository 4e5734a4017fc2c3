"""What probabilities, many classes and `any_angle` cost, against scikit-learn where it has them."""

import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.svm import LinearSVC

import refimpl
from refimpl.matching.calibration import train_calibrated


@pytest.fixture(scope="module")
def signatures(data):
    """Vectors and labels of 15 images a class to train on, and of 5 more to test on."""
    vectorizer = refimpl.Vectorizer("dogrsa-joint").fit([])

    def part(images):
        chosen = [paths[images] for paths in data.classes.values()]
        labels = np.repeat(np.arange(len(chosen)), [len(paths) for paths in chosen])
        return vectorizer.transform([path for paths in chosen for path in paths]), labels

    return part(slice(data.pick(15, 5))), part(slice(data.pick(15, 5), 20))


@pytest.mark.parametrize("side", ["ours", "scikit-learn"])
def test_an_svm_with_probabilities(timed, signatures, side):
    (vectors, labels), (unseen, truth) = signatures

    def ours():
        svm, calibration = train_calibrated(vectors, labels)
        return calibration.probabilities(refimpl.svm_scores(unseen, svm))

    def theirs():
        peer = CalibratedClassifierCV(LinearSVC(C=5), method="temperature", ensemble=False)
        return peer.fit(vectors, labels).predict_proba(unseen)

    def note(chances):
        right, sure = np.mean(chances.argmax(axis=1) == truth), chances.max(axis=1).mean()
        return f"{right:.1%} right, {sure:.1%} expected"

    call = ours if side == "ours" else theirs
    chances = timed("SVM with probabilities", side, call, rounds=1, note=note)
    assert np.mean(chances.argmax(axis=1) == truth) > 2 / chances.shape[1]


def test_a_thousand_classes(timed, data):
    classes, each, dims = data.pick(1000, 10), 5, data.pick(8192, 64)
    rng, labels = np.random.default_rng(0), np.arange(classes * each) % classes
    centres = rng.standard_normal((classes, dims), np.float32)
    vectors = centres[labels] + 2 * rng.standard_normal((len(labels), dims), np.float32)
    work = f"calibrated SVM, {classes} classes of {each}"
    svm, _ = timed(work, "ours", lambda: train_calibrated(vectors, labels), rounds=1)
    assert np.mean(refimpl.svm_scores(centres, svm).argmax(axis=1) == np.arange(classes)) > 0.9


@pytest.mark.parametrize("any_angle", [False, True])
@pytest.mark.parametrize("method", ["dogrsa-joint", "sift-spm"])
def test_any_angle(timed, data, method, any_angle):
    images = data.images(data.pick(10, 2))
    vectorizer = refimpl.Vectorizer(method, any_angle=any_angle).fit(images)
    side = "ours, any_angle" if any_angle else "ours, upright"
    vectors = timed(
        f"a vector of {method}",
        side,
        lambda: vectorizer.transform(images),
        rounds=2,
        items=len(images),
    )
    assert vectors.any(axis=1).all()

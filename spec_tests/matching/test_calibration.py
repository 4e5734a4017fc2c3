import numpy as np
import pytest
from scipy.special import softmax

from refimpl import svm_scores, train_svm
from refimpl.matching import calibration
from refimpl.matching.calibration import calibrate, train_calibrated
from refimpl.matching.folds import folds_by_group, groups_by_likeness
from refimpl.matching.training import Trainer


def views(rng, centres, objects, each):
    """For each class, `each` near copies of each of some objects that scatter about its centre."""
    classes, dims = centres.shape
    points = centres[:, None, None] + rng.normal(0, 1, (classes, objects, 1, dims))
    points = points + rng.normal(0, 0.3, (classes, objects, each, dims))
    return points.reshape(-1, dims), np.repeat(np.arange(classes), objects * each)


def test_the_sharpness_that_drew_the_labels_is_found_again():
    rng = np.random.default_rng(0)
    scores, weights = rng.normal(size=(3000, 5)), rng.uniform(0.5, 2, 3000)
    labels = (3 * scores + rng.gumbel(size=scores.shape)).argmax(axis=1)  # Drawn from a softmax.
    fitted = calibrate(scores, labels, weights)
    assert fitted.sharpness == pytest.approx(3, rel=0.05)
    assert np.allclose(fitted.probabilities(scores), softmax(fitted.sharpness * scores, 1))
    assert fitted.is_unknown(scores).mean() == pytest.approx(0.05, abs=0.005)


def test_eight_right_answers_give_laplaces_nine_tenths():
    scores = np.tile([1.0, -1], (8, 1))
    fitted = calibrate(scores, np.zeros(8, int), np.ones(8))
    assert fitted.probabilities(scores[0]) == pytest.approx([0.9, 0.1], abs=1e-4)


@pytest.mark.parametrize(
    ("objects", "each", "named"), [(30, 1, False), (10, 4, False), (10, 4, True)]
)
def test_probabilities_hold_for_unseen_objects_though_training_has_near_copies(
    objects, each, named
):
    rng, right_when_sure, unknown = np.random.default_rng(0), [], []
    for _ in range(4):
        centres = rng.normal(0, 0.22, (12, 600))
        vectors, labels = views(rng, centres, objects, each)
        groups = np.arange(len(labels)) // each if named else None
        svm, fitted = train_calibrated(vectors, labels, groups=groups)
        unseen, truth = views(rng, centres, 100, 1)
        scores = svm_scores(unseen, svm)
        sure = abs(fitted.probabilities(scores).max(axis=1) - 0.9) < 0.05
        right_when_sure.extend(scores.argmax(axis=1)[sure] == truth[sure])
        unknown.extend(fitted.is_unknown(scores))
    # Like vectors are held out together even where none is a copy, which errs towards caution.
    assert 0.85 < np.mean(right_when_sure) < (0.95 if each > 1 else 0.97)
    assert (0.02 if each > 1 else 0.01) < np.mean(unknown) < 0.08


@pytest.mark.parametrize("dims", [12, 150])
def test_held_out_scores_are_those_of_an_svm_that_never_saw_the_vectors(dims):
    vectors, labels = views(np.random.default_rng(0), np.eye(3, dims) + 5, 20, 1)
    trainer = Trainer(vectors, labels)
    for fold in range(2):
        held = np.arange(60) % 4 == fold
        alone = svm_scores(vectors[held], train_svm(vectors[~held], labels[~held]))
        assert np.allclose(trainer.held_out_scores(held), alone)


def test_near_copies_are_grouped_together_wherever_they_stand():
    rng = np.random.default_rng(0)
    vectors, labels = views(rng, np.zeros((3, 100)), 5, 7)
    order = rng.permutation(len(labels))
    groups = groups_by_likeness(vectors[order], labels[order], 5)
    assert len(set(groups)) == len(set(zip(groups, order // 7, strict=True))) == 15


def test_folds_keep_groups_whole_and_share_out_each_class():
    groups, labels = np.repeat(np.arange(20), 3), np.repeat([0, 1], 30)
    folds = folds_by_group(groups, labels, 5)
    assert np.ptp(folds.reshape(20, 3), axis=1).max() == 0
    assert np.bincount(5 * labels + folds).tolist() == [6] * 10


def test_a_lone_image_is_never_held_out_nor_more_folds_than_are_enough(monkeypatch):
    held = []
    monkeypatch.setattr(calibration, "calibrate", lambda _, labels, __: held.append(labels))
    monkeypatch.setattr(calibration, "ENOUGH", 7)
    labels = np.repeat([0, 1, 2], [10, 10, 1])
    train_calibrated(np.random.default_rng(0).normal(size=(21, 5)), labels)
    assert np.bincount(held[0]).tolist() == [4, 4]

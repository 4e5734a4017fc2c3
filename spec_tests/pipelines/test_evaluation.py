from concurrent.futures import Executor, Future

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

import refimpl
from refimpl.pipelines import evaluation
from refimpl.pipelines.encoder import Encoder
from spec_tests.support import CLASSES, drawn, small

IMAGES = drawn(12)[0]
BY_CLASS = {name: IMAGES[i::3][: 12 - 3 * i] for i, name in enumerate(CLASSES)}


def test_each_size_tests_on_the_next_images_and_classes_count_equally():
    few, more = refimpl.evaluate_recognition(BY_CLASS, "dogrsa", train=[1, 4], test=7)
    assert few.confusion.sum(axis=1).tolist() == [7, 7, 5]
    assert more.confusion.sum(axis=1).tolist() == [7, 5, 2]
    assert few.accuracy == pytest.approx(np.mean(few.confusion.diagonal() / [7, 7, 5]) * 100)


def test_nothing_is_learned_from_a_test_image(monkeypatch):
    """Every image is different noise under a random label, so only a leak can beat chance."""
    noise = np.random.default_rng(0).integers(0, 256, (4, 30, 24, 24), np.uint8)
    classes = {str(i): list(images) for i, images in enumerate(noise)}
    fit, encode, seen, order = Encoder.fit, evaluation.embed_all, [], []
    monkeypatch.setattr(Encoder, "fit", lambda m, s, *rest: seen.extend(s) or fit(m, s, *rest))
    monkeypatch.setattr(
        evaluation, "embed_all", lambda e, s, *r: order.extend(s) or encode(e, s, *r)
    )
    results = refimpl.evaluate_recognition(classes, small("sift-llc"), train=[3, 10])
    assert all(result.accuracy < 45 for result in results)
    assert [*map(id, seen)] == [*map(id, order[: 3 * 4])]


def test_a_test_image_with_no_contours_counts_as_wrong():
    classes = {name: [*images[:5], np.zeros((9, 9))] for name, images in BY_CLASS.items()}
    [result] = refimpl.evaluate_recognition(classes, "dogrsa-joint", train=[2], seed=3)
    assert result.confusion[:, -1].any()
    assert result.confusion.sum(axis=1).tolist() == [4, 4, 4]


def test_a_class_with_too_few_images_is_named():
    with pytest.raises(ValueError, match="'star' has 6 images, and needs 7"):
        refimpl.evaluate_recognition(BY_CLASS, train=[6])


def test_retrieval_figures_equal_scikit_learns():
    [result] = refimpl.evaluate_retrieval(BY_CLASS, seed=5)
    images, label, rank = evaluation._shuffled(BY_CLASS, 2, np.random.default_rng(5))
    stored = rank < np.array([6, 5, 3])[label]
    signatures = np.array([refimpl.dogrsa(image) for image in images])
    figures = []
    for query, truth in zip(signatures[~stored], label[~stored], strict=True):
        distances = refimpl.intersection_distance(query, signatures[stored])
        right = label[stored] == truth
        first_ten = right[np.argsort(distances)[:10]]
        figures.append([first_ten[0], first_ten.mean(), average_precision_score(right, -distances)])
    assert result[:3] == pytest.approx(100 * np.mean(figures, axis=0))


def test_a_runner_keeps_order_and_few_tasks_in_flight():
    class Counting(Executor):
        submitted = 0

        def submit(self, function, *arguments):
            self.submitted += 1
            future = Future()
            future.set_result(function(*arguments))
            return future

    executor = Counting()
    sources = [np.full((1, 1), 2 + i % 250) for i in range(2000)]
    results = refimpl.Runner(executor, workers=2).map(np.max, sources, "")
    assert (next(results), executor.submitted) == (2, 6)
    assert list(results) == [2 + i % 250 for i in range(1, 2000)]

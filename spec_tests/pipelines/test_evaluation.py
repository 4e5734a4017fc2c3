from concurrent.futures import Executor, Future

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

import refimpl
from refimpl.pipelines import evaluation
from refimpl.pipelines.splits import Pool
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
    fit, encode, seen, order = evaluation.fit_encoder, evaluation.embed_all, [], []
    monkeypatch.setattr(
        evaluation, "fit_encoder", lambda m, s, *rest: seen.extend(s) or fit(m, s, *rest)
    )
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
    pool = Pool.of(BY_CLASS, None, least=2)
    label, stored = pool.labels, pool.first_half(np.random.default_rng(5))
    assert np.bincount(label[stored]).tolist() == [6, 5, 3]
    signatures = np.array([refimpl.dogrsa(image) for image in pool.sources])
    figures = []
    for query, truth in zip(signatures[~stored], label[~stored], strict=True):
        distances = refimpl.intersection_distance(query, signatures[stored])
        right = label[stored] == truth
        first_ten = right[np.argsort(distances)[:10]]
        figures.append([first_ten[0], first_ten.mean(), average_precision_score(right, -distances)])
    assert result[:3] == pytest.approx(100 * np.mean(figures, axis=0))


@pytest.mark.parametrize("any_angle", [False, True])
def test_the_bullseye_score_is_what_an_index_finds(any_angle):
    classes = {name: images[:3] for name, images in BY_CLASS.items()}
    classes["noise"] = list(np.random.default_rng(0).integers(0, 256, (2, 30, 30), np.uint8))
    names = [name for name, images in classes.items() for _ in images]
    images = [image for images in classes.values() for image in images]
    index = refimpl.Index("dogrsa", any_angle=any_angle).add(images, range(len(images)))
    shares = []
    for image, name in zip(images, names, strict=True):
        nearest = [names[key] for key, _ in index.search(image, 2 * names.count(name))]
        shares.append(nearest.count(name) / names.count(name))
    assert np.mean(shares) < 1
    score = refimpl.evaluate_bullseye(classes, any_angle=any_angle)
    assert score == pytest.approx(100 * np.mean(shares))


def test_groups_keep_a_near_copy_from_answering_for_its_original():
    """Each class is eight different noises, five times each, so only a copy can beat chance."""
    noise = np.random.default_rng(0).integers(0, 256, (4, 8, 24, 24), np.uint8)
    classes = {str(i): [*images] * 5 for i, images in enumerate(noise)}
    groups = {name: [f"{name}/{i}" for i in range(8)] * 5 for name in classes}

    def accuracies(**options):
        [named] = refimpl.evaluate_recognition(classes, "dogrsa", train=[20], **options)
        [found] = refimpl.evaluate_retrieval(classes, **options)
        assert named.confusion.sum() == found.confusion.sum() == 4 * 20
        return named.accuracy, found.accuracy

    assert min(accuracies()) > 70
    assert max(accuracies(groups=groups)) < 55


@pytest.mark.parametrize("seed", range(5))
def test_a_group_that_spans_classes_stays_on_one_side(seed):
    groups = {name: np.arange(len(images)) % 4 for name, images in BY_CLASS.items()}
    pool = Pool.of(BY_CLASS, groups, least=2)
    ranks = pool.ranks(2, np.random.default_rng(seed))
    trained, tested = set(pool.groups[ranks < 2]), set(pool.groups[(ranks >= 2) & (ranks < 99)])
    assert np.bincount(pool.labels[ranks < 2]).tolist() == [2, 2, 2]
    assert (len(tested), trained & tested) == (2, set())


@pytest.mark.parametrize(
    ("group_of", "message"),
    [(lambda i: 0, "'cross' has too few groups"), (lambda i: i % 2, "'star' hold 3 images, and 4")],
)
def test_groups_that_cannot_be_split_are_named(group_of, message):
    groups = {name: [*map(group_of, range(len(images)))] for name, images in BY_CLASS.items()}
    with pytest.raises(ValueError, match=message):
        refimpl.evaluate_recognition(BY_CLASS, "dogrsa", train=[4], groups=groups)


def test_any_angle_is_evaluated_as_it_is_used():
    """Each class is one noise, upright and at a right angle."""
    noise = np.random.default_rng(0).integers(0, 256, (6, 24, 24), np.uint8)
    classes = {str(i): [image, np.rot90(image)] for i, image in enumerate(noise)}
    for any_angle in (False, True):
        [named] = refimpl.evaluate_recognition(classes, "dogrsa", train=[1], any_angle=any_angle)
        [found] = refimpl.evaluate_retrieval(classes, any_angle=any_angle)
        assert (named.accuracy == 100, found.accuracy == 100) == (any_angle, any_angle)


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

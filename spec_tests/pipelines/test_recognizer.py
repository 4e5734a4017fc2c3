import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import pytest
from PIL import Image
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV, cross_val_score

import refimpl
from refimpl.pipelines.extractors import Dogrsa
from spec_tests.support import drawn, small

(IMAGES, LABELS), (UNSEEN, TRUTH) = drawn(8), drawn(6, seed=1)
BLANK = np.full((40, 50), 99, np.uint8)


@pytest.fixture(scope="module")
def model():
    return refimpl.Recognizer(small("mtp-mst")).fit(IMAGES, LABELS)


@pytest.mark.parametrize("name", refimpl.METHODS)
def test_every_method_recognises_searches_and_survives_saving(name):
    """BOW-1. Guessing scores a third."""
    trained = refimpl.Recognizer(small(name)).fit(IMAGES, LABELS)
    index = refimpl.Index(small(name)).add(IMAGES, range(len(IMAGES)))
    assert trained.score(UNSEEN, TRUTH) > 0.6
    assert index.search(IMAGES[5], 1)[0] == (5, pytest.approx(0, abs=1e-5))
    files = io.BytesIO(), io.BytesIO()
    trained.save(files[0]), index.save(files[1])
    loaded = refimpl.Recognizer.load(io.BytesIO(files[0].getvalue()))
    assert loaded.method == small(name)
    assert np.array_equal(
        loaded.decision_function(UNSEEN[:3]), trained.decision_function(UNSEEN[:3])
    )
    reopened = refimpl.Index.load(io.BytesIO(files[1].getvalue()))
    assert reopened.search(UNSEEN[0]) == index.search(UNSEEN[0])


def test_the_papers_method_has_the_papers_parameters():
    bright, dark = refimpl.METHODS["mtp-mst"].channels
    assert (bright.part, dark.part, bright.features.threshold) == (0, 1, 0.3)
    assert refimpl.METHODS["mtp-mst"].length == 2 * 2048 * 21
    *torque, sift = refimpl.METHODS["mtp-mst+sift"].channels
    assert sift.weight / np.hypot(*(channel.weight for channel in torque)) == pytest.approx(2)


def test_the_same_seed_gives_the_same_model_on_any_executor(model):
    with ThreadPoolExecutor(3) as pool:
        again = clone(model).fit(IMAGES, LABELS, runner=refimpl.Runner(pool, 3))
    other = clone(model).set_params(seed=1).fit(IMAGES, LABELS)
    assert np.array_equal(again.decision_function(UNSEEN), model.decision_function(UNSEEN))
    assert not np.allclose(other.decision_function(UNSEEN), model.decision_function(UNSEEN))


def test_a_path_and_its_array_give_the_same_scores(model, tmp_path):
    large = np.dstack([np.kron(UNSEEN[0], np.ones((7, 7), np.uint8))] * 3)
    Image.fromarray(large).save(tmp_path / "a.png")
    assert np.array_equal(*model.decision_function([tmp_path / "a.png", large]))


def test_threads_can_share_a_model(model):
    with ThreadPoolExecutor(4) as pool:
        scores = list(pool.map(lambda image: model.decision_function([image])[0], UNSEEN))
    assert np.array_equal(scores, model.decision_function(UNSEEN))


def test_an_image_with_no_contours_is_never_given_a_class():
    recognizer = refimpl.Recognizer("dogrsa").fit([*IMAGES, BLANK], [*range(3)] * 8 + [0])
    with pytest.raises(refimpl.NoContours, match="image 1 has no contours"):
        recognizer.predict([IMAGES[0], BLANK])
    assert recognizer.set_params(no_contours="?").predict([IMAGES[1], BLANK]).tolist() == [1, "?"]


def test_a_tiny_training_set_gets_a_smaller_codebook():
    recognizer = refimpl.Recognizer().fit([np.eye(6), 1 - np.eye(6)], ["bright", "dark"])
    assert len(recognizer.classifier_.encoder.learned[0]["centres"]) < 2048
    assert recognizer.predict([1 - np.eye(6)]).tolist() == ["dark"]


@pytest.mark.parametrize(
    ("images", "labels", "message"),
    [
        (IMAGES, LABELS[1:], "one label"),
        (IMAGES, ["a"] * len(IMAGES), "two or more classes"),
        ([IMAGES[0], BLANK], ["a", "b"], "class 'b' has no readable image"),
        ([IMAGES[0], IMAGES[1] * 1.0], ["a", "b"], "image 1: a float image"),
        ([IMAGES[0], "missing.png"], ["a", "b"], "missing.png: No such file"),
        (IMAGES[0], LABELS, "in a list"),
        (np.dstack([IMAGES[0]] * 3), LABELS, "in a list"),
        ("photo.jpg", LABELS, "in a list"),
    ],
)
def test_a_mistake_in_training_is_named(images, labels, message):
    with pytest.raises(ValueError, match=message):
        refimpl.Recognizer("dogrsa").fit(images, labels)


def test_a_training_set_that_cannot_fit_is_refused_before_any_image_is_read():
    with pytest.raises(ValueError, match=r"GB .* more than there is memory"):
        refimpl.Recognizer(small("mtp-mst", 10**7)).fit(["missing.png"] * 10**4, [0, 1] * 5000)


def test_an_unknown_method_or_an_untrained_model_says_so():
    with pytest.raises(ValueError, match="choose from mtp-mst"):
        refimpl.Recognizer("surf").fit(IMAGES, LABELS)
    with pytest.raises(ValueError, match="not been trained"):
        refimpl.Recognizer().predict(IMAGES)


def test_a_users_own_extractor_works_but_is_not_stored():
    @dataclass(frozen=True)
    class Negative(Dogrsa):
        def __call__(self, image):
            return super().__call__(255 - image)

    method = refimpl.METHODS["dogrsa"]
    method = replace(method, channels=(replace(method.channels[0], features=Negative()),))
    recognizer = refimpl.Recognizer(method).fit(IMAGES, LABELS)
    assert recognizer.score(UNSEEN, TRUTH) > 0.6
    with pytest.raises(ValueError, match="not Negative"):
        recognizer.save(io.BytesIO())


def test_it_works_in_scikit_learn():
    recognizer = refimpl.Recognizer("dogrsa-joint")
    assert is_classifier(recognizer)
    assert cross_val_score(recognizer, IMAGES, LABELS, cv=3).mean() > 0.9
    two = np.array(LABELS) == "star"
    assert cross_val_score(recognizer, np.array(IMAGES), two, cv=2, scoring="roc_auc").min() > 0.9
    search = GridSearchCV(recognizer, {"method": ["dogrsa", "dogrsa-joint"]}, cv=2)
    assert search.fit(IMAGES, LABELS).best_params_ == {"method": "dogrsa-joint"}

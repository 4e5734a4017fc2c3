import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import pytest
from PIL import Image
from sklearn.base import clone

import refimpl
from refimpl.files import store
from refimpl.image.clutter import scene
from refimpl.image.turning import turned_copies
from refimpl.pipelines.extractors import Dogrsa
from spec_tests.support import ROOT, drawn, small

(IMAGES, LABELS), (UNSEEN, TRUTH) = drawn(8), drawn(6, seed=1)
BLANK = np.full((40, 50), 99, np.uint8)


@pytest.fixture(scope="module")
def model():
    return refimpl.Recognizer(small("mtp-mst")).fit(IMAGES, LABELS)


def saved(recognizer):
    """What a file gives back."""
    recognizer.save(file := io.BytesIO())
    return refimpl.Recognizer.load(io.BytesIO(file.getvalue()))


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
    assert np.array_equal(scores, [model.decision_function([image])[0] for image in UNSEEN])


def test_a_stream_keeps_each_result_with_its_image(model):
    sources = [*UNSEEN[:15], "missing.png", BLANK, *UNSEEN[15:]]
    results = list(model.stream(sources))
    unreadable, blank = results.pop(15), results.pop(15)
    assert (type(unreadable), str(blank)) == (refimpl.UnreadableImage, "image 16 has no contours")
    # A matrix product may round a row differently according to its company.
    assert np.allclose(results, [model.decision_function([each])[0] for each in UNSEEN], atol=1e-5)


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
        ([IMAGES[0], IMAGES[1] * np.nan], ["a", "b"], "image 1: .*NaN"),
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


def test_the_order_of_the_training_list_changes_nothing(model):
    order = np.random.default_rng(0).permutation(len(IMAGES))
    again = clone(model).fit([IMAGES[i] for i in order], [LABELS[i] for i in order])
    assert np.array_equal(again.predict_proba(UNSEEN), model.predict_proba(UNSEEN))


def test_probabilities_sum_to_one_and_rank_as_the_scores_do(model):
    probabilities = model.predict_proba(UNSEEN)
    assert np.allclose(probabilities.sum(axis=1), 1)
    assert np.array_equal(probabilities.argsort(), model.decision_function(UNSEEN).argsort())
    assert np.array_equal(saved(model).predict_proba(UNSEEN), probabilities)
    assert model.predict_proba([]).shape == (0, 3)


def test_a_picture_of_no_class_gets_the_unknown_label():
    recognizer = saved(refimpl.Recognizer(small("mst-sift-vlad"), unknown="other").fit(*drawn(20)))
    rng = np.random.default_rng(0)
    strangers = [scene(name, rng, (48, 60)) for name in ["arrow", "triangle"] * 5]
    assert recognizer.score(strangers, ["other"] * 10) > 0.6
    assert recognizer.score(UNSEEN, TRUTH) > 0.85
    assert "other" not in recognizer.set_params(unknown=None).predict(strangers)


@pytest.mark.parametrize("name", ["sift-spm", "dogrsa-polar"])
def test_any_angle_names_turned_and_mirrored_shapes(name):
    shapes = np.zeros((3, 50, 50), np.uint8)
    shapes[:, 10:40, 12:20] = 200
    shapes[0, 32:40, 12:38] = shapes[1, 21:29, 12:38] = 200  # An L, a T and a bar.
    images = [*shapes, *np.roll(shapes, 2, axis=1)]
    unseen = [
        np.asarray(Image.fromarray(shape[:, ::-1]).rotate(degrees, Image.Resampling.BILINEAR))
        for degrees in (50, 107, 200, 319)
        for shape in shapes
    ]
    recognizer = refimpl.Recognizer(small(name), any_angle=True).fit(images, [0, 1, 2] * 2)
    assert saved(recognizer).predict(unseen).tolist() == [0, 1, 2] * 4
    if name != "dogrsa-polar":
        upright = refimpl.Recognizer(small(name)).fit(images, [0, 1, 2] * 2)
        assert upright.score(unseen, [0, 1, 2] * 4) < 0.8


def test_turning_gives_a_gentle_ramp_no_contours():
    ramp = np.tile(np.arange(0, 240, 4, np.uint8), (60, 1))
    assert refimpl.edges(turned_copies(ramp)[0]).halves.any()
    recognizer = refimpl.Recognizer("dogrsa", any_angle=True).fit(IMAGES[:3], LABELS[:3])
    with pytest.raises(refimpl.NoContours):
        recognizer.predict([ramp])


def test_a_model_with_nothing_to_hold_out_says_that_it_has_no_probabilities():
    recognizer = saved(refimpl.Recognizer("dogrsa").fit(IMAGES, LABELS, groups=LABELS))
    with pytest.raises(ValueError, match="holds no probabilities"):
        recognizer.predict_proba(UNSEEN)
    with pytest.raises(ValueError, match="needs two images"):
        refimpl.Recognizer("dogrsa", unknown="other").fit(IMAGES[:3], LABELS[:3])


def test_a_model_of_format_1_says_that_it_has_no_probabilities():
    old = refimpl.Recognizer.load(ROOT / "spec_tests/files/format-1/model.npz")
    with pytest.raises(ValueError, match=r"no probabilities, as it was saved by refimpl 0\.1"):
        old.predict_proba(UNSEEN[:1])
    assert np.array_equal(saved(old).predict(UNSEEN[:3]), old.predict(UNSEEN[:3]))
    with pytest.raises(ValueError, match="no probabilities"):
        old.set_params(unknown="other").predict(UNSEEN[:1])


@pytest.mark.parametrize(
    "change",
    [
        {"classes": ["disc", "cross", "star"]},
        {"classes": ["cross", "disc"]},
        {"classes": ["cross", "disc", None]},
        {"classes": [1, 2, "3"]},
        {"calibration": {"sharpness": -1, "threshold": 0}},
        {"calibration": {"sharpness": 1, "threshold": float("nan")}},
        {"calibration": None, "unknown": "other"},
        {"any_angle": None},
        {"seed": -1},
    ],
)
def test_a_model_whose_header_does_not_fit_is_refused(model, tmp_path, change):
    model.save(tmp_path / "model")
    with store.reading(tmp_path / "model", "model") as (header, arrays):
        store.write(tmp_path / "changed", "model", header | change, arrays)
    with pytest.raises(ValueError, match="changed is damaged"):
        refimpl.Recognizer.load(tmp_path / "changed")

"""`Recognizer` and `Vectorizer` as scikit-learn's estimators."""

import functools
import pickle

import numpy as np
import pytest
from sklearn.base import is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import refimpl
from spec_tests.support import drawn, small

(IMAGES, LABELS), (UNSEEN, TRUTH) = drawn(8), drawn(6, seed=1)
BLANK = np.full((40, 50), 99, np.uint8)

NOT_FOR_IMAGES = {"check_n_features_in_after_fitting": "images have no fixed number of features"}


def as_images(rows):
    """The checks' tables of numbers, with each row drawn as a bar chart."""
    heights = 9 + 5 * np.tanh(np.asarray(rows, float) / 4)
    return [np.pad(np.arange(16)[:, None] < np.repeat(row, 4), 3) for row in heights]


def on_tables(kind, *methods):
    """A subclass of the estimator whose methods draw their tables first, and do nothing else."""

    def drawing(method):
        @functools.wraps(method)
        def call(self, X, *arguments, **options):
            return method(self, as_images(X) if np.ndim(X[0]) == 1 else X, *arguments, **options)

        return call

    def tags(self):
        found = kind.__sklearn_tags__(self)
        found.input_tags.two_d_array = True
        return found

    members = {name: drawing(getattr(kind, name)) for name in methods}
    return type(kind.__name__, (kind,), {**members, "__sklearn_tags__": tags})


@pytest.mark.filterwarnings("ignore:Estimator .* does not inherit")
@pytest.mark.parametrize(
    "kind",
    [
        on_tables(refimpl.Recognizer, "fit", "stream", "score"),
        on_tables(refimpl.Vectorizer, "fit", "transform", "fit_transform"),
    ],
)
def test_scikit_learns_api_checks_pass_on_images(kind):
    results = estimator_checks.check_estimator(kind("dogrsa"), legacy=False, on_fail=None)
    failed = {each["check_name"] for each in results if each["status"] != "passed"}
    assert len(results) >= 14
    assert failed == NOT_FOR_IMAGES.keys()


def test_a_recognizer_is_a_classifier():
    recognizer = refimpl.Recognizer("dogrsa-joint")
    assert is_classifier(recognizer)
    assert cross_val_score(recognizer, IMAGES, LABELS, cv=3).mean() > 0.9
    two = np.array(LABELS) == "star"
    assert cross_val_score(recognizer, np.array(IMAGES), two, cv=2, scoring="roc_auc").min() > 0.9
    assert cross_val_score(recognizer, IMAGES, LABELS, cv=2, scoring="neg_log_loss").min() > -0.5


@pytest.mark.parametrize(("scoring", "blank"), [(None, None), ("f1_macro", "-")])
def test_a_blank_image_does_not_spoil_a_grid_search(scoring, blank):
    recognizer, grid = refimpl.Recognizer(no_contours=blank), {"method": ["dogrsa", "dogrsa-joint"]}
    search = GridSearchCV(recognizer, grid, cv=2, scoring=scoring)
    search.fit([*IMAGES, BLANK], [*LABELS, "disc"])
    assert search.best_params_ == {"method": "dogrsa-joint"}
    assert 0.7 < search.best_score_ < 1


def test_arguments_go_by_either_name():
    theirs = refimpl.Recognizer("dogrsa").fit(X=IMAGES, y=LABELS)
    ours = refimpl.Recognizer("dogrsa").fit(images=IMAGES, labels=LABELS)
    assert np.array_equal(theirs.predict_proba(X=UNSEEN), ours.predict_proba(images=UNSEEN))
    assert theirs.score(X=UNSEEN, y=TRUTH) == ours.score(images=UNSEEN, labels=TRUTH)


def test_using_an_untrained_estimator_raises_not_fitted():
    for call in (refimpl.Recognizer().predict, refimpl.Vectorizer().transform):
        with pytest.raises(NotFittedError):
            call(IMAGES)


def test_no_seed_draws_one_that_gives_the_model_again():
    first, second = (refimpl.Recognizer("dogrsa", seed=None).fit(IMAGES, LABELS) for _ in range(2))
    again = refimpl.Recognizer("dogrsa", seed=first.seed_).fit(IMAGES, LABELS)
    assert first.seed_ != second.seed_
    assert np.array_equal(first.predict_proba(UNSEEN), again.predict_proba(UNSEEN))


def test_an_image_of_no_weight_is_left_out_of_everything():
    recognizer = refimpl.Recognizer(small("sift-llc"))
    without = recognizer.fit(IMAGES[3:], LABELS[3:]).predict_proba(UNSEEN)
    weights = np.arange(len(IMAGES)) >= 3
    assert np.array_equal(recognizer.fit(IMAGES, LABELS, weights).predict_proba(UNSEEN), without)
    assert recognizer.score([UNSEEN[0], BLANK], TRUTH[:2], [3, 1]) == 0.75


def test_of_two_labels_for_one_image_the_heavier_wins():
    images, labels = [IMAGES[0], IMAGES[0], *IMAGES[1:3]], ["a", "b", "a", "b"]
    for weights, heavier in ([4, 1, 1, 1], "a"), ([1, 4, 1, 1], "b"):
        recognizer = refimpl.Recognizer("dogrsa").fit(images, labels, sample_weight=weights)
        assert recognizer.predict(IMAGES[:1]).tolist() == [heavier]


@pytest.mark.parametrize("weight", [-1, np.nan, 0])
def test_impossible_weights_are_refused(weight):
    with pytest.raises(ValueError, match="sample_weight"):
        refimpl.Recognizer("dogrsa").fit(IMAGES, LABELS, [weight, 1, 1] * 8)


def test_a_vectorizer_feeds_another_classifier_and_survives_pickling():
    pipeline = make_pipeline(refimpl.Vectorizer(small("sift-llc")), RidgeClassifier())
    pipeline = pickle.loads(pickle.dumps(pipeline.fit(IMAGES, LABELS)))
    assert pipeline.score(UNSEEN, TRUTH) > 0.8


def test_a_vectorizer_gives_each_image_the_vector_that_a_recognizer_scores():
    recognizer = refimpl.Recognizer(small("sift-spm")).fit(IMAGES, LABELS)
    vectorizer = refimpl.Vectorizer(small("sift-spm"))
    vectors = vectorizer.fit_transform(iter(IMAGES))
    scores = refimpl.svm_scores(vectors, recognizer.classifier_.svm)
    assert np.allclose(scores, recognizer.decision_function(IMAGES), atol=1e-5)
    assert not vectorizer.transform([BLANK]).any()
    with pytest.raises(refimpl.UnreadableImage):
        vectorizer.transform([BLANK, "missing.png"], runner=refimpl.Runner(on_skip=print))


def test_an_any_angle_vector_is_the_same_after_a_mirror():
    image = np.pad(IMAGES[2], 20, "edge")
    vectorizer = refimpl.Vectorizer("dogrsa-joint", any_angle=True).fit([])
    upright, mirrored = vectorizer.transform([image, image.T])
    assert upright @ mirrored == pytest.approx(1, abs=1e-4)

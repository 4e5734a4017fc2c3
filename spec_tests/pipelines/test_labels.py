"""Labels come back as they were given, or are refused."""

import enum
import io
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import refimpl

IMAGES = [np.pad(np.ones(shape, bool), 4) for shape in ((3, 16), (16, 3), (12, 12))]
BLANK = np.zeros((9, 9))
Thing = enum.Enum("Thing", {name.upper(): name for name in ("ant", "chair", "clam")}, type=str)
Rank = enum.IntEnum("Rank", "LOW MIDDLE HIGH")

PLAIN = [st.text(), st.integers(), st.floats(allow_nan=False, allow_infinity=False)]
ODD = st.sampled_from([*Thing, *Rank, None, np.nan, b"a", (1, 2), Path("a"), True, 1j, 1, 1.0, "1"])
TRIPLES = [st.lists(kind, min_size=3, max_size=3, unique=True) for kind in PLAIN]


def typed(labels):
    return [(type(label), label) for label in labels]


def assert_they_come_back(recognizer, images, labels):
    recognizer.save(file := io.BytesIO())
    for model in (recognizer, refimpl.Recognizer.load(io.BytesIO(file.getvalue()))):
        assert typed(model.predict(images).tolist()) == typed(labels)


@settings(max_examples=60)
@given(st.one_of(TRIPLES), st.one_of(PLAIN))
@example(["a", "a\0", "caf\udce9"], "\0")
@example([-1, 2**63, 2**53 + 1], 10**30)
@example([0.1, 1.0, 1e300], 1)
@example([False, True, True], 0)
def test_plain_labels_of_one_type_come_back(labels, blank):
    recognizer = refimpl.Recognizer("dogrsa", no_contours=blank).fit(IMAGES, labels)
    assert_they_come_back(recognizer, [*IMAGES, BLANK], [*labels, blank])


@settings(max_examples=100)
@given(st.lists(st.one_of(ODD, *PLAIN), min_size=3, max_size=3))
@example([*Thing])
@example([1, "cat", 2])
@example([1, True, 1.0])
@example([0, 1, 2])
def test_any_labels_come_back_or_are_refused(labels):
    try:
        recognizer = refimpl.Recognizer("dogrsa").fit(IMAGES, labels)
    except ValueError:
        return
    assert_they_come_back(recognizer, IMAGES, labels)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32, str, object, np.dtypes.StringDType()])
def test_labels_may_be_an_array(dtype):
    labels = np.array([7, 8, 9]).astype(dtype)
    assert_they_come_back(refimpl.Recognizer("dogrsa").fit(IMAGES, labels), IMAGES, labels.tolist())


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([*Thing], "type Thing: give its .value"),
        ([1, "cat", 2], "1 and 'cat' are of different types"),
        (["a", "b", np.nan], "image 2 has the label nan"),
        (["a", "b", None], "None is of type NoneType"),
        (np.array([1, 2, 3], "datetime64[ns]"), "type datetime64"),
        ("cat", "not as str"),
        ({"a": 0, "b": 1, "c": 2}, "not as dict"),
        ({"a", "b", "c"}, "not as set"),
        (np.eye(3), r"not a table of shape \(3, 3\)"),
        (None, "not as NoneType"),
    ],
)
def test_a_refusal_names_its_cause(labels, message):
    with pytest.raises(ValueError, match=message):
        refimpl.Recognizer("dogrsa").fit(IMAGES, labels)


def test_a_special_label_that_a_file_would_change_is_not_saved(tmp_path):
    recognizer = refimpl.Recognizer("dogrsa", no_contours=Thing.ANT).fit(IMAGES, [0, 1, 2])
    assert recognizer.predict([BLANK])[0] is Thing.ANT
    with pytest.raises(ValueError, match="the no_contours label"):
        recognizer.save(tmp_path / "model")
    assert not list(tmp_path.iterdir())

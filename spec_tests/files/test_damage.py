"""Any damage to a stored file is refused in one line, or changes no answer."""

import copy
import io
import json
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import refimpl
from spec_tests.support import drawn, small

IMAGES, LABELS = drawn(3)
FILES = [
    ("model", "sift-llc"),
    ("model", "dogrsa-polar"),
    ("index", "dogrsa"),
    ("index", "dogrsa-polar"),
    ("index", "sift-llc"),
    ("index", "curvature-vlad"),
    ("search", "dogrsa"),
    ("search", "curvature-vlad"),
]
# Null is a value that these may have, so it makes another sound file.
OPTIONAL = {"limit", "scales", "no_contours", "unknown"}


@cache
def sound(kind, name):
    method, file = small(name, words=4), io.BytesIO()
    if kind == "model":
        refimpl.Recognizer(method, unknown="other").fit(IMAGES, LABELS).save(file)
    else:
        refimpl.Index(method).add(IMAGES, [*"abcdefg", 7, 2**60]).save(file)
    return file.getvalue(), answers(kind, file.getvalue())


def answers(kind, content):
    file = io.BytesIO(content)
    if kind == "search":
        return refimpl.Index.search_file(file, IMAGES[0])
    if kind == "index":
        return refimpl.Index.load(file).search(IMAGES[0])
    model = refimpl.Recognizer.load(file)
    return model.predict(IMAGES[:1]).tolist(), model.predict_proba(IMAGES[:1]).tolist()


def assert_refused_or_harmless(kind, content, expected, damage=""):
    try:
        found = answers(kind, content)
    except ValueError as error:
        assert str(error).startswith("the file "), damage
        assert "\n" not in str(error), damage
    else:
        assert found == expected, damage


@pytest.mark.parametrize(("kind", "name"), FILES)
@settings(max_examples=max(100, settings().max_examples))
@given(data=st.data())
def test_changed_bytes(kind, name, data):
    content, expected = sound(kind, name)
    # The zip's directory is at the end, and is the one part that has no checksum.
    anywhere, in_directory = st.integers(0, len(content)), st.integers(-900, -1)
    start = data.draw(anywhere | in_directory) % len(content)
    new = data.draw(st.binary(max_size=8))
    lost = data.draw(st.sampled_from([len(new), len(new), 0, 1, 512, len(content)]))
    assert_refused_or_harmless(kind, content[:start] + new + content[start + lost :], expected)


def places(value, path=()):
    """The path to every value within a header; of a list, only the last item's."""
    if isinstance(value, dict):
        names = list(value)
    else:
        names = [-1] if isinstance(value, list) and value else []
    for name in names:
        yield (*path, name)
        yield from places(value[name], (*path, name))


def saved(header, members):
    file = io.BytesIO()
    np.savez(file, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **members)
    return file.getvalue()


def opened(content):
    members = dict(np.load(io.BytesIO(content)))
    return json.loads(members.pop("header").tobytes()), members


@pytest.mark.parametrize(("kind", "name"), FILES)
def test_a_field_that_is_missing_null_or_of_the_wrong_kind(kind, name):
    content, expected = sound(kind, name)
    header, members = opened(content)
    for *path, last in places(header):
        for wrong in "missing", None, float("nan"), {}, [[]]:
            damaged = parent = copy.deepcopy(header)
            for step in path:
                parent = parent[step]
            if wrong != "missing":
                parent[last] = wrong
            elif last != -1 or path[-1] in ("keys", "classes", "channels"):
                del parent[last]
            if not (wrong is None and last in OPTIONAL):
                assert_refused_or_harmless(
                    kind, saved(damaged, members), expected, (path, last, wrong)
                )


def with_first(value):
    def change(array):
        changed = array.astype(np.result_type(array, value))
        changed.flat[0] = value
        return changed

    return change


SPOILERS = {
    "a NaN": with_first(np.nan),
    "an infinity": with_first(-np.inf),
    "transposed": lambda array: array.T if array.T.shape != array.shape else array,
    "flattened": np.ravel,
    "a column short": lambda array: np.atleast_1d(array)[..., :-1],
    "emptied": lambda array: np.atleast_1d(array)[:0],
    "integers": lambda array: array.astype(np.int32),
    "text": lambda array: array.astype(str),
    "other byte order": lambda array: array.astype(array.dtype.newbyteorder()),
    "by columns": np.asfortranarray,
}


@pytest.mark.parametrize(("kind", "name"), FILES)
def test_an_array_that_is_missing_misshapen_or_not_finite(kind, name):
    content, expected = sound(kind, name)
    header, members = opened(content)
    for member, array in members.items():
        others = {other: members[other] for other in members if other != member}
        assert_refused_or_harmless(kind, saved(header, others), expected, member)
        for damage, spoil in SPOILERS.items():
            damaged = saved(header, others | {member: spoil(array)})
            assert_refused_or_harmless(kind, damaged, expected, (member, damage))


@pytest.mark.parametrize(("name", "factor"), [("dogrsa", -1), ("sift-llc", 2), ("dogrsa-polar", 2)])
def test_vectors_that_no_image_could_give_are_refused(name, factor):
    header, members = opened(sound("index", name)[0])
    members["vectors"][3] *= factor
    with pytest.raises(ValueError, match="do not suit the distance"):
        answers("index", saved(header, members))


def test_a_repeated_key_is_refused():
    header, members = opened(sound("index", "dogrsa")[0])
    with pytest.raises(ValueError, match="not distinct"):
        answers("search", saved(header | {"keys": ["a"] * 9}, members))

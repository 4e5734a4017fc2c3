import io
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import refimpl
from refimpl.files import store

KEPT = Path(__file__).with_name("format-1")


@pytest.mark.parametrize("version", range(1, store.FORMAT + 1))
def test_files_of_every_format_open_and_give_the_answers_that_they_gave(version):
    kept = KEPT.with_name(f"format-{version}")
    answers = json.loads((kept / "answers.json").read_text())
    images = np.load(kept / "images.npz")["images"]
    model = refimpl.Recognizer.load(kept / "model.npz")
    assert model.predict(images).tolist() == answers.pop("labels")
    assert np.allclose(model.decision_function(images), answers.pop("scores"), atol=2e-3)
    if version > 1:
        assert np.allclose(model.predict_proba(images), answers.pop("probabilities"), atol=5e-3)
    for name, expected in answers.items():
        matches = refimpl.Index.load(kept / f"{name}.npz").search(images[0])
        assert [match.key for match in matches] == expected["keys"]
        assert np.allclose([match.distance for match in matches], expected["distances"], atol=1e-3)


def test_a_model_can_be_used_from_its_documented_format_alone():
    """The steps of docs/format.md, with the stages and none of the pipeline."""
    stored = np.load(KEPT / "model.npz", allow_pickle=False)
    header = json.loads(stored["header"].tobytes())
    image = refimpl.shrink(np.load(KEPT / "images.npz")["images"][0], header["method"]["longest"])
    parts = []
    for number, channel in enumerate(header["method"]["channels"]):
        features, coder = channel["features"], channel["coder"]
        patches = refimpl.mtp(
            image, **{k: features[k] for k in ("c", "thin", "scales", "threshold", "limit")}
        )
        patches = patches[(patches.torque < 0) == channel["part"]]
        points = refimpl.mst(image, patches, align=features["align"])
        points /= np.linalg.norm(points, axis=1, keepdims=True)
        options = {k: coder[k] for k in ("neighbours", "regulariser")}
        codes = refimpl.llc(points, stored[f"channel{number}.centres"], **options)
        pooled = refimpl.spm(*codes, patches.row, patches.col, image.shape, coder["words"])
        parts.append(channel["weight"] * pooled)
    vector = np.concatenate(parts) / np.linalg.norm(np.concatenate(parts))
    expected = json.loads((KEPT / "answers.json").read_text())["scores"][0]
    assert np.allclose(refimpl.svm_scores(vector, stored["svm"]), expected, atol=2e-3)


def rewritten(change):
    members = dict(np.load(KEPT / "model.npz"))
    header = json.loads(members["header"].tobytes())
    change(header, members)
    file = io.BytesIO()
    np.savez(file, **members | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})
    return file.getvalue()


WHOLE = (KEPT / "model.npz").read_bytes()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (WHOLE[: len(WHOLE) // 2], "cut short"),
        (WHOLE[:5000] + bytes(50) + WHOLE[5050:], "damaged"),
        (b"", "not a refimpl model"),
        (b"\x80\x04K\x01.", "not a refimpl model"),
        ((KEPT / "images.npz").read_bytes(), "not a refimpl model"),
        ((KEPT / "index.npz").read_bytes(), "is a refimpl index"),
        (rewritten(lambda header, _: header.update(format=3)), "upgrade refimpl"),
        (rewritten(lambda header, _: header["method"].pop("longest")), "Method.longest"),
        (rewritten(lambda header, _: header["method"].update(type="Popen")), "damaged"),
        (rewritten(lambda _, members: members.update(svm=np.array([print]))), "of numbers"),
        (rewritten(lambda _, members: members.update(svm=np.ones(3))), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_file_gets_a_clear_message(tmp_path, content, message):
    (tmp_path / "m").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        refimpl.Recognizer.load(tmp_path / "m")


def strict(text):
    """Parses JSON as JavaScript does, and fails where it would refuse or round."""

    def exact(digits):
        assert abs(int(digits)) < 2**53
        return int(digits)

    return json.loads(text.decode("ascii"), parse_int=exact, parse_constant=pytest.fail)


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from("abc"), inner),
)


@given(values)
@example([2**53 - 1, 2**53, -(2**64), float("nan"), -float("inf"), "\udcff"])
def test_any_header_is_strict_json_and_comes_back_as_it_was(value):
    file = io.BytesIO()
    store.write(file, "note", {"value": value}, {})
    strict(np.load(io.BytesIO(file.getvalue()))["header"].tobytes())
    with store.reading(file, "note") as (header, _):
        assert repr(header["value"]) == repr(value)


@pytest.mark.parametrize("shape", [(), (0, 3), (5,), (7, 3), (2, 3, 4)])
@pytest.mark.parametrize("dtype", ["<f4", ">f8", "u1", "i8", "?"])
def test_numpy_reads_what_we_write_and_we_read_it_too(monkeypatch, shape, dtype):
    monkeypatch.setattr("refimpl.files.npz.PIECE", 16)
    array = np.arange(np.prod(shape)).astype(dtype).reshape(shape[::-1]).T
    file = io.BytesIO()
    store.write(file, "note", {}, {"whole": array, "parts": [array[None], array[None]]})
    with store.reading(file, "note") as (_, ours):
        for arrays in ours, np.load(io.BytesIO(file.getvalue())):
            assert np.array_equal(arrays["whole"], array)
            assert np.array_equal(arrays["parts"], [array, array])


def test_an_index_of_format_1_keeps_following_its_folder_and_is_saved_as_format_2(folder):
    """Format 1 held stamps in its header, with bare long integers, and histograms by columns."""
    old = dict(np.load(KEPT / "index.npz"))
    header = json.loads(old["header"].tobytes())
    paths = sorted(folder.rglob("*.png"))[: len(header["keys"]) - 1]
    header["keys"], header["folder"] = [*map(str, paths), 2**64], f"{folder}/"
    stamps = [[path.stat().st_size, path.stat().st_mtime_ns] for path in paths]
    names = [str(path.relative_to(folder)) for path in paths]
    header["stamps"] = dict(zip(names, stamps, strict=True)) | {"removed.png": [1, 2]}
    np.savez(
        folder / "old.npz", **old | {"header": np.frombuffer(json.dumps(header).encode(), "u1")}
    )

    before = refimpl.Index.search_file(folder / "old.npz", paths[0], 99)
    refimpl.Index.load(folder / "old.npz").save(folder / "new.npz")
    assert strict(np.load(folder / "new.npz")["header"].tobytes())["format"] == 2
    index = refimpl.Index.load(folder / "new.npz")
    assert index.search(paths[0], 99) == before
    assert index.update(folder) == (18 - len(paths), 0, len(paths))
    assert 2**64 in index

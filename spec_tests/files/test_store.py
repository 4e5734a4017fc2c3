import io
import json
from pathlib import Path

import numpy as np
import pytest

import refimpl

KEPT = Path(__file__).with_name("format-1")


def test_files_of_format_1_open_and_give_the_answers_that_they_gave():
    answers = json.loads((KEPT / "answers.json").read_text())
    images = np.load(KEPT / "images.npz")["images"]
    model = refimpl.Recognizer.load(KEPT / "model.npz")
    assert model.predict(images).tolist() == answers["labels"]
    assert np.allclose(model.decision_function(images), answers["scores"], atol=2e-3)
    for name in ("index", "every-channel"):
        keys, distances = zip(
            *refimpl.Index.load(KEPT / f"{name}.npz").search(images[0]), strict=True
        )
        assert list(keys) == answers[name]["keys"]
        assert np.allclose(distances, answers[name]["distances"], atol=1e-3)


def test_a_model_can_be_used_from_its_documented_format_alone():
    """The steps of docs/format.md, with the stages and none of the pipeline."""
    stored = np.load(KEPT / "model.npz", allow_pickle=False)
    header = json.loads(stored["header"].tobytes())
    image = refimpl.shrink(np.load(KEPT / "images.npz")["images"][0], header["method"]["longest"])
    parts = []
    for number, channel in enumerate(header["method"]["channels"]):
        features, coder = channel["features"], channel["coder"]
        patches = refimpl.mtp(image, **{k: features[k] for k in ("scales", "threshold", "limit")})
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

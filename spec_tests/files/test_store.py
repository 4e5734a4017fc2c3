import io
import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import refimpl
from refimpl.files import store
from spec_tests.support import drawn, python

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
        (rewritten(lambda _, members: members.update(svm=np.array([print]))), "not a refimpl"),
        (rewritten(lambda _, members: members.update(svm=np.ones(3))), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_file_gets_a_clear_message(tmp_path, content, message):
    (tmp_path / "m").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        refimpl.Recognizer.load(tmp_path / "m")


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path, error):
    (tmp_path / "m").write_bytes(b"earlier")
    with pytest.raises(type(error)), store.replacing(tmp_path / "m") as file:
        file.write(b"half of the la")
        raise error
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"earlier"]


def test_a_kill_in_mid_write_leaves_the_earlier_file(tmp_path):
    (tmp_path / "m").write_bytes(b"earlier")
    script = (
        "import os, sys; from refimpl.files.store import replacing\n"
        "with replacing(sys.argv[1]) as f: f.write(b'half'); f.flush(); os.kill(os.getpid(), 9)"
    )
    assert python("-c", script, tmp_path / "m").returncode == -signal.SIGKILL
    assert (tmp_path / "m").read_bytes() == b"earlier"


def test_saving_keeps_the_name_the_permissions_and_a_link(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    refimpl.Index().add(drawn(1)[0], "abc").save(tmp_path / "link")
    assert sorted(os.listdir(tmp_path)) == ["link", "real"]
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600
    assert len(refimpl.Index.load(tmp_path / "real")) == 3


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        received = pool.submit((tmp_path / "pipe").read_bytes)
        refimpl.Index().add(drawn(1)[0], "abc").save(tmp_path / "pipe")
    assert len(refimpl.Index.load(io.BytesIO(received.result()))) == 3
    assert (tmp_path / "pipe").is_fifo()

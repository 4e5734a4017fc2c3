"""Checks, with NumPy alone, that stored files give their answers and that new ones can be made."""

import io
import json
from pathlib import Path

import numpy as np

import refimpl
from refimpl.image.clutter import scenes

FIXTURES = Path(__file__).parents[2] / "spec_tests" / "files"


def check_fixtures(folder):
    answers = json.loads((folder / "answers.json").read_text())
    images = np.load(folder / "images.npz")["images"]
    model = refimpl.Recognizer.load(folder / "model.npz")
    assert model.predict(images).tolist() == answers["labels"]
    np.testing.assert_allclose(model.decision_function(images), answers["scores"], atol=2e-3)
    indexes = {name: found for name, found in answers.items() if "keys" in found}
    for name, expected in indexes.items():
        matches = refimpl.Index.load(folder / f"{name}.npz").search(images[0])
        assert [match.key for match in matches] == expected["keys"], name
        distances = [match.distance for match in matches]
        np.testing.assert_allclose(distances, expected["distances"], atol=1e-3, err_msg=name)
    print(f"{folder.name}: a model and {len(indexes)} indexes give their answers")


def check_training():
    images, labels = scenes(3, seed=0, shape=(320, 400))
    file = io.BytesIO()
    refimpl.Recognizer("dogrsa-polar").fit(images, labels).save(file)
    file.seek(0)
    assert refimpl.Recognizer.load(file).predict(images).tolist() == labels
    print("a new model is trained, saved and loaded")


if __name__ == "__main__":
    check_fixtures(FIXTURES / "format-1")
    for later in sorted(FIXTURES.glob("format-*"))[1:]:
        check_fixtures(later)
    check_training()

"""The reference's replies for a whole model or index, step by step (docs/spec/models.md)."""

import os
import zipfile
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ..coding.nearest import nearest
from ..image import Array
from ..matching.distances import DISTANCES
from ..matching.pegasos import svm_scores
from ..pipelines.encoder import Encoder
from ..pipelines.index import Index
from ..pipelines.recognizer import Recognizer
from . import Values


def predict(path: str, picture: Array) -> Values:
    """From a picture to its label, with the model at `path`."""
    model = load(path)
    assert isinstance(model, Recognizer)
    steps = to_vector(encoder_of(model), picture)
    if not steps["vector"].any():
        return steps | {"scores": np.zeros(0), "label": model.label_for(None)}
    scores = svm_scores(**svm_arguments(model, steps["vector"]))[0]
    return steps | {"scores": scores, "label": model.label_for(scores)}


def search(path: str, picture: Array, top: int) -> Values:
    """From a picture to its matches, in the index at `path`."""
    index = load(path)
    assert isinstance(index, Index)
    steps = to_vector(encoder_of(index), picture)
    matches = index.matches(steps["vector"], top) if steps["vector"].any() else []
    distances = np.array([match.distance for match in matches])
    return steps | {"keys": [match.key for match in matches], "distances": distances}


WHOLE: dict[str, Callable[..., Values]] = {"predict": predict, "search": search}


def to_vector(encoder: Encoder, picture: Array) -> Values:
    """`Encoder.encode`, keeping what each step gives (clauses MODEL-1 to MODEL-5)."""
    image = encoder.method.framing.apply(picture)
    steps, vectors = {"image": image}, []
    parts = zip(
        encoder.method.channels, encoder.method.extract(image), encoder.learned, strict=True
    )
    for number, (channel, features, learned) in enumerate(parts):
        own = {"row": features.row, "col": features.col, "descriptors": features.descriptors}
        if count := channel.coder.nearest_words:
            points, centres = channel.coder.points(features, learned), learned["centres"]
            own["words"] = nearest(points, centres, min(count, len(centres)))
        own["vector"] = channel.coder.encode(features, learned, own.get("words"))
        vectors.append(own["vector"])
        steps |= {f"channel{number}.{name}": values for name, values in own.items()}
    return steps | {"vector": encoder.join(vectors)}


def svm_arguments(model: Recognizer, vector: Array) -> Values:
    """What `svm_scores` takes to score an image's vector."""
    embedded = DISTANCES[encoder_of(model).method.distance].embed(vector)
    return {"vectors": embedded[None], "model": model.classifier_.svm}


def encoder_of(stored: Recognizer | Index) -> Encoder:
    encoder = stored.encoder if isinstance(stored, Index) else stored.classifier_.encoder
    assert encoder, "a stored index has its codebooks"
    return encoder


def load(path: str) -> Recognizer | Index:
    """A model or an index, whichever the file holds. It is read once, while it stays the same."""
    return _load(path, os.stat(path).st_mtime_ns)


@lru_cache(maxsize=1)
def _load(path: str, changed: int) -> Recognizer | Index:
    stored = Index.load(path) if _is_index(path) else Recognizer.load(path)
    if stored.any_angle:
        raise ValueError(f"{path} was made with any_angle, which is not specified for ports")
    return stored


def _is_index(path: str) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as members:
        return "vectors.npy" in members.namelist()

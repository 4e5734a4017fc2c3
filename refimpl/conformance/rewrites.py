"""Changes to a stored file's arrays, which give a loader files that training seldom makes."""

import json
from typing import Any

import numpy as np

from ..files.store import Arrays
from ..image import Array
from . import Values


def by_columns(arrays: Arrays) -> Arrays:
    """Matrices in Fortran order, which a loader must obey."""
    return {name: np.asfortranarray(array) for name, array in arrays.items()}


def format_1(arrays: Arrays) -> Arrays:
    """Without the fields that format 2 added."""
    added = {"any_angle", "calibration", "unknown", "trim", "draft", "all_sizes"}

    def older(fields: Values) -> Values:
        return {name: value for name, value in fields.items() if name not in added}

    header = json.loads(arrays["header"].tobytes(), object_hook=older) | {"format": 1}
    return arrays | {"header": _as_bytes(header)}


def many_classes(arrays: Arrays) -> Arrays:
    """The trained classes come last, and then again, so that the first of a tie is the answer."""
    weak = np.resize(arrays["svm"], (1021, arrays["svm"].shape[1]))
    weak[:, -1] -= 100
    svm = np.vstack([weak, arrays["svm"], arrays["svm"]])
    return _with_header(arrays | {"svm": svm}, classes=list(range(len(svm))))


def many_entries(count: int, arrays: Arrays) -> Arrays:
    """The best are equal, and far apart, and not in the order of their keys."""
    stored = arrays["vectors"]
    vectors = np.resize(stored[-3:], (count, stored.shape[1]))
    spaced = [*range(count - 1, 0, -(count // 13)), *range(9, 900, 97)]
    vectors[spaced] = np.resize(stored[[0, 0, -4]], (len(spaced), stored.shape[1]))
    keys = [f"img-{(count - row) * 7 % count}" for row in range(count)]
    stamps = np.resize(arrays["stamps"], (count, 2))
    return _with_header(arrays | {"vectors": vectors, "stamps": stamps}, keys=keys)


def _with_header(arrays: Arrays, **fields: Any) -> Arrays:
    header = json.loads(arrays["header"].tobytes()) | fields
    return arrays | {"header": _as_bytes(header)}


def _as_bytes(header: Values) -> Array:
    return np.frombuffer(json.dumps(header).encode(), np.uint8)

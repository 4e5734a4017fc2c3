"""What comes with each training image: its label, its group and its weight.

A label must come back as it was given, from memory and from a file. So it is a plain string,
integer, float or boolean, and all of a model's labels are of one of those types.
"""

import math
from collections.abc import Iterable, Mapping, Sequence, Set
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..image import Array

Label = str | int | float | bool
LABEL_TYPES = (str, int, float, bool)


def plain_label(value: Any, what: str = "label") -> Label:
    """The Python string or number that `value` is, if it is one, or NumPy's form of one."""
    if isinstance(value, np.generic) and value.dtype.kind in "biufU":
        value = value.item()
    if type(value) in LABEL_TYPES:
        return value
    fix = "give its .value" if isinstance(value, Enum) else "give a string or a number"
    raise ValueError(f"{what} {value!r} is of type {type(value).__name__}: {fix}")


def numbered(values: Iterable[Any] | None, count: int, what: str = "label") -> tuple[Array, Array]:
    """The distinct labels, sorted, and for each of `count` images the number of its own."""
    labels = [plain_label(value, what) for value in one_each(values, count, what)]
    for position, label in enumerate(labels):
        if isinstance(label, float) and not math.isfinite(label):
            raise ValueError(f"image {position} has the {what} {label}: give one, or leave it out")
    for label in labels:
        if type(label) is not type(labels[0]):
            raise ValueError(
                f"{what}s {labels[0]!r} and {label!r} are of different types: make them all "
                "strings, or all integers"
            )
    distinct = sorted(set(labels))
    number_of = {label: number for number, label in enumerate(distinct)}
    return as_array(distinct), np.array([number_of[label] for label in labels], int)


def as_array(labels: Sequence[Any]) -> Array:
    """An array that gives back these labels: of objects, if NumPy's own types would change one."""
    kinds = set(map(type, labels))
    if len(kinds) == 1 and kinds <= set(LABEL_TYPES):
        array = np.array(labels)
        if type(array.item(0)) in kinds and array.tolist() == list(labels):
            return array
    return np.fromiter(labels, object, len(labels))


def checked_weights(sample_weight: ArrayLike | None, count: int) -> Array:
    """How much each of `count` images counts: by default, 1."""
    if sample_weight is None:
        return np.ones(count)
    weights = np.asarray(sample_weight, np.float64)
    if weights.shape != (count,):
        raise ValueError(f"give one sample_weight for each of {count} images, not {weights.shape}")
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise ValueError("each sample_weight must be finite and not negative, and not all zero")
    return weights


def one_each(values: Any, count: int, what: str = "label") -> list[Any]:
    """A list of `count` values. Letters, keys and the members of a set are in no image's order."""
    wanted = f"give one {what}, a string or a number, for each of {count} images"
    if isinstance(values, str | bytes | Mapping | Set) or not np.iterable(values):
        raise ValueError(f"{wanted}, in a list and not as {type(values).__name__}")
    if len(shape := getattr(values, "shape", ())) > 1:
        raise ValueError(f"{wanted}, not a table of shape {shape}")
    if len(listed := list(values)) != count:
        raise ValueError(f"{wanted}, not {len(listed)}")
    return listed

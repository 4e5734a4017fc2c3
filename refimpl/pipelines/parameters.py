"""The parameters of a method: checked when they are given, and written to and read from JSON.

A field's annotation says what it may hold. A stored method is rebuilt through the same
constructors, so a file passes the same checks as a program does.
"""

from dataclasses import dataclass, fields
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, NamedTuple, Union, get_args, get_origin

import numpy as np


class Within(NamedTuple):
    """The least and the greatest value of a number."""

    least: float
    greatest: float


Count = Annotated[int, Within(1, 10**9)]
Few = Annotated[int, Within(1, 10_000)]
Pixels = Annotated[int, Within(1, 10**9)]
Share = Annotated[float, Within(0, 1)]
Amount = Annotated[float, Within(0, 10**9)]
Positive = Annotated[float, Within(1e-30, 10**12)]


@dataclass(frozen=True)
class Parameters:
    """A frozen dataclass whose fields become plain Python values, or are refused by name."""

    storable: ClassVar[dict[str, type["Parameters"]]] = {}
    """The package's own subclasses. A file can name no others, so it runs no foreign code."""

    def __init_subclass__(cls) -> None:
        if cls.__module__.startswith(f"{__package__}."):
            Parameters.storable[cls.__name__] = cls

    def __post_init__(self) -> None:
        if not is_storable(self):
            return  # The fields of a user's own class are the user's to judge.
        for field in fields(self):
            name = f"{type(self).__name__}.{field.name}"
            value = _checked(getattr(self, field.name), field.type, name)
            object.__setattr__(self, field.name, value)


def is_storable(value: Any) -> bool:
    """Whether `value` is of one of the package's own classes."""
    return type(value) in Parameters.storable.values()


def to_json(value: Any) -> Any:
    """Parameters as nested objects, each with its ``type`` and every one of its fields."""
    if isinstance(value, tuple):
        return [to_json(item) for item in value]
    if isinstance(value, str | int | float | None):
        return value
    kind = type(value).__name__
    if not is_storable(value):
        raise ValueError(f"only refimpl's own extractors and coders can be stored, not {kind}")
    return {"type": kind} | {f.name: to_json(getattr(value, f.name)) for f in fields(value)}


def from_json(value: Any) -> Any:
    """The inverse of `to_json`. No field falls back on a default, and none is passed over."""
    if isinstance(value, list):
        return tuple(from_json(item) for item in value)
    if not isinstance(value, dict):
        return value
    kind = Parameters.storable[value["type"]]
    names = {field.name for field in fields(kind)}
    if missing_or_unknown := value.keys() ^ {"type", *names}:
        raise KeyError(f"{value['type']}.{min(missing_or_unknown)}")
    return kind(**{name: from_json(value[name]) for name in names})


def _checked(value: Any, annotation: Any, name: str) -> Any:
    """`value` as the plain Python value that `annotation` describes.

    An annotation is ``X | None``, ``tuple[X, ...]``, a number `Within` limits, or a class.
    """
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    form, parts = get_origin(annotation), get_args(annotation)
    if form in (Union, UnionType) and parts[1] is NoneType:
        return None if value is None else _checked(value, parts[0], name)
    if form is Annotated:
        return _number(value, parts[0], parts[1], name)
    if form is tuple:
        if not isinstance(value, tuple | list | range) or not value:
            raise ValueError(f"{name} must be a tuple of one or more values, not {value!r}")
        return tuple(_checked(item, parts[0], name) for item in value)
    if annotation is bool and value in (0, 1):
        return bool(value)
    if not isinstance(value, annotation):
        raise ValueError(f"{name} must be of type {annotation.__name__}, not {value!r}")
    return value


def _number(value: Any, kind: type, limits: Within, name: str) -> Any:
    in_range = isinstance(value, int | float) and limits.least <= value <= limits.greatest
    if not in_range or (kind is int and value != int(value)):
        what = "a whole number" if kind is int else "a number"
        raise ValueError(
            f"{name} must be {what} from {limits.least:g} to {limits.greatest:g}, not {value!r}"
        )
    return kind(value)

"""Values as JSON, for the protocol and the golden vectors (docs/porting.md)."""

import json
import math
from typing import Any

import numpy as np

from ..image import Array
from ..torque.patches import Patches

DTYPES = ["bool", "float32", "float64", *(f"{u}int{n}" for u in ("", "u") for n in (8, 16, 32, 64))]


def dumps(value: Any) -> str:
    """One line of JSON, with arrays as ``{dtype, shape, data}`` and patches as six of them."""
    return json.dumps(value, default=_encode, allow_nan=False, separators=(",", ":"))


def loads(text: str | bytes) -> Any:
    """The inverse of `dumps`; raises `ValueError`, saying why, for whatever breaks the format."""
    try:
        return json.loads(text, object_hook=_decode, parse_constant=_refuse)
    except (RecursionError, OverflowError, TypeError) as error:
        raise ValueError(error) from None


def _encode(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return {"dtype": value.dtype.name, "shape": value.shape, "data": value.ravel().tolist()}
    return value.columns() if isinstance(value, Patches) else value.item()


def _decode(fields: dict[str, Any]) -> Any:
    if "data" in fields:
        return _array(fields.get("dtype"), fields.get("shape"), fields["data"])
    if isinstance(fields.get("patches"), dict):
        fields["patches"] = Patches(**fields["patches"])
    return fields


def _array(dtype: Any, shape: Any, data: Any) -> Array:
    if dtype not in DTYPES:
        raise ValueError(f"an array's dtype is {dtype!r}, not one of {', '.join(DTYPES)}")
    values = np.array(data)
    if values.ndim != 1 or values.dtype.kind not in "bif" or not np.isfinite(values).all():
        raise ValueError("an array's data must be a flat list of finite numbers, with no null")
    if not isinstance(shape, list) or math.prod(shape) != len(values):
        raise ValueError(f"an array of shape {shape} has {len(values)} values")
    with np.errstate(all="ignore"):
        typed = values.astype(dtype)
    # A cast must not round or wrap a wrong value into a right one.
    if typed.dtype.kind != "f" and not np.array_equal(typed, values):
        raise ValueError(f"an array of {dtype} holds {values[typed != values][0]}")
    return typed.reshape(shape)


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")

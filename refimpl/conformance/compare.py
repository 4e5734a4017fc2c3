"""Finding the first element at which a port's results differ from those expected."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..image import Array
from . import Values, differences


class Mismatch(AssertionError):
    """A result that the specification does not allow.

    Attributes
    ----------
    expected, actual : the results that were compared, if there were any
    """

    expected: Values | None = None
    actual: Values | None = None


@contextmanager
def comparing(expected: Values, actual: Values) -> Iterator[None]:
    """Let any `Mismatch` carry the two results, for the saved failure and its picture."""
    try:
        yield
    except Mismatch as mismatch:
        mismatch.expected, mismatch.actual = expected, actual
        raise


def array_named(name: str, results: Values) -> Array:
    """One of a port's results, which must be there and finite."""
    got = results.get(name)
    if not isinstance(got, np.ndarray) or got.dtype.kind not in "biuf":
        raise Mismatch(f"the result has no array of numbers named {name!r}")
    if not np.isfinite(got).all():
        raise Mismatch(f"{name}{np.argwhere(~np.isfinite(got))[0].tolist()} is not finite")
    return got


def check_shapes(expected: Values, actual: Values, *, as_set: bool) -> None:
    """Require every result to be there, with the right shape. A set may have any one length."""
    for name, wanted in expected.items():
        got = array_named(name, actual)
        shape = (actual[next(iter(expected))].size,) if as_set else wanted.shape
        if got.shape != shape:
            raise Mismatch(f"{name}: expected shape {shape}, got {got.shape}")


def assert_close(name: str, expected: Any, actual: Any, tolerance: Any = 0) -> None:
    """Raise `Mismatch` at the first element, in row-major order, that is out of tolerance."""
    expected, actual = np.asarray(expected), np.asarray(actual)
    if expected.shape != actual.shape:
        raise Mismatch(f"{name}: expected shape {expected.shape}, got {actual.shape}")
    allowed = np.broadcast_to(tolerance, expected.shape)
    wrong = ~(abs(expected.astype(float) - actual) <= allowed)
    if wrong.any():
        at = tuple(np.argwhere(wrong)[0].tolist())
        within = f" ± {allowed[at]:.3g}" if allowed[at] else ""
        first = (
            f"{name}{list(at) or ''}: expected {expected[at]}{within}, got {actual[at]} "
            f"({wrong.sum()} of {wrong.size} differ)"
        )
        raise Mismatch("\n".join([first, *differences.between_arrays(expected, actual, wrong)]))


def rows_by_key(columns: Values) -> dict[tuple[Any, ...], float]:
    """Parallel arrays as a set of rows: each one's ``torque``, if any, by its other fields."""
    keys = [np.asarray(column).tolist() for name, column in columns.items() if name != "torque"]
    torque: Array = columns.get("torque", np.zeros(len(keys[0])))
    found: dict[tuple[Any, ...], float] = {}
    for key, value in zip(zip(*keys, strict=True), torque.tolist(), strict=True):
        if key in found:
            raise Mismatch(f"{_label(columns, key)} is reported twice")
        found[key] = value
    return found


def assert_same_set(expected: Values, actual: Values, tolerance: float = 0) -> None:
    """Compare detections whatever their order, and then their torques."""
    wanted, got = rows_by_key(expected), rows_by_key({name: actual[name] for name in expected})
    if odd := wanted.keys() ^ got.keys():
        fault = "is missing" if min(odd) in wanted else "should not be there"
        lines = [
            f"{_label(expected, min(odd))} {fault} (expected {len(wanted)}, got {len(got)}, "
            f"{len(wanted.keys() & got.keys())} in common)",
            *differences.between_sets("missing", list(expected), list(odd & wanted.keys())),
            *differences.between_sets("extra", list(expected), list(odd & got.keys())),
        ]
        raise Mismatch("\n".join(lines))
    for key in sorted(key for key in wanted if not abs(wanted[key] - got[key]) <= tolerance):
        assert_close(f"torque at {_label(expected, key)}", wanted[key], got[key], tolerance)


def _label(columns: Values, key: tuple[Any, ...]) -> str:
    return ", ".join(f"{name}={value}" for name, value in zip(columns, key, strict=False))

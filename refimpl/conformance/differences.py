"""Saying where two results differ, and in what way, so that a porter knows where to look."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..image import Array

AXES = {1: ["indices"], 2: ["rows", "columns"], 3: ["planes", "rows", "columns"]}
TILES = (1024, 512, 256, 128, 64, 32, 16)


def between_arrays(expected: Array, actual: Array, wrong: Array) -> list[str]:
    """Lines on where the `wrong` elements lie, and on how their values relate to the right ones."""
    if wrong.sum() < 2:
        return []
    clues = {
        "where": list(_places(wrong)),
        "how": list(_relations(expected.astype(float), actual.astype(float), wrong))[:1],
    }
    return [f"{heading}: {'; '.join(found)}" for heading, found in clues.items() if found]


def between_sets(heading: str, names: Sequence[str], keys: Sequence[tuple[Any, ...]]) -> list[str]:
    """A line on the values that each field takes in some missing or extra detections."""
    if len(keys) < 2:
        return []
    fields = zip(names, np.array(keys, int).T, strict=False)
    return [f"{len(keys)} {heading}: " + "; ".join(_field(*field) for field in fields)]


def _field(name: str, values: Array) -> str:
    seam = _seam(values) if name in ("row", "col") else ""
    return f"{name} {_listed(values)}" + (f", {seam}" if seam else "")


def _places(wrong: Array) -> Iterator[str]:
    indices = np.nonzero(wrong)
    for name, index, size in zip(AXES.get(wrong.ndim, ()), indices, wrong.shape, strict=False):
        if len(np.unique(index)) < size:
            seam = _seam(index)
            yield f"{name} {_listed(index)} of {size}" + (f", {seam}" if seam else "")
    if wrong.ndim > 1:
        (row, col), (rows, cols) = indices[-2:], wrong.shape[-2:]
        depths = np.min([row, col, rows - 1 - row, cols - 1 - col], axis=0)
        depth = depths.max() + 1
        if 4 * depth <= min(rows, cols) and np.median(depths) <= depth / 2:
            yield f"all within {depth} of the border"


def _listed(values: Array) -> str:
    distinct = np.unique(values).tolist()
    if len(distinct) > 4:
        return f"{distinct[0]} to {distinct[-1]}"
    return ", ".join(map(str, distinct))


def _seam(index: Array) -> str:
    for tile in TILES if len(index) >= 8 else ():
        seam = tile * np.maximum(1, np.rint((index + 0.5) / tile))
        if abs(index + 0.5 - seam).max() <= min(tile / 16, 8):
            return f"all beside multiples of {tile}, as at a seam between tiles"
    return ""


def _relations(expected: Array, actual: Array, wrong: Array) -> Iterator[str]:
    def same(a: Any, b: Any) -> bool:
        return bool(np.allclose(a, b, rtol=1e-5, atol=1e-12))

    right, got = expected[wrong], actual[wrong]
    if len(right) < 4:  # So few fit some relation by chance.
        return
    if not got.any():
        yield "the wrong values are all zero"
    if same(got, -right):
        yield "the wrong values have the opposite sign"
    if np.allclose(got, right, rtol=1e-4, atol=1e-6 * abs(expected).max()):
        yield "the errors are tiny, as from single precision"
    if right.all() and same(got / right, got[0] / right[0]):
        yield f"the wrong values are {got[0] / right[0]:.6g} times the right ones"
    if same(got - right, got[0] - right[0]):
        yield f"the wrong values are the right ones plus {got[0] - right[0]:.6g}"
    for bits in (32, 16, 8):
        if not ((got - right) % 2**bits).any():
            yield f"the errors are multiples of 2^{bits}, as from an overflow"
    if expected.ndim == 2 and same(actual.ravel(), expected.T.ravel()):
        yield "the values are in column-major order"
    for axis, name in enumerate(AXES.get(expected.ndim, ())):
        ours, theirs = np.moveaxis(expected, axis, 0), np.moveaxis(actual, axis, 0)
        if len(ours) > 3 and (same(ours[1:], theirs[:-1]) or same(ours[:-1], theirs[1:])):
            yield f"the {name} are off by one"

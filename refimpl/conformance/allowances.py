"""How far each operation's results may be from the reference's (docs/spec/tolerances.md).

A *tolerance* bounds rounding, in terms of the profile's unit roundoff ``u``. Where there is a
choice, a *settling* function returns the right answer that is most like the port's.
"""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from ..coding.kmeans import update_centres
from ..coding.llc import llc_weights
from ..image import Array
from ..image.edges import edges, squared_magnitude
from ..torque.alignment import SHIFTS, headings
from ..torque.descriptor import describe
from ..torque.forces import UNIT, forces
from ..torque.maps import torque_sums
from ..torque.patches import ASPECTS, area, fitting_scales, normalise, windows
from . import Values
from .compare import members

ROUNDOFF = {"exact": 2.0**-53, "float": 2.0**-24}
SINGLE = ROUNDOFF["float"]
TORQUE = 2.0**-9  # What the float profile allows in any torque.

Tolerance = Callable[[Values, Array, float], Any]  # Of the arguments, the expected array, and u.
Settle = Callable[[Values, Values, Values, float], Values]  # Of arguments, expected, actual, u.


def exact(given: Values, expected: Array, u: float) -> Any:
    return 0


def quotient(given: Values, expected: Array, u: float) -> Any:
    """TOL-2."""
    return 4 * u * abs(expected)


def force(given: Values, expected: Array, u: float) -> Any:
    """TOL-3."""
    return 0.5 + 4 * UNIT * u if u == SINGLE else 0


def sums(given: Values, expected: Array, u: float) -> Any:
    """TOL-4."""
    pixels = area(given["height"], given["width"], given["diagonal"])
    return TORQUE * 2 * UNIT * pixels if u == SINGLE else 0


def torque(given: Values, expected: Array, u: float) -> Any:
    """TOL-2 and TOL-4."""
    return TORQUE if u == SINGLE else 4 * u * abs(expected).max(initial=0)


def means(given: Values, expected: Array, u: float) -> Any:
    """TOL-7."""
    return 2 * (len(given["points"]) + 1) * u * abs(given["points"]).max(initial=0)


def weights(given: Values, expected: Array, u: float) -> Any:
    """TOL-8. The regulariser bounds the condition number by ``1 + 1 / regulariser``."""
    growth = np.sqrt(given["points"].shape[1] + expected.shape[1]) * (1 + 1 / given["regulariser"])
    return 2 * growth * u * abs(expected).sum(axis=1, keepdims=True)


def pooled(given: Values, expected: Array, u: float) -> Any:
    """TOL-9."""
    return 2 * (given["words"].size * len(given["grids"]) + 4) * u * abs(expected)


def model(given: Values, expected: Array, u: float) -> Any:
    """TOL-10."""
    largest = abs(given["vectors"]).max(initial=1) / given["regulariser"]
    return 4 * len(given["order"]) * u * largest


def scores(given: Values, expected: Array, u: float) -> Any:
    """TOL-10."""
    sizes = abs(given["vectors"]) @ abs(given["model"][:, :-1].T) + abs(given["model"][:, -1])
    return 2 * (given["model"].shape[1] + 1) * u * sizes


def distances(given: Values, expected: Array, u: float) -> Any:
    """TOL-11."""
    return 4 * (len(given["query"]) + 1) * u


def flat(double: float, single: float) -> Tolerance:
    """TOL-12: one bound for each profile."""
    return lambda given, expected, u: single if u == SINGLE else double


def unrounded(d_row: Array, d_col: Array, halves: Array, soft: int = 0) -> Array:
    """FORCE-2 before it rounds."""
    length = np.sqrt(np.maximum(squared_magnitude(d_row, d_col) + soft**2, 1))
    return UNIT / 2 * halves * np.array([d_col, -d_row]) / length


def settle_forces(given: Values, expected: Values, actual: Values, u: float) -> Values:
    """TOL-3."""
    return {"force": unrounded(**given)} if u == SINGLE else expected


def settle_map(given: Values, expected: Values, actual: Values, u: float) -> Values:
    """TOL-4."""
    if u != SINGLE:
        return expected
    window = given["height"], given["width"], given["diagonal"]
    return {"torque": _closest(_both(given["image"], _map, *window), actual["torque"])}


def settle_descriptors(given: Values, expected: Values, actual: Values, u: float) -> Values:
    """TOL-4 and TOL-5."""
    if u != SINGLE:
        return expected
    image, patches, got = given["image"], given["patches"], actual["descriptors"]
    choices = _both(image, lambda force: describe(force, patches, align=False))
    if given["align"]:
        heading = headings(forces(*edges(image)), patches)
        for rows, (i, shift) in product(choices, enumerate(heading)):
            rows[i] = _closest(rows[i][SHIFTS if shift < 0 else SHIFTS[[shift]]], got[i])
    return {"descriptors": _closest(choices, got)}


def settle_patches(given: Values, expected: Values, actual: Values, u: float) -> Values:
    """TOL-5: every clear extremum, and as many of the near-tied ones as the port has."""
    if u != SINGLE:
        return expected
    got = members({name: actual[name] for name in expected})
    choices: list[dict[Any, float]] = [{}, {}]
    scales = fitting_scales(given["scales"], *given["image"].shape)
    for diagonal, aspect in product((False, True), ASPECTS if scales else ()):
        ladder = windows(scales, aspect, diagonal).tolist()
        maps = [_both(given["image"], _map, *window, diagonal) for window in ladder]
        for choice, volume in zip(choices, np.stack(maps, axis=1), strict=True):
            lead = _lead(volume, given["threshold"])
            for step, row, col in np.argwhere(lead >= -2 * TORQUE).tolist():
                key = (row, col, *ladder[step], diagonal)
                if key in got or (lead[step, row, col] > 2 * TORQUE and given["limit"] is None):
                    choice[key] = volume[step, row, col]

    def faults(choice: dict[Any, float]) -> int:
        return sum(abs(choice.get(key, 9) - got.get(key, -9)) > TORQUE for key in choice | got)

    rows = [(*key, value) for key, value in min(choices, key=faults).items()]
    return {name: np.array([row[i] for row in rows]) for i, name in enumerate(expected)}


def settle_words(given: Values, expected: Values, actual: Values, u: float) -> Values:
    """TOL-6: at each rank, any centre not yet named that is as near as the right one."""
    middle = given["centres"].mean(axis=0)
    points, centres = given["points"] - middle, given["centres"] - middle
    right, got = expected["words"], actual["words"].astype(int).clip(0, len(centres) - 1)
    sizes = np.vecdot(points, points)[:, None] + np.vecdot(centres, centres).max()
    near, theirs = (((centres[w] - points[:, None]) ** 2).sum(axis=2) for w in (right, got))
    repeated = np.tril(got[:, :, None] == got[:, None], -1).any(axis=2)
    tied = (abs(theirs - near) <= 4 * (points.shape[1] + 2) * u * sizes) & ~repeated
    # After a repeat, the reference's own word at that rank may be the very one repeated.
    spare = [min(set(row) - set(named), default=-1) for row, named in zip(right, got, strict=True)]
    return {"words": np.where(tied, got, np.where(repeated, np.array(spare)[:, None], right))}


def settle_codes(given: Values, expected: Values, actual: Values, u: float) -> Values:
    """TOL-6 and TOL-8: the weights that go with the words that the port chose."""
    words = settle_words(given, expected, actual, u)["words"].astype(int)
    right = llc_weights(given["points"], given["centres"], words, regulariser=given["regulariser"])
    return {"words": words, "weights": right}


def settle_centres(given: Values, expected: Values, actual: Values, u: float) -> Values:
    """TOL-7: an empty word takes any point that is as badly served as the worst."""
    points, centres = given["points"], expected["centres"].copy()
    words = given["words"] if "words" in given else _nearest(points, given["centres"])
    slack = 8 * points.shape[1] * means(given, centres, u) * abs(points).max()
    served = ((points - update_centres(points, words, len(centres))[words]) ** 2).sum(axis=1)
    for empty in np.setdiff1d(np.arange(len(centres)), words):
        centres[empty] = _closest(points[served >= served.max() - slack], actual["centres"][empty])
        served = np.minimum(served, ((points - centres[empty]) ** 2).sum(axis=1))
    return {"centres": centres}


def _nearest(points: Array, centres: Array) -> Array:
    return ((points[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)


def _closest(choices: Any, actual: Array) -> Array:
    return min(choices, key=lambda choice: abs(choice - actual).max(initial=0))


def _map(force: Array, height: int, width: int, diagonal: bool) -> Array:
    return normalise(torque_sums(force, height, width, diagonal=diagonal), height, width, diagonal)


def _both(image: Array, linear: Callable[..., Array], *arguments: Any) -> list[Array]:
    """A linear function of the forces, when they are rounded and when they are not."""
    rest, terms = unrounded(*edges(image)), []
    for place in range(3):  # Unrounded forces are a sum of integer ones, digits in base 128.
        digit = np.rint(rest).astype(int)
        terms.append(linear(digit, *arguments) / 128**place)
        rest = 128 * (rest - digit)
    return [terms[0], np.sum(terms, axis=0)]


def _lead(volume: Array, threshold: float) -> Array:
    """By how much each value beats the threshold and all its ten neighbours."""
    padded, lead = np.pad(volume, 1), abs(volume) - threshold
    for step in [(0, 1, 1), (2, 1, 1), *product([1], range(3), range(3))]:
        if step != (1, 1, 1):
            rival = padded[*(slice(i, i + n) for i, n in zip(step, volume.shape, strict=True))]
            lead = np.minimum(lead, np.sign(volume) * (volume - rival))
    return lead

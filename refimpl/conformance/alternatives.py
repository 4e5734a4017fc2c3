"""Where the specification allows several answers, the one most like a port's.

Each function takes the arguments, the reference's results, the port's, and the profile's unit
roundoff ``u``. The port is then compared with what it returns (docs/spec/tolerances.md).
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ..coding.kmeans import update_centres
from ..coding.llc import llc_weights
from ..coding.nearest import nearest
from ..image import Array
from ..image.edges import edges
from ..torque.alignment import NO_HEADING, headings, shift
from ..torque.descriptor import describe
from ..torque.extrema import as_maps, candidates
from ..torque.forces import edge_force
from ..torque.maps import torque_sums
from ..torque.patches import ASPECTS, area, fitting_scales, normalise, windows
from ..torque.sampling import DIRECTIONS
from . import Values
from .allowances import SINGLE, TORQUE, mean_of_points, near_tie
from .compare import Mismatch, rows_by_key

Alternative = Callable[[Values, Values, Values, float], Values]

DIGITS, BASE = 3, 128  # Unrounded forces are held as this many integer ones, in this base.


def forces(given: Values, expected: Values, actual: Values, u: float) -> Values:
    """TOL-3: in the float profile, the quotient itself."""
    return {"force": _unrounded_forces(**given)} if u == SINGLE else expected


def torque_map(given: Values, expected: Values, actual: Values, u: float) -> Values:
    """TOL-4: in the float profile, the map of rounded forces or of unrounded ones."""
    if u != SINGLE:
        return expected
    window = given["height"], given["width"], given["diagonal"]
    maps = _rounded_and_not(_force_digits(given), partial(_torque, *window))
    return {"torque": _closest(maps, actual["torque"])}


def descriptors(given: Values, expected: Values, actual: Values, u: float) -> Values:
    """TOL-4 and TOL-5: from either kind of force, and at any shift if there is no heading."""
    if u != SINGLE:
        return expected
    digits, patches, got = _force_digits(given), given["patches"], actual["descriptors"]
    choices = _rounded_and_not(digits, lambda force: describe(force, patches, align=False))
    if given["align"]:
        for upright, (i, heading) in product(choices, enumerate(headings(digits[0], patches))):
            shifts = every_shift(upright[i])
            upright[i] = _closest(shifts, got[i]) if heading == NO_HEADING else shifts[heading]
    return {"descriptors": _closest(choices, got)}


def every_shift(descriptor: Array) -> Array:
    """A row for each of the eight ways in which a descriptor can be aligned (MST-5)."""
    shifts = np.tile(descriptor, (DIRECTIONS, 1))
    shift(shifts, np.arange(DIRECTIONS))
    return shifts


class _Candidates(NamedTuple):
    """The patches that a float port may report, with their torques, and those that it must."""

    allowed: dict[Any, float]
    clear: set[Any]


def patches(given: Values, expected: Values, actual: Values, u: float) -> Values:
    """TOL-5: every clear extremum, and as many of the near-tied ones as the port has."""
    if u != SINGLE:
        return expected
    got, limit = rows_by_key({name: actual[name] for name in expected}), given["limit"]

    def answer(found: _Candidates) -> dict[Any, float]:
        keys = got.keys() & found.allowed.keys()
        if limit is None or len(got) < limit:  # The limit has dropped nothing.
            keys |= found.clear
        return {key: found.allowed[key] for key in keys}

    def faults(answer: dict[Any, float]) -> int:
        moved = sum(abs(answer[key] - got[key]) > TORQUE for key in answer.keys() & got.keys())
        return moved + len(answer.keys() ^ got.keys())

    ties = max(Counter(int(area(*key[2:])) for key in got).values(), default=0)
    if limit is not None and len(got) - ties >= limit:
        raise Mismatch(f"{len(got)} patches, for a limit of {limit}, and too few of them tie")
    rows = [
        (*key, torque) for key, torque in min(map(answer, _candidates(given)), key=faults).items()
    ]
    return {name: np.array([row[i] for row in rows]) for i, name in enumerate(expected)}


def words(given: Values, expected: Values, actual: Values, u: float) -> Values:
    """TOL-6: at each rank, any centre not yet named that is as near as the right one."""
    points, centres, right = given["points"], given["centres"], expected["words"]
    got = actual["words"].astype(int).clip(0, len(centres) - 1)
    slack, allowed = near_tie(points, centres, u), right.copy()
    for i in np.flatnonzero((got != right).any(axis=1)):
        ours, theirs = (((centres[w[i]] - points[i]) ** 2).sum(axis=1) for w in (right, got))
        for rank, word in enumerate(got[i]):
            if word in got[i, :rank]:  # The reference's own word here may be the one repeated.
                allowed[i, rank] = min(set(right[i]) - set(got[i]))
            elif abs(theirs[rank] - ours[rank]) <= slack[i, 0]:
                allowed[i, rank] = word
    return {"words": allowed}


def codes(given: Values, expected: Values, actual: Values, u: float) -> Values:
    """TOL-6 and TOL-8: the weights that go with the words that the port chose."""
    chosen = words(given, expected, actual, u)["words"]
    points, centres, regulariser = given["points"], given["centres"], given["regulariser"]
    return {
        "words": chosen,
        "weights": llc_weights(points, centres, chosen, regulariser=regulariser),
    }


def centres(given: Values, expected: Values, actual: Values, u: float) -> Values:
    """TOL-7: an empty word takes any point that is as badly served as the worst."""
    points, allowed = given["points"], expected["centres"].copy()
    own = given["words"] if "words" in given else nearest(points, given["centres"])[:, 0]
    slack = 8 * points.shape[1] * mean_of_points(given, allowed, u) * abs(points).max()
    errors = ((points - update_centres(points, own, len(allowed))[own]) ** 2).sum(axis=1)
    for empty in np.setdiff1d(np.arange(len(allowed)), own):
        worst = points[errors >= errors.max() - slack]
        allowed[empty] = worst[abs(worst - actual["centres"][empty]).max(axis=1).argmin()]
        errors = np.minimum(errors, ((points - allowed[empty]) ** 2).sum(axis=1))
    return {"centres": allowed}


def _candidates(given: Values) -> list[_Candidates]:
    """With rounded forces, and with unrounded ones."""
    both = [_Candidates({}, set()), _Candidates({}, set())]
    digits, scales = _force_digits(given), fitting_scales(given["scales"], *given["image"].shape)
    for diagonal, aspect in product((False, True), ASPECTS if scales else ()):
        ladder = windows(scales, aspect, diagonal).tolist()
        maps = [_rounded_and_not(digits, partial(_torque, h, w, diagonal)) for h, w in ladder]
        for found, torque in zip(both, np.stack(maps, axis=1), strict=True):
            for step, row, col in _unbeaten(torque, given, 2 * TORQUE):
                found.allowed[row, col, *ladder[step], diagonal] = torque[step, row, col]
            for step, row, col in _unbeaten(torque, given, -2 * TORQUE):
                found.clear.add((row, col, *ladder[step], diagonal))
    return both


def _unbeaten(torque: Array, given: Values, boost: float) -> Iterator[list[int]]:
    """The places that would be candidates (MTP-4) if their value alone were stronger by `boost`."""
    apart = np.array([len(torque) if given["all_sizes"] else 2, 2, 2])
    for first in np.ndindex(*apart):  # A lattice at a time, in which no place neighbours another.
        lattice = tuple(slice(start, None, step) for start, step in zip(first, apart, strict=True))
        boosted = torque.copy()
        boosted[lattice] += boost * np.sign(torque[lattice])
        places = np.transpose(candidates(as_maps(boosted), given["threshold"], given["all_sizes"]))
        yield from places[(places % apart == first).all(axis=1)].tolist()


def _unrounded_forces(d_row: Array, d_col: Array, halves: Array, soft: int = 0) -> Array:
    force, on = np.zeros((2, *halves.shape)), halves > 0
    force[:, on] = edge_force(d_row[on], d_col[on], halves[on], soft)
    return force


def _force_digits(given: Values) -> list[Array]:
    """Unrounded forces as the digits of a sum; the first is the rounded force."""
    rest, digits = _unrounded_forces(*edges(given["image"], c=given["c"], thin=given["thin"])), []
    for _ in range(DIGITS):
        digits.append(np.rint(rest).astype(int))
        rest = BASE * (rest - digits[-1])
    return digits


def _rounded_and_not(digits: list[Array], linear: Callable[[Array], Array]) -> list[Array]:
    """A linear function of the forces, which takes only integers, for both kinds of force."""
    terms = [linear(digit) / BASE**place for place, digit in enumerate(digits)]
    return [terms[0], np.sum(terms, axis=0)]


def _torque(height: int, width: int, diagonal: bool, force: Array) -> Array:
    sums = torque_sums(force, height, width, diagonal=diagonal)
    return normalise(sums, height, width, diagonal)


def _closest(choices: Iterable[Array], actual: Array) -> Array:
    return min(choices, key=lambda choice: abs(choice - actual).max(initial=0))

"""Steps 2 and 3 of Algorithm 1: extrema over space and scale, past a threshold."""

import numpy as np

from ..image import Array
from .maps import BAND
from .plateaus import plateau_centres

THRESHOLD = 0.3


def extrema(torque: Array, *, threshold: float = THRESHOLD) -> tuple[Array, Array, Array]:
    """Where torque is an extremum among its neighbours (clauses MTP-3 to MTP-5).

    Parameters
    ----------
    torque : (windows, rows, cols) maps of one patch shape, smallest window first

    Returns
    -------
    step, row, col : (n,) indices into `torque`
    """
    if torque.ndim != 3 or not torque.size:
        raise ValueError(f"torque must be (windows, rows, cols) maps, not {torque.shape}")
    ladder = Ladder()
    for each in torque:
        ladder.climb(Peaks(each, 1, threshold))
    step, index, _ = ladder.extrema()
    return step, *np.divmod(index, torque.shape[2] + 1)


class Peaks:
    """One map, as sums and their divisor, and its extrema over space that reach the threshold."""

    def __init__(self, sums: Array, divisor: int, threshold: float) -> None:
        if not threshold > 0:
            raise ValueError(f"threshold must be above 0, not {threshold}")
        # No extremum loses to a zero, so zeros stand in for the neighbours that are not there.
        self.rows, self.pitch = sums.shape[0], sums.shape[1] + 1
        framed = np.zeros((self.rows + 3, self.pitch), sums.dtype)
        framed[1:-2, 1:] = sums
        self._flat, self._divisor = framed.ravel()[self.pitch + 1 :], divisor
        self.index = _spatial_extrema(framed, _least_sum(threshold, divisor, sums.dtype))
        """Increasing values of ``row · pitch + col``."""
        self.sums = self._flat.take(self.index)
        self._torque = self.sums / divisor

    def unbeaten_by(self, other: "Peaks") -> Array:
        """Which of them are not passed by the same pixel of another map."""
        return (self._torque - other._flat.take(self.index) / other._divisor) * self._torque >= 0

    def pick(self, mask: Array) -> tuple[Array, Array]:
        """The `index` and `sums` of some of them."""
        [kept] = mask.nonzero()
        return self.index[kept], self.sums[kept]


class Ladder:
    """The extrema of one patch shape, from its maps in order, holding only the latest."""

    def __init__(self) -> None:
        self._top: Peaks | None = None
        self._alive = np.zeros(0, bool)  # Which of the top step's peaks are unbeaten from below.
        self._settled: list[tuple[Array, Array]] = []  # Indices and sums of each step under it.

    def climb(self, peaks: Peaks) -> None:
        """Take the next larger window, which settles the extrema of the one before."""
        if self._top:
            self._settled.append(self._top.pick(self._alive & self._top.unbeaten_by(peaks)))
        self._alive = peaks.unbeaten_by(self._top or peaks)  # The first has only itself to pass.
        self._top = peaks

    def extrema(self) -> tuple[Array, Array, Array]:
        """The step, `Peaks.index` and sum of each, in increasing order of the first two."""
        assert self._top, "a ladder has at least one step"
        found = [*self._settled, self._top.pick(self._alive)]
        index, sums = map(np.concatenate, zip(*found, strict=True))
        step = np.repeat(np.arange(len(found)), [len(each) for each, _ in found])
        rows, pitch = self._top.rows + 1, self._top.pitch  # Spares keep plateaus apart.
        central = plateau_centres(step * (rows * pitch) + index, sums, pitch)
        return step[central], index[central], sums[central]


def _least_sum(threshold: float, divisor: int, dtype: np.dtype) -> float:
    """The least sum whose torque reaches the threshold; integers compare faster with an integer."""
    if dtype.kind != "i":
        return threshold * divisor
    below = int(min(float(threshold) * divisor, 2**63))
    return below + (below / divisor < float(threshold))


def _spatial_extrema(framed: Array, least: float) -> Array:
    """Flat indices of the values, `least` or more in size, that no neighbour beats."""
    flat, pitch = framed.ravel(), framed.shape[1]
    found = np.empty(len(flat) - 2 * (pitch + 1), bool)
    for start in range(0, len(found), 2 * BAND):
        band = flat[start : start + 2 * BAND + 2 * (pitch + 1)]
        centre = band[pitch + 1 : -pitch - 1]
        bright = centre == _among_nine(np.maximum, band, pitch)
        bright &= centre >= least
        dark = centre == _among_nine(np.minimum, band, pitch)
        dark &= centre <= -least
        np.logical_or(bright, dark, out=found[start : start + 2 * BAND])
    return found.nonzero()[0]


def _among_nine(pick: np.ufunc, flat: Array, pitch: int) -> Array:
    """The greatest or least of each 3 × 3 neighbourhood that is whole."""
    across = pick(flat[:-2], flat[2:])
    pick(across, flat[1:-1], out=across)
    around = pick(across[: -2 * pitch], across[2 * pitch :])
    return pick(around, across[pitch:-pitch], out=around)

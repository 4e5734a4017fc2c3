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
    ladder = Ladder(*torque.shape[1:])
    for each in torque:
        ladder.climb(Peaks(each, 1, threshold))
    step, index, _ = ladder.extrema()
    return step, *np.divmod(index, ladder.pitch)


class Peaks:
    """One map, as sums and their divisor, and its extrema over space that reach the threshold."""

    def __init__(self, sums: Array, divisor: int, threshold: float) -> None:
        if not threshold > 0:
            raise ValueError(f"threshold must be above 0, not {threshold}")
        least = threshold * divisor
        if sums.dtype.kind == "i":  # Integers compare faster: find the first that reaches it.
            least = int(min(float(threshold) * divisor, 2**63))
            least += least / divisor < float(threshold)
        # No extremum loses to a zero, so zeros stand in for the neighbours that are not there.
        framed = np.zeros((sums.shape[0] + 3, sums.shape[1] + 1), sums.dtype)
        framed[1:-2, 1:] = sums
        self._flat, self._divisor = framed.ravel()[framed.shape[1] + 1 :], divisor
        self.index = _spatial_extrema(framed, least)
        """Increasing values of ``row · (cols + 1) + col``."""
        self.sums = self._flat.take(self.index)
        self._torque = self.sums / divisor

    def unbeaten_by(self, other: "Peaks") -> Array:
        """Which of them are not passed by the same pixel of another map."""
        return (self._torque - other._flat.take(self.index) / other._divisor) * self._torque >= 0


class Ladder:
    """The extrema of one patch shape, from its maps in order, holding only the latest."""

    def __init__(self, rows: int, cols: int) -> None:
        self.pitch = cols + 1
        self._stride = (rows + 1) * self.pitch  # A spare row and column keep plateaus apart.
        self._top: Peaks | None = None
        self._found: list[tuple[Array, Array]] = []  # Each step's indices and sums.
        self._alive = np.zeros(0, bool)  # Which of the top step's are unbeaten from below.

    def climb(self, peaks: Peaks) -> None:
        """Take the next larger window, which settles the extrema of the one before."""
        if self._top:
            self._found[-1] = _pick(self._found[-1], self._alive & self._top.unbeaten_by(peaks))
        self._alive = peaks.unbeaten_by(self._top or peaks)  # The first has only itself to pass.
        self._found.append((peaks.index, peaks.sums))
        self._top = peaks

    def extrema(self) -> tuple[Array, Array, Array]:
        """The step, `Peaks.index` and sum of each, in increasing order of the first two."""
        found = [*self._found[:-1], _pick(self._found[-1], self._alive)]
        index, sums = map(np.concatenate, zip(*found, strict=True))
        step = np.repeat(np.arange(len(found)), [len(each) for each, _ in found])
        central = plateau_centres(step * self._stride + index, sums, self.pitch)
        return step[central], index[central], sums[central]


def _pick(found: tuple[Array, Array], mask: Array) -> tuple[Array, Array]:
    [kept] = mask.nonzero()
    return found[0][kept], found[1][kept]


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

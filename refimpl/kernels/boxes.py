"""Totals of a few integer planes over windows, in constant time each, from integral images.

A `formula` takes ``(centre, *totals)``, in integers that wrap round. It must be linear in the
totals, with weights that are affine in the centre. Its result is exact if it is a first moment: a
sum over the window's pixels of terms no greater than `at_most` times their ``|Δrow| + |Δcol|`` from
the centre. Outside the image, every plane is zero.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import compress
from typing import Any

import numpy as np

from . import Array
from .integrals import Layout, exact_bits, exact_dtype
from .maps import Map, Maps
from .sweeps import DiagonalSweep, Sweep, UprightSweep
from .windows import Pair, Window, leverage, overhang, reach

Formula = Callable[..., Any]


def box_totals_at(
    planes: Sequence[Array], window: Window, centre: Pair, formula: Formula, *, at_most: int
) -> Any:
    """A formula of the planes' totals over ``(n,)`` windows with these centres."""
    shape, dtype = planes[0].shape, exact_dtype(at_most * leverage(window))
    layout = Layout(shape, overhang(shape, window, centre), window.diagonal)
    tables = layout.tables(planes, dtype, interleaved=True)
    cells = centre[0] * layout.pitch + centre[1]
    a, b, c, d = (tables.take(cells + corner, axis=0) for corner in layout.corners(window))
    totals = (a - b - c + d).T[: len(planes)]
    return formula((centre[0].astype(dtype), centre[1].astype(dtype)), *totals)


def results_dtype(height: int, width: int, *, at_most: int) -> str:
    """Integers that hold a formula's result for any window with no longer sides."""
    return exact_dtype(at_most * leverage(Window(height, width, diagonal=False)))


class BoxMaps:
    """A formula of the planes' totals over a window, centred at every pixel.

    `windows` lists each time that one will be asked for; all are upright or all diagonal. The maps
    go on for `border` pixels round the image.
    """

    def __init__(
        self,
        planes: Sequence[Array],
        windows: Iterable[Window],
        formula: Formula,
        *,
        at_most: int,
        border: int = 0,
    ) -> None:
        self._uses = Counter(windows)
        self._kept: dict[Window, Map] = {}
        self._sweeps = _sweeps_for(planes, formula, at_most, list(self._uses), border)

    def map_of(self, window: Window) -> Map:
        """One window's map, which is worked out once however many times it is listed."""
        if window not in self._kept:
            sweep, alike = self._sweeps[window]
            self._kept.update(zip(alike, sweep.maps(alike), strict=True))
        self._uses[window] -= 1
        return self._kept[window] if self._uses[window] > 0 else self._kept.pop(window)

    def stack(self, windows: Iterable[Window]) -> Maps:
        """The maps of several windows, in order."""
        return Maps(map(self.map_of, windows))


def affine_parts(planes: Sequence[Array], formula: Formula, dtype: str) -> list[Array]:
    """Three planes whose totals give the formula, as ``fixed + row · per_row + col · per_col``.

    It is linear in the totals, so a total of 1 for one plane gives that plane's weight. And it is
    affine in the centre, so the weights at three centres give those at every other.
    """
    one_total = np.eye(len(planes), dtype=dtype)
    fixed, one_down, one_right = (formula(at, *one_total) for at in [(0, 0), (1, 0), (0, 1)])
    return [
        reduce(np.add, (weights[k] * planes[k] for k in np.flatnonzero(weights).tolist()))
        for weights in (fixed, one_down - fixed, one_right - fixed)
    ]


def _sweeps_for(
    planes: Sequence[Array], formula: Formula, at_most: int, windows: list[Window], border: int
) -> dict[Window, tuple[Sweep, list[Window]]]:
    """For each window, the sweep that makes its map, and all the windows that it makes at once.

    Each gets the narrowest exact integers. Those that need 64 bits need far wider margins too, and
    so have a layout of their own.
    """
    heights, widths, _ = np.transpose(windows)
    every = Window(heights, widths, windows[0].diagonal)
    bits, reaches = exact_bits(at_most * leverage(every)), np.array(reach(every))
    kind = DiagonalSweep if every.diagonal else UprightSweep
    found: dict[Window, tuple[Sweep, list[Window]]] = {}
    for dtype, tier in ("int32", bits < 64), ("int64", bits == 64):
        if not tier.any():
            continue
        margin = tuple(reaches[:, tier].max(axis=1))
        layout = Layout(planes[0].shape, margin, every.diagonal, border)
        tables = layout.tables(affine_parts(planes, formula, dtype), dtype, interleaved=False)
        # Totals are exact modulo any width. The widest goes last, as it may overwrite `tables`.
        for width in sorted(set(bits[tier].tolist())):
            sweep = kind(layout, tables.astype(f"int{width}", copy=False))
            together: dict[Window | int, list[Window]] = defaultdict(list)
            for window in compress(windows, bits == width):
                alike = together[window if window.diagonal else window.height]
                alike.append(window)
                found[window] = sweep, alike
    return found

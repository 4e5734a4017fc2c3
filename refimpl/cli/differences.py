"""A picture of a port's failure: the expected result, the actual one, and their difference."""

from typing import Any

import numpy as np
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure

from ..conformance import Values
from ..conformance.compare import Mismatch
from ..image import Array
from .output import plain


def differences(id: str, mismatch: Mismatch) -> Figure:
    """Detections are drawn as points, and any other result as a map."""
    expected, actual = mismatch.expected, mismatch.actual
    assert expected is not None and actual is not None
    figure = Figure((13, 4.6), layout="constrained")
    figure.suptitle(plain(f"{id}: {str(mismatch).splitlines()[0]}"), parse_math=False, wrap=True)
    if "row" in expected and "descriptors" not in expected:
        panels = figure.subplots(1, 3, sharex=True, sharey=True)
        _points(panels, *(_detections(expected, each) for each in (expected, actual)))
    else:
        name = max(expected, key=lambda name: str(mismatch).count(f"{name}["))
        _maps(figure.subplots(1, 3), name, _as_map(expected[name]), _as_map(actual[name]))
    return figure


def _detections(names: Values, results: Values) -> set[tuple[Any, ...]]:
    """Each one's column and row, and then whatever else tells it from another."""
    fields = ["col", "row", *(name for name in names if name not in ("col", "row", "torque"))]
    return set(zip(*(results[name].ravel().tolist() for name in fields), strict=False))


def _points(panels: Any, expected: set[Any], actual: set[Any]) -> None:
    layers = [
        (panels[0], expected, "black", "expected"),
        (panels[1], actual, "black", "actual"),
        (panels[2], expected - actual, "tab:blue", "missing"),
        (panels[2], actual - expected, "tab:red", "extra"),
    ]
    for panel, found, colour, label in layers:
        col, row = np.reshape([each[:2] for each in found], (-1, 2)).T
        panel.scatter(col, row, 9, colour, label=f"{label} ({len(found)})")
        panel.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    panels[0].invert_yaxis()


def _as_map(values: Array) -> Array:
    """A vector is one row, and the planes of a stack go one above another."""
    if not (values.ndim and values.size):
        return np.zeros((1, 1))
    return values.reshape(-1, values.shape[-1]).astype(float)


def _maps(panels: Any, name: str, expected: Array, actual: Array) -> None:
    shown = {f"expected {name}": expected, f"actual {name}": actual}
    if expected.shape == actual.shape:
        shown["actual − expected"] = actual - expected
    else:
        panels[2].set_axis_off()
    for panel, (title, values) in zip(panels, shown.items(), strict=False):
        scale = CenteredNorm(halfrange=abs(values).max() or 1)
        # Smoothing keeps a seam one pixel wide in sight when a large map is drawn small.
        drawn = panel.imshow(values, "RdBu_r", scale, aspect="auto", interpolation="antialiased")
        panel.set_title(title)
        panel.figure.colorbar(drawn, ax=panel)

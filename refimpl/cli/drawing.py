"""Drawing edges, torque and patches on Matplotlib's axes."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure
from matplotlib.patches import Polygon

from ..image import Array
from ..torque.patches import Patches, area

BRIGHT, DARK = "#e4572e", "#1f8fff"


def panels(*titles: str) -> tuple[Figure, Any]:
    """A figure with a row of axes, one for each title."""
    figure = Figure((2.9 * len(titles), 2.6), layout="constrained")
    axes = figure.subplots(1, len(titles))
    for panel, title in zip(axes, titles, strict=True):
        panel.set(title=title, xticks=[], yticks=[])
    return figure, axes


def edge_colours(force: Array) -> Array:
    """A ``(rows, cols, 3)`` picture of the edges, with a hue for each direction, on black."""
    turns = np.arctan2(-force[0], force[1], dtype=float) / (2 * np.pi) % 1
    return colormaps["hsv"](turns)[..., :3] * np.any(force, axis=0)[..., None]


def signed(axes: Any, values: Array) -> Any:
    """Draw a map in red where it is positive, and in blue where it is negative."""
    return axes.imshow(values, "RdBu_r", norm=centred(values))


def centred(values: Array) -> CenteredNorm:
    """A scale of colours with zero in its middle."""
    return CenteredNorm(halfrange=abs(values).max() or 1)


def outline(axes: Any, patches: Patches) -> None:
    """Draw the window of each patch, in blue if it is dark and otherwise in red."""
    axes.set_autoscale_on(False)
    for row, col, height, width, diagonal, torque in zip(*patches.columns().values(), strict=True):
        u, v = np.array([1, 1, -1, -1]) * height / 2, np.array([1, -1, -1, 1]) * width / 2
        down, right = ((u + v) / 2, (u - v) / 2) if diagonal else (u, v)
        corners = np.column_stack([col + right, row + down])
        axes.add_patch(Polygon(corners, fill=False, color=DARK if torque < 0 else BRIGHT))


def standouts(patches: Patches, count: int) -> Patches:
    """The strongest few, with none near another's centre: every patch would hide the picture."""
    side = np.sqrt(area(patches.height, patches.width, patches.diagonal))
    left = side >= side.max(initial=0) / 8  # Tiny patches on any thin line have a great torque.
    chosen: list[int] = []
    while left.any() and len(chosen) < count:
        chosen.append(best := int(np.argmax(left * abs(patches.torque))))
        apart = np.hypot(patches.row - patches.row[best], patches.col - patches.col[best])
        left &= apart > (side + side[best]) / 2
    return patches[chosen]

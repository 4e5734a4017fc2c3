"""Pictures of the stages, of a search and of an evaluation, drawn with Matplotlib."""

import os
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from ..files.images import UnreadableImage, read_image
from ..files.writing import replacing
from ..image import Array
from ..image.edges import edges
from ..image.grey import shrink
from ..pipelines.index import Match
from ..signatures.dogrsa import centroid, dogrsa
from ..torque.descriptor import mst
from ..torque.detector import mtp
from ..torque.forces import forces
from ..torque.maps import torque_map
from ..torque.patches import area
from ..torque.sampling import DIRECTIONS, SAMPLES, samples
from .drawing import BRIGHT, centred, edge_colours, outline, signed, standouts
from .output import plain

MOST_MATCHES, MOST_PATCHES = 29, 9


def check(path: str) -> None:
    """Refuse, before the work, a name that gives no format for `save`."""
    if _format(path) not in FigureCanvasBase.get_supported_filetypes():
        raise ValueError(f"{path}: a picture's name must end in .png, .jpg, .svg or .pdf")


def save(figure: Figure, path: str) -> None:
    with replacing(path) as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # A name in a script that the font lacks.
        figure.savefig(file, format=_format(path), dpi=100)


def stages(image: Array) -> Figure:
    """Edges, torque, patches and a descriptor; then DoGRSA's centroid and histograms."""
    figure = Figure((13, 6.4), layout="constrained")
    panels = figure.subplot_mosaic("abc;def")
    _image(panels["a"], edge_colours(forces(*edges(image))), "Edges, by orientation")

    patches = mtp(image)
    shown = standouts(patches, MOST_PATCHES)
    areas = area(shown.height, shown.width, shown.diagonal)
    chosen = shown[np.argsort(areas)[-1:]]  # The largest, if there is any.
    side = int(np.sqrt(areas.max(initial=9))) | 1
    _signed(panels["b"], torque_map(image, side, side), f"Torque of {side} × {side} patches")
    _image(panels["c"], image, "Strongest patches: bright (red), dark (blue)")
    outline(panels["c"], shown)

    _image(panels["d"], image, "MST samples of one patch, at its own scale")
    if len(chosen):
        middle_scale = slice(DIRECTIONS * SAMPLES, 2 * DIRECTIONS * SAMPLES)
        values = mst(image, chosen, align=False)[0, middle_scale]
        layout = samples(chosen.height[0], chosen.width[0], chosen.diagonal[0])[middle_scale]
        row, col = chosen.row + layout[:, 0], chosen.col + layout[:, 1]
        outline(panels["d"], chosen)
        panels["d"].scatter(col, row, 16, values, cmap="RdBu_r", norm=centred(values))

    strong = edges(image, c=0.1, thin=False).halves > 0
    _image(panels["e"], 255 * ~strong, "DoGRSA's edges and their centroid")
    if strong.any():
        centre_row, centre_col = centroid(*np.nonzero(strong))
        panels["e"].plot(centre_col / 2, centre_row / 2, "P", color=BRIGHT, markersize=12)
    bins = np.split(np.arange(24), [5, 12])
    for these, name in zip(bins, ("orientation", "signed radius", "slope angle"), strict=True):
        panels["f"].bar(these, dogrsa(image)[these], label=name)
    panels["f"].set(title="DoGRSA's histograms", xticks=[], ylabel="share of edge pixels")
    panels["f"].legend()
    return figure


def matches(query: str, found: Sequence[Match]) -> Figure:
    """The query, and then its first matches in order."""
    titles = [(query, "query")]
    titles += [(str(key), f"{n}: {d:.4f}") for n, (key, d) in enumerate(found[:MOST_MATCHES], 1)]
    cols = min(len(titles), 6)
    rows = -(-len(titles) // cols)
    figure = Figure((2.4 * cols, 2.7 * rows), layout="constrained")
    for place, (path, title) in enumerate(titles, 1):
        try:
            image = shrink(read_image(path))
        except UnreadableImage:
            image, title = np.full((2, 3), 230), f"{title} (unreadable now)"
        name = os.path.join(os.path.basename(os.path.dirname(path)), os.path.basename(path))
        _image(figure.add_subplot(rows, cols, place), image, f"{title}\n{_label(name)}", size=9)
    return figure


def confusion(counts: Array, names: Sequence[str]) -> Figure:
    """Shares of each class's test images by answer, and the most confused pairs."""
    shares = 100 * counts[:, :-1] / counts.sum(axis=1, keepdims=True).clip(1)
    labels = [_label(name) for name in names]
    side = min(5 + len(names) / 12, 20)
    figure = Figure((side + 4.5, side), layout="constrained")
    matrix, pairs = figure.subplots(1, 2, width_ratios=[side, 3])
    figure.colorbar(
        matrix.imshow(shares, "Blues", vmin=0, vmax=100, aspect="auto"), shrink=0.5, label="%"
    )
    style: dict[str, Any] = {"size": min(10, 50 * side / len(names)), "parse_math": False}
    matrix.set_xticks(range(len(names)), labels, rotation=90, **style)
    matrix.set_yticks(range(len(names)), labels, **style)
    matrix.set(xlabel="answer", ylabel="true class")
    wrong = shares * (1 - np.eye(len(names)))
    worst = [divmod(i, len(names)) for i in np.argsort(-wrong, axis=None, stable=True)[:15]]
    lines = [f"{wrong[a, b]:.0f}%  {labels[a]} → {labels[b]}" for a, b in worst if wrong[a, b]]
    pairs.axis("off")
    text = "\n".join(["Most confused (true → answer)", "", *(lines or ["none"])])
    pairs.text(0, 0.5, text, va="center", linespacing=1.6, parse_math=False)
    return figure


def _image(axes: Any, image: Array, title: str, size: int = 11) -> None:
    axes.imshow(image, "gray", vmin=0, vmax=255)
    axes.set(xticks=[], yticks=[], autoscale_on=False)
    axes.set_title(title, size=size, parse_math=False)


def _signed(axes: Any, values: Array, title: str) -> None:
    axes.figure.colorbar(signed(axes, values), shrink=0.7)
    axes.set(xticks=[], yticks=[], title=title)


def _label(name: str) -> str:
    text = plain(name).encode(errors="replace").decode()
    return text if len(text) <= 32 else "…" + text[-31:]


def _format(path: str) -> str:
    return os.path.splitext(path)[1][1:].lower()

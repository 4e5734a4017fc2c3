"""Figures with their spread, as Markdown tables within the manual's pages."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from refimpl.image import Array


def spread(figures: ArrayLike) -> str:
    """The mean of some splits' figures, and their standard deviation."""
    return f"{np.mean(figures):.1f} ± {np.std(figures, ddof=1):.1f}"


def accuracy(by_split_and_class: Array) -> str:
    """Mean per-class accuracy, and its spread over the splits."""
    return spread(by_split_and_class.mean(axis=1))


def mean_and_error(by_class: Array, sign: str = "") -> str:
    """The mean of the classes' figures, and its standard error."""
    error = by_class.std(ddof=1) / np.sqrt(len(by_class))
    return f"{by_class.mean():{sign}z.1f} ± {error:.1f}".replace("-", "−")


def gain(after: Array, before: Array) -> str:
    """The difference of two ``(splits, classes)`` results on the same splits.

    Splits overlap, so they would understate its error, which is therefore taken over the classes.
    """
    return mean_and_error((after - before).mean(axis=0), "+")


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def fill(page: Path, name: str, body: str) -> None:
    """Replace what stands between ``<!-- name -->`` and ``<!-- end -->`` on a page."""
    place = f"(?s)(<!-- {name} -->\n).*?(<!-- end -->)"
    text, count = re.subn(place, lambda found: found[1] + body + found[2], page.read_text("utf-8"))
    if count != 1:
        raise ValueError(f"{page} must have one place for the table {name!r}, and has {count}")
    page.write_text(text, "utf-8")

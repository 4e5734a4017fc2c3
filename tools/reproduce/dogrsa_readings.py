"""Other ways to read what the DoGRSA paper leaves open: the table in ``docs/spec/dogrsa.md``."""

from dataclasses import dataclass

import cv2
import numpy as np

from refimpl.image import Array
from refimpl.image.edges import gradient, strong_edges
from refimpl.matching.distances import Histograms
from refimpl.pipelines.runner import Framing, load

from .pools import caltech, classes_in
from .recognition import Bench
from .report import gain, table
from .retrieval import EIGHT, halves

ORIENTATIONS, RADII, SLOPES = 5, 7, 12
IMAGES = 20  # Of each class.
SETS = 200  # Random sets of eight classes.


@dataclass(frozen=True)
class Reading:
    """The signature in plain floating point. Its defaults are `refimpl.dogrsa`, up to rounding."""

    c: float = 0.1
    central: bool = False
    """Central differences in place of Sobel's operator."""
    smoothing: float = 0
    thin: bool = False
    orientation_range: float = 180
    slope_range: float = 180
    bin_shift: float = 0
    reach: float | None = 2
    """How many mean radii the radius bins span on each side; None for the largest radius."""
    by_magnitude: bool = False
    weights: tuple[float, ...] = (1, 1, 1)
    power: float = 1
    raw_counts: bool = False

    def __call__(self, image: Array) -> Array:
        d_row, d_col = self._gradient(image)
        row, col = np.nonzero(strong_edges(d_row, d_col, c=self.c, thin=self.thin))
        if not len(row):
            return np.zeros(ORIENTATIONS + RADII + SLOPES)
        rise, run = d_row[row, col].astype(float), d_col[row, col].astype(float)
        down, right = row - row.mean(), col - col.mean()
        radius = np.hypot(down, right)
        span = self.reach * radius.mean() if self.reach else radius.max()
        ring = (RADII * (1 - np.sign(right) * radius / span) / 2).clip(0, RADII - 1)
        strength = np.hypot(rise, run) if self.by_magnitude else np.ones(len(row))
        counts = [
            self._angles(rise, run, ORIENTATIONS, self.orientation_range, strength),
            np.bincount(ring.astype(int), minlength=RADII),
            self._angles(down, right, SLOPES, self.slope_range, np.ones(len(row))),
        ]
        shares = [w * each / each.sum() for w, each in zip(self.weights, counts, strict=True)]
        signature = np.concatenate(shares) ** self.power
        return signature * (len(row) if self.raw_counts else 1 / signature.sum())

    def _gradient(self, image: Array) -> tuple[Array, Array]:
        if self.smoothing:
            image = cv2.GaussianBlur(image, (0, 0), self.smoothing, borderType=cv2.BORDER_REPLICATE)
        if not self.central:
            return gradient(image)
        # Scaled so that a step has the magnitude that Sobel's operator gives it.
        d_row, d_col = (8 * np.array(np.gradient(image.astype(float)))).astype(np.int16)
        return d_row, d_col

    def _angles(self, rise: Array, run: Array, bins: int, degrees: float, weight: Array) -> Array:
        """A histogram of angles from −90°. One on a limit counts half each way."""
        place = (np.degrees(np.arctan2(rise, run)) + 90) * bins / degrees + self.bin_shift
        sides = (np.floor(place + nudge).astype(int) % bins for nudge in (-1e-9, 1e-9))
        return np.sum([np.bincount(side, weight, bins) for side in sides], axis=0)


# What is left open, our choice, and the others.
GAPS = [
    ("`c`", "0.1", {str(c): Reading(c=c) for c in (0.05, 0.15, 0.2, 0.3)}),
    (
        "Gradient",
        "Sobel, not thinned",
        {
            "central differences": Reading(central=True),
            "smoothed first, σ = 1": Reading(smoothing=1),
            "thinned": Reading(thin=True),
        },
    ),
    (
        "Angle range",
        "half a turn, as `tan⁻¹` gives",
        {
            "slopes over a full turn": Reading(slope_range=360),
            "orientations over a full turn": Reading(orientation_range=360),
        },
    ),
    ("Angle bins", "from −90°", {"turned by half a bin": Reading(bin_shift=0.5)}),
    (
        "Radius range",
        "±2 mean radii",
        {
            "±1.4": Reading(reach=1.4),
            "±3": Reading(reach=3),
            "± the largest radius": Reading(reach=None),
        },
    ),
    ("Weight of a pixel", "one", {"orientations by magnitude": Reading(by_magnitude=True)}),
    (
        "Normalisation",
        "each histogram sums to one",
        {
            "weights 3:2:2": Reading(weights=(3, 2, 2)),
            "square roots": Reading(power=0.5),
            "plain counts": Reading(raw_counts=True),
        },
    ),
]


def first_match_by_class(signatures: Array, label: Array) -> Array:
    """Each class's first-match accuracy, averaged over the random sets of eight that hold it."""
    distances = Histograms(signatures).distances(signatures)
    rng = np.random.default_rng(0)
    right, asked = np.zeros((2, label.max() + 1))
    for stored in halves(label, SETS):
        inside = np.isin(label, rng.permutation(label.max() + 1)[:8])
        queries, entries = np.flatnonzero(inside & ~stored), np.flatnonzero(inside & stored)
        first = entries[distances[np.ix_(queries, entries)].argmin(axis=1)]
        np.add.at(right, label[queries], label[first] == label[queries])
        np.add.at(asked, label[queries], 1)
    return 100 * right / asked


def readings(bench: Bench) -> str:
    """What each other reading changes, on classes that the paper does not use."""
    others = [name not in EIGHT for name in classes_in(bench.data / "caltech101")]
    pool = caltech(bench.data).first(IMAGES)
    pool = pool.where("others", np.take(others, pool.label))
    images = [load(path, Framing(300)) for path in pool.images]

    def scores(reading: Reading) -> Array:
        def compute() -> Array:
            return first_match_by_class(np.array([*map(reading, images)]), pool.label)

        return bench.cache(f"dogrsa {reading}", compute)[None]

    ours = scores(Reading())
    rows = [
        [gap, choice, "; ".join(f"{name}: {gain(scores(r), ours)}" for name, r in rest.items())]
        for gap, choice, rest in GAPS
    ]
    return table(["left open", f"ours, which scores {ours.mean():.1f}%", "others"], rows)

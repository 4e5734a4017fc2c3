"""Other ways to read what Xu et al. leave open, tried against the accuracy that they report."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from refimpl import Method
from refimpl.coding.spm import unit
from refimpl.image import Array
from refimpl.image.edges import C, gradient, squared_magnitude, strong, strong_edges
from refimpl.pipelines.coders import Features, Llc
from refimpl.pipelines.methods import channels
from refimpl.torque.alignment import headings, shift
from refimpl.torque.descriptor import describe
from refimpl.torque.detector import detect
from refimpl.torque.forces import forces
from refimpl.torque.sampling import DIRECTIONS, SAMPLES, STEPS_OF

from .pools import caltech
from .recognition import Bench
from .report import accuracy, gain, table


@dataclass(frozen=True)
class Reading:
    """An extractor of MST descriptors whose defaults are those of ``mtp-mst-literal``."""

    smoothing: float = 0
    """The standard deviation of a Gaussian blur before the gradient, in pixels."""
    c: float = C
    weak: float | None = None
    """With hysteresis, edges down to this share are kept if they join one that reaches `c`."""
    all_sizes: bool = False
    turns: int = DIRECTIONS
    """How many directions alignment chooses from; 1 is no alignment."""
    samples: int = SAMPLES
    """How many samples along each direction are kept, nearest first."""
    unit_length: bool = True

    def __call__(self, image: Array) -> tuple[Features, ...]:
        force = self._forces(image)
        patches = detect(force, all_sizes=self.all_sizes)
        descriptors = describe(force, patches, align=self.turns == DIRECTIONS, dtype=np.float32)
        if 1 < self.turns < DIRECTIONS:
            step = DIRECTIONS // self.turns
            shift(descriptors, headings(force, patches).clip(0) // step * step)
        descriptors = descriptors.compress(self.samples >= STEPS_OF, axis=1)
        descriptors = unit(descriptors) if self.unit_length else descriptors
        return tuple(
            Features(descriptors[these], patches.row[these], patches.col[these], image.shape)
            for these in (patches.torque > 0, patches.torque < 0)
        )

    def _forces(self, image: Array) -> Array:
        if self.smoothing:
            image = cv2.GaussianBlur(image, (0, 0), self.smoothing, borderType=cv2.BORDER_REPLICATE)
        d_row, d_col = gradient(image)
        halves = strong_edges(d_row, d_col, c=self.weak or self.c)
        if self.weak:
            _, contour = cv2.connectedComponents(halves)
            halves *= np.isin(contour, contour[strong(squared_magnitude(d_row, d_col), self.c)])
        return forces(d_row, d_col, halves)


def method_of(reading: Reading) -> Method:
    """The literal method with this extractor, and a quarter of the words to save time."""
    coder = Llc(512, sample=30_000)
    return Method("reading", "cosine", channels(reading, coder, coder))


CANNY = Reading(smoothing=1.5, c=0.2, weak=0.08)
READINGS = {
    "fainter edges: `c` = 0.05": Reading(c=0.05),
    "Canny's edges: smoothed by σ = 1.5, with `c` from 0.2 down to 0.08": CANNY,
    "fainter Canny edges: σ = 1, and 0.1 down to 0.03": Reading(smoothing=1, c=0.1, weak=0.03),
    "an extremum over all sizes at its centre, as §3.1 says": Reading(all_sizes=True),
    "only the inner half of the samples, as Fig. 5 draws them": Reading(samples=7),
    "descriptors not scaled to length one": Reading(unit_length=False),
    "alignment by quarter turns only": Reading(turns=4),
    "that, on the first of Canny's edges": replace(CANNY, turns=4),
    "*no alignment, which is against the text*": Reading(turns=1),
}


def scores(bench: Bench, reading: Reading) -> Array:
    """Accuracies on every fourth class, with 10 training and 10 test images."""
    pool = caltech(bench.data).first(20)
    quarter = pool.where("a quarter of caltech", pool.label % 4 == 0)
    return bench.accuracies(quarter, method_of(reading), 10, 20)


def readings(bench: Bench) -> str:
    """Each reading's accuracy, and its gain over the literal method's."""
    literal = scores(bench, Reading())
    results = {label: scores(bench, reading) for label, reading in READINGS.items()}
    rows = [[label, accuracy(each), gain(each, literal)] for label, each in results.items()]
    return table(
        ["reading", "accuracy", "gain"], [["`mtp-mst-literal`", accuracy(literal), ""], *rows]
    )

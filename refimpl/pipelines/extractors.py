"""Extractors: each holds its stages' parameters, and finds one or more sets of features."""

from dataclasses import dataclass
from typing import Annotated, Protocol, runtime_checkable

import numpy as np

from ..baselines import coarse_sift, sift
from ..baselines.kas import kas
from ..baselines.shape_context import shape_context
from ..coding.spm import unit
from ..image import Array
from ..image.edges import C, edges
from ..image.grey import shrink
from ..signatures.dogrsa import dogrsa
from ..signatures.joint import dogrsa_joint
from ..signatures.polar import dogrsa_polar
from ..torque.checks import check_sides
from ..torque.descriptor import describe
from ..torque.detector import detect
from ..torque.extrema import THRESHOLD
from ..torque.forces import forces
from ..torque.integral import square_sums
from ..torque.patches import Patches, normalise
from .coders import Features
from .parameters import Amount, Count, Few, Parameters, Pixels, Share, Within

SiftSize = Annotated[int, Within(sift.CELLS, 10_000)]
LEAST_ROOTED = 0.05  # With `root`, a SIFT descriptor's squared length must pass this.


@runtime_checkable
class Extractor(Protocol):
    def __call__(self, image: Array) -> tuple[Features, ...]:
        """The same number of sets for every image, with no descriptors if it has no contours."""


@dataclass(frozen=True)
class MtpMst(Parameters):
    """MST descriptors of the bright and of the dark MTP patches (Xu et al. §4.1).

    The fields are arguments of `edges`, `forces`, `detect` and `describe`, under the same names.
    """

    c: Share = C
    thin: bool = True
    soft: Amount = 0
    scales: tuple[Pixels, ...] | None = None
    threshold: Amount = THRESHOLD
    limit: Count | None = None
    align: bool = True
    all_sizes: bool = False

    def __call__(self, image: Array) -> tuple[Features, ...]:
        force = forces(*edges(image, c=self.c, thin=self.thin), soft=self.soft)
        patches = detect(
            force,
            scales=self.scales,
            threshold=self.threshold,
            limit=self.limit,
            all_sizes=self.all_sizes,
        )
        return _bright_and_dark(force, patches, self.align)


@dataclass(frozen=True)
class DenseMst(Parameters):
    """MST descriptors of upright squares on a grid, bright and dark (Xu et al. §4.3)."""

    sides: tuple[Pixels, ...]
    step: Pixels = 6
    c: Share = C
    soft: Amount = 0
    longest: Pixels | None = None
    """Shrink the image further first, until no side is longer."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_sides(np.array(self.sides), np.array(self.sides))

    def __call__(self, image: Array) -> tuple[Features, ...]:
        image = image if self.longest is None else shrink(image, self.longest)
        force = forces(*edges(image, c=self.c, thin=False), soft=self.soft)
        sides = np.array([side for side in self.sides if side <= min(image.shape)], int)
        rows, cols = (sift.grid(length, 3, self.step) for length in image.shape)
        side, row, col = (each.ravel() for each in np.meshgrid(sides, rows, cols, indexing="ij"))
        torque = normalise(square_sums(force, row, col, side), side, side)
        patches = Patches(row, col, side, side, np.zeros(len(row), bool), torque)
        return _bright_and_dark(force, patches, align=False)


@dataclass(frozen=True)
class DenseSift(Parameters):
    """SIFT descriptors on a grid, at each of several sizes."""

    sizes: tuple[SiftSize, ...] = (16,)
    step: Pixels = 8
    root: bool = False
    """Take square roots, as RootSIFT does, and drop the faint descriptors."""

    def __call__(self, image: Array) -> tuple[Features, ...]:
        planes = sift.direction_planes(*_gradient_if_contours(image))
        found = _join(image, [sift.pooled_on_grid(planes, size, self.step) for size in self.sizes])
        found = found._replace(descriptors=sift.normalise(found.descriptors))
        if self.root:
            squared_length = np.vecdot(found.descriptors, found.descriptors)
            found = _pick(found, np.flatnonzero(squared_length > LEAST_ROOTED))
            found = found._replace(descriptors=unit(np.sqrt(found.descriptors)))
        return (found,)


@dataclass(frozen=True)
class CoarseSift(Parameters):
    """Our variants of SIFT: one set for each kind of `votes`. Lengths are in blocks, not pixels."""

    votes: tuple[str, ...] = ("gradient", "curvature")
    sizes: tuple[SiftSize, ...] = (6, 8, 12, 16)
    step: Count = 2
    across: Count = 75
    """About this many blocks span the image's longer side."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for kind in self.votes:
            if kind not in coarse_sift.VOTES:
                raise ValueError(f"no votes {kind!r}: choose from {', '.join(coarse_sift.VOTES)}")

    def __call__(self, image: Array) -> tuple[Features, ...]:
        d_row, d_col = _gradient_if_contours(image)
        block = coarse_sift.block_side(image.shape, self.across)
        planes = (coarse_sift.VOTES[kind](d_row, d_col, block) for kind in self.votes)
        return tuple(map(self._described, planes))

    def _described(self, planes: Array) -> Features:
        parts = [sift.pooled_on_grid(planes, size, self.step) for size in self.sizes]
        found = _join(planes, parts)
        return found._replace(descriptors=coarse_sift.rooted(found.descriptors))


@dataclass(frozen=True)
class ShapeContext(Parameters):
    """Shape contexts on a grid, at each of several radii."""

    radii: tuple[Annotated[int, Within(1, 500)], ...] = (16,)
    step: Pixels = 6
    c: Share = C

    def __call__(self, image: Array) -> tuple[Features, ...]:
        each = [shape_context(image, radius=r, step=self.step, c=self.c) for r in self.radii]
        found = _join(image, each)
        found = _pick(found, np.flatnonzero(found.descriptors.any(axis=1)))
        return (found._replace(descriptors=unit(np.sqrt(found.descriptors))),)


@dataclass(frozen=True)
class Kas(Parameters):
    """Groups of 1, 2, 3 and 4 adjacent contour segments: four sets, of at most `limit` each."""

    c: Share = C
    shortest: Amount = 4
    limit: Count = 3000

    def __call__(self, image: Array) -> tuple[Features, ...]:
        groups = kas(image, c=self.c, shortest=self.shortest, limit=self.limit)
        return tuple(Features(*each, image.shape) for each in groups)


@dataclass(frozen=True)
class Dogrsa(Parameters):
    """The DoGRSA signature."""

    orientations: Few = 5
    radii: Few = 7
    slopes: Few = 12
    c: Share = 0.1

    def __call__(self, image: Array) -> tuple[Features, ...]:
        signature = dogrsa(
            image, orientations=self.orientations, radii=self.radii, slopes=self.slopes, c=self.c
        )
        return (_whole(image, signature),)


@dataclass(frozen=True)
class DogrsaJoint(Parameters):
    """Our joint signature."""

    def __call__(self, image: Array) -> tuple[Features, ...]:
        return (_whole(image, dogrsa_joint(image)),)


@dataclass(frozen=True)
class DogrsaPolar(Parameters):
    """Our polar signature, which matches at any angle."""

    def __call__(self, image: Array) -> tuple[Features, ...]:
        return (_whole(image, dogrsa_polar(image)),)


def _gradient_if_contours(image: Array) -> tuple[Array, Array]:
    """The image's gradient or, if it has no edges, that of one pixel, in which no patch fits."""
    d_row, d_col, halves = edges(image, thin=False)
    return (d_row, d_col) if halves.any() else (d_row[:1, :1], d_col[:1, :1])


def _bright_and_dark(force: Array, patches: Patches, align: bool) -> tuple[Features, ...]:
    """Descriptors at length one, of the patches with positive and with negative torque."""
    bright, dark = np.flatnonzero(patches.torque > 0), np.flatnonzero(patches.torque < 0)
    patches = patches[np.append(bright, dark)]
    descriptors = describe(force, patches, align=align, dtype=np.float32)
    descriptors /= np.sqrt(np.vecdot(descriptors, descriptors))[:, None]
    found = Features(descriptors, patches.row, patches.col, force.shape[1:])
    return _pick(found, slice(len(bright))), _pick(found, slice(len(bright), None))


def _join(image: Array, parts: list[tuple[Array, Array, Array]]) -> Features:
    """One set from several of descriptors, rows and columns."""
    descriptors, row, col = map(np.concatenate, zip(*parts, strict=True))
    return Features(descriptors, row, col, image.shape[:2])


def _pick(found: Features, which: Array | slice) -> Features:
    return Features(found.descriptors[which], found.row[which], found.col[which], found.shape)


def _whole(image: Array, signature: Array) -> Features:
    """A signature of the whole image, as a set of one feature."""
    return Features(signature[None], np.zeros(1, int), np.zeros(1, int), image.shape)

"""Extractors: each holds its stages' parameters, and finds one or more sets of features."""

from dataclasses import dataclass
from typing import Annotated, Any, Protocol, runtime_checkable

import numpy as np

from ..baselines.kas import kas
from ..baselines.shape_context import shape_context
from ..baselines.sift import direction_planes, grid, on_grid
from ..coding.spm import unit
from ..image import Array
from ..image.edges import C, edges
from ..signatures.dogrsa import dogrsa
from ..signatures.joint import dogrsa_joint
from ..signatures.polar import dogrsa_polar
from ..torque.descriptor import describe
from ..torque.detector import detect
from ..torque.extrema import THRESHOLD
from ..torque.forces import forces
from ..torque.integral import square_sums
from ..torque.patches import Patches, normalise
from .coders import Features
from .parameters import Amount, Count, Few, Parameters, Pixels, Share, Within


@runtime_checkable
class Extractor(Protocol):
    def __call__(self, image: Array) -> tuple[Features, ...]:
        """The same number of sets for every image, with no descriptors if it has no contours."""


@dataclass(frozen=True)
class MtpMst(Parameters):
    """MST descriptors of the bright and of the dark MTP patches (Xu et al. §4.1)."""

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
        patches = detect(force, scales=self.scales, threshold=self.threshold, limit=self.limit)
        return _bright_and_dark(force, patches, self.align)


@dataclass(frozen=True)
class DenseMst(Parameters):
    """MST descriptors of upright squares on a grid, bright and dark (Xu et al. §4.3)."""

    sides: tuple[Pixels, ...]
    step: Pixels = 6
    c: Share = C

    def __call__(self, image: Array) -> tuple[Features, ...]:
        force = forces(*edges(image, c=self.c, thin=False))
        sides = np.array([side for side in self.sides if side <= min(image.shape)], int)
        axes = (grid(side, 3, self.step) for side in image.shape)
        side, row, col = (each.ravel() for each in np.meshgrid(sides, *axes, indexing="ij"))
        torque = normalise(square_sums(force, row, col, side), side, side)
        patches = Patches(row, col, side, side, np.zeros(len(row), bool), torque)
        return _bright_and_dark(force, patches, align=False)


@dataclass(frozen=True)
class DenseSift(Parameters):
    """SIFT descriptors on a grid, at each of several sizes."""

    sizes: tuple[Annotated[int, Within(4, 10_000)], ...] = (16,)
    step: Pixels = 8
    root: bool = False
    """Take square roots, as RootSIFT does, and drop the faint descriptors."""

    def __call__(self, image: Array) -> tuple[Features, ...]:
        d_row, d_col, halves = edges(image, thin=False)
        seen = np.s_[:] if halves.any() else np.s_[:1, :1]  # No patch fits in a single pixel.
        planes = direction_planes(d_row[seen], d_col[seen])
        found = _join(image, [on_grid(planes, size, self.step) for size in self.sizes])
        if self.root:
            found = _pick(found, np.vecdot(found.descriptors, found.descriptors) > 0.05)
            found = found._replace(descriptors=unit(np.sqrt(found.descriptors)))
        return (found,)


@dataclass(frozen=True)
class ShapeContext(Parameters):
    """Shape contexts on a grid, at each of several radii."""

    radii: tuple[Annotated[int, Within(1, 500)], ...] = (16,)
    step: Pixels = 6
    c: Share = C

    def __call__(self, image: Array) -> tuple[Features, ...]:
        each = [shape_context(image, radius=r, step=self.step, c=self.c) for r in self.radii]
        found = _join(image, each)
        found = _pick(found, found.descriptors.any(axis=1))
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
        return (_whole(image, dogrsa(image, **vars(self))),)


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


def _bright_and_dark(force: Array, patches: Patches, align: bool) -> tuple[Features, ...]:
    """Descriptors at length one, of the patches with positive and with negative torque."""
    bright, dark = np.flatnonzero(patches.torque > 0), np.flatnonzero(patches.torque < 0)
    patches = patches[np.append(bright, dark)]
    descriptors = describe(force, patches, align=align, dtype=np.float32)
    descriptors /= np.sqrt(np.vecdot(descriptors, descriptors))[:, None]
    found = Features(descriptors, patches.row, patches.col, force.shape[1:])
    return _pick(found, slice(len(bright))), _pick(found, slice(len(bright), None))


def _join(image: Array, parts: list[tuple[Array, Array, Array]]) -> Features:
    descriptors, row, col = map(np.concatenate, zip(*parts, strict=True))
    return Features(descriptors, row, col, image.shape)


def _pick(found: Features, mask: Any) -> Features:
    return Features(found.descriptors[mask], found.row[mask], found.col[mask], found.shape)


def _whole(image: Array, signature: Array) -> Features:
    return Features(signature[None], np.zeros(1, int), np.zeros(1, int), image.shape)

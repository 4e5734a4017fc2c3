"""A signature of our own, which matches a shape at any angle and size, mirrored or not.

Edge pixels are counted by *sector* (which way they lie from the centroid), *ring* (how far) and
*tilt* (the angle from their radius to their gradient). Turning the shape only shifts the sectors,
so the signature holds the histogram's *harmonics*, its Fourier coefficients: a turn then
multiplies each by a known phase, and a mirror conjugates it.

Offsets and gradients are complex numbers here: ``right + i·down`` and ``d_col + i·d_row``.
"""

from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from ..image import Array
from ..image.edges import edges
from ..kernels.phases import greatest_correlation
from .dogrsa import offsets

SECTORS, RINGS, TILTS = 16, 3, 12
RING_SPACING = 0.75  # In root mean square radii; the middle ring is at 1.
ROUNDING = 1 / 3  # How much of a shape's elongation is taken out.

SECTOR_HARMONICS = np.arange(7)
SECTOR_WEIGHTS = np.array([1 / 3, 1, 1, 1, 1, 1, 1])
TILT_HARMONICS = np.arange(-4, 5)
TILT_WEIGHTS = np.array([1, 1.3, 1, 0.6, 1, 0.6, 1, 1.3, 1])

LENGTH = 2 * len(SECTOR_HARMONICS) * RINGS * len(TILT_HARMONICS)
ANGLES = 32  # Two signatures are compared at this many equal steps of a whole turn.


def polarity(offset: Array, gradient: Array) -> int:
    """+1 if the gradients point outwards on the whole, −1 if inwards, or 0 (clause POLAR-2)."""
    outward = (gradient * offset.conj()).real
    return int(np.sign(outward.astype(np.int64).sum()))


def made_rounder(offset: Array, gradient: Array) -> tuple[Array, Array]:
    """Offsets and gradients of the shape, squeezed along its long axis (clause POLAR-3)."""
    elongation = np.sum(offset**2) / np.sum(abs(offset) ** 2)
    squeeze = ROUNDING * elongation
    return offset - squeeze * offset.conj(), gradient + squeeze * gradient.conj()


def polar_histogram(offset: Array, gradient: Array) -> Array:
    """Share each squared gradient between the eight bins round it (clauses POLAR-4, POLAR-5).

    Returns
    -------
    (16, 3, 12) float64 array, by sector, ring and tilt
    """
    radius = abs(offset) / np.sqrt(np.mean(abs(offset) ** 2))
    sector = np.angle(offset) * SECTORS / (2 * np.pi)
    ring = np.clip(1 + (radius - 1) / RING_SPACING, 0, RINGS - 1)
    tilt = np.angle(gradient * offset.conj()) * TILTS / (2 * np.pi)
    weight = abs(gradient) ** 2
    counts = np.zeros((SECTORS, RINGS, TILTS))
    neighbours = _two_bins(sector, SECTORS), _two_bins(ring, RINGS), _two_bins(tilt, TILTS)
    for (s, sector_share), (r, ring_share), (t, tilt_share) in product(*neighbours):
        np.add.at(counts, (s, r, t), weight * sector_share * ring_share * tilt_share)
    return counts


def harmonics(counts: Array, sign: int) -> Array:
    """The weighted low harmonics of a histogram's square roots (clauses POLAR-6 and POLAR-7).

    Reversing every gradient negates the odd harmonics of tilt, so the polarity `sign` undoes it.

    Returns
    -------
    (7, 3, 9) complex array, by sector harmonic, ring and tilt harmonic
    """
    spectrum = np.fft.fft2(np.sqrt(counts), axes=(0, 2))
    low = spectrum[SECTOR_HARMONICS][:, :, TILT_HARMONICS]
    signs = np.where(TILT_HARMONICS % 2, sign, 1)
    return low * SECTOR_WEIGHTS[:, None, None] * TILT_WEIGHTS * signs


def dogrsa_polar(image: ArrayLike) -> Array:
    """Which way an image's edges run round its centre (clauses POLAR-1 to POLAR-8).

    Compare two of these by `polar_distance`. The method ``dogrsa-polar`` first trims and shrinks
    the image, with ``trim(image, 96)``.

    Returns
    -------
    (378,) float64 array
        Real and imaginary parts in turn, of length one; all zeros if the image has no edges.
    """
    d_row, d_col, halves = edges(image, c=0.1, thin=False)
    row, col = np.nonzero(halves)
    if len(row) < 2:
        return np.zeros(LENGTH)
    down, right = offsets(row, col)
    offset = right + 1j * down
    gradient = d_col[row, col] + 1j * d_row[row, col]
    # A pixel at the centroid lies in no direction from it.
    offset, gradient = offset[offset != 0], gradient[offset != 0]
    counts = polar_histogram(*made_rounder(offset, gradient))
    coefficients = harmonics(counts, polarity(offset, gradient))
    signature = np.stack([coefficients.real, coefficients.imag], axis=-1).ravel()
    return signature / np.linalg.norm(signature)


def distance_at_best_angle(query: Array, stored: Array) -> Array:
    """``1 − cosine`` at the best of 32 angles, mirrored or not, in the query's type (POLAR-9)."""
    wanted, table = _as_harmonics(query), _as_harmonics(stored.astype(query.dtype, copy=False))
    cosine = greatest_correlation(table, np.stack([wanted, wanted.conj()]), ANGLES)
    return np.maximum(1 - cosine, 0)


def polar_distance(query: ArrayLike, stored: ArrayLike) -> Array:
    """How unlike the query each stored shape is, at its best angle (clause POLAR-9).

    Parameters
    ----------
    query : (378,) array, from `dogrsa_polar`
    stored : (n, 378) array

    Returns
    -------
    (n,) array in [0, 2]
    """
    query, stored = np.asarray(query), np.asarray(stored)
    if query.shape != (LENGTH,) or stored.shape[1:] != (LENGTH,):
        raise ValueError(
            f"give a ({LENGTH},) query and (n, {LENGTH}), not {query.shape}, {stored.shape}"
        )
    if not (np.isfinite(query).all() and np.isfinite(stored).all()):
        raise ValueError("signatures must be finite")
    return distance_at_best_angle(query.astype(np.float64), stored)


def magnitudes(signature: Array) -> Array:
    """Each harmonic's size, in place of both its parts: no turn or mirror moves it (POLAR-10)."""
    sizes = np.hypot(signature[..., 0::2], signature[..., 1::2])
    return np.repeat(sizes / 2**0.5, 2, axis=-1)


def _two_bins(place: Array, bins: int) -> list[tuple[Array, Array]]:
    """The bin on each side of every place, wrapping round, with its share."""
    below = np.floor(place).astype(int)
    return [(below % bins, 1 - (place - below)), ((below + 1) % bins, place - below)]


def _as_harmonics(signatures: Array) -> Array:
    """Signatures as complex ``(..., 7, 27)`` arrays, with a row for each sector harmonic."""
    pairs = np.ascontiguousarray(signatures).view(np.result_type(signatures, np.complex64))
    return pairs.reshape(*pairs.shape[:-1], len(SECTOR_HARMONICS), RINGS * len(TILT_HARMONICS))

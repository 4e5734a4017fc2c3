"""Recipes for codebooks, codes, pooling, the SVM and distances."""

from typing import Any

import numpy as np

from ...coding.nearest import nearest
from ...coding.spm import unit
from ...image import Array
from ...matching.pegasos import pegasos
from ...signatures.polar import LENGTH as POLAR_LENGTH
from .. import Values
from ..allowances import SINGLE, near_tie
from ..scenes import Scene
from .recipe import at, recipe

CODEBOOK = (12, 8, 6)
CODEBOOKS = [at(131, 2048, 363), at(1031, 257, 66), at(70_001, 3, 2), at(5, 70_001, 3)]
CLUSTERINGS = [
    at(701, 257, 363),
    at(4099, 2048, 17),
    at(70_001, 1, 3),
    at(33_001, 5, 2),
    at(33, 67, 128),
]
MANY_POINTS = [at(15_001, 2048, 363)]
BAGS = [at(1031, 75, 128), at(131, 257, 66), at(70_001, 2, 2)]


def _codebook(scene: Scene, count: int, words: int, dims: int) -> tuple[Array, Array]:
    """Points, every other one close to a centre, and centres, the last much like the first."""
    points, centres = np.split(scene.vectors(count + words, dims), [count])
    if words > 2:
        centres[-1, :-1] = centres[0, :-1]
    close = points[1::2]
    home = scene.noise((len(close),), words - 1)
    home[-1:] = words - 1
    close[:] = (centres[home] + np.rint(4 * close) / 16).clip(-1, 1)
    return points, centres


def _untied(points: Array, centres: Array) -> Values:
    """Only the points with one clearly nearest centre, among centres that are distinct (TOL-7)."""
    centres = centres[np.sort(np.unique(centres, axis=0, return_index=True)[1])]
    outlier = np.full((1, centres.shape[1]), 2.0)  # It is its own centre, so some point remains.
    points, centres = np.vstack([points, outlier]), np.vstack([centres, outlier])
    first, second = ((centres[nearest(points, centres, 2).T] - points) ** 2).sum(axis=2)
    clear = second - first > 2 * near_tie(points, centres, SINGLE)[:, 0]
    return {"points": points[clear], "centres": centres}


@recipe(CODEBOOK, CODEBOOKS, MANY_POINTS)
def for_nearest(scene: Scene, count: int, words: int, dims: int) -> Values:
    points, centres = _codebook(scene, count, words, dims)
    scale, neighbours = scene.one_of(1, 1024, 1 / 4096), scene.one_of(5, 1, 2, 19)
    return {"points": scale * points, "centres": scale * centres, "count": min(neighbours, words)}


@recipe(CODEBOOK, CLUSTERINGS)
def for_update_centres(scene: Scene, count: int, words: int, dims: int) -> Values:
    points = scene.vectors(count, dims)
    # The lesser of four draws crowds the first words, and leaves some of the last empty.
    return {"points": points, "words": scene.noise((4, count), words - 1).min(axis=0), "k": words}


@recipe(CODEBOOK, CLUSTERINGS)
def for_lloyd(scene: Scene, count: int, words: int, dims: int) -> Values:
    return _untied(*_codebook(scene, count, words, dims))


@recipe(CODEBOOK, CODEBOOKS, MANY_POINTS)
def for_llc(scene: Scene, count: int, words: int, dims: int) -> Values:
    points, centres = _codebook(scene, count, words, dims)
    scale = scene.one_of(1, 1, 1 / 4096)
    neighbours, regulariser = scene.one_of(5, 1, 2, 11), scene.one_of(1e-4, 0.03, 0.5)
    given = {"points": scale * points, "centres": scale * centres}
    return {**given, "neighbours": neighbours, "regulariser": regulariser}


@recipe(CODEBOOK, CODEBOOKS)
def for_llc_weights(scene: Scene, count: int, words: int, dims: int) -> Values:
    given = for_llc(scene, count, words, dims)
    neighbours = min(given.pop("neighbours"), words)
    return {**given, "words": nearest(given["points"], given["centres"], neighbours)}


@recipe(
    (12, 5, 8, 30, 30),
    [
        at(15_001, 5, 2048, 225, 300, grids=[4, 2, 1]),
        at(70_001, 1, 3, 300, 197),
        at(301, 75, 75, 3001, 40_001),
        at(1031, 3, 4099, 37, 1100, grids=[4, 2, 1]),
    ],
)
def for_spm(scene: Scene, count: int, neighbours: int, size: int, rows: int, cols: int) -> Values:
    words = (scene.noise((count, 1), size - 1) + np.arange(min(neighbours, size))) % size
    codes = {"words": words, "weights": (scene.noise(words.shape, 1024) - 256) / 512}
    row, col = scene.noise((count,), rows - 1), scene.noise((count,), cols - 1)
    grids = scene.one_of([4, 2, 1], [1], [3, 1], [1, 2, 4], [7, 5, 2, 2])
    return {**codes, "row": row, "col": col, "shape": [rows, cols], "size": size, "grids": grids}


@recipe(for_spm.small, for_spm.real)
def for_pyramid_histogram(
    scene: Scene, count: int, neighbours: int, size: int, rows: int, cols: int
) -> Values:
    given = for_spm(scene, count, neighbours, size, rows, cols)
    return {**given, "weights": abs(given["weights"])}


@recipe(
    (12, 6, 4, 100),
    [
        at(5, 86_016, 2, 23),
        at(301, 67, 259, 301),
        at(70_001, 2, 3, 301),
        at(33, 24, 5, 1031),
        at(1531, 3, 2, 70_001),
    ],
)
def for_pegasos(scene: Scene, count: int, dims: int, classes: int, steps: int) -> Values:
    """Scores are quarters and margins 10007ths, and λ grows until nothing nearly ties (TOL-10)."""
    given = {
        "vectors": np.rint(2 * scene.vectors(count, dims)) / 2,
        "labels": scene.noise((count,), classes - 1),
        "regulariser": scene.one_of(2477, 701, 5903) / 10_007 * (1 + dims // 512),
        "bias": scene.one_of(1.0, 0.5, 0.0, 2.0),
        "order": scene.noise((steps,), count - 1),
    }
    while _has_near_tie(**given):
        given["regulariser"] *= 5
    return given


def _has_near_tie(regulariser: float, **given: Any) -> bool:
    """Whether a slight change of λ tips some step's margin test. If not, it only scales ``w``."""
    lower, higher = (
        each * pegasos(regulariser=each, **given)
        for each in regulariser * np.array([0.99998, 1.00002])
    )
    return not np.allclose(lower, higher, rtol=1e-9, atol=1e-9)


@recipe(
    (12, 8, 6),
    [
        at(2, 3, 86_016),
        at(3, 102, 1575),
        at(301, 259, 24),
        at(1, 2, 70_003),
        at(70_001, 2, 2),
        at(2, 4099, 9),
    ],
    [at(2, 102, 86_016)],
)
def for_svm_scores(scene: Scene, count: int, classes: int, dims: int) -> Values:
    return {"vectors": scene.vectors(count, dims), "model": scene.vectors(classes, dims + 1)}


@recipe((12, 6), [at(9145, 24), at(259, 512), at(33, 1575), at(70_001, 3), at(2, 70_001)])
def for_intersection_distance(scene: Scene, count: int, bins: int) -> Values:
    query, *_ = stored = abs(scene.vectors(count + 1, bins))
    stored[5::7], stored[6::7] = query, 0
    return {"query": query, "stored": stored[1:]}


@recipe(CODEBOOK, BAGS)
def for_memberships(scene: Scene, count: int, words: int, dims: int) -> Values:
    points, centres = (np.rint(64 * each) / 64 for each in _codebook(scene, count, words, dims))
    return {"points": points, "centres": centres, "fuzziness": scene.one_of(1.1, 2.0)}


@recipe(CODEBOOK, BAGS)
def for_fuzzy_cmeans(scene: Scene, count: int, words: int, dims: int) -> Values:
    """One step: a second magnifies rounding without bound where two centres nearly meet."""
    given = for_memberships(scene, count, words, dims)
    return {**given, "steps": 1, "fuzziness": scene.one_of(1.5, 2.0)}


@recipe(CODEBOOK, [at(2053, 256, 66), at(131, 1031, 33), at(70_001, 37, 2)])
def for_vlad(scene: Scene, count: int, words: int, dims: int) -> Values:
    """Values are eighths and spreads powers of two, so that the sums are exact (TOL-12)."""
    given = _untied(*(np.rint(8 * each) / 8 for each in _codebook(scene, count, words, dims)))
    return {**given, "spreads": 2.0 ** -scene.noise(given["centres"].shape, 2)}


@recipe((4,), [at(1031), at(259), at(67)], [at(70_001)])
def for_polar_distance(scene: Scene, count: int) -> Values:
    """Vectors of length one or zero. Every other is like the query, so that it is near."""
    vectors = np.rint(16 * scene.vectors(count + 1, POLAR_LENGTH))
    vectors[2::2] = np.rint(vectors[2::2] / 4) + vectors[0]
    vectors[5::7] = 0
    vectors = np.rint(1024 * unit(vectors)) / 1024
    return {"query": vectors[0], "stored": vectors[1:]}

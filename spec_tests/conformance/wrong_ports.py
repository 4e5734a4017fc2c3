"""The reference with bugs of size, state, precision and glue, which no vector need catch."""

from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from unittest import mock

import numpy as np

import refimpl
from refimpl.baselines import coarse_sift, sift
from refimpl.conformance import steps
from refimpl.conformance.operations import OPERATIONS
from refimpl.matching.distances import DISTANCES
from refimpl.pipelines import coders
from refimpl.pipelines.coders import Bag, Coder, Vlad
from refimpl.pipelines.encoder import Encoder
from refimpl.pipelines.methods import Method


def float32_tables(force, height, width, diagonal=False):
    if diagonal:
        return refimpl.torque_sums(force, height, width, diagonal=True)
    row, col = np.indices(force.shape[1:])
    planes = np.array([row * force[1] - col * force[0], *force], np.float32)
    padding = [(0, 0), (height // 2 + 1, height // 2), (width // 2 + 1, width // 2)]
    tables = np.pad(planes, padding).cumsum(axis=1).cumsum(axis=2)
    tables = tables[:, height:] - tables[:, :-height]
    moment, f_row, f_col = tables[..., width:] - tables[..., :-width]
    return moment - row * f_col + col * f_row


def gradient_by_tiles(image):
    tiles = np.split(image, range(256, image.shape[1], 256), axis=1)
    return tuple(np.concatenate([refimpl.gradient(tile) for tile in tiles], axis=2))


def extrema_by_strips(torque, **options):
    strips = np.split(torque, range(128, torque.shape[1], 128), axis=1)
    found = [np.array(refimpl.extrema(strip, **options)) for strip in strips]
    return tuple(
        np.hstack([each + np.array([[0], [128 * i], [0]]) for i, each in enumerate(found)])
    )


def scores_without_the_tail(vectors, model):
    used = vectors.shape[1] // 512 * 512 or vectors.shape[1]
    return vectors[:, :used] @ model[:, :used].T + model[:, -1]


def nearest_by_leading_values(points, centres, count):
    return refimpl.nearest(points[:, :256], centres[:, :256], count)


def remembering(op, key):
    """A cache of the last result, under a key that overlooks something."""
    last = {}

    def cached(*given, **named):
        wanted = repr(key(OPERATIONS[op].complete(*given, **named)))
        if last.get("key") != wanted:
            last.update(key=wanted, result=OPERATIONS[op].reference(*given, **named))
        return last["result"]

    return cached


def all_but(name):
    return lambda given: [np.ravel(v).tobytes() for k, v in given.items() if k != name]


def windows_cached_by_sides(image, patches, **options):
    first = {}
    fields = zip(patches.height, patches.width, patches.diagonal, strict=True)
    diagonal = [first.setdefault((height, width), each) for height, width, each in fields]
    return refimpl.mst(image, replace(patches, diagonal=np.array(diagonal, bool)), **options)


def then(op, change):
    return lambda *given, **named: change(OPERATIONS[op].reference(*given, **named))


def held_in(op, dtype):
    return then(op, lambda values: np.asarray(values).astype(dtype))


def mtp_with(change):
    return lambda image, limit=None, **options: change(
        partial(refimpl.mtp, image, **options), limit
    )


def patched(op, owner, name, replacement):
    def port(**given):
        with mock.patch.object(owner, name, replacement):
            return steps.WHOLE[op](**given)

    return port


def altering(owner, name, change):
    """A `predict` in which one function's calls go through ``change(function, *arguments)``."""
    return patched("predict", owner, name, partial(change, getattr(owner, name)))


def voting(kind, change):
    votes = coarse_sift.VOTES | {kind: partial(change, coarse_sift.VOTES[kind])}
    return patched("predict", coarse_sift, "VOTES", votes)


def replying(op, change):
    return lambda **given: (reply := steps.WHOLE[op](**given)) | change(reply)


def by_rows(op):
    """A loader that overlooks ``fortran_order``."""

    def port(path, **given):
        with np.load(path) as members:
            arrays = {name: each.ravel("K").reshape(each.shape) for name, each in members.items()}
        np.savez(misread := str(Path(path).with_suffix(".misread.npz")), **arrays)
        return steps.WHOLE[op](misread, **given)

    return port


def unscaled_descriptors(method, image, extract=Method.extract):
    return [each._replace(descriptors=2.5 * each.descriptors) for each in extract(method, image)]


def default_regulariser(coder, features, learned, words=None, encode=Coder.encode):
    coder = replace(coder, regulariser=1e-4) if hasattr(coder, "regulariser") else coder
    return encode(coder, features, learned, words)


def coarsest_grid_first(coder, features, learned, words=None, encode=Coder.encode):
    coder = replace(coder, grids=coder.grids[::-1]) if isinstance(coder, Bag) else coder
    return encode(coder, features, learned, words)


def unplaced(coder, features, learned, points=Vlad.points):
    return points(replace(coder, place=1), features, learned)


def unweighted(encoder, vectors, join=Encoder.join):
    channels = tuple(replace(channel, weight=1) for channel in encoder.method.channels)
    return join(replace(encoder, method=replace(encoder.method, channels=channels)), vectors)


def keys_in_utf_16(reply):
    def rank(pair):
        distance, key = pair
        return (
            distance,
            isinstance(key, str),
            key.encode("utf-16-be") if isinstance(key, str) else key,
        )

    return {
        "keys": [
            key for _, key in sorted(zip(reply["distances"], reply["keys"], strict=True), key=rank)
        ]
    }


def unchanged(vector):
    return vector


# The operation, the clause broken, the bug, the profile that must catch it, and the wrong function.
# fmt: off
WRONG = [
    ("gradient", "EDGE-1", "a seam every 256 columns", "exact", gradient_by_tiles),
    ("torque_sums", "TORQUE-5", "float32 tables", "exact", float32_tables),
    ("torque_sums", "TOL-4", "float32 tables", "float", float32_tables),
    ("torque_sums", "TORQUE-3", "sums in 16 bits", "exact", held_in("torque_sums", np.int16)),
    ("extrema", "MTP-3", "a seam every 128 rows", "exact", extrema_by_strips),
    ("nearest", "TOL-6", "only 256 values compared", "float", nearest_by_leading_values),
    ("nearest", "NEAR-1", "words in 8 bits", "exact", held_in("nearest", np.uint8)),
    ("nearest", "NEAR-1", "words in 16 bits", "exact", held_in("nearest", np.uint16)),
    ("svm_scores", "SVM-3", "a last part-block dropped", "exact", scores_without_the_tail),
    ("mtp", "MTP-6", "room for 32,768 patches", "exact", then("mtp", lambda p: p[:32_768])),
    ("mst", "MST-7", "windows cached by their sides", "exact", windows_cached_by_sides),
    ("edges", "EDGE-3", "a cache that overlooks c", "exact", remembering("edges", all_but("c"))),
    ("samples", "MST-2", "a cache that overlooks diagonal", "exact",
     remembering("samples", all_but("diagonal"))),
    ("llc", "LLC-1", "a cache that overlooks the regulariser", "exact",
     remembering("llc", all_but("regulariser"))),

    ("mtp", "TOL-1", "patches reported twice", "exact",
     then("mtp", lambda p: p[np.arange(len(p)).repeat(2)])),
    ("normalise", "TOL-2", "single precision", "exact", held_in("normalise", np.float32)),
    ("forces", "TOL-3", "forces a little short", "float", then("forces", lambda f: 0.99 * f)),
    ("mtp", "TOL-5", "the limit ignored", "float", mtp_with(lambda mtp, limit: mtp())),
    ("mtp", "TOL-5", "nothing under a limit", "float",
     mtp_with(lambda mtp, limit: mtp()[: 0 if limit else None])),
    ("update_centres", "TOL-7", "half precision", "float", held_in("update_centres", np.float16)),
    ("llc_weights", "TOL-8", "single precision", "exact", held_in("llc_weights", np.float32)),
    ("spm", "TOL-9", "half precision", "float", held_in("spm", np.float16)),
    ("pegasos", "TOL-10", "half precision", "float", held_in("pegasos", np.float16)),
    ("intersection_distance", "TOL-11", "half precision", "float",
     held_in("intersection_distance", np.float16)),
    ("vlad", "TOL-12", "half precision", "float", held_in("vlad", np.float16)),

    ("predict", "MODEL-1", "the default longest side", "exact",
     patched("predict", Method, "framing", refimpl.METHODS["mtp-mst"].framing)),
    ("predict", "MODEL-2", "descriptors left unscaled", "exact",
     patched("predict", Method, "extract", unscaled_descriptors)),
    ("predict", "MODEL-3", "centres read by rows", "exact", by_rows("predict")),
    ("predict", "MODEL-4", "the default regulariser", "exact",
     patched("predict", Coder, "encode", default_regulariser)),
    ("search", "BOW-1", "the coarsest grid first", "exact",
     patched("search", Coder, "encode", coarsest_grid_first)),
    ("predict", "VLAD-1", "places not scaled", "exact",
     patched("predict", Vlad, "points", unplaced)),
    ("predict", "MODEL-5", "weights left out", "exact",
     patched("predict", Encoder, "join", unweighted)),
    ("predict", "MODEL-6", "no square roots", "exact",
     patched("predict", DISTANCES["intersection"], "embed", unchanged)),
    ("predict", "POLAR-10", "phases given to the SVM", "exact",
     patched("predict", DISTANCES["polar"], "embed", unchanged)),
    ("predict", "MODEL-6", "never unknown", "exact",
     patched("predict", refimpl.Recognizer, "is_unknown", lambda model, scores: False)),
    ("predict", "COARSE-1", "blocks of a fixed size", "exact",
     altering(coarse_sift, "block_side", lambda side, *given: side(*given) + 1)),
    ("predict", "COARSE-2", "rows taken to run up", "exact",
     voting("gradient", lambda votes, d_row, d_col, block: votes(-d_row, d_col, block))),
    ("predict", "COARSE-3", "dark and bright swapped", "exact",
     voting("curvature", lambda votes, d_row, d_col, block: votes(-d_row, -d_col, block))),
    ("predict", "COARSE-4", "cells in reverse", "exact",
     altering(sift, "cell_weights", lambda weights, size: weights(size)[::-1])),
    ("predict", "COARSE-5", "no clipping", "exact", patched("predict", coarse_sift, "CLIP", 1)),
    ("predict", "VLAD-4", "shares too sharp", "exact",
     altering(coders, "soft_shares", lambda shares, *given: shares(*given[:2], 2 * given[2]))),
    ("predict", "VLAD-5", "the middle not favoured", "exact",
     altering(coders, "centrality", lambda _, places, focus: np.ones(len(places)))),
    ("predict", "VLAD-6", "spreads left out", "exact",
     altering(coders, "soft_vlad", lambda pool, *given: pool(*given[:4], 0 * given[4] + 1))),
    ("predict", "VLAD-7", "rare words at full length", "exact",
     patched("predict", import_module("refimpl.coding.vlad"), "RARE", 0)),
    ("search", "MODEL-7", "vectors read by rows", "exact", by_rows("search")),
    ("search", "SEARCH-1", "keys in UTF-16 order", "exact", replying("search", keys_in_utf_16)),
    ("search", "SEARCH-2", "signs weighed equally", "exact",
     patched("search", refimpl.matching.distances, "SIGN_WEIGHTS", 1)),
]
# fmt: on

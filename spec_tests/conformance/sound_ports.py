"""A port in single precision that is fast enough for the real sizes.

Its forces are never rounded, and it sums them by OpenCV's float32 correlation, so that plateaus
break up and near-ties fall either way. For the rest it gives the reference float32 arrays.
"""

from itertools import product

import cv2
import numpy as np

import refimpl
from refimpl.conformance.operations import OPERATIONS
from spec_tests.plain import port, torque

forces = port.single()["forces"]


def torque_sums(force, height, width, diagonal=False):
    f_row, f_col = force.astype(np.float32)
    reach = np.minimum(max(height, width) // 2, np.array(f_row.shape) - 1)
    d_row, d_col = np.indices(2 * reach + 1) - reach[:, None, None]
    held = torque.inside(d_row, d_col, height, width, diagonal)

    def total(plane, arm):
        return cv2.filter2D(plane, -1, np.float32(held * arm), borderType=cv2.BORDER_CONSTANT)

    return total(f_col, d_row) - total(f_row, d_col)


def _torque(force, height, width, diagonal):
    return refimpl.normalise(torque_sums(force, height, width, diagonal), height, width, diagonal)


def torque_map(image, height, width, diagonal=False, **edge_options):
    return _torque(forces(*refimpl.edges(image, **edge_options)), height, width, diagonal)


def mtp(image, scales=None, limit=None, c=0.15, thin=True, **options):
    force, found = forces(*refimpl.edges(image, c=c, thin=thin)), {}
    scales = refimpl.default_scales(*image.shape) if scales is None else scales
    scales = [scale for scale in scales if max(scale, 3) <= min(image.shape)]
    for diagonal, aspect in product((False, True), range(-2, 3) if scales else ()):
        ladder = torque.windows(scales, aspect, diagonal).tolist()
        maps = np.array([_torque(force, *sides, diagonal) for sides in ladder])
        for step, row, col in np.transpose(refimpl.extrema(maps, **options)).tolist():
            found[row, col, *ladder[step], diagonal] = maps[step, row, col]
    rows = [(*key, value) for key, value in found.items()][:limit]
    return {name: np.array([row[i] for row in rows]) for i, name in enumerate(torque.FIELDS)}


def single():
    narrowed = {op: port.narrowed(each.reference) for op, each in OPERATIONS.items()}
    own = forces, torque_sums, torque_map, mtp
    return narrowed | {function.__name__: function for function in own}

"""The plain-loop twins as whole ports: one exact, and one in single precision.

They sum in another order than the reference and break ties the other way, where that is allowed.
"""

import numpy as np

from refimpl.conformance.operations import OPERATIONS

from . import coding, dogrsa, grey, image, joint, polar, sift, torque


def chains(forces, cast=lambda values: values):
    def force_of(picture, c, thin):
        return forces(*image.edges(picture, c, thin))

    def torque_map(picture, height, width, diagonal=False, c=0.15, thin=True):
        sums = torque.torque_sums(force_of(picture, c, thin), height, width, diagonal)
        return torque.normalise(sums, height, width, diagonal)

    def mtp(picture, c=0.15, thin=True, **options):
        return torque.detect(force_of(picture, c, thin), **options)

    def mst(picture, patches, align=True, c=0.15, thin=True):
        return cast(torque.describe(force_of(picture, c, thin), patches, align))

    return {"forces": forces, "torque_map": torque_map, "mtp": mtp, "mst": mst}


def exact():
    modules = grey, image, torque, coding, dogrsa, joint, polar, sift
    own = {name: f for m in modules for name, f in vars(m).items() if _defined_in(f, m)}
    return {op: f for op, f in own.items() if op in OPERATIONS} | chains(torque.forces)


def single():
    """Every real number in ``float32``, and forces that are never rounded."""

    def forces(d_row, d_col, halves, soft=0):
        down, right, weight = np.array([d_row, d_col, halves], np.float32)
        length = np.sqrt(np.maximum(down * down + right * right + soft**2, 1))
        return 32 * weight * np.array([right, -down]) / length

    def torque_sums(force, *window, **named):
        return torque.torque_sums(force.astype(np.float32), *window, **named)

    port = {name: narrowed(function) for name, function in exact().items()}
    return port | chains(forces, _narrow) | {"torque_sums": torque_sums}


def narrowed(function):
    return lambda *given, **named: _narrow(function(*map(_narrow, given), **named))


def _narrow(value):
    real = isinstance(value, np.ndarray) and value.dtype.kind == "f"
    return value.astype(np.float32) if real else value


def _defined_in(function, module):
    return getattr(function, "__module__", None) == module.__name__

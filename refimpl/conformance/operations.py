"""The table of operations, in the order in which a port is best written."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ..baselines.sift import dense_sift
from ..coding.fuzzy import fuzzy_cmeans, memberships
from ..coding.kmeans import lloyd, update_centres
from ..coding.llc import llc, llc_weights
from ..coding.nearest import nearest
from ..coding.spm import pyramid_histogram, spm
from ..coding.vlad import vlad
from ..image.edges import edges, gradient, strong_edges
from ..image.grey import grey, shrink
from ..matching.distances import intersection_distance
from ..matching.pegasos import pegasos, svm_scores
from ..signatures.dogrsa import dogrsa, signature
from ..signatures.joint import dogrsa_joint
from ..torque.alignment import aligned
from ..torque.descriptor import mst, samples
from ..torque.detector import lottery, mtp
from ..torque.extrema import extrema
from ..torque.forces import forces
from ..torque.maps import torque_map, torque_sums
from ..torque.patches import default_scales, normalise, windows
from . import Profile, Values
from . import allowances as allow
from .compare import Mismatch, assert_close, assert_same_set, check_shapes
from .scenes import Scene


@dataclass(frozen=True)
class Operation:
    """A public function, and what it takes to check another implementation of it."""

    reference: Callable[..., Any]
    results: str
    """Their names, with spaces between."""
    clauses: str
    recipe: str
    """The method of `Scene` that makes its arguments."""
    tolerance: allow.Tolerance = allow.exact
    """For the results that the reference gives as floats, or for the only one."""
    settle: allow.Settle | None = None
    group: Literal["stage", "chain", "optional"] = "stage"
    as_set: bool = False
    """The results are parallel arrays whose rows may come in any order."""

    @property
    def name(self) -> str:
        return self.reference.__name__

    def arguments(self, scene: Scene) -> Values:
        return getattr(scene, self.recipe)()

    def complete(self, /, *positional: Any, **named: Any) -> Values:
        """Every argument of a request, by name, as for a call of the reference."""
        bound = inspect.signature(self.reference).bind(*positional, **named)
        bound.apply_defaults()
        return {name: bound.arguments[name] for name in self.arguments(Scene(min))}

    def call(self, function: Callable[..., Any], given: Values) -> Values:
        """Call a function as its author would: by position, and by keyword where not a default."""
        positional, named = [], {}
        for name, parameter in inspect.signature(self.reference).parameters.items():
            if parameter.kind != parameter.KEYWORD_ONLY:
                positional.append(given[name])
            elif name in given and not np.array_equal(given[name], parameter.default):
                named[name] = given[name]
        return self.named(function(*positional, **named))

    def named(self, value: Any) -> Values:
        """What a function returned, as arrays by name: one, a tuple, a mapping or attributes."""
        names = self.results.split()
        if len(names) == 1:
            value = [value]
        elif isinstance(value, dict):
            value = [value.get(name) for name in names]
        elif not isinstance(value, tuple | list):
            value = [getattr(value, name, None) for name in names]
        if len(value) != len(names):
            raise Mismatch(f"expected {len(names)} results, {self.results}, and got {len(value)}")
        return dict(zip(names, map(np.asarray, value), strict=True))

    def judge(
        self, given: Values, expected: Values, actual: Values, profile: Profile, slack: float = 0
    ) -> None:
        """Raise `Mismatch` unless the specification, with `slack` for floats, allows `actual`."""
        u = allow.ROUNDOFF[profile]
        check_shapes(expected, actual, as_set=self.as_set)
        if self.settle:
            expected = self.settle(given, expected, actual, u)
        bounds = {
            name: self.tolerance(given, wanted, u) + slack
            for name, wanted in expected.items()
            if wanted.dtype.kind == "f" or (len(expected) == 1 and self.tolerance != allow.exact)
        }
        if self.as_set:
            assert_same_set(expected, actual, bounds.get("torque", 0))
        else:
            for name, wanted in expected.items():
                assert_close(name, wanted, actual[name], bounds.get(name, 0))


_PATCHES = "row col height width diagonal torque"

# fmt: off
OPERATIONS = {operation.name: operation for operation in (
    Operation(grey, "image", "GREY-1 to GREY-4", "for_grey"),
    Operation(shrink, "image", "SHRINK-1, SHRINK-2", "for_shrink"),
    Operation(gradient, "d_row d_col", "EDGE-1", "for_image"),
    Operation(strong_edges, "halves", "EDGE-2 to EDGE-5", "for_strong_edges"),
    Operation(forces, "force", "FORCE-1 to FORCE-3", "for_forces",
              allow.force, allow.settle_forces),
    Operation(torque_sums, "sums", "TORQUE-1 to TORQUE-3", "for_torque_sums", allow.sums),
    Operation(normalise, "torque", "TORQUE-4", "for_normalise", allow.quotient),
    Operation(default_scales, "scales", "MTP-1", "for_default_scales"),
    Operation(windows, "windows", "MTP-2", "for_windows"),
    Operation(extrema, "step row col", "MTP-3 to MTP-5", "for_extrema", as_set=True),
    Operation(lottery, "kept", "MTP-7", "for_lottery"),
    Operation(samples, "samples", "MST-1 to MST-3", "window"),
    Operation(aligned, "descriptors", "MST-4 to MST-6", "for_aligned"),
    Operation(nearest, "words", "NEAR-1", "for_nearest", settle=allow.settle_words),
    Operation(update_centres, "centres", "KMEANS-1, KMEANS-2", "for_update_centres",
              allow.means, allow.settle_centres),
    Operation(llc_weights, "weights", "LLC-2, LLC-3", "for_llc_weights", allow.weights),
    Operation(spm, "vector", "SPM-1 to SPM-3", "for_spm", allow.pooled),
    Operation(pegasos, "model", "SVM-1, SVM-2", "for_pegasos", allow.model),
    Operation(svm_scores, "scores", "SVM-3", "for_svm_scores", allow.scores),
    Operation(signature, "signature", "DOGRSA-2 to DOGRSA-9", "for_signature", allow.quotient),
    Operation(intersection_distance, "distances", "HIK-1, HIK-2", "for_intersection_distance",
              allow.distances),

    Operation(edges, "d_row d_col halves", "EDGE-1 to EDGE-5", "for_edges", group="chain"),
    Operation(torque_map, "torque", "TORQUE-6", "for_torque_map",
              allow.torque, allow.settle_map, "chain"),
    Operation(mtp, _PATCHES, "MTP-6", "for_mtp",
              allow.torque, allow.settle_patches, "chain", as_set=True),
    Operation(mst, "descriptors", "MST-7", "for_mst",
              allow.torque, allow.settle_descriptors, "chain"),
    Operation(lloyd, "centres", "KMEANS-3", "for_lloyd",
              allow.means, allow.settle_centres, "chain"),
    Operation(llc, "words weights", "LLC-1", "for_llc",
              allow.weights, allow.settle_codes, "chain"),
    Operation(dogrsa, "signature", "DOGRSA-1", "for_dogrsa", allow.quotient, group="chain"),

    Operation(dense_sift, "descriptors row col", "SIFT-1 to SIFT-6", "for_dense_sift",
              allow.flat(1e-5, 1e-5), group="optional"),
    Operation(memberships, "shares", "FUZZY-1", "for_memberships",
              allow.flat(1e-9, 1e-3), group="optional"),
    Operation(fuzzy_cmeans, "centres", "FUZZY-2", "for_fuzzy_cmeans",
              allow.flat(1e-9, 1e-3), group="optional"),
    Operation(pyramid_histogram, "vector", "BOW-2", "for_pyramid_histogram",
              allow.pooled, group="optional"),
    Operation(vlad, "vector", "VLAD-2, VLAD-3", "for_vlad",
              allow.flat(1e-12, 1e-5), group="optional"),
    Operation(dogrsa_joint, "signature", "JOINT-1 to JOINT-7", "for_image",
              allow.flat(1e-7, 1e-3), group="optional"),
)}
# fmt: on


def operation_named(name: str) -> Operation:
    """Look a name up in `OPERATIONS`."""
    if name not in OPERATIONS:
        raise ValueError(f"no operation {name!r}: choose from {', '.join(OPERATIONS)}")
    return OPERATIONS[name]

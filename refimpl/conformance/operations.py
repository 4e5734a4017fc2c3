"""The table of operations, in the order in which a port is best written."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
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
from ..image.trim import trim
from ..matching.distances import intersection_distance
from ..matching.pegasos import pegasos, svm_scores
from ..signatures.dogrsa import dogrsa, signature
from ..signatures.joint import dogrsa_joint
from ..signatures.polar import dogrsa_polar, polar_distance
from ..torque.alignment import aligned
from ..torque.descriptor import mst
from ..torque.detector import mtp
from ..torque.extrema import extrema
from ..torque.forces import forces
from ..torque.limit import lottery
from ..torque.maps import torque_map, torque_sums
from ..torque.patches import default_scales, normalise, windows
from ..torque.sampling import samples
from . import Profile, Values, alternatives
from . import allowances as allow
from .compare import Mismatch, array_named, assert_close, assert_same_set, check_shapes, comparing
from .recipes import coding, images, signatures, torque
from .recipes.recipe import Recipe
from .scenes import Scene

# The reference takes these by position too, but an implementation need not.
_BY_NAME = {(op, "diagonal") for op in ("torque_sums", "torque_map", "samples")}


@dataclass(frozen=True)
class Operation:
    """A public function, and what it takes to check another implementation of it."""

    reference: Callable[..., Any]
    results: str
    """Their names, with spaces between."""
    clauses: str
    recipe: Recipe
    tolerance: allow.Tolerance = allow.exact
    """For the results that the reference gives as floats, or for the only one."""
    alternative: alternatives.Alternative | None = None
    """Finds another right answer, where there are several."""
    group: Literal["stage", "chain", "optional"] = "stage"
    as_set: bool = False
    """The results are parallel arrays whose rows may come in any order."""

    @property
    def name(self) -> str:
        return self.reference.__name__

    @cached_property
    def argument_names(self) -> list[str]:
        return list(self.recipe.small_case(Scene(min)))

    def complete(self, /, *positional: Any, **named: Any) -> Values:
        """Every argument of a request, by name, as for a call of the reference."""
        bound = inspect.signature(self.reference).bind(*positional, **named)
        bound.apply_defaults()
        given = {name: bound.arguments[name] for name in self.argument_names}
        for name in ("c", "thin"):  # Left open, they are those that the patches were found with.
            if name in given and given[name] is None:
                given[name] = getattr(given["patches"], name)
        return given

    def call(self, function: Callable[..., Any], given: Values) -> Values:
        """Call a function as its author would: by position, and by keyword where not a default."""
        positional, named = [], {}
        for name, parameter in inspect.signature(self.reference).parameters.items():
            if parameter.kind != parameter.KEYWORD_ONLY and (self.name, name) not in _BY_NAME:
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
        for name in expected:
            array_named(name, actual)
        with comparing(expected, actual):
            check_shapes(expected, actual, as_set=self.as_set)
            if self.alternative:
                with suppress(Mismatch):  # The reference's own answer is always a right one.
                    return self._compare(given, expected, actual, profile, slack)
                expected = self.alternative(given, expected, actual, allow.ROUNDOFF[profile])
        with comparing(expected, actual):
            self._compare(given, expected, actual, profile, slack)

    def bounds(self, given: Values, expected: Values, profile: Profile) -> Values:
        """The tolerance of each result that has one."""
        lone = len(expected) == 1 and self.tolerance is not allow.exact
        return {
            name: self.tolerance(given, wanted, allow.ROUNDOFF[profile])
            for name, wanted in expected.items()
            if wanted.dtype.kind == "f" or lone
        }

    def _compare(
        self, given: Values, expected: Values, actual: Values, profile: Profile, slack: float
    ) -> None:
        bounds = {
            name: each + slack for name, each in self.bounds(given, expected, profile).items()
        }
        if self.as_set:
            assert_same_set(expected, actual, bounds.get("torque", 0))
        else:
            for name, wanted in expected.items():
                assert_close(name, wanted, actual[name], bounds.get(name, 0))


_PATCHES = "row col height width diagonal torque"

# fmt: off
OPERATIONS = {operation.name: operation for operation in (
    Operation(grey, "image", "GREY-1 to GREY-7", images.for_grey),
    Operation(shrink, "image", "SHRINK-1 to SHRINK-3", images.for_shrink),
    Operation(gradient, "d_row d_col", "EDGE-1", images.for_image),
    Operation(strong_edges, "halves", "EDGE-2 to EDGE-5", images.for_strong_edges),
    Operation(forces, "force", "FORCE-1 to FORCE-3", torque.for_forces,
              allow.unrounded_force, alternatives.forces),
    Operation(torque_sums, "sums", "TORQUE-1 to TORQUE-3", torque.for_torque_sums,
              allow.window_sum),
    Operation(normalise, "torque", "TORQUE-4", torque.for_normalise, allow.one_division),
    Operation(default_scales, "scales", "MTP-1", torque.for_default_scales),
    Operation(windows, "windows", "MTP-2", torque.for_windows),
    Operation(extrema, "step row col", "MTP-3 to MTP-5", torque.for_extrema, as_set=True),
    Operation(lottery, "kept", "MTP-7", torque.for_lottery),
    Operation(samples, "samples", "MST-1 to MST-3", torque.for_samples),
    Operation(aligned, "descriptors", "MST-4 to MST-6", torque.for_aligned),
    Operation(nearest, "words", "NEAR-1", coding.for_nearest, alternative=alternatives.words),
    Operation(update_centres, "centres", "KMEANS-1, KMEANS-2", coding.for_update_centres,
              allow.mean_of_points, alternatives.centres),
    Operation(llc_weights, "weights", "LLC-2, LLC-3", coding.for_llc_weights, allow.llc_weights),
    Operation(spm, "vector", "SPM-1 to SPM-3", coding.for_spm, allow.pooled_vector),
    Operation(pegasos, "model", "SVM-1, SVM-2", coding.for_pegasos, allow.trained_model),
    Operation(svm_scores, "scores", "SVM-3", coding.for_svm_scores, allow.svm_scores),
    Operation(signature, "signature", "DOGRSA-2 to DOGRSA-9", signatures.for_signature,
              allow.one_division),
    Operation(intersection_distance, "distances", "HIK-1, HIK-2", coding.for_intersection_distance,
              allow.ratio_of_sums),

    Operation(edges, "d_row d_col halves", "EDGE-1 to EDGE-5", images.for_edges, group="chain"),
    Operation(torque_map, "torque", "TORQUE-6", torque.for_torque_map,
              allow.torque, alternatives.torque_map, "chain"),
    Operation(mtp, _PATCHES, "MTP-6", torque.for_mtp,
              allow.torque, alternatives.patches, "chain", as_set=True),
    Operation(mst, "descriptors", "MST-7", torque.for_mst,
              allow.torque, alternatives.descriptors, "chain"),
    Operation(lloyd, "centres", "KMEANS-3", coding.for_lloyd,
              allow.mean_of_points, alternatives.centres, "chain"),
    Operation(llc, "words weights", "LLC-1", coding.for_llc,
              allow.llc_weights, alternatives.codes, "chain"),
    Operation(dogrsa, "signature", "DOGRSA-1", signatures.for_dogrsa,
              allow.one_division, group="chain"),

    Operation(dense_sift, "descriptors row col", "SIFT-1 to SIFT-6", signatures.for_dense_sift,
              allow.flat(1e-5, 1e-5), group="optional"),
    Operation(memberships, "shares", "FUZZY-1", coding.for_memberships,
              allow.flat(1e-9, 1e-3), group="optional"),
    Operation(fuzzy_cmeans, "centres", "FUZZY-2", coding.for_fuzzy_cmeans,
              allow.flat(1e-9, 1e-3), group="optional"),
    Operation(pyramid_histogram, "vector", "BOW-2", coding.for_pyramid_histogram,
              allow.pooled_vector, group="optional"),
    Operation(vlad, "vector", "VLAD-2, VLAD-3", coding.for_vlad,
              allow.flat(1e-12, 1e-5), group="optional"),
    Operation(dogrsa_joint, "signature", "JOINT-1 to JOINT-7", images.for_image,
              allow.flat(1e-7, 1e-3), group="optional"),
    Operation(dogrsa_polar, "signature", "POLAR-1 to POLAR-8", images.for_image,
              allow.flat(1e-7, 1e-3), group="optional"),
    Operation(polar_distance, "distances", "POLAR-9", coding.for_polar_distance,
              allow.flat(1e-12, 1e-4), group="optional"),
    Operation(trim, "image", "TRIM-1 to TRIM-7", images.for_trim, group="optional"),
)}
# fmt: on


def operation_named(name: str) -> Operation:
    """Look a name up in `OPERATIONS`."""
    if name not in OPERATIONS:
        raise ValueError(f"no operation {name!r}: choose from {', '.join(OPERATIONS)}")
    return OPERATIONS[name]

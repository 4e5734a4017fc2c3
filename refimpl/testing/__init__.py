"""Hypothesis strategies and properties, for testing any implementation (docs/testing.md).

Needs the extra ``testing``. Everything here runs under the caller's Hypothesis settings.
"""

from ..conformance.cases import Case, golden_cases
from ..conformance.compare import Mismatch
from . import properties, strategies
from .checks import assert_case, assert_conforms
from .property import PROPERTIES, Property

__all__ = [
    "PROPERTIES",
    "Case",
    "Mismatch",
    "Property",
    "assert_case",
    "assert_conforms",
    "golden_cases",
    "properties",
    "strategies",
]

"""Checking a port against the specification, with NumPy alone.

An *operation* is a stage, or a chain of stages, with named *arguments* and named *results*. A
*case* is one set of arguments with the reference's results. A *check* is a case or a search for one
that fails, and a *profile* says how closely a port must agree.
"""

from typing import Any, Literal

SPEC = "2.0"

Values = dict[str, Any]
Profile = Literal["exact", "float"]

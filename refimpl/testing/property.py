"""A property: a claim about any implementation of an operation, and the examples to try it on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from hypothesis import given
from hypothesis import strategies as st

from ..conformance import Values
from .assertions import Function, require_response


@dataclass(frozen=True)
class Property:
    """Call it with an implementation, and a tolerance if that rounds or finds edges differently."""

    claim: Function
    """Takes the implementation, the tolerance and an example's fields; raises if it fails."""
    op: str
    """The operation whose signature the implementation has."""
    clause: str
    examples: st.SearchStrategy[Values]

    def __call__(self, function: Function, tolerance: float = 0) -> None:
        @given(self.examples)
        def holds(example: Values) -> None:
            self.claim(function, tolerance, **example)

        holds()
        require_response(self.op, function)


PROPERTIES: dict[str, Property] = {}


def for_all(
    op: str, clause: str, **fields: st.SearchStrategy[Any]
) -> Callable[[Function], Property]:
    """Make a claim a `Property` over these strategies, and list it in `PROPERTIES`."""

    def register(claim: Function) -> Property:
        PROPERTIES[claim.__name__] = Property(claim, op, clause, st.fixed_dictionaries(fields))
        vars(PROPERTIES[claim.__name__])["__doc__"] = claim.__doc__
        return PROPERTIES[claim.__name__]

    return register

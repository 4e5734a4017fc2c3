"""Comparing an implementation with the reference on generated cases: for pytest, and for ports."""

import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

import hypothesis
import numpy as np
from hypothesis import HealthCheck, Phase, Verbosity, given, settings
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from numpy.typing import ArrayLike

from ..conformance import Profile, Values
from ..conformance.allowances import TORQUE
from ..conformance.cases import Case, golden_cases
from ..conformance.compare import Mismatch, check_shapes
from ..conformance.drawn import drawn_checks, sized_checks
from ..conformance.operations import operation_named
from ..conformance.photographs import photograph_checks
from ..conformance.port import Functions, Port, Timeout, Unsupported
from ..conformance.runner import SHRINKING, Check, Failure, run_checks
from ..conformance.suite import EXAMPLES
from .assertions import Function
from .property import PROPERTIES
from .strategies import arguments


def assert_case(
    case: Case, function: Function, tolerance: float = 0, *, profile: Profile = "exact"
) -> None:
    """Raise `Mismatch`, an `AssertionError`, unless `function` gives this case's results.

    `function` is called as `refimpl`'s own would be, and `tolerance` adds to the specification's.
    """
    operation = operation_named(case.op)
    try:
        actual = operation.call(function, case.args)
        operation.judge(case.args, case.expected, actual, profile, tolerance)
    except Mismatch as mismatch:
        raise Mismatch(f"{case.id} ({', '.join(case.clauses)}): {mismatch}") from None


def assert_conforms(
    op: str,
    function: Function,
    tolerance: float = 0,
    *,
    profile: Profile = "exact",
    real_sizes: bool = True,
    large: bool = False,
    images: Iterable[ArrayLike] = (),
) -> None:
    """`assert_case` on generated cases, whose failures shrink, and then on the golden vectors.

    Parameters
    ----------
    real_sizes : then try the sizes that the methods use, and runs of near-equal calls
    large : then try images of up to 17 megapixels
    images : then try these pictures, as ``refimpl conform --inputs`` does
    """

    @given(arguments(op))
    def conforms(args: Values) -> None:
        assert_case(Case.of(f"{op}/generated", op, args), function, tolerance, profile=profile)

    conforms()
    for case in golden_cases(op):
        assert_case(case, function, tolerance, profile=profile)
    checks = [*drawn_checks(op, EXAMPLES, 0)] if real_sizes else []
    checks += sized_checks(op, 0, large=True) if large else []
    for number, picture in enumerate(images):
        checks += photograph_checks(f"image-{number}", np.asarray(picture), [op], 0)
    for outcome in run_checks(Functions({op: function}, tolerance), checks, profile):
        if outcome.status != "passed":
            raise Mismatch(f"{outcome.id} ({outcome.clauses}): {outcome.detail}")


class Search(NamedTuple):
    """A hunt for an example on which a port fails."""

    id: str
    op: str
    clauses: str
    examples: st.SearchStrategy[Values]
    attempt: Callable[[Port, Profile, Values], None]

    def check(self, count: int, seed: int) -> Check:
        """The check that tries `count` examples, and shrinks the first that fails."""
        run = partial(_hunt, self, count, seed)
        return Check(self.id, self.op, self.clauses, "", run, not self.id.endswith("/generated"))

    def replay(self, example: Values) -> Check:
        """The check that tries just this example."""
        return self._replace(examples=st.just(example)).check(1, 0)


def searches(op: str) -> Iterator[Search]:
    """Generated cases against the reference, and then each property of this operation."""
    operation = operation_named(op)

    def compare(port: Port, profile: Profile, args: Values) -> None:
        operation.judge(args, operation.call(operation.reference, args), port(op, args), profile)

    def claiming(claim: Function) -> Callable[[Port, Profile, Values], None]:
        def attempt(port: Port, profile: Profile, example: Values) -> None:
            claim(_as_function(port, op), 4 * TORQUE if profile == "float" else 0, **example)

        return attempt

    yield Search(f"{op}/generated", op, operation.clauses, arguments(op), compare)
    for name, each in PROPERTIES.items():
        if each.op == op:
            yield Search(f"{op}/{name}", op, each.clause, each.examples, claiming(each.claim))


@contextmanager
def no_hypothesis_folder() -> Iterator[None]:
    """Keep Hypothesis's caches out of the working folder."""
    with tempfile.TemporaryDirectory() as folder:
        set_hypothesis_home_dir(folder)
        try:
            yield
        finally:
            set_hypothesis_home_dir(None)


def _as_function(port: Port, op: str) -> Function:
    """A port's operation with the reference's signature, refusing results of the wrong form."""
    operation = operation_named(op)

    def function(*positional: Any, **named: Any) -> Any:
        args = operation.complete(*positional, **named)
        results = port(op, args)
        check_shapes(operation.call(operation.reference, args), results, as_set=operation.as_set)
        return results if " " in operation.results else results[operation.results]

    return function


class _Stop(BaseException):
    """Passes through Hypothesis, which would go on shrinking after an `Exception`."""


def _hunt(search: Search, count: int, seed: int, port: Port, profile: Profile) -> None:
    failures: list[Failure] = []
    refusals: list[Unsupported] = []
    deadline = float("inf")

    @hypothesis.seed(seed)
    @settings(
        max_examples=count,
        phases=[Phase.generate, Phase.shrink],
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    @given(search.examples)
    def attempt(example: Values) -> None:
        nonlocal deadline
        if time.monotonic() > deadline:
            raise _Stop
        try:
            search.attempt(port, profile, example)
        except Unsupported as refusal:
            refusals.append(refusal)
        except Mismatch as mismatch:
            failures.append(Failure(example, mismatch))
            deadline = min(deadline, time.monotonic() + SHRINKING)
            if isinstance(mismatch, Timeout):
                raise _Stop from None
            raise

    with suppress(_Stop, Mismatch, hypothesis.errors.Flaky):
        attempt()
    if failures or refusals:
        raise (failures or refusals)[-1]
